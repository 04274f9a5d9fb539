"""How many threads to compute on."""

import os

from maegeri.errors import InputError

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """`threads`, checked, or else one for each processor that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads: It should be from 1 to {MAX_THREADS}, not {threads}.")
    return threads
