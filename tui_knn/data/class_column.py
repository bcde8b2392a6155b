"""Which column is the class."""

from collections.abc import Sequence

from tui_knn.data.cells import spell_number
from tui_knn.data.fields import Field, Grid
from tui_knn.data.identifiers import is_worded
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.names import hints_class, says_class
from tui_knn.data.phrases import counted, shown
from tui_knn.data.system import Role
from tui_knn.errors import InputError

_FRONT = 3  # columns that count as near the front
_FEW = 30  # different numbers that may plainly be classes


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
        raise UnclearClass(grid.name, "the one declared holds measurements", declared)
    if declared:
        return declared[0], "declared by the file"

    last = fields[-1]
    named = [field for field in fields if says_class(field.name)]
    if len(named) > 1 and last not in named:
        raise UnclearClass(grid.name, "several are named like one", named)
    if named and _could_be_class(named[-1]):
        return named[-1], "named like a class"
    if named:
        raise UnclearClass(grid.name, "the one named like a class holds measurements", named[-1:])

    if _is_likely_class(last):
        _refuse_rival(grid, fields)
        return last, "the last column"
    front = [field for field in fields[:-1][:_FRONT] if _is_plain_class(field)]
    hinted = [field for field in fields[:-1] if hints_class(field.name) and _is_plain_class(field)]
    if len(plain := hinted or front) == 1:
        grid.table.remarks.add(
            f"{plain[0].title} is read as the class, since the last column holds measurements. "
            "--label chooses another."
        )
        return plain[0], "the last column holds measurements"
    if not plain and _could_be_class(last):
        return last, "the last column"
    others = plain or [field for field in fields[:-1] if _is_plain_class(field)][:_FRONT]
    raise UnclearClass(grid.name, "the last holds measurements", [*others, last])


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
