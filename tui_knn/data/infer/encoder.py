"""Columns to rows of numbers: which are nominal, their levels, and what a numeric one may hold."""

import re
from typing import Any

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.data.cells import parse_number, word_key
from tui_knn.data.dataset import NO_CLASS, Attribute
from tui_knn.data.infer.roles import Roles
from tui_knn.data.limits import LARGEST, SMALLEST, out_of_range
from tui_knn.data.options import ChosenColumns
from tui_knn.data.table import NO_WORD, Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import exactly, listed, quoted

_CELLS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 1024
_MOST_GRADES = 12  # different numbers in a scale such as 2, 3, 4, 5more
_QUANTITY = re.compile(r"[-+<>~$€£]? ?\d")  # how 1:30, 3/4 and <5 begin

type Matches = dict[int, Series]
"""A file's series for each training column that it has, by that column's place from 0."""


class Encoder:
    """Reads the attributes of the training table, and then alike those of new objects."""

    def __init__(self, train: Table, roles: Roles, merge: bool | None) -> None:
        self.roles = roles
        self.levels = {
            column: Levels(train.series[column], train, merge)
            for column in roles.attributes
            if _is_nominal(train.series[column], train, roles.choices)
        }

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        levels = {column: tuple(each.spellings) for column, each in self.levels.items()}
        return tuple(Attribute(self.roles.names[c], levels.get(c)) for c in self.roles.attributes)

    def values(self, table: Table, new: Matches | None = None, *, learn: bool = True) -> Floats:
        """The objects as rows: training's, or those of a table whose `new` columns match them."""
        given = [(new or table.series)[column] for column in self.roles.attributes]
        columns = []
        for column, series in zip(self.roles.attributes, table.each(given), strict=True):
            if column not in self.levels:
                forced = column + 1 in self.roles.choices.numeric
                columns.append(_numbers(series, table, column + 1, forced))
                continue
            codes = self.levels[column].encode(series, table, learn=learn)
            columns.append(np.where(codes == NO_CLASS, np.nan, codes))
            unseen = np.flatnonzero(codes >= self.levels[column].trained)
            if len(unseen):
                words = listed([*dict.fromkeys(quoted(series[row]) for row in unseen[:1000])])
                text = f"{series.title} has values that training lacks, which match nothing"
                table.origin.note(f"{text}: {words} ({table.places(unseen)}).")

        # Turning columns into rows is fastest in pieces that fit the processor's cache.
        values = np.empty((len(table.lines), len(columns)))
        for part in slices(len(values), max(_CELLS_AT_ONCE // len(columns), _ROWS_AT_ONCE)):
            table.origin.report()
            values[part] = np.array([column[part] for column in columns]).T
        if new:
            _note_gaps(values, table, [series.title for series in given if not series.filled])
        return values


def _note_gaps(values: Floats, table: Table, empty: list[str]) -> None:
    """Name the `empty` columns, and the objects that have no value."""
    if empty and len(values) > 1:
        table.origin.note(f"there is nothing but gaps in {listed(empty)}.")
    suspects = np.flatnonzero(np.isnan(values[:, 0]))
    rows = suspects[np.isnan(values[suspects]).all(axis=1)]
    if len(rows):
        places = table.places(rows)
        table.origin.note(f"there is nothing but gaps on {places}, so any class is a guess.")


class Levels:
    """The values met so far, each in the spelling met first."""

    def __init__(self, series: Series, table: Table, merge: bool | None) -> None:
        self.spellings: list[str] = []
        self.trained = 0  # how many the training table has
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
        if typed and not series.whole:  # 1.1 and 1.10 may be two classes
            series = table.as_typed(series)
        codes, rows = np.full(len(series), NO_CLASS, np.intp), np.flatnonzero(series.has_number)
        places = np.searchsorted(series.values, series.numbers[rows])
        spellings = {key: key for key in map(exactly, series.values)}
        if typed:
            firsts = rows[np.sort(np.unique(places, return_index=True)[1])]
            keys = map(exactly, series.numbers[firsts])
            spellings.update(zip(keys, table.typed(series, firsts), strict=True))
        levels = [self._code(key, text, False, learn) for key, text in spellings.items()]
        codes[rows] = np.array(levels, np.intp)[places]

        levels, merged = [], []
        for word in series.words:
            table.origin.report()
            levels.append(self._code(word_key(word), word, self._apart, learn))
            if levels[-1] < len(self.spellings) and word != self.spellings[levels[-1]]:
                merged.append(f"{quoted(word)} as {quoted(self.spellings[levels[-1]])}")
        if merged:
            advice = Advice("To keep them apart", "merge", False)
            table.origin.note(f"in {series.title}, read {listed(merged)}.", advice)
        self.trained = self.trained or len(self.spellings)
        return np.where(series.codes < 0, codes, np.take(levels, series.codes)) if levels else codes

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


def _is_nominal(series: Series, table: Table, choices: ChosenColumns) -> bool:
    if series.number in choices.nominal or series.number in choices.numeric:
        return series.number in choices.nominal
    if series.declared.nominal is not None:
        return series.declared.nominal
    if not series.words or not series.whole:  # fractions are measurements, however few
        return False
    if not len(series.values):
        if all(map(_QUANTITY.match, series.words)):
            cause = f"values such as {quoted(series.words[0])} are not plain numbers"
            remedy = "Rewrite them as numbers if their size matters."
            table.origin.note(f"{series.title} is nominal, since {cause}. {remedy}")
        return True
    # Grades are a few numbers, and some words that are no slips or placeholders.
    graded = len(series.values) <= _MOST_GRADES and series.word_counts.min() > 1
    if series.worded or (graded and all(any(map(str.isalnum, word)) for word in series.words)):
        word = quoted(series.words[int(np.argmax(series.word_counts))])
        text = f"{series.title} is nominal, since it has words such as {word} among its numbers."
        table.origin.note(text, Advice("To read its words as missing", "numeric", series.number))
        return True
    return False


def _numbers(series: Series, table: Table, number: int, forced: bool) -> Floats:
    """A numeric attribute's values, if it can hold them. Options call it column `number`."""
    series = series.with_numerals_read()
    if series.words and forced and (len(series.values) or len(series) == 1):
        places = table.places(series.codes != NO_WORD)
        table.origin.note(f"the words in {series.title} are read as missing ({places}).")
    elif series.words:
        row = int(np.argmax(series.codes == np.argmin(series.word_counts)))
        advice = [Advice("To read the column as words", "nominal", number)]
        if len(series.values):
            advice.append(Advice("To read its words as missing", "numeric", number))
        if row == 0 and not table.named and table.raw.layout:
            advice.append(Advice("If that line holds names", "header", True))
        cell = f"{table.at(row, series)}: {quoted(series[row])}"
        raise InputError(f"{cell} is not a number, but the column is numeric. Correct it.", *advice)
    faults = np.flatnonzero(out_of_range(series.numbers))
    if len(faults):
        fault = f"is infinite or larger than {LARGEST:g}"
        if abs(series.numbers[faults[0]]) < 1:
            fault = f"is nearer to 0 than {SMALLEST:g}"
        cell = f"{table.at(faults[0], series)}: {quoted(table.typed(series, faults[:1])[0])}"
        raise InputError(f"{cell} {fault}. Rescale the column, or mark the value missing.")
    return series.numbers
