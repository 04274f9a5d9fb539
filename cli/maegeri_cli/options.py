"""Arguments that several commands take."""

from typing import TYPE_CHECKING, Annotated

import typer

from maegeri.errors import InputError

if TYPE_CHECKING:
    from maegeri.client.local import Local
    from maegeri.client.remote import Client

ModelName = Annotated[str, typer.Argument(help="A built-in model's name, or a .yaml, .json or .osim file.")]
Drop = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Go on without an unsupported component, or all of its type."),
]
Server = Annotated[str | None, typer.Option(metavar="URL", help="Use this server instead of this machine.")]


def place_of(server: str | None, threads: int | None = None) -> "Local | Client":
    """Where the jobs are kept and done."""
    if server is None:
        from maegeri.client.local import Local

        return Local(threads)
    if threads is not None:
        raise InputError("--threads: With --server, the server's workers do the job.")
    from maegeri.client.remote import Client

    return Client(server)
