"""The test that suits a statement's columns."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from grewrite.base import limits
from grewrite.graph.nodes import Label
from grewrite.graph.results import Independence
from grewrite.numbers.sample import FEWEST_ROWS, Sample
from grewrite.numbers.sweeps import Array
from grewrite.numbers.testing import categorical, linear, logits
from grewrite.numbers.testing.outcome import Outcome

_STRATA_KEPT = 64  # statements often share what they are given
_ROWS_PER_STRATUM = 16  # with fewer, it pays to number only the combinations that occur


class Tester:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        columns = sample.columns
        self._sizes = {label: len(column.levels) for label, column in columns.items() if column.levels}
        self._gaps = {label: gaps for label, column in columns.items() if (gaps := np.isnan(column.values)).any()}
        self._values = {
            label: np.nan_to_num(column.values).astype(np.intp) if column.levels else column.values
            for label, column in columns.items()
        }
        self._strata = lru_cache(_STRATA_KEPT)(self._combinations)

    @property
    def has_gaps(self) -> bool:
        return bool(self._gaps)

    @property
    def is_plain(self) -> bool:
        """All is continuous and complete, so that one covariance matrix serves every test."""
        return not self._sizes and not self._gaps

    def outcomes(self, statements: Sequence[Independence]) -> list[Outcome]:
        column = {label: position for position, label in enumerate(self._sample.labels)}
        named = [[label for label in (*given, *a, *b) if label in column] for a, b, given in statements]
        if self.is_plain:
            return linear.from_moments(self._sample.moments(), [list(map(column.__getitem__, each)) for each in named])
        # Statements that are given the same come together, so that their strata are still at hand.
        order = sorted(range(len(named)), key=lambda number: [column[label] for label in named[number][:-2]])
        found = {number: self._outcome(named[number]) for number in order}
        return [found[number] for number in range(len(named))]

    def _combinations(self, labels: tuple[Label, ...]) -> tuple[Array, int]:
        """Each row's combination of those categories, and how many there can be."""
        if not labels:
            return np.zeros(self._sample.rows, np.intp), 1
        last = labels[-1]
        earlier, count = self._strata(labels[:-1])
        strata = earlier * self._sizes[last] + self._values[last]
        count *= self._sizes[last]
        if count > len(strata) // _ROWS_PER_STRATUM:
            occurring, strata = np.unique(strata, return_inverse=True)
            count = len(occurring)
        return strata, count

    def _outcome(self, labels: Sequence[Label]) -> Outcome:
        """The labels are what is given, and then the pair."""
        given = labels[:-2]
        # A continuous one comes first, as the response. Which is a logit's must not depend on the order of typing.
        a, b = sorted(labels[-2:], key=lambda label: (self._sizes.get(label, 0), str(label)))
        gaps = [self._gaps[label] for label in (a, b, *given) if label in self._gaps]
        kept = ~np.any(gaps, axis=0) if gaps else slice(None)
        strata, count = self._strata(tuple(label for label in given if label in self._sizes))
        first, second, strata = self._values[a][kept], self._values[b][kept], strata[kept]
        if len(strata) < FEWEST_ROWS:
            return Outcome("too few complete rows", len(strata))
        covariates = np.array([self._values[label][kept] for label in given if label not in self._sizes])
        covariates = covariates.reshape(-1, len(strata))
        are_both_categories = a in self._sizes
        if are_both_categories and not len(covariates):
            return categorical.across_strata(first, second, strata, (count, self._sizes[a], self._sizes[b]))
        limits.CELLS.check(len(strata) * self._sizes.get(b, 1), "the dummies would have")
        regression = linear.Regression(strata, covariates)
        if are_both_categories:
            return logits.test(first, second, regression)
        return regression.test(first, second, is_category=b in self._sizes)
