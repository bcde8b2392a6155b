"""Answers as a student gives them, and whether they are right. Text is parsed, never evaluated."""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.classroom.slips import Slips, Task, other_metrics
from tui_knn.data.cells import word_key
from tui_knn.knn.ties import NOT_COVERED, Bounds
from tui_knn.study.experiment import Experiment

LONGEST = 120  # characters of a number
ARITHMETIC = 3e-7  # what single precision may cost another program, relative to its results
COARSEST = 0.05  # the margin of a whole number among decimals, which has only dropped its zeros
MOST_SHEET_DISTANCES = 400
RATIO_NAMES = ("balanced", "TPR", "accuracy", "coverage", "score")
COUNT_NAMES = ("wrong", "correct", "uncovered", "covered", "assigned", "objects")
FIGURES = RATIO_NAMES + COUNT_NAMES  # where words name several, the first of these is meant
WORKING = "working", "neighbours", "classes"  # the kinds that may be any step on the way
TOTAL = -1  # in the place of a class

DASH = r"(?<![\w-])(?:[-–—−]{1,2}|\?+|x)(?![\w>-])"  # it may also be a bullet or a separator
UNCOVERED = (
    r"(?:not|un)[ _-]?(?:covered|classified|decided|assigned|known|caught)|no[ _]decision|none|"
    r"null|nan|n/?a|tied?|draw|abstain\w*|undefined|brak(?:[ _]decyzji)?|remis|"
    r"nie[ _]?(?:jest |zosta\w+ )?(?:s?chwy|uchwy|pokry|(?:s|za)?klasy|rozstrz|okre)\w*"
)
_NO_DECISION = re.compile(rf"{DASH}|{UNCOVERED}|-1(?:\.0)?|", re.I)
_NUMBER = re.compile(r"(?=[.,]?\d)\d*[.,]?(\d*)(?:e([-+]?\d{1,3}))?", re.A)
_ANY = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,3})?"
_TERM = re.compile(rf"([-+]?)(?=[\d.,√])({_ANY})?\*?(?:√({_ANY}|\([^()]*\)))?(?:/({_ANY}))?", re.A)
_SIGNS = str.maketrans("−–×·", "--**")


class Number(NamedTuple):
    value: float = math.nan  # if it was left open
    margin: float = 0  # half a unit of its last decimal; a whole number is exact

    @property
    def as_percent(self) -> Number:
        return Number(self.value / 100, (self.margin or 0.5) / 100)


def agrees(value: Any, margin: Any, right: Bounds) -> Any:
    """Which numbers are right to the digits given, if all are rounded or all are cut short."""
    size = np.nan_to_num(np.abs(value), posinf=0)
    room = np.maximum(margin, ARITHMETIC * np.maximum(size, np.median(size)) + 1e-13)
    rounded = right.overlaps(Bounds(value - room * (1 + 1e-9), value + room * (1 + 1e-9)))
    cut = right.overlaps(Bounds(value, value + 2 * margin * (1 - 1e-9))) & (margin < 0.5)
    return cut if np.sum(cut) > np.sum(rounded) else rounded


def typed_number(text: str) -> Number | None:
    """1.73, 1,73, √3, sqrt(3), 17/21, or a sum of such: 2√2 + 1. Anything else gives None."""
    if len(text) > LONGEST:
        return None
    text = re.sub(r"(?<!\d) +| +(?!\d)", "", text.lower().translate(_SIGNS).replace("sqrt", "√"))
    if text in ("inf", "infinity", "∞"):
        return Number(math.inf, 0)
    if plain := _NUMBER.fullmatch(text):
        margin = float(f"0.5e{int(plain[2] or 0) - len(plain[1])}") if any(plain.groups()) else 0
        return Number(float(text.replace(",", ".")), margin) if margin < 1e300 else None
    value = margin = 0.0
    for term in map(_TERM.fullmatch, re.split(r"(?<=[^e])(?=[-+])(?![^(]*\))", text)):
        if not term:
            return None
        factor, square, divisor = (typed_number((x or "1").strip("()")) for x in term.groups()[1:])
        if not (factor and square and divisor) or square.value < 0 or divisor.value == 0:
            return None
        size = factor.value * math.sqrt(square.value) / divisor.value
        value += -size if term[1] == "-" else size
        margin += abs(sum(factor) * math.sqrt(sum(square)) / divisor.value - size)
        margin += size * divisor.margin / divisor.value
    return Number(value, margin) if math.isfinite(value + margin) else None


class ClassNames:
    def __init__(self, classes: Sequence[str]) -> None:
        keys = [word_key(name) for name in classes]
        folded = [key.casefold() for key in keys]
        self._labels = {key: at for at, key in enumerate(folded) if folded.count(key) == 1}
        self._labels |= {key: at for at, key in enumerate(keys)}

    def decision(self, text: str) -> int | None:
        """A class, NOT_COVERED, or None if the text is neither."""
        text = text[:1000].strip()
        for key in word_key(text), word_key(text.removesuffix(".")):  # it may end a sentence
            label = self._labels.get(key, self._labels.get(key.casefold()))
            if label is not None:
                return label
        return NOT_COVERED if _NO_DECISION.fullmatch(text) else None


class Answers(NamedTuple):
    """Numbers of one kind, each with its place in the method's table of that kind."""

    kind: str
    places: Ints
    values: Floats
    margins: Floats
    sure: Bools  # those that can mean nothing else, so that a wrong one is a fault

    @classmethod
    def of(cls, kind: str, places: object, numbers: object, sure: object = False) -> Answers:
        """`numbers` has a value and a margin for each place."""
        values, margins = np.array(numbers, float).reshape(-1, 2).T
        is_whole = (margins == 0) & (values == values.round())
        margins = np.where(is_whole, min(margins.max(), COARSEST), margins)
        if "distances" in kind and is_whole.all():
            margins += 0.5
        return cls(kind, np.ravel(np.array(places)), values, margins, np.full(len(values), sure))

    @classmethod
    def exact(cls, kind: str, places: object, values: object, sure: object = False) -> Answers:
        flat = np.ravel(np.array(values))
        return cls.of(kind, places, np.c_[flat, np.zeros(len(flat))], sure)

    def wrong(self, task: Task, slips: Slips) -> Bools:
        """Those that a program with these slips would not give."""
        solved = task.under(slips)
        if len(solved.objects) != len(task.objects) and self.kind not in ("matrix", "figures"):
            return np.ones(len(self.values), bool)
        if self.kind in WORKING:
            return min(map(self._differ, _working(solved, self)), key=np.sum)
        return self._differ(self.right(solved, slips))

    def fits(self, task: Task, slips: Slips) -> bool:
        """Whether such a program gives all those that are sure."""
        return not (self.wrong(task, slips) & self.sure).any()

    def right(self, task: Task, slips: Slips) -> Bounds:
        """What belongs at the places. NaN is 0/0, or else something that is not asked."""
        if "distances" in self.kind:
            table = task.distances(slips)
            if self.kind == "sorted distances":
                table = table.smallest(len(task.labels))
            return Bounds(*(side.take(self.places) for side in table))
        decisions = task.decisions(slips)
        match self.kind:
            case "decisions":
                exact = decisions
            case "marks":
                exact = np.where(decisions < 0, np.nan, decisions == task.truth)
            case "matrix":
                exact = task.scores(slips).matrix
            case "figures":
                figures = task.figures(slips)
                exact = np.array([figures[name] for name in FIGURES])
            case _:  # whether no metric does better
                runs = [task.run, *(task.run.but(metric=name) for name in other_metrics(task.run))]
                correct = np.array([run.result().scores.total.correct for run in runs])
                exact = correct == correct.max()
        values = exact.take(self.places).astype(float)
        return Bounds(values, values)

    def _differ(self, right: Bounds) -> Bools:
        is_open = np.isnan(right.low)
        if self.kind in WORKING:
            is_open[:] = False
        elif self.kind == "figures":  # RSES prints 0/0 as 0
            is_open &= ~(self.values > 0)
        return ~(agrees(self.values, self.margins, right) | is_open)


def figure_place(figure: str, label: int, classes: int) -> int:
    return FIGURES.index(figure) * (classes + 1) + label % (classes + 1)


def _working(task: Task, answers: Answers) -> list[Bounds]:
    """What a column of working may be: a sum, a near distance, or a near object or its class."""
    objects, (k,) = answers.places, task.vote(()).ks
    distances, decisions = task.distances(()).middle[objects], task.decisions(())[objects]
    groups = [distances, *(distances[:, task.labels == c] for c in range(task.classes))]
    near = [column for group in groups for column in np.sort(group).T[: 2 * k + 1]]
    sums = np.nan_to_num(task.tally(()).scores.middle[0, objects])
    steps = [*near, *sums.T, *np.sort(sums).T, decisions == task.truth[objects]]
    if answers.kind == "classes":
        steps = [decisions, *task.labels[distances.argsort(kind="stable").T[: 2 * k + 1]]]
    if answers.kind == "neighbours":  # counted from 0 or 1; of equally near ones, any will do
        names = np.arange(len(task.labels))
        named = [names + first == answers.values[:, None] for first in (0, 1)]
        level = [np.isclose(distances, column[:, None], 1e-9) for column in near]
        steps = [np.where((a & b).any(axis=1), answers.values, -1) for a in level for b in named]
    slack = (k - 1) * answers.margins  # a sum may come from rounded distances
    return [Bounds(step - slack, step + slack) for step in steps]


def read_entry(kind: str, text: str, classes: Sequence[str]) -> Number | None:
    """An answer on the sheet, if the text is one."""
    label, number = ClassNames(classes).decision(text), typed_number(text.strip("% "))
    if not text or kind == "decisions":
        return Number(label, 0) if text and label is not None else None
    if kind == "figures" and (label == NOT_COVERED or text == "0/0"):
        return Number()
    is_percent = "%" in text or (kind == "figures" and number and number.value > 2)
    return number.as_percent if number and is_percent else number


def sheet_labels(experiment: Experiment) -> dict[str, tuple[str, int]]:
    """What the answer sheet asks for under each metric, with each answer's kind and place."""
    tested, trained = range(1, len(experiment) + 1), range(1, len(experiment.train_rows) + 1)
    classes = [" ".join(name.split()) for name in experiment.dataset.classes]
    asked = {}
    if len(tested) * len(trained) <= MOST_SHEET_DISTANCES:
        asked["distances"] = [f"distance from x{x} to y{y}" for x, y in product(tested, trained)]
    asked["decisions"] = [f"decision for x{x}" for x in tested]
    asked["matrix"] = [f"objects of class {a} given {b}" for a, b in product(classes, classes)]
    labels = {text: (kind, at) for kind, texts in asked.items() for at, text in enumerate(texts)}
    for (at, name), figure in product(enumerate(classes), ["accuracy", "coverage", "TPR"]):
        labels[f"{figure} of class {name}"] = "figures", figure_place(figure, at, len(classes))
    for figure in "accuracy", "coverage":
        labels[f"total {figure}"] = "figures", figure_place(figure, TOTAL, len(classes))
    return labels
