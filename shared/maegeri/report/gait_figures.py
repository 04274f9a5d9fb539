"""The gait report: curves over the cycle on their normal bands, and tables of strides and likeness."""

from typing import Any

import numpy as np

from maegeri.compiler.trace import Array
from maegeri.formats.motion import Motion
from maegeri.gait.analysis import GaitAnalysis
from maegeri.gait.cycles import Band, deviation_of, over_cycle
from maegeri.gait.normal import COMPARED, SOURCE, normal_bands
from maegeri.gait.simulated import ground_force
from maegeri.gait.walk import QUANTITIES, Quantity
from maegeri.mechanics.whole_body import floor_contacts
from maegeri.model.model import Model
from maegeri.model.sides import SIDE_WORDS, SIDES, side_of
from maegeri.report.plots import Figure, curve, in_a_grid, plot, thinned
from maegeri.report.view import Lead, Table

_COLOURS = dict(zip(SIDES, ("37, 99, 235", "234, 88, 12"), strict=True))  # red, green and blue of each leg
_DASHES = dict(zip(SIDES, ("solid", "5px,3px"), strict=True))  # so that neither leg can hide the other
_NORMAL = "rgba(100, 116, 139, 0.22)"
# Each measure's title, and the factor and decimals with which it is shown.
_STRIDE_ROWS = {
    "stride_time": ("Stride time (s)", 1, 2),
    "stride_length": ("Stride length (m)", 1, 2),
    "step_length": ("Step length (m)", 1, 2),
    "step_width": ("Step width (m)", 1, 2),
    "stance_share": ("Stance (%)", 100, 1),
    "double_support_share": ("Double support (%)", 100, 1),
    "flight_share": ("Flight (%)", 100, 1),
}


def gait_lead(gait: GaitAnalysis) -> Lead:
    normal = {} if gait.is_a_run else normal_bands()
    shown = [q for q in QUANTITIES.values() if any(q.name in leg.cycles for leg in gait.legs.values())]
    note = (
        "The right leg is blue and the left orange, each with one standard deviation over its strides. "
        "Upright lines mark toe-off. "
    )
    if normal:
        note += f"Grey is one standard deviation about the mean of {SOURCE}."
    else:
        note += "The normal bands are those of walking, so a run is shown without them."
    tables = [_stride_table(gait), *([_likeness_table(gait)] if normal else [])]
    return Lead("The gait cycle", note, [cycle_figure(gait, q, normal.get(q.name)) for q in shown], tables)


def activation_figure(gait: GaitAnalysis, model: Model, motion: Motion) -> Figure:
    """The means of one leg's muscles over its cycle."""
    side, leg = next(iter(gait.legs.items()))
    muscles = [name for name in model.muscle_names if side_of(name) == side]
    bands = {name: over_cycle(motion[f"{name}/activation"], leg.strides) for name in muscles}
    curves = [curve(name, thinned(band.percents), thinned(band.mean)) for name, band in bands.items()]
    strides = f"mean of {len(leg.strides)} strides" if len(leg.strides) > 1 else "one stride"
    x_title = f"% from {SIDE_WORDS[side]} heel strike; {strides}"
    figure = plot("Activation over the gait cycle", x_title, "fraction of full", curves)
    figure["layout"]["shapes"] = [_toe_off_line(gait, side)]
    return figure


def ground_force_figures(model: Model, motion: Motion) -> list[Figure]:
    """Against time, for a model that can touch the floor."""
    if not floor_contacts(model) or not any(model.gravity):
        return []
    feet: dict[str, str] = {word: side for side, word in SIDE_WORDS.items() if floor_contacts(model, side)}
    if not feet:  # no contact's name tells its side
        feet = {"all": ""}
    times = thinned(motion["time"])
    curves = [
        curve(word, times, thinned(ground_force(model, motion, side)[:, 1])) for word, side in feet.items()
    ]
    return [plot("Vertical ground force", "time (s)", "body weights", curves)]


def cycle_figure(gait: GaitAnalysis, quantity: Quantity, normal: Band | None) -> Figure:
    bands = {
        side: leg.cycles[quantity.name] for side, leg in gait.legs.items() if quantity.name in leg.cycles
    }
    data = [_shaded("normal", normal, _NORMAL)] if normal else []
    for side, band in bands.items():
        word, colour = SIDE_WORDS[side], _COLOURS[side]
        data.append(_shaded(f"{word}, spread", band, f"rgba({colour}, 0.2)"))
        line = {"color": f"rgb({colour})", "width": 1.8, "dash": _DASHES[side]}
        data.append(curve(word, thinned(band.percents), thinned(band.mean), **line))
    figure = in_a_grid(plot(quantity.title, "% of the cycle", quantity.unit, data))
    layout = figure["layout"]
    layout["shapes"] = [_toe_off_line(gait, side) for side in bands]
    layout["xaxis"] |= {"range": [0, 100], "dtick": 20}
    return figure


def _shaded(name: str, band: Band, colour: str) -> dict[str, Any]:
    """Along the upper edge, and back along the lower."""
    percents, mean, deviation = (values[~np.isnan(band.mean)] for values in (band.percents, *band))
    x = np.concatenate([percents, percents[::-1]])
    y = np.concatenate([mean + deviation, (mean - deviation)[::-1]])
    return curve(name, thinned(x), thinned(y), width=0) | {
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
    }


def _toe_off_line(gait: GaitAnalysis, side: str) -> dict[str, Any]:
    percent = 100 * float(gait.legs[side].values("stance_share").mean())
    line = {"color": f"rgb({_COLOURS[side]})", "width": 1, "dash": "dash"}
    return {"type": "line", "x0": percent, "x1": percent, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _stride_table(gait: GaitAnalysis) -> Table:
    legs = gait.legs.values()
    rows = [["Strides", *(str(len(leg.strides)) for leg in legs)]]
    for measure, (title, factor, decimals) in _STRIDE_ROWS.items():
        if not (measure == "step_width" and gait.is_planar):
            rows.append([title, *(with_spread(factor * leg.values(measure), decimals) for leg in legs)])
    headings = ["Measure", *(SIDE_WORDS[side].capitalize() for side in gait.legs)]
    return Table(
        "Strides", headings, rows, "Mean ± standard deviation. Lengths are along each stride's heading."
    )


def with_spread(values: Array, decimals: int) -> str:
    if not len(values):
        return "none"
    mean = f"{values.mean():.{decimals}f}"
    return f"{mean} ± {deviation_of(values):.{decimals}f}" if len(values) > 1 else mean


def _likeness_table(gait: GaitAnalysis) -> Table:
    likeness = gait.likeness()
    names = [name for name in COMPARED if name in likeness]
    rows = [
        [QUANTITIES[name].title, f"{likeness[name].r2:.2f}", f"{likeness[name].error:.1f}"] for name in names
    ]
    summary = gait.summary()
    if "likeness_r2" in summary:
        rows.append(["Mean", f"{summary['likeness_r2']:.2f}", f"{summary['likeness_error']:.1f}"])
    note = (
        "R² is the squared correlation with the normal curve, and the error is the RMS difference from it in "
        "normal standard deviations. Hip flexion and pelvic tilt count from the slope of the pelvis's "
        "landmarks."
    )
    return Table("Likeness to normal walking", ["Curve", "R²", "Error (SD)"], rows, note)
