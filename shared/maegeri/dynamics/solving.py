"""Inverse dynamics of a whole motion, from its poses and loads to its channels and findings."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from maegeri.analysis.poses import poses_from
from maegeri.compiler.trace import Array
from maegeri.dynamics import checks
from maegeri.dynamics.checks import Reserve, Residuals
from maegeri.dynamics.course import Course, course_of
from maegeri.dynamics.kernel import frame_kernel
from maegeri.dynamics.loading import Loading, loading_of
from maegeri.dynamics.muscles import muscle_channels
from maegeri.dynamics.options import Sharing
from maegeri.dynamics.outside import Outside, has_contact_forces
from maegeri.dynamics.skeleton import Skeleton, skeleton_of
from maegeri.errors import InputError
from maegeri.formats.loads import Loads
from maegeri.formats.motion import Motion
from maegeri.formats.table import Table
from maegeri.mechanics.reactions import estimate_warnings
from maegeri.model.model import Model
from maegeri.simulation.thinning import MAX_RECORDED_VALUES

_ROWS_AT_ONCE = 500  # whose matrices stay in the processor's cache
_CHANNELS_PER_PART = 4  # about so many for each coordinate, muscle and body


@dataclass(frozen=True, eq=False)
class Kinetics:
    """`motion` has the columns of `maegeri dynamics`. The gravest of the `warnings` come first."""

    motion: Motion
    loading: Loading
    residuals: Residuals | None
    reserves: list[Reserve]
    warnings: list[str]


def solve_dynamics(
    model: Model, table: Table, loads: Loads | Table | None, lowpass: float | None, sharing: Sharing | None
) -> Kinetics:
    """`table` holds the coordinates.

    `loads` may be a simulated motion. With `sharing`, muscles are solved.
    """
    _check(model, len(table.times), sharing)
    skeleton = skeleton_of(model)
    q, doubts = poses_from(table, skeleton.tree)
    unwrapped = _unwrapped(skeleton, skeleton.with_locked(q, len(table.times)))
    course = course_of(table.times, unwrapped, lowpass, is_exact=has_contact_forces(table, model))
    loading = loading_of(skeleton, table, course, loads, lowpass)

    channels = {"time": table.times} | _coordinates(skeleton, course)
    channels |= _in_batches(skeleton, course, loading.outside, sharing)
    residuals = checks.residuals_of(skeleton, channels, loading.outside)
    reserves = checks.loaded_reserves(skeleton, channels) if sharing else []
    warnings = [
        *([] if lowpass or loading.is_simulated else checks.noise_warnings(table.times, course)),
        *loading.warnings,
        *checks.residual_warnings(residuals, loading.is_simulated),
        *_undefined_warnings(channels, loading),
        *([] if checks.is_gross(residuals) else checks.reserve_warnings(reserves)),
        *_model_warnings(model, sharing),
        *doubts,
    ]
    return Kinetics(Motion.of(model, channels), loading, residuals, reserves, gravest_first(warnings))


def gravest_first(warnings: list[str]) -> list[str]:
    return sorted(warnings, key=lambda warning: not is_grave(warning))


def is_grave(warning: str) -> bool:
    """Whether it says that an answer is wrong or missing, and not only how it may be off."""
    return "cannot be trusted" in warning or "failed, and is left out" in warning


def _check(model: Model, rows: int, sharing: Sharing | None) -> None:
    model.require_freedom()
    if sharing:
        model.require_support("pose", "paths", "forces")
    else:  # muscles of an unknown type play no part in the moments
        others = [part for part in model.unsupported if not part.sizes]
        model.model_copy(update={"unsupported": others}).require_support("pose", "forces")
    parts = len(model.coordinates) + (len(model.inputs) + len(model.bodies) if sharing else 0)
    if rows * parts * _CHANNELS_PER_PART > MAX_RECORDED_VALUES:
        raise InputError(
            f"The answer would pass the limit of {MAX_RECORDED_VALUES:,} values. Use fewer rows."
        )


def _unwrapped(skeleton: Skeleton, q: Array) -> Array:
    """An angle that leaps from 180° to −180° has not turned a whole turn in one row."""
    angles = skeleton.model.angles()
    is_angle = [coordinate.name in angles for coordinate in skeleton.unlocked.tree.free]
    return np.where(is_angle, np.unwrap(q, axis=0), q)


def _coordinates(skeleton: Skeleton, course: Course) -> dict[str, Array]:
    """And then their speeds, in degrees and metres."""
    tree = skeleton.unlocked.tree
    q = list(course.q.T)
    values, speeds = {}, {}
    for name, factor in tree.si_factors.items():
        coordinate = tree.coordinates[name]
        values[name] = np.full(len(course.q), coordinate.value(q) / factor)
        speeds[f"{name}/speed"] = np.full(len(course.q), coordinate.rate(q, list(course.speeds.T)) / factor)
    return values | speeds


def _in_batches(
    skeleton: Skeleton, course: Course, outside: dict[str, Outside], sharing: Sharing | None
) -> dict[str, Array]:
    kernel = frame_kernel(skeleton, tuple(sorted(outside)), sharing)
    names = [coordinate.name for coordinate in skeleton.unlocked.tree.free]
    channels: dict[str, Array] = defaultdict(lambda: np.empty(len(course.q)))
    for start in range(0, len(course.q), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        own_course = Course(*(values[rows] for values in course))
        own_outside = {body: Outside(force[rows], moment[rows]) for body, (force, moment) in outside.items()}
        results = kernel(own_course, own_outside)
        speeds = dict(zip(names, own_course.speeds.T, strict=True))
        in_order = [name for name in skeleton.model.coordinate_names if name in speeds]
        found = {f"{name}/moment": results["moment"][name] for name in in_order}
        found |= {f"{name}/power": results["moment"][name] * speeds[name] for name in in_order}
        found |= {f"{name}/stop_moment": moment for name, moment in results["stop_moment"].items()}
        if sharing:
            found |= muscle_channels(kernel, results, own_course, own_outside)
        for name, values in found.items():
            channels[name][rows] = values
    return dict(channels)


def _undefined_warnings(channels: dict[str, Array], loading: Loading) -> list[str]:
    """Of blanks that no unknown load explains."""
    is_blank = np.isnan(np.array(list(channels.values()))).any(axis=0)
    for force, _ in loading.outside.values():
        is_blank &= ~np.isnan(force[:, 0])
    if not is_blank.any():
        return []
    return [
        f"{is_blank.sum()} rows have blanks, the first at {channels['time'][is_blank.argmax()]:g} s: the "
        "model's equations have no answer in those poses."
    ]


def _model_warnings(model: Model, sharing: Sharing | None) -> list[str]:
    warnings = []
    if model.constraints:
        of_muscles = " The muscles' forces do allow for the loops." if sharing else ""
        warnings.append(
            "The model has closed loops, so many sets of moments explain its motion. These are the ones with "
            f"which the loops bear nothing.{of_muscles}"
        )
    if sharing:
        warnings += estimate_warnings(model, [body.name for body in model.bodies])
    return warnings + model.notes_on("pose", "forces") + (model.notes_on("paths") if sharing else [])
