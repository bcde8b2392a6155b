"""One distance opened into its terms, with every edge case marked where it happens."""

import math
from collections.abc import Iterator

import numpy as np
from rich.text import Text

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.metrics import Angle, Canberra, Metric
from tui_knn.knn.points import Points
from tui_knn.study.case import Case
from tui_knn.study.plan import caveat
from tui_knn.views.document import Block, Grid
from tui_knn.views.numbers import brief, cell, exact_form
from tui_knn.views.story import Story
from tui_knn.views.text import Part, clip, line

INLINE_TERMS = 16


def edges(case: Case, neighbours: Ints) -> dict[str, Bools]:
    """Where each special rule applies, (neighbours, attributes)."""
    metric, nominal = case.metric, case.fold.preparation.nominal
    theirs = case.plan.dataset.train.values[case.fold.rows[case.working.rows[neighbours]]]
    missing = np.isnan(theirs) | np.isnan(case.values)
    found = {"missing: the training median is used": missing & ~nominal}
    if isinstance(metric, Angle):
        # The last two axes of a prepared object are those kept for objects with no direction.
        x, y = (metric.prepare(each).numbers for each in (case.point, case.points_of(neighbours)))
        flat = (y[:, -2:] + x[:, -2:]).sum(axis=1) > 0
        cause = "all values equal: r is 0" if metric.centred else "all values 0: the distance is 1"
        found[cause] = flat[:, None] & (np.arange(len(nominal)) == np.argmin(nominal))
    else:
        found["missing: differs from everything"] = missing & nominal
    if isinstance(metric, Canberra):
        zeros = np.zeros_like(missing)
        zeros[:, ~nominal] = (case.point.numbers == 0) & (case.points_of(neighbours).numbers == 0)
        found["0/0 counts as 0"] = zeros
        found["opposite values: the term is ∞"] = np.isinf(case.terms(neighbours))
    return {note: where for note, where in found.items() if where.any()}


def edge_notes(case: Case, neighbours: Ints) -> list[str]:
    """For each neighbour, the special rules that its distance needed."""
    found = {note: where.sum(axis=1) for note, where in edges(case, neighbours).items()}
    return ["; ".join(note for note in found if found[note][at]) for at in range(len(neighbours))]


class Terms:
    def __init__(self, story: Story, at: int) -> None:
        self.story, self.case, self.at = story, story.case, at
        self.attributes = self.case.plan.dataset.attributes
        self.nominal = self.case.fold.preparation.nominal
        self.raw = self.case.values, self.case.values_of(at)
        points = self.case.point, self.case.points_of(np.array([at]))
        self.used = [self._spread_out(*pair) for pair in zip(self.raw, points, strict=True)]
        self.terms = self.case.terms(np.array([at]))[0]
        self.subject = f"d({story.name}, {clip(self.case.name_of(at))})"

    def formula(self, width: int) -> Text:
        """The fullest working that fits."""
        metric, result = self.case.metric, self.story.form(self.at) or self.story.distance(self.at)
        workings = []
        if isinstance(metric, Angle):
            cosine = brief(self._cosine(), 6)
            workings = [
                f"1 − |r| = 1 − |{cosine}|"
                if metric.centred
                else f"1 − cos = 1 − {_signed(cosine)}"
            ]
        elif len(self.terms) <= INLINE_TERMS:
            every = range(len(self.terms))
            workings = [self._combined(map(spell, every)) for spell in (self._written, self._term)]
        options = [
            line(f"{self.subject} = {each} = {result}") for each in (*workings, metric.formula)
        ]
        fitting = (option for option in options if option.cell_len <= width)
        return next(fitting, line(f"{self.subject} = {result}"))

    def blocks(self) -> Iterator[Block]:
        metric, value = self.case.metric, self.story.value(self.at)
        if isinstance(metric, Angle):
            yield from self._angle_blocks(metric, value)
            return
        with np.errstate(over="ignore"):
            total = _short(float(metric.combine.reduce(self.terms)), metric)
        yield line(f"{self.subject} = {metric.formula} = ", (value, "bold"))
        rows = [[self._written(at), self._term(at)] for at in range(len(self.terms))]
        footer = ["largest" if metric.combine is np.maximum else "sum", total]
        yield self._grid(["working", "term"], rows, footer)

    def _angle_blocks(self, metric: Angle, value: str) -> Iterator[Block]:
        x, y = self._vectors()
        sums = [brief(float(each), 6) for each in (x @ y, x @ x, y @ y)]
        name, cosine = "r" if metric.centred else "cos", brief(self._cosine(), 6)
        yield line(f"{self.subject} = {metric.formula} = ", (value, "bold"))
        if self._cosine() or (x.any() and y.any()):
            yield line(f"{name} = Σuv / √(Σu²·Σv²) = {sums[0]} / √({sums[1]}·{sums[2]}) = {cosine}")
        if note := caveat(metric, self.case.plan.dataset):
            yield line(note)
        numeric = iter(zip(x, y, x * y, strict=True))
        rows = [
            [""] * 3 if is_nominal else [*map(brief, next(numeric))] for is_nominal in self.nominal
        ]
        titles = ["u = x − mean", "v = y − mean"] if metric.centred else ["u", "v"]
        yield self._grid([*titles, "uv"], rows, ["", "sum", sums[0]])

    def _grid(self, titles: list[str], rows: list[list[str]], footer: list[str]) -> Grid:
        found = edges(self.case, np.array([self.at]))
        plain = "nominal: left out" if isinstance(self.case.metric, Angle) else "nominal"

        def cells(at: int) -> list[Part]:
            notes = [note for note, where in found.items() if where[0, at]]
            note = "; ".join(notes) or plain * bool(self.nominal[at])
            values = self._value(0, at), self._value(1, at)
            return [clip(self.attributes[at].name, 30), *values, *rows[at], (note, "dim")]

        header = ["attribute", self.story.name, clip(self.case.name_of(self.at)), *titles, ""]
        align = "<" + ">" * (len(header) - 2) + "<"
        return Grid(header, map(cells, range(len(rows))), align, ["", "", "", *footer, ""])

    def _spread_out(self, raw: Floats, point: Points) -> Floats:
        used = raw.copy()
        used[~self.nominal] = point.numbers[0]
        return used

    def _vectors(self) -> tuple[Floats, Floats]:
        x, y = (each[~self.nominal] for each in self.used)
        centred = isinstance(self.case.metric, Angle) and self.case.metric.centred
        return (x - x.mean(), y - y.mean()) if centred else (x, y)

    def _cosine(self) -> float:
        """Taken from the distance, so that the two cannot disagree."""
        x, y = self._vectors()
        cosine = round(1 - float(self.case.working.distances.middle[self.at]), 14)
        return math.copysign(cosine, x @ y) + 0.0

    def _used(self, side: int, at: int) -> str:
        """The value that enters the distance."""
        raw, used = self.raw[side][at], self.used[side][at]
        return cell(self.attributes[at], raw) if self.nominal[at] or raw == used else brief(used)

    def _value(self, side: int, at: int) -> str:
        """The value as typed, and then as filled in or scaled."""
        typed, used = cell(self.attributes[at], self.raw[side][at]), self._used(side, at)
        return typed if typed == used else f"{typed} → {used}"

    def _written(self, at: int) -> str:
        if self.nominal[at]:
            return "[differ]" if self.terms[at] else "[equal]"
        return self.case.metric.term_text.format(x=self._used(0, at), y=_signed(self._used(1, at)))

    def _term(self, at: int) -> str:
        return _short(float(self.terms[at]), self.case.metric)

    def _combined(self, terms: Iterator[str]) -> str:
        metric = self.case.metric
        return metric.total_text.format(
            (", " if metric.combine is np.maximum else " + ").join(terms)
        )


def _short(number: float, metric: Metric) -> str:
    """A term or a total, which is not to be written as a root."""
    form = exact_form(number * (1 - 1e-14), number * (1 + 1e-14), metric)
    return form if form and "√" not in form else brief(number)


def _signed(number: str) -> str:
    return f"({number})" if number.startswith("-") else number
