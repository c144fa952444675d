"""Large inputs work, and those past a limit are refused before memory is taken. Nothing here is timed."""

import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, islice, pairwise

import numpy as np
import pytest

import grewrite as gw
from grewrite.base.compiled import Kernel
from grewrite.base.pages import reserved_cells
from tests.support.command import grewrite, in_process, script
from tests.support.engine import loops

MILLION = 1_000_000


def chain(size):
    return gw.Graph.from_edges([(node, node + 1) for node in range(size - 1)])


def random_dag(size):
    pairs = np.sort(np.random.default_rng(0).integers(size, size=(2 * size, 2)), axis=1)
    return gw.Graph.from_edges(pairs[pairs[:, 0] != pairs[:, 1]], range(size))


def peak_bytes(job):
    tracemalloc.start()
    try:
        return job(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def refusal(job):
    with pytest.raises(gw.LimitError) as caught:
        job()
    is_lower_bound = re.search(r"at least [\d,]+ \D+, and the limit", caught.value.message)
    assert f"{'raise' if is_lower_bound else 'set'} the environment variable GREWRITE_MAX_" in caught.value.help
    return caught.value.message


def test_a_chain_of_a_million_nodes():
    graph = chain(MILLION)
    assert [graph.dsep(0, MILLION - 1), graph.dsep(0, MILLION - 1, 5)] == [False, True]
    assert list(graph.cov([0, 7, MILLION - 1], 9).edges()) == [(0, "<->", 7)]
    assert graph.moral().edge_count == MILLION - 1
    assert "edges, which would take" in refusal(graph.ancestor)


def test_a_hub_of_a_million_nodes():
    graph = gw.Graph.from_edges([(0, node) for node in range(1, MILLION)])
    assert graph.cov(given=0).edge_count == 0
    assert graph.essential().edge_count == MILLION - 1
    message, peak = peak_bytes(lambda: refusal(graph.cov))
    assert "500,000,000,000 edges" in message
    assert peak < 500 * MILLION


def test_a_dense_result_takes_at_most_three_times_its_packed_size():
    graph = random_dag(50_000)
    with loops("always"):
        random_dag(3000).cov(given=range(300))
        result, peak = peak_bytes(lambda: graph.cov(given=range(0, 50_000, 10)))
    assert result.edge_count > 10**8
    assert peak <= 3 * len(result.nodes) ** 2 / 8


def test_a_small_search_allocates_nothing_of_the_graphs_size():
    graph = chain(200_000)
    graph.dsep(1, 2)
    assert peak_bytes(lambda: graph.dsep(5, 9, 7))[1] < 10_000


def test_the_steps_of_a_meek_cascade_grow_linearly(monkeypatch):
    calls, run = [], Kernel.__call__
    monkeypatch.setattr("grewrite.engine.joins.running.FUEL", 10_000)  # the steps of one call
    monkeypatch.setattr(Kernel, "__call__", lambda *arguments: calls.append(size) or run(*arguments))
    for size in (10_000, 100_000):
        graph = gw.Graph.from_edges([(0, 1), *((node, "--", node + 1) for node in range(1, size))])
        with loops("always"):
            assert graph.meek() == chain(size + 1)
    assert 500 < calls.count(100_000) < 11 * calls.count(10_000)


def test_a_dense_join_on_many_nodes_changes_to_bits():
    closure = gw.parse_rules("transform t() { stage { r: i -> k -> j, i != j => i -> j } }")["t"]
    result, peak = peak_bytes(lambda: chain(4000).apply(closure))
    assert result.edge_count == 4000 * 3999 // 2
    assert peak < 8 * result.edge_count * 4


@pytest.mark.parametrize(
    "rule", ["i in all, j in all => i -- j", "i -> j, k in all => r(i, j, k); s: r(i, j, k) => i -- k"]
)
def test_a_join_that_explodes_is_refused(rule):
    transform = gw.parse_rules(f"transform t() {{ stage {{ boom: {rule} }} }}")["t"]
    graph = chain(200_000)
    message, peak = peak_bytes(lambda: refusal(lambda: graph.apply(transform)))
    assert "`boom` derives too much" in message
    assert peak < 1000 * MILLION


def test_a_join_that_explodes_under_one_node_is_refused_early():
    transform = gw.parse_rules(
        "transform t() { once { r: i <- h -> j, h -> k => s(i, j, k) }; once { o: s(i, j, k) => i -- k } }"
    )["t"]
    hub = gw.Graph.from_edges([(0, node) for node in range(1, 20_000)])
    assert "would take about" in refusal(lambda: hub.apply(transform))


@pytest.mark.parametrize(
    "text",
    [
        "a -> b; show " + "(" * 100_000 + "a" + ")" * 100_000,
        "dag " + "{" * 100_000,
        "transform t0() { }\n" + "".join(f"transform t{n + 1}() {{ apply t{n}(); apply t{n}() }}\n" for n in range(60)),
        "".join(f"transform t{n}() {{ apply t{n + 1}() }}\n" for n in range(2000)) + "transform t2000() { }",
        "{" + " ".join(f"a{n}" for n in range(9000)) + "} -> {" + " ".join(f"b{n}" for n in range(9000)) + "}",
        "transform t0() { }\n" + "".join(f"transform t{n + 1}() {{ apply t{n}() }}\n" for n in range(2000)),
        "b ~ 1*a; simulate 99999999999",
    ],
    ids=["brackets", "dagitty", "doubling applies", "deep applies", "groups", "applies in order", "rows"],
)
def test_scripts_past_a_limit(text):
    assert refusal(lambda: gw.run(text))


def test_long_is_not_deep():
    names = [f"v{n}" for n in range(20_000)]
    assert gw.run(f"{' -> '.join(names)}; show {' + '.join(names)} - v0")[0] == tuple(names[1:])


def test_files_past_a_limit(folder, monkeypatch):
    assert "loads itself" in grewrite(folder("a.dag", 'load "b.dag"'), folder("b.dag", 'load "a.dag"')).err
    for n in range(40):
        folder(f"{n}.dag", f'load "{n + 1}.dag"')
    assert "GREWRITE_MAX_LOAD_DEPTH" in grewrite("0.dag").err
    assert "GREWRITE_MAX_NESTING" in grewrite(folder("m.dot", "digraph " + "{" * 500 + "}" * 500)).err
    monkeypatch.setenv("GREWRITE_MAX_FILE_MB", "1")
    assert "holds 2 MB, and the limit is 1" in grewrite(folder("big.dag", "#" * 2_000_000)).err


def test_a_limit_can_be_raised(monkeypatch):
    text = "a -> b; show " + "(" * 150 + "a" + ")" * 150
    assert script(text).status == 2
    monkeypatch.setenv("GREWRITE_MAX_NESTING", "150")
    assert script(text).out == "{a}\n"


@pytest.mark.exhaustive
def test_the_command_under_a_cap_of_four_gigabytes(folder):
    resource = pytest.importorskip("resource")
    hub = folder("hub.dag", "".join(f"h -> v{n}\n" for n in range(MILLION)))
    line = folder("chain.csv", "from,to\n" + "".join(f"v{n},v{n + 1}\n" for n in range(MILLION)))
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))}
    assert in_process(line, "-e", "assert v0 _||_ v999999 | v5; essential", **capped).status == 0
    assert "GREWRITE_MAX_MEMORY_MB" in in_process(hub, "-e", "assert v0 _||_ v1 | h; cov", **capped).err
    exploding = "transform t() { stage { r: i <- k -> j, i != j => i -- j } }; t"
    assert "GREWRITE_MAX_MEMORY_MB" in in_process(hub, "-e", exploding, **capped).err


def test_threads_that_share_a_graph_get_right_answers():
    graph = random_dag(3000)

    def answers(start):
        given = range(start, 3000, 11)
        asked = [node for node in range(0, 3000, 7) if node not in given]
        separations = [graph.dsep(a, b, given) for a, b in pairwise(asked)]
        return (
            separations,
            graph.cov(asked, given),
            graph.mag(asked[:50], given),
            graph.reorder(asked),
            graph.ancestors(asked),
        )

    with loops("always"), ThreadPoolExecutor(6) as pool:
        assert list(pool.map(answers, [*range(6)] * 3)) == [*map(answers, range(6))] * 3


def test_too_many_new_nodes(monkeypatch):
    (rules,) = gw.parse_rules("transform t() { once { r: i in all, j in all => new u = p(i, j), u -> i } }").values()
    monkeypatch.setenv("GREWRITE_MAX_NEW_NODES", "100")
    assert len(chain(10).apply(rules).nodes) == 110
    assert "at least 121 nodes" in refusal(lambda: chain(11).apply(rules))


def test_a_repeat_that_counts_in_binary_has_too_many_passes(monkeypatch):
    text = """transform count() {
        let On = {}
        repeat {
            let Lowest = (all - On) - de(ch(all - On))
            let On = On - an(Lowest) + Lowest
        }
        return nodes On
    }"""
    (rules,) = gw.parse_rules(text).values()
    monkeypatch.setenv("GREWRITE_MAX_PASSES", "100")
    assert len(chain(6).apply(rules)) == 6
    assert "has not settled after 141 passes" in refusal(lambda: chain(40).apply(rules))


def test_a_need_that_is_only_a_lower_bound_is_not_offered_as_enough(monkeypatch):
    monkeypatch.setenv("GREWRITE_MAX_FORMULA", "3")
    with pytest.raises(gw.LimitError) as caught:
        str(gw.model("x -> m -> y; x <-> y").identify("x", "y"))
    assert "it may take far more" in caught.value.help


def test_paths_take_memory_in_proportion_to_those_listed():
    """The 1,445 paths of up to three edges come first, and the next must not wait for all 50,616 of four."""
    complete = gw.Graph.from_edges(combinations(range(40), 2))
    found, peak = peak_bytes(lambda: list(islice(complete.paths(0, 39), 1500)))
    assert [len(found[at].path) // 2 for at in (1444, 1445)] == [3, 4]
    assert peak < 8_000_000


@pytest.mark.parametrize("query", ["paths 0, 1", "separators 0, 1"])
def test_a_listing_stops_at_the_memory_limit(monkeypatch, query):
    """Twenty ways of two inner nodes each have a million separators, and with the links between them more paths."""
    ways = [edge for n in range(2, 42, 2) for edge in ((0, n), (n, n + 1), (n + 1, 1))]
    links = list(combinations(range(2, 42, 2), 2)) if "paths" in query else []
    graph = gw.Graph.from_edges(ways + links)
    monkeypatch.setenv("GREWRITE_MAX_MEMORY_MB", "1")
    assert "at least 2 MB" in refusal(lambda: graph.query(f"{query} limit 100000000"))


def test_the_dummies_of_a_regression_count_against_the_memory_limit(monkeypatch):
    generator = np.random.default_rng(0)
    data = {"a": [f"level{n % 100}" for n in range(1000)], "b": generator.random(1000), "c": generator.random(1000)}
    model = gw.model("a -> c -> b; a -> b")
    assert model.estimate("c", "b", data).given == ("a",)
    monkeypatch.setenv("GREWRITE_MAX_MEMORY_MB", "1")
    for job in (lambda: model.estimate("c", "b", data), lambda: model.fit(data)):
        assert "with the dummies of `a`" in refusal(job)


def test_memory_that_the_system_refuses_is_a_memory_error():
    with pytest.raises(MemoryError):
        reserved_cells(1 << 60)


def test_a_graph_keeps_nothing_for_each_transform_that_searched_it():
    graph = chain(10)
    for _ in range(20):
        (rules,) = gw.parse_rules("transform t(S) { return on S + an(S) }").values()
        assert len(graph.apply(rules, 3).nodes) == 4
    assert len(graph.edge_table.adjacency.spare) == 2
