"""What a table's first rows hold, and how far one row is like them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from tui_knn.data.cells import is_blank, is_missing, is_number, is_word, parse_number, word_key
from tui_knn.data.parse.series import Series

Cells = Sequence[str]

_MANY_ROWS = 10  # enough for a value that none of them has to be a surprise


@dataclass(frozen=True)
class Profile:
    rows: Sequence[Cells]  # all of one width, perhaps with the header among them
    report: Callable[[], None]  # a very wide table takes long enough to be cancelled
    _tallies: dict[int, Counter[str]] = field(default_factory=dict)

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it is mostly numbers, judged away from the top of the table."""
        lower = self.rows[len(self.rows) // 2 :][-20:]
        numeric = []
        for column in zip(*lower, strict=True):
            self.report()
            numeric.append(sum(map(is_number, column)) > sum(map(is_word, column)))
        return numeric

    @cached_property
    def _copies(self) -> Counter[tuple[str, ...]]:
        return Counter(map(tuple, self.rows))

    def _tally(self, column: int) -> Counter[str]:
        self.report()
        if column not in self._tallies:
            cells = (row[column] for row in self.rows)
            self._tallies[column] = Counter(word_key(c) for c in cells if not is_missing(c))
        return self._tallies[column]

    def repeats(self, column: int) -> bool:
        """Whether the column's values recur, as those of a class do."""
        tally = self._tally(column)
        return 3 * (len(tally) - 1) <= 2 * (tally.total() - 1) and len(tally) < tally.total()

    def has(self, cell: str, column: int) -> bool:
        return word_key(cell) in self._tally(column)

    def new_words(self, cells: Cells) -> list[int]:
        """The columns in which this row has a word that no different row has."""
        copies = self._copies[tuple(cells)]
        words = ((c, cell) for c, cell in enumerate(cells[: len(self.numeric)]) if is_word(cell))
        return [column for column, word in words if self._count(word, column) <= copies]

    def _count(self, word: str, column: int) -> int:
        if self.numeric[column]:  # spares reading all its numbers
            return self.column(column).count(word.strip())
        return self._tally(column)[word_key(word)]

    def signs_of_data(self, cells: Cells) -> int:
        """How many cells are numbers where numbers belong, or words seen in their column."""
        pairs = list(zip(cells, self.numeric, strict=False))
        fitting = sum(is_word(cell) or (numeric and is_number(cell)) for cell, numeric in pairs)
        return fitting - len(self.new_words(cells))

    def signs_of_text(self, cells: Cells) -> int:
        """How many cells are new words where numbers belong."""
        words = (cells[column] for column in self.new_words(cells) if self.numeric[column])
        return sum(any(map(str.isalnum, word)) for word in words)

    def is_lone_word(self, cells: Cells) -> bool:
        """Whether it is one word in a wide row, as a spreadsheet saves a title."""
        alone = sum(bool(cell.strip()) for cell in cells) == 1 and not cells[-1].strip()
        return alone and bool(self.new_words(cells))

    def is_new_among_words(self, cells: Cells) -> bool:
        """Whether, in a table with no numbers, it is new even where the values recur."""
        if any(self.numeric):
            return False
        repeating = set(filter(self.repeats, range(len(cells))))
        new = len(repeating.intersection(self.new_words(cells)))
        most = 2 * new > len(repeating) and len(self.rows) > _MANY_ROWS
        return new > 1 and (most or new == len(repeating))

    def counts_columns(self, cells: Cells) -> bool:
        """Whether it is 0, 1, 2, … as pandas names columns, and no other row ends like it."""
        counts = [cell.strip() for cell in (cells if cells[0] else cells[1:])]
        if min(len(counts), len(self.rows)) < 3 or counts != list(map(str, range(len(counts)))):
            return False
        return self._tally(len(cells) - 1)[counts[-1]] == 1

    def may_be_numeric_names(self, cells: Cells) -> bool:
        """Whether it is years or wavelengths in even steps, beside a word over a class."""
        numbers = {c: n for c, cell in enumerate(cells) if (n := parse_number(cell)) is not None}
        steps = {round(after - before, 6) for before, after in pairwise(numbers.values())}
        return (
            len(self.rows) > _MANY_ROWS
            and len(steps) == 1
            and min(steps) > 0
            and any(map(self.repeats, self.new_words(cells)))
            and all(self._tally(column)[word_key(cells[column])] == 1 for column in numbers)
        )

    def column(self, place: int) -> list[str]:
        return [row[place].strip() for row in self.rows]

    def is_empty(self, place: int) -> bool:
        return is_blank(self.column(place))

    def could_name_rows(self) -> bool:
        """Whether the first column is all different, and has no fractions."""
        firsts = self.column(0)
        return len(set(firsts)) == len(firsts) and not any(map(_is_fraction, firsts))

    def has_row_names(self, *, sure: bool) -> bool:
        """Whether the first column could be the row names that R leaves out of its header."""
        firsts = self.column(0)
        if not self.could_name_rows() or len(self.numeric) < 3:
            return False
        if not all(first.isdecimal() and len(first) < 10 for first in firsts):
            return len(firsts) > 2 and not self.numeric[0]
        numbers = list(map(int, firsts))
        counting = numbers[0] <= 1 and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
        sampled = len(firsts) >= _MANY_ROWS and (not sure or max(numbers) <= 20 * len(numbers))
        return counting or sampled

    def misfits(self, place: int, known: Series) -> bool:
        """Whether the column is plainly not the one that training has under its name."""
        cells = [cell for cell in self.column(place) if not is_missing(cell)]
        known = known.with_numerals_read()
        if not cells or not known.filled or self.numeric[place] == known.worded:
            return bool(cells and known.filled)
        return known.whole and any(map(_is_fraction, cells))


def _is_fraction(cell: str) -> bool:
    return bool((parse_number(cell) or 0) % 1)
