"""Which column is the class."""

from collections.abc import Sequence

from tui_knn.data.cells import spell_number
from tui_knn.data.dataset import Role
from tui_knn.data.fields import Field, Grid
from tui_knn.data.identifiers import is_worded
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.names import hints_class, says_class, says_remarks
from tui_knn.errors import InputError
from tui_knn.phrases import counted, shown

_FRONT = 3  # columns that count as near the front
_FEW = 30  # different numbers that may plainly be classes
_MOST_OFFERED = 9


class UnclearClass(InputError):
    """The user must say which column is the class."""

    def __init__(self, source: str, cause: str, fields: Sequence[Field]) -> None:
        self.candidates = tuple((field.number, _describe(field)) for field in fields)
        choices = "; ".join(description for _, description in self.candidates)
        super().__init__(
            f"{source}: it is unclear which column is the class, as {cause} ({choices}). "
            f"Name it with --label, such as --label {fields[0].number}."
        )


def find_class(grid: Grid, fields: Sequence[Field]) -> tuple[Field, str]:
    """The class among `fields`, which are those not left out, and why."""
    declared = [field for field in fields if field.heading.role is Role.CLASS]
    if len(declared) > 1:
        raise UnclearClass(grid.name, "the file declares several", declared)
    if declared and not _could_be_class(declared[0]):
        cause = "the one declared holds measurements"
        raise UnclearClass(grid.name, cause, _with_others(declared[0], fields))
    if declared:
        return declared[0], "declared by the file"

    last = fields[-1]
    named = [field for field in fields if says_class(field.name)]
    if len(named) > 1 and last not in named:
        raise UnclearClass(grid.name, "several are named like one", named)
    if named and _could_be_class(named[-1]):
        _refuse_names(grid, named[-1], fields)
        return named[-1], "named like a class"
    if named:
        cause = "the one named like a class holds measurements"
        raise UnclearClass(grid.name, cause, _with_others(named[-1], fields))

    if (aside := _why_aside(last)) and (rivals := list(filter(_is_plain_class, fields[:-1]))):
        best = [field for field in rivals if hints_class(field.name)] or rivals
        if len(best) > 1:
            raise UnclearClass(grid.name, f"the last {aside}", [*best[-_MOST_OFFERED:], last])
        return _instead_of_last(grid, best[0], aside)
    if _is_likely_class(last):
        _refuse_rival(grid, fields)
        return last, "last column"
    front = [field for field in fields[:-1][:_FRONT] if _is_plain_class(field)]
    hinted = [field for field in fields[:-1] if hints_class(field.name) and _is_plain_class(field)]
    if len(plain := hinted or front) == 1:
        return _instead_of_last(grid, plain[0], "holds measurements")
    if not plain and _could_be_class(last):
        return last, "last column"
    raise UnclearClass(grid.name, "the last holds measurements", _with_others(last, fields))


def _instead_of_last(grid: Grid, field: Field, cause: str) -> tuple[Field, str]:
    grid.table.remarks.add(
        f"{field.title} is read as the class, since the last column {cause}. "
        "--label chooses another."
    )
    return field, "class-like values"


def _why_aside(last: Field) -> str | None:
    """Why the last column seems to be a margin for remarks, if it does."""
    if says_remarks(last.name):
        return "is named like free text"
    sparse = 2 * last.filled < len(last.numbers) and not hints_class(last.name)
    return "is mostly empty" if sparse else None


def _with_others(doubted: Field, fields: Sequence[Field]) -> list[Field]:
    """The columns to offer, likeliest first. If none is like a class, any could be meant."""
    others = [field for field in fields if field is not doubted and field.filled]
    if plain := list(filter(_is_plain_class, others)):
        plain.sort(key=lambda field: not hints_class(field.name))
        return [*plain[:_MOST_OFFERED], doubted]
    return [doubted, *others[:_MOST_OFFERED]]


def _refuse_names(grid: Grid, named: Field, fields: Sequence[Field]) -> None:
    """Ask, if a "label" names each object and another column groups them."""
    if named is fields[-1] or named.distinct < named.filled:
        return
    grouping = (field for field in fields if is_worded(field) or hints_class(field.name))
    if any(map(_is_plain_class, grouping)):
        cause = "the one named like a class differs in every row"
        raise UnclearClass(grid.name, cause, _with_others(named, fields))


def _is_categorical(field: Field) -> bool:
    return is_worded(field) or bool(field.heading.nominal)


def _recurs(field: Field) -> bool:
    return 2 * field.distinct <= field.filled


def _could_be_class(field: Field) -> bool:
    few = field.distinct <= (20 if field.whole else 0)
    return _is_likely_class(field) or few or (field.whole and _recurs(field))


def _is_likely_class(field: Field) -> bool:
    if _is_categorical(field) or (field.words and field.distinct <= _FEW):
        return True
    if not field.whole:
        return field.distinct <= 5 and 4 * field.distinct <= field.filled
    low, high = field.bounds
    numbered = low in (0, 1) and high - low + 1 == field.distinct <= MAX_CLASSES
    return numbered or field.distinct <= 3 or (field.distinct <= _FEW and _recurs(field))


def _is_plain_class(field: Field) -> bool:
    if _is_categorical(field):
        return 1 < field.distinct < field.filled
    return field.whole and 1 < field.distinct <= _FEW and _recurs(field)


def _refuse_rival(grid: Grid, fields: Sequence[Field]) -> None:
    """Ask, if another column has as good a claim as the last."""
    *others, last = fields
    if not others or hints_class(last.name):
        return
    first, beside = others[0], others[-1]
    if last.distinct == 1 and last.filled >= 20:  # a remark, or the corner pixel of an image
        rival = beside if _is_categorical(beside) else first
        if _is_plain_class(rival):
            raise UnclearClass(grid.name, "the last has only one value", [rival, last])
    if _is_categorical(first) and _is_plain_class(first) and _are_alike(beside, last):
        cause = "the last looks like the measurements beside it"
        raise UnclearClass(grid.name, cause, [first, last])


def _are_alike(beside: Field, last: Field) -> bool:
    if _is_categorical(beside) or _is_categorical(last) or beside.whole != last.whole:
        return False
    lows, highs = zip(beside.bounds, last.bounds, strict=True)
    overlapping = 3 * (min(highs) - max(lows)) >= max(highs) - min(lows)
    return overlapping and 2 * last.distinct >= beside.distinct


def _describe(field: Field) -> str:
    if is_worded(field):
        examples = ", ".join(shown(word, 15) for word in field.words[:3])
        return f"{field.title}: {counted(field.distinct, 'word')} such as {examples}"
    low, high = map(spell_number, field.bounds)
    return f"{field.title}: {counted(field.distinct, 'number')} from {low} to {high}"
