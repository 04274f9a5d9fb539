"""The constraints that close loops, and the controllers that are given in time."""

from collections.abc import Callable, Sequence

from maegeri.errors import quoted
from maegeri.formats.osim.components import ZEROS, Components, Data, NotCovered
from maegeri.formats.osim.functions import curve_of, functions_in
from maegeri.formats.osim.xml import Element


def _point(components: Components, constraint: Element) -> Data:
    return {
        "kind": "point",
        "first": components.place_in_base(constraint, "body_1", "location_body_1"),
        "second": components.place_in_base(constraint, "body_2", "location_body_2"),
    }


def _distance(components: Components, constraint: Element) -> Data:
    return _point(components, constraint) | {
        "kind": "distance",
        "distance": constraint.number("constant_distance"),
    }


def _line(components: Components, constraint: Element) -> Data:
    return {
        "kind": "line",
        "first": components.place_in_base(constraint, "line_body", "point_on_line"),
        "second": components.place_in_base(constraint, "follower_body", "point_on_follower"),
        "direction": constraint.numbers("line_direction_vec", ZEROS),
    }


def _weld(components: Components, constraint: Element) -> Data:
    return {"kind": "weld", **components.linked_frames(constraint)}


LOOPS: dict[str, Callable[[Components, Element], Data]] = {
    "PointConstraint": _point,
    "ConstantDistanceConstraint": _distance,
    "PointOnLineConstraint": _line,
    "WeldConstraint": _weld,
}
"""Each gives all but the constraint's name."""


def excitations_of(components: Components, controller: Element, actuators: Sequence[Element]) -> Data:
    """Those of a PrescribedController, by the name of each of the model's `actuators` that it drives."""
    if (file := controller.word("controls_file")) not in ("", "Unassigned"):
        raise NotCovered(f"its controls are kept in {quoted(file)}; give that file as the excitations")
    paths = components.path_in(controller, "actuators", "actuator_list").split()
    types = dict.fromkeys(actuator.tag for actuator in actuators)
    is_for_all = "ALL" in map(str.upper, paths)
    driven = actuators if is_for_all else [components.find(controller, path, *types) for path in paths]
    functions = functions_in(controller, "ControlFunctions")
    if len(functions) != len(driven):
        raise NotCovered(f"it has {len(functions)} functions for {len(driven)} actuators")
    return {
        components.name_of(actuator): curve_of("time", function)
        for actuator, function in zip(driven, functions, strict=True)
    }
