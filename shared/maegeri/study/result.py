"""What a study has found, and the files that it is saved as."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from maegeri.errors import InputError, JobError, unknown
from maegeri.formats.plotting import plotly_figure
from maegeri.formats.saving import save_result
from maegeri.formats.spreadsheets import data_frame, spreadsheet_text
from maegeri.report.page import report_page
from maegeri.report.player import Player
from maegeri.report.view import View
from maegeri.study.figures import measure_figure, overlay_figures
from maegeri.study.movements import Movement
from maegeri.study.rows import OBJECTIVE, Row, grouped, measure_names, summary_rows, table_rows
from maegeri.study.view import choices_of, movement_names, plotted_axes, study_view

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

STUDY_FORMAT = 1


@dataclass(frozen=True, repr=False)
class StudyFindings:
    """What a study has found. This is the content of its `result.json`."""

    format: int
    """The version of this result's format."""

    kind: Literal["study"]
    """The kind of the job, which is `study`."""

    id: str
    """The id of the study's job. It is empty for a comparison of results."""

    name: str
    """The study's name, as lists and reports show it."""

    state: str
    """The study's state when the result was read. Unless it is `finished`, some rows may have no figures yet.
    """

    seconds: float
    """How long the study has run, in seconds. For a comparison it is the sum over the rows."""

    evaluations: int
    """The number of candidates that all rows together have scored."""

    varied: list[str]
    """The paths that were varied, and `condition` if there are named conditions."""

    rows: list[Row]
    """The study's table, with a row for each condition and seed."""

    warnings: list[str]
    """In words, which rows failed, fell or have warnings of their own, with the gravest first."""


@dataclass(frozen=True, repr=False)
class StudyResult(StudyFindings):
    """A study's findings, with the movements that its report plays."""

    movements: list[Movement] = field(compare=False)
    """The best movements of a few of its conditions."""

    def __repr__(self) -> str:
        rows = f"{len(grouped(self.rows, self.varied)):,} conditions, {_completed(self.rows)}"
        return f"<StudyResult {self.name!r}: {rows}, {len(self.warnings)} warnings>"

    def to_dict(self) -> dict[str, Any]:
        """The content of `result.json`."""
        return asdict(StudyFindings(**{own.name: getattr(self, own.name) for own in fields(StudyFindings)}))

    def to_pandas(self) -> "pd.DataFrame":
        """`table.csv`, with a row for each condition and seed."""
        return data_frame(table_rows(self.rows))

    def plot(self, what: str = OBJECTIVE, against: str | None = None) -> "go.Figure":
        """A measure `against` one of the varied paths, or the curves of a coordinate or a gait quantity."""
        if against is not None and against not in self.varied:
            raise InputError(f"against: {unknown('varied path', against, self.varied)}")
        measures = [OBJECTIVE, *measure_names(self.rows)]
        if what in measures:
            axis = against or plotted_axes(self.rows, self.varied)[0]
            return plotly_figure(measure_figure(self.rows, self.varied, what, axis))
        overlays = overlay_figures(self.movements, movement_names(self.rows, self.varied, self.movements))
        if what not in overlays:
            raise InputError(unknown("measure or curve", what, [*measures, *overlays]))
        return plotly_figure(overlays[what])

    def play(self) -> Player:
        """The movements of a few conditions, for a notebook to show."""
        if not self.movements:
            raise JobError("No row has finished, so there is nothing to play.")
        return Player(choices_of(self.rows, self.varied, self.movements))

    def report(self) -> str:
        """One HTML page that needs no network."""
        return report_page(view_of(self))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `result.json`, `table.csv`, `summary.csv` and the report into a folder: all, or none."""
        save_result(folder, self.to_dict(), files_of(self))


def files_of(result: StudyResult) -> dict[str, Callable[[], str]]:
    """What makes the text of each file beside `result.json`."""
    return {
        "table.csv": lambda: spreadsheet_text(table_rows(result.rows)),
        "summary.csv": lambda: spreadsheet_text(summary_rows(result.rows, result.varied)),
        "report.html": result.report,
    }


def view_of(result: StudyResult) -> View:
    about = f"study · job {result.id} · {result.seconds:.1f} s" if result.id else "comparison"
    return study_view(result.name, about, result.warnings, result.rows, result.varied, result.movements)


def rows_in_words(result: StudyResult, folder: Path) -> list[str]:
    """Lines for the console, of a result that has been saved in `folder`."""
    return [
        f"{result.name}: {_completed(result.rows)}, {result.evaluations:,} evaluations",
        f"Table: {folder / 'table.csv'}",
        f"Report: {folder / 'report.html'}",
    ]


def _completed(rows: list[Row]) -> str:
    return f"{sum(row.counts for row in rows):,} of {len(rows):,} rows completed"
