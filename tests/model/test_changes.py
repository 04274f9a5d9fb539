"""Changing a model from a job or a command: `base` files, `add`, names without sides, and soft limits."""

import numpy as np
import pytest

import maegeri
from maegeri.model.changes import changed
from tests.support.linkages import slider_crank
from tests.support.samples import ROOT

SPRINGS = [
    {
        "name": f"brace_{side}",
        "kind": "coordinate_spring",
        "coordinate": f"ankle_angle_{side}",
        "stiffness": 1,
    }
    for side in "rl"
]


def job_with(**changes):
    objective = [{"kind": "expression", "formula": "brace_r.force + brace_l.force", "reduce": "final"}]
    return maegeri.load_job(
        {
            "model": "walker",
            "duration": 0.1,
            "encoding": {"frequency": 10, "levels": "real"},
            "objective": objective,
        }
        | changes
    )


def test_one_searched_number_serves_both_sides_of_added_parts():
    searched = {"stiffness": {"mean": 2, "spread": 0.1}}
    job = job_with(add={"forces": SPRINGS}, overrides={"forces": {"brace": searched}})
    [parameter] = job.parameters
    assert parameter.name == "forces.brace.stiffness"
    assert [place.path for place in parameter.places] == [["model", "forces", k, "stiffness"] for k in (0, 1)]
    assert maegeri.load_job(job.to_dict()) == job


def test_a_parts_own_entry_wins_over_that_of_both_sides():
    overrides = {
        "muscles": {"soleus_l": {"max_force": 1}, "soleus": {"max_force": 2}, "all": {"max_force": 3}}
    }
    forces = {
        m.name: m.max_force for m in changed(maegeri.load_model("walker"), {"overrides": overrides}).muscles
    }
    assert (forces["soleus_l"], forces["soleus_r"], forces["vasti_l"]) == (1, 2, 3)


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ({"forces": [SPRINGS[0] | {"coordinate": "ankle"}]}, r"add.*brace_r.*Unknown coordinate 'ankle'"),
        ({"forces": [SPRINGS[0] | {"kind": "coordinate_sprung"}]}, "Did you mean 'coordinate_spring'"),
        ({"bodies": [{"name": "torso", "mass": 1}]}, "already has 'torso'"),
        ({"force": SPRINGS}, "Did you mean 'forces'"),
        ({"forces": SPRINGS[0]}, "should be a list"),
    ],
)
def test_a_faulty_addition_is_refused_by_name(added, words):
    with pytest.raises(maegeri.InputError, match=words):
        job_with(add=added)


def test_a_base_may_be_a_file_beside_the_model(tmp_path):
    (tmp_path / "parts").mkdir()
    maegeri.load_model("walker").save(tmp_path / "parts" / "walker.osim")
    (tmp_path / "parts" / "heavy.yaml").write_text("base: walker.osim\nbodies: [{name: torso, mass: 50}]")
    (tmp_path / "top.yaml").write_text("base: parts/heavy.yaml\nmarkers: [{name: chin, body: torso}]")
    model = maegeri.load_model(tmp_path / "top.yaml")
    assert (model.bodies[1].mass, model.markers[-1].name, len(model.muscles)) == (50, "chin", 14)
    (tmp_path / "parts" / "heavy.yaml").write_text("base: ../top.yaml")
    with pytest.raises(maegeri.InputError, match="each other's bases"):
        maegeri.load_model(tmp_path / "top.yaml")


def test_soft_limits_hold_a_joint_near_its_range_but_no_floating_body():
    model = slider_crank(constraints=[])
    model["coordinates"][1] = {"name": "rod", "default": 0, "range": [-20, 20]}
    with pytest.warns(maegeri.MaegeriWarning, match="far out of range"):
        maegeri.simulate(model, 1)
    assert 20 < np.abs(maegeri.simulate(model, 1, soft_limits=True)["rod"]).max() < 25
    walker = maegeri.load_model("walker").model_copy(update={"limits": []})
    limited = {limit.coordinate for limit in changed(walker, {"soft_limits": True}).limits}
    assert limited == {name for name in walker.coordinate_names if not name.startswith("pelvis")}


def test_the_example_of_a_bicycle_is_saved_and_read_back_whole(tmp_path):
    model = maegeri.load_job(ROOT / "examples" / "pedalling.yaml").model
    model.save(tmp_path / "bicycle.yaml")
    assert maegeri.load_model(tmp_path / "bicycle.yaml") == model
