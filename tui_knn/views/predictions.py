"""A new file's rows as they were, each with its prediction and the classes' shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Ints, slices
from tui_knn.data.original import Original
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
    original: Original
    decisions: Ints
    labels: Ints  # the classes that training has
    shares: NDArray[np.uint16]  # (objects, labels), in PARTS
    expected: Figures | None

    @classmethod
    def of(cls, plan: Plan) -> Predictions:
        (run,), experiment = plan.runs, plan.experiment
        assert experiment.tested.original
        labels, decisions = (
            np.flatnonzero(experiment.class_sizes),
            np.empty(len(experiment), np.intp),
        )
        shares = np.empty((len(experiment), len(labels)), np.uint16)
        for tally in run.tallies(precision=Precision.SHARES):
            decisions[tally.objects] = tally.decisions[0]
            shares[tally.objects] = np.rint(run.method.vote().shares(tally)[0][:, labels] * PARTS)
        return cls(plan, experiment.tested.original, decisions, labels, shares, outlook(plan))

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
        lines, rows = plan.experiment.lines, self.original.rows
        breaks = np.flatnonzero(np.diff(lines) > 1).tolist()
        if gaps := [lines[at] + 1 for at in breaks if "\n" not in rows[at]]:
            yield Note(f"Rows with no object are not written, from {on_lines(gaps)}.")

    @property
    def titles(self) -> list[str]:
        names = label_names(self.plan.dataset, self.labels.tolist())
        added, given = ["prediction", *(f"share:{name}" for name in names)], self.original.names
        # The file may hold earlier predictions.
        tries = ([f"{each} {turn}" if turn > 1 else each for each in added] for turn in count(1))
        return [*given, *next(each for each in tries if not {*each} & {*given})]

    @property
    def encoding(self) -> str:
        """The new file's, unless that has no letters for a class."""
        names, own = "".join(self.plan.dataset.classes), self.original.style.encoding
        return own if names.encode(own, "replace").decode(own) == names else "utf-8-sig"

    def file(self) -> Iterator[str]:
        """As CSV in the new file's own style."""
        style, rows = self.original.style, self.original.rows
        yield from (
            text + style.newline for text in (style.preamble, style.row(self.titles)) if text
        )
        names = np.array([*(style.row([name]) for name in self.plan.dataset.classes), ""], object)
        texts = np.array(
            [
                style.row([f"{part / PARTS:g}".replace(".", style.decimal)])
                for part in range(PARTS + 1)
            ],
            object,
        )
        for part in slices(len(rows), 200_000 // len(self.labels)):
            columns = (
                rows[part],
                names[self.decisions[part]].tolist(),
                *texts[self.shares[part].T].tolist(),
            )
            yield (
                style.newline.join(map(style.delimiter.join, zip(*columns, strict=True)))
                + style.newline
            )

    def rows(self) -> Iterator[Sequence[object]]:
        yield self.titles
        names = label_names(self.plan.dataset, self.decisions.tolist())
        width = len(self.original.names)
        for cells, name, shares in zip(
            self.original.cells(), names, self.shares / PARTS, strict=True
        ):
            yield [*cells[:width], name or "", *shares.tolist()]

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
