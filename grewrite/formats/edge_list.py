"""Edge lists: a row for each edge, and for each node that has none."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from grewrite.base.cells import cell_for, name_in
from grewrite.base.errors import GrewriteError, GrewriteWarning, code
from grewrite.formats.delimited import Sheet
from grewrite.formats.listing import edge_lines, isolated
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import ARROW, DASHED, LINE, SPELLING, WITH_A_CIRCLE
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import factorised

_TITLES = {
    "from": "from source src parent cause tail start origin predictor fromnode sourcenode node1 v name",
    "to": "to target dst dest destination child effect head end response tonode targetnode node2 w",
    "type": "type edgetype edge kind mark arrow interaction e",
    "relation": "relation",
    "third": "third",
    "coefficient": "coefficient coef beta weight estimate",
}
# A cell that began with a dash would be a formula.
_WORDS = dict(enumerate(SPELLING)) | {ARROW: "directed", DASHED: "bidirected", LINE: "undirected"}
_MARKS = {
    **dict.fromkeys(("", "->", "-->", "directed", "arrow"), "->"),
    **dict.fromkeys(("<-", "<--"), "<-"),
    **dict.fromkeys(("<->", "bidirected", "dashed"), "<->"),
    **dict.fromkeys(("--", "---", "undirected", "line"), "--"),
    **{SPELLING[letter].replace("o", circle): SPELLING[letter] for letter in WITH_A_CIRCLE for circle in "o@"},
}


def columns_of(row: Sequence[str]) -> dict[str, int] | None:
    """Where each column is, if the row is an edge list's header."""
    titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
    columns = {}
    for column, names in _TITLES.items():
        if found := [titles.index(name) for name in names.split() if name in titles]:
            columns[column] = found[0]
    return columns if "from" in columns and "to" in columns else None


def is_mark(cell: str) -> bool:
    return re.fullmatch(r"<?-{1,3}>?|[o@]-.|.-[o@]", name_in(cell)) is not None and name_in(cell) != "-"


def read_edges(sheet: Sheet, first_row: int, columns: dict[str, int], width: int) -> GraphBuilder:
    sample = list(islice(sheet.rows(), first_row, first_row + 50))
    numbered = bool(sheet.has_row_names(first_row, width)) and sheet.is_numbered(first_row)
    taken = [position for name, position in columns.items() if name not in ("relation", "third")]
    for position in (position for position in range(width) if position not in taken):
        if any(is_mark(row[position + numbered]) for row in sample if position + numbered < len(row)):
            columns = {"type": position} | {
                name: at for name, at in columns.items() if at != position
            }  # whatever its title
    width += numbered
    cells = sheet.cells(first_row, width)
    column = {name: cells[position + numbered :: width] for name, position in columns.items()}

    ends = [""] * (2 * len(column["from"]))
    ends[0::2], ends[1::2] = column["from"], column["to"]
    typed, positions = factorised(ends)
    names = list(map(name_in, typed))
    builder, filled = GraphBuilder(), np.fromiter(map(bool, names), np.bool_, len(names))
    node = np.full(len(names), -1, np.int32)
    node[filled] = builder.nodes(list(filter(None, names)))
    pairs = node[positions].reshape(-1, 2)
    plain = pairs.min(axis=1) >= 0

    for row, name in enumerate(map(name_in, column.get("relation", ()))):
        if name:
            plain[row], places = (
                False,
                [name_in(column[place][row]) for place in ("from", "to", "third") if place in column],
            )
            try:
                builder.fact(name, _filled(places))
            except GrewriteError as error:
                raise error.at(sheet.place_of(first_row + row)) from None

    kinds, which = factorised(column["type"]) if "type" in column else ([""], np.zeros(len(pairs), np.int32))
    marks = [_MARKS.get(name_in(kind).lower(), "") for kind in kinds]
    if "" in marks:
        row = int((which == marks.index("")).argmax())
        raise _not_a_type(name_in(column["type"][row])).at(sheet.place_of(first_row + row))
    labels = list(builder.index) if "coefficient" in column else []
    for row, cell in enumerate(column.get("coefficient", ())):
        if plain[row] and marks[which[row]] in ("->", "<-", "<->") and cell.strip() not in ("", "NA"):
            plain[row], value = False, sheet.required_number(cell, first_row + row)
            try:
                builder.edge(labels[pairs[row, 0]], marks[which[row]], labels[pairs[row, 1]], value)
            except GrewriteError as error:
                raise error.at(sheet.place_of(first_row + row)) from None
    for number, mark in enumerate(marks):
        builder.edges(mark, *pairs[plain & (which == number)].T)
    return builder


def _filled(places: list[str]) -> list[str]:
    while places and not places[-1]:
        places.pop()
    if "" in places:
        raise GrewriteError("this fact has an empty place before a filled one")
    return places


def doubts(sheet: Sheet, builder: GraphBuilder) -> Iterator[GrewriteWarning]:
    """Names stay as typed, though R and pandas type a missing value in ways that look like names."""
    if "NA" in builder.index and re.search(rf'"{re.escape(sheet.separator)}NA\b', sheet.source.text):
        yield GrewriteWarning(
            "`NA` is read as the name of a node", help="for a node without edges, leave the cell empty"
        )
    if re.search(r"\d\.0\b", sheet.source.text[:100_000]):
        for name in [name for name in builder.index if f"{name}.0" in builder.index][:1]:
            yield GrewriteWarning(f"`{name}` and `{name}.0` are different nodes", help="save both columns as text")
    if "from" in builder.index and "to" in builder.index:
        yield GrewriteWarning("`from` and `to` are read as nodes", help="is the header repeated?")


def _not_a_type(text: str) -> GrewriteError:
    advice = "use `directed`, `bidirected`, `undirected` or an edge such as `o->`; or rename the column"
    return GrewriteError(f"{code(text)} is not a type of edge", help=advice)


def _write(graph: MixedGraph, separator: str) -> Iterator[str]:
    extra = ["coefficient"] if graph.details.coefficients else []
    if graph.facts:
        extra += ["relation", "third"][: 1 + any(len(rows[0]) == 3 for rows in graph.facts.values())]
    names = list(map(cell_for, graph.nodes))

    def row(*cells: str) -> str:
        return separator.join([*cells, *[""] * 5][: 3 + len(extra)]) + "\n"

    yield row("from", "to", "type", *extra)
    yield from edge_lines(
        graph,
        names,
        lambda letter: row("{}", "{}", _WORDS[letter]),
        lambda a, letter, b, value: row(a, b, _WORDS[letter], repr(value)),
    )
    yield "".join(row(names[node]) for node in isolated(graph))
    blanks = [""] * (1 + bool(graph.details.coefficients))
    for name, rows in graph.facts.items():
        for first, second, third, *_ in ([*map(cell_for, labels), "", ""] for labels in rows):
            yield row(first, second, *blanks, cell_for(name), third)


def write_csv(graph: MixedGraph) -> Iterator[str]:
    return _write(graph, ",")


def write_tsv(graph: MixedGraph) -> Iterator[str]:
    return _write(graph, "\t")
