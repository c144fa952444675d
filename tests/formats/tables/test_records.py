"""Results as tables."""

import pandas as pd

import grewrite as gw
from tests.support.command import script
from tests.support.data import SURVEY_FRAME


def test_listings_are_tables(folder):
    model = '"=a|b" -> m -> y; w -> {m, y}; '
    assert script(model + "independences", "--format", "csv").out.splitlines()[-1] == '"\'=a|b",w,'
    assert r'| "=a\|b" -\> m -\> y | true | true |' in script(model + 'paths "=a|b", y', "--format", "markdown").out
    assert "{}w \\\\" in script(model + "adjust m, y", "--format", "latex").out
    assert script("a -> b; independences", "--format", "csv").out == "a,b,given\n"
    graph = gw.model("z -> x -> y <- m <- x")
    results = (
        graph.fit(SURVEY_FRAME),
        graph.test(SURVEY_FRAME),
        graph.paths("x", "y"),
        graph.instruments("x", "y"),
        graph.adjust("x", "y"),
    )
    assert [len(pd.DataFrame(result.records())) for result in results] == [8, 2, 2, 1, 1]
