"""One object's working: its neighbours, their votes and the decision."""

from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Vote

LIST_ALL_UP_TO = 100  # training objects
RUNNERS_UP = 10


@dataclass(frozen=True, eq=False)
class Working:
    """The first five fields have an entry for each listed neighbour, nearest first."""

    rows: Ints
    labels: Ints
    copies: Ints
    votes: Ints
    distances: Bounds
    sizes: Ints  # (classes,): the training objects that could vote
    scores: Bounds  # (classes,); NaN for a class with no voter
    best: Bools  # (classes,): those that share the best score
    decision: int
    standing: list[int]  # the classes with a voter, best first

    def voters(self, label: int) -> Ints:
        return np.flatnonzero((self.labels == label) & (self.votes > 0))


def work_out(index: Index, query: Queries, vote: Vote) -> Working:
    """The voters and those just behind them; in a small table, every training object."""
    count, only = len(index.labels), np.arange(1)
    depth = count if count <= LIST_ALL_UP_TO else vote.ks[0] + RUNNERS_UP
    lists = {
        pool: near
        for pool in range(len(index.pools))
        for found in index.shortlists(pool, query, only, depth)
        for near in index.neighbours(query, found)
    }
    if vote.rule.per_class:
        scores = unknown((1, 1, index.classes))
        for label, near in lists.items():
            scores.put(np.s_[..., label], vote.sums(near.distances.smallest(depth)))
    else:
        scores = vote.scores(lists[0], index.classes)
    sizes = index.sizes_for(query, only)
    tally = vote.tally(only, scores, sizes)
    scores, best = tally.scores.at((0, 0)), tally.best[0, 0]

    each = ((near.rows, near.copies, vote.votes(near), *near.distances) for near in lists.values())
    rows, copies, votes, low, high = (np.hstack(column)[0] for column in zip(*each, strict=True))
    order = np.lexsort((rows, votes == 0, Bounds(low, high).surely_smaller()))
    level = scores.surely_smaller() * (1 if vote.rule.per_class else -1)
    ranked = np.lexsort((level, ~best))
    return Working(
        rows=rows[order],
        labels=index.labels[rows[order]],
        copies=copies[order],
        votes=votes[order],
        distances=Bounds(low[order], high[order]),
        sizes=sizes[0],
        scores=scores,
        best=best,
        decision=int(tally.decisions[0, 0]),
        standing=ranked[~np.isnan(scores.low[ranked])].tolist(),
    )
