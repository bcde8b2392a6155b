"""One case put into words: its distances, its scores and its decision."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from tui_knn.arrays import Ints
from tui_knn.digits import equals, value_of
from tui_knn.knn.ties import NOT_COVERED, Bounds
from tui_knn.knn.working import LIST_ALL_UP_TO, RUNNERS_UP
from tui_knn.phrases import counted, listed, object_name
from tui_knn.study.case import Case
from tui_knn.views.numbers import Decimals, cell
from tui_knn.views.text import NAME_WIDTH, Part, class_name, clip, filled, line, safe

LONGEST_SUM = 26  # characters
MOST_ADDED = 8  # voters whose sum is written out
WIN_BY_SIZE = "{} > {}: class {} has most for its size"
MOST_LISTED = 200  # where thousands tie


def outcome(truth: int, decision: int) -> tuple[str, str]:
    """A mark for how an object fared, and its style."""
    if decision == NOT_COVERED or truth < 0:
        return "", ""
    return ("✓", "green") if truth == decision else ("✗", "red")


class Explanation:
    """Neighbours are given by their place in the working's lists."""

    def __init__(self, case: Case) -> None:
        self.case, self.working, self.vote = case, case.working, case.model.method.vote()
        (self.k,) = self.vote.ks
        self.classes = case.dataset.classes
        self.name = clip(object_name(case.name))
        self.voting = np.flatnonzero(self.working.votes)
        self.rule = self.vote.rule.as_applied(self.working.distances.at(self.voting))
        apart = 0 if self.rule.per_class else min(len(self.voting) + 1, MOST_LISTED)
        self.distance = Decimals(self.working.distances, apart)
        self.score = Decimals(
            self.working.scores, like=self.distance if self.rule.per_class else None
        )
        self._forms: dict[int, str | None] = {}
        self._votes: list[int] = self.working.votes.tolist()
        self.voters: dict[int, list[int]] = defaultdict(list)  # of each class
        for at, label in zip(
            self.voting.tolist(), self.working.labels[self.voting].tolist(), strict=True
        ):
            self.voters[label].append(at)

    @cached_property
    def lists_all(self) -> bool:
        return len(self.case.fold.rows) <= LIST_ALL_UP_TO

    @cached_property
    def nearest(self) -> Ints:
        """The start of the list of all training objects by distance."""
        count = MOST_LISTED if self.lists_all else self.k + RUNNERS_UP
        if not self.rule.per_class:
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
        ending: list[Part] = [", what if"] if case.number is None else []
        if case.truth >= 0:
            ending = [", class ", class_name(self.classes, case.truth)]
        if case.number is not None and case.line != case.number + 1:
            ending.append(f", line {case.line}")
        values = self.values(case.values, width - line(self.name, " = ", *ending).cell_len)
        return line((self.name, "bold"), " = ", values, *ending)

    def values(self, values: Sequence[float] | np.ndarray, width: int) -> str:
        """As many of an object's values as fit."""
        cells = list(
            map(cell, self.case.dataset.attributes, values[: max(width, 3) // 3], strict=False)
        )
        if len(cells) < len(values):
            cells.append("…")
        while len(cells) > 1 and cell_len(safe(", ".join(cells))) + 2 > width:
            cells[-2:] = ["…"]
        return f"({', '.join(cells)})"

    def name_of(self, at: int, width: int = NAME_WIDTH) -> str:
        return clip(object_name(self.case.name_of(at)), width)

    def neighbour(self, at: int, width: int = 16) -> str:
        name, copies = self.name_of(at, width), self.working.copies[at]
        return f"{name} ×{copies}" if copies > 1 else name

    def form(self, at: int) -> str | None:
        if at not in self._forms:
            low, high = map(float, self.working.distances.at(at))
            self._forms[at] = self.case.metric.exact_form(low, high)
        return self._forms[at]

    @cached_property
    def _all_exact(self) -> bool:
        """Whether the nearest voters have exact forms. A stray root among decimals is noise."""
        return all(map(self.form, self.voting[:MOST_ADDED].tolist()))

    @cached_property
    def _adds_roots(self) -> bool:
        return any(map(self.root, self.voting[:MOST_ADDED].tolist()))

    def root(self, at: int) -> str:
        """The exact form, where it says more than the decimals do."""
        form = (self._all_exact and self.form(at)) or ""
        return form if "√" in form or "/" in form else ""

    def value(self, at: int) -> str:
        """√2 = 1.414"""
        return " = ".join(filter(None, [self.root(at), self.distance(at)]))

    def _addends(self, voters: list[int]) -> list[str]:
        """All in exact form, or all in decimals of one length."""
        forms = [self.form(at) or "" for at in voters] if self._adds_roots else [""]
        are_exact = all(form and "." not in form for form in forms)
        return forms if are_exact else [*map(self.distance, voters)]

    def addition(self, label: int, *, exact: bool = False) -> str | None:
        """How a class's score comes about, if that is short enough to check by hand."""
        voters = self.voters[label]
        votes, size = [self._votes[at] for at in voters], self.working.sizes[label]
        if self.rule.counts_heads:
            return f"{sum(votes)}/{size}" if self.vote.by_size else None
        if len(voters) > MOST_ADDED:
            return None
        addends = self._addends(voters)
        if exact and not all(map(self._is_unrounded, voters, addends, strict=False)):
            return None
        terms = zip(votes, map(self.rule.addend, addends), strict=True)
        text = " + ".join(f"{copies}×{term}" if copies > 1 else term for copies, term in terms)
        text = f"({text})/{size}" if self.vote.by_size else text
        return text if len(text) <= LONGEST_SUM else None

    def _is_unrounded(self, at: int, addend: str) -> bool:
        form = self.form(at)
        return form is not None and value_of(form) == value_of(addend)

    def _as_printed(self, label: int) -> float:
        """What a reader gets by working out the addition."""
        voters = self.voters[label]
        worth = [*map(value_of, self._addends(voters))]
        if not self.rule.per_class:
            worth = self.rule.worth(Bounds(*np.array([worth, worth]))).low.tolist()
        size = self.working.sizes[label] if self.vote.by_size else 1
        total = sum(each * self._votes[at] for at, each in zip(voters, worth, strict=True))
        return total / int(size)

    def total(self, label: int) -> str:
        """√2 + √3 = 3.146"""
        score, addition = self.score(label), self.addition(label)
        if self.counts_votes:
            return counted(int(float(score)), "vote")
        if addition and addition != score and not addition.isdecimal():
            return f"{addition} {equals(self._as_printed(label), score)} {score}"
        return f"sum {score}"

    @property
    def counts_votes(self) -> bool:
        return self.rule.counts_heads and not self.vote.by_size

    def who_votes(self) -> str:
        return self.rule.who_votes(self.k, sum(self._votes))

    def how_they_count(self) -> str:
        return self.rule.how_they_count(self.vote.by_size)

    def sentence(self, *, marked: bool = True) -> Text:
        decision, truth, grounds = self.working.decision, self.case.truth, self._grounds()
        if decision == NOT_COVERED:
            return filled("{}, so {} is {}.", grounds, self.name, ("not covered", "bold yellow"))
        given = line(class_name(self.classes, decision), style="bold")
        if self.working.best.sum() > 1:
            given = filled(
                "{}, {}", given, self.vote.ties.why(self.working.best, self.working.sizes)
            )
        start = filled("{}, so {} gets class {}", grounds, self.name, given)
        if truth < 0 or not marked:
            return filled("{}.", start)
        if truth == decision:
            return filled("{}: {}.", start, ("correct", "bold green"))
        return filled(
            "{}: {}, it is {}.", start, ("wrong", "bold red"), class_name(self.classes, truth)
        )

    def _grounds(self) -> Text:
        leaders, best = self.working.standing[:2], np.flatnonzero(self.working.best)
        winner = class_name(self.classes, leaders[0])
        if len(leaders) == 1:
            return filled("Only class {} has voters", winner)
        sums = [*takewhile(bool, (self.addition(label, exact=True) or "" for label in leaders))]
        sides = sums if len(sums) == 2 else [*map(self.score, leaders)]
        if len(best) > 1:
            return filled(
                self.rule.draw, *sides, listed([clip(self.classes[at]) for at in best], 4)
            )
        return filled(WIN_BY_SIZE if self.vote.by_size else self.rule.win, *sides, winner)
