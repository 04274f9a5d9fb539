"""What the benchmarks share."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import maegeri

ROOT = Path(__file__).parents[1]
SCRATCH = tempfile.TemporaryDirectory(prefix="maegeri-benchmark-")
os.environ["MAEGERI_HOME"] = SCRATCH.name
# A child's peak memory starts at its parent's, so the command is started by a small process in between.
_STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, sep="\\n")
"""


class Timed(NamedTuple):
    seconds: float  # on the wall, from starting the process to its exit
    megabytes: float  # at its peak
    result: dict[str, Any]


def example(name: str, **changes: Any) -> dict[str, Any]:
    return maegeri.load_job(ROOT / "examples" / f"{name}.yaml").to_dict() | changes


def evaluation_timer(job: dict[str, Any], count: int) -> Callable[[], float]:
    """A function that measures `Problem.evaluate` on `count` random genomes, in seconds per evaluation."""
    problem = maegeri.Problem(maegeri.load_job(job))
    genomes = np.random.default_rng(0).integers(0, 2, (count, problem.size))

    def measure() -> float:
        started = time.perf_counter()
        problem.evaluate(genomes)
        return (time.perf_counter() - started) / count

    return measure


def timed_run(job: dict[str, Any], *options: str) -> Timed:
    """One whole `maegeri run`."""
    folder = tempfile.mkdtemp(dir=SCRATCH.name)
    path = Path(folder, "job.json")
    path.write_text(json.dumps(job))
    command = [
        sys.executable,
        "-m",
        "maegeri_cli",
        "run",
        str(path),
        "--out",
        folder,
        "--json",
        *options,
    ]
    printed = subprocess.run(
        [sys.executable, "-c", _STOPWATCH, *command], capture_output=True, check=True
    ).stdout
    result, seconds, peak = printed.splitlines()
    return Timed(
        float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6, json.loads(result)
    )


def peer_figures(*arguments: str | Path) -> dict[str, float]:
    """The JSON that Python prints when it is given these arguments, in a process of its own."""
    printed = subprocess.check_output([sys.executable, *arguments], cwd=ROOT)
    return dict(json.loads(printed))


def show(label: str, values: Sequence[float], form: str = ".3g") -> None:
    """Prints the median of repeated measurements, and their range."""
    print(
        f"{label}: {statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})",
        flush=True,
    )


def run_parts(*parts: Callable[[], None]) -> None:
    """Runs the parts that the command line names, or all."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
