"""Plain lines are read in bulk, and must mean what the grammar says."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.syntax import plain
from tests.support.oracles import edge_set


def compare_with_the_grammar(text):
    outcomes = []
    for least in (0, 10**9):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(plain, "WORTHWHILE", least)
            try:
                graph = gw.model(text)
                outcomes.append((graph.nodes, edge_set(graph), graph.details))
            except gw.GrewriteError:
                outcomes.append("refused")
    assert outcomes[0] == outcomes[1]


NAMES = st.sampled_from(["a", "b1", "c.d", "_x", "cov", "let", "7", "all", "dag", '"x ~ y"', '"1"', "e5"])


LINES = st.one_of(
    st.builds("{} {} {}".format, NAMES, st.sampled_from(["->", "<->", "--", "~", "<-"]), NAMES),
    st.builds("{}~{}+ {}".format, NAMES, NAMES, NAMES),
    st.builds(
        "{} ~ {}".format,
        NAMES,
        st.sampled_from(
            ["1", "b1 +", "2*a", "a # c", "1 + a", "-1.5e-3*a - 2*b1", "0*a + -3 * e5", "a - b1", "a 2*b1"]
        ),
    ),
    st.builds("{} -> {} -> z".format, NAMES, NAMES),
)


@settings(max_examples=500)
@given(st.lists(st.tuples(LINES, st.sampled_from(["\n", ";", " \n\n", " ; "])), max_size=4))
def test_the_bulk_reader_agrees_with_the_grammar(lines):
    compare_with_the_grammar("".join(map("".join, lines)))


@given(
    st.lists(
        NAMES | st.sampled_from(["->", "<->", "\n", "\n", "\n", "[e]", "= 1", "{ k\nl -> m\n}", "[\npos\n='1'\n]"]),
        max_size=9,
    )
)
@settings(max_examples=500)
def test_the_bulk_reader_agrees_with_dagittys_grammar(parts):
    compare_with_the_grammar("dag {\n" + " ".join(parts).replace(" \n ", "\n") + "\n}")
