"""Which column is the class, and which others give it away."""

from collections.abc import Sequence

import numpy as np

from tui_knn.arrays import Floats, spaced
from tui_knn.data.infer import CLEAR_LEAD, MANY_ROWS, Evidence, says, weigh
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.options import Role
from tui_knn.data.table import Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, exactly, listed, shown

DECLARED = "declared by the file"

_FEW = 10  # whole numbers that may be classes, whichever they are
_SOME = 30  # those that may be, if they leave few gaps
_MOST_VALUES = 100  # of a column that a question offers
_MOST_OFFERED = 6
_FEWEST_IN_CLASS = 3  # so that one outlier with a class of its own is not enough
_AMOUNT = "looks like an amount, which this program does not estimate"


class UnclearClass(InputError):
    """The user must say which column is the class. The likeliest candidate comes first."""

    def __init__(self, name: str, cause: str, offered: Sequence[Series]) -> None:
        self.candidates = tuple((series.number, _describe(series)) for series in offered)
        choices = [description for _, description in self.candidates[:_MOST_OFFERED]]
        if len(offered) > _MOST_OFFERED:
            choices.append(f"and {len(offered) - _MOST_OFFERED:,} more")
        text = f"{name}: it is unclear which column is the class, as {cause}."
        first = Advice("To take the first of these", "label", offered[0].number)
        super().__init__(f"{text} It could be {'; '.join(choices)}.", first)


def find_class(table: Table, columns: list[Series], names: list[Series]) -> tuple[Series, str, str]:
    """The class among `columns`, why, and any note. Those that hold `names` may be offered too."""
    *others, last = columns

    def question(cause: str) -> InputError:
        offered = [each for each in table.each([*{*columns, *names}]) if _may_be_offered(each)]
        offered.sort(key=lambda series: (-_likelihood(series, columns), series.number))
        if offered:
            return UnclearClass(table.name, cause, offered)
        any_column = Advice("If one is a class all the same", "label")
        remedy = "No column has a few values that recur. Add one with each object's class."
        return InputError(f"{table.name} has no class: {cause}. {remedy}", any_column)

    declared = [series for series in columns if series.declared.role is Role.CLASS]
    if len(declared) > 1:
        raise UnclearClass(table.name, "multi-label data has several for each object", declared)
    the_last = f"the last, {last.title},"
    lone_y = last.name.lower() == "y" and all(series.name.lower() != "x" for series in others)
    if not declared and _is_amount(last) and (lone_y or says(last.name).estimated):
        raise question(f"{the_last} {_AMOUNT}")

    named = declared or [series for series in columns if says(series.name).label]
    if named:
        label = named[-1]
        if len(named) > 1 and label is not last:
            raise question("several are named like one")
        if _is_amount(label):
            raise question(f"{label.title} {_AMOUNT}")
        unique = label.filled == label.distinct > 0 and label is not last and not declared
        if unique and any(_is_plain(s) and (s.worded or _is_hinted(s, last)) for s in columns):
            raise question(f"{label.title} differs in every row")
        return label, DECLARED if declared else "named like a class", ""

    rivals = [series for series in table.each(others) if _is_plain(series)]
    if rivals and last in names:
        raise question(f"{the_last} holds names")
    objection = _AMOUNT if _is_amount(last) else ""
    if not objection and says(last.name).remarks:
        objection = "is named like free text"
    if not objection and 2 * last.filled < len(last) and not says(last.name).outcome:
        objection = "is mostly empty"
    if objection:
        hinted = [series for series in rivals if _is_hinted(series, columns[0])]
        in_doubt = objection == _AMOUNT and not hinted and last.whole and last.recurs
        in_doubt = in_doubt and last.distinct <= _SOME  # grades, perhaps
        # Another takes its place only if its name or its values single it out.
        heirs = hinted or rivals
        if heirs and all(is_twin(each, heirs[0]) for each in heirs[1:]) and not in_doubt:
            cause = objection.partition(",")[0]
            note = f"{heirs[0].title} is read as the class, since {the_last} {cause}."
            return heirs[0], "class-like values", note
        by_hand = not table.named and last.whole and last.filled < MANY_ROWS  # any codes will do
        if rivals or (_is_amount(last) and not by_hand):
            raise question(f"{the_last} {objection}")

    evidence = _as_last(last, others, table.named)
    rivals = [series for series in rivals if not (table.named and is_twin(series, last))]
    if any(_as_rival(series, columns) > evidence.score - CLEAR_LEAD for series in rivals):
        raise question(f"{the_last} {evidence.objection or 'is no likelier than another'}")
    doubts = _doubts(last, others, rivals)
    note = f"{last.title} is read as the class, since it is last; {listed(doubts, 4)} could be too."
    return last, "last column", note if doubts else ""


def is_called_class(series: Series) -> bool:
    """Whether its name or its format says that it is the class."""
    return says(series.name).label or series.declared.role is Role.CLASS


def _as_values(series: Series) -> int:
    """How like classes its values are: 2 if a few recur, and 1 more for words, or yes and no."""
    return 2 * _is_plain(series) + (_is_categorical(series) or series.distinct == 2)


def _as_last(last: Series, others: Sequence[Series], named: bool) -> Evidence:
    hinted, rows = says(last.name).outcome, len(last)
    neighbours = others[1:][-2:]
    alike = not hinted and neighbours and all(_are_alike(each, last) for each in neighbours)
    steps = np.diff(last.numbers.clip(-1, MAX_CLASSES))
    in_order = last.numbers[0] in (0, 1) and steps.any() and ((steps == 0) | (steps == 1)).all()
    return weigh(
        (7, "is last", True),
        (_as_values(last), "has values like classes", True),
        (2, "is named like an outcome", hinted),
        (2, "has the only words", _is_categorical(last) and not any(map(_is_categorical, others))),
        (6, "numbers the classes in order", not named and in_order),
        (-4, "looks like the columns beside it", alike),
        (-6, "has gaps", last.filled < rows and not hinted),
        (-6, "has only one value", last.distinct == 1 and rows >= MANY_ROWS and not hinted),
    )


def _as_rival(series: Series, columns: Sequence[Series]) -> int:
    """The score of a column that is like a class, but is not last."""
    hinted = _is_hinted(series, columns[0])
    leads = series is columns[0] and _is_categorical(series) and not hinted
    return weigh(
        (_as_values(series), "has values like classes", True),
        (3, "is named like an outcome", hinted),
        (2, "has the only words", leads and sum(map(_is_categorical, columns)) == 1),
        (-9, "has gaps", series.filled < len(series)),
    ).score


def _doubts(last: Series, others: Sequence[Series], rivals: Sequence[Series]) -> list[str]:
    """The titles of the rivals to name, if something besides their values casts doubt."""
    name = says(last.name)
    if name.outcome or name.verdict or name.nothing:
        return []
    hinted = [series for series in rivals if _is_hinted(series, others[0])]
    same = [s for s in rivals if {*s.words, *s.values} == {*last.words, *last.values}]
    if same and same[-1] is others[-1]:  # it may be just one more of a run of flags
        return [series.title for series in dict.fromkeys([*hinted, *reversed(same)])]
    return [series.title for series in rivals if series in hinted or name.trait]


def _likelihood(series: Series, columns: Sequence[Series]) -> int:
    """The score by which a question orders its columns."""
    name = says(series.name)
    return weigh(
        (6, "is named like a class", name.label),
        (6, "is named like an outcome", _is_hinted(series, columns[0])),
        (3, "has a word for one in its name", name.verdict),
        (1, "has two values", series.distinct == 2),
        (-2, "is named like an attribute", (name.trait or name.measure)),
        (2 * _as_values(series), "has values like classes", True),
        (-3, "has many values", series.distinct > _FEW),
        (4, "stands first", series is columns[0]),
        (2, "stands last, or nearly", series in columns[-2:]),
        (1, "stands last", series is columns[-1]),
        (3, "has the only words", series.worded and sum(s.worded for s in columns) == 1),
        (-3, "has gaps", series.filled < len(series)),
    ).score


def _may_be_offered(series: Series) -> bool:
    if series.filled < MANY_ROWS:  # too few for values to recur
        return series.distinct < series.filled and (series.whole or series.recurs)
    few = series.distinct <= _FEW or (series.whole and series.distinct <= _SOME)
    like_class = few or (series.distinct <= _MOST_VALUES and not _is_amount(series))
    return like_class and series.distinct > 1 and series.recurs


def _is_hinted(series: Series, first: Series) -> bool:
    """Whether it is named like an outcome. Among other columns, y or d is just a letter."""
    return says(series.name).outcome and (series is first or len(series.name) > 1)


def _is_categorical(series: Series) -> bool:
    return series.worded or bool(series.declared.nominal)


def _is_plain(series: Series) -> bool:
    """Whether it has a few values that recur, as a class has."""
    if _is_categorical(series):
        return 1 < series.distinct < series.filled and series.distinct <= MAX_CLASSES
    if not series.whole or len(set(series.numbers[:200][series.has_number[:200]])) > _SOME:
        return False  # which spares most columns a sort
    return series.distinct > 1 and series.recurs and not _is_amount(series)


def _is_amount(series: Series) -> bool:
    """Whether its numbers measure or count something, where those of a class only name it."""
    count, name = series.distinct, says(series.name)
    if _is_categorical(series) or not series.filled or (series.words and count <= _SOME):
        return False
    if not series.whole:
        return count > 5 or 4 * count > series.filled
    if count <= 3 or (count <= _FEW and series.recurs):
        return False
    if is_called_class(series):
        plainly = count <= _SOME or series.name.lower() == "class"
        if count <= MANY_ROWS or (plainly and series.recurs) or 10 * count <= series.filled:
            return False
    elif (name.measure or name.estimated) and not name.nothing:
        return True
    low, high = series.bounds
    span = high - low + 1
    bare = series.name in ("", "class")  # as generated, where noise may thin a class out
    packed = count <= _SOME and span <= 1.5 * count and (count <= _FEW or series.recurs)
    numbered = 0 <= low <= 3 and span * (0.5 if bare else 0.9) <= count <= MAX_CLASSES
    if not (packed or numbered):
        return True
    sizes = np.unique(series.numbers[series.has_number], return_counts=True)[1]
    thins_out = sizes.min() == 1 and sizes.max() >= 5  # into single cases, as counts do
    return bool((thins_out and not bare) or sizes.max() >= 0.8 * series.filled)


def _are_alike(one: Series, other: Series) -> bool:
    if _is_categorical(one) or _is_categorical(other):
        return _is_categorical(one) and _is_categorical(other)
    lows, highs = zip(one.bounds, other.bounds, strict=True)
    overlapping = 3 * (min(highs) - max(lows)) >= max(highs) - min(lows)
    return one.whole == other.whole and overlapping and 2 * other.distinct >= one.distinct


def _describe(series: Series) -> str:
    if series.worded:
        examples = listed([shown(word, 15) for word in series.words[:3]])
        return f"{series.title}: {counted(series.distinct, 'word')} such as {examples}"
    low, high = map(exactly, series.bounds)
    return f"{series.title}: {counted(series.distinct, 'number')} from {low} to {high}"


def is_twin(series: Series, label: Series) -> bool:
    """Whether it is the class under other names."""
    return decides(series, label) and series.distinct == label.distinct


def decides(series: Series, label: Series) -> bool:
    """Whether each of its recurring values, or each stretch of its numbers, has one class."""
    rows = len(label)
    if rows < MANY_ROWS or label.distinct < 2 or not label.recurs:
        return False
    # Most columns fail on a few rows.
    if not _separates(series, label, spaced(rows, 200)):
        return False
    classes = _as_numbers(label, slice(None))[series.has_value & label.has_value]
    sizes = np.unique(classes, return_counts=True)[1]
    if len(classes) < max(0.9 * label.filled, MANY_ROWS) or sum(sizes >= _FEWEST_IN_CLASS) < 2:
        return False
    return _separates(series, label, slice(None))


def _separates(series: Series, label: Series, part: slice) -> bool:
    values, classes = _as_numbers(series, part), _as_numbers(label, part)
    known = ~np.isnan(values + classes)
    order = np.argsort(values[known])
    new_value, new_class = (np.diff(each[known][order]) != 0 for each in (values, classes))
    stretches = not series.words and new_class.sum() < label.distinct
    few = new_value.sum() < max(len(order) / 4, label.distinct)
    return bool(stretches or few) and not (new_class & ~new_value).any()


def _as_numbers(series: Series, part: slice) -> Floats:
    """Words stand far below the numbers."""
    numbers, codes = series.numbers[part].clip(-1e150, 1e150), series.codes[part]
    return np.where(codes < 0, numbers, -1e200 * (codes + 1)) if series.words else numbers
