"""Columns that are already in memory, as a data frame or an array holds them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats, slices
from tui_knn.data.cells import decimal_mark
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.records import Batch, Declaration, Origin, RawTable, Record
from tui_knn.data.parse.series import Series, SeriesReader
from tui_knn.data.parse.table import Table

Stored = tuple[Declaration, Floats | list[str]]
"""A column of numbers, or of text that is still to be read."""

_POWERS = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly
# For each sign and exponent of a float32, the decimal places that leave it 5 or 6 digits.
_PLACES = 5 - np.floor((np.arange(512) % 256 - 126) * np.log10(2)).astype(np.intp)


def widened(array: NDArray[Any]) -> Floats:
    """The array in float64. A narrower float becomes the decimal that it prints as."""
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return np.asarray(array, np.float64)
    if array.dtype.itemsize == 2:  # it has so few values that each can be printed
        bits, places = np.unique(array.view(np.uint16), return_inverse=True)
        return bits.view(array.dtype).astype(str).astype(np.float64)[places].reshape(array.shape)
    narrow, wide = array.ravel(), np.empty(array.size)
    for part in slices(array.size, 1 << 14):
        wide[part] = _shortest(narrow[part])
    return wide.reshape(array.shape)


@np.errstate(all="ignore")
def _shortest(narrow: NDArray[Any]) -> Floats:
    """Round to at most 6 digits, which float32 always keeps, then more, until each rounds back."""
    places = _PLACES.take(narrow.view(np.uint32) >> 23)
    given, wide = narrow.astype(np.float64), np.zeros(len(narrow))
    todo, large = np.isfinite(narrow) & (np.abs(places) < 18), places.min() < 0
    up = _POWERS.take(places, mode="clip")
    for more in range(5):
        if large:  # only whole powers of ten are exact
            up, down = (_POWERS.take(each, mode="clip") for each in (places + more, -places - more))
            rounded = np.rint(given * up / down) * down / up
        else:
            rounded = np.rint(given * up) / up
            up *= 10
        fits = todo & (rounded.astype(narrow.dtype) == narrow)
        wide += rounded * fits
        if not (todo := todo ^ fits).any():
            break
    extreme = np.flatnonzero((wide == 0) & (narrow != 0) | np.isnan(wide) & ~np.isnan(narrow))
    wide[extreme] = narrow[extreme].astype(str).astype(np.float64)
    return wide


def stored_in_frame(column: Any) -> Stored:
    """A narwhals series."""
    import narwhals as nw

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
