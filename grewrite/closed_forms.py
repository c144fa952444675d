"""The induced graphs of a DAG as Boolean matrix formulas: a second route to every answer.

This module shares no code with the rules or the engine, and is exact but not fast. `E` is an edge matrix:
E[i, j] is true if i = j or j -> i. Node sets are Boolean vectors. Each result is n x n, and false outside
the block that it describes. Leading axes are batches, so a stack of DAGs takes one call.

    >>> E = np.array([[1, 1, 1], [0, 1, 0], [0, 0, 1]], bool)  # 1 -> 0 <- 2
    >>> collider = np.array([True, False, False])
    >>> bool(cov(E, ~collider, collider)[1, 2])
    True

From Wermuth and Cox (2000) and Marchetti (2006).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Booleans = NDArray[np.bool_]


def _booleans(*values: ArrayLike) -> list[Booleans]:
    return [np.asarray(value, np.bool_) for value in values]


def _t(matrix: Booleans) -> Booleans:
    return matrix.swapaxes(-1, -2)


def _block(matrix: Booleans, rows: Booleans, columns: Booleans) -> Booleans:
    return matrix & rows[..., :, None] & columns[..., None, :]


def closure(matrix: ArrayLike) -> Booleans:
    """The reflexive transitive closure: the zero pattern of an inverse, without its round-off."""
    (closed,) = _booleans(matrix)
    closed = closed | np.eye(closed.shape[-1], dtype=np.bool_)
    while not np.array_equal(longer := closed @ closed, closed):
        closed = longer
    return closed


def ancestor(E: ArrayLike, Q: ArrayLike) -> Booleans:
    """E{Q}: true at [i, j] if i = j, or a directed path leads from j to i with all inner nodes in Q."""
    E, Q = _booleans(E, Q)
    return E @ closure(E & Q[..., :, None])


def _with_ancestors(E: Booleans, nodes: Booleans) -> Booleans:
    return np.asarray((closure(E) & nodes[..., :, None]).any(axis=-2))


def cov(E: ArrayLike, S: ArrayLike, C: ArrayLike) -> Booleans:
    """X_Sa clos(T' T) X_Sa', where a = V - C, X = E{a} and T = X_Ca."""
    S, C = _booleans(S, C)
    X = ancestor(E, ~C)
    T, X_Sa = _block(X, C, ~C), _block(X, S, ~C)
    return X_Sa @ closure(_t(T) @ T) @ _t(X_Sa)


def con(E: ArrayLike, S: ArrayLike, C: ArrayLike) -> Booleans:
    """Y_RS' clos(U U') Y_RS, where R = S + C, M = V - R, Y = E{M} and U = Y_RM."""
    S, C = _booleans(S, C)
    R = S | C
    Y = ancestor(E, ~R)
    U, Y_RS = _block(Y, R, ~R), _block(Y, R, S)
    return _t(Y_RS) @ closure(U @ _t(U)) @ Y_RS


def reg(E: ArrayLike, S: ArrayLike, C: ArrayLike) -> Booleans:
    """X_SC + X_Sa T' clos(T T') X_CC, with X and T as in `cov`. Rows are S and columns C."""
    S, C = _booleans(S, C)
    X = ancestor(E, ~C)
    T = _block(X, C, ~C)
    return _block(X, S, C) | _block(X, S, ~C) @ _t(T) @ closure(T @ _t(T)) @ _block(X, C, C)


def blockcon(E: ArrayLike, S: ArrayLike, C: ArrayLike) -> Booleans:
    """The S x C block of con(S + C | nothing)."""
    S, C = _booleans(S, C)
    return _block(con(E, S | C, np.zeros_like(C)), S, C)


def moral(E: ArrayLike, S: ArrayLike) -> Booleans:
    """E_AA' E_AA, where A is S with its ancestors."""
    E, S = _booleans(E, S)
    A = _with_ancestors(E, S)
    return _t(_block(E, A, A)) @ _block(E, A, A)


class Summary(NamedTuple):
    arrows: Booleans  # an edge matrix: true at [i, j] for j -> i
    dashed: Booleans
    lines: Booleans


def summary(E: ArrayLike, S: ArrayLike, C: ArrayLike) -> Summary:
    """The zero patterns of the linear system that marginalising and conditioning induce."""
    E, S, C = _booleans(E, S, C)
    L, R = _with_ancestors(E, C), S | C
    u, v = S & ~L, S & L
    K = v | C
    X = ancestor(E, ~R)
    X_RM, X_KK = _block(X, R, ~R), _block(X, K, K)
    W = X_RM @ _t(X_RM) | np.eye(E.shape[-1], dtype=np.bool_)
    Q, W_uK = closure(_block(W, K, K)), _block(W, u, K)
    return Summary(
        arrows=_block(X | W_uK @ Q @ X_KK, u, S),
        dashed=_block(W | W_uK @ Q @ _t(W_uK), u, u),
        lines=_block(_t(X_KK) @ Q @ X_KK, v, v),
    )


class Graph(NamedTuple):
    nodes: Booleans
    edges: dict[str, Booleans]  # an edge matrix for each of "->", "<->" and "--" that it may have


def _moral_graph(E: Booleans, S: Booleans) -> Graph:
    return Graph(_with_ancestors(E, S), {"--": moral(E, S)})


_GRAPHS: dict[str, Callable[..., Graph]] = {
    "cov": lambda E, S, C: Graph(S, {"<->": cov(E, S, C)}),
    "con": lambda E, S, C: Graph(S, {"--": con(E, S, C)}),
    "reg": lambda E, S, C: Graph(S | C, {"->": reg(E, S, C)}),
    "blockcon": lambda E, S, C: Graph(S | C, {"->": blockcon(E, S, C)}),
    "ancestor": lambda E, Q: Graph(np.ones_like(Q), {"->": ancestor(E, Q)}),
    "moral": _moral_graph,
    "summary": lambda E, S, C: Graph(S, dict(zip(("->", "<->", "--"), summary(E, S, C), strict=True))),
}
NAMES = tuple(_GRAPHS)


def graph(name: str, E: ArrayLike, *sets: ArrayLike) -> Graph:
    """The result of one of the formulas above as a graph."""
    return _GRAPHS[name](*_booleans(E, *sets))
