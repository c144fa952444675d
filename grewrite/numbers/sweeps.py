"""The sweep operators, for floats, fractions and symbols alike.

All three exchange a block of indices, and differ only in signs. The block is inverted by halves, so on
floats nearly all the work is matrix products.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base.errors import GrewriteError, code
from grewrite.graph.matrix import Matrix
from grewrite.graph.nodes import Nodes, label_list

Array = NDArray[Any]
TINY = 1e-300  # the floor for a divisor that may be zero
_SMALL = 24  # blocks up to this size go pivot by pivot
_NOISE = 8 * np.finfo(float).eps  # that each row may add to a pivot, as a share of its diagonal entry


class Signs(NamedTuple):
    """Of three blocks of a swept matrix, where q are the indices and K the rest."""

    qq: int
    Kq: int
    qK: int


SWT = Signs(1, 1, -1)
SWP = Signs(-1, 1, 1)
RSWP = Signs(-1, -1, -1)


class ZeroPivot(GrewriteError):
    """`index` is where the sweep failed."""

    def __init__(self, message: str, index: Any = None) -> None:
        super().__init__(message, help="that row depends on those swept before it, or is zero")
        self.index = index


def is_whole_number(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _invert(block: Array, first: int, is_zero: Callable[[Any, int], bool]) -> None:
    """In place, with the pivots in order. `first` is the position of its corner, for `is_zero`."""
    size = len(block)
    if size > _SMALL:
        near, far = slice(0, size // 2), slice(size // 2, size)
        for swept, rest in ((near, far), (far, near)):
            _invert(block[swept, swept], first + swept.start, is_zero)
            column = block[rest, swept] @ block[swept, swept]
            block[rest, rest] -= column @ block[swept, rest]
            block[swept, rest] = -(block[swept, swept] @ block[swept, rest])
            block[rest, swept] = column
        return
    for k in range(size):
        if is_zero(pivot := block[k, k], first + k):
            raise ZeroPivot("", first + k)
        column = block[:, k, None].copy()
        column[k] = 0
        block[:, k] = 0
        block[k, k] = -1
        block[k] *= -(1 / pivot)
        block += column * block[k]


def inverse(matrix: Array) -> Array:
    """Entries that are zero for structural reasons come out as exactly zero."""
    result = matrix.copy()
    if matrix.dtype != object:
        noise = (_NOISE * len(matrix) * np.abs(matrix.diagonal())).tolist()
        _invert(result, 0, lambda pivot, at: bool(abs(pivot) <= noise[at]))
    else:
        _invert(result, 0, lambda pivot, _: bool(_tidied(pivot) == 0))
    return result


def _is_from_sympy(value: Any) -> bool:
    return hasattr(value, "free_symbols")


def _tidied(entry: Any) -> Any:
    return entry.cancel() if _is_from_sympy(entry) else entry


def exchanged(matrix: Array, indices: Array, signs: Signs) -> Array:
    order = np.concatenate((indices, np.setdiff1d(np.arange(len(matrix)), indices, assume_unique=True)))
    if (order[1:] > order[:-1]).all():
        return _with_corner_exchanged(matrix, len(indices), signs)
    back = np.argsort(order)
    return _with_corner_exchanged(matrix.take(order, 0).take(order, 1), len(indices), signs).take(back, 0).take(back, 1)


def _with_corner_exchanged(old: Array, size: int, signs: Signs) -> Array:
    q, K = slice(size), slice(size, None)
    inverted = inverse(old[q, q])
    signed = {sign: inverted if sign > 0 else 0 - inverted for sign in set(signs)}  # a plain minus would make -0.0
    new = np.empty_like(old)
    new[q, q] = signed[signs.qq]
    np.matmul(old[K, q], signed[signs.Kq], out=new[K, q])
    np.matmul(signed[signs.qK], old[q, K], out=new[q, K])
    np.matmul(new[K, q], old[q, K], out=new[K, K])
    take_out = np.subtract if signs.Kq > 0 else np.add
    take_out(old[K, K], new[K, K], out=new[K, K])
    return new


def _as_fraction(entry: Any) -> Any:
    return Fraction(int(entry)) if isinstance(entry, int | np.integer) else entry


def _entries(matrix: Any) -> Array:
    try:
        array = np.asarray(matrix.tolist() if _is_from_sympy(matrix) else matrix)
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


def _positions(matrix: Any, size: int, wanted: Sequence[Any]) -> Array:
    if isinstance(matrix, Matrix):
        if matrix.rows != matrix.columns:
            raise GrewriteError("a sweep needs the same rows as columns")
        return Nodes(matrix.rows).ids(wanted)
    for index in wanted:
        if not is_whole_number(index) or not 0 <= index < size:
            raise GrewriteError(f"{index!r} is not an index of this matrix, which has 0 to {size - 1}")
    return np.array(wanted, int)


def _sweep(matrix: Any, indices: Any, signs: Signs) -> Any:
    array, wanted = _entries(matrix), label_list(indices)
    positions = _positions(matrix, len(array), wanted)
    if repeated := [index for index, count in Counter(wanted).items() if count > 1]:
        raise GrewriteError(f"the index {code(repeated[0])} is given twice")
    try:
        swept = exchanged(array, positions, signs)
    except ZeroPivot as error:
        raise ZeroPivot(f"the pivot at index {wanted[error.index]} is zero", wanted[error.index]) from None
    if swept.dtype == object:
        swept = np.frompyfunc(_tidied, 1, 1)(swept)
    if isinstance(matrix, Matrix):
        return Matrix(matrix.rows, matrix.columns, swept)
    return type(matrix)(swept) if _is_from_sympy(matrix) else swept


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
