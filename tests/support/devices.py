"""A small model for each actuator, spring, formula, curve in time, special joint and closed loop.

Each function returns a builder, and where in its file the properties under test are.
"""

from functools import partial

import numpy as np
import opensim as osim

from tests.support.oracle import vec
from tests.support.osim_models import Builder, elbow, set_all, spline, transform, vector


def arm(seed=4):
    """Two segments, on a ball-like shoulder and a skewed elbow."""
    built = Builder(seed)
    built.upper, built.lower = built.body("upper"), built.body("lower", 1.2)
    built.shoulder = built.joint("GimbalJoint", built.ground, built.upper, "a", "b", "c", skew=0.02)
    built.elbow = built.joint("PinJoint", built.upper, built.lower, "d", at=(0, -0.3, 0), skew=0.02)
    start(built.shoulder, 0.2, -0.1, 0.5)
    start(built.elbow, 0.6)
    return built


def start(joint, *values):
    for place, value in enumerate(values):
        joint.upd_coordinates(place).set_default_value(value)


def added(built, component, name="part"):
    component.setName(name)
    if isinstance(component, osim.Constraint):
        built.model.addConstraint(component)
    elif isinstance(component, osim.Controller):
        built.model.addController(component)
    else:
        built.model.addForce(component)
    return built, f".//{component.getConcreteClassName()}"


def offset_frame(built, body, name, size=0.03):
    frame = osim.PhysicalOffsetFrame(name, body, osim.Transform())
    set_all(frame, translation=built.random(size), orientation=built.random(10 * size))
    body.addComponent(frame)
    return frame


def given_away(function):
    function.thisown = False  # whatever takes it will delete it
    return function


def gcv(degree, x, y):
    function = osim.GCVSpline()
    function.setDegree(degree)
    for point in zip(x, y, strict=True):
        function.addPoint(*map(float, point))
    # `addPoint` leaves some of these as whatever was in memory, and a NaN among them cannot be read back.
    for name, value in (("weights", 1.0), ("coefficients", 0.0)):
        for place in range(len(x)):
            osim.PropertyHelper.setValueDouble(value, function.updPropertyByName(name), place)
    return function


def expression(text, *variables):
    return osim.ExpressionBasedFunction(text, osim.StdVectorString(variables))


_TIMES = np.array([-0.02, 0.03, 0.08, 0.11, 0.14, 0.17, 0.2, 0.23, 0.26])
_WAVE = 0.4 + 0.3 * np.sin(14 * _TIMES) + 2 * _TIMES**2
IN_TIME = {
    "sine": lambda: osim.Sine(0.3, 12, 0.4, 0.35),
    "step": lambda: osim.StepFunction(0.05, 0.2, 0.2, 0.8),
    "line": lambda: osim.LinearFunction(1.5, 0.2),
    "polygon": lambda: spline("PiecewiseLinearFunction", _TIMES, _WAVE),
    "quintic": lambda: gcv(5, _TIMES, _WAVE),
    "heptic": lambda: gcv(7, _TIMES, _WAVE),
    "expression": lambda: expression("0.3 + 0.4 * exp(-s^2); s = (t - 0.1) / 0.08", "t"),
    "stairs": lambda: spline("PiecewiseConstantFunction", _TIMES + 0.0013, _WAVE),
}


def _activation_actuator():
    actuator = set_all(osim.ActivationCoordinateActuator(), coordinate="d", optimal_force=2.0)
    return added(arm(), set_all(actuator, activation_time_constant=0.035, default_activation=0.2))


def _on_path(kind, **properties):
    built = arm()
    force = set_all(getattr(osim, kind)(), **properties)
    path = force.updGeometryPath()
    points = (
        (built.ground, (0.06, 0.1, 0.02)),
        (built.upper, (0.06, -0.2, 0)),
        (built.lower, (0.03, -0.08, 0.01)),
    )
    for place, (frame, location) in enumerate(points):
        path.appendNewPathPoint(f"point_{place}", frame, vec(*location))
    return added(built, force)


def _point_actuator(is_global):
    actuator = set_all(osim.PointActuator("lower"), optimal_force=8.0, point=(0.1, -0.25, 0.02))
    set_all(actuator, direction=(1, 2, -1), point_is_global=is_global, force_is_global=is_global)
    return added(arm(), actuator)


def _torque_actuator(is_global):
    built = arm()
    offset_frame(built, built.lower, "motor")
    actuator = set_all(osim.TorqueActuator(), bodyA="/bodyset/lower/motor", bodyB="upper", optimal_force=3.0)
    return added(built, set_all(actuator, axis=(1, -1, 3), torque_is_global=is_global))


def _coordinate_spring():
    spring = set_all(osim.SpringGeneralizedForce("d"), stiffness=40.0, rest_length=0.1, viscosity=0.05)
    return added(arm(), spring)


def _point_spring():
    built = arm()
    end = offset_frame(built, built.lower, "end")
    return added(
        built, osim.PointToPointSpring(built.ground, vec(0.2, 0, 0.1), end, vec(0, -0.2, 0), 150, 0.4)
    )


def _floating(built):
    """A block that only a bushing holds, and that bushing's frames."""
    block = built.body("block", 0.8, centre=(0.02, -0.03, 0.01))
    joint = built.joint("FreeJoint", built.lower, block, *"uvwxyz")
    start(joint, 0.2, -0.3, 0.25, 0.01, -0.02, 0.015)
    return offset_frame(built, built.lower, "socket", 0.01), offset_frame(built, block, "plug", 0.01)


_DAMPING = {"rotational_damping": (0.02, 0.03, 0.01), "translational_damping": (3, 5, 4)}


def _bushing():
    built = arm()
    bushing = set_all(osim.BushingForce("part", *_floating(built)), **_DAMPING)
    return added(
        built, set_all(bushing, rotational_stiffness=(4, 6, 5), translational_stiffness=(900, 700, 800))
    )


def _bushing_formula():
    built = arm()
    bushing = set_all(osim.ExpressionBasedBushingForce("part", *_floating(built)), **_DAMPING)
    torques = "4*theta_x + 20*theta_x^3", "5*sinh(theta_y) + theta_z", "3*tan(theta_z) - 10*delta_x"
    forces = "900*delta_x*(1 + step(delta_x))", "20*(exp(30*delta_y) - 1)", "800*delta_z + 5*theta_x"
    for key, text in zip(("Mx", "My", "Mz", "Fx", "Fy", "Fz"), [*torques, *forces], strict=True):
        getattr(bushing, f"set_{key}_expression")(text)
    return added(built, bushing)


def _coordinate_formula():
    formula = "-2.5*exp(9*(q - 0.5)) + 1.5*exp(-12*(q + 0.1)) - 0.05*qdot*abs(qdot) - 0.2*atan(qdot)"
    return added(arm(), osim.ExpressionBasedCoordinateForce("d", formula))


def _point_formula():
    formula = "-3/d^2 + 60*max(d - 0.3, 0) + 4*ddot"
    force = osim.ExpressionBasedPointToPointForce(
        "ground", vec(0.3, -0.2, 0.1), "lower", vec(0, -0.2, 0), formula
    )
    return added(arm(), force)


def _prescribed_force(is_global):
    built = arm()
    force = osim.PrescribedForce("part", offset_frame(built, built.lower, "grip"))
    set_all(force, forceIsGlobal=is_global, pointIsGlobal=not is_global)

    def three(size, *names):
        return (given_away(osim.MultiplierFunction(given_away(IN_TIME[name]()), size)) for name in names)

    force.setForceFunctions(*three(6, "sine", "stairs", "step"))
    force.setPointFunctions(*three(-0.2, "line", "quintic", "polygon"))
    force.setTorqueFunctions(*three(0.3, "stairs", "step", "sine"))
    return added(built, force)


def _prescribed_coordinate(curve):
    built = arm()
    set_all(built.shoulder.upd_coordinates(2), prescribed=True, prescribed_function=IN_TIME[curve]())
    return built, ".//Coordinate[@name='c']"


def _controller():
    built = elbow()
    motor = set_all(osim.CoordinateActuator("angle"), optimal_force=-3.0)
    added(built, motor, "motor")
    muscles = [
        built.muscle("Thelen2003Muscle", "flexor", built.flexor, force=200.0),
        built.muscle("Millard2012EquilibriumMuscle", "extensor", built.extensor, force=200.0),
    ]
    controller = osim.PrescribedController()
    for actuator, curve in zip([motor, *muscles], ("stairs", "expression", "sine"), strict=True):
        controller.addActuator(actuator)
        halved = osim.MultiplierFunction(given_away(IN_TIME[curve]()), 0.35)
        controller.prescribeControlForActuator(actuator.getName(), halved)
    return added(built, controller)


def _special_joint(kind, count, **properties):
    built = Builder(5)
    base, child = built.body("base"), built.body("child", 1.0, centre=(0.04, -0.05, 0.03))
    built.joint("PinJoint", built.ground, base, "sway", skew=0.02)
    joint = set_all(getattr(osim, kind)(), **properties)
    joint.setName("special")
    joint.connectSocket_parent_frame(offset_frame(built, base, "on_base"))
    joint.connectSocket_child_frame(offset_frame(built, child, "on_child"))
    built.model.addJoint(joint)
    for place, name in enumerate("abcd"[:count]):
        coordinate = joint.upd_coordinates(place)
        coordinate.setName(name)
        set_all(coordinate, default_value=0.3 - 0.2 * place, default_speed_value=0.5 - 0.4 * place)
        added(built, set_all(osim.CoordinateActuator(name), optimal_force=0.2), f"motor_{name}")
        added(
            built, set_all(osim.SpringGeneralizedForce(name), stiffness=2.0, viscosity=0.02), f"spring_{name}"
        )
    points = [(base, (0.1, 0.1, 0.05)), (child, (0.03, 0.02, 0.04))]
    built.muscle(
        "Millard2012EquilibriumMuscle",
        "muscle",
        points,
        slack=0.03,
        force=10.0,
        ignore_tendon_compliance=True,
    )
    return built, f".//{kind}"


def _station_frame():
    built = Builder(6)
    upper, lower = built.body("upper"), built.body("lower")
    built.joint("PinJoint", built.ground, upper, "a")
    stations = []
    for name in "pqrs":
        stations.append(station := osim.Station(upper, built.random(0.2)))
        station.setName(name)
        upper.addComponent(station)
    frame = osim.OpenSimObject.newInstanceOfType("StationDefinedFrame")
    frame = osim.PhysicalFrame.safeDownCast(frame)
    frame.setName("landmarks")
    for socket, name in zip(("point_a", "point_b", "point_c", "origin_point"), "pqrs", strict=True):
        frame.updSocket(socket).setConnecteePath(f"/bodyset/upper/{name}")
    upper.addComponent(frame)
    joint = osim.PinJoint("elbow", frame, lower)
    joint.updCoordinate().setName("b")
    built.model.addJoint(joint)
    return built, ".//Station|.//StationDefinedFrame"


def _plane(*coefficients):
    terms = osim.ArrayDouble()
    for coefficient in coefficients:
        terms.append(coefficient)
    return osim.LinearFunction(terms)


def _axes_of_several(is_linear):
    built = Builder(7)
    curved = osim.MultivariatePolynomialFunction(vector([0.02, 0.03, -0.04, 0.05, 0.06, -0.02]), 2, 2)
    twist = expression("0.4*sin(x)*y + 0.1*x", "x", "y")
    axes = transform(
        rotation1=("a", osim.LinearFunction(1, 0), (0, 0, 1)),
        rotation2=("b", osim.LinearFunction(1, 0), (1, 0, 0)),
        rotation3=(None, osim.Constant(0.1), (0, 1, 0)) if is_linear else ("a", twist, (0, 1, 0)),
        translation1=("b", _plane(0.05, 0.08, 0) if is_linear else curved),
    )
    if not is_linear:
        axes.upd_rotation3().append_coordinates("b")
    axes.upd_translation1().append_coordinates("a")
    start(built.joint("CustomJoint", built.ground, built.body("arm"), skew=0.02, transform=axes), 0.7, -0.5)
    return built, ".//SpatialTransform"


def _coupler_of_several(is_linear):
    built = arm()
    coupler = osim.CoordinateCouplerConstraint()
    coupler.setDependentCoordinateName("d")
    leaders = osim.ArrayStr("a", 1)
    leaders.append("c")
    coupler.setIndependentCoordinateNames(leaders)
    curved = osim.MultivariatePolynomialFunction(vector([0.1, 0.8, 0.3, -0.5, 0.6, 0.2]), 2, 2)
    coupler.setFunction(function := _plane(-0.5, 0.8, 0.1) if is_linear else curved)
    start(built.elbow, function.calcValue(vector([0.2, 0.5])))
    return added(built, coupler)


def four_bar(slack=0.01):
    """A planar crank, coupler and rocker. The default pose leaves the loop open by about `slack` metres."""
    built = Builder()
    crank, coupler, rocker = (
        built.body(name, 1.0, centre=(0.1, 0, 0)) for name in ("crank", "coupler", "rocker")
    )
    start(built.joint("PinJoint", built.ground, crank, "a"), np.pi / 2 - 0.3)
    start(built.joint("PinJoint", crank, coupler, "b", at=(0.15, 0, 0)), -0.9)
    start(built.joint("PinJoint", built.ground, rocker, "c", at=(0.4, 0, 0)), 1.52 + slack / 0.3)
    added(built, set_all(osim.CoordinateActuator("a"), optimal_force=-1.0), "motor")
    added(built, osim.PointConstraint(coupler, vec(0.4, 0, 0), rocker, vec(0.3, 0, 0)))
    return built, ".//PointConstraint|.//Coordinate"


def _spatial_loop(kind):
    built = arm()
    built.shoulder.upd_coordinates(0).set_default_speed_value(0.8)
    added(built, set_all(osim.CoordinateActuator("b"), optimal_force=3.0), "motor")
    state = built.model.initSystem()
    tip = vec(0.02, -0.25, 0.01)
    near_tip = built.lower.findStationLocationInGround(state, tip).to_numpy() + 0.01
    if kind == "point":
        return added(built, osim.PointConstraint(built.ground, vec(*near_tip), built.lower, tip))
    if kind == "distance":
        anchor = vec(*np.add(near_tip, (0.2, 0.2, 0.1)))
        return added(built, osim.ConstantDistanceConstraint(built.ground, anchor, built.lower, tip, 0.3))
    return added(
        built, osim.PointOnLineConstraint(built.ground, vec(1, 0.4, 0.3), vec(*near_tip), built.lower, tip)
    )


def _weld():
    built = arm()
    _floating(built)
    set_all(
        offset_frame(built, built.upper, "strap"),
        translation=(0.01, -0.3, 0.01),
        orientation=(0.2, -0.1, 0.7),
    )
    return added(built, osim.WeldConstraint("part", "/bodyset/upper/strap", "/bodyset/block/plug"))


def _moving_point_within_a_body():
    built = elbow()
    ends = [(built.ground, (0.03, 0.2, 0)), (built.arm, (0.02, -0.1, 0))]
    muscle = built.muscle("Millard2012EquilibriumMuscle", "flexor", ends, slack=0.22, force=300.0)
    set_all(muscle, ignore_tendon_compliance=True)
    point = set_all(
        osim.MovingPathPoint(),
        x_location=osim.LinearFunction(0.02, 0.04),
        y_location=osim.LinearFunction(-0.03, 0.02),
    )
    point.setName("slides")
    point.updSocket("parent_frame").setConnecteePath("/ground")
    for axis in "xyz":
        point.updSocket(f"{axis}_coordinate").setConnecteePath("/jointset/joint_arm/angle")
    muscle.updGeometryPath().updPathPointSet().insert(1, given_away(point))
    return built, ".//MovingPathPoint"


def _torus():
    built = elbow()
    ring = set_all(osim.WrapTorus(), inner_radius=0.008, outer_radius=0.022, translation=(0.025, 0.02, 0.004))
    set_all(ring, xyz_body_rotation=(1.4, 0.1, 0)).setName("pulley")
    built.model.updGround().addWrapObject(ring)
    points = [(built.ground, (0.04, 0.2, 0)), (built.arm, (0.03, -0.1, 0))]
    muscle = built.muscle("Thelen2003Muscle", "flexor", points, slack=0.19, force=150.0)
    muscle.updGeometryPath().addPathWrap(ring)
    return built, ".//WrapTorus"


MODELS = {
    "activation actuator": _activation_actuator,
    "path actuator": partial(_on_path, "PathActuator", optimal_force=60.0),
    "point actuator": partial(_point_actuator, is_global=False),
    "global point actuator": partial(_point_actuator, is_global=True),
    "torque actuator": partial(_torque_actuator, is_global=False),
    "global torque actuator": partial(_torque_actuator, is_global=True),
    "path spring": partial(_on_path, "PathSpring", resting_length=0.46, stiffness=3000.0, dissipation=0.4),
    "clutched spring": partial(
        _on_path, "ClutchedPathSpring", stiffness=8e3, dissipation=0.2, initial_stretch=0.004
    ),
    "ligament": partial(_on_path, "Ligament", resting_length=0.43, pcsa_force=2000.0),
    "Blankevoort ligament": partial(
        _on_path,
        "Blankevoort1991Ligament",
        slack_length=0.44,
        linear_stiffness=2000.0,
        damping_coefficient=20.0,
    ),
    "coordinate spring": _coordinate_spring,
    "point spring": _point_spring,
    "bushing": _bushing,
    "coordinate formula": _coordinate_formula,
    "point formula": _point_formula,
    "bushing formula": _bushing_formula,
    "prescribed force": partial(_prescribed_force, is_global=False),
    "global prescribed force": partial(_prescribed_force, is_global=True),
    **{f"{name} coordinate": partial(_prescribed_coordinate, name) for name in ("sine", "step", "heptic")},
    "controller": _controller,
    "ellipsoid joint": partial(_special_joint, "EllipsoidJoint", 3, radii_x_y_z=(0.08, 0.15, 0.11)),
    "scapulothoracic joint": partial(
        _special_joint,
        "ScapulothoracicJoint",
        4,
        thoracic_ellipsoid_radii_x_y_z=(0.08, 0.15, 0.11),
        scapula_winging_axis_direction=0.9,
    ),
    "station frame": _station_frame,
    "axes of several": partial(_axes_of_several, is_linear=True),
    "coupler of several": partial(_coupler_of_several, is_linear=True),
    "four-bar": four_bar,
    **{f"{kind} loop": partial(_spatial_loop, kind) for kind in ("point", "distance", "line")},
    "weld": _weld,
    "torus": _torus,
    "moving point within a body": _moving_point_within_a_body,
}
# OpenSim 4.6 places these rightly, but does not move them by the laws of mechanics.
MISMOVED = {
    "curved joint": partial(
        _special_joint, "ConstantCurvatureJoint", 3, length=0.2, neutral_angle_x_z_y=(0.1, 0.2, -0.1)
    ),
    "curved axes of several": partial(_axes_of_several, is_linear=False),
    "curved coupler of several": partial(_coupler_of_several, is_linear=False),
}
