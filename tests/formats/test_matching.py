"""Weights that say nothing, and recordings whose markers are not the model's."""

import dataclasses
import re

import numpy as np
import pytest

import maegeri
from tests.support.commands import maegeri as command
from tests.support.public import PUBLIC, needs_public
from tests.support.samples import FAULTS

MODEL, STATIC = FAULTS / "fixed_marker.osim", FAULTS / "fixed_marker_static.trc"
_TASKS = """<IKTaskSet><objects><IKMarkerTask name="tip"><weight>{}</weight></IKMarkerTask>
<IKCoordinateTask name="q"><weight>1</weight><value_type>manual_value</value_type><value>{}</value>
</IKCoordinateTask></objects></IKTaskSet>"""
pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("w.yaml", "", "holds no weights"),
        ("w.yaml", "# markers: {tip: 2}\n", "holds no weights"),
        ("w.json", '{"markers": {}}', "holds no weights"),
        ("w.yaml", "[]", "holds no weights"),
        ("w.xml", _TASKS.format(1, 1).replace("manual_value", ""), "Unknown <value_type> ''"),
        ("w.xml", _TASKS.format(1, 1).replace("<weight>", "<apply/><weight>"), "<apply> is empty"),
        ("w.xml", " \n", "holds no weights"),
        ("w.yaml", "coordinates:\n  q:\n    weight: 5\n    value:\n", "`coordinates.q.value` has no value"),
        ("w.yaml", "tip: 2\nk0:\n", "`k0` has no value"),
        ("w.xml", _TASKS.format(1, ""), "IKCoordinateTask 'q': <value> is empty"),
        ("w.xml", _TASKS.format("", 1), "IKMarkerTask 'tip': <weight> is empty"),
    ],
)
def test_what_a_file_of_weights_lacks_is_named(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.inverse_kinematics(MODEL, STATIC, tmp_path / name)


@pytest.mark.parametrize("function", [maegeri.inverse_kinematics, maegeri.scale])
@pytest.mark.parametrize(
    ("labels", "weights"),
    [
        ("tip k0 a b c", None),
        ("tip k0 k1 k2 fx", {"default": 0, "markers": dict.fromkeys(["tip", "k0", *"abc"], 1)}),
    ],
    ids=["the recording's names", "the weights' names"],
)
def test_few_matches_are_refused_unless_the_user_insists(function, labels, weights):
    trial = dataclasses.replace(maegeri.read_markers(STATIC), labels=labels.split())
    with pytest.raises(
        maegeri.InputError, match=r"Only 2 of the 5 markers .* 2 of the 5 .*allow-few-markers"
    ):
        function(MODEL, trial, weights)
    assert function(MODEL, trial, weights, allow_few_markers=True).warnings[0].startswith("Only 2 of the 5")


def test_either_side_may_be_a_small_part_of_the_other():
    whole = maegeri.read_markers(STATIC)
    part = dataclasses.replace(whole, labels=["tip"], positions=whole.positions[:, :1])
    assert list(maegeri.inverse_kinematics(MODEL, part).markers) == ["tip"]
    assert list(maegeri.inverse_kinematics(MODEL, whole, {"default": 0, "markers": {"k1": 1}}).markers) == [
        "k1"
    ]


def test_unlabelled_points_do_not_count_against_a_fair_number_of_markers():
    model = maegeri.load_model("human")
    pose = maegeri.analyze(model, {"time": [0, 1], "pelvis_x": 0})
    names = [marker.name for marker in model.markers]
    positions = np.array([[pose[f"marker/{name}/{axis}"] for axis in "xyz"] for name in names]).transpose(
        2, 0, 1
    )

    def labelled(count):
        return maegeri.Trial(
            [*names[:count], *(f"*{k}" for k in range(count, len(names)))], pose["time"], positions
        )

    assert len(maegeri.inverse_kinematics(model, labelled(6)).markers) == 6
    with pytest.raises(maegeri.InputError, match="Only 1 of the 23"):
        maegeri.inverse_kinematics(model, labelled(1))


def test_angles_among_the_points_neither_count_nor_match():
    whole = maegeri.read_markers(STATIC)
    positions = np.concatenate([whole.positions[:, :1], np.ones((3, 4, 3))], axis=1)
    labels = ["tip", "k0", "a", "b", "c"]
    trial = dataclasses.replace(
        whole, labels=labels, positions=positions, computed=dict.fromkeys(labels[1:], "angle")
    )
    assert list(maegeri.inverse_kinematics(MODEL, trial).markers) == ["tip"]


@needs_public
def test_the_human_does_not_fit_a_walk_by_one_marker(tmp_path):
    arguments = "ik", "human", PUBLIC / "gait2392" / "subject01_walk1.trc", "--out", tmp_path / "walk.mot"
    refused = command(*arguments)
    assert (refused.returncode, "Only 1 of the 41 markers" in refused.stderr) == (2, True)
    assert command(*arguments, "--allow-few-markers").stderr.startswith("Warning: Only 1 of the 41")
