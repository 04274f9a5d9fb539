"""The clock of the peers that repeat their work."""

import statistics
import time
from collections.abc import Callable

_REPEATS = 5


def cpu_seconds(work: Callable[[], object]) -> float:
    """The median of a few runs."""
    times = []
    for _ in range(_REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)
