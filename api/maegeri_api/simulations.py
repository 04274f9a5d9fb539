"""One simulation, answered at once."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field, InstanceOf, StrictBool, field_validator

from maegeri.documents import Names, Number
from maegeri.formats.excitations import table_of_columns
from maegeri.formats.motion import MotionDocument, csv_text, json_document, mot_text
from maegeri.formats.table import Table
from maegeri.names.resolving import parse_resolved
from maegeri.names.uploads import UploadedSources
from maegeri.simulation.setup import Setup
from maegeri.simulation.simulating import simulate_table
from maegeri.store.database import Database
from maegeri_api.access import Called
from maegeri_api.bodies import Body, Sent, described
from maegeri_api.desks import Sort
from maegeri_api.errors import failures
from maegeri_api.results import json_response

router = APIRouter(prefix="/v1", tags=["Simulations"])
MAX_ANSWER_VALUES = 5_000_000
_MOST_IN_HEADER, _LONGEST_IN_HEADER = 6, 400  # warnings, and characters of each: proxies allow about 4 kB
_EXAMPLE = {"model": "thigh", "duration": 0.5, "excitations": {"time": [0, 0.3], "rectus_femoris": [1, 0]}}
_TABLES = {"csv": (csv_text, "text/csv"), "mot": (mot_text, "text/plain")}


class Simulation(Setup):
    """One simulation of a model under given excitations."""

    NAMES: ClassVar[Names] = {**Setup.NAMES, "excitations": "table"}

    excitations: InstanceOf[Table] | dict[str, Any] | None = None
    """An uploaded table's id, or its columns: `time`, and values from 0 to 1 by muscle. Others rest."""
    emg: StrictBool | float | dict[str, float] = False
    """Takes the table as EMG, to be scaled by its own peak if true, or by this value or these by muscle."""
    interpolate: bool = False
    """Joins the table's rows by straight lines. Otherwise each holds until the next."""
    interval: Annotated[Number, Field(ge=1e-6)] = 0.001
    """The seconds between the rows of the answer."""

    @field_validator("excitations", mode="plain", json_schema_input_type=str | dict[str, Any] | None)
    @classmethod
    def _a_table_or_columns(cls, excitations: Any) -> Any:
        if not isinstance(excitations, Table | dict | None):
            raise ValueError("Give an uploaded table's id, or its columns.")
        return excitations


@dataclass(frozen=True)
class Simulated(MotionDocument):
    """A simulated motion."""

    warnings: list[str]
    """Reasons to distrust it."""


@router.post(
    "/simulations",
    response_model=Simulated,
    responses={200: {"content": {kind: {"schema": {"type": "string"}} for _, kind in _TABLES.values()}}}
    | failures(413, 415, 429),
    openapi_extra=described(Simulation, _EXAMPLE),
)
async def simulate(
    caller: Called,
    body: Sent,
    form: Annotated[
        Literal["json", "csv", "mot"], Query(alias="format", description="Of the answer.")
    ] = "json",
) -> Response:
    """Simulates a model. A table's answer has the headers `Maegeri-Outcome` and `Maegeri-Warnings`."""
    return await caller.compute(Sort.SIMULATIONS, partial(_simulate, body, caller.database, form))


def _simulate(body: Body, database: Database, form: str) -> Response:
    asked = parse_resolved(Simulation, body.document(), UploadedSources(database))
    table = _table(asked.excitations)
    motion, warnings = simulate_table(
        asked, table, asked.emg, asked.interpolate, asked.interval, MAX_ANSWER_VALUES
    )
    if form == "json":
        return json_response(Simulated(**json_document(motion), warnings=warnings))
    write, media_type = _TABLES[form]
    said = json.dumps([warning[:_LONGEST_IN_HEADER] for warning in warnings[:_MOST_IN_HEADER]])
    headers = {"Maegeri-Outcome": motion.outcome, "Maegeri-Warnings": said}
    return Response(write(motion), media_type=media_type, headers=headers)


def _table(excitations: Table | dict[str, Any] | None) -> Table | None:
    return table_of_columns(excitations) if isinstance(excitations, dict) else excitations
