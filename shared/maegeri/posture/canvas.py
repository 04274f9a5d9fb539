"""Shapes in the ground's frame, drawn as SVG from one direction. Lengths are metres, and widths pixels."""

import html
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from maegeri.compiler.trace import Array

_OUTLINE = "#334155"
_PIECES = 4  # of a capsule, so that one limb can pass both before and behind another
_OUTLINE_BEHIND = 0.06  # m; so that an outline parts two limbs, but not the pieces of one
_BARB = 0.2  # of an arrow's length
_LIGHTNESS = (55, 88)  # per cent, of flesh that is far and near
_LIGHTNESS_AT_MIDDLE, _LIGHTNESS_PER_METRE = 72, 40


class View(NamedTuple):
    """Degrees from looking at the right side."""

    yaw: float
    pitch: float


class _Shape(NamedTuple):
    depth: float  # metres towards the viewer
    svg: str


class Drawing(Protocol):
    """What a posture's surroundings and marks are drawn on."""

    def capsule(self, ends: ArrayLike, radius: float, colour: str | None = None) -> None: ...

    def surface(self, corners: Sequence[Array], colour: str, opacity: float) -> None: ...

    def line(self, ends: ArrayLike, colour: str, width: float, is_dashed: bool = False) -> None: ...

    def arrow(self, tail: Array, tip: Array, colour: str) -> None: ...

    def ring(self, point: ArrayLike, colour: str, title: str) -> None: ...

    def label(self, point: ArrayLike, text: str) -> None: ...


class Canvas:
    """The point `middle` is at its origin, and a metre takes `scale` pixels."""

    def __init__(self, middle: Array, scale: float, view: View) -> None:
        yaw = math.radians(view.yaw)
        pitch = math.radians(view.pitch)
        right = np.array([math.cos(yaw), 0, math.sin(yaw)])
        level_towards = np.array([-math.sin(yaw), 0, math.cos(yaw)])
        up = np.array([0.0, 1, 0])
        down = math.sin(pitch) * level_towards - math.cos(pitch) * up
        towards = math.cos(pitch) * level_towards + math.sin(pitch) * up
        self._axes = np.array([right, down, towards])
        self._middle = middle
        self._scale = scale
        self._shapes: list[_Shape] = []

    def svg(self) -> str:
        """From back to front."""
        return "".join(shape.svg for shape in sorted(self._shapes, key=lambda shape: shape.depth))

    def capsule(self, ends: ArrayLike, radius: float, colour: str | None = None) -> None:
        """Without a `colour` it is flesh, which is lighter where it is nearer."""
        start, end = np.asarray(ends)
        width = 2 * radius * self._scale
        for piece in itertools.pairwise(np.linspace(start, end, _PIECES + 1)):
            depth = self._depth(np.mean(piece, axis=0)) + radius
            lightness = np.clip(_LIGHTNESS_AT_MIDDLE + _LIGHTNESS_PER_METRE * depth, *_LIGHTNESS)
            fill = colour or f"hsl(212,35%,{lightness:.0f}%)"
            self._shapes.append(_Shape(depth - _OUTLINE_BEHIND, self._path(piece, _OUTLINE, width + 2)))
            self._shapes.append(_Shape(depth, self._path(piece, fill, width)))

    def surface(self, corners: Sequence[Array], colour: str, opacity: float) -> None:
        """Behind all else. Seen along its plane, it is still a line."""
        points = " ".join(",".join(self._place(corner)) for corner in corners)
        style = f'fill="{colour}" fill-opacity="{opacity}" stroke="{colour}" stroke-width="4"'
        self._shapes.append(_Shape(-math.inf, f'<polygon points="{points}" {style}/>'))

    def line(self, ends: ArrayLike, colour: str, width: float, is_dashed: bool = False) -> None:
        """In front of all else, as are the other marks."""
        self._mark(self._path(ends, colour, width, is_dashed))

    def arrow(self, tail: Array, tip: Array, colour: str) -> None:
        sideways = np.cross(tip - tail, self._axes[2])
        barbs = [tip - _BARB * (tip - tail) + side * _BARB / 2 * sideways for side in (-1, 1)]
        self.line([tail, tip], colour, width=3)
        self.line([barbs[0], tip, barbs[1]], colour, width=3)

    def dot(self, point: ArrayLike, colour: str, title: str) -> None:
        x, y = self._place(point)
        self._mark(
            f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"><title>{html.escape(title)}</title></circle>'
        )

    def ring(self, point: ArrayLike, colour: str, title: str) -> None:
        x, y = self._place(point)
        style = f'fill="{colour}" fill-opacity="0.25" stroke="{colour}" stroke-width="2.5"'
        self._mark(f'<circle cx="{x}" cy="{y}" r="9" {style}><title>{html.escape(title)}</title></circle>')

    def label(self, point: ArrayLike, text: str) -> None:
        """With a white edge, so that it can be read on the body too."""
        x, y = self._place(point)
        style = 'text-anchor="middle" font-size="12" stroke="white" stroke-width="3" paint-order="stroke"'
        self._mark(f'<text x="{x}" y="{y}" dy="0.35em" {style}>{html.escape(text)}</text>')

    def _mark(self, svg: str) -> None:
        self._shapes.append(_Shape(math.inf, svg))

    def _path(self, points: ArrayLike, colour: str, width: float, is_dashed: bool = False) -> str:
        path = "L".join(" ".join(self._place(point)) for point in np.asarray(points))
        dashes = ' stroke-dasharray="4 4"' if is_dashed else ""
        return f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="{width:.1f}"{dashes}/>'

    def _place(self, point: ArrayLike) -> tuple[str, str]:
        """Pixels to the right and down."""
        x, y, _ = self._scale * self._axes @ (np.asarray(point) - self._middle)
        return f"{x:.1f}", f"{y:.1f}"

    def _depth(self, point: Array) -> float:
        return float(self._axes[2] @ (point - self._middle))
