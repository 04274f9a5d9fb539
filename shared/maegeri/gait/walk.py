"""A walk or a run as a gait lab records it, wherever it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from maegeri.compiler.trace import Array

ANGLES, MOMENTS, POWERS, FORCES = "degrees", "N m/kg", "W/kg", "body weights"


class Quantity(NamedTuple):
    """A curve of a gait report. Its `title` says which way is positive, as clinics have it."""

    name: str
    title: str
    unit: str


QUANTITIES = {
    quantity.name: quantity
    for quantity in (
        Quantity("hip_flexion", "Hip flexion", ANGLES),
        Quantity("knee_flexion", "Knee flexion", ANGLES),
        Quantity("ankle_dorsiflexion", "Ankle dorsiflexion", ANGLES),
        Quantity("hip_moment", "Hip extensor moment", MOMENTS),
        Quantity("knee_moment", "Knee extensor moment", MOMENTS),
        Quantity("ankle_moment", "Ankle plantarflexor moment", MOMENTS),
        Quantity("hip_power", "Hip power", POWERS),
        Quantity("knee_power", "Knee power", POWERS),
        Quantity("ankle_power", "Ankle power", POWERS),
        Quantity("vertical_force", "Vertical ground force", FORCES),
        Quantity("forward_force", "Forward ground force", FORCES),
        Quantity("pelvic_tilt", "Pelvic tilt, forward", ANGLES),
        Quantity("pelvic_obliquity", "Pelvic obliquity, up", ANGLES),
        Quantity("pelvic_rotation", "Pelvic rotation, forward", ANGLES),
        Quantity("medial_force", "Medial ground force", FORCES),
        Quantity("hip_adduction", "Hip adduction", ANGLES),
        Quantity("hip_rotation", "Hip internal rotation", ANGLES),
        Quantity("hip_abductor_moment", "Hip abductor moment", MOMENTS),
    )
}


@dataclass(frozen=True)
class Leg:
    foot: Array  # (rows, 3), in metres
    curves: Mapping[str, Array]  # each (rows,): `vertical_force`, and any other of the `QUANTITIES`


@dataclass(frozen=True)
class Walk:
    times: Array  # (rows,), in seconds and evenly spaced
    centre: Array  # (rows, 3), of the body's mass or else of its pelvis, in metres
    up: Array  # (3,), square to the floor
    legs: Mapping[str, Leg]  # by side
