"""Paths that are drawn into a model."""

from collections.abc import Sequence
from typing import NamedTuple

from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label


class Emphasis(NamedTuple):
    """Each path is as in ("x", "<-", "a"), with its sort: "causal", "biasing", "open" or "closed"."""

    model: MixedGraph
    paths: Sequence[tuple[Sequence[Label], str]]
    given: Sequence[Label]
