"""The suspect labels, as a page and as rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tui_knn.errors import Advice, Note
from tui_knn.phrases import counted, object_name, quoted
from tui_knn.study.plan import Plan
from tui_knn.study.run import Run
from tui_knn.study.suspects import Suspect, judging_run, suspects
from tui_knn.views.choice import method_words
from tui_knn.views.document import Block, Heading, NoteText
from tui_knn.views.numbers import percent
from tui_knn.views.report import method_data, plan_data
from tui_knn.views.table import Listing
from tui_knn.views.text import Part, class_tag, clip, line

FIELDS = "name", "line", "class", "suggested", "share"
TITLES = "object", "line", "class", "neighbours say", "own share"


def suspect_cells(run: Run, suspect: Suspect) -> list[Part]:
    experiment, classes, at = run.experiment, run.dataset.classes, suspect.number
    labels = (class_tag(classes, label, 14) for label in (experiment.truth[at], suspect.suggested))
    return [
        clip(object_name(experiment.test_name(at)), 14),
        str(experiment.lines[at]),
        *labels,
        percent(suspect.share, 0),
    ]


@dataclass(frozen=True)
class Suspects:
    plan: Plan
    jury: Run
    found: Sequence[Suspect]

    @classmethod
    def of(cls, plan: Plan) -> Suspects:
        run = judging_run(plan.experiment, plan.request)
        return cls(plan, run, suspects(run))

    def blocks(self) -> Iterator[Block]:
        dataset, objects = self.plan.dataset, counted(len(self.jury.experiment), "training object")
        yield Heading(f"Suspect labels: {clip(dataset.title, 70)}", 1)
        yield line(
            f"The label is {quoted(dataset.label)}. Each object is judged by the others: ",
            method_words(self.jury.definite),
            ".",
        )
        yield from map(NoteText, self.plan.notes)
        if not self.found:
            yield line(f"None of the {objects} is outvoted by another class.")
            return
        yield Listing(TITLES, (suspect_cells(self.jury, each) for each in self.found), "<><<>")
        worst = self.jury.experiment.lines[self.found[0].number]
        text = f"Outvoted: {len(self.found):,} of {objects}. Some may just lie on a border."
        yield line(str(Note(text, (Advice("To keep one from voting", "drop_lines", worst),))))

    def data(self) -> dict[str, Any]:
        found = [dict(zip(FIELDS, row, strict=True)) for row in self._rows()]
        method = method_data(self.jury) | {"metric": self.jury.name}
        return plan_data(self.plan) | method | {"suspects": found}

    def rows(self) -> Iterator[Sequence[object]]:
        yield FIELDS
        yield from self._rows()

    def _rows(self) -> Iterator[Sequence[object]]:
        experiment, classes = self.jury.experiment, self.plan.dataset.classes
        for each in self.found:
            name, line = experiment.test_name(each.number), int(experiment.lines[each.number])
            yield (
                name,
                line,
                classes[experiment.truth[each.number]],
                classes[each.suggested],
                each.share,
            )
