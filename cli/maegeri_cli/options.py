"""Arguments that several commands take."""

from typing import Annotated

import typer

ModelName = Annotated[str, typer.Argument(help="A built-in model's name, or a .yaml, .json or .osim file.")]
Drop = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Go on without an unsupported component, or all of its type."),
]
