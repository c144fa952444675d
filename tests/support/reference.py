"""The rule language's meaning, round by round, in the plainest Python. It shares only the parser."""

from copy import copy
from itertools import product

from grewrite.syntax import tree

ENDS = {
    "->": "->",
    "<-": ">-",
    "<->": ">>",
    "--": "--",
    "o->": "o>",
    "<-o": ">o",
    "o-o": "oo",
    "o--": "o-",
    "--o": "-o",
}
ENDS = {spelling: tuple(ends) for spelling, ends in ENDS.items()}
_WILD = {"*->": "*>", "<-*": ">*", "*--": "*-", "--*": "-*", "*-*": "**", "o-*": "o*", "*-o": "*o"}
MARKS = {
    pattern: [edge for edge, (a, b) in ENDS.items() if near in ("*", a) and far in ("*", b)]
    for pattern, (near, far) in (ENDS | _WILD).items()
}
_TURNED = {"<-": "->", "<-o": "o->", "--o": "o--"}


class Oscillation(Exception):
    pass


class BadMark(Exception):
    pass


def ends_of(pattern):
    """The mark that all of a pattern's edges have at each end, or None."""
    near, far = ({ENDS[mark][side] for mark in MARKS[pattern]} for side in (0, 1))
    return [min(marks) if len(marks) == 1 else None for marks in (near, far)]


def marked(facts, dropped, ends):
    """`ends` holds (i, j, the mark at j). Gives the facts after dropping and marking."""
    left, result = facts - dropped, facts - dropped
    for i, j, mark in ends:
        edges = [spelling for spelling in ENDS if fact(i, spelling, j) in left]
        has_rival = any(other != mark for a, b, other in ends if (a, b) == (i, j))
        if has_rival or len(edges) > 1 or not any(fact(i, spelling, j) in facts for spelling in ENDS):
            raise BadMark
        for old in edges:
            near = next((other for a, b, other in ends if (a, b) == (j, i)), ENDS[old][0])
            new = next(spelling for spelling in ENDS if ENDS[spelling] == (near, mark))
            result = result - {fact(i, old, j)} | {fact(i, new, j)}
    return result


def fact(a, mark, b):
    if mark in _TURNED:
        return (_TURNED[mark], b, a)
    return (mark, a, b) if mark in _TURNED.values() else (mark, min(a, b), max(a, b))


def evaluate(expression, sets, nodes, facts):
    """The set may have nodes that are gone. `sets[None]` has the conditioning set and the edges at the start."""
    if isinstance(expression, tree.Name):
        return set(nodes) if expression.is_all else sets[expression.text]
    if isinstance(expression, tree.Union):
        return set().union(*(evaluate(item, sets, nodes, facts) for item in expression.items))
    if isinstance(expression, tree.Combination):
        value = evaluate(expression.first, sets, nodes, facts)
        for operator, operand in expression.rest:
            other = evaluate(operand, sets, nodes, facts)
            value = {"+": value | other, "-": value - other, "&": value & other}[operator]
        return value
    start, (given, first_edges) = evaluate(expression.argument, sets, nodes, facts), sets[None]
    gone = start & given - nodes
    return relatives(expression.function, start, facts) | relatives(expression.function, gone, first_edges)


def relatives(function, start, facts):
    steps = [f[1:][:: -1 if function in ("pa", "an") else 1] for f in facts if f[0] == "->"]
    found = set()
    for _ in range(len(steps) if function in ("an", "de") else 1):
        found = {j for i, j in steps if i in start | found}
    return found


def holds(atom, value, sets, nodes, facts):
    terms = [value[term.text] for term in atom.terms]
    if atom.form == "differ":
        return terms[0] != terms[1]
    if atom.form == "member":
        return (terms[0] in evaluate(atom.subject, sets, nodes, facts)) == atom.positive
    if atom.form == "relation":
        return ((atom.subject, *terms) in facts) == atom.positive
    present = any(fact(terms[0], mark, terms[1]) in facts for mark in MARKS[atom.subject])
    return present if atom.positive else not present and terms[0] != terms[1]


def matches(rule, sets, nodes, facts):
    variables = sorted({term.text for atom in rule.body for term in atom.terms})
    for choice in product(sorted(nodes), repeat=len(variables)):
        value = dict(zip(variables, choice, strict=True))
        if all(holds(atom, value, sets, nodes, facts) for atom in rule.body):
            yield value


def new_node(atom, value):
    arguments = [value[term.text] for term in atom.terms[1:]]
    return atom.subject, *(sorted(arguments) if atom.is_unordered else arguments)


def one_round(rules, sets, nodes, facts, made=None):
    """`made` has the new nodes, by name and arguments."""
    ends = set()
    added, dropped, grown = set(), set(), {name: copy(members) for name, members in sets.items()}
    for rule in rules:
        for value in matches(rule, sets, nodes, facts):
            news = {atom.terms[0].text: made[new_node(atom, value)] for atom in rule.head if atom.form == "new"}
            if not all(node in made["alive"] for node in news.values()):
                continue
            value.update(news)
            for atom in rule.head:
                terms = [value[term.text] for term in atom.terms]
                if atom.form == "member":
                    grown[atom.subject.text].add(terms[0])
                elif atom.form in ("new", "role"):
                    continue
                elif atom.form == "mark":
                    near, far = ends_of(atom.subject)
                    ends |= {end for end in ((*terms, far), (*terms[::-1], near)) if end[2] and end[0] != end[1]}
                else:
                    stated = fact(terms[0], atom.subject, terms[1]) if atom.form == "edge" else (atom.subject, *terms)
                    (added if atom.positive else dropped).add(stated)
    return added, marked(facts, dropped, ends), grown


def edges_within(facts, nodes):
    return {f for f in facts if f[0] in MARKS and f[1] != f[2] and f[1] in nodes and f[2] in nodes}


class Application:
    """One run of one transform. `made` is shared by all: it numbers the new nodes."""

    def __init__(self, linked, arguments, nodes, edges, made):
        definition = linked.definition
        names = [parameter.name.text for parameter in (*definition.parameters, *definition.given)]
        self.linked, self.made = linked, made
        self.sets, self.nodes, self.facts = dict(zip(names, arguments, strict=True)), nodes, set(edges)
        self.sets[None] = arguments[-1] if definition.given else set(), edges

    def value(self, expression):
        return evaluate(expression, self.sets, self.nodes, self.facts)

    def call(self, name, arguments):
        applied, values = self.linked.applies[name.text], list(map(self.value, arguments))
        if applied.is_built_in and applied.definition.given and not self.linked.is_built_in:
            values = [*(nodes - values[-1] for nodes in values[:-1]), values[-1]]
        return Application(applied, values, self.nodes, {f for f in self.facts if f[0] in ENDS}, self.made).run()

    def run(self):
        """Its nodes, and its edges or the tuples of its relation."""
        *steps, last = self.linked.definition.steps or [None]
        for step in steps:
            self.step(step)
        if not isinstance(last, tree.Return):
            self.step(last)
            return self.nodes, {f for f in self.facts if f[0] in ENDS}
        kept = self.value(last.nodes) & self.nodes if last.nodes else self.nodes
        if last.form == "relation":
            return kept, {f[1:] for f in self.facts if f[0] == last.relation.text and kept.issuperset(f[1:])}
        if last.form != "graph":
            return kept ^ (self.value(last.equal_to) & self.nodes if last.equal_to else set()), set()
        facts = self.facts if last.rules is None else one_round(last.rules, self.sets, self.nodes, self.facts)[0]
        return kept, edges_within(facts, kept)

    def step(self, step):
        """`accepts` is the business of the layer above, and so are the model's facts."""
        if isinstance(step, tree.Assignment):
            self.let(step.name.text, step.value)
        elif isinstance(step, tree.Application):
            self.nodes, edges = self.call(step.name, step.arguments)
            self.facts = edges | {f for f in self.facts if f[0] not in ENDS}
        elif isinstance(step, tree.Stage) and step.once:
            self.round(step.rules)
        elif isinstance(step, tree.Stage):
            self.until_settled(lambda: self.round(step.rules))
        elif isinstance(step, tree.Repeat):
            self.until_settled(lambda: [self.step(inner) for inner in step.steps])

    def let(self, name, value):
        call = value.items[0]
        if not isinstance(call, tree.Invocation):
            self.sets = self.sets | {name: self.value(value)}
        elif self.linked.applies[call.name.text].form == "nodes":
            self.sets = self.sets | {name: self.call(call.name, call.sets)[0]}
        else:
            tuples = self.call(call.name, call.sets)[1]
            self.facts = {f for f in self.facts if f[0] != name} | {(name, *row) for row in tuples}

    def round(self, rules):
        state, made = (self.sets, self.nodes, self.facts), self.made
        news = [(rule, atom) for rule in rules for atom in rule.head if atom.form == "new"]
        for rule, atom in news:
            for value in sorted(matches(rule, *state), key=lambda v: [v[term.text] for term in atom.terms[1:]]):
                if new_node(atom, value) not in made:
                    made[new_node(atom, value)], made["size"] = made["size"], made["size"] + 1
                    self.nodes = self.nodes | {made["size"] - 1}
        made["alive"] = self.nodes
        added, kept, self.sets = one_round(rules, *state, **({"made": made} if self.linked.makes_nodes else {}))
        self.facts = kept | added

    def until_settled(self, one_pass):
        earlier = []
        while True:
            earlier.append((self.facts, self.sets, self.nodes))
            one_pass()
            if (self.facts, self.sets, self.nodes) == earlier[-1]:
                return
            if (self.facts, self.sets, self.nodes) in earlier:
                raise Oscillation


def run(transform, arguments, size, edges):
    """The result's nodes, and its tuples or its edges, as ("->", tail, head) and so on."""
    facts = {fact(*edge) for edge in edges}
    nodes, found = Application(transform.linked, arguments, set(range(size)), facts, {"size": size}).run()
    return nodes, found if transform.linked.form == "relation" else edges_within(found, nodes)
