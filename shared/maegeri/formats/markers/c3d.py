"""The points of a C3D file.

Its header and its parameters both give the layout, and real files get either wrong. So the layout that
fits the file's length is used.
"""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError
from maegeri.formats.markers.trial import Trial, check_size, in_metres, unit_named

_BLOCK = 512
_INTEL, _DEC, _MIPS = 84, 85, 86
_FULL_WORD = 65_535
# Gait programs store what they compute as further points, and list those in POINT:ANGLES and so on.
_COMPUTED = ("angle", "force", "moment", "power", "scalar", "reaction")


class _Bytes:
    """A file's numbers, in the formats of the processor that wrote it."""

    def __init__(self, content: bytes) -> None:
        if len(content) < 2 or content[1] != 0x50 or content[0] == 0:
            raise InputError("It is not a C3D file: it does not start like one.")
        self.content, self.parameters_at = content, (content[0] - 1) * _BLOCK
        if len(content) < max(self.parameters_at + 4, _BLOCK):
            raise InputError(f"It is cut short after {len(content)} bytes, before its parameters.")
        self._processor = content[self.parameters_at + 3]
        if self._processor not in (_INTEL, _DEC, _MIPS):
            raise InputError(f"It is corrupt: its processor type is {self._processor}, not 84, 85 or 86.")
        self.order = ">" if self._processor == _MIPS else "<"

    def word(self, at: int) -> int:
        return int.from_bytes(self.content[at : at + 2], "big" if self.order == ">" else "little")

    @np.errstate(invalid="ignore")
    def floats(self, raw: NDArray[np.uint8]) -> NDArray[np.float64]:
        """Along the last axis. A DEC float has its two words swapped, and is a quarter of IEEE's."""
        if self._processor != _DEC:
            return np.ascontiguousarray(raw).view(f"{self.order}f4").astype(float)
        swapped = raw.reshape(*raw.shape[:-1], -1, 4)[..., [2, 3, 0, 1]].reshape(raw.shape)
        return np.asarray(np.ascontiguousarray(swapped).view("<f4").astype(float) / 4)

    def float_at(self, at: int) -> float:
        return float(self.floats(np.frombuffer(self.content, np.uint8, 4, at))[0])


def read_c3d(content: bytes, unit: str | None) -> Trial:
    file, warnings = _Bytes(content), list[str]()
    parameters = _parameters(file, warnings)

    def stated(in_header: float, key: str) -> list[Any]:
        """The header's value, then the parameter's."""
        values = [in_header, *(v for v in parameters.get(key, [])[:1] if not isinstance(v, str))]
        return [value for value in dict.fromkeys(values) if value and math.isfinite(value)]

    scales, rates = stated(file.float_at(12), "POINT:SCALE"), stated(file.float_at(20), "POINT:RATE")
    if not (rates := [rate for rate in rates if 1e-3 < rate < 1e6]) or not scales:
        raise InputError("It is corrupt: it states no frame rate or no scale.")
    width = 4 if scales[0] < 0 else 2
    counts = stated(file.word(2), "POINT:USED")
    starts = [(int(block) - 1) * _BLOCK for block in stated(file.word(16), "POINT:DATA_START") if block > 1]
    frame_counts = _frame_counts(file, parameters)
    start, points, frame_bytes, frames = _layout(
        _end_of_frames(len(content), starts, parameters),
        starts,
        [
            (int(n), (4 * int(n) + analog) * width)
            for n in counts
            if n > 0
            for analog in _analog(file, parameters)
        ],
        frame_counts,
        warnings,
    )
    if frame_counts == [0]:  # the zeros that fill the last block are no frames
        padding = content[start : start + frames * frame_bytes][-_BLOCK:]
        frames -= (len(padding) - len(padding.rstrip(b"\0"))) // frame_bytes
    check_size(frames, points)

    raw = np.frombuffer(content, np.uint8, frames * frame_bytes, start).reshape(frames, -1)[
        :, : 4 * width * points
    ]
    words = file.floats(raw) if width == 4 else np.ascontiguousarray(raw).view(f"{file.order}i2") * scales[0]
    words = words.reshape(frames, points, 4)
    values = np.where(words[..., 3:] < 0, np.nan, words[..., :3])  # a negative residual marks a gap
    if not (unit := unit or unit_named("".join(map(str, parameters.get("POINT:UNITS", [])[:1])))):
        warnings.append("It states no unit; millimetres are assumed.")
    labels = _names(parameters, "POINT:LABELS")
    labels = [label or f"point{place + 1}" for place, label in enumerate((labels + [""] * points)[:points])]
    first = _long(parameters, "TRIAL:ACTUAL_START_FIELD") or file.word(6)
    times = (np.arange(frames) + max(first - 1, 0)) / rates[0]
    kinds = {
        name.casefold(): kind for kind in _COMPUTED for name in _names(parameters, f"POINT:{kind.upper()}S")
    }
    computed = {label: kinds[label.casefold()] for label in labels if label.casefold() in kinds}
    return Trial(labels, times, in_metres(values, unit or "mm"), unit or "mm", warnings, computed=computed)


def _names(parameters: dict[str, list[Any]], key: str) -> list[str]:
    """A list holds at most 255, and goes on under the same key with 2, 3 and so on."""
    return [str(name) for part in ("", *range(2, 258)) for name in parameters.get(f"{key}{part}", [])]


def _end_of_frames(size: int, starts: list[int], parameters: dict[str, list[Any]]) -> int:
    """The file's `size`, unless a section of segments' rotations follows the frames."""
    blocks = [block for block in parameters.get("ROTATION:DATA_START", [])[:1] if type(block) is int]
    ends = [(block - 1) * _BLOCK for block in blocks if any(parameters.get("ROTATION:USED", []))]
    return min([size, *(end for end in ends if end > max(starts, default=0))])


def _parameters(file: _Bytes, warnings: list[str]) -> dict[str, list[Any]]:
    """Each `GROUP:NAME` with its numbers or strings, as far as the section makes sense."""
    content, at = file.content, file.parameters_at + 4
    groups: dict[int, str] = {}
    found: list[tuple[int, str, list[Any]]] = []
    data_at = (file.word(16) - 1) * _BLOCK
    end = min(data_at if data_at > at else len(content), len(content), at + 255 * _BLOCK)
    while at + 4 < end and content[at] and content[at + 1]:
        length, group = np.frombuffer(content, np.int8, 2, at).tolist()
        link = at + 2 + abs(length)
        name = content[at + 2 : link].decode("latin-1").strip().upper()
        try:
            if group < 0:
                groups.setdefault(-group, name)
            else:
                found.append((group, name, _values(file, link + 2)))
        except (ValueError, IndexError):
            warnings.append("Its parameters are damaged; those after the damage are left out.")
            break
        if not (onward := file.word(link)):
            break
        at = link + onward
    return {f"{groups.get(group)}:{name}": values for group, name, values in reversed(found)}


def _values(file: _Bytes, at: int) -> list[Any]:
    kind, rank = file.content[at], file.content[at + 1]
    shape, width = list(file.content[at + 2 : at + 2 + rank]), {255: 1, 1: 1, 2: 2, 4: 4}.get(kind)
    if width is None or rank > 7:
        raise ValueError
    raw = np.frombuffer(file.content, np.uint8, min(math.prod(shape) * width, 2**20), at + 2 + rank)
    if kind == 255:
        text, length = raw.tobytes(), max(shape[0] if shape else 1, 1)
        return [
            text[k : k + length].decode(errors="replace").strip(" \0") for k in range(0, len(text), length)
        ]
    numbers = file.floats(raw) if kind == 4 else raw.view(f"{file.order}u{width}")
    return list(numbers[:4].tolist())


def _long(parameters: dict[str, list[Any]], key: str) -> int:
    """A number that is too large for a word, and so takes two."""
    words = parameters.get(key, [])
    return words[0] + (words[1] << 16) if len(words) == 2 and type(words[0]) is int else 0


def _frame_counts(file: _Bytes, parameters: dict[str, list[Any]]) -> list[int]:
    """Those that the file states, or else zero alone."""
    first, last = file.word(6), file.word(8)
    start, end = (_long(parameters, f"TRIAL:ACTUAL_{side}_FIELD") for side in ("START", "END"))
    stated = [end and end - start + 1, *parameters.get("POINT:FRAMES", [])[:1]]
    stated += parameters.get("POINT:LONG_FRAMES", [])[:1]
    counts = [int(count) for count in stated if not isinstance(count, str) and 0 < count < 2**32]
    by_header = last - max(first, 1) + 1
    if last != _FULL_WORD:
        with_frame_zero = [last + 1] if first == 0 else []
        own = with_frame_zero if first == 0 and last + 1 in counts else [by_header, *with_frame_zero]
        counts = [count for count in own if count > 0] + counts
    elif end > _FULL_WORD and end >= start:
        counts = counts[:1]
    else:  # the header's counter is full, so the recording is at least that long, and other counters may be
        counts = [count for count in counts if count > by_header and count != _FULL_WORD]
    return list(dict.fromkeys(counts)) or [0]


def _analog(file: _Bytes, parameters: dict[str, list[Any]]) -> list[int]:
    """Analog samples in a frame, by the header and by the parameters."""
    channels = [n for n in parameters.get("ANALOG:USED", [])[:1] if type(n) is int]
    return list(dict.fromkeys([file.word(4), *(n * file.word(18) for n in channels)]))


def _layout(
    size: int, starts: list[int], shapes: list[tuple[int, int]], counts: list[int], warnings: list[str]
) -> tuple[int, int, int, int]:
    """Where the data start, and the points in a frame, the bytes in a frame, and the frames."""
    if not shapes:
        raise InputError("It holds no points, perhaps only analog data.")
    if not (starts := [start for start in starts if start < size]):
        raise InputError(
            f"It is cut short or corrupt: its data should start beyond its end, at {size:,} bytes."
        )
    layouts = [
        (start, points, frame_bytes, count or (size - start) // frame_bytes)
        for start, (points, frame_bytes), count in itertools.product(starts, shapes, counts)
    ]
    spare = {layout: size - layout[0] - layout[2] * layout[3] for layout in layouts}
    if fitting := [layout for layout in layouts if spare[layout] >= 0]:
        chosen = min(fitting, key=lambda layout: max(spare[layout], _BLOCK))  # the last block is padded
        if chosen[1:3] != layouts[0][1:3] or abs(chosen[3] - layouts[0][3]) > 1:
            warnings.append(
                f"Its header does not fit its length; {chosen[3]} frames of {chosen[1]} points do."
            )
        elif spare[chosen] > 2 * _BLOCK + chosen[2]:
            warnings.append(f"{spare[chosen]:,} bytes follow its last frame, and are left out.")
        return chosen
    start, points, frame_bytes, count = layouts[0]
    present = (size - start) // frame_bytes
    if present < count - max(1, count // 100):
        raise InputError(f"It is cut short: it should hold {count:,} frames, but ends after {present:,}.")
    warnings.append(f"It should hold {count:,} frames but ends after {present:,}, so it may be cut short.")
    return start, points, frame_bytes, present
