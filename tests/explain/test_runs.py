"""`trace` and `plan`."""

from hypothesis import assume, given, settings

import grewrite as gw
from grewrite.graph.nodes import Nodes
from grewrite.syntax import tree
from tests.support import programs, reference
from tests.support.command import objects, script
from tests.support.engine import edges_of, transform_of
from tests.support.rounds import recorded_rounds


@given(programs.GENERAL, programs.inputs(4))
@settings(max_examples=50)
def test_a_trace_lists_what_each_rule_changed(text, case):
    (size, edges, sets), transform = case, transform_of(text)
    assume("mark" not in text)
    assume(
        not any(
            isinstance(s, tree.Application) or (isinstance(s, tree.Return) and s.rules)
            for s in transform.definition.steps
        )
    )
    try:
        rounds = recorded_rounds(transform, sets, size, edges)
    except reference.Oscillation:
        return
    expected = []
    for rules, named, nodes, facts in rounds:
        all_added = reference.one_round(rules, named, nodes, facts)[0]
        for rule in rules:
            added, kept, grown = reference.one_round([rule], named, nodes, facts)
            counts = len(added - facts) + len(grown["D"] - named["D"]), len(facts - kept - all_added)
            if any(counts):
                expected.append((rule.name.text, *counts))
    trace = gw.Graph(Nodes(range(size)), edges_of(size, edges)).trace(transform, *sets)
    assert [(c["rule"], len(c["added"]), len(c["dropped"])) for s in trace.stages for c in s["changes"]] == expected


def test_a_trace_points_out_a_rule_that_never_fired():
    assert "never fired: cycle, kite, long_kite" in script("a -> b -- c; trace meek").out


def test_a_plan_names_the_rules_that_prevent_a_walk():
    rules = "transform t(S) { stage { fine: i -> k -> j => i -> j; odd: i -> k -> j, i in S => i -- j } }; plan t; plan dsep"
    mine, separation = (result["value"] for result in objects(rules))
    assert mine[0]["obstacles"] == [{"rules": ["odd"], "reason": "has a guard on an outer node"}]
    assert [stage["operator"] for stage in separation] == ["walk", "walk"]
