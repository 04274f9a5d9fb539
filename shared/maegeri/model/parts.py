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
    path: AnyPath


class MuscleSizes(Document):
    """What muscles of all types have, under the keys of a Hill-type one."""

    max_force: NonNegative
    optimal_fiber_length: Positive
    tendon_slack_length: NonNegative
    pennation: Bounded
    max_contraction_velocity: Positive
    rigid_tendon: bool
    instant_activation: bool


class Unsupported(Document):
    """A part of an imported model that Maegeri cannot compute, and the first thing that it would change."""

    name: Text
    type: Text
    detail: Text = ""  # what about it, if other components of its type are covered
    affects: Effect = "forces"
    sizes: MuscleSizes | None = None  # of a muscle, which a Millard muscle on its idle path can take over


class Note(Document):
    """Something to know of an imported model. It is said whenever what it `affects` is computed."""

    text: Annotated[str, Field(max_length=5000, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
    affects: Effect = "forces"


class Parts(Document):
    """Each is valid in itself. A `Model` is these once they are known to fit together."""

    format: Literal[1] = 1
    name: Text = "model"
    description: Text = ""
    base: Name | None = None  # a model that this one changes; a file has been read by now
    gravity: Point = (0, -9.81, 0)
    coordinates: list[Coordinate] = Field(default=[], max_length=200)
    bodies: list[Body] = Field(min_length=1, max_length=200)
    muscles: list[Muscle] = Field(default=[], max_length=1000)
    markers: list[Marker] = Field(default=[], max_length=1000)
    fiber_types: list[FiberType] = Field(default=[], max_length=50)
    surfaces: list[Surface] = Field(default=[], max_length=500)
    actuators: list[Actuator] = Field(default=[], max_length=200)
    limits: list[Limit] = Field(default=[], max_length=400)
    contacts: list[Contact] = Field(default=[], max_length=200)
    forces: Annotated[list[AnyForce], Field(max_length=1000)] = optional([])
    constraints: Annotated[list[AnyConstraint], Field(max_length=MAX_CONSTRAINTS)] = optional([])
    controllers: Annotated[list[Controller], Field(max_length=100)] = optional([])
    idle_paths: list[IdlePath] = Field(default=[], max_length=1000)
    figure: Figure = Field(default_factory=Figure)
    unsupported: list[Unsupported] = Field(default=[], max_length=5000)
    notes: Annotated[list[Note], Field(max_length=5000)] = optional([])
    steps: dict[Accuracy, Annotated[Number, Field(ge=1e-6, le=0.1)]] = Field(default={})
    origin: Origin | None = Field(default=None, repr=False)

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
