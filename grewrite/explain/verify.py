"""The search for the smallest graph on which a claim about a transform is wrong."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grewrite.base.errors import GrewriteError, LimitError, code
from grewrite.base.text import printable
from grewrite.explain import tried
from grewrite.explain.cases import Cases, edge_texts, every_case, memberships, node_name, random_cases, smaller
from grewrite.explain.claims import Claim, call_text
from grewrite.graph.kinds import UNSTATED
from grewrite.graph.pairs import Mask
from grewrite.graph.results import Report

Progress = Callable[[int, int], None]  # cases done, and their total
_MOST_EXHAUSTIVE_NODES = 6
_MOST_CASES_OF_A_SIZE = 5_000_000
_MOST_SAMPLES = 1_000_000
_MOST_SETS = 8  # a node can be in any of them, so each doubles its choices
_RANDOM_SIZES = 4  # how many sizes beyond the exhaustive ones


class Verification(Report):
    """`value` is whether no counterexample was found among `cases`; `counterexample` is a script."""

    def __init__(self, headline: str, cases: int, counterexample: list[str] | None = None) -> None:
        self.value = counterexample is None
        self.cases = cases
        self._headline = headline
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
    while simpler := next((other for other in smaller(case) if _first_broken(claim, other) == 0), None):
        case = simpler
    return case


def _script(claim: Claim, case: Cases) -> list[str]:
    edges = case.edges[0]
    has_an_edge = edges.any((0, 1)) | edges.any((0, 2))
    parts = [*edge_texts(edges), *(f"{node_name(node)} ~ 1" for node in np.flatnonzero(~has_an_edge).tolist())]
    if case.kind not in UNSTATED:
        parts.append(f"kind {case.kind}")
    try:
        rest = claim.script(case)
    except GrewriteError as error:
        rest = [f"# {error.message}", call_text(claim.transform, case)]
    return [f"model counterexample {{ {'; '.join(parts)} }}", *rest]


def _require_in_range(upto: int, samples: int, seed: int) -> None:
    if not all(isinstance(number, int) and number >= 0 for number in (upto, samples, seed)):
        raise GrewriteError("`upto`, `samples` and `seed` are whole numbers, and not negative")
    if not 1 <= upto <= _MOST_EXHAUSTIVE_NODES:
        raise GrewriteError(f"`upto` must be from 1 to {_MOST_EXHAUSTIVE_NODES}", help="`samples` tries larger graphs")
    if samples > _MOST_SAMPLES:
        raise GrewriteError(f"`samples` must be from 0 to {_MOST_SAMPLES:,}")


def _case_count(drafts: Mask, choices: Mask) -> int:
    return len(drafts) * len(choices) ** drafts.shape[-1]


def _exhaustive_drafts(family: tried.Family, choices: Mask, upto: int) -> list[Mask]:
    """Those of each size from 1, for as long as every case can be tried."""
    found = []
    for size in range(1, upto + 1):
        drafts = tried.every_draft(family, size)
        if drafts is None or _case_count(drafts, choices) > _MOST_CASES_OF_A_SIZE:
            break
        found.append(drafts)
    return found


def verify(
    claim: Claim, upto: int = 5, samples: int = 400, seed: int = 0, progress: Progress | None = None, over: str = "dag"
) -> Verification:
    """Every graph of the kind and choice of sets up to `upto` nodes, and then `samples` random larger ones."""
    _require_in_range(upto, samples, seed)
    if len(claim.transform.definition.parameters) > _MOST_SETS:
        raise GrewriteError(f"`verify` takes transforms of up to {_MOST_SETS} sets")
    family = tried.family_named(over)
    claimed = f"{code(claim.transform.name)} {claim.text(over)}"
    choices = memberships(claim.transform)
    exhaustive = _exhaustive_drafts(family, choices, upto)
    total = samples + sum(_case_count(drafts, choices) for drafts in exhaustive)

    def batches() -> Iterator[Cases]:
        for drafts in exhaustive:
            yield from every_case(drafts, choices, over)
        generator = np.random.default_rng(seed)
        for step in range(_RANDOM_SIZES):
            count = (samples + step) // _RANDOM_SIZES
            yield from random_cases(len(exhaustive) + 1 + step, choices, count, over, generator)

    done = 0
    for batch in batches():
        if (at := _first_broken(claim, batch)) is not None:
            script = _script(claim, _shrunk(claim, batch.part(at, at + 1)))
            headline = f"# false that {claimed} on every {family.title}. The smallest counterexample found:"
            return Verification(headline, done + at + 1, script)
        done += batch.count
        if progress:
            progress(done, total)
    larger = f", and {samples:,} random ones of up to {len(exhaustive) + _RANDOM_SIZES}" if samples else ""
    return Verification(
        f"true as far as tried: {claimed} in {done:,} cases (every {family.title} of up to {len(exhaustive)} nodes "
        f"with every choice of sets{larger}). That is evidence, not a proof.",
        done,
    )
