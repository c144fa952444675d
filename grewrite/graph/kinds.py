"""The kinds of graph, a row for each. A kind says how the edges, and the missing ones, are to be read."""

from typing import Literal, NamedTuple

from grewrite.base.errors import GrewriteError, code, did_you_mean, listed
from grewrite.graph.edges import Edges
from grewrite.graph.marks import ARROW, DASHED, LINE, SPELLING, STORED

# How separation is read:
#   m          by m-separation, if the graph is acyclic and no arrowhead meets a line
#   walks      by m-separation along walks, whatever the graph's shape
#   extension  in any member of the class that the graph stands for
#   mags       the same, for a class of maximal ancestral graphs
#   sigma      by m-separation in its acyclification
#   lwf, amp   by that chain graph's own criterion
Criterion = Literal["m", "walks", "extension", "mags", "sigma", "lwf", "amp", "none"]

# What a graph must be like, beyond its marks and cycles. The tests are in queries/offences.py.
Shape = Literal["lines apart", "ancestral", "maximal", "chain", "essential"]


class Pairwise(NamedTuple):
    """A transform whose edge for a pair of nodes is there unless one independence holds."""

    transform: str
    given_block: bool  # the statement is given the rest of the later node's block, as well as its past


_COV, _CON = Pairwise("cov", given_block=False), Pairwise("con", given_block=True)
_REG, _BLOCKCON = Pairwise("reg", given_block=False), Pairwise("blockcon", given_block=True)


class Kind(NamedTuple):
    title: str
    letters: tuple[int, ...]  # the edges that it may have
    criterion: Criterion = "m"
    cycles: bool = False  # whether it may have directed ones
    causal: bool = False  # whether arrows are direct causes, and dashed edges confounding
    tells_ancestry: bool = False  # whether a tail says that a node is an ancestor, and an arrowhead that it is none
    shapes: tuple[Shape, ...] = ()
    weaker: str | None = None  # what a graph is called that lacks only the last of those shapes
    # What a missing edge means. {given} and {also} are filled in if the graph is conditional.
    missing: str = ""
    within: Pairwise | None = None  # what decides on a pair in one block
    between: Pairwise | None = None  # and on a pair in two
    by_separator: bool = False  # a pair's statement is found by searching for a separator

    @property
    def has_members(self) -> bool:
        """Whether it stands for a class of graphs, of which `extend` picks one."""
        return self.criterion in ("extension", "mags")

    @property
    def with_article(self) -> str:
        return f"{'an' if self.title[0] in 'aeiouAL' else 'a'} {self.title}"


_MIXED = (ARROW, DASHED, LINE)
_GIVEN_THE_REST = "a missing edge means that the pair is independent given all the other nodes{also}"
_ALWAYS_SEPARABLE = "a pair without an edge is independent given some other nodes{also}"
_IF_SEPARABLE = "a pair that some other nodes separate is independent given them{also}"

KINDS = {
    "dag": Kind("DAG", (ARROW,), causal=True),
    "admg": Kind("ADMG", (ARROW, DASHED), causal=True, missing=_IF_SEPARABLE, by_separator=True),
    "mixed": Kind("mixed graph", _MIXED, causal=True, shapes=("lines apart",)),
    "derived": Kind("derived graph", tuple(STORED), cycles=True, causal=True),
    "covariance": Kind(
        "covariance graph", (DASHED,), missing="a missing edge means that the pair is independent{given}", within=_COV
    ),
    "concentration": Kind("concentration graph", (LINE,), missing=_GIVEN_THE_REST, within=_CON),
    "moral": Kind("moral graph", (LINE,), missing=_GIVEN_THE_REST, within=_CON),
    "regression": Kind(
        "regression graph",
        (ARROW,),
        "none",
        missing="a missing arrow means independence given the other conditioned nodes",
        between=_REG,
    ),
    "blockcon": Kind(
        "blocked-concentration graph",
        (ARROW,),
        "none",
        missing="a missing arrow means independence given all the other nodes",
        between=_BLOCKCON,
    ),
    "ancestor": Kind(
        "ancestor graph",
        _MIXED,
        cycles=True,
        causal=True,
        missing="a missing arrow means that no such directed path leads from one node to the other",
    ),
    "reordered": Kind(
        "reordered DAG",
        (ARROW,),
        missing="a missing arrow means independence given the other earlier nodes{also}",
        between=_REG,
    ),
    "summary": Kind(
        "summary graph", _MIXED, causal=True, shapes=("lines apart",), missing=_IF_SEPARABLE, by_separator=True
    ),
    # Conditioning can close a cycle in it.
    "ribbonless": Kind(
        "ribbonless graph", _MIXED, "walks", cycles=True, causal=True, missing=_IF_SEPARABLE, by_separator=True
    ),
    "ancestral": Kind(
        "ancestral graph", _MIXED, shapes=("lines apart", "ancestral"), missing=_IF_SEPARABLE, by_separator=True
    ),
    "mag": Kind(
        "maximal ancestral graph",
        _MIXED,
        shapes=("lines apart", "ancestral", "maximal"),
        weaker="ancestral",
        tells_ancestry=True,
        missing=_ALWAYS_SEPARABLE,
        by_separator=True,
    ),
    "essential": Kind(
        "essential graph",
        (ARROW, LINE),
        "extension",
        causal=True,
        shapes=("essential",),
        weaker="pdag",
        missing=_ALWAYS_SEPARABLE,
        by_separator=True,
    ),
    "pdag": Kind("partly directed graph", (ARROW, LINE), "extension", causal=True),
    # Discovery programs give graphs with circles that are no true PAG, so the queries test that, not the loader.
    "pag": Kind(
        "partial ancestral graph",
        tuple(STORED),
        "mags",
        cycles=True,
        tells_ancestry=True,
        missing=_ALWAYS_SEPARABLE,
        by_separator=True,
    ),
    "cyclic": Kind("cyclic graph", (ARROW, DASHED), "sigma", cycles=True),
    "lwf": Kind(
        "LWF chain graph",
        (ARROW, LINE),
        "lwf",
        shapes=("chain",),
        missing="a missing edge means independence given the rest of the later node's block and its past{also}",
        within=_CON,
        between=_BLOCKCON,
    ),
    "amp": Kind(
        "AMP chain graph",
        (ARROW, LINE),
        "amp",
        shapes=("chain",),
        missing="a missing arrow means independence given the rest of the past; "
        "a missing line, given the block too{also}",
        within=_CON,
        between=_REG,
    ),
    "mrg": Kind(
        "multivariate regression chain graph",
        (ARROW, DASHED),
        shapes=("chain",),
        weaker="admg",
        missing="a missing edge means independence given the rest of the later node's past{also}",
        within=_COV,
        between=_REG,
    ),
}
UNSTATED = ("dag", "admg", "mixed")  # a graph that states no kind is the first of these that allows its edges
CHAINS = tuple(name for name, kind in KINDS.items() if "chain" in kind.shapes)


def kind_named(name: str) -> Kind:
    """A known kind, or one that a user's transform made up, which is read like `derived`."""
    return KINDS.get(name) or KINDS["derived"]._replace(title=f"{name} graph")


def kind_by_edges(edges: Edges) -> str:
    return next((name for name in UNSTATED if not misfit_letter(name, edges)), "pag")


def misfit_letter(kind: str, edges: Edges) -> str | None:
    """The spelling of an edge that is there, although the kind has none such."""
    allowed = kind_named(kind).letters
    for letter in edges.letters:
        if letter not in allowed:
            return SPELLING[letter]
    return None


def require_letters(kind: str, edges: Edges) -> None:
    if spelling := misfit_letter(kind, edges):
        raise GrewriteError(f"a graph of kind {code(kind)} cannot have `{spelling}` edges")


def require_known(name: str) -> None:
    if name not in KINDS:
        near = did_you_mean(name.lower().replace("cpdag", "essential"), KINDS)
        advice = near or f"the kinds are {listed(KINDS, len(KINDS))}"
        raise GrewriteError(f"there is no kind of graph called {code(name)}", help=advice)


def require_chain_kind(kind: str) -> None:
    if kind not in CHAINS:
        advice = did_you_mean(kind, CHAINS) or f"the kinds are {listed(CHAINS)}, as in `chain lwf {{A, B}}, {{X, Y}}`"
        raise GrewriteError(f"{code(kind)} is not a kind of chain graph", help=advice)
