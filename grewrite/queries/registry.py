"""A record for each query. Scripts, help, completion and the reference page all read it.

A query that is one transform needs no entry: its record is made from its rules.
"""

from collections.abc import Mapping

from grewrite.engine.transform import Transform
from grewrite.graph.kinds import CHAINS, KINDS
from grewrite.queries.library import PUBLIC
from grewrite.queries.query import Query, of_transform


def _behind_chain(kind: str) -> tuple[str, ...]:
    return tuple(part.transform for part in (KINDS[kind].within, KINDS[kind].between) if part)


_BASIC = [
    Query(
        "show [SET | MODEL]",
        "The current model, a set, or a named result.",
        "basic.show",
        arguments="words",
        counts=None,
        is_free=True,
    ),
    Query(
        "dsep A, B | C",
        "True if C separates A from B. Also written `A _||_ B | C`.",
        "basic.dsep",
        counts=(2,),
        bar=True,
        rules=("cov",),
        is_one_run=True,
        why="explaining.why_dsep",
        reads_independence=True,
    ),
]
_GRAPHS = [
    Query(
        "reorder X, Y, ... | C",
        "The DAG induced in that order, past first.",
        "graphs.reorder",
        counts=None,
        bar=True,
        rules=("_regressors",),
        reads_independence=True,
    ),
    Query(
        "chain lwf|amp|mrg B1, B2, ... | C",
        "The induced chain graph, past block first.",
        "graphs.chain",
        counts=None,
        bar=True,
        variants={kind: _behind_chain(kind) for kind in CHAINS},
        reads_independence=True,
    ),
    Query("extend", "One DAG that extends a partly directed graph, or one MAG of a PAG.", "graphs.extend"),
    Query("classify", "The model classes that the graph is in, with an offence for each other.", "graphs.classify"),
    Query(
        "equivalent g, h",
        "Markov equivalence, with a witness if it fails.",
        "graphs.equivalent",
        arguments="models",
        counts=(2,),
        why="graphs.equivalent",
    ),
    Query(
        "matrix QUERY [as ggm|marchetti|pcalg]",
        "A graph as an edge matrix, or as an adjacency matrix.",
        "graphs.matrix",
        arguments="query",
        options=("as",),
    ),
]
_ANALYSIS = [
    Query(
        "independences [basis|local]",
        "A statement with a minimal separator for each separable pair; "
        "or the basis set, or the local Markov statements.",
        "analysis.independences",
        arguments="words",
        counts=(0, 1),
        variants={"basis": ("_pa",), "local": ("_pa", "_unrelated")},
        rules=("_separator",),
        aliases=("independencies",),
        reads_independence=True,
    ),
    Query(
        "separators A, B | C [limit N]",
        "The minimal sets that, with C, separate A from B.",
        "analysis.separators",
        counts=(2,),
        bar=True,
        options=("limit",),
        rules=("_separator",),
        reads_independence=True,
    ),
    Query(
        "paths X, Y | Z [only open|biasing|causal] [limit N]",
        "The paths from X to Y, shortest first, each open or closed and causal or not.",
        "analysis.paths",
        counts=(0, 2),
        bar=True,
        options=("only", "limit"),
        rules=("_any_route", "_opened", "_open_route"),
    ),
    Query("order", "The nodes in an order in which every arrow points forwards.", "graphs.order"),
    Query(
        "adjust X, Y [| Z] [effect direct] [limit N]",
        "The minimal adjustment sets for the total or the direct effect; or whether Z is valid.",
        "analysis.adjust",
        counts=(0, 2),
        bar=True,
        options=("effect", "limit"),
        rules=("_causal", "_confounding", "_separator"),
        why="explaining.why_adjust",
    ),
    Query(
        "optimal X, Y",
        "The valid adjustment set of least variance.",
        "analysis.optimal",
        counts=(0, 2),
        rules=("_causal", "_backdoor", "_boundary"),
    ),
    Query(
        "instruments X, Y [effect direct] [sets all] [limit N]",
        "Instruments, each with a set to condition on, or with every minimal one.",
        "analysis.instruments",
        counts=(0, 2),
        options=("effect", "sets", "limit"),
        rules=("_causal", "_backdoor", "_separator"),
    ),
    Query(
        "frontdoor X, Y [| Z]",
        "One minimal front-door set; or whether Z is one.",
        "analysis.frontdoor",
        counts=(0, 2),
        bar=True,
        rules=("_bypassed", "_confounded_with", "_shielded", "_least_front_door"),
    ),
    Query(
        "identify X, Y [| Z] [as latex]",
        "A formula for the effect in terms of the observed distribution, or the hedge that prevents one.",
        "analysis.identify",
        counts=(0, 2),
        bar=True,
        options=("as",),
        rules=("_back_door_from", "_shaping", "_district_within", "_ancestors_within"),
    ),
]
_NUMBERS = [
    Query(
        "numeric QUERY [as latex]",
        "The parameter matrix behind `cov`, `con`, `reg`, `blockcon`, `summary`, `swt Q` or `swp Q`.",
        "numbers.numeric",
        arguments="query",
        options=("as",),
        takes_sweeps=True,
    ),
    Query(
        "symbolic QUERY [as latex]",
        "The same, with a symbol for each parameter.",
        "numbers.symbolic",
        arguments="query",
        options=("as",),
        takes_sweeps=True,
    ),
    Query(
        "simulate N [seed S]",
        "Gaussian data from the model's numbers.",
        "numbers.simulate",
        arguments="words",
        counts=(1,),
        options=("seed",),
    ),
    Query(
        'fit "data.csv" [rows N] [missing drop]',
        "Maximum-likelihood estimates with their standard errors, which the model then keeps.",
        "numbers.fit",
        arguments="words",
        counts=(1,),
        options=("rows", "missing"),
    ),
    Query(
        'test "data.csv" [alpha A] [rows N] [missing drop]',
        "Tests of the implied independencies.",
        "numbers.test",
        arguments="words",
        counts=(1,),
        options=("alpha", "rows", "missing"),
    ),
    Query(
        "effects X, Y",
        "The total, direct and indirect effect by the model's numbers.",
        "numbers.effects",
        counts=(0, 2),
    ),
    Query(
        'estimate X, Y from "data.csv" [effect direct] [rows N] [missing drop]',
        "The effect with its interval, by the best adjustment set or else by an instrument.",
        "numbers.estimate",
        counts=(0, 2),
        options=("from", "effect", "rows", "missing"),
    ),
]
_EXPLAINING = [
    Query(
        "why X <-> Y, why X, why r(a, b), why dsep ..., why adjust ...",
        "Explain an edge, a node or a tuple of the last such result, present or absent; or a verdict.",
        "explaining.why",
        arguments="query",
    ),
    Query("trace QUERY", "What each rule added and dropped, round by round.", "explaining.trace", arguments="query"),
    Query(
        "plan QUERY", "The operator that each stage gets, and why.", "explaining.plan", arguments="query", is_free=True
    ),
    Query(
        "verify NAME against QUERY, verify NAME preserves independence",
        "Search for the smallest graph on which a transform is wrong: a DAG, or with `over KIND` one of that kind.",
        "explaining.verify",
        arguments="transforms",
        counts=(1, 2),
        options=("over", "upto", "samples", "seed"),
    ),
]
_HELPING = [
    Query(
        "help [NAME]",
        "List what there is, or describe one query or statement.",
        "helping.help",
        arguments="words",
        counts=(0, 1),
        is_free=True,
    ),
    Query(
        "rules NAME",
        "The rules of a transform, as they were written.",
        "helping.rules",
        arguments="words",
        counts=(1,),
        is_free=True,
    ),
]
_AFTER_THE_TRANSFORMS = [*_GRAPHS, *_ANALYSIS, *_NUMBERS, *_EXPLAINING, *_HELPING]
_BY_NAME = {name: query for query in (*_BASIC, *_AFTER_THE_TRANSFORMS) for name in (query.name, *query.aliases)}

# A named result wins over these queries, which came after 0.1.0, so that older scripts keep their meaning.
_GIVE_WAY = {
    *("pag", "acyclify", "canonical", "swig", "district", "blanket"),
    *("order", "paths", "frontdoor", "identify", "effects", "estimate"),
}
# These exist only after a query that takes sweeps.
SWEEPS = {name: Query(f"{name} Q", summary="", run="", arguments="united", counts=None) for name in ("swt", "swp")}


def find(name: str, own: Mapping[str, Transform]) -> Query | None:
    """A user's own transform wins over a built-in query."""
    if name in own:
        return of_transform(own[name])
    return _BY_NAME.get(name) or (of_transform(PUBLIC[name]) if name in PUBLIC else None)


def built_in() -> list[str]:
    """In the order of the reference page."""
    return [*(query.name for query in _BASIC), *PUBLIC, *(query.name for query in _AFTER_THE_TRANSFORMS)]


def wins_over_a_result(name: str, own: Mapping[str, Transform]) -> bool:
    """Whether a lone word is the query, although a result has that name too."""
    return name in own or (find(name, own) is not None and name not in _GIVE_WAY)
