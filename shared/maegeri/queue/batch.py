"""The kinds of job whose parts do not depend on each other. Each part is a slice, for any worker."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from typing import ClassVar

from sqlalchemy import Connection

from maegeri.errors import Fault, InputError, JobError
from maegeri.queue.documents import stored_job
from maegeri.queue.kind import Assignment, Computed, Job, Kind, Part
from maegeri.queue.progress import Progress
from maegeri.store import jobs, parts, slices
from maegeri.store.database import Database
from maegeri.store.jobs import JobRow, State
from maegeri.store.parts import Content


class BatchKind(Kind[Job, Part]):
    """A subclass says what each part is given, how to solve it, and how to read the answer."""

    part_name: ClassVar[str] = "part"

    @abstractmethod
    def split(self, job: Job) -> list[Content]:
        """What each part is given. The job keeps this copy, so it needs no file afterwards."""

    @abstractmethod
    def solve(self, row: JobRow, job: Job, given: Content, threads: int) -> Content: ...

    @abstractmethod
    def read(self, row: JobRow, job: Job, found: Content) -> Part:
        """The part for which `solve` has returned `found`."""

    def prepare(self, connection: Connection, job_id: str, job: Job) -> None:
        for number, given in enumerate(self.split(job)):
            parts.add(connection, job_id, number, given)

    def plan(self, connection: Connection, row: JobRow, workers: int) -> None:
        under_way = {work.run for work in slices.of_job(connection, row.id)}
        unsolved = [
            number for number, is_solved in enumerate(parts.solved(connection, row.id)) if not is_solved
        ]
        for number in unsolved:
            if number not in under_way:
                slices.add(connection, row.id, self.part_name, run=number)
        if not unsolved:
            jobs.end(connection, row, State.FINISHED)

    def compute(self, assignment: Assignment) -> Computed:
        number = assignment.claim.run
        with assignment.database.read() as connection:
            row = jobs.get(connection, assignment.claim.job_id)
            job = stored_job(connection, row, self.document, self.stored_as)
            given = parts.given(connection, row.id, number)
        found = self.solve(row, job, given, assignment.threads)
        save = partial(parts.save_found, job_id=row.id, number=number, content=found)
        return Computed(save, frames=len(given.arrays.get("times", ())))

    def progress(self, connection: Connection, row: JobRow, known: Progress) -> Progress:
        solved = parts.solved(connection, row.id)
        if not row.active:
            return replace(known, trials=solved)
        left = solved.count(False)
        seconds_left = left * known.seconds / sum(solved) if any(solved) else None
        return replace(known, trials=solved, usable_workers=left, seconds_left=seconds_left)

    def describe_progress(self, progress: Progress) -> str:
        return f"{sum(progress.trials)} of {len(progress.trials)} {self.part_name}s done"

    def part(self, database: Database, job_id: str, number: int) -> Part:
        with database.read() as connection:
            row = jobs.get(connection, job_id)
            solved = parts.solved(connection, job_id)
            if number >= len(solved):
                message = f"The job's {self.part_name}s are numbered from 0 to {len(solved) - 1}."
                raise InputError([Fault("trial", message)])
            if not solved[number] and row.error:
                raise JobError(f"Job {job_id} failed: {row.error}")
            if not solved[number]:
                raise JobError(f"{self.part_name.capitalize()} {number} is not solved yet.")
            job = stored_job(connection, row, self.document, self.stored_as)
            found = parts.found(connection, job_id, number)
        return self.read(row, job, found)
