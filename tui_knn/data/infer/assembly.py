"""Making a data set, with the training file's columns found again in the test file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.cells import name_key, word_key
from tui_knn.data.dataset import NO_CLASS, Column, Dataset, DecisionSystem, Role
from tui_knn.data.infer import says
from tui_knn.data.infer.class_column import is_called_class
from tui_knn.data.infer.encoder import Encoder, Levels, Matches
from tui_knn.data.infer.roles import Roles, assign_roles
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, exactly, listed, quoted, shown
lazy from tui_knn.data.source_rows import SourceRows


def assemble(title: str, tables: Sequence[Table], options: ReadOptions, originals: bool) -> Dataset:
    """The data set of a training table and perhaps a test table, which takes the same roles."""
    train, roles = assign_roles(tables[0], options)
    tests = {test: _match_columns(train, roles, test) for test in tables[1:]}
    parts = {train: dict(enumerate(train.series)), **tests}
    encoder = Encoder(train, roles, options.merge)
    classes = Levels(train.series[roles.label], train, options.merge)
    values = {table: encoder.values(table, tests.get(table)) for table in parts}
    labels = {table: _labels(table, parts[table].get(roles.label), classes) for table in parts}
    listing, places = classes.listing()

    def system(table: Table) -> DecisionSystem:
        found, raw, lines = parts[table], table.raw, table.lines
        names = _names(table, found[roles.naming]) if roles.naming in found else None
        groups = _groups(train, roles, options.merge) if table is train else None
        rows = SourceRows(raw, lines, roles.label, train.raw, listing) if originals else None
        objects = values[table], places[labels[table]], lines
        return DecisionSystem(table.name, raw.layout, *objects, names, groups, rows)

    training, testing = system(train), next(map(system, tests), None)
    levels = {roles.label: classes, **encoder.levels}
    columns = tuple(_describe(each, roles, levels) for each in train.each() if not each.blank)
    notes = tuple(dict.fromkeys(note for table in parts for note in table.origin.notes))
    return Dataset(title, training, testing, encoder.attributes, listing, columns, notes)


def _labels(table: Table, series: Series | None, classes: Levels) -> Ints:
    if series is None:
        return np.full(len(table.lines), NO_CLASS, np.intp)
    # Spellings may merge, but not by so much that a far longer list is worth reading.
    if len(series.values) <= MAX_CLASSES and len(series.words) <= 10 * MAX_CLASSES:
        labels = classes.encode(series, table, typed=True)
        if len(classes.spellings) <= MAX_CLASSES:
            return labels
    cause = f"{table.name}: {series.title} passes the limit of {MAX_CLASSES:,} classes."
    raise InputError(cause, Advice("If another column is the class", "label"))


def _groups(table: Table, roles: Roles, merge: bool | None) -> Ints | None:
    """Each object's group, if a column was named for that. A gap is a group of its own."""
    if not roles.choices.group:
        return None
    series = table.series[min(roles.choices.group) - 1]
    if max(map(abs, series.bounds)) >= 2**53:  # a float would join them
        series, merge = table.as_typed(series), False
    codes = Levels(series, table, merge).encode(series, table)
    gaps = np.flatnonzero(~series.has_value)
    codes[gaps] = codes.max() + 1 + np.arange(len(gaps))
    return np.unique(codes, return_inverse=True)[1]


def _describe(series: Series, roles: Roles, levels: dict[int, Levels]) -> Column:
    column = series.number - 1
    role = Role.CLASS if column == roles.label else Role.IGNORED
    if column not in roles.reasons:
        role = Role.ATTRIBUTE
    nominal = column in levels or (series.worded and role is Role.IGNORED)
    if nominal:
        span = counted(levels[column].trained if column in levels else series.distinct, "value")
        missing = len(series) - series.filled
    else:
        series = series.with_numerals_read()
        span = " to ".join(map(exactly, series.bounds)) if series.filled else "no values"
        missing = len(series) - int(np.count_nonzero(series.has_number))
    reason = roles.reasons.get(column, "")
    return Column(column + 1, roles.names[column], role, reason, nominal, span, missing)


def _names(table: Table, series: Series) -> Sequence[str]:
    """Each object's name. Only 007, or more digits than a float keeps, takes a second look."""
    first = table.typed(series, np.arange(len(series))[:20]) if len(series.values) else []
    respelled = any(series[row] not in ("", text) for row, text in enumerate(first))
    if respelled or series.bounds[1] > 2**53:
        return table.as_typed(series)
    # The copy lets go of the other columns, which share its memory.
    return series.select(np.ones(len(series), bool))


def _match_columns(train: Table, roles: Roles, test: Table) -> Matches:
    """The test file's series for each training column that it has: by name, or by position."""
    label = train.series[roles.label]
    by_name = train.named and test.named and train.raw.sparse == test.raw.sparse
    matches = (_by_name if by_name else _by_position)(train, roles, test)
    classes = matches.get(roles.label)
    if classes and (classes.distinct > 1 or not by_name):  # one value may stand for "unknown"
        _refuse_misfit(classes, label, True, train.name, test.name)
    for column in () if by_name else roles.attributes:
        _refuse_misfit(matches[column], train.series[column], False, train.name, test.name)
    if not (classes and classes.filled):
        test.origin.note("it has no classes, so its objects are classified but not scored.")
    elif len({all(word.endswith(".") for word in each.words) for each in (classes, label)}) > 1:
        known = {_class_key(word): word for word in label.words}
        words = [known.get(_class_key(word), word) for word in classes.words]
        if list(map(word_key, words)) != list(map(word_key, classes.words)):
            test.origin.note("its classes match the training ones but for a final full stop.")
            matches[roles.label] = replace(classes, words=words)
    return matches


def _class_key(word: str) -> str:
    return word_key(word.removesuffix("."))


def _by_name(train: Table, roles: Roles, test: Table) -> Matches:
    """The class may go by another name, if that or its place and values show what it is."""
    known, given = ([series.name for series in table.series] for table in (train, test))
    places = places_by_name(known, given, roles, train.name, test.name)
    matches = {column: test.series[place] for column, place in places.items()}
    taken, label = set(matches.values()), train.series[roles.label]
    extra = [series for series in test.series if series not in taken and not series.blank]
    in_place = [s for s in extra if s.number == label.number and _holds_classes(s, label)]
    renamed = [series for series in extra if is_called_class(series) or series in in_place]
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
    spare = defaultdict(list)  # those that share a name are told apart by their order
    for place, name in enumerate(given):
        spare[_name_key(name)].append(place)
    places = {c: spare[key].pop(0) for c, key in enumerate(map(_name_key, known)) if spare[key]}
    absent = [column for column in roles.attributes if column not in places]
    if not absent:
        return places
    lacks = f"{test} lacks {listed([shown(roles.names[c]) for c in absent])}, which {train} has."
    if others := [shown(given[place]) for each in spare.values() for place in each if given[place]]:
        lacks += f" It has {listed(others)} instead."
    ignore = Advice("To do without", "ignore", ",".join(str(c + 1) for c in absent))
    raise InputError(f"{lacks} Give both the same names.", ignore)


def _name_key(name: str) -> str:
    return "" if says(name).unnamed else name_key(name)


def _by_position(train: Table, roles: Roles, test: Table) -> Matches:
    """The test file has every column, or lacks the class, or those left out, or both."""
    label, group = train.series[roles.label], {number - 1 for number in roles.choices.group}
    every = {series.number - 1 for series in train.series if not series.blank}
    filled = [series for series in test.series if not series.blank]
    columns = [series for series in test.series if series.number - 1 in every or not series.blank]
    used, unclassed = {*roles.attributes}, every - {roles.label}
    layouts = every, used | {roles.label}, every - group, unclassed, unclassed - group, used
    for given, layout in product((columns, filled), layouts):
        if len(layout) != len(given):
            continue
        matches = dict(zip(sorted(layout), given, strict=True))
        if roles.label in matches:
            if layout == every or _holds_classes(matches[roles.label], label):
                return matches
        elif not _is_an_attribute_short(matches, train, roles):
            return matches
    raise InputError(
        f"{test.name} has {counted(len(columns), 'column')} ({len(columns) - 1} and a class), but "
        f"{train.name} has {len(every)} ({len(every) - 1} and a class). Give the test file the "
        "same columns; only the class may be absent."
    )


def _refuse_misfit(series: Series, known: Series, is_class: bool, train: str, test: str) -> None:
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
        f"{test} does not have the columns of {train}: its {series.title} holds only numbers, "
        f"where {known.title} of {train} has {expected}. Give both files the same columns in the "
        "same order, or a header each, with every name over its column."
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
    own, known = ({*map(_class_key, s.words), *map(exactly, s.values)} for s in (series, label))
    return len(own & known) >= share * len(own)
