"""A result's records as a table in CSV, Markdown or LaTeX. The columns are the keys of its JSON."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from grewrite.base.cells import cell_for, table_lines
from grewrite.base.text import latex_text, printable, spelled

Records = Sequence[Mapping[str, Any]]
TABLES = ("csv", "tsv", "markdown", "latex")
_ALONG_EDGES = ("edge", "path")  # lists in which every second item is a mark


def _cell(key: str, value: Any, as_text: Callable[[str], str], as_number: Callable[[Any], str]) -> str:
    if isinstance(value, list) and key in _ALONG_EDGES:
        value = " ".join(part if at % 2 else spelled(part) for at, part in enumerate(value))
    elif isinstance(value, list):
        value = value[0] if len(value) == 1 else ", ".join(map(spelled, value))
    if value is None or value == "":
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return as_text(value) if isinstance(value, str) else as_number(value)


def _for_reading(number: float) -> str:
    return f"{number:.4g}" if isinstance(number, float) else str(number)


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_|\[\]<>&~$!#@:]", r"\\\g<0>", printable(text))


def written(keys: Sequence[str], records: Records, format: str) -> Iterator[str]:
    def rows(as_text: Callable[[str], str], as_number: Callable[[Any], str]) -> Iterator[list[str]]:
        return ([_cell(key, record[key], as_text, as_number) for key in keys] for record in records)

    if format in ("csv", "tsv"):
        filled = (['""'] if row == [""] else row for row in rows(cell_for, repr))  # or the row would be an empty line
        yield from table_lines(keys, filled, "," if format == "csv" else "\t")
        return
    is_number = [any(type(record[key]) in (int, float) for record in records) for key in keys]
    if format == "markdown":
        yield f"| {' | '.join(keys)} |\n|{'|'.join('---:' if right else '---' for right in is_number)}|\n"
        yield from (f"| {' | '.join(row)} |\n" for row in rows(_markdown_text, _for_reading))
        return
    yield f"\\begin{{tabular}}{{{''.join('r' if right else 'l' for right in is_number)}}}\n\\hline\n"
    yield " & ".join(map(latex_text, keys)) + " \\\\\n\\hline\n"
    yield from (
        "{}" + " & ".join(row) + " \\\\\n" for row in rows(latex_text, lambda number: f"${_for_latex(number)}$")
    )
    yield "\\hline\n\\end{tabular}\n"


def _for_latex(number: float) -> str:
    return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", _for_reading(number))
