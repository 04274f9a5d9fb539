"""What a result's measures are called for people, and their units."""

import re
from collections.abc import Mapping

from maegeri.optimization.task import Task
from maegeri.optimization.terms.hold import Hold
from maegeri.optimization.terms.term import Term
from maegeri.optimization.view.numbers import shown

_UNITS = {
    **dict.fromkeys(
        ("distance", "stride_length", "jump_height", "above_standing", "sway", "closest_distance"), "m"
    ),
    **dict.fromkeys(
        ("step_width", "distance_error", "marker_error", "largest_marker_error", "cycle_distance_error"), "m"
    ),
    **dict.fromkeys(("time_upright", "flight_time", "contact_time"), "s"),
    **dict.fromkeys(("speed", "contact_speed"), "m/s"),
    **dict.fromkeys(("metabolic_energy", "work"), "J"),
    **dict.fromkeys(("peak_ground_force", "force_error", "vertical_force_error", "joint_load"), "BW"),
    **dict.fromkeys(("course", "angle_error", "cycle_angle_error"), "°"),
    **dict.fromkeys(("stance_share", "double_support_share", "flight_share"), "of a stride"),
    "cadence": "steps/min",
    "cost_of_transport": "J/kg/m",
    "likeness_error": "SD",
    "stop_load": "N m s",
}
_TITLES = {
    "likeness_r2": "Likeness, R²",
    "likeness_error": "Likeness, error",
    "course": "Course, to the left",
    "rms_error": "RMS error",
    "stop_load": "Load on the joints' stops",
    "stance_share": "Stance",
    "expression": "Formula",
}
_IN_THE_TABLE_OF_STRIDES = ("double_support_share", "flight_share", "step_width")
# A measure that several terms report has its term's place after its name.
_WITH_A_PLACE = re.compile(r"(.*?)(?:\[(\d+)\])?")


def title_of(measure: str) -> str:
    name, place = _parts(measure)
    title = _TITLES.get(name, name.replace("_", " ").capitalize())
    return title if place is None else f"{title}, term {place + 1}"


def unit_of(measure: str) -> str:
    name, _ = _parts(measure)
    return _UNITS.get(name, "")


def facts_of(measures: Mapping[str, float], task: Task | None = None) -> dict[str, str]:
    """By title, each with its unit. With the `task`, they are called after their terms."""
    facts: dict[str, str] = {}
    for measure, value in measures.items():
        name, _ = _parts(measure)
        term = _term_of(measure, task) if task else None
        title = _title_after(term, measure) if term else title_of(measure)
        unit = unit_held(term, task) if isinstance(term, Hold) and task else unit_of(measure)
        if name == "contact":
            facts[title] = "hit" if value else "missed"
        elif name not in _IN_THE_TABLE_OF_STRIDES:
            facts[title_of(measure) if title in facts else title] = with_unit(value, unit)
    return facts


def with_unit(value: float, unit: str) -> str:
    return f"{shown(value)} {unit}".replace(" °", "°").rstrip()


def unit_held(term: Hold, task: Task) -> str:
    return "°" if term.coordinate in task.model.angles() else "m"


def _parts(measure: str) -> tuple[str, int | None]:
    parts = _WITH_A_PLACE.fullmatch(measure)
    assert parts
    return parts[1], None if parts[2] is None else int(parts[2])


def _term_of(measure: str, task: Task) -> Term | None:
    """The term that reports it, where its title or its unit depends on that."""
    name, place = _parts(measure)
    if place is not None:
        return task.terms[place]
    kind = {"expression": "expression", "rms_error": "hold", "stop_load": "joint_limits"}.get(name)
    return next((term for term in task.terms if term.kind == kind), None)


def _title_after(term: Term, measure: str) -> str:
    name, place = _parts(measure)
    called = term.name or term.in_words
    if name == "expression":
        return called[0].upper() + called[1:]
    if name == "stop_load" and (coordinates := getattr(term, "coordinates", None)):
        return f"Load on the stop of {', '.join(coordinates)}"
    return title_of(name) if place is None else f"{title_of(name)}: {called}"
