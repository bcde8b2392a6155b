"""Identical test objects, searched for once. Those that tie widely are often such copies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tui_knn.arrays import slices
from tui_knn.knn.points import Points
from tui_knn.knn.search.copies import copies_together, may_repeat
from tui_knn.knn.search.decide import CELLS_PER_BATCH, Search
from tui_knn.knn.search.index import Index
from tui_knn.knn.vote import Precision, Tally, Vote


def search_for(index: Index, points: Points) -> Search | DistinctSearch:
    if may_repeat(points):
        return DistinctSearch(index, points)
    return Search(index, index.queries(points))


class DistinctSearch:
    def __init__(self, index: Index, points: Points) -> None:
        self._order, starts_run = copies_together(points, np.zeros(len(points), np.intp))
        self._starts = np.append(np.flatnonzero(starts_run), len(points))
        self._search = Search(index, index.queries(points[self._order[starts_run]]))
        self.nbytes = self._search.nbytes + self._order.nbytes + self._starts.nbytes

    def tallies(self, vote: Vote, *, precision: Precision = Precision.DECISIONS) -> Iterator[Tally]:
        at_once = CELLS_PER_BATCH // (len(vote.ks) * self._search.index.classes)
        for tally in self._search.tallies(vote, precision=precision):
            ends = self._starts[tally.objects + 1]
            counts = ends - self._starts[tally.objects]
            which = np.arange(len(counts)).repeat(counts)
            objects = self._order[np.arange(len(which)) + (ends - counts.cumsum())[which]]
            for part in slices(len(which), at_once):
                yield replace(tally.only(which[part]), objects=objects[part])
