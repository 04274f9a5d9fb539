"""The parts of a lab's report that say how far its data can be trusted."""

from collections.abc import Sequence

from maegeri.dynamics.checks import Residual
from maegeri.gait.footing import Step
from maegeri.lab.subject import SubjectFindings
from maegeri.lab.trial import TrialFindings
from maegeri.model.sides import SIDE_WORDS, SIDES
from maegeri.report.view import Lead, Table
from maegeri.scaling.result import segment_rows

_MOST_STEPS = 60  # that are listed; a treadmill gives hundreds
_MOST_MARKERS = 12
_VERDICTS = {
    "measured": "measured",
    "straddling": "measured, on two plates",
    "at the edge": "measured, at the plate's edge",
    "missed": "blank: no force",
    "overhanging": "blank: partly off the plate",
    "shared": "blank while both feet are on it",
}


def quality_section(trials: Sequence[TrialFindings], remarks: Sequence[str]) -> Lead:
    """`remarks` are the warnings that the report does not open with."""
    headings = [
        "Trial",
        "Frames",
        "Marker error, RMS (mm)",
        "Largest (mm)",
        "Gaps (%)",
        "Right steps with force",
        "Left steps with force",
        "Residual force (N)",
        "Residual moment (N m)",
        "Loaded reserves",
    ]
    note = "A residual is given as its RMS, its peak, and in brackets the usual limit of that peak."
    tables = [
        Table("Trials", headings, [_trial_row(trial, len(headings)) for trial in trials], note, wide=True)
    ]
    if remarks:
        tables.append(Table("Remarks", [""], [[remark] for remark in remarks], wide=True))
    if any(trial.steps for trial in trials):
        tables.append(_step_table(trials))
    return Lead("Data quality", "", [], tables)


def subject_section(subject: SubjectFindings) -> Lead:
    note = f"Scaled to {subject.static}"
    if subject.moving_frames:
        note += f" and refined on {subject.moving_frames} frames of the moving trials"
    note += f". The mass of {subject.mass:.1f} kg is from {subject.mass_from}."
    furthest = sorted(subject.marker_shifts.items(), key=lambda item: -item[1])[:_MOST_MARKERS]
    sizes = Table(
        "Segments",
        ["Segment", "Factors", "Basis", "Mass (kg)"],
        segment_rows(subject.segments),
        "A fitted factor has its standard error. One that is held to its neighbours is assumed, and not "
        "measured.",
    )
    shifts = Table(
        "The markers that were moved furthest",
        ["Marker", "Moved (mm)"],
        [[name, f"{1000 * metres:.0f}"] for name, metres in furthest],
        "Wands and clusters may lie anywhere. A bony landmark that moved far may be misplaced or "
        "mislabelled.",
    )
    return Lead("The scaled model", note, [], [sizes, shifts] if furthest else [sizes])


def _trial_row(trial: TrialFindings, width: int) -> list[str]:
    if trial.rms_error is None or trial.max_error is None or trial.missing_share is None:
        return [trial.name, trial.state, *[""] * (width - 2)]
    residuals = trial.residuals
    return [
        trial.name,
        f"{trial.frames:,}",
        f"{1000 * trial.rms_error:.1f}",
        f"{1000 * trial.max_error:.0f}",
        f"{100 * trial.missing_share:.1f}",
        *(_count_of_known([step for step in trial.steps if step.side == side]) for side in SIDES),
        *([_residual(residuals.force), _residual(residuals.moment)] if residuals else ["unknown"] * 2),
        str(len(trial.reserves)),
    ]


def _count_of_known(steps: list[Step]) -> str:
    return f"{sum(step.is_known for step in steps)} of {len(steps)}"


def _residual(residual: Residual) -> str:
    return f"{residual.rms:.0f}, {residual.peak:.0f} ({residual.limit:.0f})"


def _step_table(trials: Sequence[TrialFindings]) -> Table:
    rows = [
        [
            trial.name,
            SIDE_WORDS[step.side],
            f"{timing.strike:.2f}–{timing.toe_off:.2f}",
            timing.source,
            ", ".join(step.plates),
            _VERDICTS[step.verdict],
        ]
        for trial in trials
        for step, timing in zip(trial.steps, trial.timings, strict=True)
    ]
    note = f"The first {_MOST_STEPS} of {len(rows)}; result.json has all." if len(rows) > _MOST_STEPS else ""
    return Table(
        "Steps",
        ["Trial", "Foot", "Stance (s)", "Timed by", "On", "Kinetics"],
        rows[:_MOST_STEPS],
        note,
        wide=True,
    )
