"""Walking, jumping and standing: stored solutions, short searches, and terms against the motion."""

import numpy as np
import pytest
from scipy.integrate import trapezoid

import maegeri
from maegeri import InputError, Problem, load_job
from maegeri.optimization.judge import Judge
from tests.support.browser import opened_report
from tests.support.commands import essence
from tests.support.gait import at_means, described, example, geyer_herr, is_a_good_walk, stored_genome
from tests.support.public import MODELS, needs_public

WALKER = maegeri.load_model("walker")
MASS = sum(body.mass for body in WALKER.bodies)


def replayed(name, genome=None, **changes):
    return Problem(load_job(example(name, **changes))).replay(
        stored_genome(name) if genome is None else genome
    )


def floor_force(motion, axis):
    return sum(motion[f"contact/{contact.name}/force/{axis}"] for contact in WALKER.contacts)


@pytest.fixture(scope="module")
def walked():
    return Problem(load_job(geyer_herr())).replay(stored_genome("geyer_herr"))


def test_the_stored_gait_is_a_good_walk(walked):
    gait, measures = described(WALKER, walked.motion), walked.measures
    assert is_a_good_walk(gait), gait
    assert measures["speed"] == pytest.approx(gait["speed"], abs=0.02)
    assert measures["peak_ground_force"] == pytest.approx(gait["peak"], abs=0.01)
    assert gait["stance"][0] <= measures["stance_share"] <= gait["stance"][1]
    assert measures["stride_length"] * measures["cadence"] / 120 == pytest.approx(gait["speed"], rel=0.04)


def test_the_stored_jump_is_a_free_flight_above_standing():
    straight = dict.fromkeys(WALKER.coordinate_names, 0) | {"pelvis_ty": 0.0661 + 0.396 + 0.43 + 0.063}
    jump, standing = replayed("high_jump"), maegeri.simulate("walker", 0.001, initial=straight)["com/y"][0]
    heights, is_airborne = jump.motion["com/y"], floor_force(jump.motion, "y") == 0
    assert heights.max() - standing >= 0.25
    assert jump.measures["above_standing"] == pytest.approx(heights.max() - standing, abs=1e-5)
    assert jump.measures["jump_height"] == pytest.approx(heights.max() - heights[0], abs=1e-5)
    around = slice(heights.argmax() - 150, heights.argmax() + 1)
    assert is_airborne[around].all()
    assert 2 * np.polyfit(jump.motion["time"][around], heights[around], 2)[0] == pytest.approx(
        -9.81, rel=1e-3
    )


@pytest.mark.long
def test_the_stored_balance_stands_through_pushes_that_fell_the_first_guess():
    stood = replayed("balance")
    assert (stood.motion.outcome, stood.measures["time_upright"]) == ("completed", pytest.approx(30))
    assert trapezoid(np.abs(stood.motion["push/torso/force/x"]), stood.motion["time"]) == pytest.approx(
        70, rel=0.01
    )
    job = load_job(example("balance"))
    assert Problem(job).evaluate([at_means(job)])[0] > 50


def test_a_fall_ends_a_candidate_whatever_its_neighbours(walk):
    problem = Problem(job := load_job(geyer_herr()))
    genomes = np.vstack([job.space.draw(np.random.default_rng(0), 37), walk])
    together = problem.evaluate(genomes)
    assert together[[0, 20, 37]].tolist() == [problem.evaluate(genomes[[k]])[0] for k in (0, 20, 37)]
    fell = problem.replay(genomes[0])
    heights, seconds = fell.motion["com/y"], fell.motion["time"][-1]
    assert fell.motion.outcome == "fell"
    assert heights[-1] < 0.85 * heights[0] < heights[:-2].min()
    assert fell.measures["time_upright"] == pytest.approx(seconds, abs=0.002)
    assert 1 - seconds / 10 <= fell.terms[0].value <= 1


def test_nudged_starts_score_as_they_would_alone(walk):
    judge = Judge(load_job(geyer_herr()))
    starts = judge.conditions.nudged_at_random(np.random.default_rng(0), 3)
    alone = [judge.as_searched(walk[None], start[None]).objectives[0] for start in starts]
    assert judge.as_searched(np.array([walk] * 3), starts).objectives.tolist() == alone
    assert len(set(alone)) == 3


def test_a_fall_is_measured_from_the_floor_and_nothing_starts_after_it(database):
    lowered = {"contacts": {"all": {"against": {"location": [0, -3, 0]}}}}
    limp = {"model": "walker", "duration": 2, "objective": [{"kind": "balance"}], "stop": {"generations": 1}}
    limp |= {"encoding": {"kind": "linear", "points": 2, "bounds": [0, 0]}, "regions": [{"size": 16}]}
    usual, deep = (
        maegeri.optimize(limp | more)
        for more in ({}, {"overrides": lowered, "initial": {"pelvis_ty": 0.946 - 3}})
    )
    assert (
        0.1
        < deep.best.measures["time_upright"]
        == pytest.approx(usual.best.measures["time_upright"], abs=1e-3)
    )
    with pytest.raises(InputError, match="ends after"):
        load_job(limp | {"start": usual.id})


def test_fallen_lanes_cost_no_more_steps(walk, monkeypatch):
    problem, run, work = (
        Problem(job := load_job(geyer_herr())),
        maegeri.compiler.kernel.Kernel.__call__,
        [],
    )

    def counted(kernel, inputs, parameters, steps):
        work.append(-(-len(inputs) // kernel.lanes) * len(steps))
        return run(kernel, inputs, parameters=parameters, steps=steps)

    monkeypatch.setattr(maegeri.compiler.kernel.Kernel, "__call__", counted)
    problem.evaluate([walk] * 128)
    all_walking, work[:] = sum(work), []
    problem.evaluate(([walk] + [np.zeros(job.genome_size)] * 15) * 8)  # a walker in every block of lanes
    assert sum(work) < all_walking / 4


def test_pushes_change_momentum_by_their_impulse():
    push = {
        "body": "torso",
        "force": [200, 0, 50],
        "point": [0, 0.5, 0],
        "start": 0.0503,
        "duration": 0.02,
        "every": 0.1,
    }
    motion = maegeri.simulate("walker", 0.3, initial={"pelvis_ty": 3}, disturbances={"pushes": [push]})
    speed = np.diff(motion["com/x"][-21::20])[0] / 0.02
    assert speed == pytest.approx(3 * 200 * 0.02 / MASS, rel=0.01)
    assert np.abs(motion["joint/pelvis/force/x"]).max() < 1e-6 * 200 + 1  # nothing holds the pelvis


def test_a_slope_is_the_same_as_tilted_gravity():
    slope, (sine, cosine) = 8, (np.sin(np.radians(8)), np.cos(np.radians(8)))
    initial = {"pelvis_tilt": slope, "pelvis_tx": -0.946 * sine, "pelvis_ty": 0.946 * cosine}
    uphill = maegeri.simulate("walker", 0.4, initial=initial, disturbances={"slope": slope}, accuracy="fine")
    level = maegeri.simulate(
        "walker", 0.4, overrides={"gravity": [-9.81 * sine, -9.81 * cosine, 0]}, accuracy="fine"
    )
    assert uphill["ankle_angle_r"] == pytest.approx(level["ankle_angle_r"], abs=1e-3)
    assert np.ptp(level["ankle_angle_r"]) > 5


def test_noise_has_its_size_and_follows_its_seed_at_any_accuracy():
    def excitations(seed, accuracy="standard"):
        noise = {"base": 0.02, "proportional": 0.1, "seed": seed}
        options = {"initial": {"pelvis_ty": 9}, "disturbances": {"noise": noise}, "accuracy": accuracy}
        motion = maegeri.simulate("walker", 1, dict.fromkeys(WALKER.muscle_names, 0.4), **options)
        return np.array([motion[f"{name}/excitation"][3::5] for name in WALKER.muscle_names])

    first = excitations(1)
    assert (first.mean(), first.std()) == pytest.approx((0.4, 0.06), abs=0.004)
    assert abs(np.corrcoef(first[0], first[1])[0, 1]) < 0.25
    assert excitations(1, "fine") == pytest.approx(first)
    assert excitations(2) != pytest.approx(first, abs=0.01)


@pytest.mark.long
@pytest.mark.parametrize(
    "model",
    ["walker", pytest.param(str(MODELS["human0914"]), marks=needs_public)],
    ids=["walker", "osim"],
)
@pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")  # so early, a gait is still fragile
def test_a_short_search_learns_to_walk(chromium, model, database, tmp_path):
    job = geyer_herr(model=model, migration={"interval": 10}, stop={"goal": 4, "generations": 200})
    result = maegeri.optimize(job)
    assert (result.stopped_by, result.best.measures["speed"] > 1) == ("goal", True)
    assert result.best.parameters["initial.pelvis_ty"] == pytest.approx(result.motion["pelvis_ty"][0])
    result.save(tmp_path)
    with opened_report(chromium, tmp_path / "report.html", plots=23) as page:
        page.locator(".time").fill("1")
        assert "Activation over the gait cycle" in page.locator("h2").all_inner_texts()
        assert page.locator(".floor").get_attribute("d")
        assert page.locator(".forces").get_attribute("d")
    weaker = geyer_herr(
        overrides={"muscles": {"soleus": {"max_force": {"times": 0.4}}}},
        model=model,
        warm_start=result.id,
        stop={"generations": 1},
        migration={"interval": 1},
    )
    assert essence(maegeri.optimize(weaker, threads=1).to_dict()) == essence(
        maegeri.optimize(weaker, threads=2).to_dict()
    )
    # A number that is searched otherwise is still taken over by its name.
    unweakened = geyer_herr(model=model, warm_start=result.id, stop={"generations": 1})
    unweakened["initial"]["pelvis_tilt"]["spread"] = 2
    assert maegeri.optimize(unweakened).best.measures["speed"] > 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "measure", "least"),
    [("high_jump", "above_standing", 0.25), ("balance", "time_upright", 29.99)],
)
def test_the_examples_succeed(name, measure, least, database):
    assert maegeri.optimize(example(name)).best.measures[measure] >= least
