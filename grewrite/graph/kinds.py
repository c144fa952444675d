"""The kinds of graph. A kind says how the edges, and the missing ones, are to be read."""

from typing import Literal, NamedTuple

from grewrite.base.errors import GrewriteError, code, did_you_mean, listed
from grewrite.graph.edges import EDGE_KINDS, MARKS, Edges

Criterion = Literal["m", "extension", "lwf", "amp", "none"]


class Kind(NamedTuple):
    title: str
    marks: str  # the edges that it may have
    criterion: Criterion = "m"  # of separation


ANY = "-> <-> --"
UNSTATED = ("dag", "admg", "mixed")  # what a graph is called, by its edges, if nothing is said

KINDS = {
    "dag": Kind("DAG", "->"),
    "admg": Kind("ADMG", "-> <->"),
    "mixed": Kind("mixed graph", ANY),
    "covariance": Kind("covariance graph", "<->"),
    "concentration": Kind("concentration graph", "--"),
    "regression": Kind("regression graph", "->", "none"),
    "blockcon": Kind("blocked-concentration graph", "->", "none"),
    "ancestor": Kind("ancestor graph", ANY),
    "moral": Kind("moral graph", "--"),
    "summary": Kind("summary graph", ANY),
    "ribbonless": Kind("ribbonless graph", ANY),
    "mag": Kind("maximal ancestral graph", ANY),
    "essential": Kind("essential graph", "-> --", "extension"),
    "pdag": Kind("partly directed graph", "-> --", "extension"),
    "lwf": Kind("LWF chain graph", "-> --", "lwf"),
    "amp": Kind("AMP chain graph", "-> --", "amp"),
    "mrg": Kind("multivariate regression chain graph", "-> <->"),
}
# For each chain graph, the basic graphs of the edges within a block, and of the arrows into it.
CHAINS = {"lwf": ("con", "blockcon"), "amp": ("con", "reg"), "mrg": ("cov", "reg")}


def kind_named(name: str) -> Kind:
    """A known kind, or what can be said of one that a user's transform made up or left as "derived"."""
    return KINDS.get(name) or Kind(f"{name} graph", ANY)


def misfit_mark(kind: str, edges: Edges) -> str | None:
    """A sort of edge that is there, although the kind has none."""
    allowed = kind_named(kind).marks.split()
    return next((MARKS[k] for k in EDGE_KINDS if MARKS[k] not in allowed and edges.has(k)), None)


def check_kind(kind: str, edges: Edges) -> None:
    if mark := misfit_mark(kind, edges):
        raise GrewriteError(f"a graph of kind {code(kind)} cannot have `{mark}` edges")


def require_known(name: str) -> None:
    if name not in KINDS:
        advice = (
            did_you_mean(name.lower().replace("cpdag", "essential"), KINDS)
            or f"the kinds are {listed(KINDS, len(KINDS))}"
        )
        raise GrewriteError(f"there is no kind of graph called {code(name)}", help=advice)


def require_chain_kind(kind: str) -> None:
    if kind not in CHAINS:
        advice = did_you_mean(kind, CHAINS) or "the kinds are `lwf`, `amp` and `mrg`, as in `chain lwf {A, B}, {X, Y}`"
        raise GrewriteError(f"{code(kind)} is not a kind of chain graph", help=advice)
