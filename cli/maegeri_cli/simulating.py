"""The commands that run one forward simulation."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from maegeri.errors import InputError
from maegeri_cli.changes import Add, AsMillard, Overrides, SoftLimits, assignments, model_changes
from maegeri_cli.options import Drop, ModelName
from maegeri_cli.output import refuse_to_overwrite, say, writing_to

if TYPE_CHECKING:
    from maegeri.formats.motion import Motion

_Out = Annotated[
    Path, typer.Option(help="A .csv or .sto file for every channel, or a .mot for the coordinates.")
]
_Accuracy = Annotated[str, typer.Option(help="fast, standard or fine.")]
_Interval = Annotated[float, typer.Option(help="Seconds between the rows written.")]


def simulate(
    model: ModelName,
    duration: Annotated[float, typer.Option(help="Seconds to simulate.")],
    out: _Out,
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
    loads: Annotated[
        Path | None, typer.Option(help="OpenSim's ExternalLoads file, whose forces take the floor's place.")
    ] = None,
    loads_from: Annotated[
        float | None, typer.Option(help="The time in those loads at which to start; by default their first.")
    ] = None,
    add: Add = None,
    overrides: Overrides = None,
    soft_limits: SoftLimits = False,
    drop: Drop = None,
    as_millard: AsMillard = False,
    emg: Annotated[
        bool, typer.Option("--emg", help="The table is EMG: scale each column to its peak.")
    ] = False,
    emg_max: Annotated[
        list[str] | None,
        typer.Option(metavar="[MUSCLE=]VALUE", help="Scale EMG to this maximum instead, and clip it."),
    ] = None,
    accuracy: _Accuracy = "standard",
    interpolate: Annotated[
        bool,
        typer.Option(
            "--interpolate", help="Join the table's rows by straight lines instead of holding each."
        ),
    ] = False,
    metabolism: Annotated[
        str, typer.Option(help="The model of the muscles' metabolic rates: wang, umberger or bhargava.")
    ] = "wang",
    interval: _Interval = 0.001,
) -> None:
    """Simulate a model under given excitations."""
    import maegeri
    from maegeri.formats.motion import writer_for

    writer_for(out)
    refuse_to_overwrite(out, excitations, add, loads)
    if start is None and start_time is not None:
        raise InputError("--start-time: It needs --start.")
    if loads is None and loads_from is not None:
        raise InputError("--loads-from: It needs --loads.")
    options: dict[str, Any] = {
        "initial": assignments("--initial", initial or []),
        "start": start and {"result": start, "time": start_time},
        **model_changes(add, overrides, soft_limits, as_millard),
        "loads": loads and {"file": loads, "from": loads_from},
        "drop": drop or (),
        "emg": _maxima(emg_max) if emg_max else emg,
        "accuracy": accuracy.lower(),
        "metabolism": metabolism,
    }
    motion = maegeri.simulate(
        model, duration, excitations, interpolate=interpolate, interval=interval, **options
    )
    _save(motion, out)


def replay(
    result: Annotated[str, typer.Argument(help="A search's id, or the folder of its results.")],
    out: _Out,
    duration: Annotated[float | None, typer.Option(help="Seconds to simulate; by default the job's.")] = None,
    nudge: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=AMOUNT", help="Add degrees or metres to a coordinate's start."),
    ] = None,
    accuracy: _Accuracy = "fine",
    interval: _Interval = 0.001,
    point: Annotated[
        int | None, typer.Option(help="A point of a trade-off, by its number in front.csv.")
    ] = None,
) -> None:
    """Simulate a result's best solution again, controller included."""
    import maegeri
    from maegeri.formats.motion import writer_for

    writer_for(out)
    options: dict[str, Any] = {"nudge": assignments("--nudge", nudge or []), "accuracy": accuracy.lower()}
    _save(maegeri.replay(result, duration=duration, interval=interval, point=point, **options), out)


def _save(motion: "Motion", out: Path) -> None:
    """A fall is an answer, but a simulation that diverged has failed."""
    with writing_to(out):
        motion.save(out)
    say(f"Wrote {len(motion['time']):,} rows to {out}")
    if motion.outcome == "diverged":
        raise typer.Exit(1)


def _maxima(texts: list[str]) -> Any:
    if len(texts) == 1 and "=" not in texts[0]:
        return assignments("--emg-max", [f"value={texts[0]}"])["value"]
    return assignments("--emg-max", texts)
