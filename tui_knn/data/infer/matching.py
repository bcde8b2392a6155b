"""Finding the training file's columns in the test file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tui_knn.data.cells import spell_number, word_key
from tui_knn.data.dataset import Role
from tui_knn.data.infer.names import Says, name_key, says
from tui_knn.data.infer.roles import Roles
from tui_knn.data.limits import MAX_CLASSES, check_size
from tui_knn.data.parse.series import Series
from tui_knn.data.parse.table import Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, listed, quoted, shown

Matches = dict[int, Series]
"""A file's series for each training column that it has, by that column's place from 0."""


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
