"""The search for the smallest DAG on which a claim about a transform is wrong."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grewrite.base.errors import GrewriteError, LimitError, code
from grewrite.base.text import printable
from grewrite.explain import cases as dags
from grewrite.explain.cases import Cases
from grewrite.explain.claims import Claim, call_text, node_name
from grewrite.graph.results import Report

Progress = Callable[[int, int], None]  # cases done, and their total
MOST_EXHAUSTIVE_NODES = 6
_MOST_CASES_OF_A_SIZE = 5_000_000
_MOST_SAMPLES = 1_000_000
_RANDOM_SIZES = 4  # how many sizes beyond the exhaustive ones


class Verification(Report):
    """`value` is whether no counterexample was found among `cases`; `counterexample` is a script."""

    def __init__(self, headline: str, cases: int, counterexample: list[str] | None = None) -> None:
        self.value, self.cases, self._headline = counterexample is None, cases, headline
        self.counterexample = counterexample and "\n".join(counterexample)

    def __bool__(self) -> bool:
        return self.value

    def lines(self) -> Iterator[str]:
        yield from map(printable, [self._headline, *(self.counterexample or "").splitlines()])

    def data(self) -> dict[str, Any]:
        return {"value": self.value, "cases": self.cases, "counterexample": self.counterexample or None}


def _first_broken(claim: Claim, cases: Cases) -> int | None:
    try:
        broken = claim.broken(cases)
        return int(broken.argmax()) if broken.any() else None
    except LimitError:
        raise
    except GrewriteError:  # such as a stage that never settles: halve the batch to find where
        if cases.count == 1:
            return 0
    half = cases.count // 2
    if (found := _first_broken(claim, cases.part(0, half))) is not None:
        return found
    found = _first_broken(claim, cases.part(half, cases.count))
    return None if found is None else half + found


def _shrunk(claim: Claim, case: Cases) -> Cases:
    while simpler := next((other for other in dags.smaller(case) if _first_broken(claim, other) == 0), None):
        case = simpler
    return case


def _script(claim: Claim, case: Cases) -> list[str]:
    arrows = case.arrows[0]
    parts = [f"{node_name(tail)} -> {node_name(head)}" for tail, head in np.argwhere(arrows)]
    parts += [f"{node_name(node)} ~ 1" for node in np.flatnonzero(~(arrows | arrows.T).any(axis=0)).tolist()]
    try:
        rest = claim.script(case)
    except GrewriteError as error:
        rest = [f"# {error.message}", call_text(claim.transform, case)]
    return [f"model counterexample {{ {'; '.join(parts)} }}", *rest]


def verify(
    claim: Claim, upto: int = 5, samples: int = 400, seed: int = 0, progress: Progress | None = None
) -> Verification:
    """Every DAG and choice of sets up to `upto` nodes, and then `samples` random larger ones."""
    if not all(isinstance(number, int) and number >= 0 for number in (upto, samples, seed)):
        raise GrewriteError("`upto`, `samples` and `seed` are whole numbers, and not negative")
    if not 1 <= upto <= MOST_EXHAUSTIVE_NODES:
        raise GrewriteError(f"`upto` must be from 1 to {MOST_EXHAUSTIVE_NODES}", help="`samples` tries larger DAGs")
    if not 0 <= samples <= _MOST_SAMPLES:
        raise GrewriteError(f"`samples` must be from 0 to {_MOST_SAMPLES:,}")
    if len(claim.transform.definition.parameters) > 8:
        raise GrewriteError("`verify` takes transforms of up to 8 sets")
    choices, generator = dags.memberships(claim.transform), np.random.default_rng(seed)
    counts = [len(dags.distinct_dags(size)) * len(choices) ** size for size in range(1, upto + 1)]
    counts = [count for count in counts if count <= _MOST_CASES_OF_A_SIZE]

    def groups() -> Iterator[Cases]:
        for size in range(1, len(counts) + 1):
            yield dags.every_case(size, choices)
        for step in range(_RANDOM_SIZES):
            yield dags.random_cases(len(counts) + 1 + step, choices, (samples + step) // _RANDOM_SIZES, generator)

    done, name = 0, code(claim.transform.name)
    for group in groups():
        batch = max(16, 1 << 17 >> group.size)
        for part in (group.part(start, start + batch) for start in range(0, group.count, batch)):
            if (at := _first_broken(claim, part)) is not None:
                script = _script(claim, _shrunk(claim, part.part(at, at + 1)))
                headline = f"# false that {name} {claim.text}. The smallest counterexample found:"
                return Verification(headline, done + at + 1, script)
            done += part.count
            if progress:
                progress(done, sum(counts) + samples)
    larger = f", and {samples:,} random ones of up to {len(counts) + _RANDOM_SIZES}" if samples else ""
    return Verification(
        f"true as far as tried: {name} {claim.text} in {done:,} cases (every DAG of up to {len(counts)} nodes "
        f"with every choice of sets{larger}). That is evidence, not a proof.",
        done,
    )
