"""Making a data set of columns whose roles are known."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.data.cells import spell_number
from tui_knn.data.dataset import NO_CLASS, Attribute, Column, Dataset, DecisionSystem
from tui_knn.data.fields import Field, Grid
from tui_knn.data.identifiers import is_worded
from tui_knn.data.kinds import check_numeric, is_nominal
from tui_knn.data.levels import Levels
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.matching import Matches, match_columns
from tui_knn.data.roles import Roles
from tui_knn.errors import InputError
from tui_knn.phrases import counted

_CELLS_AT_ONCE = 1 << 17
_ROWS_AT_ONCE = 1024


def assemble(train: Grid, roles: Roles, test: Grid | None) -> Dataset:
    files = {train: dict(enumerate(train.fields))}
    if test:
        files[test] = match_columns(train, roles, test)
    nominal = {
        column: Levels()
        for column in roles.attributes
        if is_nominal(train.fields[column], train, roles.choices)
    }
    values = [_values(grid, fields, roles, nominal) for grid, fields in files.items()]
    classes = Levels(as_typed=True)
    labels = [_labels(grid, fields.get(roles.label), classes) for grid, fields in files.items()]
    listing, places = classes.listing()

    systems = [
        DecisionSystem(
            grid.name,
            grid.table.layout,
            values[n],
            places[labels[n]],
            grid.lines,
            _names(grid, None if roles.naming is None else fields.get(roles.naming)),
        )
        for n, (grid, fields) in enumerate(files.items())
    ]
    codes = {roles.label: int(labels[0].max()) + 1} | {
        column: int(np.fmax.reduce(values[0][:, place], initial=-1)) + 1
        for place, column in enumerate(roles.attributes)
        if column in nominal
    }
    return Dataset(
        title=" and ".join(grid.name for grid in files),
        train=systems[0],
        test=systems[1] if test else None,
        attributes=tuple(
            Attribute(roles.names[c], tuple(nominal[c].spellings) if c in nominal else None)
            for c in roles.attributes
        ),
        classes=listing,
        columns=tuple(
            _describe(field, train, roles, codes.get(field.number - 1))
            for field in train.fields
            if not field.blank
        ),
        notes=tuple(dict.fromkeys(note for grid in files for note in grid.table.remarks)),
    )


def _values(grid: Grid, fields: Matches, roles: Roles, nominal: dict[int, Levels]) -> Floats:
    columns = []
    for column in roles.attributes:
        grid.table.source.report()
        field = fields[column]
        if column in nominal:
            codes = nominal[column].encode(field, grid)
            columns.append(np.where(codes == NO_CLASS, np.nan, codes))
        else:
            check_numeric(field, grid, column + 1, column + 1 in roles.choices.numeric)
            columns.append(field.numbers)

    # Turning columns into rows is fastest in pieces that fit the processor's cache.
    values = np.empty((len(grid.lines), len(columns)))
    step = max(_CELLS_AT_ONCE // len(columns), _ROWS_AT_ONCE)
    for part in slices(len(values), step):
        grid.table.source.report()
        values[part] = np.array([column[part] for column in columns]).T
    return values


def _labels(grid: Grid, field: Field | None, classes: Levels) -> Ints:
    if field is None:
        return np.full(len(grid.lines), NO_CLASS, np.intp)
    # Spellings may merge, but not by so much that a far longer list is worth reading.
    if len(field.values) <= MAX_CLASSES and len(field.words) <= 10 * MAX_CLASSES:
        labels = classes.encode(field, grid)
        if len(classes.spellings) <= MAX_CLASSES:
            return labels
    raise InputError(
        f"{grid.name}: {field.title} makes more than {MAX_CLASSES:,} classes, which is the limit. "
        "If another column is the class, name it with --label."
    )


def _describe(field: Field, grid: Grid, roles: Roles, levels: int | None) -> Column:
    grid.table.source.report()
    column = field.number - 1
    if levels is None and is_worded(field):
        levels = field.distinct
    missing = len(field.numbers) - field.filled
    if levels is not None:
        span = counted(levels, "value")
    elif field.filled:
        span = " to ".join(map(spell_number, field.bounds))
        missing += int(field.word_counts.sum()) if field.words else 0
    else:
        span = "no values"
    role, reason = roles.role(column), roles.reasons.get(column, "")
    return Column(
        field.number, roles.names[column], role, reason, levels is not None, span, missing
    )


def _names(grid: Grid, field: Field | None) -> Sequence[str] | None:
    if field is None:
        return None
    first = np.arange(min(len(grid.lines), 20))
    if len(field.values) and (
        field.bounds[1] > 2**53
        or any(
            field.text(row) not in ("", typed) for row, typed in enumerate(grid.typed(field, first))
        )
    ):  # 007, or more digits than a float keeps
        typed = grid.typed(field, np.arange(len(grid.lines)))
        return [text if known else "" for text, known in zip(typed, field.has_value, strict=True)]
    # The copy lets go of the other columns, which share its memory.
    return _Names(field.select(np.ones(len(grid.lines), bool)))


class _Names(Sequence[str]):
    """An id column, spelled only when a name is asked for."""

    def __init__(self, field: Field) -> None:
        self._field = field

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
