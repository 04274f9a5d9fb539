"""Where the time of one step goes: the operations and cycles of each part, against the core's limit.

python -m benchmarks.step

The kernel reads the processor's counter after each of its pieces. A piece's time is shared out between the
parts by their operations in it, and all is scaled to the time that the kernel takes without those readings.
"""

import ctypes
import os
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np

import maegeri
from benchmarks.opensim_models import gentle_genomes, job_for
from maegeri.compiler import emit, program, trace
from maegeri.compiler.graph import GIVEN, Graph
from maegeri.compiler.kernel import Kernel
from maegeri.compiler.loop import Loop, parameter
from maegeri.compiler.schedule import Batch
from maegeri.compiler.series import FLOAT32
from tests.support.gait import example

# A traced operation belongs to the part of the innermost caller whose file is among these.
_PARTS = {
    "Wrapping": ("paths/wrapping.py",),
    "Paths": ("paths/route.py", "paths/formulas.py"),
    "Metabolism": ("muscles/metabolism.py",),
    "Muscles": ("steppers/hill.py",),
    "Contacts and loads": ("forces/contact.py", "forces/limit.py", "mechanics/loads.py"),
    "Reflexes": ("reflexes/circuit.py",),
    "Skeleton": ("steppers/leapfrog.py", "steppers/equations.py"),
}
_OTHER = "Objective and the rest"
_LANES = 16  # to which all figures refer
_MULTIPLY_ADDS_A_CYCLE = 2  # the limit of a core, in its own widest vectors
_MOST_PIECES = 10_000
_TICK = f"""@ticks = global [{_MOST_PIECES} x i64] zeroinitializer
@last = internal global i64 0
declare i64 @llvm.readcyclecounter()
define internal void @tick(i64 %piece) {{
%now = call i64 @llvm.readcyclecounter()
%last = load i64, ptr @last
%entry = getelementptr i64, ptr @ticks, i64 %piece
%before = load i64, ptr %entry
%since = sub i64 %now, %last
%total = add i64 %before, %since
store i64 %total, ptr %entry
store i64 %now, ptr @last
ret void
}}"""


class _Probe:
    """Notes the part of each operation while a kernel is built, and has its pieces timed."""

    def __init__(self) -> None:
        self.pieces: list[Counter[str]] = []  # the operations of each; none for the start and the finish
        self.is_occasional: list[bool] = []
        self._of_nodes: dict[int, str] = {}
        self._of_operations: dict[tuple[Graph, int], str] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        hooks: list[tuple[type, str, Callable[..., Any]]] = [
            (trace.Expr, "__init__", self._traced),
            (program._Lowering, "_lower_node", self._lowered),
            (emit.Emitter, "_add_piece", self._added),
        ]
        with ExitStack() as stack:
            for owner, name, hook in hooks:
                stack.enter_context(patch.object(owner, name, _around(getattr(owner, name), hook)))
            empty_home = stack.enter_context(tempfile.TemporaryDirectory())
            stack.enter_context(patch.dict(os.environ, MAEGERI_HOME=empty_home))
            yield

    def _traced(self, original: Callable[..., None], node: trace.Expr, *args: Any, **keys: Any) -> None:
        original(node, *args, **keys)
        frame: Any = sys._getframe()
        while frame and node.serial not in self._of_nodes:
            for part, files in _PARTS.items():
                if frame.f_code.co_filename.endswith(files):
                    self._of_nodes[node.serial] = part
            frame = frame.f_back

    def _lowered(self, original: Callable[..., int], lowering: Any, node: trace.Expr) -> int:
        graph, first = lowering._graph, len(lowering._graph.operations)
        number = original(lowering, node)
        for new in range(first, len(graph.operations)):
            self._of_operations[graph, new] = self._of_nodes.get(node.serial, _OTHER)
        return number

    def _added(self, original: Callable[..., str], emitter: Any, owner: Any, name: str, placed: Any) -> str:
        line = original(emitter, owner, name, placed)
        if owner.name != "@loop":
            return line
        if not self.pieces:
            emitter._callers.append(_TICK)
        piece, operations = placed.piece, Counter[str]()
        is_batch = isinstance(piece, Batch)
        each = _arithmetic(emitter._program.routines[piece.routine]) if is_batch else 1
        for number in piece.calls if is_batch else _counted(owner.graph, piece.operations):
            operations[self._of_operations.get((owner.graph, number), _OTHER)] += each
        phase = ("start", "step", "occasional", "finish")[int(name.split(".")[1])]
        self.pieces.append(operations if phase in ("step", "occasional") else Counter())
        self.is_occasional.append(phase == "occasional")
        return f"{line}\ncall void @tick(i64 {len(self.pieces) - 1})"


def _around(original: Callable[..., Any], hook: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **keys: hook(original, *args, **keys)


def _counted(graph: Graph, numbers: Any) -> list[int]:
    return [number for number in numbers if graph.name(number) not in {*GIVEN, "store", "copy", "call"}]


def _arithmetic(routine: program.Routine) -> int:
    """A call that is skipped unless some lane needs it counts as one operation."""
    if routine.body.guarded:
        return 1
    return len(_counted(routine.graph, routine.graph.computed(routine.results)))


def _least_seconds(work: Callable[[], object]) -> float:
    def seconds() -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    return min(seconds() for _ in range(25))


def _cycle_seconds() -> float:
    """From independent multiply-adds that never leave their registers."""
    steps, chains, length = 2000, 12, 400
    loop, gain = Loop(steps), parameter(0.5)
    states = values = [loop.carry(float(chain)) for chain in range(chains)]
    for _ in range(length):
        values = [gain * value + gain for value in values]
    results = [loop.update(state, value) for state, value in zip(states, values, strict=True)]
    with patch.object(emit, "_LONG_CHUNK", 600):
        kernel = Kernel(loop, results, input_shape=(1, 0), precision=FLOAT32, lanes=_LANES)
    vectors = 8
    seconds = _least_seconds(lambda: kernel(np.empty((vectors * kernel.lanes, 1, 0))))
    return _MULTIPLY_ADDS_A_CYCLE * seconds / (vectors * steps * chains * length)


def _report(name: str, job: dict[str, Any], genomes: Any, acting_share: float) -> None:
    """`acting_share` is that of the steps at which reflexes act. No genome may fall."""
    plain, probe = maegeri.Problem(job), _Probe()
    with probe.watching():
        timed = maegeri.Problem(job)
    kernel = timed._judge._kernels.as_searched._kernel
    for _ in range(10):
        timed.evaluate(genomes)
    address = kernel._function._engine.get_global_value_address("ticks")
    ticks = (ctypes.c_int64 * len(probe.pieces)).from_address(address)
    operations: Counter[str] = Counter()
    shares: Counter[str] = Counter()
    for piece, is_occasional, spent in zip(probe.pieces, probe.is_occasional, ticks, strict=True):
        for part, count in piece.items():
            operations[part] += round(count * (acting_share if is_occasional else 1))
            shares[part] += spent * count // piece.total()

    step_seconds = _least_seconds(lambda: plain.evaluate(genomes)) * _LANES / (len(genomes) * kernel.steps)
    cycle_seconds = _cycle_seconds()
    print(f"{name}: {1e6 * step_seconds:.1f} µs a step at {1e-9 / cycle_seconds:.2f} GHz")
    for part, share in [*shares.most_common(), ("All", shares.total())]:
        count = operations[part] or operations.total()
        cycles = step_seconds / cycle_seconds * share / shares.total()
        least = count * (_LANES / kernel.lanes) / _MULTIPLY_ADDS_A_CYCLE
        print(
            f"  {part}: {count:,} operations, {cycles:,.0f} cycles, {least / cycles:.0%} of the limit",
            flush=True,
        )


def main() -> None:
    walk = example("gait_3d", duration=0.5, disturbances=None, draws=None)
    _report("walker3d", walk, maegeri.load_job(walk).space.draw(np.random.default_rng(0), 96, 0.1), 0.5)
    for name in ("gait2392", "Rajagopal2016"):
        job = job_for(name, 0.5)
        _report(name, job, gentle_genomes(job, 64), 0.0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
