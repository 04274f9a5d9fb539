"""Springs and ligaments that pull along a path, in SI units."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from maegeri.compiler.functions import clamp, maximum, smooth_step, where
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.curves import function_of
from maegeri.mechanics.force import Action, Force, Instant, Output, Spring, State, force_of
from maegeri.mechanics.forces.elastic import ElasticForce, Strain, tension_and_length
from maegeri.mechanics.forces.outputs import ALONG_A_LINE
from maegeri.mechanics.loads import Load, power_of
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.model.elements import BlankevoortLigament, ClutchedSpring, Ligament, PathSpring
from maegeri.model.model import Model

Part = TypeVar("Part", PathSpring, Ligament, BlankevoortLigament)
_TAUT = 1.2  # times its length at rest, at which any ligament is past its toe
_DAMPER_ONSET = 0.01  # the strain over which a Blankevoort ligament's damper sets in
_LEAST_GRIP = 1.8e-14  # the excitation above which a clutch holds, as in OpenSim


class _PassivePath(ElasticForce, Generic[Part]):
    counts_in_net_force = False  # like a muscle, it only presses segments together
    outputs: ClassVar[Mapping[str, Output]] = ALONG_A_LINE

    def __init__(self, part: Part, model: Model) -> None:
        self.name = part.name
        self.part: Part = part

    @abstractmethod
    def tension(self, length: Scalar, speed: Scalar) -> Scalar: ...

    def strains(self, instant: Instant) -> list[Strain]:
        path = measure_path(instant.pose, self.part.path)
        return [Strain(path, path.length, path.speed(instant.speeds))]

    def resistance(self, place: int, sizes: Sequence[Scalar], rate: Scalar) -> Scalar:
        return self.tension(sizes[0], rate)

    def readings(self, strains: list[Strain], loads: list[Load]) -> dict[str, Scalar]:
        return tension_and_length(strains, loads)

    def taut(self, sizes: list[Scalar]) -> list[Scalar]:
        return [maximum(sizes[0], _TAUT * self.part.rest_length)]


@force_of.register(PathSpring)
class PathSpringForce(_PassivePath[PathSpring]):
    def tension(self, length: Scalar, speed: Scalar) -> Scalar:
        spring = self.part
        stretch = maximum(length - spring.rest_length, 0.0)
        return spring.stiffness * stretch * (1.0 + spring.dissipation * speed)


@force_of.register(Ligament)
class LigamentForce(_PassivePath[Ligament]):
    may_stiffen = True

    def tension(self, length: Scalar, speed: Scalar) -> Scalar:
        ligament = self.part
        share = function_of(ligament.curve)(length / ligament.rest_length)
        return where(length > ligament.rest_length, ligament.force * share, 0.0)


@force_of.register(BlankevoortLigament)
class BlankevoortForce(_PassivePath[BlankevoortLigament]):
    def tension(self, length: Scalar, speed: Scalar) -> Scalar:
        ligament = self.part
        strain = maximum(length / ligament.rest_length - 1.0, 0.0)
        rate = speed / ligament.rest_length
        toe = ligament.transition_strain
        elastic = where(strain < toe, 0.5 * strain * strain / maximum(toe, 1e-12), strain - 0.5 * toe)
        viscous = maximum(rate, 0.0) * smooth_step(strain / _DAMPER_ONSET)
        return ligament.stiffness * elastic + ligament.damping * viscous


@force_of.register(ClutchedSpring)
class ClutchedSpringForce(Force):
    """While its clutch holds, its stretch follows the path's length. Otherwise that dies away."""

    is_excited = True
    counts_in_net_force = False
    outputs: ClassVar[Mapping[str, Output]] = {**ALONG_A_LINE, "stretch": Output("metres")}

    def __init__(self, spring: ClutchedSpring, model: Model) -> None:
        self.name = spring.name
        self.spring = spring

    @staticmethod
    def holds(excitation: Scalar) -> Scalar:
        """A comparison."""
        return excitation > _LEAST_GRIP

    def initial_state(self, instant: Instant, excitation: Scalar) -> State:
        return {"stretch": self.spring.initial_stretch}

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        spring = self.spring
        stretch = state["stretch"]
        path = measure_path(instant.pose, spring.path)
        speed = path.speed(instant.speeds)
        stiffness = clamp(excitation, 0.0, 1.0) * spring.stiffness
        tension = stiffness * stretch * (1.0 + spring.dissipation * speed)
        damping = maximum(stiffness * stretch * spring.dissipation, 0.0)
        loads = [Load(path, -tension, damping, maximum(stiffness, 0.0))]
        power = power_of(loads, instant.speeds)
        outputs = {"force": tension, "length": path.length, "power": power, "stretch": stretch}
        rate = where(self.holds(excitation), speed, -stretch / spring.relaxation_time)
        return Action(loads, outputs, {"stretch": rate})

    def springs(self, pose: Pose) -> list[Spring]:
        return [Spring(self.spring.stiffness, measure_path(pose, self.spring.path).slopes)]
