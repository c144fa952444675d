"""`why`, `trace`, `plan` and `verify`."""

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.explain import paths
from grewrite.explain import verify as search
from grewrite.explain.claims import Agreement, Preservation
from grewrite.explain.edges import why_edge
from grewrite.explain.explanation import Explanation
from grewrite.explain.membership import why_node
from grewrite.explain.runs import PlanReport, trace_of
from grewrite.explain.tried import FAMILIES
from grewrite.explain.tuples import why_tuple
from grewrite.formats.pictures.emphasis import Emphasis
from grewrite.graph.pairs import Ids
from grewrite.queries import registry, sets
from grewrite.queries.library import PUBLIC
from grewrite.script.answers import Answer
from grewrite.script.handlers.analysis import adjustment_of
from grewrite.script.request import Member, Request
from grewrite.script.spelling import Spelling


def why(request: Request) -> Answer:
    if request.edge:
        return Answer(why_edge(request.last_result, *request.edge))
    if request.member:
        return Answer(_why_member(request, request.member))
    if request.subject and (explanation := request.subject.explanation()):
        return explanation
    explained = (name for name in registry.built_in() if (query := registry.find(name, {})) and query.why)
    raise request.misuse(f"explains an edge, a node, a tuple, or the verdict of {listed(explained)}")


def _why_member(request: Request, member: Member) -> Explanation:
    run = request.workspace.last_run
    if not run or bool(run.recipe.transform.program.result_relation) != bool(member.relation):
        noun, form = ("relation", "relation") if member.relation else ("set", "nodes")
        raise GrewriteError(
            f"there is no {noun} to explain",
            help=f"first ask a transform that ends in `return {form}`; for a graph, name an edge, as in `why a -> b`",
        )
    spelling = Spelling(run.model.node_table)
    labels = [spelling.label(name.text) for name in member.nodes]
    if member.relation:
        return why_tuple(run.model, run.recipe, member.relation.text, labels)
    return why_node(run.model, run.recipe, labels[0])


def why_dsep(request: Request) -> Answer:
    a, b = request.sets
    given = request.given_or_empty
    return _with_its_path(request, paths.why_separated(request.graph, a, b, given), "open", given)


def why_adjust(request: Request) -> Answer:
    effect = adjustment_of(request)
    given = request.given_or_empty
    return _with_its_path(request, paths.why_adjust(effect, given), "biasing", effect.with_required(given))


def _with_its_path(request: Request, explanation: Explanation, sort: str, given: Ids) -> Answer:
    drawn = [(explanation.path, sort)] if explanation.path else []
    return Answer(explanation, drawing=Emphasis(request.graph, drawn, request.graph.node_table.named(given)))


def trace(request: Request) -> Answer:
    if not (subject := request.subject):
        raise request.misuse("needs a query")
    query = subject.query
    if not query.transform and not query.is_one_run:
        public = [transform.name for transform in query.transforms(subject.variant) if transform.name in PUBLIC]
        advice = f"it runs {listed(public)}, which can be traced" if public else "`plan` and `rules` show what it runs"
        raise GrewriteError(f"{code(query.name)} is not a single transform", subject.call.name.span, advice)
    asked = subject.sets if query.transform else [sets.union(*subject.sets)]
    return Answer(trace_of(request.graph, query.transforms()[0], asked, subject.given))


def plan(request: Request) -> Answer:
    if not (subject := request.call.subject):
        raise request.misuse("needs a query")
    variant = request.subject.variant if request.subject else ""
    return Answer(PlanReport(request.workspace.behind(subject.name, variant)))


def verify(request: Request) -> Answer:
    mine, *standard = request.transforms
    if standard == [mine] and mine.name in PUBLIC:  # one's own version of a built-in
        standard = [PUBLIC[mine.name]]
    claim = Agreement(mine, standard[0]) if standard else Preservation(mine)
    options = {option: request.whole_number(value) for option, value in request.options.items() if option != "over"}
    found = search.verify(
        claim, over=request.choice("over", *FAMILIES) or "dag", progress=request.context.progress, **options
    )
    failure = None if found else GrewriteError(f"{code(mine.name)} has a counterexample")
    return Answer(found, failure=failure, is_check=True)
