"""The rule language's meaning, round by round, in the plainest Python. It shares only the parser."""

from itertools import product

from grewrite.syntax import tree

MARKS = {
    "->": ["->"],
    "<-": ["<-"],
    "<->": ["<->"],
    "--": ["--"],
    "*->": ["->", "<->"],
    "<-*": ["<-", "<->"],
    "*--": ["<-", "--"],
    "--*": ["->", "--"],
    "*-*": ["->", "<-", "<->", "--"],
}


class Oscillation(Exception):
    pass


class BadMark(Exception):
    pass


ENDS = {"->": ("-", ">"), "<-": (">", "-"), "<->": (">", ">"), "--": ("-", "-")}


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
    if mark == "<-":
        return ("->", b, a)
    return (mark, a, b) if mark == "->" else (mark, min(a, b), max(a, b))


def evaluate(expression, sets, nodes, facts):
    if isinstance(expression, tree.Name):
        return set(nodes) if expression.is_all else sets[expression.text] & nodes
    if isinstance(expression, tree.Union):
        return set().union(*(evaluate(item, sets, nodes, facts) for item in expression.items))
    if isinstance(expression, tree.Combination):
        value = evaluate(expression.first, sets, nodes, facts)
        for operator, operand in expression.rest:
            other = evaluate(operand, sets, nodes, facts)
            value = {"+": value | other, "-": value - other, "&": value & other}[operator]
        return value
    start, found = evaluate(expression.argument, sets, nodes, facts), set()
    mark = "<-" if expression.function in ("pa", "an") else "->"
    for _ in range(len(nodes) if expression.function in ("an", "de") else 1):
        found = {j for i in start | found for j in nodes if fact(i, mark, j) in facts}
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


def one_round(rules, sets, nodes, facts):
    ends = set()
    added, dropped, grown = set(), set(), {name: set(members) for name, members in sets.items()}
    for rule in rules:
        for value in matches(rule, sets, nodes, facts):
            for atom in rule.head:
                terms = [value[term.text] for term in atom.terms]
                if atom.form == "member":
                    grown[atom.subject.text].add(terms[0])
                elif atom.form == "mark":
                    near, far = ends_of(atom.subject)
                    ends |= {end for end in ((*terms, far), (*terms[::-1], near)) if end[2] and end[0] != end[1]}
                else:
                    made = fact(terms[0], atom.subject, terms[1]) if atom.form == "edge" else (atom.subject, *terms)
                    (added if atom.positive else dropped).add(made)
    return added, marked(facts, dropped, ends), grown


def edges_within(facts, nodes):
    return {f for f in facts if f[0] in MARKS and f[1] != f[2] and f[1] in nodes and f[2] in nodes}


def run_steps(linked, arguments, nodes, edges):
    definition = linked.definition
    names = [parameter.name.text for parameter in (*definition.parameters, *definition.given)]
    sets, facts = dict(zip(names, arguments, strict=True)), set(edges)
    for step in definition.steps:
        if isinstance(step, tree.Accepts):  # kinds are the business of the layer above
            continue
        if isinstance(step, tree.Assignment):
            sets[step.name.text] = evaluate(step.value, sets, nodes, facts)
        elif isinstance(step, tree.Application):
            values = [evaluate(argument, sets, nodes, facts) for argument in step.arguments]
            own = {f for f in facts if f[0] not in MARKS}
            nodes, facts = run_steps(linked.applies[step.name.text], values, nodes, facts - own)
            facts |= own
        elif isinstance(step, tree.Stage):
            earlier = []
            while True:
                added, kept, grown = one_round(step.rules, sets, nodes, facts)
                earlier.append((facts, sets))
                facts, sets = kept | added, grown
                if step.once or (facts, sets) == earlier[-1]:
                    break
                if (facts, sets) in earlier:
                    raise Oscillation
        else:
            kept = evaluate(step.nodes, sets, nodes, facts) if step.nodes else nodes
            if step.rules is not None:
                facts = one_round(step.rules, sets, nodes, facts)[0]
            return kept, set() if step.as_set else edges_within(facts, kept)
    return nodes, {f for f in facts if f[0] in MARKS}


def run(transform, arguments, size, edges):
    """The result's nodes and edges, as ("->", tail, head) and so on."""
    nodes, facts = run_steps(transform.linked, arguments, set(range(size)), {fact(*edge) for edge in edges})
    return nodes, edges_within(facts, nodes)
