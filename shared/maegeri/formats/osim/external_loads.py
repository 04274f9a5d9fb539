"""OpenSim's ExternalLoads files, which say where the forces of a table act."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from maegeri.errors import InputError, listed, quoted
from maegeri.formats.loads import Array, ExternalLoad, Loads, load_column
from maegeri.formats.motion import opensim_table
from maegeri.formats.osim.writing.nodes import adopt, component, held, node, put
from maegeri.formats.osim.xml import Element, read_xml, xml_text
from maegeri.formats.table import Table
from maegeri.model.skeleton import GROUND


class LoadsSetup(NamedTuple):
    forces: list[Element]
    data_file: str  # as the file has it, which is often a path on another machine

    def loads(self, table: Table) -> Loads:
        """With the numbers of its data file."""
        return Loads(table.source, [_load(force, table) for force in self.forces], table.warnings)


def read_loads_setup(content: bytes) -> LoadsSetup:
    setup = read_xml(content).first("ExternalLoads")
    if setup is None:
        raise InputError("It has no <ExternalLoads>, so it is not OpenSim's file of external loads.")
    listed_forces = setup.members("objects")
    for other in (force for force in listed_forces if force.tag != "ExternalForce"):
        other.refuse("Only an ExternalForce can be read. Save the file again in OpenSim 3 or later.")
    forces = [f for f in listed_forces if f.switch("appliesForce", True) and not f.switch("isDisabled")]
    if not forces:
        raise InputError("It has no ExternalForce that is enabled.")
    return LoadsSetup(forces, setup.stated("datafile"))


def _load(force: Element, table: Table) -> ExternalLoad:
    body = _frame_named(force, "applied_to_body")
    has_point = bool(force.stated("point_identifier"))
    if not (force.stated("force_identifier") or force.stated("torque_identifier")):
        force.refuse("It names neither a force nor a torque.")
    if not body and not has_point:
        force.refuse("It names neither a body nor a point.")
    vectors = _columns(force, "force_identifier", table)
    # Gaps are excused where the force is small. Without a force, nothing excuses them.
    bearing = vectors if force.stated("force_identifier") else None
    return ExternalLoad(
        name=force.name or "force",
        times=table.times,
        force=vectors,
        point=_columns(force, "point_identifier", table, bearing),
        torque=_columns(force, "torque_identifier", table, bearing),
        body=body or None,
        force_in=_frame_named(force, "force_expressed_in_body") or GROUND,
        point_in=(_frame_named(force, "point_expressed_in_body") or GROUND) if has_point else body,
    )


def _frame_named(force: Element, tag: str) -> str:
    """It may be a path, such as `/bodyset/calcn_r`."""
    return force.stated(tag).rpartition("/")[2]


def _columns(force: Element, tag: str, table: Table, forces: Array | None = None) -> Array:
    """(rows, 3): as in OpenSim, the first three whose headings start with the identifier."""
    identifier = force.stated(tag)
    if not identifier:
        return np.zeros((len(table.times), 3))
    in_order = table.units or table.headings
    headings = [heading for heading in in_order if heading.startswith(identifier)][:3]
    if len(headings) < 3:
        force.refuse(
            f"{table.source} has no three columns that start with {quoted(identifier)}. "
            f"It has {listed(table.headings)}."
        )
    return np.column_stack([load_column(table, heading, forces) for heading in headings])


def force_table_text(loads: Sequence[ExternalLoad]) -> str:
    """A `.mot` file of loads that share their times. Each one's name is a part of its headings."""
    columns = {"time": loads[0].times}
    for load in loads:
        parts = (load.force, load.point, load.torque)
        for identifier, vectors in zip(_identifiers(load).values(), parts, strict=True):
            columns |= {identifier + axis: values for axis, values in zip("xyz", vectors.T, strict=True)}
    return opensim_table("Ground forces", columns)


def loads_setup_text(loads: Sequence[ExternalLoad], data_file: str) -> str:
    """The ExternalLoads file that goes with that table."""
    setup = component("ExternalLoads", "ground_forces")
    for load in loads:
        force = component(
            "ExternalForce", f"ground_force_{load.name}", applied_to_body=load.body or "Unassigned"
        )
        put(force, force_expressed_in_body=load.force_in, point_expressed_in_body=load.point_in)
        put(force, **_identifiers(load))
        adopt(held(setup, "objects"), force)
    put(setup, datafile=data_file)
    root = node("OpenSimDocument", None, setup)
    root.attributes["Version"] = "40000"
    return xml_text(root)


def _identifiers(load: ExternalLoad) -> dict[str, str]:
    return {
        "force_identifier": f"ground_force_{load.name}_v",
        "point_identifier": f"ground_force_{load.name}_p",
        "torque_identifier": f"ground_torque_{load.name}_",
    }
