"""What to test, and what to adjust for."""

from collections.abc import Iterator
from itertools import islice

from grewrite.base.text import spelled
from grewrite.graph.results import NodeSet, names_text
from grewrite.queries import sets
from grewrite.queries.causal.adjustment import Effect
from grewrite.queries.separation import independences as statements
from grewrite.queries.separation import separators as minimal
from grewrite.script.answers import Answer, Listing
from grewrite.script.request import Request

LISTED_BY_DEFAULT = 1000


def independences(request: Request) -> Answer:
    return Answer(statements.independences(request.graph, request.word().text if request.arguments else "pairs"))


def _listing(request: Request, found: Iterator[NodeSet], title: str) -> Answer:
    most = request.whole_number(request.options.get("limit"), LISTED_BY_DEFAULT)
    index = request.graph.node_table.index
    shown = sorted(islice(found, most), key=lambda nodes: (len(nodes), [index[label] for label in nodes]))
    return Answer(Listing(shown, title, complete=next(found, None) is None))


def separators(request: Request) -> Answer:
    graph, (a, b), given = request.graph, request.sets, request.given_or_empty
    first, second, condition = (
        names_text(graph.node_table.named(n)) for n in (a, b, sets.conditioning_set(graph, given))
    )
    title = f"minimal sets that{f', with {condition},' if condition else ''} separate {first} from {second}"
    return _listing(request, minimal.separators(graph, a, b, given), title)


def effect_of(request: Request) -> Effect:
    x, y = request.sets or (None, None)
    return Effect(request.graph, request.name, x, y)


def adjust(request: Request) -> Answer:
    effect = effect_of(request)
    if request.given is None:
        return _listing(request, effect.minimal_sets(), f"minimal adjustment sets for {effect.text}")
    valid = effect.is_valid(request.given)
    return Answer(valid, effect.verdict(request.given, valid))


def optimal(request: Request) -> Answer:
    effect = effect_of(request)
    if reason := effect.no_effect:
        return Answer(None, extra={"reason": reason}, text=[reason])
    return Answer(effect.optimal_set(), f"optimal adjustment set for {effect.text}")


def instruments(request: Request) -> Answer:
    effect = effect_of(request)
    found = effect.instruments()
    lines = [f"  {spelled(node)} given {names_text(given)}".removesuffix(" given ") for node, given in found]
    data = [{"instrument": str(node), "given": list(map(str, given))} for node, given in found]
    return Answer(
        found,
        extra={"value": data},
        text=[f"instruments for {effect.text}:" + ("" if found else " none found"), *lines],
    )
