"""The search as a kind of job."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection

from maegeri.documents import typed
from maegeri.errors import JobError
from maegeri.formats.motion import Motion, MotionDocument, json_document
from maegeri.optimization.job import Job
from maegeri.optimization.objective import trace_objective
from maegeri.optimization.result import Findings, Result, files_of, view_of
from maegeri.optimization.view.live import live_view
from maegeri.optimization.view.numbers import shown
from maegeri.optimization.work.answers import best_of
from maegeri.optimization.work.computing import Computation
from maegeri.optimization.work.planning import Planner, apply_stop_rules
from maegeri.optimization.work.progress import search_progress
from maegeri.optimization.work.results import result_of
from maegeri.optimization.work.stored import SEARCH_JOB, job_of, judge_of
from maegeri.optimization.work.warm_start import state_of, warm_start
from maegeri.queue.kind import Assignment, Computed, Data, Files, Kind
from maegeri.queue.progress import Progress
from maegeri.search.plan import Plan
from maegeri.search.stopping import Stop
from maegeri.store import jobs
from maegeri.store.database import Database
from maegeri.store.history import Epoch, Migrant
from maegeri.store.jobs import JobRow, State

_LONGEST_SHOWN = 1e10  # seconds left; a `timedelta` cannot hold every budget


@dataclass(frozen=True)
class Bundle:
    """All of a search's result in one answer, taken at one moment."""

    result: Findings
    """The findings, as in `result.json`."""

    job: dict[str, Any]
    """The job as it is stored, with its model in place and its defaults filled in."""

    motion: MotionDocument
    """The best solution's movement, simulated at `fine` accuracy."""

    history: list[Epoch]
    """The progress of the run that found the best solution, epoch by epoch. A long history is thinned."""

    migrants: list[Migrant]
    """The latest migrants of that run, up to 1,000."""


class SearchKind(Kind[Job, Result]):
    name = "search"
    document = Job
    stored_as = SEARCH_JOB
    example: ClassVar[Data] = {
        "name": "Static thigh",
        "model": "thigh",
        "duration": 1.0,
        "encoding": {"kind": "pulses", "frequency": 40, "levels": 2},
        "objective": [{"kind": "hold", "coordinate": "hip", "target": 10, "window": [0.75, 1.0]}],
        "stop": {"evaluations": 200_000},
    }
    findings_type = Findings
    bundle_type = Bundle

    def check(self, job: Job) -> list[str]:
        trace_objective(job, "fine")  # what cannot be simulated is refused now, not by a worker
        return job.input_warnings()

    def prepare(self, connection: Connection, job_id: str, job: Job) -> None:
        if job.warm_start:
            warm_start(connection, job_id, job, job.warm_start)

    def reopen(self, connection: Connection, row: JobRow, stop: Stop | None) -> bool:
        job = job_of(connection, row)
        stop = stop or job.stop
        job.check_stop_rules(stop)
        if row.state == State.FINISHED and stop == job.stop:
            return False
        apply_stop_rules(connection, row, job, stop)
        return True

    def plan(self, connection: Connection, row: JobRow, workers: int) -> None:
        Planner(connection, row, workers).plan()

    def compute(self, assignment: Assignment) -> Computed:
        return Computation(assignment).run()

    def stored_document(self, connection: Connection, row: JobRow) -> Data:
        return job_of(connection, row).to_dict()

    def progress(self, connection: Connection, row: JobRow, known: Progress) -> Progress:
        return search_progress(connection, row, known)

    def describe_progress(self, progress: Progress) -> str:
        if not progress.evaluations:
            return "compiling" if progress.state == State.RUNNING else str(progress.state)
        best = "none yet" if progress.best_objective is None else f"{progress.best_objective:.4g}"
        parts = [f"best {best}", f"{progress.evaluations:,} evaluations", f"{progress.rate or 0:,.0f}/s"]
        if progress.active and all(run.stopped_by for run in progress.runs):
            parts.append("verifying")
        elif progress.active and progress.seconds_left is not None:
            parts.append(f"{timedelta(seconds=round(min(progress.seconds_left, _LONGEST_SHOWN)))} left")
        return ", ".join(parts)

    def search_plan(self, connection: Connection, row: JobRow) -> Plan:
        return job_of(connection, row)

    def part(self, database: Database, job_id: str, number: int) -> Result:
        """A search has one answer, whatever the number."""
        return result_of(database, job_id)

    def state(self, database: Database, job_id: str, time: float | None) -> dict[str, float]:
        return state_of(database, job_id, time)

    def findings(self, part: Result) -> Data:
        return part.to_dict()

    def files(self, part: Result) -> Files:
        return files_of(part)

    def view(self, part: Result) -> str:
        return replace(view_of(part), files=list(files_of(part))).json()

    def live_view(self, database: Database, job_id: str) -> str:
        with database.read() as connection:
            row = jobs.get(connection, job_id)
            job = job_of(connection, row)
            best = best_of(connection, row)
        if best is None:
            raise JobError(f"Job {job_id} has no solution yet.")
        return live_view(row.name, judge_of(row, job), best.solution).json()

    def bundle(self, part: Result) -> Data:
        return {
            "result": part.to_dict(),
            "job": part.job.to_dict(),
            "motion": json_document(part.motion),
            "history": [asdict(epoch) for epoch in part.history],
            "migrants": [asdict(migrant) for migrant in part.migrants],
        }

    def part_from(self, bundle: Data) -> Result:
        return Result(
            **vars(typed(Findings, bundle["result"])),
            job=Job.parse_stored(bundle["job"]),
            motion=Motion(**bundle["motion"]),
            history=[typed(Epoch, epoch) for epoch in bundle["history"]],
            migrants=[typed(Migrant, migrant) for migrant in bundle["migrants"]],
        )

    def result(self, progress: Progress, part: Callable[[int], Result]) -> Result:
        return part(0)

    def describe_result(self, result: Result, folder: Path) -> list[str]:
        best = result.best
        ending = f"stopped by {result.stopped_by}" if result.stopped_by else result.state
        return [
            *_front_in_words(result),
            f"{result.name}: objective {shown(best.objective)}, verified {shown(best.verified_objective)}",
            ", ".join(f"{name} {shown(value)}" for name, value in best.measures.items()),
            *([f"It {best.robustness.summary}."] if best.robustness.summary else []),
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s, {ending}",
            f"Report: {folder / 'report.html'}",
        ]


def _front_in_words(result: Result) -> list[str]:
    if not result.front:
        return []
    ranges = []
    for name in result.job.objectives:
        values = [point.objectives[name] for point in result.front]
        ranges.append(f"{name} from {shown(min(values))} to {shown(max(values))}")
    return [f"A front of {len(result.front)} points: {', '.join(ranges)}. Its compromise follows."]
