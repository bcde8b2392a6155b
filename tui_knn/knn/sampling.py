"""An order for a table's rows and columns that depends on what they hold, and on nothing else.

Moving rows or columns, or renaming words or classes, leaves the table the same once it is in this
order. A column or a word is known by the rows that it meets, and a row by its cells. So each is
hashed from the others in turn, until no more rows come apart (Weisfeiler and Leman, 1968).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Bools, Floats, Ints

Hashes = NDArray[np.uint64]
MOST_SYMMETRIES = 20  # that are broken; past these, rows that look alike keep their codes' order


class Shuffle(NamedTuple):
    rows: Ints
    columns: Ints
    roles: Ints  # for each column; it is the same for those that could swap places unnoticed


def shuffle(values: Floats, labels: Ints, nominal: Bools) -> Shuffle:
    cells = [_cells(column, is_word) for column, is_word in zip(values.T, nominal, strict=True)]
    cells.append(labels + 2)
    as_coded = np.zeros(len(labels), np.uint64)  # equal only for copies
    for column in cells:
        as_coded = _mixed(as_coded ^ column.astype(np.uint64))

    rows, roles = _refined(np.zeros_like(as_coded), cells)
    columns, distinct = roles, _count(as_coded)
    for _ in range(MOST_SYMMETRIES):
        if _count(rows) == distinct:
            break
        # Different rows still look alike, so any of them will do to tell the rest apart by.
        order = np.lexsort((as_coded, rows))
        alike = (np.diff(rows[order]) == 0) & (np.diff(as_coded[order]) != 0)
        rows, columns = _refined(rows + (as_coded == as_coded[order[alike.argmax()]]), cells)

    # Copies are numbered, so that they spread through the shuffle.
    order = np.argsort(rows) if _count(rows) == distinct else np.lexsort((as_coded, rows))
    copies = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    order = order[np.argsort(_mixed(rows[order] + copies.astype(np.uint64)))]
    return Shuffle(order, np.argsort(columns), np.unique(roles, return_inverse=True)[1])


def _cells(column: Floats, is_word: bool) -> Hashes | Ints:
    """Numbers as hashes, and words as codes. All the words that occur once share one code."""
    if not is_word:
        return _mixed(np.where(np.isnan(column), -np.inf, column + 0.0).view(np.uint64))
    codes = np.nan_to_num(column + 1).astype(np.intp)
    occurs_once = (np.bincount(codes)[codes] == 1) & (codes > 0)
    return np.where(occurs_once, 1, 2 * codes)


def _refined(rows: Hashes, cells: list[NDArray[Any]]) -> tuple[Hashes, Hashes]:
    """The hashes of the rows and the attributes, once they tell no more rows apart."""
    columns, known = np.zeros(len(cells), np.uint64), 0
    while _count(rows) > known:
        known, before, rows = _count(rows), _mixed(rows), rows.copy()
        for at, column in enumerate(cells):
            hashes = _word_hashes(column, before) if column.dtype.kind == "i" else column
            columns[at] = _mixed(hashes + before + (at == len(cells) - 1)).sum()
            rows += _mixed(hashes ^ columns[at])
    return rows, columns[:-1]


def _word_hashes(codes: Ints, rows: Hashes) -> Hashes:
    """For each cell, the sum over the rows that have its word."""
    words = np.zeros(codes.max() + 1, np.uint64)
    np.add.at(words, codes, rows)
    words[:2] += np.arange(1, 3, dtype=np.uint64)[: len(words)]  # these two are no one word
    return _mixed(words).take(codes)


def _count(hashes: Hashes) -> int:
    """How many different ones there are."""
    return 1 + int(np.count_nonzero(np.diff(np.sort(hashes))))


def _mixed(hashes: Hashes) -> Hashes:
    """New hashes, in which every bit depends on every other."""
    hashes = hashes + np.uint64(0x632BE59BD9B4E019)
    for _ in range(2):
        hashes ^= hashes >> np.uint64(32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes ^ (hashes >> np.uint64(29))
