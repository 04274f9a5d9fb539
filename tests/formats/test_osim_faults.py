"""Rare properties of `.osim` files. The right values are OpenSim 4.6's."""

import re
import warnings

import numpy as np
import pytest

import maegeri
from tests.support.commands import maegeri_json
from tests.support.samples import FAULTS

pytestmark = pytest.mark.filterwarnings("error::maegeri.MaegeriWarning")
AT_DEFAULTS = {"time": [0], "q": np.degrees(0.5)}


def changed(tmp_path, name, *replacements):
    text = (FAULTS / f"{name}.osim").read_text()
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (path := tmp_path / "changed.osim").write_text(text)
    return path


def search_of(model, **changes):
    lift = [{"kind": "expression", "formula": "-q", "reduce": "final"}]
    encoding = {"kind": "linear", "points": 2}
    return {"model": str(model), "duration": 0.1, "encoding": encoding, "objective": lift} | changes


@pytest.mark.parametrize(
    ("name", "angles"),
    [
        ("ball_actuator", [-5.80, 56.32, 21.36]),
        ("speed_function", [68.30]),
        ("isDisabled_v4", [15.30]),
        ("screw_limit", [27.95]),
        ("empty_function", [5.02, 8.75]),
    ],
)
def test_the_angles_after_a_fifth_of_a_second(name, angles):
    model = maegeri.load_model(FAULTS / f"{name}.osim")
    warnings.filterwarnings("ignore", ".*CoordinateLimitForce.isDisabled")
    motion = maegeri.simulate(model, 0.2, {"m": 0.5} if model.inputs else None, accuracy="fine")
    assert [motion[coordinate][-1] for coordinate in motion.coordinates] == pytest.approx(angles, abs=0.02)


def test_moment_arms_about_a_ball_joint():
    pose = dict(zip("qrs", np.degrees([0.5, 0.6, 0.3]), strict=True))
    arms = maegeri.analyze(FAULTS / "ball_muscle.osim", pose)
    assert [1000 * arms[f"m/moment_arm/{name}"][0] for name in pose] == pytest.approx(
        [35.9, -5.4, 29.9], abs=0.05
    )


def test_the_length_over_the_ellipsoid():
    right = [0.347786, 0.348422, 0.348978, 0.349610, 0.350242, 0.350877, 0.351513, 0.352065, 0.352705]
    poses = {"time": np.arange(9), "x": np.linspace(-0.004, 0.004, 9)}
    assert maegeri.analyze(FAULTS / "ellipsoid.osim", poses)["mu/length"] == pytest.approx(right, abs=5e-5)
    lengths = maegeri.analyze(FAULTS / "ellipsoid.osim", FAULTS / "ellipsoid_poses.csv")["mu/length"]
    assert lengths == pytest.approx([0.350185, 0.350185, 0.350242], abs=1e-5)


def test_a_part_that_is_kept_in_another_file_is_refused_by_name(tmp_path):
    with pytest.raises(maegeri.InputError, match=r"'m' \(its PathWrapSet is kept in 'wraps.xml'"):
        maegeri.analyze(FAULTS / "wrapset_file.osim", AT_DEFAULTS)
    curve = changed(
        tmp_path, "speed_function", "<ignore_t", '<TendonForceLengthCurve file="c.xml"/><ignore_t'
    )
    with pytest.raises(maegeri.InputError, match=r"its TendonForceLengthCurve is kept in 'c\.xml'"):
        maegeri.simulate(curve, 0.1)
    for part in ('Body name="arm"', 'Coordinate name="q"', 'WrapCylinder name="w"', "WrapObjectSet name"):
        path = changed(tmp_path, "wrapset_file", f"<{part}", f"<{part}".replace(" ", ' file="b.xml" '))
        with pytest.raises(maegeri.InputError, match=rf"{part.split()[0]} .* another file, 'b\.xml'"):
            maegeri.load_model(path)


def test_an_unknown_property_is_named_and_in_a_newer_file_refused(tmp_path):
    odd = "<max_control>", "<fatigue>3</fatigue><max_control>", "<mass>", "<enabled>false</enabled><mass>"
    with pytest.warns(maegeri.MaegeriWarning, match=r"Body.enabled \(line 1\), Thelen2003Muscle.fatigue"):
        maegeri.analyze(changed(tmp_path, "max_control", *odd), AT_DEFAULTS)
    newer = changed(tmp_path, "max_control", *odd, "40500", "40700")
    assert maegeri_json("models", "show", newer)["unsupported"][1]["name"] == "Thelen2003Muscle.fatigue"
    with pytest.raises(maegeri.InputError, match=r"UnknownProperty 'Body\.enabled'"):
        maegeri.analyze(newer, AT_DEFAULTS)
    assert maegeri.analyze(newer, AT_DEFAULTS, drop=["UnknownProperty"])["m/length"][0] > 0.2


def test_an_old_property_in_a_new_file_is_named_unless_it_is_off(tmp_path):
    old = (
        "<coordinates>",
        "<reverse>true</reverse><coordinates>",
        "<mass>",
        "<inertia_xx>1</inertia_xx><mass>",
    )
    with pytest.warns(
        maegeri.MaegeriWarning, match=r"Body.inertia_xx .* PinJoint.reverse .*Force.isDisabled"
    ):
        maegeri.analyze(changed(tmp_path, "isDisabled_v4", *old), AT_DEFAULTS)
    assert maegeri.load_model(changed(tmp_path, "isDisabled_v4", ">true<", ">false<")).notes == []


def test_a_search_keeps_within_a_muscles_controls(database, tmp_path):
    result = maegeri.optimize(search_of(FAULTS / "max_control.osim", stop={"generations": 20}))
    assert 0.19 < result.motion["m/excitation"].max() <= 0.2
    path = changed(
        tmp_path, "max_control", "<max_control>0.2", "<min_control>0.3</min_control><max_control>0.6"
    )
    pulses = maegeri.Problem(maegeri.load_job(search_of(path, encoding={"frequency": 20})))
    assert set(pulses.replay([0, 1]).motion["m/excitation"].round(9)) == {0.3, 0.6}
    job = maegeri.load_job(search_of(path, encoding={"frequency": 20, "bounds": {"m": [0.4, 0.9]}}))
    assert job.input_warnings() == ["The bounds of m are narrowed to their `control_range` in the model."]
    assert set(maegeri.Problem(job).replay([0, 1]).motion["m/excitation"].round(9)) == {0.4, 0.6}


def test_a_reflex_keeps_within_them_too():
    tone = {"reflexes": [{"target": "m", "constant": {"mean": 0.9, "spread": 0.01}}]}
    job = search_of(FAULTS / "max_control.osim", encoding={"kind": "reflexes", "controllers": [tone]})
    excitation = maegeri.Problem(maegeri.load_job(job)).replay([0.5]).motion["m/excitation"]
    assert excitation.max() == pytest.approx(0.2)


def test_a_negative_inertia_stands_only_in_the_way_of_a_simulation(tmp_path):
    slight, pose = FAULTS / "slightly_negative_inertia.osim", {"q": np.degrees(0.3)}
    assert "inertia of -2.6e-07" in maegeri_json("models", "show", slight)["notes"][0]
    gross = changed(tmp_path, "slightly_negative_inertia", "-2.6e-07 0 0 0", "0.01 0.05 0 0")
    for path in (slight, gross):
        assert maegeri.analyze(path, pose)["marker/tip/x"][0] == pytest.approx(0.1182, abs=1e-4)
    with pytest.warns(maegeri.MaegeriWarning, match="Zero is used"):
        assert maegeri.simulate(slight, 0.05).outcome == "completed"
    with pytest.raises(maegeri.InputError, match="NegativeInertia 'rod'"):
        maegeri.simulate(gross, 0.05)


@pytest.mark.parametrize("fixed", ["fx", "tip"])
def test_scaling_leaves_a_fixed_marker_where_it_is(tmp_path, fixed):
    text = re.sub("<fixed>.*</fixed>", "", (FAULTS / "fixed_marker.osim").read_text())
    path = FAULTS / "fixed_marker.osim" if fixed == "fx" else tmp_path / "tip.osim"
    (tmp_path / "tip.osim").write_text(
        text.replace('<Marker name="tip">', '<Marker name="tip"><fixed>true</fixed>')
    )
    scaled = maegeri.scale(path, FAULTS / "fixed_marker_static.trc", move_markers=True)
    # The trial is of a rod 1.2 times as large, with `fx` alone 20 mm from its place.
    for old, new in zip(maegeri.load_model(path).markers, scaled.model.markers, strict=True):
        shift = np.linalg.norm(np.multiply(old.location, 1.2) - new.location)
        assert shift == pytest.approx(0.02 if old.name == "fx" != fixed else 0, abs=1e-5)
