"""The study as a kind of job."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path
from typing import ClassVar

from sqlalchemy import Connection

from maegeri.documents import typed
from maegeri.errors import JobError
from maegeri.optimization.kind import SearchKind
from maegeri.queue.kind import Assignment, Computed, Data, Files, Kind
from maegeri.queue.progress import Progress
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.database import Database
from maegeri.store.jobs import JobRow
from maegeri.study import accepting, origins, work
from maegeri.study.collecting import study_result
from maegeri.study.job import Study
from maegeri.study.result import StudyFindings, StudyResult, files_of, rows_in_words, view_of


class StudyKind(Kind[Study, StudyResult]):
    name = "study"
    document = Study
    stored_as = work.STUDY
    example: ClassVar[Data] = {
        "kind": "study",
        "job": SearchKind.example,
        "vary": {"objective.0.target": [10, 20, 30]},
        "seeds": [1, 2, 3],
    }
    findings_type = StudyFindings
    bundle_type = StudyResult

    def check(self, job: Study) -> list[str]:
        return accepting.check(job)

    def prepare(self, connection: Connection, job_id: str, job: Study) -> None:
        origins.note(connection, job_id, job)
        if job.extends:
            accepting.take_finished_rows(connection, jobs.get(connection, job_id), job, job.extends)

    def reopen(self, connection: Connection, row: JobRow, stop: Stop | None) -> bool:
        if stop is not None:
            raise JobError(
                f"Job {row.id} is a study, whose rows have the stop rules. Resume a row by its own id, "
                "or write a new study with other rules."
            )
        return super().reopen(connection, row, stop)

    def plan(self, connection: Connection, row: JobRow, workers: int) -> None:
        work.plan(connection, row, workers)

    def compute(self, assignment: Assignment) -> Computed:
        return work.open_row(assignment)

    def progress(self, connection: Connection, row: JobRow, known: Progress) -> Progress:
        return work.progress(connection, row, known)

    def describe_progress(self, progress: Progress) -> str:
        parts = [f"{sum(progress.trials):,} of {len(progress.trials):,} rows done"]
        parts.append(f"{progress.evaluations:,} evaluations")
        if progress.active and progress.seconds_left is not None:
            parts.append(f"about {timedelta(seconds=round(progress.seconds_left))} left")
        return ", ".join(parts)

    def part(self, database: Database, job_id: str, number: int) -> StudyResult:
        """A study has one answer, whatever the number. Its rows are jobs of their own."""
        return study_result(database, job_id)

    def findings(self, part: StudyResult) -> Data:
        return part.to_dict()

    def files(self, part: StudyResult) -> Files:
        return files_of(part)

    def view(self, part: StudyResult) -> str:
        return replace(view_of(part), files=list(files_of(part))).json()

    def bundle(self, part: StudyResult) -> Data:
        return asdict(part)

    def part_from(self, bundle: Data) -> StudyResult:
        return typed(StudyResult, bundle)

    def result(self, progress: Progress, part: Callable[[int], StudyResult]) -> StudyResult:
        return part(0)

    def describe_result(self, result: StudyResult, folder: Path) -> list[str]:
        return rows_in_words(result, folder)
