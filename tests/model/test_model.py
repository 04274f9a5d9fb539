import copy
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.mechanics.muscles.motor_units import motor_units
from maegeri.model.library import builtin_document, builtin_names
from tests.support.samples import thigh_with


def leg(key, name, **changes):
    return {"base": "leg6", key: [{"name": name, **changes}]}


@pytest.mark.parametrize("name", builtin_names())
def test_a_model_stands_alone_and_reads_back(name, tmp_path):
    model = maegeri.load_model(name)
    path = tmp_path / "model.json"
    path.write_text(json.dumps(model.to_dict(), indent="\t", sort_keys=True))
    assert '"base"' not in path.read_text()
    assert maegeri.load_model(path) == model


def test_changes_to_a_base_keep_the_rest_and_the_order():
    model = maegeri.load_model(leg("muscles", "vasti", max_force=1000))
    assert model.muscle_names == maegeri.load_model("leg6").muscle_names
    assert (model.muscles[3].max_force, model.muscles[3].tendon_length) == (1000, 0.1664)
    assert maegeri.load_model("leg6").muscles[3].max_force == 6750


def test_the_longest_path_gives_the_longest_fibre():
    model = maegeri.load_model(thigh_with(max_path_length=0.438))
    assert model.muscles[0].longest_fiber == pytest.approx(1.2302, abs=1e-4)


def test_units_are_recruited_by_rank_and_size():
    model = maegeri.load_model(
        thigh_with(units=[{"type": "fast", "share": 0.9, "count": 2}, {"type": "slow", "share": 0.1}])
    )
    units = motor_units(model.muscles[0], model.fiber_types)
    assert [unit.fiber.name for unit in units] == ["slow", "fast", "fast"]
    assert [unit.share for unit in units] == pytest.approx([0.1, 0.4, 0.5])
    assert [unit.threshold for unit in units] == pytest.approx([0.08, 0.4, 0.8])


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (
            leg("bodies", "shank", mass=-1),
            "bodies[1].mass: Input should be greater than or equal to 0, not -1",
        ),
        (leg("bodies", "shank", mass=float("nan")), "bodies[1].mass: Input should be a finite number"),
        (leg("bodies", "shank", mass=True), "bodies[1].mass: Input should be a number, not true"),
        (leg("bodies", "shank", mas=1), "bodies[1].mas: Unknown key 'mas'. Did you mean 'mass'?"),
        (leg("bodies", "thigh", parent="foot"), "The bodies form a cycle: thigh -> shank -> foot -> thigh"),
        (leg("bodies", "thigh", parent="thigh"), "bodies[0].parent: The bodies form a cycle"),
        (leg("bodies", "foot", parent="shin"), "Valid: ground, thigh, shank, foot"),
        (
            leg("bodies", "foot", inertia=[1, 1, 1, 2, 0, 0]),
            "bodies[2].inertia: An inertia cannot be negative",
        ),
        (leg("bodies", "foot", joint={"rotations": []}), "No joint uses the coordinate 'ankle'"),
        (
            leg("bodies", "foot", joint={"rotations": [{"axis": "w", "coordinate": "ankle"}]}),
            "Unknown axis 'w'",
        ),
        (leg("bodies", "ground", mass=1), "bodies[3].name: The name 'ground' is already taken"),
        (leg("coordinates", "knee", range=[0, -150]), "coordinates[1].range: A range runs from low to high"),
        (leg("markers", "=1+1", body="foot"), "markers[1].name: A name starts with a letter"),
        (
            leg("muscles", "vasti", path={"terms": {"kne": [0.1]}, "per": "radian"}),
            "Did you mean 'knee'? Valid: hip, knee, ankle",
        ),
        (
            leg("muscles", "vasti", path={"terms": {"knee": [-0.042]}, "per": "degree"}),
            "Is `per: radian` missing?",
        ),
        (
            leg("muscles", "vasti", path={"terms": {"knee": [-0.0007]}}),
            "muscles[3].path.per: The base's values are per",
        ),
        (
            leg("coordinates", "hip", stop={"stiffness": 1}),
            "coordinates[0].stop.per: The base's values are per radian",
        ),
        (
            leg("coordinates", "hip", stop={"stiffness": 1, "per": "degree"}),
            "give stiffness and damping anew",
        ),
        (leg("muscles", "vasti", units=[{"type": "quick"}]), "Valid: super-slow, slow, fast"),
        (
            leg("muscles", "vasti", units=[{"type": "fast", "share": 0.5}]),
            "muscles[3].units: The shares should add up",
        ),
        ({"base": "leg7"}, "base: Unknown model 'leg7'. Did you mean 'leg9'?"),
        ({"base": "leg6", "format": 2}, "format: Input should be 1"),
    ],
)
def test_a_bad_model_is_refused_by_field(document, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.load_model(document)


def test_a_coordinate_that_moves_no_mass_is_named():
    with pytest.raises(maegeri.InputError, match="'ankle' can change without moving any mass"):
        maegeri.simulate(leg("bodies", "foot", mass=0, inertia=[0, 0, 0]), 0.1)


@pytest.mark.parametrize(
    "slip", [{"tendon_length": 35.36}, {"optimal_fiber_length": 8.1}, {"path": {"length": 41.8}}]
)
def test_centimetres_typed_for_metres_are_caught(slip):
    with pytest.raises(maegeri.InputError, match="Are all three in metres"):
        maegeri.simulate(thigh_with(**slip), 0.1)


def test_a_coordinate_that_only_leads_an_angle_is_an_angle():
    arm = {"name": "arm", "mass": 2, "center_of_mass": [0, -0.3, 0]}
    arm["joint"] = {"rotations": [{"axis": "z", "coordinate": "joint"}]}
    follower = {"name": "joint", "follows": {"coordinate": "elevation", "polynomial": [0, 2 / 3]}}
    led = maegeri.simulate(
        {"coordinates": [{"name": "elevation", "default": 60}, follower], "bodies": [arm]}, 1
    )
    direct = maegeri.simulate({"coordinates": [{"name": "joint", "default": 40}], "bodies": [arm]}, 1)
    assert led["joint"] == pytest.approx(direct["joint"])


def places(data, path=()):
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    return [path] * bool(path) + [place for key, child in children for place in places(child, (*path, key))]


ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1e-300,
    1e9,
    1e300,
    float("inf"),
    10**400,
    "",
    "hip",
    "ground",
    [],
    {},
    [[]],
    [{}],
    {"name": []},
]


@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
@pytest.mark.parametrize(
    "base", [builtin_document("thigh"), maegeri.load_model("thigh").to_dict(), builtin_document("leg9")]
)
@given(data=st.data())
def test_any_one_odd_value_is_simulated_or_refused_but_never_crashes(base, data):
    document = part = copy.deepcopy(base)
    *path, key = data.draw(st.sampled_from(places(base)))
    for step in path:
        part = part[step]
    part[key] = data.draw(st.sampled_from(ODD_VALUES))
    try:
        answer = maegeri.simulate(document, 0.005).outcome
    except maegeri.InputError as error:
        answer = "refused" if all(fault.message for fault in error.faults) else "mute"
    assert answer in ("completed", "diverged", "refused")


def test_a_changed_copy_of_a_sound_model_is_checked_when_it_is_used():
    thigh = maegeri.load_model("thigh")
    with pytest.raises(maegeri.InputError, match="already taken"):
        maegeri.simulate(thigh.model_copy(update={"muscles": thigh.muscles * 2}), 0.01)
