"""The commands that look after what is stored: listing uploads, sharing and deleting."""

import re
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from maegeri.errors import ForbiddenError, InputError, NotFoundError, quoted
from maegeri_cli.options import Server, place_of
from maegeri_cli.output import Json, belonging, print_json, say, short_time

if TYPE_CHECKING:
    from maegeri.client.local import Local
    from maegeri.client.remote import Client
    from maegeri.queue.progress import Summary
    from maegeri.store.files import Upload

_IDS = "Ids that `maegeri jobs` or `maegeri files` lists."
_HOUR = 3600
_SECONDS_IN = {"h": _HOUR, "d": 24 * _HOUR, "w": 7 * 24 * _HOUR}
_AGE = re.compile(r"(?P<count>\d+(\.\d+)?) *(?P<unit>h|hours?|d|days?|w|weeks?)?", re.IGNORECASE)


def files(server: Server = None, as_json: Json = False) -> None:
    """List the uploaded files, newest first."""
    with place_of(server) as place:
        uploads = place.files()
    if as_json:
        print_json([asdict(upload) for upload in uploads])
    elif not uploads:
        say("No files have been uploaded.")
    else:
        print(f"{'ID':37}  {'Kind':7}  {'Uploaded (UTC)':16}  {'Bytes':>10}  Name")
        for upload in uploads:
            facts = f"{upload.kind:7}  {short_time(upload.created)}  {upload.size:10,}"
            print(f"{upload.id}  {facts}  {upload.name}{belonging(upload.owner, upload.shared)}")


def share(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help=_IDS)],
    undo: Annotated[bool, typer.Option("--undo", help="Make them private again.")] = False,
    server: Server = None,
) -> None:
    """Let everyone with a key see jobs or uploads. They stay yours to change."""
    with place_of(server) as place:
        for stored in _named(place, ids):
            place.share(stored.id, shared=not undo)
            say(f"{'Made private' if undo else 'Shared'} {stored.id}  {stored.name}")


def delete(
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID...", help=_IDS)] = None,
    older_than: Annotated[
        str | None,
        typer.Option(
            metavar="AGE",
            help="Delete all ended jobs and uploads that were made longer ago than this: 12h, 30d or 8w.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would be deleted.")] = False,
    server: Server = None,
) -> None:
    """Delete jobs and uploads for good, and give their space back."""
    if bool(ids) == (older_than is not None):
        raise InputError("Give either ids or --older-than.")
    age = None if older_than is None else _seconds_in(older_than)
    with place_of(server) as place:
        chosen = _named(place, ids or []) if age is None else _older(place, age)
        for stored in chosen:
            if not dry_run:
                place.delete(stored.id)
            whose = belonging(stored.owner, stored.shared)
            print(f"{'Would delete' if dry_run else 'Deleted'} {stored.id}  {stored.name}{whose}", flush=True)
    if not chosen:
        say("Nothing is that old.")


def _named(place: "Local | Client", ids: list[str]) -> "list[Summary | Upload]":
    """All are looked up before any is changed, so that a mistyped id changes nothing."""
    everything: list[Summary | Upload] = [*place.jobs(), *place.files()]
    by_id = {stored.id: stored for stored in everything}
    person = place.person()
    for name in ids:
        if name not in by_id:
            raise NotFoundError(
                f"There is no job or file {quoted(name)}. Nothing was changed. A row of a study goes "
                "only with its study."
            )
        if person not in (None, by_id[name].owner):
            raise ForbiddenError(f"{name} belongs to {by_id[name].owner or 'the lab'}. Nothing was changed.")
    return [by_id[name] for name in dict.fromkeys(ids)]


def _older(place: "Local | Client", seconds: float) -> "list[Summary | Upload]":
    from maegeri.store.jobs import ACTIVE

    ended = [job for job in place.jobs() if job.state not in ACTIVE]
    everything: list[Summary | Upload] = [*ended, *place.files()]
    person = place.person()
    now = datetime.now(UTC)
    return [
        stored
        for stored in everything
        if person in (None, stored.owner)
        and (now - datetime.fromisoformat(stored.created)).total_seconds() > seconds
    ]


def _seconds_in(age: str) -> float:
    """A bare number is of days."""
    given = _AGE.fullmatch(age.strip())
    if given is None:
        raise InputError(f"--older-than: Give hours, days or weeks, such as 30d, not {quoted(age)}.")
    unit = (given["unit"] or "d")[0].lower()
    return float(given["count"]) * _SECONDS_IN[unit]
