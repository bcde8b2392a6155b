"""Compiled totals for one query: here it is the training rows that fill the lanes."""

from typing import Any

import numba
import numpy as np

from tui_knn.arrays import Ints
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.search.compiled import compiled_for, scratch
from tui_knn.knn.search.lane_totals import totals_with
from tui_knn.knn.search.lanes import WIDTH, store
from tui_knn.knn.search.rough import Rough, RoughCopy


class Tiles:
    def __init__(self, kernel: Any, rough: RoughCopy, order: Ints) -> None:
        self._kernel, self._rough, self._count = kernel, rough, len(order)
        tiles = rough.rows[np.resize(order, (-(-len(order) // WIDTH), WIDTH))]
        self._tiles = scratch(tiles.dtype, tiles.size // WIDTH)[0].reshape(len(tiles), -1, WIDTH)
        self._tiles[:] = tiles.swapaxes(1, 2)

    def of_one(self, query: Rough, margin: Margin) -> tuple[Rough, Margin]:
        totals = np.empty((len(self._tiles), WIDTH), query.dtype)
        self._kernel(self._tiles, query[None], self._rough.numeric, self._rough.factors, totals)
        return totals.ravel()[: self._count], margin


def kernel_for(rough: RoughCopy) -> Any:
    to_row, _ = totals_with(rough.metric)

    def total_tiles(tiles: Any, query: Any, numeric: int, factors: Any, totals: Any) -> None:
        for at in range(len(tiles)):
            store(totals, at, to_row(tiles[at], query, 0, numeric, factors))

    real = numba.from_dtype(rough.dtype)
    signature = numba.none(real[:, :, ::1], real[:, ::1], numba.intp, real[::1], real[:, ::1])
    return compiled_for(rough.metric, total_tiles, signature, rough.dtype)
