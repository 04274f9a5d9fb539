"""A Hill-type muscle at one instant. docs/explanation/physics.md has the equations.

Forces are in maximal forces and lengths in optimal fibre lengths, unless they are said to be in newtons or
metres. x is the fibre's length along the tendon, and V its rate. The fibre's own length is l = √(x² +
width²), and its velocity v = V·cos α is in maximal contraction velocities.
"""

from functools import cached_property
from typing import NamedTuple

from maegeri.compiler.functions import absolute, clamp, flag, maximum, sqrt, where
from maegeri.compiler.subroutine import Subroutine
from maegeri.compiler.trace import Scalar
from maegeri.mechanics.force import Action, Instant, Spring, State, force_of
from maegeri.mechanics.muscles.degroote_fregly import DeGrooteFreglyLaw
from maegeri.mechanics.muscles.law import Law
from maegeri.mechanics.muscles.millard import MillardLaw
from maegeri.mechanics.muscles.muscle import FiberForces, MuscleForce, MuscleReading, Strength, pull
from maegeri.mechanics.muscles.thelen import ThelenLaw
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.pose import Pose
from maegeri.model.hill import DeGrooteFregly, HillMuscle, Millard, Thelen
from maegeri.model.model import Model

NEARLY_STILL = 0.003
"""The least v by which the force-velocity curve is divided; single precision would lose its digits."""
LEAST_DAMPING = 1e-6
"""Added to the fibre's, so that one with no active force and no damping still has a velocity."""
_LENGTH_BISECTIONS = 26  # as far as single precision goes
_VELOCITY_BISECTIONS = 52  # as far as double precision goes
_LEAST_COSINE = 1e-3  # of the pennation angle, which is divided by
_FASTEST = 100.0  # the v beyond which no balance is looked for
_FIBER_STIFFNESS = 4.0  # maximal forces per optimal length, on the steep parts of the force-length curves
_TENDON_STIFFNESS = 1.7  # of a taut tendon, against the chord from slack to the maximal force


class RigidPull(NamedTuple):
    fiber_length: Scalar  # m
    force: Scalar  # N
    damping: Scalar  # N s/m
    fiber_speed: Scalar  # m/s


class _ElasticPull(NamedTuple):
    fiber_length: Scalar  # m
    force: Scalar  # N
    rate: Scalar  # V


@force_of.register(HillMuscle)
class HillForce(MuscleForce):
    """Its state is its `activation`, unless that is instant, and with an elastic tendon the `length` x."""

    muscle: Thelen | Millard | DeGrooteFregly

    def __init__(self, muscle: Thelen | Millard | DeGrooteFregly, model: Model) -> None:
        self.name = muscle.name
        self.muscle = muscle
        self.max_velocity = muscle.max_contraction_velocity

    @cached_property
    def law(self) -> Law:
        if isinstance(self.muscle, Thelen):
            return ThelenLaw.of(self.muscle)
        if isinstance(self.muscle, Millard):
            return MillardLaw.of(self.muscle)
        return DeGrooteFreglyLaw.of(self.muscle)

    @property
    def default_activation(self) -> Scalar:
        return maximum(self.muscle.default_activation, self.muscle.min_activation)

    def initial_state(self, instant: Instant, excitation: Scalar) -> State:
        state = {}
        if not self.muscle.instant_activation:
            state["activation"] = self.default_activation
        if not self.muscle.rigid_tendon:
            path = measure_path(instant.pose, self.muscle.path).length * self.law.per_optimal_length
            [state["length"]] = balanced_length(self.law, path, self._activation(state, excitation))
        return state

    def act(self, instant: Instant, state: State, excitation: Scalar) -> Action:
        law = self.law
        path = measure_path(instant.pose, self.muscle.path)
        activation = self._activation(state, excitation)
        rates = {}
        if not self.muscle.instant_activation:
            per_time_constant = law.activation_rate(clamp(activation, 0.0, 1.0), excitation)
            rates["activation"] = (excitation - activation) * per_time_constant
        if self.muscle.rigid_tendon:
            rigid = RigidPull(*_rigid_routine(law, activation, path.length, path.speed(instant.speeds)))
            reading = MuscleReading(activation, rigid.fiber_length, rigid.force, rigid.fiber_speed)
            return pull(path, reading, rigid.damping, rates)
        elastic = _ElasticPull(*_elastic_routine(law, activation, path.length, state["length"]))
        rates["length"] = elastic.rate
        speed = self.fiber_speed(elastic.fiber_length, elastic.rate)
        return pull(path, MuscleReading(activation, elastic.fiber_length, elastic.force, speed), rates=rates)

    def fiber_speed(self, fiber_length: Scalar, rate: Scalar) -> Scalar:
        """Metres per second, of a fibre of this length in metres whose x changes at the `rate` V."""
        return self.law.optimal_length * rate * self._cos_pennation(fiber_length)

    def fiber_forces(self, reading: MuscleReading) -> FiberForces:
        law = self.law
        total = reading.tendon_force / self._cos_pennation(reading.fiber_length)
        [elastic] = _passive_routine(law, reading.fiber_length * law.per_optimal_length)
        viscous = law.damping * law.per_optimal_length / law.max_velocity * reading.fiber_speed
        return FiberForces(total, total - law.max_force * (elastic + viscous))

    def strength(self, path_length: Scalar, path_speed: Scalar) -> Strength:
        return Strength(*_strength_routine(self.law, path_length, path_speed))

    def force_length(self, fiber_length: Scalar) -> Scalar:
        [factor] = _active_routine(self.law, fiber_length * self.law.per_optimal_length)
        return factor

    def springs(self, pose: Pose) -> list[Spring]:
        muscle = self.muscle
        if muscle.rigid_tendon:
            stiffness = _FIBER_STIFFNESS * muscle.max_force / muscle.optimal_fiber_length
        else:
            strain = muscle.tendon_curve.strain if isinstance(muscle, Millard) else muscle.tendon_strain
            stiffness = _TENDON_STIFFNESS * muscle.max_force / (strain * muscle.tendon_slack_length)
        return [Spring(stiffness, measure_path(pose, muscle.path).slopes)]

    def _cos_pennation(self, fiber_length: Scalar) -> Scalar:
        length = fiber_length * self.law.per_optimal_length
        return sqrt(maximum(1.0 - self.law.square_width / (length * length), _LEAST_COSINE**2))

    def _activation(self, state: State, excitation: Scalar) -> Scalar:
        """As in OpenSim, the state itself may sink below the least activation."""
        drive = excitation if self.muscle.instant_activation else state["activation"]
        return maximum(drive, self.law.min_activation)


def rigid_pull(law: Law, activation: Scalar, path_length: Scalar, path_speed: Scalar) -> RigidPull:
    """Of a muscle whose tendon keeps its slack length, on a path in metres and metres per second."""
    x = path_length * law.per_optimal_length - law.slack_length
    is_taut: Scalar = 1.0
    if law.only_pulls:
        is_taut = flag(x > law.shortest)
        x = maximum(x, law.shortest)
    length = sqrt(x * x + law.square_width + 1e-20)
    cos_pennation = x / length
    v_per_path_speed = cos_pennation * law.per_optimal_length / law.max_velocity
    v = path_speed * v_per_path_speed

    isometric = activation * law.active(length)
    # The chord of the force-velocity curve serves as the damping. Unlike its slope, it never lets v overshoot
    # zero.
    chord_end = where(absolute(v) < NEARLY_STILL, where(v < 0.0, -NEARLY_STILL, NEARLY_STILL), v)
    resistance = isometric * law.velocity_gain(chord_end, activation) / chord_end + law.damping
    fiber = isometric + law.passive(length) + resistance * v
    newtons = law.max_force * cos_pennation * is_taut
    if law.only_pulls:
        fiber = maximum(fiber, 0.0)
    force = newtons * fiber
    damping = newtons * resistance * v_per_path_speed
    return RigidPull(law.optimal_length * length, force, damping, path_speed * cos_pennation * is_taut)


def _strength(law: Law, path_length: Scalar, path_speed: Scalar) -> Strength:
    x = path_length * law.per_optimal_length - law.slack_length
    newtons = law.max_force * flag(x > law.shortest)
    x = maximum(x, law.shortest)
    length = law.fiber_length(x)
    cos_pennation = x / length
    v = path_speed * cos_pennation * law.per_optimal_length / law.max_velocity
    active = law.active(length) * maximum(1.0 + law.velocity_gain(v, 1.0), 0.0)
    return Strength(newtons * active, newtons * law.passive(length) * cos_pennation, cos_pennation)


def _elastic_pull(law: Law, activation: Scalar, path_length: Scalar, x: Scalar) -> _ElasticPull:
    """Of a muscle whose fibre reaches x along a path in metres."""
    x = maximum(x, law.shortest)
    tendon = law.tendon(law.tendon_strain(path_length * law.per_optimal_length, x))
    rate = _balancing_rate(law, activation, x, tendon)
    return _ElasticPull(law.optimal_length * law.fiber_length(x), law.max_force * tendon, rate)


# Compiled code can read a curve's table only inside a subroutine.
_rigid_routine = Subroutine(rigid_pull)
_strength_routine = Subroutine(_strength)
_elastic_routine = Subroutine(_elastic_pull)
_passive_routine = Subroutine(lambda law, length: [law.passive(length)])
_active_routine = Subroutine(lambda law, length: [law.active(length)])


@Subroutine
def balanced_length(law: Law, path: Scalar, activation: Scalar) -> list[Scalar]:
    """The x at which a still fibre balances the tendon, by bisection."""
    x = law.shortest
    width = maximum(path - law.slack_length - law.shortest, 0.0)
    for _ in range(_LENGTH_BISECTIONS):
        x, width = _bisect_length(law, path, activation, x, width)
    return [x]


@Subroutine
def _bisect_length(law: Law, path: Scalar, activation: Scalar, low: Scalar, width: Scalar) -> list[Scalar]:
    """The lower end and the width of the half of an interval of x that holds the balance."""
    x = low + 0.5 * width
    length = law.fiber_length(x)
    fiber = activation * law.active(length) + law.passive(length)
    too_short = law.tendon(law.tendon_strain(path, x)) * length > fiber * x
    return [where(too_short, x, low), 0.5 * width]


def _balancing_rate(law: Law, activation: Scalar, x: Scalar, tendon: Scalar) -> Scalar:
    """The V at which the fibre balances the `tendon`. Its force rises with v, so bisection finds it."""
    length = law.fiber_length(x)
    sec_pennation = length / x
    isometric = activation * law.active(length)
    surplus = tendon * sec_pennation - law.passive(length) - isometric
    v: Scalar = -_FASTEST
    width: Scalar = 2 * _FASTEST
    for _ in range(_VELOCITY_BISECTIONS):
        v, width = _bisect_velocity(law, activation, isometric, surplus, v, width)
    rate = v * law.max_velocity * sec_pennation
    return where(x > law.shortest, rate, maximum(rate, 0.0))


@Subroutine
def _bisect_velocity(
    law: Law, activation: Scalar, isometric: Scalar, surplus: Scalar, low: Scalar, width: Scalar
) -> list[Scalar]:
    v = low + 0.5 * width
    too_slow = isometric * law.velocity_gain(v, activation) + (law.damping + LEAST_DAMPING) * v < surplus
    return [where(too_slow, v, low), 0.5 * width]
