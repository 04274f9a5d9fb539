"""Inverse kinematics as a stored job. Each trial is one slice, so a batch spreads over the workers."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationInfo, field_validator, model_validator
from sqlalchemy import Connection

from maegeri.documents import Text, rejecting
from maegeri.errors import Fault, InputError, JobError
from maegeri.formats.markers.trial import MAX_SAMPLES, Trial
from maegeri.ik.fitting import IkFindings, checked_targets, fit_trial
from maegeri.ik.options import Options, Weights
from maegeri.ik.result import IkResult
from maegeri.model.model import Model
from maegeri.names.sources import Sources, sources_of
from maegeri.store import jobs, slices, trials
from maegeri.store.database import Database
from maegeri.store.jobs import JobKind, JobRow, State
from maegeri.store.slices import Claim, Kind

MAX_TRIALS = 200


class IkJob(Options):
    """`trial` is an uploaded recording's id, or a list of them. `weights` may be an id too."""

    format: Literal[1] = 1
    name: Text = "Inverse kinematics"
    drop: list[Text] | None = Field(default=None, exclude=True, repr=False)
    model: Model
    trial: Annotated[list[Text], Field(min_length=1, max_length=MAX_TRIALS)]
    units: Literal["mm", "cm", "dm", "m", "in"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_named_files(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, Mapping) or "model" not in data:
            return data
        data, model, weights = dict(data), data["model"], data.get("weights")
        with rejecting(("model",)):
            model = sources_of(info).model(model) if isinstance(model, str) else Model.parse(model)
        if dropped := data.pop("drop", None):
            with rejecting(("drop",)):
                model = model.without(map(str, dropped) if isinstance(dropped, list) else [str(dropped)])
        if isinstance(weights, str):
            with rejecting(("weights",)):
                data["weights"] = sources_of(info).weights(weights, model)
        return data | {"model": model}

    @field_validator("model", mode="before", json_schema_input_type=str | Model)
    @classmethod
    def _model_may_be_a_name(cls, model: Any) -> Any:
        return model

    @field_validator("weights", mode="before", json_schema_input_type=str | Weights)
    @classmethod
    def _weights_may_be_a_name(cls, weights: Any) -> Any:
        return weights

    @field_validator("trial", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _one_or_several(cls, trial: Any) -> Any:
        return [trial] if isinstance(trial, str) else trial

    def checked_trials(self, sources: Sources) -> list[Trial]:
        """Raises `InputError` for any that could not be solved."""
        found, samples = [], 0
        for place, name in enumerate(self.trial):
            try:
                found.append(trial := sources.trial(name, self.units))
                checked_targets(self.model, trial, self)
                if (samples := samples + trial.positions.size // 3) > MAX_SAMPLES:
                    raise InputError(f"The trials up to this one pass the limit of {MAX_SAMPLES:,} samples.")
            except InputError as error:
                own = "trial" if len(self.trial) == 1 else f"trial[{place}]"
                raise InputError([Fault(field or own, cause) for field, cause in error.faults]) from None
        return found


def plan_trials(connection: Connection, row: JobRow) -> None:
    """Gives each unsolved trial of a locked job a slice, and ends the job when there is none."""
    jobs.change(connection, row.id, needs_planning=False)
    waiting = {work.run for work in slices.of_job(connection, row.id)}
    unsolved = [number for number, done in enumerate(trials.solved(connection, row.id)) if not done]
    for number in unsolved:
        if number not in waiting:
            slices.add(connection, row.id, Kind.TRIAL, number)
    if not unsolved:
        jobs.end(connection, row, State.FINISHED)


def solve_trial(database: Database, claim: Claim, threads: int) -> Callable[[Connection], None]:
    """Returns what saves the answer."""
    with database.read() as connection:
        job, trial = _job(connection, claim.job_id), trials.load(connection, claim.job_id, claim.run)
    findings, motion, measured = fit_trial(job.model, trial, job, threads)
    plain = asdict(findings)
    return lambda connection: trials.save_fit(connection, claim.job_id, claim.run, plain, motion, measured)


def ik_result_of(database: Database, job_id: str, number: int = 0) -> IkResult:
    with database.read() as connection:
        row, solved = jobs.get(connection, job_id), trials.solved(connection, job_id)
        if row.kind != JobKind.IK:
            raise JobError(f"Job {job_id} is not inverse kinematics.")
        if not 0 <= number < len(solved):
            raise InputError([Fault("trial", f"The job's trials are numbered from 0 to {len(solved) - 1}.")])
        if not solved[number]:
            raise JobError(
                f"Job {job_id} failed: {row.error}" if row.error else f"Trial {number} is not solved yet."
            )
        findings, motion, measured = trials.load_fit(connection, job_id, number, _findings().validate_python)
        job = _job(connection, job_id)
    return IkResult(**vars(findings), motion=motion, measured=measured, skeleton=job.model)


def _job(connection: Connection, job_id: str) -> IkJob:
    return jobs.document(connection, jobs.get(connection, job_id), IkJob.parse_stored)


@cache
def _findings() -> TypeAdapter[IkFindings]:
    return TypeAdapter(IkFindings)
