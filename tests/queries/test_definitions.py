"""Every query against its definition by brute force, on random graphs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.testing import dags, mixed_graphs, models_with_splits
from tests.support import properties
from tests.support.oracles import edge_set

CASES = [
    *((check, dags(3, 6) | mixed_graphs(3, 6)) for check in properties.ON_MIXED_GRAPHS),
    *((check, dags(4, 7) | mixed_graphs(4, 6, lines=False)) for check in properties.ON_ADMGS),
    *((check, dags(3, 6)) for check in properties.ON_DAGS),
    (properties.basic_graphs, mixed_graphs(8, 12)),
]


@pytest.mark.parametrize(("check", "graphs"), CASES, ids=[check.__name__ for check, _ in CASES])
@given(data=st.data())
@settings(max_examples=80)
def test_query_meets_its_definition(check, graphs, data):
    graph, split = data.draw(models_with_splits(graphs))
    check(graph, *split)


@given(models_with_splits(mixed_graphs(2, 9)), st.randoms())
def test_results_do_not_depend_on_names_or_order(case, generator):
    graph, (S, C, _) = case
    name = dict(zip(graph.nodes, generator.sample(range(100), len(graph.nodes)), strict=True))
    edges = [(name[a], mark, name[b]) for a, mark, b in graph.edges()]
    renamed = gw.Graph.from_edges(generator.sample(edges, len(edges)), sorted(name.values()))
    for query in ("cov", "con", "reg", "blockcon", "summary", "ribbonless", "mag"):
        expected = edge_set((name[a], mark, name[b]) for a, mark, b in getattr(graph, query)(S, C).edges())
        assert edge_set(getattr(renamed, query)([name[n] for n in reversed(S)], {name[n] for n in C})) == expected
