"""The report's tables."""

import math
from collections.abc import Sequence
from typing import Any

from maegeri.optimization.draws import StartDraws
from maegeri.optimization.robustness import GENE_SPREAD
from maegeri.optimization.task import Task
from maegeri.optimization.view.numbers import shown
from maegeri.report.view import Table
from maegeri.search.region import USUAL_SPREAD
from maegeri.store.history import Epoch


def terms_table(task: Task, terms: Sequence[dict[str, Any]]) -> Table:
    parts = [term["weight"] * term["value"] for term in terms]
    whole = sum(map(abs, parts)) or 1.0
    rows = [
        [
            name,
            shown(term["value"]),
            f"{term['weight']:g}",
            shown(part),
            f"{abs(part) / whole:.0%}",
        ]
        for name, term, part in zip(task.term_names, terms, parts, strict=False)
    ]
    return Table("Terms of the objective", ["Term", "Value", "Weight", "Weighted", "Share"], rows, "")


def robustness_table(task: Task, robustness: dict[str, Any]) -> Table:
    genes = "one gene by a level" if task.space.levels else f"every gene by about {GENE_SPREAD:g}"
    if task.parameters:
        genes += f" (a searched number by {GENE_SPREAD / USUAL_SPREAD:.0%} of its spread)"
    rows = [["None", *[shown(robustness["unchanged"])] * 3]]
    for label, key in (("Genome", "genome"), ("Starting pose", "start"), ("New draws", "draws")):
        if ranked := sorted(robustness[key], key=lambda value: math.inf if value is None else value):
            quantiles = [ranked[round(share * (len(ranked) - 1))] for share in (0.5, 0.9, 1)]
            rows.append([label, *map(shown, quantiles)])
    nudge = StartDraws()
    note = (
        f"Objectives at {task.accuracy} accuracy after {len(robustness['genome'])} random changes of "
        f"{genes}, and at {robustness['accuracy'] or task.accuracy} accuracy after "
        f"{len(robustness['start'])} of every coordinate by about {nudge.angle:g}° or "
        f"{1000 * nudge.distance:g} mm. None played a part in the search or in choosing its answer."
    )
    if robustness["summary"]:
        note = f"It {robustness['summary']}. {note}"
    return Table("Under small perturbations", ["Change", "Median", "9 in 10 within", "Worst"], rows, note)


def parameters_table(task: Task, found: dict[str, float]) -> Table:
    labels = task.parameter_labels
    rows = [[labels.get(p.name, p.name), shown(p.mean), shown(found[p.name])] for p in task.parameters]
    return Table("Searched numbers", ["Name", "Start", "Found"], rows, "")


def regions_table(strategies: Sequence[tuple[str, int]], latest: Epoch) -> Table:
    """`strategies` are each region's kind and size."""
    rows = [
        [f"{place}: {kind}, {size}", shown(best), f"{arrivals:,}", f"{accepted:,}"]
        for place, ((kind, size), best, arrivals, accepted) in enumerate(
            zip(strategies, latest.regions, latest.arrivals, latest.accepted, strict=True)
        )
    ]
    note = "A region declines a migrant that it has already; CMA-ES also one no better than its own best."
    return Table("Regions", ["Region", "Latest best", "Migrants", "Accepted"], rows, note)
