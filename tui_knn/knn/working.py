"""One object's working: its neighbours, their votes and the decision."""

from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.knn.rules import Neighbours, Vote, concept_sums
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries
from tui_knn.knn.ties import Bounds, contenders, unknown, winners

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
    scores: Bounds  # (classes,); NaN for a class with no voter
    best: Bools  # (classes,): those that share the best score
    decision: int
    standing: list[int]  # the classes with a voter, best first

    def voters(self, label: int) -> Ints:
        return np.flatnonzero((self.labels == label) & (self.votes > 0))


def work_out(index: Index, query: Queries, vote: Vote) -> Working:
    """The voters and those just behind them; in a small table, every training object."""
    count = len(index.labels)
    depth = count if count <= LIST_ALL_UP_TO else vote.k + RUNNERS_UP
    lists = [
        (pool, near)
        for pool in range(len(index.pools))
        for found in index.shortlists(pool, query, np.arange(1), depth)
        for near in index.neighbours(query, found)
    ]
    if vote.rule.per_class:
        scores = unknown((1, index.classes))
        for label, near in lists:
            scores.put(np.s_[:, label], concept_sums(near.distances.smallest(vote.k)))
    else:
        scores = vote.tally(lists[0][1], index.classes)
    best = contenders(scores, vote.rule.per_class)

    columns = zip(*(_columns(near, vote) for _, near in lists), strict=True)
    rows, copies, votes, low, high = (np.concatenate(column, axis=1)[0] for column in columns)
    order = np.lexsort((rows, votes == 0, _levels(Bounds(low, high))))
    level = _levels(scores.at(0)) * (1 if vote.rule.per_class else -1)
    ranked = np.lexsort((level, ~best[0]))
    return Working(
        rows=rows[order],
        labels=index.labels[rows[order]],
        copies=copies[order],
        votes=votes[order],
        distances=Bounds(low[order], high[order]),
        scores=scores.at(0),
        best=best[0],
        decision=int(winners(best, vote.ties)[0]),
        standing=ranked[~np.isnan(scores.low[0, ranked])].tolist(),
    )


def _columns(near: Neighbours, vote: Vote) -> tuple[np.ndarray, ...]:
    return near.rows, near.copies, vote.ballots(near)[0], *near.distances


def _levels(values: Bounds) -> Ints:
    """Ranks that rounding noise does not disturb. They order a list, and decide nothing."""
    order = np.argsort(values.low)
    levels = np.zeros(len(order), np.intp)
    levels[order[1:]] = np.cumsum(~values.at(order[1:]).overlaps(values.at(order[:-1])))
    return levels
