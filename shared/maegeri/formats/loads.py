"""Measured forces on a body, from force plates or from a table of OpenSim's kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError, listed, unknown
from maegeri.formats.c3d.plates import ForcePlate, plate_axes
from maegeri.formats.captures import Capture
from maegeri.formats.markers import turn_of
from maegeri.formats.table import Table
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND

Array = NDArray[np.float64]
# What a heading may call each part of a load. A torque's or a point's heading often says `force` too.
_PART_WORDS = {
    "point": {"p", "cop", "point", "center", "centre", "of", "pressure"},
    "torque": {"m", "t", "torque", "moment"},
    "force": {"v", "f", "force", "grf"},
}
_AXIS = re.compile(r"(?P<stem>.*)(?P<axis>[xyz])(?: *[(\[](?P<unit>[^)\]]*)[)\]])?", re.IGNORECASE)
_SI_IN_UNIT = {"": 1.0, "-": 1.0, "n": 1.0, "m": 1.0, "nm": 1.0, "mm": 1e-3, "nmm": 1e-3}
# An empty plate reads within this of its least force, which is itself below the largest likely offset.
_IDLE_SPREAD, _LARGEST_OFFSET = 10.0, 60.0  # N
_LEAST_IDLE_SHARE = 0.1  # of the samples
_NOTICEABLE_OFFSET = 5.0  # N
_UNLOADED = 50.0  # N, the highest usual threshold below which a centre of pressure is left blank


@dataclass(frozen=True, eq=False)
class ExternalLoad:
    """A `force` (N) at a `point` (m), and a `torque` (N m), each (samples, 3).

    The force and the torque are in the axes of `force_in`, and the point is in the frame of `point_in`.
    Without a `body`, it acts on whichever foot stands on it. A plate's `corners` are (4, 3).
    """

    name: str
    times: Array
    force: Array
    point: Array
    torque: Array
    body: str | None = None
    force_in: str = GROUND
    point_in: str = GROUND
    corners: Array | None = None

    def about_origin(self) -> "ExternalLoad":
        """The same, with its point at the origin if it can be. A point jumps, but this can be filtered."""
        if self.force_in != self.point_in:
            return self
        torque = self.torque + np.cross(self.point, self.force)
        return replace(self, point=np.zeros_like(self.point), torque=torque)

    def times_by(self, share: Array) -> "ExternalLoad":
        """With a `share` (samples,) of its force and torque."""
        return replace(self, force=share[:, None] * self.force, torque=share[:, None] * self.torque)


@dataclass(frozen=True, eq=False)
class Loads:
    """All that one `source` has measured, with y up."""

    source: str
    items: list[ExternalLoad]
    warnings: list[str] = field(default_factory=list)

    def check_bodies(self, model: Model) -> None:
        known = [GROUND, *(body.name for body in model.bodies)]
        for load in self.items:
            for name in (load.body or GROUND, load.force_in, load.point_in):
                if name not in known:
                    raise InputError(f"{self.source}: the force {load.name}: {unknown('body', name, known)}")


def up_axis_of(plates: Sequence[ForcePlate]) -> str | None:
    """The lab's axis, such as `z`, along which its plates press on the subject."""
    if not plates:
        return None
    upwards = sum((plate.force.sum(axis=0) for plate in plates), np.zeros(3))
    normal = -plate_axes(plates[0].corners)[2]
    axis = int(np.abs(normal).argmax())
    is_loaded = any(np.abs(plate.force).max(initial=0) > _LARGEST_OFFSET for plate in plates)
    return ("-" if (upwards if is_loaded else normal)[axis] < 0 else "") + "xyz"[axis]


def loads_of_plates(capture: Capture, up: str | None = None) -> Loads:
    """Turned so that `up` becomes y, as markers are, and less what each plate reads while it is empty."""
    turn = turn_of(up or up_axis_of(capture.plates) or "y").T
    loads = Loads(capture.name, [], list(capture.warnings))
    for plate in capture.plates:
        load = ExternalLoad(
            name=f"plate {plate.number}",
            times=plate.times,
            force=plate.force @ turn,
            point=plate.center_of_pressure @ turn,
            torque=plate.free_moment @ turn,
            corners=plate.corners @ turn,
        )
        zeroed = _zeroed(load)
        offset = np.linalg.norm(load.force - zeroed.force, axis=1).max(initial=0)
        if offset > _NOTICEABLE_OFFSET:
            loads.warnings.append(
                f"{capture.name}: Plate {plate.number} reads {offset:.0f} N while it is empty. That is "
                "taken off."
            )
        loads.items.append(zeroed)
    return loads


def at_centre_of_pressure(load: ExternalLoad, height: Array | float) -> ExternalLoad:
    """A load in the ground's frame, at the point of a level floor about which its torque is upright."""
    force = load.force
    moment = load.about_origin().torque
    pressure = np.where(np.abs(force[:, 1]) > 1, force[:, 1], np.inf)
    x = (moment[:, 2] + height * force[:, 0]) / pressure
    z = (height * force[:, 2] - moment[:, 0]) / pressure
    point = np.column_stack([x, np.broadcast_to(height, len(x)), z])
    return replace(load, point=point, torque=moment - np.cross(point, force))


def _zeroed(load: ExternalLoad) -> ExternalLoad:
    vertical = load.force[:, 1]
    if not len(vertical) or abs(least := np.quantile(vertical, _LEAST_IDLE_SHARE / 2)) > _LARGEST_OFFSET:
        return load
    idle = vertical < least + _IDLE_SPREAD
    if idle.mean() < _LEAST_IDLE_SHARE or not load.force[idle].any():
        return load
    wrench = load.about_origin()
    force = wrench.force - np.median(wrench.force[idle], axis=0)
    torque = wrench.torque - np.median(wrench.torque[idle], axis=0)
    return at_centre_of_pressure(replace(wrench, force=force, torque=torque), load.point[:, 1])


def loads_in_table(table: Table) -> Loads:
    """Each force whose columns come with those of a point, as `ground_force_r_vx` and `_px` do."""
    found: dict[tuple[str, ...], dict[str, dict[str, str]]] = {}
    for heading in table.headings:
        if named := _AXIS.fullmatch(heading):
            words = re.findall(r"[a-z]+|\d+", named["stem"].lower())
            part = next((part for part, own in _PART_WORDS.items() if own & set(words)), None)
            whose = tuple(word for word in words if not any(word in own for own in _PART_WORDS.values()))
            if part:
                found.setdefault(whose, {}).setdefault(part, {})[named["axis"].lower()] = heading

    loads = Loads(table.source, [], list(table.warnings))
    for whose, parts in found.items():
        if "force" in parts and "point" in parts:
            force = _vectors(table, parts["force"])
            point = _vectors(table, parts["point"], force)
            torque = _vectors(table, parts.get("torque", {}), force)
            loads.items.append(ExternalLoad(" ".join(whose) or "force", table.times, force, point, torque))
    if not loads.items:
        raise InputError(
            f"{table.source} has no force with a point, such as ground_force_r_vy with ground_force_r_px. It "
            f"has {listed(table.headings)}. An ExternalLoads file can name other columns."
        )
    unplaced = [parts["force"] for parts in found.values() if "force" in parts and "point" not in parts]
    if pointless := [min(headings.values()) for headings in unplaced]:
        loads.warnings.append(
            f"{table.source}: These forces have no point, and are left out: {listed(pointless)}."
        )
    return loads


def load_column(table: Table, heading: str, force: Array | None = None) -> Array:
    """A point or a torque may be NaN where its `force` (rows, 3) is next to nothing, as OpenSim writes it."""
    values = table.with_gaps.get(heading)
    if values is None or force is None:
        return table.column(heading)
    is_known = ~np.isnan(values)
    if (np.linalg.norm(force[~is_known], axis=1) > _UNLOADED).any():
        return table.column(heading)  # which refuses it
    if not is_known.any():
        return np.zeros(len(values))
    return np.asarray(np.interp(table.times, table.times[is_known], values[is_known]))


def _vectors(table: Table, headings: dict[str, str], force: Array | None = None) -> Array:
    """(rows, 3) in SI units, from the headings by axis. An axis without one is zero."""
    vectors = np.zeros((len(table.times), 3))
    for axis, heading in headings.items():
        named = _AXIS.fullmatch(heading)
        unit = (named and named["unit"]) or table.units.get(heading, "")
        factor = _SI_IN_UNIT.get(re.sub(r"[ .*·]", "", unit.lower()))
        if factor is None:
            raise InputError(f"{table.source}: The column '{heading}' should be in N, m, mm, Nm or Nmm.")
        vectors[:, "xyz".index(axis)] = factor * load_column(table, heading, force)
    return vectors
