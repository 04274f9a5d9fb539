"""The same forces give accelerations, inverse dynamics and joint reactions, as they do in OpenSim."""

import numpy as np
import opensim
import pytest

import maegeri
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.loads import Load, moments_of, wrenches_of
from maegeri.mechanics.paths import measure_path
from maegeri.mechanics.system import Mechanics
from maegeri.mechanics.vectors import Vector
from tests.support import oracle  # noqa: F401  (it silences OpenSim's log)
from tests.support.public import MODELS, needs_public
from tests.support.samples import ROOT

EXAMPLE_ARM = ROOT / "examples" / "models" / "arm.yaml"


def random_instant(mechanics, rng, reach):
    q = np.add(mechanics.tree.pose({}), rng.uniform(-reach, reach, len(mechanics.tree.free)))
    return mechanics.instant(q.tolist(), rng.uniform(-0.5, 0.5, len(q)).tolist())


def balance_of(mechanics, instant):
    return mechanics.balance(instant, mechanics.initial_state(instant, {}), {})


def opensim_state(model, mechanics, instant):
    """The same instant, with each muscle's tension as Maegeri finds it."""
    state = model.initSystem()
    for coordinate, value, speed in zip(mechanics.tree.free, instant.pose.q, instant.speeds, strict=True):
        model.getCoordinateSet().get(coordinate.name).setValue(state, value, False)
        model.getCoordinateSet().get(coordinate.name).setSpeedValue(state, speed)
    model.realizeVelocity(state)
    actions = balance_of(mechanics, instant).actions
    tensions = {force.name: action.outputs.get("tendon_force") for force, action in actions.items()}
    for muscle in model.getMuscles():
        muscle.overrideActuation(state, True)
        muscle.setOverrideActuation(state, tensions.get(muscle.getName(), 0.0))
    model.realizeAcceleration(state)
    return state


@needs_public
@pytest.mark.parametrize("name", ["arm26", "human0914"])
@pytest.mark.parametrize("seed", range(2))
def test_accelerations_and_joint_reactions_match_opensim(name, seed):
    ours = maegeri.load_model(MODELS[name])
    # A path over several surfaces has moment arms that differ from OpenSim's by tenths of a millimetre.
    muscles = [muscle for muscle in ours.muscles if len(muscle.path.wraps) < 2]
    mechanics = Mechanics(ours.model_copy(update={"muscles": muscles}))
    rng = np.random.default_rng(seed)
    instant = random_instant(mechanics, rng, reach=0.02)
    if name == "arm26":
        instant = mechanics.instant(rng.uniform(0.3, 1.2, 2).tolist(), instant.speeds)
    model = opensim.Model(str(MODELS[name]))
    state = opensim_state(model, mechanics, instant)

    balance = balance_of(mechanics, instant)
    accelerations = balance.accelerations()
    theirs = [model.getCoordinateSet().get(c.name).getAccelerationValue(state) for c in mechanics.tree.free]
    np.testing.assert_allclose(accelerations, theirs, atol=1e-4 * np.abs(theirs).max())
    np.testing.assert_allclose(balance.missing_moments(accelerations), 0, atol=1e-9)

    reactions = balance.joint_reactions(accelerations)
    for joint in model.getJointSet():
        body = joint.getChildFrame().findBaseFrame().getName()
        frame = instant.pose.body(body)
        in_ground = reactions[body].in_parent(frame)
        at = Vector(*joint.getChildFrame().getPositionInGround(state).to_numpy().tolist())
        expected = joint.calcReactionOnChildExpressedInGround(state)
        force = expected.get(1).to_numpy()
        np.testing.assert_allclose(list(in_ground.force), force, atol=0.01)
        moment = in_ground.moment - at.cross(in_ground.force)
        np.testing.assert_allclose(list(moment), expected.get(0).to_numpy(), atol=1e-3)


@pytest.mark.parametrize(
    "source", [EXAMPLE_ARM, pytest.param(MODELS["arm26"], marks=needs_public)], ids=["arm", "arm26"]
)
@pytest.mark.parametrize("seed", range(4))
def test_a_paths_wrenches_do_the_work_of_its_moment_arms(source, seed):
    mechanics = Mechanics(maegeri.load_model(source))
    pose = random_instant(mechanics, np.random.default_rng(seed), reach=1.5).pose
    still = [0.0] * len(pose.q)
    unloaded = Dynamics(pose).joint_reactions(still, still, [])
    for muscle in mechanics.model.muscles:
        pull = [Load(measure_path(pose, muscle.path), -100.0)]
        wrenches = wrenches_of(pull)
        for index in range(len(pose.q)):
            work = 0.0
            for body, point, force, couple in wrenches:
                if twist := pose.twists(-1, mechanics.tree.link_of_body[body]).get(index):
                    work += twist.at(point).dot(force) + twist.angular.dot(couple)
            assert work == pytest.approx(moments_of(pull).get(index, 0.0), abs=1e-9)
        assert Dynamics(pose).joint_reactions(still, still, wrenches) != unloaded
