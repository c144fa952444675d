"""What to test, and what to adjust for."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from grewrite.base import limits
from grewrite.formats.pictures.emphasis import Emphasis
from grewrite.graph.pairs import Ids
from grewrite.graph.results import NodeSet, names_text, set_text
from grewrite.queries import sets
from grewrite.queries.causal.adjustment import Adjustment
from grewrite.queries.causal.effect import EFFECTS, Effect, ends_of
from grewrite.queries.causal.instruments import instruments as instruments_for
from grewrite.queries.separation import independences as statements
from grewrite.queries.separation import paths as routes
from grewrite.queries.separation import separators as minimal
from grewrite.script.answers import Answer, InstrumentListing, Listing, PathListing
from grewrite.script.request import Request

_LISTED_BY_DEFAULT = 1000  # there can be exponentially many
_BYTES_PER_ITEM = 200  # beside its own tuples, for sorting and drawing it
_Item = TypeVar("_Item", bound=tuple[Any, ...])


def independences(request: Request) -> Answer:
    return Answer(statements.independences(request.graph, request.word().text if request.arguments else "pairs"))


def _bytes_of(item: tuple[Any, ...]) -> int:
    inner = (part for part in item if isinstance(part, tuple))
    return _BYTES_PER_ITEM + sum(map(sys.getsizeof, (item, *inner)))


def _first(request: Request, found: Iterator[_Item]) -> tuple[list[_Item], bool]:
    """As many as the limit allows, and whether those are all."""
    shown, needed = [], 0
    for item in islice(found, request.whole_number(request.options.get("limit"), _LISTED_BY_DEFAULT)):
        shown.append(item)
        needed += _bytes_of(item)
        limits.MEMORY.check(needed, "the listing would take at least")
    return shown, next(found, None) is None


def _listing(request: Request, found: Iterator[NodeSet], title: str) -> Answer:
    shown, complete = _first(request, found)
    index = request.graph.node_table.index
    shown.sort(key=lambda nodes: (len(nodes), [index[label] for label in nodes]))
    return Answer(Listing(shown, title, complete))


def _names(request: Request, nodes: Ids) -> str:
    return names_text(request.graph.node_table.named(nodes))


def _sort_of(is_open: bool, is_causal: bool) -> str:
    if not is_open:
        return "closed"
    return "causal" if is_causal else "biasing"


def paths(request: Request) -> Answer:
    graph = request.graph
    only = request.choice("only", *routes.SORTS)
    shown, complete = _first(request, routes.paths(graph, *request.ends, request.given_or_empty, only))
    x, y = ends_of(graph, "paths", *request.ends)
    given = sets.conditioning_set(graph, request.given_or_empty)
    title = f"paths from {_names(request, x)} to {_names(request, y)}"
    if only:
        title = f"{only} {title}"
    if len(given):
        title += f" given {_names(request, given)}"
    notes = []
    if len(unused := sets.without(sets.with_role(graph, "adjusted"), x, y, given)):
        notes.append(f"{_names(request, unused)} is marked `adjusted`: to condition on it, put it after a bar")
    drawn = [(path, _sort_of(is_open, is_causal)) for path, is_open, is_causal in shown]
    drawing = Emphasis(graph, drawn, graph.node_table.named(given))
    return Answer(PathListing(shown, title, complete), notes=notes, drawing=drawing)


def separators(request: Request) -> Answer:
    a, b = request.sets
    conditioned = sets.conditioning_set(request.graph, request.given_or_empty)
    condition = f", with {_names(request, conditioned)}," if len(conditioned) else ""
    title = f"minimal sets that{condition} separate {_names(request, a)} from {_names(request, b)}"
    return _listing(request, minimal.separators(request.graph, a, b, request.given_or_empty), title)


def effect_option(request: Request) -> str:
    return request.choice("effect", *EFFECTS) or "total"


def adjustment_of(request: Request) -> Adjustment:
    return Adjustment(request.graph, request.name, *request.ends, effect_option(request))


def _with_caveats(effect: Effect, answer: Answer) -> Answer:
    extra = {"population": effect.is_the_populations} if len(effect.selected) else {}
    return answer._replace(notes=[*answer.notes, *effect.notes()], extra={**(answer.extra or {}), **extra})


def _dead_end(effect: Adjustment, answer: Answer) -> Answer:
    extra = None if effect.is_identified is None else {"identified": effect.is_identified}
    return answer._replace(notes=effect.dead_end(), extra=extra)


def adjust(request: Request) -> Answer:
    effect = adjustment_of(request)
    if request.given is None:
        answer = _listing(request, effect.minimal_sets(), f"minimal adjustment sets for {effect.text}")
        there_is_none = answer.value.complete and not answer.value
        return _dead_end(effect, answer) if there_is_none else _with_caveats(effect, answer)
    valid = effect.is_valid(request.given)
    answer = Answer(valid, effect.verdict(request.given, valid))
    return _with_caveats(effect, answer) if valid else answer._replace(notes=effect.obstacles)


def optimal(request: Request) -> Answer:
    effect = adjustment_of(request)
    answer = Answer(effect.optimal_set(), f"optimal adjustment set for {effect.text}")
    if reason := effect.no_effect:
        return Answer(None, extra={"reason": reason}, text=[reason])
    return _dead_end(effect, answer) if answer.value is None else _with_caveats(effect, answer)


def instruments(request: Request) -> Answer:
    effect = Effect(request.graph, request.name, *request.ends, effect_option(request))
    every_set = request.choice("sets", "nearest", "all") == "all"
    found = instruments_for(effect, every_set)
    if every_set or "limit" in request.options:
        shown, complete = _first(request, found)
    else:  # at most one for each node
        shown, complete = list(found), True
    answer = Answer(InstrumentListing(shown, f"instruments for {effect.text}", complete))
    return _with_caveats(effect, answer) if shown else answer


def frontdoor(request: Request) -> Answer:
    from grewrite.queries.causal import front_door

    effect = front_door.effect_for(request.graph, request.name, *request.ends)
    if request.given is None:
        found = front_door.minimal_set(effect.graph, effect.x, effect.y)
        return Answer(None if found is None else effect.named(found), f"a minimal front-door set for {effect.text}")
    objection = front_door.objection(effect, request.given)
    verdict = (
        f"{set_text(effect.named(request.given))} is {'not ' if objection else ''}a front-door set for {effect.text}"
    )
    return Answer(not objection, verdict, notes=[objection] if objection else [])


def identify(request: Request) -> Answer:
    from grewrite.queries.causal import identification

    as_latex = request.choice("as", "latex")
    found = identification.identify(request.graph, *request.ends, request.given_or_empty)
    if as_latex:
        return Answer(found, extra={"latex": found.latex()}, text=[found.latex(), *map("% {}".format, found.remarks())])
    return Answer(found)
