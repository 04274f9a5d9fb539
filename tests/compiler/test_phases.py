"""Random loops against the same loops in NumPy. Their state is overwritten in place, and their calls wait."""

from typing import Any, NamedTuple

import numpy as np
import pytest

from maegeri.compiler import emit
from maegeri.compiler.functions import flag, maximum, where
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input, lane_parameter
from maegeri.compiler.phases import phases_of
from maegeri.compiler.program import Program
from maegeri.compiler.series import FLOAT64
from maegeri.compiler.subroutine import Subroutine, Table, interpolate

STEPS, STATES, LANES = 7, 8, 45
ACTS = np.arange(STEPS) % 3 == 1
GAINS = np.linspace(0.3, 0.9, STEPS)
WAVE = Table(np.array([0.2, -0.5, 0.7, 0.1]))


class Constants(NamedTuple):
    gain: Any
    table: Any


@Subroutine
def inner(constants, x):
    return [constants.gain * interpolate(constants.table, 4, x), x]


@Subroutine
def outer(constants, x, y):
    own, _ = inner(constants, x, when=flag(y > 0.1))
    other, _ = inner(Constants(0.25, WAVE), y)
    return [own + other, 0.5, 0.5 * (x - y)]


def random_step(seed, states, given, acts):
    """The next states, the records and the results. The same seed makes the same choices."""
    rng = np.random.default_rng(seed)
    values = [*states, *given]

    def pick():
        return values[rng.integers(len(values))]

    for _ in range(60):
        a, b, c = pick(), pick(), pick()
        match rng.integers(5):
            case 0:
                values.append(0.5 * a - 0.25 * b)
            case 1:
                values.append(where(a < b + 0.0123, c, 0.5 * b))
            case 2:
                values.append(maximum(0.5 * a * b, -0.7))
            case 3:
                values += outer(Constants(rng.uniform(-1, 1), WAVE), a, b)[::2]
            case 4:
                values += inner(Constants(rng.uniform(-1, 1), WAVE), a, when=flag(b > 0.0123))
    updates = [
        [pick(), where(acts, pick(), state), where(acts, states[place - 1], state), states[place - 1], state][
            rng.choice(5, p=[0.3, 0.3, 0.2, 0.1, 0.1])
        ]
        for place, state in enumerate(states)
    ]
    return updates, [pick(), states[0]], [pick(), pick(), states[1], updates[2], updates[3]]


def in_numpy(seed, inputs, parameter):
    states, records = [parameter * GAINS[0] * inputs[:, 0, 0] + place / 10 for place in range(STATES)], []
    for step in range(STEPS):
        given = [inputs[:, step, 0], parameter, parameter * GAINS[step] * inputs[:, step, 0]]
        states, recorded, results = random_step(seed, states, given, ACTS[step])
        records.append(recorded)
    return results, records


def traced(seed):
    loop, now, parameter = Loop(STEPS), lane_input(np.arange(STEPS), 0), lane_parameter("p")
    # The start shares this with the step, in which it changes.
    shared = parameter * GAINS * now
    states = [loop.carry(shared + place / 10) for place in range(STATES)]
    updates, records, results = random_step(seed, states, [now, parameter, shared], ACTS)
    for state, update in zip(states, updates, strict=True):
        loop.update(state, update)
    return loop, results, records


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(s, marks=pytest.mark.long) for s in range(12, 300))]
)
def test_a_random_loop_is_as_in_numpy_whatever_the_width(seed, monkeypatch):
    for name, size in {"_SHORT_CHUNK": 5 + 7 * (seed % 4), "_BATCH": 1 + seed % 3, "_MODULE": 60}.items():
        monkeypatch.setattr(emit, name, size)
    rng = np.random.default_rng(seed)
    inputs, parameter = rng.uniform(-1, 1, (LANES, STEPS, 1)), rng.uniform(-1, 1, LANES)
    narrow, wide = (
        Kernel(*traced(seed), input_shape=(STEPS, 1), lane_parameters=["p"], lanes=lanes)(
            inputs, parameters=parameter[:, None]
        )
        for lanes in (1, 16)
    )
    for in_one_lane, in_many, expected in zip(narrow, wide, in_numpy(seed, inputs, parameter), strict=True):
        np.testing.assert_array_equal(in_one_lane, in_many)
        np.testing.assert_allclose(in_many, expected, rtol=1e-9, atol=1e-12)


def test_only_what_changes_runs_at_every_step():
    loop, now = Loop(STEPS), lane_input(np.arange(STEPS), 0)
    total, held = loop.carry(0.0), loop.carry(0.0)
    loop.update(total, total + now / (1.0 + lane_parameter("p")))
    loop.update(held, where(ACTS, maximum(now, total), held))
    program = Program(loop, [total - held], [], FLOAT64, ["p"])
    start, step, occasional, finish, *_ = (
        sorted(set(map(program.graph.name, phase)) - {"store", "copy"}) for phase in phases_of(program)[:4]
    )
    assert (start, step, occasional, finish) == (["add"], ["add", "div"], ["max", "where"], ["sub"])
