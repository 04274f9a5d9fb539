"""A whole model from its file: each component is read, or listed as one that cannot be computed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from maegeri.errors import InputError, listed, quoted
from maegeri.formats.osim.components import Components, Data, NotCovered, kept_elsewhere
from maegeri.formats.osim.constraints import LOOPS, excitations_of
from maegeri.formats.osim.departures import departures, note
from maegeri.formats.osim.elements import ALONG_PATHS, ElementReader
from maegeri.formats.osim.forces import ForceReader
from maegeri.formats.osim.masses import mend_inertia
from maegeri.formats.osim.muscles import MUSCLES, muscle_properties, muscle_sizes
from maegeri.formats.osim.paths import PathReader, path_element
from maegeri.formats.osim.properties import LATEST_VERSION, PROPERTIES, Oddity, is_retired, oddities
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.xml import Element, read_xml, xml_text
from maegeri.model.constraints import CONSTRAINT_KINDS
from maegeri.model.elements import Controller
from maegeri.model.forces import FORCE_KINDS
from maegeri.model.model import Model
from maegeri.model.origin import Origin
from maegeri.model.overrides import parse_naming_parts
from maegeri.model.parts import Effect, MuscleSizes

_OLDEST = 20302
_NEGLIGIBLE_INERTIA = 1e-5  # kg m², about a toe's
# Components that are read through others, or that only look or measure. Whatever else is there is refused.
_PASSIVE = re.compile(
    r"Ground|Body|PhysicalOffsetFrame|StationDefinedFrame|Coordinate|Marker|Station|IMU|Mesh|Sphere|Brick"
    r"|Cylinder|Ellipsoid|Cone|Torus|Arrow|LineGeometry|FrameGeometry|Wrap\w+|Contact\w+"
    r"|\w*(Joint|Probe\w*|Reporter\w*|Metabolics)"
)
NAMED_BY_US = ("CoordinateLimitForce", "HuntCrossleyForce", "SmoothSphereHalfSpaceForce")
"""Forces whose parts have lists and names of their own."""


def read_osim(content: bytes) -> Model:
    root = read_xml(content)
    components = components_of(model_element(root))
    # Without comments and indents it is smaller, and the same however the file was saved.
    return model_of(components, Origin.pack(xml_text(root, indent="").encode()))


def model_of(components: Components, packed: str = "") -> Model:
    document = _ModelReader(components).document
    document["origin"]["packed"] = packed
    return parse_naming_parts(document)


def model_element(root: Element) -> Element:
    model = root.child("Model")
    if root.tag == "Model" or (model and root.version < _OLDEST):
        raise InputError("It is older than OpenSim 2.3. Open and save it in a later OpenSim.")
    if root.tag != "OpenSimDocument" or model is None:
        raise InputError(f"It holds <{(root.children or [root])[0].tag}>, not an OpenSim <Model>.")
    model.defaults |= {default.tag: default for default in model.members("defaults")}
    return model


def components_of(model: Element) -> Components:
    """With names that tell them apart."""
    components = Components(model)
    active = [component for component in components.all if not is_passive(component)]
    for family in ("constraint", "controller", "force"):
        components.tell_apart(c for c in active if family_of(c) == family and c.tag not in NAMED_BY_US)
    return components


def is_passive(component: Element) -> bool:
    return bool(_PASSIVE.fullmatch(component.tag))


def family_of(component: Element) -> str:
    """Of one that is not passive."""
    return next(
        (family for family in ("constraint", "controller") if family in component.tag.lower()), "force"
    )


def _is_actuator(component: Element) -> bool:
    """Also of a type that is not known."""
    by_its_name = re.search("Muscle|Actuator|Clutched", component.tag)
    return not is_passive(component) and bool(by_its_name or component.child("min_control"))


class _ModelReader:
    def __init__(self, components: Components) -> None:
        self._components = components
        lists = ("muscles", "forces", "idle_paths", "constraints", "controllers", "unsupported", "notes")
        self.document: Data = {key: [] for key in lists}
        self._elsewhere = self._audit(components)
        self._skeleton = skeleton = SkeletonReader(components)
        self._paths = PathReader(components, skeleton)
        self._forces = ForceReader(components, skeleton)
        self._elements = ElementReader(components, skeleton)
        for component in components.all:
            if not is_passive(component):
                self._read(component)
        for surface in self._paths.unsupported.values():
            self._unsupported(surface.name, surface.tag, "paths")
        bodies = list(map(self._with_possible_inertia, skeleton.bodies()))
        self._finish_coordinates(bodies)
        self.document |= {
            "name": " ".join(components.model.name.split())[:200] or "model",
            "gravity": components.model.numbers("gravity", (0, -9.80665, 0)),
            "coordinates": list(skeleton.coordinates.values()),
            "bodies": bodies,
            "markers": skeleton.markers(),
            "surfaces": list(self._paths.surfaces.values()),
            "origin": {"couplers": skeleton.couplers},
            **self._forces.parts,
        }
        self._finish_controllers()
        self.document["notes"] += departures(components, self.document)
        skeleton.convert_ball_speeds()

    def _audit(self, components: Components) -> dict[Element, Oddity]:
        """Names each unknown property. Gives the forces and constraints that have a part in another file."""
        apart, elsewhere, unknown = frozenset(components.all), {}, dict[str, str]()
        for component in [components.model, *components.all]:
            is_needed = component is components.model or is_passive(component)
            for odd in oddities(component, apart) if component.tag in PROPERTIES else ():
                if odd.file and is_needed:
                    odd.element.refuse(kept_elsewhere(odd.file))
                elif odd.file:
                    elsewhere[component] = odd
                elif is_on(component):
                    unknown.setdefault(f"{odd.holder.tag}.{odd.element.tag}", f"line {odd.element.line}")
        if components.model.version > LATEST_VERSION:
            for name, line in unknown.items():
                self._unsupported(
                    name, "UnknownProperty", "pose", f"{line}; the file is newer than OpenSim 4.6"
                )
        elif unknown:
            names = listed([f"{name[:100]} ({line})" for name, line in unknown.items()])
            text = f"The model has properties that neither Maegeri nor OpenSim 4.6 uses: {names}."
            self.document["notes"].append(note("pose", text))
        return elsewhere

    def _read(self, component: Element) -> None:
        tag, name = component.tag, self._components.name_of(component)
        if ("Muscle" in tag or tag in ALONG_PATHS) and (path := path_element(component)):
            self._along_path(component, path)
        elif is_on(component):
            with self._unless_uncovered(
                name, tag, "pose" if family_of(component) == "constraint" else "forces"
            ):
                self._require_one_file(component)
                self._read_covered(component, name)

    def _read_covered(self, component: Element, name: str) -> None:
        if component.tag in self._forces.readers:
            self._forces.readers[component.tag](component)
        elif component.tag == "CoordinateCouplerConstraint":
            self._skeleton.couple(component)
        else:
            with _faults_as_uncovered():
                self._read_droppable(component, name)

    def _read_droppable(self, component: Element, name: str) -> None:
        tag = component.tag
        if tag in self._elements.readers:
            self._add_force({"name": name, **self._elements.readers[tag](component)})
        elif tag in LOOPS:
            constraint = {"name": name, **LOOPS[tag](self._components, component)}
            CONSTRAINT_KINDS[constraint["kind"]].parse(constraint)
            self.document["constraints"].append(constraint)
        elif tag == "PrescribedController":
            actuators = [c for c in self._components.all if _is_actuator(c)]
            controller = {"name": name, "excitations": excitations_of(self._components, component, actuators)}
            self.document["controllers"].append(Controller.parse(controller).to_dict())
        else:
            raise NotCovered

    def _add_force(self, force: Data) -> None:
        FORCE_KINDS[force["kind"]].parse(force)
        self.document["forces"].append(force)

    def _along_path(self, force: Element, path: Element) -> None:
        """Whatever becomes of the force, its path can still be measured."""
        tag, name = force.tag, self._components.name_of(force)
        try:
            self._require_one_file(force)
            described = {"name": name, "path": self._paths.path(path)}
        except NotCovered as what:
            if "Muscle" in tag or is_on(force):
                self._unsupported(name, tag, "paths" if "Muscle" in tag else "forces", str(what))
            return
        if is_on(force) and tag in MUSCLES:
            self.document["muscles"].append(muscle_properties(force) | described)
            return
        if is_on(force) and tag in ALONG_PATHS:
            with self._unless_uncovered(name, tag, "forces"), _faults_as_uncovered():
                self._add_force(ALONG_PATHS[tag](force) | described)
                return
        elif is_on(force):
            self._unsupported(name, tag, "forces", sizes=_usable_sizes(force))
        self.document["idle_paths"].append(described)

    def _finish_coordinates(self, bodies: list[Data]) -> None:
        if unused := self._skeleton.lock_unused(bodies):
            text = f"No joint uses {listed(unused)}, which Maegeri therefore locks."
            self.document["notes"].append(note("pose", text))
        for coordinate in self._components.of_type("Coordinate"):
            name = self._components.name_of(coordinate)
            with self._unless_uncovered(name, "PrescribedCoordinate", "forces"), _faults_as_uncovered():
                self._skeleton.prescribe(coordinate)

    def _finish_controllers(self) -> None:
        """What they give to a force that is switched off or not covered does nothing."""
        acting = {part["name"] for key in ("muscles", "actuators", "forces") for part in self.document[key]}
        for controller in self.document["controllers"]:
            given = controller["excitations"]
            controller["excitations"] = {name: curve for name, curve in given.items() if name in acting}
            if old := [part["name"] for part in self.document["unsupported"] if part["name"] in given]:
                text = f"The controller {quoted(controller['name'])} does not drive {listed(old)} in Maegeri."
                self.document["notes"].append(note("forces", text))

    @contextmanager
    def _unless_uncovered(self, name: str, kind: str, affects: Effect) -> Iterator[None]:
        try:
            yield
        except NotCovered as what:
            self._unsupported(name, kind, affects, str(what))

    def _require_one_file(self, component: Element) -> None:
        odd = self._elsewhere.get(component)
        if odd is None and component.tag not in PROPERTIES and (path := path_element(component)):
            odd = next((odd for odd in oddities(path, frozenset()) if odd.file), None)
        if odd:
            raise NotCovered(
                f"its {odd.element.tag} is kept in {quoted(odd.file)}; save the model as one file"
            )

    def _with_possible_inertia(self, body: Data) -> Data:
        """Poses and paths need no inertia, so a negative one stands only in the way of a simulation."""
        inertia, least = mend_inertia(body["inertia"])
        fault = f"an inertia of {least:.2g} kg m² about one axis"
        if least < -_NEGLIGIBLE_INERTIA:
            self._unsupported(body["name"], "NegativeInertia", "forces", f"{fault}; dropping makes that zero")
        elif least < 0:
            self.document["notes"].append(
                note("forces", f"The body {quoted(body['name'])} has {fault}. Zero is used.")
            )
        return body | {"inertia": inertia}

    def _unsupported(
        self, name: str, kind: str, affects: Effect, detail: str = "", sizes: Data | None = None
    ) -> None:
        described = {"name": name, "type": kind, "detail": detail}
        self.document["unsupported"].append(
            {key: text[:200] for key, text in described.items()} | {"affects": affects, "sizes": sizes}
        )


@contextmanager
def _faults_as_uncovered() -> Iterator[None]:
    """A fault in a component that can be dropped need not keep the rest of the model from being used."""
    try:
        yield
    except InputError as error:
        raise NotCovered(" ".join(str(error).split()).rstrip(".")) from None


def _usable_sizes(muscle: Element) -> Data | None:
    try:
        return MuscleSizes.parse(muscle_sizes(muscle)).to_dict()
    except InputError:
        return None


def is_on(component: Element) -> bool:
    if not is_retired("isDisabled", component) and component.switch("isDisabled"):
        return False
    known = PROPERTIES.get(component.tag)
    switches = {"appliesForce", "isEnforced", "enabled"}
    return all(component.switch(switch, True) for switch in (switches & known.read if known else switches))
