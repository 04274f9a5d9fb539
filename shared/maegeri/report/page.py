"""`report.html`: one page that carries its own scripts and data."""

import html
import importlib.resources
import importlib.util
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from maegeri.formats.motion import Motion
from maegeri.problem.task import Task
from maegeri.report.figures import migration_figure, motion_figures, search_figure
from maegeri.report.scene import scene
from maegeri.report.tables import regions_table, robustness_table, terms_table
from maegeri.search.plan import Plan
from maegeri.store.history import Epoch, Migrant


def render_report(
    findings: dict[str, Any],
    task: Task,
    plan: Plan,
    motion: Motion,
    epochs: Sequence[Epoch],
    migrants: Sequence[Migrant],
) -> str:
    """`findings` is the content of `result.json`; `epochs` and `migrants` are those of its best run."""
    best = findings["best"]
    verified = best["verified_objective"]
    facts = {
        "Verified objective": "diverged" if verified is None else f"{verified:.4g}",
        "In the search": f"{best['objective']:.4g}",
        **{name.replace("_", " ").capitalize(): f"{value:.4g}" for name, value in best["measures"].items()},
        "Evaluations": f"{findings['evaluations']:,}",
        "Time": f"{findings['seconds']:.1f} s",
        "Stopped by": findings["stopped_by"] or f"({findings['state']})",
    }
    about = f"{task.model.name}, {task.duration:g} s · seed {findings['seed']} · job {findings['id']}"
    if len(findings["runs"]) > 1:
        about += f" · best of {len(findings['runs'])} runs"
    figures = {
        "scene": scene(task, motion, best["measures"]),
        "motionFigures": motion_figures(task, motion),
        "searchFigures": [search_figure(epochs), *([migration_figure(migrants)] if migrants else [])],
    }
    tables = [terms_table(task, best["terms"]), robustness_table(task, best["robustness"])]
    if epochs:
        tables.append(regions_table([(region.strategy, region.size) for region in plan.regions], epochs[-1]))
    return Template(_own_file("page.html")).substitute(
        tables="".join(tables),
        figure_script=_own_file("figure.js"),
        page_script=_own_file("page.js"),
        title=html.escape(findings["name"]),
        about=html.escape(about),
        facts="".join(
            f"<div><dt>{html.escape(k)}</dt><dd>{html.escape(v)}</dd></div>" for k, v in facts.items()
        ),
        warnings="".join(
            f'<p class="warning">{html.escape(warning)}</p>' for warning in findings["warnings"]
        ),
        figures=json.dumps(figures, separators=(",", ":")).replace("<", "\\u003c"),
        plotly=plotly_script(),
    )


def _own_file(name: str) -> str:
    return importlib.resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


@cache
def plotly_script() -> str:
    """plotly.js, from plotly's wheel. Finding the file is much quicker than importing the package."""
    spec = importlib.util.find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Reports need the plotly package.")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
