"""Models that exist both in Maegeri and in MuJoCo."""

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

import maegeri


def random_tree(seed, parents=(-1, 0, 1, 1), sliders=True):
    """The same branched tree of skewed hinges and sliders, as a Maegeri model and as MuJoCo's."""
    rng = np.random.default_rng(seed)
    spec = mujoco.MjSpec()
    spec.option.gravity = [0.5, -9.81, 1.0]
    bodies, coordinates, twins = [], [], {-1: spec.worldbody}
    for index, parent in enumerate(parents):
        location, center = rng.uniform(-0.3, 0.3, (2, 3)).tolist()
        orientation, mass = rng.uniform(-90, 90, 3).tolist(), rng.uniform(1, 5)
        principal, frame = rng.uniform(0.05, 0.09, 3), Rotation.random(rng=rng)
        tensor = frame.as_matrix() @ np.diag(principal) @ frame.as_matrix().T
        turned = Rotation.from_euler("XYZ", orientation, degrees=True).as_quat(scalar_first=True)
        twins[index] = twin = twins[parent].add_body(name=f"b{index}", pos=location, quat=turned)
        twin.explicitinertial, twin.mass, twin.ipos = True, mass, center
        twin.inertia, twin.iquat = principal, frame.as_quat(scalar_first=True)
        joint = {"location": location, "orientation": orientation, "translations": [], "rotations": []}
        kinds = ["translations"] * (sliders and int(rng.integers(0, 3))) + ["rotations"] * int(
            rng.integers(1, 3)
        )
        for kind in kinds:
            name, axis = f"q{len(coordinates)}", rng.normal(size=3)
            coordinates.append({"name": name})
            joint[kind].append({"axis": axis.tolist(), "coordinate": name})
            hinge = mujoco.mjtJoint.mjJNT_HINGE if kind == "rotations" else mujoco.mjtJoint.mjJNT_SLIDE
            twin.add_joint(name=name, type=hinge, axis=axis / np.linalg.norm(axis))
        inertia = [*np.diag(tensor), tensor[0, 1], tensor[0, 2], tensor[1, 2]]
        parent_name = "ground" if parent < 0 else f"b{parent}"
        bodies.append({"name": f"b{index}", "parent": parent_name, "joint": joint, "mass": mass})
        bodies[-1] |= {"center_of_mass": center, "inertia": inertia}
    document = {"gravity": [0.5, -9.81, 1.0], "coordinates": coordinates, "bodies": bodies[::-1]}
    return maegeri.load_model(document), spec.compile()
