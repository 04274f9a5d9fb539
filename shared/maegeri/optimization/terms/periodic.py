"""End as the movement began, so that it could be repeated."""

from typing import Literal

import numpy as np

from maegeri.compiler.functions import sqrt, where
from maegeri.compiler.loop import parameter
from maegeri.compiler.trace import Scalar
from maegeri.documents import Location, rejecting, require_known
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.mirroring import Image, coordinate_axes, mirror_images, partners
from maegeri.model.model import Model
from maegeri.model.values import Name, NonNegative
from maegeri.optimization.terms.term import (
    DEGREES_PER_METRE,
    MISS_DEGREES,
    MISS_METRES,
    Achieved,
    Score,
    Term,
)
from maegeri.simulation.movement import Movement

_LEVEL = 0.5  # a slide whose axis rises by less carries the body over the floor


class Periodic(Term):
    """A term for a movement that could be repeated.

    Its value is the RMS difference in degrees between the state at the window's end and that at its start. A
    centimetre counts as a degree.
    """

    kind: Literal["periodic"] = "periodic"
    """`periodic` selects this term."""

    symmetric: bool = False
    """If true, the end should be the mirror image of the start, as after half a stride."""

    speeds: NonNegative = 0.05
    """How much speeds count, in seconds: a difference of speed counts by the way that it goes in this time.
    With 0, speeds are ignored.
    """

    activations: NonNegative = 0
    """How much muscle activations count: the degrees that a whole activation stands for. With 0, they are
    ignored.
    """

    advancing: list[Name] | None = None
    """The coordinates whose values may differ, such as a crank's angle; their speeds still count. By default
    they are those of a free body's place over the floor.
    """

    @property
    def in_words(self) -> str:
        return "symmetric half cycle" if self.symmetric else "periodic cycle"

    def check(self, model: Model, location: Location) -> None:
        for index, name in enumerate(self.advancing or ()):
            require_known((*location, "advancing", index), "coordinate", name, model.coordinate_names)
        with rejecting((*location, "symmetric")):
            self._images(Tree(model))
            self._muscles(model)

    def trace(self, movement: Movement) -> Score:
        # The geometry is taken at the means of any searched numbers, since it decides what is compared.
        tree = (movement.scenario.at_means or movement.scenario).mechanics.tree
        angles, advancing = tree.model.angles(), self._advancing(tree)
        of_angles: list[Scalar] = []
        of_distances: list[Scalar] = []
        others: list[Scalar] = []  # in degrees
        for name, (partner, sign) in self._images(tree).items():
            is_angle = name in angles
            if name not in advancing:
                (of_angles if is_angle else of_distances).append(self._gap(movement, name, partner, sign))
            if self.speeds:
                to_degrees = parameter(self.speeds * (1 if is_angle else DEGREES_PER_METRE))
                others.append(to_degrees * self._gap(movement, f"{name}/speed", f"{partner}/speed", sign))
        for name, partner in self._muscles(tree.model).items():
            gap = self._gap(movement, f"{name}/activation", f"{partner}/activation", 1)
            others.append(parameter(self.activations) * gap)
        gaps = {"cycle_angle_error": of_angles, "cycle_distance_error": of_distances}
        in_degrees = _rms([*of_angles, *(DEGREES_PER_METRE * gap for gap in of_distances), *others])
        return Score(in_degrees, {name: _rms(own) for name, own in gaps.items() if own})

    def shortfall(self, achieved: Achieved) -> str | None:
        degrees = achieved.measures.get("cycle_angle_error", 0.0)
        metres = achieved.measures.get("cycle_distance_error", 0.0)
        off = []
        if degrees > MISS_DEGREES:
            off.append(f"{degrees:.1f}°")
        if metres > MISS_METRES:
            off.append(f"{100 * metres:.1f} cm")
        start = "the mirror image of its start" if self.symmetric else "its start"
        return f"the cycle ends {' and '.join(off)} RMS from {start}" if off else None

    def _gap(self, movement: Movement, at_the_end: str, at_the_start: str, sign: int) -> Scalar:
        """Between two channels."""
        inside = self.inside(movement)
        is_first = inside & (inside.cumsum() == 1)
        kept = movement.loop.carry(0.0)
        first = movement.loop.update(kept, where(is_first, movement.channel(at_the_start), kept))
        return self.reduced(movement, movement.channel(at_the_end), "final") - sign * first

    def _images(self, tree: Tree) -> dict[str, Image]:
        return mirror_images(tree) if self.symmetric else {c.name: Image(c.name, 1) for c in tree.free}

    def _muscles(self, model: Model) -> dict[str, str]:
        names = model.muscle_names if self.activations else []
        return partners(names) if self.symmetric else {name: name for name in names}

    def _advancing(self, tree: Tree) -> set[str]:
        if self.advancing is not None:
            return set(self.advancing)
        slides = tree.model.floating_coordinates() - tree.model.angles()
        return {
            name
            for name, axis in coordinate_axes(tree).items()
            if name in slides and np.abs(axis[1]) < _LEVEL
        }


def _rms(gaps: list[Scalar]) -> Scalar:
    return sqrt(sum(gap * gap for gap in gaps) * (1 / max(len(gaps), 1)))
