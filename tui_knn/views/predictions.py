"""A new file's rows as they were, each with its prediction and the classes' shares."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Ints, slices
from tui_knn.data.cells import parse_number
from tui_knn.data.options import columns_named
from tui_knn.data.source_rows import Copy, NewColumn
from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.scores import PLACES, Threshold, outcomes, total
from tui_knn.phrases import counted, listed, on_lines, percent, quoted, shown
from tui_knn.study.expected import Expected, expected_score
from tui_knn.study.plan import Plan
from tui_knn.study.remarks import remarks
from tui_knn.views import report
from tui_knn.views.document import Block, Listing, NoteText

PARTS = 10**PLACES
AT_ONCE = 5_000_000  # shares


class Predictions:
    """The page of the `predict` command."""

    def __init__(self, plan: Plan, only: Sequence[str] = (), cut_off: str | None = None) -> None:
        """`only` has lists of columns, such as "id,prediction". `cut_off` is such as "yes=0.2"."""
        experiment, dataset = plan.experiment, plan.dataset
        assert experiment.tested.original
        self.plan, self.original = plan, experiment.tested.original
        labels = np.flatnonzero(experiment.class_sizes)
        self.classes = report.label_names(dataset, labels.tolist())  # those that training has
        self.titles = titles = _titles(self.original.names, self.classes)
        # A submission may want the predictions under the class column's own name.
        asked = {name.strip().casefold() for entry in only for name in entry.split(",")}
        if dataset.label.casefold() in asked - {*map(str.casefold, titles)}:
            titles[len(self.original.names)] = dataset.label
        self.only = [n - 1 for entry in only for n in columns_named(entry, titles, "The output")]
        threshold = None if cut_off is None else _threshold(cut_off, dataset.classes, labels)

        run, fold = plan.runs[0], experiment.fold()
        model, calibration = run.model(fold), run.calibration(fold)
        self.decisions = decisions = np.empty(len(experiment), np.intp)
        self.shares = np.empty((len(experiment), len(labels)), np.uint16)  # in PARTS
        for some in progress.steps(slices(len(experiment), AT_ONCE // len(labels)), "Predicting"):
            shares, decisions[some] = outcomes(model, fold.values[some], calibration)
            self.shares[some] = np.rint(shares[:, labels] * PARTS)
            if threshold:
                decisions[some] = threshold.applied(shares, decisions[some], fold.training.sizes)

        self.expected = expected = expected_score(run, plan.choice, threshold)
        self.remarks = [expected] if isinstance(expected, Note) else []
        if isinstance(expected, Expected) and not threshold:  # which gives up score on purpose
            self.remarks += remarks([expected.result], automatic=plan.request.auto)
        self.notes = [*self._notes(threshold)]

    def _notes(self, threshold: Threshold | None) -> Iterator[Note]:
        """The setting, and how far to trust it."""
        plan = self.plan
        yield Note(f"{'Chose' if plan.choice else 'Used'} {report.method_words(plan.method)}.")
        if isinstance(self.expected, Expected):
            yield from _outlook(self.expected, threshold)
        yield from self.remarks
        advised = {each.option for remark in self.remarks for each in remark.advice}
        if isinstance(self.expected, Expected) and not (plan.choice or "auto" in advised):
            text = "Part of the setting was given, so none of it was chosen."
            yield Note(text, (Advice("To find a better setting", "auto"),))
        known = total(plan.experiment.truth, self.decisions)
        if known.objects:
            objects = counted(known.objects, "new object")
            yield Note(f"On the {objects} with a class, the score is {percent(known.score)}.")
        if skipped := self.original.skipped:
            yield Note(f"Rows with no object are not written, from {on_lines(skipped)}.")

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
        places = self.only or range(len(self.titles))
        yield [self.titles[place] for place in places]
        names = report.label_names(self.plan.dataset, self.decisions.tolist())
        objects = zip(self.original.cells(), names, self.shares / PARTS, strict=True)
        for cells, name, shares in objects:
            row = [*cells, name or "", *shares.tolist()]
            yield [row[place] for place in places]

    def blocks(self) -> Iterator[Block]:
        yield from report.opening(self.plan, "k-NN predictions")
        yield from map(NoteText, self.notes)
        header, *rows = ([*map(str, row)] for row in self.rows())
        yield Listing(header, rows, "<")

    def data(self) -> dict[str, Any]:
        expected = self.expected if isinstance(self.expected, Expected) else None
        return report.plan_data(self.plan) | {
            "metric": self.plan.method.metric,
            "expected": expected and report.expected_data(expected),
            "remarks": [*map(str, self.remarks)],
            "lines": self.plan.experiment.lines.tolist(),
            "predictions": report.label_names(self.plan.dataset, self.decisions.tolist()),
            "shares": dict(zip(self.classes, (self.shares.T / PARTS).tolist(), strict=True)),
        }


def _outlook(expected: Expected, threshold: Threshold | None) -> Iterator[Note]:
    """The score to expect, and how much of a rare class or of the threshold's class is found."""
    experiment, figures = expected.result.run.experiment, expected.figures
    low, high = (percent(end, 0) for end in expected.interval)
    way = "" if experiment.way == "shuffled" else f" {experiment.way}"
    yield Note(
        f"Expect about {percent(figures.score, 0)} to be right ({low} to {high}), by "
        f"cross-validation{way} on {counted(figures.objects, 'training object')}."
    )
    advice = []
    if expected.cut_offs and not threshold:
        lower = expected.cut_offs[len(expected.cut_offs) // 2]
        found, flagged = lower.found / lower.rare, lower.wrongly_flagged / lower.others
        purpose = f"To find {percent(found, 0)} and flag {percent(flagged)}"
        spelled = report.spelled_threshold(lower, experiment.dataset)
        advice.append(Advice(purpose, "threshold", spelled))
        threshold = lower.threshold
    if threshold:
        name = shown(experiment.dataset.classes[threshold.label], 20)
        own = expected.result.scores.per_class[threshold.label]
        flagged = (own.assigned - own.correct) / max(figures.objects - own.objects, 1)
        text = f"Expect to find {percent(own.score, 0)} of class {name}, and to flag"
        yield Note(f"{text} {percent(flagged)} of the rest wrongly.", tuple(advice))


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
