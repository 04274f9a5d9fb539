"""Small mechanisms in Maegeri's own format, and their energy."""

import numpy as np

from maegeri.mechanics.dynamics import Dynamics
from maegeri.mechanics.kinematics import Tree
from maegeri.mechanics.pose import Pose
from maegeri.mechanics.whole_body import centre_of_mass

CRANK, ROD = 0.1, 0.35


def bar(name, parent, coordinate, at, length, mass=1.0):
    """Along its x axis, on a hinge about z."""
    return {
        "name": name,
        "parent": parent,
        "joint": {"location": [at, 0, 0], "rotations": [{"axis": "z", "coordinate": coordinate}]},
        "mass": mass,
        "center_of_mass": [length / 2, 0, 0],
        "inertia": [1e-4, mass * length**2 / 12, mass * length**2 / 12],
    }


def slider_crank(**changes):
    """A crank and a rod, whose end is held on the x axis by a constraint."""
    return {
        "coordinates": [{"name": "crank", "default": 80}, {"name": "rod", "default": -100}],
        "bodies": [bar("crank", "ground", "crank", 0, CRANK, mass=3), bar("rod", "crank", "rod", CRANK, ROD)],
        "markers": [
            {"name": "pin", "body": "crank", "location": [CRANK, 0, 0]},
            {"name": "piston", "body": "rod", "location": [ROD, 0, 0]},
        ],
        "constraints": [
            {
                "name": "guide",
                "kind": "line",
                "direction": "x",
                "first": {},
                "second": {"body": "rod", "location": [ROD, 0, 0]},
            }
        ],
    } | changes


def piston_at(crank_degrees):
    angle = np.radians(crank_degrees)
    return CRANK * np.cos(angle) + np.sqrt(ROD**2 - (CRANK * np.sin(angle)) ** 2)


def energy(model, motion):
    """Joules, kinetic and of gravity, in each row."""
    tree = Tree(model)
    q, w = (
        [motion[c.name + suffix] * tree.si_factors[c.name] for c in tree.free] for suffix in ("", "/speed")
    )
    pose = Pose(tree, q)
    matrix = Dynamics(pose).mass_matrix()
    kinetic = sum(matrix[i][j] * w[i] * w[j] for i in range(len(w)) for j in range(len(w))) / 2
    return kinetic - sum(body.mass for body in model.bodies) * model.gravity[1] * centre_of_mass(pose).y
