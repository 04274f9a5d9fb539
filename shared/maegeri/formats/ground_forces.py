"""A table's columns of ground force, matched to the feet."""

import re
from collections.abc import Mapping

from maegeri.errors import InputError, listed, quoted, unknown
from maegeri.formats.table import Table
from maegeri.model.sides import SIDE_WORDS, SideWord

# As in OpenSim's ground_force_r_vx and 1_ground_force_vy, our own ground_r/force/y, and `Right Fy (N)`.
_COMPONENT = re.compile(
    r"(?P<stem>.*?(?:force|grf).*?|(?:.*[ _.])?f)(?P<axis>[xyz])(?: *[(\[]N[)\]])?", re.IGNORECASE
)
_OF_A_POINT_OR_MOMENT = re.compile(r".*(?:[ _./](?:p|t|m)|torque|moment|cop)[ _./]*", re.IGNORECASE)


def force_channel(side: str, axis: str) -> str:
    return f"ground{side}/force/{axis}"


def ground_forces_from(table: Table, feet: Mapping[SideWord, str]) -> dict[str, list[float]]:
    """`time`, and the newtons on each foot under the names of their channels.

    `feet` gives, under `right` or `left`, what a foot's headings start with, if they name no side.
    """
    plates: dict[str, dict[str, str]] = {}
    for heading in table.headings:
        named = _COMPONENT.fullmatch(heading)
        if named and not _OF_A_POINT_OR_MOMENT.fullmatch(named["stem"]):
            plates.setdefault(named["stem"], {})[named["axis"].lower()] = heading
    if not plates:
        raise InputError(f"{table.source} has no columns of force, such as ground_force_r_vy.")
    stems = _stated_stems(plates, feet) if feet else _stems_by_side(table.source, plates)
    columns = {"time": table.times.tolist()}
    for side, stem in stems.items():
        for axis, heading in plates[stem].items():
            columns[force_channel(side, axis)] = table.column(heading).tolist()
    return columns


def _stated_stems(plates: Mapping[str, object], feet: Mapping[SideWord, str]) -> dict[str, str]:
    stems = {}
    for side, word in SIDE_WORDS.items():
        if word in feet:
            meant = [stem for stem in plates if stem.lower().startswith(feet[word].lower())]
            if len(meant) != 1:
                raise InputError(f"feet.{word}: {unknown('start of a heading', feet[word], plates)}")
            [stems[side]] = meant
    return stems


def _stems_by_side(source: str, plates: Mapping[str, object]) -> dict[str, str]:
    """A force that names no side is that of the other foot, if there are two and one does."""
    found = {
        side: [stem for stem in plates if {word, word[0]} & set(re.split(r"[ _./]", stem.lower()))]
        for side, word in SIDE_WORDS.items()
    }
    without_a_side = [stem for stem in plates if not any(stem in stems for stems in found.values())]
    if len(plates) == 2 and len(without_a_side) == 1:
        found = {side: stems or without_a_side for side, stems in found.items()}
    elif without_a_side or any(len(stems) > 1 for stems in found.values()):
        first, *_ = plates
        raise InputError(
            f"{source} does not say which foot bears each of its forces: {listed(list(plates))}. "
            f"Give `feet`, as in `feet: {{right: {quoted(first)}}}`."
        )
    return {side: stems[0] for side, stems in found.items() if stems}
