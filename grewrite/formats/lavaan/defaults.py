"""What lavaan adds to a model unasked, and the arguments of a call that change it."""

import re
from collections import Counter
from itertools import combinations
from typing import NamedTuple

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, code


class Options(NamedTuple):
    """As `sem()` has them."""

    joins_factors: bool = True  # exogenous factors covary
    joins_responses: bool = True  # so do responses that predict nothing
    fixes_single: bool = True  # a factor's only indicator has no error
    fixes_first: bool = True  # a factor's first loading is 1


def _of_call(function: str, arguments: str) -> Options:
    stated = {name: value == "T" for name, value in re.findall(r"([\w.]++)\s*=\s*([TF])(?:RUE|ALSE)?\b", arguments)}
    usual = function != "lavaan"
    is_orthogonal = stated.get("orthogonal") or stated.get("orthogonal.x")
    return Options(
        stated.get("auto.cov.lv.x", usual) and not is_orthogonal,
        stated.get("auto.cov.y", usual),
        stated.get("auto.fix.single", usual),
        stated.get("auto.fix.first", usual) and not stated.get("std.lv"),
    )


def options_for(name: str | None, source: Source) -> Options:
    """From the calls that fit the model of that name."""
    if name is None:
        return Options()
    start = rf"(?m)^[^#\n]*?\b(sem|cfa|growth|lavaan)\s*+\(\s*+(?:model\s*+=\s*+)?{re.escape(name)}\s*+"
    calls = list(re.finditer(start + r"(?=[,)])((?:[^()]|\([^()]*+\))*+)", source.text))
    found = [_of_call(call[1], call[2]) for call in calls] or [Options()]
    for call, options in zip(calls, found, strict=False):
        if options._replace(fixes_first=True) != found[0]._replace(fixes_first=True):  # the scale changes no fit
            message = f"the calls that fit {code(name)} make different models of it"
            raise GrewriteError(message, source.span(*call.span(1)), "keep one of them")
    return found[0]


class Defaults:
    """Covariances among exogenous factors, exogenous covariates and final responses; no error in a lone indicator."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.factors: dict[str, None] = {}
        self.responses: dict[str, None] = {}
        self.predictors: dict[str, None] = {}
        self.modelled: set[str] = set()  # a covariate with a stated mean or (co)variance stops being exogenous
        self._loadings: dict[tuple[str, str], None] = {}

    def loading(self, factor: str, indicator: str) -> None:
        self.factors[factor] = None
        self._loadings[factor, indicator] = None

    def without_error(self) -> list[str]:
        """The indicators that have a factor to themselves."""
        per_factor = Counter(factor for factor, _ in self._loadings)
        per_indicator = Counter(name for _, name in self._loadings)
        alone = [name for factor, name in self._loadings if per_factor[factor] == per_indicator[name] == 1]
        return alone if self.options.fixes_single else []

    def pairs(self) -> list[tuple[str, str]]:
        """Those that covary unless the model says otherwise."""
        indicators = {name for _, name in self._loadings}
        not_exogenous = {*self.factors, *indicators, *self.responses, *self.modelled}
        factors = [name for name in self.factors if name not in indicators and name not in self.responses]
        responses = [name for name in self.responses if name not in indicators and name not in self.predictors]
        groups = (
            factors if self.options.joins_factors else [],
            [name for name in self.predictors if name not in not_exogenous],
            responses if self.options.joins_responses else [],
        )
        limits.check_edges(sum(len(group) ** 2 // 2 for group in groups))
        return [pair for group in groups for pair in combinations(group, 2)]
