"""Columns from which the class can simply be read off."""

import numpy as np

from tui_knn.arrays import Floats, spaced
from tui_knn.data.infer.identifiers import MANY_ROWS
from tui_knn.data.parse.series import Series

_FEWEST_IN_CLASS = 3  # so that one outlier with a class of its own is not enough


def is_twin(series: Series, label: Series) -> bool:
    """Whether it is the class under other names."""
    return decides(series, label) and series.distinct == label.distinct


def decides(series: Series, label: Series) -> bool:
    """Whether each of its recurring values, or each stretch of its numbers, has one class."""
    rows = len(label.numbers)
    if rows < MANY_ROWS or label.distinct < 2 or not label.recurs:
        return False
    # Most columns fail on a few rows.
    parts = spaced(rows, 200), slice(None)
    return all(_separates(series, label, part, sure=part is parts[1]) for part in parts)


def _separates(series: Series, label: Series, part: slice, sure: bool) -> bool:
    values, classes = _as_numbers(series, part), _as_numbers(label, part)
    known = ~np.isnan(values + classes)
    if sure and np.count_nonzero(known) < max(0.9 * label.filled, MANY_ROWS):
        return False
    order = np.argsort(values[known])
    values, classes = values[known][order], classes[known][order]
    new_value, new_class = values[1:] != values[:-1], classes[1:] != classes[:-1]
    if (new_class & ~new_value).any():
        return False
    stretches = not series.words and np.count_nonzero(new_class) < label.distinct
    few = np.count_nonzero(new_value) < max(len(values) / 4, label.distinct)
    if not (stretches or few) or not sure:
        return bool(stretches or few)
    sizes = np.unique(classes, return_counts=True)[1]
    return bool(np.count_nonzero(sizes >= _FEWEST_IN_CLASS) > 1)


def _as_numbers(series: Series, part: slice) -> Floats:
    """Words stand far below the numbers."""
    numbers, codes = series.numbers[part].clip(-1e150, 1e150), series.codes[part]
    return np.where(codes < 0, numbers, -1e200 * (codes + 1))
