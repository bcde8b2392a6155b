# mypy: allow-untyped-decorators
"""The heart of a matrix product of 16-bit whole numbers, which BLAS does not offer.

An x86 processor multiplies twice as many of them at once as it does in float32.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tui_knn.knn.search.lanes import INT32, WIDTH, splat

ROWS_AT_ONCE = 6  # with their sums, about as many as the registers hold


@intrinsic
def multiply(_: Any, tile: Any, rows: Any, products: Any) -> Any:
    """The first few rows times each lane of a tile, into `products`, (rows, lanes) in float32.

    Each int32 of `tile`, (pairs, lanes), and of `rows`, (rows, pairs), holds two int16.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = zip(signature.args, values, strict=True)
        tile, rows, products = (context.make_array(kind)(context, builder, v) for kind, v in arrays)
        pairs = builder.extract_value(tile.shape, 0)
        span = WIDTH if "+avx512bw" in context.codegen().magic_tuple()[2] else WIDTH // 4
        wholes, reals = ir.VectorType(INT32, span), ir.VectorType(ir.FloatType(), span)

        def cell(array: Any, row: Any, length: Any, column: Any, kind: Any) -> Any:
            address = builder.gep(array.data, [builder.add(builder.mul(row, length), column)])
            return builder.bitcast(address, kind.as_pointer())

        number = pairs.type
        for lane in map(number, range(0, WIDTH, span)):
            sums = [cgutils.alloca_once_value(builder, wholes(None)) for _ in range(ROWS_AT_ONCE)]
            with cgutils.for_range(builder, pairs) as loop:
                x = builder.load(cell(tile, loop.index, number(WIDTH), lane, wholes), align=4)
                if lane.constant == 0:  # the next rows are fetched meanwhile
                    ahead = builder.add(pairs, loop.index)
                    _prefetch(builder, cell(rows, ahead, number(ROWS_AT_ONCE), number(0), INT32))
                for row, total in enumerate(sums):
                    y = builder.load(cell(rows, number(row), pairs, loop.index, INT32))
                    terms = _two_products(builder, x, splat(builder, y, span))
                    builder.store(builder.add(builder.load(total), terms), total)
            for row, total in enumerate(sums):
                place = cell(products, number(row), number(WIDTH), lane, reals)
                builder.store(builder.sitofp(builder.load(total), reals), place, align=4)

    return types.none(tile, rows, products), emit


def _prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [address.type, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, INT32(0), INT32(3), INT32(1)])  # to read, soon, as data


def _two_products(builder: Any, x: Any, y: Any) -> Any:
    """x₁y₁ + x₂y₂ in each lane, spelt so that LLVM knows it for one instruction."""
    count = 2 * x.type.count
    short, long = (ir.VectorType(ir.IntType(bits), count) for bits in (16, 32))
    both = builder.mul(*(builder.sext(builder.bitcast(each, short), long) for each in (x, y)))
    halves = (x.type(list(range(start, count, 2))) for start in range(2))
    return builder.add(*(builder.shuffle_vector(both, both, half) for half in halves))
