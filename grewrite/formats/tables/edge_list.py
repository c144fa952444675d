"""Edge lists: a row for each edge, and for each node that has none."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grewrite.base.cells import name_in
from grewrite.base.errors import GrewriteError, GrewriteWarning, Span, code, listed
from grewrite.formats import saved
from grewrite.formats.registry import Loaded
from grewrite.formats.tables.delimited import Sheet, is_total, trimmed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import SPELLING, WITH_A_CIRCLE
from grewrite.graph.nodes import factorised
from grewrite.graph.pairs import Ids, PairList

Columns = dict[str, int]  # the position of each column that we know, by its key in _TITLES

# What each column may be called, the likeliest first.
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
_MARKS = {
    **dict.fromkeys(("", "->", "-->", "directed", "arrow"), "->"),
    **dict.fromkeys(("<-", "<--"), "<-"),
    **dict.fromkeys(("<->", "bidirected", "dashed"), "<->"),
    **dict.fromkeys(("--", "---", "undirected", "line"), "--"),
    **{SPELLING[letter].replace("o", circle): SPELLING[letter] for letter in WITH_A_CIRCLE for circle in "o@"},
}
_WITH_COEFFICIENTS = ("->", "<-", "<->")
_HEADER = -1  # as the number of a row
_NO_NODE = -1
_SEARCHED = 100_000  # characters, for a sign that whole numbers were saved as `2.0`


def columns_of(row: Sequence[str]) -> Columns:
    """Empty, unless the row is an edge list's header."""
    titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
    columns = {}
    for column, names in _TITLES.items():
        if found := [titles.index(name) for name in names.split() if name in titles]:
            columns[column] = found[0]
    return columns if "from" in columns and "to" in columns else {}


def is_mark(cell: str) -> bool:
    return re.fullmatch(r"<?-{1,3}>?|[o@]-.|.-[o@]", name_in(cell)) is not None and name_in(cell) != "-"


class EdgeList:
    """Every row is an edge, a lone node, a fact or one of our details."""

    def __init__(self, sheet: Sheet, first_row: int, columns: Columns, header: Sequence[str]) -> None:
        self._sheet = sheet
        self._first_row = first_row
        self._builder = GraphBuilder()
        has_row_numbers = sheet.has_row_names(first_row, len(header)) and sheet.is_numbered(first_row)
        margin = 1 if has_row_numbers else 0
        width = margin + len(header)
        cells = sheet.cells(first_row, width)
        by_position = [cells[position::width] for position in range(margin, width)]
        columns = self._with_types(columns, header, by_position)
        self._column = {name: by_position[position] for name, position in columns.items()}

    def loaded(self, arcs: bool = False) -> Loaded:
        """With `arcs`, two opposite arrows are a line, as bnlearn has it."""
        pairs = self._ends()
        if self._ends_in_totals(pairs):
            message = f"the row {code(self._column['from'][-1])} looks like totals, not an edge"
            raise GrewriteError(message, self._place(len(pairs) - 1), "take it out")
        marks, mark_of = self._marks(len(pairs))
        is_left = pairs.min(axis=1) != _NO_NODE  # the edges that are still to be added
        is_left[self._add_facts()] = False
        if "coefficient" in self._column:
            is_left[self._add_numbered_edges(is_left, pairs, marks, mark_of)] = False
        for number, mark in enumerate(marks):
            chosen = pairs[is_left & (mark_of == number)]
            if arcs and mark == "->":
                self._add_arcs(chosen)
            else:
                self._builder.edges(mark, *chosen.T)
        if "detail" in self._column and "value" in self._column:
            self._add_details()
        return Loaded(self._builder, None, list(self._doubts()))

    def _place(self, row: int) -> Span:
        return self._sheet.place_of(self._first_row + row)

    def _with_types(self, columns: Columns, header: Sequence[str], by_position: list[list[str]]) -> Columns:
        """A column that holds kinds of edge is the type, whatever its title."""
        taken = {position for name, position in columns.items() if name in ("from", "to", "detail", "value")}
        typed = []
        for position, title in enumerate(header):
            if position in taken:
                continue
            words = {name_in(cell).lower() for cell in set(by_position[position])}
            if any(is_mark(word) or word.endswith("directed") for word in words):
                typed.append(position)
            elif _changes_directions(title.strip().lower(), words):
                message = f"the column {code(title)} says how edges are directed"
                raise GrewriteError(message, self._place(_HEADER), _TYPES_ADVICE)
        if len(typed) > 1:
            message = f"both {listed(header[position] for position in typed)} hold kinds of edge"
            raise GrewriteError(message, self._place(_HEADER), "take one out")
        if not typed:
            return columns
        return {name: position for name, position in columns.items() if position != typed[0]} | {"type": typed[0]}

    def _ends(self) -> Ids:
        """Adds the nodes, and gives the two of each row."""
        cells = [""] * (2 * len(self._column["from"]))
        cells[0::2], cells[1::2] = self._column["from"], self._column["to"]
        distinct, positions = factorised(cells)
        names = list(map(name_in, distinct))
        is_filled = np.fromiter(map(bool, names), np.bool_, len(names))
        nodes = np.full(len(names), _NO_NODE, np.int32)
        nodes[is_filled] = self._builder.nodes(list(filter(None, names)))
        return nodes[positions].reshape(-1, 2)

    def _ends_in_totals(self, pairs: Ids) -> bool:
        """Whether the last row is such as `Total,,12`, and `Total` no node of the rows above."""
        if len(pairs) < 2 or not is_total(self._column["from"][-1]):
            return False
        above, (first, second) = pairs[:-1], pairs[-1]
        holds_number = {name: self._sheet.is_number(cells[-1].strip()) for name, cells in self._column.items()}
        has_no_target = second == _NO_NODE or (holds_number["to"] and second not in above)
        return first not in above and has_no_target and any(holds_number.values())

    def _marks(self, rows: int) -> tuple[list[str], Ids]:
        """The distinct marks, and for each row the number of its own."""
        if "type" not in self._column:
            return ["->"], np.zeros(rows, np.int32)
        cells, cell_of = factorised(self._column["type"])
        spelled = [_MARKS.get(name_in(cell).lower(), "") for cell in cells]
        if "" in spelled:
            row = int((cell_of == spelled.index("")).argmax())
            message = f"{code(name_in(self._column['type'][row]))} is not a type of edge"
            raise GrewriteError(message, self._place(row), _TYPES_ADVICE)
        marks, mark_of_cell = factorised(spelled)  # `directed` and `->` are one
        return marks, mark_of_cell[cell_of]

    def _add_facts(self) -> list[int]:
        """Gives their rows."""
        relations = list(map(name_in, self._column.get("relation", ())))
        columns = [self._column[name] for name in ("from", "to", "third") if name in self._column]
        rows = [row for row, relation in enumerate(relations) if relation]
        for row in rows:
            places = trimmed([name_in(cells[row]) for cells in columns])
            if "" in places:
                raise GrewriteError("this fact has an empty place before a filled one", self._place(row))
            try:
                self._builder.fact(relations[row], places)
            except GrewriteError as error:
                raise error.at(self._place(row)) from None
        return rows

    def _add_numbered_edges(self, is_edge: NDArray[np.bool_], pairs: Ids, marks: list[str], mark_of: Ids) -> list[int]:
        """Those that have a coefficient. Gives their rows."""
        cells, labels = self._column["coefficient"], list(self._builder.index)
        may_have_one = is_edge & np.isin(marks, _WITH_COEFFICIENTS)[mark_of]
        rows = [row for row in np.flatnonzero(may_have_one).tolist() if cells[row].strip() not in ("", "NA")]
        for row in rows:
            if (value := self._sheet.number(cells[row])) is None:
                raise self._sheet.not_a_number(cells[row], self._first_row + row)
            try:
                self._builder.edge(labels[pairs[row, 0]], marks[mark_of[row]], labels[pairs[row, 1]], value)
            except GrewriteError as error:
                raise error.at(self._place(row)) from None
        return rows

    def _add_arcs(self, pairs: Ids) -> None:
        tails, heads = pairs.T
        is_mutual = np.isin(PairList(tails, heads).keys(), PairList(heads, tails).keys())
        self._builder.edges("--", *pairs[is_mutual].T)
        self._builder.edges("->", *pairs[~is_mutual].T)
        if is_mutual.any():
            self._builder.kind = "pdag"

    def _add_details(self) -> None:
        """A list or a mapping has a row for each of its items."""
        keys = {row: cell.strip() for row, cell in enumerate(self._column["detail"]) if cell.strip()}
        details: dict[str, Any] = {}
        row = 0
        try:
            for row, key in keys.items():
                value, earlier = saved.parsed(self._column["value"][row]), details.get(key)
                if isinstance(value, list) and isinstance(earlier, list):
                    earlier += value
                elif isinstance(value, dict) and isinstance(earlier, dict):
                    earlier |= value
                else:
                    details[key] = value
            saved.add_further_details(self._builder, details)
        except GrewriteError as error:
            raise error.at(self._place(row)) from None

    def _doubts(self) -> Iterator[GrewriteWarning]:
        """Names stay as typed, though R and pandas type a missing value in ways that look like names."""
        names, text = self._builder.index, self._sheet.source.text
        if "NA" in names and re.search(rf'"{re.escape(self._sheet.separator)}NA\b', text):
            advice = "for a node without edges, leave the cell empty"
            yield GrewriteWarning("`NA` is read as the name of a node", help=advice)
        may_have_twins = re.search(r"\d\.0\b", text[:_SEARCHED])
        if may_have_twins and (twin := next((name for name in names if f"{name}.0" in names), None)):
            yield GrewriteWarning(f"`{twin}` and `{twin}.0` are different nodes", help="save both columns as text")
        if "from" in names and "to" in names:
            yield GrewriteWarning("`from` and `to` are read as nodes", help="is the header repeated?")


def _changes_directions(title: str, words: set[str]) -> bool:
    if title in ("arrows", "dir", "direction"):  # as for visNetwork and Graphviz
        return any(re.match(r"from|back|both|none|reverse|to\W+from", word) for word in words)
    all_arrows = {"", "true", "1", "yes"} if title == "directed" else {"", "false", "0", "no"}
    return title.endswith("directed") and not words <= all_arrows
