"""One object's working: its neighbours, their votes and the decision."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Ints, grouped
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
        return np.logical_and(self.labels == label, self.votes).nonzero()[0]


def work_out(index: Index, queries: Queries, vote: Vote) -> Iterator[Working]:
    """Each query's voters and those just behind them; in a small table, every training object."""
    count, objects = len(index.labels), np.arange(len(queries))
    depth = count if count <= LIST_ALL_UP_TO else vote.ks[0] + RUNNERS_UP
    scores, parts = unknown((1, len(objects), index.classes)), []
    for pool in range(len(index.pools)):
        for found in index.shortlists(pool, queries, objects, depth):
            for near in index.neighbours(queries, found):
                if vote.rule.per_class:
                    sums = vote.sums(near.distances.smallest(depth))
                    scores.put(np.s_[:, near.objects, pool], sums)
                else:
                    scores.put(np.s_[:, near.objects], vote.scores(near, index.classes))
                listed = np.nonzero(~np.isnan(near.distances.low))
                tables = near.rows, near.copies, vote.votes(near), *near.distances
                parts.append([near.objects[listed[0]], *(each[listed] for each in tables)])
    sizes = np.broadcast_to(index.sizes_for(queries, objects), scores.low.shape[1:])
    tally = vote.tally(objects, scores, sizes)
    scores, best = tally.scores.at(0), tally.best[0]
    level = scores.surely_smaller() * (1 if vote.rule.per_class else -1)
    ranked, absent = np.lexsort((level, ~best)), np.isnan(scores.low)

    owners, *columns = map(np.concatenate, zip(*parts, strict=True))
    counts = np.bincount(owners)
    rows, copies, votes, low, high = (_padded(each[grouped(owners)], counts) for each in columns)
    padding = np.arange(counts.max()) >= counts[:, None]
    low[padding] = high[padding] = np.nan
    order = np.lexsort((rows, votes == 0, Bounds(low, high).surely_smaller()))
    columns = [rows, index.labels[rows], copies, votes, low, high]
    columns = [np.take_along_axis(each, order, axis=1) for each in columns]
    for at, length in enumerate(counts.tolist()):
        rows, labels, copies, votes, low, high = (each[at, :length] for each in columns)
        yield Working(
            rows, labels, copies, votes, Bounds(low, high), sizes[at], scores.at(at), best[at],
            decision=int(tally.decisions[0, at]),
            standing=ranked[at][~absent[at][ranked[at]]].tolist(),
        )  # fmt: skip


def _padded(values: Any, counts: Ints) -> Any:
    """Consecutive runs as the rows of a table."""
    table = np.zeros((len(counts), counts.max()), values.dtype)
    table[np.arange(counts.max()) < counts[:, None]] = values
    return table
