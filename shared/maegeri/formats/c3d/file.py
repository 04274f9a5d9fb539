"""The parameters of a C3D file, and the words of its frames.

Its header and its parameters both give the layout, and real files get either wrong. So the layout that
fits the file's length is used.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maegeri.errors import InputError

_BLOCK = 512
_INTEL, _DEC, _MIPS = 84, 85, 86
_FULL_WORD = 65_535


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
        swapped = raw.reshape(*raw.shape[:-1], raw.shape[-1] // 4, 4)[..., [2, 3, 0, 1]].reshape(raw.shape)
        return np.asarray(np.ascontiguousarray(swapped).view("<f4").astype(float) / 4)

    def float_at(self, at: int) -> float:
        return float(self.floats(np.frombuffer(self.content, np.uint8, 4, at))[0])


class Layout(NamedTuple):
    """Where the data `start`, in bytes, and how they are cut into frames."""

    start: int
    points: int
    frame_bytes: int
    frames: int


class C3dFile:
    """`parameters` are by `GROUP:NAME`, and `warnings` say what is odd about the file."""

    def __init__(self, content: bytes) -> None:
        self.bytes = _Bytes(content)
        self.warnings: list[str] = []
        self.parameters = _parameters(self.bytes, self.warnings)
        scales = self._stated(self.bytes.float_at(12), "POINT:SCALE")
        rates = [rate for rate in self._stated(self.bytes.float_at(20), "POINT:RATE") if 1e-3 < rate < 1e6]
        if not rates or not scales:
            raise InputError("It is corrupt: it states no frame rate or no scale.")
        self.rate: float = rates[0]
        self.point_scale: float = scales[0]
        self.holds_floats = self.point_scale < 0
        self._width = 4 if self.holds_floats else 2
        self.layout = self._find_layout()

    @property
    def frames_before(self) -> int:
        """Those of the capture that were cut off before its first."""
        first = _long(self.parameters, "TRIAL:ACTUAL_START_FIELD") or self.bytes.word(6)
        return max(first - 1, 0)

    def numbers(self, key: str) -> NDArray[np.float64]:
        """Those of a parameter, with its first dimension running fastest. Whole ones are unsigned."""
        return np.array(
            [value for value in self.parameters.get(key, []) if not isinstance(value, str)], float
        )

    def names(self, key: str) -> list[str]:
        """A list holds at most 255, and goes on under the same key with 2, 3 and so on."""
        parts = ("", *range(2, 258))
        return [str(name) for part in parts for name in self.parameters.get(f"{key}{part}", [])]

    def point_words(self) -> NDArray[np.float64]:
        """(frames, points, 4) in the file's unit: x, y, z and a residual."""
        words = self._words(slice(0, self._point_bytes), "i2")
        scaled = words if self.holds_floats else words * self.point_scale
        return scaled.reshape(self.layout.frames, self.layout.points, 4)

    def analog_words(self, unsigned: bool) -> NDArray[np.float64]:
        """(frames, words), as they are stored."""
        return self._words(slice(self._point_bytes, None), "u2" if unsigned else "i2")

    @property
    def analog_words_per_frame(self) -> int:
        return (self.layout.frame_bytes - self._point_bytes) // self._width

    @property
    def _point_bytes(self) -> int:
        return 4 * self._width * self.layout.points

    def _words(self, in_frame: slice, integer_type: str) -> NDArray[np.float64]:
        start, _, frame_bytes, frames = self.layout
        data = np.frombuffer(self.bytes.content, np.uint8, frames * frame_bytes, start)
        raw = data.reshape(frames, frame_bytes)[:, in_frame]
        if self.holds_floats:
            return self.bytes.floats(raw)
        return np.ascontiguousarray(raw).view(f"{self.bytes.order}{integer_type}").astype(float)

    def _stated(self, in_header: float, key: str) -> list[Any]:
        """The header's value, then the parameter's."""
        values = [in_header, *(v for v in self.parameters.get(key, [])[:1] if not isinstance(v, str))]
        return [value for value in dict.fromkeys(values) if value and math.isfinite(value)]

    def _find_layout(self) -> Layout:
        content = self.bytes.content
        point_counts = [int(n) for n in self._stated(self.bytes.word(2), "POINT:USED") if n > 0] or [0]
        shapes = [
            (points, (4 * points + analog) * self._width)
            for points in point_counts
            for analog in _analog(self.bytes, self.parameters)
            if points or analog
        ]
        blocks = self._stated(self.bytes.word(16), "POINT:DATA_START")
        starts = [(int(block) - 1) * _BLOCK for block in blocks if block > 1]
        frame_counts = _frame_counts(self.bytes, self.parameters)
        size = _end_of_frames(len(content), starts, self.parameters)
        layout = Layout(*_layout(size, starts, shapes, frame_counts, self.warnings))
        if frame_counts != [0]:
            return layout
        # The zeros that fill the last block are no frames.
        padding = content[layout.start : layout.start + layout.frames * layout.frame_bytes][-_BLOCK:]
        empty_frames = (len(padding) - len(padding.rstrip(b"\0"))) // layout.frame_bytes
        return layout._replace(frames=layout.frames - empty_frames)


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
    return list(numbers.tolist())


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
        raise InputError("It holds neither points nor analog data.")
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
