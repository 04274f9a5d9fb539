import platform
import re
import sys

import llvmlite.binding as llvm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maegeri.compiler import functions as f
from maegeri.compiler.differentiate import derivative
from maegeri.compiler.emit import Emitter
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, lane_input, parameter
from maegeri.compiler.machine import Target, host
from maegeri.compiler.program import Program
from maegeri.compiler.series import FLOAT32, FLOAT64
from maegeri.compiler.trace import in_order
from maegeri.formats.models import load_model
from maegeri.simulation.waveforms import Held
from tests.support.batches import traced
from tests.support.samples import ROOT

ROW = np.zeros(1, int)
PRECISIONS = pytest.mark.parametrize("precision", [FLOAT32, FLOAT64], ids=["float32", "float64"])


def compiled(function, x, precision=FLOAT64, lanes=16):
    kernel = Kernel(
        Loop(1), [function(lane_input(ROW, 0))], input_shape=(1, 1), precision=precision, lanes=lanes
    )
    return kernel(np.reshape(x, (-1, 1, 1)))[0][0]


@PRECISIONS
@pytest.mark.parametrize(
    ("function", "truth", "x", "floor"),
    [
        (f.exp, np.exp, np.linspace(-8, 8, 4001), 0),
        (f.log, np.log, np.geomspace(1e-30, 1e30, 4001), 0),
        (f.log, np.log, np.linspace(0.5, 2, 4000), 0),
        (f.sin, np.sin, np.linspace(-100, 100, 4001), 1),
        (f.cos, np.cos, np.linspace(-100, 100, 4001), 1),
        (f.softplus, lambda x: np.logaddexp(0, x), np.linspace(-8, 500, 4001), 0),
        (f.sigmoid, lambda x: 1 / (1 + np.exp(-x)), np.linspace(-8, 100, 4001), 0),
        (lambda x: f.power(x, 2.3), lambda x: x**2.3, np.linspace(0.1, 3, 4001), 0),
        (f.sqrt, np.sqrt, np.linspace(0, 100, 4001), 0),
    ],
)
def test_elementary_functions_match_numpy(function, truth, x, floor, precision):
    x = x.astype(precision.dtype).astype(float)
    tolerance = 32 * np.finfo(precision.dtype).eps
    np.testing.assert_allclose(
        compiled(function, x, precision), truth(x), rtol=tolerance, atol=tolerance * floor
    )


@PRECISIONS
@pytest.mark.parametrize(
    "function", [f.exp, f.log, f.sin, f.cos, f.softplus, f.sigmoid, lambda x: f.clamp(x, 0, 1)]
)
def test_nan_is_not_swallowed(function, precision):
    assert np.isnan(compiled(function, [np.nan], precision)).all()


@PRECISIONS
def test_exp_saturates(precision):
    assert compiled(f.exp, [-np.inf, -1e4, 0, 1e4, np.inf], precision).tolist() == [0, 0, 1, np.inf, np.inf]


UNARY = [
    f.sin,
    f.cos,
    f.sigmoid,
    f.softplus,
    f.absolute,
    lambda a: -a,
    lambda a: f.log(1 + a * a),
    lambda a: f.sqrt(2 + a * a),
]
BINARY = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a / (2 + b * b),
    f.minimum,
    f.maximum,
    lambda a, b: f.where(a < b + 0.123, a, 0.5 * b),
]
FORMULAS = st.recursive(
    st.just(lambda x: x) | st.sampled_from([0.0, 1.0, -1.0, 0.3, -2.5]).map(lambda c: lambda x: c),
    lambda inner: (
        st.builds(lambda op, a: lambda x: op(a(x)), st.sampled_from(UNARY), inner)
        | st.builds(lambda op, a, b: lambda x: op(a(x), b(x)), st.sampled_from(BINARY), inner, inner)
    ),
    max_leaves=12,
)
POINTS = np.random.default_rng(0).uniform(-2, 2, 37)


@given(FORMULAS)
def test_a_compiled_formula_equals_the_same_formula_on_arrays(formula):
    np.testing.assert_allclose(compiled(formula, POINTS), formula(POINTS), rtol=1e-11, atol=1e-11)


@given(FORMULAS)
def test_derivatives_match_finite_differences(formula):
    differences = (formula(POINTS + 1e-6) - formula(POINTS - 1e-6)) / 2e-6
    np.testing.assert_allclose(compiled(derivative(formula), POINTS), differences, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(derivative(formula)(POINTS), differences, rtol=1e-5, atol=1e-6)


def test_second_derivative():
    assert derivative(derivative(lambda x: f.exp(2 * x) * x))(0.5) == pytest.approx(6 * np.e)


def test_known_values_fold_away():
    x = lane_input(ROW, 0)
    assert (x * 0 + f.sin(0.0) * x + 1 * -(-x) / 1 - 0) is x  # noqa: B002
    assert [node.op for node in in_order([2 * (3 * x)])] == ["input", "mul"]


def test_branching_on_a_traced_value_is_refused():
    with pytest.raises(TypeError, match="where"):
        max(lane_input(ROW, 0), 1.0)


def test_a_loop_carries_state_and_reads_series_parameters_and_inputs():
    loop, gains = Loop(5), np.arange(5.0)
    state = loop.carry(1.0)
    new = loop.update(state, parameter(0.5) * state + gains * lane_input(np.array([0, 0, 1, 1, 2]), 1))
    inputs = np.random.default_rng(1).random((19, 3, 2))
    results, records = Kernel(loop, [new], [state], input_shape=(3, 2), lanes=4)(inputs)

    expected = [np.ones(19)]
    for gain, row in zip(gains, [0, 0, 1, 1, 2], strict=True):
        expected.append(0.5 * expected[-1] + gain * inputs[:, row, 1])
    np.testing.assert_allclose(records[:, 0], expected[:-1])
    np.testing.assert_allclose(results[0], expected[-1])


@pytest.mark.parametrize(
    "value", [lane_input(ROW + 1, 0), lane_input(ROW, 1), lane_input(ROW, 0) * np.ones(2)]
)
def test_reading_out_of_bounds_is_refused_before_any_machine_code_runs(value):
    with pytest.raises(ValueError, match=r"outside|per step"):
        Kernel(Loop(1), [value], input_shape=(1, 1))


def test_denormals_are_flushed_inside_and_only_inside():
    assert compiled(lambda x: x * 1e-10, [1e-30], FLOAT32)[0] == 0
    assert np.float32(1e-30) * np.float32(1e-10) > 0
    assert sys.float_info.min / 4 > 0


EXAMPLE_ARM = ROOT / "examples" / "models" / "arm.yaml"


def leg_movement():
    return traced(load_model("leg6"), Held(np.arange(8) / 40), 0.2, "standard")


def leg_angles(**options):
    movement = leg_movement()
    kernel = Kernel(
        movement.loop, movement.sample.pose.q, input_shape=movement.input_shape, precision=FLOAT32, **options
    )
    return kernel(np.random.default_rng(2).integers(0, 2, (21, 8, 6)))[0]


def test_results_do_not_depend_on_the_width_of_the_vectors():
    np.testing.assert_array_equal(leg_angles(lanes=1), leg_angles(lanes=16))


@pytest.mark.parametrize("precision", [FLOAT32, FLOAT64], ids=["float32", "float64"])
def test_muscles_with_tables_give_the_same_bits_in_registers_of_any_size(precision, monkeypatch):
    """In one lane they go side by side. Registers that the processor lacks are made of several."""
    movement = traced(load_model("walker2d"), Held(np.arange(2) / 40), 0.05, "standard")
    inputs, angles = np.random.default_rng(2).random((21, *movement.input_shape)), []
    for size, lanes in [(16, 16), (64, 16), (64, 1)]:
        monkeypatch.setattr(Target, "vector_bytes", size)
        options = {"input_shape": movement.input_shape, "precision": precision, "lanes": lanes}
        angles.append(Kernel(movement.loop, movement.sample.pose.q, **options)(inputs)[0])
    assert np.isfinite(angles).all()
    np.testing.assert_array_equal(angles, [angles[0]] * 3)


def test_code_for_the_plainest_processor_of_this_family_agrees():
    plain = Target(host().triple, "x86-64" if platform.machine() in ("x86_64", "AMD64") else "generic")
    np.testing.assert_allclose(leg_angles(lanes=16, target=plain), leg_angles(lanes=16), atol=1e-4)


@PRECISIONS
@pytest.mark.parametrize(
    "triple", ["aarch64-unknown-linux-gnu", "arm64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_other_systems_compile_without_calls_to_any_library(triple, precision):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    movement = traced(load_model(EXAMPLE_ARM), Held(np.arange(8) / 40), 0.2, "standard")
    sources = Emitter(Program(movement.loop, movement.sample.pose.q, [], precision), 2, triple).modules()
    assembly = "".join(Target(triple).machine().emit_assembly(llvm.parse_assembly(s)) for s in sources)
    instructions = {line.split()[0] for line in assembly.splitlines() if line.strip()}
    assert not re.search(
        r"\b_*(exp|log|sin|cos|atan|floor|fma|sqrt|mem(cpy|set)|chkstk)f?\b", assembly.replace("\tfma", "")
    )
    assert ("ldmxcsr" if triple.startswith("x86") else "msr") in instructions
