"""Telling a table's rows from the comments, blanks and faults among them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from tui_knn.data.cells import is_blank, is_sheet_error
from tui_knn.data.parse.records import Origin, Record
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted

COMMENT_MARKS = ("#", "%", "//", "```")

# A mark with text hard against it may be a value: #ff0000, #1.
_SURE_COMMENT = re.compile(r"\s*(?:[#%](?:[\s#%!=*-]|$)|//)")


def is_sure_comment(line: str) -> bool:
    return bool(_SURE_COMMENT.match(line))


@dataclass(frozen=True)
class Shape:
    """What every row of a table must fit."""

    origin: Origin
    width: int
    spare: int = 0  # columns at the end that a row may leave off
    header: Sequence[str] = ()
    comment_marks: tuple[str, ...] = COMMENT_MARKS
    is_comment: Callable[[Record], bool] = lambda marked: True
    worded: Set[int] = frozenset()  # columns that hold words at first sight
    advice: tuple[Advice, ...] = ()  # for a row that does not fit

    def fit(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records that are data, each with exactly `width` cells."""
        return map(self._sized, filter(self._is_data, records))

    def is_marked(self, cells: Sequence[str]) -> bool:
        first = cells[0].strip()
        return first.startswith(self.comment_marks) and not is_sheet_error(first)

    def _is_data(self, record: Record) -> bool:
        if is_blank(record.cells):
            return False
        if record.cells == self.header:
            self.origin.skip(record.line, "the header again")
            return False
        return not (self.is_marked(record.cells) and self.is_comment(record))

    def _sized(self, record: Record) -> Record:
        line, cells = record
        if len(cells) == self.width:
            return record
        if len(cells) < self.width - self.spare or not is_blank(cells[self.width :]):
            width = self.width if len(cells) > self.width else self.width - self.spare
            raise InputError(
                f"{self.origin.at(line)} has {counted(len(cells), 'value')}, but the table has "
                f"{counted(width, 'column')}. Give it one value for each column, with ? for any "
                "that is missing.",
                *self.advice,
            )
        return Record(line, (cells + [""] * self.spare)[: self.width])
