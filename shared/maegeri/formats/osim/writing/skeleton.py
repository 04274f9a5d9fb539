"""Writes bodies, joints, coordinates, couplers and markers."""

import math
from collections import Counter

from maegeri.formats.osim.reading import is_on
from maegeri.formats.osim.skeleton import joint_ends
from maegeri.formats.osim.writing.draft import Draft, same
from maegeri.formats.osim.writing.functions import curve_element, element_of
from maegeri.formats.osim.writing.joints import joint_element
from maegeri.formats.osim.writing.nodes import (
    Inexpressible,
    adopt,
    component,
    connect_to_new_frame,
    discard,
    held,
    node,
    put,
    remove,
)
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import Body, Coordinate, Joint


def write_bodies(draft: Draft) -> None:
    originals = {body.name: body for body in draft.first.of_type("Body")}
    before = draft.parts_before("bodies")
    for body in draft.changed("bodies"):
        with draft.writing("bodies", body.name):
            if body.name not in before:
                draft.place(originals.setdefault(body.name, component("Body", body.name)), None, "BodySet")
            if body.name not in before or not same(_masses(body), _masses(before[body.name])):
                put(originals[body.name], **_masses(body))
    draft.remove_dropped(originals, "bodies")
    draft.look_again()


def _masses(body: Body) -> dict[str, object]:
    return {"mass": body.mass, "mass_center": body.center_of_mass, "inertia": [*body.inertia, 0, 0, 0][:6]}


def write_joints(draft: Draft) -> None:
    originals = _original_joints(draft)
    before = draft.parts_before("bodies")
    coordinates = draft.coordinates()
    owners = Counter(name for body in draft.model.bodies for name in body.joint.coordinates)
    for name in before.keys() - {body.name for body in draft.model.bodies}:
        remove(originals[name])
    for body in draft.model.bodies:
        old = before.get(body.name)
        if old and old.parent == body.parent and same(old.joint, body.joint):
            continue
        with draft.writing("bodies", body.name):
            if shared := [name for name in body.joint.coordinates if owners[name] > 1]:
                raise Inexpressible(f"'{shared[0]}' moves several joints; let a coordinate of each follow it")
            _write_joint(draft, body, old, originals.get(body.name), coordinates)
    draft.look_again()


def _original_joints(draft: Draft) -> dict[str, Element]:
    """By the body that each leads to."""
    joints = [joint for joint in draft.first.all if joint.tag.endswith("Joint")]
    by_ends = {frozenset(end.body for end in joint_ends(draft.first, joint)): joint for joint in joints}
    return {
        name: by_ends[frozenset((name, body.parent))] for name, body in draft.parts_before("bodies").items()
    }


def _write_joint(
    draft: Draft, body: Body, old_body: Body | None, old: Element | None, coordinates: dict[str, Element]
) -> None:
    """A joint that has only been moved keeps its type and its functions."""
    if old and old_body and same(_motion_of(old_body.joint), _motion_of(body.joint)):
        element = old
    else:
        element, names = joint_element(
            old.name if old else f"{body.parent}_{body.name}", body.joint, draft.units
        )
        own = (coordinates.get(name) or component("Coordinate", name) for name in names)
        adopt(held(element, "coordinates"), *own)
        for coordinate in old.members("coordinates") if old else ():
            if draft.first.name_of(coordinate) not in draft.model.coordinate_names:
                remove(coordinate)
        draft.place(element, old, "JointSet")

    joint = body.joint
    inner = {"body": body.parent, "location": joint.location, "orientation": joint.orientation}
    outer = {
        "body": body.name,
        "location": joint.location_in_child,
        "orientation": joint.orientation_in_child,
    }
    for socket, end in zip(
        ("parent", "child"), (outer, inner) if joint.reverse else (inner, outer), strict=True
    ):
        connect_to_new_frame(element, f"{socket}_frame", draft.body_path(str(end["body"])), end)


def _motion_of(joint: Joint) -> dict[str, object]:
    return {
        key: value for key, value in vars(joint).items() if not key.startswith(("location", "orientation"))
    }


def write_coordinates(draft: Draft) -> None:
    elements = draft.coordinates()
    before = draft.parts_before("coordinates")
    dropped = draft.parts_before("unsupported").keys() - {part.name for part in draft.model.unsupported}
    speeds = _default_speeds(draft)
    balls_changed = any(body.joint.ball for body in draft.model.bodies) and bool(draft.changed("coordinates"))
    for coordinate in draft.model.coordinates:
        old = before.get(coordinate.name)
        with draft.writing("coordinates", coordinate.name):
            if coordinate.name not in elements:
                raise Inexpressible("no joint has it as its own")
            element = elements[coordinate.name]
            if balls_changed or not same(coordinate, old):
                _write_coordinate(element, coordinate, draft.units[coordinate.name], speeds[coordinate.name])
            if coordinate.name in dropped or not same(coordinate.prescribed, old and old.prescribed):
                _prescribe(element, coordinate, draft.units[coordinate.name])
            if not same(coordinate.follows, old and old.follows):
                _couple(draft, element, coordinate)
    couplers = draft.first.of_type("CoordinateCouplerConstraint")
    for coupler in (c for c in couplers if c.word("dependent_coordinate_name") not in elements):
        remove(coupler)


def _write_coordinate(element: Element, coordinate: Coordinate, unit: float, speed: float) -> None:
    discard(element, "range")
    put(
        element,
        default_value=coordinate.default / unit,
        default_speed_value=speed / unit,
        range=coordinate.range and [end / unit for end in coordinate.range],
        clamped=coordinate.clamped,
        locked=coordinate.locked,
        is_free_to_satisfy_constraints=coordinate.yields,
    )


def _default_speeds(draft: Draft) -> dict[str, float]:
    """Those of a ball joint are its angular velocity."""
    by_name = {coordinate.name: coordinate for coordinate in draft.model.coordinates}
    speeds = {name: coordinate.default_speed for name, coordinate in by_name.items()}
    for joint in (body.joint for body in draft.model.bodies if body.joint.ball):
        names = [axis.inputs[0] for axis in joint.rotations]
        a, b, _ = (math.radians(by_name[name].default) for name in names)
        first, second, third = (speeds[name] for name in names)
        speeds[names[0]] = first + third * math.sin(b)
        speeds[names[1]] = second * math.cos(a) - third * math.sin(a) * math.cos(b)
        speeds[names[2]] = second * math.sin(a) + third * math.cos(a) * math.cos(b)
    return speeds


def _prescribe(element: Element, coordinate: Coordinate, unit: float) -> None:
    element.children = [c for c in element.children if "prescribed_function" not in (c.tag, c.name)]
    put(element, prescribed=coordinate.prescribed is not None)
    if coordinate.prescribed:
        adopt(element, node("prescribed_function", None, element_of(coordinate.prescribed, unit)))


def _couple(draft: Draft, element: Element, coordinate: Coordinate) -> None:
    couplers = filter(is_on, draft.first.of_type("CoordinateCouplerConstraint"))
    old = next((c for c in couplers if c.word("dependent_coordinate_name") == element.name), None)
    if not coordinate.follows:
        if old:
            remove(old)
        return
    function = curve_element(coordinate.follows, draft.units, draft.units[coordinate.name])
    if not coordinate.follows.inputs:
        raise Inexpressible("it follows a constant; lock it instead")
    coupler = component(
        "CoordinateCouplerConstraint",
        old.name if old else f"{coordinate.name}_coupler",
        node("coupled_coordinates_function", None, function),
        independent_coordinate_names=coordinate.follows.inputs,
        dependent_coordinate_name=coordinate.name,
    )
    draft.place(coupler, old, "ConstraintSet")
    # Otherwise OpenSim would also move the leaders to meet this coordinate's default.
    put(element, is_free_to_satisfy_constraints=True)


def write_markers(draft: Draft) -> None:
    originals = dict(zip(draft.parts_before("markers"), draft.first.of_type("Marker"), strict=True))
    for marker in draft.changed("markers"):
        with draft.writing("markers", marker.name):
            element = component(
                "Marker",
                marker.name,
                socket_parent_frame=draft.body_path(marker.body),
                location=marker.location,
                fixed=marker.fixed,
            )
            draft.place(element, originals.get(marker.name), "MarkerSet")
    draft.remove_dropped(originals, "markers")
