"""OpenSim's model files, from version 2.3 to 4. See docs/opensim.md."""

import re

from maegeri.errors import InputError
from maegeri.formats.osim.components import Components, Data, NotCovered
from maegeri.formats.osim.forces import ForceReader
from maegeri.formats.osim.muscles import MUSCLES, muscle_properties
from maegeri.formats.osim.paths import PathReader, path_element
from maegeri.formats.osim.skeleton import SkeletonReader
from maegeri.formats.osim.xml import Element, read_xml
from maegeri.model.model import Effect, Model
from maegeri.model.overrides import parse_naming_parts

_OLDEST = 20302
# Components that are read through others, or that only look or measure. Whatever else is there is refused.
_PASSIVE = re.compile(
    r"Ground|Body|PhysicalOffsetFrame|Coordinate|Marker|Station|IMU|Mesh|Sphere|Brick|Cylinder|Ellipsoid|Cone"
    r"|Torus|Arrow|LineGeometry|FrameGeometry|Wrap\w+|Contact\w+|\w*(Joint|Probe\w*|Reporter\w*|Metabolics)"
)


def read_osim(content: bytes) -> Model:
    root = read_xml(content)
    model = root.child("Model")
    version = root.attributes.get("Version", "")
    if root.tag == "Model" or (model and not (version.isdecimal() and int(version[:9]) >= _OLDEST)):
        raise InputError("It is older than OpenSim 2.3. Open and save it in a later OpenSim.")
    if root.tag != "OpenSimDocument" or model is None:
        raise InputError(f"It holds <{(root.children or [root])[0].tag}>, not an OpenSim <Model>.")
    model.defaults |= {default.tag: default for default in model.members("defaults")}
    return parse_naming_parts(_ModelReader(model).document)


class _ModelReader:
    def __init__(self, model: Element) -> None:
        components = Components(model)
        self._skeleton = skeleton = SkeletonReader(components)
        self._paths, self._forces = PathReader(components, skeleton), ForceReader(components, skeleton)
        self.document: Data = {"muscles": [], "idle_paths": [], "unsupported": []}
        for component in components.all:
            self._read(component)
        for surface in self._paths.unsupported.values():
            self._note(surface, "paths")
        self.document |= {
            "name": " ".join(model.name.split())[:200] or "model",
            "gravity": model.numbers("gravity", (0, -9.80665, 0)),
            "coordinates": list(skeleton.coordinates.values()),
            "bodies": skeleton.bodies(),
            "markers": skeleton.markers(),
            "surfaces": list(self._paths.surfaces.values()),
            **self._forces.parts,
        }

    def _read(self, component: Element) -> None:
        tag = component.tag
        is_on = not component.switch("isDisabled") and all(
            component.switch(switch, True) for switch in ("appliesForce", "isEnforced", "enabled")
        )
        if "Muscle" in tag and not _PASSIVE.fullmatch(tag) and (path := path_element(component)):
            self._muscle(component, path, is_on)
        elif tag == "Coordinate" and component.switch("prescribed"):
            self._note(component, "forces", "PrescribedCoordinate")
        elif is_on and not _PASSIVE.fullmatch(tag):
            readers = self._forces.readers | {"CoordinateCouplerConstraint": self._skeleton.couple}
            effect: Effect = "pose" if tag.endswith("Constraint") else "forces"
            try:
                if tag not in readers:
                    raise NotCovered
                readers[tag](component)
            except NotCovered as what:
                self._note(component, effect, detail=str(what))

    def _muscle(self, muscle: Element, path: Element, is_on: bool) -> None:
        try:
            described = {"name": muscle.name, "path": self._paths.path(path)}
        except NotCovered as what:
            self._note(muscle, "paths", detail=str(what))
            return
        if is_on and muscle.tag in MUSCLES:
            self.document["muscles"].append(muscle_properties(muscle) | described)
        else:
            self.document["idle_paths"].append(described)
            if is_on:
                self._note(muscle, "forces")

    def _note(self, component: Element, affects: Effect, kind: str = "", detail: str = "") -> None:
        described = {"name": component.name, "type": kind or component.tag, "detail": detail}
        self.document["unsupported"].append(
            {key: text[:200] for key, text in described.items()} | {"affects": affects}
        )
