"""Telling a table's rows from the comments, blanks and faults among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tui_knn.data.cells import is_missing, is_number, is_word, word_key
from tui_knn.data.phrases import counted
from tui_knn.data.table import Remarks, Row
from tui_knn.errors import InputError

COMMENT_MARKS = ("#", "%", "//")

# A mark with text hard against it may be a value: #ff0000, #1.
_SURE_COMMENT = re.compile(r"\s*(?:[#%](?:[\s#%!=*-]|$)|//)")
_SHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")


def is_sure_comment(line: str) -> bool:
    return bool(_SURE_COMMENT.match(line))


def is_marked(cells: Sequence[str]) -> bool:
    first = cells[0].strip()
    return first.startswith(COMMENT_MARKS) and not _SHEET_ERROR.fullmatch(first)


def unmarked(text: str) -> str:
    return text.strip().lstrip("#%/").strip()


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


@dataclass(frozen=True)
class Profile:
    """What the columns of a sample of rows hold."""

    rows: Sequence[Sequence[str]]  # all of one width

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it is mostly numbers, judged away from the top of the table."""
        lower = self.rows[len(self.rows) // 2 :][-20:]
        return [
            sum(map(is_number, column)) > sum(map(is_word, column))
            for column in zip(*lower, strict=True)
        ]

    def others(self, cells: Sequence[str], column: int) -> list[str]:
        """A column's values in the rows that differ from `cells`."""
        return [row[column] for row in self.rows if row != cells and not is_missing(row[column])]

    def recurs(self, cells: Sequence[str], column: int) -> bool:
        return word_key(cells[column]) in map(word_key, set(self.others(cells, column)))

    def signs_of_data(self, cells: Sequence[str]) -> int:
        """How many cells are numbers where numbers belong, or words seen in their column."""
        return sum(
            numeric if is_number(cell) else self.recurs(cells, column)
            for column, (cell, numeric) in enumerate(zip(cells, self.numeric, strict=False))
        )

    def signs_of_text(self, cells: Sequence[str]) -> int:
        """How many cells are new words where numbers belong."""
        return sum(
            numeric and is_word(cell) and not self.recurs(cells, column)
            for column, (cell, numeric) in enumerate(zip(cells, self.numeric, strict=False))
        )


@dataclass(frozen=True)
class Shape:
    """What every row of a table must fit."""

    remarks: Remarks
    width: int
    spare: int = 0  # empty columns at the end, which a row may leave off
    header: Sequence[str] = ()
    profile: Profile | None = None  # without one, every marked line is a comment
    comment_marks: tuple[str, ...] = field(default=COMMENT_MARKS)
    remedy: str = "Give it one value for each column, with ? for any that is missing."

    def fit(self, rows: Iterable[Row]) -> list[Row]:
        """The rows that are data, each with exactly `width` cells."""
        return [self._sized(row) for row in rows if self._is_data(row)]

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
            return True
        bare = [unmarked(cells[0]), *cells[1:]]
        if len(cells) == self.width + 1 and not bare[0]:
            bare = bare[1:]
        if len(bare) != self.width or not profile.signs_of_data(bare):
            return True
        if profile.signs_of_text(bare) > profile.signs_of_data(bare):
            return True
        struck_out = word_key(bare[0]) in map(word_key, profile.others(cells, 0))
        if profile.numeric[0] or struck_out or is_sure_comment(cells[0]):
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
