"""A whole body with markers, and trials of it whose true poses are known."""

import dataclasses

import numpy as np
import opensim as osim

import maegeri
from maegeri.formats.markers.trial import Trial
from tests.support.oracle import vec
from tests.support.osim_models import Builder, set_all, spline, transform

# For each body: its parent, where its joint lies, its length, and each coordinate's axis and range.
_HIP = {"flexion": ("z", -30, 120), "adduction": ("x", -50, 30), "rotation": ("y", -40, 40)}
_SHOULDER = {"flexion": ("z", -90, 170), "adduction": ("x", -80, 80), "rotation": ("y", -90, 90)}
_LIMBS = {
    "thigh": ("pelvis", (-0.05, -0.07, 0.08), 0.4, _HIP),
    "shank": ("thigh", (0, -0.4, 0), 0.4, {"flexion": ("z", -120, 0)}),
    "foot": ("shank", (0, -0.4, 0), 0.1, {"flexion": ("z", -40, 30), "inversion": ("x", -20, 20)}),
    "arm": ("torso", (0, 0.37, 0.17), 0.29, _SHOULDER),
    "forearm": ("arm", (0, -0.29, 0), 0.25, {"flexion": ("z", 0, 150), "rotation": ("y", 0, 90)}),
}
_TRUNK = {"flexion": ("z", -90, 90), "bend": ("x", -90, 90), "turn": ("y", -90, 90)}


def whole_body(path):
    """31 free coordinates, all clamped as in many published models, with four markers on each segment."""
    built = Builder()
    bodies = {"ground": built.ground}

    def add(name, parent, at, length, angles, slides=None):
        unused = [axis for axis in "zxy" if axis not in [axis for axis, *_ in angles.values()]]
        turns = [(f"{name}_{key}", osim.LinearFunction(), axis) for key, (axis, *_) in angles.items()]
        turns += [(None, osim.Constant(0), axis) for axis in unused]
        axes = {
            f"rotation{k + 1}": (coordinate, function, [axis == a for a in "xyz"])
            for k, (coordinate, function, axis) in enumerate(turns)
        }
        bodies[name] = built.body(name)
        joint = built.joint(
            "CustomJoint", bodies[parent], bodies[name], at=at, transform=transform(**axes, **slides or {})
        )
        for place, (_, low, high) in enumerate(angles.values()):
            coordinate = set_all(joint.upd_coordinates(place), clamped=True)
            coordinate.setRangeMin(np.radians(low))
            coordinate.setRangeMax(np.radians(high))
        for k in range(4):
            around = (k + built.rng.random() / 2) * np.pi / 2
            location = vec(0.07 * np.cos(around), -length * built.rng.uniform(0.3, 1), 0.07 * np.sin(around))
            built.model.addMarker(osim.Marker(f"{name.upper()}{k}", bodies[name], location))

    free = {f"translation{k + 1}": (f"pelvis_{axis}", osim.LinearFunction()) for k, axis in enumerate("xyz")}
    add("pelvis", "ground", (0, 1, 0), -0.1, _TRUNK, free)
    add("torso", "pelvis", (-0.1, 0.08, 0), -0.45, _TRUNK)
    for side, sign in (("r", 1), ("l", -1)):
        for name, (parent, (x, y, z), length, angles) in _LIMBS.items():
            roll = spline("SimmSpline", [-2.1, -1, 0], [-0.004, 0.004, -0.003])
            slides = {"translation1": (f"shank_{side}_flexion", roll)} if name == "shank" else None
            add(
                f"{name}_{side}",
                parent if parent in bodies else f"{parent}_{side}",
                (x, y, sign * z),
                length,
                angles,
                slides,
            )
    return built.save(path)


def moving(model, frames=60, rate=60, seed=0, reach=0.6, **given):
    """Columns in which each free angle swings through `reach` of its range, unless it is `given`."""
    rng, times = np.random.default_rng(seed), np.arange(frames) / rate
    columns = {"time": times}
    for c in (c for c in model.coordinates if c.free):
        wave = np.sin(2 * np.pi * (rng.uniform(0.5, 1.2) * times + rng.random()))
        low, high = np.clip(c.range, -150, 150)
        share = 0.2 if c.name.startswith(("pelvis", "torso", "lumbar")) else reach
        is_angle = c.name in model.angles()
        columns[c.name] = (
            (low + high) / 2 + share * (high - low) / 2 * wave if is_angle else c.default + 0.3 * wave
        )
    return columns | {name: np.broadcast_to(values, frames) for name, values in given.items()}


def trial_of(model, columns, noise=0.0):
    analysis = maegeri.analyze(model.model_copy(update={"muscles": []}), columns)
    labels = [marker.name for marker in model.markers]
    positions = np.array(
        [[analysis[f"marker/{label}/{axis}"] for axis in "xyz"] for label in labels]
    ).transpose(2, 0, 1)
    return Trial(
        labels, columns["time"], positions + np.random.default_rng(1).normal(0, noise, positions.shape)
    )


def changed(trial, positions):
    return dataclasses.replace(trial, positions=positions)


def angle_errors(model, result, columns):
    """(frames,): the largest error of any angle, in degrees."""
    return np.max(
        [np.abs(result.motion[name] - columns[name]) for name in model.angles() if name in columns], axis=0
    )


def with_markers_moved(model, shifts):
    markers = [
        m.model_copy(update={"location": tuple(np.add(m.location, shifts.get(m.name, 0)))})
        for m in model.markers
    ]
    return model.model_copy(update={"markers": markers})


def sliding_skin(model, columns, marker, coordinate):
    """The marker slides forwards on its segment by 0.3 mm for each degree."""
    trial, moved = (
        trial_of(model, columns, 0.0005),
        trial_of(with_markers_moved(model, {marker: (1, 0, 0)}), columns),
    )
    forwards = moved.positions - trial_of(model, columns).positions
    return changed(trial, trial.positions + forwards * 0.0003 * columns[coordinate][:, None, None])
