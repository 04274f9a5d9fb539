"""The report of a search."""

from collections.abc import Sequence
from typing import Any

from maegeri.formats.motion import Motion
from maegeri.optimization.replaying import gait_of
from maegeri.optimization.task import Task
from maegeri.optimization.view.figures import migration_figure, motion_figures, search_figure
from maegeri.optimization.view.measures import facts_of
from maegeri.optimization.view.numbers import shown
from maegeri.optimization.view.scene import scene
from maegeri.optimization.view.summary import what_happened
from maegeri.optimization.view.tables import parameters_table, regions_table, robustness_table, terms_table
from maegeri.report.gait_figures import activation_figure, gait_lead
from maegeri.report.view import View
from maegeri.search.plan import Plan
from maegeri.store.history import Epoch, Migrant

MUSCLE_LEGEND = "Muscles are pale at rest and red when active. Ground forces are green."


def search_view(
    findings: dict[str, Any],
    task: Task,
    plan: Plan,
    motion: Motion,
    epochs: Sequence[Epoch],
    migrants: Sequence[Migrant],
) -> View:
    """`findings` is the content of `result.json`; `epochs` and `migrants` are those of its best run."""
    best = findings["best"]
    facts = {
        "Verified objective": shown(best["verified_objective"]),
        **facts_of(best["measures"], task),
        "In the search": shown(best["objective"]),
        "Evaluations": f"{findings['evaluations']:,}",
        "Time": f"{findings['seconds']:.1f} s",
        "Stopped by": findings["stopped_by"] or f"({findings['state']})",
    }
    about = f"{task.model.name}, {task.duration:g} s · seed {findings['seed']} · job {findings['id']}"
    if len(findings["runs"]) > 1:
        about += f" · best of {len(findings['runs'])} runs"
    gait = gait_of(task, motion)
    others = [activation_figure(gait, task.model, motion)] if gait and task.model.muscles else []
    others.append(search_figure(epochs))
    others += [migration_figure(migrants)] if migrants else []
    tables = [terms_table(task, best["terms"]), robustness_table(task, best["robustness"])]
    if best["parameters"]:
        tables.append(parameters_table(task, best["parameters"]))
    if epochs:
        tables.append(regions_table([(region.strategy, region.size) for region in plan.regions], epochs[-1]))
    summary = what_happened(task, motion, best["verified_objective"], best["measures"])
    if task.fall and best["robustness"]["summary"]:
        summary += f" It {best['robustness']['summary']}."
    return View(
        title=findings["name"],
        about=about,
        facts=facts,
        warnings=findings["warnings"],
        movement="Best movement",
        legend=MUSCLE_LEGEND,
        scene=scene(task, motion, best["measures"]),
        motion_figures=motion_figures(task, motion),
        other_figures=others,
        tables=tables,
        summary=summary,
        lead=gait_lead(gait) if gait else None,
    )
