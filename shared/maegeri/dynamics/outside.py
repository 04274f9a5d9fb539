"""The forces from outside on each body in every row: measured, prescribed, or from the model's contacts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.dynamics.course import filtered
from maegeri.formats.loads import ExternalLoad
from maegeri.formats.table import Table
from maegeri.gait.feet import resampled
from maegeri.ik.fit import stacked
from maegeri.mechanics.force import Force, Instant
from maegeri.mechanics.forces.contact import ContactForce, Touch
from maegeri.mechanics.forces.prescribed import GivenForce
from maegeri.mechanics.loads import AppliedWrench, wrenches_of
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.vectors import Vector
from maegeri.mechanics.whole_body import floor_contacts, soles
from maegeri.model.model import Model
from maegeri.model.skeleton import GROUND


class Outside(NamedTuple):
    """On one body, in the ground's frame. Each is (rows, 3), and NaN where it is unknown."""

    force: Array
    moment: Array  # about the ground's origin


def is_from_outside(force: Force, model: Model) -> bool:
    """The floor's push and forces that are given in time. They are worked out here, and not in the kernel."""
    return isinstance(force, GivenForce) or _is_a_sole(force, model)


def _is_a_sole(force: Force, model: Model) -> bool:
    return isinstance(force, ContactForce) and force.name in floor_contacts(model)


def measured_wrench(load: ExternalLoad, times: Array, pose: Pose, lowpass: float | None) -> AppliedWrench:
    """At the `times` of a `pose`. It is NaN where the load was not recorded."""
    load = load.about_origin()
    parts = filtered(load.times, np.hstack([load.force, load.point, load.torque]), lowpass)
    in_rows = resampled(load.times, parts, times)
    in_rows[is_unrecorded(load, times)] = np.nan
    force, point, torque = (Vector(*part) for part in in_rows.T.reshape(3, 3, -1))
    axes = pose.body(load.force_in).rotation
    return AppliedWrench(
        load.body or GROUND, pose.body(load.point_in).locate(point), axes.times(force), axes.times(torque)
    )


def is_unrecorded(load: ExternalLoad, times: Array) -> np.ndarray:
    """A load of one row is constant, and any other reaches one of its intervals beyond its ends."""
    reach = np.diff(load.times).max() if len(load.times) > 1 else np.inf
    return np.asarray((times < load.times[0] - reach) | (times > load.times[-1] + reach))


def has_contact_forces(table: Table, model: Model) -> bool:
    """Whether it is a simulated motion of this model, with what the floor did to it."""
    names = floor_contacts(model)
    return bool(names) and all(f"contact/{name}/force/y" in table.columns for name in names)


def recorded_contacts(table: Table, model: Model, times: Array, pose: Pose) -> list[ExternalLoad]:
    """A simulated motion's contact forces, each at the point where its sphere touches in the `pose`."""
    loads = []
    for sole in soles(model):
        force = _force_in(table, f"contact/{sole.name}")
        point = stacked(Touch(pose, sole).point, len(times))
        in_rows = resampled(table.times, force, times)
        loads.append(ExternalLoad(sole.name, times, in_rows, point, np.zeros_like(point), sole.body))
    return loads


def recorded_pushes(table: Table, model: Model) -> Iterator[ExternalLoad]:
    """Those of a simulated motion. It does not say where they acted, so they get their default point."""
    for body in model.bodies:
        if f"push/{body.name}/force/y" in table.columns:
            force = _force_in(table, f"push/{body.name}")
            point = np.tile(body.center_of_mass, (len(force), 1))
            torque = np.zeros_like(force)
            yield ExternalLoad("push", table.times, force, point, torque, body.name, point_in=body.name)


def _force_in(table: Table, part: str) -> Array:
    return np.column_stack([table.column(f"{part}/force/{axis}") for axis in "xyz"])


def modelled_wrenches(mechanics: Mechanics, instant: Instant, with_floor: bool) -> Iterator[AppliedWrench]:
    """Those of the model's prescribed forces, and perhaps of its contacts with the floor."""
    for force in mechanics.forces:
        if isinstance(force, GivenForce) or (with_floor and _is_a_sole(force, mechanics.model)):
            yield from wrenches_of(force.act(instant, {}, 0.0).loads)


def summed(wrenches: Iterable[AppliedWrench], rows: int) -> dict[str, Outside]:
    """By body."""
    totals: dict[str, Outside] = {}
    for wrench in wrenches:
        if wrench.body != GROUND:
            force, moment = totals.setdefault(wrench.body, Outside(np.zeros((rows, 3)), np.zeros((rows, 3))))
            force += stacked(wrench.force, rows)
            moment += stacked(wrench.point.cross(wrench.force) + wrench.couple, rows)
    return totals
