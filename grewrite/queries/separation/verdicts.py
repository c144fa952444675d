"""Does C separate A from B? It does if `cov` of A + B given C has no edge between them."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from grewrite.base.errors import GrewriteError
from grewrite.engine.asking import Asker, Groups, asker
from grewrite.engine.run import search
from grewrite.engine.walks.probe import APART, OVERLAP, request
from grewrite.graph.batches import SetBatch
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import SINGLE, TRUTH_VALUES, Labels, label_list, mask_error
from grewrite.graph.pairs import Ids, Mask, as_ids
from grewrite.queries import reading, sets
from grewrite.queries.library import EVERY, builtin

Question = tuple[Labels, Labels] | tuple[Labels, Labels, Labels | None]


_S, _C = range(2)  # the parameters of `cov`
_GROUPS = Groups(first=(_S,), second=(_S,), given=(_C,))


def prober(graph: MixedGraph, query: str = "dsep") -> Asker:
    """For the groups A, B and C."""
    if "prober" not in graph.memo:
        graph.memo["prober"] = asker(builtin("cov"), _GROUPS, reading.for_independence(graph, query).edge_table)
    return graph.memo["prober"]


@cache
def _search_for(kind: str) -> str | None:
    name = f"_{kind_named(kind).criterion}_connected"
    return name if name in EVERY else None


def own_search(graph: MixedGraph) -> str | None:
    """The transform of a criterion that is not m-separation, such as `_lwf_connected`."""
    return _search_for(kind) if (kind := graph.details.kind) else None


def separated(graph: MixedGraph, a: Ids, b: Ids, given: Ids) -> bool:
    given = sets.conditioning_set(graph, given)
    if transform := own_search(graph):
        sets.require_disjoint(graph, [a, b], given)
        return not len(sets.searched(graph, transform, a, b, given))
    answer = prober(graph).ask(request(a, b, given))
    if answer == OVERLAP:
        sets.require_disjoint(graph, [a, b], given)
    return answer == APART


def dsep(graph: MixedGraph, a: Labels, b: Labels, given: Labels | None) -> bool:
    """By label. A loop of these on a small graph is all overhead, so the common case avoids every detour."""
    ready = graph.memo.get("prober") or (not own_search(graph) and prober(graph))
    index = graph.node_table.index
    given = label_list(given)
    if ready and type(a) in SINGLE and type(b) in SINGLE and not graph.details.selected:
        try:
            answer = ready.ask(as_ids([1, 1, len(given), index[a], index[b], *map(index.__getitem__, given)]))  # type: ignore[index]
        except (KeyError, TypeError):
            answer = OVERLAP
        if answer != OVERLAP:  # a mistake is reported below
            return answer == APART
    if a is None or b is None:
        raise graph.node_table.unknown(None)
    ids = graph.node_table.ids
    return separated(graph, ids(a), ids(b), ids(given))


def separated_many(graph: MixedGraph, groups: Sequence[SetBatch]) -> Mask:
    """For batches of A, B and C, where C already holds the selected nodes."""
    if transform := own_search(graph):
        for question in range(len(groups[0].starts)):
            sets.require_disjoint(graph, [groups[0].at(question), groups[1].at(question)], groups[2].at(question))
        return search(builtin(transform), graph.edge_table, groups).sizes == 0
    answers = prober(graph).ask_many(groups)
    if len(overlapping := np.flatnonzero(answers == OVERLAP)):
        question = overlapping[0]
        a, b, given = (group.at(question) for group in groups)
        try:
            sets.require_disjoint(graph, [a, b], given)
        except GrewriteError as error:
            raise GrewriteError(f"in the question at index {question}, {error.message}", help=error.help) from None
    return answers == APART


def dsep_many(graph: MixedGraph, questions: Iterable[Question]) -> Mask:
    if not isinstance(questions, Iterable):
        raise GrewriteError(f"`dsep_many` takes a list of questions, not {type(questions).__name__}")
    rows: list[Any] = questions.tolist() if hasattr(questions, "tolist") else list(questions)
    if not set(map(type, rows)) <= {tuple, list} or set(map(len, rows)) - {3}:
        rows = [_triple(row) for row in rows]
    columns = list(zip(*rows, strict=True)) or [(), (), ()]
    if selected := graph.details.selected:
        columns[2] = tuple([*label_list(given), *selected] for given in columns[2])
    return separated_many(graph, [_batch(graph, column) for column in columns])


def _triple(question: Any) -> tuple[Any, ...]:
    if not isinstance(question, tuple | list) or len(question) not in (2, 3):
        raise GrewriteError(f"a question is (a, b) or (a, b, given), not {question!r:.60}")
    return (*question, ())[:3]


def _batch(graph: MixedGraph, column: Sequence[Any]) -> SetBatch:
    types = set(map(type, column))
    if types <= SINGLE:
        return SetBatch.each(graph.node_table.ids(column))
    if not types <= {list, tuple, set, frozenset}:
        column = list(map(label_list, column))
    if TRUTH_VALUES & set(map(type, map(next, map(iter, filter(None, column))))):
        raise mask_error()
    return SetBatch.end_to_end(graph.node_table.ids(list(chain.from_iterable(column))), as_ids(list(map(len, column))))
