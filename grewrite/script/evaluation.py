"""From queries, named results and assertions to answers."""

from contextlib import suppress

from grewrite.base.errors import GrewriteError, Span
from grewrite.base.text import printable
from grewrite.formats.declarations import stated_edges
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.results import NodeSet, Report
from grewrite.graph.revising import edges_between, what_joins
from grewrite.script.answers import Answer
from grewrite.script.request import Context, Request
from grewrite.script.spelling import Spelling
from grewrite.script.workspace import Unknowable
from grewrite.syntax import tree
from grewrite.syntax.tree import as_call, lone_word

_MOST_REASONS = 10


def evaluate(value: tree.Value, context: Context) -> Answer:
    """A lone word is a node or a set if there is one; then a query; and else a named result."""
    if isinstance(value, tree.Call):
        return answer_to(value, context)
    workspace = context.workspace
    word = lone_word(value)
    is_callable = word and (workspace.is_result(word.text) or workspace.query(word.text))
    if word and is_callable and not workspace.is_set(word.text):
        return answer_to(as_call(value), context)
    return Answer(NodeSet(workspace.graph.node_table.named(workspace.nodes(value))))


def answer_to(call: tree.Call, context: Context) -> Answer:
    request = Request(call, context)
    if context.only_checks and not request.query.is_free:
        raise Unknowable
    answer = request.answer()._replace(explain=request.explanation)
    if through := _conversion(request):
        note = "by sigma-separation, read in the acyclification" if through == "acyclify" else f"read through {through}"
        answer = answer._replace(notes=[*answer.notes, note], extra={**(answer.extra or {}), "through": through})
    if isinstance(answer.value, MixedGraph):
        context.workspace.last = answer.value
    return answer


def _conversion(request: Request) -> str | None:
    """What a cyclic model went through, which the answer must say."""
    query = (request.subject or request).query
    is_on_the_model = not request.query.is_free and (query.transform or query.reads_independence)
    return query.converter_for("cyclic") if is_on_the_model and request.graph.kind == "cyclic" else None


def asserted(assertion: tree.Assertion, context: Context) -> Answer:
    from grewrite.script.comparing import difference

    sides = []
    for side in filter(None, (assertion.left, assertion.right)):
        try:
            sides.append(Answer(side) if isinstance(side, tree.Literal) else evaluate(side, context))
        except Unknowable:  # the other side can still be checked
            continue
    if context.only_checks:
        raise Unknowable
    reasons = []
    if assertion.right:
        how_they_differ = difference(sides[0].value, sides[1].value)
        holds = not how_they_differ
        reasons.append(how_they_differ or "the two sides are equal")
    else:
        holds = _truth(sides[0], assertion.left.span)
    if holds != assertion.negated:
        return _checked(assertion.span, [], passes=True)
    for verdict in filter(_is_verdict, sides):
        reasons += _reasons_for(verdict)
    return _checked(assertion.span, reasons, passes=False)


def edges_asserted(assertion: tree.EdgeAssertion, context: Context) -> Answer:
    """The model has each of the edges; or after `not`, none of them."""
    graph = context.workspace.graph
    nodes, edges = graph.node_table, graph.edge_table
    reasons = []
    for a, mark, b in map(Spelling(nodes).edge, stated_edges(assertion.edges)):
        if ((a, mark, b) in edges_between(edges, nodes, a, b)) == assertion.negated:
            reasons.append(what_joins(edges, nodes, a, b))
    if context.only_checks:
        raise Unknowable
    return _checked(assertion.span, reasons, passes=not reasons)


def _checked(span: Span, reasons: list[str], passes: bool) -> Answer:
    answer = Answer(passes, printable(" ".join(span.text.split())), statement=span.text, is_check=True)
    if passes:
        return answer
    if len(reasons) > _MOST_REASONS:
        reasons[_MOST_REASONS:] = [f"and {len(reasons) - _MOST_REASONS:,} more"]
    failure = GrewriteError("assertion failed", span, "; ".join(reasons) or None)
    return answer._replace(failure=failure, extra={"reasons": reasons})


def _reasons_for(verdict: Answer) -> list[str]:
    if isinstance(verdict.value, Report):
        return list(verdict.value.reasons_for_verdict())
    reasons = [verdict.caption] if verdict.caption else []
    with suppress(GrewriteError):  # not every kind of graph has its verdicts explained
        if verdict.explain and (explanation := verdict.explain()) and isinstance(explanation.value, Report):
            reasons += explanation.value.reasons_for_verdict()
    return reasons


def _is_verdict(answer: Answer) -> bool:
    """A result that holds one defines its own truth. A graph, a set or a listing has only a length."""
    return hasattr(answer.value, "__bool__")


def _truth(answer: Answer, span: Span) -> bool:
    if answer.value is None or not _is_verdict(answer):
        raise GrewriteError("this gives no verdict to assert", span, "compare it with `==`, as in `== { X <-> Y }`")
    return bool(answer.value)
