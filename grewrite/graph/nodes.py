"""Labels and the numbers that the engine knows them by."""

from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from grewrite.base.errors import GrewriteError, code, did_you_mean
from grewrite.base.lazy import lazy
from grewrite.graph.pairs import Ids, as_ids, ranks

_Value = TypeVar("_Value")
Label = str | int
Labels = Label | Iterable[Label]
"""One node or several. A string is one node, never its letters."""

_MANY = 2000  # labels; beyond this, looking each one up shows in the time of a query
_FEW = 50  # ids, which are named sooner one by one than through an array
SINGLE = {str, int}
TRUTH_VALUES = {bool, np.bool_}  # equal to 0 and 1, so a lookup would take them for those nodes


def mask_error() -> GrewriteError:
    advice = "pass the nodes themselves, as in `[node for node, chosen in zip(graph.nodes, mask) if chosen]`"
    return GrewriteError("a node is a string or an integer, not True or False", help=advice)


def label_list(labels: Labels | None) -> list[Label] | tuple[Label, ...]:
    if labels is None:
        return ()
    if type(labels) is range:
        return list(labels)
    if not isinstance(labels, (list, tuple)):
        if isinstance(labels, np.ndarray):
            labels = labels.reshape(-1).tolist()
        else:
            labels = list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else [labels]
    if labels and type(labels[0]) in TRUTH_VALUES:
        raise mask_error()
    return labels


def factorised(values: Sequence[_Value]) -> tuple[list[_Value], Ids]:
    """The distinct values in order, and each value's position among them."""
    first_seen: dict[_Value, int] = {}
    firsts = np.fromiter(map(first_seen.setdefault, values, count()), np.int32, len(values))
    return list(first_seen), ranks(firsts == np.arange(len(values)))[firsts]


def looked_up(labels: Sequence[Label], index: dict[Label, int]) -> Sequence[int]:
    """Raises KeyError for a label that is not there."""
    return itemgetter(*labels)(index) if len(labels) > 1 else [index[label] for label in labels]


class Nodes:
    """Distinct labels in order."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = tuple(labels)

    def __len__(self) -> int:
        return len(self.labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return Nodes, (self.labels,)

    @lazy
    def index(self) -> dict[Label, int]:
        return dict(zip(self.labels, range(len(self)), strict=True))

    @lazy
    def by_name(self) -> dict[str, int]:
        """Scripts and files spell the label 7 as a name."""
        if set(map(type, self.labels)) <= {str}:
            return self.index  # type: ignore[return-value]
        return dict(zip(map(str, self.labels), range(len(self)), strict=True))

    @lazy
    def _are_their_ids(self) -> bool:
        return self.labels == tuple(range(len(self)))

    @lazy
    def _array(self) -> Any:
        return np.fromiter(self.labels, object, len(self))

    def id(self, label: Label) -> int:
        if type(label) in TRUTH_VALUES:
            raise mask_error()
        try:
            return self.index[label]
        except (KeyError, TypeError):
            raise self.unknown(label) from None

    def ids(self, labels: Labels | None) -> Ids:
        if type(labels) in SINGLE and labels in self.index:
            return np.array((self.index[labels],), np.int32)
        labels = label_list(labels)
        if len(labels) > _MANY and self._are_their_ids:
            with suppress(TypeError, OverflowError):
                ids = np.frombuffer(array("I", labels), np.uint32)  # type: ignore[type-var]
                if ids.max() < len(self):
                    return ids.view(np.int32)
        try:
            return as_ids(looked_up(labels, self.index))
        except (KeyError, TypeError):
            return as_ids([self.id(label) for label in labels])  # which names the culprit

    def named(self, ids: Ids) -> tuple[Label, ...]:
        if len(ids) < _FEW:
            return tuple(map(self.labels.__getitem__, ids.tolist()))
        return tuple(self._array[ids].tolist())

    def subset(self, ids: Ids) -> "Nodes":
        """The nodes with these ascending ids."""
        return self if len(ids) == len(self) else _Subset(self, ids)

    def unknown(self, label: object) -> GrewriteError:
        if not isinstance(label, str | int | np.integer):
            return GrewriteError(f"a node is a string or an integer, not {code(repr(label))}")
        if str(label) in self.by_name:
            twin = self.labels[self.by_name[str(label)]]
            return GrewriteError(f"there is no node {label!r}", help=f"did you mean {twin!r}?")
        return GrewriteError(f"there is no node {code(label)}", help=did_you_mean(label, self.labels))


class _Subset(Nodes):
    """A result's nodes, whose labels are gathered only if someone asks."""

    def __init__(self, whole: Nodes, ids: Ids) -> None:
        self._whole: Nodes = whole._whole if isinstance(whole, _Subset) else whole
        self._ids: Ids = whole._ids[ids] if isinstance(whole, _Subset) else ids

    def __len__(self) -> int:
        return len(self._ids)

    @lazy
    def labels(self) -> tuple[Label, ...]:  # type: ignore[override]
        return self._whole.named(self._ids)
