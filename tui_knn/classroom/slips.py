"""What students' programs get wrong. Each slip is the method with one stage changed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.classroom.program import Pairs, Program, Task
from tui_knn.knn.points import Points
from tui_knn.knn.rules import RULES
from tui_knn.knn.scores import Figures
from tui_knn.knn.ties import NOT_COVERED, TIES, Bounds, TiePolicy, contenders
from tui_knn.knn.vote import Tally, Vote


class Slip(NamedTuple):
    """One that can be made in several ways has an entry for each."""

    name: str
    words: str  # these follow "the answers of Euclidean"
    program: Program


def slips_of(task: Task) -> list[Slip]:
    """Those that can be made under the task's method."""
    return [*_in_measuring(task), *_in_deciding(task), *_in_counting(task)]


def names_of(slips: Iterable[Slip]) -> list[str]:
    return list(dict.fromkeys(slip.name for slip in slips))


def slip_sentence(title: str, slips: Iterable[Slip], subject: str = "These are the answers") -> str:
    """These are the answers of Euclidean without the square root (no-root)."""
    ways = dict.fromkeys(f"{slip.words} ({slip.name})" for slip in slips)
    return f"{subject} of {title} {', or '.join(ways)}."


def _in_measuring(task: Task) -> Iterator[Slip]:
    metric = task.run.name
    if metric == "euclidean":
        yield Slip("no-root", "without the square root", Program(distances=_raised(2)))
    if metric in ("manhattan", "canberra", "canberra-abs"):
        yield Slip("extra-root", "with a square root on top", Program(distances=_raised(0.5)))
    if metric == "pearson":
        yield Slip("signed-pearson", "with 1 − r as the distance", Program(pairs=_signed))
        yield Slip("similarity", "with |r| as the distance", Program(distances=_from_one))
    if not np.isnan(task.class_numbers[np.r_[task.truth, task.labels]]).any():
        yield Slip("class-in-distance", "with the class in the distance", Program(_with_class))


def _in_deciding(task: Task) -> Iterator[Slip]:
    vote = task.run.definite.vote()
    for k in filter(None, (vote.ks[0] - 1, vote.ks[0] + 1)):
        yield Slip("wrong-k", f"with k = {k}", Program(vote=partial(_with_k, k)))
    if vote.ties.merit is None:
        yield Slip("tie-broken", "with a tie given to the first class", Program(decide=_first))
    yield Slip("tie-broken", "with a tie given to the last class", Program(decide=_last))
    if not vote.rule.per_class:
        return

    def by(best: Callable[[Tally], Bools], ties: TiePolicy = vote.ties) -> Program:
        sizes = task.run.experiment.class_sizes
        return Program(decide=lambda tally: ties.winners(best(tally), sizes))

    yield Slip("largest-sum", "with the largest sum winning", by(_largest))
    yield Slip("two-classes", "with only the first two classes seen", by(_of_first_two))
    yield Slip("losers-tie", "with a tie of any two classes not covered", Program(decide=_any_tie))
    stale = partial(Slip, "stale-minimum", "with each class compared only with the first")
    for best in _stale_and_equals, _stale_or_tied, _stale_and_first, _stale_as_it_goes:
        yield stale(by(best))
    if task.classes > 2:  # with two, this is just a tie given to the first
        yield stale(by(_stale))
    for ties in vote.ties, replace(vote.ties, all_level_vote=False), TIES["first"]:
        program = Program(vote=partial(_by_majority, ties))
        yield Slip("majority", "with a vote among the k nearest of all classes", program)


def _in_counting(task: Task) -> Iterator[Slip]:
    yield Slip("transposed", "with rows and columns swapped", Program(cells=lambda a, b: (b, a)))
    for where, column in ("first", 0), ("last", task.classes - 1), ("true", None):
        words = f"with objects that are not covered put under the {where} class"
        yield Slip("uncovered-counted", words, Program(cells=partial(_all_counted, column)))
    for figures, program in (
        ("accuracy", Program(accuracy=_by_column)),
        ("coverage", Program(coverage=_by_column)),
        ("accuracy and coverage", Program(accuracy=_by_column, coverage=_by_column)),
    ):
        yield Slip("by-assigned", f"with a class's {figures} taken from its column", program)


def _raised(power: float) -> Callable[[Bounds], Bounds]:
    return lambda distances: Bounds(distances.low**power, distances.high**power).widened(1)


def _from_one(distances: Bounds) -> Bounds:
    return Bounds(np.maximum(1 - distances.high, 0), np.maximum(1 - distances.low, 0)).widened(1)


def _signed(pairs: Pairs) -> Pairs:
    return pairs._replace(metric=replace(pairs.metric, mirrored=False))


def _with_class(pairs: Pairs) -> Pairs:
    def widened(points: Points, classes: Floats) -> Points:
        weights = None if points.weights is None else np.insert(points.weights, points.numeric, 1)
        return replace(
            points, numbers=np.c_[points.numbers, classes], floor=np.r_[points.floor, 0],
            ratio=np.r_[points.ratio, 0], weights=weights,
            attributes=np.insert(points.attributes, points.numeric, -1),
        )  # fmt: skip

    return pairs._replace(x=widened(pairs.x, pairs.x_classes), y=widened(pairs.y, pairs.y_classes))


def _with_k(k: int, vote: Vote) -> Vote:
    return replace(vote, ks=(k,))


def _by_majority(ties: TiePolicy, vote: Vote) -> Vote:
    return replace(vote, rule=RULES["majority"], ties=ties)


def _first(tally: Tally) -> Ints:
    return tally.best.argmax(axis=-1)


def _last(tally: Tally) -> Ints:
    return tally.best.cumsum(axis=-1).argmax(axis=-1)


def _any_tie(tally: Tally) -> Ints:
    tied = tally.scores.possibly_smaller() > tally.scores.surely_smaller()
    return np.where(tied.any(axis=-1), NOT_COVERED, tally.decisions)


def _largest(tally: Tally) -> Bools:
    return contenders(tally.scores, smallest_wins=False)


def _of_first_two(tally: Tally) -> Bools:
    seen = np.cumsum(~np.isnan(tally.scores.low), axis=-1) <= 2
    return contenders(Bounds(*np.where(seen, tally.scores, np.nan)), smallest_wins=True)


def _stale(tally: Tally) -> Bools:
    """The last class that beats the first, or else the first. Programs differ on ties from here."""
    beats = tally.scores.high < tally.scores.low[..., :1]
    return beats.cumsum(axis=-1).argmax(axis=-1, keepdims=True) == np.arange(beats.shape[-1])


def _stale_and_equals(tally: Tally) -> Bools:
    return tally.scores.overlaps(tally.scores.at(_stale(tally)).at(np.s_[:, None]))


def _stale_and_first(tally: Tally) -> Bools:
    level = tally.scores.overlaps(tally.scores.at(np.s_[..., :1]))
    return np.where(level.sum(axis=-1, keepdims=True) > 1, level, _stale(tally))


def _stale_as_it_goes(tally: Tally) -> Bools:
    """A tie with the first is noted, and forgotten if a later class beats the first."""
    stale, level = _stale(tally), tally.scores.overlaps(tally.scores.at(np.s_[..., :1]))
    return stale | (level & (stale.cumsum(axis=-1) > 0))


def _stale_or_tied(tally: Tally) -> Bools:
    return np.where(tally.best.sum(axis=-1, keepdims=True) > 1, tally.best, _stale(tally))


def _all_counted(column: int | None, truth: Ints, decisions: Ints) -> tuple[Ints, Ints]:
    return truth, np.where(decisions < 0, truth if column is None else column, decisions)


def _by_column(figures: Figures) -> Figures:
    return figures._replace(covered=figures.assigned)
