"""Turning the attributes' columns into rows of numbers, alike for training and new objects."""

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.data.dataset import NO_CLASS, Attribute
from tui_knn.data.infer.kinds import is_nominal, numbers_of
from tui_knn.data.infer.levels import Levels
from tui_knn.data.infer.matching import Matches
from tui_knn.data.infer.roles import Roles
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.series import Series
from tui_knn.data.parse.table import Table
from tui_knn.phrases import listed, quoted

_CELLS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 1024


class Encoder:
    def __init__(self, train: Table, roles: Roles, options: ReadOptions) -> None:
        self.roles = roles
        self.levels = {
            column: Levels(train.series[column], train, options.merge)
            for column in roles.attributes
            if is_nominal(train.series[column], train, roles.choices)
        }
        self.trained: dict[int, int] = {}  # how many of each column's levels training has

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        levels = {column: tuple(each.spellings) for column, each in self.levels.items()}
        return tuple(Attribute(self.roles.names[c], levels.get(c)) for c in self.roles.attributes)

    def training_values(self, train: Table) -> Floats:
        values = self._values(train, dict(enumerate(train.series)), learn=True)
        self.trained = {column: len(each.spellings) for column, each in self.levels.items()}
        return values

    def new_values(self, table: Table, matches: Matches, *, learn: bool) -> Floats:
        values = self._values(table, matches, learn)
        empty = [matches[c].title for c in self.roles.attributes if not matches[c].filled]
        if empty and len(values) > 1:
            table.origin.note(f"there is nothing but gaps in {listed(empty)}.")
        suspects = np.flatnonzero(np.isnan(values[:, 0]))
        if len(rows := suspects[np.isnan(values[suspects]).all(axis=1)]):
            places = table.origin.places(table.lines[rows].tolist())
            table.origin.note(f"there is nothing but gaps on {places}, so any class is a guess.")
        return values

    def _values(self, table: Table, matches: Matches, learn: bool) -> Floats:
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


def _note_unseen(series: Series, table: Table, rows: Ints) -> None:
    if len(rows):
        words = list(dict.fromkeys(quoted(series.text(row)) for row in rows[:1000]))
        table.origin.note(
            f"{series.title} has values that training lacks, which match nothing: "
            f"{listed(words)} ({table.origin.places(table.lines[rows].tolist())})."
        )
