"""The commands that start, list and continue searches."""

import contextlib
import signal
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maegeri_cli.output import Json, print_json, say, writing_to

if TYPE_CHECKING:
    from maegeri.store.database import Database

Threads = Annotated[int | None, typer.Option(help="Threads to search on; by default one per processor.")]
Out = Annotated[Path | None, typer.Option(help="Folder for the result files; by default results/ID.")]
_NEW_RULE = "New stop rules (they replace all the old ones, and count from the job's start)"


def run(
    job: Annotated[Path, typer.Argument(help="A job file, in YAML or JSON.")],
    seed: Annotated[int | None, typer.Option(help="Use this seed instead of the job's.")] = None,
    threads: Threads = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Optimise a movement, and write result.json, motion.csv, motion.mot and report.html."""
    from maegeri.jobs.description import Job, load_job

    described = load_job(job)
    if seed is not None:
        described = Job.parse(dict(described) | {"seed": seed})

    from maegeri.jobs.embedded import thread_count
    from maegeri.jobs.lifecycle import submit

    threads = thread_count(threads)
    _prepare(out)
    with _database() as database:
        _finish(database, submit(database, described), threads, out, as_json)


def resume(
    job_id: Annotated[str, typer.Argument(metavar="ID", help="An id that `maegeri jobs` lists.")],
    evaluations: Annotated[float | None, typer.Option(metavar="N", rich_help_panel=_NEW_RULE)] = None,
    generations: Annotated[int | None, typer.Option(rich_help_panel=_NEW_RULE)] = None,
    seconds: Annotated[float | None, typer.Option(rich_help_panel=_NEW_RULE)] = None,
    streak: Annotated[int | None, typer.Option(rich_help_panel=_NEW_RULE)] = None,
    goal: Annotated[float | None, typer.Option(rich_help_panel=_NEW_RULE)] = None,
    threads: Threads = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Continue or extend a stored job, and write its result files."""
    from maegeri.jobs import lifecycle
    from maegeri.jobs.embedded import thread_count
    from maegeri.search.stopping import Stop

    rules = {
        "evaluations": evaluations,
        "generations": generations,
        "seconds": seconds,
        "streak": streak,
        "goal": goal,
    }
    stop = Stop.parse(rules) if any(rule is not None for rule in rules.values()) else None
    threads = thread_count(threads)
    _prepare(out)
    with _database() as database:
        lifecycle.resume(database, job_id, stop)
        _finish(database, job_id, threads, out, as_json)


def jobs(as_json: Json = False) -> None:
    """List the stored jobs, newest first."""
    from maegeri.jobs.progress import list_jobs

    with _database() as database, database.read() as connection:
        summaries = list_jobs(connection).values()
    if as_json:
        print_json([asdict(summary) for summary in summaries])
    elif not summaries:
        say("No jobs yet. Start one with `maegeri run JOB`.")
    else:
        print(f"{'ID':16}  {'State':9}  {'Created (UTC)':16}  {'Evaluations':>13}  {'Best':>10}  Name")
        for job in summaries:
            best = "" if job.best_objective is None else f"{job.best_objective:.4g}"
            created = job.created[:16].replace("T", " ")
            print(f"{job.id}  {job.state:9}  {created}  {job.evaluations:13,}  {best:>10}  {job.name}")


@contextlib.contextmanager
def _database() -> Iterator["Database"]:
    from maegeri.settings import load_settings
    from maegeri.store.database import Database

    with contextlib.closing(Database.open(load_settings())) as database:
        yield database


def _prepare(out: Path | None) -> None:
    """Finds out before the search, not after it, if its results would have nowhere to go."""
    with writing_to(folder := out or Path("results")):
        folder.mkdir(parents=True, exist_ok=True)


def _finish(database: "Database", job_id: str, threads: int, out: Path | None, as_json: bool) -> None:
    from maegeri.jobs.local import work_until_done
    from maegeri_cli.live import live_progress

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        say(f"Job {job_id} on {threads} thread{'s' * (threads > 1)}")
        with live_progress() as show:
            result = work_until_done(database, job_id, threads, show)
    except KeyboardInterrupt:
        say(f"Stopped. Continue with: maegeri resume {job_id}")
        raise typer.Exit(130) from None

    with writing_to(folder := out or Path("results", job_id)):
        result.save(folder)
    for warning in result.warnings:
        say(f"Warning: {warning}")
    if as_json:
        print_json(result.to_dict())
        return
    verified = (
        "diverged" if result.best.verified_objective is None else f"{result.best.verified_objective:.4g}"
    )
    print(f"{result.name}: objective {result.best.objective:.4g}, verified {verified}")
    ending = f"stopped by {result.stopped_by}" if result.stopped_by else result.state
    print(f"{result.evaluations:,} evaluations in {result.seconds:.1f} s, {ending}")
    print(f"Report: {folder / 'report.html'}")
