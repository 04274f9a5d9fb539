"""Closed loops and prescribed coordinates, in every kind of question."""

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid, solve_ivp

import maegeri
from maegeri.mechanics.system import Mechanics
from tests.support.linkages import CRANK, ROD, bar, energy, piston_at, slider_crank

MOTOR = [{"name": "motor", "coordinate": "crank", "gain": 2}]


@pytest.mark.parametrize("accuracy", ["fast", "standard"])
def test_a_loop_stays_closed_for_ten_seconds_and_keeps_its_energy(accuracy):
    model = maegeri.load_model(slider_crank())
    motion = maegeri.simulate(model, 10, initial={"crank": 80, "crank/speed": 500}, accuracy=accuracy)
    assert motion["crank/speed"][0] == pytest.approx(500, abs=0.05)
    assert motion["crank"][-1] > 10 * 360
    assert np.abs(motion["marker/piston/y"]).max() < 1e-5
    np.testing.assert_allclose(motion["marker/piston/x"], piston_at(motion["crank"]), atol=1e-5)
    assert np.ptp(energy(model, motion)) < 0.01 * 9.81 * (3 / 2 + 1 / 2) * 2 * CRANK  # of what a turn lifts


def test_the_step_follows_the_continuous_equations():
    model = maegeri.load_model(slider_crank())
    motion = maegeri.simulate(model, 0.5, accuracy="fine")
    mechanics = Mechanics(model)

    def rates(time, y):
        return [
            *y[2:],
            *mechanics.balance(mechanics.instant(y[:2].tolist(), y[2:].tolist()), {}, {}).accelerations(),
        ]

    start = [*np.radians([motion["crank"][0], motion["rod"][0]]), 0, 0]
    exact = solve_ivp(rates, (0, 0.5), start, rtol=1e-8, atol=1e-10, method="DOP853")
    assert motion["crank"][-1] == pytest.approx(np.degrees(exact.y[0, -1]), abs=0.01)
    assert np.ptp(motion["crank"]) > 90


def test_the_forces_of_constraints_balance_the_weight_and_do_the_work():
    model = slider_crank()
    model["coordinates"][0]["prescribed"] = "20 + 30 * time^2"
    motion = maegeri.simulate(model, 1, accuracy="fine")
    np.testing.assert_allclose(motion["crank"], 20 + 30 * motion["time"] ** 2, atol=1e-4)
    # At rest, the guide bears half of the rod's weight, and the crank's pin the other half.
    assert motion["constraint/guide/force/y"][0] == pytest.approx(9.81 / 2, rel=0.01)
    assert motion["joint/rod/force/y"][0] == pytest.approx(9.81 / 2, rel=0.03)
    work = cumulative_trapezoid(motion["prescribed/crank/power"], motion["time"], initial=0)
    gained = energy(maegeri.load_model(model), motion)
    np.testing.assert_allclose(work, gained - gained[0], atol=1e-4)


def test_a_prescribed_coordinate_that_jumps_from_an_earlier_state_is_named():
    model = slider_crank(constraints=[])
    model["coordinates"][0]["prescribed"] = "20 + 30 * time"
    state = {"crank": 50, "rod": 0, "crank/speed": 30, "rod/speed": 0}
    with pytest.warns(maegeri.MaegeriWarning, match="the start jumps: crank from 50 to 20"):
        maegeri.simulate(model, 0.01, start={"result": "earlier", "state": state})


def test_a_loop_that_says_the_same_twice_moves_as_if_it_said_it_once():
    once = slider_crank()
    twice = slider_crank(constraints=[*once["constraints"], once["constraints"][0] | {"name": "again"}])
    first, second = (maegeri.simulate(model, 0.5) for model in (once, twice))
    np.testing.assert_allclose(second["crank"], first["crank"], atol=1e-3)
    np.testing.assert_allclose(
        2 * second["constraint/guide/force/y"], first["constraint/guide/force/y"], atol=0.01
    )


def test_a_loop_that_cannot_close_is_refused_by_name():
    model = slider_crank()
    model["constraints"][0]["first"] = {"location": [0, CRANK + ROD + 0.012, 0]}
    with pytest.raises(maegeri.InputError, match=r"'guide' is open by 12(\.\d)? mm at best"):
        maegeri.simulate(model, 0.1)


def test_a_straight_chain_finds_a_bend_that_closes_it():
    tip = {"body": "rod", "location": [ROD, 0, 0]}
    pin = {"name": "pin", "kind": "distance", "distance": 0.3, "first": {}, "second": tip}
    motion = maegeri.simulate(
        slider_crank(coordinates=[{"name": "crank"}, {"name": "rod"}], constraints=[pin]), 0.1
    )
    np.testing.assert_allclose(np.hypot(motion["marker/piston/x"], motion["marker/piston/y"]), 0.3, atol=1e-6)


def test_a_start_that_has_to_be_changed_is_named():
    with pytest.warns(
        maegeri.MaegeriWarning, match=r"changed to close the model's loops: crank is .* and not 30"
    ):
        maegeri.simulate(slider_crank(), 0.01, initial={"crank": 30, "rod": 0})


def test_a_loop_that_is_torn_open_ends_the_movement_with_its_cause():
    model = slider_crank(
        bodies=[bar("crank", "ground", "crank", 0, 0.5), bar("rod", "crank", "rod", 0.5, ROD)]
    )
    model["coordinates"] = [{"name": "crank", "prescribed": "90 * time"}, {"name": "rod"}]
    with pytest.warns(maegeri.MaegeriWarning, match="diverged.*'guide'"):
        motion = maegeri.simulate(model, 1)
    assert motion.outcome == "diverged"
    assert motion["crank"][-1] == pytest.approx(np.degrees(np.arcsin(ROD / 0.5)), abs=1)


def test_a_search_closes_the_loop_of_each_candidate_and_in_single_precision():
    job = {
        "model": slider_crank(actuators=MOTOR),
        "overrides": {"constraints": {"guide": {"first": {"location": [0, {"mean": 0, "spread": 0.01}, 0]}}}},
        "initial": {"crank": {"mean": 60, "spread": 5}},
        "duration": 10,
        "encoding": {"frequency": 1, "levels": "real", "bounds": {"motor": [0, 0.2]}},
        "objective": [{"kind": "expression", "formula": "constraint.guide.gap", "reduce": "maximum"}],
    }
    problem = maegeri.Problem(maegeri.load_job(job))
    genomes = np.random.default_rng(0).random((16, problem.size))
    assert problem.evaluate(genomes).max() < 1e-4
    genomes[0, -2:] = 0.8, 0.9
    motion = problem.replay(genomes[0]).motion
    assert motion["crank"][0] == pytest.approx(90, abs=0.1)
    np.testing.assert_allclose(motion["marker/piston/y"], 0.08, atol=1e-5)


def test_a_searched_loop_starts_as_the_same_loop_does_when_it_is_written_out():
    def start_of(distance):
        rod = {"name": "rod", "kind": "distance", "distance": distance, "first": {"location": [0.3, -0.2, 0]}}
        job = {
            "model": slider_crank(constraints=[], actuators=MOTOR),
            "add": {"constraints": [rod | {"second": {"body": "rod", "location": [ROD, 0, 0]}}]},
            "duration": 0.01,
            "encoding": {"frequency": 100, "levels": "real"},
            "objective": [{"kind": "expression", "formula": "crank"}],
        }
        problem = maegeri.Problem(maegeri.load_job(job))
        motion = problem.replay(np.ones(problem.size)).motion
        return motion["crank"][0], motion["rod"][0]

    assert start_of({"mean": 0.2, "spread": 0.01, "bounds": [0.1, 0.55]}) == pytest.approx(
        start_of(0.55), abs=0.01
    )


def test_an_analysis_keeps_to_one_way_of_closing_through_whole_turns():
    angles = np.linspace(0, 800, 40)
    with pytest.warns(maegeri.MaegeriWarning, match="no column for rod"):
        analysis = maegeri.analyze(slider_crank(), {"time": np.arange(40), "crank": angles})
    np.testing.assert_allclose(analysis["marker/piston/x"], piston_at(angles), atol=1e-6)
    with pytest.warns(maegeri.MaegeriWarning, match="leaves the model's loops open"):
        maegeri.analyze(slider_crank(), {"time": [0], "crank": [30], "rod": [0]})


@pytest.mark.parametrize("method", ["lm", "quasi-newton"])
def test_inverse_kinematics_closes_the_loop_whatever_the_markers_say(method, tmp_path):
    angles, rng = np.linspace(10, 340, 30), np.random.default_rng(0)
    pin = CRANK * np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles)), 0 * angles])
    piston = np.column_stack([piston_at(angles), 0 * angles + 0.02, 0 * angles])
    rows = np.column_stack([np.arange(30) / 100, pin, piston + rng.normal(0, 1e-4, piston.shape)])
    heading = ",".join(["time", *(f"marker/{name}/{axis}" for name in ("pin", "piston") for axis in "xyz")])
    np.savetxt(trial := tmp_path / "trial.csv", rows, delimiter=",", header=heading, comments="")
    motion = maegeri.inverse_kinematics(slider_crank(), trial, method=method, units="m").motion
    assert np.abs(motion["marker/piston/y"]).max() < 1e-9
    np.testing.assert_allclose(motion["crank"], angles, atol=0.2)


@pytest.mark.parametrize("kind", ["line", "distance", "point", "weld"])
def test_a_posture_closes_the_loop(kind):
    lengths = [0.2, 0.25, 0.2, 0.15, 0.1]
    names = [f"link{k}" for k in range(5)]
    tip = {"body": "link4", "location": [0.1, 0, 0]}
    own = {"line": {"direction": [1, 0.3, 0]}, "distance": {"distance": 0.1}}.get(kind, {})
    model = {
        "coordinates": [{"name": name, "default": 70 - 110 * bool(k)} for k, name in enumerate(names)],
        "bodies": list(map(bar, names, ["ground", *names], names, [0, *lengths], lengths)),
        "constraints": [
            {"name": "end", "kind": kind, "first": {"location": [0.55, 0, 0]}, "second": tip, **own}
        ],
    }
    hand = {"body": "link1", "point": [0.25, 0, 0], "target": [0.25, 0.25, 0]}
    posture = maegeri.predict_posture({"model": model, "effectors": [hand]})
    assert posture.reached
    start = maegeri.simulate(model, 0.001, initial=posture)
    assert [start[name][0] for name in names] == pytest.approx(
        [posture.coordinates[n] for n in names], abs=0.02
    )


def test_a_target_out_of_a_loops_reach_is_missed_and_the_loop_bears_its_share():
    piston = {"marker": "piston", "target": [0.3, 0.1, 0]}
    posture = maegeri.predict_posture({"model": slider_crank(), "effectors": [piston]})
    assert (posture.missed, posture.unmet) == (["piston"], [])
    assert posture.effectors[0].position[:2] == pytest.approx([0.3, 0], abs=2e-3)
    # The torques do the work that moving the linkage a little takes.
    motion = maegeri.simulate(slider_crank(), 0.01, initial=posture, accuracy="fine")
    work = sum(
        posture.torques[name] * np.radians(motion[name][-1] - motion[name][0]) for name in ("crank", "rod")
    )
    rise = motion["marker/pin/y"][-1] - motion["marker/pin/y"][0]
    assert work == pytest.approx(9.81 * (3 / 2 + 1 / 2) * rise, rel=0.02)
