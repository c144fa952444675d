"""The formats. Each one's module is imported only when a file needs it."""

import os
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, code, did_you_mean, listed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.kinds import kind_by_edges, kind_named
from grewrite.graph.mixed import MixedGraph, stated_kind


class Loaded(NamedTuple):
    """One model of a file, with whatever the user should be told about it."""

    builder: GraphBuilder
    name: str | None = None
    notes: Sequence[GrewriteWarning] = ()


class Format(NamedTuple):
    extensions: str
    reader: str | None  # "module.function" in this folder: from a Source to a list of Loaded
    writer: str | None  # from a graph to pieces of text or bytes


SCRIPTS = ("dag", "rules")  # these are run, not read
FORMATS = {
    "dag": Format(".dag", None, "dag.write"),
    "rules": Format(".rules", None, None),
    "json": Format(".json .jsonl", "saved.read", "saved.write"),
    "dagitty": Format(".dagitty", "dagitty.read", "dagitty.write"),
    "lavaan": Format(".lav .lavaan", "lavaan.read", None),
    "dot": Format(".dot .gv", "dot.read", "drawing.write_dot"),
    "tetrad": Format(".tetrad", "tetrad.read", None),
    "bnlearn": Format(".bnlearn", "networks.read_bnlearn", None),
    "bif": Format(".bif", "networks.read_bif", None),
    "csv": Format(".csv", "spreadsheet.read", "edge_list.write_csv"),
    "tsv": Format(".tsv .tab", "spreadsheet.read", "edge_list.write_tsv"),
    "edges": Format("", "spreadsheet.read_bare_edges", None),
    "ggm": Format("", "spreadsheet.read", "adjacency.write_ggm"),
    "marchetti": Format("", "spreadsheet.read", "adjacency.write_marchetti"),
    "transposed": Format("", "spreadsheet.read_transposed", None),
    "weights": Format("", "spreadsheet.read_weights", None),
    "mermaid": Format(".mmd .mermaid", None, "markup.write_mermaid"),
    "tikz": Format(".tex .tikz", None, "markup.write_tikz"),
    "svg": Format(".svg", None, "drawing.write_svg"),
    "png": Format(".png", None, "drawing.write_png"),
    "pdf": Format(".pdf", None, "drawing.write_pdf"),
}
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
    module, name = str(path).split(".")
    return getattr(import_module(f"grewrite.formats.{module}"), name)


def read(source: Source, format: str) -> list[Loaded]:
    return _function(FORMATS[format].reader)(source)


def losses(value: object, format: str) -> list[GrewriteWarning]:
    """What a table cannot hold, if reading it back would give other answers without that."""
    if isinstance(value, MixedGraph) and value.facts and format in ("dagitty", "dot", "ggm", "marchetti"):
        return [GrewriteWarning(f"{format} files do not record facts", help="JSON, .dag and CSV files do")]
    if not isinstance(value, MixedGraph) or format not in ("csv", "tsv", "ggm", "marchetti"):
        return []
    lost = [f"which nodes are {role}" for role in ("latent", "selected") if role in value.roles]
    kind = kind_named(value.kind)
    if kind.criterion != "m" and kind_by_edges(value.edge_table) != value.kind:
        lost.append(f"that this is of kind `{stated_kind(value)}`")
    advice = "JSON, .dag, dagitty and DOT files keep that"
    return [GrewriteWarning(f"a table does not record {', or '.join(lost)}", help=advice)] if lost else []


def written(graph: MixedGraph, format: str) -> Iterable[Any]:
    """Pieces of text; or of bytes, for PNG and PDF."""
    return _function(FORMATS[require(format, WRITABLE, "write")].writer)(graph)
