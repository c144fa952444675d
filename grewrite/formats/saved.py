"""Our own JSON: a graph as `--format json` prints it, and in a file with its format version."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from grewrite.base.errors import GrewriteError, Source, code
from grewrite.formats.json_shapes import require_shapes
from grewrite.formats.json_stream import Encoded, encoded
from grewrite.formats.listing import edge_lines, spelled_in
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.mixed import ROLES, Edge, MixedGraph, stated_kind

VERSION = 2
# A graph without these is written as version 1, which 0.1.0 opens.
_SINCE_VERSION_2 = ("facts", "adjusted", "categorical", "continuous", "fixed", "equal", "constraints")

DETAILS = "grewrite"  # the attribute under which another format carries what it has no place of its own for
USUALLY_NATIVE = {"kind", "from", *ROLES, "coefficients", "variances", "positions"}


def graph_data(graph: MixedGraph) -> dict[str, Any]:
    details = graph.details
    names = list(map(str, graph.nodes))
    pieces = edge_lines(graph, list(map(json.encoder.encode_basestring_ascii, names)), spelled_in('[{}, "~", {}], '))
    optional = {
        "from": details.source,
        "blocks": [list(map(str, block)) for block in details.blocks],
        **{role: list(map(str, labels)) for role, labels in graph.roles.items()},
        "facts": {name: [list(map(str, row)) for row in rows] for name, rows in details.facts.items()},
        "coefficients": _numbered_edges(details.coefficients),
        "concentrations": _numbered_edges(details.concentrations),
        "fixed": _numbered_edges(details.fixed),
        "equal": [[list(map(str, edge)) for edge in tie] for tie in details.equal],
        "constraints": list(details.constraints),
        "variances": {str(label): value for label, value in details.variances.items()},
        "positions": {str(label): list(position) for label, position in details.positions.items()},
    }
    return {
        "kind": graph.kind,
        "nodes": names,
        "given": list(map(str, graph.given)),
        "edges": (Encoded(piece.removesuffix(", ")) for piece in pieces),
        **{key: value for key, value in optional.items() if value},
    }


def _numbered_edges(values: Mapping[Edge, float]) -> list[list[Any]]:
    return [[str(a), mark, str(b), value] for (a, mark, b), value in values.items()]


def _lost_numbers(graph: MixedGraph) -> dict[str, bool]:
    return {} if graph.details.has_numbers else {"numbers": False}


def details_of(graph: MixedGraph, but: Container[str] = ()) -> dict[str, Any]:
    """All that JSON would hold beyond the nodes and the edges."""
    data = graph_data(graph)
    del data["nodes"], data["edges"]
    if not stated_kind(graph):
        del data["kind"]
    return {key: value for key, value in data.items() if value and key not in but} | _lost_numbers(graph)


def packed_details(graph: MixedGraph, but: Container[str]) -> str:
    """Those as a text that needs no escapes; or an empty one."""
    details = details_of(graph, but)
    return quote(json.dumps(details, separators=(",", ":")), safe=":,[]") if details else ""


def add_packed_details(builder: GraphBuilder, packed: object) -> None:
    if packed:
        add_further_details(builder, parsed(unquote(str(packed))))


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise GrewriteError("these details are not JSON", help="restore them, or take them out") from None


def add_further_details(builder: GraphBuilder, data: Any) -> None:
    """The file may have been edited since, and its details must not bring back what was taken out."""
    if not isinstance(data, dict):
        raise GrewriteError("these details are not a JSON object", help="restore them, or take them out")
    require_shapes(data)
    before = len(builder.index), builder.build_edges().count
    if "coefficients" in data or "variances" in data:  # for a fixed value, the file's own number stays
        stated = {builder.stored(str(a), mark, str(b)): x for a, mark, b, x in data.get("coefficients", ())}
        data["coefficients"] = [[*edge, x] for edge, x in stated.items() if edge not in builder.coefficients]
        data["variances"] = {name: x for name, x in data.get("variances", {}).items() if name not in builder.variances}
    _add_details(builder, data)
    if (len(builder.index), builder.build_edges().count) != before:
        raise GrewriteError("these details name a node or an edge that the file no longer has", help="take them out")


def write(graph: MixedGraph) -> Iterator[str]:
    data = graph_data(graph)
    version = VERSION if any(key in data for key in _SINCE_VERSION_2) else 1
    yield from encoded({"version": version, **data, **_lost_numbers(graph)})
    yield "\n"


def read(source: Source) -> list[Loaded]:
    """One object, or several in a row as a script prints them. Those that are not graphs are passed over."""
    models = []
    position = 0
    while first := re.compile(r"\S").search(source.text, position):
        start = source.span(first.start())
        try:
            value, position = json.JSONDecoder().raw_decode(source.text, first.start())
        except json.JSONDecodeError as error:
            raise GrewriteError(f"this is not JSON: {error.msg.lower()}", source.span(error.pos)) from None
        except (RecursionError, ValueError):
            raise GrewriteError("this JSON is nested too deeply, or has a number that is too long", start) from None
        if isinstance(value, dict) and "edges" in value:
            try:
                models.append(Loaded(_builder(value)))
            except GrewriteError as error:
                raise error.at(start) from None
    if not models:
        raise GrewriteError(f"{code(source.name)} holds no graph", help='a graph is an object with "nodes" and "edges"')
    return models


def _builder(data: dict[str, Any]) -> GraphBuilder:
    version = data.get("version", 1)
    if isinstance(version, int) and version > VERSION:
        raise GrewriteError(f"this file is of format version {version}", help="a newer grewrite can read it")
    require_shapes(data)
    builder = GraphBuilder()
    builder.nodes(list(map(str, data.get("nodes", ()))))
    builder.edge_list([(str(a), mark, str(b)) for a, mark, b in data["edges"]])
    _add_details(builder, data)
    return builder


def _add_details(builder: GraphBuilder, data: dict[str, Any]) -> None:
    builder.state_kind(data.get("kind", "dag"))
    builder.source = data.get("from", builder.source)
    builder.has_numbers = data.get("numbers", builder.has_numbers)
    builder.given = tuple(map(str, data.get("given", builder.given)))
    builder.blocks = tuple(tuple(map(str, block)) for block in data.get("blocks", ()))
    for role in ROLES:
        for name in data.get(role, ()):
            builder.role(str(name), role)
    for a, mark, b, value in data.get("coefficients", ()):
        builder.edge(str(a), mark, str(b), value)
    for a, _, b, value in data.get("concentrations", ()):
        first, second = sorted((str(a), str(b)), key=builder.node)
        builder.concentrations[first, "--", second] = value
    for a, mark, b, value in data.get("fixed", ()):
        builder.fix(str(a), mark, str(b), value)
    for tie in data.get("equal", ()):
        builder.constraints.tie(builder.stored(str(a), mark, str(b)) for a, mark, b in tie)
    builder.constraints.others |= dict.fromkeys(data.get("constraints", ()))
    for name, rows in data.get("facts", {}).items():
        for row in rows:
            builder.fact(name, list(map(str, row)))
    for name, value in data.get("variances", {}).items():
        builder.variance(name, value)
    for name, position in data.get("positions", {}).items():
        builder.position(name, *position)
    if builder.blocks and sorted(name for block in builder.blocks for name in block) != sorted(map(str, builder.index)):
        raise GrewriteError('"blocks" must hold each node once')
