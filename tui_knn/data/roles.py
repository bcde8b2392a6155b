"""What each column of the training file is for."""

from collections import defaultdict
from dataclasses import dataclass, replace

from tui_knn.data.choices import Choices, references, resolve, unlisted
from tui_knn.data.class_column import find_class
from tui_knn.data.dataset import Role
from tui_knn.data.fields import Field, Grid
from tui_knn.data.identifiers import EMPTY, ID, INDEX, TEXT, is_worded, why_left_out
from tui_knn.data.kinds import refuse_units
from tui_knn.data.names import hints_class, is_unnamed, says_class, says_text
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError
from tui_knn.phrases import listed

_ASKED = "as asked"
_DECLARED = "declared by the file"
_SHORT_TABLE = 30  # rows; it may have one object for each class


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
    names = [field.name for field in grid.fields]
    asked = unlisted(references(options), names)
    if not grid.table.named and not all(c.isdecimal() for cs in asked.values() for c in cs):
        # a1, a2, … mean what they would without the options that use them.
        numbered = {option: [c for c in cs if c.isdecimal()] for option, cs in asked.items()}
        names = _assign(grid, resolve(numbered, names, grid.name)).names
    roles = _assign(grid, resolve(asked, names, grid.name))
    settled = {roles.label + 1, *roles.choices.ignore, *roles.choices.nominal}
    for field in grid.fields:
        if field.number not in settled:
            refuse_units(field, grid)
    _note(grid, roles)
    return roles


def _assign(grid: Grid, choices: Choices) -> Roles:
    filled = [field for field in grid.fields if field.filled]
    if len(filled) < 2:
        raise InputError(
            f"{grid.name} has values in only one column, and needs an attribute and a class. "
            "If its columns were not told apart, pass --delimiter."
        )
    left_out = {f: reason for f in grid.fields if (reason := _reason(f, grid, filled, choices))}
    label, why = _label(grid, left_out, choices)
    left_out.pop(label, None)
    if label.filled < len(grid.lines):  # rows with no class are about to go
        left_out |= {f: EMPTY for f in filled if not (f.has_value & label.has_value).any()}
    attributes = [field for field in filled if field is not label and field not in left_out]
    if not attributes:
        raise _nothing_left(grid, left_out)

    # An ignored attribute keeps its place, so that a1, a2, … go on meaning the same columns.
    unasked = replace(choices, ignore=frozenset())
    ignored = [f for f in filled if f.number in choices.ignore]
    counted = attributes + [f for f in ignored if not _reason(f, grid, filled, unasked)]
    places = {f: place for place, f in enumerate(sorted(counted, key=lambda f: f.number), 1)}
    return Roles(
        label=label.number - 1,
        attributes=[field.number - 1 for field in attributes],
        reasons={field.number - 1: reason for field, reason in [*left_out.items(), (label, why)]},
        names=[_name(field, places.get(field), field is label, grid) for field in grid.fields],
        naming=next((f.number - 1 for f in left_out if _can_name(f, left_out[f])), None),
        choices=choices,
    )


def _reason(field: Field, grid: Grid, filled: list[Field], choices: Choices) -> str | None:
    grid.table.source.report()
    if field.number in choices.ignore:
        return _ASKED
    if field.filled and field.number in choices.wanted:
        return None
    if field.heading.role is Role.IGNORED:
        return _DECLARED
    if field.filled and field.heading.role is not None:
        return None
    return why_left_out(field, grid, filled)


def _label(grid: Grid, left_out: dict[Field, str], choices: Choices) -> tuple[Field, str]:
    if choices.label:
        label, why = grid.fields[min(choices.label) - 1], _ASKED
    elif candidates := _candidates([field for field in grid.fields if not field.blank], left_out):
        label, why = find_class(grid, candidates)
    else:
        raise _nothing_left(grid, left_out)
    if not label.filled:
        raise InputError(
            f"{grid.name}: {label.title} is the class, but no row has one. "
            "Fill it in, or name another column with --label."
        )
    return label, why


def _candidates(fields: list[Field], left_out: dict[Field, str]) -> list[Field]:
    """The columns that may be the class: those kept, and some that only seem to be no use."""
    kept = [field for field in fields if field not in left_out]

    def may_be_class(field: Field) -> bool:
        reason, last = left_out.get(field), field is fields[-1]
        named = says_class(field.name) or field.heading.role is Role.CLASS
        if reason == EMPTY:
            return named or (last and hints_class(field.name))
        if reason not in (ID, TEXT):
            return reason is None
        if 2 * field.distinct <= field.filled:
            return named or last  # such as type_id
        rival = says_text(field.name) or any(map(is_worded, kept[-1:]))
        return field.filled <= _SHORT_TABLE and (named or (last and not rival))

    return list(filter(may_be_class, fields))


def _can_name(field: Field, reason: str) -> bool:
    varied = 2 * field.distinct > len(field.numbers) and field.whole
    return reason in (ID, INDEX) or (varied and bool(field.words))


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


def _note(grid: Grid, roles: Roles) -> None:
    by_reason = defaultdict(list)
    for column, field in enumerate(grid.fields):
        if roles.role(column) is Role.IGNORED and not field.blank:
            by_reason[roles.reasons[column]].append(field)
        elif roles.role(column) is Role.ATTRIBUTE and says_class(field.name):
            grid.table.remarks.add(
                f"{field.title} is named like a class but is an attribute. "
                f"If it gives the class away, pass --ignore {field.number}."
            )
    for reason, fields in by_reason.items():
        titles = listed([field.title for field in fields], len(fields))
        keep = f" --keep {','.join(str(field.number) for field in fields)} undoes that."
        remedy = "" if reason in (_ASKED, EMPTY) else keep
        grid.table.remarks.add(f"left {titles} out of the distance: {reason}.{remedy}")
