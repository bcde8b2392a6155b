"""Columns to rows of numbers: which are nominal, their levels, and what a numeric one may hold."""

import re
from typing import Any

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.data.cells import parse_number, spell_number, word_key
from tui_knn.data.dataset import NO_CLASS, Attribute
from tui_knn.data.infer.roles import Roles
from tui_knn.data.limits import LARGEST, SMALLEST
from tui_knn.data.options import ChosenColumns, ReadOptions
from tui_knn.data.table import NO_WORD, Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted

_CELLS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 1024
_BETWEEN_REPORTS = 20_000  # words
_MOST_GRADES = 12  # different numbers in a scale such as 2, 3, 4, 5more
_QUANTITY = re.compile(r"[-+<>~$€£]? ?\d")  # how 1:30, 3/4 and <5 begin


Matches = dict[int, Series]
"""A file's series for each training column that it has, by that column's place from 0."""


class Encoder:
    """Reads the attributes of the training table, and then alike those of new objects."""

    def __init__(self, train: Table, roles: Roles, options: ReadOptions) -> None:
        self.roles = roles
        self.levels = {
            column: Levels(train.series[column], train, options.merge)
            for column in roles.attributes
            if is_nominal(train.series[column], train, roles.choices)
        }
        self.trained: dict[int, int] = {}  # how many of each column's levels training has
        self._is_trained = False

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        levels = {column: tuple(each.spellings) for column, each in self.levels.items()}
        return tuple(Attribute(self.roles.names[c], levels.get(c)) for c in self.roles.attributes)

    def values(self, table: Table, matches: Matches, *, learn: bool = True) -> Floats:
        """The objects as rows. Unless it may `learn`, a new word gets the code after the last."""
        values = self._encoded(table, matches, learn)
        if self._is_trained:
            _note_gaps(values, table, [matches[column] for column in self.roles.attributes])
        else:
            self.trained = {column: len(each.spellings) for column, each in self.levels.items()}
        self._is_trained = True
        return values

    def _encoded(self, table: Table, matches: Matches, learn: bool) -> Floats:
        columns = []
        for column in self.roles.attributes:
            table.origin.report()
            series = matches[column]
            if column in self.levels:
                codes = self.levels[column].encode(series, table, learn=learn)
                if column in self.trained:
                    _note_unseen(series, table, np.flatnonzero(codes >= self.trained[column]))
                columns.append(np.where(codes == NO_CLASS, np.nan, codes))
            else:
                forced = column + 1 in self.roles.choices.numeric
                columns.append(numbers_of(series, table, column + 1, forced))

        # Turning columns into rows is fastest in pieces that fit the processor's cache.
        values = np.empty((len(table.lines), len(columns)))
        for part in slices(len(values), max(_CELLS_AT_ONCE // len(columns), _ROWS_AT_ONCE)):
            table.origin.report()
            values[part] = np.array([column[part] for column in columns]).T
        return values


def _note_gaps(values: Floats, table: Table, columns: list[Series]) -> None:
    empty = [series.title for series in columns if not series.filled]
    if empty and len(values) > 1:
        table.origin.note(f"there is nothing but gaps in {listed(empty)}.")
    suspects = np.flatnonzero(np.isnan(values[:, 0]))
    rows = suspects[np.isnan(values[suspects]).all(axis=1)]
    if len(rows):
        places = table.origin.places(table.lines[rows].tolist())
        table.origin.note(f"there is nothing but gaps on {places}, so any class is a guess.")


def _note_unseen(series: Series, table: Table, rows: Ints) -> None:
    if len(rows):
        words = list(dict.fromkeys(quoted(series.text(row)) for row in rows[:1000]))
        table.origin.note(
            f"{series.title} has values that training lacks, which match nothing: "
            f"{listed(words)} ({table.origin.places(table.lines[rows].tolist())})."
        )


class Levels:
    """The values met so far, each in the spelling met first."""

    def __init__(self, series: Series, table: Table, merge: bool | None) -> None:
        self.spellings: list[str] = []
        self._by_spelling: dict[str, int] = {}
        self._by_key: dict[str, int] = {}
        self._apart = merge is False or series.declared.levels is not None
        few = merge is None and not self._apart and 1 < len(series.words) == series.distinct < 100
        if few and len(set(map(word_key, series.words))) == 1:
            self._apart = True
            table.origin.note(
                f"{listed([*map(quoted, series.words)])} stay apart, being all of {series.title}.",
                Advice("To read them as one", "merge", True),
            )

    def encode(
        self, series: Series, table: Table, *, typed: bool = False, learn: bool = True
    ) -> Ints:
        """Each cell's level, or NO_CLASS. Unless it may `learn`, new values come after the last.

        If `typed`, +1 stays +1, at the cost of a second look at the file.
        """
        codes = np.full(len(series.numbers), NO_CLASS, np.intp)
        rows = np.flatnonzero(series.has_number)
        if typed and not series.whole:  # 1.1 and 1.10 may be two classes
            cells = table.typed(series, rows)
            keys = dict(zip(cells, map(spell_number, series.numbers[rows]), strict=True))
            known = {text: self._code(key, text, self._apart, learn) for text, key in keys.items()}
            codes[rows] = [*map(known.__getitem__, cells)]
            self._note_merged(series, table, known)
        elif len(rows):
            places = np.searchsorted(series.values, series.numbers[rows])
            spellings = {spell_number(value): spell_number(value) for value in series.values}
            if typed:
                firsts = rows[np.sort(np.unique(places, return_index=True)[1])]
                spellings.update(
                    zip(map(series.text, firsts), table.typed(series, firsts), strict=True)
                )
            levels = [self._code(key, text, False, learn) for key, text in spellings.items()]
            codes[rows] = np.array(levels)[places]
        if series.words:
            levels = []
            for count, word in enumerate(series.words):
                if count % _BETWEEN_REPORTS == 0:
                    table.origin.report()
                levels.append(self._code(word_key(word), word, self._apart, learn))
            worded = series.codes != NO_WORD
            codes[worded] = np.array(levels)[series.codes[worded]]
            self._note_merged(series, table, dict(zip(series.words, levels, strict=True)))
        return codes

    def listing(self) -> tuple[tuple[str, ...], Ints]:
        """The levels in listing order, and each code's place there. NO_CLASS maps to itself."""
        keys = list(map(word_key, self.spellings))
        ranks: list[Any] = list(map(parse_number, keys))
        if None in ranks:
            ranks = [(key.casefold(), key) for key in keys]
        order = sorted(range(len(keys)), key=lambda code: (ranks[code], self.spellings[code]))
        places = np.append(np.argsort(order), NO_CLASS).astype(np.intp)
        return tuple(self.spellings[code] for code in order), places

    def _code(self, key: str, spelling: str, apart: bool, learn: bool) -> int:
        code = self._by_spelling.get(spelling) if apart else self._by_key.get(key)
        if code is None:
            code = len(self.spellings)
            if learn:
                self.spellings.append(spelling)
                self._by_spelling[spelling] = code
                self._by_key.setdefault(key, code)
        return code

    def _note_merged(self, series: Series, table: Table, levels: dict[str, int]) -> None:
        merged = [
            f"{quoted(word)} as {quoted(self.spellings[code])}"
            for word, code in levels.items()
            if code < len(self.spellings) and word != self.spellings[code]
        ]
        if merged:
            advice = Advice("To keep them apart", "merge", False)
            table.origin.note(f"in {series.title}, read {listed(merged)}.", advice)


def is_nominal(series: Series, table: Table, choices: ChosenColumns) -> bool:
    if series.number in choices.nominal or series.number in choices.numeric:
        return series.number in choices.nominal
    if series.declared.nominal is not None:
        return series.declared.nominal
    if not series.words or not series.whole:  # fractions are measurements, however few
        return False
    if not len(series.values):
        if all(map(_QUANTITY.match, series.words)):
            table.origin.note(
                f"{series.title} is nominal, since values such as {quoted(series.words[0])} are "
                "not plain numbers. Rewrite them as numbers if their size matters."
            )
        return True
    if series.worded or _is_graded(series):
        word = quoted(series.words[int(np.argmax(series.word_counts))])
        table.origin.note(
            f"{series.title} is nominal, since it has words such as {word} among its numbers.",
            Advice("To read its words as missing", "numeric", series.number),
        )
        return True
    return False


def _is_graded(series: Series) -> bool:
    """Whether it is a few numbers and some words that are no slips or placeholders."""
    recurring = len(series.values) <= _MOST_GRADES and series.word_counts.min() > 1
    return bool(recurring and all(any(map(str.isalnum, word)) for word in series.words))


def numbers_of(series: Series, table: Table, number: int, forced: bool) -> Floats:
    """A numeric attribute's values, if it can hold them. Options call it column `number`."""
    series = series.with_numerals_read()
    if series.words:
        if not forced or (series.worded and not len(series.values) and len(table.lines) > 1):
            raise _stray_word(series, table, number)
        places = table.origin.places(table.lines[series.codes != NO_WORD].tolist())
        table.origin.note(f"the words in {series.title} are read as missing ({places}).")
    sizes = np.abs(series.numbers)
    faults = np.flatnonzero((sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0)))
    if len(faults):
        fault = f"is infinite or larger than {LARGEST:g}"
        if sizes[faults[0]] < 1:
            fault = f"is nearer to 0 than {SMALLEST:g}"
        cell = f"{table.at(faults[0], series)}: {quoted(table.typed(series, faults[:1])[0])}"
        raise InputError(f"{cell} {fault}. Rescale the column, or mark the value missing.")
    return series.numbers


def _stray_word(series: Series, table: Table, number: int) -> InputError:
    row = int(np.argmax(series.codes == np.argmin(series.word_counts)))
    advice = [Advice("To read the column as words", "nominal", number)]
    if len(series.values):
        advice.append(Advice("To read its words as missing", "numeric", number))
    if row == 0 and not table.named and table.raw.layout:
        advice.append(Advice("If that line holds names", "header", True))
    return InputError(
        f"{table.at(row, series)}: {quoted(series.text(row))} is not a number, but the column is "
        "numeric. Correct it.",
        *advice,
    )
