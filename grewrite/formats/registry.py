"""The formats. Each one's module is imported only when a file needs it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple
from unicodedata import is_normalized, normalize

from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, code, did_you_mean, listed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.mixed import MixedGraph


class Loaded(NamedTuple):
    """One model of a file, with whatever the user should be told about it."""

    builder: GraphBuilder
    name: str | None = None
    notes: Sequence[GrewriteWarning] = ()


class Format(NamedTuple):
    extensions: str  # separated by spaces
    reader: str | None  # a function's dotted name below this folder: from a Source to a list of Loaded
    writer: str | None  # from a graph to pieces of text or bytes
    reading: Mapping[str, Any] = {}  # further arguments of those
    writing: Mapping[str, Any] = {}


_TABLE_READER = "tables.spreadsheet.read"
_MATRIX_WRITER = "tables.adjacency.write"


def _edge_list(extensions: str, separator: str) -> Format:
    return Format(extensions, _TABLE_READER, "tables.edge_list_writer.write", writing={"separator": separator})


def _matrix(coding: str) -> Format:
    return Format("", _TABLE_READER, _MATRIX_WRITER, {"reading": coding}, {"coding": coding})


def _table_read_with(**reading: object) -> Format:
    return Format("", _TABLE_READER, None, reading)


def _picture(format: str) -> Format:
    return Format(f".{format}", None, "pictures.drawing.write_picture", writing={"format": format})


SCRIPTS = ("dag", "rules")  # these are run, not read
FORMATS = {
    "dag": Format(".dag", None, "dag.write"),
    "rules": Format(".rules", None, None),
    "json": Format(".json .jsonl", "saved.read", "saved.write"),
    "dagitty": Format(".dagitty", "dagitty.read", "dagitty.write"),
    "lavaan": Format(".lav .lavaan", "lavaan.reader.read", "lavaan.writer.write"),
    "dot": Format(".dot .gv", "dot.read", "pictures.drawing.write_dot"),
    "graphml": Format(".graphml", "exchange.read_graphml", "exchange.write_graphml"),
    "gml": Format(".gml", "exchange.read_gml", None),
    "tetrad": Format(".tetrad", "tetrad.read", None),
    "bnlearn": Format(".bnlearn", "networks.read_bnlearn", None),
    "bif": Format(".bif", "networks.read_bif", None),
    "csv": _edge_list(".csv", ","),
    "tsv": _edge_list(".tsv .tab", "\t"),
    "edges": Format("", "tables.spreadsheet.read_bare_edges", None),
    "arcs": _table_read_with(arcs=True),
    "ggm": _matrix("ggm"),
    "marchetti": _matrix("marchetti"),
    "pcalg": _matrix("pcalg"),
    "causallearn": _table_read_with(reading="causallearn"),
    "transposed": _table_read_with(transposed=True),
    "weights": _table_read_with(reading="weights"),
    "lingam": _table_read_with(reading="weights", transposed=True),
    "mermaid": Format(".mmd .mermaid", None, "pictures.mermaid.write_mermaid"),
    "tikz": Format(".tex .tikz", None, "pictures.tikz.write_tikz"),
    "svg": _picture("svg"),
    "png": _picture("png"),
    "pdf": _picture("pdf"),
}
OF_RESULTS = {"text": ".txt", "markdown": ".md", "latex": ""}  # formats that are not a model's
READABLE = [name for name, format in FORMATS.items() if format.reader or name in SCRIPTS]
WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def by_extension(path: str) -> str | None:
    extension = os.path.splitext(path)[1].lower()
    return next((name for name, format in FORMATS.items() if extension in format.extensions.split()), None)


def require(name: str, choices: Sequence[str], verb: str) -> str:
    if name not in choices:
        advice = (name not in FORMATS and did_you_mean(name, choices)) or f"the formats are {listed(choices, 30)}"
        raise GrewriteError(f"cannot {verb} the format {code(name)}", help=advice)
    return name


def _function(path: str | None) -> Any:
    module, name = str(path).rsplit(".", 1)
    return getattr(import_module(f"grewrite.formats.{module}"), name)


def read(source: Source, format: str) -> list[Loaded]:
    """Two Unicode forms of one name are one node, unless the file is our own."""
    if format != "json" and _has_a_name_in_two_forms(source.text):
        source = source._replace(text=normalize("NFC", source.text))
    return _function(FORMATS[format].reader)(source, **FORMATS[format].reading)


def _has_a_name_in_two_forms(text: str) -> bool:
    if is_normalized("NFC", text):
        return False
    names = set(re.findall(r"[\w\u0300-\u036f]+", text))  # with combining accents
    return len({normalize("NFC", name) for name in names}) < len(names)


def losses(value: object, format: str) -> list[GrewriteWarning]:
    """What a matrix has no room for."""
    is_matrix = format in FORMATS and FORMATS[format].writer == _MATRIX_WRITER
    if not is_matrix or not isinstance(value, MixedGraph):
        return []
    from grewrite.formats.saved import details_of

    lost = details_of(value, but=("positions",))
    lost.pop("numbers", None)
    entries_tell_the_kind = format == "pcalg" and value.kind in ("essential", "pdag", "mag", "pag")
    if entries_tell_the_kind and "from" not in lost:
        lost.pop("kind", None)
    message = f"a matrix has room for the edges alone, and loses {listed(lost, 20)}"
    found = [GrewriteWarning(message, help="an edge list, JSON and .dag keep everything")] if lost else []
    if format == "pcalg" and value.kind in ("dag", "essential", "pdag"):
        found.append(GrewriteWarning("other codings read this matrix backwards", help="load it `as pcalg`"))
    return found


def written(graph: MixedGraph, format: str) -> Iterable[Any]:
    """Pieces of text; or of bytes, for PNG and PDF."""
    found = FORMATS[require(format, WRITABLE, "write")]
    return _function(found.writer)(graph, **found.writing)
