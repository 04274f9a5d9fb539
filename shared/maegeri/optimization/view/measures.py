"""What a result's measures are called for people, and their units."""

import re
from collections.abc import Mapping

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
    **dict.fromkeys(("peak_ground_force", "force_error", "vertical_force_error"), "BW"),
    **dict.fromkeys(("course", "angle_error", "cycle_angle_error"), "°"),
    "cadence": "steps/min",
    "cost_of_transport": "J/kg/m",
    "likeness_error": "SD",
}
_TITLES = {
    "likeness_r2": "Likeness, R²",
    "likeness_error": "Likeness, error",
    "course": "Course, to the left",
    "rms_error": "RMS error",
}
_IN_THE_TABLE_OF_STRIDES = ("double_support_share", "flight_share", "step_width")


def title_of(measure: str) -> str:
    return _TITLES.get(measure, measure.replace("_", " ").capitalize())


def unit_of(measure: str) -> str:
    """A measure that several terms report has its term's place after its name."""
    return _UNITS.get(re.sub(r"\[\d+\]$", "", measure), "")


def facts_of(measures: Mapping[str, float]) -> dict[str, str]:
    """By title, each with its unit."""
    return {
        title_of(name): f"{shown(value)} {unit_of(name)}".replace(" °", "°").rstrip()
        for name, value in measures.items()
        if name not in _IN_THE_TABLE_OF_STRIDES
    }
