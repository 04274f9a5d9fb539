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
    """The solution that a search gives as its answer. Of a trade-off, it is the compromise on the front."""

    objective: float
    """Its objective as the search scored it, at the job's accuracy. With `draws`, it is the mean over 16
    draws that never change.
    """

    verified_objective: float | None
    """Its objective in a replay at `fine` accuracy with nothing drawn. It is null if that replay diverged."""

    genome: list[int | float]
    """Its genes: each signal's in time order, signal after signal, and then one for each searched number."""

    measures: dict[str, float]
    """What the terms measured in that replay, by name, such as `rms_error` or `speed`. When several terms
    report the same one, each gets its term's index, as in `rms_error[0]`.
    """

    terms: list[TermValue]
    """Each term's part in the verified objective, in the job's order. It is empty if the replay diverged."""

    robustness: Robustness
    """How the objective changes with small changes of the genome and of the starting pose."""

    outcome: str
    """How that replay ended: `completed`, `fell` or `diverged`."""

    run: int
    """The run that found it, counted from 0."""

    parameters: dict[str, float]
    """The value that was found for each searched number, by its name and in its own unit."""

    labels: dict[str, str] = field(default_factory=dict)
    """What a searched number is in words, for those of reflexes that have no name."""

    def __repr__(self) -> str:
        measures = "".join(f", {name} {shown(value)}" for name, value in self.measures.items())
        return f"<Best: verified objective {shown(self.verified_objective)}, {self.outcome}{measures}>"


@dataclass(frozen=True)
class RunResult:
    """How far one of a job's independent searches has come."""

    evaluations: int
    """The number of candidates that the run has scored."""

    generations: int
    """The number of generations that each of its regions has had."""

    stopped_by: str | None
    """The stop rule that ended it, or `divergence` if all its candidates diverged. It is null if no rule has
    ended it.
    """

    objective: float | None
    """The best objective that it has found, or null if it has no finite one."""


@dataclass(frozen=True)
class Findings:
    """What a search has found. This is the content of its `result.json`."""

    format: int
    """The version of this result's format."""

    id: str
    """The id of the job."""

    name: str
    """The job's name, as lists and reports show it."""

    state: str
    """The job's state when the result was read. Unless it is `finished`, the result is the best so far."""

    stopped_by: str | None
    """The stop rule that ended the run which found the best solution, or null if none has."""

    evaluations: int
    """The number of candidates that all runs together have scored."""

    seconds: float
    """How long the job has run, in seconds, without its pauses."""

    seed: int
    """The job's seed, with which the same job gives the same result again."""

    engine: str
    """The release of Maegeri and the version of its numerics that the job is computed with, such as
    `0.1.0+numerics.1`.
    """

    best: Best
    """The best solution, with its objective, its measures and its robustness."""

    runs: list[RunResult]
    """How far each of the independent searches has come, in their order."""

    warnings: list[str]
    """In words, what to know before trusting the result, such as that the movement falls or misses its
    target.
    """

    front: list[FrontPoint] = field(default_factory=list, kw_only=True)
    """The unbeaten movements of a trade-off, in the order of the first objective. Other jobs do not have this
    key.
    """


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
