"""A new file's rows as they were, each with its prediction and the classes' shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Ints
from tui_knn.data.infer.choices import columns_named
from tui_knn.data.source_rows import Copy, NewColumn, SourceRows
from tui_knn.errors import Advice, Note
from tui_knn.knn.scores import Figures, total
from tui_knn.knn.vote import Precision
from tui_knn.phrases import counted, on_lines, shown
from tui_knn.study.outlook import outlook
from tui_knn.study.plan import Plan
from tui_knn.views.choice import method_words
from tui_knn.views.document import Block, NoteText
from tui_knn.views.numbers import percent
from tui_knn.views.report import label_names, opening, plan_data
from tui_knn.views.table import Listing

PARTS = 10_000  # shares have four decimals


@dataclass(frozen=True, eq=False)
class Predictions:
    plan: Plan
    original: SourceRows
    decisions: Ints
    labels: Ints  # the classes that training has
    shares: NDArray[np.uint16]  # (objects, labels), in PARTS
    expected: Figures | None
    only: Sequence[int] = ()  # the columns to write, by their places in `titles`

    @classmethod
    def of(cls, plan: Plan, only: Sequence[str] = ()) -> Predictions:
        """`only` has lists of columns, such as "id,prediction"."""
        (run,), experiment = plan.runs, plan.experiment
        assert experiment.tested.original
        labels, decisions = (
            np.flatnonzero(experiment.class_sizes),
            np.empty(len(experiment), np.intp),
        )
        titles = _titles(
            experiment.tested.original.names, label_names(plan.dataset, labels.tolist())
        )
        chosen = [n - 1 for entry in only for n in columns_named(entry, titles, "The output")]
        shares = np.empty((len(experiment), len(labels)), np.uint16)
        for tally in run.tallies(precision=Precision.SHARES):
            decisions[tally.objects] = tally.decisions[0]
            shares[tally.objects] = np.rint(plan.method.vote().shares(tally)[0][:, labels] * PARTS)
        return cls(
            plan, experiment.tested.original, decisions, labels, shares, outlook(plan), chosen
        )

    @property
    def notes(self) -> list[Note]:
        """The setting, and how far to trust it."""
        how = "Chose" if self.plan.choice else "Used"
        sentences = [f"{how} {method_words(self.plan.method)}."]
        if expected := self.expected:
            low, high = (percent(end, 0) for end in expected.interval)
            sentences.append(
                f"Expect about {percent(expected.score, 0)} to be right ({low} to {high}), by "
                f"cross-validation on {counted(expected.objects, 'training object')}."
            )
        else:
            sentences.append("There are too few training objects to say what score to expect.")
        if (known := total(self.plan.experiment.truth, self.decisions)).objects:
            objects = counted(known.objects, "new object")
            sentences.append(f"Of the {objects} with a class, {percent(known.score)} are right.")
        return [*map(Note, sentences), *self._cautions()]

    def _cautions(self) -> Iterator[Note]:
        plan, sizes = self.plan, self.plan.experiment.class_sizes
        choose = () if plan.choice else (Advice("To find a better setting", "auto"),)
        score, baseline = self.expected and self.expected.score, sizes.max() / sizes.sum()
        if score is not None and score <= baseline < 1 and not plan.runs[0].balanced:
            commonest = shown(plan.dataset.classes[sizes.argmax()], 20)
            yield Note(f"Always answering {commonest} would score {percent(baseline, 0)}.", choose)
        elif choose:
            yield Note("Part of the setting was given, so none of it was chosen.", choose)
        if skipped := self.original.skipped:
            yield Note(f"Rows with no object are not written, from {on_lines(skipped)}.")

    @property
    def titles(self) -> list[str]:
        return _titles(self.original.names, label_names(self.plan.dataset, self.labels.tolist()))

    @cached_property
    def copy(self) -> Copy:
        """The new file with the new columns, in its own style."""
        first, *others = self.titles[len(self.original.names) :]
        fractions = (np.arange(PARTS + 1) / PARTS).tolist()
        added = [NewColumn(first, [*self.plan.dataset.classes, ""], self.decisions)]
        for title, shares in zip(others, self.shares.T, strict=True):
            added.append(NewColumn(title, fractions, shares.astype(np.intp)))
        return self.original.with_columns(added, self.only)

    def file(self) -> list[bytes]: return self.copy.pieces  # fmt: skip  # SHIM

    encoding = ""  # SHIM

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
        return plan_data(self.plan) | {
            "metric": self.plan.method.metric,
            "expected": self.expected
            and {"score": self.expected.score, "interval": self.expected.interval},
            "lines": self.plan.experiment.lines.tolist(),
            "predictions": label_names(self.plan.dataset, self.decisions.tolist()),
            "shares": dict(
                zip(
                    label_names(self.plan.dataset, self.labels.tolist()),
                    (self.shares.T / PARTS).tolist(),
                    strict=True,
                )
            ),
        }


def _titles(given: Sequence[str], classes: Sequence[str | None]) -> list[str]:
    """The file's names, then new ones that differ from them: it may hold earlier predictions."""
    added = ["prediction", *(f"share:{name}" for name in classes)]
    tries = ([f"{each} {turn}" if turn > 1 else each for each in added] for turn in count(1))
    return [*given, *next(each for each in tries if not {*each} & {*given})]
