"""The peers, each used as an expert would: graphs and tables are parsed before the clock starts."""

import time

import ciflypy
import clingo
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

HEADER = "EDGES --> <--\n"
CONNECTED = (
    HEADER
    + """SETS X, Z
START <-- AT X
OUTPUT ...
--> | <-- | current in Z
... | ... | current not in Z
"""
)
# From X up or down, never through another node of W.
ANCESTORS = HEADER + "SETS X, W\nSTART <-- AT X\nOUTPUT ...\n... | <-- | next not in W\n"
DESCENDANTS = HEADER + "SETS X, W\nSTART --> AT X\nOUTPUT ...\n... | --> | next not in W\n"
BACK_DOOR = (
    HEADER
    + """SETS X, P, Z
COLORS start, on
START ... [start] AT X
OUTPUT ... [on]
... [start] | --> [on] | next not in P and next not in X
... [start] | <-- [on] | next not in X
--> [on] | <-- [on] | current in Z and next not in X
... [on] | ... [on] | current not in Z and next not in X
"""
)


def cifly(model, table):
    """A function from sets to the nodes reached."""
    rules = ciflypy.Ruletable(table, table_as_string=True)
    # CIfly sizes a graph by its edges, so the last node gets one that no search can use.
    graph = ciflypy.Graph({"-->": [*model.edges, (model.n, model.n + 1)]}, rules)
    return lambda **sets: ciflypy.reach(graph, sets, rules)


def validity(model):
    up, down, back_door = (cifly(model, table) for table in (ANCESTORS, DESCENDANTS, BACK_DOOR))

    def is_valid(x, y, given):
        causal = list(set(down(X=x, W=[])).intersection(up(X=y, W=[x])) - {x})
        return set(given).isdisjoint(down(X=causal, W=[])) and y not in back_door(X=x, P=causal, Z=given)

    return is_valid


_WITH_LINES = "EDGES --> <--, ---\n"
_CLASS_TABLES = (
    "SETS X, W\nSTART <-- AT X\nOUTPUT ...\n... | <--, --- | next not in W\n",
    "SETS X, W\nSTART --> AT X\nOUTPUT ...\n... | -->, --- | next not in W\n",
    """SETS X
COLORS start, on
START ... [start] AT X
OUTPUT ... [on]
... [start] | --- [on] | next not in X
... [on] | ---, --> [on] | next not in X
""",
    """SETS X, P, Z
COLORS start, on
START ... [start] AT X
OUTPUT ... [on]
... [start] | --> [on] | next not in P and next not in X
... [start] | <--, --- [on] | next not in X
--> [on] | <-- [on] | current in Z and next not in X
--- [on] | <-- [on] | false
--> [on] | --- [on] | false
... [on] | ... [on] | current not in Z and next not in X
""",
)


def validity_in_a_class(essential):
    """The generalised criterion: possible ancestors and descendants, amenability, and paths of definite status."""
    size, tables = (
        len(essential.nodes),
        [ciflypy.Ruletable(_WITH_LINES + t, table_as_string=True) for t in _CLASS_TABLES],
    )
    arrows, lines = ([(a, b) for a, mark, b in essential.edges() if mark == wanted] for wanted in ("->", "--"))
    graphs = [ciflypy.Graph({"-->": [*arrows, (size, size + 1)], "---": lines}, table) for table in tables]

    def reach(number, **sets):
        return ciflypy.reach(graphs[number], sets, tables[number])

    def is_valid(x, y, given):
        if y in reach(2, X=x):
            return False
        causal = list(set(reach(1, X=x, W=[])).intersection(reach(0, X=y, W=[x])) - {x})
        return set(given).isdisjoint(reach(1, X=causal, W=[])) and y not in reach(3, X=x, P=causal, Z=given)

    return is_valid


class Scipy:
    """The closed forms on sparse Boolean matrices, with connected components for a symmetric closure."""

    def __init__(self, model):
        self.n, self.S, self.C, self.M = model.n, *map(np.array, (model.S, model.C, model.M))
        tails, heads = model.arrows.T
        self.parents = sparse.csr_array((np.ones(len(tails), bool), (heads, tails)), (self.n, self.n))
        self.E = (self.parents + sparse.eye_array(self.n, dtype=bool)).tocsr()

    def _line_ancestors(self, inner, rows):
        """Those rows of E{inner}, adding the paths of one more arrow at a time."""
        through = (sparse.diags_array(np.isin(np.arange(self.n), inner), dtype=bool) @ self.parents).tocsr()
        found, frontier = self.E[rows], self.parents[rows]
        while frontier.nnz:
            frontier = (frontier @ through) > found
            found = found + frontier
        return found

    @staticmethod
    def _components(incidence):
        """The indicator matrix K of the columns' components, so that clos(T' T) = K K'."""
        rows, columns = incidence.shape
        links = incidence.tocoo()
        both = sparse.coo_array((links.data, (links.row, links.col + rows)), (rows + columns,) * 2)
        count, label = connected_components(both, directed=False)
        return sparse.csr_array((np.ones(columns, bool), (np.arange(columns), label[rows:])), (columns, count))

    def _cov_parts(self):
        free = np.concatenate((self.S, self.M))
        X = self._line_ancestors(free, np.concatenate((self.S, self.C)))
        return X, X[: len(self.S)][:, free], X[len(self.S) :][:, free]

    def cov(self):
        _, X_Sa, T = self._cov_parts()
        half = X_Sa @ self._components(T)
        return half @ half.T

    def reg(self):
        X, X_Sa, T = self._cov_parts()
        X_C, K = X[:, self.C], self._components(T.T)
        return X_C[: len(self.S)] + (X_Sa @ (T.T @ K)) @ (K.T @ X_C[len(self.S) :])

    def _con_halves(self):
        Y = self._line_ancestors(self.M, np.concatenate((self.S, self.C)))
        return self._components(Y[:, self.M].T).T.tocsr() @ Y

    def con(self):
        half = self._con_halves()[:, self.S]
        return half.T @ half

    def blockcon(self):
        half = self._con_halves()
        return half[:, self.S].T @ half[:, self.C]

    def moral(self):
        return self.E.T @ self.E


def keys(first, second):
    """Pairs as sorted numbers, for comparing answers."""
    first, second = np.asarray(first, np.int64), np.asarray(second, np.int64)
    found = np.sort((first << 32 | second)[first != second])
    return found[np.diff(found, prepend=-1) != 0]


def matrix_keys(matrix, rows, columns):
    """An edge matrix's pairs, from column to row."""
    found = sparse.coo_array(matrix)
    return keys(np.asarray(columns)[found.col[found.data]], np.asarray(rows)[found.row[found.data]])


def graph_keys(graph, kind):
    """Those of one kind of edge; an unordered pair counts both ways."""
    labels = np.array(graph.nodes)
    first, second = (labels[ends] for ends in graph.edge_table.of(kind).coordinates())
    return keys(first, second) if kind == 0 else keys(np.concatenate((first, second)), np.concatenate((second, first)))


def clingo_run(facts, rules, shown):
    """The seconds that the rules take once the facts are loaded, and the pairs of each shown predicate.

    The programs are stratified, so grounding computes the answer, and reading it out is not timed.
    """
    control = clingo.Control(["--warn=none"])
    control.add(
        "facts", [], "".join(f"{name}({','.join(map(str, row))})." for name, rows in facts.items() for row in rows)
    )
    control.ground([("facts", [])])
    control.add("rules", [], rules)
    start = time.perf_counter()
    control.ground([("rules", [])])
    seconds, answers = time.perf_counter() - start, []
    for name in shown:
        atoms = list(control.symbolic_atoms.by_signature(name, 2))
        assert all(atom.is_fact for atom in atoms)
        pairs = np.array([[argument.number for argument in atom.symbol.arguments] for atom in atoms]).reshape(-1, 2)
        answers.append(keys(*pairs.T))
    return seconds, answers
