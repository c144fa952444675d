"""`why`, `trace`, `plan` and `verify`."""

from grewrite.base.errors import GrewriteError, code
from grewrite.explain import paths
from grewrite.explain import verify as search
from grewrite.explain.claims import Agreement, Preservation
from grewrite.explain.edges import why_edge
from grewrite.explain.runs import PlanReport, trace_of, transforms_behind
from grewrite.queries import sets
from grewrite.script.answers import Answer
from grewrite.script.handlers.analysis import effect_of
from grewrite.script.request import Request
from grewrite.syntax.tree import Name


def why(request: Request) -> Answer:
    if request.edge:
        return Answer(why_edge(request.last_result, *request.edge))
    subject = request.subject
    if subject and subject.name == "dsep":
        return Answer(paths.why_separated(request.graph, subject.sets[0], subject.sets[1], subject.given_or_empty))
    if subject and subject.name == "adjust":
        return Answer(paths.why_adjust(effect_of(subject), subject.given_or_empty))
    if subject and subject.name == "equivalent":
        return subject.answer()
    raise request.misuse("explains an edge, a `dsep` or an `adjust`")


def trace(request: Request) -> Answer:
    if not (subject := request.subject):
        raise request.misuse("needs a query")
    name, asked = subject.call.name, subject.sets
    if subject.name == "dsep":
        name, asked = name._replace(text="cov"), [sets.union(*asked)]
    elif subject.name in ("chain", "reorder"):
        raise GrewriteError(
            f"{code(subject.name)} is many queries in one", help="trace `con`, `cov`, `reg` or `blockcon`"
        )
    return Answer(trace_of(request.graph, request.workspace.transform(name), asked, subject.given))


def plan(request: Request) -> Answer:
    if not (subject := request.call.subject):
        raise request.misuse("needs a query")
    variant = subject.arguments[0] if subject.name.text == "chain" and subject.arguments else None
    query = f"chain {variant.text}" if isinstance(variant, Name) else subject.name.text
    return Answer(PlanReport(transforms_behind(query) or [request.workspace.transform(subject.name)]))


def verify(request: Request) -> Answer:
    mine, *standard = request.transforms
    claim = Agreement(mine, standard[0]) if standard else Preservation(mine)
    options = {option: request.whole_number(value) for option, value in request.options.items()}
    found = search.verify(claim, progress=request.context.progress, **options)
    failure = None if found else GrewriteError(f"{code(mine.name)} has a counterexample")
    return Answer(found, failure=failure, is_check=True)
