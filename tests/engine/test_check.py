"""What a transform may not say, about loops, calls, facts and new nodes."""

import pytest

import grewrite as gw


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("repeat { return on all }", "cannot hold a `return`"),
        ("repeat { apply canonical() }", "which makes new nodes"),
        ("repeat { once { r: i -> j => new u = n(i), u -> i } }", "cannot hold `new`"),
        ("once { r: i -> j => new i = n(j) }", "`i` is a node already"),
        ("let D = canonical()", "returns a graph, not nodes"),
        ("input calls(i, j, k); return relation calls", "have 2 places, not 3"),
        ("return relation calls", "input calls"),
        ("once { r: a in all, b in an(a) => b -> a }", "`a` is a variable of the rule"),
    ],
)
def test_mistakes_have_a_place(steps, message):
    with pytest.raises(gw.GrewriteError, match=message) as caught:
        gw.run(f"transform t() {{ {steps} }}; a -> b; fact calls(a, b); t")
    assert caught.value.span


def test_the_new_words_are_not_reserved():
    rules = "once { r: new -> mark => latent(new), mark(mark), new in D }; once { s: latent(new), mark(i) => i -> new }"
    text = f"transform fact(S) {{ let D = {{}}; {rules}; return relation on all }}; over -> input; fact an(input)"
    assert gw.run(text)[0].edge_count == 2
