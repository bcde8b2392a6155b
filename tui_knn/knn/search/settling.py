"""What rough totals settle, and what they leave to be measured exactly."""

from functools import partial
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries, unbounded
from tui_knn.knn.search.shortlist import Shortlist
from tui_knn.knn.ties import NOT_COVERED, Bounds
from tui_knn.knn.vote import Precision, Tally, Vote

SPARSE = 10  # classes for each hit, from which most scores would be empty


def unsure_scores(tally: Tally, precision: Precision) -> Bools:
    """The scores that must be measured exactly, (objects, classes)."""
    best, (low, high) = tally.best, tally.scores
    unsure = best & (best.sum(axis=-1, keepdims=True) > 1)
    if precision is not Precision.DECISIONS:
        unsure |= high >= low * (1 + 1e-4 if precision is Precision.SHARES else 1)
    return unsure.any(axis=0)


def rough_votes(
    index: Index, queries: Queries, found: Shortlist, vote: Vote, precision: Precision
) -> tuple[Tally, Bools]:
    """At least k of a shortlist vote, so a class can lose only the surplus, none of whom is
    worth more than the k-th. Returns the tally, and the objects for which it will do."""
    (k,), (owners, rows, totals, _), objects = vote.ks, found.hits, found.objects
    columns, sizes, listed = index.labels.take(rows), index.sizes_for(queries, objects), None
    if precision is Precision.DECISIONS and len(objects) * index.classes > SPARSE * len(rows):
        columns, listed = _only_voters(columns, owners, len(objects))
        sizes = np.take_along_axis(sizes, listed, axis=1)
    cells = columns * len(objects) + owners  # by column, since NumPy is slow along short rows

    def added(amounts: Any) -> Any:
        size = len(objects) * sizes.shape[1]
        return np.bincount(cells, amounts, size).reshape(-1, len(objects)).T.astype(float)

    heads, all_vote = added(found.copies), queries.lossless and vote.all_level_vote
    surplus = (heads.sum(axis=1, keepdims=True) - k) * (not all_vote)
    heads[heads == 0] = np.nan
    scores, loss = Bounds(heads, heads), surplus
    with unbounded():
        if not vote.rule.counts_heads:
            distances = partial(index.rough.distances, queries)
            worth = vote.rule.worth(distances(totals, objects.take(owners)))
            scores = Bounds(*(added(side * found.copies) for side in worth)).widened(heads + 2)
            kth = vote.rule.worth(distances(found.smallest[:, k - 1 : k], objects[:, None]))
            loss = np.where(surplus > 0, surplus * kth.high, 0)
        scores = Bounds(np.fmax(scores.low - loss, 0 * heads), scores.high)
    tally = vote.tally(objects, scores.at(np.newaxis), sizes)
    if listed is not None:
        winners = listed[np.arange(len(objects)), tally.decisions]
        np.copyto(tally.decisions, winners, where=tally.decisions != NOT_COVERED)
    sure = np.count_nonzero(heads > 0, axis=1) == 1
    sure |= ~unsure_scores(tally, precision).any(axis=1) & (precision is not Precision.ROUGH)
    if vote.rule.counts_heads:
        sure |= surplus[:, 0] == 0
    return tally, sure


def _only_voters(labels: Ints, owners: Ints, objects: int) -> tuple[Ints, Ints]:
    """Each hit's column, and each object's classes by column: those with a hit, in order."""
    classes = labels.max() + 1
    pairs, which = np.unique(owners * classes + labels, return_inverse=True)
    whose, label = np.divmod(pairs, classes)
    columns = np.arange(len(pairs)) - whose.searchsorted(whose)
    listed = np.zeros((objects, columns.max() + 1), np.intp)
    listed[whose, columns] = label
    return columns.take(which), listed
