"""Every property of the covered types, as OpenSim 4.6 has them. Whatever else a file holds is named.

A property is either `read`, or `harmless` since it changes none of OpenSim's answers. The latter are for
display, or are left from older versions and passed over by OpenSim too. Tests hold this against OpenSim.
"""

from collections.abc import Iterator
from typing import NamedTuple

from maegeri.formats.osim.xml import Element

LATEST_VERSION = 40600
# The version of a file from which OpenSim passes over each of these old properties.
RETIRED = {
    **dict.fromkeys(
        ("inertia_xx", "inertia_yy", "inertia_zz", "inertia_xy", "inertia_xz", "inertia_yz"), 30500
    ),
    **dict.fromkeys(("location_in_parent", "orientation_in_parent"), 30505),
    "isDisabled": 30509,
    "reverse": 30514,
}


class Properties(NamedTuple):
    read: frozenset[str]
    harmless: frozenset[str]

    def plus(self, read: str = "", harmless: str = "") -> "Properties":
        return Properties(self.read | set(read.split()), self.harmless | set(harmless.split()))

    def with_sockets(self, *names: str) -> "Properties":
        """In each of the spellings from version 3 to version 4."""
        spellings = (f"socket_{name} socket_{name}_connectee_name {name}_connectee_name" for name in names)
        return self.plus(" ".join([*spellings, "connectors"]))


_OBJECT = Properties(frozenset(), frozenset())
_COMPONENT = _OBJECT.plus("components", "Appearance VisibleObject display_preference color default_color")
_SET = _COMPONENT.plus("objects", "groups")
_FRAME = _COMPONENT.plus("WrapObjectSet", "FrameGeometry frame_geometry attached_geometry")
_JOINT = _COMPONENT.with_sockets("parent_frame", "child_frame", "parent_body").plus(
    "coordinates frames CoordinateSet parent_body reverse location_in_parent orientation_in_parent "
    "location orientation location_in_child orientation_in_child"
)
_FORCE = _COMPONENT.plus("appliesForce isDisabled")
_ACTUATOR = _FORCE.plus("min_control max_control")
# The two defaults of the fibre give way to its balance with the tendon, as after `equilibrateMuscles`.
_MUSCLE = _ACTUATOR.plus(
    "path GeometryPath FunctionBasedPath max_isometric_force optimal_fiber_length tendon_slack_length "
    "pennation_angle_at_optimal max_contraction_velocity ignore_tendon_compliance ignore_activation_dynamics "
    "default_activation activation_time_constant deactivation_time_constant",
    "optimal_force default_fiber_length default_normalized_tendon_force",
)
_THELEN_CURVES = "FmaxTendonStrain FmaxMuscleStrain KshapeActive KshapePassive Af Flen"
_POINT = _COMPONENT.with_sockets("parent_frame").plus("location body")
_SURFACE = _COMPONENT.plus("active xyz_body_rotation translation quadrant")
_SHAPE = _COMPONENT.with_sockets("frame").plus("location orientation body_name")
_MATERIAL = "stiffness dissipation static_friction dynamic_friction viscous_friction"
_SPLINE = _OBJECT.plus("x y")
_MODEL_SETS = (
    "BodySet JointSet ControllerSet ConstraintSet ForceSet MarkerSet ContactGeometrySet ComponentSet"
)
_OTHER_SETS = (
    "CoordinateSet WrapObjectSet PathPointSet PathWrapSet FunctionSet HuntCrossleyForce::ContactParametersSet"
)
_ON_PATH = "path GeometryPath FunctionBasedPath"
_CONSTRAINT = _COMPONENT.plus("isEnforced isDisabled")
_BETWEEN_POINTS = _CONSTRAINT.with_sockets("body_1", "body_2").plus(
    "body_1 body_2 location_body_1 location_body_2"
)
# Before version 4, a bushing or a weld named bodies and held its own offsets.
_FRAME_LINKS = "frames body_1 body_2 location_body_1 orientation_body_1 location_body_2 orientation_body_2"
_BUSHING = _FORCE.with_sockets("frame1", "frame2").plus(
    f"{_FRAME_LINKS} rotational_damping translational_damping"
)
_JOINTS = "WeldJoint PinJoint SliderJoint UniversalJoint GimbalJoint BallJoint PlanarJoint FreeJoint"

PROPERTIES: dict[str, Properties] = {
    "Model": _COMPONENT.plus(
        f"defaults ground Ground gravity length_units {_MODEL_SETS}",
        "credits publications force_units assembly_accuracy ProbeSet FrameSet ModelVisualPreferences",
    ),
    **dict.fromkeys(f"{_MODEL_SETS} {_OTHER_SETS}".split(), _SET),
    "Ground": _FRAME,
    "Body": _FRAME.plus(
        "mass mass_center inertia Joint inertia_xx inertia_yy inertia_zz inertia_xy inertia_xz inertia_yz"
    ),
    "PhysicalOffsetFrame": _FRAME.with_sockets("parent").plus("translation orientation"),
    "StationDefinedFrame": _FRAME.with_sockets("point_a", "point_b", "point_c", "origin_point").plus(
        "ab_axis ab_x_ac_axis"
    ),
    "Marker": _POINT.plus("fixed"),
    "Station": _POINT,
    **dict.fromkeys(_JOINTS.split(), _JOINT),
    "CustomJoint": _JOINT.plus("SpatialTransform"),
    "EllipsoidJoint": _JOINT.plus("radii_x_y_z"),
    "ScapulothoracicJoint": _JOINT.plus(
        "thoracic_ellipsoid_radii_x_y_z scapula_winging_axis_origin scapula_winging_axis_direction"
    ),
    "ConstantCurvatureJoint": _JOINT.plus("neutral_angle_x_z_y length"),
    "SpatialTransform": _OBJECT.plus(
        "TransformAxis rotation1 rotation2 rotation3 translation1 translation2 translation3"
    ),
    "TransformAxis": _OBJECT.plus("coordinates axis function"),
    "Coordinate": _COMPONENT.plus(
        "default_value default_speed_value range clamped locked prescribed prescribed_function "
        "is_free_to_satisfy_constraints",
        "motion_type initial_value tolerance",
    ),
    "CoordinateCouplerConstraint": _CONSTRAINT.plus(
        "coupled_coordinates_function independent_coordinate_names dependent_coordinate_name scale_factor"
    ),
    "PointConstraint": _BETWEEN_POINTS,
    "ConstantDistanceConstraint": _BETWEEN_POINTS.plus("constant_distance"),
    "WeldConstraint": _CONSTRAINT.with_sockets("frame1", "frame2").plus(_FRAME_LINKS),
    "PointOnLineConstraint": _CONSTRAINT.with_sockets("line_body", "follower_body").plus(
        "line_body follower_body line_direction_vec point_on_line point_on_follower"
    ),
    # The method of interpolation is for a file of controls, which is refused.
    "PrescribedController": _COMPONENT.with_sockets("actuators").plus(
        "enabled isDisabled actuator_list ControlFunctions controls_file", "interpolation_method"
    ),
    "ActivationCoordinateActuator": _ACTUATOR.with_sockets("coordinate").plus(
        "coordinate optimal_force activation_time_constant default_activation"
    ),
    "PathActuator": _ACTUATOR.plus(f"{_ON_PATH} optimal_force"),
    "PointActuator": _ACTUATOR.plus("body point point_is_global direction force_is_global optimal_force"),
    "TorqueActuator": _ACTUATOR.plus("bodyA bodyB torque_is_global axis optimal_force"),
    "PathSpring": _FORCE.plus(f"{_ON_PATH} resting_length stiffness dissipation"),
    "ClutchedPathSpring": _ACTUATOR.plus(
        f"{_ON_PATH} stiffness dissipation relaxation_time_constant initial_stretch", "optimal_force"
    ),
    "Ligament": _FORCE.plus(f"{_ON_PATH} resting_length pcsa_force force_length_curve"),
    "Blankevoort1991Ligament": _FORCE.plus(
        f"{_ON_PATH} linear_stiffness transition_strain damping_coefficient slack_length"
    ),
    "SpringGeneralizedForce": _FORCE.plus("coordinate stiffness rest_length viscosity"),
    "PointToPointSpring": _FORCE.with_sockets("body1", "body2").plus(
        "body1 body2 point1 point2 stiffness rest_length"
    ),
    "BushingForce": _BUSHING.plus("rotational_stiffness translational_stiffness"),
    "ExpressionBasedCoordinateForce": _FORCE.plus("coordinate expression"),
    "ExpressionBasedPointToPointForce": _FORCE.plus("body1 body2 point1 point2 expression"),
    "ExpressionBasedBushingForce": _BUSHING.plus(
        "Mx_expression My_expression Mz_expression Fx_expression Fy_expression Fz_expression",
        "moment_visual_scale force_visual_scale visual_aspect_ratio",
    ),
    "PrescribedForce": _FORCE.with_sockets("frame").plus(
        "body pointIsGlobal forceIsGlobal forceFunctions pointFunctions torqueFunctions"
    ),
    "CoordinateActuator": _ACTUATOR.with_sockets("coordinate").plus("coordinate optimal_force"),
    "CoordinateLimitForce": _FORCE.with_sockets("coordinate").plus(
        "coordinate upper_stiffness upper_limit lower_stiffness lower_limit damping transition",
        "compute_dissipation_energy",
    ),
    "HuntCrossleyForce": _FORCE.plus(
        "contact_parameters HuntCrossleyForce::ContactParametersSet transition_velocity"
    ),
    "HuntCrossleyForce::ContactParameters": _OBJECT.plus(f"geometry {_MATERIAL}"),
    "SmoothSphereHalfSpaceForce": _FORCE.with_sockets("sphere", "half_space").plus(
        f"{_MATERIAL} transition_velocity constant_contact_force hertz_smoothing hunt_crossley_smoothing",
        "force_visualization_radius force_visualization_scale_factor derivative_smoothing",
    ),
    "ContactSphere": _SHAPE.plus("radius"),
    "ContactHalfSpace": _SHAPE,
    "Thelen2003Muscle": _MUSCLE.plus(
        f"{_THELEN_CURVES} fv_linear_extrap_threshold maximum_pennation_angle minimum_activation",
        "Vmax Vmax0 damping",
    ),
    "Millard2012EquilibriumMuscle": _MUSCLE.plus(
        "fiber_damping minimum_activation maximum_pennation_angle ActiveForceLengthCurve ForceVelocityCurve "
        "FiberForceLengthCurve TendonForceLengthCurve",
        f"{_THELEN_CURVES} ForceVelocityInverseCurve MuscleFirstOrderActivationDynamicModel "
        "MuscleSecondOrderActivationDynamicModel",
    ),
    "DeGrooteFregly2016Muscle": _MUSCLE.plus(
        "active_force_width_scale fiber_damping passive_fiber_strain_at_one_norm_force "
        "tendon_strain_at_one_norm_force ignore_passive_fiber_force tendon_compliance_dynamics_mode "
        "activation_dynamics_smoothing"
    ),
    "ActiveForceLengthCurve": _OBJECT.plus(
        "min_norm_active_fiber_length transition_norm_fiber_length max_norm_active_fiber_length "
        "shallow_ascending_slope minimum_value"
    ),
    "ForceVelocityCurve": _OBJECT.plus(
        "concentric_slope_at_vmax concentric_slope_near_vmax isometric_slope eccentric_slope_at_vmax "
        "eccentric_slope_near_vmax max_eccentric_velocity_force_multiplier concentric_curviness "
        "eccentric_curviness"
    ),
    "FiberForceLengthCurve": _OBJECT.plus(
        "strain_at_zero_force strain_at_one_norm_force stiffness_at_low_force stiffness_at_one_norm_force "
        "curviness"
    ),
    "TendonForceLengthCurve": _OBJECT.plus(
        "strain_at_one_norm_force stiffness_at_one_norm_force norm_force_at_toe_end curviness"
    ),
    "GeometryPath": _COMPONENT.plus("PathPointSet PathWrapSet"),
    "FunctionBasedPath": _COMPONENT.plus(
        "coordinate_paths length_function moment_arm_functions lengthening_speed_function"
    ),
    "PathPoint": _POINT,
    "ConditionalPathPoint": _POINT.with_sockets("coordinate").plus("coordinate range"),
    "MovingPathPoint": _POINT.with_sockets("x_coordinate", "y_coordinate", "z_coordinate").plus(
        "x_coordinate y_coordinate z_coordinate x_location y_location z_location"
    ),
    "PathWrap": _COMPONENT.plus("wrap_object method range"),
    "WrapCylinder": _SURFACE.plus("radius length"),
    "WrapSphere": _SURFACE.plus("radius"),
    "WrapEllipsoid": _SURFACE.plus("dimensions"),
    "WrapTorus": _SURFACE.plus("inner_radius outer_radius"),
    "Sine": _OBJECT.plus("amplitude omega phase offset"),
    "StepFunction": _OBJECT.plus("transition_start_time transition_end_time start_value end_value"),
    "ExpressionBasedFunction": _OBJECT.plus("expression variables"),
    "PiecewiseConstantFunction": _SPLINE,
    "Constant": _OBJECT.plus("value"),
    "LinearFunction": _OBJECT.plus("coefficients"),
    "PolynomialFunction": _OBJECT.plus("coefficients"),
    "MultiplierFunction": _OBJECT.plus("function scale"),
    "MultivariatePolynomialFunction": _OBJECT.plus("coefficients dimension order"),
    **dict.fromkeys(
        ("PiecewiseLinearFunction", "SimmSpline", "NaturalCubicSpline", "natCubicSpline"), _SPLINE
    ),
    # A spline without smoothing passes through its points, whatever their weights.
    "GCVSpline": _SPLINE.plus("half_order error_variance", "weights coefficients"),
}


class Oddity(NamedTuple):
    """An `element` that the reader would pass over, and the object that holds it."""

    holder: Element
    element: Element

    @property
    def file(self) -> str:
        """The other file in which the element is kept, if that is what is odd about it."""
        return self.element.attributes.get("file", "")


def is_retired(tag: str, within: Element) -> bool:
    return tag in RETIRED and within.version >= RETIRED[tag]


def oddities(component: Element, apart: frozenset[Element]) -> Iterator[Oddity]:
    """Those in a component and in the objects that it holds, except for components that stand `apart`."""
    if component.attributes.get("file"):
        yield Oddity(component, component)
    elif known := PROPERTIES.get(component.tag):
        default = component.defaults.get(component.tag)
        for element in [*component.children, *(default.children if default else ())]:
            # From version 4 on, an object stands under its own type, with the property as its name.
            names = {element.tag, element.name}
            if is_retired(element.tag, element):
                yield from (
                    [] if element.text.strip().lower() in ("false", "0") else [Oddity(component, element)]
                )
            elif names & known.read and element.tag != "defaults":
                for held in [element] if element.tag in PROPERTIES else element.children:
                    yield from () if held in apart else oddities(held, apart)
            elif not names & (known.read | known.harmless):
                yield Oddity(component, element)
