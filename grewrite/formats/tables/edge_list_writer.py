"""A graph as an edge list, with further rows for its lone nodes, its facts and its details."""

import json
from collections.abc import Iterator
from typing import Any

from grewrite.base.cells import cell_for
from grewrite.formats import saved
from grewrite.formats.listing import edge_lines, isolated
from grewrite.formats.tables.delimited import padded
from grewrite.graph.marks import ARROW, DASHED, LINE, SPELLING
from grewrite.graph.mixed import MixedGraph

# In a spreadsheet, a cell that began with a dash would be a formula.
_TYPES = dict(enumerate(SPELLING)) | {ARROW: "directed", DASHED: "bidirected", LINE: "undirected"}


def write(graph: MixedGraph, separator: str) -> Iterator[str]:
    details = saved.details_of(graph, but=("coefficients", "facts"))
    header = _header(graph, has_details=bool(details))
    names = list(map(cell_for, graph.nodes))

    def line(*cells: str) -> str:
        return separator.join(padded(list(cells), len(header))) + "\n"

    def line_by_title(cells: dict[str, str]) -> str:
        return line(*(cells.get(title, "") for title in header))

    yield line(*header)
    yield from edge_lines(
        graph,
        names,
        lambda letter: line("{}", "{}", _TYPES[letter]),
        lambda a, letter, b, value: line(a, b, _TYPES[letter], repr(value)),
    )
    yield "".join(line(names[node]) for node in isolated(graph))
    for relation, facts in graph.facts.items():
        for fact in facts:
            places = dict(zip(("from", "to", "third"), map(cell_for, fact), strict=False))
            yield line_by_title(places | {"relation": cell_for(relation)})
    for key, value in details.items():
        for piece in _pieces(value):
            cell = '"' + json.dumps(piece).replace('"', '""') + '"'
            yield line_by_title({"grewrite_key": key, "grewrite_value": cell})


def _header(graph: MixedGraph, has_details: bool) -> list[str]:
    header = ["from", "to", "type"]
    if graph.details.coefficients:
        header.append("coefficient")
    if graph.facts:
        header.append("relation")
    if any(len(facts[0]) == 3 for facts in graph.facts.values()):
        header.append("third")
    if has_details:
        header += ["grewrite_key", "grewrite_value"]
    return header


def _pieces(detail: Any) -> list[Any]:
    """A list or a mapping has a row for each of its items, since a cell's length is limited."""
    if isinstance(detail, list):
        return [[item] for item in detail]
    if isinstance(detail, dict):
        return [{key: item} for key, item in detail.items()]
    return [detail]
