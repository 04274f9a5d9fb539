"""No property of a covered component makes Maegeri differ from OpenSim without a word."""

import multiprocessing
import warnings

import numpy as np
import opensim as osim
import pytest

import maegeri
from maegeri.formats.osim.properties import PROPERTIES
from tests.support import components, oracle

DURATION = 0.15
# Degrees or millimetres of a motion, and metres of a pose.
MOTION_BOUND, POSE_BOUND = 0.1, 2e-4
_TINY_STEPS = {"accuracy": "fine", "overrides": {"steps": {"fine": 5e-5}}}


def test_every_property_that_opensim_has_is_known():
    checked = 0
    for tag, known in PROPERTIES.items():
        if osim.OpenSimObject.getDefaultInstanceOfType(tag) is not None:
            made = osim.OpenSimObject.newInstanceOfType(tag)
            names = {made.getPropertyByIndex(k).getName() for k in range(made.getNumProperties())}
            assert (tag, names - known.read - known.harmless) == (tag, set())
            checked += 1
    assert checked >= len(PROPERTIES) - 1  # all but `natCubicSpline`


def excitations_of(actuators):
    return {"time": [0, 0.07]} | {name: [0.6, 0.1] for name in actuators}


def answer_of_opensim(path):
    model = osim.Model(str(path))
    state = model.initSystem()
    free = [c for c in model.getCoordinateSet() if not (c.getLocked(state) or c.isDependent(state))]
    # Any other pose would leave a loop open.
    has_loops = any("Coupler" not in c.getConcreteClassName() for c in model.getConstraintSet())
    poses = {} if has_loops else {c.getName(): c.getValue(state) + np.array([0, 0.2]) for c in free}
    actuators = [actuator.getName() for actuator in model.getActuators()]
    motion, _ = oracle.forward(path, DURATION, excitations_of(actuators), accuracy=1e-6)
    return poses, oracle.analysis(path, poses, list(poses)) if poses else {}, motion


def ask_opensim(path):
    """None if it refuses. It has a process to itself, since it keeps some properties from model to model."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    ours, theirs = context.Pipe()
    process = context.Process(target=send_answer, args=(path, theirs))
    process.start()
    theirs.close()
    try:
        assert ours.poll(120)
        return ours.recv()
    finally:
        process.kill()
        process.join()


def send_answer(path, answers):
    try:
        answers.send(answer_of_opensim(path))
    except RuntimeError:
        answers.send(None)


def distance_from(answer, path):
    """The largest difference as a share of its bound, and its channel."""
    poses, analysis, motion = answer
    model = maegeri.load_model(path)
    factors = model.si_factors()
    columns = {name: q / factors[name] for name, q in poses.items()}
    ours = maegeri.analyze(model, {"time": [0, 1]} | columns) if poses else {}
    errors = {
        name: np.abs(ours[name] - values).max() / POSE_BOUND
        for name, values in analysis.items()
        if name in ours
    }
    excitations = excitations_of(model.inputs) if model.inputs else None
    moved = maegeri.simulate(model, DURATION, excitations, interval=0.01, **_TINY_STEPS)
    for name, factor in factors.items():
        scale = 1000 if factor == 1 else 1
        errors[name] = scale * np.abs(moved[name] - motion[name] / factor).max() / MOTION_BOUND
    return max((np.nan_to_num(error, nan=np.inf), name) for name, error in errors.items())


def verdicts(name, path, count=None):
    """For each change: `same`, `said` if Maegeri refuses or warns, `invalid` for OpenSim, or what differs."""
    for change, _ in zip(components.variants(name, path), range(count or 10**6), strict=False):
        if (answer := ask_opensim(path)) is None:
            yield change, "invalid"
            continue
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            try:
                distance, channel = distance_from(answer, path)
            except maegeri.InputError as refusal:
                distance, said = np.inf, [refusal]
        yield (
            change,
            "same" if distance <= 1 else "said" if said else f"{channel} is off by {distance:.3g} bounds",
        )


@pytest.mark.parametrize("name", components.MODELS)
def test_each_component_as_it_is(name, file):
    assert list(verdicts(name, file, count=1)) == [("nothing", "same")]


@pytest.mark.long
@pytest.mark.parametrize("name", components.ALL_MODELS)
def test_one_changed_property_at_a_time(name, file):
    found = list(verdicts(name, file))
    print(*(f"{verdict}: {change}" for change, verdict in found), sep="\n")
    assert [pair for pair in found if pair[1] not in ("same", "said", "invalid")] == []
    assert 2 * sum(verdict == "same" for _, verdict in found) > len(found) > 1
