"""The largest input that is read. Anything past a limit is refused as soon as that is known."""

from tui_knn.arrays import Bools, Floats
from tui_knn.errors import InputError

MAX_BYTES = 4_000_000_000
MAX_SHEET_BYTES = 1_000_000_000  # unpacked
MAX_LINE = 2_000_000  # characters
MAX_COLUMNS = 50_000
MAX_ROWS = 20_000_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 25_000_000
MAX_TEXT = 250_000_000  # characters, counting a shared or repeated text each time
MAX_CLASSES = 1_000

# Within these, sums of squares and their products neither overflow nor vanish.
LARGEST = 1e100
SMALLEST = 1e-100


def refuse_past(limit: int, count: int, things: str, place: str) -> None:
    if count > limit:
        cause = f"{place} has more than {limit:,} {things}, which is the limit."
        raise InputError(f"{cause} Use a smaller table.")


def check_size(rows: int, columns: int, place: str) -> None:
    refuse_past(MAX_COLUMNS, columns, "columns", place)
    refuse_past(MAX_ROWS, rows, "rows", place)
    refuse_past(MAX_CELLS, rows * columns, "cells (rows × columns)", place)


def out_of_range(numbers: Floats) -> Bools:
    """Which numbers are too large, or too near 0 without being 0. A gap is neither."""
    sizes = abs(numbers)
    return (sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))
