"""The fitted classifier. The app, the commands and Python all ask it, and nothing else."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Floats, Ints, take_rows
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.metrics.base import Slack
from tui_knn.knn.points import Points
from tui_knn.knn.search.decide import Search
from tui_knn.knn.search.distinct import DistinctSearch, search_for
from tui_knn.knn.search.drifting import SPARE, DriftingSearch
from tui_knn.knn.search.engine import Workload
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries, unbounded
from tui_knn.knn.search.single import SingleSearch
from tui_knn.knn.space import Space, Training
from tui_knn.knn.vote import Precision, Tally, Vote
from tui_knn.knn.working import Working, work_out
from tui_knn.memory import Memory


class Model:
    def __init__(
        self,
        training: Training,
        method: Method,
        workload: Workload = Workload(),
        memory: Memory | None = None,
    ) -> None:
        """Models that share a `memory` share whatever their methods have in common."""
        self.training, self.method, self.metric = training, method, method.distance
        self._workload, self._memory = workload, memory or Memory()
        shaping = replace(method.before_voting, metric=Method.metric)
        self.space = self._memory.recall((training, shaping), lambda: Space(training, shaping))

    def decide(self, values: Floats) -> Ints:
        """Each object's class, or NOT_COVERED."""
        return decisions_of(self.tallies(values), 1, len(values))[0]

    def decide_one(self, values: Floats) -> int:
        """The same for a single row, with as little work around it as can be."""
        return self._single.decide(self.space.place(values))

    @cached_property
    def _single(self) -> SingleSearch:
        return self._memory.recall(
            (self.space, self.method),
            lambda: SingleSearch(self.space, self.metric, self.method.vote()),
        )

    def tallies(
        self,
        values: Floats,
        ks: Iterable[int] = (),
        *,
        precision: Precision = Precision.DECISIONS,
        name: Hashable = None,
    ) -> Iterator[Tally]:
        """The votes on some objects, in pieces. Under a `name`, their scan is remembered."""
        vote = self.method.vote(ks)
        index = self._index(vote)

        def scan() -> Search | DistinctSearch:
            return search_for(index, self.space.place(values))

        search = scan() if name is None else self._memory.recall((index, name), scan)
        return search.tallies(vote, precision=precision)

    def tallies_of_own(
        self, ks: Iterable[int] = (), *, precision: Precision = Precision.DECISIONS
    ) -> Iterator[Tally]:
        """Leave-one-out: the votes on each training object, by a model that has never met it.

        One scan serves all the objects whose leaving cannot change their answer.
        """
        vote, everyone = self.method.vote(ks), np.arange(len(self.training))
        waiting = np.ones(len(everyone), dtype=bool)
        for drifting in () if self.method.weights == LEARN else (False, True):
            if len(rows := everyone[self.slack.changes == drifting]):
                search = self._own_search(vote, rows, drifting=drifting)
                for tally in search.tallies(vote, precision=precision):
                    waiting[rows[tally.objects]] = False
                    yield tally.renumbered(rows)
        for row in progress.steps(everyone[waiting].tolist(), "Fitting without each object"):
            model = Model(self.training[everyone != row], self.method)
            for tally in model.tallies(self.training.values[[row]], vote.ks, precision=precision):
                yield tally.renumbered(np.array([row]))

    def trial_tallies(
        self, rows: Ints, ks: Iterable[int] = (), *, precision: Precision = Precision.DECISIONS
    ) -> Iterator[Tally]:
        """Leave-one-out on one fit. It is fair for ranking candidates, but flatters as a score."""
        vote = self.method.vote(ks)
        index = self._index(vote)
        points = self.space.place(take_rows(self.training.values, rows), own=rows)
        return Search(index, index.queries(points, rows)).tallies(vote, precision=precision)

    def explain(self, points: Points, own: Ints | None = None) -> Iterator[Working]:
        """Each object's neighbours and votes. Its `own` training row may not vote."""
        vote = self.method.vote()
        index = self._index(vote)
        return work_out(index, index.queries(points, own), vote)

    def depends_on(self, row: int) -> bool:
        """Whether leaving a training object out could change anything that is fitted."""
        return self.method.weights == LEARN or any(part[row].any() for part in self.space.drift)

    def nearest(self, values: Floats | None, k: int) -> tuple[Floats, Ints]:
        """The distances and rows of each object's k nearest. None means each training object's."""
        vote = replace(self.method, rule="majority", ties="first").vote([k])
        own = np.arange(len(self.training)) if values is None else None
        index, points = (
            self._index(vote),
            self.space.place(self.training.values if values is None else values),
        )
        distances, rows = np.empty((len(points), k)), np.empty((len(points), k), np.intp)
        for near in Search(index, index.queries(points, own)).neighbours(k):
            first = np.argsort(vote.ballots(near)[0])[:, :k]
            rows[near.objects] = np.take_along_axis(near.rows, first, axis=1)
            distances[near.objects] = np.take_along_axis(near.distances.middle, first, axis=1)
        return distances, rows

    @cached_property
    def slack(self) -> Slack:
        def make() -> Slack:
            with unbounded():
                return self.metric.slack(self.space.train, self.space.drift)

        return self._memory.recall((self.space, self.metric), make)

    def _own_search(self, vote: Vote, rows: Ints, *, drifting: bool) -> Search:
        index = self._index(vote, SPARE if drifting and not vote.rule.per_class else 0)

        def queries() -> Queries:
            return index.queries(self.space.place(take_rows(self.training.values, rows)), rows)

        def scan() -> Search:
            return (
                DriftingSearch(index, queries(), self.slack)
                if drifting
                else Search(index, queries())
            )

        return self._memory.recall((index, drifting, len(rows)), scan)

    def _index(self, vote: Vote, spare: int = 0) -> Index:
        load, per_class = self._workload, vote.rule.per_class
        depth = -(-vote.ks[-1] // load.lookahead) * load.lookahead + spare

        def build() -> Index:
            return Index(self.space, self.metric, load, per_class=per_class, depth=depth)

        return self._memory.recall((self.space, self.metric, per_class, depth, load), build)


def decisions_of(tallies: Iterable[Tally], ks: int, objects: int) -> Ints:
    """All the pieces' decisions, (values of k, objects)."""
    decisions = np.empty((ks, objects), np.intp)
    for tally in tallies:
        decisions[:, tally.objects] = tally.decisions
    return decisions
