"""Which column is the class, and which others give it away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats, spaced
from tui_knn.data.cells import spell_number
from tui_knn.data.infer import CLEAR_LEAD, MANY_ROWS, Evidence, Says, says, weigh
from tui_knn.data.limits import MAX_CLASSES
from tui_knn.data.options import Role
from tui_knn.data.table import Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, listed, shown

DECLARED = "declared by the file"

_FEW = 30  # different numbers that may plainly be classes
_MOST_OFFERED = 9
_LAST = 7  # the weight of the convention
_DEPOSED = 9  # the lead that another column needs over the last


class UnclearClass(InputError):
    """The user must say which column is the class."""

    def __init__(self, name: str, cause: str, offered: Sequence[Series]) -> None:
        self.candidates = tuple((series.number, _describe(series)) for series in offered)
        choices = "; ".join(description for _, description in self.candidates)
        super().__init__(
            f"{name}: it is unclear which column is the class, as {cause} ({choices}).",
            Advice("To take the first of these", "label", offered[0].number),
        )


class Verdict(NamedTuple):
    label: Series
    reason: str
    note: str = ""


def find_class(table: Table, columns: Sequence[Series]) -> Verdict:
    """The class among `columns`, which are those not left out."""
    declared = [series for series in columns if series.declared.role is Role.CLASS]
    if len(declared) > 1:
        cause = "multi-label data has several for each object"
        raise UnclearClass(table.name, cause, declared[:_MOST_OFFERED])
    *others, last = columns
    named = declared or [series for series in columns if says(series.name) & Says.CLASS]
    if named:  # no values outweigh a name
        evidence = {series: weigh((_LAST, "is last", series is last)) for series in named}
    else:
        evidence = {last: _as_last(last, others, table.named), **_rivals(table, columns)}

    best, *rest = sorted(evidence, key=lambda s: (-evidence[s].score, -len(s.words)))
    rest = [series for series in rest if not (table.named and is_twin(series, best))]
    lead = {series: evidence[best].score - evidence[series].score for series in rest}
    if unfit := _unfit(best, columns, bool(named)):
        plain = [s for s in columns if s is not best and _is_plain(s)]
        plain.sort(key=lambda series: not says(series.name) & Says.OUTCOME)
        anything = [best, *(s for s in columns if s is not best and s.filled)]
        offered = [*plain[:_MOST_OFFERED], best] if plain else anything[: _MOST_OFFERED + 1]
        raise UnclearClass(table.name, unfit, offered)
    if any(by < CLEAR_LEAD for by in lead.values()) or lead.get(last, _DEPOSED) < _DEPOSED:
        close = [s for s in (best, *rest) if s is not last and lead.get(s, 0) <= CLEAR_LEAD]
        if named:
            raise UnclearClass(table.name, "several are named like one", close)
        cause = f"the last {evidence[last].objection or 'is no likelier than another'}"
        raise UnclearClass(table.name, cause, [*close[:_MOST_OFFERED], last])

    if named:
        return Verdict(best, DECLARED if declared else "named like a class")
    if best is not last:
        cause = evidence[last].objection or "is the same under other names"
        note = f"{best.title} is read as the class, since the last column {cause}."
        return Verdict(best, "class-like values", note)
    alone = evidence[last].score <= _LAST + _as_values(last).score  # only its place speaks for it
    alone = alone and (table.named or len(table.lines) >= MANY_ROWS)
    peers = [s.title for s in rest if alone and _as_values(s).score >= _as_values(last).score]
    note = f"{last.title} is read as the class, since it is last; {listed(peers, 5)} could be too."
    return Verdict(last, "last column", note if peers else "")


def _as_values(series: Series) -> Evidence:
    return weigh(
        (2, "a few values that recur", _is_plain(series)),
        (1, "words, or yes and no", _is_categorical(series) or series.distinct == 2),
    )


def _as_last(last: Series, others: Sequence[Series], named: bool) -> Evidence:
    name, rows = says(last.name), len(last.numbers)
    hinted = name & Says.OUTCOME
    neighbours = others[1:][-2:]
    alike = not hinted and neighbours and all(_are_alike(each, last) for each in neighbours)
    in_order = last.numbers[0] in (0, 1) and last.distinct > 1 and _rises_by_one(last)
    return weigh(
        (_LAST, "is last", True),
        (_as_values(last).score, "has values like classes", True),
        (2, "is named like an outcome", hinted),
        (2, "has the only words", _is_categorical(last) and not any(map(_is_categorical, others))),
        (6, "numbers the classes in order", not named and in_order),
        (-4, "looks like the columns beside it", alike),
        (-6, "has gaps", last.filled < rows and not hinted),
        (-6, "has only one value", last.distinct == 1 and rows >= MANY_ROWS and not hinted),
        (-20, "holds measurements", not _is_likely(last)),
        (-21, "is named like free text", name & Says.REMARKS),
        (-21, "is mostly empty", _is_margin(last) and not name & Says.REMARKS),
    )


def _rises_by_one(series: Series) -> bool:
    return bool(np.isin(np.diff(series.numbers.clip(-1, MAX_CLASSES)), (0, 1)).all())


def _rivals(table: Table, columns: Sequence[Series]) -> dict[Series, Evidence]:
    """The other columns that could be the class. To replace the last takes more than values."""
    *others, last = columns
    margin = _is_margin(last)
    vacant = margin or not _is_likely(last)
    rivals = {}
    for place, series in enumerate(table.each(others)):
        if _is_plain(series):
            # Among other columns, y or d is just a letter.
            hinted = says(series.name) & Says.OUTCOME and (place == 0 or len(series.name) > 1)
            leads = place == 0 and _is_categorical(series) and not (vacant or hinted)
            rivals[series] = weigh(
                (_as_values(series).score, "has values like classes", True),
                (3, "is named like an outcome", hinted),
                (2, "has the only words", leads and sum(map(_is_categorical, columns)) == 1),
                (3, "stands where a class may", margin or (vacant and place < 3)),
                (-6, "has gaps", series.filled < len(series.numbers) and not vacant),
            )
    return {s: each for s, each in rivals.items() if each.score >= (4 if vacant else 2)}


def _unfit(best: Series, columns: Sequence[Series], named: bool) -> str | None:
    """Why the likeliest column cannot be the class after all, if so."""
    which = "the one that the file names" if named else "the last"
    if not (_is_likely(best) or (best.whole and (best.distinct <= 20 or best.recurs))):
        return f"{which} holds measurements"
    unique = 0 < best.filled == best.distinct
    if named and unique and best is not columns[-1] and not best.declared.role:
        grouping = (s for s in columns if s.worded or says(s.name) & Says.OUTCOME)
        return f"{which} differs in every row" if any(map(_is_plain, grouping)) else None
    return None


def _is_margin(last: Series) -> bool:
    """Whether it seems to be kept for remarks."""
    name, sparse = says(last.name), 2 * last.filled < len(last.numbers)
    return bool(name & Says.REMARKS or (sparse and not name & Says.OUTCOME))


def _is_categorical(series: Series) -> bool:
    return series.worded or bool(series.declared.nominal)


def _is_plain(series: Series) -> bool:
    if _is_categorical(series):
        return 1 < series.distinct < series.filled
    if not series.whole or len(np.unique(series.numbers[:200])) > _FEW + 1:  # spares a sort
        return False
    return 1 < series.distinct <= _FEW and series.recurs


def _is_likely(series: Series) -> bool:
    if _is_categorical(series) or _is_plain(series) or (series.words and series.distinct <= _FEW):
        return True
    if not series.whole:
        return series.distinct <= 5 and 4 * series.distinct <= series.filled
    low, high = series.bounds
    numbered = low in (0, 1) and high - low + 1 == series.distinct <= MAX_CLASSES
    return numbered or series.distinct <= 3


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
    low, high = map(spell_number, series.bounds)
    return f"{series.title}: {counted(series.distinct, 'number')} from {low} to {high}"


_FEWEST_IN_CLASS = 3  # so that one outlier with a class of its own is not enough


def is_twin(series: Series, label: Series) -> bool:
    """Whether it is the class under other names."""
    return decides(series, label) and series.distinct == label.distinct


def decides(series: Series, label: Series) -> bool:
    """Whether each of its recurring values, or each stretch of its numbers, has one class."""
    rows = len(label.numbers)
    if rows < MANY_ROWS or label.distinct < 2 or not label.recurs:
        return False
    # Most columns fail on a few rows.
    parts = spaced(rows, 200), slice(None)
    return all(_separates(series, label, part, sure=part is parts[1]) for part in parts)


def _separates(series: Series, label: Series, part: slice, sure: bool) -> bool:
    values, classes = _as_numbers(series, part), _as_numbers(label, part)
    known = ~np.isnan(values + classes)
    if sure and np.count_nonzero(known) < max(0.9 * label.filled, MANY_ROWS):
        return False
    order = np.argsort(values[known])
    values, classes = values[known][order], classes[known][order]
    new_value, new_class = values[1:] != values[:-1], classes[1:] != classes[:-1]
    if (new_class & ~new_value).any():
        return False
    stretches = not series.words and np.count_nonzero(new_class) < label.distinct
    few = np.count_nonzero(new_value) < max(len(values) / 4, label.distinct)
    if not (stretches or few) or not sure:
        return bool(stretches or few)
    sizes = np.unique(classes, return_counts=True)[1]
    return bool(np.count_nonzero(sizes >= _FEWEST_IN_CLASS) > 1)


def _as_numbers(series: Series, part: slice) -> Floats:
    """Words stand far below the numbers."""
    numbers, codes = series.numbers[part].clip(-1e150, 1e150), series.codes[part]
    return np.where(codes < 0, numbers, -1e200 * (codes + 1))
