"""One case put into words: its distances and their terms, its scores and its decision."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from tui_knn.arrays import Bools, Ints
from tui_knn.knn.metrics.base import Pair
from tui_knn.knn.model import LIST_ALL_UP_TO, RUNNERS_UP
from tui_knn.knn.points import Points
from tui_knn.knn.ties import NOT_COVERED, Bounds
from tui_knn.phrases import brief, counted, equals, listed, object_name, shortest, value_of
from tui_knn.study.case import Case
from tui_knn.views.data import value_text
from tui_knn.views.document import Block, Listing
from tui_knn.views.text import NAME_WIDTH, Part, class_name, clip, filled, line, safe

LONGEST_SUM = 26  # characters
MOST_ADDED = 8  # voters whose sum is written out
WIN_BY_SIZE = "{} > {}: class {} has most for its size"
MOST_LISTED = 200  # where thousands tie
MOST_SHARES = 4  # of a profile that are written out


def outcome(truth: int, decision: int) -> tuple[str, str]:
    """A mark for how an object fared, and its style."""
    if decision == NOT_COVERED or truth < 0:
        return "", ""
    return ("✓", "green") if truth == decision else ("✗", "red")


class Decimals:
    """Spells the values alike, with the digits to part any of the first `apart` that differ.

    Sums are made `like` their parts, and both then have the same digits.
    """

    def __init__(self, values: Bounds, apart: int | None = None, like: Decimals | None = None):
        self._low, self._high, middles = values.low.tolist(), values.high.tolist(), values.middle
        sizes = [each for each in middles.tolist() if 0 < each < math.inf]
        least, most = min(sizes, default=1), max(sizes, default=1)
        if least < 1e-5 or most >= 1e15:
            self._kind, self._digits = "g", 4
        else:
            self._kind, self._digits = "f", max(3, 2 - math.floor(math.log10(least)))
            while self._digits and _are_round(sizes, self._digits - 1):
                self._digits -= 1
        if like and like._kind == self._kind:
            self._digits = max(self._digits, like._digits)

        order = middles[:apart].argsort()
        for near, far in pairwise(order.tolist()):
            while self._high[near] < self._low[far] and self(near) == self(far):
                self._digits += 1
        if like and like._kind == self._kind:
            like._digits = self._digits

    def __call__(self, at: int) -> str:
        low, high, form = self._low[at], self._high[at], f".{self._digits}{self._kind}"
        text = format(low, form)
        if text != format(high, form):
            # The shortest number in the range, so that a tie cannot round in two directions.
            text = format(shortest(low, high) or low, form)
        return text.replace("inf", "∞")


def _are_round(sizes: list[float], digits: int) -> bool:
    return all(abs(each - round(each, digits)) <= 1e-13 * each for each in sizes)


class Explanation:
    """The words for one case. Neighbours are given by their place in the working's lists."""

    def __init__(self, case: Case) -> None:
        self.case, self.working, self.vote = case, case.working, case.model.method.vote()
        (self.k,) = self.vote.ks
        self.classes = case.dataset.classes
        self.name = clip(object_name(case.name))
        self.lists_all = len(case.fold.rows) <= LIST_ALL_UP_TO
        self.voting = np.flatnonzero(self.working.votes)
        self.rule = self.vote.rule.as_applied(self.working.distances.at(self.voting))
        self.counts_votes = self.rule.counts_heads and not self.vote.by_size
        if self.rule.per_class:
            self.distance = Decimals(self.working.distances, apart=0)
            self.score = Decimals(self.working.scores, like=self.distance)
        else:
            self.distance = Decimals(self.working.distances, min(len(self.voting) + 1, MOST_LISTED))
            self.score = Decimals(self.working.scores)
        self._votes: list[int] = self.working.votes.tolist()
        self.voters: dict[int, list[int]] = defaultdict(list)  # of each class
        labels = self.working.labels[self.voting].tolist()
        for at, label in zip(self.voting.tolist(), labels, strict=True):
            self.voters[label].append(at)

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
        """The classes with a voter, the best first. The true one leads the best, or the rest."""
        best, truth = self.working.best, self.case.truth
        return sorted(self.working.standing, key=lambda label: (not best[label], label != truth))

    def title(self, width: int) -> Text:
        """x1 = (2, 4, 1), class A"""
        case, ending = self.case, line()
        if case.number is None:
            ending = line(", what if")
        if case.truth >= 0:
            ending = line(t", class {class_name(self.classes, case.truth)}")
        if case.number is not None and case.line != case.number + 1:
            ending = line(ending, f", line {case.line}")
        values = self.values(case.values, width - line(self.name, " = ", ending).cell_len)
        return line(t"{self.name:bold} = {values}{ending}")

    def values(self, values: Sequence[float] | np.ndarray, width: int) -> str:
        """As many of an object's values as fit."""
        most = max(width, 3) // 3
        cells = [*map(value_text, self.case.dataset.attributes, values[:most], strict=False)]
        if len(cells) < len(values):
            cells.append("…")
        while len(cells) > 1 and cell_len(safe(", ".join(cells))) + 2 > width:
            cells[-2:] = ["…"]
        return f"({', '.join(cells)})"

    def name_of(self, at: int, width: int = NAME_WIDTH) -> str:
        return clip(object_name(self.case.name_of(at)), width)

    def neighbour(self, at: int, width: int = 16) -> str:
        """y3, or y3 ×2 for two identical objects."""
        name, copies = self.name_of(at, width), self.working.copies[at]
        return f"{name} ×{copies}" if copies > 1 else name

    def form(self, at: int) -> str | None:
        """The distance exactly, as 3, 0.25, √2 or 17/21, if it has such a form."""
        return self.case.metric.exact_form(*map(float, self.working.distances.at(at)))

    @cached_property
    def _all_exact(self) -> bool:
        """Whether the nearest voters have exact forms. A stray root among decimals is noise."""
        return all(map(self.form, self.voting[:MOST_ADDED].tolist()))

    def root(self, at: int) -> str:
        """The exact form, where it says more than the decimals do."""
        form = self._all_exact and self.form(at)
        return form if form and ("√" in form or "/" in form) else ""

    def _addends(self, voters: list[int]) -> list[str]:
        """All in exact form, or all in decimals of one length."""
        if any(map(self.root, self.voting[:MOST_ADDED].tolist())):
            forms = [self.form(at) or "" for at in voters]
            if all(form and "." not in form for form in forms):
                return forms
        return [*map(self.distance, voters)]

    def addition(self, label: int) -> str:
        """How a class's score comes about, if that is short enough to check by hand."""
        voters = self.voters[label]
        votes, size = [self._votes[at] for at in voters], self.working.sizes[label]
        if self.rule.counts_heads:
            return f"{sum(votes)}/{size}" if self.vote.by_size else ""
        if len(voters) > MOST_ADDED:
            return ""
        terms = zip(votes, map(self.rule.addend, self._addends(voters)), strict=True)
        text = " + ".join(f"{copies}×{term}" if copies > 1 else term for copies, term in terms)
        if self.vote.by_size:
            text = f"({text})/{size}"
        return text if len(text) <= LONGEST_SUM else ""

    def _as_printed(self, label: int) -> float:
        """What a reader gets by working out the addition."""
        voters = self.voters[label]
        worth = [*map(value_of, self._addends(voters))]
        if not self.rule.per_class:
            worth = self.rule.worth(Bounds(*np.array([worth, worth]))).low.tolist()
        total = sum(each * self._votes[at] for at, each in zip(voters, worth, strict=True))
        if self.vote.by_size:
            total /= int(self.working.sizes[label])
        return total

    def total(self, label: int) -> str:
        """√2 + √3 = 3.146"""
        score, addition = self.score(label), self.addition(label)
        if self.counts_votes:
            return counted(int(float(score)), "vote")
        if addition and addition != score and not addition.isdecimal():
            return f"{addition} {equals(self._as_printed(label), score)} {score}"
        return f"sum {score}"

    def who_votes(self) -> str:
        return self.rule.who_votes(self.k, sum(self._votes))

    def how_they_count(self) -> str:
        return self.rule.how_they_count(self.vote.by_size)

    def sentence(self, *, marked: bool = True) -> Text:
        """Why the object gets its class and, if `marked`, whether that is right."""
        working, truth, grounds = self.working, self.case.truth, self._grounds()
        if working.decision == NOT_COVERED:
            return line(t"{grounds}, so {self.name} is {'not covered':bold yellow}.")
        given = class_name(self.classes, working.decision)
        start = t"{grounds}, so {self.name} gets class {given:bold}"
        if working.best.sum() > 1:
            start += t", {self.vote.ties.why(working.best, working.sizes)}"
        if truth < 0 or not marked:
            return line(start, ".")
        if truth == working.decision:
            return line(start, t": {'correct':bold green}.")
        return line(start, t": {'wrong':bold red}, it is {class_name(self.classes, truth)}.")

    def _grounds(self) -> Text:
        """3 < 5: class A is nearest"""
        leaders, best = self.working.standing[:2], np.flatnonzero(self.working.best)
        winner = class_name(self.classes, leaders[0])
        if len(leaders) == 1:
            return line(t"Only class {winner} has voters")
        sides, scores = [*map(self.addition, leaders)], self.working.scores.middle
        is_exact = (math.isclose(self._as_printed(at), scores[at], rel_tol=1e-12) for at in leaders)
        if not (all(sides) and all(is_exact)):
            sides = [*map(self.score, leaders)]
        if len(best) > 1:
            names = [clip(self.classes[at]) for at in best]
            return filled(self.rule.draw, *sides, listed(names, 4))
        return filled(WIN_BY_SIZE if self.vote.by_size else self.rule.win, *sides, winner)


def _edges(case: Case, neighbours: Ints) -> dict[str, Bools]:
    """Where each special rule applies, (neighbours, attributes)."""
    metric, nominal = case.metric, case.run.experiment.nominal
    missing = np.isnan(case.values_of(neighbours)) | np.isnan(case.values)
    found = {"missing: the training median is used": missing & ~nominal}
    if _by_profile(case):
        found["missing: the profile of all is used"] = missing & nominal
    elif metric.missing_word_note:
        found[metric.missing_word_note] = missing & nominal
    for note, where in metric.special_cases(case.point, case.points_of(neighbours)).items():
        found[note] = np.zeros_like(missing)
        found[note][:, ~nominal] = where
    return {note: where for note, where in found.items() if where.any()}


def _by_profile(case: Case) -> bool:
    return case.point.profiles is not None and case.metric.uses_profiles


def edge_notes(case: Case, neighbours: Ints) -> list[str]:
    """For each neighbour, the special rules that its distance needed."""
    found = {note: where.sum(axis=1) for note, where in _edges(case, neighbours).items()}
    return ["; ".join(note for note in found if found[note][at]) for at in range(len(neighbours))]


class DistanceTerms:
    """One distance opened into its terms, with every edge case marked where it happens."""

    def __init__(self, explanation: Explanation, at: int) -> None:
        case = self._case = explanation.case
        self._explanation, self._at = explanation, at
        self._attributes, self._nominal = case.dataset.attributes, case.run.experiment.nominal
        points = case.point, case.points_of(np.array([at]))
        self._typed = np.array([case.values, case.values_of(at)])
        self._used = self._typed.copy()
        self._used[:, ~self._nominal] = [each.numbers[0] for each in points]
        changed = self._used[:, ~self._nominal][(self._used != self._typed)[:, ~self._nominal]]
        rounded = _by_profile(case) or any(value_of(brief(each)) != each for each in changed)
        self._pair = Pair(*points, self._texts, float(case.working.distances.middle[at]), rounded)
        self._names = explanation.name, explanation.name_of(at)
        self._subject = "d({}, {})".format(*self._names)
        self._general = case.metric.formula
        if case.point.weights is not None:
            self._general = f"weighted {self._general}"

    def formula(self, width: int) -> Text:
        """The fullest working that fits."""
        metric, explanation = self._case.metric, self._explanation
        result = explanation.form(self._at) or explanation.distance(self._at)
        workings = [
            *(f"{text} {equals(worked, result)}" for text, worked in metric.workings(self._pair)),
            f"{self._general} =",
        ]
        options = (line(f"{self._subject} = {each} {result}") for each in workings)
        fitting = (option for option in options if option.cell_len <= width)
        return next(fitting, line(f"{self._subject} = {result}"))

    def table(self) -> Listing:
        """Each attribute's two values, its working and any note."""
        metric, sheet = self._case.metric, self._case.metric.worksheet(self._pair)
        found = _edges(self._case, np.array([self._at]))

        def cells(at: int) -> list[Part]:
            notes = [note for note, where in found.items() if where[0, at]]
            if not notes and self._nominal[at] and not _by_profile(self._case):
                notes = [metric.nominal_note]
            values = [value_text(self._attributes[at], value) for value in self._typed[:, at]]
            for side, used in enumerate(self._texts(at)):
                if used != values[side] and not self._nominal[at]:
                    values[side] += f" → {used}"
            name = clip(self._attributes[at].name, 30)
            return [name, *values, *sheet.rows[at], ("; ".join(notes), "dim")]

        *before, word, total = sheet.footer
        column = sum(value_of(row[-1]) for row in sheet.rows if row[-1])
        if word == "sum" and equals(column, total) == "≈":
            word = "sum ≈"
        header = ["attribute", *self._names, *sheet.titles, ""]
        rows = map(cells, range(len(sheet.rows)))
        footer = ["", "", "", *before, word, total, ""]
        return Listing(header, rows, "<" + ">" * (len(header) - 2) + "<", footer)

    def blocks(self) -> Iterator[Block]:
        """The formula with its result, and the terms."""
        explanation, profiles = self._explanation, self._case.model.space.profiles
        forms = explanation.root(self._at), explanation.distance(self._at)
        value = " = ".join(filter(None, forms))
        yield line(t"{self._subject} = {self._general} = {value:bold}")
        yield from map(line, self._case.metric.worksheet(self._pair).remarks)
        if profiles and _by_profile(self._case):
            names = [clip(explanation.classes[at], 12) for at in profiles.classes]
            meaning = f"A word stands for its shares of {listed(names, MOST_SHARES)}."
            yield line(meaning, " ‖ ‖ is this metric between two such.")
        yield self.table()

    def _texts(self, at: int) -> tuple[str, str]:
        """An attribute's two values as they enter the distance: filled in, and scaled."""
        if self._nominal[at] and _by_profile(self._case):
            return self._profile(self._pair.x, at), self._profile(self._pair.y, at)
        texts = [value_text(self._attributes[at], value) for value in self._typed[:, at]]
        for side, used in enumerate(self._used[:, at]):
            if used != self._typed[side, at] and not self._nominal[at]:
                texts[side] = brief(used)
        return texts[0], texts[1]

    def _profile(self, point: Points, at: int) -> str:
        assert point.profiles is not None
        shares = point.profiles.reshape(point.codes.size, -1)[self._nominal[:at].sum()]
        texts = [f"{share:.3f}".removeprefix("0") for share in shares[:MOST_SHARES]]
        if len(shares) > MOST_SHARES:
            texts.append("…")
        return f"({' '.join(texts)})"
