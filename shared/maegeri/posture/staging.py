"""A posture as a scene for the viewer, with the same surroundings and marks as its SVG picture."""

from collections.abc import Sequence
from functools import lru_cache

from numpy.typing import ArrayLike

from maegeri.compiler.trace import Array
from maegeri.mechanics.kinematics import Tree
from maegeri.posture import scene as pictured
from maegeri.posture.answer import Posture
from maegeri.posture.mannequin import Mannequin
from maegeri.posture.poser import Poser
from maegeri.posture.request import Goals
from maegeri.report.bodies import BodyShapes
from maegeri.report.scene import Prop, Scene, SceneFloor, rounded


def posture_scene(goals: Goals, posture: Posture, poser: Poser) -> Scene:
    """Of the `posture` that the `poser` has just found."""
    props = _Props()
    pictured.Scene(goals, posture, poser).draw_props_on(props)
    frames = {name: frame[None] for name, frame in poser.frames().items()}
    height = poser.floor()
    return Scene(
        times=[0],
        moment=0,
        bodies=_shapes_of(poser.mannequin).placed(frames),
        floor=None if height is None else SceneFloor([0, height, 0], [0, 1, 0]),
        props=props.drawn,
    )


@lru_cache(maxsize=8)
def _shapes_of(mannequin: Mannequin) -> BodyShapes:
    return BodyShapes(Tree(mannequin.model))


class _Props:
    """A `Drawing` that only notes what is drawn."""

    def __init__(self) -> None:
        self.drawn: list[Prop] = []

    def capsule(self, ends: ArrayLike, radius: float, colour: str | None = None) -> None:
        self.drawn.append(Prop("capsule", rounded(ends), colour or "", radius))

    def surface(self, corners: Sequence[Array], colour: str, opacity: float) -> None:
        self.drawn.append(Prop("surface", rounded(corners), colour, opacity=opacity))

    def line(self, ends: ArrayLike, colour: str, width: float, is_dashed: bool = False) -> None:
        self.drawn.append(Prop("line", rounded(ends), colour))

    def arrow(self, tail: Array, tip: Array, colour: str) -> None:
        self.drawn.append(Prop("arrow", rounded([tail, tip]), colour))

    def ring(self, point: ArrayLike, colour: str, title: str) -> None:
        self.drawn.append(Prop("ring", [rounded(point)], colour, text=title))

    def label(self, point: ArrayLike, text: str) -> None:
        self.drawn.append(Prop("label", [rounded(point)], text=text))
