"""Rules that a user might write, against the same job in DuckDB's SQL and as a GraphBLAS loop."""

from collections.abc import Callable
from typing import NamedTuple

import duckdb
import graphblas as gb
import numpy as np

import grewrite as gw
from benchmarks import models, peers
from benchmarks.timing import compared

TARGET = 2


def product(left, right, mask=None):
    return gb.semiring.any_pair[bool](left @ right).new(mask=mask)


def grown(found, step):
    """Apply the step to the newest pairs until it gives none that are not yet found."""
    found = newest = found.dup()
    while (newest := step(newest, found)).nvals:
        found(gb.binary.any) << newest
    return found


def _one_more(links):
    return lambda newest, found: product(newest, links, ~found.S)


def below(arrows):
    return grown(arrows, _one_more(arrows))


def odd_paths(arrows, _):
    return grown(arrows, _one_more(product(arrows, arrows)))


def confounded_only(arrows, _):
    descendants = below(arrows)
    return product(arrows.T, descendants, ~gb.binary.any(descendants | descendants.T).new().S)


def onward_from_outside(arrows, marked):
    outside = gb.Vector.from_scalar(True, arrows.nrows).dup(mask=~marked.S).diag()
    return gb.binary.any(arrows | grown(product(outside, arrows), _one_more(arrows))).new()


def aliases(arrows, _):
    def step(newest, found):
        sharing = product(newest, found.T)
        return product(gb.binary.any(sharing | sharing.T).new(), arrows, ~found.S)

    return grown(arrows, step)


class Program(NamedTuple):
    """`e(i, j)` has the arrows and `m(i)` the set M. A peer that cannot say it is None."""

    rules: str
    sql: str | None
    algebra: Callable | None
    cases: list[tuple[Callable, int]]


SHOW = "; return on all { show: r(i, j) => i -> j }"
BELOW = "with recursive b(i, j) as (from e union select e.i, b.j from e join b on b.i = e.j)"
SIZES = 1000, 10_000, 100_000

PROGRAMS = {
    "descendants": Program(
        "stage { child: i -> j => r(i, j); further: i -> k, r(k, j) => r(i, j) }" + SHOW,
        BELOW + " from b",
        lambda arrows, _: below(arrows),
        [(models.deep, 1000), (models.skewed, 10_000), (models.families, 100_000)],
    ),
    "same generation": Program(
        "stage { siblings: i <- p -> j => r(i, j); cousins: i <- p, r(p, q), q -> j => r(i, j) }" + SHOW,
        "with recursive s(i, j) as (select x.j, y.j from e x join e y using (i)"
        " union select x.j, y.j from e x join s on s.i = x.i join e y on y.i = s.j) from s",
        lambda e, _: grown(product(e.T, e), lambda newest, found: product(e.T, product(newest, e), ~found.S)),
        [(models.random_dag, 1000), (models.lattice, 10_000), (models.families, 100_000)],
    ),
    "odd paths": Program(
        "stage { one: i -> j => r(i, j); two: r(i, k), k -> j => even(i, j); three: even(i, k), k -> j => r(i, j) }"
        + SHOW,
        "with recursive p(i, j, odd) as (select i, j, true from e"
        " union select p.i, e.j, not odd from p join e on e.i = p.j) select i, j from p where odd",
        odd_paths,
        [(models.random_dag, size) for size in SIZES],
    ),
    "triangles": Program(
        "return on all { show: i -> k -> j, i -> j => i -> j }",
        "select distinct z.i, z.j from e x join e y on y.i = x.j join e z on z.i = x.i and z.j = y.j",
        lambda e, _: product(e, e, e.S),
        [(models.crowded, 1000), (models.layers, 10_000), (models.skewed, 100_000)],
    ),
    "two common children": Program(
        "return on all { show: i -> k <- j, i -> l <- j, k != l => i -> j }",
        "select x.i, y.i as j from e x join e y using (j) group by all having count(*) >= 2",
        lambda e, _: gb.semiring.plus_pair["INT32"](e @ e.T).new().select(">=", 2).new(),
        [(models.crowded, 1000), (models.layers, 10_000), (models.deep, 100_000)],
    ),
    "negation": Program(
        "stage { child: i -> j => b(i, j); further: b(i, k), k -> j => b(i, j) }; "
        "return on all { show: i <- k, b(k, j), not b(i, j), not b(j, i) => i -> j }",
        BELOW + " select e.j as i, b.j from e join b using (i) except from b except select j, i from b",
        confounded_only,
        [(models.deep, 1000), (models.random_dag, 10_000), (models.families, 100_000)],
    ),
    "drop (transitive reduction)": Program(
        "stage { two: i -> k -> j => r(i, j); more: r(i, k), k -> j => r(i, j) }; "
        "once { shortcut: i -> j, r(i, j) => drop i -> j }",
        BELOW + " from e except select e.i, b.j from e join b on b.i = e.j",
        lambda e, _: e.dup(mask=~product(e, below(e), e.S).S),
        [(models.deep, 1000), (models.skewed, 10_000), (models.families, 100_000)],
    ),
    "closure, not associative": Program(
        "stage { onward: i -> k -> j, i not in M => i -> j }",
        BELOW + " from e union from b anti join m using (i)",
        onward_from_outside,
        [(models.deep, 1000), (models.random_dag, 10_000), (models.families, 100_000)],
    ),
    "aliases": Program(
        "stage { own: i -> j => r(i, j); share: r(i, x), r(k, x) => alias(i, k); take: alias(i, k), k -> j => r(i, j) }"
        + SHOW,
        None,
        aliases,
        [(models.families, size) for size in SIZES],
    ),
    "three places": Program(
        "stage { first: i -> k, k in M, k -> j => via(i, k, j); further: via(i, k, l), l -> j => via(i, k, j) }; "
        "return on all { show: via(i, k, j), not k -> j, i -> j => i -> j }",
        "with recursive v(i, k, j) as (select x.i, x.j, y.j from e x join e y on y.i = x.j semi join m on m.i = x.j"
        " union select v.i, k, e.j from v join e on e.i = v.j)"
        " select distinct v.i, v.j from v semi join e using (i, j) anti join e on e.i = k and e.j = v.j",
        None,
        [(models.deep, 1000), (models.skewed, 10_000), (models.families, 100_000)],
    ),
}


def _in_duckdb(model, sql):
    database = duckdb.connect()
    database.register("arrows", dict(zip("ij", np.ascontiguousarray(model.arrows.T, np.int32), strict=True)))
    database.register("marked", {"i": np.array(model.M, np.int32)})
    database.execute("create table e as from arrows; create table m as from marked")
    return (
        lambda: database.execute(f"create or replace temp table answer as {sql}"),
        lambda _: peers.keys(*database.execute("from answer").fetchnumpy().values()),
    )


def _in_graphblas(model, algebra):
    arrows = gb.Matrix.from_coo(*model.arrows.T, True, nrows=model.n, ncols=model.n)
    marked = gb.Vector.from_coo(model.M, True, size=model.n)
    return lambda: algebra(arrows, marked).wait(), lambda found: peers.keys(*found.to_coo()[:2])


def _row(name, program, model, shape):
    transform = gw.parse_rules(f"transform t(M) {{ {program.rules} }}")["t"]
    theirs = {"DuckDB": _in_duckdb(model, program.sql)} if program.sql else {}
    if program.algebra:
        theirs["GraphBLAS"] = _in_graphblas(model, program.algebra)
    ours = lambda: model.graph.apply(transform, model.M), lambda graph: peers.graph_keys(graph, 0)
    return compared(f"{name}, {shape.__name__}", model.n, TARGET, ours, theirs)


def user_rules():
    for name, program in PROGRAMS.items():
        for shape, size in program.cases:
            yield _row(name, program, models.Model(size, shape), shape)
