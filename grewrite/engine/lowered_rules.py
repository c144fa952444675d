"""Stages as the program has them: with unique names, guards for nodes that are gone, and tables for new ones."""

from collections.abc import Sequence

from grewrite.base.errors import Span
from grewrite.engine.definitions import heads_of
from grewrite.engine.formula import EVERYTHING, NOTHING, Formula
from grewrite.engine.lowered_sets import Draft, Scope
from grewrite.engine.program import Condition, Differ, EdgeAtom, Effect, Mark, Member, Relation, Rule, as_written
from grewrite.engine.steps import GiveRole, MakeNodes, NewNode
from grewrite.graph.marks import PATTERNS, ends_of
from grewrite.syntax import tree


def _terms(atom: tree.Atom) -> tuple[str, ...]:
    return tuple(term.text for term in atom.terms)


def grown_in(step: tree.Step) -> list[str]:
    sets = (atom.subject for atom in heads_of(step, "member"))
    return list(dict.fromkeys(nodes.text for nodes in sets if isinstance(nodes, tree.Name)))


class Rules:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.written: set[str] = set()  # relations
        self.stale: set[str] = set()  # those that may mention nodes which an applied transform left out
        self._roles: dict[str, Formula] = {}

    def stage(self, stage: tree.Stage, scopes: Sequence[Scope]) -> None:
        """`scopes` are those of every transform at work, with the stage's own last."""
        draft, scope = self._draft, scopes[-1]
        tables, afterwards = self._new_nodes(stage, scopes)
        before = scope._replace(sets=dict(scope.sets))
        for name in grown_in(stage):
            scope.sets[name] = draft.store(name, scope.sets[name])
            draft.growing.update(scope.sets[name].sets)
        self._roles = {str(atom.subject): draft.store(str(atom.subject), NOTHING) for atom in heads_of(stage, "role")}
        rules = tuple(self.rule(rule, before if stage.once else scope, scope) for rule in stage.rules)
        rules = tuple(rule._replace(body=(*rule.body, *tables.get(rule.span, ()))) for rule in rules)
        draft.growing.clear()
        keyword = "once" if stage.once else "stage"
        name = f"{keyword} {stage.name.text}" if stage.name else keyword
        draft.add_stage(f"{name} of {scope.owner}", rules, stage.span, once=stage.once)
        draft.steps += (GiveRole(role, nodes, stage.span) for role, nodes in self._roles.items())
        draft.alive = afterwards

    def _new_nodes(self, stage: tree.Stage, scopes: Sequence[Scope]) -> tuple[dict[Span, list[Condition]], Formula]:
        """Makes them before the round, which sees them only through a table of each one with its arguments.

        Gives the conditions that read those tables, by rule; and the nodes of the working graph after the round.
        """
        draft, span = self._draft, stage.span
        news = [(rule, atom) for rule in stage.rules for atom in rule.head if atom.form == "new"]
        if not news:
            return {}, draft.alive
        uses, wishes = [], []
        for rule, atom in news:
            name, arguments = str(atom.subject), _terms(atom)[1:]
            use = NewNode(name, len(arguments), atom.is_unordered, draft.fresh(name), draft.fresh(name))
            uses.append(use)
            body = self._body(rule, scopes[-1])
            # A relation needs a place, so a node without arguments is wished for by any variable.
            wish = Relation(use.wanted, arguments or body[0].terms[:1], True, atom.span)
            wishes.append(Rule(rule.name.text, body, (wish,), rule.span))
        draft.add_stage(f"the new nodes of {scopes[-1].owner}", tuple(wishes), span, once=True, written=False)

        old = draft.store("old", EVERYTHING)
        for scope in scopes:  # a set such as `all - S` does not grow
            scope.sets.update({name: draft.both(nodes, old, span) for name, nodes in scope.sets.items()})
        afterwards = draft.either(draft.alive, ~old, span)
        draft.alive = draft.both(draft.alive, old, span)
        draft.steps.append(MakeNodes(uses, afterwards))
        tables: dict[Span, list[Condition]] = {}
        for (rule, atom), use in zip(news, uses, strict=True):
            node, *places = _terms(atom)
            tables.setdefault(rule.span, []).append(Relation(use.table, (*places, node), True, atom.span))
            if afterwards != EVERYTHING:
                tables[rule.span].append(Member(afterwards, (node,), rule.name.span))
        return tables, afterwards

    def rule(self, rule: tree.Rule, reading: Scope, writing: Scope) -> Rule:
        body = self._body(rule, reading)
        head = tuple(self._effect(atom, writing) for atom in rule.head if atom.form != "new")
        self.written.update(effect.name for effect in head if isinstance(effect, Relation))
        return Rule(rule.name.text, body, head, rule.span)

    def within(self, relation: str, places: int, nodes: Formula, span: Span) -> str:
        """A further relation, with the facts that are about those nodes alone."""
        source = Relation(relation, ("a", "b", "c")[:places], True, span)
        part = source._replace(name=self._draft.fresh(as_written(relation)))
        guards = (Member(nodes, (term,), span) for term in source.terms)
        rule = Rule("return", (source, *guards), (part,), span)
        self._draft.add_stage(span.text, (rule,), span, once=True, written=False)
        return part.name

    def _body(self, rule: tree.Rule, scope: Scope) -> tuple[Condition, ...]:
        body: list[Condition] = []
        for atom in rule.body:
            is_missing_edge = atom.form == "edge" and not atom.positive  # which is between two different nodes
            if atom.form == "differ" or is_missing_edge:
                body.append(Differ(_terms(atom), atom.span))
            if atom.form != "differ":
                body.append(self._atom(atom, scope))
        if (alive := self._draft.alive) != EVERYTHING:
            sure = {term for atom in body if self._holds_only_of_the_living(atom) for term in atom.terms}
            loose = dict.fromkeys(term for atom in body for term in atom.terms if term not in sure)
            body += [Member(alive, (term,), rule.name.span) for term in loose]
        return tuple(body)

    def _holds_only_of_the_living(self, atom: Condition) -> bool:
        if isinstance(atom, Relation):
            return atom.positive and atom.name not in self.stale
        return isinstance(atom, EdgeAtom) and atom.positive

    def _effect(self, atom: tree.Atom, scope: Scope) -> Effect:
        if atom.form == "mark":
            return Mark(*ends_of(str(atom.subject)), _terms(atom), atom.span)
        if atom.form == "role":
            return Member(self._roles[str(atom.subject)], _terms(atom), atom.span)
        return self._atom(atom, scope)

    def _atom(self, atom: tree.Atom, scope: Scope) -> EdgeAtom | Relation | Member:
        if not isinstance(atom.subject, str):
            nodes = self._draft.set(atom.subject, scope)
            return Member(nodes if atom.positive else ~nodes, _terms(atom), atom.span)
        if atom.form == "edge":
            return EdgeAtom(PATTERNS[atom.subject], _terms(atom), atom.positive, atom.span)
        return Relation(scope.relation(atom.subject), _terms(atom), atom.positive, atom.span)
