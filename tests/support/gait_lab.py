"""The public recordings of gait labs, and what OpenSim's tools and Vicon make of them."""

import json
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

import numpy as np

import maegeri
from maegeri.formats.table import read_table
from maegeri.gait.anatomy import anatomy_of
from maegeri.ik.smoothing import smoothed
from maegeri.model.sides import without_side
from maegeri.scaling.resizing import resized
from tests.support.public import PUBLIC
from tests.support.samples import ROOT

PIG_STATIC = PUBLIC / "c3d" / "PiG_Calibration-FlatFoot-Full.c3d"
PIG_WALK = PUBLIC / "c3d" / "PiG_Motion-FlatFoot-Full.c3d"


class Subject(NamedTuple):
    """Files in the public `folder`. `scalings` are each Scale setup with its trial, in the order of use."""

    folder: str
    model: str
    markers: str
    scalings: list
    walk: str
    weights: str
    loads: str
    measured: tuple  # seconds in which every stance has its force

    def path(self, name):
        return PUBLIC / self.folder / name


GAIT2392 = Subject(
    "gait2392",
    "gait2392_thelen2003muscle.osim",
    "gait2392_Scale_MarkerSet.xml",
    [("subject01_Setup_Scale.xml", "subject01_static.trc")],
    "subject01_walk1.trc",
    "subject01_Setup_IK.xml",
    "subject01_walk1_grf.xml",
    (0.4, 1.6),
)
RAJAGOPAL = Subject(
    "rajagopal",
    "Rajagopal2016.osim",
    "markerset_walk_preScale.xml",
    [("scale_setup_walk_scaleOnly.xml", "static_walk_1.trc"), ("scale_setup_walk.xml", "static_walk_2.trc")],
    "motion_capture_walk.trc",
    "ik_setup_walk.xml",
    "grf_walk.xml",
    (0.5, 1.9),
)


def copied(subject, folder):
    """OpenSim writes beside its setups, and needs the loads' table to be where their file says."""
    for path in (PUBLIC / subject.folder).iterdir():
        shutil.copyfile(path, folder / path.name)
    loads = folder / subject.loads
    without_kinematics = re.sub(r"<(external_loads_model_kinematics_file)>.*</\1>", "", loads.read_text())
    loads.write_text(without_kinematics.replace("../ExpData/", ""))


def scaled_by_opensim(subject, folder, steps=None):
    """The model's file after the first `steps` of its setups, and the first one's factors."""
    from tests.support.oracle import opensim

    copied(subject, folder)
    model, markers = subject.model, subject.markers
    for number, (setup, trial) in enumerate(subject.scalings[:steps]):
        tool = opensim.ScaleTool(str(folder / setup))
        tool.getGenericModelMaker().setModelFileName(model)
        tool.getGenericModelMaker().setMarkerSetFileName(markers)
        tool.getModelScaler().setMarkerFileName(trial)
        tool.getModelScaler().setOutputScaleFileName(f"factors{number}.xml")
        tool.getMarkerPlacer().setMarkerFileName(trial)
        model, markers = f"scaled{number}.osim", "Unassigned"
        tool.getMarkerPlacer().setOutputModelFileName(model)
        tool.run()
    scales = opensim.ScaleSet(str(folder / "factors0.xml"))
    each = [scales.get(k) for k in range(scales.getSize())]
    return folder / model, {scale.getSegmentName(): scale.getScaleFactors().to_numpy() for scale in each}


def smooth_motion(model, columns):
    """Filtered at 6 Hz, on evenly spaced times."""
    times = np.linspace(columns["time"][0], columns["time"][-1], len(columns["time"]))
    names = [c.name for c in model.coordinates if c.free and c.name in columns]
    raw = np.column_stack([columns[name] for name in names])
    smooth = dict(
        zip(names, smoothed(raw, np.ones(len(times), bool), 6 * (times[1] - times[0])).T, strict=True)
    )
    everything = maegeri.inverse_dynamics(model, {"time": times} | smooth)  # which fills in the others
    return maegeri.Motion.of(model, {name: everything[name] for name in ["time", *model.coordinate_names]})


def table_in(path):
    table = read_table(path.read_bytes(), path.name)
    return {"time": table.times} | table.columns


def opensim_dynamics(model, motion, loads, span, out):
    """Runs the three tools, and gives their milliseconds per frame."""
    command = [
        sys.executable,
        ROOT / "benchmarks" / "peers" / "opensim_dynamics.py",
        model,
        motion,
        loads,
        *span,
        out,
    ]
    out.mkdir(exist_ok=True)
    return json.loads(subprocess.check_output(list(map(str, command)), cwd=out).splitlines()[-1])


class Agreement(NamedTuple):
    moments: float  # the worst coordinate's RMS difference, as a share of its peak
    activations: float  # the worst muscle's RMS difference
    cost: float  # ours over OpenSim's
    reactions: float  # the worst difference of a hip's or a knee's peak, as a share


def agreement(ours, out):
    """Of what `inverse_dynamics` gave with what `opensim_dynamics` has left in `out`."""

    def at(theirs, name):
        return np.interp(theirs["time"], ours["time"], ours[name])

    def rms(values):
        return np.sqrt(np.mean(values**2))

    moments = table_in(out / "id.sto")
    pairs = {name: f"{name.rpartition('_')[0]}/moment" for name in moments if name != "time"}
    of_moments = [
        rms(at(moments, own) - moments[name]) / np.abs(moments[name]).max()
        for name, own in pairs.items()
        if own in ours
    ]

    model = ours.model
    activations = table_in(out / "so_StaticOptimization_activation.sto")
    controls = {name: at(activations, f"{name}/activation") for name in model.muscle_names}
    of_muscles = [rms(own - activations[name]) for name, own in controls.items()]
    controls |= {
        actuator.name: at(activations, f"{actuator.name}/excitation") for actuator in model.actuators
    }
    for name in [name for name in model.coordinate_names if f"{name}/reserve" in ours]:
        controls[name] = at(activations, f"{name}/reserve") / (100 if name.startswith("pelvis") else 1)
    costs = [
        sum(np.sum(own**2) for name, own in each.items() if name != "time")
        for each in (controls, activations)
    ]

    reactions = table_in(out / "jr_JointReaction_ReactionLoads.sto")
    of_joints = []
    for body in ("femur_r", "femur_l", "tibia_r", "tibia_l"):
        theirs = [values for name, values in reactions.items() if f"_on_{body}_in_{body}_f" in name]
        own = [at(reactions, f"joint/{body}/reaction/{axis}") for axis in "xyz"]
        of_joints.append(abs(np.linalg.norm(own, axis=0).max() / np.linalg.norm(theirs, axis=0).max() - 1))
    return Agreement(np.max(of_moments), np.max(of_muscles), costs[0] / costs[1], np.max(of_joints))


def pig_job(model, **changes):
    job = {"kind": "lab", "model": str(model), "markers": "plug-in-gait", "up": "z"}
    return job | {"subject": {"static": str(PIG_STATIC)}, "trials": [str(PIG_WALK)]} | changes


def against_vicon(result):
    """Each sagittal angle's difference from Vicon's (frames,), and each ankle's peak moment over Vicon's."""
    vicon = maegeri.read_c3d(PIG_WALK).markers
    [trial] = result.trials
    coordinates = anatomy_of(result.model).coordinates

    def sagittal(label):
        return 1000 * vicon.positions[:, vicon.labels.index(label), 0]

    angles, peaks = {}, {}
    for side in "RL":
        for joint, usual, flexion in (
            ("Hip", "hip_flexion", 1),
            ("Knee", "knee_angle", -1),
            ("Ankle", "ankle_angle", 1),
        ):
            name, sign = coordinates[f"{usual}_{side.lower()}"]
            angles[side + joint] = flexion * sign * trial.motion[name] - sagittal(f"{side}{joint}Angles")
        name, sign = coordinates[f"ankle_angle_{side.lower()}"]
        per_kilogram = -sign * trial.dynamics[f"{name}/moment"] / result.subject.mass
        peaks[side] = np.nanmax(per_kilogram) / np.nanmax(sagittal(f"{side}AnkleMoment") / 1000)
    return angles, peaks


def random_subject(model, rng, misplacement=0.0):
    """The model with misplaced markers and each segment 0.88 to 1.15 times as large, and those factors."""
    drawn = {}
    factors = {}
    for body in model.bodies:
        kind = re.sub("talus|toes", "calcn", without_side(body.name))
        factors[body.name] = drawn.setdefault(kind, rng.uniform(0.88, 1.15))
    subject = resized(model, factors, None)
    markers = [
        marker.model_copy(update={"location": tuple(rng.normal(marker.location, misplacement))})
        for marker in subject.markers
    ]
    return subject.model_copy(update={"markers": markers}), factors
