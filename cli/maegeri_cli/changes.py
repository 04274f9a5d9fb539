"""The options that change a model, as the keys of the same names do in a job."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from maegeri.errors import InputError, quoted

Add = Annotated[Path | None, typer.Option(metavar="FILE", help="A .yaml or .json file of parts to add.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Override the model, as in bodies.thigh.mass=20."),
]
SoftLimits = Annotated[
    bool, typer.Option("--soft-limits", help="Hold each joint within its range by a spring.")
]
AsMillard = Annotated[
    bool, typer.Option("--as-millard", help="Read muscles of old types as Millard muscles of the same sizes.")
]


def model_changes(
    add: Path | None, overrides: list[str] | None, soft_limits: bool, as_millard: bool
) -> dict[str, Any]:
    from maegeri.documents import read_document

    return {
        "as_millard": as_millard,
        "add": add and read_document(add),
        "overrides": _nested(assignments("--set", overrides or [])),
        "soft_limits": soft_limits,
    }


def assignments(option: str, texts: list[str]) -> dict[str, Any]:
    """Values are written as in a job file."""
    from maegeri.documents import parse_document

    values = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value):
            raise InputError(f"{option}: Write NAME=VALUE, not {quoted(text)}.")
        if name in values:
            raise InputError(f"{option}: {quoted(name)} is given twice.")
        values[name] = parse_document(os.fsencode(value), f"{option} {name}")
    return values


def _nested(by_path: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for path, value in by_path.items():
        *parents, last = path.split(".")
        place = nested
        for parent in parents:
            if not isinstance(place := place.setdefault(parent, {}), dict):
                raise InputError(f"--set: {quoted(parent)} is given twice.")
        place[last] = value
    return nested
