"""OpenSim's model files, from version 2.3 to 4. See docs/opensim.md."""

import re

from maegeri.errors import InputError, listed, quoted
from maegeri.formats.osim.components import Components, Data, NotCovered, kept_elsewhere
from maegeri.formats.osim.departures import departures, note
from maegeri.formats.osim.forces import ForceReader
from maegeri.formats.osim.functions import function_in
from maegeri.formats.osim.masses import mend_inertia
from maegeri.formats.osim.muscles import MUSCLES, muscle_properties
from maegeri.formats.osim.paths import PathReader, path_element
from maegeri.formats.osim.properties import LATEST_VERSION, PROPERTIES, Oddity, is_retired, oddities
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.xml import Element, read_xml
from maegeri.model.model import Model
from maegeri.model.overrides import parse_naming_parts
from maegeri.model.parts import Effect

_OLDEST = 20302
_NEGLIGIBLE_INERTIA = 1e-5  # kg m², about a toe's
# Components that are read through others, or that only look or measure. Whatever else is there is refused.
_PASSIVE = re.compile(
    r"Ground|Body|PhysicalOffsetFrame|Coordinate|Marker|Station|IMU|Mesh|Sphere|Brick|Cylinder|Ellipsoid|Cone"
    r"|Torus|Arrow|LineGeometry|FrameGeometry|Wrap\w+|Contact\w+|\w*(Joint|Probe\w*|Reporter\w*|Metabolics)"
)


def read_osim(content: bytes) -> Model:
    root = read_xml(content)
    model = root.child("Model")
    if root.tag == "Model" or (model and root.version < _OLDEST):
        raise InputError("It is older than OpenSim 2.3. Open and save it in a later OpenSim.")
    if root.tag != "OpenSimDocument" or model is None:
        raise InputError(f"It holds <{(root.children or [root])[0].tag}>, not an OpenSim <Model>.")
    model.defaults |= {default.tag: default for default in model.members("defaults")}
    return parse_naming_parts(_ModelReader(model).document)


class _ModelReader:
    def __init__(self, model: Element) -> None:
        components = Components(model)
        self.document: Data = {"muscles": [], "idle_paths": [], "unsupported": [], "notes": []}
        self._elsewhere = self._audit(components)
        self._skeleton = skeleton = SkeletonReader(components)
        self._paths, self._forces = PathReader(components, skeleton), ForceReader(components, skeleton)
        for component in components.all:
            self._read(component)
        for surface in self._paths.unsupported.values():
            self._unsupported(surface.name, surface.tag, "paths")
        self.document |= {
            "name": " ".join(model.name.split())[:200] or "model",
            "gravity": model.numbers("gravity", (0, -9.80665, 0)),
            "coordinates": list(skeleton.coordinates.values()),
            "bodies": list(map(self._with_possible_inertia, skeleton.bodies())),
            "markers": skeleton.markers(),
            "surfaces": list(self._paths.surfaces.values()),
            **self._forces.parts,
        }
        self.document["notes"] += departures(components, self.document)
        skeleton.convert_ball_speeds()

    def _audit(self, components: Components) -> dict[Element, Oddity]:
        """Names each unknown property. Gives the forces and constraints that have a part in another file."""
        apart, elsewhere, unknown = frozenset(components.all), {}, dict[str, str]()
        for component in [components.model, *components.all]:
            is_needed = component is components.model or _PASSIVE.fullmatch(component.tag)
            for odd in oddities(component, apart) if component.tag in PROPERTIES else ():
                if odd.file and is_needed:
                    odd.element.refuse(kept_elsewhere(odd.file))
                elif odd.file:
                    elsewhere[component] = odd
                elif _is_on(component):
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
        tag = component.tag
        if "Muscle" in tag and not _PASSIVE.fullmatch(tag) and (path := path_element(component)):
            self._muscle(component, path)
        elif tag == "Coordinate":
            if component.switch("prescribed") and function_in(component, "prescribed_function"):
                self._unsupported(component.name, "PrescribedCoordinate", "forces")
        elif not _PASSIVE.fullmatch(tag) and _is_on(component):
            readers = self._forces.readers | {"CoordinateCouplerConstraint": self._skeleton.couple}
            try:
                self._require_one_file(component)
                if tag not in readers:
                    raise NotCovered
                readers[tag](component)
            except NotCovered as what:
                effect: Effect = "pose" if tag.endswith("Constraint") else "forces"
                self._unsupported(component.name, tag, effect, str(what))

    def _muscle(self, muscle: Element, path: Element) -> None:
        try:
            self._require_one_file(muscle)
            described = {"name": muscle.name, "path": self._paths.path(path)}
        except NotCovered as what:
            self._unsupported(muscle.name, muscle.tag, "paths", str(what))
            return
        if _is_on(muscle) and muscle.tag in MUSCLES:
            self.document["muscles"].append(muscle_properties(muscle) | described)
        else:
            self.document["idle_paths"].append(described)
            if _is_on(muscle):
                self._unsupported(muscle.name, muscle.tag, "forces")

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

    def _unsupported(self, name: str, kind: str, affects: Effect, detail: str = "") -> None:
        described = {"name": name, "type": kind, "detail": detail}
        self.document["unsupported"].append(
            {key: text[:200] for key, text in described.items()} | {"affects": affects}
        )


def _is_on(component: Element) -> bool:
    if not is_retired("isDisabled", component) and component.switch("isDisabled"):
        return False
    known = PROPERTIES.get(component.tag)
    switches = {"appliesForce", "isEnforced", "enabled"}
    return all(component.switch(switch, True) for switch in (switches & known.read if known else switches))
