"""Whether an attribute is numeric or nominal, and what a numeric one may hold."""

import re

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.data.infer.choices import Choices
from tui_knn.data.infer.names import Says, says
from tui_knn.data.limits import LARGEST, SMALLEST
from tui_knn.data.parse.series import NO_WORD, Series
from tui_knn.data.parse.table import Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import quoted

_MOST_GRADES = 12  # different numbers in a scale such as 2, 3, 4, 5more
_QUANTITY = re.compile(r"[-+<>~$€£]? ?\d")  # how 1:30, 3/4 and <5 begin
_WITH_UNIT = re.compile(r"([$€£]?) ?[+-]?\d[\d.,]*+\s?([^\d\s]{0,4})")


def is_nominal(series: Series, table: Table, choices: Choices) -> bool:
    if series.number in choices.nominal or series.number in choices.numeric:
        return series.number in choices.nominal
    if series.declared.nominal is not None:
        return series.declared.nominal
    if not series.words or not series.whole:  # fractions are measurements, however few
        return False
    if not len(series.values):
        if all(map(_QUANTITY.match, series.words)):
            table.origin.note(
                f"{series.title} is nominal, since values such as {quoted(series.words[0])} are "
                "not plain numbers. Rewrite them as numbers if their size matters."
            )
        return True
    if series.worded or _is_graded(series):
        word = quoted(series.words[int(np.argmax(series.word_counts))])
        table.origin.note(
            f"{series.title} is nominal, since it has words such as {word} among its numbers.",
            Advice("To read its words as missing", "numeric", series.number),
        )
        return True
    return False


def _is_graded(series: Series) -> bool:
    """Whether it is a few numbers and some words that are no slips or placeholders."""
    recurring = len(series.values) <= _MOST_GRADES and series.word_counts.min() > 1
    return bool(recurring and all(any(map(str.isalnum, word)) for word in series.words))


def refuse_units(series: Series, table: Table) -> None:
    """Measurements such as 5.1 cm or $20 must not pass for words."""
    declared = series.declared.nominal or series.declared.role
    if len(series.words) < 5 or declared or says(series.name) & Says.TEXT:
        return
    matches = [_WITH_UNIT.fullmatch(word) for word in series.words[:100]]
    units = {match.groups() if match else None for match in matches}
    if len(units) == 1 and (unit := "".join(units.pop() or "")):
        row = int(np.argmax(series.codes != NO_WORD))
        raise InputError(
            f"{table.at(row, series)}: {quoted(series.text(row))} is a number with a unit. "
            f"Remove {quoted(unit)} from the column.",
            Advice("To read it as words", "nominal", series.number),
            Advice("To leave it out", "ignore", series.number),
        )


def numbers_of(series: Series, table: Table, number: int, forced: bool) -> Floats:
    """A numeric attribute's values, if it can hold them. Options call it column `number`."""
    if series.words and (series := series.with_numerals_read()).words:
        if not forced or (series.worded and not len(series.values) and len(table.lines) > 1):
            raise _stray_word(series, table, number)
        places = table.origin.places(table.lines[series.codes != NO_WORD].tolist())
        table.origin.note(f"the words in {series.title} are read as missing ({places}).")
    sizes = np.abs(series.numbers)
    if (faults := (sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))).any():
        row = int(np.argmax(faults))
        large, small = (
            f"is infinite or larger than {LARGEST:g}",
            f"is nearer to 0 than {SMALLEST:g}",
        )
        raise InputError(
            f"{table.at(row, series)}: {quoted(table.typed(series, np.array([row]))[0])} "
            f"{large if sizes[row] > 1 else small}. Rescale the column, or mark the value missing."
        )
    return series.numbers


def _stray_word(series: Series, table: Table, number: int) -> InputError:
    row = int(np.argmax(series.codes == np.argmin(series.word_counts)))
    advice = [Advice("To read the column as words", "nominal", number)]
    if len(series.values):
        advice.append(Advice("To read its words as missing", "numeric", number))
    if row == 0 and not table.named and table.raw.layout:
        advice.append(Advice("If that line holds names", "header", True))
    return InputError(
        f"{table.at(row, series)}: {quoted(series.text(row))} is not a number, but the column is "
        "numeric. Correct it.",
        *advice,
    )
