"""Subroutines, tables, long programs and remembered kernels, against NumPy."""

from typing import Any, NamedTuple

import numpy as np
import pytest

from maegeri.compiler.functions import asinh, flag, positive_atan2, sin, tanh, where
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input, parameter
from maegeri.compiler.series import FLOAT32, FLOAT64
from maegeri.compiler.subroutine import Subroutine, Table, interpolate

X = np.random.default_rng(0).uniform(-3, 3, 100)


class Constants(NamedTuple):
    gain: Any
    table: Any


def compiled(function, x=X, steps=1, **options):
    loop = Loop(steps)
    results = function(loop, lane_input(np.zeros(steps, int), 0))
    return Kernel(loop, results, input_shape=(1, 1), lanes=16, **options)(x[:, None, None])[0]


@pytest.mark.parametrize(("precision", "bound"), [(FLOAT32, 2e-6), (FLOAT64, 1e-14)])
def test_functions_built_from_others(precision, bound):
    ours = compiled(
        lambda _, x: [tanh(x), asinh(x), positive_atan2(2 * sin(x), 2 * sin(x + np.pi / 2))],
        precision=precision,
    )
    np.testing.assert_allclose(ours, [np.tanh(X), np.arcsinh(X), X % (2 * np.pi)], atol=bound)


@Subroutine
def looked_up(constants, x):
    return [constants.gain * interpolate(constants.table, 4, x)]


@Subroutine
def nested(constants, x):
    return [x, *looked_up(constants, x, when=flag(x > 1.0))]


def test_each_call_has_its_own_constants_and_a_guard_gives_zeros():
    first, second = Constants(2.0, Table(np.array([0, 1, 4, 9.0]))), Constants(-1.0, Table(np.arange(4.0)))

    def calls(_, x):
        return [*looked_up(first, x), *looked_up(second, x), nested(first, x)[1]]

    squares = 2 * np.interp(X, [-3, 1, 2, 3], [-3, 1, 4, 9])
    for ours in (compiled(calls), calls(None, X), compiled(calls, np.sort(X))[:, X.argsort().argsort()]):
        np.testing.assert_allclose(ours, [squares, -X, squares * (X > 1)], atol=1e-12)


def test_no_input_reads_outside_a_table():
    wild = np.array([np.nan, np.inf, -np.inf, 1e300, 1.5])
    [ours] = compiled(lambda _, x: looked_up(Constants(1.0, Table(np.arange(4.0))), x), wild)
    np.testing.assert_allclose(ours, wild)


def tangle(x, start, carry, steps):
    """Thousands of operations that reach far back, into the start and into the step before."""
    rng, values = np.random.default_rng(1), [x, start, carry]
    for _ in range(1000):
        a, b, c = (values[k] for k in rng.integers(len(values), size=3))
        values.append(where(a < b + 0.01, 0.5 * c + 0.3 * a, 0.6 * b - 0.1))
    return sum(values[3:]) * (steps / 1000), values[len(values) // 2]


def long_program(loop, x):
    start = x * x * parameter(0.1)
    state = loop.carry(start)
    total, middle = tangle(x, start, state, np.arange(1.0, 4))
    return [loop.update(state, total), middle * start]


def test_a_program_cut_into_chunks():
    state = start = X * X * 0.1
    for step in (1.0, 2.0, 3.0):
        state, middle = tangle(X, start, state, step)
    np.testing.assert_allclose(compiled(long_program, steps=3), [state, middle * start], atol=1e-9)


def test_a_long_kernel_is_remembered_without_tracing(tmp_path):
    def build():
        builds.append(loop := Loop(3))
        results = long_program(loop, lane_input(np.zeros(3, int), 0))
        return Kernel(loop, results, input_shape=(1, 1), notes={"about": ["x"]})

    builds = []
    kernels = [Kernel.remembered(tmp_path, description, build) for description in ("one", "one", "other")]
    assert len(builds) == 2
    assert kernels[1].notes == {"about": ["x"]}
    np.testing.assert_array_equal(kernels[0](X[:, None, None])[0], kernels[1](X[:, None, None])[0])
