"""Published models, against OpenSim 4.6 and the answers of it that come with some of them."""

import json
from collections import Counter

import numpy as np
import opensim as osim
import pytest

import maegeri
from tests.support import oracle
from tests.support.public import EVERY_MODEL, MODELS, PUBLIC, needs_public, ready_to_fall, reference

pytestmark = needs_public


def analysed(name):
    model, poses = maegeri.load_model(MODELS[name]), reference(name, "pose_coordinates")
    columns = {key: poses[key] / factor for key, factor in model.si_factors().items()}
    return model, maegeri.analyze(model, {"time": poses["pose"]} | columns)


@pytest.mark.parametrize("name", MODELS)
def test_bodies_markers_and_mass(name):
    model, analysis = analysed(name)
    for kind, file in [("body", "pose_bodies"), ("marker", "pose_markers")][: 1 + bool(model.markers)]:
        for heading, values in list(reference(name, file).items())[1:]:
            np.testing.assert_allclose(analysis[f"{kind}/{heading[:-2]}/{heading[-1]}"], values, atol=1e-9)
    facts = json.loads((PUBLIC / name / "ref_model.json").read_text())
    assert sum(body.mass for body in model.bodies) == pytest.approx(facts["mass"])
    assert [c.name for c in model.coordinates if c.free] == facts["free"]


@pytest.mark.parametrize("name", MODELS)
def test_lengths_and_moment_arms(name):
    model, analysis = analysed(name)
    lengths, arms = reference(name, "pose_lengths"), reference(name, "pose_moment_arms")
    errors = np.abs([analysis[f"{muscle}/length"] - lengths[muscle] for muscle in model.muscle_names])
    assert errors.max() < (1e-3 if model.surfaces else 1e-9)
    for coordinate in model.coordinate_names:
        rows = zip(arms["pose"].astype(int), arms["muscle"], strict=True)
        ours = [analysis[f"{muscle}/moment_arm/{coordinate}"][pose] for pose, muscle in rows]
        np.testing.assert_allclose(ours, arms[coordinate], atol=1e-3 if model.surfaces else 1e-8)


@pytest.mark.parametrize(("accuracy", "bound"), [("standard", 1.0), ("fine", 0.25)])
@pytest.mark.parametrize("name", ["arm26", "gait10dof18musc", "human0914"])
def test_half_a_second_forward(name, accuracy, bound):
    model, theirs = maegeri.load_model(MODELS[name]), reference(name, "forward")
    excitations = PUBLIC / name / "ref_forward_excitations.sto"
    ours = maegeri.simulate(model, 0.5, excitations, accuracy=accuracy, interval=0.01)
    for angle in model.angles():
        np.testing.assert_allclose(ours[angle], np.degrees(theirs[angle]), atol=bound)
    for muscle in model.muscles:
        force = f"{muscle.name}/tendon_force"
        np.testing.assert_allclose(ours[force], theirs[force], atol=0.03 * bound * muscle.max_force)


@pytest.mark.parametrize("name", MODELS)
def test_the_search_kernel_scores_what_a_simulation_does(name):
    model = maegeri.load_model(MODELS[name])
    coordinate = [c for c in model.coordinate_names if c in model.angles()][1]
    job = {
        "model": model,
        "duration": 0.3,
        "encoding": {"frequency": 20, "levels": "real"},
        "objective": [{"kind": "expression", "formula": coordinate, "reduce": "final"}],
    }
    problem = maegeri.Problem(maegeri.load_job(job))
    genomes = np.random.default_rng(0).random((64, problem.size))
    genomes[1], genomes[2], genomes[32:] = 0, 1, genomes[32:].round()
    objectives = problem.evaluate(genomes)
    assert np.isfinite(objectives).all()
    np.testing.assert_array_equal(problem.evaluate(genomes[::-3]), objectives[::-3])
    remembered = maegeri.Problem(maegeri.load_job(job))
    np.testing.assert_array_equal(remembered.evaluate(genomes[:16]), objectives[:16])
    for genome, objective in zip(genomes[:3], objectives, strict=False):
        columns = dict(zip(model.muscle_names, genome.reshape(len(model.muscles), -1), strict=True))
        motion = maegeri.simulate(model, 0.3, {"time": np.arange(6) / 20} | columns)
        assert objective == pytest.approx(motion[coordinate][-1], abs=0.05)


def _marked(path):
    """The models with the newer components are quick enough for every run."""
    return pytest.param(
        path, id=path.stem, marks=() if path.parent.name == "components" else pytest.mark.long
    )


@pytest.mark.parametrize("source", [_marked(path) for path in EVERY_MODEL])
def test_every_model_moves_as_in_opensim(source, file):
    assert {part.type for part in maegeri.load_model(source).unsupported} <= {"ToyReflexController"}
    model, rng = maegeri.load_model(ready_to_fall(source, file)), np.random.default_rng(2)
    excitations = {"time": [0, 0.05]} | {name: rng.uniform(0.02, 0.2, 2) for name in model.inputs}
    ours = maegeri.simulate(model, 0.1, excitations if model.inputs else None, accuracy="fine", interval=0.01)
    theirs, _ = oracle.forward(file, 0.1, excitations, accuracy=1e-5)
    errors = {name: np.abs(ours[name] - np.degrees(theirs[name])).max() for name in model.angles()}
    print(f"{source.name}: {max(errors.values()):.2g} degrees")
    assert ours.outcome == "completed"
    assert max(errors.values()) < 1


@pytest.mark.parametrize("source", EVERY_MODEL, ids=lambda path: path.stem)
def test_every_model_is_written_back_whole(source, file):
    maegeri.load_model(source).save(file)
    assert oracle.largest_difference(source, file) < 1e-9
    assert component_counts(file) == component_counts(source)


def component_counts(path):
    """Of each type, meshes and probes too. An old file's frames are made anew."""
    counts = Counter(part.getConcreteClassName() for part in osim.Model(str(path)).getComponentsList())
    return {
        tag: n
        for tag, n in counts.items()
        if tag not in ("PhysicalOffsetFrame", "FrameGeometry", "WrapObjectSet")
    }


def test_a_tendon_whose_moving_point_halts_is_named(file):
    model = maegeri.load_model(ready_to_fall(PUBLIC / "components" / "gait1018.osim", file))
    with pytest.warns(maegeri.MaegeriWarning, match="moving points of rect_fem_r, vasti_r halt"):
        maegeri.simulate(model, 0.01, initial={"knee_angle_r": 15})
