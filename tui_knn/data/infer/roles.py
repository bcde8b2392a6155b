"""What each column of the training file is for."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from tui_knn.data.dataset import Role
from tui_knn.data.infer.choices import Choices, resolve
from tui_knn.data.infer.class_column import DECLARED, UnclearClass, Verdict, find_class
from tui_knn.data.infer.giveaways import decides, is_twin
from tui_knn.data.infer.identifiers import CODE, COUNTER, EMPTY, ID, NUMBERINGS, TEXT, why_left_out
from tui_knn.data.infer.kinds import refuse_units
from tui_knn.data.infer.names import Says, says
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.series import Series
from tui_knn.data.parse.table import Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed

_ASKED = "as asked"
_GROUPS = "it groups the objects"
_TWIN = "the class again"
_SHORT_TABLE = 30  # rows; it may have one object for each class

Reasons = dict[Series, str]


@dataclass(frozen=True)
class Roles:
    """Columns by their place in the training file, from 0."""

    label: int
    attributes: list[int]
    reasons: dict[int, str]  # for the class, and for each column left out
    names: list[str]
    naming: int | None  # the column that names the objects
    choices: Choices
    note: str  # on the choice of the class

    @property
    def group(self) -> int | None:
        return next((number - 1 for number in self.choices.group), None)

    def role(self, column: int) -> Role:
        if column == self.label:
            return Role.CLASS
        return Role.IGNORED if column in self.reasons else Role.ATTRIBUTE


def assign_roles(table: Table, options: ReadOptions) -> tuple[Table, Roles]:
    """The rows that have a class, and the roles of the columns."""
    filled = [series for series in table.series if series.filled]
    if len(filled) < 2:
        raise InputError(
            f"{table.name} has values in only one column, and needs an attribute and a class.",
            Advice("If its columns were not told apart", "delimiter"),
        )
    unasked = {s: why for s in table.each() if (why := _reason(s, filled, table.named))}
    names = [series.name for series in table.series]
    choices = resolve(options, names, table.name, strict=table.named)
    roles = _assign(table, unasked, choices)
    # a1, a2, … mean what they would without the options that use them.
    if (by_name := resolve(options, names if table.named else roles.names, table.name)) != choices:
        roles = _assign(table, unasked, by_name)
    for series in table.series:
        if series.number not in {roles.label + 1} | roles.choices.ignore | roles.choices.nominal:
            refuse_units(series, table)
    _note_class(table, roles, unasked)
    _note_attributes(table, roles)
    return table.without(~table.series[roles.label].has_value, "no class"), roles


def _reason(series: Series, filled: list[Series], named: bool) -> str | None:
    if series.filled and series.declared.role:
        return DECLARED if series.declared.role is Role.IGNORED else None
    return why_left_out(series, filled, named)


def _assign(table: Table, unasked: Reasons, choices: Choices) -> Roles:
    wanted = choices.keep | choices.nominal | choices.numeric  # to give it a type is to ask for it
    left_out = {s: why for s, why in unasked.items() if s.number not in wanted or why == EMPTY}
    left_out |= {table.series[number - 1]: _ASKED for number in sorted(choices.ignore)}
    left_out |= {table.series[number - 1]: _GROUPS for number in choices.group}
    label, why, note = _label(table, left_out, choices)
    left_out.pop(label, None)
    others = [series for series in table.series if series is not label]
    if label.filled < len(table.lines):  # rows with no class are about to go
        left_out |= {s: EMPTY for s in others if not (s.has_value & label.has_value).any()}
    for series in table.each(others):
        if series not in left_out and series.number not in wanted:
            if series.declared.role is Role.CLASS and label.declared.role is Role.CLASS:
                left_out[series] = "another class"
            elif table.named and not says(series.name) & Says.ATTRIBUTE and is_twin(series, label):
                left_out[series] = _TWIN
    if len(left_out) == len(others):  # what the values only suggest must leave something
        left_out = {s: why for s, why in left_out.items() if why not in (COUNTER, CODE, _TWIN)}
    if len(left_out) == len(others):
        raise _nothing_left(table, left_out)

    # An ignored attribute keeps its place, so that a1, a2, … go on meaning the same columns.
    counted = (s for s in others if s not in left_out or s not in unasked)
    given = {s: f"a{place}" for place, s in enumerate(counted, 1) if not table.named}
    given[label] = "class"
    return Roles(
        label=label.number - 1,
        attributes=[series.number - 1 for series in others if series not in left_out],
        reasons={series.number - 1: reason for series, reason in [*left_out.items(), (label, why)]},
        names=[
            given.get(s, f"column {s.number}") if says(s.name) & Says.UNNAMED else s.name
            for s in table.series
        ],
        naming=next((s.number - 1 for s in others if _can_name(s, left_out.get(s))), None),
        choices=choices,
        note=note,
    )


def _label(table: Table, left_out: Reasons, choices: Choices) -> Verdict:
    if choices.label:
        verdict = Verdict(table.series[min(choices.label) - 1], _ASKED)
    elif candidates := _candidates(table, left_out):
        verdict = find_class(table, candidates)
    else:
        raise _nothing_left(table, left_out)
    if not verdict.label.filled:
        raise InputError(
            f"{table.name}: {verdict.label.title} is the class, but no row has one. Fill it in.",
            Advice("To name another column", "label"),
        )
    return verdict


def _candidates(table: Table, left_out: Reasons) -> list[Series]:
    """The columns that may be the class: those kept, and some that only seem to be no use."""
    columns = [series for series in table.series if not series.blank]
    kept = [series for series in columns if series not in left_out]

    def may_be_class(series: Series) -> bool:
        reason, name, last = left_out.get(series), says(series.name), series is columns[-1]
        named = name & Says.CLASS or series.declared.role is Role.CLASS
        if reason == EMPTY:
            return bool(named or (last and name & Says.OUTCOME))
        if reason not in (ID, TEXT):
            return reason is None
        if series.recurs:
            return bool(named or last)  # such as type_id
        rival = name & Says.TEXT or any(each.worded for each in kept[-1:])
        return series.filled <= _SHORT_TABLE and bool(named or (last and not rival))

    return list(filter(may_be_class, columns))


def _can_name(series: Series, reason: str | None) -> bool:
    if reason is None or reason in NUMBERINGS:
        return reason is not None
    if reason == DECLARED and says(series.name) & Says.ID:
        return True
    return bool(series.words) and 2 * series.distinct > len(series.numbers) and series.whole


def _nothing_left(table: Table, left_out: Reasons) -> InputError:
    gone = [f"{series.title} ({reason})" for series, reason in left_out.items() if not series.blank]
    return InputError(
        f"{table.name} has no attribute left beside the class, without {listed(gone)}.",
        Advice("To bring one back", "keep"),
        Advice("To name the class", "label"),
    )


def _note_class(table: Table, roles: Roles, unasked: Reasons) -> None:
    label, choices, note = table.series[roles.label], roles.choices, table.origin.note
    another = Advice("To choose another", "label")
    if roles.note:
        note(roles.note, another)
    if label.number in choices.keep | choices.numeric:
        note(f"{label.title} is the class, so it has no type or part in the distance.", another)
    if choices.ignore and not choices.label:
        with suppress(UnclearClass):
            usual = find_class(table, _candidates(table, unasked) or [label]).label
            if usual.number in choices.ignore:
                note(f"{usual.title} is left out, so {label.title} is the class instead.", another)


def _note_attributes(table: Table, roles: Roles) -> None:
    label, choices, note = table.series[roles.label], roles.choices, table.origin.note
    by_reason = defaultdict(list)
    for column, series in enumerate(table.each()):
        leave_out = Advice("If it gives the class away", "ignore", series.number)
        if roles.role(column) is Role.IGNORED and not series.blank:
            by_reason[roles.reasons[column]].append(series)
        elif roles.role(column) is not Role.ATTRIBUTE:
            continue
        elif table.named and decides(series, label):
            note(f"{series.title} decides the class alone.", leave_out)
        elif says(series.name) & Says.CLASS:
            note(f"{series.title} is named like a class but is an attribute.", leave_out)
    for reason, columns in by_reason.items():
        titles = listed([series.title for series in columns], len(columns))
        keep = Advice("To undo that", "keep", ",".join(str(series.number) for series in columns))
        advice = () if reason in (_ASKED, _GROUPS, EMPTY) else (keep,)
        note(f"left {titles} out of the distance: {reason}.", *advice)
    for number in sorted((choices.ignore | choices.group) & (choices.nominal | choices.numeric)):
        note(f"{table.series[number - 1].title} is left out, so its type has no effect.")
