"""Markers as text: TRC files, and tables with the columns `NAME/x`, `NAME/y` and `NAME/z`."""

import csv
import io
import itertools
import math
import re

import numpy as np

from maegeri.errors import InputError, quoted
from maegeri.formats.markers.cells import cells_of, numbers_in
from maegeri.formats.markers.trial import METRES, Trial, check_size, in_metres, unit_named
from maegeri.formats.number_text import rows_text

_AXIS_COLUMN = re.compile(
    r"(?:marker/)?(?P<label>.+?)[/_. ](?P<axis>[xyz])(?: *[(\[](?P<unit>\w+)[)\]])?", re.I
)
_FRAME_LINE = re.compile(r'\s*"?[-+.,]?\d')
_FRAME_OR_EMPTY_LINE = re.compile(_FRAME_LINE.pattern + r'|[\s;,"]*$')
_MOST_HEADER_LINES = 50
_LARGEST_IN_METRES = 30  # a typical coordinate; beyond it, numbers without a unit are millimetres


def read_trc(content: bytes, unit: str | None) -> Trial:
    """The rows are trusted over the header's counts."""
    lines, warnings = _lines(content), list[str]()
    at, separator = _heading(
        lines, r"frame ?#?\"?(?P<gap>[\t;,]|\s+)\s*\"?time", "starts with Frame# and Time"
    )
    facts = _facts([cells_of(line, separator) for line in lines[:at]])
    names = cells_of(lines[at], separator)[2:]
    # Names stand over every third column, where a blank one is an unnamed marker; some files pack them.
    is_spread = separator != " " and not any(name for place, name in enumerate(names) if place % 3)
    labels = names[::3] if is_spread else [name for name in names if name]
    while labels and not labels[-1]:
        labels.pop()
    labels = [label or f"point{place + 1}" for place, label in enumerate(labels)]

    columns = range(1, 2 + 3 * len(labels))
    rows = [(n, line) for n, line in enumerate(lines[at + 1 :], at + 2) if _FRAME_LINE.match(line)]
    check_size(len(rows), len(labels))
    for number, line in enumerate(lines[rows[0][0] :], rows[0][0] + 1):
        if not _FRAME_OR_EMPTY_LINE.match(line):
            raise InputError(f"It is corrupt: line {number} should be a frame, not {quoted(line)}.")
    widths = [len(cells_of(line, separator)) for _, line in (rows[0], rows[-1])]
    if lines[-1].strip() and widths[1] < min(widths[0], columns.stop):
        raise InputError(f"It is cut short in the middle of line {rows[-1][0]}.")
    if any(cells_of(rows[0][1], separator)[columns.stop :]):
        warnings.append(f"Its rows have more columns than its {len(labels)} markers; the rest are left out.")
    table = numbers_in(rows, separator, list(columns))
    for key, found, what in (("numframes", len(rows), "frames"), ("nummarkers", len(labels), "markers")):
        if facts.get(key, "").isdecimal() and (said := int(facts[key][:12])) != found:
            hint = " It may be cut short." * (what == "frames" and found < said)
            warnings.append(f"Its header says {said} {what}, but it holds {found}.{hint}")

    times = table[:, 0].copy()
    if not (np.diff(times) > 0).all() or np.isnan(times[0]):
        if not 0 < (rate := _rate(facts)) < math.inf:
            raise InputError("Its times do not increase, and it states no DataRate.")
        times = np.nan_to_num(times[0]) + np.arange(len(times)) / rate
        warnings.append(f"Its times do not increase, so they are counted at its rate of {rate:g} per second.")
    return _trial(labels, times, table[:, 1:], unit or unit_named(facts.get("units", "")), warnings)


def read_marker_table(content: bytes, unit: str | None) -> Trial:
    """Of a table with columns that start with `marker/`, such as a motion file, only those are read."""
    lines = _lines(content)
    at, separator = _heading(lines, r"time[^\t;,]{0,8}(?P<gap>[\t;,])", "starts with a time column")
    headings, places, units = cells_of(lines[at], separator), dict[str, list[int]](), set[str | None]()
    own = [heading.startswith("marker/") for heading in headings]
    for place, heading in enumerate(headings):
        if (column := _AXIS_COLUMN.fullmatch(heading)) and (own[place] or not any(own)):
            if "xyz".index(column["axis"].lower()) != len(places.setdefault(column["label"], [])) % 3:
                raise InputError(f"The column {quoted(heading)} is out of the order x, y, z.")
            places[column["label"]].append(place)
            units.add(unit_named(column["unit"] or "") or ("m" if own[place] else None))
    if len(units) > 1 or any(len(columns) % 3 for columns in places.values()):
        raise InputError("Every marker needs the columns x, y and z, all in one unit.")
    markers = sorted((c[k : k + 3], label) for label, c in places.items() for k in range(0, len(c), 3))
    rows = [(n, line) for n, line in enumerate(lines[at + 1 :], at + 2) if line.strip(' \t;,"')]
    check_size(len(rows), len(markers))
    table = numbers_in(rows, separator, [0, *(place for columns, _ in markers for place in columns)])
    times = table[:, 0] / (1000 if "ms" in headings[0].lower() else 1)
    if not (np.diff(times) > 0).all() or np.isnan(times[0]):
        raise InputError("Its times should increase.")
    return _trial([label for _, label in markers], times, table[:, 1:], unit or units.pop(), [])


def trc_text(trial: Trial) -> str:
    frames, count, rate = len(trial.times), len(trial.labels), f"{trial.rate:.8g}"
    labels = [" ".join(label.split()) for label in trial.labels]
    header = [
        "PathFileType\t4\t(X/Y/Z)\tmarkers.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame\tOrigNumFrames",
        f"{rate}\t{rate}\t{frames}\t{count}\tmm\t{rate}\t1\t{frames}",
        "Frame#\tTime\t" + "".join(f"{label}\t\t\t" for label in labels),
        "\t\t" + "\t".join(f"{axis}{number}" for number in range(1, count + 1) for axis in "XYZ"),
        "",
    ]
    rows = np.column_stack(
        [np.arange(1, frames + 1), trial.times, trial.positions.reshape(frames, -1) / METRES["mm"]]
    )
    return "\n".join(header) + "\n" + rows_text(rows, "\t").replace("nan", "NaN")


def marker_table_text(trial: Trial) -> str:
    text = io.StringIO()
    headings = [f"marker/{' '.join(label.split())}/{axis}" for label in trial.labels for axis in "xyz"]
    csv.writer(text, lineterminator="\n").writerow(["time", *headings])
    rows = np.column_stack([trial.times, trial.positions.reshape(len(trial.times), -1)])
    return text.getvalue() + rows_text(rows, ",").replace("nan", "")


def _lines(content: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    text = str(from_bytes(content).best() or "")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True).split("\n")


def _heading(lines: list[str], pattern: str, what: str) -> tuple[int, str]:
    """The place of the line that names the markers, and its separator."""
    for place, line in enumerate(lines[:_MOST_HEADER_LINES]):
        if found := re.match(r'\s*"?' + pattern, line, re.IGNORECASE):
            return place, found["gap"].strip(" ")[:1] or " "
    raise InputError(f"It is cut short or not a file of markers: no line {what}.")


def _facts(header: list[list[str]]) -> dict[str, str]:
    for keys, values in itertools.pairwise(header):
        if {"datarate", "units", "numframes"} & {key.lower() for key in keys}:
            if sum(map(bool, keys)) == sum(map(bool, values)) or any(values[len(keys) :]):
                keys, values = list(filter(None, keys)), list(filter(None, values))  # doubled separators
            return {key.lower(): value for key, value in zip(keys, values, strict=False)}
    return {}


def _rate(facts: dict[str, str]) -> float:
    text = facts.get("datarate", "").replace(",", ".")
    return float(text) if re.fullmatch(r"\d+\.?\d*", text) else math.nan


def _trial(
    labels: list[str], times: np.ndarray, table: np.ndarray, unit: str | None, warnings: list[str]
) -> Trial:
    values = np.array(table).reshape(len(times), -1, 3)
    if unit is None:
        sizes = np.abs(values[np.isfinite(values)])
        unit = "mm" if len(sizes) and np.percentile(sizes, 75) > _LARGEST_IN_METRES else "m"
        warnings.append(f"It states no unit; by the size of its numbers, {unit} is assumed.")
    return Trial(labels, times, in_metres(values, unit), unit, warnings)
