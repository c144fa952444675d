"""How numba is set up for our loops. Imported only when one is compiled or loaded.

This builds on numba's internals, so pyproject.toml admits only the versions that the tests have passed with.
"""

import os
import pickle
import zlib
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir as llvm
from numba.core import cgutils, ir, serialize, types
from numba.core.compiler import CompilerBase, CompileResult, DefaultPassBuilder
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.typed_passes import NopythonTypeInference
from numba.core.types.containers import BaseTuple, UniTuple
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload, register_jitable

from grewrite.base import cache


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


_loops: list[Any] = []  # each owns its machine code


def is_switched_off() -> bool:
    return bool(numba.config.DISABLE_JIT)


@intrinsic  # type: ignore[untyped-decorator]
def _population(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, arguments[1:])
        for_reading, into_every_cache, of_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        operands = builder.bitcast(address, cgutils.voidptr_t), for_reading, into_every_cache, of_data
        function_type = llvm.FunctionType(llvm.VoidType(), [operand.type for operand in operands])
        builder.call(cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0"), operands)
        return context.get_dummy_value()

    return types.void(array, at), emit


_INSTRUCTIONS = {"lowest_bit": trailing_zeros, "bit_count": _population}


def allow(helper: Callable[..., Any], inline: bool) -> None:
    """Let kernels call a function."""
    if instruction := _INSTRUCTIONS.get(helper.__name__):
        overload(helper, jit_options=_OPTIONS)(lambda word: lambda word: np.int64(instruction(word)))
    elif helper.__name__ == "prefetch":
        overload(helper, jit_options=_OPTIONS | {"forceinline": True})(
            lambda array, at: lambda array, at: _prefetch(array, at)
        )
    else:
        register_jitable(forceinline=inline, **_OPTIONS)(helper)


def _types_of(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return getattr(argument, "_fields", ()), *map(_types_of, argument)
    return np.asarray(argument).dtype, np.ndim(argument)


def _file_in(folder: str, arguments: Any) -> str:
    """Machine code suits one processor, one version of numba, and arguments of some types."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    suits = repr((processor, numba.__version__, _types_of(tuple(arguments))))
    return os.path.join(folder, f"{zlib.crc32(suits.encode()):08x}.loop")


def loaded(arguments: Any, folder: str) -> Callable[..., Any] | None:
    """The function that `compiled` kept, if it is there.

    Numba's own cache would first import its compiler, which doubles the time, and would run a damaged file.
    """
    if not (stored := cache.recalled(_file_in(folder, arguments))):
        return None
    with global_compiler_lock:
        _loops.append(loop := CompileResult._rebuild(cpu_target.target_context, *pickle.loads(stored)))
    return loop.entry_point


def compiled(source: Callable[..., Any], arguments: Any, folder: str) -> Callable[..., Any]:
    """The function, compiled for such arguments, and kept in the folder."""
    signature = tuple(map(numba.typeof, arguments))
    _loops.append(loop := numba.njit([signature], nogil=True, **_OPTIONS)(source).overloads[signature])
    with global_compiler_lock:
        cache.keep(_file_in(folder, arguments), serialize.dumps(loop._reduce()))
    return loop.entry_point
