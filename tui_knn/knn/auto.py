"""What is settled by testing the training objects against each other: a method, and its shares.

An object is judged by all the others. Where the objects come in `blocks`, such as runs of rows, it
is judged by those of the other blocks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints, present
from tui_knn.knn.method import LEARN, Auto, Method
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.scores import Calibration, brier_scores, fit, level_scores, shares_of
from tui_knn.knn.space import Training
from tui_knn.knn.vote import PRIORS, RULES, Precision, Tally
from tui_knn.memory import Memory

KS = 1, 2, 3, 4, 5, 7, 9, 13, 17, 23, 31, 45, 65
MOST_VOTERS = 20_000
MOST_JUDGED = 2000
MOST_TERMS = 4e9  # in one search; past that, wide data gets fewer voters
MOST_PROFILE_COLUMNS = 2000
ROOM_FOR_CONCEPT = 9  # if a small class holds k below this, concept sums rank distances badly
# How far a candidate must lower the sum of the Brier scores to replace a plainer one. One wrong
# answer, given with full confidence, adds 2.
LEAST_GAIN = 1

# The distances to try, plainest first. The Manhattan ones may take value differences.
RECIPES: tuple[dict[str, Any], ...] = (
    {},  # for attributes in one unit
    {"metric": "manhattan", "scale": "rank"},  # for mixed units and outliers
    {"metric": "manhattan", "scale": "rank", "weights": LEARN},
    {"metric": "manhattan", "scale": "standard", "weights": LEARN},
    {"metric": "canberra-abs", "scale": "standard"},  # for classes that differ in spread
    {"metric": "cosine"},  # for classes that differ in proportions
)
INGREDIENTS = {
    "metric": "the metric",
    "scale": "scaling",
    "nominal_metric": "value differences",
    "weights": "weights",
    "rule": "the rule",
}


class Trial(NamedTuple):
    method: Method
    score: float  # it flatters, since the best of many is kept
    briers: Floats  # of each judged object
    calibration: Calibration


@dataclass(frozen=True, eq=False)
class Choice:
    """All the trials, from which the chosen method follows."""

    candidates: Sequence[Sequence[Trial]]  # each distance and rule, at each k
    rows: Ints  # the training objects that were judged
    start: float  # the score of the default settings

    @cached_property
    def chosen(self) -> Trial:
        return _leader(self.candidates)

    @property
    def method(self) -> Method:
        return self.chosen.method

    @property
    def steps(self) -> list[tuple[str, float]]:
        """The way from the default settings to the chosen ones: what is added, and the score."""
        scores = {trial.method.but(k=1): trial.score for trial in map(_best_k, self.candidates)}
        so_far, chosen = self.candidates[0][0].method.but(k=1), self.method
        steps, added = [("the vote", scores[so_far])], []
        for name, title in INGREDIENTS.items():
            if getattr(so_far, name) != getattr(chosen, name):
                so_far = so_far.but(**{name: getattr(chosen, name)})
                added.append(title)
                if so_far in scores:
                    steps.append((" + ".join(added), scores[so_far]))
                    added = []
        return steps

    @property
    def nbytes(self) -> int:
        return sum(trial.briers.nbytes for trials in self.candidates for trial in trials)

    def ignoring(self, rows: Ints) -> Trial:
        """The trial that would be chosen if these training objects were not judged."""
        return _leader(self.candidates, ~np.isin(self.rows, rows))


def choose(
    training: Training,
    auto: Auto,
    blocks: Ints | None = None,
    memory: Memory | None = None,
    folds: int = 1,
) -> Choice:
    """The method with the lowest Brier score, unless a plainer one is about as good.

    The chosen method's fit and calibration are left in the `memory`, so that they are not made
    again. `folds` says how many such choices the job makes, which affects only the speed.
    """
    room = min(MOST_VOTERS, max(MOST_JUDGED, int(MOST_TERMS / MOST_JUDGED / len(training.nominal))))
    sample, voters = np.arange(len(training)), training
    if len(training) > room:
        sample = training.shuffled[:room]
        voters = training[sample]
    judge = _Judge(voters, None if blocks is None else blocks[sample], memory, folds)
    tried: dict[Method, list[Trial]] = {}

    def ks_under(rule: str) -> list[int]:
        """None at all, if the rule does not allow the k that is held."""
        if "k" not in auto.held:
            return [k for k in KS if k <= judge.most_k(rule)]
        allowed = RULES[rule].limit(training.sizes[None], range(training.classes)).k
        return [k for k in [auto.held["k"]] if k <= allowed]

    def trials(method: Method) -> list[Trial]:
        method = method.but(k=1)
        if method not in tried:
            tried[method] = judge.trials(method, ks_under(method.rule))
        return tried[method]

    # The distance first, under one rule: that halves the work, and leaves less to luck.
    plain = Method(ties="commonest").but(**auto.held)
    if "rule" in auto.held:
        rules = [plain.rule]
    elif PRIORS[plain.priors].by_size:
        rules = ["weighted", "majority"]
    elif judge.most_k("concept") < ROOM_FOR_CONCEPT or not ks_under("concept"):
        rules = [*filter(ks_under, ["weighted", "concept"])]
    else:
        rules = ["concept"]
    plain = plain.but(rule=rules[0])
    words, profile_columns = plain.nominal_metric, training.nominal.sum() * training.classes
    tries_vdm = "nominal_metric" not in auto.held and 0 < profile_columns <= MOST_PROFILE_COLUMNS
    for recipe in progress.steps(_recipes(training), "Choosing"):
        for metric in auto.metrics or [recipe.get("metric", plain.metric)]:
            changes = {name: recipe[name] for name in recipe.keys() - auto.held.keys()}
            distance = plain.but(**changes | {"metric": metric})
            if recipe.get("metric") != "manhattan":
                trials(distance)
            elif "weights" in recipe or not tries_vdm:
                trials(distance.but(nominal_metric=words))
            else:  # learning is slow, so the way to compare words is settled before it
                both = [trials(distance), trials(distance.but(nominal_metric="vdm"))]
                words = _leader(both).method.nominal_metric
    leader = _leader([*tried.values()]).method
    for rule in rules[1:]:
        trials(leader.but(rule=rule))

    candidates = [*tried.values()]
    default_k = auto.held.get("k", RULES[plain.rule].default_k)
    default = min(candidates[0], key=lambda trial: abs(trial.method.k - default_k))
    choice = Choice(candidates, sample[judge.rows], default.score)
    if memory is not None and voters is training:
        memory.recall((calibrate, training, choice.method), lambda: choice.chosen.calibration)
    return choice


def calibrate(model: Model, blocks: Ints | None = None) -> Calibration:
    """The calibration under which a model's shares fit its own training objects best."""
    if not model.method.vote().rule.per_class:
        return Calibration()
    (trial,) = _Judge(model.training, blocks).trials(model.method, [model.method.k], model)
    return trial.calibration


def as_learnt(model: Model) -> Method:
    """A model's method with its weights as numbers, so that they are not learnt again."""
    weights = model.space.weights
    return model.method.but(weights=() if weights is None else tuple(weights.tolist()))


def _recipes(training: Training) -> Sequence[dict[str, Any]]:
    """Those that suit the attributes, less the settings that would change nothing."""
    nominal, recipes = training.nominal, []
    idle = {"scale": nominal.all(), "weights": len(nominal) < 2}
    for recipe in RECIPES:
        if recipe.get("metric") == "cosine" and (nominal.any() or len(nominal) < 2):
            continue  # it would skip the words, or see no angle
        if recipe.get("metric") == "canberra-abs" and nominal.all():
            continue
        recipes.append({name: value for name, value in recipe.items() if not idle.get(name)})
    return recipes


def _leader(candidates: Sequence[Sequence[Trial]], counted: Bools | slice = np.s_[:]) -> Trial:
    """The best of the trials, going by the judged objects that are `counted`."""
    leader, *others = (_best_k(trials, counted) for trials in candidates)
    for other in others:
        if other.briers[counted].sum() < leader.briers[counted].sum() - LEAST_GAIN:
            leader = other
    return leader


def _best_k(trials: Sequence[Trial], counted: Bools | slice = np.s_[:]) -> Trial:
    # Rounded, so that the last digits of a sum pick nothing.
    return min(trials, key=lambda trial: round(float(trial.briers[counted].sum()), 2))


class _Judge:
    """Puts methods to some of the training objects."""

    def __init__(
        self, training: Training, blocks: Ints | None, memory: Memory | None = None, folds: int = 1
    ) -> None:
        self.rows = np.sort(training.shuffled[:MOST_JUDGED])
        if len(training) < 2:
            self.rows = self.rows[:0]
        self._training, self._labels = training, training.labels[self.rows]
        self._memory, self._folds = memory or Memory(), folds
        # For each block: its judged objects, and its voters.
        self._blocks: list[tuple[Ints, Training]] = []
        if blocks is not None and len(present(blocks)) > 1:
            for block in present(blocks[self.rows]):
                judged = np.flatnonzero(blocks[self.rows] == block)
                self._blocks.append((judged, training[blocks != block]))

    def most_k(self, rule: str) -> int:
        sizes = [voters.sizes for _, voters in self._blocks] or [self._training.sizes]
        classes = range(self._training.classes)
        return RULES[rule].limit(np.array(sizes), classes, less_one=not self._blocks).k

    def trials(self, method: Method, ks: list[int], model: Model | None = None) -> list[Trial]:
        """A trial for each k. `model` is the method on these training objects, if there is one."""
        if not len(self.rows):
            return [Trial(method.but(k=k), 0, np.zeros(0), Calibration()) for k in ks]
        scores = np.empty((len(ks), len(self.rows), self._training.classes))
        right = np.empty(scores.shape[:2], bool)
        reachable = [min(k, self.most_k(method.rule)) for k in ks]
        for tally in self._tallies(model or self._model(self._training, method), reachable):
            scores[:, tally.objects] = level_scores(tally)
            right[:, tally.objects] = tally.decisions == self._labels[tally.objects]

        # Under equal priors every class counts alike.
        worth = np.ones(len(self.rows))
        if PRIORS[method.priors].by_size:
            worth /= np.bincount(self._labels)[self._labels]
            worth /= worth.mean()
        trials, rule = [], RULES[method.rule]
        for k, scores_at_k, right_at_k in zip(ks, scores, right, strict=True):
            if rule.per_class:
                calibration, briers = fit(scores_at_k, self._labels)
            else:
                calibration = Calibration()
                briers = brier_scores(shares_of(scores_at_k, rule), self._labels)
            score = float(np.average(right_at_k, weights=worth))
            trials.append(Trial(method.but(k=k), score, briers * worth, calibration))
        return trials

    def _tallies(self, model: Model, ks: list[int]) -> Iterator[Tally]:
        if not self._blocks:
            yield from model.trial_tallies(self.rows, ks, precision=Precision.ROUGH)
            return
        # Weights are learnt once, as they are when each object is judged by all the others.
        method = as_learnt(model)
        for judged, voters in self._blocks:
            values = self._training.values[self.rows[judged]]
            for tally in self._model(voters, method).tallies(values, ks, precision=Precision.ROUGH):
                yield tally.renumbered(judged)

    def _model(self, voters: Training, method: Method) -> Model:
        searches = self._folds * (4 if method.metric == "manhattan" else 1)
        workload = Workload(searches * len(self.rows) * len(self._training))
        return Model(voters, method, workload, self._memory)
