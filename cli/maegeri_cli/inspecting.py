"""The commands that look at a model without simulating it."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from maegeri_cli.options import Drop, ModelName
from maegeri_cli.output import Json, print_json, refuse_to_overwrite, say, writing_to

if TYPE_CHECKING:
    from maegeri.model.model import Model
    from maegeri.model.skeleton import Coordinate

models = typer.Typer(help="List the built-in models, or look at one.")


def analyze(
    model: ModelName,
    motion: Annotated[Path, typer.Argument(help="A table (.mot, .sto, .csv) of time and coordinates.")],
    out: Annotated[Path, typer.Option(help="A .csv or .sto file.")],
    drop: Drop = None,
) -> None:
    """Compute positions, muscle lengths and moment arms for each row of a motion."""
    import maegeri
    from maegeri.formats.motion import writer_for

    writer_for(out)
    refuse_to_overwrite(out, motion)
    analysis = maegeri.analyze(model, motion, drop=drop or ())
    with writing_to(out):
        analysis.save(out)
    say(f"Wrote {len(analysis['time']):,} rows to {out}")


@models.callback(invoke_without_command=True)
def _builtin(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        import maegeri
        from maegeri.model.library import builtin_names

        for name in builtin_names():
            print(f"{name:12}{maegeri.load_model(name).description}")


@models.command()
def show(model: ModelName, as_json: Json = False) -> None:
    """Summarise a model: its coordinates, muscles, other forces and what Maegeri cannot compute."""
    import maegeri

    summary = _summary(maegeri.load_model(model))
    if as_json:
        print_json(summary)
        return
    print(f"{summary.pop('name')}: {summary.pop('mass'):.4g} kg")
    coordinates, unsupported, notes, kinds = (
        summary.pop(key) for key in ("coordinates", "unsupported", "notes", "muscle_kinds")
    )
    print(f"Coordinates ({len(coordinates)}):")
    for c in coordinates:
        span = "{:.4g} to {:.4g}".format(*c["range"]) if c["range"] else "any"
        print(f"  {c['name']:24} {c['default']:>9.4g}  {span:18} {c['unit']:7} {c['state']}")
    for key, names in summary.items():
        counts = (
            ", ".join(f"{count} {kind}" for kind, count in kinds.items()) if key == "muscles" else len(names)
        )
        if names:
            print(f"{key.replace('_', ' ').capitalize()} ({counts}): {', '.join(names)}")
    for part in unsupported:
        detail = f" ({part['detail']})" * bool(part["detail"])
        print(
            f"Unsupported: {part['type']} '{part['name']}'{detail}, which would change the {part['affects']}"
        )
    for note in notes:
        print(f"Note: {note}")


def _summary(model: "Model") -> dict[str, Any]:
    angles = model.angles()
    lists = (
        "bodies",
        "muscles",
        "actuators",
        "limits",
        "contacts",
        "forces",
        "constraints",
        "controllers",
        "surfaces",
        "idle_paths",
        "markers",
    )
    return {
        "name": model.name,
        "mass": sum(body.mass for body in model.bodies),
        "coordinates": [
            {
                "name": c.name,
                "default": c.default,
                "range": c.range,
                "unit": "degree" if c.name in angles else "metre",
                "state": _state_of(c),
            }
            for c in model.coordinates
        ],
        **{key: [part.name for part in getattr(model, key)] for key in lists},
        "muscle_kinds": Counter(muscle.kind for muscle in model.muscles),
        "unsupported": [part.to_dict() for part in model.unsupported],
        "notes": [note.text for note in model.notes],
    }


def _state_of(coordinate: "Coordinate") -> str:
    states = {
        "coupled": coordinate.follows,
        "locked": coordinate.locked,
        "prescribed": coordinate.prescribed,
        "clamped": coordinate.clamped,
    }
    return next((state for state, applies in states.items() if applies), "free")
