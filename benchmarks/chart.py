"""A chart of bars on a logarithmic axis, as SVG."""

import math
from collections.abc import Mapping
from html import escape

# Pixels.
_WIDTH, _LEFT, _RIGHT, _TOP = 720, 170, 60, 38
_ROW, _BAR, _GAP, _BASELINE = 20, 14, 8, 12


def bar_chart(title: str, groups: Mapping[str, Mapping[str, float]], colours: Mapping[str, str]) -> str:
    """Each group has a value for some of the labels that `colours` name."""
    values = [value for group in groups.values() for value in group.values()]
    lowest, highest = math.floor(math.log10(min(values))), math.ceil(math.log10(max(values)))

    def x_of(value: float) -> float:
        return _LEFT + (_WIDTH - _LEFT - _RIGHT) * (math.log10(value) - lowest) / (highest - lowest)

    bars = []
    y = _TOP
    for heading, group in groups.items():
        bars.append(_text(_GAP, y, heading, 'font-weight="bold"'))
        y += _ROW
        for label, value in group.items():
            size = f'width="{x_of(value) - _LEFT:.1f}" height="{_BAR}"'
            bars.append(f'<rect x="{_LEFT}" y="{y}" {size} fill="{colours[label]}"/>')
            bars.append(_text(_LEFT - _GAP, y, label, 'text-anchor="end"'))
            bars.append(_text(x_of(value) + _GAP, y, _rounded(value)))
            y += _ROW
        y += _GAP
    axis = []
    for tick in (10.0**power for power in range(lowest, highest + 1)):
        axis.append(f'<path d="M{x_of(tick):.1f} {_TOP}V{y}" stroke="#e4e4e4"/>')
        axis.append(_text(x_of(tick), y, _rounded(tick), 'text-anchor="middle" fill="#555"'))
    box = f'viewBox="0 0 {_WIDTH} {y + _ROW + _GAP}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {box} font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        _text(_GAP, _GAP, f"{title} (logarithmic; shorter is faster)", 'font-size="15"'),
        *axis,
        *bars,
        "</svg>\n",
    ]
    return "\n".join(lines)


def _text(x: float, top: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{top + _BASELINE}" {style}>{escape(words)}</text>'


def _rounded(value: float) -> str:
    """To two digits."""
    return f"{float(f'{value:.2g}'):,g}"
