"""What is wrong with a model's curves in time, over the span of one simulation."""

from collections.abc import Iterator

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.errors import Fault, InputError, listed
from maegeri.mechanics.curves import OfOne, function_of
from maegeri.model.curves import TimeCurve
from maegeri.model.elements import PrescribedForce
from maegeri.model.model import Model

_HALVINGS = 30  # of a step, after which a curve that does not jump no longer changes
_LEAST_JUMP = 1e-4  # degrees or metres
_SAMPLES = 2000
_SLACK = 1e-3  # of an excitation, by which a spline may overshoot unnoticed


@np.errstate(all="ignore")
def check_formulas(model: Model, times: Array) -> None:
    """Refuses one that is undefined at any of the `times`, or that makes a coordinate jump between them."""
    for name, curve in _named_curves(model):
        if curve.formula and not (is_defined := np.isfinite(_values(function_of(curve), times))).all():
            _refuse(f"The formula in time of '{name}' is undefined at {times[is_defined.argmin()]:.4g} s.")
    for coordinate in model.coordinates:
        if coordinate.prescribed and coordinate.prescribed.formula:
            factor = model.si_factors()[coordinate.name]
            sizes, when = _jumps(function_of(coordinate.prescribed, factor), times)
            if sizes.max() > _LEAST_JUMP * factor:
                time = when[sizes.argmax()]
                _refuse(f"The formula of '{coordinate.name}' jumps at {time:.4g} s; a coordinate cannot.")


def _refuse(message: str) -> None:
    raise InputError([Fault("model", message)])


def _named_curves(model: Model) -> Iterator[tuple[str, TimeCurve]]:
    yield from ((c.name, c.prescribed) for c in model.coordinates if c.prescribed)
    for controller in model.controllers:
        yield from controller.excitations.items()
    for force in model.forces:
        if isinstance(force, PrescribedForce):
            yield from ((force.name, curve) for curve in force.curves)


def _values(function: OfOne, times: Array) -> Array:
    return np.full(times.shape, function(times), float)


def _jumps(function: OfOne, times: Array) -> tuple[Array, Array]:
    """For each step, the size and time of what is left of its change once that has been narrowed down."""
    before, after = times[:-1], times[1:]
    for _ in range(_HALVINGS):
        middle = (before + after) / 2
        first, between, last = (_values(function, time) for time in (before, middle, after))
        is_early = np.abs(between - first) > np.abs(last - between)
        before, after = np.where(is_early, before, middle), np.where(is_early, middle, after)
    return np.abs(_values(function, after) - _values(function, before)), after


@np.errstate(all="ignore")
def clipped_controls(model: Model, duration: float) -> list[str]:
    """A warning if controllers ask a muscle for what it cannot give."""
    times = np.linspace(0, duration, _SAMPLES)
    clipped = []
    for name in model.muscle_names:
        curves = [c.excitations[name] for c in model.controllers if name in c.excitations]
        total = np.sum([_values(function_of(curve), times) for curve in curves], axis=0)
        if np.min(total) < -_SLACK or np.max(total) > 1 + _SLACK:
            clipped.append(name)
    if not clipped:
        return []
    return [
        f"Controllers excite {listed(clipped)} beyond 0 to 1. Maegeri clips that, which OpenSim may not do."
    ]
