"""The command that runs one forward simulation."""

from pathlib import Path
from typing import Annotated, Any

import typer

from maegeri.errors import InputError, quoted
from maegeri_cli.output import say, writing_to


def simulate(
    model: Annotated[str, typer.Argument(help="thigh, thigh-fast, leg6, leg9, or a model file.")],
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
    if excitations and out.exists() and excitations.exists() and out.samefile(excitations):
        raise InputError(f"--out: {out} is the table of excitations; writing to it would lose them.")
    options: dict[str, Any] = {"accuracy": accuracy.lower(), "interpolate": interpolate, "interval": interval}
    motion = maegeri.simulate(model, duration, excitations, initial=_assignments(initial or []), **options)
    with writing_to(out):
        motion.save(out)
    say(f"Wrote {len(motion['time']):,} rows to {out}")
    if motion.outcome != "completed":
        raise typer.Exit(1)


def _assignments(texts: list[str]) -> dict[str, float]:
    values = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if name in values:
            raise InputError(f"--initial: {quoted(name)} is given twice.")
        try:
            values[name] = float(value)
        except ValueError:
            raise InputError(f"--initial: Write NAME=VALUE, such as hip=30, not {quoted(text)}.") from None
    return values
