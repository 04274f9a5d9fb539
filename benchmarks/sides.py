"""Processes that run one program with this checkout, and with the latest release from the git history."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.measuring import ROOT, SCRATCH

RELEASE = "a53395f"
# Answers one request a line, with nothing but the public interface.
EVALUATOR = """
import json, sys, time, warnings
import numpy as np
import maegeri
warnings.simplefilter("ignore")
for line in sys.stdin:
    asked = json.loads(line)
    if "job" in asked:
        problem = maegeri.Problem(maegeri.load_job(asked["job"]))
        genomes = np.array(asked["genomes"])
    started = time.process_time()
    objectives = problem.evaluate(genomes).tolist()
    print(json.dumps({"objectives": objectives, "seconds": time.process_time() - started}), flush=True)
"""
Side = Callable[..., dict[str, Any]]


@cache
def released_folder() -> Path:
    """With its library and its examples."""
    archive = subprocess.check_output(["git", "archive", RELEASE, "shared", "examples"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", SCRATCH.name], input=archive, check=True)
    return Path(SCRATCH.name)


@contextlib.contextmanager
def both_sides(program: str = EVALUATOR, **settings: str) -> Iterator[tuple[Side, Side]]:
    """The release, and this checkout. The `settings` are variables of their environment."""
    with _side(released_folder(), program, settings) as released, _side(ROOT, program, settings) as ours:
        yield released, ours


@contextlib.contextmanager
def _side(checkout: Path, program: str, settings: dict[str, str]) -> Iterator[Side]:
    environment = (
        os.environ | {"PYTHONPATH": str(checkout / "shared"), "OPENBLAS_NUM_THREADS": "1"} | settings
    )
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], env=environment, **pipes) as process:

        def ask(**request: Any) -> dict[str, Any]:
            print(json.dumps(request), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask
