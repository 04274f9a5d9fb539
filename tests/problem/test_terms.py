"""Each term against the same quantity worked out from the motion's channels."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from tests.support.samples import HOLD, INDEX, STRIKE, kick_job, thigh_job

# The golden kick's 50 ms pulses as 25 ms ones, and then rest.
KICK = np.pad(np.repeat(INDEX["leg9_kick"]["pulses"], 2, axis=1), [(0, 0), (0, 4)]).ravel()


def problem_of(*terms, **changes):
    return maegeri.Problem(maegeri.load_job(kick_job(*terms, **changes)))


@pytest.fixture(scope="module")
def motion():
    return problem_of().replay(KICK).motion


def ball(motion):
    return np.column_stack([motion[f"marker/ball/{axis}"] for axis in "xyz"])


def assert_scores(term, expected, rel=0.01):
    problem = problem_of(term)
    assert problem.replay(KICK).objective == pytest.approx(expected, rel=rel / 5)
    assert problem.evaluate([KICK])[0] == pytest.approx(expected, rel=rel)


@pytest.mark.parametrize("radius", [0.05, 0.002])
@pytest.mark.parametrize("direction", [[1, 0, 0], [1, 2, 0]])
def test_strike_finds_the_entry_even_into_a_target_smaller_than_a_step(motion, radius, direction):
    times = np.arange(500_001) * 1e-6
    path = np.column_stack([np.interp(times, motion["time"], column) for column in ball(motion).T])
    target = path[311_200]
    entry = times[np.argmax(np.linalg.norm(path - target, axis=1) < radius)]
    speed = np.interp(
        entry, motion["time"], np.gradient(ball(motion) @ direction / np.linalg.norm(direction), 0.001)
    )
    term = STRIKE | {"target": target.tolist(), "radius": radius, "direction": direction}
    assert_scores(term, entry)
    assert_scores(term | {"goal": "speed"}, -speed)
    measures = problem_of(term).replay(KICK).measures
    assert (measures["contact"], measures["contact_time"]) == pytest.approx((1, entry), abs=1e-5)


def test_strike_keeps_to_its_window(motion):
    term = STRIKE | {"target": ball(motion)[300].tolist()}
    assert problem_of(term | {"window": [0.3003, 0.5]}).replay(KICK).objective == pytest.approx(
        0.3003, abs=1e-6
    )
    missed = problem_of(term | {"window": [0, 0.25]}).replay(KICK)
    distance = np.linalg.norm(ball(motion)[250] - ball(motion)[300])
    assert missed.measures == pytest.approx({"contact": 0, "closest_distance": distance})
    assert missed.objective == pytest.approx(1000 * (1 + distance - 0.05))


@pytest.mark.parametrize("goal", ["time", "speed"])
def test_a_hit_beats_a_graze_beats_a_near_miss_beats_a_far_one(motion, goal):
    def scores(sideways):
        problem = problem_of(
            STRIKE | {"goal": goal, "target": (ball(motion)[330] + [0, 0, sideways]).tolist()}
        )
        return problem.evaluate([KICK])[0], problem.replay(KICK).objective

    (hit, graze, near, far), verified = zip(*map(scores, (0.04, 0.049, 0.051, 0.3)), strict=True)
    assert hit < 1 < graze < 1000 < near < far
    assert verified[1] < 1


def test_reach(motion):
    distances = np.linalg.norm(ball(motion) - [0.5, 0, 0.1], axis=1)
    term = {"kind": "reach", "point": {"body": "foot", "location": [0, -0.165, 0]}, "target": [0.5, 0, 0.1]}
    assert_scores(term, distances[-1])
    assert_scores(term | {"window": [0, 0.201]}, distances[201])
    assert_scores(term | {"window": [0.1, 0.3], "reduce": "mean"}, distances[100:300].mean())
    assert_scores(term | {"reduce": "minimum"}, distances.min())


@pytest.mark.parametrize("power", [1, 2, 2.5])
def test_effort_of_activation(motion, power):
    term = {"kind": "effort", "power": power, "muscles": ["vasti", "iliopsoas"], "window": [0.1, 0.45]}
    assert_scores(
        term, 0.001 * sum((motion[f"{m}/activation"][100:450] ** power).sum() for m in term["muscles"])
    )


def test_effort_of_work(motion):
    shortening = 0.035 * np.radians(motion["hip/speed"]) + 0.042 * np.radians(motion["knee/speed"])
    watts = motion["rectus_femoris/tendon_force"] * shortening
    assert watts.min() < -1
    assert_scores(
        {"kind": "effort", "measure": "work", "muscles": ["rectus_femoris"]},
        0.001 * watts[:500].clip(0).sum(),
    )


def test_joint_limits(motion):
    beyond = np.radians(motion["knee"].clip(0))
    moment = 500 * (beyond[1:] + beyond[:-1]) / 2 + 20 * np.diff(beyond) / 0.001
    assert beyond.max() > 0.05
    assert_scores(
        {"kind": "joint_limits", "coordinates": ["knee"]}, 0.001 * np.abs(moment[:500]).sum(), rel=0.05
    )


@pytest.mark.parametrize(
    ("name", "header", "factor"),
    [
        ("m.csv", "Time,Hip,KNEE,other", 1),
        ("m.csv", "time,hip (rad),knee [rad],other", np.pi / 180),
        ("m.mot", "inDegrees=yes\nendheader\ntime,hip,knee,other", 1),
        (
            "m.sto",
            "inDegrees=no\nendheader\ntime,/jointset/a/hip/value,/jointset/b/knee/value,/jointset/a/hip/speed",
            np.pi / 180,
        ),
    ],
)
def test_track(motion, tmp_path, name, header, factor):
    rows = np.column_stack(
        [motion["time"] + 2, (motion["hip"] + 3) * factor, (motion["knee"] - 4) * factor, motion["time"]]
    )
    np.savetxt(tmp_path / name, rows, delimiter=",", header=header, comments="")
    term = {"kind": "track", "motion": str(tmp_path / name), "start": 2}
    assert_scores(term, 5 * np.sqrt(0.5))
    job = maegeri.load_job(kick_job(term | {"coordinates": ["hip"], "window": [0.1, 0.35]}))
    (tmp_path / name).unlink()
    assert maegeri.Problem(maegeri.load_job(job.to_dict())).replay(KICK).measures[
        "rms_error"
    ] == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize(
    ("formula", "by_numpy"),
    [
        ("-hip^2 + 2^-1 * knee ** 3", lambda m: -(m["hip"] ** 2) + 0.5 * m["knee"] ** 3),
        ("time * knee.speed / (1 + time)", lambda m: m["time"] * m["knee/speed"] / (1 + m["time"])),
        (
            "max(ball.x, 0.3, -'ball'.y - 0.2)",
            lambda m: np.maximum(m["marker/ball/x"].clip(0.3), -m["marker/ball/y"] - 0.2),
        ),
        ("ball.vy", lambda m: np.gradient(m["marker/ball/y"], 0.001)),
        (
            "sqrt(vasti.force) * (time > 0.2004)",
            lambda m: np.sqrt(m["vasti/tendon_force"]) * (m["time"] > 0.2004),
        ),
        (
            "sin(hip) + cos(2 * pi) + abs(log(exp(knee / 50)))",
            lambda m: np.sin(np.radians(m["hip"])) + np.cos(np.radians(2 * np.pi)) + abs(m["knee"] / 50),
        ),
        (
            "(1 + iliopsoas.activation)^-1.5 + soleus.fiber_length",
            lambda m: (1 + m["iliopsoas/activation"]) ** -1.5 + m["soleus/fiber_length"],
        ),
    ],
)
def test_expression(motion, formula, by_numpy):
    values = by_numpy(motion)[50:351]
    expected = {
        "integral": 0.001 * values[:-1].sum(),
        "mean": values[:-1].mean(),
        "minimum": values.min(),
        "maximum": values.max(),
        "final": values[-1],
    }
    terms = [
        {"kind": "expression", "formula": formula, "reduce": how, "window": [0.05, 0.35]} for how in expected
    ]
    found = [term.value for term in problem_of(*terms).replay(KICK).terms]
    assert found == pytest.approx(list(expected.values()), rel=0.003, abs=1e-3)


def test_hold_as_an_expression_ranks_alike():
    formula = {"kind": "expression", "formula": "(hip - 10)^2", "window": HOLD["window"]}
    genomes = np.random.default_rng(0).integers(0, 2, (2000, 40))
    held, written = (
        maegeri.Problem(maegeri.load_job(thigh_job(objective=[t]))).evaluate(genomes) for t in (HOLD, formula)
    )
    np.testing.assert_array_equal(held, np.sqrt(written.astype(np.float32)))


@pytest.mark.parametrize("reduce", ["integral", "minimum", "maximum"])
@pytest.mark.parametrize("formula", ["log(time - 0.2)", "min(0, sqrt(hip - 5))", "(hip - 5)^0.5 > 1"])
def test_an_undefined_formula_ranks_last_but_only_inside_its_window(formula, reduce):
    term = {"kind": "expression", "formula": formula, "reduce": reduce}
    assert problem_of(term).evaluate([KICK])[0] == np.inf
    assert np.isfinite(problem_of(term | {"window": [0.25, 0.3]}).evaluate([KICK])[0])


@pytest.mark.parametrize(
    ("term", "words"),
    [
        *(
            ({"kind": "expression", "formula": formula}, f"objective[0].formula: {words}")
            for formula, words in [
                ("hipp + 1", "Unknown name 'hipp'. Did you mean 'hip'?"),
                ("__import__('os')", "Unknown function '__import__'"),
                ("open(1)", "Unknown function 'open'"),
                ("hip.__class__", "Unknown name 'hip.__class__'"),
                ("[x for x in hip]", "'[x for x in hip]' is not allowed"),
                ("hip == 1", "'hip == 1' is not allowed"),
                ("sqrt(1, 2)", "sqrt takes one argument"),
                ("hip +", "The formula cannot be read"),
                ("1e999", "A number in a formula is at most"),
                ("-" * 900 + "hip", "The formula is nested more than 50"),
                ("(" * 400 + "1" + ")" * 400, "The formula cannot be read"),
                ("1+" * 1000 + "1", "A formula has at most 1000 characters"),
            ]
        ),
        (STRIKE | {"point": "bal"}, "objective[0].point: Unknown marker 'bal'. Did you mean 'ball'?"),
        (STRIKE | {"point": {"body": "hand"}}, "objective[0].point.body: Unknown body 'hand'"),
        (STRIKE | {"target": [1, 2]}, "objective[0].target[2]: This is required"),
        (STRIKE | {"radius": 0}, "objective[0].radius: Input should be greater than 0"),
        (STRIKE | {"goal": "power"}, "Valid: time, speed"),
        ({"kind": "effort", "muscles": ["vastus"]}, "objective[0].muscles[0]: Unknown muscle 'vastus'"),
        ({"kind": "track", "motion": "none.mot"}, "objective[0].motion: Cannot read none.mot"),
        (
            {"kind": "track", "motion": {"time": [0, 0.3], "hip": [0, 9]}},
            "covers 0 to 0.3 s, but 0 to 0.5 s is needed",
        ),
    ],
    ids=range(20),
)
def test_a_bad_term_is_refused_by_field(term, words):
    with pytest.raises(maegeri.InputError, match=re.escape(words)):
        maegeri.load_job(kick_job(term))


WORDS = [
    "hip",
    "time",
    "0",
    "9",
    "1e30",
    ".",
    "speed",
    "^",
    "*",
    "/",
    "-",
    "<",
    "(",
    ")",
    ",",
    "min(",
    "log(",
    "'",
    " ",
    "\0",
    "é",
]


@given(
    st.lists(st.sampled_from(WORDS), max_size=6).map("".join)
    | st.sampled_from(["9^9^9^9", "1/(time-time)", "pi/(pi-pi)", "time^-3"])
)
def test_any_formula_is_scored_or_refused(formula):
    try:
        job = maegeri.load_job(thigh_job(objective=[{"kind": "expression", "formula": formula}]))
    except maegeri.InputError as error:
        answer = error.faults[0].field
    else:
        answer = "nan" if np.isnan(maegeri.Problem(job).evaluate([[1] * 40])[0]) else "scored"
    assert answer in ("objective[0].formula", "scored")
