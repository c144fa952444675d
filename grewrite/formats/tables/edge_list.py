"""Edge lists: a row for each edge, and for each node that has none."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grewrite.base.cells import cell_for, name_in
from grewrite.base.errors import GrewriteError, GrewriteWarning, code, listed
from grewrite.formats import saved
from grewrite.formats.listing import edge_lines, isolated
from grewrite.formats.registry import Loaded
from grewrite.formats.tables.delimited import Sheet, is_total
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import ARROW, DASHED, LINE, SPELLING, WITH_A_CIRCLE
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import factorised
from grewrite.graph.pairs import Ids, PairList

_TITLES = {
    "from": "from source src parent cause tail start origin predictor fromnode sourcenode node1 v name",
    "to": "to target dst dest destination child effect head end response tonode targetnode node2 w",
    "type": "type edgetype edge kind mark arrow interaction e",
    "relation": "relation",
    "third": "third",
    "detail": "grewritekey",
    "value": "grewritevalue",
    "coefficient": "coefficient coef beta weight estimate",
}
_TYPES_ADVICE = "a column `type` holds `directed`, `bidirected`, `undirected` or an edge such as `o->`"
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


class EdgeList:
    """Every row is an edge, a lone node, a fact or one of our details."""

    def __init__(self, sheet: Sheet, first_row: int, columns: dict[str, int], header: Sequence[str]) -> None:
        self._sheet, self._first_row, self._builder = sheet, first_row, GraphBuilder()
        numbered = bool(sheet.has_row_names(first_row, len(header))) and sheet.is_numbered(first_row)
        width = len(header) + numbered
        cells = sheet.cells(first_row, width)
        every = [cells[position + numbered :: width] for position in range(len(header))]
        columns = self._with_types(columns, header, every)
        self._column = {name: every[position] for name, position in columns.items()}

    def _error(self, message: str, row: int, advice: str | None = None) -> GrewriteError:
        return GrewriteError(message, self._sheet.place_of(self._first_row + row), advice)

    def _with_types(self, columns: dict[str, int], header: Sequence[str], every: list[list[str]]) -> dict[str, int]:
        """A column that holds kinds of edge is the type, whatever its title."""
        taken = {position for name, position in columns.items() if name in ("from", "to", "detail", "value")}
        typed = []
        for position in (position for position in range(len(header)) if position not in taken):
            words = {name_in(cell).lower() for cell in set(every[position])}
            if any(is_mark(word) or word.endswith("directed") for word in words):
                typed.append(position)
            elif _changes_directions(header[position].strip().lower(), words):
                raise self._error(f"the column {code(header[position])} says how edges are directed", -1, _TYPES_ADVICE)
        if len(typed) > 1:
            raise self._error(f"both {listed(header[at] for at in typed)} hold kinds of edge", -1, "take one out")
        if not typed:
            return columns
        return {name: position for name, position in columns.items() if position != typed[0]} | {"type": typed[0]}

    def _ends(self) -> Ids:
        """For each row, its two nodes; or -1 for an empty cell."""
        ends = [""] * (2 * len(self._column["from"]))
        ends[0::2], ends[1::2] = self._column["from"], self._column["to"]
        typed, positions = factorised(ends)
        names = list(map(name_in, typed))
        node = np.full(len(names), -1, np.int32)
        node[np.fromiter(map(bool, names), np.bool_, len(names))] = self._builder.nodes(list(filter(None, names)))
        return node[positions].reshape(-1, 2)

    def _require_no_totals(self, pairs: Ids) -> None:
        if len(pairs) > 1 and is_total(name := self._column["from"][-1]) and not (pairs[:-1] == pairs[-1, 0]).any():
            others = [cells[-1].strip() for title, cells in self._column.items() if title != "from"]
            is_new = pairs[-1, 1] < 0 or not (pairs[:-1] == pairs[-1, 1]).any()
            has_a_sum = any(self._sheet.number(cell) is not None for cell in others)
            if is_new and has_a_sum and (pairs[-1, 1] < 0 or self._sheet.number(self._column["to"][-1]) is not None):
                raise self._error(f"the row {code(name)} looks like totals, not an edge", len(pairs) - 1, "take it out")

    def _marks(self, rows: int) -> tuple[list[str], Ids]:
        kinds, which = factorised(self._column["type"]) if "type" in self._column else ([""], np.zeros(rows, np.int32))
        marks = [_MARKS.get(name_in(kind).lower(), "") for kind in kinds]
        if "" in marks:
            row = int((which == marks.index("")).argmax())
            raise self._error(f"{code(name_in(self._column['type'][row]))} is not a type of edge", row, _TYPES_ADVICE)
        return marks, which

    def _special_rows(self, pairs: Ids, marks: list[str], which: Ids) -> Iterator[int]:
        """Adds the facts, and the edges that have numbers. Gives their rows."""
        column, labels, row = self._column, list(self._builder.index), 0
        try:
            for row, name in enumerate(map(name_in, column.get("relation", ()))):
                if name:
                    self._builder.fact(
                        name, _filled([name_in(column[p][row]) for p in ("from", "to", "third") if p in column])
                    )
                    yield row
            for row, cell in enumerate(column.get("coefficient", ())):
                is_edge = pairs[row].min() >= 0 and not name_in(column["relation"][row] if "relation" in column else "")
                if is_edge and marks[which[row]] in ("->", "<-", "<->") and cell.strip() not in ("", "NA"):
                    value = self._sheet.required_number(cell, self._first_row + row)
                    self._builder.edge(labels[pairs[row, 0]], marks[which[row]], labels[pairs[row, 1]], value)
                    yield row
        except GrewriteError as error:
            raise error.at(self._sheet.place_of(self._first_row + row)) from None

    def _add_details(self) -> None:
        """A list or a mapping has a row for each of its items."""
        details: dict[str, Any] = {}
        row = 0
        try:
            for row in (row for row, key in enumerate(self._column["detail"]) if key.strip()):
                key, value = self._column["detail"][row].strip(), saved.parsed(self._column["value"][row])
                earlier = details.get(key)
                if isinstance(value, list) and isinstance(earlier, list):
                    earlier += value
                elif isinstance(value, dict) and isinstance(earlier, dict):
                    earlier |= value
                else:
                    details[key] = value
            saved.add_further_details(self._builder, details)
        except GrewriteError as error:
            raise error.at(self._sheet.place_of(self._first_row + row)) from None

    def loaded(self, arcs: bool = False) -> Loaded:
        """With `arcs`, two opposite arrows are a line, as bnlearn has it."""
        builder, pairs = self._builder, self._ends()
        self._require_no_totals(pairs)
        (marks, which), is_plain = self._marks(len(pairs)), pairs.min(axis=1) >= 0
        is_plain[list(self._special_rows(pairs, marks, which))] = False
        for number, mark in enumerate(marks):
            chosen = pairs[is_plain & (which == number)]
            if arcs and mark == "->":
                is_mutual = np.isin(PairList(*chosen.T).keys(), PairList(*chosen.T[::-1]).keys())
                builder.edges("--", *chosen[is_mutual].T)
                builder.kind, chosen = "pdag" if is_mutual.any() else None, chosen[~is_mutual]
            builder.edges(mark, *chosen.T)
        if "detail" in self._column and "value" in self._column:
            self._add_details()
        return Loaded(builder, None, list(doubts(self._sheet, builder)))


def _changes_directions(title: str, words: set[str]) -> bool:
    if title in ("arrows", "dir", "direction"):  # as for visNetwork and Graphviz
        return any(re.match(r"from|back|both|none|reverse|to\W+from", word) for word in words)
    all_arrows = {"", "true", "1", "yes"} if title == "directed" else {"", "false", "0", "no"}
    return title.endswith("directed") and not words <= all_arrows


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


def _detail_rows(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in details.items():
        items = (
            [[item] for item in value]
            if isinstance(value, list)
            else [dict([item]) for item in value.items()]
            if isinstance(value, dict)
            else [value]
        )
        yield from ((key, '"' + json.dumps(item).replace('"', '""') + '"') for item in items)


def write(graph: MixedGraph, separator: str) -> Iterator[str]:
    extra = ["coefficient"] if graph.details.coefficients else []
    if graph.facts:
        extra += ["relation", "third"][: 1 + any(len(rows[0]) == 3 for rows in graph.facts.values())]
    if details := saved.details_of(graph, but=("coefficients", "facts")):
        extra += ["grewrite_key", "grewrite_value"]
    names = list(map(cell_for, graph.nodes))

    def row(*cells: str) -> str:
        return separator.join([*cells, *[""] * 7][: 3 + len(extra)]) + "\n"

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
    yield from (row(*[""] * (1 + len(extra)), *cells) for cells in _detail_rows(details))
