"""Telling a table's rows from the comments, blanks and faults among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tui_knn.data.readers.profile import Profile
from tui_knn.data.table import Remarks, Row
from tui_knn.errors import InputError
from tui_knn.phrases import counted

COMMENT_MARKS = ("#", "%", "//")

# A mark with text hard against it may be a value: #ff0000, #1.
_SURE_COMMENT = re.compile(r"\s*(?:[#%](?:[\s#%!=*-]|$)|//)")
_SHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")


def is_sure_comment(line: str) -> bool:
    return bool(_SURE_COMMENT.match(line))


def is_marked(cells: Sequence[str]) -> bool:
    first = cells[0].strip()
    return first.startswith(COMMENT_MARKS) and not _SHEET_ERROR.fullmatch(first)


def uncommented(cells: Sequence[str], width: int) -> list[str]:
    """The row without its comment mark, which spaces may have made a cell of its own."""
    first = cells[0].strip().lstrip("#%/").strip()
    return [first, *cells[1:]] if first or len(cells) <= width else list(cells[1:])


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


@dataclass(frozen=True)
class Shape:
    """What every row of a table must fit."""

    remarks: Remarks
    width: int
    spare: int = 0  # empty columns at the end, which a row may leave off
    header: Sequence[str] = ()
    profile: Profile | None = None  # without one, every marked line is a comment
    comment_marks: tuple[str, ...] = COMMENT_MARKS
    remedy: str = "Give it one value for each column, with ? for any that is missing."

    def fit(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows that are data, each with exactly `width` cells."""
        return map(self._sized, filter(self._is_data, rows))

    def _is_data(self, row: Row) -> bool:
        cells = row.cells
        if is_blank(cells):
            return False
        if cells == self.header:
            self.remarks.skip(row.line, "the header again")
            return False
        return not (cells[0].lstrip().startswith(self.comment_marks) and self.is_comment(row))

    def is_comment(self, row: Row) -> bool:
        """Whether a row is a comment. One that could be data is noted."""
        cells, profile = row.cells, self.profile
        if not is_marked(cells):
            return False
        if profile is None:
            if len(cells) == self.width:
                self.remarks.skip(row.line, "marked as a comment")
            return True
        bare = uncommented(cells, self.width)
        data = len(bare) == self.width and profile.signs_of_data(bare)
        if not data or profile.signs_of_text(bare) > data:
            return True
        if profile.numeric[0] or profile.has(bare[0], 0) or is_sure_comment(cells[0]):
            self.remarks.skip(row.line, "marked as a comment")
            return True
        return False

    def _sized(self, row: Row) -> Row:
        line, cells = row
        if len(cells) == self.width:
            return row
        if len(cells) < self.width - self.spare or not is_blank(cells[self.width :]):
            raise InputError(
                f"{self.remarks.source}, line {line} has {counted(len(cells), 'value')}, but the "
                f"table has {counted(self.width - self.spare, 'column')}. {self.remedy}"
            )
        return Row(line, (cells + [""] * self.spare)[: self.width])
