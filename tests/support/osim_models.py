"""Small models, made with OpenSim itself."""

import numpy as np
import opensim as osim

from tests.support.oracle import vec


class Builder:
    def __init__(self, seed=0):
        self.model, self.rng = osim.Model(), np.random.default_rng(seed)
        self.ground = self.model.getGround()

    def random(self, size):
        return vec(*self.rng.uniform(-size, size, 3))

    def body(self, name, mass=2.0, centre=(0.01, -0.15, 0.02)):
        inertia = osim.Inertia(*(mass * i for i in (0.012, 0.008, 0.011, 0.001, -0.0005, 0.0008)))
        self.model.addBody(body := osim.Body(name, mass, vec(*centre), inertia))
        return body

    def joint(self, kind, parent, child, *coordinates, at=(0, 0, 0), skew=0.0, transform=None):
        """`skew` is how far both frames are shifted (m) and, tenfold, turned (rad) at random."""
        location = vec(*np.add(at, self.rng.uniform(-skew, skew, 3)))
        frames = parent, location, self.random(10 * skew), child, self.random(skew), self.random(10 * skew)
        joint = getattr(osim, kind)(f"joint_{child.getName()}", *frames, *([transform] if transform else []))
        for place, name in enumerate(coordinates):
            joint.upd_coordinates(place).setName(name)
        self.model.addJoint(joint)
        return joint

    def muscle(self, kind, name, points, optimal=0.1, slack=0.15, pennation=0.2, force=400.0, **properties):
        muscle = getattr(osim, kind)()
        muscle.setName(name)
        sizes = {"max_isometric_force": force, "optimal_fiber_length": optimal, "tendon_slack_length": slack}
        set_all(muscle, pennation_angle_at_optimal=pennation, **sizes, **properties)
        for place, (frame, location) in enumerate(points):
            muscle.addNewPathPoint(f"{name}_{place}", frame, vec(*location))
        self.model.addForce(muscle)
        return muscle

    def save(self, path):
        self.model.finalizeConnections()
        self.model.printToXML(str(path))
        return path


def set_all(component, **properties):
    for key, value in properties.items():
        getattr(component, f"set_{key}")(vec(*value) if isinstance(value, tuple) else value)
    return component


def spline(kind, x, y):
    function = getattr(osim, kind)()
    for point in zip(x, y, strict=True):
        function.addPoint(*map(float, point))
    return function


def vector(values):
    return osim.Vector.createFromMat(np.array(values, float))


def transform(**axes):
    """For each of rotation1 to translation3: a coordinate or None, a function, and perhaps a direction."""
    made = osim.SpatialTransform()
    for key, (coordinate, function, *direction) in axes.items():
        axis = getattr(made, f"upd_{key}")()
        if coordinate:
            axis.append_coordinates(coordinate)
        axis.set_function(function)
        if direction:
            axis.set_axis(vec(*np.divide(direction[0], np.linalg.norm(direction[0]))))
    return made


def elbow():
    """A forearm on a pin, with the points of a flexor and of an extensor."""
    built = Builder()
    built.arm = built.body("arm")
    built.pin = built.joint("PinJoint", built.ground, built.arm, "angle")
    built.pin.updCoordinate().set_default_value(0.5)
    built.flexor = [
        (built.ground, (0.03, 0.2, 0)),
        (built.ground, (0.04, 0.02, 0)),
        (built.arm, (0.02, -0.06, 0)),
    ]
    built.extensor = [
        (built.ground, (-0.02, 0.2, 0)),
        (built.ground, (-0.03, -0.01, 0)),
        (built.arm, (-0.02, -0.03, 0)),
    ]
    return built
