"""How numba is set up for our loops. Imported only when one is compiled or loaded.

This builds on numba's internals, so pyproject.toml admits only the versions that the tests have passed with.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import ir, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonTypeInference
from numba.core.types.containers import BaseTuple, UniTuple
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload, register_jitable


def _unsigned(index: Any) -> Any:
    if isinstance(index, BaseTuple) and all(isinstance(part, types.Integer) for part in index):
        return UniTuple(types.uintp, len(index))
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):  # type: ignore[misc]
    """No kernel indexes from the end, so numba's test for a negative index is a fifth of its time wasted."""

    _name = "grewrite_unsigned_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_indexing = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if is_indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _Compiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndexes, NopythonTypeInference)
        passes.finalize()
        return [passes]


# Kernels allocate nothing and never divide by zero, so they need no reference counts and no such checks.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "pipeline_class": _Compiler}


def is_switched_off() -> bool:
    return bool(numba.config.DISABLE_JIT)


def allow(helper: Callable[..., Any]) -> None:
    """Let kernels call a function."""
    if helper.__name__ == "lowest_bit":
        overload(helper, jit_options=_OPTIONS)(lambda word: lambda word: np.int64(trailing_zeros(word)))
    else:
        register_jitable(forceinline=True, **_OPTIONS)(helper)


def compiled(source: Callable[..., Any], arguments: Any, folder: str | None) -> Callable[..., Any]:
    """The function, compiled for such arguments, and kept in the folder if there is one."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        loop = numba.njit(nogil=True, cache=folder is not None, **_OPTIONS)(source)
    finally:
        numba.config.CACHE_DIR = theirs
    loop.compile(tuple(map(numba.typeof, arguments)))
    return loop
