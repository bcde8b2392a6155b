"""Columns that name objects rather than describe them."""

import re
from collections.abc import Iterable, Sequence

from tui_knn.data.fields import Field, Grid
from tui_knn.data.names import hints_id, is_unnamed, says_id, says_text

_FEWEST_ROWS = 20  # below this, measurements are all different by chance
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})([ T]\d\d?:\d\d.*)?")


def why_left_out(field: Field, grid: Grid, filled: Sequence[Field]) -> str | None:
    """A few words on why the column says nothing about nearness, if that is so."""
    if not field.filled:
        return "empty"
    if is_worded(field):
        return _why_words_left_out(field)
    if field.words:
        return "an id" if says_id(field.name) else None
    if not grid.table.named:
        return "an id" if field is filled[0] and _is_unnamed_id(field, filled) else None
    if is_unnamed(field.name):
        return "a row index" if field is filled[0] and field.whole else None
    if says_id(field.name) and field.whole:
        return "an id"
    return "an id" if hints_id(field.name) and field.whole and _mostly_unique(field) else None


def is_worded(field: Field) -> bool:
    """Whether it is words in the main, or codes such as tickets, of which some are all digits."""
    if not field.words:
        return False
    count = int(field.word_counts.sum())
    codes = len(field.words) > 20 and 10 * count > field.filled and field.whole
    return codes or count == field.filled or (2 * count > field.filled and len(field.values) < 10)


def _why_words_left_out(field: Field) -> str | None:
    if all(_DATE.fullmatch(word) for word in field.words):
        return "dates"
    all_differ = field.distinct == field.filled
    if says_id(field.name) or (says_text(field.name) and _mostly_unique(field, 0.7)):
        return "names or free text"
    if (all_differ and field.filled >= 5) or (field.distinct > 20 and _mostly_unique(field, 0.7)):
        return "names or free text"
    return None


def _is_unnamed_id(first: Field, filled: Sequence[Field]) -> bool:
    others = (other.distinct for other in filled[1:] if not other.words and other.whole)
    return (
        len(filled) > 2 and first.whole and stands_out_as_id(first.filled, first.distinct, others)
    )


def stands_out_as_id(rows: int, distinct: int, others: Iterable[int]) -> bool:
    """Whether a first column has nearly all-different whole numbers, unlike the `others`."""
    return rows >= _FEWEST_ROWS and distinct >= 0.9 * rows and all(n < 0.8 * rows for n in others)


def _mostly_unique(field: Field, share: float = 0.9) -> bool:
    return field.distinct >= share * field.filled
