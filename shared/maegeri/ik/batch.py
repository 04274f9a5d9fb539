"""What a job of inverse kinematics has found in all of its trials, and the folder that it is saved as."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from maegeri.errors import JobError
from maegeri.formats.motion import Motion
from maegeri.formats.saving import folder_names, save_together
from maegeri.ik.fitting import FINDINGS_FORMAT
from maegeri.ik.result import IkResult, files_of, scene_of
from maegeri.report.player import Player
from maegeri.report.view import Choice, Choices

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from maegeri.queue.progress import Progress

_FINDINGS_FILE = "result.json"


@dataclass(frozen=True, repr=False)
class IkBatch:
    """`trials` are in the job's order, with None for one not yet solved. Errors (m) are over all frames."""

    id: str
    name: str
    state: str
    engine: str
    seconds: float
    frames: int
    rms_error: float
    max_error: float
    warnings: list[str]
    trials: list[IkResult | None] = field(repr=False)

    def __repr__(self) -> str:
        fit = f"{self.frames:,} frames, mean RMS error {1000 * self.rms_error:.1f} mm"
        return f"<IkBatch {self.name!r}: {len(self.trials)} trials, {fit}, {len(self.warnings)} warnings>"

    def to_pandas(self) -> "pd.DataFrame":
        """The solved trials' motions below each other, with each one's name in the column `trial`."""
        frames = [trial.to_pandas().assign(trial=trial.trial) for trial in self.trials if trial]
        import pandas as pd  # which the lines above have found

        return pd.concat(frames, ignore_index=True)

    def plot(self, *channels: str) -> "go.Figure":
        """Of a job with one trial."""
        return self.motion.plot(*channels)

    def play(self) -> Player:
        """Each solved trial, for a notebook to show."""
        options = [Choice(trial.trial, scene_of(trial), {}) for trial in self.trials if trial]
        return Player(Choices("", "", options))

    @property
    def motion(self) -> Motion:
        """Of a job with one trial."""
        if self._only_trial is None:
            raise JobError(f"The job has {len(self.trials)} trials. Take the motion of one of its `.trials`.")
        return self._only_trial.motion

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`. With one trial, it also has that trial's findings."""
        findings = self._only_trial.to_dict() if self._only_trial else {}
        trials = [
            _trial_entry(trial, folder) for trial, folder in zip(self.trials, self._folders(), strict=True)
        ]
        return findings | {"format": FINDINGS_FORMAT, "kind": "ik"} | vars(self) | {"trials": trials}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `result.json`, and each trial's motion and report: beside it, or for several in folders."""
        if self._only_trial:
            _save(Path(folder), self._only_trial, self.to_dict())
            return
        # Trial by trial, since all the reports together could be too much to hold.
        for trial, own_folder in zip(self.trials, self._folders(), strict=True):
            if trial and own_folder:
                _save(Path(folder, own_folder), trial, trial.to_dict())
        save_together({Path(folder, _FINDINGS_FILE): _json_text(self.to_dict())})

    @property
    def _only_trial(self) -> IkResult | None:
        return self.trials[0] if len(self.trials) == 1 else None

    def _folders(self) -> list[str | None]:
        if self._only_trial:
            return ["."]
        return folder_names([trial.trial if trial else None for trial in self.trials], taken=[_FINDINGS_FILE])


def batch_of(progress: "Progress", trials: list[IkResult | None]) -> IkBatch:
    """At least one of the `trials` is solved."""
    solved = [trial for trial in trials if trial]
    frame_errors = [rms for trial in solved for rms in trial.errors.rms if rms is not None]
    warnings = []
    for trial in solved:
        own = [warning for warning in trial.warnings if warning not in progress.warnings]
        warnings += own if len(trials) == 1 else [_naming(trial.trial, warning) for warning in own]
    return IkBatch(
        id=progress.id,
        name=progress.name,
        state=str(progress.state),
        engine=progress.engine,
        seconds=round(progress.seconds, 3),
        frames=sum(trial.frames for trial in solved),
        rms_error=float(np.mean(frame_errors)),
        max_error=max(trial.max_error for trial in solved),
        warnings=[*warnings, *progress.warnings],
        trials=trials,
    )


def _naming(trial: str, warning: str) -> str:
    return warning if warning.startswith(trial) else f"{trial}: {warning}"


def _trial_entry(trial: IkResult | None, folder: str | None) -> dict[str, Any]:
    if trial is None:
        return {"name": None, "state": "unsolved", "folder": None, "rms_error": None}
    return {"name": trial.trial, "state": "finished", "folder": folder, "rms_error": trial.rms_error}


def _save(folder: Path, trial: IkResult, findings: dict[str, Any]) -> None:
    texts = {folder / name: text() for name, text in files_of(trial).items()}
    save_together(texts | {folder / _FINDINGS_FILE: _json_text(findings)})


def _json_text(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2) + "\n"
