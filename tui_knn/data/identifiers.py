"""Columns that name objects rather than describe them."""

import re
from collections.abc import Iterable, Sequence

from tui_knn.data.fields import Field, Grid
from tui_knn.data.names import hints_id, is_unnamed, says_id, says_person, says_remarks, says_text

_FEWEST_ROWS = 20  # below this, measurements are all different by chance
_FEWEST_PEOPLE = 10  # fewer numbers may be codes, such as a school subject's
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})([ T]\d\d?:\d\d.*)?")


EMPTY = "empty"
ID = "an id"
INDEX = "a row index"
TEXT = "names or free text"
DATES = "dates"


def why_left_out(field: Field, grid: Grid, filled: Sequence[Field]) -> str | None:
    """Why the column says nothing about nearness, if so. `filled` are those with any values."""
    if not field.filled:
        return EMPTY
    row_names = grid.table.named and field is filled[0] and is_unnamed(field.name)
    if is_worded(field):
        if all(map(_DATE.fullmatch, field.words)):
            return DATES
        if field is filled[-1] and says_remarks(field.name):
            return TEXT
        return TEXT if _is_text(field) or (row_names and _mostly_unique(field)) else None
    if says_id(field.name) and field.whole:
        return ID
    if field.words:
        return None
    if row_names:
        return INDEX if field.whole else None
    if not grid.table.named:
        return ID if field is filled[0] and _is_unnamed_id(field, filled) else None
    if not hints_id(field.name):
        return None
    many = _mostly_unique(field) or (says_person(field.name) and field.distinct >= _FEWEST_PEOPLE)
    return ID if many and field.whole else None


def is_worded(field: Field) -> bool:
    """Whether it is words in the main, or codes such as tickets, of which some are all digits."""
    if not field.words:
        return False
    count = int(field.word_counts.sum())
    codes = len(field.words) > 20 and 10 * count > field.filled and field.whole
    return codes or count == field.filled or (2 * count > field.filled and len(field.values) < 10)


def _is_text(field: Field) -> bool:
    if says_id(field.name):
        return True
    if says_text(field.name) or field.distinct > _FEWEST_ROWS:
        return _mostly_unique(field, 0.7)
    numbered = all(word[-1].isdigit() for word in field.words)  # y1, y2, y3
    return field.distinct == field.filled >= (3 if numbered else 5)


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
