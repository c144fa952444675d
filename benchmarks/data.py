"""`fit` against lavaan and `test` against dagitty. Both need Rscript with those packages, and are left out without."""

import json
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import grewrite as gw
from benchmarks.timing import Row, require_same, timed

DEMOCRACY = """
ind60 =~ x1 + x2 + x3; dem60 =~ y1 + a*y2 + b*y3 + c*y4; dem65 =~ y5 + a*y6 + b*y7 + c*y8
dem60 ~ ind60; dem65 ~ ind60 + dem60
y1 ~~ y5; y2 ~~ y4 + y6; y3 ~~ y7; y4 ~~ y8; y6 ~~ y8
"""
_LAVAAN = """
data <- lavaan::PoliticalDemocracy; write.csv(data, "data.csv", row.names = FALSE)
fit <- function() lavaan::sem(readLines("model"), data, fixed.x = FALSE)
deviance <- lavaan::fitMeasures(fit(), "chisq")
cat(median(replicate(30, system.time(fit(), gcFirst = FALSE)[["elapsed"]])), deviance)
"""
_DAGITTY = """
data <- read.csv("data.csv", stringsAsFactors = TRUE)
tests <- lapply(strsplit(readLines("model"), " "),
                function(s) structure(list(X = s[1], Y = s[2], Z = s[-(1:2)]), class = "dagitty.ci"))
seconds <- system.time(found <- dagitty::localTests(tests = tests, data = data, type = "cis.chisq"))[["elapsed"]]
cat(seconds, found$x2)
"""


def _in_r(package, code, model, data=None):
    """The numbers that the code prints, and the data; or None without the package."""
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode
    ):
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_text(model)
        if data is not None:
            data.to_csv(Path(folder, "data.csv"), index=False)
        printed = subprocess.run(["Rscript", "-e", code], cwd=folder, capture_output=True, text=True, check=True).stdout
        return list(map(json.loads, printed.replace("NA", "NaN").split())), pd.read_csv(Path(folder, "data.csv"))


def _network(rows, generator):
    """Of the size of ALARM: 37 nodes with 2 to 4 levels, 46 arrows, and many rare levels."""
    pairs = [(a, b) for b in range(37) for a in range(max(0, b - 8), b)]
    arrows, columns = [pairs[at] for at in generator.choice(len(pairs), 46, replace=False)], []
    for node in range(37):
        parents, levels = [columns[a] for a, b in arrows if b == node], generator.integers(2, 5)
        strata = np.unique([np.zeros(rows), *parents], axis=1, return_inverse=True)[1]
        chances = generator.dirichlet(np.full(levels, 0.4), strata.max() + 1) * 0.96 + 0.04 / levels
        columns.append((generator.random((rows, 1)) > chances.cumsum(axis=1)[strata, :-1]).sum(axis=1))
    frame = pd.DataFrame({f"v{node}": np.array(list("abcd"))[column] for node, column in enumerate(columns)})
    return gw.Graph.from_edges([(f"v{a}", f"v{b}") for a, b in arrows], list(frame)), frame.astype("category")


def _fit():
    if theirs := _in_r("lavaan", _LAVAAN, DEMOCRACY):
        (seconds, deviance), frame = theirs
        with warnings.catch_warnings(action="ignore"):
            model = gw.model(DEMOCRACY, "lavaan")
        ours, (fit, _) = timed(lambda: (fit := model.with_details().fit(frame), fit.parameters))
        require_same("fit", "lavaan", [round(fit.deviance, 3)], [round(deviance, 3)])
        yield Row("fit, political democracy", len(frame), ours, "lavaan", seconds, 10)


def _test():
    graph, frame = _network(20_000, np.random.default_rng(1))
    statements = "".join(" ".join((*a, *b, *given)) + "\n" for a, b, given in graph.independences())
    if theirs := _in_r("dagitty", _DAGITTY, statements, frame):
        (seconds, *statistics), _ = theirs
        ours, checks = timed(lambda: graph.test(frame).checks)
        both = [
            (check.statistic, other)
            for check, other in zip(checks, statistics, strict=True)
            if check.method == "chi-square"
        ]
        require_same("test", "dagitty", [np.isclose(*pair, rtol=1e-5) for pair in both], [True] * len(both))
        yield Row(f"test, {len(checks)} statements on categories", len(frame), ours, "dagitty", seconds, 10)


def data():
    yield from _fit()
    yield from _test()
