"""Rows that name only some of their cells."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import numpy as np

from tui_knn.data.cells import plain_numbers
from tui_knn.data.limits import check_size
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Batch, Bulk, Record

Entries = dict[int, str]
"""A row's cells by column, from 0."""

_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Sparse:
    file: File
    start: int
    comment_mark: str
    unwritten: list[str]  # each column's value where a row is silent
    parse: Callable[[int, str], Entries]

    def batches(self) -> Iterator[Batch]:
        # A small file can stand for a vast table, so measure it before filling any in.
        check_size(self._count, len(self.unwritten), self.file.name)
        lines = self._lines()
        while run := list(islice(lines, max(_CELLS_AT_ONCE // len(self.unwritten), 1))):
            self.file.report()
            yield Batch(run[-1][0], partial(self._rows, run), partial(self._bulk, run))

    @cached_property
    def _count(self) -> int:
        return sum(1 for _ in self._lines())

    @cached_property
    def _nonzero(self) -> set[int]:
        return {column for column, text in enumerate(self.unwritten) if text != "0"}

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in self.file.lines(self.start):
            if not line.lstrip().startswith(self.comment_mark):
                yield number, line.strip()

    def _rows(self, run: list[tuple[int, str]]) -> list[Record]:
        rows = [Record(number, self.unwritten.copy()) for number, _ in run]
        for row, (number, line) in zip(rows, run, strict=True):
            for column, text in self.parse(number, line).items():
                row.cells[column] = text
        return rows

    def _bulk(self, run: list[tuple[int, str]], worded: Set[int]) -> Bulk | None:
        rows = [self.parse(number, line) for number, line in run]
        texts = {c: [row.pop(c, self.unwritten[c]) for row in rows] for c in self._nonzero | worded}
        values = plain_numbers([text for row in rows for text in row.values()])
        if values is None:
            return None
        numbers = np.zeros((len(rows), len(self.unwritten)))
        places = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        numbers[places, [column for row in rows for column in row]] = values
        return Bulk([number for number, _ in run], numbers, texts)
