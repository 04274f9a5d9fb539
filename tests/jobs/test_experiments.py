import re

import mujoco
import numpy as np
import pytest

import maegeri
from maegeri.queue import lifecycle
from maegeri.store import runs
from tests.support.commands import maegeri as command
from tests.support.samples import GRADED, HOLD, INDEX, kick_job, pulse_table, real_job, small_job, thigh_job
from tests.support.twins import random_tree


def test_overrides_change_only_what_they_name_and_only_once():
    overrides = {
        "bodies": {"foot": {"mass": 2, "inertia": {"times": 2}}},
        "muscles": {"vasti": {"max_force": {"times": 0.5}, "units": 1}, "all": {"units": 5}},
        "gravity": [0, -1.62, 0],
    }
    job = maegeri.load_job(kick_job(overrides=overrides))
    model, [hamstrings, _, _, vasti, *_] = job.model, job.model.muscles
    assert ([body.mass for body in model.bodies], model.bodies[2].inertia) == (
        [8.472, 3.537, 2],
        [0.02, 0, 0.02],
    )
    assert (vasti.max_force, hamstrings.max_force, model.gravity[1]) == (3375, 2000, -1.62)
    assert [(u.type, u.share, u.count) for u in hamstrings.units + vasti.units] == [
        ("slow", 0.49, 3),
        ("fast", 0.51, 2),
        ("fast", 1, 1),
    ]
    assert maegeri.load_job(job.to_dict()) == job


@pytest.mark.parametrize(("factor", "peak"), [(0.5, 113.4), (1, 97.4), (2, 70.4)])
def test_a_lighter_or_heavier_thigh_peaks_as_the_reference_integrator_has_it(factor, peak):
    overrides = {"bodies": {"thigh": {"mass": {"times": factor}, "inertia": {"times": factor}}}}
    assert maegeri.simulate("thigh-fast", 2, {"rectus_femoris": 1}, overrides=overrides)[
        "hip"
    ].max() == pytest.approx(peak, abs=0.1)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"overrides": {"muscle": {}}}, "overrides.muscle: Unknown key 'muscle'. Did you mean 'muscles'?"),
        (
            {"overrides": {"bodies": {"thig": {"mass": 1}}}},
            "overrides.bodies.thig: Unknown name 'thig'. Did you mean",
        ),
        (
            {"overrides": {"bodies": {"foot": {"mass": -1}}}},
            "overrides: bodies.foot.mass: Input should be greater",
        ),
        (
            {"overrides": {"bodies": {"foot": {"parent": {"times": 2}}}}},
            "overrides.bodies.foot.parent: `times` takes",
        ),
        ({"overrides": {"muscles": {"all": {"units": 0}}}}, "Give a number of units from 1 to 100"),
        ({"overrides": {"bodies": ["foot"]}}, "overrides.bodies: Input should be a mapping"),
        ({"start": "nothing"}, "start: There is no job 'nothing'"),
    ],
)
def test_a_bad_experiment_is_refused_by_field(own_database, changes, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.load_job(kick_job(**changes))


@pytest.mark.parametrize(("accuracy", "degrees"), [("standard", 0.3), ("fine", 0.01)])
def test_a_movement_continued_from_its_own_state_is_the_same_movement(database, tmp_path, accuracy, degrees):
    first = maegeri.optimize(kick_job(overrides=GRADED, regions=[{"size": 64}], stop={"generations": 20}))
    first.save(tmp_path / "first")
    muscles = first.job.model.muscle_names
    rest = dict(zip(muscles, np.reshape(first.best.genome, (9, 20))[:, 8:], strict=True))
    start = {"result": "first", "time": 0.2}
    second = maegeri.simulate(
        "leg9", 0.3, pulse_table(0.3, **rest), start=start, overrides=GRADED, accuracy=accuracy
    )
    assert abs(second["hip/speed"][0]) > 50
    for joint in ("hip", "knee", "ankle"):
        np.testing.assert_allclose(second[joint], first.motion[joint][200:], atol=degrees)
    for muscle in muscles:
        assert second[f"{muscle}/tendon_force"][0] == pytest.approx(
            first.motion[f"{muscle}/tendon_force"][200], abs=0.05
        )
    with pytest.raises(maegeri.InputError, match="same coordinates, muscles and motor units"):
        maegeri.simulate("leg9", 0.1, start=first.id)
    with pytest.raises(maegeri.InputError, match="beyond the end"):
        maegeri.simulate("leg9", 0.1, start={"result": first.id, "time": 0.6})


def test_a_job_goes_on_from_the_thigh_held_still_and_outlives_its_source(database):
    held = maegeri.optimize(thigh_job(stop={"evaluations": 50_000}))
    job = maegeri.load_job(
        thigh_job(
            start={"result": held.id, "time": 0.85},
            objective=[HOLD | {"window": None}],
            stop={"evaluations": 50_000},
        )
    )
    lifecycle.delete(database, held.id)
    onward = maegeri.optimize(job.to_dict())
    assert onward.motion["hip"][0] == pytest.approx(held.motion["hip"][850])
    assert np.abs(onward.motion["hip"] - 10).max() < 0.3


def test_a_warm_start_takes_populations_and_strategy_state_and_scores_them_anew(database):
    first = maegeri.optimize(real_job(restart={"after": 0}))
    changed = real_job(objective=[HOLD | {"target": 10.2}], stop={"generations": 3})
    job = maegeri.load_job(changed | {"warm_start": first.id})
    with database.read() as connection:
        olds = runs.load_regions(connection, first.id, first.job, 0)
    job_id = lifecycle.submit(database, job)
    with database.read() as connection:
        news = runs.load_regions(connection, job_id, job, 0)
    np.testing.assert_array_equal(news[0].memory["covariance"], olds[0].memory["covariance"])
    np.testing.assert_array_equal(news[1].genomes, olds[1].genomes)

    warm, cold = maegeri.optimize(job), maegeri.optimize(changed)
    assert maegeri.Problem(job).evaluate([warm.best.genome])[0] == warm.best.objective < cold.best.objective
    assert warm.best.objective <= maegeri.Problem(job).evaluate([first.best.genome])[0]


@pytest.mark.filterwarnings("ignore:Graded excitation")
def test_binary_pulses_can_warm_start_real_ones(database):
    first = maegeri.optimize(small_job())
    real = thigh_job(
        encoding={"frequency": 40, "levels": "real"}, warm_start=first.id, stop={"generations": 5}
    )
    assert maegeri.optimize(real).best.objective <= first.best.objective


def test_emg_is_scaled_and_clipped_from_the_command(own_database, tmp_path):
    (tmp_path / "emg.csv").write_text("time,rectus_femoris\n0,-2\n0.1,40\n0.2,160\n0.3,80\n")

    def excitations(*options):
        done = command(
            "simulate", "thigh", "--duration", 0.4, "--excitations", "emg.csv", "--out", "m.csv", *options
        )
        assert done.returncode == 0, done.stderr
        return np.loadtxt("m.csv", delimiter=",", skiprows=1)[
            50::100, 3
        ].tolist(), "one motor unit" in done.stderr

    assert excitations("--emg") == ([0, 0.25, 1, 0.5], True)
    assert excitations("--emg-max", 100, "--set", "muscles.all.units=6") == ([0, 0.4, 1, 0.8], False)
    assert excitations("--emg-max", "rectus_femoris=200")[0] == [0, 0.2, 0.8, 0.4]


def test_joint_forces_match_mujoco():
    model, twin = random_tree(3, sliders=False)
    motion, data = maegeri.simulate(model, 0.5, accuracy="fine"), mujoco.MjData(twin)
    data.qpos = np.radians([motion[name][400] for name in model.coordinate_names])
    data.qvel = np.radians([motion[f"{name}/speed"][400] for name in model.coordinate_names])
    mujoco.mj_forward(twin, data)
    mujoco.mj_rnePostConstraint(twin, data)
    for body in model.bodies:
        force = [motion[f"joint/{body.name}/force/{axis}"][400] for axis in "xyz"]
        np.testing.assert_allclose(force, data.body(body.name).cfrc_int[3:], atol=0.01)


def test_the_moments_of_muscle_and_stop_account_for_the_thighs_motion():
    motion = maegeri.simulate(
        "thigh-fast",
        2,
        pulse_table(1, rectus_femoris=[*INDEX["fast_random_40a"]["pulses"][:-1], 0]),
        accuracy="fine",
    )
    np.testing.assert_allclose(motion["hip/moment"], 0.035 * motion["rectus_femoris/tendon_force"])
    net = motion["hip/moment"] + motion["hip/stop_moment"] - 34.9063344 * np.sin(np.radians(motion["hip"]))
    assert motion["hip/stop_moment"].max() > 20
    momentum = 0.001 * (np.cumsum(net) - net / 2 - net[0] / 2)
    np.testing.assert_allclose(momentum, 1.1652304 * np.radians(motion["hip/speed"]), atol=0.05)


def test_robustness_is_what_evaluating_the_perturbed_problems_gives():
    genome = INDEX["superslow_hold_40"]["pulses"]
    problem = maegeri.Problem(maegeri.load_job(thigh_job()))
    robustness = problem.replay(genome).robustness
    assert robustness.unchanged == problem.evaluate([genome])[0]
    assert set(robustness.genome) <= set(problem.evaluate(np.array(genome) ^ np.eye(40, dtype=int)))
    tilted = [
        maegeri.Problem(maegeri.load_job(thigh_job(initial={"hip": hip}))).evaluate([genome])[0]
        for hip in (-0.1, 0.1, -2, 2)
    ]
    assert min(tilted[:2]) < np.median(robustness.start) < max(robustness.start) < max(tilted[2:])
