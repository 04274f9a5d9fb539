"""The commands that start, list and continue jobs of any kind."""

import os
import signal
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maegeri.errors import InputError
from maegeri_cli.options import Server, place_of
from maegeri_cli.output import Json, belonging, print_json, say, short_time, writing_to

if TYPE_CHECKING:
    from maegeri.client.local import Local
    from maegeri.client.remote import Client
    from maegeri.queue.progress import Progress

Threads = Annotated[int | None, typer.Option(help="Threads to work on; by default one per processor.")]
Out = Annotated[Path | None, typer.Option(help="Folder for the result files; by default results/ID.")]
_NEW_RULE = "New stop rules (they replace all the old ones, and count from the job's start)"


def run(
    job: Annotated[Path, typer.Argument(help="A job file, in YAML or JSON.")],
    seed: Annotated[int | None, typer.Option(help="Use this seed instead of the job's.")] = None,
    threads: Threads = None,
    out: Out = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Do a job of any kind, and write result.json and its other files."""
    with place_of(server, threads) as place:
        _prepare(out)
        _finish(place, place.submit(job, seed=seed), out, server, as_json)


def resume(
    job_id: Annotated[str, typer.Argument(metavar="ID", help="An id that `maegeri jobs` lists.")],
    evaluations: Annotated[
        float | None,
        typer.Option(metavar="N", help="Stop after so many candidates.", rich_help_panel=_NEW_RULE),
    ] = None,
    generations: Annotated[
        int | None, typer.Option(help="Stop after so many generations.", rich_help_panel=_NEW_RULE)
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Stop after so long a running time.", rich_help_panel=_NEW_RULE)
    ] = None,
    streak: Annotated[
        int | None, typer.Option(help="Stop after so many epochs without a gain.", rich_help_panel=_NEW_RULE)
    ] = None,
    goal: Annotated[
        float | None, typer.Option(help="Stop at this objective or below.", rich_help_panel=_NEW_RULE)
    ] = None,
    threads: Threads = None,
    out: Out = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Continue or extend a stored job, and write its result files."""
    rules = {
        "evaluations": evaluations,
        "generations": generations,
        "seconds": seconds,
        "streak": streak,
        "goal": goal,
    }
    with place_of(server, threads) as place:
        _prepare(out)
        place.resume(job_id, {name: rule for name, rule in rules.items() if rule is not None})
        _finish(place, job_id, out, server, as_json)


def jobs(
    of: Annotated[str | None, typer.Option(metavar="ID", help="List the conditions of this study.")] = None,
    server: Server = None,
    as_json: Json = False,
) -> None:
    """List the stored jobs, newest first."""
    with place_of(server) as place:
        summaries = place.jobs(of)
    if as_json:
        print_json([asdict(summary) for summary in summaries])
    elif not summaries:
        say("No jobs yet. Start one with `maegeri run JOB`.")
    else:
        print(f"{'ID':16}  {'State':9}  {'Created (UTC)':16}  {'Evaluations':>13}  {'Best':>10}  Name")
        for job in summaries:
            best = "" if job.best_objective is None else f"{job.best_objective:.4g}"
            figures = f"{short_time(job.created)}  {job.evaluations:13,}  {best:>10}"
            print(f"{job.id}  {job.state:9}  {figures}  {job.name}{belonging(job.owner, job.shared)}")
            if job.waiting_for:
                print(f"{'':16}  waits for {job.waiting_for}")


def _prepare(out: Path | None) -> None:
    """Finds out before the work, not after it, if its results would have nowhere to go."""
    folder = out or Path("results")
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"--out: Cannot write {folder}: {nearest} is not a folder that you may write to.")


def _finish(
    place: "Local | Client", job_id: str, out: Path | None, server: str | None, as_json: bool
) -> None:
    from maegeri.queue.registry import kind_named
    from maegeri_cli.live import live_progress

    said: set[str] = set()

    def warn(warnings: list[str]) -> None:
        for warning in warnings:
            if warning not in said:
                said.add(warning)
                say(f"Warning: {warning}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        say(f"Job {job_id}")
        with live_progress() as show:

            def watch(progress: "Progress") -> None:
                warn(progress.warnings)
                show(progress)

            result = place.wait(job_id, on_progress=watch)
    except KeyboardInterrupt:
        place.cancel(job_id)
        say(f"Stopped. Continue with: maegeri resume {job_id}" + (f" --server {server}" if server else ""))
        os._exit(130)  # a compilation cannot be interrupted, and an ordinary exit would wait for it

    warn(result.warnings)
    with writing_to(folder := out or Path("results", job_id)):
        result.save(folder)
    if as_json:
        print_json(result.to_dict())
    else:
        kind = kind_named(place.progress(job_id).kind)
        print(*kind.describe_result(result, folder), sep="\n")
    if result.state != "finished":
        say(f"Error: The job was {result.state} from elsewhere. This is what it has found so far.")
        raise typer.Exit(1)
