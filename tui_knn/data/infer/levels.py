"""Numbering the values of a nominal column or the classes, across both files."""

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.cells import parse_number, spell_number, word_key
from tui_knn.data.dataset import NO_CLASS
from tui_knn.data.parse.series import NO_WORD, Series
from tui_knn.data.parse.table import Table
from tui_knn.errors import Advice
from tui_knn.phrases import listed, quoted

_BETWEEN_REPORTS = 20_000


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
        if len(series.values) and typed and not series.whole:  # 1.1 and 1.10 may be two classes
            rows = np.flatnonzero(series.has_number)
            cells = table.typed(series, rows)
            known = {
                text: self._code(spell_number(number), text, self._apart, learn)
                for text, number in dict(zip(cells, series.numbers[rows], strict=True)).items()
            }
            codes[rows] = [*map(known.__getitem__, cells)]
            self._note_merged(series, table, known)
        elif len(series.values):
            rows = np.flatnonzero(series.has_number)
            places = np.searchsorted(series.values, series.numbers[rows])
            keys = spellings = [spell_number(value) for value in series.values]
            if typed:
                firsts = np.empty(len(keys), np.intp)
                firsts[places[::-1]] = rows[::-1]
                ordered = np.sort(firsts)
                texts = dict(zip(ordered, table.typed(series, ordered), strict=True))
                spellings = [texts[row] for row in firsts]
            pairs = zip(keys, spellings, strict=True)
            codes[rows] = np.array([self._code(k, s, False, learn) for k, s in pairs])[places]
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
        keys = {code: key for key, code in self._by_key.items()}
        keys = {code: keys.get(code) or word_key(text) for code, text in enumerate(self.spellings)}
        numbers = {code: parse_number(key) for code, key in keys.items()}
        if None in numbers.values():
            order = sorted(keys, key=lambda c: (keys[c].casefold(), keys[c], self.spellings[c]))
        else:
            order = sorted(keys, key=lambda c: (numbers[c] or 0, self.spellings[c]))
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
