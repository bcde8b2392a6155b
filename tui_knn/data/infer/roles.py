"""What each column of the training file is for: the class, an attribute, or only a name."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_knn.data.infer import MANY_ROWS, Evidence, says, weigh
from tui_knn.data.infer.class_column import DECLARED, decides, find_class, is_called_class, is_twin
from tui_knn.data.limits import LARGEST, MAX_CLASSES
from tui_knn.data.options import ChosenColumns, ReadOptions, Role, resolve
from tui_knn.data.table import NO_WORD, Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted

# Why a column is left out.
_EMPTY, _TEXT, _NAMES = "empty", "names or free text", "names that recur"
_ASKED, _GROUPS, _TWIN = "as asked", "it groups the objects", "the class again"
NUMBERINGS = _ID, _INDEX, _COUNTER, _CODE = "an id", "a row index", "a counter", "a long code"

_CAREER = 30  # rows that one name may have; a category has more
_ENOUGH = 4  # the score at which a column is left out
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4})([ T]\d\d?:\d\d.*)?")
_TIME = re.compile(r"\d+:\d\d(:\d\d)?")
_WITH_UNIT = re.compile(r"([$€£]?) ?[+-]?\d[\d.,]*+\s?([^\d\s]{0,4})")
_SHORT_TABLE = 30  # rows; it may have one object for each class

Reasons = dict[Series, str]


class Roles(NamedTuple):
    """Columns by their place in the training file, from 0."""

    label: int
    attributes: list[int]
    reasons: dict[int, str]  # for the class, and for each column left out
    names: list[str]
    naming: int | None  # the column that names the objects
    choices: ChosenColumns
    note: str  # on the choice of the class


def assign_roles(table: Table, options: ReadOptions) -> tuple[Table, Roles]:
    """The rows that have a class, and the roles of the columns."""
    filled = [series for series in table.series if series.filled]
    if len(filled) < 2:
        cause = f"{table.name} has values in only one column, and needs an attribute and a class."
        raise InputError(cause, Advice("If its columns were not told apart", "delimiter"))
    reasons = ((series, _why_left_out(series, filled, table.named)) for series in table.each())
    unasked = {series: why for series, why in reasons if why}
    names = [series.name for series in table.series]
    choices = resolve(options, names, table.name, strict=table.named)
    roles = _assign(table, unasked, choices)
    # a1, a2, … mean what they would without the options that use them.
    if not table.named and resolve(options, roles.names, table.name) != choices:
        roles = _assign(table, unasked, resolve(options, roles.names, table.name))
    for series in table.series:
        if series.number not in {roles.label + 1} | roles.choices.ignore | roles.choices.nominal:
            _refuse_units(series, table)
    _note_roles(table, roles, unasked)
    return table.without(~table.series[roles.label].has_value, "no class"), roles


def _assign(table: Table, unasked: Reasons, choices: ChosenColumns) -> Roles:
    wanted = choices.keep | choices.nominal | choices.numeric  # to give it a type is to ask for it
    left_out = {s: why for s, why in unasked.items() if s.number not in wanted or why == _EMPTY}
    left_out |= {table.series[number - 1]: _ASKED for number in sorted(choices.ignore)}
    left_out |= {table.series[number - 1]: _GROUPS for number in choices.group}
    if choices.label:
        label, why, note = table.series[min(choices.label) - 1], _ASKED, ""
    else:
        names = [series for series in left_out if left_out[series] == _NAMES]
        label, why, note = find_class(table, _candidates(table, left_out), names)
    if not label.filled:
        cause = f"{table.name}: {label.title} is the class, but no row has one. Fill it in."
        raise InputError(cause, Advice("To name another column", "label"))
    left_out.pop(label, None)
    others = [series for series in table.series if series is not label]
    if label.filled < len(table.lines):  # rows with no class are about to go
        left_out |= {s: _EMPTY for s in others if not (s.has_value & label.has_value).any()}
    for series in table.each(others):
        if series not in left_out and series.number not in wanted:
            if series.declared.role is Role.CLASS and label.declared.role is Role.CLASS:
                left_out[series] = "another class"
            elif table.named and not says(series.name).attribute and is_twin(series, label):
                left_out[series] = _TWIN
    if len(left_out) == len(others):  # what the values only suggest must leave something
        guesses = _COUNTER, _CODE, _TWIN, _NAMES
        left_out = {series: why for series, why in left_out.items() if why not in guesses}
    if len(left_out) == len(others):
        raise _nothing_left(table, left_out)

    # An ignored attribute keeps its place, so that a1, a2, … go on meaning the same columns.
    counted = (s for s in others if s not in left_out or s not in unasked)
    given = {s: f"a{place}" for place, s in enumerate(counted, 1) if not table.named}
    given[label] = "class"
    naming = (s for s in others if s in left_out and _can_name(s, unasked.get(s, left_out[s])))
    return Roles(
        label=label.number - 1,
        attributes=[series.number - 1 for series in others if series not in left_out],
        reasons={series.number - 1: reason for series, reason in [*left_out.items(), (label, why)]},
        names=[
            given.get(s, f"column {s.number}") if says(s.name).unnamed else s.name
            for s in table.series
        ],
        naming=next((series.number - 1 for series in naming), None),
        choices=choices,
        note=note,
    )


def _candidates(table: Table, left_out: Reasons) -> list[Series]:
    """The columns that may be the class: those kept, and some that only seem to be no use."""
    columns = [series for series in table.series if not series.blank]
    kept = [series for series in columns if series not in left_out]

    def may_be_class(series: Series) -> bool:
        reason, name, last = left_out.get(series), says(series.name), series is columns[-1]
        named = is_called_class(series)
        if reason == _EMPTY:
            return named or (last and name.outcome)
        if reason not in (_ID, _TEXT, _NAMES):
            return reason is None
        if series.recurs:
            return named or last  # such as type_id
        rival = name.text or any(each.worded for each in kept[-1:])
        return series.filled <= _SHORT_TABLE and (named or (last and not rival))

    if not any(map(may_be_class, columns)):
        raise _nothing_left(table, left_out)
    return list(filter(may_be_class, columns))


def _can_name(series: Series, reason: str) -> bool:
    if reason in (*NUMBERINGS, _NAMES) or (reason == DECLARED and says(series.name).id):
        return True
    return bool(series.words) and 2 * series.distinct > len(series) and series.whole


def _nothing_left(table: Table, left_out: Reasons) -> InputError:
    gone = [f"{series.title} ({reason})" for series, reason in left_out.items() if not series.blank]
    cause = f"{table.name} has no attribute left beside the class, without {listed(gone)}."
    return InputError(cause, Advice("To bring one back", "keep"), Advice("For the class", "label"))


def _refuse_units(series: Series, table: Table) -> None:
    """Measurements such as 5.1 cm or $20 must not pass for words."""
    declared = series.declared.nominal or series.declared.role
    if len(series.words) < 5 or declared or says(series.name).text:
        return
    matches = map(_WITH_UNIT.fullmatch, series.words[:100])
    unit, *others = {match and "".join(match.groups()) for match in matches}
    if unit and not others:
        row = int(np.argmax(series.codes != NO_WORD))
        raise InputError(
            f"{table.at(row, series)}: {quoted(series[row])} is a number with a unit. "
            f"Remove {quoted(unit)} from the column.",
            Advice("To read it as words", "nominal", series.number),
            Advice("To leave it out", "ignore", series.number),
        )


def _note_roles(table: Table, roles: Roles, unasked: Reasons) -> None:
    label, choices, note = table.series[roles.label], roles.choices, table.origin.note
    another = Advice("To choose another", "label")
    if roles.note:
        note(roles.note, another)
    if label.number in choices.keep | choices.numeric:
        note(f"{label.title} is the class, so it has no type or part in the distance.", another)
    for usual in (table.series[number - 1] for number in choices.ignore if not choices.label):
        is_last = usual is table.series[-1] and usual not in unasked
        if (is_last or is_called_class(usual)) and not is_called_class(label):
            note(f"{usual.title} is left out, so {label.title} is the class instead.", another)

    by_reason = defaultdict(list)
    for series in table.each([s for s in table.series if s is not label and not s.blank]):
        leave_out = Advice("If it gives the class away", "ignore", series.number)
        if series.number - 1 in roles.reasons:
            by_reason[roles.reasons[series.number - 1]].append(series)
        elif table.named and decides(series, label):
            note(f"{series.title} decides the class alone.", leave_out)
        elif says(series.name).label:
            note(f"{series.title} is named like a class but is an attribute.", leave_out)
    for reason, columns in by_reason.items():
        titles = listed([series.title for series in columns], len(columns))
        keep = Advice("To undo that", "keep", ",".join(str(series.number) for series in columns))
        advice = [] if reason in (_ASKED, _GROUPS, _EMPTY) else [keep]
        people = [s for s in columns if reason in (_ID, _NAMES) and 1 < s.distinct < 0.8 * s.filled]
        if people and not choices.group:
            advice.append(Advice("To keep the rows of each together", "group", people[0].number))
        note(f"left {titles} out of the distance: {reason}.", *advice)
    for number in sorted((choices.ignore | choices.group) & (choices.nominal | choices.numeric)):
        note(f"{table.series[number - 1].title} is left out, so its type has no effect.")


def _why_left_out(series: Series, filled: Sequence[Series], named: bool) -> str | None:
    """Why the column says nothing about nearness, if so. `filled` are those with any values."""
    if not series.filled:
        return _EMPTY
    if series.declared.role is Role.IGNORED:
        return DECLARED
    if series.declared.role or not (series.worded or series.whole):
        return None
    evidence = (_as_text if series.worded else _as_numbering)(series, filled, named)
    return evidence.reason if evidence.score >= _ENOUGH else None


def _as_text(series: Series, filled: Sequence[Series], named: bool) -> Evidence:
    name, words, share = says(series.name), series.words, series.distinct / series.filled
    fewest = 3 if all(word[-1].isdigit() for word in words) else 5  # y1, y2, y3
    text = "times" if all(map(_TIME.fullmatch, words)) else _TEXT
    return weigh(
        (20, "dates", all(map(_DATE.fullmatch, words))),
        (5, _ID, name.id),
        (4, _TEXT, name.remarks and series is filled[-1]),
        (4, _TEXT, name.unnamed and named and series is filled[0] and share >= 0.9),
        (4, text, (name.text or series.distinct > MANY_ROWS) and share >= 0.7),
        (4, _NAMES, share < 0.7 and _holds_names(series)),
        (4, text, share == 1 and series.filled >= fewest and not series.declared.levels),
    )


def _holds_names(series: Series) -> bool:
    """Whether it names many people or things, each met a few times, as players are over seasons."""
    if series.distinct < 10 or series.declared.levels or says(series.name).label:
        return False
    if says(series.name).person:
        return True
    full = sum(len(word.split()) > 1 and word.split()[-1][0].isupper() for word in series.words)
    personal = says(series.name).name or full >= 0.9 * series.distinct
    return bool(personal and series.word_counts.max() <= min(_CAREER, series.filled / 5))


def _as_numbering(series: Series, filled: Sequence[Series], named: bool) -> Evidence:
    name, first, rows = says(series.name), series is filled[0], series.filled
    if series.words:
        return weigh((8, _ID, name.id))
    head, (low, high) = series.numbers[:100], series.bounds
    # Most columns show at a glance that they need not be sorted and compared.
    rising = np.count_nonzero(head[1:] > head[:-1]) >= 0.7 * (len(head) - 1)
    striking = rising or rows <= high - low + 1 <= 2 * rows or high >= 1e6
    # R calls its row names X. Beside Y, that is a coordinate.
    from_r = first and series.name == "X" and all(s.name != "Y" for s in filled[1:2])
    if not (striking or from_r or (named and (name.id or name.counter or name.unnamed))):
        return weigh()
    # Past 2^53, neighbouring ids become one float.
    crowded = 2**53 <= low < high < low + 2 * series.distinct * math.ulp(high)
    unique = series.distinct >= 0.9 * rows or crowded
    steps = np.diff(series.numbers[series.has_number].clip(-LARGEST, LARGEST))
    counts = np.count_nonzero(steps == 1) >= 0.9 * len(steps) and 5 * series.distinct >= rows
    rises = unique and np.count_nonzero(steps > 0) >= 0.85 * len(steps)
    # Drawn by chance from so narrow a range, some twenty pairs would be equal.
    dense = rows**2 > 40 * (high - low) > 200 * low and 2 * rows > high - low
    shuffled = series.distinct == rows and (dense or high - low + 1 == rows)
    given = name.attribute  # a split wrote it as one
    many = rows >= MANY_ROWS and not given
    plain_start = low < 10 or low >= 1000 or low % 100 <= 1
    classes = not named and low == 0 and high < MAX_CLASSES and series is filled[-1]
    return weigh(
        (20, _ID, name.id),
        (20, _INDEX, name.unnamed and named and (first or series.name)),
        (8, _ID, name.counter and unique),
        (8, _ID, name.person and series.distinct >= 10),
        (4, _COUNTER, many and (rises or shuffled or (counts and series.distinct >= MANY_ROWS))),
        (4, _COUNTER, not given and first and rows >= 10 and low in (0, 1) and (steps == 1).all()),
        (4, _COUNTER, from_r and series.distinct == rows and (rises or rows >= 10) and low >= 0),
        (4, _CODE, many and unique and _is_long_code(series, filled)),
        (-2, "it starts where measurements do", not name.nothing and not plain_start),
        (-5, "it is named like a measurement", name.measure),
        (-8, "it is named like a class", name.label),
        (-8, "it numbers the classes", classes and all(s.whole and not s.words for s in filled)),
    )


def _is_long_code(series: Series, filled: Sequence[Series]) -> bool:
    """Whether it has more digits than a measurement would, and no other column has so many."""
    low, high = series.bounds
    leads = series is filled[0] and says(series.name).nothing
    one_length = 1e7 <= low <= high < 1e30 and len(f"{low:.0f}") == len(f"{high:.0f}")
    long = one_length or (leads and low > 0 and np.mean(series.values >= 1e6) >= 0.25)
    if not long or high == np.inf or np.mean(series.values % 10 == 0) > 0.5:
        return False
    others = (each for each in filled if each is not series and each.whole)
    return not any(max(map(abs, each.bounds)) > high / 100 for each in others)
