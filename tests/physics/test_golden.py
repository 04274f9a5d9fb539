"""Against trajectories from an adaptive eighth-order integrator."""

import numpy as np
import pytest

import maegeri
from tests.support.batches import standard_errors, trajectories
from tests.support.samples import INDEX, golden, golden_model, golden_motion, thigh_job

THIGHS = [name for name, entry in INDEX.items() if entry["model"] == "thigh"]
THIGH_LIMITS = pytest.mark.parametrize(("accuracy", "degrees"), [("standard", 0.1), ("fine", 0.02)])


@THIGH_LIMITS
@pytest.mark.parametrize("name", THIGHS)
def test_thigh(name, accuracy, degrees):
    motion, truth = golden_motion(name, accuracy), golden(name)
    np.testing.assert_allclose(motion["time"], truth["time_s"])
    np.testing.assert_allclose(motion["hip"], truth["hip_deg"], atol=degrees, rtol=0)
    newtons = {"standard": 15, "fine": 0.5}[accuracy]
    np.testing.assert_allclose(motion["rectus_femoris/tendon_force"], truth["force_N"], atol=newtons, rtol=0)


@pytest.mark.parametrize("name", THIGHS)
def test_thigh_in_the_single_precision_of_a_search(name):
    entry, truth = INDEX[name], golden(name)
    times, angles = trajectories(
        golden_model(name), entry["duration_s"], np.reshape(entry["pulses"], (1, -1, 1)), "standard"
    )
    np.testing.assert_allclose(
        angles[:, 0, 0], np.interp(times, truth["time_s"], truth["hip_deg"]), atol=0.1, rtol=0
    )


@THIGH_LIMITS
def test_free_fall_onto_the_stop(accuracy, degrees):
    motion = golden_motion("free_fall", accuracy)
    np.testing.assert_allclose(motion["hip"], golden("free_fall")["hip_deg"], atol=degrees, rtol=0)


@pytest.mark.parametrize(("accuracy", "degrees"), [("standard", 0.3), ("fine", 0.05)])
def test_kick(accuracy, degrees):
    entry, truth = INDEX["leg9_kick"], golden("leg9_kick")
    motion = golden_motion("leg9_kick", accuracy)
    assert maegeri.load_model("leg9").muscle_names == entry["muscles"]
    for joint in ("hip", "knee", "ankle"):
        np.testing.assert_allclose(motion[joint], truth[f"{joint}_deg"], atol=degrees, rtol=0)
    for muscle in entry["muscles"] if accuracy == "fine" else ():
        both_legs = truth[f"{muscle}_N"]
        np.testing.assert_allclose(
            2 * motion[f"{muscle}/tendon_force"], both_legs, atol=0.01 * both_legs.max() + 1
        )

    directions = np.radians(np.cumsum([truth[f"{joint}_deg"] for joint in ("hip", "knee", "ankle")], axis=0))
    lengths = np.array([0.485, 0.458, 0.165])
    np.testing.assert_allclose(motion["marker/ball/x"], lengths @ np.sin(directions), atol=degrees / 100)
    np.testing.assert_allclose(motion["marker/ball/y"], -lengths @ np.cos(directions), atol=degrees / 100)


@pytest.mark.parametrize("name", [name for name in THIGHS if len(INDEX[name]["pulses"]) >= 40])
def test_hold_objective(name):
    entry = INDEX[name]
    model = {"SS": "thigh", "F": "thigh-fast"}[entry["units"][0][0]]
    encoding = {"kind": "pulses", "frequency": len(entry["pulses"])}
    problem = maegeri.Problem(maegeri.load_job(thigh_job(model=model, encoding=encoding)))
    assert problem.evaluate([entry["pulses"]])[0] == pytest.approx(entry["objective"], abs=0.002, rel=0.002)
    assert problem.replay(entry["pulses"]).objective == pytest.approx(entry["objective"], abs=2e-4)


@pytest.mark.parametrize("model", ["thigh", "thigh-fast"])
@pytest.mark.parametrize("pulses", [40, 80])
def test_random_thigh_trains(model, pulses):
    rng = np.random.default_rng(pulses)
    trains = rng.random((1000, pulses, 1)) < rng.uniform(0.1, 0.9, (1000, 1, 1))
    assert np.percentile(standard_errors(model, 1.0, trains), 99) < 0.1


@pytest.mark.parametrize(("duration", "pulses"), [(0.5, 20), (0.4, 8)])
def test_random_leg_trains(duration, pulses):
    trains = np.random.default_rng(pulses).integers(0, 2, (1000, pulses, 9))
    assert standard_errors("leg9", duration, trains).max() < 1


def test_the_inactive_leg_stays_in_its_rest_pose():
    motion = maegeri.simulate("leg9", 0.3)
    assert max(np.ptp(motion[joint]) for joint in ("hip", "knee", "ankle")) < 0.03
