"""The command that runs one forward simulation."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from maegeri.errors import InputError, quoted
from maegeri_cli.options import Drop, ModelName
from maegeri_cli.output import refuse_to_overwrite, say, writing_to


def simulate(
    model: ModelName,
    duration: Annotated[float, typer.Option(help="Seconds to simulate.")],
    out: Annotated[
        Path, typer.Option(help="A .csv or .sto file for every channel, or a .mot for the coordinates.")
    ],
    excitations: Annotated[
        Path | None, typer.Option(help="A table (.csv, .sto, .mot) of time and a column per muscle.")
    ] = None,
    initial: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A coordinate's start, in degrees or metres."),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="RESULT", help="Start from the state of a job's best movement: its id or folder."
        ),
    ] = None,
    start_time: Annotated[
        float | None, typer.Option(help="The time of that state; by default the end.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="PATH=VALUE", help="Override the model, as in bodies.thigh.mass=20."),
    ] = None,
    drop: Drop = None,
    emg: Annotated[
        bool, typer.Option("--emg", help="The table is EMG: scale each column to its peak.")
    ] = False,
    emg_max: Annotated[
        list[str] | None,
        typer.Option(metavar="[MUSCLE=]VALUE", help="Scale EMG to this maximum instead, and clip it."),
    ] = None,
    accuracy: Annotated[str, typer.Option(help="fast, standard or fine.")] = "standard",
    interpolate: Annotated[
        bool,
        typer.Option(
            "--interpolate", help="Join the table's rows by straight lines instead of holding each."
        ),
    ] = False,
    interval: Annotated[float, typer.Option(help="Seconds between the rows written.")] = 0.001,
) -> None:
    """Simulate a model under given excitations."""
    import maegeri
    from maegeri.formats.motion import writer_for

    writer_for(out)
    refuse_to_overwrite(out, excitations)
    if start is None and start_time is not None:
        raise InputError("--start-time: It needs --start.")
    options: dict[str, Any] = {
        "initial": _assignments("--initial", initial or []),
        "start": start and {"result": start, "time": start_time},
        "overrides": _nested(_assignments("--set", changes or [])),
        "drop": drop or (),
        "emg": _maxima(emg_max) if emg_max else emg,
        "accuracy": accuracy.lower(),
    }
    motion = maegeri.simulate(
        model, duration, excitations, interpolate=interpolate, interval=interval, **options
    )
    with writing_to(out):
        motion.save(out)
    say(f"Wrote {len(motion['time']):,} rows to {out}")
    if motion.outcome != "completed":
        raise typer.Exit(1)


def _assignments(option: str, texts: list[str]) -> dict[str, Any]:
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


def _maxima(texts: list[str]) -> Any:
    if len(texts) == 1 and "=" not in texts[0]:
        return _assignments("--emg-max", [f"value={texts[0]}"])["value"]
    return _assignments("--emg-max", texts)
