"""What a search has found, and the files that it is saved as."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from maegeri.formats.motion import Motion, csv_text, mot_text
from maegeri.formats.plotting import plotly_figure
from maegeri.formats.saving import save_result
from maegeri.formats.spreadsheets import data_frame
from maegeri.optimization.front import FrontPoint, front_rows, front_text
from maegeri.optimization.job import Job
from maegeri.optimization.replay import TermValue
from maegeri.optimization.replaying import gait_of
from maegeri.optimization.robustness import Robustness
from maegeri.optimization.view.front import front_choices, front_figures, with_front
from maegeri.optimization.view.numbers import shown
from maegeri.optimization.view.page import search_view
from maegeri.optimization.view.scene import scene
from maegeri.report.page import report_page
from maegeri.report.player import Player
from maegeri.report.view import View
from maegeri.store.history import Epoch, Migrant

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

RESULT_FORMAT = 1
JOB_FILE = "job.json"


@dataclass(frozen=True, repr=False)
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

    def __repr__(self) -> str:
        measures = "".join(f", {name} {shown(value)}" for name, value in self.measures.items())
        return f"<Best: verified objective {shown(self.verified_objective)}, {self.outcome}{measures}>"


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
    front: list[FrontPoint] = field(default_factory=list, kw_only=True)  # of a trade-off


@dataclass(frozen=True, repr=False)
class Result(Findings):
    """A job's findings, with the `job`, the best `motion`, and the best run's `history` and `migrants`."""

    job: Job = field(repr=False)
    motion: Motion = field(repr=False, compare=False)
    history: list[Epoch] = field(repr=False)
    migrants: list[Migrant] = field(repr=False)

    def __post_init__(self) -> None:
        self.motion.model = self.job.model

    def __repr__(self) -> str:
        found = f"verified objective {shown(self.best.verified_objective)}, {self.best.outcome}"
        found = f"a front of {len(self.front)} points" if self.front else found
        search = f"{self.evaluations:,} evaluations, {self.state}"
        return f"<Result {self.id} {self.name!r}: {found}, {search}, {len(self.warnings)} warnings>"

    def to_pandas(self) -> "pd.DataFrame":
        """The best motion, with a column for each channel. Of a trade-off, it is the front."""
        return data_frame(front_rows(self.front)) if self.front else self.motion.to_pandas()

    def plot(self, *channels: str) -> "go.Figure":
        """The best motion's `channels` against time. By default it is the joint angles, or else the front."""
        if self.front and not channels:
            return plotly_figure(front_figures(self.front)[0])
        return self.motion.plot(*channels)

    def play(self) -> Player:
        """The best movement, or those of a trade-off's front, for a notebook to show."""
        if self.front:
            return Player(front_choices(self.job, self.front))
        return Player.of(scene(self.job, self.motion, self.best.measures))

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        findings = asdict(Findings(**{name: getattr(self, name) for name in Findings.__annotations__}))
        if not self.job.objectives:
            del findings["front"]
        return findings

    def report(self) -> str:
        """One HTML page that needs no network."""
        return report_page(view_of(self))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `result.json`, the job, the motion and the report into a folder: all, or none."""
        save_result(folder, self.to_dict(), files_of(self))


def files_of(result: Result) -> dict[str, Callable[[], str]]:
    """What makes the text of each file beside `result.json`."""
    gait = gait_of(result.job, result.motion)
    return {
        "motion.csv": lambda: csv_text(result.motion),
        "motion.mot": lambda: mot_text(result.motion),
        "report.html": result.report,
        JOB_FILE: lambda: json.dumps(result.job.to_dict()) + "\n",
        **({"gait_cycle.csv": gait.csv_text} if gait else {}),
        **({"front.csv": lambda: front_text(result.front)} if result.front else {}),
    }


def view_of(result: Result) -> View:
    view = search_view(
        result.to_dict(), result.job, result.job, result.motion, result.history, result.migrants
    )
    return with_front(view, result.job, result.front) if result.front else view
