"""Columns that name objects rather than describe them."""

import math
import re
from collections.abc import Sequence

import numpy as np

from tui_knn.data.infer.names import Says, says
from tui_knn.data.infer.signs import Evidence, weigh
from tui_knn.data.limits import LARGEST, MAX_CLASSES
from tui_knn.data.parse.series import Series

EMPTY = "empty"
TEXT = "names or free text"
ID = "an id"
INDEX = "a row index"
COUNTER = "a counter"
CODE = "a long code"
NUMBERINGS = (ID, INDEX, COUNTER, CODE)

MANY_ROWS = 20  # in fewer, values fall into a pattern by chance
_ENOUGH = 4  # the score at which a column is left out
_MAY_NAME = Says.ID | Says.COUNTER | Says.UNNAMED
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})([ T]\d\d?:\d\d.*)?")
_TIME = re.compile(r"\d+:\d\d(:\d\d)?")


def why_left_out(series: Series, filled: Sequence[Series], named: bool) -> str | None:
    """Why the column says nothing about nearness, if so. `filled` are those with any values."""
    if not series.filled:
        return EMPTY
    if not series.worded and not series.whole:
        return None
    evidence = (_as_text if series.worded else _as_numbering)(series, filled, named)
    return evidence.reason if evidence.score >= _ENOUGH else None


def _as_text(series: Series, filled: Sequence[Series], named: bool) -> Evidence:
    name, words, share = says(series.name), series.words, series.distinct / series.filled
    fewest = 3 if all(word[-1].isdigit() for word in words) else 5  # y1, y2, y3
    text = "times" if all(map(_TIME.fullmatch, words)) else TEXT
    return weigh(
        (20, "dates", all(map(_DATE.fullmatch, words))),
        (4, TEXT, name & Says.ID),
        (4, TEXT, name & Says.REMARKS and series is filled[-1]),
        (4, TEXT, name & Says.UNNAMED and named and series is filled[0] and share >= 0.9),
        (4, text, (name & Says.TEXT or series.distinct > MANY_ROWS) and share >= 0.7),
        (4, text, share == 1 and series.filled >= fewest and not series.declared.levels),
    )


def _as_numbering(series: Series, filled: Sequence[Series], named: bool) -> Evidence:
    name, first, rows = says(series.name), series is filled[0], series.filled
    if series.words:
        return weigh((8, ID, name & Says.ID))
    head, (low, high) = series.numbers[:100], series.bounds
    # Most columns show at a glance that they need not be sorted and compared.
    rising = np.count_nonzero(head[1:] > head[:-1]) >= 0.7 * (len(head) - 1)
    striking = rising or rows <= high - low + 1 <= 2 * rows or high >= 1e6
    if not striking and not (named and name & _MAY_NAME):
        return weigh()
    # Past 2^53, neighbouring ids become one float.
    crowded = 2**53 <= low < high < low + 2 * series.distinct * math.ulp(high)
    unique = series.distinct >= 0.9 * rows or crowded
    steps = np.diff(series.numbers[series.has_number].clip(-LARGEST, LARGEST))
    counts = np.count_nonzero(steps == 1) >= 0.9 * len(steps) and 5 * series.distinct >= rows
    rises = unique and np.count_nonzero(steps > 0) >= 0.85 * len(steps)
    # Drawn by chance from so narrow a range, some twenty pairs would be equal.
    dense = rows**2 > 40 * (high - low) > 200 * low and 2 * rows > high - low
    shuffled = series.distinct == rows and (dense or high - low + 1 == rows)
    given = name & Says.ATTRIBUTE  # a split wrote it as one
    many = rows >= MANY_ROWS and not given
    from_one = low in (0, 1)
    plain_start = low < 10 or low >= 1000 or low % 100 <= 1
    classes = not named and low == 0 and high < MAX_CLASSES and series is filled[-1]
    return weigh(
        (20, ID, name & Says.ID),
        (20, INDEX, name & Says.UNNAMED and named and (first or series.name)),
        (8, ID, name & Says.COUNTER and unique),
        (8, ID, name & Says.PERSON and series.distinct >= 10),
        (4, COUNTER, many and (rises or shuffled or (counts and series.distinct >= MANY_ROWS))),
        (4, COUNTER, not given and first and rows >= 10 and from_one and (steps == 1).all()),
        (4, CODE, many and unique and _is_long_code(series, filled)),
        (-2, "it starts where measurements do", not name & Says.NOTHING and not plain_start),
        (-5, "it is named like a measurement", name & Says.MEASURE),
        (-8, "it is named like a class", name & Says.CLASS),
        (-8, "it numbers the classes", classes and all(s.whole and not s.words for s in filled)),
    )


def _is_long_code(series: Series, filled: Sequence[Series]) -> bool:
    """Whether it has more digits than a measurement would, and no other column has so many."""
    low, high = series.bounds
    leads = series is filled[0] and says(series.name) & Says.NOTHING
    one_length = 1e7 <= low <= high < 1e30 and len(f"{low:.0f}") == len(f"{high:.0f}")
    long = one_length or (leads and low > 0 and np.mean(series.values >= 1e6) >= 0.25)
    if not long or high == np.inf or np.mean(series.values % 10 == 0) > 0.5:
        return False
    others = (each for each in filled if each is not series and each.whole)
    return not any(max(map(abs, each.bounds)) > high / 100 for each in others)
