"""Large arrays of zeros that cost memory only where they are used."""

import mmap
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray


def reserved_cells(count: int) -> NDArray[np.int32]:
    """On huge pages where the system has them: with small ones, first touching a cell takes longer than a join does."""
    private = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    try:
        pages = mmap.mmap(-1, count * np.dtype(np.int32).itemsize, **private)
    except OSError:
        raise MemoryError from None
    with suppress(AttributeError, OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(pages, np.int32)
