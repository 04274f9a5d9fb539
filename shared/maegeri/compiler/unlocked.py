"""Generates object code on several threads at once.

llvmlite makes every call into LLVM under one lock. LLVM needs none between threads that each have a context
and a target machine of their own, so the one long call goes to llvmlite's library directly.
"""

import ctypes
from functools import cache
from typing import Any

from llvmlite.binding import ffi

_AS_OBJECT = 1  # and not as assembly


@cache
def _emit_to_memory() -> Any:
    locked = ffi.lib.LLVMPY_TargetMachineEmitToMemory
    function = ctypes.CDLL(ffi.lib._name).LLVMPY_TargetMachineEmitToMemory
    function.argtypes, function.restype = locked.argtypes, locked.restype
    return function


def emit_object(machine: Any, module: Any) -> bytes:
    """What `machine.emit_object(module)` gives. No other thread may use either, or the module's context."""
    with ffi.OutputString() as error:
        buffer = _emit_to_memory()(machine, module, _AS_OBJECT, error)
        if not buffer:
            raise RuntimeError(str(error))
    try:
        return ctypes.string_at(ffi.lib.LLVMPY_GetBufferStart(buffer), ffi.lib.LLVMPY_GetBufferSize(buffer))
    finally:
        ffi.lib.LLVMPY_DisposeMemoryBuffer(buffer)
