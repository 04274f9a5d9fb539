"""Writing a model as an OpenSim file of version 4. See docs/reference/opensim.md."""

import re
import warnings

from maegeri.errors import Fault, InputError, MaegeriWarning, listed
from maegeri.formats.osim.departures import of_joints
from maegeri.formats.osim.reading import components_of, model_element, model_of
from maegeri.formats.osim.writing.constraints import write_constraints, write_controllers
from maegeri.formats.osim.writing.contacts import write_contacts
from maegeri.formats.osim.writing.draft import Draft
from maegeri.formats.osim.writing.forces import write_forces
from maegeri.formats.osim.writing.limits import write_limits
from maegeri.formats.osim.writing.muscles import write_idle_paths, write_muscles
from maegeri.formats.osim.writing.nodes import named, node, put
from maegeri.formats.osim.writing.paths import write_surfaces
from maegeri.formats.osim.writing.skeleton import write_bodies, write_coordinates, write_joints, write_markers
from maegeri.formats.osim.xml import read_xml, xml_text
from maegeri.model.figure import Figure
from maegeri.model.model import Model
from maegeri.model.paths import PointPath

# Each of these needs the components that those before it have written.
_STAGES = (
    (write_bodies,),
    (write_joints,),
    (write_coordinates, write_markers, write_surfaces, write_muscles, write_idle_paths, write_forces),
    (write_limits, write_contacts, write_constraints, write_controllers),
)


def osim_text(model: Model) -> str:
    """Raises `InputError`, with the name of each part that OpenSim cannot express."""
    draft = Draft(model)
    _require_originals(draft)
    named(draft.element, re.sub(r"[\s\\/*+]+", "_", model.name))
    put(draft.element, gravity=model.gravity)
    for stage in _STAGES:
        for write in stage:
            write(draft)
        if draft.faults:
            raise InputError(draft.faults)
    _remove_dropped(draft)
    root = node("OpenSimDocument", None, draft.element)
    root.attributes["Version"] = str(draft.element.version)
    text = xml_text(root)

    written = components_of(model_element(read_xml(text.encode())))
    try:
        model_of(written)
    except InputError as error:
        raise InputError(f"The model's changes do not fit the file that it came from: {error}") from None
    for caution in [*of_joints(written), *_cautions(model)]:
        warnings.warn(caution, MaegeriWarning, stacklevel=2)
    return text


def _require_originals(draft: Draft) -> None:
    """What Maegeri cannot compute can only be copied from the first file."""
    for part in draft.model.unsupported:
        if part.name not in draft.parts_before("unsupported"):
            cause = f"The model no longer has the text of this {part.type}. Drop it, or read the .osim again."
            draft.faults.append(Fault(f"unsupported.{part.name}", cause))


def _remove_dropped(draft: Draft) -> None:
    model = draft.model
    kept = {
        part.name for key in ("muscles", "actuators", "forces", "unsupported") for part in getattr(model, key)
    }
    forces = draft.originals("force")
    draft.remove_dropped(forces, "muscles", "actuators", "forces", "idle_paths", "unsupported")
    # A muscle that was dropped keeps its path in the model, and so in the file.
    for name in (draft.parts_before("unsupported").keys() - kept) & model.paths.keys():
        put(forces[name], appliesForce=False)
    draft.remove_dropped(draft.originals("constraint"), "constraints", "unsupported")
    draft.remove_dropped(draft.originals("controller"), "controllers", "unsupported")


def _cautions(model: Model) -> list[str]:
    cautions = []
    paths = {name: path for name, path in model.paths.items() if isinstance(path, PointPath)}
    if settled := [
        name for name, path in paths.items() if len(path.wraps) > 1 and not path.lines_of_first_pass
    ]:
        cautions.append(f"OpenSim measures paths with several wraps a little differently: {listed(settled)}.")
    if model.figure != Figure():
        cautions.append(
            "An .osim has no place for the model's `figure`, which only postures use. It is left out."
        )
    return cautions
