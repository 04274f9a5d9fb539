"""The properties of OpenSim's muscles, under Maegeri's names."""

import math

from maegeri.formats.osim.components import Data
from maegeri.formats.osim.xml import Element
from maegeri.model.hill import VelocityCurve

SHARED_TAGS = {
    "activation_time": "activation_time_constant",
    "deactivation_time": "deactivation_time_constant",
    "default_activation": "default_activation",
}
THELEN_TAGS = {
    "min_activation": "minimum_activation",
    "tendon_strain": "FmaxTendonStrain",
    "passive_strain": "FmaxMuscleStrain",
    "active_shape": "KshapeActive",
    "passive_shape": "KshapePassive",
    "velocity_shape": "Af",
    "max_eccentric_force": "Flen",
    "extrapolation_threshold": "fv_linear_extrap_threshold",
}
DEGROOTE_FREGLY_TAGS = {
    "activation_smoothing": "activation_dynamics_smoothing",
    "damping": "fiber_damping",
    "active_width": "active_force_width_scale",
    "passive_strain": "passive_fiber_strain_at_one_norm_force",
    "tendon_strain": "tendon_strain_at_one_norm_force",
}
MILLARD_CURVES_TAGS = {
    ("active_curve", "ActiveForceLengthCurve"): {
        "shortest": "min_norm_active_fiber_length",
        "transition": "transition_norm_fiber_length",
        "longest": "max_norm_active_fiber_length",
        "shallow_slope": "shallow_ascending_slope",
        "minimum": "minimum_value",
    },
    ("velocity_curve", "ForceVelocityCurve"): {
        "concentric_end_slope": "concentric_slope_at_vmax",
        "concentric_slope": "concentric_slope_near_vmax",
        "isometric_slope": "isometric_slope",
        "eccentric_slope": "eccentric_slope_near_vmax",
        "eccentric_end_slope": "eccentric_slope_at_vmax",
        "max_eccentric_force": "max_eccentric_velocity_force_multiplier",
        "concentric_curviness": "concentric_curviness",
        "eccentric_curviness": "eccentric_curviness",
    },
    ("passive_curve", "FiberForceLengthCurve"): {
        "slack_strain": "strain_at_zero_force",
        "strain": "strain_at_one_norm_force",
        "low_stiffness": "stiffness_at_low_force",
        "stiffness": "stiffness_at_one_norm_force",
        "curviness": "curviness",
    },
    ("tendon_curve", "TendonForceLengthCurve"): {
        "strain": "strain_at_one_norm_force",
        "stiffness": "stiffness_at_one_norm_force",
        "toe_force": "norm_force_at_toe_end",
        "curviness": "curviness",
    },
}
_LEAST_DAMPING = 0.001
_INVERTIBLE = 0.1  # the least force with which an undamped fibre's curves can be inverted


def _thelen(muscle: Element) -> Data:
    return {"kind": "thelen"} | muscle.given(THELEN_TAGS) | _max_pennation(muscle)


def _millard(muscle: Element) -> Data:
    data: Data = {"kind": "millard", **_max_pennation(muscle)}
    data |= muscle.given({"min_activation": "minimum_activation"})
    for (key, tag), keys in MILLARD_CURVES_TAGS.items():
        data[key] = curve.given(keys) if (curve := muscle.child(tag)) else {}
    damping = muscle.number("fiber_damping", 0.1)
    data["damping"] = damping if damping >= _LEAST_DAMPING else 0.0

    # OpenSim overwrites these parts of the curves when it loads a model.
    active, velocity = data["active_curve"], data["velocity_curve"]
    is_inverted = not (data["damping"] or _is_rigid(muscle))
    active["minimum"] = max(active.get("minimum", 0), _INVERTIBLE) if is_inverted else 0.0
    for side in ("concentric", "eccentric"):
        near_the_end = velocity.get(f"{side}_slope", VelocityCurve.model_fields[f"{side}_slope"].default)
        velocity[f"{side}_end_slope"] = near_the_end / 2 if is_inverted else 0.0
    return data


def _degroote_fregly(muscle: Element) -> Data:
    data: Data = {"kind": "degroote-fregly", **muscle.given(DEGROOTE_FREGLY_TAGS)}
    data["passive_force"] = not muscle.switch("ignore_passive_fiber_force")
    if not _is_rigid(muscle) and muscle.word("tendon_compliance_dynamics_mode") != "implicit":
        data["damping"] = 0.0  # OpenSim's explicit form leaves it out
    return data


MUSCLES = {
    "Thelen2003Muscle": _thelen,
    "Millard2012EquilibriumMuscle": _millard,
    "DeGrooteFregly2016Muscle": _degroote_fregly,
}


def muscle_properties(muscle: Element) -> Data:
    """All but the name and path of one of `MUSCLES`."""
    return {
        **muscle_sizes(muscle),
        "control_range": _control_range(muscle),
        **muscle.given(SHARED_TAGS),
        **MUSCLES[muscle.tag](muscle),
    }


def muscle_sizes(muscle: Element) -> Data:
    """What muscles of all types have. A deprecated one has no use for its velocity, and may leave it zero."""
    velocity = muscle.number("max_contraction_velocity", 10)
    pennation = muscle.number("pennation_angle_at_optimal", muscle.number("pennation_angle", 0))
    return {
        "max_force": muscle.number("max_isometric_force", 1000),
        "optimal_fiber_length": muscle.number("optimal_fiber_length", 0.1),
        "tendon_slack_length": muscle.number("tendon_slack_length", 0.2),
        "pennation": math.degrees(pennation),
        "max_contraction_velocity": velocity if velocity or muscle.tag in MUSCLES else 10,
        "rigid_tendon": _is_rigid(muscle) or muscle.tag == "RigidTendonMuscle",
        "instant_activation": muscle.switch("ignore_activation_dynamics"),
    }


def _control_range(muscle: Element) -> tuple[float, float]:
    """A least control that only repeats the least activation holds nothing back, and is left out."""
    low = muscle.number("min_control", 0, infinite=True)
    high = muscle.number("max_control", 1, infinite=True)
    floor = 0 if muscle.tag == "DeGrooteFregly2016Muscle" else muscle.number("minimum_activation", 0.01)
    return min(low, 1) if low > floor else 0, min(max(high, 0), 1)


def _is_rigid(muscle: Element) -> bool:
    return muscle.switch("ignore_tendon_compliance")


def _max_pennation(muscle: Element) -> Data:
    given = muscle.given({"max_pennation": "maximum_pennation_angle"})
    return {key: math.degrees(angle) for key, angle in given.items()}
