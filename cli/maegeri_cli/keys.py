"""The commands that manage personal keys. They work on the database, so run them where the server runs."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from maegeri_cli.output import Json, print_json, say, short_time

if TYPE_CHECKING:
    from maegeri.store.database import Database

app = typer.Typer(help="Give people keys of their own to the server.", no_args_is_help=True)
Name = Annotated[str, typer.Argument(help="The person's name, which others see beside what they share.")]


@app.command()
def add(name: Name) -> None:
    """Make a personal key and print it. It cannot be shown again."""
    from maegeri.store import people

    with _database() as database, database.write() as connection:
        key = people.add_key(connection, name)
    print(key)
    say(f"Pass this key on now: {database.name} keeps only its hash. Its holder sets MAEGERI_API_KEYS to it.")


@app.command("list")
def list_holders(as_json: Json = False) -> None:
    """List the people who have a key."""
    from maegeri.store import people

    with _database() as database, database.read() as connection:
        holders = people.key_holders(connection)
    if as_json:
        print_json([asdict(holder) for holder in holders])
    elif not holders:
        say("Nobody has a personal key. Make one with `maegeri keys add NAME`.")
    else:
        print(f"{'Created (UTC)':16}  Name")
        for holder in holders:
            print(f"{short_time(holder.created)}  {holder.name}")


@app.command()
def remove(name: Name) -> None:
    """Withdraw a person's key. Their jobs and uploads stay, and a new key of that name gets them back."""
    from maegeri.store import people

    with _database() as database, database.write() as connection:
        people.remove_key(connection, name)
        is_any_left = people.has_keys(connection)
    say("The key is removed.")
    if not is_any_left:
        say("It was the last. Without MAEGERI_API_KEYS, the server will ask for no key once it is restarted.")


@contextlib.contextmanager
def _database() -> Iterator["Database"]:
    from maegeri.settings.environment import load_settings
    from maegeri.store.database import Database

    with contextlib.closing(Database(load_settings())) as database:
        yield database
