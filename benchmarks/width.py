"""python -m benchmarks.width [N ...]: every query on shapes that nothing was tuned to, in milliseconds.

There is no peer here. The table is for spotting a cell that is out of line, or that grows faster than its answer.
"""

import _thread
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from functools import partial
from itertools import islice
from pathlib import Path

import grewrite as gw
from benchmarks import models
from benchmarks.models import Model
from grewrite.base.policy import Policy

PATIENCE = 6  # seconds for one cell
SHAPES = {
    shape.__name__: (shape, 0.1, 0.1)
    for shape in (models.random_dag, models.deep, models.chain, models.hub, models.layers, models.lattice)
}
SHAPES |= {
    "all C": (models.random_dag, 0.98, 0),
    "all M": (models.random_dag, 0, 0.98),
    "deep M": (models.deep, 0, 0.98),
}


def queries(m):
    g, S, C = m.graph, m.S, m.C
    order, inside = m.order.tolist(), set(S)
    ordered = [node for node in order if node in inside]
    x, y = ordered[len(S) // 3], ordered[-1]
    yield from (
        (name, lambda name=name: getattr(g, name)(S, C))
        for name in ("cov", "con", "reg", "blockcon", "summary", "ribbonless", "mag")
    )
    yield from ((name, getattr(g, name)) for name in ("ancestor", "moral", "essential", "classify"))
    yield from {
        "admg": lambda: g.admg(S),
        "dsep": lambda: g.dsep(x, y, C),
        "why dsep": lambda: g.why_dsep(x, y, C),
        "chain": lambda: g.chain("lwf", [ordered[: len(S) // 2], ordered[len(S) // 2 :]], C),
        "reorder": lambda: g.reorder(ordered, C),
        "extend": lambda: g.essential().extend(),
        "equivalent": lambda: g.equivalent(g),
        "do": lambda: g.do(x),
        "independences": g.independences,
        "10 separators": lambda: list(islice(g.separators(x, y), 10)),
        "10 adjust": lambda: list(islice(g.adjust(x, y), 10)),
        "optimal": lambda: g.optimal(x, y),
        "instruments": lambda: g.instruments(x, y),
        "pag": lambda: g.pag(S, C),
        "canonical": lambda: g.admg(S).canonical(),
        "swig": lambda: g.swig(x),
        "10 paths": lambda: list(islice(g.paths(x, y), 10)),
        "frontdoor": lambda: g.frontdoor(x, y),
        "identify": lambda: bool(g.admg(S).identify(x, y)),
        "blanket": lambda: g.blanket(x),
        "district": lambda: g.district(x),
        "order": g.order,
        "without_nodes": lambda: g.without_nodes([x]),
    }.items()
    for format in ("dag", "json", "csv", "dagitty"):
        yield f"write {format}", partial(g.to_text, format)
        yield f"read {format}", partial(gw.model, g.to_text(format), format)
    with tempfile.TemporaryDirectory() as folder:
        g.save(path := Path(folder, "model.dag"))
        command = [sys.executable, "-m", "grewrite", path, "-e", f"dsep {x}, {y}; essential"]
        yield "the command", lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def milliseconds(job):
    times = []
    while len(times) < 3 and sum(times) < 0.5:  # the first run also plans
        (alarm := threading.Timer(PATIENCE, _thread.interrupt_main)).start()
        start = time.perf_counter()
        try:
            job()
            times.append(time.perf_counter() - start)
        except gw.LimitError:
            return f"refused in {time.perf_counter() - start:.1f} s"
        except KeyboardInterrupt:
            if time.perf_counter() - start < PATIENCE - 0.1:  # the user's own
                raise
            return f"over {PATIENCE} s"
        finally:
            alarm.cancel()
    return f"{1000 * min(times):,.{2 if min(times) < 0.01 else 0}f}"


def main():
    warnings.simplefilter("ignore", gw.GrewriteWarning)
    Policy.mode = "always"
    gw.model("a -> c <- b").pag()  # compiles the join loop, which would otherwise fill the first cells
    print("verify cov against cov:", milliseconds(partial(gw.verify, "cov", "cov")))
    print("verify mag preserves independence:", milliseconds(partial(gw.verify, "mag")))
    for n in map(int, sys.argv[1:] or (10, 1000, 100_000)):
        cases = [
            queries(Model(n, shape, min(c, 1 - 3 / n), min(m, 1 - 3 / n), seed=7)) for shape, c, m in SHAPES.values()
        ]
        print(f"\n| n = {n:,} | {' | '.join(SHAPES)} |\n|---{'|---:' * len(SHAPES)}|")
        for row in zip(*cases, strict=True):
            print(f"| {row[0][0]} | {' | '.join(milliseconds(job) for _, job in row)} |", flush=True)


if __name__ == "__main__":
    main()
