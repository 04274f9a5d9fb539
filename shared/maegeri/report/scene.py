"""What the viewer draws, as plain data. Lengths are in metres, and y is up.

A track is one point in each of a scene's frames, (frames, 3). It lies in the ground's frame.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

Position = list[float]
Track = list[Position]
_DECIMALS = 4  # a tenth of a millimetre is enough to draw by


@dataclass(frozen=True)
class Solid:
    """The smallest convex shape that holds some spheres. Two spheres make a limb."""

    centres: list[Position]
    """The centres of the spheres, in the frame of the body."""
    radii: list[float]
    """The radius of each sphere."""


@dataclass(frozen=True)
class BoneMesh:
    """A file of OpenSim's Geometry folder, and where it lies in its body."""

    file: str
    """The file's name as the model states it, such as `femur_r.vtp`."""
    scale: list[float]
    """The factors by which the mesh is enlarged along its own x, y and z."""
    position: Position
    """The mesh's origin in the frame of the body."""
    rotation: list[float]
    """How the mesh is turned in the body, as a quaternion x, y, z, w."""


@dataclass(frozen=True)
class SceneBody:
    """A rigid segment, with its shape and its place in each frame."""

    name: str
    """The body's name in the model."""
    solids: list[Solid]
    """Its shape, made from the model's joints, masses and contact spheres."""
    meshes: list[BoneMesh]
    """The bones that an OpenSim model attaches to it."""
    positions: Track
    """Its origin in each frame."""
    rotations: list[list[float]]
    """How it is turned in each frame, as a quaternion x, y, z, w."""


@dataclass(frozen=True)
class SceneMuscle:
    """A muscle, ligament or spring along its path."""

    name: str
    """Its name in the model."""
    line: list[Track]
    """The points of its path, from origin to insertion, each with its position in every frame."""
    activation: list[float]
    """In each frame: a muscle's activation, or any other part's share of its own greatest force."""
    radius: float
    """How thick it is drawn, which grows with a muscle's strength."""


@dataclass(frozen=True)
class SceneMarker:
    """A marker of the model, and where it was measured."""

    name: str
    """Its name in the model."""
    placed: Track
    """Where the model has it in each frame. It is empty for a recorded marker that the model lacks."""
    measured: list[Position | None]
    """Where it was recorded in each frame, with null in a gap. It is empty if there is no recording."""


@dataclass(frozen=True)
class SceneTarget:
    """A sphere at which a point of the body aims."""

    centre: Position
    """The centre of the sphere."""
    radius: float
    """The radius of the sphere."""
    trail: Track
    """The aiming point in each frame."""


@dataclass(frozen=True)
class SceneFloor:
    """The plane on which the body stands."""

    point: Position
    """Any point of the plane."""
    normal: list[float]
    """The direction that points up from it."""


@dataclass(frozen=True)
class Prop:
    """Something that stands still beside the body, such as a seat, a load or a mark on a joint."""

    shape: Literal["capsule", "surface", "line", "arrow", "ring", "label"]
    """What it is drawn as."""
    points: list[Position]
    """A capsule's, line's or arrow's two ends, a surface's corners, or the one place of a ring or label."""
    colour: str = ""
    """A CSS colour."""
    radius: float = 0.0
    """The radius of a capsule."""
    opacity: float = 1.0
    """From 0, which cannot be seen, to 1, which hides what is behind it."""
    text: str = ""
    """What a label says, or what a ring stands for."""


@dataclass(frozen=True)
class Scene:
    """A movement to draw, frame by frame. Lengths are in metres, in the ground's frame unless stated."""

    times: list[float]
    """The time of each frame, in seconds."""
    moment: float
    """The time at which the viewer opens."""
    bodies: list[SceneBody]
    """The segments."""
    bones: list[list[Track]] = field(default_factory=list)
    """The skeleton as lines, for a program that draws no solids. Each is its two ends in every frame."""
    rods: list[list[Track]] = field(default_factory=list)
    """The rods that close loops, each as its two ends in every frame."""
    muscles: list[SceneMuscle] = field(default_factory=list)
    """The muscles. A long movement of a large model has none, and its `note` says so."""
    markers: list[SceneMarker] = field(default_factory=list)
    """The markers of a fit, or of a model that is being set up."""
    targets: list[SceneTarget] = field(default_factory=list)
    """What the objective aims at."""
    forces: list[list[Track]] = field(default_factory=list)
    """Arrows for ground forces and pushes, each as its tail and its tip in every frame."""
    floor: SceneFloor | None = None
    """The floor, if the body can touch one."""
    plates: list[list[Position]] = field(default_factory=list)
    """The corners of each force plate."""
    props: list[Prop] = field(default_factory=list)
    """The supports, obstacles, loads and marks of a posture."""
    follow: Track | None = None
    """The point for a camera to follow, if the body can travel."""
    yaw: float = 0.0
    """The heading of the movement, in radians from x towards z."""
    note: str = ""
    """What has been left out, if anything."""


def rounded(values: ArrayLike) -> Any:
    """As nested lists. What is not a number becomes 0."""
    return np.round(np.nan_to_num(values), _DECIMALS).tolist()
