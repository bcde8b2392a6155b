"""Making a data set, with the training file's columns found again in the test file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import overload

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.cells import name_key, spell_number, word_key
from tui_knn.data.dataset import NO_CLASS, Column, Dataset, DecisionSystem, Role
from tui_knn.data.infer import Says, says
from tui_knn.data.infer.encoder import Encoder, Levels, Matches
from tui_knn.data.infer.roles import Roles
from tui_knn.data.limits import MAX_CLASSES, check_size
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, listed, quoted, shown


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


def widen(table: Table, other: Table) -> Table:
    """A sparse table with zeros in the columns that only the other one mentions."""
    if not (table.raw.sparse and other.raw.sparse):
        return table
    known = {series.name for series in table.series}
    added = [series.declared for series in other.series if series.name not in known]
    check_size(len(table.lines), len(known) + len(added), table.name)
    zeros = np.zeros(len(table.lines))
    columns = [
        Series.of_numbers(n, declared, zeros) for n, declared in enumerate(added, len(known) + 1)
    ]
    return replace(table, series=table.series + columns)


def match_columns(train: Table, roles: Roles, test: Table) -> Matches:
    by_name = train.named and test.named and train.raw.sparse == test.raw.sparse
    matches = (_by_name if by_name else _by_position)(train, roles, test)
    checked = [roles.label] if by_name else [roles.label, *roles.attributes]
    for column in filter(matches.__contains__, checked):
        if not by_name or matches[column].distinct > 1:  # one value may stand for "unknown"
            _refuse_misfit(
                matches[column], train.series[column], column == roles.label, train, test
            )
    if roles.label not in matches or not matches[roles.label].filled:
        test.origin.note("it has no classes, so its objects are classified but not scored.")
    else:
        matches[roles.label] = _stops_aside(matches[roles.label], train.series[roles.label], test)
    return matches


def _stops_aside(series: Series, label: Series, test: Table) -> Series:
    """The test classes as training spells them, if just one file ends each with a full stop."""
    stopped = {all(word.endswith(".") for word in each.words) for each in (series, label)}
    if len(stopped) == 1 or not label.words or len(series.words) > MAX_CLASSES:
        return series
    known = {_class_key(word): word for word in label.words}
    words = [known.get(_class_key(word), word) for word in series.words]
    if any(word_key(old) != word_key(new) for old, new in zip(series.words, words, strict=True)):
        test.origin.note("its classes match the training ones but for a final full stop.")
    return replace(series, words=words)


def _class_key(word: str) -> str:
    return word_key(word.removesuffix("."))


def _by_name(train: Table, roles: Roles, test: Table) -> Matches:
    known, given = ([series.name for series in table.series] for table in (train, test))
    places = places_by_name(known, given, roles, train.name, test.name)
    matches = {column: test.series[place] for column, place in places.items()}
    taken = set(matches.values())
    extra = [series for series in test.series if series not in taken and not series.blank]
    renamed = [
        series
        for series in extra
        if says(series.name) & Says.CLASS
        or series.declared.role is Role.CLASS
        or (series.number == roles.label + 1 and _holds_classes(series, train.series[roles.label]))
    ]
    if roles.label not in matches and len(renamed) == 1:
        matches[roles.label] = renamed[0]
        extra.remove(renamed[0])
        test.origin.note(f"{renamed[0].title} is read as the class.")
    if extra:
        titles = listed([series.title for series in extra], len(extra))
        test.origin.note(f"left out {titles}, which {train.name} lacks.")
    return matches


def places_by_name(
    known: Sequence[str], given: Sequence[str], roles: Roles, train: str, test: str
) -> dict[int, int]:
    """Where each of training's names stands among those given. Every attribute's must."""
    spare = _keyed(given)
    places = {column: spare.pop(key) for key, column in _keyed(known).items() if key in spare}
    if absent := [column for column in roles.attributes if column not in places]:
        lacks = (
            f"{test} lacks {listed([shown(roles.names[c]) for c in absent])}, which {train} has."
        )
        if others := [shown(given[place]) for place in spare.values() if given[place]]:
            lacks += f" It has {listed(others)} instead."
        ignore = Advice("To do without", "ignore", ",".join(str(c + 1) for c in absent))
        raise InputError(f"{lacks} Give both the same names.", ignore)
    return places


def _keyed(names: Sequence[str]) -> dict[tuple[str, int], int]:
    """Places by name. Those that share one are told apart by their order."""
    seen: Counter[str] = Counter()
    keyed = {}
    for place, name in enumerate(names):
        key = "" if says(name) & Says.UNNAMED else name_key(name)
        seen[key] += 1
        keyed[key, seen[key]] = place
    return keyed


def _by_position(train: Table, roles: Roles, test: Table) -> Matches:
    """The test file has every column, or lacks the class, or those left out, or both."""
    label = train.series[roles.label]
    every = [series.number - 1 for series in train.series if not series.blank]
    used = sorted([*roles.attributes, roles.label])
    expected = set(every)
    columns = [
        series for series in test.series if not series.blank or series.number - 1 in expected
    ]
    filled = [series for series in test.series if not series.blank]
    lacking = ({roles.group}, {roles.label}, {roles.group, roles.label})
    layouts = [every, used, *([c for c in every if c not in each] for each in lacking)]
    layouts.append(roles.attributes)
    fitting = [
        dict(zip(layout, given, strict=True))
        for given in (columns, filled)
        for layout in layouts
        if len(layout) == len(given)
    ]
    for matches in fitting:
        if roles.label in matches:
            if len(matches) == len(every) or _holds_classes(matches[roles.label], label):
                return matches
        elif not _is_an_attribute_short(matches, train, roles):
            return matches
    raise InputError(
        f"{test.name} has {counted(len(columns), 'column')} ({len(columns) - 1} and a class), but "
        f"{train.name} has {len(every)} ({len(every) - 1} and a class). Give the test file the "
        "same columns; only the class may be absent."
    )


def _refuse_misfit(
    series: Series, known: Series, is_class: bool, train: Table, test: Table
) -> None:
    """The right names or number of columns may be chance. Numbers of another kind show that."""
    if series.words or not series.filled:
        return
    known = known.with_numerals_read() if known.words else known
    # A few new classes are legal. Fractions, or a great many and no known one, are measurements.
    strange = series.distinct > max(2 * known.distinct, 10) or known.whole > series.whole
    if not len(known.values):
        expected = f"words such as {quoted(known.words[0])}"
    elif is_class and strange and not np.isin(series.values, known.values).any():
        expected = f"{known.distinct} classes, none of them among these"
    else:
        return
    raise InputError(
        f"{test.name} does not have the columns of {train.name}: its {series.title} holds only "
        f"numbers, where {known.title} of {train.name} has {expected}. Give both files the same "
        "columns in the same order, or a header each, with every name over its column."
    )


def _is_an_attribute_short(matches: Matches, train: Table, roles: Roles) -> bool:
    """Whether a file one column short has kept its class, and so lost something else."""
    column = min(matches) if roles.label < min(matches) else max(matches)
    series, attribute = matches[column], train.series[column].with_numerals_read()
    if not series.filled or not _holds_classes(series, train.series[roles.label], share=1):
        return False
    if series.words:
        return not _holds_classes(series, attribute)
    unlike = series.bounds[0] < attribute.bounds[0] or series.bounds[1] > attribute.bounds[1]
    return series.filled >= 4 and (unlike or attribute.distinct > 2 * series.distinct > 2)


def _holds_classes(series: Series, label: Series, share: float = 0.5) -> bool:
    def keys(series: Series) -> set[str]:
        return {*map(_class_key, series.words), *map(spell_number, series.values)}

    if max(series.distinct, label.distinct) > MAX_CLASSES:
        return False
    return len(keys(series) & keys(label)) >= share * len(keys(series))
