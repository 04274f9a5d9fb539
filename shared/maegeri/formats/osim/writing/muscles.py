"""Writes muscles, and the paths that pull on nothing."""

import math
from typing import Any

from maegeri.errors import listed
from maegeri.formats.osim.muscles import (
    DEGROOTE_FREGLY_TAGS,
    MILLARD_CURVES_TAGS,
    SHARED_TAGS,
    THELEN_TAGS,
    muscle_properties,
)
from maegeri.formats.osim.writing.draft import Draft, same
from maegeri.formats.osim.writing.nodes import Inexpressible, component, held, put
from maegeri.formats.osim.writing.paths import put_path
from maegeri.formats.osim.xml import Element
from maegeri.model.hill import DeGrooteFregly, HillMuscle, Millard, PassiveCurve, TendonCurve, Thelen
from maegeri.model.parts import MuscleSizes

_TYPES = {
    "thelen": "Thelen2003Muscle",
    "millard": "Millard2012EquilibriumMuscle",
    "degroote-fregly": "DeGrooteFregly2016Muscle",
}
_LEAST_ACTIVATION = 0.01  # of a muscle whose velocity OpenSim finds by dividing by it
Properties = dict[str, Any]


def write_muscles(draft: Draft) -> None:
    originals = draft.originals("force")
    before = draft.parts_before("muscles")
    for muscle in draft.changed("muscles"):
        with draft.writing("muscles", muscle.name):
            if not isinstance(muscle, HillMuscle):
                raise Inexpressible("OpenSim has no Virtual Muscle")
            old, old_muscle = originals.get(muscle.name), before.get(muscle.name)
            is_of_its_type = old and old_muscle and old_muscle.kind == muscle.kind
            element = old if old and is_of_its_type else component(_TYPES[muscle.kind], muscle.name)
            put_path(draft, element, muscle.name, old)
            _put_properties(element, muscle, old_muscle if is_of_its_type else None)
            _require_faithful(element, _in_full(muscle))
            if element is not old:
                draft.place(element, old, "ForceSet")


def write_idle_paths(draft: Draft) -> None:
    """Each belongs to a force of the file that does not act in Maegeri, or else gets one that is off."""
    originals = draft.originals("force")
    for idle in draft.changed("idle_paths"):
        with draft.writing("idle_paths", idle.name):
            old = originals.get(idle.name) if idle.name in draft.parts_before("idle_paths") else None
            element = old or component("PathActuator", idle.name, appliesForce=False)
            put_path(draft, element, idle.name, old)
            if not old:
                draft.place(element, originals.get(idle.name), "ForceSet")
    for part in draft.changed("unsupported"):
        if part.sizes and part.name in originals:
            put(originals[part.name], **_lengths(part.sizes))


def _put_properties(element: Element, muscle: HillMuscle, old: HillMuscle | None) -> None:
    """Only those that differ from the `old` muscle's, since reading does not keep all that a file says."""
    old_properties = _properties(_in_full(old)) if old else {}
    for tag, value in _properties(_in_full(muscle)).items():
        if not same(value, old_properties.get(tag)):
            if isinstance(value, dict):
                put(held(element, tag), **value)
            else:
                put(element, **{tag: value})


def _in_full(muscle: HillMuscle) -> HillMuscle:
    """OpenSim takes either all the optional properties of a curve, or none."""
    if not isinstance(muscle, Millard):
        return muscle
    curves: dict[str, PassiveCurve | TendonCurve] = {
        "passive_curve": muscle.passive_curve,
        "tendon_curve": muscle.tendon_curve,
    }
    filled = {
        key: curve.model_copy(update={"stiffness": curve.final_stiffness}) for key, curve in curves.items()
    }
    return muscle.model_copy(update=filled)


def _lengths(muscle: HillMuscle | MuscleSizes) -> Properties:
    return {
        "optimal_fiber_length": muscle.optimal_fiber_length,
        "tendon_slack_length": muscle.tendon_slack_length,
    }


def _properties(muscle: HillMuscle) -> Properties:
    """By OpenSim's tags. Those of a curve are a mapping of their own."""
    properties = {
        "max_isometric_force": muscle.max_force,
        **_lengths(muscle),
        "pennation_angle_at_optimal": math.radians(muscle.pennation),
        "max_contraction_velocity": muscle.max_contraction_velocity,
        "ignore_tendon_compliance": muscle.rigid_tendon,
        "ignore_activation_dynamics": muscle.instant_activation,
        "min_control": max(muscle.control_range[0], muscle.min_activation),  # OpenSim allows no less
        "max_control": muscle.control_range[1],
        **_tagged(muscle, SHARED_TAGS),
    }
    if isinstance(muscle, Thelen | Millard):
        properties["maximum_pennation_angle"] = math.radians(muscle.max_pennation)
    if isinstance(muscle, Thelen):
        properties |= _tagged(muscle, THELEN_TAGS)
    if isinstance(muscle, Millard):
        properties |= {"fiber_damping": muscle.damping, "minimum_activation": muscle.min_activation}
        properties |= {
            tag: _tagged(getattr(muscle, key), tags) for (key, tag), tags in MILLARD_CURVES_TAGS.items()
        }
    if isinstance(muscle, DeGrooteFregly):
        properties |= _tagged(muscle, DEGROOTE_FREGLY_TAGS)
        properties["ignore_passive_fiber_force"] = not muscle.passive_force
        is_implicit = muscle.damping and not muscle.rigid_tendon  # the explicit form has no damping
        properties["tendon_compliance_dynamics_mode"] = "implicit" if is_implicit else "explicit"
    return properties


def _tagged(part: object, tags: dict[str, str]) -> Properties:
    return {tag: getattr(part, key) for key, tag in tags.items()}


def _require_faithful(element: Element, muscle: HillMuscle) -> None:
    """OpenSim overwrites some properties of a muscle when it loads it, and has no place for others."""
    if fault := _refusal_by_opensim(muscle):
        raise Inexpressible(f"in OpenSim, such a muscle has {fault}")
    as_read = muscle_properties(element) | {"name": muscle.name, "path": muscle.path}
    read_back = _in_full(type(muscle).parse(as_read))
    compared = vars(muscle).keys() - {"control_range"}  # which only a search heeds
    if lost := sorted(key for key in compared if not same(getattr(muscle, key), getattr(read_back, key))):
        raise Inexpressible(f"OpenSim would change its {listed(lost)}")


def _refusal_by_opensim(muscle: HillMuscle) -> str | None:
    if isinstance(muscle, Thelen) and (muscle.rigid_tendon or muscle.instant_activation):
        return "neither a rigid tendon nor instant activation"
    is_undamped = isinstance(muscle, Millard) and not (muscle.damping or muscle.rigid_tendon)
    if (isinstance(muscle, Thelen) or is_undamped) and muscle.min_activation < _LEAST_ACTIVATION:
        return f"a min_activation of at least {_LEAST_ACTIVATION}"
    if isinstance(muscle, DeGrooteFregly) and (muscle.active_width < 1 or not muscle.default_activation):
        return "an active_width of at least 1, and a default_activation above 0"
    return None
