"""`paths`: shortest first, each found when it is asked for. What may follow on a path is in rules/paths.rules.

The paths that are still to come are split by the step at which they part from one that was listed (Lawler 1972).
"""

import heapq
from collections.abc import Iterator
from itertools import count, filterfalse
from typing import Any, NamedTuple

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.base.text import spelled
from grewrite.engine.asking import Groups, asker
from grewrite.engine.walks.probe import request
from grewrite.graph.marks import ARROW, SPELLING, has_head_far, has_head_near
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids, as_ids
from grewrite.queries import reading, sets
from grewrite.queries.causal.effect import ends_of, require_single
from grewrite.queries.library import builtin

SORTS = ("open", "biasing", "causal")
_BYTES_PER_WAITING, _BYTES_PER_STEP = 700, 16
_ANY = Groups((), (), (), further=((0,),))
_OPEN = Groups((), (), (), further=tuple((parameter,) for parameter in range(5)))


class Path(NamedTuple):
    """`path` is as in ("x", "<-", "a", "->", "y")."""

    path: tuple[Label, ...]
    open: bool
    causal: bool

    def __str__(self) -> str:
        return " ".join(str(part) if at % 2 else spelled(part) for at, part in enumerate(self.path))

    def data(self) -> dict[str, Any]:
        return {**self._asdict(), "path": list(map(str, self.path))}


class _Route(NamedTuple):
    nodes: list[int]
    letters: list[int]


class _Branch(NamedTuple):
    """The paths that follow a route for `depth` edges and then take one more."""

    route: _Route
    depth: int
    letter: int
    node: int


class _Found(NamedTuple):
    route: _Route
    fixed: int  # edges at its start, which its own branches share with it


class _Waiting(NamedTuple):
    """Of one length, the routes that are found come before the branches, and each of them in turn."""

    length: int
    are_branches: bool
    turn: int
    item: _Found | Iterator[_Branch]


class _Lister:
    def __init__(self, graph: MixedGraph, y: int, given: Ids, only: str | None) -> None:
        self._graph, self._y, self._only, self._index = graph, y, only, graph.edge_table.adjacency
        opened = sets.searched(graph, "_opened", given)
        self._blocked, self._opened = set(given.tolist()), set(opened.tolist())
        self._guards = (NO_IDS, NO_IDS) if only == "causal" else (given, opened)
        name, groups = ("_open_route", _OPEN) if only else ("_any_route", _ANY)
        self._prober = asker(builtin(name), groups, graph.edge_table)

    def _passes(self, arriving: int, node: int, by_head: bool) -> bool:
        return node in self._opened if has_head_far(arriving) and by_head else node not in self._blocked

    def _may_leave(self, arriving: int, node: int, by_head: bool) -> bool:
        if self._only == "causal":
            return not by_head
        return not self._only or self._passes(arriving, node, by_head)

    def _shortest(self, branch: _Branch) -> _Route | None:
        (nodes, letters), depth, letter, node = branch
        nodes, letters = [*nodes[: depth + 1], node], [*letters[:depth], letter]
        if node == self._y:
            return _Route(nodes, letters)
        here, groups = as_ids([node]), [as_ids([*nodes, self._y])]
        if self._only:
            headless, tailless = (NO_IDS if self._may_leave(letter, node, head) else here for head in (True, False))
            groups += [*self._guards, headless, tailless]
        rest = self._prober.shortest_walk(request(here, as_ids([self._y]), NO_IDS, *groups))
        return _Route(nodes + rest[0][1:], letters + rest[1]) if rest else None

    def _branches(self, route: _Route, first: int) -> Iterator[_Branch]:
        nodes, letters = route
        used, is_causal = set(nodes[:first]), all(letter == ARROW for letter in letters[:first])
        for depth, node in enumerate(nodes[first : max(len(letters), 1)], first):
            used.add(node)
            taken = (letters[depth], nodes[depth + 1]) if letters else None
            for letter in self._index.letters:
                if self._may_take(letters[depth - 1] if depth else None, node, letter):
                    others = (other for other in self._index.along(node, letter).tolist() if other not in used)
                    for other in others:
                        # A causal path can turn into a biasing one only at a collider that is open.
                        stays_causal = is_causal and letter == ARROW and other not in self._opened
                        if (letter, other) != taken and not (stays_causal and self._only == "biasing"):
                            yield _Branch(route, depth, letter, other)
            is_causal = is_causal and letters[depth : depth + 1] == [ARROW]

    def _may_take(self, arriving: int | None, node: int, letter: int) -> bool:
        if self._only == "causal":
            return letter == ARROW
        return arriving is None or self._may_leave(arriving, node, has_head_near(letter))

    def _is_longer(self, branch: _Branch) -> bool:
        """Whether its paths must be longer than the route that it parts from."""
        return branch.depth == len(branch.route.letters) - 1 and branch.node != self._y

    def routes(self, x: int) -> Iterator[_Route]:
        """A route's branches wait under the least length that they can have, and are searched when that comes up."""
        turn = count()
        waiting = [_Waiting(0, True, next(turn), self._branches(_Route([x], []), 0))]
        while waiting:
            length, _, _, item = waiting[0]
            if isinstance(item, _Found):
                yield item.route
                as_long = filterfalse(self._is_longer, self._branches(*item))
                longer = filter(self._is_longer, self._branches(item.route, max(item.fixed, length - 1)))
                heapq.heapreplace(waiting, _Waiting(length, True, next(turn), as_long))
                heapq.heappush(waiting, _Waiting(length + 1, True, next(turn), longer))
            elif (branch := next(item, None)) is None:
                heapq.heappop(waiting)
            elif route := self._shortest(branch):
                found = _Found(route, branch.depth + 1)
                heapq.heappush(waiting, _Waiting(len(route.letters), False, next(turn), found))
                needed = len(waiting) * (_BYTES_PER_WAITING + _BYTES_PER_STEP * length)
                limits.MEMORY.check(needed, "the paths that are yet to be listed would take at least")

    def described(self, route: _Route) -> Path:
        nodes, letters = route
        inner = zip(letters, nodes[1:], map(has_head_near, letters[1:]), strict=False)
        parts: list[Label] = [self._graph.nodes[nodes[0]]]
        for letter, node in zip(letters, nodes[1:], strict=True):
            parts += [SPELLING[letter], self._graph.nodes[node]]
        return Path(tuple(parts), all(self._passes(*v) for v in inner), all(letter == ARROW for letter in letters))


def _without_causal(found: Iterator[Path]) -> Iterator[Path]:
    skipped = 0
    for path in found:
        skipped = skipped + 1 if path.causal else 0
        limits.SKIPPED.check(skipped, "looking for the next biasing path, `paths` would pass over at least")
        if not path.causal:
            yield path


def paths(graph: MixedGraph, x: Ids | None, y: Ids | None, given: Ids, only: str | None = None) -> Iterator[Path]:
    if only not in (None, *SORTS):
        raise GrewriteError(f"`only` is one of {listed(SORTS)}, not {code(only)}")
    graph, (x, y) = reading.for_rules(graph, "_opened", "paths"), ends_of(graph, "paths", x, y)
    require_single("paths", x, y)
    sets.require_disjoint(graph, [x, y], given := sets.conditioning_set(graph, given))
    lister = _Lister(graph, int(y[0]), given, only)
    found = map(lister.described, lister.routes(int(x[0])))
    return _without_causal(found) if only == "biasing" else found
