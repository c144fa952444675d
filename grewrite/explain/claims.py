"""What `verify` can test of a transform. A claim says which cases break it, and writes one out as a script."""

from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from grewrite import closed_forms
from grewrite.base.errors import GrewriteError, code
from grewrite.engine.definitions import signature
from grewrite.engine.transform import Transform
from grewrite.explain.cases import Cases, Results, edge_texts, graph_of, memberships, node_name, results_of
from grewrite.explain.tried import subsets
from grewrite.graph.batches import SetBatch
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW, LETTER, STORED, is_symmetric
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Mask
from grewrite.queries.separation.verdicts import separated_many


class Claim(Protocol):
    transform: Transform

    def text(self, kind: str) -> str:
        """What is claimed of graphs of that kind. Raises an error if nothing can be."""

    def broken(self, cases: Cases) -> Mask: ...

    def script(self, case: Cases) -> list[str]: ...


def _braced(nodes: Mask) -> str:
    return "{" + ", ".join(map(node_name, nodes.nonzero()[0].tolist())) + "}"


def call_text(transform: Transform, case: Cases) -> str:
    sets = list(map(_braced, case.sets[0]))
    asked = len(transform.definition.parameters)
    return " ".join([transform.name, ", ".join(sets[:asked]), *(f"| {given}" for given in sets[asked:])]).strip()


def closed_form_results(name: str, cases: Cases) -> Results:
    identity = np.eye(cases.size, dtype=np.bool_)
    found = closed_forms.graph(name, cases.drafts[:, ARROW].swapaxes(1, 2) | identity, *cases.sets.swapaxes(0, 1))
    edges = np.zeros((cases.count, len(STORED), cases.size, cases.size), np.bool_)
    for spelling, matrix in found.edges.items():
        letter = LETTER[spelling]
        edges[:, letter] = np.triu(matrix, 1) if is_symmetric(letter) else matrix.swapaxes(1, 2) & ~identity
    return Results(found.nodes, edges)


def lone_nodes(transform: Transform, kind: str = "dag") -> Cases:
    """One node, with each choice of sets."""
    choices = memberships(transform)
    return Cases(np.zeros((len(choices), len(STORED), 1, 1), np.bool_), choices[:, :, None], kind)


def _require_comparable(transform: Transform) -> None:
    if transform.linked.makes_nodes or transform.linked.form == "relation":
        what = "makes new nodes" if transform.linked.makes_nodes else "returns a relation"
        raise GrewriteError(f"`verify` compares results on the model's own nodes, and {code(transform.name)} {what}")


class Agreement:
    """The transform gives what another does. For a built-in one, that is its closed form where it has one."""

    def __init__(self, transform: Transform, standard: Transform) -> None:
        _require_comparable(transform)
        _require_comparable(standard)
        shapes = [(len(t.definition.parameters), len(t.definition.given)) for t in (transform, standard)]
        if shapes[0] != shapes[1]:
            raise GrewriteError(
                f"`{signature(transform.definition)}` and `{signature(standard.definition)}` take different sets",
                help="give your transform the same parameters",
            )
        self.transform, self._standard = transform, standard

    def _uses_closed_form(self, kind: str) -> bool:
        return kind == "dag" and self._standard.is_built_in and self._standard.name in closed_forms.NAMES

    def text(self, kind: str) -> str:
        standard = self._standard
        results_of(standard, lone_nodes(standard, kind))  # it may refuse the kind
        if self._uses_closed_form(kind):
            return f"agrees with the closed form of {code(standard.name)}"
        return f"agrees with {'' if standard.is_built_in else 'your own '}{code(standard.name)}"

    def _both(self, cases: Cases) -> tuple[Results, Results]:
        if self._uses_closed_form(cases.kind):
            expected = closed_form_results(self._standard.name, cases)
        else:
            expected = results_of(self._standard, cases)
        return results_of(self.transform, cases), expected

    def broken(self, cases: Cases) -> Mask:
        found, expected = self._both(cases)
        return (found.nodes != expected.nodes).any(axis=1) | (found.edges != expected.edges).any(axis=(1, 2, 3))

    def script(self, case: Cases) -> list[str]:
        found, expected = self._both(case)
        lines = []
        if extra := _only_in(found, expected):
            lines.append(f"# {self.transform.name} wrongly has {extra}")
        if missing := _only_in(expected, found):
            lines.append(f"# {self.transform.name} lacks {missing}")
        return [*lines, f"assert {call_text(self.transform, case)} == {call_text(self._standard, case)}"]


def _only_in(one: Results, other: Results) -> str:
    """For one case."""
    nodes = [f"the node {node_name(node)}" for node in np.flatnonzero(one.nodes & ~other.nodes).tolist()]
    return ", ".join([*nodes, *edge_texts((one.edges & ~other.edges)[0])])


class _Statements(NamedTuple):
    """Whether two nodes of some case are separated, for many such questions."""

    case: np.ndarray  # [statement]
    ends: np.ndarray  # [statement, side]
    given: Mask  # [statement, node]

    def hold_in(self, graph: MixedGraph) -> Mask:
        """The graph has the cases side by side."""
        offsets = (self.case * self.given.shape[1]).astype(np.int32)
        statement, node = self.given.nonzero()
        counts = self.given.sum(axis=1, dtype=np.int32)
        members = SetBatch.end_to_end((offsets[statement] + node).astype(np.int32), counts)
        return separated_many(graph, [*(SetBatch.each(offsets + end) for end in self.ends.T), members])


def _statements_among(nodes: Mask) -> _Statements:
    """In each case, each pair of its nodes given each subset of the others."""
    size = nodes.shape[1]
    pairs = np.array(list(combinations(range(size), 2)), np.int32).reshape(-1, 2)
    ends = pairs.repeat(1 << size, axis=0)
    given = np.tile(subsets(size).astype(np.bool_), (len(pairs), 1))
    apart = ~np.take_along_axis(given, ends, axis=1).any(axis=1)
    ends, given = ends[apart], given[apart]
    bits = 1 << np.arange(size)  # a set of nodes as one number
    mentioned = (given @ bits) | bits[ends].sum(axis=1)
    absent = ~(nodes @ bits)
    case, statement = ((mentioned & absent[:, None]) == 0).nonzero()
    return _Statements(case, ends[statement], given[statement])


class _Verdicts(NamedTuple):
    of_model: _Statements
    of_result: _Statements  # the same, without the given nodes that the result does not have
    in_model: Mask
    in_result: Mask
    lost: Mask  # [case, node]: asked for, but not in the result


class Preservation:
    """Among the nodes asked for, the result has exactly the model's independencies given C."""

    def __init__(self, transform: Transform) -> None:
        _require_comparable(transform)
        self.transform = transform
        kind = next(iter(transform.kinds), "derived")
        criterion = kind_named(kind).criterion
        if criterion == "none" or transform.program.result_set is not None:
            raise GrewriteError(f"separation cannot be read from what {code(transform.name)} returns")
        self._reading = "ribbonless" if criterion == "m" else kind  # m-separation, with no checks
        self._kept_alone: Mask | None = None  # the choices of sets with which a lone node is kept
        if len(transform.definition.parameters) > 1:
            self._kept_alone = memberships(transform)[results_of(transform, lone_nodes(transform)).nodes[:, 0]]
            if not len(self._kept_alone):
                raise GrewriteError(f"{code(transform.name)} returns no nodes, so there is nothing to preserve")

    def text(self, kind: str) -> str:
        return "preserves independence"

    def _asked(self, cases: Cases) -> Mask:
        """Those of the one set, or all. With several sets, those that would be kept if they stood alone."""
        definition = self.transform.definition
        if self._kept_alone is not None:
            asked = (cases.sets[:, None] == self._kept_alone[:, :, None]).all(axis=2).any(axis=1)
        else:
            asked = cases.sets[:, : len(definition.parameters)].all(axis=1)
        return asked & ~cases.sets[:, -1] if definition.given else asked

    def _verdicts(self, cases: Cases) -> _Verdicts:
        found = results_of(self.transform, cases)
        asked = self._asked(cases)
        of_model = _statements_among(asked & found.nodes)
        if self.transform.definition.given:
            of_model = of_model._replace(given=of_model.given | cases.sets[of_model.case, -1])
        of_result = of_model._replace(given=of_model.given & found.nodes[of_model.case])
        in_model = of_model.hold_in(cases.model)
        in_result = of_result.hold_in(graph_of(cases.nodes, found.edges, self._reading_for(cases)))
        return _Verdicts(of_model, of_result, in_model, in_result, lost=asked & ~found.nodes)

    def _reading_for(self, cases: Cases) -> str:
        """A result that claims no kind is read as its model is, where that has a criterion of its own."""
        is_like_the_model = not self.transform.kinds and kind_named(cases.kind).criterion != "m"
        return cases.kind if is_like_the_model else self._reading

    def broken(self, cases: Cases) -> Mask:
        verdicts = self._verdicts(cases)
        differs = verdicts.in_model != verdicts.in_result
        differing = np.bincount(verdicts.of_model.case[differs], minlength=cases.count)
        return (differing > 0) | verdicts.lost.any(axis=1)

    def script(self, case: Cases) -> list[str]:
        verdicts = self._verdicts(case)
        if verdicts.lost.any():
            expected = _braced(verdicts.lost[0] | results_of(self.transform, case).nodes[0])
            return [
                f"let result = {call_text(self.transform, case)}",
                "use result",
                f"assert show all == {expected}    # fails: the result lacks {_braced(verdicts.lost[0])}",
            ]
        at = int((verdicts.in_model != verdicts.in_result).argmax())
        verb = "assert" if verdicts.in_model[at] else "assert not"
        question = f"{verb} dsep {', '.join(map(node_name, verdicts.of_model.ends[at]))}"
        return [
            f"{question} | {_braced(verdicts.of_model.given[at])}",
            f"let result = {call_text(self.transform, case)}",
            f"use result as {self._reading_for(case)}",
            f"{question} | {_braced(verdicts.of_result.given[at])}    # fails",
        ]
