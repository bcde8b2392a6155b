"""Making a data set of columns whose roles are known."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.cells import spell_number
from tui_knn.data.dataset import NO_CLASS, Column, Dataset, DecisionSystem
from tui_knn.data.infer.encoder import Encoder
from tui_knn.data.infer.levels import Levels
from tui_knn.data.infer.matching import match_columns
from tui_knn.data.infer.roles import Roles
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.series import Series
from tui_knn.data.parse.table import Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted


def assemble(
    title: str, train: Table, roles: Roles, test: Table | None, options: ReadOptions
) -> Dataset:
    tables = {train: dict(enumerate(train.series))}
    if test:
        tables[test] = match_columns(train, roles, test)
    encoder = Encoder(train, roles, options)
    values = [encoder.training_values(train)]
    if test:
        values.append(encoder.new_values(test, tables[test], learn=True))
    classes = Levels(train.series[roles.label], train, options.merge)
    labels = [_labels(table, found.get(roles.label), classes) for table, found in tables.items()]
    listing, places = classes.listing()
    systems = [
        DecisionSystem(
            table.name,
            table.raw.layout,
            values[n],
            places[labels[n]],
            table.lines,
            _names(table, None if roles.naming is None else found.get(roles.naming)),
            _groups(train, roles, options) if table is train else None,
        )
        for n, (table, found) in enumerate(tables.items())
    ]
    levels = {roles.label: int(labels[0].max()) + 1, **encoder.trained}
    described = (series for series in train.each() if not series.blank)
    return Dataset(
        title=title,
        train=systems[0],
        test=systems[1] if test else None,
        attributes=encoder.attributes,
        classes=listing,
        columns=tuple(_describe(each, roles, levels.get(each.number - 1)) for each in described),
        notes=tuple(dict.fromkeys(note for table in tables for note in table.origin.notes)),
    )


def _labels(table: Table, series: Series | None, classes: Levels) -> Ints:
    if series is None:
        return np.full(len(table.lines), NO_CLASS, np.intp)
    # Spellings may merge, but not by so much that a far longer list is worth reading.
    if len(series.values) <= MAX_CLASSES and len(series.words) <= 10 * MAX_CLASSES:
        labels = classes.encode(series, table, typed=True)
        if len(classes.spellings) <= MAX_CLASSES:
            return labels
    raise InputError(
        f"{table.name}: {series.title} passes the limit of {MAX_CLASSES:,} classes.",
        Advice("If another column is the class", "label"),
    )


def _groups(table: Table, roles: Roles, options: ReadOptions) -> Ints | None:
    """Each object's group, if a column was named for that. A gap is a group of its own."""
    if roles.group is None:
        return None
    series = table.series[roles.group]
    if len(series.values) and max(map(abs, series.bounds)) >= 2**53:  # a float would join them
        codes = np.unique(table.typed(series, np.arange(len(table.lines))), return_inverse=True)[1]
    else:
        codes = Levels(series, table, options.merge).encode(series, table)
    gaps = np.flatnonzero(~series.has_value)
    codes[gaps] = codes.max() + 1 + np.arange(len(gaps))
    return np.unique(codes, return_inverse=True)[1]


def _describe(series: Series, roles: Roles, levels: int | None) -> Column:
    column = series.number - 1
    if levels is None and series.words and column in roles.attributes:
        series = series.with_numerals_read()
    elif levels is None and series.worded:
        levels = series.distinct
    missing = len(series.numbers) - series.filled
    if levels is not None:
        span = counted(levels, "value")
    elif series.filled:
        span = " to ".join(map(spell_number, series.bounds))
        missing += int(series.word_counts.sum()) if series.words else 0
    else:
        span = "no values"
    role, reason = roles.role(column), roles.reasons.get(column, "")
    return Column(column + 1, roles.names[column], role, reason, levels is not None, span, missing)


def _names(table: Table, series: Series | None) -> Sequence[str] | None:
    if series is None:
        return None
    first = np.arange(min(len(table.lines), 20))
    if len(series.values) and (
        series.bounds[1] > 2**53
        or any(
            series.text(row) not in ("", typed)
            for row, typed in enumerate(table.typed(series, first))
        )
    ):  # 007, or more digits than a float keeps
        typed = table.typed(series, np.arange(len(table.lines)))
        return [text if known else "" for text, known in zip(typed, series.has_value, strict=True)]
    # The copy lets go of the other columns, which share its memory.
    return _Names(series.select(np.ones(len(table.lines), bool)))


class _Names(Sequence[str]):
    """An id column, spelled only when a name is asked for."""

    def __init__(self, series: Series) -> None:
        self._field = series

    def __len__(self) -> int:
        return len(self._field.numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self._field.text(row) for row in range(len(self))[index]]
        return self._field.text(index)
