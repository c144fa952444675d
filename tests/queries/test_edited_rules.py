"""A valid edit to rules/ changes no answer and crashes nothing."""

import re

import pytest
from hypothesis import given, settings

import grewrite as gw
from grewrite.testing import dags, mixed_graphs, models_with_splits
from tests.support import properties
from tests.support.rules import edited

EDITS = {
    "an inequality": lambda text: text.replace("i -- k -- j,    k in M", "i -- k -- j, i != j, k in M"),
    "other variables": lambda text: re.sub(r"\bk\b", "middle", re.sub(r"\bi\b", "one", text)),
    "other parameters": lambda text: re.sub(r"\bS\b", "Kept", re.sub(r"\bC\b", "Given", text)),
    "a relation in each search": lambda text: re.sub(
        r"(?m)^    return nodes",
        "    once { r: i -> j => x(i) }; once { r: x(i) => drop x(i) }\n    return nodes",
        text,
    ),
    "indented": lambda text: text.replace("\ntransform ", "\n  transform  "),
}
CHECKS = [properties.separations, properties.classes, properties.separators, properties.chain_graphs]


@pytest.mark.parametrize("edit", EDITS)
def test_the_queries_still_meet_their_definitions(edit):
    @given(models_with_splits(dags(3, 5) | mixed_graphs(3, 5, lines=False)))
    @settings(max_examples=15)
    def check_all(case):
        graph, split = case
        for check in (*CHECKS, properties.adjustment):
            check(graph, *split)

    with edited(EDITS[edit]):
        check_all()
        graph = gw.model("x <- a -> c <- b -> y; c -> d; x -> y")
        assert graph.why_dsep("a", "b", "d").path == ["a", "->", "c", "<-", "b"]
        assert graph.why_adjust("x", "y", "c").path == "x <- a -> c <- b -> y".split()  # noqa: SIM905


def test_a_new_query_needs_only_its_rules():
    added = '\ntransform skeleton(S) { "The adjacencies."; accepts dag; return on S { r: i *-* j => i -- j } }\n'
    with edited(lambda text: text + added if "transform cov(" in text else text):
        result, trace, plan, verdict, help_text, text = gw.run(
            "a -> b -> c; skeleton a, b; trace skeleton; plan skeleton; verify skeleton against skeleton upto 2;"
            "help skeleton; rules skeleton"
        )
        assert list(result.edges()) == [("a", "--", "b")]
        assert all((trace.stages, plan.stages, verdict, result.why("a", "--", "b")))
        assert "The adjacencies." in str(help_text)
        assert text == added.strip()
        with pytest.raises(gw.GrewriteError, match="`skeleton` does not apply"):
            gw.run("a <-> b; skeleton")
