"""What is shown of a result, in the pages and in a report alike. All texts are plain."""

from dataclasses import dataclass, field
from typing import Any

import pydantic_core

from maegeri.report.plots import Figure
from maegeri.report.scene import Scene


@dataclass(frozen=True)
class Table:
    """Rows of text under a title."""

    title: str
    """What the table is about."""
    headings: list[str]
    """The heading of each column."""
    rows: list[list[str]]
    """The cells of each row."""
    note: str = ""
    """How to read it."""
    wide: bool = False
    """Whether it takes a whole row, where tables would stand side by side."""
    jobs: list[str | None] = field(default_factory=list)
    """In a study's table, the id of each row's job if it has a movement to play."""


@dataclass(frozen=True)
class Lead:
    """Small plots in a grid, and then tables, under one title."""

    title: str
    """What they are about."""
    note: str
    """How to read them."""
    figures: list[Figure]
    """The plots, each as a `title` with the `data` and `layout` that plotly.js takes."""
    tables: list[Table]
    """The tables that follow the plots."""
    key: dict[str, str] = field(default_factory=dict)
    """The colour of each name, for all the plots."""


@dataclass(frozen=True)
class Choice:
    """One of several movements."""

    name: str
    """What a list calls it."""
    scene: Scene
    """The movement."""
    facts: dict[str, str]
    """Its figures with their units, by title."""
    job: str | None = None
    """The id of the job that found it, if it is a row of a study."""


@dataclass(frozen=True)
class Choices:
    """Movements to play one at a time."""

    title: str
    """What they are."""
    note: str
    """How to choose among them."""
    options: list[Choice]
    """The movements."""
    chosen: int = 0
    """The place of the one that is shown first, counted from 0."""
    figures: list[Figure] = field(default_factory=list)
    """Plots on linear axes, in which a mark's `customdata` is the place of the movement that it plays."""


@dataclass(frozen=True)
class View:
    """What a report shows, as data to draw. A plot is a `title` with the `data` and `layout` of plotly.js."""

    title: str
    """The name of the job or the trial."""
    about: str
    """The model, and what else tells this result from others."""
    facts: dict[str, str]
    """Figures with their units, by title. The most important come first."""
    warnings: list[str]
    """Reasons to distrust the result, the gravest first."""
    movement: str = ""
    """The title of the `scene`."""
    legend: str = ""
    """What the colours of the `scene` mean."""
    scene: Scene | None = None
    """The movement, or null if no single one is the answer."""
    motion_figures: list[Figure] = field(default_factory=list)
    """Plots against the time of the `scene`. A curve's `meta` has its `part` of the body and its `side`."""
    other_figures: list[Figure] = field(default_factory=list)
    """Further plots, such as the progress of a search."""
    tables: list[Table] = field(default_factory=list)
    """Further tables."""
    summary: str = ""
    """What happened, in a sentence or two."""
    lead: Lead | None = None
    """The plots that matter most. Without it, those are the first of the `motion_figures`."""
    sections: list[Lead] = field(default_factory=list)
    """Further groups of plots and tables."""
    choices: Choices | None = None
    """Several movements to choose from: the points of a front, conditions or trials."""
    files: list[str] = field(default_factory=list)
    """The names of the result's files, for `/files/{name}`."""

    def json(self) -> str:
        return json_text(self)


def json_text(shown: Any) -> str:
    return pydantic_core.to_json(shown, inf_nan_mode="null").decode()
