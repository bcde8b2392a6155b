"""Making a data set, with the training file's columns found again in the test file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.cells import name_key, spell_number, word_key
from tui_knn.data.dataset import NO_CLASS, Column, Dataset, DecisionSystem, Role
from tui_knn.data.infer import Says, says
from tui_knn.data.infer.encoder import Encoder, Levels, Matches
from tui_knn.data.infer.roles import Roles
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, listed, quoted, shown


def assemble(
    title: str, train: Table, roles: Roles, test: Table | None, options: ReadOptions
) -> Dataset:
    """The data set of these tables, whose columns are read as the training table's roles say."""
    tables = {train: dict(enumerate(train.series))}
    if test:
        tables[test] = match_columns(train, roles, test)
    encoder = Encoder(train, roles, options)
    classes = Levels(train.series[roles.label], train, options.merge)
    values = [encoder.values(table, found) for table, found in tables.items()]
    labels = [_labels(table, found.get(roles.label), classes) for table, found in tables.items()]
    listing, places = classes.listing()
    systems = {}
    for (table, found), numbers, codes in zip(tables.items(), values, labels, strict=True):
        names = _names(table, found[roles.naming]) if roles.naming in found else None
        source, layout = table.name, table.raw.layout
        systems[table] = DecisionSystem(source, layout, numbers, places[codes], table.lines, names)
    levels = {roles.label: int(labels[0].max()) + 1, **encoder.trained}
    described = (series for series in train.each() if not series.blank)
    return Dataset(
        title=title,
        train=replace(systems[train], groups=_groups(train, roles, options)),
        test=systems[test] if test else None,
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
        missing += int(series.word_counts.sum())
    else:
        span = "no values"
    role, reason = roles.role(column), roles.reasons.get(column, "")
    return Column(column + 1, roles.names[column], role, reason, levels is not None, span, missing)


def _names(table: Table, series: Series) -> Sequence[str]:
    """Each object's name. Only 007, or more digits than a float keeps, takes a second look."""
    rows = np.arange(len(table.lines))
    first = table.typed(series, rows[:20]) if len(series.values) else []
    respelled = any(series.text(row) not in ("", text) for row, text in enumerate(first))
    if respelled or series.bounds[1] > 2**53:
        return np.where(series.has_value, np.array(table.typed(series, rows), object), "").tolist()
    # The copy lets go of the other columns, which share its memory.
    return _Names(series.select(np.ones(len(rows), bool)))


@dataclass(frozen=True)
class _Names(Sequence[str]):
    """An id column, spelled only when a name is asked for."""

    series: Series

    def __len__(self) -> int:
        return len(self.series.numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self.series.text(row) for row in range(len(self))[index]]
        return self.series.text(index)


def match_columns(train: Table, roles: Roles, test: Table) -> Matches:
    """The test file's series for each training column that it has: by name, or by position."""
    label = train.series[roles.label]
    if train.named and test.named and train.raw.sparse == test.raw.sparse:
        matches = _by_name(train, roles, test)
        # One value may stand for "unknown".
        checked = [c for c in matches if c == roles.label and matches[c].distinct > 1]
    else:
        matches = _by_position(train, roles, test)
        checked = [c for c in (roles.label, *roles.attributes) if c in matches]
    for column in checked:
        _refuse_misfit(matches[column], train.series[column], column == roles.label, train, test)
    if roles.label not in matches or not matches[roles.label].filled:
        test.origin.note("it has no classes, so its objects are classified but not scored.")
    else:
        matches[roles.label] = _stops_aside(matches[roles.label], label, test)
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
    renamed = [series for series in extra if _is_the_class(series, train.series[roles.label])]
    if roles.label not in matches and len(renamed) == 1:
        matches[roles.label] = renamed[0]
        extra.remove(renamed[0])
        test.origin.note(f"{renamed[0].title} is read as the class.")
    if extra:
        titles = listed([series.title for series in extra], len(extra))
        test.origin.note(f"left out {titles}, which {train.name} lacks.")
    return matches


def _is_the_class(series: Series, label: Series) -> bool:
    """Whether a test column is training's class under another name."""
    named = says(series.name) & Says.CLASS or series.declared.role is Role.CLASS
    return bool(named) or (series.number == label.number and _holds_classes(series, label))


def places_by_name(
    known: Sequence[str], given: Sequence[str], roles: Roles, train: str, test: str
) -> dict[int, int]:
    """Where each of training's names stands among those given. Every attribute's must."""
    spare = _keyed(given)
    places = {column: spare.pop(key) for key, column in _keyed(known).items() if key in spare}
    absent = [column for column in roles.attributes if column not in places]
    if not absent:
        return places
    lacks = f"{test} lacks {listed([shown(roles.names[c]) for c in absent])}, which {train} has."
    if others := [shown(given[place]) for place in spare.values() if given[place]]:
        lacks += f" It has {listed(others)} instead."
    ignore = Advice("To do without", "ignore", ",".join(str(c + 1) for c in absent))
    raise InputError(f"{lacks} Give both the same names.", ignore)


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
    filled = [series for series in test.series if not series.blank]
    expected = {*every, *(series.number - 1 for series in filled)}
    columns = [series for series in test.series if series.number - 1 in expected]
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
    known = known.with_numerals_read()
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
    """Whether at least this share of its values are classes."""
    if max(series.distinct, label.distinct) > MAX_CLASSES:
        return False
    own, known = (
        {*map(_class_key, s.words), *map(spell_number, s.values)} for s in (series, label)
    )
    return len(own & known) >= share * len(own)
