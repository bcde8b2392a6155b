"""What each column of the training file is for."""

from collections import defaultdict
from dataclasses import dataclass

from tui_knn.data.choices import Choices, references, resolve
from tui_knn.data.class_column import find_class
from tui_knn.data.fields import Field, Grid
from tui_knn.data.identifiers import is_worded, why_left_out
from tui_knn.data.kinds import refuse_units
from tui_knn.data.names import hints_class, is_unnamed, says_class, says_text
from tui_knn.data.options import ReadOptions
from tui_knn.data.phrases import listed
from tui_knn.data.system import Role
from tui_knn.errors import InputError

_ASKED = "as asked"
_DECLARED = "declared by the file"
_NAMING = ("an id", "names or free text", "a row index", _DECLARED, _ASKED)


@dataclass(frozen=True)
class Roles:
    """Columns by their place in the training file, from 0."""

    label: int
    attributes: list[int]
    reasons: dict[int, str]  # for the class, and for each column left out
    names: list[str]
    naming: int | None  # the column that names the objects
    choices: Choices

    def role(self, column: int) -> Role:
        if column == self.label:
            return Role.CLASS
        return Role.IGNORED if column in self.reasons else Role.ATTRIBUTE


def assign_roles(grid: Grid, options: ReadOptions) -> Roles:
    asked = references(options)
    names = [field.name for field in grid.fields]
    if not grid.table.named and not all(c.isdecimal() for cs in asked.values() for c in cs):
        # a1, a2, … mean what they would without the options that use them.
        numbered = {option: [c for c in cs if c.isdecimal()] for option, cs in asked.items()}
        names = _assign(grid, resolve(numbered, names, grid.name), note=False).names
    return _assign(grid, resolve(asked, names, grid.name), note=True)


def _assign(grid: Grid, choices: Choices, note: bool) -> Roles:
    fields = [field for field in grid.fields if not field.blank]
    filled = [field for field in fields if field.filled]
    if len(filled) < 2:
        raise InputError(
            f"{grid.name} has values in only one column, and needs an attribute and a class. "
            "If its columns were not told apart, pass --delimiter."
        )
    left_out = {}
    for field in grid.fields:
        grid.table.source.report()
        if reason := _reason(field, grid, filled, choices):
            left_out[field] = reason

    if choices.label:
        label, why = grid.fields[min(choices.label) - 1], _ASKED
    else:
        label, why = find_class(grid, _candidates(grid, fields, left_out))
    left_out.pop(label, None)
    if not label.filled:
        raise InputError(
            f"{grid.name}: {label.title} is the class, but no row has one. "
            "Fill it in, or name another column with --label."
        )
    if label.filled < len(grid.lines):  # rows with no class are about to go
        left_out |= {f: "empty" for f in fields if not (f.has_value & label.has_value).any()}
    attributes = [field for field in fields if field is not label and field not in left_out]
    if not attributes:
        raise _nothing_left(grid, left_out)
    if note:
        for field in fields:
            if field is not label and field.number not in choices.ignore | choices.nominal:
                refuse_units(field, grid)
        _note(grid, left_out, attributes)

    places = {field: place for place, field in enumerate(attributes, 1)}
    names = [_name(field, places.get(field), field is label, grid) for field in grid.fields]
    naming = [field for reason in _NAMING for field in left_out if left_out[field] == reason]
    naming = [field for field in naming if _can_name(field)]
    return Roles(
        label.number - 1,
        [field.number - 1 for field in attributes],
        {field.number - 1: reason for field, reason in [*left_out.items(), (label, why)]},
        names,
        min(field.number for field in naming) - 1 if naming else None,
        choices,
    )


def _reason(field: Field, grid: Grid, filled: list[Field], choices: Choices) -> str | None:
    if field.number in choices.ignore:
        return _ASKED
    if field.filled and field.number in choices.wanted:
        return None
    if field.heading.role is Role.IGNORED:
        return _DECLARED
    if field.filled and field.heading.role is not None:
        return None
    return why_left_out(field, grid, filled)


def _candidates(grid: Grid, fields: list[Field], left_out: dict[Field, str]) -> list[Field]:
    """The columns that may be the class: those kept, and some that only look like ids."""
    kept = [field for field in fields if field not in left_out]

    def reprieved(field: Field) -> bool:
        if left_out[field] in (_ASKED, _DECLARED):
            return False
        named = says_class(field.name) or field.heading.role is Role.CLASS
        if not field.filled:
            return named or (field is fields[-1] and hints_class(field.name))
        if named or (field is fields[-1] and 2 * field.distinct <= field.filled):  # "type_id"
            return left_out[field] != "dates" and (field.filled <= 30 or _repeats(field))
        # A short table may have one object for each class.
        return (
            field is fields[-1]
            and field.filled <= 30
            and left_out[field] == "names or free text"
            and not says_text(field.name)
            and not (kept and is_worded(kept[-1]))
        )

    candidates = [field for field in fields if field not in left_out or reprieved(field)]
    if not candidates:
        raise _nothing_left(grid, left_out)
    return candidates


def _repeats(field: Field) -> bool:
    return field.distinct < 0.9 * field.filled


def _can_name(field: Field) -> bool:
    return 2 * field.distinct > len(field.numbers) and (bool(field.words) or field.whole)


def _name(field: Field, place: int | None, is_class: bool, grid: Grid) -> str:
    if not is_unnamed(field.name):
        return field.name
    if is_class:
        return "class"
    return f"a{place}" if place and not grid.table.named else f"column {field.number}"


def _nothing_left(grid: Grid, left_out: dict[Field, str]) -> InputError:
    gone = [f"{field.title} ({reason})" for field, reason in left_out.items() if not field.blank]
    return InputError(
        f"{grid.name} has no attribute left beside the class, without {listed(gone)}. "
        "Bring one back with --keep, or name the class with --label."
    )


def _note(grid: Grid, left_out: dict[Field, str], attributes: list[Field]) -> None:
    by_reason = defaultdict(list)
    for field, reason in left_out.items():
        if not field.blank:
            by_reason[reason].append(field)
    for reason, fields in by_reason.items():
        remedy = "" if reason in (_ASKED, "empty") else f" --keep {fields[0].number} uses it."
        titles = listed([field.title for field in fields], len(fields))
        grid.table.remarks.add(f"left {titles} out of the distance: {reason}.{remedy}")
    for field in attributes:
        if says_class(field.name):
            grid.table.remarks.add(
                f"{field.title} is named like a class but is an attribute. "
                f"If it gives the class away, pass --ignore {field.number}."
            )
