"""A file from before version 4, rewritten in that version's form with all that it holds."""

from collections.abc import Iterator
from typing import NamedTuple

from maegeri.formats.osim.components import FRAMES, ZEROS, Components, Frame
from maegeri.formats.osim.masses import inertia_of
from maegeri.formats.osim.paths import SHAPES
from maegeri.formats.osim.properties import RETIRED, is_retired
from maegeri.formats.osim.reading import family_of
from maegeri.formats.osim.skeleton import joint_ends
from maegeri.formats.osim.writing.nodes import (
    adopt,
    connect_to_new_frame,
    copy_of,
    discard,
    held,
    named,
    node,
    offset_frame,
    put,
    remove,
    replace,
    set_of,
)
from maegeri.formats.osim.xml import Element
from maegeri.model.skeleton import GROUND

VERSION_4 = 40000
CONTACT_SHAPES = ("ContactSphere", "ContactHalfSpace", "ContactMesh")
_ON_A_BODY = {"parent_frame": "body"}
_TWO_BODIES = {"body_1": "body_1", "body_2": "body_2"}
# By type, each socket with the property that used to stand for it.
_SOCKETS = {
    **dict.fromkeys(("Marker", "Station", "PathPoint"), _ON_A_BODY),
    "ConditionalPathPoint": _ON_A_BODY | {"coordinate": "coordinate"},
    "MovingPathPoint": _ON_A_BODY | {f"{axis}_coordinate": f"{axis}_coordinate" for axis in "xyz"},
    **{shape: {"frame": "body_name"} for shape in CONTACT_SHAPES},
    **dict.fromkeys(("PointConstraint", "ConstantDistanceConstraint"), _TWO_BODIES),
    "PointOnLineConstraint": {"line_body": "line_body", "follower_body": "follower_body"},
    "RollingOnSurfaceConstraint": {"rolling_body": "rolling_body", "surface_body": "surface_body"},
    "PointToPointSpring": {"body1": "body1", "body2": "body2"},
    "PrescribedForce": {"frame": "body"},
    "PhysicalOffsetFrame": {"parent": ""},
}
_LINKERS = ("BushingForce", "ExpressionBasedBushingForce", "FunctionBasedBushingForce", "WeldConstraint")
_LINKER_OFFSETS = [f"{what}body_{end}" for what in ("", "location_", "orientation_") for end in (1, 2)]
_JOINT_OFFSETS = ("parent_body", "location", "orientation", "location_in_child", "orientation_in_child")
_MUSCLES_RED = (0.8, 0.1, 0.1)
_SWITCHES = {"force": "appliesForce", "constraint": "isEnforced", "controller": "enabled"}


class _Connection(NamedTuple):
    holder: Element
    socket: str
    target: Element


def fill_in_defaults(model: Element) -> None:
    """Gives each object the file's defaults for its type, so that new objects do not take them."""
    defaults = dict(model.defaults)
    model.defaults.clear()
    discard(model, "defaults")
    for element in list(model.descendants()):
        own = {child.tag for child in element.children}
        usual = defaults[element.tag].children if element.tag in defaults else []
        adopt(element, *(copy_of(child) for child in usual if child.tag not in own))


def modernise(model: Element) -> None:
    old = Components(model)
    connections = list(_connections(old))
    joints = {joint: joint_ends(old, joint) for joint in old.all if joint.tag.endswith("Joint")}
    linkers = {
        part: (old.linked_frame(part, 1), old.linked_frame(part, 2)) for part in old.of_type(*_LINKERS)
    }
    for frame in old.of_type("Body", "Ground"):
        _modernise_body(frame, old.is_ground(frame))
    for joint in joints:
        _modernise_joint(joint, model)
    for element in list(model.descendants()):
        _modernise_switch(element)
        _modernise_looks(element)
        # It used to mean no bound, and is now refused for being below the least activation.
        if "Muscle" in element.tag and element.number("min_control", 1, infinite=True) == 0:
            discard(element, "min_control")
    _name_sets(model)

    new = Components(model)
    bodies = {GROUND if new.is_ground(b) else b.name: new.path_to(b) for b in new.of_type("Body", "Ground")}
    for holder, socket, target in connections:
        _disconnect(holder, socket, _SOCKETS[holder.tag][socket])
        put(holder, **{f"socket_{socket}": bodies[GROUND] if old.is_ground(target) else new.path_to(target)})
    for joint, ends in joints.items():
        _connect_frames(joint, dict(zip(("parent_frame", "child_frame"), ends, strict=True)), bodies)
    for part, ends in linkers.items():
        discard(part, *_LINKER_OFFSETS)
        _connect_frames(part, dict(zip(("frame1", "frame2"), ends, strict=True)), bodies)
    for element in [model, *model.descendants()]:
        discard(element, "connectors", *RETIRED)
        element.version = VERSION_4


def _connections(old: Components) -> Iterator[_Connection]:
    for holder in old.model.descendants():
        for socket, old_tag in _SOCKETS.get(holder.tag, {}).items():
            if path := old.path_in(holder, socket, old_tag):
                types = ("Coordinate",) if socket.endswith("coordinate") else FRAMES
                yield _Connection(holder, socket, old.find(holder, path, *types))


def _disconnect(holder: Element, socket: str, *old_tags: str) -> None:
    discard(holder, f"socket_{socket}_connectee_name", f"{socket}_connectee_name", *old_tags)


def _connect_frames(holder: Element, frames: dict[str, Frame], body_paths: dict[str, str]) -> None:
    for socket, frame in frames.items():
        _disconnect(holder, socket)
        connect_to_new_frame(holder, socket, body_paths[frame.body], frame.data)


def _modernise_body(body: Element, is_ground: bool) -> None:
    model = _model_of(body)
    put(body, inertia=inertia_of(body))
    if looks := body.child("VisibleObject"):
        _attach_meshes(body, looks)
        remove(looks)
    discard(body, "Joint")  # each is moved to the JointSet
    if is_ground:
        discard(body, "mass", "mass_center", "inertia")
        body.tag = "Ground"
        adopt(model, named(body, GROUND))
        discard(model, "ground")


def _model_of(element: Element) -> Element:
    while element.tag != "Model" and element.parent:
        element = element.parent
    return element


def _attach_meshes(body: Element, looks: Element) -> None:
    """A mesh that is shifted or turned gets a frame of its own."""
    files = [node("DisplayGeometry", geometry_file=file) for file in looks.word("geometry_files").split()]
    for number, shape in enumerate([*looks.members("GeometrySet"), *files], start=1):
        scales = zip(*(part.numbers("scale_factors", (1, 1, 1)) for part in (looks, shape)), strict=True)
        appearance = node(
            "Appearance",
            visible=shape.word("display_preference") != "0",
            opacity=shape.word("opacity") or None,
            color=shape.word("color") or None,
        )
        name = f"{body.name}_geom_{number}"
        mesh = node("Mesh", name, appearance, socket_frame="..", mesh_file=shape.word("geometry_file"))
        put(mesh, scale_factors=[outer * inner for outer, inner in scales])
        frame = Frame.of(body.name)
        for part in (looks, shape):
            transform = part.numbers("transform", (*ZEROS, *ZEROS))  # three angles, and then the shift
            frame = frame.offset(transform[3:], transform[:3])
        holder = body
        if frame.origin.any() or any(frame.degrees):
            holder = offset_frame(f"{body.name}_geom_frame_{number}", "..", frame.data)
            adopt(held(body, "components"), holder)
        adopt(held(holder, "attached_geometry"), mesh)


def _modernise_joint(joint: Element, model: Element) -> None:
    if coordinates := joint.child("CoordinateSet"):
        replace(coordinates, node("coordinates", None, *joint.members("CoordinateSet")))
    _disconnect(joint, "parent_body", *_JOINT_OFFSETS)
    if joint.parent and joint.parent.tag == "Joint":
        if not model.child("JointSet"):
            adopt(model, set_of("JointSet", []))
        adopt(held(held(model, "JointSet"), "objects"), joint)


def _modernise_switch(element: Element) -> None:
    if element.child("isDisabled") and not is_retired("isDisabled", element):
        switch = "enabled" if "Probe" in element.tag else _SWITCHES[family_of(element)]
        put(element, **{switch: not element.switch("isDisabled")})


def _modernise_looks(element: Element) -> None:
    """Of a path, a surface or a contact's shape."""
    is_path = element.tag == "GeometryPath"
    if not (is_path or element.tag in (*SHAPES, *CONTACT_SHAPES)) or element.child("Appearance"):
        return
    preference = (element.child("VisibleObject") or element).word("display_preference")
    color = element.word("default_color", "color") or (_MUSCLES_RED if is_path else None)
    if color or preference == "0":
        adopt(element, node("Appearance", visible=preference != "0", color=color))
    discard(element, "VisibleObject", "display_preference", "default_color", "color")


def _name_sets(model: Element) -> None:
    for element in model.children:
        if element.tag.endswith("Set"):
            named(element, element.tag.lower())
