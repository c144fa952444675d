"""What a called transform gives its caller and leaves alone, and the nodes that rules make."""

import grewrite as gw
from tests.support.command import script

BLANKET = "transform near(S) { let D = {}; once { r: i in S, i *-* j => j in D }; return nodes D - S }\n"


def test_a_transform_is_a_set_function():
    model = BLANKET + "a -> b -> c -> d; "
    assert gw.run(model + "show near(near(a)) + d; dsep a, d | near(a)") == [("a", "c", "d"), True]
    assert "b in D    by r" in script(model + "near a; why b").out
    assert "r (once of near) fails at" in script(model + "near a; why d").out


def test_a_called_transform_leaves_the_graph_and_its_kind_alone():
    rules = "transform ends() { apply cov(all, {}); let D = {}; once { r: i <-> j => i in D }; return nodes D }\n"
    rules += "transform t() { let D = ends(); return on all }; a -> b; c ~ 1; t"
    assert (gw.run(rules)[0].kind, gw.run(rules)[0].edge_count) == ("dag", 1)


def test_a_called_transform_on_few_nodes_leaves_the_callers_relations_whole():
    rules = """transform cut(A) { return on A }
    transform pairs(A) { apply cut(A); once { a: i -> j, not j -> i => r(i, j) }; return relation r }
    transform t(A) { once { a: i -> j => mine(i, j) }; let r = pairs(A); return relation mine }
    a -> b -> c -> d -> e; t a, b"""
    assert gw.run(rules)[0] == [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]


def test_a_new_node_is_made_once_and_joins_no_set_unasked():
    rules = """transform t(S) {
        let Rest = all - S
        once { a: i -> j => new u = mid{i, j}, i -- u }
        once { b: i -> j => new u = mid{j, i}, j -- u; c: i in Rest, j in Rest => i <-> j }
    }
    a -> b; mid_a_b ~ 1; t a"""
    assert gw.run(rules)[0] == gw.model("a -> b <-> mid_a_b; a -- mid_a_b_2 -- b")
