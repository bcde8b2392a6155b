"""One column as arrays, and how cells of text become one."""

import math
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data import cells
from tui_knn.data.parse.records import Declaration, Origin
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted, shown

NO_WORD = -1


@dataclass(frozen=True, eq=False)
class Series:
    """Each of its cells is a number, a word, or missing."""

    number: int  # from 1
    declared: Declaration
    numbers: Floats  # NaN where the cell is not a number
    codes: Ints  # indexes `words`, or NO_WORD
    words: list[str]  # as spelled, in order of appearance
    blank: bool = False  # nothing at all is written in it: an artefact of how the file was saved

    @classmethod
    def of_numbers(cls, number: int, declared: Declaration, numbers: Floats) -> Series:
        return cls(number, declared, numbers, np.broadcast_to(np.intp(NO_WORD), len(numbers)), [])

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def title(self) -> str:
        return _title(self.number, self.name)

    @property
    def has_number(self) -> Bools:
        return ~np.isnan(self.numbers)

    @property
    def has_value(self) -> Bools:
        return self.has_number | (self.codes != NO_WORD) if self.words else self.has_number

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.has_value))

    @cached_property
    def word_counts(self) -> Ints:
        return np.bincount(self.codes[self.codes != NO_WORD], minlength=len(self.words))

    @cached_property
    def values(self) -> Floats:
        """The different numbers, ascending."""
        ordered = np.sort(self.numbers[self.has_number])
        return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])

    @property
    def distinct(self) -> int:
        return len(self.values) + len(self.words)

    @property
    def recurs(self) -> bool:
        return 2 * self.distinct <= self.filled

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

    @cached_property
    def whole(self) -> bool:
        """Whether it has no fractions. The first rows usually tell."""
        return not any((np.floor(part) < part).any() for part in (self.numbers[:99], self.numbers))

    @cached_property
    def worded(self) -> bool:
        """Whether it is words in the main, or codes such as tickets, some of them all digits."""
        if not self.words:
            return False
        count = int(self.word_counts.sum())
        codes = len(self.words) > 20 and 10 * count > self.filled and self.whole
        return codes or count == self.filled or (2 * count > self.filled and len(self.values) < 10)

    def text(self, row: int) -> str:
        if self.codes[row] != NO_WORD:
            return self.words[self.codes[row]]
        return "" if math.isnan(self.numbers[row]) else cells.spell_number(self.numbers[row])

    def select(self, rows: Bools | slice) -> Series:
        if not self.words:
            numbers = self.numbers[rows]
            return replace(self, numbers=numbers, codes=self.codes[: len(numbers)])
        codes = self.codes[rows]
        used = np.bincount(codes[codes != NO_WORD], minlength=len(self.words)) > 0
        renumbered = np.append(np.cumsum(used) - 1, NO_WORD)
        words = [word for word, kept in zip(self.words, used, strict=True) if kept]
        return replace(self, numbers=self.numbers[rows], codes=renumbered[codes], words=words)

    def with_numerals_read(self) -> Series:
        """The column with numbers for those of its declared words that spell one."""
        read = np.array([*map(cells.read_number, self.words), None], float)
        numbers = np.fmax(self.numbers, read[self.codes])
        codes = np.where(np.isnan(numbers), self.codes, NO_WORD)
        return replace(self, numbers=numbers, codes=codes).select(slice(None))


def _title(number: int, name: str) -> str:
    return f"column {number} ({shown(name)})" if name else f"column {number}"


@dataclass
class SeriesReader:
    """Reads one column's text, a run of cells at a time."""

    origin: Origin
    number: int
    declared: Declaration
    decimal: str | None
    gaps: Set[str] = frozenset()  # beyond the usual marks
    literal: Set[str] = frozenset()  # words, whatever they look like
    words: dict[str, int] = field(default_factory=dict)
    _codes: list[tuple[int, Ints]] = field(default_factory=list)

    @property
    def needs_text(self) -> bool:
        return bool(self.words or self.literal) or self.declared.levels is not None

    def read(self, texts: Sequence[str], lines: Sequence[int], start: int) -> Floats:
        """The numbers in a run of cells, which begins at row `start`."""
        if not self.needs_text and (plain := cells.plain_numbers(texts, self.decimal)) is not None:
            return plain
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        numbers = np.full(len(places), np.nan)
        codes = np.full(len(places), NO_WORD, np.intp)

        def line_of(text: str) -> int:
            return lines[texts.index(text)]

        for text, place in places.items():
            if isinstance(value := self._value(text.strip(), partial(line_of, text)), str):
                codes[place] = self.words.setdefault(value, len(self.words))
            else:
                numbers[place] = value
        cell_places = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
        if self.words:
            self._codes.append((start, codes[cell_places]))
        return numbers[cell_places]

    def series(self, numbers: Floats) -> Series:
        if not self.words:
            return Series.of_numbers(self.number, self.declared, numbers)
        codes = np.full(len(numbers), NO_WORD, np.intp)
        while self._codes:
            start, run = self._codes.pop()
            codes[start : start + len(run)] = run
        return Series(self.number, self.declared, numbers, codes, list(self.words))

    def _value(self, text: str, line: Callable[[], int]) -> str | float:
        levels = self.declared.levels
        if text in self.literal or (levels and text in levels and text != "?"):
            return text
        if text in self.gaps or text in ("", "?"):
            return math.nan
        if cells.is_sheet_error(text):
            if self.origin.is_first("error"):
                self.origin.note(
                    f"spreadsheet errors are read as missing, such as {quoted(text)} on "
                    f"{self.origin.places([line()])}."
                )
            return math.nan
        if levels:
            title = _title(self.number, self.declared.name)
            raise InputError(
                f"{self.origin.at(line())}, {title}: {quoted(text)} is none of those declared "
                f"({listed(sorted(map(shown, levels)))}). Correct it, or declare it."
            )
        if levels is not None:
            return text
        if (number := cells.read_number(text, self.decimal)) is None:
            return math.nan if cells.is_missing(text) else cells.clean(text)
        if ("." if self.decimal == "," else ",") in text and cells.reads_two_ways(text):
            self._doubt_thousands(text, number, line)
        return number

    def _doubt_thousands(self, text: str, number: float, line: Callable[[], int]) -> None:
        if self.decimal is None:
            raise InputError(
                f"{self.origin.at(line())}, column {self.number}: the comma in {quoted(text)} "
                "could mark decimals or thousands.",
                Advice("For decimals", "decimal", ","),
                Advice("For thousands", "decimal", "."),
            )
        if self.origin.is_first("thousands"):
            self.origin.note(
                f"{quoted(text)} on {self.origin.places([line()])} is read as "
                f'{cells.spell_number(number)}, since the decimal mark is "{self.decimal}".',
                Advice("To change the mark", "decimal"),
            )
