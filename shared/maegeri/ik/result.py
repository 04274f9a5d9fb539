"""What inverse kinematics has found, and the files that it is saved as."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion, csv_text, mot_text, writer_for
from maegeri.formats.saving import save_together
from maegeri.ik.fitting import IkFindings
from maegeri.ik.view import fit_scene, ik_view
from maegeri.model.model import Model
from maegeri.report.page import report_page
from maegeri.report.player import Player
from maegeri.report.scene import Scene
from maegeri.report.view import View

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


@dataclass(frozen=True, repr=False)
class IkResult(IkFindings):
    """The findings, with the `motion` and the `measured` markers (frames, markers, 3) in the model's axes."""

    motion: Motion = field(repr=False, compare=False)
    measured: Array = field(repr=False, compare=False)
    skeleton: Model = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        self.motion.model = self.skeleton

    def to_dict(self) -> dict[str, Any]:
        """What `maegeri ik --json` prints."""
        return asdict(IkFindings(**{f.name: getattr(self, f.name) for f in fields(IkFindings)}))

    def __repr__(self) -> str:
        return f"<IkResult {self.trial!r}: {fit_in_words(self)}, {len(self.warnings)} warnings>"

    def to_pandas(self) -> "pd.DataFrame":
        """The motion, with a column for each channel."""
        return self.motion.to_pandas()

    def plot(self, *channels: str) -> "go.Figure":
        """The motion's `channels` against time. By default they are the joint angles."""
        return self.motion.plot(*channels)

    def play(self) -> Player:
        """The moving body among the measured markers, for a notebook to show."""
        return Player.of(scene_of(self))

    def report(self) -> str:
        """One HTML page that needs no network."""
        return report_page(view_of(self))

    def save(self, path: str | os.PathLike[str], report: str | os.PathLike[str] | None = None) -> None:
        """Writes the motion to a `.mot`, `.csv` or `.sto` file, and the report if it is given a place."""
        texts = {} if report is None else {Path(report): self.report()}
        save_together(texts | {Path(path): writer_for(Path(path))(self.motion)})


def view_of(result: IkResult) -> View:
    return ik_view(result, result.skeleton, result.motion, result.measured)


def scene_of(result: IkResult) -> Scene:
    return fit_scene(result, result.skeleton, result.motion, result.measured)


def files_of(result: IkResult) -> dict[str, Callable[[], str]]:
    """What makes the text of each file that a job has of the trial."""
    return {
        "motion.csv": lambda: csv_text(result.motion),
        "motion.mot": lambda: mot_text(result.motion),
        "report.html": result.report,
    }


def fit_in_words(result: IkResult) -> str:
    return (
        f"{result.frames:,} frames, {len(result.markers)} markers: "
        f"mean RMS error {1000 * result.rms_error:.1f} mm, largest {1000 * result.max_error:.1f} mm"
    )
