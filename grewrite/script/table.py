"""The one table of queries. Scripts, help, completion and the reference page all read it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from grewrite.engine.transform import Transform
from grewrite.queries.library import PUBLIC

# How arguments are read: united into one set, as one set each, as names of some sort, or as a query.
Reading = Literal["united", "sets", "words", "models", "transforms", "query"]


class Query(NamedTuple):
    usage: str
    summary: str
    handler: str  # "module.function" in handlers/, from a Request to an Answer
    reading: Reading = "sets"
    counts: tuple[int, ...] | None = (0,)  # of arguments; None for any number
    bar: bool = False
    options: tuple[str, ...] = ()


_OTHERS = {
    "show": Query("show [SET | MODEL]", "The current model, a set, or a named result.", "basic.show", "words", None),
    "dsep": Query("dsep A, B | C", "True if C separates A from B. Also written `A _||_ B | C`.", "basic.dsep", "sets", (2,), True),
    "reorder": Query("reorder X, Y, ... | C", "The DAG induced in that order, past first.", "graphs.reorder", "sets", None, True),
    "chain": Query("chain lwf|amp|mrg B1, B2, ... | C", "The induced chain graph, past block first.", "graphs.chain", "sets", None, True),
    "extend": Query("extend", "One DAG that extends a partly directed graph.", "graphs.extend"),
    "classify": Query("classify", "The model classes that the graph is in, with an offence for each other.", "graphs.classify"),
    "equivalent": Query("equivalent g, h", "Markov equivalence, with a witness if it fails.", "graphs.equivalent", "models", (2,)),
    "matrix": Query("matrix QUERY [as ggm|marchetti]", "A graph as an edge matrix, or as an adjacency matrix.", "graphs.matrix", "query", options=("as",)),
    "independences": Query("independences [basis|local]", "A statement with a minimal separator for each separable pair; or the basis set, or the local Markov statements.", "analysis.independences", "words", (0, 1)),
    "separators": Query("separators A, B | C [limit N]", "The minimal sets that, with C, separate A from B.", "analysis.separators", "sets", (2,), True, ("limit",)),
    "adjust": Query("adjust X, Y [| Z] [limit N]", "The minimal adjustment sets for the total effect; or whether Z is valid.", "analysis.adjust", "sets", (0, 2), True, ("limit",)),
    "optimal": Query("optimal X, Y", "The valid adjustment set of least variance.", "analysis.optimal", "sets", (0, 2)),
    "instruments": Query("instruments X, Y", "Instruments, each with the set to condition on.", "analysis.instruments", "sets", (0, 2)),
    "numeric": Query("numeric QUERY [as latex]", "The parameter matrix behind `cov`, `con`, `reg`, `blockcon`, `summary`, `swt Q` or `swp Q`.", "numbers.numeric", "query", options=("as",)),
    "symbolic": Query("symbolic QUERY [as latex]", "The same, with a symbol for each parameter.", "numbers.symbolic", "query", options=("as",)),
    "simulate": Query("simulate N [seed S]", "Gaussian data from the model's numbers.", "numbers.simulate", "words", (1,), options=("seed",)),
    "fit": Query('fit "data.csv" [missing drop]', "Maximum-likelihood estimates, which the model then keeps.", "numbers.fit", "words", (1,), options=("missing",)),
    "test": Query('test "data.csv" [alpha A] [missing drop]', "Tests of the implied independencies.", "numbers.test", "words", (1,), options=("alpha", "missing")),
    "why": Query("why X <-> Y, why dsep ..., why adjust ...", "Explain an edge of the last result, present or absent, or a verdict.", "explaining.why", "query"),
    "trace": Query("trace QUERY", "What each rule added and dropped, round by round.", "explaining.trace", "query"),
    "plan": Query("plan QUERY", "The operator that each stage gets, and why.", "explaining.plan", "query"),
    "verify": Query("verify NAME against QUERY, verify NAME preserves independence", "Search for the smallest DAG on which a transform is wrong.", "explaining.verify", "transforms", (1, 2), options=("upto", "samples", "seed")),
    "help": Query("help [NAME]", "List what there is, or describe one query or statement.", "helping.help", "words", (0, 1)),
    "rules": Query("rules NAME", "The rules of a transform, as they were written.", "helping.rules", "words", (1,)),
}  # fmt: skip
TRANSFORM = "basic.transform"
COST_NOTHING = ("show", "help", "rules", "plan")  # `--check` runs these, as the way to check them
ALIASES = {"cud": "summary", "independencies": "independences"}
SWEEP = Query("swt Q", "", "", "united", None)  # `swt` and `swp`, which exist only after `numeric` and `symbolic`
STATEMENTS = {
    "Y ~ X + U": "A formula: arrows into Y. Also `A -> B`, `A <-> B`, `A -- B` and `F =~ a + b`.",
    "latent U": "A role. The others are `selected`, `exposure` and `outcome`.",
    "let S = X, Y": "Name a set, or the result of a query.",
    "model g { ... }": "Define a further model, and make it current.",
    "use g [as KIND]": "Switch to a model or a result, and say how it is to be read.",
    'load "file" [as FORMAT]': "Run a script, define rules, or read a model.",
    "transform name(S | C) { ... }": "Define a query by rules.",
    "assert QUERY [== QUERY]": "Check a result. Also `assert not QUERY`.",
    'QUERY > "file"': "Write a result, in the format of the extension.",
}
_KEYWORDS = "assert let load model use transform latent selected exposure outcome position kind swt swp all pa ch an de"


def of_transform(transform: Transform) -> Query:
    parameters, given = (
        [p.name.text for p in side] for side in (transform.definition.parameters, transform.definition.given)
    )
    usage = " ".join(filter(None, [transform.name, ", ".join(parameters), *(f"| {name}" for name in given)]))
    if len(parameters) == 1:
        return Query(usage, transform.description, TRANSFORM, "united", None, bool(given))
    defaults = sum(parameter.default is not None for parameter in transform.definition.parameters)
    counts = tuple(range(len(parameters) - defaults, len(parameters) + 1))
    return Query(usage, transform.description, TRANSFORM, "sets", counts, bool(given))


def find(name: str, own: Mapping[str, Transform]) -> Query | None:
    if name in own:
        return of_transform(own[name])
    name = ALIASES.get(name, name)
    return _OTHERS.get(name) or (of_transform(PUBLIC[name]) if name in PUBLIC else None)


def built_in() -> list[str]:
    """In the order of the reference page."""
    first = [
        "show",
        "dsep",
        "cov",
        "con",
        "reg",
        "blockcon",
        "ancestor",
        "moral",
        "summary",
        "ribbonless",
        "admg",
        "mag",
    ]
    return list(dict.fromkeys([*first, *PUBLIC, *_OTHERS]))


def reserved() -> set[str]:
    """What a user's transform cannot be called."""
    return {*PUBLIC, *_OTHERS, *ALIASES, *_KEYWORDS.split()}
