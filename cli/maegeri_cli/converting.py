"""The command that writes a recording or a model in another format."""

from pathlib import Path
from typing import Annotated

import typer

from maegeri.errors import InputError, listed
from maegeri_cli.changes import Add, AsMillard, Overrides, SoftLimits, model_changes
from maegeri_cli.measuring import Units
from maegeri_cli.options import Drop
from maegeri_cli.output import refuse_to_overwrite, say, writing_to

_FOR_FORCES = (".mot", ".xml")


def convert(
    source: Annotated[str, typer.Argument(help="A recording (.c3d, .trc, .csv), or a model's name or file.")],
    target: Annotated[
        Path | None,
        typer.Argument(
            help="A .trc or .csv of markers, a .mot or .xml of forces, or a model's .osim, .yaml or .json.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The same, as an option.")] = None,
    up: Annotated[str, typer.Option(help="The recording's up axis, which is turned into y.")] = "y",
    units: Units = None,
    feet: Annotated[
        tuple[str, str], typer.Option(metavar="RIGHT LEFT", help="The bodies that the plates' forces act on.")
    ] = ("calcn_r", "calcn_l"),
    add: Add = None,
    overrides: Overrides = None,
    soft_limits: SoftLimits = False,
    drop: Drop = None,
    as_millard: AsMillard = False,
) -> None:
    """Write markers as TRC (in millimetres) or CSV (in metres), forces for OpenSim, or a model."""
    from maegeri.formats.models import is_model

    if (path := out or target) is None or (out and target):
        raise InputError("Name one file to write, as in `maegeri convert walk.c3d --out walk.trc`.")
    refuse_to_overwrite(path, Path(source), add)
    changes = model_changes(add, overrides, soft_limits, as_millard)
    if not is_model(source):
        if drop or any(changes.values()):
            raise InputError(f"{source} is taken for a recording, but some of the options are for a model.")
        if path.suffix.lower() in _FOR_FORCES:
            _convert_forces(Path(source), path, up, units, feet)
        else:
            _convert_recording(Path(source), path, up, units)
    elif units or up != "y":
        raise InputError(f"{source} is a model, but --up and --units are for a recording.")
    else:
        _convert_model(source, path, drop or [], changes)


def _convert_model(source: str, path: Path, drop: list[str], changes: dict[str, object]) -> None:
    from maegeri.formats.models import load_model, model_writer
    from maegeri.model.changes import changed

    write = model_writer(path)
    model = changed(load_model(source, drop=drop), changes)
    with writing_to(path):
        write(model)
    say(f"Wrote {path}")


def _convert_forces(source: Path, path: Path, up: str, units: str | None, feet: tuple[str, str]) -> None:
    """The table and the ExternalLoads file are written together, whichever of them `path` names."""
    from maegeri.formats.captures import open_capture
    from maegeri.formats.loads import up_axis_of
    from maegeri.formats.osim.external_loads import force_table_text, loads_setup_text
    from maegeri.formats.saving import save_together
    from maegeri.gait.converting import loads_by_foot
    from maegeri.model.sides import SIDES

    capture = open_capture(source, units)
    of_plates = up_axis_of(capture.plates)
    if of_plates not in (None, up.lower().removeprefix("+")):
        raise InputError(
            f"--up: The plates of {source} show that {of_plates} is up. Give `--up {of_plates}`."
        )
    loads = loads_by_foot(capture, up, dict(zip(SIDES, feet, strict=True)))
    for warning in loads.warnings:
        say(f"Warning: {warning}")
    table, setup = (path if path.suffix.lower() == end else path.with_suffix(end) for end in _FOR_FORCES)
    with writing_to(path):
        save_together(
            {table: force_table_text(loads.items), setup: loads_setup_text(loads.items, table.name)}
        )
    say(f"Wrote {table} and {setup}")


def _convert_recording(trial: Path, path: Path, up: str, units: str | None) -> None:
    from maegeri.formats.markers import open_trial, trial_writer, upright
    from maegeri.formats.saving import save_together

    write = trial_writer(path)
    points = open_trial(trial, units)
    markers = upright(points.markers_only(), up)
    for warning in points.warnings:
        say(f"Warning: {warning}")
    if points.computed:
        say(f"Left out the points that are not markers: {listed(list(points.computed))}.")
    with writing_to(path):
        save_together({path: write(markers)})
    say(f"Wrote {len(markers.times):,} frames of {len(markers.labels)} markers to {path}")
