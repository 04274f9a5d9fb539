"""Marker sets from files and presets."""

import dataclasses

import numpy as np
import pytest

import maegeri
from maegeri.ik.marker_sets import marked
from maegeri.ik.measuring import marking_of
from maegeri.ik.presets import preset_markers
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from tests.support.public import RAJAGOPAL, needs_public
from tests.support.samples import ROOT
from tests.support.walking import moving, trial_of

ARM = maegeri.load_model(ROOT / "examples" / "models" / "arm.yaml")
LOWER = [side + name for side in "RL" for name in ("ASI", "PSI", "THI", "KNE", "TIB", "ANK", "HEE", "TOE")]
OLD = '<Marker name="{0.name}"><body> {0.body} </body><location>{1}</location></Marker>'
NEW = (
    '<Marker name="{0.name}"><socket_parent_frame>/bodyset/{0.body}</socket_parent_frame>'
    "<location>{1}</location></Marker>"
)


def with_preset(model, labels, preset="plug-in-gait", renaming=None):
    marking = marking_of(preset, renaming)
    trial = maegeri.Trial(labels, [0.0], np.ones((1, len(labels), 3)))
    return marked(maegeri.load_model(model), marking.markers, marking.labels, trial, None)


@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")
@pytest.mark.parametrize("form", [OLD, NEW])
def test_a_file_gives_a_bare_model_its_markers_under_the_recordings_labels(form, tmp_path):
    listed = "".join(form.format(marker, " ".join(map(str, marker.location))) for marker in ARM.markers)
    path = tmp_path / "set.xml"
    path.write_text(f"<OpenSimDocument><MarkerSet><objects>{listed}</objects></MarkerSet></OpenSimDocument>")
    truth = moving(ARM, reach=0.3)
    trial = trial_of(ARM, truth)
    renamed = dataclasses.replace(trial, labels=[f"M{place}" for place in range(len(trial.labels))])
    labels = dict(zip(trial.labels, renamed.labels, strict=True))
    fit = maegeri.inverse_kinematics(
        ARM.model_copy(update={"markers": []}), renamed, markers=path, labels=labels
    )
    np.testing.assert_allclose(fit.motion["elbow"], truth["elbow"], atol=1e-4)


@pytest.mark.parametrize("source", ["human", "walker3d", pytest.param(RAJAGOPAL, marks=needs_public)])
def test_the_preset_puts_each_marker_on_its_side_and_in_its_order(source):
    model = maegeri.load_model(source)
    markers = [each.marker for each in preset_markers(model, "plug-in-gait")]
    tree = Tree(model.model_copy(update={"markers": markers}))
    places = {
        name: np.array([*point]) for name, point in Pose(tree, [0.0] * len(tree.free)).markers().items()
    }
    for name in (name[1:] for name in places if name.startswith("L")):
        np.testing.assert_allclose(places["L" + name] * [1, 1, -1], places["R" + name], atol=1e-3)
        assert places["R" + name][2] > 0
    heights = [
        places[name][1] for name in ("RHEE", "RANK", "RTIB", "RKNE", "RTHI", "RASI", "STRN", "CLAV", "C7")
    ]
    assert heights == sorted(heights)
    assert all(
        places[front][0] > places[back][0] + 0.1
        for front, back in [("RASI", "RPSI"), ("RTOE", "RHEE"), ("STRN", "T10")]
    )


def test_a_preset_keeps_what_was_recorded_and_locks_what_that_cannot_show():
    labels = ["Anna:" + label.replace("LASI", "L_ASIS") for label in [*LOWER, "C7"]]
    model, _, doubts = with_preset("human", labels, "PlugInGait", {"LASI": "L_ASIS"})
    assert ({marker.name for marker in model.markers}, doubts) == ({label[5:] for label in labels}, [])
    locked = {c.name for c in model.coordinates if c.locked}
    assert locked == {name + side for name in ("ankle_inversion", "toes_flexion") for side in ("_r", "_l")}
    assert len(with_preset("human", [*LOWER, "C7"], "plug-in-gait-lower").model.markers) == len(LOWER)
    assert "lacks LASI" in with_preset("human", labels).warnings[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("human", ["a", "b"]), "lacks RASI.*It has a, b.*--label"),
        ((ARM, LOWER), "needs segments named like pelvis"),
        (("human", LOWER, "plugin-gate"), "Did you mean 'plug-in-gait'"),
        (("human", LOWER, "plug-in-gait", {"L_ASIS": "LASI"}), "The set's name comes first"),
        (("human", LOWER, "plug-in-gait", {"LASI": "RASI"}), "Several markers are named RASI"),
    ],
)
def test_a_set_that_does_not_fit_is_refused(arguments, cause):
    with pytest.raises(maegeri.InputError, match=cause):
        with_preset(*arguments)
