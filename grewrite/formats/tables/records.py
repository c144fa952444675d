"""A result's records as a table in CSV, Markdown or LaTeX. The columns are the keys of its JSON."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from grewrite.base.cells import cell_for, table_lines
from grewrite.base.latex import latex_text
from grewrite.base.text import printable, spelled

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


def _for_latex(number: float) -> str:
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", _for_reading(number)) + "$"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_|\[\]<>&~$!#@:]", r"\\\g<0>", printable(text))


def _rows(
    keys: Sequence[str], records: Records, as_text: Callable[[str], str], as_number: Callable[[Any], str]
) -> Iterator[list[str]]:
    return ([_cell(key, record[key], as_text, as_number) for key in keys] for record in records)


def _alignments(keys: Sequence[str], records: Records, left: str, right: str) -> list[str]:
    """Numbers stand to the right."""
    return [right if any(type(record[key]) in (int, float) for record in records) else left for key in keys]


def _delimited(keys: Sequence[str], records: Records, separator: str) -> Iterator[str]:
    rows = _rows(keys, records, cell_for, repr)
    filled = (['""'] if row == [""] else row for row in rows)  # or the row would be an empty line
    return table_lines(keys, filled, separator)


def _markdown(keys: Sequence[str], records: Records) -> Iterator[str]:
    yield f"| {' | '.join(keys)} |\n"
    yield f"|{'|'.join(_alignments(keys, records, '---', '---:'))}|\n"
    for row in _rows(keys, records, _markdown_text, _for_reading):
        yield f"| {' | '.join(row)} |\n"


def _latex(keys: Sequence[str], records: Records) -> Iterator[str]:
    yield "\\begin{tabular}{" + "".join(_alignments(keys, records, "l", "r")) + "}\n\\hline\n"
    yield " & ".join(map(latex_text, keys)) + " \\\\\n\\hline\n"
    for row in _rows(keys, records, latex_text, _for_latex):
        yield "{}" + " & ".join(row) + " \\\\\n"  # without the braces, the `\\` above would take a `[` or `*`
    yield "\\hline\n\\end{tabular}\n"


def written(keys: Sequence[str], records: Records, format: str) -> Iterator[str]:
    if format == "markdown":
        return _markdown(keys, records)
    if format == "latex":
        return _latex(keys, records)
    return _delimited(keys, records, "," if format == "csv" else "\t")
