"""A variable that is used once says only that there is some such fact. Going through its values would repeat work."""

from collections import Counter
from collections.abc import Sequence

from grewrite.engine.joins import marking
from grewrite.engine.joins.clauses import Clause, Literal, Predicate, Projection, letters_of
from grewrite.engine.program import Stage


def without_idle_variables(clauses: Sequence[Clause], stage: Stage) -> tuple[list[Clause], list[Clause]]:
    """The clauses, and those that must run before them."""
    heads = {clause.head.predicate for clause in clauses}
    marks_edges = any(map(marking.is_mark, heads))
    projections: dict[Predicate, Clause] = {}

    def is_constant(literal: Literal) -> bool:
        read = [edge.predicate for edge in letters_of(literal)]
        return stage.once or not any(each in heads or (marks_edges and isinstance(each.key, int)) for each in read)

    def projected(literal: Literal, uses: Counter[str]) -> Literal:
        places = [place for place, term in enumerate(literal.terms) if uses[term] > 1]
        has_one_busy_place = len(places) == 1 and len(literal.terms) > 1
        if not (literal.positive and has_one_busy_place and is_constant(literal)):
            return literal
        (place,) = places
        head = Literal(Predicate(Projection(literal.predicate, place, stage.position), 1), (literal.terms[place],))
        projections.setdefault(head.predicate, Clause(head, (literal,)))
        return head

    def simplified(clause: Clause) -> Clause:
        terms = [literal.terms for literal in (clause.head, *clause.body)] + list(clause.differs)
        uses = Counter(term for each in terms for term in each)
        is_a_join = sum(len(literal.terms) > 1 for literal in clause.body) > 1
        return clause._replace(body=tuple(projected(literal, uses) for literal in clause.body)) if is_a_join else clause

    return list(map(simplified, clauses)), list(projections.values())
