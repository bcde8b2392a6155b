"""Columns that are already in memory, as a data frame or an array holds them."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from tui_knn.arrays import Floats, slices
from tui_knn.data.cells import decimal_mark, spell_number
from tui_knn.data.dataset import Role
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.records import Batch, Declaration, Origin, RawTable, Record
from tui_knn.data.parse.series import Series, SeriesReader
from tui_knn.data.parse.table import Table
from tui_knn.data.widening import widened

_CELLS_AT_ONCE = 20_000

Stored = tuple[Declaration, Floats | list[str]]
"""A column of numbers, or of text that is still to be read."""


def stored_in_frame(column: Any) -> Stored:
    """A narwhals series."""
    name, dtype = str(column.name), column.dtype
    if dtype.is_float():
        return Declaration(name), widened(column.to_numpy())
    if dtype.is_integer() and _fits_a_float(column.drop_nulls()):
        return Declaration(name), column.cast(nw.Float64).to_numpy()
    nominal = True if dtype in (nw.Categorical, nw.Enum) else None
    try:
        return Declaration(name, nominal=nominal), _texts(column.to_list())
    except OverflowError, ValueError:  # a date that Python cannot hold
        return Declaration(name, Role.IGNORED), _texts(column.cast(nw.String).to_list())


def _fits_a_float(integers: Any) -> bool:
    """Whether a float keeps every digit. Longer numbers are taken as text, as a file has them."""
    return not len(integers) or max(-int(integers.min()), int(integers.max())) <= 2**53


def stored_in_array(column: NDArray[Any]) -> Stored:
    return Declaration(), widened(column) if column.dtype.kind in "iuf" else _texts(column.tolist())


def _texts(cells: Sequence[object]) -> list[str]:
    """NaN, NaT and pandas' NA print as marks for a gap."""
    return ["" if c is None else c.decode("latin-1") if type(c) is bytes else str(c) for c in cells]


def _spelled(cells: Floats | list[str]) -> list[str]:
    if isinstance(cells, list):
        return cells
    return ["" if math.isnan(number) else spell_number(number) for number in cells.tolist()]


def table_of(origin: Origin, columns: dict[int, Stored], options: ReadOptions) -> Table:
    """The table of these columns, which go by their numbers from 1."""
    count = len(next(iter(columns.values()))[1])
    sample = (text for _, cells in columns.values() if type(cells) is list for text in cells[:200])
    decimal = options.decimal or decimal_mark(set(sample))

    def read(number: int, stored: Stored) -> Series:
        origin.report()
        declared, cells = stored
        if not isinstance(cells, list):
            return Series.of_numbers(number, declared, cells)
        reader = SeriesReader(origin, number, declared, decimal, literal=set(options.word))
        return reader.series(reader.read(cells, range(1, count + 1), 0))

    def records(part: slice) -> Iterator[Record]:
        spelled = {number: _spelled(cells[part]) for number, (_, cells) in columns.items()}
        absent = [""] * len(range(count)[part])
        rows = zip(*(spelled.get(n + 1, absent) for n in range(max(columns))), strict=True)
        return (Record(line, list(row)) for line, row in enumerate(rows, part.start + 1))

    def batches() -> Iterator[Batch]:
        for part in slices(count, max(_CELLS_AT_ONCE // len(columns), 1)):
            yield Batch(min(part.stop, count), partial(records, part))

    series = [read(number, stored) for number, stored in columns.items()]
    declarations = [each.declared for each in series]
    raw = RawTable(origin, "", declarations, batches, decimal)
    return Table(raw, series, np.arange(1, count + 1))
