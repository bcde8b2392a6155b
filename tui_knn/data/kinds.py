"""Whether an attribute is numeric or nominal, and what a numeric one may hold."""

import re

import numpy as np

from tui_knn.arrays import Bools
from tui_knn.data.choices import Choices
from tui_knn.data.fields import NO_WORD, Field, Grid
from tui_knn.data.identifiers import is_worded
from tui_knn.data.limits import LARGEST, SMALLEST
from tui_knn.data.names import says_text
from tui_knn.errors import InputError
from tui_knn.phrases import on_lines, quoted

_MOST_GRADES = 12  # different numbers in a scale such as 2, 3, 4, 5more
_QUANTITY = re.compile(r"[-+<>~$€£]? ?\d")  # how 1:30, 3/4 and <5 begin
_WITH_UNIT = re.compile(r"([$€£]?) ?[+-]?\d[\d.,]*+\s?([^\d\s]{0,4})")


def is_nominal(field: Field, grid: Grid, choices: Choices) -> bool:
    if field.number in choices.nominal | choices.numeric:
        return field.number in choices.nominal
    if field.heading.nominal is not None:
        return field.heading.nominal
    if not field.words or not field.whole:  # fractions are measurements, however few
        return False
    if field.filled == field.word_counts.sum():
        if all(map(_QUANTITY.match, field.words)):
            grid.table.remarks.add(
                f"{field.title} is nominal, since values such as {quoted(field.words[0])} are not "
                "plain numbers. Rewrite them as numbers if their size matters."
            )
        return True
    if is_worded(field) or _is_graded(field):
        word = field.words[int(np.argmax(field.word_counts))]
        grid.table.remarks.add(
            f"{field.title} is nominal, since it has words such as {quoted(word)} among its "
            f"numbers. --numeric {field.number} reads its words as missing."
        )
        return True
    return False


def _is_graded(field: Field) -> bool:
    """Whether it is a few numbers and some words that are no slips, placeholders or errors."""
    return bool(
        len(field.values) <= _MOST_GRADES
        and field.word_counts.min() > 1
        and all(any(map(str.isalnum, word)) and word[0] != "#" for word in field.words)
    )


def refuse_units(field: Field, grid: Grid) -> None:
    """Measurements such as 5.1 cm or $20 must not pass for words."""
    declared = field.heading.nominal or field.heading.role
    if len(field.words) < 5 or declared or says_text(field.name):
        return
    matches = [_WITH_UNIT.fullmatch(word) for word in field.words[:100]]
    units = {match.groups() if match else None for match in matches}
    if len(units) == 1 and (unit := "".join(units.pop() or "")):
        row = int(np.argmax(field.codes != NO_WORD))
        raise InputError(
            f"{grid.at(row, field)}: {quoted(field.text(row))} is a number with a unit. Remove "
            f"{quoted(unit)} from the column, or pass --nominal {field.number} or --ignore "
            f"{field.number}."
        )


def check_numeric(field: Field, grid: Grid, number: int, forced: bool) -> None:
    """Refuse what a numeric attribute cannot hold. Options call it column `number`."""
    if field.words:
        worded = field.codes != NO_WORD
        if not forced or not field.has_number.any():
            raise _stray_word(field, grid, number)
        lines = on_lines(grid.lines[worded].tolist())
        grid.table.remarks.add(f"the words in {field.title} are read as missing ({lines}).")
    sizes = np.abs(field.numbers)
    _refuse_any(sizes > LARGEST, f"is infinite or larger than {LARGEST:g}", field, grid)
    _refuse_any((sizes < SMALLEST) & (sizes > 0), f"is nearer to 0 than {SMALLEST:g}", field, grid)


def _stray_word(field: Field, grid: Grid, number: int) -> InputError:
    row = int(np.argmax(field.codes == np.argmin(field.word_counts)))
    missing = f" or --numeric {number} to read its words as missing" * bool(len(field.values))
    header = " If that line holds names, remove it or pass --header."
    return InputError(
        f"{grid.at(row, field)}: {quoted(field.text(row))} is not a number, but the column is "
        f"numeric. Correct it, or pass --nominal {number} to read the column as words{missing}."
        f"{header if row == 0 and not grid.table.named else ''}"
    )


def _refuse_any(faults: Bools, cause: str, field: Field, grid: Grid) -> None:
    if faults.any():
        rows = np.flatnonzero(faults)[:1]
        raise InputError(
            f"{grid.at(int(rows[0]), field)}: {quoted(grid.typed(field, rows)[0])} {cause}. "
            "Rescale the column, or write ? for a missing value."
        )
