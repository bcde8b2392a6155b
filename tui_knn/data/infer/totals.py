"""Rows of sums, means or remarks that a spreadsheet keeps beneath a table."""

import numpy as np

from tui_knn.data.parse.series import NO_WORD
from tui_knn.data.parse.table import Table

_SUMS = {"total", "totals", "grand total", "sum", "suma", "razem", "ogółem"}
_MEANS = {"mean", "average", "avg", "średnia"}
_MOST_ROWS = 5


def without_totals(table: Table) -> Table:
    count = len(table.lines)
    end = count
    while end > max(count - _MOST_ROWS, 2) and (
        _is_summary(table, end - 1) or _is_remark(table, end - 1)
    ):
        end -= 1
    return table.without(np.arange(count) >= end, "totals or a remark under the table")


def _is_remark(table: Table, row: int) -> bool:
    """Whether it is a phrase of its own in the first column, and nothing else."""
    columns = [series for series in table.series if not series.blank]
    if len(columns) < 3 or " " not in columns[0].text(row):
        return False
    unique = columns[0].word_counts[columns[0].codes[row]] == 1
    return bool(unique) and not any(series.text(row) for series in columns[1:])


def _is_summary(table: Table, row: int) -> bool:
    """Whether it is called one by a word that no other row has, and is no object of that class."""
    for series in table.series:
        if (code := series.codes[row]) == NO_WORD:
            continue
        word = series.words[code].casefold().rstrip(": ")
        if word in _SUMS | _MEANS and series.word_counts[code] == 1:
            among_numbers = 2 * series.word_counts.sum() < series.filled
            has_gaps = any(f.filled and not f.text(row) for f in table.series)
            return bool(among_numbers or has_gaps or _adds_up(table, row, word in _SUMS))
    return False


def _adds_up(table: Table, row: int, sums: bool) -> bool:
    agreeing = []
    for series in table.series:
        table.origin.report()
        above = series.numbers[:row][np.isfinite(series.numbers[:row])]
        if len(above) and np.isfinite(value := series.numbers[row]):
            with np.errstate(all="ignore"):
                agreeing.append(np.isclose(value, above.sum() if sums else above.mean(), rtol=0.02))
    return 2 * sum(agreeing) > len(agreeing)
