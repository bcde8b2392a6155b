"""Noticing that a search would be quicker in another way. Only speed is at stake."""

from tui_knn.knn.search import engine
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries, Rough, Way
from tui_knn.knn.search.shortlist import Shortlist

BLURRED = 0.01  # a pad past this part of the k-th total lets in many who are well behind it
HITS_WORTH_A_CHANGE = 5000
PAIRS_WORTH_A_CHANGE = 500_000
ROWS_PER_HIT = 50  # scanning that many costs about as much as measuring one


class Change(Exception):
    def __init__(self, way: Way) -> None:
        self.way = way


def mind_margins(index: Index, queries: Queries, kth: Rough) -> None:
    if index.rough.way is Way.QUICK and len(queries) * len(index.labels) >= PAIRS_WORTH_A_CHANGE:
        blurred = (queries.margin.pad > BLURRED * kth) & (kth != 0)
        if blurred.mean() > 0.2:
            raise Change(Way.PRECISE)


def mind_lists(index: Index, queries: Queries, found: Shortlist) -> None:
    surplus = len(found.copies) - 2 * len(found.objects) * index.depth
    if surplus < HITS_WORTH_A_CHANGE:
        return
    blurred = queries.margin.pad[found.objects] > BLURRED * found.smallest[:, -1]
    if index.rough.way is Way.QUICK and blurred.take(found.hits.queries).mean() > 0.5:
        raise Change(Way.PRECISE)
    scanned = len(found.objects) * len(index.labels) / len(index.pools)
    is_crowded = surplus > scanned / ROWS_PER_HIT
    if is_crowded and index.rough.way < Way.COUNTING and engine.may_compile(index.depth):
        raise Change(Way.COUNTING)
