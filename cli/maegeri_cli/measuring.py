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
Units = Annotated[str | None, typer.Option(help="mm, cm, dm, m or in, in place of what the file says.")]
Subject = Annotated[
    str | None, typer.Option(help="The prefix of one subject's labels, if there are several.")
]
Markers = Annotated[
    str | None,
    typer.Option(
        metavar="SET",
        help="A MarkerSet file, plug-in-gait or plug-in-gait-lower, in place of the model's markers.",
    ),
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="MARKER=LABEL", help="What the recording calls one of the markers."),
]
AllowFew = Annotated[
    bool, typer.Option("--allow-few-markers", help="Go on even if most markers find no match in the model.")
]


def ik(
    model: ModelName,
    trial: Recording,
    out: Annotated[Path, typer.Option(help="A .mot file for the coordinates, or .csv or .sto with markers.")],
    weights: Weights = None,
    markers: Markers = None,
    labels: Labels = None,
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
        markers=markers,
        labels=_labels(labels),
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
    markers: Markers = None,
    labels: Labels = None,
    setup: Annotated[
        Path | None, typer.Option(help="OpenSim's Scale setup, or a .yaml with marker pairs and factors.")
    ] = None,
    refine: Annotated[
        list[Path] | None,
        typer.Option(metavar="TRIAL", help="A moving trial to refine sizes and markers on."),
    ] = None,
    per_axis: Annotated[bool, typer.Option("--per-axis", help="Fit three factors to each segment.")] = False,
    asymmetric: Annotated[bool, typer.Option("--asymmetric", help="Let the two sides differ.")] = False,
    keep_mass_distribution: Annotated[
        bool, typer.Option("--keep-mass-distribution", help="Keep each segment's share of the mass.")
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
    from maegeri.scaling.result import segment_rows

    write = model_writer(out)
    refuse_to_overwrite(out, trial, weights, setup, Path(model))
    scaled = maegeri.scale(
        model,
        trial,
        weights,
        mass=mass,
        move_markers=move_markers,
        markers=markers,
        labels=_labels(labels),
        setup=setup,
        refine=refine or (),
        per_axis=per_axis or None,
        symmetric=False if asymmetric else None,
        keep_mass_distribution=keep_mass_distribution or None,
        up=up,
        units=units,
        subject=subject,
        allow_few_markers=allow_few_markers,
        drop=drop or (),
    )
    with writing_to(out):
        write(scaled.model)
    rows = [["Segment", "Factors", "Basis", "kg"], *segment_rows(scaled.segments)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    total = sum(size.mass for size in scaled.segments.values())
    advice = "" if scaled.is_mass_known else ", which is assumed. Give the subject's with --mass"
    say(f"{total:.1f} kg in all{advice}")
    say(f"RMS error {1000 * scaled.rms_before:.1f} mm before and {1000 * scaled.rms_after:.1f} mm after")
    if scaled.rms_placed is not None:
        say(f"Moving {len(scaled.marker_shifts)} markers leaves {1000 * scaled.rms_placed:.1f} mm")
    say(f"Wrote {out}")
    if as_json:
        print_json(scaled.to_dict())


def _labels(texts: list[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or []]
    if not all(all(pair) for pair in pairs):
        raise InputError("--label: Give the marker and the recording's label, as in `--label LASI=L_ASIS`.")
    return {marker.strip(): label.strip() for marker, _, label in pairs}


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
