"""A graph's methods that give graphs, and verdicts on separation."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

from grewrite.base.errors import GrewriteError
from grewrite.engine.transform import Transform
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label, Labels, label_list
from grewrite.graph.pairs import Ids, Mask
from grewrite.graph.results import NodeSet, Tuples
from grewrite.queries import ordering, sets, stating
from grewrite.queries.applying import apply, induced
from grewrite.queries.equivalence import members
from grewrite.queries.induced import chains
from grewrite.queries.library import builtin
from grewrite.queries.separation import verdicts


def _in_order(items: Any) -> Sequence[Any]:
    if isinstance(items, set | frozenset):
        raise GrewriteError("a set has no order", help="pass a list, past first")
    return label_list(items)


class StructureMethods(MixedGraph):
    """Nodes in neither S nor `given` are marginalised. Left out, S is every node that is neither latent nor
    given. Selected nodes are always given. A mistake, or a query that does not apply to the graph's kind,
    raises `GrewriteError`."""

    def _ids(self, labels: Labels | None) -> Ids:
        return self.node_table.ids(labels)

    def _arguments(self, asked: Iterable[Labels | None], given: Labels | None) -> tuple[list[Ids], Ids | None]:
        return [self._ids(nodes) for nodes in asked if nodes is not None], None if given is None else self._ids(given)

    def _induced(self, query: str, nodes: Labels | None = None, given: Labels | None = None) -> Self:
        ids = self.node_table.ids
        return apply(
            self, builtin(query), () if nodes is None else (ids(nodes),), None if given is None else ids(given)
        )

    def dsep(self, a: Labels, b: Labels, given: Labels | None = None) -> bool:
        """Whether `given` separates `a` from `b`, by the criterion of the graph's kind."""
        return verdicts.dsep(self, a, b, given)

    def dsep_many(self, questions: Iterable[verdicts.Question]) -> Mask:
        """`dsep` for each (a, b, given) or (a, b), as an array of bool."""
        return verdicts.dsep_many(self, questions)

    def cov(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The covariance graph on S: i <-> j unless they are independent given `given`."""
        return self._induced("cov", S, given)

    def con(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The concentration graph on S: i -- j unless they are independent given `given` and the rest of S."""
        return self._induced("con", S, given)

    def reg(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The regression graph: j -> i, from `given` into S, unless they are independent given the rest of `given`."""
        return self._induced("reg", S, given)

    def blockcon(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The blocked-concentration graph: like `reg`, but given the rest of S too."""
        return self._induced("blockcon", S, given)

    def ancestor(self, Q: Labels | None = None) -> Self:
        """On all nodes: an arrow for each directed path whose inner nodes are in Q, which defaults to all."""
        return self._induced("ancestor", Q)

    def moral(self, S: Labels | None = None) -> Self:
        """The moral graph of S and its ancestors, or of all nodes."""
        return self._induced("moral", S)

    def summary(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The summary graph, or graph of connected univariate dependencies."""
        return self._induced("summary", S, given)

    cud = summary

    def ribbonless(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The ribbonless graph."""
        return self._induced("ribbonless", S, given)

    def mag(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The maximal ancestral graph."""
        return self._induced("mag", S, given)

    def pag(self, S: Labels | None = None, given: Labels | None = None) -> Self:
        """The partial ancestral graph: the marks that all equivalent MAGs share, and circles elsewhere."""
        return self._induced("pag", S, given)

    def acyclify(self) -> Self:
        """The ADMG with the same sigma-separations as a cyclic graph."""
        return self._induced("acyclify")

    def admg(self, S: Labels | None = None) -> Self:
        """The latent projection on S."""
        return self._induced("admg", S)

    def essential(self) -> Self:
        """The essential graph (CPDAG) of a DAG."""
        return self._induced("essential")

    def meek(self) -> Self:
        """A partly directed graph, closed under Meek's four rules."""
        return self._induced("meek")

    def extend(self) -> Self:
        """One DAG that extends a partly directed graph, or one MAG of a PAG. Raises `GrewriteError` if none exists."""
        return members.extend(self)

    def do(self, X: Labels) -> Self:
        """The graph without the edges that have an arrowhead at X."""
        return self._induced("do", X)

    def canonical(self) -> Self:
        """The DAG with a latent node for each dashed edge, and a selected one for each line."""
        return self._induced("canonical")

    def swig(self, X: Labels) -> Self:
        """The single-world intervention graph: a new node `fixed_x` takes the arrows out of each x of X."""
        return self._induced("swig", X)

    def complete(self, M: Labels, L: Labels) -> Self:
        """The graph with every V closed whose middle node is a non-collider in M or a collider in L."""
        return induced(self, "complete", [self._ids(M), self._ids(L)])

    def reorder(self, order: Iterable[Label], given: Labels | None = None) -> Self:
        """The DAG that is induced in this order, past first."""
        return chains.reorder(self, self._ids(_in_order(order)), self._ids(given))

    def chain(self, kind: Literal["lwf", "amp", "mrg"], blocks: Iterable[Labels], given: Labels | None = None) -> Self:
        """The chain graph that is induced on these blocks, past first."""
        return chains.chain(self, kind, list(map(self._ids, _in_order(blocks))), self._ids(given))

    def apply(self, transform: Transform, *sets: Labels, given: Labels | None = None) -> Self | NodeSet | Tuples | bool:
        """Run a transform from `load_rules` or `parse_rules`, for its graph, its nodes, its tuples or its verdict."""
        if not isinstance(transform, Transform):
            raise GrewriteError(
                f"`apply` takes a transform, not {type(transform).__name__}",
                help='pick one, as in `load_rules(path)["name"]`',
            )
        return apply(self, transform, *self._arguments(sets, given))

    def as_kind(self, kind: str) -> Self:
        """The same graph, to be read as "essential", "lwf", "amp", "ribbonless" or another kind."""
        return stating.as_kind(self, kind)

    def _relatives(self, function: str, nodes: Labels) -> NodeSet:
        return NodeSet(self.node_table.named(sets.searched(self, function, self._ids(nodes))))

    def parents(self, nodes: Labels) -> NodeSet:
        """`pa(...)`: the nodes with an arrow into any of these."""
        return self._relatives("_pa", nodes)

    def children(self, nodes: Labels) -> NodeSet:
        """`ch(...)`: the nodes with an arrow from any of these."""
        return self._relatives("_ch", nodes)

    def ancestors(self, nodes: Labels) -> NodeSet:
        """`an(...)`: the nodes with a directed path of one or more arrows into any of these."""
        return self._relatives("_an", nodes)

    def descendants(self, nodes: Labels) -> NodeSet:
        """`de(...)`: the nodes with a directed path of one or more arrows from any of these."""
        return self._relatives("_de", nodes)

    def district(self, S: Labels) -> NodeSet:
        """S, with all that dashed edges join to it."""
        return apply(self, builtin("district"), [self._ids(S)])

    def blanket(self, S: Labels) -> NodeSet:
        """The Markov blanket: the fewest nodes that separate S from all others."""
        return apply(self, builtin("blanket"), [self._ids(S)])

    def order(self) -> NodeSet:
        """The nodes in an order in which every arrow points forwards."""
        return ordering.order(self)
