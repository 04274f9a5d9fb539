"""A model's lists of parts, and what can be told from them."""

import graphlib
import math
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from maegeri.documents import Document, Number, Text, optional
from maegeri.model.constraints import AnyConstraint
from maegeri.model.curves import TimeCurve
from maegeri.model.elements import AlongPath, Controller, PrescribedForce
from maegeri.model.figure import Figure
from maegeri.model.forces import Actuator, AnyForce, Contact, Limit
from maegeri.model.hill import DeGrooteFregly, HillMuscle, Millard, Thelen
from maegeri.model.muscle import FiberType, VirtualMuscle
from maegeri.model.origin import Origin
from maegeri.model.paths import AnyPath, Surface
from maegeri.model.skeleton import GROUND, Body, Coordinate, Marker
from maegeri.model.values import AngleUnit, Bounded, Name, NonNegative, Point, Positive

MAX_CONSTRAINTS = 50
Accuracy = Literal["fast", "standard", "fine"]
Muscle = Annotated[VirtualMuscle | Thelen | Millard | DeGrooteFregly, Field(discriminator="kind")]
Effect = Literal["pose", "paths", "forces"]


class IdlePath(Document):
    """A path that is measured but pulls on nothing, such as that of a muscle that is switched off."""

    name: Name
    """The name under which an analysis reports the path's length and moment arms."""

    path: AnyPath
    """The route from origin to insertion, written like a muscle's."""


class MuscleSizes(Document):
    """The main parameters of a muscle of an unsupported type, under the keys of a Hill-type one."""

    max_force: NonNegative
    """The maximal isometric force, in newtons."""

    optimal_fiber_length: Positive
    """The fibre length at which the active force is greatest, in metres."""

    tendon_slack_length: NonNegative
    """The length at which the tendon begins to bear force, in metres."""

    pennation: Bounded
    """The angle between fibre and tendon at the optimal fibre length, in degrees."""

    max_contraction_velocity: Positive
    """The fibre's maximal shortening velocity, in optimal fibre lengths per second."""

    rigid_tendon: bool
    """Whether the imported model ignores the tendon's compliance."""

    instant_activation: bool
    """Whether the imported model ignores the muscle's activation dynamics."""


class Unsupported(Document):
    """A component of an imported model that Maegeri cannot compute."""

    name: Text
    """The component's name in the OpenSim file. List it under `drop` to go on without it."""

    type: Text
    """The component's class in OpenSim, such as `Schutte1993Muscle_Deprecated`."""

    detail: Text = ""
    """What about it is not supported, if other components of its type are."""

    affects: Effect = "forces"
    """The first thing that it would change: the `pose`, the muscles' `paths` or only the `forces`. Work that
    needs this is refused until the component is dropped.
    """

    sizes: MuscleSizes | None = None
    """For a muscle, the parameters that `as_millard` gives to the Millard muscle that takes its place."""


class Note(Document):
    """Something to know about an imported model, which is repeated as a warning."""

    text: Annotated[str, Field(max_length=5000, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
    """The warning, in words."""

    affects: Effect = "forces"
    """What the note is about: the `pose`, the muscles' `paths` or the `forces`. It is given whenever that is
    computed.
    """


class Parts(Document):
    """Each is valid in itself. A `Model` is these once they are known to fit together."""

    format: Literal[1] = 1
    """The version of the model file's format."""

    name: Text = "model"
    """The model's name, as lists and reports show it."""

    description: Text = ""
    """One line that says what the model is."""

    base: Name | None = None
    """A model that this one changes: a built-in name, or a file beside this one. Parts with the same name are
    merged key by key, and new ones are added.
    """

    gravity: Point = (0, -9.81, 0)
    """The acceleration of gravity as [x, y, z] in m/s², where y is up."""

    coordinates: list[Coordinate] = Field(default=[], max_length=200)
    """The joint angles and distances by which the joints move."""

    bodies: list[Body] = Field(min_length=1, max_length=200)
    """The rigid segments, each with the joint to its parent. They form a tree that starts at `ground`."""

    muscles: list[Muscle] = Field(default=[], max_length=1000)
    """The muscles. Each is a Virtual Muscle, unless its `kind` names a Hill type."""

    markers: list[Marker] = Field(default=[], max_length=1000)
    """Named points on the bodies, for inverse kinematics, objectives and postures."""

    fiber_types: list[FiberType] = Field(default=[], max_length=50)
    """Your own fibre types for Virtual Muscle, beside the built-in `super-slow`, `slow` and `fast`."""

    surfaces: list[Surface] = Field(default=[], max_length=500)
    """The cylinders, spheres, ellipsoids and tori around which paths can wrap."""

    actuators: list[Actuator] = Field(default=[], max_length=200)
    """Motors that each drive one coordinate."""

    limits: list[Limit] = Field(default=[], max_length=400)
    """Springs and dampers that keep coordinates within ranges, as OpenSim's coordinate limit forces do."""

    contacts: list[Contact] = Field(default=[], max_length=200)
    """Spheres on the bodies that press on the floor, another plane or a sphere."""

    forces: Annotated[list[AnyForce], Field(max_length=1000)] = optional([])
    """All other forces: springs, ligaments, bushings, motors, formulas and forces that are given in time."""

    constraints: Annotated[list[AnyConstraint], Field(max_length=MAX_CONSTRAINTS)] = optional([])
    """Closed loops, each of which ties two bodies together or one to the ground."""

    controllers: Annotated[list[Controller], Field(max_length=100)] = optional([])
    """Excitations that are given in time, and are added to those of a table or a search."""

    idle_paths: list[IdlePath] = Field(default=[], max_length=1000)
    """Named paths that pull on nothing, and that only an analysis measures."""

    figure: Figure = Field(default_factory=Figure)
    """The feet, eye, volumes and weights that posture prediction needs."""

    unsupported: list[Unsupported] = Field(default=[], max_length=5000)
    """The components of an imported OpenSim model that Maegeri cannot compute. The import fills this in."""

    notes: Annotated[list[Note], Field(max_length=5000)] = optional([])
    """What to know about an imported model. Each note is repeated as a warning when the model is used."""

    steps: dict[Accuracy, Annotated[Number, Field(ge=1e-6, le=0.1)]] = Field(default={})
    """The longest time step in seconds for any of the accuracies, as in `{standard: 0.001}`. For one that is
    not listed, Maegeri chooses the step.
    """

    origin: Origin | None = Field(default=None, repr=False)
    """The OpenSim file that the model came from, which the import keeps for writing it back."""

    @property
    def coordinate_names(self) -> list[str]:
        return [coordinate.name for coordinate in self.coordinates]

    @property
    def muscle_names(self) -> list[str]:
        return [muscle.name for muscle in self.muscles]

    @property
    def paths(self) -> dict[str, AnyPath]:
        """The muscles' paths, then those of other forces, then the idle ones."""
        paths = {muscle.name: muscle.path for muscle in self.muscles}
        paths |= {force.name: force.path for force in self.forces if isinstance(force, AlongPath)}
        return paths | {idle.name: idle.path for idle in self.idle_paths}

    @property
    def inputs(self) -> dict[str, tuple[float, float]]:
        """The range of each excitation: the muscles', the actuators', and those of other forces."""
        ranges = dict.fromkeys(self.muscle_names, (0.0, 1.0))
        ranges |= {actuator.name: actuator.range for actuator in self.actuators}
        ranges |= {force.name: force.excitation_range for force in self.forces if force.excitation_range}
        return ranges

    @property
    def control_ranges(self) -> dict[str, tuple[float, float]]:
        """The same, as far as a search or a controller may use it."""
        return self.inputs | {m.name: m.control_range for m in self.muscles if isinstance(m, HillMuscle)}

    @property
    def controlled_inputs(self) -> set[str]:
        """Those that the model's own controllers excite."""
        return {name for controller in self.controllers for name in controller.excitations}

    @property
    def time_curves(self) -> list[TimeCurve]:
        """Those of its controllers and of its prescribed forces."""
        curves = [curve for controller in self.controllers for curve in controller.excitations.values()]
        return curves + [
            c for force in self.forces if isinstance(force, PrescribedForce) for c in force.curves
        ]

    def notes_on(self, *computed: Effect) -> list[str]:
        return [note.text for note in self.notes if note.affects in computed]

    def angles(self) -> set[str]:
        """The coordinates that drive a rotation, or only drive one that does. The others are distances."""
        joints = [body.joint for body in self.bodies]
        turning = {name for joint in joints for axis in joint.turns for name in axis.inputs}
        sliding = {name for joint in joints for axis in joint.translations for name in axis.inputs}
        leading = {
            name for c in self.coordinates if c.follows and c.name in turning for name in c.follows.inputs
        }
        plain = turning | (leading - sliding)
        return {c.name for c in self.coordinates if c.unit == "degree" or (not c.unit and c.name in plain)}

    def floating_coordinates(self) -> set[str]:
        """Those of the bodies that move freely over the ground, such as a walker's pelvis."""
        roots = [body.joint for body in self.bodies if body.parent == GROUND]
        floating = [joint for joint in roots if sum(bool(axis.inputs) for axis in joint.translations) > 1]
        return {name for joint in floating for name in joint.coordinates}

    def si_factors(self, angle_unit: AngleUnit = "degree") -> dict[str, float]:
        """For each coordinate, the radians or metres in one of the units that the user writes."""
        angles = self.angles() if angle_unit == "degree" else set()
        return {name: math.pi / 180 if name in angles else 1.0 for name in self.coordinate_names}

    def bodies_from_root(self) -> list[Body]:
        """The bodies, each after its parent."""
        by_name = {body.name: body for body in self.bodies}
        order = graphlib.TopologicalSorter({body.name: [body.parent] for body in self.bodies}).static_order()
        return [by_name[name] for name in order if name != GROUND]

    def with_all_beyond(self, names: Iterable[str]) -> list[str]:
        """These bodies and all that hang from them, each after its parent."""
        found = set(names)
        for body in self.bodies_from_root():
            if body.parent in found:
                found.add(body.name)
        return [body.name for body in self.bodies_from_root() if body.name in found]

    def followers(self) -> list[Coordinate]:
        """The coordinates that follow others, each after its leaders."""
        by_name = {c.name: c for c in self.coordinates if c.follows}
        leaders = {c.name: c.follows.inputs for c in self.coordinates if c.follows}
        return [
            by_name[name] for name in graphlib.TopologicalSorter(leaders).static_order() if name in by_name
        ]
