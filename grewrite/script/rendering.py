"""Answers as text for a person, as JSON, and as files. All of it streams."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from grewrite.base.errors import GrewriteError, code
from grewrite.base.text import clipped, counted, printable, quoted, spelled
from grewrite.formats import registry as formats
from grewrite.formats.listing import edge_lines, spelled_in
from grewrite.formats.pictures.graphviz import PICTURES
from grewrite.formats.tables import records
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import SPELLING
from grewrite.graph.mixed import MixedGraph, edge_text
from grewrite.graph.results import NodeSet, Report, fact_line, names_text, set_text
from grewrite.queries import meaning
from grewrite.script.answers import Answer, set_words

_MOST_NODES_SPELLED_OUT = 20  # above this, the rule for missing edges stands alone: a list would be quadratic
_TERMINAL_LINES = 200
_TERMINAL_LINE_LENGTH = 2000
_LINES_IN_A_PIECE = 1000  # each piece is one write
_SHORTENED = 'shortened for the terminal; for all of it, pipe the output or add > "result.txt"'


def graph_text(graph: MixedGraph, most_edges: int | None = None) -> Iterator[str]:
    names = list(map(spelled, graph.nodes))
    yield from _heading(graph, names)
    yield from _edges(graph, names, most_edges)
    yield from _details(graph, most_facts=most_edges)
    yield from _meaning(graph)


def _heading(graph: MixedGraph, names: list[str]) -> Iterator[str]:
    details = graph.details
    yield f"{kind_named(graph.kind).title} on {', '.join(names) or 'no nodes'}\n"
    if graph.given:
        selected = [label for label in graph.given if graph.origin and label in graph.origin.model.details.selected]
        note = f" (selected: {names_text(selected)})" if selected else ""
        yield f"given {names_text(graph.given)}{note}\n"
    if details.blocks and details.kind:
        yield f"blocks, past first: {', '.join(map(set_text, details.blocks))}\n"


def _edges(graph: MixedGraph, names: list[str], most_edges: int | None) -> Iterator[str]:
    pieces = edge_lines(
        graph,
        names,
        spelled_in("  {} ~ {}\n"),
        lambda a, letter, b, value: f"  {a} {SPELLING[letter]} {b}  ({value:.6g})\n",
    )
    if most_edges and graph.edge_count > most_edges:
        yield from islice((line for piece in pieces for line in piece.splitlines(keepends=True)), most_edges)
        yield f"  ... and {counted(graph.edge_count - most_edges, 'more edge')}, {_SHORTENED}\n"
    else:
        yield from pieces if graph.edge_count else ["  no edges\n"]


def _details(graph: MixedGraph, most_facts: int | None) -> Iterator[str]:
    details = graph.details
    for role, labels in graph.roles.items():
        yield f"{role} {names_text(labels)}\n"
    if details.fixed:
        yield f"fixed {', '.join(f'{edge_text(edge)} at {value:.6g}' for edge, value in details.fixed.items())}\n"
    yield from (f"equal {', '.join(map(edge_text, tie))}\n" for tie in details.equal)
    yield from (f"fixed by {quoted(text)}\n" for text in details.constraints)
    facts = (f"fact {fact_line(name, row)}\n" for name, rows in details.facts.items() for row in rows)
    yield from islice(facts, most_facts)
    if next(facts, None):
        yield f"... and more facts, {_SHORTENED}\n"


def _meaning(graph: MixedGraph) -> Iterator[str]:
    if not (rule := meaning.missing_edge_rule(graph)):
        return
    if len(graph.nodes) > _MOST_NODES_SPELLED_OUT or not meaning.has_statements(graph):
        yield f"{rule}\n"
    elif statements := list(meaning.statements(graph)):
        yield f"{rule}:\n" + "".join(f"  {statement}\n" for statement in statements)
    else:
        yield "no independence is implied\n"


def _lines(answer: Answer) -> Iterable[str]:
    value = answer.value
    if answer.text is not None:
        return answer.text
    if isinstance(value, Report):
        return value.lines()
    if isinstance(value, bool):
        return [f"{str(value).lower()}: {answer.caption}".removesuffix(": ")]
    words = "none, there is no such set" if value is None else set_words(value)
    return [f"{answer.caption}: {words}" if answer.caption else words]


def _notes(answer: Answer) -> Iterator[str]:
    return (f"({printable(note)})\n" for note in answer.notes)


def text(answer: Answer) -> Iterator[str]:
    if isinstance(answer.value, MixedGraph):
        yield from graph_text(answer.value)
    else:
        lines = iter(_lines(answer))
        while batch := list(islice(lines, _LINES_IN_A_PIECE)):
            yield "\n".join(batch) + "\n"
    yield from _notes(answer)


def terminal_text(answer: Answer) -> Iterator[str]:
    if isinstance(answer.value, MixedGraph):  # which says itself what it leaves out
        shown = [line for piece in graph_text(answer.value, _TERMINAL_LINES // 2) for line in piece.splitlines()]
        has_more = False
    else:
        lines = iter(_lines(answer))
        shown = list(islice(lines, _TERMINAL_LINES))
        has_more = next(lines, None) is not None
    yield from (clipped(line, _TERMINAL_LINE_LENGTH) + "\n" for line in shown)
    if has_more or any(len(line) > _TERMINAL_LINE_LENGTH for line in shown):
        yield f"... {_SHORTENED}\n"
    yield from _notes(answer)


def json_line(answer: Answer) -> Iterator[str]:
    from grewrite.formats import json_stream, saved

    value = answer.value
    if isinstance(value, MixedGraph):
        data = saved.graph_data(value)
    elif isinstance(value, Report):
        data = value.streamed_data()
    else:
        data = {"value": list(map(str, value)) if isinstance(value, NodeSet) else value}
    if answer.notes:
        data = {**data, "notes": [*data.get("notes", ()), *answer.notes]}
    yield from json_stream.encoded({"query": answer.statement, **data, **(answer.extra or {})})
    yield "\n"


def in_format(answer: Answer, format: str) -> Iterable[Any]:
    """For a file, or for `--format`."""
    value = answer.value
    if format == "text":
        return text(answer)
    if isinstance(value, MixedGraph):
        return formats.written(value, "tikz" if format == "latex" else format)
    if format == "json":
        return json_line(answer)
    if format in PICTURES and answer.drawing:
        from grewrite.formats.pictures.drawing import write_picture

        return write_picture(answer.drawing.model, format, answer.drawing)
    if format in PICTURES and hasattr(value, "picture"):
        return [value.picture(format).decode() if format == "svg" else value.picture(format)]
    if format in ("csv", "tsv") and hasattr(value, "table"):
        return value.table("," if format == "csv" else "\t")
    format = "latex" if format == "tikz" else format
    if format == "latex" and hasattr(value, "latex"):
        return [value.latex() + "\n"]
    if format in records.TABLES and (rows := _records(value)) is not None:
        columns = list(rows[0]) if rows else getattr(value, "columns", ())
        return records.written(columns, rows, format)
    raise GrewriteError(
        f"the result of {code(printable(answer.statement))} cannot be written as {code(format)}",
        help="any result can be text (.txt) or JSON; a listing or a table can also be CSV, Markdown or LaTeX",
    )


def _records(value: Any) -> list[dict[str, Any]] | None:
    if isinstance(value, NodeSet):
        return [{"value": str(label)} for label in value]
    return value.records() if hasattr(value, "records") else None
