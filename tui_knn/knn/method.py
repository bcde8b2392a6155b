"""The one description of a classifier. It is also the key under which results are remembered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

from tui_knn.arrays import Ints
from tui_knn.errors import InputError
from tui_knn.knn.metrics import Metric, metric_named
from tui_knn.knn.profiles import NOMINAL_METRICS
from tui_knn.knn.rules import RULES, Limit
from tui_knn.knn.scales import SCALES
from tui_knn.knn.ties import TIES
from tui_knn.knn.vote import PRIORS, Vote
from tui_knn.options import check_choices, option, options_of

LEARN = "learn"


@dataclass(frozen=True)
class Method:
    """Each `option` yields a flag, a Setup row, words in the title bar, and a key in the JSON."""

    k: int | None = option(None, "How many neighbours: 2 under concept, else 5.", kind=int)
    rule: str = option("concept", "Who votes, and who wins.", choices=RULES, key="r")
    ties: str = option("abstain", "What a tie leads to.", choices=TIES, key="t")
    scale: str = option("none", "Scale the attributes.", choices=SCALES, key="s")
    nominal_metric: str = option("overlap", "How words are compared.", choices=NOMINAL_METRICS)
    weights: str | tuple[float, ...] = option(
        "", "Of the attributes: learn, or such as age=2,chol=0.", "WEIGHTS"
    )  # a model takes "", LEARN, or a weight for each attribute
    priors: str = option("training", "Whether large classes count for more.", choices=PRIORS)
    metric: str = "euclidean"
    free: frozenset[str] = frozenset()  # the settings that are still to be chosen automatically
    among: tuple[str, ...] = ()  # the metrics to choose from, if not the usual

    def __post_init__(self) -> None:
        check_choices(self)
        if not (self.k is None or isinstance(self.k, Integral)):
            raise InputError(f"k is {self.k!r}, but it counts neighbours. Give a whole number.")

    @property
    def distance(self) -> Metric:
        return metric_named(self.metric)

    def vote(self, ks: Iterable[int] = ()) -> Vote:
        """For these values of k, or for its own."""
        rule = RULES[self.rule]
        by_size = PRIORS[self.priors].by_size and not rule.per_class
        return Vote(rule, TIES[self.ties], tuple(ks) or (self.k or rule.default_k,), by_size)

    def limit(self, sizes: Ints, classes: Sequence[object], *, less_one: bool = False) -> Limit:
        """If the rule is free, the choice keeps to those that allow k."""
        rule = RULES["majority" if "rule" in self.free and self.k else self.rule]
        return rule.limit(sizes, classes, less_one=less_one)

    def within(self, limit: Limit) -> Method:
        """With a definite k. The default gives way to the limit; a k that was given does not."""
        k = min(self.vote().ks[0], limit.k) if self.k is None else int(self.k)
        limit.check(k)
        return replace(self, k=k)

    @property
    def before_voting(self) -> Method:
        """What shapes the distances. A new setting counts as such, until it is cleared here."""
        return replace(self, k=None, rule=Method.rule, ties=Method.ties, priors=Method.priors)

    def titles(self) -> Iterator[tuple[str, str]]:
        """Each setting that is worth a mention, and its words."""
        for each in options_of(self):
            value = getattr(self, each.name)
            if each.name in self.free:
                continue
            if each.choices and (title := each.choices[value].title):
                yield each.name, title
            elif each.name == "weights" and value:
                yield each.name, "learnt weights" if value == LEARN else "weights"
