"""A small model of every covered component, and the same models with one property changed."""

import re
from functools import partial
from xml.etree import ElementTree

import numpy as np
import opensim as osim

from tests.support import devices
from tests.support.oracle import vec
from tests.support.osim_models import Builder, elbow, set_all, spline, transform, vector

_JOINTS = {"Pin": 1, "Slider": 1, "Universal": 2, "Gimbal": 3, "Ball": 3, "Planar": 3, "Free": 6}
_WORDS = {
    "quadrant": ["-x", "+y"],
    "method": ["midpoint", "axial"],
    "tendon_compliance_dynamics_mode": ["implicit"],
    "length_units": ["mm"],
    "force_units": ["kN"],
    "min_control": ["0.05"],
    "max_control": ["0.9"],
    "maximum_pennation_angle": ["0.21"],
    "minimum_activation": ["0.005", "0.04"],
    "eccentric_curviness": ["0.5"],
    "fv_linear_extrap_threshold": ["0.8"],
    "half_order": ["1", "3"],
    "ab_axis": ["-z"],
    "ab_x_ac_axis": ["-y", "+z"],
}


def _muscle(kind, **properties):
    built = elbow()
    muscle = built.muscle(
        kind, "flexor", built.flexor, optimal=0.09, force=150.0, min_control=0.04, **properties
    )
    if kind.startswith("Millard"):
        muscle.upd_FiberForceLengthCurve().setOptionalProperties(0.2, 2.9, 0.7)
        muscle.upd_TendonForceLengthCurve().setOptionalProperties(28.0, 0.6, 0.5)
    built.muscle("Thelen2003Muscle", "other", built.extensor, force=500.0)
    return built, f".//{kind}[@name='flexor']"


def drive(built, *names):
    """An actuator and a limit that is in play on each coordinate."""
    for name in names:
        actuator = set_all(osim.CoordinateActuator(name), optimal_force=0.5)
        actuator.setName(f"motor_{name}")
        built.model.addForce(actuator)
        limit = osim.CoordinateLimitForce(name, 0.1, 0.05, -0.1, 0.04, 0.002, 2.0)
        limit.setName(f"limit_{name}")
        built.model.addForce(limit)


def _joint(kind, where):
    built, names = Builder(1), list("abcdef"[: _JOINTS[kind]])
    joint = built.joint(f"{kind}Joint", built.ground, built.body("arm"), *names, skew=0.03)
    for place in range(len(names)):
        joint.upd_coordinates(place).set_default_value(0.3 + 0.1 * place if place < 3 else 0.01)
    drive(built, *names[-3:], *names[:-3])
    if kind in ("Ball", "Free"):
        built.muscle("Thelen2003Muscle", "flexor", elbow_points(built), force=50.0)
    return built, where


def elbow_points(built):
    return [(built.ground, (0.03, 0.2, 0)), (built.model.getBodySet().get("arm"), (0.02, -0.06, 0.01))]


def _whole_pendulum():
    built = elbow()
    hand = built.body("hand", 0.5)
    built.joint("WeldJoint", built.arm, hand, at=(0, -0.3, 0), skew=0.02)
    built.model.addMarker(osim.Marker("tip", hand, vec(0.01, -0.1, 0)))
    drive(built, "angle")
    return built, ".//Model"


def _custom(function):
    built = Builder(2)
    axes = {
        "rotation1": ("a", osim.LinearFunction(1, 0), (0, 0, 1)),
        "rotation2": ("b", function(), (1, 0, 0)),
    }
    axes |= {"rotation3": (None, osim.Constant(0.1), (0, 1, 0)), "translation1": ("a", function())}
    joint = built.joint("CustomJoint", built.ground, built.body("arm"), transform=transform(**axes))
    joint.upd_coordinates(0).set_default_value(0.4)
    joint.upd_coordinates(1).set_default_value(0.2)
    drive(built, "a", "b")
    return built, ".//SpatialTransform" if function is _FUNCTIONS[
        "linear"
    ] else ".//TransformAxis[2]/*[@name]"


def _multiplier():
    inner = osim.LinearFunction(0.9, 0)
    inner.thisown = False  # the multiplier will delete it
    return osim.MultiplierFunction(inner, 0.8)


def _gcv():
    function = osim.GCVSpline()
    function.setDegree(3)
    for point in zip(*_POINTS, strict=True):
        function.addPoint(*point)
    return function


_POINTS = [-2.0, -0.5, 0.3, 1.0, 2.0], [-1.5, -0.4, 0.2, 0.9, 1.7]
_FUNCTIONS = {
    "linear": lambda: osim.LinearFunction(1, 0.05),
    "polynomial": lambda: osim.PolynomialFunction(vector([0.1, 0.8, 0.05])),
    "multiplier": _multiplier,
    "simm": lambda: spline("SimmSpline", *_POINTS),
    "piecewise": lambda: spline("PiecewiseLinearFunction", *_POINTS),
    "gcv": _gcv,
}


def _coupler():
    built = elbow()
    built.joint("PinJoint", built.arm, built.body("hand", 0.5), "wrist", at=(0, -0.3, 0))
    coupler = osim.CoordinateCouplerConstraint()
    coupler.setDependentCoordinateName("wrist")
    coupler.setIndependentCoordinateNames(osim.ArrayStr("angle", 1))
    coupler.setFunction(osim.LinearFunction(0.6, 0.1))
    built.model.addConstraint(coupler)
    drive(built, "wrist")
    return built, ".//CoordinateCouplerConstraint|.//Coordinate"


def _points():
    built = elbow()
    points = built.muscle("Thelen2003Muscle", "flexor", built.flexor[:1]).updGeometryPath().updPathPointSet()
    conditional, moving = (
        set_all(osim.ConditionalPathPoint(), location=(0.05, 0.05, 0)),
        osim.MovingPathPoint(),
    )
    conditional.setRangeMin(-0.4)
    conditional.setRangeMax(2.0)
    moving.set_x_location(osim.LinearFunction(0.005, 0.02))
    moving.set_y_location(osim.LinearFunction(0.01, -0.06))
    for point, frame, sockets in (
        (conditional, "/ground", [""]),
        (moving, "/bodyset/arm", ["x_", "y_", "z_"]),
    ):
        point.setName(point.getConcreteClassName())
        point.updSocket("parent_frame").setConnecteePath(frame)
        for socket in sockets:
            point.updSocket(f"{socket}coordinate").setConnecteePath("/jointset/joint_arm/angle")
        points.cloneAndAppend(point)
    return built, ".//GeometryPath"


def _wrap(kind, **sizes):
    built = elbow()
    surface = set_all(getattr(osim, kind)(), quadrant="all", translation=(-0.013, 0.0, 0.005), **sizes)
    surface.setName("elbow")
    built.model.updGround().addWrapObject(surface)
    points = [(built.ground, (-0.05, 0.2, 0)), (built.arm, (-0.05, -0.1, 0))]
    muscle = built.muscle("Thelen2003Muscle", "extensor", points, slack=0.22, force=100.0)
    muscle.updGeometryPath().addPathWrap(surface)
    return built, f".//{kind}|.//PathWrap"


def _function_path(joint, kind, **properties):
    built, path = Builder(3), osim.FunctionBasedPath()
    made = built.joint(joint, built.ground, built.body("arm"), *"abc")
    for place in range(3):
        made.upd_coordinates(place).set_default_value(0.5 - 0.1 * place)
    for name in "cb":
        path.appendCoordinatePath(f"/jointset/joint_arm/{name}")
    polynomial = lambda terms, *shape: osim.MultivariatePolynomialFunction(vector(terms), *shape)  # noqa: E731
    path.setLengthFunction(polynomial([0.26, 0.01, 0.002, -0.03, 0.001, 0.003], 2, 2))
    if joint == "GimbalJoint":
        path.appendMomentArmFunction(polynomial([0.03, -0.001, -0.006], 2, 1))
        path.appendMomentArmFunction(polynomial([-0.01, -0.004, -0.001], 2, 1))
        path.setLengtheningSpeedFunction(polynomial([0, 0.02, -0.05, 0, 0], 4, 1))
    built.muscle(kind, "flexor", [], force=60.0, path=path, **properties)
    return built, ".//FunctionBasedPath"


def _contact(is_smooth):
    built = Builder()
    joint = built.joint("PlanarJoint", built.ground, ball := built.body("ball", centre=(0, 0, 0)), *"axy")
    joint.upd_coordinates(1).set_default_speed_value(0.5)
    joint.upd_coordinates(2).set_default_value(0.115)
    sphere = osim.ContactSphere(0.1, vec(0.01, -0.01, 0), ball, "sphere")
    floor = osim.ContactHalfSpace(vec(0, 0, 0), vec(0, 0, -np.pi / 2), built.ground, "floor")
    for shape in (sphere, floor):
        built.model.addContactGeometry(shape)
    if is_smooth:
        force = osim.SmoothSphereHalfSpaceForce("contact", sphere, floor)
    else:
        force = osim.HuntCrossleyForce()
        for name in ("sphere", "floor"):
            force.addGeometry(name)
    material = {"Stiffness": 2e5, "Dissipation": 1, "StaticFriction": 0.8, "DynamicFriction": 0.5}
    for key, value in (material | {"ViscousFriction": 0.2, "TransitionVelocity": 0.2}).items():
        snake = re.sub("(?<!^)(?=[A-Z])", "_", key).lower()
        getattr(force, f"set_{snake}" if is_smooth else f"set{key}")(value)
    built.model.addForce(force)
    return built, ".//ContactGeometrySet|.//ForceSet"


_RIGID = {"ignore_tendon_compliance": True}
MODELS = {
    "pendulum": _whole_pendulum,
    **{f"{kind} joint": partial(_joint, kind, ".//Coordinate") for kind in _JOINTS},
    **{f"{name} function": partial(_custom, function) for name, function in _FUNCTIONS.items()},
    "coupler": _coupler,
    "Thelen": partial(_muscle, "Thelen2003Muscle"),
    "Millard": partial(_muscle, "Millard2012EquilibriumMuscle"),
    "undamped Millard": partial(_muscle, "Millard2012EquilibriumMuscle", fiber_damping=0.0),
    "rigid Millard": partial(_muscle, "Millard2012EquilibriumMuscle", **_RIGID),
    "DeGrooteFregly": partial(_muscle, "DeGrooteFregly2016Muscle"),
    "rigid DeGrooteFregly": partial(_muscle, "DeGrooteFregly2016Muscle", **_RIGID),
    "path points": _points,
    "cylinder": partial(_wrap, "WrapCylinder", radius=0.04, length=0.12),
    "sphere": partial(_wrap, "WrapSphere", radius=0.05),
    "ellipsoid": partial(_wrap, "WrapEllipsoid", dimensions=(0.04, 0.06, 0.05)),
    "function path": partial(_function_path, "GimbalJoint", "Millard2012EquilibriumMuscle", **_RIGID),
    "function path on a ball": partial(_function_path, "BallJoint", "DeGrooteFregly2016Muscle", **_RIGID),
    "contact": partial(_contact, is_smooth=False),
    "smooth contact": partial(_contact, is_smooth=True),
}
ALL_MODELS = MODELS | devices.MODELS


def variants(name, path):
    """Writes the model to `path`, as it is and then with each change, and yields what the change is."""
    built, where = ALL_MODELS[name]()
    osim.OpenSimObject.setSerializeAllDefaults(True)
    try:
        text = built.save(path).read_text()
    finally:
        osim.OpenSimObject.setSerializeAllDefaults(False)
    if "DeGrooteFregly" in text:  # which refuses even its own default
        text = text.replace("<optimal_force>1</optimal_force>", "")
    path.write_text(text := re.sub(r"<(controls_file|interpolation_method)></\1>", "", text))  # and these
    yield "nothing"
    root = ElementTree.fromstring(text.replace("::", "__"))
    holders = [holder for part in where.split("|") for found in root.findall(part) for holder in found.iter()]
    shown = {
        part
        for tag in ("Appearance", "FrameGeometry", "ModelVisualPreferences")
        for e in root.iter(tag)
        for part in e.iter()
    }
    for holder in (holder for holder in holders if holder not in shown):
        for element in (element for element in holder if not len(element)):
            original = element.text
            for other in _other_values(element.tag, (original or "").strip()):
                element.text = other
                path.write_text(ElementTree.tostring(root, encoding="unicode").replace("__", "::"))
                yield f"{holder.tag} {holder.get('name', '')} {element.tag} = {element.text}"
            element.text = original


def _other_values(tag, text):
    if tag in _WORDS:
        return _WORDS[tag]
    if text in ("true", "false"):
        return ["false" if text == "true" else "true"]
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        return []
    if tag in ("range", "dimension", "order") and text.replace("-", "").replace(" ", "").isdecimal():
        return {"-1 -1": ["1 2", "2 2"], "-10 10": ["0 1"]}.get(text, [])
    step = 0.01 if "location" in tag or tag == "translation" else 0.1
    changed = [value * (1.2 + 0.03 * k) if value else step * (1 - 0.1 * k) for k, value in enumerate(values)]
    return [" ".join(map(str, changed))] if values else []
