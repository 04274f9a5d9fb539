"""Force plates of the C3D types 1 to 4, from their analog channels.

A plate's own axes follow from its corners: x runs from the second to the first, y from the fourth to the
first, and z into the floor. The calculation is in those axes, and in newtons and metres.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError
from maegeri.formats.c3d.analogs import Analogs
from maegeri.formats.c3d.file import C3dFile

Array = NDArray[np.float64]
LEAST_LOAD = 5.0  # N; under less, a centre of pressure would be noise divided by noise
_FIRM_LOAD = 100.0  # N, under which a plate's centre of pressure can be judged
_OVERHANG = 1.1  # of a plate's half-widths, beyond which a centre of pressure is off it
_LEAST_SIDE = 0.01  # m
_CHANNELS_OF_TYPE = {1: 6, 2: 6, 3: 8, 4: 6}
_METRES_IN = {"mm": 1e-3, "cm": 1e-2, "m": 1.0}
_LENGTH_IN_UNIT = re.compile(r"(?:nt?|newtons?)?[ .*·-]?(mm|cm|m)", re.IGNORECASE)  # as in Nmm and N.m


@dataclass(frozen=True, eq=False, repr=False)
class ForcePlate:
    """What a plate exerts on the subject, in the file's axes. `number` counts from 1.

    `force` (N), `center_of_pressure` (m) and `free_moment` (N m) are (samples, 3), and `corners` (m) are
    (4, 3). Under less than 5 N, the plate's middle stands in for the centre of pressure.
    """

    number: int
    type: int
    corners: Array
    times: Array
    force: Array
    center_of_pressure: Array
    free_moment: Array

    def __repr__(self) -> str:
        peak = np.linalg.norm(self.force, axis=1).max(initial=0)
        return f"<ForcePlate {self.number}: type {self.type}, {len(self.times):,} samples, peak {peak:.0f} N>"


class _Reading(NamedTuple):
    """In the plate's axes, from the middle of its surface."""

    force: Array  # (samples, 3)
    centre: Array  # (samples, 3), of pressure
    twist: Array  # (samples,): the free moment about z


def plates_of(
    file: C3dFile, analogs: Analogs, metres: float, above: Array | None
) -> tuple[list[ForcePlate], list[str]]:
    """Those that can be read, and warnings.

    Its unit is so many `metres`, and `above` a point of the subject.
    """
    plates, warnings = [], []
    for place in range(_plate_count(file)):
        try:
            plate = _Parameters(file, analogs, place, metres).plate()
        except InputError as error:
            warnings.append(f"Plate {place + 1} is left out: {error}")
            continue
        if _pulls_downwards(plate, above):
            plate = replace(plate, force=-plate.force, free_moment=-plate.free_moment)
            warnings.append(
                f"Plate {plate.number} records the force on the floor, so it is reversed to act on the "
                "subject."
            )
        if _is_pressed_beside_itself(plate):
            warnings.append(
                f"Plate {plate.number} cannot be trusted: its centre of pressure lies outside it. Check its "
                "calibration, its origin and the unit of its moments."
            )
        plates.append(plate)
    return plates, warnings


def plate_axes(corners: Array) -> Array:
    """(3, 3): the plate's x, y and z as rows."""
    x = corners[0] - corners[1]
    z = np.cross(x, corners[0] - corners[3])
    axes = np.array([x, np.cross(z, x), z])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))


def _plate_count(file: C3dFile) -> int:
    used = file.numbers("FORCE_PLATFORM:USED")[:1].sum()
    return int(min(used, len(file.numbers("FORCE_PLATFORM:TYPE")))) if used > 0 else 0


class _Parameters:
    """Those of the plate at one `place` in the file's lists. `metres` are in the file's unit of length."""

    def __init__(self, file: C3dFile, analogs: Analogs, place: int, metres: float) -> None:
        self._file = file
        self._analogs = analogs
        self._place = place
        self._metres = metres
        [self._type] = self._own("TYPE", 1)
        if self._type not in _CHANNELS_OF_TYPE:
            raise InputError(f"it is of type {self._type:g}, and Maegeri reads types 1 to 4.")
        self._channels = self._channel_places()

    def plate(self) -> ForcePlate:
        corners = self._metres * self._own("CORNERS", 12).reshape(4, 3)
        if np.linalg.norm(np.cross(corners[0] - corners[1], corners[0] - corners[3])) < _LEAST_SIDE**2:
            raise InputError("its corners span no area, so its place in the lab is unknown.")
        values = self._analogs.values[:, self._channels]
        if not np.isfinite(values).all():
            raise InputError("its channels hold values that are not numbers.")
        readers = {1: self._type_1, 2: self._type_2, 3: self._type_3, 4: self._type_4}
        reading = readers[int(self._type)](values)
        axes = plate_axes(corners)
        return ForcePlate(
            number=self._place + 1,
            type=int(self._type),
            corners=corners,
            times=self._analogs.times,
            force=reading.force @ axes,
            center_of_pressure=corners.mean(axis=0) + reading.centre @ axes,
            free_moment=np.outer(reading.twist, axes[2]),
        )

    def _type_1(self, values: Array) -> _Reading:
        """The channels are Fx, Fy, Fz, Px, Py and Tz."""
        force = values[:, :3]
        in_metres = values[:, 3:] * self._metres_in_units()
        centre = in_metres * [1, 1, 0] * _is_loaded(force)[:, None]
        return _Reading(force, centre, in_metres[:, 2])

    def _type_2(self, values: Array) -> _Reading:
        """The channels are Fx, Fy, Fz, Mx, My and Mz, about the sensors' origin."""
        return self._at_the_surface(values[:, :3], values[:, 3:] * self._metres_in_units())

    def _type_4(self, values: Array) -> _Reading:
        """As type 2, after the calibration matrix. The file holds that column by column."""
        matrix = self._own("CAL_MATRIX", 36).reshape(6, 6).T
        if not matrix.any():
            raise InputError("its calibration matrix is all zeros.")
        calibrated = values @ matrix.T
        return self._at_the_surface(calibrated[:, :3], calibrated[:, 3:] * self._metres)

    def _type_3(self, values: Array) -> _Reading:
        """Kistler's four sensors lie at (±a, ±b), and the surface lies at z from them."""
        fx12, fx34, fy14, fy23, fz1, fz2, fz3, fz4 = values.T
        a, b, z = self._origin()
        a, b = abs(a), abs(b)
        force = np.column_stack([fx12 + fx34, fy14 + fy23, fz1 + fz2 + fz3 + fz4])
        moment = np.column_stack(
            [b * (fz1 + fz2 - fz3 - fz4), a * (fz2 + fz3 - fz1 - fz4), b * (fx34 - fx12) + a * (fy14 - fy23)]
        )
        moment += np.cross(force, [0, 0, z])
        centre = _centre_of_pressure(force, moment)
        return _reading_at(centre - self._error_of_bending(centre), force, moment)

    def _error_of_bending(self, centre: Array) -> Array:
        """(samples, 3), by Kistler's polynomials in the file's unit, if it has them."""
        error = np.zeros_like(centre)
        if len(self._file.numbers("FORCE_PLATFORM:FPCOPPOLY")) >= 12 * (self._place + 1):
            x, y, _ = centre.T / self._metres
            for axis, (along, across) in enumerate([(x, y), (y, x)]):
                cubic, linear = self._own("FPCOPPOLY", 12).reshape(2, 2, 3)[axis]
                a, b = np.polyval(cubic, across**2), np.polyval(linear, across**2)
                error[:, axis] = a * along**3 + b * along
        return self._metres * error

    def _at_the_surface(self, force: Array, about_sensors: Array) -> _Reading:
        moment = about_sensors + np.cross(force, self._origin())
        return _reading_at(_centre_of_pressure(force, moment), force, moment)

    def _origin(self) -> Array:
        """From the sensors to the middle of the surface. Many files hold the opposite, which points down."""
        origin = self._metres * self._own("ORIGIN", 3)
        return -origin if origin[2] > 0 else origin

    def _metres_in_units(self) -> list[float]:
        """Of the last three channels. One that names no length has the file's."""
        units = [_LENGTH_IN_UNIT.fullmatch(self._analogs.units[channel]) for channel in self._channels[3:]]
        return [_METRES_IN[unit[1].lower()] if unit else self._metres for unit in units]

    def _channel_places(self) -> list[int]:
        """Every plate has as many entries as the one with the most channels."""
        plate_count = len(self._file.numbers("FORCE_PLATFORM:TYPE"))
        per_plate = len(self._file.numbers("FORCE_PLATFORM:CHANNEL")) // plate_count
        needed = _CHANNELS_OF_TYPE[int(self._type)]
        numbers = self._own("CHANNEL", per_plate)[:needed]
        if len(numbers) < needed or numbers.min() < 1 or numbers.max() > len(self._analogs.labels):
            named = ", ".join(f"{number:g}" for number in numbers) or "none"
            raise InputError(
                f"it needs {needed} of the file's {len(self._analogs.labels)} analog channels, and names "
                f"{named}."
            )
        return [int(number) - 1 for number in numbers]

    def _own(self, name: str, size: int) -> Array:
        values = self._file.numbers(f"FORCE_PLATFORM:{name}")[self._place * size :][:size]
        if len(values) < size or not np.isfinite(values).all():
            raise InputError(f"the file has no {name} for it.")
        return values


def _is_loaded(force: Array) -> NDArray[np.bool_]:
    return np.abs(force[:, 2]) >= LEAST_LOAD


def _centre_of_pressure(force: Array, moment: Array) -> Array:
    """The point of the surface about which the moment is along z."""
    pressure = np.where(_is_loaded(force), force[:, 2], np.inf)
    return np.column_stack([-moment[:, 1] / pressure, moment[:, 0] / pressure, np.zeros(len(force))])


def _reading_at(centre: Array, force: Array, moment: Array) -> _Reading:
    return _Reading(force, centre, (moment - np.cross(centre, force))[:, 2])


def _pulls_downwards(plate: ForcePlate, above: Array | None) -> bool:
    """Whether its greatest force points away from the subject's side."""
    upwards = -plate_axes(plate.corners)[2]
    if above is not None and (above - plate.corners[0]) @ upwards < 0:
        upwards = -upwards
    pressure = plate.force @ upwards
    return bool(-pressure.min(initial=0) > max(pressure.max(initial=0), _FIRM_LOAD))


def _is_pressed_beside_itself(plate: ForcePlate) -> bool:
    axes = plate_axes(plate.corners)
    middle = plate.corners.mean(axis=0)
    firm = np.abs(plate.force @ axes[2]) > _FIRM_LOAD
    half_widths = np.abs((plate.corners - middle) @ axes[:2].T).max(axis=0)
    is_outside = np.abs((plate.center_of_pressure[firm] - middle) @ axes[:2].T) > _OVERHANG * half_widths
    return bool(firm.any() and is_outside.any(axis=1).mean() > 0.5)
