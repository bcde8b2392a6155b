"""A new file's rows as they were, each with its prediction and the classes' shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn import progress
from tui_knn.arrays import Ints, slices
from tui_knn.data.cells import parse_number
from tui_knn.data.options import columns_named
from tui_knn.data.source_rows import Copy, NewColumn, SourceRows
from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.scores import total
from tui_knn.knn.shares import PLACES, Threshold, outcomes
from tui_knn.phrases import counted, listed, on_lines, percent, quoted, shown
from tui_knn.study.expected import Expected, expected_score
from tui_knn.study.plan import Plan
from tui_knn.study.remarks import remarks
from tui_knn.views.choice import method_words
from tui_knn.views.document import Block, Listing, NoteText
from tui_knn.views.report import expected_data, label_names, opening, plan_data, spelled_threshold

PARTS = 10**PLACES
AT_ONCE = 5_000_000  # shares
WAYS = {"shuffled": "", "in runs": " in runs", "by group": " by group"}


@dataclass(frozen=True, eq=False)
class Predictions:
    plan: Plan
    original: SourceRows
    decisions: Ints
    labels: Ints  # the classes that training has
    shares: NDArray[np.uint16]  # (objects, labels), in PARTS
    expected: Expected | Note  # or why there is none
    titles: Sequence[str]  # of the file's columns, and then of the new ones
    only: Sequence[int] = ()  # the columns to write, by their places in `titles`
    threshold: Threshold | None = None

    @classmethod
    def of(cls, plan: Plan, only: Sequence[str] = (), cut_off: str | None = None) -> Predictions:
        """`only` has lists of columns, such as "id,prediction". `cut_off` is such as "yes=0.2"."""
        experiment, original = plan.experiment, plan.experiment.tested.original
        assert original
        labels = np.flatnonzero(experiment.class_sizes)
        titles = _titles(original.names, label_names(plan.dataset, labels.tolist()))
        # A submission may want the predictions under the class column's own name.
        asked = {name.strip().casefold() for entry in only for name in entry.split(",")}
        if plan.dataset.label.casefold() in asked - {*map(str.casefold, titles)}:
            titles[len(original.names)] = plan.dataset.label
        chosen = [n - 1 for entry in only for n in columns_named(entry, titles, "The output")]
        threshold = None if cut_off is None else _threshold(cut_off, plan.dataset.classes, labels)

        run, fold = plan.runs[0], experiment.fold()
        model, calibration = run.model(fold), run.calibration(fold)
        decisions = np.empty(len(experiment), np.intp)
        parts = np.empty((len(experiment), len(labels)), np.uint16)
        for some in progress.steps(slices(len(experiment), AT_ONCE // len(labels)), "Predicting"):
            shares, decisions[some] = outcomes(model, fold.values[some], calibration)
            parts[some] = np.rint(shares[:, labels] * PARTS)
            if threshold:
                decisions[some] = threshold.applied(shares, decisions[some], fold.training.sizes)
        expected = expected_score(plan, threshold)
        return cls(plan, original, decisions, labels, parts, expected, titles, chosen, threshold)

    @cached_property
    def notes(self) -> list[Note]:
        """The setting, and how far to trust it."""
        plan = self.plan
        notes = [Note(f"{'Chose' if plan.choice else 'Used'} {method_words(plan.method)}.")]
        notes += (
            self._outlook(self.expected) if isinstance(self.expected, Expected) else [self.expected]
        )
        known = total(plan.experiment.truth, self.decisions)
        if known.objects:
            objects = counted(known.objects, "new object")
            notes.append(
                Note(f"On the {objects} with a class, the score is {percent(known.score)}.")
            )
        if skipped := self.original.skipped:
            notes.append(Note(f"Rows with no object are not written, from {on_lines(skipped)}."))
        return notes

    def _outlook(self, expected: Expected) -> Iterator[Note]:
        low, high = (percent(end, 0) for end in expected.interval)
        objects = counted(expected.figures.objects, "training object")
        yield Note(
            f"Expect about {percent(expected.figures.score, 0)} to be right ({low} to {high}), by "
            f"cross-validation{WAYS[self.plan.experiment.way]} on {objects}."
        )
        if self.threshold:
            yield Note(self._finding(self.threshold.label, expected))
        elif expected.cut_offs:
            lower = expected.cut_offs[len(expected.cut_offs) // 2]
            found, flagged = lower.found / lower.rare, lower.wrongly_flagged / lower.others
            purpose = f"To find {percent(found, 0)} and flag {percent(flagged)}"
            advice = Advice(purpose, "threshold", spelled_threshold(lower, self.plan.dataset))
            yield Note(self._finding(lower.threshold.label, expected), (advice,))
        poor = self._remarks(expected)
        yield from poor
        advised = {each.option for remark in poor for each in remark.advice}
        if not (self.plan.choice or "auto" in advised):
            text = "Part of the setting was given, so none of it was chosen."
            yield Note(text, (Advice("To find a better setting", "auto"),))

    def _finding(self, label: int, expected: Expected) -> str:
        name, own = self.plan.dataset.classes[label], expected.result.scores.per_class[label]
        flagged = (own.assigned - own.correct) / max(expected.figures.objects - own.objects, 1)
        return (
            f"Expect to find {percent(own.score, 0)} of class {shown(name, 20)}, and to flag "
            f"{percent(flagged)} of the rest wrongly."
        )

    def _remarks(self, expected: Expected) -> list[Note]:
        """What `report` would say of the result. A threshold gives up score on purpose."""
        if self.threshold:
            return []
        return [*remarks([expected.result], automatic=self.plan.request.auto)]

    @cached_property
    def copy(self) -> Copy:
        """The new file with the new columns, in its own style."""
        first, *others = self.titles[len(self.original.names) :]
        fractions = (np.arange(PARTS + 1) / PARTS).tolist()
        added = [NewColumn(first, [*self.plan.dataset.classes, ""], self.decisions)]
        for title, shares in zip(others, self.shares.T, strict=True):
            added.append(NewColumn(title, fractions, shares.astype(np.intp)))
        return self.original.with_columns(added, self.only)

    def rows(self) -> Iterator[Sequence[object]]:
        titles = self.titles
        places = self.only or range(len(titles))
        yield [titles[place] for place in places]
        names = label_names(self.plan.dataset, self.decisions.tolist())
        for cells, name, shares in zip(
            self.original.cells(), names, self.shares / PARTS, strict=True
        ):
            row = [*cells, name or "", *shares.tolist()]
            yield [row[place] for place in places]

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN predictions")
        yield from map(NoteText, self.notes)
        header, *rows = ([*map(str, row)] for row in self.rows())
        yield Listing(header, rows, "<")

    def data(self) -> dict[str, Any]:
        names = label_names(self.plan.dataset, self.labels.tolist())
        expected = self.expected if isinstance(self.expected, Expected) else None
        return plan_data(self.plan) | {
            "metric": self.plan.method.metric,
            "expected": expected and expected_data(expected),
            "remarks": [*map(str, self._remarks(expected) if expected else [self.expected])],
            "lines": self.plan.experiment.lines.tolist(),
            "predictions": label_names(self.plan.dataset, self.decisions.tolist()),
            "shares": dict(zip(names, (self.shares.T / PARTS).tolist(), strict=True)),
        }


def _threshold(text: str, classes: Sequence[str], trained: Ints) -> Threshold:
    """What text such as yes=0.2 or yes=20% stands for."""
    name, _, number = (part.strip() for part in text.rpartition("="))
    share = parse_number(number.removesuffix("%"))
    if share is not None and number.endswith("%"):
        share /= 100
    if not name or share is None or not 0 < share <= 1:
        raise InputError(
            f"{quoted(text)} is no threshold. Give a class and a share up to 1, such as yes=0.2."
        )
    labels = [at for at in trained.tolist() if classes[at] == name]
    labels = labels or [at for at in trained.tolist() if classes[at].casefold() == name.casefold()]
    if len(labels) != 1:
        names = listed([quoted(classes[at]) for at in trained], last="or")
        raise InputError(f"Training has no class {quoted(name)}. Give {names}.")
    return Threshold(labels[0], share)


def _titles(given: Sequence[str], classes: Sequence[str | None]) -> list[str]:
    """The file's names, then new ones that differ from them: it may hold earlier predictions."""
    added = ["prediction", *(f"share:{name}" for name in classes)]
    tries = ([f"{each} {turn}" if turn > 1 else each for each in added] for turn in count(1))
    return [*given, *next(each for each in tries if not {*each} & {*given})]
