"""A posture as an SVG picture: from the side, from the front, and from in between."""

import html
import itertools
import math
from collections.abc import Sequence

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.model.figure import Capsule
from maegeri.posture import request
from maegeri.posture.answer import Posture

_VIEWS = {"From the right": (0, 0), "From the front right": (-50, 12), "From the front": (-90, 0)}
_PANEL, _MARGIN = 420, 0.12  # pixels; metres
_PIECES = 4  # of a capsule, so that one limb can pass both before and behind another
_HIT, _MISS, _OBSTACLE = "#16a34a", "#dc2626", "#f59e0b"


def posture_svg(
    goals: request.Goals, posture: Posture, flesh: Sequence[Capsule], eye: list[list[float]] | None
) -> str:
    """`flesh` and `eye` are in the ground's frame."""
    solids = [(np.array(capsule.ends), capsule.radius, "") for capsule in flesh]
    for obstacle in goals.obstacles:
        if not isinstance(obstacle, request.Plane):
            ends = (obstacle.center,) * 2 if isinstance(obstacle, request.Sphere) else obstacle.ends
            solids.append((np.array(ends), obstacle.radius, _OBSTACLE))
    if eye:  # a nose, to show which way the head faces
        solids.append((np.array([eye[0], np.add(eye[0], 0.012 * np.array(eye[1]))]), 0.014, ""))
    shown = [ends + sign * radius for ends, radius, _ in solids for sign in (-1, 1)]
    everywhere = np.vstack(
        [*shown, *(effector.target for effector in goals.effectors), np.zeros((0 if shown else 1, 3))]
    )
    middle, size = (everywhere.min(axis=0) + everywhere.max(axis=0)) / 2, np.ptp(everywhere, axis=0).max()
    panels = [
        f'<g transform="translate({(place + 0.5) * _PANEL} {_PANEL / 2})">'
        + _View(middle, _PANEL / (size + 2 * _MARGIN), *angles).draw(goals, posture, solids, eye)
        + f'<text y="{_PANEL / 2 + 14}" text-anchor="middle" fill="#475569">{title}</text></g>'
        for place, (title, angles) in enumerate(_VIEWS.items())
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {len(_VIEWS) * _PANEL} {_PANEL + 24}" '
        'font-family="sans-serif" font-size="14" stroke-linecap="round">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(panels)}</svg>\n'
    )


class _View:
    def __init__(self, middle: Array, scale: float, yaw: float, pitch: float) -> None:
        (cy, sy), (cp, sp) = ((math.cos(math.radians(a)), math.sin(math.radians(a))) for a in (yaw, pitch))
        right, toward = np.array([cy, 0, sy]), np.array([-sy, 0, cy])
        up = np.array([0.0, 1, 0])
        self._axes, self._middle = np.array([right, sp * toward - cp * up, cp * toward + sp * up]), middle
        self._scale = scale

    def draw(
        self,
        goals: request.Goals,
        posture: Posture,
        solids: list[tuple[Array, float, str]],
        eye: list[list[float]] | None,
    ) -> str:
        """Back to front. A limb's dark edge goes in just behind it, so that it parts limbs but not pieces."""
        layers = []
        for ends, radius, colour in solids:
            points = np.linspace(ends[0], ends[1], _PIECES + 1)
            for piece in itertools.pairwise(points):
                depth = float(self._project(np.mean(piece, axis=0))[2] / self._scale + radius)
                light = np.clip(72 + 40 * depth, 55, 88)
                layers.append((depth - 0.06, self._line(piece, "#334155", 2 * radius * self._scale + 2)))
                layers.append(
                    (
                        depth,
                        self._line(piece, colour or f"hsl(212,35%,{light:.0f}%)", 2 * radius * self._scale),
                    )
                )
        marks = [self._plane(o) for o in goals.obstacles if isinstance(o, request.Plane)]
        marks += [line for _, line in sorted(layers, key=lambda layer: layer[0])]
        if eye and goals.look_at:
            marks.append(self._line((eye[0], goals.look_at), "#2563eb", 1.5, dashed=True))
        for asked, effector in zip(goals.effectors, posture.effectors, strict=True):
            colour = _HIT if effector.reached else _MISS
            line = self._line((effector.position, asked.target), colour, 1.5, dashed=True)
            dot = self._line((asked.target, asked.target), colour, 9)
            marks.append(f"<g><title>{html.escape(effector.name)}</title>{line}{dot}</g>")
        return "".join(marks)

    def _plane(self, plane: request.Plane) -> str:
        """A square metre of it, where it is nearest to the body."""
        normal, *sides = np.linalg.svd([plane.normal])[2]
        centre = self._middle - normal * (normal @ (self._middle - plane.point))
        corners = [
            centre + (a * sides[0] + b * sides[1]) / 2 for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))
        ]
        points = " ".join("{:.1f},{:.1f}".format(*self._project(corner)[:2]) for corner in corners)
        return f'<polygon points="{points}" fill="{_OBSTACLE}" fill-opacity="0.2" stroke="{_OBSTACLE}"/>'

    def _line(
        self, ends: Sequence[Sequence[float] | Array], colour: str, width: float, dashed: bool = False
    ) -> str:
        path = "L".join("{:.1f} {:.1f}".format(*self._project(np.array(end))[:2]) for end in ends)
        dashes = ' stroke-dasharray="4 4"' * dashed
        return f'<path d="M{path}" stroke="{colour}" stroke-width="{width:.1f}"{dashes}/>'

    def _project(self, point: Array) -> Array:
        """Pixels to the right, down and towards the viewer."""
        return np.asarray(self._scale * self._axes @ (point - self._middle))
