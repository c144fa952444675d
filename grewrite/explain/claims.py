"""What `verify` can test of a transform. A claim says which cases break it, and writes one out as a script."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from grewrite import closed_forms
from grewrite.base.errors import GrewriteError, code
from grewrite.engine.check import signature
from grewrite.engine.transform import Transform
from grewrite.explain.cases import Cases, Results, results_of, side_by_side
from grewrite.graph.batches import SetBatch
from grewrite.graph.edges import ARROW, DASHED, EDGE_KINDS, LINE, MARKS
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import Details, MixedGraph
from grewrite.graph.nodes import Nodes
from grewrite.graph.pairs import Mask
from grewrite.queries.separation import separated_many


class Claim(Protocol):
    transform: Transform
    text: str

    def broken(self, cases: Cases) -> Mask: ...

    def script(self, case: Cases) -> list[str]: ...


def node_name(node: int) -> str:
    return f"v{node + 1}"


def _braced(nodes: Mask) -> str:
    return "{" + ", ".join(map(node_name, nodes.nonzero()[0].tolist())) + "}"


def call_text(transform: Transform, case: Cases) -> str:
    sets, asked = list(map(_braced, case.sets[0])), len(transform.definition.parameters)
    return " ".join([transform.name, ", ".join(sets[:asked]), *(f"| {given}" for given in sets[asked:])]).strip()


def _ancestral(E: Mask, S: Mask) -> Mask:
    return closed_forms.moral(E, S).diagonal(axis1=1, axis2=2)


# From the edge matrices and the sets: the nodes, and an edge matrix for each kind of edge.
_CLOSED_FORMS: dict[str, Callable[..., tuple[Mask, dict[int, Mask]]]] = {
    "cov": lambda E, S, C: (S, {DASHED: closed_forms.cov(E, S, C)}),
    "con": lambda E, S, C: (S, {LINE: closed_forms.con(E, S, C)}),
    "reg": lambda E, S, C: (S | C, {ARROW: closed_forms.reg(E, S, C)}),
    "blockcon": lambda E, S, C: (S | C, {ARROW: closed_forms.blockcon(E, S, C)}),
    "ancestor": lambda E, Q: (np.ones_like(Q), {ARROW: closed_forms.ancestor(E, Q)}),
    "moral": lambda E, S: (_ancestral(E, S), {LINE: closed_forms.moral(E, S)}),
    "summary": lambda E, S, C: (S, dict(enumerate(closed_forms.summary(E, S, C)))),
}


def closed_form_results(name: str, cases: Cases) -> Results:
    identity = np.eye(cases.size, dtype=np.bool_)
    nodes, matrices = _CLOSED_FORMS[name](cases.arrows.swapaxes(1, 2) | identity, *cases.sets.swapaxes(0, 1))
    edges = np.zeros((cases.count, len(EDGE_KINDS), cases.size, cases.size), np.bool_)
    for kind, matrix in matrices.items():
        edges[:, kind] = matrix.swapaxes(1, 2) & ~identity if kind == ARROW else np.triu(matrix, 1)
    return Results(nodes, edges)


class Agreement:
    """The transform gives what another does. For a built-in one, that is its closed form where it has one."""

    def __init__(self, transform: Transform, standard: Transform) -> None:
        shapes = [(len(t.definition.parameters), len(t.definition.given)) for t in (transform, standard)]
        if shapes[0] != shapes[1]:
            raise GrewriteError(
                f"`{signature(transform.definition)}` and `{signature(standard.definition)}` take different sets",
                help="give your transform the same parameters",
            )
        self.transform, self._standard = transform, standard
        self._closed = standard.name in _CLOSED_FORMS
        self.text = f"agrees with {'the closed form of ' * self._closed}{code(standard.name)}"

    def _both(self, cases: Cases) -> tuple[Results, Results]:
        name = self._standard.name
        expected = closed_form_results(name, cases) if self._closed else results_of(self._standard, cases)
        return results_of(self.transform, cases), expected

    def broken(self, cases: Cases) -> Mask:
        found, expected = self._both(cases)
        return (found.nodes != expected.nodes).any(axis=1) | (found.edges != expected.edges).any(axis=(1, 2, 3))

    def script(self, case: Cases) -> list[str]:
        lines, both = [], self._both(case)
        for (mine, theirs), verb in zip((both, both[::-1]), ("wrongly has", "lacks"), strict=True):
            parts = [f"the node {node_name(node)}" for node in (mine.nodes & ~theirs.nodes)[0].nonzero()[0]]
            edges = np.argwhere((mine.edges & ~theirs.edges)[0])
            parts += [f"{node_name(a)} {MARKS[kind]} {node_name(b)}" for kind, a, b in edges]
            lines += [f"# {self.transform.name} {verb} {', '.join(parts)}"] if parts else []
        return [*lines, f"assert {call_text(self.transform, case)} == {call_text(self._standard, case)}"]


class _Verdicts(NamedTuple):
    case: np.ndarray
    ends: np.ndarray
    given: Mask  # in the model
    kept: Mask
    in_model: Mask
    in_result: Mask


class Preservation:
    """Among the nodes asked for, the result has exactly the DAG's independencies given C."""

    text = "preserves independence"

    def __init__(self, transform: Transform) -> None:
        self.transform = transform
        criterion = kind_named(transform.kind or "mixed").criterion
        if criterion == "none" or transform.program.result_set is not None:
            raise GrewriteError(f"separation cannot be read from what {code(transform.name)} returns")
        self._reading = "ribbonless" if criterion == "m" else transform.kind  # m-separation, with no checks

    def _statements(self, size: int) -> tuple[np.ndarray, Mask]:
        pairs = np.array(list(combinations(range(size), 2)), np.int32).reshape(-1, 2)
        ends, subsets = pairs.repeat(1 << size, axis=0), np.tile(np.arange(1 << size), len(pairs))
        given = (subsets[:, None] >> np.arange(size) & 1).astype(np.bool_)
        apart = ~np.take_along_axis(given, ends, axis=1).any(axis=1)
        return ends[apart], given[apart]

    def _verdicts(self, cases: Cases) -> _Verdicts:
        definition, size, found = self.transform.definition, cases.size, results_of(self.transform, cases)
        conditioned = cases.sets[:, -1] if definition.given else np.zeros_like(found.nodes)
        asked = found.nodes & ~conditioned & (cases.sets[:, 0] if len(definition.parameters) == 1 else True)
        ends, given = self._statements(size)
        weights = 1 << np.arange(size)
        used = given @ weights | weights[ends].sum(axis=1)
        case, statement = (used & ~(asked @ weights)[:, None] == 0).nonzero()
        ends, given = ends[statement], given[statement] | conditioned[case]
        offsets = (case * size).astype(np.int32)

        def separated(edges: Mask, kind: str | None, given: Mask) -> Mask:
            graph = MixedGraph(Nodes(range(cases.count * size)), side_by_side(edges), Details(kind))
            owner, node = given.nonzero()
            members = SetBatch.end_to_end((offsets[owner] + node).astype(np.int32), given.sum(axis=1, dtype=np.int32))
            return separated_many(graph, [*(SetBatch.each(offsets + end) for end in ends.T), members])

        kept = given & found.nodes[case]
        return _Verdicts(
            case,
            ends,
            given,
            kept,
            separated(cases.arrows[:, None], None, given),
            separated(found.edges, self._reading, kept),
        )

    def broken(self, cases: Cases) -> Mask:
        verdicts = self._verdicts(cases)
        return np.bincount(verdicts.case[verdicts.in_model != verdicts.in_result], minlength=cases.count) > 0

    def script(self, case: Cases) -> list[str]:
        verdicts = self._verdicts(case)
        at = int((verdicts.in_model != verdicts.in_result).argmax())
        question = (
            f"assert {'' if verdicts.in_model[at] else 'not '}dsep {', '.join(map(node_name, verdicts.ends[at]))}"
        )
        kind = kind_named(self.transform.kind or "mixed")
        return [
            f"{question} | {_braced(verdicts.given[at])}",
            f"let result = {call_text(self.transform, case)}",
            "use result as ribbonless" if kind.criterion == "m" else "use result",
            f"{question} | {_braced(verdicts.kept[at])}    # fails",
        ]
