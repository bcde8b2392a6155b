"""Choosing a method's free settings, by leave-one-out on the training objects alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.space import Training
from tui_knn.knn.vote import PRIORS, Precision
from tui_knn.memory import Memory
from tui_knn.progress import Progress, silent

CHOSEN = frozenset({"k", "rule", "ties", "scale", "nominal_metric", "weights", "metric"})
KS = 1, 2, 3, 4, 5, 7, 9, 13, 17, 23, 31, 45, 65
MOST_VOTERS = 20_000
MOST_JUDGED = 2000
MOST_TERMS = 4e9  # in one search; past that, wide data gets fewer voters
MOST_PROFILE_COLUMNS = 2000
INGREDIENTS = {"scale": "scaling", "nominal_metric": "value differences", "weights": "weights"}


class Trial(NamedTuple):
    method: Method
    score: float  # it flatters, since the best of many is kept
    soft_error: float


@dataclass(frozen=True, eq=False)
class Choice:
    method: Method
    start: float  # the score of the default settings
    steps: tuple[tuple[str, float], ...]  # each ingredient, and the score once it is in
    tried: tuple[Trial, ...]  # the best vote for each distance
    judged: int  # objects
    nbytes = 0


def choose(training: Training, method: Method, progress: Progress = silent) -> Choice:
    """Settings that are not `free` are held as they are."""
    judge = _Judge(training, method, progress)
    tried = [judge.best(judge.trials(distance)) for distance in judge.distances]
    best = judge.best([trial for distance in judge.distances for trial in judge.trials(distance)])

    # The way there from the default settings, an ingredient at a time.
    distance, start = judge.distances[0], judge.default_score()
    steps = [("the vote", judge.best(judge.trials(distance)).score)]
    for name, title in INGREDIENTS.items():
        if (value := getattr(best.method, name)) != getattr(distance, name):
            distance = replace(distance, **{name: value, "metric": best.method.metric})
            steps.append((title, judge.best(judge.trials(distance)).score))
    if distance.metric != best.method.metric:
        steps.append(("the metric", best.score))
    steps[-1] = steps[-1][0], best.score
    return Choice(best.method, start, tuple(steps), tuple(tried), len(judge.rows))


class _Judge:
    def __init__(self, training: Training, method: Method, progress: Progress) -> None:
        self._free = method.free | ({"k"} if method.k is None else set())
        self._all_sizes, self._progress = training.sizes, progress
        room = max(MOST_JUDGED, int(MOST_TERMS / MOST_JUDGED / len(training.nominal)))
        self._sample = training[training.shuffled[: min(MOST_VOTERS, room)]]
        self.rows = np.arange(min(len(self._sample), MOST_JUDGED) if len(training) > 1 else 0)
        self._labels = self._sample.labels[self.rows]
        self._by_size = PRIORS[method.priors].by_size
        counts = (
            np.bincount(self._labels)[self._labels] if self._by_size else np.ones(len(self.rows))
        )
        self._importance = 1 / counts / (1 / counts).sum()
        self._trials: dict[Method, list[Trial]] = {}
        self.distances = list(dict.fromkeys(self._distances(method)))

    def _distances(self, method: Method) -> Iterator[Method]:
        """The plain one first. Each stands for all the votes that can be taken with it."""
        nominal = self._sample.nominal
        defaults: dict[str, Any] = {name: getattr(Method, name) for name in self._free} | {
            "ties": "commonest"
        }
        plain = replace(
            method, **{name: defaults[name] for name in self._free}, free=frozenset(), among=()
        )
        yield from (replace(plain, metric=metric) for metric in (method.among or (plain.metric,)))
        profiled = 0 < nominal.sum() * self._sample.classes <= MOST_PROFILE_COLUMNS
        options: dict[str, Sequence[Any]] = {
            "weights": ["", LEARN] if len(nominal) > 1 else [""],
            "nominal_metric": ["overlap", "vdm"] if profiled else ["overlap"],
            "scale": ["none"] if nominal.all() else ["rank", "standard"],
            "metric": method.among or ["manhattan"],
        }
        each = (
            values if name in self._free else [getattr(plain, name)]
            for name, values in options.items()
        )
        for values in product(*each):
            yield replace(plain, **dict(zip(options, values, strict=True)))

    def trials(self, distance: Method) -> list[Trial]:
        if distance not in self._trials:
            rules = ["majority", "weighted"] if self._by_size else ["concept", "weighted"]
            rules, memory = rules if "rule" in self._free else [distance.rule], Memory()
            votes = (replace(distance, rule=rule) for rule in rules)
            self._trials[distance] = [
                trial for each in votes for trial in self._judged(each, memory)
            ]
        return self._trials[distance]

    def default_score(self) -> float:
        plain = self.distances[0]
        k, trials = plain.vote().ks[0], self.trials(plain)
        same = [trial for trial in trials if trial.method.rule == trials[0].method.rule]
        return min(same, key=lambda trial: abs((trial.method.k or 0) - k)).score

    def best(self, trials: list[Trial]) -> Trial:
        """Concept sums and ranks are the steadier: leaving either must gain a standard error."""
        count = max(len(self.rows), 1)
        error = math.sqrt(max(min(trial.soft_error for trial in trials), 1 / count) / count)

        def mark(trial: Trial) -> float:
            risks = (trial.method.rule != "concept") + (trial.method.scale == "standard")
            return round(trial.soft_error + error * risks, 5)  # so that rounding picks nothing

        return min(trials, key=mark)

    def _judged(self, method: Method, memory: Memory) -> Iterator[Trial]:
        rule, names = method.vote().rule, range(self._sample.classes)
        allowed = rule.limit(self._all_sizes[None], names).k
        most = min(allowed, rule.limit(self._sample.sizes[None], names, less_one=True).k)
        ks = [k for k in KS if k <= most] if method.k is None else [method.k]
        if ks[0] > allowed:
            return
        margins, right = np.zeros((2, len(ks), len(self.rows)))
        if len(self.rows):
            terms = self._sample.values.size * len(self.rows) * 2 * len(self.distances)
            model = Model(
                self._sample, method, Workload(len(self.rows), terms=terms), memory, self._report
            )
            for tally in model.trial_tallies(
                self.rows, [min(k, most) for k in ks], precision=Precision.ROUGH
            ):
                labels = self._labels[tally.objects]
                margins[:, tally.objects] = _margins(method.vote().shares(tally), labels)
                right[:, tally.objects] = tally.decisions == labels
        # A near miss or a narrow win counts as half an error, which is steadier than a count.
        usual = np.abs(margins) @ self._importance + 1e-12
        soft_errors = (0.5 - 0.5 * np.tanh(5 * margins / usual[:, None])) @ self._importance
        for k, score, soft_error in zip(ks, right @ self._importance, soft_errors, strict=True):
            yield Trial(replace(method, k=k), float(score), float(soft_error))

    def _report(self, activity: str, done: float) -> None:
        self._progress(f"Choosing: {activity}", min(len(self._trials) / len(self.distances), 1))


def _margins(shares: Floats, labels: Ints) -> Floats:
    """The own class's lead over the best of the others, from −1 to 1, (values of k, objects)."""
    cells = np.s_[:, np.arange(len(labels)), labels]
    own = shares[cells]
    shares[cells] = 0
    rival = shares.max(axis=-1)
    return (own - rival) / (own + rival)
