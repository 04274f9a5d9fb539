"""The report of a lab job."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from maegeri.dynamics.solving import is_grave
from maegeri.gait.analysis import GaitAnalysis, LegAnalysis
from maegeri.gait.walk import FORCES, Quantity
from maegeri.lab.quality import quality_section, subject_section
from maegeri.lab.scene import trial_scene
from maegeri.lab.subject import SubjectFindings
from maegeri.lab.trial import LabTrial
from maegeri.model.model import Model
from maegeri.model.sides import SIDE_WORDS
from maegeri.report.gait_figures import cycle_figure, gait_lead
from maegeri.report.view import Choice, Choices, Lead, Table, View

_MOST_PLAYED = 12  # trials
_GROUP_TITLES = {
    "glut_max": "Gluteus maximus",
    "glut_med": "Hip abductors",
    "add_mag": "Hip adductors",
    "iliopsoas": "Iliopsoas",
    "hamstrings": "Hamstrings",
    "bifemsh": "Biceps femoris, short head",
    "rect_fem": "Rectus femoris",
    "vasti": "Vasti",
    "gastroc": "Gastrocnemius",
    "soleus": "Soleus",
    "tib_ant": "Dorsiflexors",
}
_LOAD_TITLES = {"hip_load": "Hip", "knee_load": "Knee", "ankle_load": "Ankle"}
_NO_STRIDE = "No trial has a whole stride, so there are no cycles. Each trial's dynamics.csv has its moments."


def lab_view(
    name: str,
    model: Model,
    subject: SubjectFindings,
    trials: Sequence[LabTrial],
    gait: GaitAnalysis | None,
    warnings: Sequence[str],
) -> View:
    remarks = [warning for warning in warnings if not is_grave(warning)]
    sections = [quality_section(trials, remarks)]
    if gait:
        sections += [*_muscle_sections(gait), *_load_sections(gait)]
    if subject.segments:
        sections.append(subject_section(subject))
    return View(
        title=name,
        about=f"{model.name} · {subject.mass:.1f} kg",
        facts=_facts(trials, gait),
        warnings=list(filter(is_grave, warnings)),
        summary=_summary(trials, gait, remarks),
        lead=gait_lead(gait) if gait else None,
        sections=sections,
        choices=playback(model, trials),
    )


def playback(model: Model, trials: Sequence[LabTrial]) -> Choices | None:
    scenes = (
        Choice(trial.name, trial_scene(model, trial, trial.dynamics, trial.ground), {})
        for trial in trials
        if trial.dynamics and trial.ground
    )
    options = list(islice(scenes, _MOST_PLAYED))
    note = (
        "The measured forces are green, and a muscle reddens as it is activated. It stays pale where "
        "no force was measured."
    )
    return Choices("Playback", note, options) if options else None


def _summary(trials: Sequence[LabTrial], gait: GaitAnalysis | None, remarks: Sequence[str]) -> str:
    analysed = sum(trial.rms_error is not None for trial in trials)
    sentences = [f"Trials analysed: {analysed} of {len(trials)}."]
    if gait:
        speed = gait.mean("stride_length") / gait.mean("stride_time")
        moves = "runs" if gait.is_a_run else "walks"
        cadence = gait.summary()["cadence"]
        sentences.insert(0, f"The subject {moves} at {speed:.2f} m/s, with {cadence:.0f} steps a minute.")
    elif analysed:
        sentences.append(_NO_STRIDE)
    if remarks:
        sentences.append("Read the remarks under Data quality.")
    return " ".join(sentences)


def _facts(trials: Sequence[LabTrial], gait: GaitAnalysis | None) -> dict[str, str]:
    errors = [trial.rms_error for trial in trials if trial.rms_error is not None]
    steps = [step for trial in trials for step in trial.steps]
    facts = {"Trials analysed": f"{len(errors)} of {len(trials)}"}
    if errors:
        facts["Marker error"] = f"{1000 * np.mean(errors):.1f} mm"
    if steps:
        facts["Steps with force"] = f"{sum(step.is_known for step in steps)} of {len(steps)}"
    if gait:
        facts["Speed"] = f"{gait.mean('stride_length') / gait.mean('stride_time'):.2f} m/s"
        facts["Steps a minute"] = f"{gait.summary()['cadence']:.0f}"
        facts["Stride length"] = f"{gait.mean('stride_length'):.2f} m"
    return facts


def _shown(gait: GaitAnalysis, titles: dict[str, str]) -> dict[str, str]:
    return {
        name: title for name, title in titles.items() if any(name in leg.cycles for leg in gait.legs.values())
    }


def _muscle_sections(gait: GaitAnalysis) -> list[Lead]:
    titles = _shown(gait, _GROUP_TITLES)
    figures = [
        cycle_figure(gait, Quantity(name, title, "fraction of full"), None) for name, title in titles.items()
    ]
    peaks = [
        np.nanmax(leg.cycles[name].mean)
        for leg in gait.legs.values()
        for name in titles
        if name in leg.cycles
    ]
    for figure in figures:  # on one scale, so that they can be compared
        figure["layout"]["yaxis"]["range"] = [0, 1.1 * float(max(peaks))]
    note = (
        "These are estimates: the least activation that gives the measured moments. They show no "
        "co-contraction that the moments do not need, and no spasticity. A group's muscles are weighted by "
        "their strength."
    )
    return [Lead("Muscle activity", note, figures, [])] if figures else []


def _load_sections(gait: GaitAnalysis) -> list[Lead]:
    titles = _shown(gait, _LOAD_TITLES)
    figures = [cycle_figure(gait, Quantity(name, title, FORCES), None) for name, title in titles.items()]

    def peak(leg: LegAnalysis, name: str) -> str:
        return f"{np.nanmax(leg.cycles[name].mean):.2f}" if name in leg.cycles else "none"

    rows = [[title, *(peak(leg, name) for leg in gait.legs.values())] for name, title in titles.items()]
    peaks = Table(
        "Peak of the mean cycle (body weights)",
        ["Joint", *(SIDE_WORDS[side].capitalize() for side in gait.legs)],
        rows,
    )
    note = "The whole force between the two segments, with the pull of the estimated muscle forces."
    return [Lead("Joint loads", note, figures, [peaks])] if figures else []
