"""Actuators, springs, expressions and prescribed forces, as the kinds of a model's `forces`."""

from collections.abc import Callable

from maegeri.formats.osim.components import ZEROS, Components, Data
from maegeri.formats.osim.forces import control_range, motor
from maegeri.formats.osim.functions import curve_of, function_in, functions_in
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.xml import Element

BUSHING_EXPRESSIONS = {
    "torque": ("Mx_expression", "My_expression", "Mz_expression"),
    "force": ("Fx_expression", "Fy_expression", "Fz_expression"),
}
PRESCRIBED_FUNCTIONS = {"force": "forceFunctions", "point": "pointFunctions", "torque": "torqueFunctions"}


def _path_actuator(force: Element) -> Data:
    return {"kind": "path_actuator", **motor(force)}


def _path_spring(force: Element) -> Data:
    return {
        "kind": "path_spring",
        "rest_length": force.number("resting_length"),
        "stiffness": force.number("stiffness"),
        "dissipation": force.number("dissipation"),
    }


def _clutched_spring(force: Element) -> Data:
    return {
        "kind": "clutched_spring",
        "stiffness": force.number("stiffness"),
        "dissipation": force.number("dissipation"),
        "range": control_range(force, (0, 1)),
        **force.given({"relaxation_time": "relaxation_time_constant", "initial_stretch": "initial_stretch"}),
    }


def _ligament(force: Element) -> Data:
    function = function_in(force, "force_length_curve")
    return {
        "kind": "ligament",
        "rest_length": force.number("resting_length"),
        "force": force.number("pcsa_force", 0),
        **({"curve": curve_of("length", function)} if function else {}),
    }


def _blankevoort_ligament(force: Element) -> Data:
    return {
        "kind": "blankevoort_ligament",
        "rest_length": force.number("slack_length"),
        "stiffness": force.number("linear_stiffness", 1),
        **force.given({"transition_strain": "transition_strain", "damping": "damping_coefficient"}),
    }


ALONG_PATHS: dict[str, Callable[[Element], Data]] = {
    "PathActuator": _path_actuator,
    "PathSpring": _path_spring,
    "ClutchedPathSpring": _clutched_spring,
    "Ligament": _ligament,
    "Blankevoort1991Ligament": _blankevoort_ligament,
}
"""Each gives all but the force's name and path."""


class ElementReader:
    """Each of its `readers` gives all but the name of a force that has no path."""

    def __init__(self, components: Components, skeleton: SkeletonReader) -> None:
        self._components = components
        self._skeleton = skeleton
        self.readers: dict[str, Callable[[Element], Data]] = {
            "PointActuator": self._point_actuator,
            "TorqueActuator": self._torque_actuator,
            "SpringGeneralizedForce": self._coordinate_spring,
            "PointToPointSpring": self._point_spring,
            "BushingForce": self._bushing,
            "ExpressionBasedCoordinateForce": self._coordinate_formula,
            "ExpressionBasedPointToPointForce": self._point_formula,
            "ExpressionBasedBushingForce": self._bushing_formula,
            "PrescribedForce": self._prescribed,
        }

    def _point_actuator(self, force: Element) -> Data:
        return {
            "kind": "point_actuator",
            "body": self._components.frame_at(force, "body", "body").body,
            "location": force.numbers("point", ZEROS),
            "location_in": _axes(force, "point_is_global", False),
            "direction": force.numbers("direction", (1, 0, 0)),
            "direction_in": _axes(force, "force_is_global", False),
            **motor(force),
        }

    def _torque_actuator(self, force: Element) -> Data:
        frame = self._components.frame_at(force, "bodyA", "bodyA")
        axis = force.numbers("axis", (0, 0, 1))
        axis_in = _axes(force, "torque_is_global", True)
        return {
            "kind": "torque_actuator",
            "body": frame.body,
            "against": self._components.frame_at(force, "bodyB", "bodyB").body,
            "axis": frame.turn(axis) if axis_in == "body" else axis,
            "axis_in": axis_in,
            **motor(force),
        }

    def _coordinate_spring(self, force: Element) -> Data:
        coordinate = self._components.coordinate_of(force)
        return {
            "kind": "coordinate_spring",
            "coordinate": coordinate,
            "rest": force.number("rest_length", 0) * self._skeleton.units[coordinate],
            "per": "radian",
            **force.given({"stiffness": "stiffness", "damping": "viscosity"}),
        }

    def _coordinate_formula(self, force: Element) -> Data:
        coordinate = self._components.coordinate_of(force)
        formula = _expression(force, "expression")
        return {"kind": "coordinate_formula", "coordinate": coordinate, "formula": formula, "per": "radian"}

    def _point_spring(self, force: Element) -> Data:
        return {
            "kind": "point_spring",
            **self._points(force),
            "stiffness": force.number("stiffness", 1),
            "rest_length": force.number("rest_length", 0),
        }

    def _point_formula(self, force: Element) -> Data:
        formula = _expression(force, "expression")
        return {"kind": "point_formula", **self._points(force), "formula": formula, "per": "radian"}

    def _points(self, force: Element) -> Data:
        place = self._components.place_in_base
        return {"first": place(force, "body1", "point1"), "second": place(force, "body2", "point2")}

    def _bushing(self, force: Element) -> Data:
        return {"kind": "bushing", "stiffness": _six_ways(force, "stiffness"), **self._between_frames(force)}

    def _bushing_formula(self, force: Element) -> Data:
        formulas = {
            key: [_expression(force, tag) for tag in tags] for key, tags in BUSHING_EXPRESSIONS.items()
        }
        return {"kind": "bushing_formula", **formulas, **self._between_frames(force)}

    def _between_frames(self, force: Element) -> Data:
        return {
            **self._components.linked_frames(force),
            "damping": _six_ways(force, "damping"),
            "per": "radian",
        }

    def _prescribed(self, force: Element) -> Data:
        curves = {}
        for key, tag in PRESCRIBED_FUNCTIONS.items():
            if len(functions := functions_in(force, tag)) not in (0, 3):
                force.refuse(f"It should have three {tag} or none, not {len(functions)}.")
            curves[key] = [curve_of("time", function) for function in functions] or None
        return {
            "kind": "prescribed",
            **self._components.frame_at(force, "frame", "body").data,
            **curves,
            "point": curves["force"] and curves["point"],
            "force_in": _axes(force, "forceIsGlobal", True),
            "point_in": _axes(force, "pointIsGlobal", False),
        }


def _axes(force: Element, is_global: str, default: bool) -> str:
    return "ground" if force.switch(is_global, default) else "body"


def _expression(force: Element, tag: str) -> str:
    """OpenSim takes out all its spaces before it reads it."""
    return "".join(force.word(tag).split()) or "0"


def _six_ways(force: Element, quantity: str) -> Data:
    return {
        "rotation": force.numbers(f"rotational_{quantity}", ZEROS),
        "translation": force.numbers(f"translational_{quantity}", ZEROS),
    }
