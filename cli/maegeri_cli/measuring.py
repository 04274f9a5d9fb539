"""The commands that work on recordings of markers."""

from pathlib import Path
from typing import Annotated

import typer

from maegeri.errors import InputError
from maegeri_cli.options import Drop, ModelName
from maegeri_cli.output import Json, print_json, refuse_to_overwrite, say, writing_to

Recording = Annotated[Path, typer.Argument(help="A .c3d, .trc or .csv file of markers.")]
Weights = Annotated[Path | None, typer.Option(help="A .yaml file, or OpenSim's setup or task file.")]
Up = Annotated[str, typer.Option(help="The recording's axis that points up: x, y, z, -x, -y or -z.")]
Units = Annotated[str | None, typer.Option(help="mm, cm or m, in place of what the file says.")]
Subject = Annotated[
    str | None, typer.Option(help="The prefix of one subject's labels, if there are several.")
]
AllowFew = Annotated[
    bool, typer.Option("--allow-few-markers", help="Go on even if most markers find no match in the model.")
]


def ik(
    model: ModelName,
    trial: Recording,
    out: Annotated[Path, typer.Option(help="A .mot file for the coordinates, or .csv or .sto with markers.")],
    weights: Weights = None,
    method: Annotated[str, typer.Option(help="lm, quasi-newton, annealing or 6dof.")] = "lm",
    up: Up = "y",
    units: Units = None,
    subject: Subject = None,
    allow_few_markers: AllowFew = False,
    lowpass: Annotated[float | None, typer.Option(metavar="HZ", help="Smooth the coordinates.")] = None,
    correct_skin: Annotated[
        bool, typer.Option("--correct-skin", help="Solve again without the markers' systematic residuals.")
    ] = False,
    reweight: Annotated[
        bool, typer.Option("--reweight", help="Solve again with weights from the residuals.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(help="Where the report goes; by default beside --out.")
    ] = None,
    drop: Drop = None,
    threads: Annotated[int | None, typer.Option(help="By default one for each processor.")] = None,
    as_json: Json = False,
) -> None:
    """Find a model's pose in every frame of a recording."""
    import maegeri
    from maegeri.formats.motion import writer_for
    from maegeri.ik.result import fit_in_words

    writer_for(out)
    report = report or out.with_suffix(".html")
    for written in (out, report):
        refuse_to_overwrite(written, trial, weights, Path(model))
    result = maegeri.inverse_kinematics(
        model,
        trial,
        weights,
        method=method,
        up=up,
        units=units,
        subject=subject,
        allow_few_markers=allow_few_markers,
        lowpass=lowpass,
        correct_skin=correct_skin,
        reweight=reweight,
        drop=drop or (),
        threads=threads,
    )
    with writing_to(out):
        result.save(out, report)
    say(fit_in_words(result))
    say(f"Wrote {out} and {report}")
    if as_json:
        print_json(result.to_dict())


def scale(
    model: ModelName,
    trial: Recording,
    out: Annotated[Path, typer.Option(help="A .yaml, .json or .osim file for the scaled model.")],
    mass: Annotated[float | None, typer.Option(help="The subject's, in kilograms.")] = None,
    move_markers: Annotated[
        bool, typer.Option("--move-markers", help="Then put the model's markers where they were measured.")
    ] = False,
    weights: Weights = None,
    up: Up = "y",
    units: Units = None,
    subject: Subject = None,
    allow_few_markers: AllowFew = False,
    drop: Drop = None,
    as_json: Json = False,
) -> None:
    """Fit a model's segments, masses and muscles to a subject who stands still."""
    import maegeri
    from maegeri.formats.models import model_writer

    write = model_writer(out)
    refuse_to_overwrite(out, trial, weights, Path(model))
    scaled = maegeri.scale(
        model,
        trial,
        weights,
        mass=mass,
        move_markers=move_markers,
        up=up,
        units=units,
        subject=subject,
        allow_few_markers=allow_few_markers,
        drop=drop or (),
    )
    with writing_to(out):
        write(scaled.model)
    say(", ".join(f"{name} {factor:.3f}" for name, factor in scaled.factors.items()))
    say(f"RMS error {1000 * scaled.rms_before:.1f} mm before and {1000 * scaled.rms_after:.1f} mm after")
    say(f"Wrote {out}")
    if as_json:
        print_json({key: value for key, value in vars(scaled).items() if key != "model"})


def dynamics(
    model: ModelName,
    motion: Annotated[str, typer.Argument(help="A .mot, .sto or .csv file of coordinates, or a job's id.")],
    out: Annotated[Path, typer.Option(help="A .csv or .sto file.")],
    loads: Annotated[
        Path | None, typer.Option(help="An ExternalLoads .xml, a .mot of forces, or a .c3d with plates.")
    ] = None,
    lowpass: Annotated[
        float | None, typer.Option(metavar="HZ", help="Filter the motion and the loads alike.")
    ] = None,
    muscles: Annotated[
        bool, typer.Option("--muscles", help="Add activations, tendon forces and joint reactions.")
    ] = False,
    reserve: Annotated[
        float | None, typer.Option(help="The strength of the joints' reserves; by default 1 N m.")
    ] = None,
    passive: Annotated[bool, typer.Option("--passive", help="Count the muscles' passive forces.")] = False,
    pennation: Annotated[
        bool, typer.Option("--pennation", help="Let pennation weaken every muscle, unlike OpenSim.")
    ] = False,
    drop: Drop = None,
) -> None:
    """Find the joint moments and muscle forces that a motion takes."""
    import maegeri
    from maegeri.formats.motion import writer_for

    writer_for(out)
    if out.suffix.lower() == ".mot":
        raise InputError("--out: A .mot file holds only coordinates. Name a .csv or .sto file.")
    refuse_to_overwrite(out, Path(motion), loads, Path(model))
    chosen = {"reserve": reserve, "passive": passive or None, "pennation": pennation or None}
    sharing = {name: value for name, value in chosen.items() if value is not None}
    if sharing and not muscles:
        raise InputError(f"--{next(iter(sharing))}: It needs --muscles.")
    result = maegeri.inverse_dynamics(
        model, motion, loads, lowpass=lowpass, muscles=sharing or muscles, drop=drop or ()
    )
    with writing_to(out):
        result.save(out)
    say(f"Wrote {len(result['time']):,} rows to {out}")
