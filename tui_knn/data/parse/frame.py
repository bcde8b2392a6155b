"""Columns that are already in memory, as a data frame or an array holds them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from tui_knn.arrays import Floats
from tui_knn.data.cells import decimal_mark
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.records import Batch, Declaration, Origin, RawTable, Record
from tui_knn.data.parse.series import Series, SeriesReader
from tui_knn.data.parse.table import Table
from tui_knn.data.widening import widened

Stored = tuple[Declaration, Floats | list[str]]
"""A column of numbers, or of text that is still to be read."""


def stored_in_frame(column: Any) -> Stored:
    """A narwhals series."""
    name, dtype = str(column.name), column.dtype
    if dtype.is_numeric():
        numbers = (column if dtype.is_float() else column.cast(nw.Float64)).to_numpy()
        return Declaration(name), widened(numbers)
    nominal = True if dtype in (nw.Categorical, nw.Enum) else None
    return Declaration(name, nominal=nominal), _texts(column.to_list())


def stored_in_array(column: NDArray[Any]) -> Stored:
    return Declaration(), widened(column) if column.dtype.kind in "iuf" else _texts(column.tolist())


def _texts(cells: Sequence[object]) -> list[str]:
    """NaN, NaT and pandas' NA print as marks for a gap."""
    return ["" if c is None else c.decode("latin-1") if type(c) is bytes else str(c) for c in cells]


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

    def records() -> Iterator[Record]:
        for row in range(count):
            cells = {each.number: each.text(row) for each in series}
            yield Record(row + 1, [cells.get(n + 1, "") for n in range(max(cells))])

    series = [read(number, stored) for number, stored in columns.items()]
    declarations = [each.declared for each in series]
    raw = RawTable(origin, "", declarations, lambda: iter([Batch(count, records)]), decimal)
    return Table(raw, series, np.arange(1, count + 1))
