"""Windows needs each page of a large stack frame to be touched in turn."""

import ctypes
import platform
import re

import llvmlite.binding as llvm
import numpy as np
import pytest

from maegeri import load_model
from maegeri.compiler import machine, spelling
from maegeri.compiler.emit import Emitter
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.machine import Target, host
from maegeri.compiler.program import Program
from maegeri.compiler.series import FLOAT64
from maegeri.simulation.waveforms import Held
from tests.support.batches import traced

PAGE = 4096
WINDOWS = "x86_64-pc-windows-msvc"
_ARGUMENTS = "i64 %steps, " + "".join(f"ptr %a{k}, " for k in range(7)) + "i64 %b0, i64 %b1, i64 %b2"
_CALLER = f"""define void @kernel(ptr %callee, {_ARGUMENTS}) {{
call win64cc void %callee({_ARGUMENTS})
ret void
}}"""


def leg():
    return traced(load_model("leg6"), Held(np.arange(8) / 40), 0.2, "standard")


def stack_steps(triple, cpu):
    """For each function, the bytes by which it lowers the stack pointer between one touch and the next."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    movement = leg()
    # Vectors wider than any register make for large frames.
    sources = Emitter(Program(movement.loop, movement.sample.pose.q, [], FLOAT64), 64, triple).modules()
    assembly = "".join(Target(triple, cpu).machine().emit_assembly(llvm.parse_assembly(s)) for s in sources)
    assert not re.search(r"subq\s+%\w+, %rsp|chkstk|inline-asm", assembly)
    functions = [[0]]
    for line in assembly.splitlines():
        if lowered := re.match(r"\s+subq\s+\$(\d+), %rsp", line):
            functions[-1][-1] += int(lowered[1])
        elif re.match(r"\s+(movq\s+\$0, \(%rsp\)|pushq)", line):
            functions[-1].append(0)
        elif re.match(r"\s+retq", line):
            functions.append([0])
    return functions


@pytest.mark.parametrize("cpu", ["haswell", "skylake-avx512"])
@pytest.mark.parametrize("triple", [WINDOWS, "x86_64-unknown-linux-gnu"])
def test_no_frame_steps_over_a_page(triple, cpu):
    functions = stack_steps(triple, cpu)
    assert max(map(sum, functions)) > PAGE
    assert max(map(max, functions)) <= PAGE


def test_without_probes_a_frame_would(monkeypatch):
    monkeypatch.setattr(spelling, "ATTRIBUTES", spelling.ATTRIBUTES.replace('"probe-stack"="inline-asm"', ""))
    assert max(map(max, stack_steps(WINDOWS, "haswell"))) > PAGE


@pytest.mark.skipif(platform.machine() != "x86_64", reason="It runs x86-64 code")
def test_the_code_for_windows_gives_the_same_numbers_when_called_as_windows_calls():
    movement, inputs = leg(), np.random.default_rng(2).integers(0, 2, (21, 8, 6))
    here, windows = (
        Kernel(
            movement.loop, movement.sample.pose.q, input_shape=movement.input_shape, lanes=16, target=target
        )
        for target in (host(), Target(WINDOWS, host().cpu, host().features))
    )
    caller = machine.NativeFunction([host().object_code(_CALLER)], host())
    signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p, *caller.call.argtypes)
    through_caller, callee = ctypes.cast(caller.call, signature), windows._function.call
    windows._function.call = lambda *arguments: through_caller(callee, *arguments)
    np.testing.assert_array_equal(windows(inputs)[0], here(inputs)[0])
