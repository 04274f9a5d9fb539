"""Writes contacts, each as a force of its own between two shapes."""

import math

from maegeri.formats.osim.forces import MATERIAL, SMOOTHING_TAGS
from maegeri.formats.osim.reading import is_on
from maegeri.formats.osim.writing.draft import Draft, same
from maegeri.formats.osim.writing.nodes import Inexpressible, component, node, put, remove, set_of
from maegeri.formats.osim.xml import Element
from maegeri.model.forces import Contact, Obstacle, Smoothing

_LEAST_SHARE = 1e-9  # of the depth; a side that takes none would be endlessly stiff


def write_contacts(draft: Draft) -> None:
    """One force of a file can stand for many contacts. So if any has changed, all are written anew."""
    now = {contact.name: contact for contact in draft.model.contacts}
    before = draft.parts_before("contacts")
    contacts = draft.changed("contacts")
    if not all(same(old, now.get(name)) for name, old in before.items()):
        contacts = draft.model.contacts
        uncovered = draft.parts_before("unsupported")
        for force in draft.first.of_type("HuntCrossleyForce", "SmoothSphereHalfSpaceForce"):
            if is_on(force) and force.name not in uncovered:
                remove(force)
    shapes = _Shapes(draft)
    for contact in contacts:
        with draft.writing("contacts", contact.name):
            sphere, obstacle = shapes.sphere(contact), shapes.obstacle(contact.against)
            if contact.smoothing:
                element = _smooth(
                    contact, contact.smoothing, shapes.path_to(sphere), shapes.path_to(obstacle)
                )
            else:
                element = _hunt_crossley(contact, sphere.name, obstacle.name)
            draft.place(element, None, "ForceSet")


class _Shapes:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._by_name = {c.name: c for c in draft.first.all if c.tag.startswith("Contact")}
        self._obstacles: dict[Obstacle, Element] = {}

    def path_to(self, shape: Element) -> str:
        self._draft.look_again()
        return self._draft.now.path_to(shape)

    def sphere(self, contact: Contact) -> Element:
        """It takes the place of a sphere of the contact's name, which is the one that this was read from."""
        element = self._shape("ContactSphere", contact.name, contact)
        self._draft.place(element, self._by_name.get(contact.name), "ContactGeometrySet")
        self._by_name[contact.name] = element
        return element

    def obstacle(self, obstacle: Obstacle) -> Element:
        if obstacle not in self._obstacles:
            taken = self._by_name.keys() | {contact.name for contact in self._draft.model.contacts}
            name = next(f"obstacle_{n}" for n in range(len(taken) + 1) if f"obstacle_{n}" not in taken)
            element = self._shape("ContactSphere" if obstacle.radius else "ContactHalfSpace", name, obstacle)
            # The solid fills x > 0.
            x, y, z = (-part / math.hypot(*obstacle.normal) for part in obstacle.normal)
            put(element, orientation=[0, math.atan2(-z, x) if x or z else 0, math.asin(y)])
            self._draft.place(element, None, "ContactGeometrySet")
            self._obstacles[obstacle] = self._by_name[name] = element
        return self._obstacles[obstacle]

    def _shape(self, tag: str, name: str, part: Contact | Obstacle) -> Element:
        frame = self._draft.body_path(part.body)
        return component(tag, name, socket_frame=frame, location=part.location, radius=part.radius)


def _material(contact: Contact) -> dict[str, float]:
    return {key: getattr(contact, key) for key in MATERIAL}


def _smooth(contact: Contact, smoothing: Smoothing, sphere: str, half_space: str) -> Element:
    if contact.against.radius or contact.depth_share != 0.5:
        raise Inexpressible("a smooth contact is against a plane, and has a `depth_share` of 0.5")
    return component(
        "SmoothSphereHalfSpaceForce",
        f"{contact.name}_contact",
        socket_sphere=sphere,
        socket_half_space=half_space,
        transition_velocity=contact.transition_speed,
        **_material(contact),
        **{tag: getattr(smoothing, key) for key, tag in SMOOTHING_TAGS.items()},
    )


def _hunt_crossley(contact: Contact, sphere: str, obstacle: str) -> Element:
    """The softer side takes more of the depth, and the two together are as stiff as the contact."""
    sides = []
    for shape, share in ((sphere, contact.depth_share), (obstacle, 1 - contact.depth_share)):
        material = _material(contact) | {
            "stiffness": contact.stiffness / (2 * max(share, _LEAST_SHARE)) ** 1.5
        }
        sides.append(node("HuntCrossleyForce::ContactParameters", geometry=shape, **material))
    parameters = set_of("HuntCrossleyForce::ContactParametersSet", sides, name="contact_parameters")
    return component(
        "HuntCrossleyForce",
        f"{contact.name}_contact",
        parameters,
        transition_velocity=contact.transition_speed,
    )
