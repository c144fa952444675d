"""The formats. Each one's module is imported only when a file needs it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple
from unicodedata import normalize

from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, code, did_you_mean, listed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.mixed import MixedGraph


class Loaded(NamedTuple):
    """One model of a file, with whatever the user should be told about it."""

    builder: GraphBuilder
    name: str | None = None
    notes: Sequence[GrewriteWarning] = ()


class Format(NamedTuple):
    extensions: str
    reader: str | None  # "module.function" in this folder: from a Source to a list of Loaded
    writer: str | None  # from a graph to pieces of text or bytes
    reading: Mapping[str, Any] = {}  # further arguments of those
    writing: Mapping[str, Any] = {}


def _matrix(coding: str) -> Format:
    return Format("", "tables.spreadsheet.read", "tables.adjacency.write", {"reading": coding}, {"coding": coding})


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
    "csv": Format(".csv", "tables.spreadsheet.read", "tables.edge_list_writer.write", writing={"separator": ","}),
    "tsv": Format(".tsv .tab", "tables.spreadsheet.read", "tables.edge_list_writer.write", writing={"separator": "\t"}),
    "edges": Format("", "tables.spreadsheet.read_bare_edges", None),
    "arcs": Format("", "tables.spreadsheet.read", None, {"arcs": True}),
    "ggm": _matrix("ggm"),
    "marchetti": _matrix("marchetti"),
    "pcalg": _matrix("pcalg"),
    "causallearn": Format("", "tables.spreadsheet.read", None, {"reading": "causallearn"}),
    "transposed": Format("", "tables.spreadsheet.read", None, {"transposed": True}),
    "weights": Format("", "tables.spreadsheet.read", None, {"reading": "weights"}),
    "lingam": Format("", "tables.spreadsheet.read", None, {"reading": "weights", "transposed": True}),
    "mermaid": Format(".mmd .mermaid", None, "pictures.markup.write_mermaid"),
    "tikz": Format(".tex .tikz", None, "pictures.markup.write_tikz"),
    "svg": Format(".svg", None, "pictures.drawing.write_picture", writing={"format": "svg"}),
    "png": Format(".png", None, "pictures.drawing.write_picture", writing={"format": "png"}),
    "pdf": Format(".pdf", None, "pictures.drawing.write_picture", writing={"format": "pdf"}),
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
    reader, options = _function(FORMATS[format].reader), FORMATS[format].reading
    if format == "json" or source.text.isascii() or (text := normalize("NFC", source.text)) == source.text:
        return reader(source, **options)
    names = set(re.findall(r"[\w\u0300-\u036f]+", source.text))
    has_twins = len({normalize("NFC", name) for name in names}) < len(names)
    return reader(source._replace(text=text) if has_twins else source, **options)


def losses(value: object, format: str) -> list[GrewriteWarning]:
    """What a matrix has no room for."""
    if not isinstance(value, MixedGraph) or FORMATS.get(format, FORMATS["dag"]).writer != "tables.adjacency.write":
        return []
    from grewrite.formats.saved import details_of

    lost = details_of(value, but=("positions",))
    lost.pop("numbers", None)
    if format == "pcalg" and value.kind in ("essential", "pdag", "mag", "pag") and "from" not in lost:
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
