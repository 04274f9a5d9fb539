"""Writes actuators, springs, formulas and prescribed forces."""

import math
from functools import singledispatch
from typing import Any

from maegeri.formats.osim.elements import BUSHING_EXPRESSIONS, PRESCRIBED_FUNCTIONS
from maegeri.formats.osim.functions import PER_RADIAN
from maegeri.formats.osim.writing.draft import Draft
from maegeri.formats.osim.writing.functions import element_of, expression
from maegeri.formats.osim.writing.nodes import (
    Inexpressible,
    adopt,
    component,
    connect_to_new_frame,
    held,
    named,
    offset_frame,
    put,
    set_of,
)
from maegeri.formats.osim.writing.paths import put_path
from maegeri.formats.osim.xml import Element
from maegeri.model import elements as kinds
from maegeri.model.forces import Actuator
from maegeri.model.skeleton import GROUND, Frame

_ENDLESS = 1e9  # what reading makes of an endless range
Properties = dict[str, Any]


def write_forces(draft: Draft) -> None:
    originals = draft.originals("force")
    for actuator in draft.changed("actuators"):
        with draft.writing("actuators", actuator.name):
            draft.place(_actuator(actuator), originals.get(actuator.name), "ForceSet")
    for force in draft.changed("forces"):
        with draft.writing("forces", force.name):
            if not isinstance(force, kinds.Element):
                raise Inexpressible(f"OpenSim has no force of the kind '{force.kind}'")
            element = component(force.OPENSIM_TYPE, force.name)
            if isinstance(force, kinds.AlongPath):
                put_path(draft, element, force.name, originals.get(force.name))
            draft.place(element, originals.get(force.name), "ForceSet")
            _fill(force, element, draft)


def _actuator(actuator: Actuator) -> Element:
    element = component(
        "CoordinateActuator", actuator.name, coordinate=actuator.coordinate, **_motor(actuator)
    )
    if actuator.activation_time:
        element.tag = "ActivationCoordinateActuator"
        put(
            element,
            activation_time_constant=actuator.activation_time,
            default_activation=actuator.default_activation,
        )
    return element


def _motor(motor: Actuator | kinds.Motor) -> Properties:
    return {"optimal_force": motor.gain, **_controls(motor.range)}


def _controls(ends: tuple[float, float]) -> Properties:
    low, high = (end if abs(end) < _ENDLESS else math.copysign(math.inf, end) for end in ends)
    return {"min_control": low, "max_control": high}


@singledispatch
def _fill(force: kinds.Element, element: Element, draft: Draft) -> None:
    """Gives the element all the force's properties but its path."""
    raise Inexpressible(f"OpenSim has no force of the kind '{force.kind}'")


@_fill.register
def _path_actuator(force: kinds.PathActuator, element: Element, draft: Draft) -> None:
    put(element, **_motor(force))


@_fill.register
def _point_actuator(force: kinds.PointActuator, element: Element, draft: Draft) -> None:
    if force.body == GROUND:
        raise Inexpressible("a point actuator acts on a body")
    put(
        element,
        body=force.body,
        point=force.location,
        point_is_global=force.location_in == "ground",
        direction=force.direction,
        force_is_global=force.direction_in == "ground",
        **_motor(force),
    )


@_fill.register
def _torque_actuator(force: kinds.TorqueActuator, element: Element, draft: Draft) -> None:
    put(
        element,
        bodyA=draft.body_path(force.body),
        bodyB=draft.body_path(force.against),
        torque_is_global=force.axis_in == "ground",
        axis=force.axis,
        **_motor(force),
    )


@_fill.register
def _path_spring(force: kinds.PathSpring, element: Element, draft: Draft) -> None:
    put(element, resting_length=force.rest_length, stiffness=force.stiffness, dissipation=force.dissipation)


@_fill.register
def _clutched_spring(force: kinds.ClutchedSpring, element: Element, draft: Draft) -> None:
    put(
        element,
        stiffness=force.stiffness,
        dissipation=force.dissipation,
        relaxation_time_constant=force.relaxation_time,
        initial_stretch=force.initial_stretch,
        **_controls(force.range),
    )


@_fill.register
def _ligament(force: kinds.Ligament, element: Element, draft: Draft) -> None:
    put(element, resting_length=force.rest_length, pcsa_force=force.force)
    adopt(element, named(element_of(force.curve), "force_length_curve"))


@_fill.register
def _blankevoort_ligament(force: kinds.BlankevoortLigament, element: Element, draft: Draft) -> None:
    put(
        element,
        slack_length=force.rest_length,
        linear_stiffness=force.stiffness,
        transition_strain=force.transition_strain,
        damping_coefficient=force.damping,
    )


@_fill.register
def _coordinate_spring(force: kinds.CoordinateSpring, element: Element, draft: Draft) -> None:
    unit = draft.units[force.coordinate]
    stated = unit if force.per == "degree" else 1.0
    put(
        element,
        coordinate=force.coordinate,
        stiffness=force.stiffness * stated,
        rest_length=force.rest / unit,
        viscosity=force.damping * stated,
    )


@_fill.register
def _coordinate_formula(force: kinds.CoordinateFormula, element: Element, draft: Draft) -> None:
    units = dict.fromkeys(("q", "qdot"), draft.units[force.coordinate])
    put(element, coordinate=force.coordinate, expression=expression(force, force.formula, units))


@_fill.register
def _point_spring(force: kinds.PointSpring, element: Element, draft: Draft) -> None:
    put(
        element,
        socket_body1=draft.body_path(force.first.body),
        socket_body2=draft.body_path(force.second.body),
        point1=force.first.location,
        point2=force.second.location,
        stiffness=force.stiffness,
        rest_length=force.rest_length,
    )


@_fill.register
def _point_formula(force: kinds.PointFormula, element: Element, draft: Draft) -> None:
    put(
        element,
        body1=draft.body_path(force.first.body),
        body2=draft.body_path(force.second.body),
        point1=force.first.location,
        point2=force.second.location,
        expression=expression(force, force.formula, {"d": 1.0, "ddot": 1.0}),
    )


@_fill.register
def _bushing(force: kinds.Bushing, element: Element, draft: Draft) -> None:
    link_frames(element, force.first, force.second, draft)
    put(
        element,
        **_six_ways("stiffness", force.stiffness, force.per),
        **_six_ways("damping", force.damping, force.per),
    )


@_fill.register
def _bushing_formula(force: kinds.BushingFormula, element: Element, draft: Draft) -> None:
    link_frames(element, force.first, force.second, draft)
    put(element, **_six_ways("damping", force.damping, force.per))
    units = dict.fromkeys(kinds.BUSHING_ANGLES, PER_RADIAN) | dict.fromkeys(kinds.BUSHING_OFFSETS, 1.0)
    for key, tags in BUSHING_EXPRESSIONS.items():
        for tag, text in zip(tags, getattr(force, key), strict=True):
            put(element, **{tag: expression(force, text, units)})


def link_frames(element: Element, first: Frame, second: Frame, draft: Draft) -> None:
    for socket, frame in (("frame1", first), ("frame2", second)):
        connect_to_new_frame(element, socket, draft.body_path(frame.body), vars(frame))


def _six_ways(quantity: str, constants: kinds.SixWays, per: str) -> Properties:
    stated = PER_RADIAN if per == "degree" else 1.0
    return {
        f"rotational_{quantity}": [constant * stated for constant in constants.rotation],
        f"translational_{quantity}": constants.translation,
    }


@_fill.register
def _prescribed(force: kinds.PrescribedForce, element: Element, draft: Draft) -> None:
    frame = draft.body_path(force.body)
    if any([*force.location, *force.orientation]):
        name = f"{force.name}_frame_{len(draft.body(force.body).members('components'))}"
        adopt(held(draft.body(force.body), "components"), offset_frame(name, "..", vars(force)))
        frame = f"{frame}/{name}"
    put(
        element,
        socket_frame=frame,
        pointIsGlobal=force.point_in == "ground",
        forceIsGlobal=force.force_in == "ground",
    )
    for key, tag in PRESCRIBED_FUNCTIONS.items():
        functions = [element_of(curve) for curve in getattr(force, key) or ()]
        adopt(element, set_of("FunctionSet", map(named, functions, "xyz"), name=tag))
