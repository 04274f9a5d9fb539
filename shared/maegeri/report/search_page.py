"""The report of a search."""

from collections.abc import Sequence
from typing import Any

from maegeri.formats.motion import Motion
from maegeri.problem.task import Task
from maegeri.report.figures import migration_figure, motion_figures, search_figure
from maegeri.report.page import Heading, render_page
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
        "otherFigures": [search_figure(epochs), *([migration_figure(migrants)] if migrants else [])],
    }
    tables = [terms_table(task, best["terms"]), robustness_table(task, best["robustness"])]
    if epochs:
        tables.append(regions_table([(region.strategy, region.size) for region in plan.regions], epochs[-1]))
    heading = Heading(findings["name"], about, facts, findings["warnings"])
    return render_page(
        heading, "Best movement", "Muscles are blue at rest and red when active.", figures, tables
    )
