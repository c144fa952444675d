"""`verify`: its counterexamples, and what it says of success."""

import pytest

import grewrite as gw
from tests.support.command import script

FORGETFUL = "transform mine(S | C) { apply complete(all - C, {}); return on S { r: i *-* j => i <-> j } }"


@pytest.mark.parametrize(
    ("rules", "claim", "nodes"),
    [
        (FORGETFUL, "against cov", 3),
        ("transform mine(S | C) { apply complete(all - S - C, C); return on S }", "preserves independence", 4),
        ("transform mine() { stage { flip: i -> j => drop i -> j, j -> i } }", "preserves independence", 2),
        ("transform mine(Q) { once { r: i -> k -> j, k in Q => i -> j } }", "against ancestor upto 2", 4),
        ("transform mine(Q) { once { r: i in Q, j in Q => i -- j }; apply ancestor(Q) }", "against ancestor", 2),
    ],
)
def test_the_smallest_counterexample_can_be_pasted(rules, claim, nodes):
    run = script(f"{rules}; verify mine {claim}")
    assert run.status == 1
    assert (f"v{nodes}" in run.out, f"v{nodes + 1}" in run.out) == (True, False)
    assert script(f"{rules}\n{run.out}").status == (2 if "flip" in rules else 1)


def test_success_counts_its_cases_and_claims_no_proof():
    found = gw.verify(gw.parse_rules("transform mine(S | C) { apply con(S, C) }")["mine"], "con", upto=3, samples=10)
    assert (found.value, found.cases) == (True, 3 + 2 * 9 + 6 * 27 + 10)
    assert "not a proof" in str(found)
    assert found.data() == {"value": True, "cases": found.cases, "counterexample": None}


@pytest.mark.parametrize("kind", ["admg", "mag", "essential", "pag", "cyclic"])
def test_verify_over_a_kind(kind):
    right = "transform t(S | C) { apply cov(S, C) }; "
    found = gw.run(f"{right} verify t against cov over {kind} upto 3 samples 20")[0]
    assert found
    assert gw.run(f"verify pag preserves independence over {kind} upto 3 samples 4")[0]
    wrong = "transform t(S | C) { return on S { r: i *-* j => i <-> j } }\n"
    failure = script(f"{wrong} verify t against cov over {kind}")
    assert script(wrong + failure.out).status == 1
