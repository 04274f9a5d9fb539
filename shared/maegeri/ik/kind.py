"""Inverse kinematics as a kind of job: a batch of trials."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sqlalchemy import Connection

from maegeri.documents import typed
from maegeri.errors import Fault, InputError, JobError
from maegeri.formats.markers.trial import Trial
from maegeri.formats.motion import Motion, MotionDocument, facts_of, json_document
from maegeri.ik.batch import IkBatch, batch_of
from maegeri.ik.fitting import IkFindings, checked_targets, fit_trial
from maegeri.ik.job import IkJob
from maegeri.ik.result import IkResult, files_of, fit_in_words, view_of
from maegeri.model.model import Model
from maegeri.queue.batch import BatchKind
from maegeri.queue.kind import Data, Files
from maegeri.queue.progress import Progress
from maegeri.store import parts
from maegeri.store.database import Database
from maegeri.store.formats import Format
from maegeri.store.jobs import JobRow
from maegeri.store.parts import Content


def _allow_few_markers(job: Data) -> Data:
    """Version 1 took a recording however few of its markers matched. A job that was accepted stays so."""
    return job | {"allow_few_markers": True}


def _say_kind(job: Data) -> Data:
    """Version 2 had a route of its own, and so no `kind`."""
    return job | {"kind": "ik"}


_TRIAL = Format("recording")
_FIT = Format("fit")


@dataclass(frozen=True)
class IkBundle:
    """All that inverse kinematics has found for one trial, in one answer."""

    result: IkFindings
    """The findings: the marker errors, and what to distrust in the fit."""

    motion: MotionDocument
    """The fitted coordinates and the model's markers, with a row for each frame."""

    measured: list[list[list[float | None]]]
    """The measured markers by frame and then in the order of the findings' `markers`, each as [x, y, z] in
    metres in the model's axes. A gap is null.
    """

    model: dict[str, Any]
    """The model that was fitted, as a model file holds it."""


class IkKind(BatchKind[IkJob, IkResult]):
    name = "ik"
    part_name = "trial"
    document = IkJob
    stored_as = Format("document", (_allow_few_markers, _say_kind))
    example: ClassVar[Data] = {
        "kind": "ik",
        "model": "leg9",
        "trial": "file-" + "0" * 32,
        "weights": {"markers": {"ball": 2}},
        "up": "z",
    }
    findings_type = IkFindings
    bundle_type = IkBundle

    def check(self, job: IkJob) -> list[str]:
        trials = _trials_of(job)
        for trial in dict.fromkeys(trials):
            place = trials.index(trial)
            try:
                checked_targets(job.model, trial, job)
            except InputError as error:
                own = "trial" if len(job.trial) == 1 else f"trial[{place}]"
                raise InputError([Fault(field or own, cause) for field, cause in error.faults]) from None
        return []

    def split(self, job: IkJob) -> list[Content]:
        contents = []
        for trial in _trials_of(job):
            facts = {
                "labels": trial.labels,
                "unit": trial.unit,
                "warnings": trial.warnings,
                "name": trial.name,
            }
            contents.append(
                Content(_TRIAL.stamped(facts), {"times": trial.times, "positions": trial.positions})
            )
        return contents

    def solve(self, row: JobRow, job: IkJob, given: Content, threads: int) -> Content:
        with _TRIAL.opened(row.id, given.facts | given.arrays) as saved:
            trial = Trial(**saved)
        findings, motion, measured = fit_trial(job.model, trial, job, threads)
        facts = {"findings": asdict(findings), "motion": {"channels": list(motion)} | facts_of(motion)}
        return Content(
            _FIT.stamped(facts), {"channels": np.array(list(motion.values())), "measured": measured}
        )

    def read(self, row: JobRow, job: IkJob, found: Content) -> IkResult:
        with _FIT.opened(row.id, found.facts | found.arrays) as fit:
            findings = typed(IkFindings, fit["findings"])
            channels = dict(zip(fit["motion"]["channels"], fit["channels"], strict=True))
            motion = Motion(**fit["motion"] | {"channels": channels})
            measured = fit["measured"]
        findings = replace(findings, warnings=[*findings.warnings, *row.warnings])
        return IkResult(**vars(findings), motion=motion, measured=measured, skeleton=job.model)

    def motion(self, database: Database, job_id: str, number: int) -> Motion:
        return self.part(database, job_id, number).motion

    def findings(self, part: IkResult) -> Data:
        return part.to_dict()

    def files(self, part: IkResult) -> Files:
        return files_of(part)

    def view(self, part: IkResult) -> str:
        return replace(view_of(part), files=list(files_of(part))).json()

    def part_names(self, connection: Connection, row: JobRow) -> list[str]:
        return [facts["name"] for facts in parts.facts_given(connection, row.id)]

    def bundle(self, part: IkResult) -> Data:
        return {
            "result": part.to_dict(),
            "motion": json_document(part.motion),
            "measured": part.measured.tolist(),
            "model": part.skeleton.to_dict(),
        }

    def part_from(self, bundle: Data) -> IkResult:
        return IkResult(
            **vars(typed(IkFindings, bundle["result"])),
            motion=Motion(**bundle["motion"]),
            measured=np.array(bundle["measured"], float),
            skeleton=Model.parse_stored(bundle["model"]),
        )

    def result(self, progress: Progress, part: Callable[[int], IkResult]) -> IkBatch:
        if not any(progress.trials):
            cause = f"failed: {progress.error}" if progress.error else "has no solved trial yet."
            raise JobError(f"Job {progress.id} {cause}")
        trials = [part(number) if is_solved else None for number, is_solved in enumerate(progress.trials)]
        return batch_of(progress, trials)

    def describe_result(self, result: IkBatch, folder: Path) -> list[str]:
        fits = [f"{trial.trial}: {fit_in_words(trial)}" for trial in result.trials if trial]
        if len(result.trials) == 1:
            return [*fits, f"Report: {folder / 'report.html'}"]
        return [*fits, f"Each trial's motion and report are in a folder of its own, in {folder}"]


def _trials_of(job: IkJob) -> list[Trial]:
    trials = [recording.trial for recording in job.trial if recording.trial]
    if len(trials) < len(job.trial):
        raise InputError([Fault("trial", "The recordings have not been read. Use `maegeri.load_job`.")])
    return trials
