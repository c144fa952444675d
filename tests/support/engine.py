"""The engine without the layers above it."""

from contextlib import contextmanager
from unittest import mock

import numpy as np
from hypothesis import assume

from grewrite.base.compiled import Kernel
from grewrite.base.errors import GrewriteError, Source
from grewrite.base.policy import Policy
from grewrite.engine.planner import make_plan
from grewrite.engine.program import MarkingError
from grewrite.engine.run import finished, initial_state
from grewrite.engine.transform import definitions_in, link
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.marks import SPELLING, STORED
from grewrite.queries.library import PUBLIC
from tests.support import reference


def _types(argument):
    if isinstance(argument, np.ndarray):
        assert argument.flags.c_contiguous
        return argument.dtype, argument.ndim
    if isinstance(argument, tuple):
        return type(argument), *map(_types, argument)
    return int if isinstance(argument, np.int64) else bool if isinstance(argument, np.bool_) else type(argument)


_first_types = {}


@contextmanager
def loops(mode):
    call = Kernel.__call__

    def checked(kernel, work, *arguments):
        """A compiled loop trusts that its arguments have the types of its first call."""
        assert _first_types.setdefault(kernel, types := _types(arguments)) == types, kernel.source.__name__
        return call(kernel, work, *arguments)

    with mock.patch.object(Policy, "mode", mode), mock.patch.object(Kernel, "__call__", checked):
        yield


def outcome(run, *arguments):
    """The result, or a word for the error that the rules must raise."""
    try:
        return run(*arguments)
    except (reference.BadMark, MarkingError):
        return "cannot mark"
    except reference.Oscillation:
        return "oscillates"
    except GrewriteError as error:
        assume("an earlier step left out" not in error.message)
        assert "never settles" in error.message
        return "oscillates"


def transform_of(text, joins_only=False):
    *_, transform = link(definitions_in(Source("test", text)), PUBLIC).values()
    if joins_only:
        transform.plan = make_plan(transform.program, joins_only=True)
    return transform


def edges_of(size, edges):
    ends = [
        np.array([(a, b) for a, m, b in edges if m == mark], np.int32).reshape(-1, 2)
        for mark in SPELLING[: len(STORED)]
    ]
    return Edges(size, {letter: distinct_pairs(letter, *pairs.T) for letter, pairs in enumerate(ends)})


def result_of(transform, sets, size, edges):
    masks = [np.isin(np.arange(size), list(nodes)) for nodes in sets]
    state = finished(transform, initial_state(transform, edges_of(size, edges), masks))
    nodes, found = np.flatnonzero(state.mask(transform.plan.result_nodes)), state.edges
    if transform.program.result_relation:
        return set(nodes.tolist()), set(state.tuples(transform.program))
    if transform.program.result_set is not None:
        return set(nodes.tolist()), set()
    listed = [
        (SPELLING[kind], a, b)
        for kind, first, second in found.chunks()
        for a, b in zip(nodes[first].tolist(), nodes[second].tolist(), strict=True)
    ]
    assert len(listed) == len(set(listed)) == found.count
    return set(nodes.tolist()), set(listed)
