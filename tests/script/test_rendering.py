"""Answers as text and as JSON."""

from tests.support.command import objects, script


def test_text_says_what_the_missing_edges_mean():
    assert script("a -> b -> c -> d; cov a, c, d | b").out == (
        "covariance graph on a, c, d\n"
        "given b\n"
        "  c <-> d\n"
        "a missing edge means that the pair is independent given the conditioning set:\n"
        "  a _||_ c | b\n"
        "  a _||_ d | b\n"
    )


def test_json_has_one_object_for_each_query():
    graph, verdict, matrix, statements = objects("1 -> 2 -> 3; let S = 1; con | 2; dsep 1, 3; matrix; independences")
    assert graph == {"query": "con | 2", "kind": "concentration", "nodes": ["1", "3"], "given": ["2"], "edges": []}
    assert verdict == {"query": "dsep 1, 3", "value": False}
    assert matrix["values"] == [[1, 0, 0], [1, 1, 0], [0, 1, 1]]
    assert statements["value"] == [{"a": ["1"], "b": ["3"], "given": ["2"]}]


def test_help_describes_a_transform_in_its_own_words():
    assert "unless the model implies" in script("help cov").out
    assert "transition:" in script("rules cov").out
    assert "Mine." in script('transform t() { "Mine." }; help').out
