"""Rows of sums, means or remarks that a spreadsheet keeps beneath a table."""

import numpy as np

from tui_knn.data.fields import NO_WORD, Grid

_SUMS = {"total", "totals", "grand total", "sum", "suma", "razem", "ogółem"}
_MEANS = {"mean", "average", "avg", "średnia"}
_MOST_ROWS = 5


def without_totals(grid: Grid) -> Grid:
    count = len(grid.lines)
    end = count
    while end > max(count - _MOST_ROWS, 2) and (
        _is_summary(grid, end - 1) or _is_remark(grid, end - 1)
    ):
        end -= 1
    return grid.without(np.arange(count) >= end, "totals or a remark under the table")


def _is_remark(grid: Grid, row: int) -> bool:
    """Whether it is a phrase of its own in the first column, and nothing else."""
    fields = [field for field in grid.fields if not field.blank]
    if len(fields) < 3 or " " not in fields[0].text(row):
        return False
    unique = fields[0].word_counts[fields[0].codes[row]] == 1
    return bool(unique) and not any(field.text(row) for field in fields[1:])


def _is_summary(grid: Grid, row: int) -> bool:
    """Whether it is called one by a word that no other row has, and is no object of that class."""
    for field in grid.fields:
        if (code := field.codes[row]) == NO_WORD:
            continue
        word = field.words[code].casefold().rstrip(": ")
        if word in _SUMS | _MEANS and field.word_counts[code] == 1:
            among_numbers = 2 * field.word_counts.sum() < field.filled
            has_gaps = any(f.filled and not f.text(row) for f in grid.fields)
            return bool(among_numbers or has_gaps or _adds_up(grid, row, word in _SUMS))
    return False


def _adds_up(grid: Grid, row: int, sums: bool) -> bool:
    agreeing = []
    for field in grid.fields:
        grid.table.source.report()
        above = field.numbers[:row][np.isfinite(field.numbers[:row])]
        if len(above) and np.isfinite(value := field.numbers[row]):
            with np.errstate(all="ignore"):
                agreeing.append(np.isclose(value, above.sum() if sums else above.mean(), rtol=0.02))
    return 2 * sum(agreeing) > len(agreeing)
