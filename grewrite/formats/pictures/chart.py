"""A dot chart of values between -1 and 1, which Graphviz draws from fixed positions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grewrite.base.text import clipped, display_width
from grewrite.formats.pictures.graphviz import attributes, label, rendered
from grewrite.formats.pictures.style import INDUCED_COLOUR

_MOST_ROWS = 50
_LONGEST_NAME = 70  # letters
# In points:
_ROW = 18
_UNIT = 150  # from 0 to 1
_LETTER = 6.1  # the font has a fixed pitch
_GAP = 14


class Dot(NamedTuple):
    name: str
    value: float
    remark: str
    is_marked: bool


def _node(name: str, x: float, y: float, **more: str) -> str:
    return f"{name}{attributes({'pos': f'{x:.1f},{y:.1f}', **more})}\n"


def _text(name: str, text: str, x: float, y: float, side: int = 0, colour: str = "black") -> str:
    """`side` is -1 for a text that ends at x, and 1 for one that begins there."""
    centre = x + side * display_width(text) * _LETTER / 2
    return _node(name, centre, y, label=label(text), shape="plaintext", fontcolor=colour)


def _statements(dots: Sequence[Dot], caption: str) -> Iterator[str]:
    shown = dots[:_MOST_ROWS]
    ticks = [-1, -0.5, 0, 0.5, 1] if min(dot.value for dot in shown) < 0 else [0, 0.5, 1]
    left = ticks[0] * _UNIT
    foot = -_ROW * len(shown)
    yield "graph { outputorder=edgesfirst; pad=0.15\n"
    yield 'node [shape=point, width=0, height=0, margin=0, fontname="Courier", fontsize=10]\n'
    for number, tick in enumerate(ticks):
        yield _node(f"top{number}", tick * _UNIT, _ROW / 2)
        yield _node(f"foot{number}", tick * _UNIT, foot)
        yield f"top{number} -- foot{number}{attributes({'color': '#dddddd' if tick else '#777777'})}\n"
        yield _text(f"tick{number}", f"{tick:g}", tick * _UNIT, foot - _GAP)
    for row, dot in enumerate(shown):
        y = -_ROW * row
        colour = INDUCED_COLOUR if dot.is_marked else "#444444"
        yield _text(f"name{row}", clipped(dot.name, _LONGEST_NAME), left - _GAP, y, -1, colour)
        yield _text(f"remark{row}", dot.remark, _UNIT + _GAP, y, 1, colour)
        yield _node(f"zero{row}", 0, y)
        yield _node(f"dot{row}", dot.value * _UNIT, y, width="0.09", height="0.09", color=colour)
        yield f"zero{row} -- dot{row}{attributes({'color': colour})}\n"
    rest = f"; {len(dots) - len(shown):,} more are not shown" if len(dots) > len(shown) else ""
    yield _text("caption", caption + rest, (left + _UNIT) / 2, foot - _GAP - _ROW)
    yield "}\n"


def chart(dots: Sequence[Dot], caption: str, format: str) -> bytes:
    return rendered("".join(_statements(dots, caption)), format, "nop")
