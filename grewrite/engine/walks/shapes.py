"""The shapes of rule that need no joins, and the test for associativity."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from grewrite.engine.formula import EVERYTHING, WIDEST, Formula, sets_in
from grewrite.engine.program import Differ, EdgeAtom, Mark, Member, Relation, Rule, Stage
from grewrite.graph.marks import LETTERS, MIRROR, SPELLING, STORED, Letters, mirrored


class Misfit(Exception):
    """A rule does not have the shape that was tried."""

    def __init__(self, reason: str, *rules: Rule) -> None:
        self.reason, self.rules = reason, rules


class Band(NamedTuple):
    """Edges of these letters from a node of `first` to a node of `last`."""

    first: Formula
    letters: Letters
    last: Formula

    def within(self, nodes: Formula) -> "Band":
        return Band(self.first & nodes, self.letters, self.last & nodes)

    def mirror(self) -> "Band":
        return Band(self.last, mirrored(self.letters), self.first)


class Production(NamedTuple):
    """`i left k right j, k in middle => i result j`."""

    left: int
    right: int
    middle: Formula
    result: int
    rule: Rule
    variables: tuple[str, str, str]  # the rule's own names for i, k and j


class Pick(NamedTuple):
    """A rule of a `return` block that turns each edge of a band into one of a stored letter."""

    band: Band
    letter: int
    rule: Rule | None = None
    variables: tuple[str, ...] = ()  # the rule's own names for the band's ends


class Growth(NamedTuple):
    """A rule that adds the last end of a band to a set. Without letters, both ends are one node."""

    band: Band
    target: str


class View(NamedTuple):
    """A working graph that is not built: the stored one, without the cuts, closed under the productions."""

    cuts: tuple[Band, ...] = ()
    productions: tuple[Production, ...] = ()

    def sets(self, bands: Iterable[Band] = ()) -> tuple[str, ...]:
        ends = [end for band in (*self.cuts, *bands) for end in (band.first, band.last)]
        return sets_in([*ends, *(production.middle for production in self.productions)])

    def table(self, sets: tuple[str, ...]) -> list[frozenset[tuple[int, int, int]]]:
        """For each class of middle node, the (left, right, result) that apply there."""
        guarded = [((p.left, p.right, p.result), p.middle.over(sets)) for p in self.productions]
        return [frozenset(triple for triple, guard in guarded if guard >> c & 1) for c in range(1 << len(sets))]

    def includes(self, other: "View") -> bool:
        """Whether this view has no cuts, and each production of the other wherever that applies."""
        sets = View(productions=self.productions + other.productions).sets()
        if self.cuts or len(sets) > WIDEST:
            return False
        return all(mine >= theirs for mine, theirs in zip(self.table(sets), other.table(sets), strict=True))


Phase = tuple[Sequence[Growth], View]  # growths that run together, and the edges that they follow


def _edges(rule: Rule, count: Sequence[int], allow_differ: bool = False) -> list[EdgeAtom]:
    for atom in (*rule.body, *rule.head):
        if isinstance(atom, Relation):
            raise Misfit("uses a relation", rule)
        if isinstance(atom, Mark):
            raise Misfit("uses `mark`", rule)
    edges = [atom for atom in rule.body if isinstance(atom, EdgeAtom)]
    if not all(edge.positive for edge in edges):
        raise Misfit("uses `not`", rule)
    if not allow_differ and any(isinstance(atom, Differ) for atom in rule.body):
        raise Misfit("uses `!=`", rule)
    ends = {term for edge in edges for term in edge.terms}
    loops = any(edge.terms[0] == edge.terms[1] for edge in edges)
    is_path = not loops and len(rule.variables) == len(edges) + 1 and len(ends) in (0, len(rule.variables))
    if len(edges) not in count or not is_path:
        raise Misfit("is not two edges that meet at a middle node", rule)
    if len(sets_in(atom.nodes for atom in rule.body if isinstance(atom, Member))) > WIDEST:
        raise Misfit(f"mentions more than {WIDEST} sets", rule)
    return edges


def _guard(rule: Rule, variable: str) -> Formula:
    guard = EVERYTHING
    for atom in rule.body:
        if isinstance(atom, Member) and atom.terms == (variable,):
            guard &= atom.nodes
    return guard


def _edge_heads(rule: Rule, ends: Sequence[str], positive: bool) -> list[int]:
    """The letter of each head, read from the first of the ends."""
    letters: list[int] = []
    for head in rule.head:
        if not isinstance(head, EdgeAtom):
            raise Misfit("adds a node to a set", rule)
        if head.positive != positive:
            raise Misfit("uses `drop`", rule)
        if set(head.terms) != set(ends):
            raise Misfit("has a head that does not join the two outer nodes", rule)
        letters += head.read_from(ends[0])
    return letters


def _single_edge(rule: Rule, allow_differ: bool = False) -> tuple[EdgeAtom, Band]:
    (edge,) = _edges(rule, [1], allow_differ)
    if any(isinstance(atom, Differ) and atom.terms[0] == atom.terms[1] for atom in rule.body):
        raise Misfit("uses `!=`", rule)
    return edge, Band(_guard(rule, edge.terms[0]), edge.letters, _guard(rule, edge.terms[1]))


def cuts_of(stage: Stage) -> tuple[Band, ...]:
    """Rules that only drop the one edge that they match."""
    cuts = []
    for rule in stage.rules:
        edge, band = _single_edge(rule)
        dropped = frozenset(_edge_heads(rule, edge.terms, positive=False))
        if not dropped <= edge.letters:
            raise Misfit("uses `drop`", rule)
        cuts += [cut := band._replace(letters=dropped), cut.mirror()]
    return tuple(cuts)


def picks_of(stage: Stage) -> list[Pick]:
    picks = []
    for rule in stage.rules:
        edge, band = _single_edge(rule, allow_differ=True)  # loops are left out of a result anyway
        for letter in _edge_heads(rule, edge.terms, positive=True):
            backwards = Pick(band.mirror(), MIRROR[letter], rule, edge.terms[::-1])
            picks.append(Pick(band, letter, rule, edge.terms) if letter in STORED else backwards)
    return picks


def growths_of(stage: Stage) -> list[Growth]:
    """Rules that spread sets along single edges, where more members can only mean more matches."""
    growths = []
    for rule in stage.rules:
        edges = _edges(rule, [0, 1])
        for head in rule.head:
            if not isinstance(head, Member):
                raise Misfit("derives an edge", rule)
            last = head.terms[0]
            if edges:
                (first,) = set(edges[0].terms) - {last}
                band = Band(_guard(rule, first), edges[0].read_from(first), _guard(rule, last))
            else:
                band = Band(_guard(rule, last), frozenset(), EVERYTHING)
            absent = {name for cube in band.first.cubes() for name, inside in cube if not inside}
            if stage.grown & {*absent, *band.last.sets}:
                raise Misfit("tests a set that is still growing", rule)
            growths.append(Growth(band, head.nodes.sets[0]))
    return growths


def productions_of(stage: Stage) -> tuple[tuple[Production, ...], list[Misfit]]:
    """A table of V-completions, closed under mirroring, and all that keeps it from being a walk."""
    productions: list[Production] = []
    misfits = []
    for rule in stage.rules:
        try:
            productions += _productions(rule)
        except Misfit as misfit:
            misfits.append(misfit)
    view = View(productions=tuple(productions))
    if not misfits and len(view.sets()) > WIDEST:
        misfits.append(Misfit(f"mention more than {WIDEST} sets", *stage.rules))
    return view.productions, misfits or _not_associative(view)


def _productions(rule: Rule) -> list[Production]:
    if any(isinstance(head, EdgeAtom) and not head.positive for head in rule.head):
        raise Misfit("uses `drop`", rule)
    one, other = _edges(rule, [2])
    (k,) = set(one.terms) & set(other.terms)
    (i,), (j,) = set(one.terms) - {k}, set(other.terms) - {k}
    results = _edge_heads(rule, (i, j), positive=True)
    if _guard(rule, i) != EVERYTHING or _guard(rule, j) != EVERYTHING:
        raise Misfit("has a guard on an outer node", rule)
    middle, found = _guard(rule, k), []
    for left, right, result in product(one.read_from(i), other.read_from(k), results):
        found.append(Production(left, right, middle, result, rule, (i, k, j)))
        found.append(Production(MIRROR[right], MIRROR[left], middle, MIRROR[result], rule, (j, k, i)))
    return found


def _not_associative(view: View) -> list[Misfit]:
    """Whatever (XY)Z derives, X(YZ) must derive too. The converse follows by mirroring."""
    tables = set(view.table(view.sets()))
    for at_first, at_second in product(sorted(tables, key=sorted), repeat=2):
        for (x, y, xy), z, result in product(sorted(at_first), LETTERS, LETTERS):
            regrouped = ((y, z, yz) in at_second and (x, yz, result) in at_first for yz in LETTERS)
            if (xy, z, result) in at_second and not any(regrouped):
                used = ((x, y, xy), (xy, z, result))
                rules = {p.rule.name: p.rule for p in view.productions if (p.left, p.right, p.result) in used}
                path = f"a {SPELLING[x]} b {SPELLING[y]} c {SPELLING[z]} d"
                verb = "breaks" if len(rules) == 1 else "break"
                reason = f"{verb} associativity: `{path}` gives `a {SPELLING[result]} d` only if closed at b first"
                return [Misfit(reason, *rules.values())]
    return []
