"""Controllers, traced into a movement's loop."""

import math
from typing import get_args

import numpy as np

from maegeri.compiler.functions import absolute, clamp, flag, maximum, where
from maegeri.compiler.trace import Array, Expr, Scalar
from maegeri.model.sides import SIDES
from maegeri.optimization.reflexes.controller import Phase, Reflex, Reflexes, Thresholds
from maegeri.optimization.reflexes.sensors import on_side
from maegeri.simulation.grid import SAME_INSTANT, check_step_count
from maegeri.simulation.movement import Movement

_PHASES = {name: float(number) for number, name in enumerate(get_args(Phase))}


def control_times(reflexes: Reflexes, duration: float) -> Array:
    check_step_count(duration / reflexes.interval, duration)
    return np.arange(math.ceil(duration / reflexes.interval) + 1, dtype=float) * reflexes.interval


def connect(reflexes: Reflexes, longest: Reflexes, movement: Movement) -> None:
    """Closes the loop. `longest` is the same with plain numbers, and each delay at its upper bound."""
    circuit = _Circuit(movement, reflexes)
    totals: dict[str, Scalar] = {}
    for controller, bounds in zip(reflexes.controllers, longest.controllers, strict=True):
        phases = circuit.phases(controller.thresholds) if any(r.phases for r in controller.reflexes) else {}
        for reflex, bound in zip(controller.reflexes, bounds.reflexes, strict=True):
            for target, side in reflexes.sides_of(reflex, movement.model).items():
                gate = (
                    sum(phases[side][name] for name in dict.fromkeys(reflex.phases)) if reflex.phases else 1.0
                )
                output = gate * circuit.output(reflex, side, bound.delay) / reflexes.strength_of(target)
                for head in reflexes.heads_of(target):
                    totals[head] = totals.get(head, 0.0) + output
    for name, held in movement.feedback.items():
        movement.loop.update(held, where(circuit.acts, totals.get(name, 0.0), held))


def _sign(is_mirrored: bool, side: str) -> float:
    return -1.0 if is_mirrored and side == SIDES[1] else 1.0


class _Circuit:
    """All of its state changes only at the passes at which it `acts`, whatever the step between them."""

    def __init__(self, movement: Movement, reflexes: Reflexes) -> None:
        self._movement = movement
        self._interval = interval = reflexes.interval
        self._sensors = reflexes.sensors(movement.model)
        self._muscles = {*movement.model.muscle_names, *reflexes.groups}
        times = movement.grid.times
        self.acts = np.abs(times - np.round(times / interval) * interval) < 2 * SAME_INSTANT
        self._is_first = times == 0
        self._histories: dict[str, list[Scalar]] = {}

    def output(self, reflex: Reflex, side: str, longest_delay: float) -> Scalar:
        output: Scalar = reflex.constant
        if reflex.sensor is not None:
            name = on_side(reflex.sensor, side, self._sensors)
            excess = (
                _sign(reflex.mirror, side) * self._delayed(name, reflex.delay, longest_delay) - reflex.offset
            )
            of_muscle = name.rpartition(".")[0] in self._muscles
            is_rectified = of_muscle if reflex.rectify is None else reflex.rectify
            output = output + reflex.gain * (maximum(excess, 0.0) if is_rectified else excess)
        silenced: Scalar = float(bool(reflex.unless))
        for condition in reflex.unless:
            value = self._delayed(on_side(condition.sensor, side, self._sensors), reflex.delay, longest_delay)
            value = _sign(condition.mirror, side) * value
            silenced = silenced * (1.0 if condition.above is None else flag(value > condition.above))
            silenced = silenced * (1.0 if condition.below is None else flag(value < condition.below))
        return output * (1.0 - silenced)

    def phases(self, thresholds: Thresholds) -> dict[str, dict[str, Scalar]]:
        """For each side, a flag for each phase of its leg."""
        body, loop = self._movement.body, self._movement.loop
        loaded = {side: flag(body.load(side) > thresholds.load) for side in SIDES}
        ahead = {side: (body.foot(side) - body.hips).dot(body.forward) for side in SIDES}
        early, late, lift_off, swing, landing = _PHASES.values()
        flags = {}
        for side, other in (SIDES, SIDES[::-1]):
            is_loaded, is_behind = loaded[side] > 0.0, ahead[side] < ahead[other]
            relieved = loaded[other] * flag(is_behind) > 0.0
            in_stance = where(relieved, lift_off, where(ahead[side] < thresholds.late_stance, late, early))
            in_air = where(ahead[side] > thresholds.landing, landing, swing)
            from_each = [
                in_stance,
                where(relieved, lift_off, where(ahead[side] < thresholds.lift_off, lift_off, late)),
                where(is_loaded, lift_off, swing),
                where(is_loaded, where(is_behind, swing, early), in_air),  # a scuff is no landing
                where(is_loaded, early, landing),
            ]
            phase, following = loop.carry(0.0), from_each[0]
            for number, option in enumerate(from_each[1:], start=1):
                following = where(phase < number - 0.5, following, option)
            following = where(self._is_first, where(is_loaded, in_stance, in_air), following)
            now = loop.update(phase, where(self.acts, following, phase))
            flags[side] = {name: flag(absolute(now - number) < 0.5) for name, number in _PHASES.items()}
        return flags

    def _delayed(self, sensor: str, delay: Scalar, longest: float) -> Scalar:
        """Between its readings a sensor counts as linear, and before the start as constant."""
        most = round(longest / self._interval, 9)
        back = clamp(delay / self._interval, 0.0, most) if isinstance(delay, Expr) else most
        history = self._history(sensor, math.ceil(most))[: math.ceil(most) + 1]
        return sum(maximum(1.0 - absolute(back - age), 0.0) * value for age, value in enumerate(history))

    def _history(self, sensor: str, length: int) -> list[Scalar]:
        """The sensor now, and at `length` or more earlier actions."""
        loop = self._movement.loop
        if sensor not in self._histories:
            self._histories[sensor] = [self._sensors[sensor](self._movement)]
        history = self._histories[sensor]
        while len(history) <= length:
            kept = loop.carry(0.0)
            loop.update(kept, where(self.acts, history[-1], kept))
            history.append(where(self._is_first, history[0], kept))
        return history
