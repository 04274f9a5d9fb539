"""What a lab job has found, and the folder that it is saved as."""

import os
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maegeri.dynamics.solving import gravest_first
from maegeri.errors import JobError
from maegeri.formats.models import model_text
from maegeri.formats.motion import csv_text, mot_text
from maegeri.formats.saving import folder_names, save_result, save_together
from maegeri.gait.analysis import GaitAnalysis
from maegeri.lab.strides import gait_of
from maegeri.lab.subject import SubjectFindings
from maegeri.lab.trial import LabTrial, TrialFindings
from maegeri.lab.view import lab_view, playback
from maegeri.model.model import Model
from maegeri.queue.kind import Files
from maegeri.report.page import report_page
from maegeri.report.player import Player
from maegeri.report.view import View

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_OWN_FILES = ("result.json", "report.html", "gait_cycle.csv", "scaled.osim", "scaled.yaml")


@dataclass(frozen=True)
class TrialEntry(TrialFindings):
    """What a lab job has found in one trial, and where that trial's files are saved."""

    folder: str | None = None
    """The name of the trial's folder within the saved result. It is null unless the trial has finished."""


@dataclass(frozen=True)
class LabFindings:
    """What a lab job has found. This is the content of its `result.json`."""

    format: int
    """The version of this result's format."""

    kind: str
    """The kind of the job, which is `lab`."""

    id: str
    """The id of the job."""

    name: str
    """The job's name, which is the title of its report."""

    state: str
    """The job's state when the result was read. Unless it is `finished`, some trials may be `unsolved`."""

    engine: str
    """The release of Maegeri and the version of its numerics that the job is computed with, such as
    `0.1.0+numerics.1`.
    """

    seconds: float
    """How long the job has run, in seconds."""

    warnings: list[str]
    """In words, the failed trials and all that cannot be trusted, with the gravest first."""

    subject: SubjectFindings
    """The subject's mass, and how the model was scaled."""

    measures: dict[str, float]
    """The means over all strides, such as `stride_length` in metres, `cadence` in steps a minute and
    `stance_share`. It is empty if there is no stride.
    """

    trials: list[TrialEntry]
    """What was found in each moving trial, in the job's order."""


@dataclass(frozen=True, repr=False, eq=False)
class LabResult:
    """The scaled `model`, how it came about (`subject`), and the `trials` in the job's order.

    Each trial that is `finished` has its `.motion`, `.dynamics` and `.ground`.
    """

    id: str
    name: str
    state: str
    engine: str
    seconds: float
    subject: SubjectFindings
    model: Model
    trials: list[LabTrial] = field(default_factory=list)

    def __repr__(self) -> str:
        finished = sum(trial.state == "finished" for trial in self.trials)
        counts = f"{finished} of {len(self.trials)} trials, {len(self.warnings)} warnings"
        return f"<LabResult {self.name!r}: {counts}>"

    @property
    def warnings(self) -> list[str]:
        """The gravest come first."""
        failures = [failure_in_words(trial.name, trial.error) for trial in self.trials if trial.error]
        of_trials = [
            warning if warning.startswith(trial.name) else f"{trial.name}: {warning}"
            for trial in self.trials
            for warning in trial.warnings
        ]
        return gravest_first([*failures, *self.subject.warnings, *of_trials])

    @cached_property
    def gait(self) -> GaitAnalysis | None:
        return gait_of(self.model, self.trials)

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        trials = [
            TrialEntry(**findings_of(trial), folder=folder)
            for trial, folder in zip(self.trials, self._folders(), strict=True)
        ]
        measures = self.gait.summary() if self.gait else {}
        head = FORMAT, "lab", self.id, self.name, self.state, self.engine, self.seconds
        return asdict(LabFindings(*head, self.warnings, self.subject, measures, trials))

    def to_pandas(self) -> "pd.DataFrame":
        """The finished trials' dynamics below each other, with each one's name in the column `trial`."""
        frames = [
            trial.dynamics.to_pandas().assign(trial=trial.name) for trial in self.trials if trial.dynamics
        ]
        import pandas as pd  # which the line above has found

        return pd.concat(frames, ignore_index=True)

    def play(self) -> Player:
        """Each finished trial, for a notebook to show."""
        choices = playback(self.model, self.trials)
        if choices is None:
            raise JobError(f"Job {self.id} has no finished trial.")
        return Player(choices)

    def report(self) -> str:
        """One HTML page that needs no network."""
        return report_page(view_of(self))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `result.json`, the report and the scaled model, and a folder for each finished trial."""
        for trial, own in zip(self.trials, self._folders(), strict=True):
            if own:
                save_together({Path(folder, own, name): text() for name, text in trial_files(trial).items()})
        save_result(folder, self.to_dict(), files_of(self))

    def _folders(self) -> list[str | None]:
        return folder_names(
            [trial.name if trial.state == "finished" else None for trial in self.trials], _OWN_FILES
        )


def failure_in_words(name: str, error: str) -> str:
    return f"{name} failed, and is left out. {error}"


def findings_of(trial: LabTrial) -> dict[str, Any]:
    """The arguments of its `TrialFindings`."""
    return {each.name: getattr(trial, each.name) for each in fields(TrialFindings)}


def view_of(result: LabResult) -> View:
    return lab_view(result.name, result.model, result.subject, result.trials, result.gait, result.warnings)


def files_of(result: LabResult) -> Files:
    """A model that came from OpenSim goes back as one of its files."""
    suffix = ".osim" if result.model.origin else ".yaml"
    return {
        "report.html": result.report,
        f"scaled{suffix}": lambda: model_text(result.model, suffix),
        # Without strides it is empty, so that no earlier job's stays in the folder.
        "gait_cycle.csv": result.gait.csv_text if result.gait else lambda: "percent\n",
    }


def trial_files(trial: LabTrial) -> Files:
    motion, dynamics, ground = trial.motion, trial.dynamics, trial.ground
    if motion is None or dynamics is None or ground is None:
        return {}
    return {
        "motion.mot": lambda: mot_text(motion),
        "dynamics.csv": lambda: csv_text(dynamics),
        "ground.csv": lambda: csv_text(ground),
    }
