"""The one description of a classifier. It is also the key under which results are remembered."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final, Literal

from tui_knn.knn.metrics import Metric, metric_named
from tui_knn.knn.scales import NOMINAL_METRICS, SCALES
from tui_knn.knn.ties import TIES
from tui_knn.knn.vote import PRIORS, RULES, Vote
from tui_knn.options import option, options_of

LEARN: Final = "learn"


@dataclass(frozen=True)
class Method:
    """A classifier with nothing left open. `study.plan.resolve` makes one from a request.

    Each `option` yields a flag, a Setup row, words in the title bar, and a key in the JSON.
    """

    k: int = option(2, "How many neighbours: 2 under concept, else 5.")
    rule: str = option("concept", "Who votes, and who wins.", choices=RULES, key="r")
    ties: str = option("abstain", "What a tie leads to.", choices=TIES, key="t")
    scale: str = option("none", "Scale the attributes.", choices=SCALES, key="s")
    nominal_metric: str = option("overlap", "How words are compared.", choices=NOMINAL_METRICS)
    weights: Literal["learn"] | tuple[float, ...] = option(  # none, or one for each attribute
        (), "Of the attributes: learn, or such as age=2,chol=0.", "WEIGHTS"
    )
    priors: str = option("training", "Whether large classes count for more.", choices=PRIORS)
    metric: str = "euclidean"

    @property
    def settings(self) -> dict[str, Any]:
        """Every option by name."""
        return {each.name: getattr(self, each.name) for each in options_of(Method)}

    @property
    def distance(self) -> Metric:
        return metric_named(self.metric)

    @property
    def by_size(self) -> bool:
        """Whether each class's votes are divided by its size."""
        return PRIORS[self.priors].by_size and not RULES[self.rule].per_class

    @property
    def before_voting(self) -> Method:
        """What shapes the distances. A new setting counts as such, until it is cleared here."""
        return self.but(k=Method.k, rule=Method.rule, ties=Method.ties, priors=Method.priors)

    def but(self, **changes: Any) -> Method:
        return replace(self, **changes)

    def vote(self, ks: Iterable[int] = ()) -> Vote:
        """The vote at these values of k, or at its own."""
        return Vote(RULES[self.rule], TIES[self.ties], tuple(ks) or (self.k,), self.by_size)

    def titles(self) -> Iterator[tuple[str, str]]:
        return titles_of(self.settings)


@dataclass(frozen=True)
class Auto:
    """What a method is to be chosen from."""

    held: frozendict[str, Any] = frozendict()  # as `Method` takes them
    metrics: tuple[str, ...] = ()  # if not the usual

    @property
    def settings(self) -> dict[str, Any]:
        """Every option by name. One that is to be chosen is None."""
        return dict.fromkeys(Method().settings) | {"priors": Method.priors, **self.held}

    @property
    def by_size(self) -> bool:
        """Whether each class's votes are divided by its size."""
        return Method(**{"rule": "majority", **self.held}).by_size

    def but(self, metric: str | None = None, **changes: Any) -> Auto:
        """A copy that holds other settings. One that is None is to be chosen."""
        held = {name: value for name, value in (self.held | changes).items() if value is not None}
        return Auto(frozendict(held), (metric,) if metric else self.metrics)


def titles_of(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and the words of each of these settings that is worth a mention."""
    for each in options_of(Method):
        value = settings[each.name]
        if value in each.choices and each.choices[value].title:
            yield each.name, each.choices[value].title
        elif value == LEARN:
            yield each.name, "learnt weights"
        elif each.name == "weights" and value:
            yield each.name, "weights"
