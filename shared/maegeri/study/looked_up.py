"""What the names in a study's jobs stood for when it was read. Its conditions need no file afterwards."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from maegeri.documents import typed
from maegeri.errors import InputError, quoted
from maegeri.formats.markers.trial import Trial
from maegeri.formats.opensim_header import AngleUnit
from maegeri.formats.table import Table
from maegeri.model.model import Model
from maegeri.names.sources import NamedTrial, Sources

Answers = dict[str, dict[str, Any]]
"""By what was asked for, such as `model subject.osim`: the `value` as plain data, or else the `error`."""


class LookedUp(Sources):
    """Gives the `answers`. What they lack is asked of `others`, if there are any, and is added to them."""

    def __init__(self, answers: Answers, others: Sources | None = None) -> None:
        self.answers = dict(answers)
        self.characters = 0  # of the answers that have been added, as JSON
        self._others = others
        self._restored: dict[str, Any] = {}

    def model(self, name: str) -> Model:
        model: Model = self._get(f"model {name}", lambda real: real.model(name).to_dict(), Model.parse_stored)
        return model

    def table(self, name: str) -> Table:
        table: Table = self._get(f"table {name}", lambda real: _plain_table(real.table(name)), _table)
        return table

    def trial(self, name: str, units: str | None) -> NamedTrial:
        return NamedTrial(
            name, self._get(f"trial {name}", lambda real: _plain_trial(real.trial(name, units)), _trial)
        )

    def posture(self, name: str) -> Any:
        return self._get(f"posture {name}", lambda real: real.posture(name), dict)

    def job_id(self, result: str) -> str:
        job_id: str = self._get(f"result {result}", lambda real: real.job_id(result), str)
        return job_id

    def state(self, job_id: str, time: float | None) -> dict[str, float]:
        state: dict[str, float] = self._get(
            f"state {job_id} {time}", lambda real: real.state(job_id, time), dict
        )
        return state

    def _get(self, key: str, ask: Callable[[Sources], Any], restore: Callable[[Any], Any]) -> Any:
        if key not in self.answers and self._others:
            try:
                self.answers[key] = {"value": ask(self._others)}
            except InputError as error:
                self.answers[key] = {"error": str(error)}
            self.characters += len(json.dumps(self.answers[key], default=str))
        answer = self.answers.get(key, {"error": f"The study does not hold the {quoted(key)}."})
        if "error" in answer:
            raise InputError(str(answer["error"]))
        if key not in self._restored:
            try:
                self._restored[key] = restore(answer["value"])
            except (LookupError, TypeError, ValueError, AttributeError) as error:  # its JSON has been edited
                raise InputError(f"The study's copy of the {quoted(key)} cannot be read: {error}") from None
        return self._restored[key]


def _plain_table(table: Table) -> dict[str, Any]:
    columns = {heading: values.tolist() for heading, values in table.columns.items()}
    unit = table.angle_unit and list(table.angle_unit)
    return vars(table) | {"times": table.times.tolist(), "columns": columns, "angle_unit": unit}


def _table(plain: dict[str, Any]) -> Table:
    columns = {heading: np.array(values, float) for heading, values in plain["columns"].items()}
    unit = plain["angle_unit"] and typed(AngleUnit, plain["angle_unit"])
    return replace(Table(**plain), times=np.array(plain["times"], float), columns=columns, angle_unit=unit)


def _plain_trial(named: NamedTrial) -> dict[str, Any]:
    """JSON has no NaN, so a gap is None."""
    assert named.trial
    positions = named.trial.positions
    with_gaps = np.where(np.isnan(positions), np.array(None), positions)
    return asdict(named.trial) | {"times": named.trial.times.tolist(), "positions": with_gaps.tolist()}


def _trial(plain: dict[str, Any]) -> Trial:
    return Trial(**plain)
