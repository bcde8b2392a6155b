"""The fitted classifier. The app, the commands and Python all ask it, and nothing else."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints, take_rows
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.metrics.families import squared_gap
from tui_knn.knn.points import Points
from tui_knn.knn.search import Search, choice
from tui_knn.knn.search.choice import Scan, ScanJob
from tui_knn.knn.search.choice import Workload as Workload
from tui_knn.knn.search.index import Index, representatives_of
from tui_knn.knn.search.rough import RoughCopy, ScanMode
from tui_knn.knn.space import Space, Training
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Precision, Tally, Vote
from tui_knn.memory import Memory
lazy from tui_knn.knn.leave_one_out import LeaveOneOut, Refits

LIST_ALL_UP_TO = 100  # training objects, in a working
RUNNERS_UP = 10


class Model:
    """A method fitted to some training objects. Call it again and again: it keeps its indexes.

    Models that share a `memory` share whatever their methods have in common. The `workload`
    affects speed, and never an answer.
    """

    def __init__(
        self,
        training: Training,
        method: Method,
        workload: Workload | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.training, self.method, self.metric = training, method, method.distance
        self._workload, self._memory = workload or Workload(), memory or Memory()
        shaping = method.before_voting.but(metric=Method.metric)
        self.space = self._memory.recall((training, shaping), lambda: Space(training, shaping))
        self._queries_so_far = 0

    def decide(self, values: Floats) -> Ints:
        """Each object's class, or NOT_COVERED."""
        return decisions_of(self.tallies(values), 1, len(values))[0]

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
        return self._search(vote, values, None, name).tallies(vote, precision)

    def tallies_of_own(
        self, ks: Iterable[int] = (), *, precision: Precision = Precision.DECISIONS
    ) -> Iterator[Tally]:
        """Leave-one-out: the votes on each training object, by a model that has never met it."""
        vote, values, refits = self.method.vote(ks), self.training.values, self._refits()
        everyone = np.arange(len(values))
        if refits is None:
            for row in progress.steps(everyone.tolist(), "Fitting without each object"):
                model = Model(self.training[everyone != row], self.method)
                for tally in model.tallies(values[[row]], vote.ks, precision=precision):
                    yield tally.renumbered(np.array([row]))
            return
        matters = refits.matter_to(self.metric)
        idle, rows = everyone[~matters], everyone[matters]
        if len(idle):
            search = self._search(vote, take_rows(values, idle), idle, name=Refits)
            yield from (tally.renumbered(idle) for tally in search.tallies(vote, precision))
        if len(rows):
            job = self._job(vote, len(rows))
            make = partial(LeaveOneOut, partial(self._index, job), job, refits, rows)
            search = self._memory.recall((refits, self.metric, job.pools, job.depth), make)
            yield from (tally.renumbered(rows) for tally in search.tallies(vote, precision))

    def trial_tallies(
        self, rows: Ints, ks: Iterable[int] = (), *, precision: Precision = Precision.DECISIONS
    ) -> Iterator[Tally]:
        """Leave-one-out on one fit. It is fair for ranking candidates, but flatters as a score."""
        vote = self.method.vote(ks)
        search = self._search(vote, take_rows(self.training.values, rows), rows, name=None)
        return search.tallies(vote, precision)

    def explain(self, points: Points, own: Ints | None = None) -> Iterator[Working]:
        """Each object's voters and those just behind them; in a small table, every training
        object. Its `own` training row may not vote."""
        vote, depth = self.method.vote(), len(self.training)
        if depth > LIST_ALL_UP_TO:
            depth = vote.ks[0] + RUNNERS_UP
        index = self._index(self._job(vote, len(points)), ScanMode.QUICK)
        # It stays in one mode, so that those who tie are listed and not counted.
        search = Search(lambda _: index, self.metric.prepare(points), own, depth)
        shape = len(points), self.training.classes
        return _workings(search, vote, np.broadcast_to(index.sizes_without(own), shape))

    def depends_on(self, row: int) -> bool:
        """Whether leaving a training object out could change anything that is fitted."""
        if self.space.profiles:
            return True
        refits = self._refits()
        return refits is None or bool(refits.changes[row])

    def nearest(self, values: Floats | None, k: int) -> tuple[Floats, Ints]:
        """The distances and rows of each object's k nearest. None means each training object's."""
        vote, own = self.method.but(rule="majority", ties="first").vote([k]), None
        if values is None:
            values, own = self.training.values, np.arange(len(self.training))
        job, points = self._job(vote, len(values)), self.metric.prepare(self.space.place(values))
        search = Search(partial(self._index, job), points, own, k)
        distances, rows = np.empty((len(values), k)), np.empty((len(values), k), np.intp)
        for near in search.neighbours():
            first = np.argsort(vote.ballots(near)[0])[:, :k]
            rows[near.objects] = np.take_along_axis(near.rows, first, axis=1)
            distances[near.objects] = np.take_along_axis(near.distances.middle, first, axis=1)
        return distances, rows

    def _refits(self) -> Refits | None:
        """None if each object needs a fit from the start."""
        if self.method.weights == LEARN or type(self.space.scaling) not in Refits.SCALINGS:
            return None
        return self._memory.recall((self.space, Refits), lambda: Refits(self.space))

    @cached_property
    def _train(self) -> Points:
        prepare = partial(self.metric.prepare, self.space.train)
        return self._memory.recall((self.space, self.metric), prepare)

    def _job(self, vote: Vote, queries: int) -> ScanJob:
        train, lookahead = self._train, self._workload.lookahead
        numbers = min(self.space.train.numeric, train.numeric)
        shape = len(train), numbers, train.width - numbers
        is_product = self.metric.term is squared_gap and not train.codes.size
        pools = self.training.classes if vote.rule.per_class else 1
        depth = math.ceil(vote.ks[-1] / lookahead) * lookahead
        self._queries_so_far += queries
        return ScanJob(self.metric, *shape, is_product, pools, depth, queries, self._queries_so_far)

    def _search(self, vote: Vote, values: Floats, own: Ints | None, name: Hashable) -> Search:
        job = self._job(vote, len(values))

        def make() -> Search:
            points = self.metric.prepare(self.space.place(values, own))
            return Search(partial(self._index, job), points, own, job.depth, keeps=name is not None)

        if name is None:
            return make()
        return self._memory.recall((self._train, self.metric, job.pools, job.depth, name), make)

    def _index(self, job: ScanJob, mode: ScanMode, representatives: Ints | None = None) -> Index:
        """The index for a job in one mode. Leave-one-out brings its own `representatives`."""
        job, train = job._replace(mode=mode), self._train

        def copy_for(scan: Scan) -> RoughCopy:
            copy_mode = max(mode, ScanMode.PRECISE) if scan is Scan.SIEVE else mode
            centred = scan is not Scan.SIEVE and mode is not ScanMode.COUNTING
            make = partial(RoughCopy, train, self.metric, copy_mode, centred=centred)
            return self._memory.recall((train, self.metric, copy_mode, centred), make)

        def build() -> Index:
            rows = representatives
            if rows is None:
                rows = representatives_of(train, self.training.labels, job.depth + 1, job.pools)
            return scan.index_type(copy_for(scan), self.training, job.pools, rows, kernel)

        scan, kernel = choice.choose_scan(job, can_compile=True), None
        if scan.is_compiled:
            kernel = choice.kernel_for(job, scan, copy_for(scan), self._workload)
            if kernel is None:
                scan = choice.choose_scan(job, can_compile=False)
        variant = scan, mode, job.pools, job.depth, representatives is None
        return self._memory.recall((train, self.metric, variant), build)


def decisions_of(tallies: Iterable[Tally], ks: int, objects: int) -> Ints:
    """All the pieces' decisions, (values of k, objects)."""
    decisions = np.empty((ks, objects), np.intp)
    for tally in tallies:
        decisions[:, tally.objects] = tally.decisions
    return decisions


@dataclass(frozen=True, eq=False)
class Working:
    """One object's neighbours, their votes and the decision.

    The first five fields have an entry for each listed neighbour, nearest first.
    """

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


def _workings(search: Search, vote: Vote, sizes: Ints) -> Iterator[Working]:
    """`sizes` counts each class's training objects that could vote on each object."""
    scores = unknown((1, *sizes.shape))
    lists: list[list[Any]] = [[] for _ in sizes]  # each object's, from each pool
    for near in search.neighbours():
        if vote.rule.per_class:
            sums = vote.sums(near.distances.smallest(vote.ks[0]))
            scores.put(np.s_[:, near.objects, near.labels[:, 0]], sums)
        else:
            scores.put(np.s_[:, near.objects], vote.scores(near, sizes.shape[1]))
        votes = (vote.ballots(near)[0] < vote.ks[0]) * (near.copies if vote.all_level_vote else 1)
        tables = near.rows, near.labels, near.copies, votes, *near.distances
        for number, *columns in zip(near.objects, *tables, strict=True):
            lists[number].append(columns)
    tally = vote.tally(np.arange(len(sizes)), scores, sizes)
    scores, best = tally.scores.at(0), tally.best[0]
    places = scores.surely_smaller() * (1 if vote.rule.per_class else -1)
    ranked, has_voters = np.lexsort((places, ~best)), ~np.isnan(scores.low)
    for at, decision in enumerate(tally.decisions[0].tolist()):
        rows, labels, copies, votes, low, high = map(np.concatenate, zip(*lists[at], strict=True))
        distances = Bounds(low, high)
        order = np.lexsort((rows, votes == 0, distances.surely_smaller()))
        order = order[~np.isnan(low[order])]
        listed = rows[order], labels[order], copies[order], votes[order], distances.at(order)
        standing = ranked[at][has_voters[at, ranked[at]]].tolist()
        yield Working(*listed, sizes[at], scores.at(at), best[at], decision, standing)
