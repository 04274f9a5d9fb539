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
    path = Path(SCRATCH.name, "job.json")
    path.write_text(json.dumps(job))
    command = [
        sys.executable,
        "-m",
        "maegeri_cli",
        "run",
        str(path),
        "--out",
        SCRATCH.name,
        "--json",
        *options,
    ]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = process.stdout.read() if process.stdout else b""
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - started
    return Timed(
        seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), json.loads(printed)
    )


def show(label: str, values: Sequence[float], form: str = ".3g") -> None:
    """Prints the median of repeated measurements, and their range."""
    print(
        f"{label}: {statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})",
        flush=True,
    )
