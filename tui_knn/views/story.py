"""One case put into words: its distances, its scores and its decision."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from rich.text import Text

from tui_knn.arrays import Ints
from tui_knn.knn.ties import NOT_COVERED, is_zero
from tui_knn.knn.working import LIST_ALL_UP_TO, RUNNERS_UP
from tui_knn.phrases import counted, listed
from tui_knn.study.case import Case
from tui_knn.views.numbers import cell, decimals, exact_form
from tui_knn.views.text import Part, class_name, clip, line

LONGEST_SUM = 26  # characters
MOST_LISTED = 200  # where thousands tie


def outcome(truth: int, decision: int) -> tuple[str, str]:
    """A mark for how an object fared, and its style."""
    if decision == NOT_COVERED or truth < 0:
        return "", ""
    return ("✓", "green") if truth == decision else ("✗", "red")


class Story:
    """Neighbours are given by their place in the working's lists."""

    def __init__(self, case: Case) -> None:
        self.case, self.working, self.vote = case, case.working, case.plan.vote
        self.classes = case.plan.dataset.classes
        self.name = clip(case.name)
        self.voting = np.flatnonzero(self.working.votes)
        apart = 0 if self.vote.rule.per_class else min(len(self.voting) + 1, MOST_LISTED)
        self.distance = decimals(self.working.distances, apart)
        self.score = decimals(self.working.scores)

    @cached_property
    def lists_all(self) -> bool:
        return len(self.case.fold.rows) <= LIST_ALL_UP_TO

    @cached_property
    def nearest(self) -> Ints:
        """The start of the list of all training objects by distance."""
        count = MOST_LISTED if self.lists_all else self.vote.k + RUNNERS_UP
        if not self.vote.rule.per_class:
            count = max(count, min(len(self.voting) + 3, MOST_LISTED))
        return np.arange(min(count, len(self.working.rows)))

    @cached_property
    def in_file_order(self) -> Ints:
        return np.argsort(self.working.rows) if self.lists_all else self.nearest

    @cached_property
    def contenders_first(self) -> list[int]:
        """The classes with a voter, with the true one just behind the best."""
        best, truth = self.working.best, self.case.truth
        ahead = [label for label in self.working.standing if best[label]]
        if len(ahead) > 2 and truth in ahead:  # of many equals, the true class must stay in view
            ahead.insert(1, ahead.pop(ahead.index(truth)))
        rest = [label for label in self.working.standing if not best[label]]
        return ahead + sorted(rest, key=lambda label: label != truth)

    def title(self, width: int) -> Text:
        case = self.case
        ending: list[Part] = [", what if"] if case.is_what_if else []
        if case.truth >= 0:
            ending = [", class ", class_name(self.classes, case.truth)]
        if case.line not in (None, case.number + 1):
            ending.append(f", line {case.line}")
        values = self.values(case.values, width - line(self.name, " = ", *ending).cell_len)
        return line((self.name, "bold"), " = ", values, *ending)

    def values(self, values: Sequence[float] | np.ndarray, width: int) -> str:
        """As many of an object's values as fit."""
        cells = list(map(cell, self.case.plan.dataset.attributes, values[: max(width, 3) // 3]))
        cells += ["…"] * (len(cells) < len(values))
        while len(cells) > 1 and line(", ".join(cells)).cell_len + 2 > width:
            cells[-2:] = ["…"]
        return f"({', '.join(cells)})"

    def neighbour(self, at: int, width: int = 16) -> str:
        copies = self.working.copies[at]
        return clip(self.case.name_of(at), width) + f" ×{copies}" * bool(copies > 1)

    def form(self, at: int) -> str | None:
        low, high = map(float, self.working.distances.at(at))
        return exact_form(low, high, self.case.metric)

    def root(self, at: int) -> str:
        """The exact form, where it says more than the decimals do."""
        form = self.form(at) or ""
        return form if "√" in form or "/" in form else ""

    def value(self, at: int) -> str:
        """√2 = 1.414"""
        return " = ".join(filter(None, [self.root(at), self.distance(at)]))

    def addition(self, label: int, *, exact: bool = False) -> str | None:
        """How a class's score comes about, if that is short enough to check by hand."""
        voters, rule = self.working.voters(label), self.vote.rule
        if len(voters) > 8 or self.counts_heads:
            return None
        terms = [self.form(at) or ("" if exact else self.distance(at)) for at in voters]
        if not all(terms):
            return None
        if not rule.per_class:
            terms = [f"1/({term})" if "/" in term else f"1/{term}" for term in terms]
            votes = self.working.votes[voters]
            terms = [f"{n}×" * bool(n > 1) + term for n, term in zip(votes, terms, strict=True)]
        text = " + ".join(terms)
        return text if len(text) <= LONGEST_SUM else None

    def total(self, label: int) -> str:
        """√2 + √3 = 3.146"""
        score, addition = self.score(label), self.addition(label)
        if self.counts_heads:
            return counted(int(float(score)), "vote")
        if addition and (" " in addition or "√" in addition or "/" in addition):
            return f"{addition} = {score}"
        return f"sum {score}"

    @cached_property
    def only_identical_vote(self) -> bool:
        return bool(self.vote.rule.weigh and is_zero(self.working.distances)[self.voting].any())

    @property
    def counts_heads(self) -> bool:
        return self.only_identical_vote or not (self.vote.rule.per_class or self.vote.rule.weigh)

    def who_votes(self) -> Text:
        k, count = self.vote.k, int(self.working.votes.sum())
        nearest = "nearest object" if k == 1 else f"{k} nearest objects"
        verb = "votes" if k == 1 else "vote"
        if self.vote.rule.per_class:
            return line(f"The {nearest} of each class {verb}.")
        if self.only_identical_vote:
            return line(
                f"Only those at distance 0 vote, one vote each: {counted(count, 'object')}."
            )
        level = f", and {count - k:,} more as near as the last of them" * (count > k)
        return line(f"The {nearest} {verb}{level}.")

    def how_they_count(self) -> Text:
        if self.vote.rule.per_class:
            return line("Each class adds up its voters' distances. The smallest sum wins.")
        if self.counts_heads:
            return line("Each voter counts once. The class with most votes wins.")
        return line("Each voter counts 1/d. The class with the largest sum wins.")

    def sentence(self) -> Text:
        decision, truth = self.working.decision, self.case.truth
        if decision == NOT_COVERED:
            return line(
                *self._grounds(), f", so {self.name} is ", ("not covered", "bold yellow"), "."
            )
        given = line(class_name(self.classes, decision), style="bold")
        verdict: list[Part] = []
        if truth == decision:
            verdict = [": ", ("correct", "bold green")]
        elif truth >= 0:
            verdict = [": ", ("wrong", "bold red"), ", it is ", class_name(self.classes, truth)]
        first = ", the first listed" * bool(self.working.best.sum() > 1)
        return line(*self._grounds(), f", so {self.name} gets class ", given, first, *verdict, ".")

    def _grounds(self) -> list[Part]:
        leaders = self.working.standing[:2]
        winner = class_name(self.classes, leaders[0])
        if len(leaders) == 1:
            return ["Only class ", winner, " has voters"]
        sides = [self.addition(label, exact=True) for label in leaders]
        one, other = sides if all(sides) else map(self.score, leaders)
        if (best := self.working.best).sum() > 1:
            names = listed([clip(self.classes[label]) for label in np.flatnonzero(best)], 4)
            claim = "are equally near" if self.vote.rule.per_class else "share the vote"
            return [f"{one} = {other}: classes {names} {claim}"]
        if self.vote.rule.per_class:
            return [f"{one} < {other}: class ", winner, " is nearest"]
        claim = "most votes" if self.counts_heads else "most weight"
        return [f"{one} > {other}: class ", winner, f" has {claim}"]
