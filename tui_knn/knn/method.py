"""The one description of a classifier. It is also the key under which results are remembered."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral

from tui_knn.errors import InputError
from tui_knn.knn.metrics import Metric, metric_named
from tui_knn.knn.rules import RULES, Limit
from tui_knn.knn.scales import SCALES
from tui_knn.knn.ties import TIES
from tui_knn.knn.vote import Vote
from tui_knn.options import check_choices, option, options_of


@dataclass(frozen=True)
class Method:
    """Each `option` yields a flag, a Setup row, words in the title bar, and a key in the JSON."""

    k: int | None = option(None, "How many neighbours: 2 under concept, else 5.", kind=int)
    rule: str = option("concept", "Who votes, and who wins.", choices=RULES, key="r")
    ties: str = option("abstain", "What a tie leads to.", choices=TIES, key="t")
    scale: str = option("none", "Scale the attributes.", choices=SCALES, key="s")
    metric: str = "euclidean"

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
        return Vote(rule, TIES[self.ties], tuple(ks) or (self.k or rule.default_k,))

    def within(self, limit: Limit) -> "Method":
        """With a definite k. The default gives way to the limit; a k that was given does not."""
        k = min(self.vote().ks[0], limit.k) if self.k is None else int(self.k)
        limit.check(k)
        return replace(self, k=k)

    @property
    def before_voting(self) -> "Method":
        """What shapes the distances. A new setting counts as such, until it is cleared here."""
        return replace(self, k=None, rule=Method.rule, ties=Method.ties)

    def titles(self) -> Iterator[tuple[str, str]]:
        """Each setting that is worth a mention, and its words."""
        for each in options_of(self):
            if each.choices and (title := each.choices[getattr(self, each.name)].title):
                yield each.name, title
