# mypy: allow-subclassing-any, allow-untyped-decorators, allow-untyped-defs, allow-untyped-calls
"""A Numba type for 64 numbers that move as one, in the processor's vector registers.

It has the operators that the metrics' terms use, so those compile for it as they are written. Its
64 sorted lists, (places, lanes), are kept in order with no branch on their values.
"""

import math
import operator
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

from tui_knn.knn.search.rough import Rough

WIDTH = 64
Emit = Callable[..., Any]  # (builder, *LLVM values) → an LLVM value
INT32, BITS = ir.IntType(32), ir.IntType(WIDTH)


@cache
def inlined(function: Any) -> Any:
    """Let kernels call a plain function."""
    return register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)


def scratch(dtype: np.dtype[Any], *heights: int) -> list[Rough]:
    """Arrays of lanes that start on a cache line, so that no load straddles two."""
    memory = np.empty((sum(heights) + 1) * WIDTH, dtype)
    start = -memory.ctypes.data % 64 // dtype.itemsize
    rows = memory[start : start + sum(heights) * WIDTH].reshape(-1, WIDTH)
    return [rows[top:bottom] for top, bottom in pairwise(accumulate(heights, initial=0))]


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        scalar = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(scalar, WIDTH))


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = context.get_value_type(Lanes(kind.dtype))
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row], source_etype=vector)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """One row of a C-ordered array that is WIDTH wide."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, *values)
        return builder.load(address, align=4, typ=context.get_value_type(signature.return_type))

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, lanes), emit


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """Lanes of the array's precision, all 0."""
    lanes = Lanes(array.dtype)
    return lanes(array), lambda context, *_: context.get_constant_null(lanes)


def splat(builder: Any, value: Any, count: int) -> Any:
    """A vector of one LLVM value, `count` times over."""
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, INT32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(INT32, count)(None))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if kind == lanes:
        return value
    return splat(builder, context.cast(builder, value, kind, lanes.dtype), WIDTH)


def _define(function: Any, emit: Emit, result: Any = None) -> None:
    """Teach Numba `function` for lanes. A plain number beside them stands for WIDTH of itself."""

    def lanes_in(*kinds: Any) -> Any:
        return next((kind for kind in kinds if isinstance(kind, Lanes)), None)

    @type_callable(function)
    def _type(_: Any) -> Any:
        return lambda a, b=None: lanes_in(a, b) and (result or lanes_in(a, b))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = lanes_in(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair, lanes) for pair in pairs))

    for kinds in ((Lanes,), (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *kinds)(lower)


def _llvm(name: str, *flags: str) -> Emit:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        kind = ir.FunctionType(vector, [vector] * len(values))
        full_name = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(builder.module, kind, full_name)
        return builder.call(function, values, fastmath=flags)

    return emit


def _arithmetic(name: str) -> Emit:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _one_if(sign: str) -> Emit:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), a.type)


def _bits_if(sign: str) -> Emit:
    return lambda builder, a, b: builder.bitcast(builder.fcmp_ordered(sign, a, b), BITS)


def where_less(a: Any, b: Any) -> Any:
    """In compiled code: a bit for each lane in which a < b."""


def where_at_most(a: Any, b: Any) -> Any:
    """In compiled code: a bit for each lane in which a ≤ b."""


_define(operator.add, _arithmetic("fadd"))
_define(operator.sub, _arithmetic("fsub"))
_define(operator.mul, _arithmetic("fmul"))
_define(operator.truediv, _arithmetic("fdiv"))
_define(operator.pow, _llvm("pow", "afn"))  # lets a whole power become multiplications
_define(operator.eq, _one_if("=="))
_define(operator.ne, _one_if("!="))
_define(operator.le, _one_if("<="))
_define(abs, _llvm("fabs"))
_define(min, _llvm("minnum", "nnan", "nsz"))
_define(max, _llvm("maxnum", "nnan", "nsz"))
_define(where_less, _bits_if("<"), types.int64)
_define(where_at_most, _bits_if("<="), types.int64)


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, v: builder.ctpop(v[0])


def _opaque(builder: Any, *values: Any) -> None:
    """No instruction at all, but LLVM may neither copy it nor drop its values."""
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    nothing = ir.InlineAsm(kind, "", ",".join("r" * len(values)), side_effect=True)
    builder.call(nothing, values, attrs=["convergent"])


@intrinsic
def keep_rolled(_: Any) -> Any:
    """Keep a loop from being unrolled, which would push its lanes out of the registers."""
    return types.none(), lambda context, builder, signature, values: _opaque(builder)


@intrinsic
def align_stack(_: Any) -> Any:
    """Lanes that overflow the registers are twice as slow if they straddle a cache line."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        slot = cgutils.alloca_once(builder, INT32)
        slot.align = 64
        _opaque(builder, slot)

    return types.none(), emit


def short_length(depth: int) -> int:
    """Of the lists that totals gather in first. It balances inserting against pouring."""
    return math.ceil(depth**0.7)


@inlined
def clear(lists):
    for place in range(len(lists)):
        keep_rolled()
        store(lists, place, zeros(lists) + np.inf)


@inlined
def insert(lists, totals):
    for place in range(len(lists)):
        keep_rolled()
        kept = load(lists, place)
        store(lists, place, min(kept, totals))
        totals = max(kept, totals)


@register_jitable(_nrt=False)
def pour(short, lists):
    """Empty short lists into long ones, by Batcher's bitonic merge."""
    last = len(lists) - 1
    for place in range(len(short)):  # the smallest of both, rising and then falling
        store(lists, last - place, min(load(lists, last - place), load(short, place)))
    clear(short)
    gap = 1
    while 2 * gap <= last:
        gap *= 2
    while gap:
        for back in range(len(lists) - gap):  # from the end, so that any length will do
            if not back & gap:
                early, late = load(lists, last - back - gap), load(lists, last - back)
                store(lists, last - back - gap, min(early, late))
                store(lists, last - back, max(early, late))
        gap //= 2
