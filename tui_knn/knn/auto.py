"""Choosing a method's free settings, by leave-one-out on the training objects alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Floats, Ints
from tui_knn.knn.method import LEARN, Method, titles_of
from tui_knn.knn.model import Model
from tui_knn.knn.rules import RULES
from tui_knn.knn.search.engine import Workload
from tui_knn.knn.space import Training
from tui_knn.knn.vote import PRIORS, Precision
from tui_knn.memory import Memory

KS = 1, 2, 3, 4, 5, 7, 9, 13, 17, 23, 31, 45, 65
MOST_VOTERS = 20_000
MOST_JUDGED = 2000
MOST_TERMS = 4e9  # in one search; past that, wide data gets fewer voters
MOST_PROFILE_COLUMNS = 2000
REMEMBERED_BYTES = 200_000_000
ROOM_FOR_CONCEPT = 9  # if a small class holds k below this, concept sums rank distances badly

# The distances to try. Manhattan is tried with value differences too.
RECIPES: tuple[dict[str, Any], ...] = (
    {},
    {"metric": "manhattan", "scale": "rank"},
    {"metric": "manhattan", "scale": "rank", "weights": LEARN},
    {"metric": "manhattan", "scale": "standard", "weights": LEARN},
    {"metric": "canberra-abs", "scale": "standard"},  # for classes that differ in spread
    {"metric": "cosine"},  # for classes that differ in proportions
)
# Some settings often lead by luck, so they must lead by this many standard errors.
HANDICAPS = {"majority": 1.5, "weighted": 1.5, "standard": 0.5, "canberra-abs": 1, "cosine": 1.5}

INGREDIENTS = {
    "metric": "the metric",
    "scale": "scaling",
    "nominal_metric": "value differences",
    "weights": "weights",
    "rule": "the rule",
}


@dataclass(frozen=True)
class Auto:
    """What a method is to be chosen from."""

    held: frozendict[str, Any] = field(default_factory=frozendict)  # as `Method` takes them
    metrics: tuple[str, ...] = ()  # if not the usual

    @property
    def by_size(self) -> bool:
        """Whether each class's votes are divided by its size."""
        return Method(**{"rule": "majority", **self.held}).by_size

    def but(self, metric: str | None = None, **changes: Any) -> Auto:
        """A copy that holds other settings. One that is None is to be chosen."""
        held = {name: value for name, value in (self.held | changes).items() if value is not None}
        return Auto(frozendict(held), (metric,) if metric else self.metrics)

    def titles(self) -> Iterator[tuple[str, str]]:
        return titles_of(self.held)


class Trial(NamedTuple):
    method: Method
    score: float  # it flatters, since the best of many is kept
    soft_error: float


@dataclass(frozen=True, eq=False)
class Choice:
    method: Method
    start: float  # the score of the default settings
    steps: tuple[tuple[str, float], ...]  # each ingredient, and the score once it is in
    tried: tuple[Trial, ...]  # each distance with its best vote, from the chosen one down
    judged: int  # objects
    nbytes = 0


def choose(training: Training, auto: Auto) -> Choice:
    judge = _Judge(training, auto)
    # The distance first, under one rule: that halves the work, and leaves less to luck.
    trials = map(judge.best, progress.steps(judge.distances, "Choosing"))
    leader, *others = sorted(trials, key=judge.mark)
    best = min((judge.best(replace(leader.method, rule=r)) for r in judge.rules), key=judge.mark)

    # The way there from the default settings, an ingredient at a time.
    so_far = judge.distances[0]
    steps = [("the vote", judge.best(so_far).score)]
    for name, title in INGREDIENTS.items():
        if (value := getattr(best.method, name)) != getattr(so_far, name):
            so_far = replace(so_far, **{name: value})
            steps.append((title, judge.best(so_far).score))
    return Choice(
        best.method, judge.default_score(), tuple(steps), (best, *others), len(judge.rows)
    )


class _Judge:
    def __init__(self, training: Training, auto: Auto) -> None:
        self._auto, self._all_sizes = auto, training.sizes
        room = max(MOST_JUDGED, int(MOST_TERMS / MOST_JUDGED / len(training.nominal)))
        self._sample = training[training.shuffled[: min(MOST_VOTERS, room)]]
        self.rows = np.arange(min(len(self._sample), MOST_JUDGED) if len(training) > 1 else 0)
        self._labels = self._sample.labels[self.rows]
        by_size = PRIORS[auto.held.get("priors", Method.priors)].by_size
        counts = np.bincount(self._labels)[self._labels] if by_size else np.ones(len(self.rows))
        self._importance = 1 / counts / (1 / counts).sum()
        self._memory = Memory(REMEMBERED_BYTES)  # so that weights are not learnt twice
        self._trials: dict[Method, list[Trial]] = {}

        rules = ["majority" if by_size else "concept", "weighted"]
        self.rules = [auto.held["rule"]] if "rule" in auto.held else [*filter(self._ks, rules)]
        roomy = self.rules[0] == "concept" and self._most_k("concept") >= ROOM_FOR_CONCEPT
        self.distances = list(dict.fromkeys(self._distances(self.rules[0 if roomy else -1])))

    def best(self, method: Method) -> Trial:
        """With the k that suits it, unless k is held."""
        return min(self._trials_of(method), key=self.mark)

    def mark(self, trial: Trial) -> float:
        """Lower is better. The standard error of twice the root of a count is about 1."""
        method = trial.method
        errors = 2 * math.sqrt(trial.soft_error * len(self.rows) + 1)
        names = method.rule, method.scale, method.metric
        handicap = sum(HANDICAPS.get(name, 0) for name in names)
        return round(errors + handicap, 3)  # so that the last digits of a sum pick nothing

    def default_score(self) -> float:
        plain = replace(self.distances[0], rule=self.rules[0])
        k = self._auto.held.get("k", RULES[plain.rule].default_k)
        return min(self._trials_of(plain), key=lambda trial: abs((trial.method.k or 0) - k)).score

    def _distances(self, rule: str) -> Iterator[Method]:
        """The plain one first."""
        auto, nominal = self._auto, self._sample.nominal
        plain = Method(ties="commonest").but(**auto.held).but(rule=rule)
        matters = {
            "metric": True,
            "scale": not nominal.all(),
            "weights": len(nominal) > 1,
            "nominal_metric": 0 < nominal.sum() * self._sample.classes <= MOST_PROFILE_COLUMNS,
        }
        for recipe in RECIPES:
            if recipe.get("metric") == "cosine" and (nominal.any() or len(nominal) < 2):
                continue  # it would skip the words, or see no angle
            if recipe.get("metric") == "canberra-abs" and nominal.all():
                continue
            for words in ("overlap", "vdm")[: 1 + (recipe.get("metric") == "manhattan")]:
                wanted: dict[str, Any] = recipe | {"nominal_metric": words}
                changes = {n: v for n, v in wanted.items() if n not in auto.held and matters[n]}
                distance = replace(plain, **changes)
                yield from (replace(distance, metric=m) for m in auto.metrics or [distance.metric])

    def _most_k(self, rule: str) -> int:
        sample = self._sample
        return RULES[rule].limit(sample.sizes[None], range(sample.classes), less_one=True).k

    def _ks(self, rule: str) -> list[int]:
        """None, if the rule does not allow the k that is held."""
        held = self._auto.held.get("k")
        if held is None:
            return [k for k in KS if k <= self._most_k(rule)]
        allowed = RULES[rule].limit(self._all_sizes[None], range(self._sample.classes)).k
        return [held] if held <= allowed else []

    def _trials_of(self, method: Method) -> list[Trial]:
        method = replace(method, k=self.distances[0].k)
        if method not in self._trials:
            self._trials[method] = list(self._judged(method))
        return self._trials[method]

    def _judged(self, method: Method) -> Iterator[Trial]:
        ks, most = self._ks(method.rule), self._most_k(method.rule)
        margins, right = np.zeros((2, len(ks), len(self.rows)))
        if len(self.rows):
            terms = self._sample.values.size * len(self.rows) * 2 * len(self.distances)
            workload = Workload(len(self.rows), terms=terms)
            model = Model(self._sample, method, workload, self._memory)
            reachable, per_class = [min(k, most) for k in ks], RULES[method.rule].per_class
            for tally in model.trial_tallies(self.rows, reachable, precision=Precision.ROUGH):
                labels = self._labels[tally.objects]
                margins[:, tally.objects] = _margins(tally.scores.low, labels, per_class)
                right[:, tally.objects] = tally.decisions == labels
        # A near miss or a narrow win counts as half an error, which is steadier than a count.
        usual = np.abs(margins) @ self._importance + 1e-12
        soft_errors = (0.5 - 0.5 * np.tanh(2.5 * margins / usual[:, None])) @ self._importance
        for k, score, soft_error in zip(ks, right @ self._importance, soft_errors, strict=True):
            yield Trial(replace(method, k=k), float(score), float(soft_error))


def _margins(scores: Floats, labels: Ints, smallest_wins: bool) -> Floats:
    """The own class's lead in share over its best rival, from −1 to 1, (values of k, objects)."""
    cells = np.s_[:, np.arange(len(labels)), labels]
    with np.errstate(all="ignore"):
        parts = 1 / scores if smallest_wins else scores.copy()
        own = np.fmax(parts[cells], 0)  # a class with no voter has NaN
        parts[cells] = 0
        odds = own / np.fmax.reduce(parts, axis=-1)
    return np.nan_to_num(1 - 2 / (1 + odds))  # 0/0 and ∞/∞ are ties
