"""What a search has found, and the files that it is saved as."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from maegeri.formats.motion import Motion, csv_text, mot_text
from maegeri.formats.saving import save_together
from maegeri.optimization.job import Job
from maegeri.optimization.replay import TermValue
from maegeri.optimization.replaying import gait_of
from maegeri.optimization.robustness import Robustness
from maegeri.optimization.view.page import search_view
from maegeri.report.page import View
from maegeri.store.history import Epoch, Migrant

RESULT_FORMAT = 1
JOB_FILE = "job.json"


@dataclass(frozen=True)
class Best:
    """`verified_objective` and `measures` are from a replay at `fine` accuracy; None if that diverged."""

    objective: float
    verified_objective: float | None
    genome: list[int | float]
    measures: dict[str, float]
    terms: list[TermValue]
    robustness: Robustness
    outcome: str
    run: int
    parameters: dict[str, float]
    labels: dict[str, str] = field(default_factory=dict)  # in words, for parameters that are named by place


@dataclass(frozen=True)
class RunResult:
    evaluations: int
    generations: int
    stopped_by: str | None
    objective: float | None


@dataclass(frozen=True)
class Findings:
    """The content of `result.json`. `evaluations` counts all runs; `stopped_by` is that of the best run."""

    format: int
    id: str
    name: str
    state: str
    stopped_by: str | None
    evaluations: int
    seconds: float
    seed: int
    engine: str
    best: Best
    runs: list[RunResult]
    warnings: list[str]


@dataclass(frozen=True)
class Result(Findings):
    """A job's findings, with the `job`, the best `motion`, and the best run's `history` and `migrants`."""

    job: Job = field(repr=False)
    motion: Motion = field(repr=False, compare=False)
    history: list[Epoch] = field(repr=False)
    migrants: list[Migrant] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return asdict(Findings(**{name: getattr(self, name) for name in Findings.__annotations__}))

    def report(self) -> str:
        """One HTML page that needs no network."""
        return view_of(self).page()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `result.json`, the job, the motion and the report into a folder: all, or none."""
        texts = {name: text() for name, text in files_of(self).items()}
        texts["result.json"] = json.dumps(self.to_dict(), indent=2) + "\n"
        save_together({Path(folder, name): text for name, text in texts.items()})


def files_of(result: Result) -> dict[str, Callable[[], str]]:
    """What makes the text of each file beside `result.json`."""
    gait = gait_of(result.job, result.motion)
    return {
        "motion.csv": lambda: csv_text(result.motion),
        "motion.mot": lambda: mot_text(result.motion),
        "report.html": result.report,
        JOB_FILE: lambda: json.dumps(result.job.to_dict()) + "\n",
        **({"gait_cycle.csv": gait.csv_text} if gait else {}),
    }


def view_of(result: Result) -> View:
    return search_view(
        result.to_dict(), result.job, result.job, result.motion, result.history, result.migrants
    )
