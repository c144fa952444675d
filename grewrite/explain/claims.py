"""What `verify` can test of a transform. A claim says which cases break it, and writes one out as a script."""

from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from grewrite import closed_forms
from grewrite.base.errors import GrewriteError, code
from grewrite.engine.definitions import signature
from grewrite.engine.transform import Transform
from grewrite.explain.cases import Cases, Results, memberships, node_name, results_of
from grewrite.explain.tried import side_by_side
from grewrite.graph.batches import SetBatch
from grewrite.graph.kinds import UNSTATED, kind_named
from grewrite.graph.marks import ARROW, LETTER, SPELLING, STORED, is_symmetric
from grewrite.graph.mixed import Details, MixedGraph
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
    sets, asked = list(map(_braced, case.sets[0])), len(transform.definition.parameters)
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
        self._closed = standard.is_built_in and standard.name in closed_forms.NAMES

    def text(self, kind: str) -> str:
        standard = self._standard
        results_of(standard, lone_nodes(standard, kind))  # it may refuse the kind
        which = "the closed form of " if self._closed and kind == "dag" else "" if standard.is_built_in else "your own "
        return f"agrees with {which}{code(standard.name)}"

    def _both(self, cases: Cases) -> tuple[Results, Results]:
        name = self._standard.name
        expected = (
            closed_form_results(name, cases)
            if self._closed and cases.kind == "dag"
            else results_of(self._standard, cases)
        )
        return results_of(self.transform, cases), expected

    def broken(self, cases: Cases) -> Mask:
        found, expected = self._both(cases)
        return (found.nodes != expected.nodes).any(axis=1) | (found.edges != expected.edges).any(axis=(1, 2, 3))

    def script(self, case: Cases) -> list[str]:
        lines, both = [], self._both(case)
        for (mine, theirs), verb in zip((both, both[::-1]), ("wrongly has", "lacks"), strict=True):
            parts = [f"the node {node_name(node)}" for node in (mine.nodes & ~theirs.nodes)[0].nonzero()[0]]
            edges = np.argwhere((mine.edges & ~theirs.edges)[0])
            parts += [f"{node_name(a)} {SPELLING[letter]} {node_name(b)}" for letter, a, b in edges]
            lines += [f"# {self.transform.name} {verb} {', '.join(parts)}"] if parts else []
        return [*lines, f"assert {call_text(self.transform, case)} == {call_text(self._standard, case)}"]


class _Verdicts(NamedTuple):
    case: np.ndarray
    ends: np.ndarray
    given: Mask  # in the model
    kept: Mask
    in_model: Mask
    in_result: Mask
    lost: Mask  # [case, node]


class Preservation:
    """Among the nodes asked for, the result has exactly the model's independencies given C."""

    def text(self, kind: str) -> str:
        return "preserves independence"

    def __init__(self, transform: Transform) -> None:
        _require_comparable(transform)
        self.transform = transform
        kind = next(iter(transform.kinds), "derived")
        criterion = kind_named(kind).criterion
        if criterion == "none" or transform.program.result_set is not None:
            raise GrewriteError(f"separation cannot be read from what {code(transform.name)} returns")
        self._reading = "ribbonless" if criterion == "m" else kind  # m-separation, with no checks
        self._kept_alone: Mask | None = None
        if len(transform.definition.parameters) > 1:
            self._kept_alone = memberships(transform)[results_of(transform, lone_nodes(transform)).nodes[:, 0]]
            if not len(self._kept_alone):
                raise GrewriteError(f"{code(transform.name)} returns no nodes, so there is nothing to preserve")

    def _asked(self, cases: Cases) -> Mask:
        """Those of the one set, or all. With several sets, those that would be kept if they stood alone."""
        definition = self.transform.definition
        if self._kept_alone is not None:
            asked = (cases.sets[:, None] == self._kept_alone[:, :, None]).all(axis=2).any(axis=1)
        else:
            asked = cases.sets[:, : len(definition.parameters)].all(axis=1)
        return asked & ~cases.sets[:, -1] if definition.given else asked

    def _statements(self, size: int) -> tuple[np.ndarray, Mask]:
        pairs = np.array(list(combinations(range(size), 2)), np.int32).reshape(-1, 2)
        ends, subsets = pairs.repeat(1 << size, axis=0), np.tile(np.arange(1 << size), len(pairs))
        given = (subsets[:, None] >> np.arange(size) & 1).astype(np.bool_)
        apart = ~np.take_along_axis(given, ends, axis=1).any(axis=1)
        return ends[apart], given[apart]

    def _verdicts(self, cases: Cases) -> _Verdicts:
        definition, size, found = self.transform.definition, cases.size, results_of(self.transform, cases)
        conditioned = cases.sets[:, -1] if definition.given else np.zeros_like(found.nodes)
        wanted = self._asked(cases)
        asked = wanted & found.nodes
        ends, given = self._statements(size)
        weights = 1 << np.arange(size)
        used = given @ weights | weights[ends].sum(axis=1)
        case, statement = (used & ~(asked @ weights)[:, None] == 0).nonzero()
        ends, given = ends[statement], given[statement] | conditioned[case]
        offsets = (case * size).astype(np.int32)

        def separated(edges: Mask, kind: str | None, given: Mask) -> Mask:
            graph = MixedGraph(cases.nodes, side_by_side(edges), Details(kind))
            owner, node = given.nonzero()
            members = SetBatch.end_to_end((offsets[owner] + node).astype(np.int32), given.sum(axis=1, dtype=np.int32))
            return separated_many(graph, [*(SetBatch.each(offsets + end) for end in ends.T), members])

        kept = given & found.nodes[case]
        return _Verdicts(
            case,
            ends,
            given,
            kept,
            separated(cases.edges, None if cases.kind in UNSTATED else cases.kind, given),
            separated(found.edges, self._reading_for(cases), kept),
            wanted & ~found.nodes,
        )

    def _reading_for(self, cases: Cases) -> str:
        """A result that claims no kind is read as its model is, where that has a criterion of its own."""
        is_like_the_model = not self.transform.kinds and kind_named(cases.kind).criterion != "m"
        return cases.kind if is_like_the_model else self._reading

    def broken(self, cases: Cases) -> Mask:
        verdicts = self._verdicts(cases)
        differing = np.bincount(verdicts.case[verdicts.in_model != verdicts.in_result], minlength=cases.count)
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
        question = (
            f"assert {'' if verdicts.in_model[at] else 'not '}dsep {', '.join(map(node_name, verdicts.ends[at]))}"
        )
        return [
            f"{question} | {_braced(verdicts.given[at])}",
            f"let result = {call_text(self.transform, case)}",
            f"use result as {self._reading_for(case)}",
            f"{question} | {_braced(verdicts.kept[at])}    # fails",
        ]
