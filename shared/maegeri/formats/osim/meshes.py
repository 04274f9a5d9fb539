"""The bone meshes that an OpenSim model attaches to its bodies. Only their names and places are read."""

from typing import NamedTuple

from maegeri.formats.osim.components import FRAMES, Components, Frame
from maegeri.formats.osim.reading import model_element
from maegeri.formats.osim.writing.modernising import VERSION_4, fill_in_defaults, modernise
from maegeri.formats.osim.writing.scaling import scale_bodies
from maegeri.formats.osim.xml import Element, read_xml
from maegeri.model.origin import Origin


class Mesh(NamedTuple):
    """A `file`, enlarged by `scale` along the axes of the `frame` that it is fixed in."""

    file: str
    scale: list[float]
    frame: Frame


def meshes_of(origin: Origin) -> list[Mesh]:
    """Those that OpenSim would show, at the size to which the model has been scaled since it was read."""
    model = model_element(read_xml(origin.content()))
    fill_in_defaults(model)
    if model.version < VERSION_4:
        modernise(model)
    scale_bodies(model, origin.scales)
    components = Components(model)
    meshes = []
    for holder in components.of_type(*FRAMES):
        for shape in filter(_is_a_visible_mesh, holder.members("attached_geometry")):
            scale = shape.numbers("scale_factors", (1, 1, 1))
            meshes.append(Mesh(shape.word("mesh_file"), scale, components.frame(holder)))
    return meshes


def _is_a_visible_mesh(shape: Element) -> bool:
    appearance = shape.child("Appearance")
    return shape.tag == "Mesh" and (appearance is None or appearance.switch("visible", default=True))
