"""The gait examples on other people's models: the same body under other names must walk the same."""

import json
import re

import numpy as np
import pytest

import maegeri
from maegeri import InputError, Problem, load_job
from maegeri.gait.muscle_groups import muscle_groups
from maegeri.mechanics.forces.contact import Touch
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.optimization.replaying import Recorder, gait_of
from tests.support.gait import at_means, example
from tests.support.public import MODELS, PUBLIC, RAJAGOPAL, needs_public

BRIEF = {"duration": 2.5}


def document(name):
    return maegeri.load_model(name).to_dict()


def renamed(model, replacements):
    text = json.dumps(model)
    for old, new in replacements.items():
        text = re.sub(old, new, text)
    return json.loads(text)


def with_knees_reversed(model):
    """Flexion is positive, as in Rajagopal's model."""

    def reversed_range(ends):
        return [-ends[1], -ends[0]]

    for side in ("_r", "_l"):
        knee = "knee_angle" + side
        [coordinate] = [c for c in model["coordinates"] if c["name"] == knee]
        coordinate |= {"default": -coordinate["default"], "range": reversed_range(coordinate["range"])}
        [tibia] = [body for body in model["bodies"] if body["name"] == "tibia" + side]
        tibia["joint"]["rotations"][0]["axis"] = [0, 0, -1]
        [limit] = [limit for limit in model["limits"] if limit["coordinate"] == knee]
        limit["range"] = reversed_range(limit["range"])
        for terms in (muscle["path"]["terms"] for muscle in model["muscles"]):
            if knee in terms:
                terms[knee] = [b * (-1) ** power for power, b in enumerate(terms[knee], start=1)]
    return model


def with_heads(model, muscle, shares):
    heads = [
        own | {"name": head + own["name"][-2:], "max_force": share * own["max_force"]}
        for own in model["muscles"]
        if own["name"][:-2] == muscle
        for head, share in shares.items()
    ]
    return model | {"muscles": [own for own in model["muscles"] if own["name"][:-2] != muscle] + heads}


def first_steps(name="gait", **changes):
    job = load_job(example(name, **BRIEF | changes))
    return job, Recorder(job)(at_means(job)).motion


@pytest.fixture(scope="module")
def usual():
    return first_steps()


def assert_same_path(motion, usual_motion):
    assert motion.outcome == "completed"
    for axis in "xy":
        assert motion[f"com/{axis}"] == pytest.approx(usual_motion[f"com/{axis}"], abs=1e-4)


@pytest.mark.parametrize("name", ["gait", "gait_3d", "gait_weak_calves", "running"])
def test_the_examples_need_no_change_to_their_own_models_and_name_no_angle(name):
    job = load_job(example(name))
    assert (job.input_warnings(), job.parameter_labels) == ([], {})
    assert {term.kind for term in job.objective} <= {
        "gait",
        "cost_of_transport",
        "effort",
        "ground_force",
        "joint_limits",
    }
    assert load_job(json.loads(json.dumps(job.to_dict()))) == job


def test_names_and_the_sign_of_the_knee_do_not_matter(usual):
    names = {
        r"knee_angle_(\w)": r"Knee.\1",
        r"hip_flexion_(\w)": r"\1_hip",
        "pelvis_ty": "height",
        "pelvis_tilt": "lean",
        '"pelvis"': '"hips"',
        '"torso"': '"HAT"',
        r"foot_(\w)": r"\1_calcn",
        "soleus_r": "Soleus_Right",
        "soleus_l": "Soleus_Left",
        r"tib_ant_(\w)": r"\1_TibialisAnterior",
    }
    job, motion = first_steps(model=renamed(with_knees_reversed(document("walker2d")), names))
    assert_same_path(motion, usual[1])
    assert motion["Knee.r"] == pytest.approx(-usual[1]["knee_angle_r"], abs=0.05)
    assert job.input_warnings() == []
    assert gait_of(job, motion).summary() == pytest.approx(gait_of(*usual).summary(), abs=0.01)


def test_a_reflex_on_a_reversed_knee_reads_it_as_usual():
    encoding = {"kind": "reflexes", "controllers": ["geyer_herr"]}
    plain, mirrored = (
        first_steps(model=model, encoding=encoding, duration=0.5)[1]
        for model in ("walker", with_knees_reversed(document("walker")))
    )
    assert_same_path(mirrored, plain)
    assert mirrored["vasti_r/excitation"] == pytest.approx(plain["vasti_r/excitation"], abs=1e-3)


def test_reflexes_are_scaled_to_stronger_muscles_with_other_fibres():
    """The tendon's length does not change, so the longer fibre works at another share of its optimum."""
    model = document("walker2d")
    for muscle in model["muscles"]:
        if muscle["name"].startswith("vasti"):
            muscle |= {
                "max_force": 2 * muscle["max_force"],
                "pennation": 0,
                "optimal_fiber_length": 0.0993 * 1.25,
            }
    reflexes = [
        {"target": "vasti", "constant": {"mean": 0.2, "spread": 0.01}},
        {"target": "glut_max", "sensor": "vasti.length", "gain": 0.5},
        {"target": "bifemsh", "sensor": "vasti.force"},
    ]
    brief = {"encoding": {"kind": "reflexes", "controllers": [{"reflexes": reflexes}]}, "duration": 0.1}
    (job, theirs), (_, ours) = first_steps(model=model, **brief), first_steps(**brief)
    assert list(job.encoding.calibration) == ["vasti_r", "vasti_l"]
    assert theirs["vasti_r/excitation"][2] == pytest.approx(0.1, rel=0.005)
    assert theirs["glut_max_l/excitation"][2] == pytest.approx(ours["glut_max_l/excitation"][2], rel=0.03)
    assert theirs["bifemsh_r/excitation"][52] == pytest.approx(
        theirs["vasti_r/tendon_force"][50] / 4530, rel=0.005
    )
    assert load_job(example("gait_weak_calves")).encoding.calibration == {}


def test_several_heads_act_as_one_muscle(usual):
    model = with_heads(document("walker2d"), "vasti", {"vas_med": 0.3, "vas_int": 0.2, "vas_lat": 0.5})
    job, motion = first_steps(model=model)
    assert job.encoding.groups["vasti_l"] == ["vas_med_l", "vas_int_l", "vas_lat_l"]
    assert_same_path(motion, usual[1])


def test_unusual_names_need_a_mapping_and_a_muscle_without_a_reflex_is_named(usual):
    model = with_heads(document("walker2d"), "soleus", {"m17": 0.5, "m18": 0.5})
    with pytest.raises(InputError, match=r"biped.muscles: No muscles have a usual name for soleus.* m17"):
        load_job(example("gait", model=model))
    _, motion = first_steps(model=model, biped={"muscles": {"soleus": ["m17", "m18"]}})
    assert_same_path(motion, usual[1])
    [warning] = load_job(
        example("gait", model=model, biped={"muscles": {"soleus": ["m17"]}})
    ).input_warnings()
    assert warning == "No reflex reaches 2 of the 20 muscles, which therefore stay passive: m18_r, m18_l."
    [note, _] = load_job(example("gait", model=model, biped={"muscles": {"soleus": []}})).input_warnings()
    assert note == "The model has no soleus, so those reflexes are left out."


def test_what_is_overridden_of_a_group_is_of_each_head():
    model = with_heads(document("walker2d"), "gastroc", {"med_gas": 0.75, "lat_gas": 0.25})
    forces = {m.name: m.max_force for m in load_job(example("gait_weak_calves", model=model)).model.muscles}
    expected = [0.4 * 0.75 * 2241, 0.4 * 0.25 * 2241, 0.4 * 3549]
    assert [forces[name] for name in ("med_gas_r", "lat_gas_l", "soleus_l")] == pytest.approx(expected)


def test_what_is_drawn_of_a_group_is_of_each_head():
    model = with_heads(document("walker2d"), "gastroc", {"med_gas": 0.75, "lat_gas": 0.25})
    drawn = {"muscles": {"gastroc_r": {"max_force": {"times": {"mean": 1, "spread": 0.05}}}}}
    job = load_job(example("gait", model=model, draws={"model": drawn}))
    assert [parameter.name.split(".")[1] for parameter in job.draws.parameters] == ["lat_gas_r", "med_gas_r"]


def test_a_model_without_soles_or_knee_stops_gets_those_of_the_walker(usual):
    job, motion = first_steps(model=document("walker2d") | {"contacts": [], "limits": []})
    assert_same_path(motion, usual[1])
    stops, soles = job.input_warnings()
    assert "nothing to stop knee_angle_r, knee_angle_l" in stops
    assert "no contact with the floor" in soles


def test_joints_that_nothing_drives_are_held_unless_they_are_to_be_free(usual):
    spine = {
        "base": "walker2d",
        "coordinates": [{"name": "lumbar"}],
        "bodies": [{"name": "torso", "joint": {"rotations": [{"axis": "z", "coordinate": "lumbar"}]}}],
        "actuators": [{"name": "back", "coordinate": "lumbar", "gain": 100}],
    }
    job, motion = first_steps(model=spine)
    assert_same_path(motion, usual[1])
    assert "lumbar" in job.input_warnings()[0]
    righting = {"reflexes": [{"target": "back", "sensor": "body.torso.pitch", "gain": -0.1}]}
    for change in (
        {"biped": {"free": ["lumbar"]}},
        {"encoding": {"kind": "reflexes", "controllers": ["walking", righting]}},
    ):
        assert all(
            coordinate.free
            for coordinate in load_job(example("gait", model=spine, **change)).model.coordinates
        )


def test_the_planar_example_holds_a_spatial_model_in_its_plane_and_the_spatial_one_takes_a_planar_model():
    held = load_job(example("gait", model="walker3d"))
    assert [c.name for c in held.model.coordinates if c.free] == maegeri.load_model(
        "walker2d"
    ).coordinate_names
    flat = load_job(example("gait_3d", model="walker2d", duration=0.2))
    assert flat.input_warnings() == ["The model has no glut_med, add_mag, so those reflexes are left out."]
    assert np.isfinite(Problem(flat).evaluate([at_means(flat)])).all()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"model": "leg9"}, "model: The model has no right foot"),
        (
            {"overrides": {"coordinates": {"knee_angle_l": {"locked": True}}}},
            "left leg needs a hip, a knee and an ankle",
        ),
        ({"overrides": {"coordinates": {"pelvis_tx": {"locked": True}}}}, "cannot walk: .* pelvis_tx"),
        ({"biped": {"muscles": {"vastii": ["a"]}}}, "biped.muscles.vastii: .*Did you mean 'vasti'"),
        ({"biped": {"muscles": {"vasti": ["solues"]}}}, r"biped.muscles.vasti\[0\]: .*Did you mean 'soleus'"),
        ({"biped": {"free": ["lumbar"]}}, r"biped.free\[0\]"),
        ({"biped": {"plane": True}}, "Did you mean 'planar'"),
        ({"biped": "yes"}, "biped"),
        (
            {"encoding": {"kind": "reflexes", "controllers": [3, {"reflexes": [None]}]}},
            "encoding.controllers",
        ),
        ({"initial": [1]}, "initial"),
    ],
)
def test_what_cannot_be_fitted_is_named(change, words):
    with pytest.raises(InputError, match=words):
        load_job(example("gait", **change))


def test_the_usual_names_of_muscles():
    names = [
        "bifemlh_r",
        "semimem_r",
        "bflh_l",
        "glmax2_l",
        "glut_med3_r",
        "addmagIsch_r",
        "GastrocnemiusLateralis.R",
    ]
    others = ["sar_r", "tib_post_r", "per_long_l", "ercspn_r", "soleus", "tfl_l", "extobl_r"]
    assert muscle_groups(names + others) == {
        "hamstrings_r": ["bifemlh_r", "semimem_r"],
        "hamstrings_l": ["bflh_l"],
        "glut_max_l": ["glmax2_l"],
        "glut_med_r": ["glut_med3_r"],
        "add_mag_r": ["addmagIsch_r"],
        "gastroc_r": ["GastrocnemiusLateralis.R"],
    }


@needs_public
@pytest.mark.parametrize(
    "path",
    [
        *sorted((PUBLIC / "walkers").glob("*.osim")),
        PUBLIC / "components" / "gait1018.osim",
        MODELS["human0914"],
        MODELS["gait2392"],
        RAJAGOPAL,
    ],
    ids=lambda path: path.stem,
)
def test_public_models_start_on_the_floor_in_mid_stride(path):
    job = load_job(example("gait_3d", model=str(path)))
    tree = Tree(job.model)
    pose = Pose(tree, job.scenario(None, "standard").start.q)
    on_floor = [c for c in job.model.contacts if c.against.body == "ground"]
    right, left = (
        max(Touch(pose, c).depth for c in on_floor if c.body.endswith(side)) for side in ("_r", "_l")
    )
    assert 0.002 < right < 0.03
    assert left < 0
    knee, ankle = (pose.point(name, (0, 0, 0)) for name in ("tibia_l", "calcn_l"))
    assert ankle.x < knee.x - 0.2  # the swinging knee is flexed, whatever its sign
