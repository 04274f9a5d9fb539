"""The articulated-body method, against the mass matrix that other tests hold to MuJoCo and OpenSim."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maegeri
from maegeri.compiler import trace
from maegeri.mechanics.articulated import ArticulatedBodies, PointMass
from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.loads import AtPoint
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.vectors import Vector
from maegeri.simulation.steppers import equations
from maegeri.simulation.waveforms import Held
from tests.support.batches import traced
from tests.support.chains import chain
from tests.support.samples import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::maegeri.MaegeriWarning")


def tangled_tree(rng):
    """Branches, in which a coordinate may drive further axes anywhere."""
    count = rng.integers(2, 9)
    bodies = []
    for number in range(count):
        axes = [
            {"axis": rng.normal(size=3).tolist(), "coordinate": f"q{k}"}
            for k in (number, rng.integers(count))
        ]
        axes[1]["polynomial"] = [0, 0.01, 1e-4]
        joint = {"location": rng.normal(size=3).tolist(), "rotations": axes[:1], "translations": axes[1:]}
        parent = rng.choice(["ground", *(body["name"] for body in bodies)])
        mass = {
            "mass": rng.uniform(1, 3),
            "center_of_mass": rng.normal(size=3).tolist(),
            "inertia": [1, 1.2, 1.4],
        }
        bodies.append({"name": f"b{number}", "parent": str(parent), "joint": joint, **mass})
    return Tree(
        maegeri.load_model({"coordinates": [{"name": f"q{k}"} for k in range(count)], "bodies": bodies})
    )


@given(st.integers(0, 2**32))
def test_it_solves_the_equations_of_the_mass_matrix(seed):
    rng = np.random.default_rng(seed)
    tree = tangled_tree(rng)
    size = len(tree.free)
    pose = Pose(tree, rng.normal(size=size).tolist())
    dampers = rng.normal(size=(3, size)) * (rng.random((3, size)) < 0.3)
    added = dampers.T @ dampers
    line = AtPoint(pose, f"b{rng.integers(size)}", Vector(*rng.normal(size=3)), Vector(*rng.normal(size=3)))
    slopes = np.array([line.slopes.get(k, 0.0) for k in range(size)])
    moments = rng.normal(size=size)

    whole = np.array(Dynamics(pose).mass_matrix()) + added + 2.0 * np.outer(slopes, slopes)
    bodies = ArticulatedBodies(pose, [PointMass(*line.wrenches(1.0), 2.0)])
    solved = bodies.solve(np.tril(added).tolist(), moments.tolist())
    np.testing.assert_allclose(solved, np.linalg.solve(whole, moments), rtol=1e-8, atol=1e-11)


def rigid_arm():
    """Its muscles' damping couples the joints."""
    arm = maegeri.load_model(ROOT / "examples" / "models" / "arm.yaml").to_dict()
    return arm | {"muscles": [muscle | {"rigid_tendon": True} for muscle in arm["muscles"]]}


@pytest.mark.parametrize(
    ("model", "excitations", "acting"),
    [
        ("walker", {"time": [0], "soleus_r": [0.8]}, "contact/heel_r/force/y"),
        (rigid_arm(), {"time": [0], "biceps": [1]}, "biceps/tendon_force"),
        (chain(12, "xyz", stops=True) | {"gravity": [9, -3, 5]}, None, "q0/stop_moment"),
    ],
    ids=["contacts", "muscles", "stops"],
)
def test_both_methods_give_the_same_movement(model, excitations, acting, monkeypatch, tmp_path):
    usual = maegeri.simulate(model, 0.4, excitations)
    assert usual[acting].any()
    monkeypatch.setenv("MAEGERI_HOME", str(tmp_path))
    monkeypatch.setattr(equations, "_DEEP", 0)
    deep = maegeri.simulate(model, 0.4, excitations)
    for name in usual.coordinates:
        np.testing.assert_allclose(deep[name], usual[name], atol=1e-7)
    assert any((deep[name] != usual[name]).any() for name in usual.coordinates), "The same kernel has run"


def test_a_chain_twice_as_long_has_twice_the_operations():
    def operations(hinges):
        tip = {"name": "tip", "body": f"link{hinges - 1}", "radius": 0.02, "stiffness": 1e5}
        model = maegeri.load_model(chain(hinges, "xyz", stops=True) | {"contacts": [tip]})
        movement = traced(model, Held(np.zeros(1)), 0.01, "standard")
        return len(trace.in_order(list(movement.loop.updates.values())))

    assert operations(80) / operations(40) == pytest.approx(2, abs=0.15)
