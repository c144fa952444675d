"""Parameter matrices, and data. Each imports its own module, since SciPy and SymPy are slow to load."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grewrite.base.errors import GrewriteError, code
from grewrite.script.answers import Answer
from grewrite.script.models import Model
from grewrite.script.request import Request
from grewrite.syntax.tree import Name

if TYPE_CHECKING:
    from grewrite.numbers.sample import Source

_ALPHA = 0.05


def _behind(request: Request, compute: Callable[..., Any], legend: list[str]) -> Answer:
    if not (subject := request.subject):
        raise request.misuse("needs a query")
    as_latex = request.choice("as", "latex")
    value = compute(request.graph, subject.name, subject.sets, subject.given)
    if as_latex:
        return Answer(value, extra={"latex": value.latex()}, text=value.latex().splitlines())
    return Answer(value, text=[*value.lines(), *legend] if legend else None)


def numeric(request: Request) -> Answer:
    from grewrite.numbers.numeric import numeric

    return _behind(request, numeric, [])


def symbolic(request: Request) -> Answer:
    from grewrite.numbers.symbolic import LEGEND, symbolic

    return _behind(request, symbolic, [LEGEND])


def simulate(request: Request) -> Answer:
    from grewrite.numbers.simulation import simulate

    rows = request.whole_number(request.word())
    return Answer(simulate(request.graph, rows, request.whole_number(request.options.get("seed"))))


def _source(request: Request, name: Name) -> "Source":
    from grewrite.numbers.sample import Source

    path = request.path(name)
    request.context.opened(path)
    missing = request.choice("missing", "refuse", "drop") or "refuse"
    return Source(path, missing, request.whole_number(request.options.get("rows")))


def fit(request: Request) -> Answer:
    from grewrite.numbers.fitting.fit import fit

    fitted = fit(request.graph, _source(request, request.word()))
    request.workspace.models[request.workspace.current] = Model(fitted.graph)
    return Answer(fitted)


def _alpha(stated: Name | None) -> float:
    from grewrite.formats.tables.delimited import number_in

    if not stated:
        return _ALPHA
    if (alpha := number_in(stated.text)) is None:
        raise GrewriteError(f"expected a number, found {code(stated.text)}", stated.span)
    return alpha


def test(request: Request) -> Answer:
    from grewrite.numbers.testing.checks import check_independences

    source = _source(request, request.word())
    return Answer(check_independences(request.graph, source, _alpha(request.options.get("alpha"))))


def effects(request: Request) -> Answer:
    from grewrite.numbers.effects import effects

    return Answer(effects(request.graph, *request.ends))


def estimate(request: Request) -> Answer:
    from grewrite.numbers.estimating import estimate
    from grewrite.script.handlers.analysis import effect_option

    if "from" not in request.options:
        raise request.misuse("needs data")
    source = _source(request, request.options["from"])
    return Answer(estimate(request.graph, *request.ends, source, effect_option(request)))
