"""The sweep operators, for floats, fractions and symbols alike.

All three exchange a block of indices, and differ only in signs. The block is inverted by halves, so on
floats nearly all the work is matrix products.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grewrite.base.errors import GrewriteError, code
from grewrite.graph.matrix import Matrix
from grewrite.graph.nodes import Nodes, label_list

Array = NDArray[Any]
SWT, SWP, RSWP = (1, 1, -1), (-1, 1, 1), (-1, -1, -1)  # the signs for `exchanged`
_SMALL = 24  # blocks up to this size go pivot by pivot


class ZeroPivot(GrewriteError):
    """`index` is where the sweep failed."""

    def __init__(self, message: str, index: Any = None) -> None:
        super().__init__(message, help="that row depends on those swept before it, or is zero")
        self.index = index


def _invert(block: Array, first: int, is_zero: Callable[[Any, int], bool]) -> None:
    """In place, with the pivots in order. `first` is the position of its corner, for `is_zero`."""
    size = len(block)
    if size > _SMALL:
        near, far = slice(size // 2), slice(size // 2, size)
        for swept, rest in ((near, far), (far, near)):
            _invert(block[swept, swept], first + (swept.start or 0), is_zero)
            column = block[rest, swept] @ block[swept, swept]
            block[rest, rest] -= column @ block[swept, rest]
            block[swept, rest], block[rest, swept] = -(block[swept, swept] @ block[swept, rest]), column
        return
    for k in range(size):
        if is_zero(pivot := block[k, k], first + k):
            raise ZeroPivot("", first + k)
        scale, column = 1 / pivot, block[:, k, None].copy()
        block[:, k], block[k, k], column[k] = 0, -1, 0
        block[k] *= -scale
        block += column * block[k]


def inverse(matrix: Array) -> Array:
    """Entries that are zero for structural reasons come out as exactly zero."""
    result = matrix.copy()
    if matrix.dtype != object:
        noise = (8 * len(matrix) * np.finfo(float).eps * np.abs(matrix.diagonal())).tolist()
        _invert(result, 0, lambda pivot, at: bool(abs(pivot) <= noise[at]))
    else:
        _invert(result, 0, lambda pivot, _: bool(_tidied(pivot) == 0))
    return result


def _tidied(entry: Any) -> Any:
    return entry.cancel() if hasattr(entry, "free_symbols") else entry


def exchanged(matrix: Array, indices: Array, signs: tuple[int, int, int]) -> Array:
    """With q the indices and K the rest: the signs are those of the blocks qq, Kq and qK."""
    order = np.concatenate((indices, np.setdiff1d(np.arange(len(matrix)), indices, assume_unique=True)))
    in_place = bool((order[1:] > order[:-1]).all())
    old = matrix if in_place else matrix.take(order, 0).take(order, 1)
    new, q, rest = np.empty_like(old), slice(len(indices)), slice(len(indices), None)
    inverted = inverse(old[q, q])
    signed = {sign: inverted if sign > 0 else 0 - inverted for sign in set(signs)}  # a plain minus would make -0.0
    new[q, q] = signed[signs[0]]
    np.matmul(old[rest, q], signed[signs[1]], out=new[rest, q])
    np.matmul(signed[signs[2]], old[q, rest], out=new[q, rest])
    np.matmul(new[rest, q], old[q, rest], out=new[rest, rest])
    (np.subtract if signs[1] > 0 else np.add)(old[rest, rest], new[rest, rest], out=new[rest, rest])
    back = np.argsort(order)
    return new if in_place else new.take(back, 0).take(back, 1)


def _as_fraction(entry: Any) -> Any:
    return Fraction(int(entry)) if isinstance(entry, int | np.integer) else entry


def _entries(matrix: Any) -> Array:
    try:
        array = np.asarray(matrix.tolist() if hasattr(matrix, "free_symbols") else matrix)
        if array.ndim != 2 or array.shape[0] != array.shape[1]:
            raise GrewriteError(f"a sweep needs a square matrix, not one of shape {array.shape}")
        if array.dtype != object:
            array = array.astype(complex if array.dtype.kind == "c" else float, copy=False)
    except (TypeError, ValueError):
        raise GrewriteError("a sweep needs a square matrix of numbers or symbols") from None
    if array.dtype == object:  # dividing ints would make floats
        return np.frompyfunc(_as_fraction, 1, 1)(array)
    if not np.isfinite(array).all():
        raise GrewriteError("the matrix has an entry that is not finite")
    return array


def _sweep(matrix: Any, indices: Any, signs: tuple[int, int, int]) -> Any:
    array, wanted = _entries(matrix), label_list(indices)
    labelled = isinstance(matrix, Matrix)
    if labelled and matrix.rows != matrix.columns:
        raise GrewriteError("a sweep needs the same rows as columns")
    for index in () if labelled else wanted:
        if isinstance(index, bool) or not isinstance(index, int | np.integer) or not 0 <= index < len(array):
            raise GrewriteError(f"{index!r} is not an index of this matrix, which has 0 to {len(array) - 1}")
    if len(set(wanted)) < len(wanted):
        raise GrewriteError(f"the index {code(next(i for i in wanted if wanted.count(i) > 1))} is given twice")
    try:
        swept = exchanged(array, Nodes(matrix.rows).ids(wanted) if labelled else np.array(wanted, int), signs)
    except ZeroPivot as error:
        raise ZeroPivot(f"the pivot at index {wanted[error.index]} is zero", wanted[error.index]) from None
    if swept.dtype == object:
        swept = np.frompyfunc(_tidied, 1, 1)(swept)
    if labelled:
        return Matrix(matrix.rows, matrix.columns, swept)
    return type(matrix)(swept) if hasattr(matrix, "free_symbols") else swept


def swt(matrix: Any, indices: int | str | Iterable[int | str]) -> Any:
    """Sweep a triangular matrix, with its nodes in any order. On every index, this inverts it.

    It is its own inverse. Like `swp` and `rswp`, it takes an array, nested lists, a SymPy matrix or a
    `Matrix` (then with labels for indices), leaves that unchanged, and raises `ZeroPivot`.
    """
    return _sweep(matrix, indices, SWT)


def swp(matrix: Any, indices: int | str | Iterable[int | str]) -> Any:
    """Sweep a symmetric matrix. A covariance matrix then holds the regression of the rest on the indices."""
    return _sweep(matrix, indices, SWP)


def rswp(matrix: Any, indices: int | str | Iterable[int | str]) -> Any:
    """Undo `swp`."""
    return _sweep(matrix, indices, RSWP)
