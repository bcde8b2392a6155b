"""Finding the training file's columns in the test file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tui_knn.data.cells import spell_number, word_key
from tui_knn.data.dataset import Role
from tui_knn.data.fields import Field, Grid
from tui_knn.data.limits import MAX_CLASSES, check_size
from tui_knn.data.names import is_unnamed, name_key, says_class
from tui_knn.data.roles import Roles
from tui_knn.errors import InputError
from tui_knn.phrases import counted, listed, quoted, shown

Matches = dict[int, Field]
"""A file's field for each training column that it has, by that column's place from 0."""


def widen(grid: Grid, other: Grid) -> Grid:
    """A sparse table with zeros in the columns that only the other one mentions."""
    if not (grid.table.sparse and other.table.sparse):
        return grid
    known = {field.name for field in grid.fields}
    added = [field.heading for field in other.fields if field.name not in known]
    check_size(len(grid.lines), len(known) + len(added), grid.name)
    zeros = np.zeros(len(grid.lines))
    fields = [
        Field.of_numbers(n, heading, zeros) for n, heading in enumerate(added, len(known) + 1)
    ]
    return replace(grid, fields=grid.fields + fields)


def match_columns(train: Grid, roles: Roles, test: Grid) -> Matches:
    by_name = train.table.named and test.table.named and train.table.sparse == test.table.sparse
    matches = (_by_name if by_name else _by_position)(train, roles, test)
    if not by_name:
        _refuse_misfit(matches, train, roles, test)
    if roles.label not in matches or not matches[roles.label].filled:
        test.table.remarks.add("it has no classes, so its objects are classified but not scored.")
    else:
        matches[roles.label] = _stops_aside(matches[roles.label], train.fields[roles.label], test)
    return matches


def _stops_aside(field: Field, label: Field, test: Grid) -> Field:
    """The test classes as training spells them, if just one file ends each with a full stop."""
    stopped = {all(word.endswith(".") for word in each.words) for each in (field, label)}
    if len(stopped) == 1 or not label.words or len(field.words) > MAX_CLASSES:
        return field
    known = {_class_key(word): word for word in label.words}
    words = [known.get(_class_key(word), word) for word in field.words]
    if any(word_key(old) != word_key(new) for old, new in zip(field.words, words, strict=True)):
        test.table.remarks.add("its classes match the training ones but for a final full stop.")
    return replace(field, words=words)


def _class_key(word: str) -> str:
    return word_key(word.removesuffix("."))


def _by_name(train: Grid, roles: Roles, test: Grid) -> Matches:
    spare = _keyed(test.fields)
    matches = {
        field.number - 1: spare.pop(key)
        for key, field in _keyed(train.fields).items()
        if key in spare
    }
    extra = [field for field in spare.values() if not field.blank]
    if absent := [shown(roles.names[c]) for c in roles.attributes if c not in matches]:
        instead = f" It has {listed([field.title for field in extra])} instead." if extra else ""
        raise InputError(
            f"{test.name} lacks {listed(absent)}, which {train.name} has.{instead} "
            "Give both files the same names, or leave columns out with --ignore."
        )
    renamed = [
        field
        for field in extra
        if says_class(field.name)
        or field.heading.role is Role.CLASS
        or (field.number == roles.label + 1 and _holds_classes(field, train.fields[roles.label]))
    ]
    if roles.label not in matches and len(renamed) == 1:
        matches[roles.label] = renamed[0]
        extra.remove(renamed[0])
        test.table.remarks.add(f"{renamed[0].title} is read as the class.")
    if extra:
        titles = listed([field.title for field in extra], len(extra))
        test.table.remarks.add(f"left out {titles}, which {train.name} lacks.")
    return matches


def _keyed(fields: Sequence[Field]) -> dict[tuple[str, int], Field]:
    """Fields by name. Those that share one are told apart by their order."""
    seen: Counter[str] = Counter()
    keyed = {}
    for field in fields:
        key = "" if is_unnamed(field.name) else name_key(field.name)
        seen[key] += 1
        keyed[key, seen[key]] = field
    return keyed


def _by_position(train: Grid, roles: Roles, test: Grid) -> Matches:
    """The test file has every column, or lacks the class, or those left out, or both."""
    label = train.fields[roles.label]
    every = [field.number - 1 for field in train.fields if not field.blank]
    used = sorted([*roles.attributes, roles.label])
    expected = set(every)
    fields = [field for field in test.fields if not field.blank or field.number - 1 in expected]
    filled = [field for field in test.fields if not field.blank]
    layouts = [every, used, [c for c in every if c != roles.label], roles.attributes]
    fitting = [
        dict(zip(layout, given, strict=True))
        for given in (fields, filled)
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
        f"{test.name} has {counted(len(fields), 'column')} ({len(fields) - 1} and a class), but "
        f"{train.name} has {len(every)} ({len(every) - 1} and a class). Give the test file the "
        "same columns; only the class may be absent."
    )


def _refuse_misfit(matches: Matches, train: Grid, roles: Roles, test: Grid) -> None:
    """The right number of columns may be chance. Numbers in place of words show that it is."""
    for column in (roles.label, *roles.attributes):
        field, known = matches.get(column), train.fields[column]
        if field is None or field.words or not field.filled:
            continue
        if known.words and not len(known.values):
            expected = f"words such as {quoted(known.words[0])}"
        elif column == roles.label and _are_other_numbers(field, known):
            expected = f"{known.distinct} classes, none of them among these"
        else:
            continue
        raise InputError(
            f"{test.name} does not have the columns of {train.name}: its {field.title} holds only "
            f"numbers, where {known.title} of {train.name} has {expected}. Give both files the "
            "same columns in the same order, or a header each."
        )


def _are_other_numbers(field: Field, label: Field) -> bool:
    """A few new classes are legal. A great many, and no known one, are measurements."""
    many = field.distinct > max(2 * label.distinct, 10)
    return many and not np.isin(field.values, label.values).any()


def _is_an_attribute_short(matches: Matches, train: Grid, roles: Roles) -> bool:
    """Whether a file one column short has kept its class, and so lost something else."""
    column = min(matches) if roles.label < min(matches) else max(matches)
    field, attribute = matches[column], train.fields[column]
    if not field.filled or not _holds_classes(field, train.fields[roles.label], share=1):
        return False
    if field.words:
        return not _holds_classes(field, attribute)
    unlike = field.bounds[0] < attribute.bounds[0] or field.bounds[1] > attribute.bounds[1]
    return field.filled >= 4 and (unlike or attribute.distinct > 2 * field.distinct > 2)


def _holds_classes(field: Field, label: Field, share: float = 0.5) -> bool:
    def keys(field: Field) -> set[str]:
        return {*map(_class_key, field.words), *map(spell_number, field.values)}

    if max(field.distinct, label.distinct) > MAX_CLASSES:
        return False
    return len(keys(field) & keys(label)) >= share * len(keys(field))
