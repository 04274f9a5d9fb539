"""The report of a study, or of a comparison."""

from collections.abc import Sequence
from dataclasses import replace

from maegeri.optimization.view.measures import facts_of, title_of, unit_of
from maegeri.optimization.view.numbers import shown
from maegeri.report.plots import in_a_grid
from maegeri.report.view import Choice, Choices, Lead, Table, View
from maegeri.study.design import CONDITION
from maegeri.study.figures import colours, lines_of, measure_figure, overlay_figures
from maegeri.study.movements import Movement
from maegeri.study.rows import OBJECTIVE, Row, Spread, condition_of, figures_of, grouped, measure_names

_MOST_AXES_PLOTTED = 3
_MOST_COMPARED = 6  # conditions, each of which has a column


def study_view(
    title: str,
    about: str,
    warnings: list[str],
    rows: Sequence[Row],
    axes: Sequence[str],
    movements: Sequence[Movement],
) -> View:
    facts = {
        "Conditions": f"{len(grouped(rows, axes)):,}",
        "Rows": f"{len(rows):,}",
        "Completed": f"{sum(row.counts for row in rows):,}",
        "Evaluations": f"{sum(row.evaluations for row in rows):,}",
    }
    measures = [name for name in [*measure_names(rows), OBJECTIVE] if figures_of(rows, name)]
    lead, *sections = [
        _against(rows, axes, axis, measures) for axis in plotted_axes(rows, axes)[:_MOST_AXES_PLOTTED]
    ]
    sections += [_overlaid(rows, axes, movements)] if movements else []
    tables = [*_differences(rows, axes, measures), _table_of_rows(rows, axes)]
    return View(
        title=title,
        about=about,
        facts=facts,
        warnings=warnings,
        summary=_summary(rows, axes),
        lead=replace(lead, tables=tables),
        sections=sections,
        choices=choices_of(rows, axes, movements) if movements else None,
    )


def plotted_axes(rows: Sequence[Row], axes: Sequence[str]) -> list[str]:
    """The one with the most values comes first. Where only the seed differs, all rows are one condition."""
    sizes = {axis: len(grouped(rows, [axis])) for axis in axes}
    varied = [axis for axis in axes if sizes[axis] > 1]
    return sorted(varied, key=lambda axis: -sizes[axis]) or [*axes[:1]] or [CONDITION]


def movement_names(rows: Sequence[Row], axes: Sequence[str], movements: Sequence[Movement]) -> list[str]:
    return [condition_of(rows[m.place], axes) or f"seed {rows[m.place].seed}" for m in movements]


def choices_of(rows: Sequence[Row], axes: Sequence[str], movements: Sequence[Movement]) -> Choices:
    options = [
        Choice(name, movement.scene, facts_of(rows[movement.place].measures), rows[movement.place].job)
        for movement, name in zip(movements, movement_names(rows, axes, movements), strict=True)
    ]
    return Choices("The movements", "Choose a condition to play it.", options)


def _summary(rows: Sequence[Row], axes: Sequence[str]) -> str:
    completed = f"{sum(row.counts for row in rows):,} of the {len(rows):,} rows completed their movement."
    scored = [group for group in grouped(rows, axes) if figures_of(group, OBJECTIVE)]
    if len(scored) < 2:
        return completed
    means = [Spread.of(figures_of(group, OBJECTIVE)).mean for group in scored]
    lowest = condition_of(scored[means.index(min(means))][0], axes)
    return f"{completed} The objective runs from {shown(min(means))}, with {lowest}, to {shown(max(means))}."


def _against(rows: Sequence[Row], axes: Sequence[str], axis: str, measures: Sequence[str]) -> Lead:
    lines = lines_of(rows, axes, axis)
    is_pooled = len(lines) < len(grouped(rows, [other for other in axes if other != axis]))
    spread = "the seeds and all else that is varied" if is_pooled else "the seeds"
    note = f"Each mark is a mean over {spread}, with one standard deviation. Faint dots are single rows."
    if not is_pooled and len(grouped(rows, axes)) == len(rows):
        note = "Each mark is a single row, so the plots cannot tell an effect from chance."
    figures = [in_a_grid(measure_figure(rows, axes, measure, axis)) for measure in measures]
    key = dict(zip(lines, colours(len(lines)), strict=True)) if len(lines) > 1 else {}
    return Lead("By condition" if axis == CONDITION else f"Against {axis}", note, figures, [], key)


def _overlaid(rows: Sequence[Row], axes: Sequence[str], movements: Sequence[Movement]) -> Lead:
    names = movement_names(rows, axes, movements)
    conditions = len(grouped(rows, axes))
    note = "Each curve is that of its condition's median seed, by the verified objective."
    if len(movements) < conditions:
        note += f" {len(movements)} of the {conditions:,} conditions are shown."
    figures = list(map(in_a_grid, overlay_figures(movements, names).values()))
    return Lead("The curves", note, figures, [], dict(zip(names, colours(len(names)), strict=True)))


def _differences(rows: Sequence[Row], axes: Sequence[str], measures: Sequence[str]) -> list[Table]:
    """For a few conditions, such as a baseline and a device."""
    first, *others = groups = grouped(rows, axes)
    if len(groups) > _MOST_COMPARED or not measures:
        return []
    lines = []
    for measure in measures:
        cells = [_with_spread(figures_of(first, measure))]
        for group in others:
            cells += [_with_spread(figures_of(group, measure)), _change(first, group, measure)]
        unit = unit_of(measure)
        lines.append([title_of(measure) + (f" ({unit})" if unit else ""), *cells])
    headings = ["Measure", condition_of(first[0], axes) or "All"]
    for group in others:
        headings += [condition_of(group[0], axes), "Change"]
    note = "Mean ± standard deviation over the seeds. A change is from the first condition, seed by seed."
    return [Table("Side by side", headings, lines, note)]


def _change(baseline: Sequence[Row], group: Sequence[Row], measure: str) -> str:
    before = {row.seed: value for row in baseline for value in figures_of([row], measure)}
    after = {row.seed: value for row in group for value in figures_of([row], measure)}
    seeds = [seed for seed in before if seed in after]
    if not seeds:
        return ""
    change = _with_spread([after[seed] - before[seed] for seed in seeds])
    total_before, total_after = (sum(values[seed] for seed in seeds) for values in (before, after))
    return f"{change} ({total_after / total_before - 1:+.1%})" if total_before > 0 else change


def _with_spread(values: Sequence[float]) -> str:
    if not values:
        return ""
    mean, deviation = Spread.of(values)
    return shown(mean) if deviation is None else f"{shown(mean)} ± {float(f'{deviation:.2g}'):g}"


def _table_of_rows(rows: Sequence[Row], axes: Sequence[str]) -> Table:
    lines = [
        [
            condition_of(row, axes),
            "" if row.seed is None else str(row.seed),
            row.outcome or row.state,
            "" if row.verified_objective is None else shown(row.verified_objective),
            row.error or " ".join(row.warnings),
        ]
        for row in rows
    ]
    headings = ["Condition", "Seed", "Outcome", "Verified objective", "Remarks"]
    return Table("Rows", headings, lines, wide=True, jobs=[row.job if row.outcome else None for row in rows])
