"""Turns LLVM text into a function that this process can call."""

import ctypes
import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from maegeri.compiler.cache import cached
from maegeri.compiler.unlocked import emit_object
from maegeri.settings.threads import thread_count

# A call through CFUNCTYPE releases the GIL. The arguments are those of `driver`'s kernel.
_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_int64, *[ctypes.c_void_p] * 7, *[ctypes.c_int64] * 3)
_COMPILING, _LOADING = threading.Lock(), threading.Lock()  # so that threads which need the same do it once
_MOST_THREADS = 6  # Python writes modules no faster than so many compile them
# For AMD's processors, LLVM would order the instructions once more after it has chosen their registers. That
# takes up to 45% of a compilation and gains nothing, since the processor reorders them itself.
_NO_SECOND_SCHEDULING = "-post-RA-scheduler=false"
# Nor do these gain anything on chunks that come ordered and with nothing repeated. They take a third as long
# as all the rest. Each option is given with the value that turns its pass off.
_NEEDLESS_PASSES = {
    "enable-misched": False,
    "disable-cgp": True,
    "disable-lsr": True,
    "disable-machine-cse": True,
    "disable-machine-licm": True,
    "disable-machine-sink": True,
}


@dataclass(frozen=True)
class Target:
    """A kind of processor, in LLVM's terms."""

    triple: str
    cpu: str = ""
    features: str = ""

    def machine(self) -> Any:
        """What generates its code."""
        stand_in = self._stand_in()
        target = llvm.Target.from_triple(stand_in.triple)
        return target.create_target_machine(cpu=stand_in.cpu, features=stand_in.features, opt=2, jit=True)

    @property
    def vector_bytes(self) -> int:
        """Of its widest registers."""
        features = self.features.split(",")
        return 64 if "+avx512f" in features else 32 if "+avx" in features else 16

    def _stand_in(self) -> "Target":
        """The target for which code is generated.

        For Windows, LLVM probes the stack only through a library, and kernels link to none. A kernel asks
        nothing else of the system than its calling convention, which `driver` states, so it is generated
        as for Linux. On Arm, Windows keeps one register for itself.
        """
        if "windows" not in self.triple:
            return self
        family = self.triple.split("-")[0]
        features = [self.features, "+reserve-x18" if family == "aarch64" else ""]
        return Target(f"{family}-unknown-linux-gnu", self.cpu, ",".join(filter(None, features)))

    def object_code(self, source: str) -> bytes:
        """Code generation alone: LLVM's optimisation passes gain nothing here and alter last bits."""
        module = llvm.parse_assembly(source, llvm.create_context())
        module.triple = self._stand_in().triple
        module.verify()
        return emit_object(self.machine(), module)


@cache
def host() -> Target:
    """The processor that this process runs on."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.set_option("maegeri", _NO_SECOND_SCHEDULING)
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system; the processor's name implies them
        features = ""
    return Target(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


class NativeFunction:
    """Loaded machine code, which stays in memory for as long as this object does."""

    def __init__(self, objects: Sequence[bytes], target: Target) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine())
        for code in objects:
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.call = _SIGNATURE(self._engine.get_function_address("kernel"))


def fingerprint(target: Target, text: str) -> str:
    """A key for what `text` compiles to on `target`."""
    return hashlib.sha256(f"{llvm.llvm_version_info} {target} {text}".encode()).hexdigest()


def all_compiled(sources: Iterable[str], target: Target, cache_folder: Path | None) -> list[bytes]:
    """The object code of each module, compiled side by side."""
    free_threads = threading.Semaphore(min(thread_count(None), _MOST_THREADS))
    objects: list[Future[bytes]] = []

    def compile_into(code: Future[bytes], source: str) -> None:
        try:
            code.set_result(compiled(source, target, cache_folder))
        except Exception as error:
            code.set_exception(error)
        finally:
            free_threads.release()

    # An executor would refuse the work of a thread that outlives the main one.
    with _COMPILING, _without_needless_passes():
        for source in sources:
            objects.append(Future())
            free_threads.acquire()
            threading.Thread(target=compile_into, args=(objects[-1], source), name="maegeri-compiler").start()
        return [code.result() for code in objects]


@contextmanager
def _without_needless_passes() -> Iterator[None]:
    """LLVM's options are the whole process's, and Numba may use them too."""
    for option, value in _NEEDLESS_PASSES.items():
        llvm.set_option("maegeri", f"-{option}={value}")
    try:
        yield
    finally:
        for option, value in _NEEDLESS_PASSES.items():
            llvm.set_option("maegeri", f"-{option}={not value}")


def load(objects: Sequence[bytes], target: Target) -> NativeFunction:
    with _LOADING:
        return _loaded(tuple(objects), target)


@lru_cache(maxsize=64)
def compiled(source: str, target: Target, cache_folder: Path | None) -> bytes:
    """The object code of one module: from memory, from disk, or compiled now."""
    return cached(cache_folder, fingerprint(target, source), lambda: target.object_code(source))


_loaded = lru_cache(maxsize=32)(NativeFunction)
