"""One object under one metric: everything that its trace can show."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.data.cells import is_missing, parse_number, spell_number, word_key
from tui_knn.data.dataset import NO_CLASS, Attribute
from tui_knn.data.limits import LARGEST
from tui_knn.errors import InputError
from tui_knn.knn.bayes import Reading, bayes_reading
from tui_knn.knn.metrics import Angle, Canberra, Hamming, Metric
from tui_knn.knn.points import Points
from tui_knn.knn.search.index import Index
from tui_knn.knn.working import Working, work_out
from tui_knn.progress import Progress, silent
from tui_knn.study.plan import Plan
from tui_knn.study.study import Fold, Study

Values = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Case:
    plan: Plan
    metric: Metric
    number: int  # the test object, or the one whose fold a what-if borrows
    is_what_if: bool
    values: Floats  # as read
    point: Points  # filled and scaled
    fold: Fold
    index: Index
    working: Working

    @property
    def name(self) -> str:
        return "x?" if self.is_what_if else self.plan.experiment.test_name(self.number)

    @property
    def truth(self) -> int:
        return NO_CLASS if self.is_what_if else int(self.plan.experiment.truth[self.number])

    @property
    def line(self) -> int | None:
        return None if self.is_what_if else int(self.plan.experiment.lines[self.number])

    @property
    def sizes(self) -> Ints:
        """Each class's training objects."""
        experiment = self.plan.experiment
        sizes = experiment.sizes[experiment.fold_of[self.number]].copy()
        sizes[experiment.truth[self.number]] -= experiment.leave_one_out
        return sizes

    def row_of(self, neighbour: int) -> int:
        """A listed neighbour's position in the training system."""
        return int(self.fold.rows[self.working.rows[neighbour]])

    def name_of(self, neighbour: int) -> str:
        return self.plan.experiment.train_name(self.row_of(neighbour))

    def line_of(self, neighbour: int) -> int:
        return int(self.plan.dataset.train.lines[self.row_of(neighbour)])

    def values_of(self, neighbour: int) -> Floats:
        return self.plan.dataset.train.values[self.row_of(neighbour)]

    def points_of(self, neighbours: Ints) -> Points:
        return self.fold.preparation.train[self.working.rows[neighbours]]

    def terms(self, neighbours: Ints) -> Floats:
        """Each attribute's term, (neighbours, attributes)."""
        metric, nominal = self.metric, self.fold.preparation.nominal
        x, y = self.point, self.points_of(neighbours)
        terms = np.zeros((len(neighbours), len(nominal)))
        if isinstance(metric, Angle):
            ours, theirs = metric.prepare(x).numbers, metric.prepare(y).numbers
            sign = np.where(metric.mirrored & (theirs @ ours.T < 0), -1, 1)
            terms[:, ~nominal] = metric.term(ours, sign * theirs)[:, : x.numbers.shape[1]]
            return terms
        term = np.not_equal if isinstance(metric, Hamming) else metric.term
        with np.errstate(divide="ignore", over="ignore"):
            terms[:, ~nominal], terms[:, nominal] = term(x.numbers, y.numbers), x.codes != y.codes
        if isinstance(metric, Canberra):  # whether a denominator is 0 is for the bounds to say
            low, _ = metric.term_bounds(x.numbers, y.numbers, x.doubt() + y.doubt())
            terms[:, ~nominal] = np.where(np.isinf(low), np.inf, terms[:, ~nominal])
        return terms

    def bayes(self) -> Reading | None:
        if self.plan.vote.rule.name != "majority":
            return None
        dimensions = None if self.point.codes.size else self.point.width
        return bayes_reading(self.working, self.sizes, self.metric, dimensions)


def examine(
    study: Study,
    plan: Plan,
    metric: Metric,
    number: int,
    what_if: Values | None = None,
    progress: Progress = silent,
) -> Case:
    """Work out a test object, or other values in its place."""
    experiment = plan.experiment
    in_fold = int(experiment.fold_of[number])
    fold = study.fold(experiment, plan.settings.scale, in_fold)
    search = study.search(plan, metric, in_fold, plan.vote, progress)
    at = np.searchsorted(fold.objects, [number])
    if what_if is None:
        values, point, query = experiment.values(number), fold.test[at], search.queries[at]
    else:
        values = np.array(what_if)
        point = fold.preparation.apply(values[None])
        query = search.index.queries(point, at if experiment.leave_one_out else None)
    working = work_out(search.index, query, plan.vote)
    is_what_if = what_if is not None
    return Case(plan, metric, number, is_what_if, values, point, fold, search.index, working)


def typed_value(attribute: Attribute, text: str) -> float:
    """What a typed cell stands for."""
    if is_missing(text):
        return np.nan
    if attribute.levels is None:
        number = parse_number(text)
        if number is None or abs(number) > LARGEST:
            raise InputError(f"{attribute.name} takes a number, or ? for a missing one.")
        return number
    keys = [word_key(level) for level in attribute.levels]
    if word_key(text) not in keys:
        raise InputError(f"{attribute.name} is one of {', '.join(attribute.levels[:8])}, or ?.")
    return keys.index(word_key(text))


def typed_values(attributes: Sequence[Attribute], text: str) -> Values:
    """A whole object, typed as `cells_of` splits it."""
    cells = cells_of(text)
    if len(cells) != len(attributes):
        raise InputError(
            f"The what-if has {len(cells)} values, but objects have {len(attributes)} attributes. "
            "Give one value for each, with spaces between."
        )
    return tuple(map(typed_value, attributes, cells))


def spelled_values(attributes: Sequence[Attribute], values: Values) -> str:
    """What `typed_values` reads back."""
    cells = list(map(spelled_value, attributes, values))
    return (";" if any(" " in cell or "," in cell for cell in cells) else " ").join(cells)


def spelled_value(attribute: Attribute, value: float) -> str:
    if np.isnan(value):
        return "?"
    return spell_number(value) if attribute.levels is None else attribute.levels[int(value)]


def cells_of(text: str) -> list[str]:
    """Values parted by semicolons, else by spaces, else by commas. 1,5 alone is one number."""
    text = text.strip().strip("()")
    if ";" in text:
        return text.removesuffix(";").split(";")
    if " " in text or parse_number(text) is not None:
        return [cell.removesuffix(",") for cell in text.split()]
    return text.split(",")
