"""Each part of a file is understood, is known to carry no structure, or is an error that says where."""

import warnings

import grewrite as gw
from tests.support.command import grewrite


def _meaning(graph):
    roles = {role: set(nodes) for role, nodes in graph.roles.items()}
    return graph, graph.kind, roles, graph.details.coefficients, graph.details.variances


def assert_read_as(path, script, format=None):
    with warnings.catch_warnings(action="ignore"):
        found, expected = _meaning(gw.load(path, format)), _meaning(gw.model(script))
    assert found == expected, f"{found} is not {expected}"


def assert_refused(path, words):
    run = grewrite(path)
    assert run.status == 2, run
    assert words in run.err, run.err
