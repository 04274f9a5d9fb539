"""Writes closed loops and controllers."""

from maegeri.formats.osim.writing.draft import Draft
from maegeri.formats.osim.writing.forces import link_frames
from maegeri.formats.osim.writing.functions import element_of
from maegeri.formats.osim.writing.nodes import component, named, put, set_of
from maegeri.formats.osim.xml import Element
from maegeri.model.constraints import AnyConstraint, DistanceConstraint, LineConstraint, WeldConstraint

_ACTUATORS_AS_SOCKETS = 40600  # the version from which a controller names its actuators by their paths


def write_constraints(draft: Draft) -> None:
    originals = draft.originals("constraint")
    for constraint in draft.changed("constraints"):
        with draft.writing("constraints", constraint.name):
            element = component(constraint.OPENSIM_TYPE, constraint.name)
            draft.place(element, originals.get(constraint.name), "ConstraintSet")
            _fill(constraint, element, draft)


def _fill(constraint: AnyConstraint, element: Element, draft: Draft) -> None:
    first, second = constraint.first, constraint.second
    if isinstance(constraint, WeldConstraint):
        link_frames(element, constraint.first, constraint.second, draft)
    elif isinstance(constraint, LineConstraint):
        put(
            element,
            socket_line_body=draft.body_path(first.body),
            socket_follower_body=draft.body_path(second.body),
            line_direction_vec=constraint.direction,
            point_on_line=first.location,
            point_on_follower=second.location,
        )
    else:
        put(
            element,
            socket_body_1=draft.body_path(first.body),
            socket_body_2=draft.body_path(second.body),
            location_body_1=first.location,
            location_body_2=second.location,
            constant_distance=constraint.distance if isinstance(constraint, DistanceConstraint) else None,
        )


def write_controllers(draft: Draft) -> None:
    """Once the actuators are there."""
    originals = draft.originals("controller")
    forces = draft.forces_now()
    for controller in draft.changed("controllers"):
        with draft.writing("controllers", controller.name):
            functions = [named(element_of(curve), name) for name, curve in controller.excitations.items()]
            element = component(
                "PrescribedController", controller.name, set_of("FunctionSet", functions, "ControlFunctions")
            )
            if draft.element.version >= _ACTUATORS_AS_SOCKETS:
                put(
                    element,
                    socket_actuators=[draft.now.path_to(forces[name]) for name in controller.excitations],
                )
            else:
                put(element, actuator_list=list(controller.excitations))
            draft.place(element, originals.get(controller.name), "ControllerSet")
