"""A lab job as a kind of job. Its part 0 scales the model, and then each further part is one trial.

What is shown of part 0 is the whole job's result.
"""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sqlalchemy import Connection

from maegeri.documents import typed
from maegeri.errors import Fault, InputError, JobError, MaegeriError
from maegeri.formats.motion import Motion, facts_of
from maegeri.ik.fitting import checked_targets
from maegeri.ik.options import Weights
from maegeri.lab.job import LabJob
from maegeri.lab.recordings import as_plain, recording_from, require_a_sound_one, thinned
from maegeri.lab.result import (
    LabFindings,
    LabResult,
    failure_in_words,
    files_of,
    findings_of,
    trial_files,
    view_of,
)
from maegeri.lab.screening import screened
from maegeri.lab.storing import content_of, data_in
from maegeri.lab.subject import SubjectFindings, marked_model, model_of_subject
from maegeri.lab.trial import LabTrial, TrialFindings, solve_trial
from maegeri.model.model import Model
from maegeri.names.objects import plain
from maegeri.names.resolving import blaming
from maegeri.queue.batch import BatchKind
from maegeri.queue.documents import stored_job
from maegeri.queue.kind import Assignment, Computed, Data, Files
from maegeri.queue.progress import Progress
from maegeri.store import jobs, parts, slices
from maegeri.store.database import Database
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow, State
from maegeri.store.parts import Content

logger = logging.getLogger(__name__)
_SUBJECT = 0  # the number of its part
_RECORDINGS = Format("recording")
_SCALED = Format("scaled model")
_TRIAL = Format("trial")
_MOTIONS = ("motion", "dynamics", "ground")
_FRAMES_FOR_SCALING = 40  # of each trial
_MOST_FAULTS = 10
Part = LabResult | LabTrial


class LabKind(BatchKind[LabJob, Part]):
    name = "lab"
    part_name = "trial"
    document = LabJob
    example: ClassVar[Data] = {
        "kind": "lab",
        "model": "human",
        "markers": "plug-in-gait",
        "subject": {"static": "file-" + "0" * 32, "mass": 72},
        "trials": ["file-" + "1" * 32],
    }
    findings_type = LabFindings

    def check(self, job: LabJob) -> list[str]:
        recordings = job.recordings
        job.model.require_support("pose", *(("paths", "forces") if job.sharing else ()))
        readable = [recording for recording in recordings.trials if not recording.error]
        first = recordings.static or readable[0]
        model = marked_model(job, first).model
        if recordings.static and recordings.static.markers:
            with blaming(("subject", "static")):
                checked_targets(model, recordings.static.markers, job.ik_options(Weights()))
        else:
            _require_a_matching_trial(job, model)
        trials = screened(job)
        require_a_sound_one(trials)
        return [failure_in_words(trial.name, trial.error) for trial in trials if trial.error]

    def split(self, job: LabJob) -> list[Content]:
        static, trials = job.recordings.static, screened(job)
        moving = [thinned(trial, _FRAMES_FOR_SCALING) for trial in trials if trial.markers]
        for_subject = {"static": static and as_plain(static), "moving": list(map(as_plain, moving))}
        return [content_of(data, _RECORDINGS) for data in [for_subject, *map(as_plain, trials)]]

    def plan(self, connection: Connection, row: JobRow, workers: int) -> None:
        solved = parts.solved(connection, row.id)
        if not solved[_SUBJECT]:
            if not slices.of_job(connection, row.id):
                slices.add(connection, row.id, self.part_name, run=_SUBJECT)
        elif all(solved) and (errors := _errors_if_all_failed(connection, row)):
            jobs.end(connection, row, State.FAILED, f"No trial could be analysed. {errors[0]}")
        else:
            super().plan(connection, row, workers)

    def compute(self, assignment: Assignment) -> Computed:
        number = assignment.claim.run
        if number == _SUBJECT:
            return super().compute(assignment)
        with assignment.database.read() as connection:
            row = jobs.get(connection, assignment.claim.job_id)
            job = stored_job(connection, row, self.document, self.stored_as)
            subject, model = _subject(connection, row)
            given = parts.given(connection, row.id, number)
        with _RECORDINGS.opened(row.id, data_in(given)) as stored:
            recording = recording_from(stored)
        try:
            trial = solve_trial(job, model, subject, recording, assignment.threads)
        except (MaegeriError, ValueError, ArithmeticError, LookupError) as error:
            if not isinstance(error, MaegeriError):
                logger.exception("A trial could not be analysed", extra={"job": row.id})
            trial = LabTrial(recording.name, "failed", str(error))
        found = content_of(_trial_data(trial), _TRIAL)
        save = partial(parts.save_found, job_id=row.id, number=number, content=found)
        return Computed(save, frames=trial.frames)

    def solve(self, row: JobRow, job: LabJob, given: Content, threads: int) -> Content:
        """The subject's part."""
        with _RECORDINGS.opened(row.id, data_in(given)) as stored:
            static = stored["static"] and recording_from(stored["static"])
            moving = list(map(recording_from, stored["moving"]))
        model, subject = model_of_subject(job, static, moving)
        return content_of({"subject": asdict(subject), "model": model.to_dict()}, _SCALED)

    def progress(self, connection: Connection, row: JobRow, known: Progress) -> Progress:
        progress = super().progress(connection, row, known)
        is_scaling = row.active and not progress.trials[_SUBJECT]
        return replace(progress, usable_workers=1) if is_scaling else progress

    def describe_progress(self, progress: Progress) -> str:
        is_scaled, *trials = progress.trials
        return f"{sum(trials)} of {len(trials)} trials done" if is_scaled else "scaling the model"

    def part(self, database: Database, job_id: str, number: int) -> Part:
        if number != _SUBJECT:
            return super().part(database, job_id, number)
        with database.read() as connection:
            row = jobs.get(connection, job_id)
            is_scaled, *solved = parts.solved(connection, job_id)
            if not is_scaled:
                cause = f"failed: {row.error}" if row.error else "has no scaled model yet."
                raise JobError(f"Job {job_id} {cause}")
            subject, model = _subject(connection, row)
            trials = [
                _stored_trial(connection, row, k, is_solved) for k, is_solved in enumerate(solved, start=1)
            ]
        whole = LabResult(row.id, row.name, str(row.state), row.engine, round(row.seconds, 3), subject, model)
        return _with_trials(whole, trials)

    def read(self, row: JobRow, job: LabJob, found: Content) -> LabTrial:
        with _TRIAL.opened(row.id, data_in(found)) as stored:
            return _trial_from(stored)

    def motion(self, database: Database, job_id: str, number: int) -> Motion:
        """That of a trial, counted from 1. The job itself stands for its first."""
        trial = self.part(database, job_id, max(number, 1))
        assert isinstance(trial, LabTrial)
        if trial.motion is None:
            raise JobError(failure_in_words(trial.name, trial.error or ""))
        return trial.motion

    def findings(self, part: Part) -> Data:
        return part.to_dict() if isinstance(part, LabResult) else asdict(TrialFindings(**findings_of(part)))

    def files(self, part: Part) -> Files:
        return files_of(part) if isinstance(part, LabResult) else trial_files(part)

    def view(self, part: Part) -> str:
        if not isinstance(part, LabResult):
            raise JobError("A lab job has one view for all of its trials. Leave out `trial`.")
        return replace(view_of(part), files=list(files_of(part))).json()

    def bundle(self, part: Part) -> Data:
        """The whole job's has only the names of its trials, which come one by one."""
        if isinstance(part, LabTrial):
            return dict(plain(_trial_data(part)))
        head = {key: getattr(part, key) for key in ("id", "name", "state", "engine", "seconds")}
        names = [trial.name for trial in part.trials]
        return head | {"subject": asdict(part.subject), "model": part.model.to_dict(), "trials": names}

    def part_from(self, bundle: Data) -> Part:
        if "subject" not in bundle:
            return _trial_from(bundle)
        read: Data = {
            "subject": typed(SubjectFindings, bundle["subject"]),
            "model": Model.parse_stored(bundle["model"]),
            "trials": [LabTrial(name, "unsolved") for name in bundle["trials"]],
        }
        return LabResult(**bundle | read)

    def result(self, progress: Progress, part: Callable[[int], Part]) -> LabResult:
        whole = part(_SUBJECT)
        assert isinstance(whole, LabResult)
        trials = [
            part(number) if trial.state == "unsolved" and progress.trials[number] else trial
            for number, trial in enumerate(whole.trials, start=1)
        ]
        return _with_trials(whole, [trial for trial in trials if isinstance(trial, LabTrial)])

    def describe_result(self, result: LabResult, folder: Path) -> list[str]:
        return [*map(_trial_in_words, result.trials), f"Report: {folder / 'report.html'}"]


def _require_a_matching_trial(job: LabJob, model: Model) -> None:
    """A wrong unit or subject would fail every trial, and is better refused than queued."""
    faults = []
    for place, recording in enumerate(job.recordings.trials):
        try:
            if recording.markers:
                checked_targets(model, recording.markers, job.ik_options(job.weights))
                return
        except InputError as error:
            faults.append(Fault(f"trials[{place}]", str(error)))
    raise InputError(faults[:_MOST_FAULTS])


def _subject(connection: Connection, row: JobRow) -> tuple[SubjectFindings, Model]:
    with _SCALED.opened(row.id, data_in(parts.found(connection, row.id, _SUBJECT))) as stored:
        return typed(SubjectFindings, stored["subject"]), Model.parse_stored(stored["model"])


def _errors_if_all_failed(connection: Connection, row: JobRow) -> list[str]:
    trials = [facts["findings"] for facts in parts.facts_found(connection, row.id)[_SUBJECT + 1 :]]
    errors = [f"{trial['name']}: {trial['error']}" for trial in trials if trial["error"]]
    return errors if len(errors) == len(trials) else []


def _stored_trial(connection: Connection, row: JobRow, number: int, is_solved: bool) -> LabTrial:
    if not is_solved:
        return LabTrial(parts.given(connection, row.id, number).facts["name"], "unsolved")
    with _TRIAL.opened(row.id, data_in(parts.found(connection, row.id, number))) as stored:
        return _trial_from(stored)


def _with_trials(whole: LabResult, trials: list[LabTrial]) -> LabResult:
    """Their motions learn whose they are."""
    for trial in trials:
        for motion in (trial.motion, trial.dynamics):
            if motion is not None:
                motion.model = whole.model
    return replace(whole, trials=trials)


def _trial_data(trial: LabTrial) -> Data:
    motions: dict[str, Motion | None] = {name: getattr(trial, name) for name in _MOTIONS}
    stored = {
        name: facts_of(motion) | {"channels": list(motion), "values": np.array(list(motion.values()))}
        for name, motion in motions.items()
        if motion is not None
    }
    return {"findings": asdict(TrialFindings(**findings_of(trial))), "motions": stored}


def _trial_from(data: Data) -> LabTrial:
    motions: dict[str, Any] = {}
    for name, stored in data["motions"].items():
        facts = dict(stored)
        channels = zip(facts.pop("channels"), np.array(facts.pop("values"), float), strict=True)
        motions[name] = Motion(dict(channels), **facts)
    return LabTrial(**vars(typed(TrialFindings, data["findings"])), **motions)


def _trial_in_words(trial: LabTrial) -> str:
    if trial.rms_error is None:
        return f"{trial.name}: {trial.state}"
    known = sum(step.is_known for step in trial.steps)
    return (
        f"{trial.name}: {trial.frames:,} frames, mean RMS error {1000 * trial.rms_error:.1f} mm, "
        f"{known} of {len(trial.steps)} steps with force"
    )
