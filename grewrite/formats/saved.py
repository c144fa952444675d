"""Our own JSON: a graph as `--format json` prints it, and in a file with its format version."""

import json
import re
from collections.abc import Container, Iterator
from types import GeneratorType
from typing import Any
from urllib.parse import quote, unquote

from grewrite.base.errors import GrewriteError, Source, code
from grewrite.formats.listing import edge_lines, spelled_in
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.mixed import ROLES, MixedGraph, stated_kind

VERSION = 2
_SINCE_VERSION_2 = (
    "facts",
    "adjusted",
    "categorical",
    "continuous",
    "fixed",
    "equal",
    "constraints",
)  # a graph without these is written as version 1, which 0.1.0 opens

DETAILS = "grewrite"  # the attribute under which another format carries what it has no place of its own for
USUALLY_NATIVE = {"kind", "from", *ROLES, "coefficients", "variances", "positions"}


class _Encoded(str):
    """Text that is JSON already."""


def encoded(value: Any) -> Iterator[str]:
    """JSON in pieces. A generator is a list that is streamed, and depth is no limit."""
    waiting: list[Iterator[Any]] = [iter([value])]
    while waiting:
        for item in waiting[-1]:
            if isinstance(item, _Encoded):
                yield item
            elif isinstance(item, dict):
                waiting.append(_object_parts(item))
                break
            elif isinstance(item, GeneratorType):
                yield from _streamed(item)
            elif isinstance(item, list) and item and isinstance(item[0], dict):
                waiting.append(_list_parts(item))
                break
            else:
                yield json.dumps(item)
        else:
            waiting.pop()


def _object_parts(entries: dict[str, Any]) -> Iterator[Any]:
    for number, (key, value) in enumerate(entries.items()):
        yield from (_Encoded(f"{', ' if number else '{'}{json.dumps(key)}: "), value)
    yield _Encoded("}" if entries else "{}")


def _list_parts(items: list[Any]) -> Iterator[Any]:
    for number, item in enumerate(items):
        yield from (_Encoded(", " if number else "["), item)
    yield _Encoded("]")


def _streamed(items: Iterator[Any]) -> Iterator[str]:
    from itertools import islice

    opening = "["
    for item in items:
        yield opening + (item if isinstance(item, _Encoded) else json.dumps([item, *islice(items, 2000)])[1:-1])
        opening = ", "
    yield "[]" if opening == "[" else "]"


def graph_data(graph: MixedGraph) -> dict[str, Any]:
    details, names = graph.details, list(map(str, graph.nodes))
    pieces = edge_lines(graph, list(map(json.encoder.encode_basestring_ascii, names)), spelled_in('[{}, "~", {}], '))
    optional = {
        "from": details.source,
        "blocks": [list(map(str, block)) for block in details.blocks],
        **{role: list(map(str, labels)) for role, labels in graph.roles.items()},
        "facts": {name: [list(map(str, row)) for row in rows] for name, rows in details.facts.items()},
        "coefficients": [[str(a), mark, str(b), value] for (a, mark, b), value in details.coefficients.items()],
        "concentrations": [[str(a), mark, str(b), value] for (a, mark, b), value in details.concentrations.items()],
        "fixed": [[str(a), mark, str(b), value] for (a, mark, b), value in details.fixed.items()],
        "equal": [[list(map(str, edge)) for edge in tie] for tie in details.equal],
        "constraints": list(details.constraints),
        "variances": {str(label): value for label, value in details.variances.items()},
        "positions": {str(label): list(position) for label, position in details.positions.items()},
    }
    return {
        "kind": graph.kind,
        "nodes": names,
        "given": list(map(str, graph.given)),
        "edges": (_Encoded(piece[:-2]) for piece in pieces),
        **{key: value for key, value in optional.items() if value},
    }


def details_of(graph: MixedGraph, but: Container[str] = ()) -> dict[str, Any]:
    """All that JSON would hold beyond the nodes and the edges."""
    data = graph_data(graph) | {"kind": stated_kind(graph) and graph.kind, "nodes": None, "edges": None}
    found = {key: value for key, value in data.items() if value and key not in but}
    return found if graph.details.has_numbers else found | {"numbers": False}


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
    _require_shapes(data)
    before = len(builder.index), builder.build_edges().count
    if "coefficients" in data or "variances" in data:  # for a fixed value, the file's own number stays
        stated = {builder.stored(str(a), mark, str(b)): x for a, mark, b, x in data.get("coefficients", ())}
        data["coefficients"] = [[*edge, x] for edge, x in stated.items() if edge not in builder.coefficients]
        data["variances"] = {name: x for name, x in data.get("variances", {}).items() if name not in builder.variances}
    _add_details(builder, data)
    if (len(builder.index), builder.build_edges().count) != before:
        raise GrewriteError("these details name a node or an edge that the file no longer has", help="take them out")


def write(graph: MixedGraph) -> Iterator[str]:
    lost = {} if graph.details.has_numbers else {"numbers": False}
    data = graph_data(graph)
    version = VERSION if any(key in data for key in _SINCE_VERSION_2) else 1
    yield from encoded({"version": version, **data, **lost})
    yield "\n"


def read(source: Source) -> list[Loaded]:
    """One object, or several in a row as a script prints them. Those that are not graphs are passed over."""
    models, position, blank = [], 0, re.compile(r"\s*")
    while (position := blank.match(source.text, position).end()) < len(source.text):  # type: ignore[union-attr]
        start = source.span(position)
        try:
            value, position = json.JSONDecoder().raw_decode(source.text, position)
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


_NAME, _NUMBER = (str, int), (int, float)
# For each key: its shape, where a list of one is any number of them, and an example.
_SHAPES: dict[str, tuple[Any, str]] = {
    "version": (int, "1"),
    "kind": (str, '"dag"'),
    "numbers": (bool, "false"),
    "from": (str, '"mag"'),
    **dict.fromkeys(("nodes", "given", *ROLES), ([_NAME], '["X", "Y"]')),
    "edges": ([[_NAME, str, _NAME]], '[["X", "->", "Y"]]'),
    "blocks": ([[_NAME]], '[["X"], ["Y"]]'),
    "coefficients": ([[_NAME, str, _NAME, _NUMBER]], '[["X", "->", "Y", 0.5]]'),
    "concentrations": ([[_NAME, str, _NAME, _NUMBER]], '[["X", "--", "Y", 0.5]]'),
    "fixed": ([[_NAME, str, _NAME, _NUMBER]], '[["F", "->", "X", 1]]'),
    "equal": ([[[_NAME, str, _NAME]]], '[[["F", "->", "X"], ["G", "->", "Y"]]]'),
    "constraints": ([str], '["a > 0"]'),
    "facts": ({"": [[_NAME]]}, '{"calls": [["f", "g"]]}'),
    "variances": ({"": _NUMBER}, '{"Y": 2}'),
    "positions": ({"": [_NUMBER, _NUMBER]}, '{"Y": [0, 1]}'),
}


def _fits(values: list[Any], shape: Any) -> bool:
    """Whether every value has the shape."""
    if isinstance(shape, dict):
        return _fits(values, dict) and _fits([item for value in values for item in value.values()], shape[""])
    if not isinstance(shape, list):
        allowed = set(shape) if isinstance(shape, tuple) else {shape}
        return set(map(type, values)) <= allowed and (shape != _NUMBER or all(abs(v) < 1e308 for v in values))
    if not _fits(values, list):
        return False
    if len(shape) == 1:
        return _fits([item for value in values for item in value], shape[0])
    columns = (([value[n] for value in values], part) for n, part in enumerate(shape))
    return set(map(len, values)) <= {len(shape)} and all(_fits(*column) for column in columns)


def _builder(data: dict[str, Any]) -> GraphBuilder:
    if _fits([version := data.get("version", 1)], int) and version > VERSION:
        raise GrewriteError(f"this file is of format version {version}", help="a newer grewrite can read it")
    _require_shapes(data)
    builder = GraphBuilder()
    builder.nodes(list(map(str, data.get("nodes", ()))))
    builder.edge_list([(str(a), mark, str(b)) for a, mark, b in data["edges"]])
    _add_details(builder, data)
    return builder


def _require_shapes(data: dict[str, Any]) -> None:
    for key, (shape, example) in _SHAPES.items():
        if key in data and not _fits([data[key]], shape):
            raise GrewriteError(f'"{key}" has the wrong form', help=f"it should look like {example}")


def _add_details(builder: GraphBuilder, data: dict[str, Any]) -> None:
    builder.state_kind(data.get("kind", "dag"))
    builder.source, builder.has_numbers = data.get("from", builder.source), data.get("numbers", builder.has_numbers)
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
    for name, row in ((name, row) for name, rows in data.get("facts", {}).items() for row in rows):
        builder.fact(name, list(map(str, row)))
    for name, value in data.get("variances", {}).items():
        builder.variance(name, value)
    for name, position in data.get("positions", {}).items():
        builder.position(name, *position)
    if builder.blocks and sorted(name for block in builder.blocks for name in block) != sorted(map(str, builder.index)):
        raise GrewriteError('"blocks" must hold each node once')
