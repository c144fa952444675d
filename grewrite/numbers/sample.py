"""What tests and fits need of a data set: its size and its covariances, checked."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.base.files import read_source
from grewrite.base.text import counted
from grewrite.formats.dataset import frame_columns, read_columns
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.results import names_text
from grewrite.numbers.sweeps import SWP, Array, ZeroPivot, exchanged
from grewrite.queries import sets


class Sample(NamedTuple):
    """Of the observed nodes, given those conditioned nodes that vary in the data."""

    labels: Sequence[Label]
    rows: int
    conditioned: int  # how many
    correlations: Array
    deviations: Array  # by maximum likelihood, so with the divisor n
    notes: Sequence[str]

    def require_rows(self, least: int, purpose: str) -> None:
        if self.rows < least + self.conditioned:
            needed = least + self.conditioned
            raise GrewriteError(f"too few rows: {purpose} needs at least {needed:,}, and the data have {self.rows:,}")


def collinear(labels: Sequence[Label]) -> GrewriteError:
    return GrewriteError(f"the columns {listed(labels)} are collinear", help="one is a linear function of the others")


def sample_of(graph: MixedGraph, data: Any, missing: str) -> Sample:
    if missing not in ("refuse", "drop"):
        raise GrewriteError(f"`missing` is `refuse` or `drop`, not {code(missing)}")
    labels = graph.node_table.named(sets.observed(graph))
    fixed = [label for label in (*graph.given, *graph.details.selected) if label not in labels]
    if not labels:
        raise GrewriteError("the model has no observed nodes")
    is_path = isinstance(data, str | os.PathLike)
    columns, place = read_columns(read_source(data), labels, fixed) if is_path else frame_columns(data, labels, fixed)
    names = [*labels, *(label for label in fixed if label in columns)]
    table, notes = np.stack([columns[label] for label in names], axis=1), []
    for row, column in np.argwhere(np.isinf(table))[:1]:
        raise GrewriteError(f"the column {code(names[column])} is infinite in row {row + 1}", place(row))
    if (gaps := np.isnan(table)).any():
        incomplete = gaps.any(axis=1)
        if missing != "drop":
            raise GrewriteError(
                f"values of {listed(names[n] for n in np.flatnonzero(gaps.any(axis=0)))} are missing in "
                f"{counted(int(incomplete.sum()), 'row')}, first in row {incomplete.argmax() + 1}",
                place(int(incomplete.argmax())),
                'to leave those rows out, add `missing drop`, or `missing="drop"` in Python',
            )
        table = table[~incomplete]
        notes.append(f"left out {counted(int(incomplete.sum()), 'row')} with missing values")
    if len(table) < 3:
        raise GrewriteError(f"too few rows: the data have {len(table)}, and nothing can be estimated from under 3")
    varies = (table != table[0]).any(axis=0)
    if constant := [label for label, moves in zip(labels, varies, strict=False) if not moves]:
        raise GrewriteError(
            f"{listed(constant)} is constant in the data", help="if the rows were chosen by it, mark it `selected`"
        )
    names, table = [name for name, moves in zip(names, varies, strict=True) if moves], table[:, varies]
    if assumed := [label for label in fixed if label not in names]:
        notes.append(f"the rows are taken to be selected on {names_text(assumed)}")
    if len(names) > len(labels):
        notes.append(f"given {names_text(names[len(labels) :])}, by regression")
    centred = table - table.mean(axis=0)
    scale = np.abs(centred).max(axis=0)  # so that squares neither overflow nor vanish
    centred /= scale
    try:
        covariances = exchanged(centred.T @ centred / len(table), np.arange(len(labels), len(names)), SWP)
    except ZeroPivot:
        raise collinear(names[len(labels) :]) from None
    covariances = covariances[: len(labels), : len(labels)]
    if (covariances.diagonal() < 1e-12 / len(table)).any():
        raise collinear([labels[covariances.diagonal().argmin()], *names[len(labels) :]])
    deviations = np.sqrt(covariances.diagonal())
    correlations = covariances / np.outer(deviations, deviations)
    return Sample(labels, len(table), len(names) - len(labels), correlations, deviations * scale[: len(labels)], notes)
