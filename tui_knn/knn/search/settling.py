"""What rough totals settle, and what they leave to be measured exactly."""

from functools import partial
from typing import Any

import numpy as np

from tui_knn.arrays import Bools
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries, unbounded
from tui_knn.knn.search.shortlist import Shortlist
from tui_knn.knn.ties import Bounds
from tui_knn.knn.vote import Precision, Tally, Vote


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
    # Class by class in memory, since NumPy is slow along short rows.
    cells = index.labels.take(rows) * len(objects) + owners

    def added(amounts: Any) -> Any:
        size = len(objects) * index.classes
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
    tally = vote.tally(objects, scores.at(np.newaxis), index.sizes_for(queries, objects))
    sure = np.count_nonzero(heads > 0, axis=1) == 1
    sure |= ~unsure_scores(tally, precision).any(axis=1) & (precision is not Precision.ROUGH)
    if vote.rule.counts_heads:
        sure |= surplus[:, 0] == 0
    return tally, sure
