"""Numbering the values of a nominal column or the classes, across both files."""

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.cells import parse_number, spell_number, word_key
from tui_knn.data.dataset import NO_CLASS
from tui_knn.data.fields import NO_WORD, Field, Grid

_BETWEEN_REPORTS = 20_000


class Levels:
    """The values met so far, each in the spelling met first."""

    def __init__(self, *, as_typed: bool = False) -> None:
        self.spellings: list[str] = []
        self._codes: dict[str, int] = {}
        self._as_typed = as_typed  # +1 stays +1, at the cost of a second look at the file

    def encode(self, field: Field, grid: Grid) -> Ints:
        """Each cell's level, or NO_CLASS where it is missing."""
        codes = np.full(len(field.numbers), NO_CLASS, np.intp)
        if len(field.values):
            rows = np.flatnonzero(field.has_number)
            places = np.searchsorted(field.values, field.numbers[rows])
            keys = spellings = [spell_number(value) for value in field.values]
            if self._as_typed:
                firsts = np.empty(len(keys), np.intp)
                firsts[places[::-1]] = rows[::-1]
                ordered = np.sort(firsts)
                typed = dict(zip(ordered, grid.typed(field, ordered), strict=True))
                spellings = [typed[row] for row in firsts]
            codes[rows] = np.array(list(map(self._code, keys, spellings)))[places]
        if field.words:
            levels = []
            for count, word in enumerate(field.words):
                if count % _BETWEEN_REPORTS == 0:
                    grid.table.source.report()
                levels.append(self._code(word_key(word), word))
            worded = field.codes != NO_WORD
            codes[worded] = np.array(levels)[field.codes[worded]]
        return codes

    def listing(self) -> tuple[tuple[str, ...], Ints]:
        """The levels in listing order, and each code's place there. NO_CLASS maps to itself."""
        keys = list(self._codes)
        numbers = [parse_number(key) for key in keys]
        if None in numbers:
            order = sorted(range(len(keys)), key=lambda c: (keys[c].casefold(), keys[c]))
        else:
            order = sorted(range(len(keys)), key=lambda c: numbers[c] or 0)
        places = np.append(np.argsort(order), NO_CLASS).astype(np.intp)
        return tuple(self.spellings[code] for code in order), places

    def _code(self, key: str, spelling: str) -> int:
        if key not in self._codes:
            self._codes[key] = len(self.spellings)
            self.spellings.append(spelling)
        return self._codes[key]
