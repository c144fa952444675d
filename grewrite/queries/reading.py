"""Which graphs a query takes: those that its rules say they accept. Any other is refused by name."""

from collections.abc import Callable
from functools import cache, lru_cache

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.engine.program import EXTEND, Acceptance, Admit
from grewrite.engine.run import run
from grewrite.engine.transform import Transform
from grewrite.graph.builder import AnyGraph
from grewrite.graph.kinds import KINDS, Kind, kind_named
from grewrite.graph.marks import ARROW, LINE
from grewrite.graph.mixed import MixedGraph, Origin
from grewrite.queries.equivalence.extension import extension
from grewrite.queries.library import builtin
from grewrite.queries.offences import Offence, offence
from grewrite.queries.stating import claimed, require_acyclic

_ASK_THE_MODEL = "ask it of the model that this graph came from"
_WITH_SELECTED = "`drop selected` takes the role away; `adjust`, and queries with a conditioning set, take them in"


def refusal(graph: MixedGraph, query: str, advice: str = _ASK_THE_MODEL) -> GrewriteError:
    subject = f"{kind_named(graph.kind).with_article} (kind {code(graph.kind)})"
    if source := graph.details.source:
        subject += f" that was made from {kind_named(source).with_article} (kind {code(source)})"
    return GrewriteError(f"{code(query)} does not apply to {subject}", help=advice)


def has_reading(graph: MixedGraph) -> bool:
    """Whether its edges mean anything as a model."""
    made_from = graph.details.source if graph.kind == "derived" else None
    return kind_named(made_from or graph.kind).criterion != "none"


def is_causal(graph: MixedGraph) -> bool:
    return kind_named(graph.kind).causal and not graph.details.source


def _is_read_by_its_edges(graph: MixedGraph) -> bool:
    """Such a graph may be taken for any kind whose shape it has."""
    criterion = kind_named(graph.kind).criterion
    is_one_dag = criterion == "extension" and graph.has_only_arrows
    return has_reading(graph) and (criterion in ("m", "walks") or is_one_dag)


def _can_be_assumed(kind: str) -> bool:
    return kind in KINDS and KINDS[kind].criterion not in ("walks", "mags", "none")


def _known(graph: MixedGraph) -> Kind:
    """What was tested when the graph was made. One that states no kind was tested for cycles alone."""
    row = kind_named(graph.kind)
    return row if graph.details.kind else row._replace(shapes=())


def _choice(graph: MixedGraph, options: list[Acceptance], query: str) -> tuple[Acceptance, str]:
    """The option that takes the graph, and the kind that it takes it for."""
    for option in options:
        if graph.details.kind in option.kinds:
            return option, graph.kind
    offences = []
    for option in options if _is_read_by_its_edges(graph) else ():
        for kind in filter(_can_be_assumed, () if option.through else option.kinds):
            if not (found := offence(graph, kind, _known(graph))):
                return option, kind
            offences.append(found)
    raise _not_accepted(graph, options, offences, query)


def _not_accepted(graph: MixedGraph, options: list[Acceptance], offences: list[Offence], query: str) -> GrewriteError:
    kinds = [kind for option in options for kind in option.kinds]
    criterion = kind_named(graph.kind).criterion
    for found in offences:
        if found.test == "cycle":
            require_acyclic(graph)
        if found.test == "lines apart" and criterion == "m" and "ribbonless" in kinds:
            return GrewriteError(
                f"{code(query)} needs to know the graph's kind: {found.text}, and the kinds read that differently",
                help="say `use NAME as KIND` (the first model is `main`), `graph.as_kind(KIND)` in Python or "
                "`return KIND` in a transform, with `essential`, `lwf`, `amp` or `ribbonless`",
            )
    takes_a_dag = any(_can_be_assumed(kind) and ARROW in KINDS[kind].letters for kind in kinds)
    if offences and graph.details.kind is None and graph.edge_table.letters in ((LINE,), (ARROW, LINE)):
        advice = "say `kind essential` or `kind pdag` in the model, or `use NAME as pdag` after a `load`"
        return refusal(graph, query, f"{offences[0].text}; if their direction is unknown, {advice}")
    if offences:
        wanted = "" if graph.kind in kinds else f"it takes the kinds {listed(kinds, 20)}, and "
        return refusal(graph, query, wanted + offences[0].text)
    if criterion == "extension" and takes_a_dag:
        return refusal(graph, query, "its DAGs give different answers; `extend` picks one of them")
    if criterion == "mags" and takes_a_dag:
        return refusal(graph, query, "its MAGs give different answers; `extend` picks one of them")
    if criterion == "sigma":
        return refusal(graph, query, "a cyclic model can be fitted, and asked about independence")
    if criterion in ("lwf", "amp"):
        return refusal(graph, query, "`dsep` reads chain graphs; ask other queries of the model itself")
    return refusal(graph, query, f"it takes the kinds {listed(kinds, 20)}" if has_reading(graph) else _ASK_THE_MODEL)


@lru_cache(64)
def _converter(option: Acceptance) -> Transform:
    return Transform(option.converter)


def member_of(graph: AnyGraph) -> AnyGraph:
    """One of the graphs that it stands for."""
    if kind_named(graph.kind).criterion != "mags":
        return extension(graph)
    from grewrite.queries.equivalence.pags import member_of_pag  # not needed at start-up

    return member_of_pag(graph)


def _converted(graph: AnyGraph, option: Acceptance) -> AnyGraph:
    if option.through == EXTEND:
        return member_of(graph)
    if option not in graph.memo:
        transform = _converter(option)
        edges = run(transform, graph.edge_table, [])[1]
        details = graph.details._replace(kind="derived")
        converted = type(graph)(graph.node_table, edges, details, Origin(graph))
        graph.memo[option] = claimed(converted, transform.kinds or [graph.kind])
    return graph.memo[option]


@lru_cache(256)
def _takes_every_bare_graph(step: Admit, letters: tuple[int, ...]) -> bool:
    """One without lines or a stated kind is a causal ADMG, so most steps need not look at it."""
    option = step.options[0]
    if LINE in letters or option.through or option.condition or option.without:
        return False
    rows = (KINDS[kind] for kind in option.kinds if _can_be_assumed(kind))
    return any(set(letters) <= set(row.letters) and set(row.shapes) <= {"lines apart"} for row in rows)


def _never_equal(*_: object) -> bool:
    """Outside a run there are no sets to compare, so an option with an `if` does not apply."""
    return False


def admitted(graph: AnyGraph, step: Admit, query: str, are_equal: Callable[..., bool] = _never_equal) -> AnyGraph:
    """The graph that the rules are to run on. `are_equal` compares the sets of an option's `if`."""
    is_bare = not (graph.details.kind or graph.details.source)
    if is_bare and _takes_every_bare_graph(step, graph.edge_table.letters):
        return graph
    if step in graph.memo:
        return graph.memo[step] or graph
    options = [option for option in step.options if not option.condition or are_equal(*option.condition)]
    if options and all(option.causal for option in options) and not is_causal(graph):
        advice = "its edges do not stand for causes; ask it of a DAG or an ADMG"
        if kind_named(graph.kind).criterion == "sigma":
            advice = "a cyclic model can be fitted, and asked about independence"
        if graph.details.source:
            advice += f", or vouch that they do with `use NAME as {graph.kind}`"
        raise refusal(graph, query, advice)
    option, kind = _choice(graph, [each for each in options if is_causal(graph) or not each.causal], query)
    if option.without and (nodes := graph.roles.get(option.without)):
        message = f"{code(query)} takes no {option.without} nodes, and the model has {listed(nodes)}"
        raise GrewriteError(message, help=_WITH_SELECTED if option.without == "selected" else None)
    if kind_named(kind).criterion == "extension":
        extension(graph)  # a class must have a member
    readable = _converted(graph, option) if option.through else graph
    if not any(option.condition for option in step.options):
        graph.memo[step] = None if readable is graph else readable  # a graph that held itself would outlive its use
    return readable


def for_rules(graph: AnyGraph, transform: str, query: str) -> AnyGraph:
    """The graph as a built-in transform accepts it, for a query that runs those rules in its own way."""
    for step in builtin(transform).opening:
        graph = admitted(graph, step, query)
    return graph


def for_independence(graph: AnyGraph, query: str) -> AnyGraph:
    """A graph with the same independencies, in which m-separation finds them."""
    return for_rules(graph, "cov", query)


@cache
def _taking(kinds: tuple[str, ...]) -> Admit:
    return Admit("", [Acceptance(kinds)])


def require(graph: MixedGraph, query: str, *kinds: str) -> None:
    """For a query that has no rules to say what it accepts."""
    admitted(graph, _taking(kinds), query)
