"""`estimate`: an effect from data, by the set that `adjust` finds or else by an instrument."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grewrite.base.errors import GrewriteError, code
from grewrite.base.text import spelled
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import Ids
from grewrite.graph.results import NodeSet, Report, set_text
from grewrite.numbers.moments import NO_VARIANCE, Moments
from grewrite.numbers.sample import Sample, Source, read_sample
from grewrite.queries import sets
from grewrite.queries.causal.adjustment import Adjustment
from grewrite.queries.causal.effect import require_single
from grewrite.queries.causal.instruments import instruments

_WEAK = 10  # an instrument whose F statistic is under this (Staiger and Stock 1997)


class _Slope(NamedTuple):
    estimate: float
    se: float
    strength: float | None  # the F statistic of the first stage, if there is an instrument


def _two_stages(moments: Moments, df: int) -> _Slope:
    """The variables are Y, X, and then the instrument's. Without those, X is its own instrument."""
    r = moments.correlations
    has_instrument = len(r) > 2
    tools = slice(2, None) if has_instrument else slice(1, 2)
    first_stage = np.linalg.solve(r[tools, tools], r[tools, 1])
    explained = float(first_stage @ r[tools, 1])
    if explained < NO_VARIANCE:
        x, instrument = (code(variable.node) for variable in moments.variables[1:3])
        raise GrewriteError(f"the instrument {instrument} is unrelated to {x} in these data")
    slope = float(first_stage @ r[tools, 0]) / explained
    residual_variance = float(1 - 2 * slope * r[0, 1] + slope**2)
    units = float(moments.deviations[0] / moments.deviations[1])
    count = len(first_stage)
    strength = explained / count / ((1 - explained) / (df + 1 - count)) if has_instrument else None
    return _Slope(slope * units, units * (residual_variance / explained / df) ** 0.5, strength)


class Estimate(Report):
    """`estimate` and `se`, the 95% interval from `lower` to `upper`, and the `method` with what is `given`."""

    def __init__(self, effect: Adjustment, source: Source, given: NodeSet, instrument: Label | None) -> None:
        x, y = (effect.model.nodes[nodes[0]] for nodes in (effect.x, effect.y))
        leading = [y, x] if instrument is None else [y, x, instrument]
        self._sample = sample = read_sample(effect.model, [*leading, *given], source, coded=given)
        _require_two_levels(sample, [y, x])
        moments = sample.moments()
        moments.require_rows(len(moments.variables) + 1, "this regression")
        covariates = sum(variable.node not in leading for variable in moments.variables)
        moments = moments.given_the_last(covariates)
        moments.require_full_rank()
        df = moments.rows - covariates - 2
        self.estimate, self.se, strength = _two_stages(moments, df)
        margin = float(special.stdtrit(df, 0.975)) * self.se
        self.lower, self.upper = self.estimate - margin, self.estimate + margin
        self.p = float(2 * special.stdtr(df, -abs(self.estimate) / self.se))
        self.rows = moments.rows
        self.given, self.instrument = given, instrument
        self.method = "adjustment" if instrument is None else "instrument"
        self._title = effect.text
        self.notes = [*sample.notes, *effect.notes()]
        if strength is not None:
            warning = ": it is weak, so the interval is too short" if strength < _WEAK else ""
            self.notes.append(f"the instrument has F = {strength:.3g}{warning}")

    def lines(self) -> Iterator[str]:
        yield from self._sample.reading_lines()
        interval = f"95% interval {self.lower:.4g} to {self.upper:.4g}"
        yield f"{self._title}: {self.estimate:.6g} (se {self.se:.4g}, {interval})"
        how = "least squares" if self.instrument is None else f"two-stage least squares with {spelled(self.instrument)}"
        yield f"by {how}, given {set_text(self.given)}, from {self.rows:,} rows"
        yield "(this assumes linear means and equal variances)"
        yield from (f"({note})" for note in self.notes)

    def records(self) -> list[dict[str, Any]]:
        figures = {key: getattr(self, key) for key in ("estimate", "se", "lower", "upper", "p", "method")}
        instrument = None if self.instrument is None else str(self.instrument)
        return [{**figures, "given": list(map(str, self.given)), "instrument": instrument, "n": self.rows}]

    def data(self) -> dict[str, Any]:
        return {**self.records()[0], "read_as": self._sample.readings, "notes": self.notes}


def _require_two_levels(sample: Sample, labels: Sequence[Label]) -> None:
    for label in labels:
        if len(levels := sample.levels(label)) > 2:
            raise GrewriteError(
                f"{code(label)} is a category with {len(levels)} levels, so the effect is no one number",
                help="compare two levels at a time; or if they are numbers on a scale, mark it `continuous`",
            )


def estimate(graph: MixedGraph, x: Ids | None, y: Ids | None, source: Source, which: str = "total") -> Estimate:
    effect = Adjustment(graph, "estimate", x, y, which)
    require_single("estimate", effect.x, effect.y)
    if not effect.is_direct and effect.no_effect:
        raise GrewriteError(effect.no_effect, help="the model says that it is 0, and `test` checks the model")
    best = None if effect.is_direct else effect.closest_to_y()
    given = next(effect.minimal_sets(), None) if best is None else effect.named(best)
    if given is not None:
        return Estimate(effect, source, given, None)
    may_have_instruments = not effect.is_of_a_class and not effect.obstacles
    found = list(instruments(effect, required=effect.adjusted)) if may_have_instruments else []
    if not found:
        message = f"no set is valid for {effect.text}, and no instrument is known"
        raise GrewriteError(message, help="; ".join(effect.obstacles) or _other_ways(effect))
    parents = effect.named(sets.searched(graph, "_pa", effect.x))  # which tend to be the strongest
    instrument, given = min(found, key=lambda each: (each.node not in parents, len(each.given)))
    return Estimate(effect, source, given, instrument)


def _other_ways(effect: Adjustment) -> str:
    linear = "`fit` and then `effects` give it if the linear model is identified"
    return f"`identify` has a formula for it, and {linear}" if effect.is_identified else linear
