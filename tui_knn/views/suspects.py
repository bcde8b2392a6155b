"""The suspect labels, as a page and as rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from tui_knn.errors import Advice, Note
from tui_knn.phrases import counted, object_name, percent, quoted
from tui_knn.study.case import examine
from tui_knn.study.plan import Plan
from tui_knn.study.run import Run
from tui_knn.study.suspects import Suspect, find_suspects
from tui_knn.views.document import Block, Heading, Listing, NoteText
from tui_knn.views.explanation import Explanation
from tui_knn.views.pictures import picture_blocks, square_of
from tui_knn.views.report import method_words, plan_data
from tui_knn.views.text import Part, class_tag, clip, line

MOST_PICTURES = 10
FIELDS = "name", "line", "class", "suggested", "share"
TITLES = "object", "line", "class", "neighbours say", "own share"


def suspect_cells(run: Run, suspect: Suspect) -> list[Part]:
    experiment, classes, at = run.experiment, run.dataset.classes, suspect.number
    labels = (class_tag(classes, label, 14) for label in (experiment.truth[at], suspect.suggested))
    name = clip(object_name(experiment.test_name(at)), 14)
    return [name, str(experiment.lines[at]), *labels, percent(suspect.share, 0)]


class Suspects:
    """The page of the `suspects` command."""

    def __init__(self, plan: Plan) -> None:
        suspects = find_suspects(plan.experiment, plan.request)
        self.plan, self.run, self.found = plan, suspects.run, suspects.found

    def blocks(self) -> Iterator[Block]:
        dataset, objects = self.plan.dataset, counted(len(self.run.experiment), "training object")
        yield Heading(f"Suspect labels: {clip(dataset.title, 70)}", 1)
        label, method = quoted(dataset.label), method_words(self.run.definite)
        yield line(f"The label is {label}. Each object is judged by the others: {method}.")
        yield from map(NoteText, self.plan.notes)
        if not self.found:
            yield line(f"None of the {objects} is outvoted by another class.")
            return
        worst = self.run.experiment.lines[self.found[0].number]
        text = f"Outvoted: {len(self.found):,} of {objects}. Some may just lie on a border."
        yield line(str(Note(text, (Advice("To keep one from voting", "drop_lines", worst),))))
        yield Listing(TITLES, (suspect_cells(self.run, each) for each in self.found), "<><<>")
        if square_of(dataset):
            for each in self.found[:MOST_PICTURES]:
                name, _, own, suggested, _ = suspect_cells(self.run, each)
                yield Heading(line(t"{name} is called {own}; its neighbours say {suggested}"), 3)
                yield from picture_blocks(Explanation(examine(self.run, each.judged_as)))

    def data(self) -> dict[str, Any]:
        _, *rows = self.rows()
        found = [dict(zip(FIELDS, row, strict=True)) for row in rows]
        return plan_data(self.plan, self.run) | {"metric": self.run.name, "suspects": found}

    def rows(self) -> Iterator[Sequence[object]]:
        yield FIELDS
        experiment, classes = self.run.experiment, self.plan.dataset.classes
        for each in self.found:
            name, line = experiment.test_name(each.number), int(experiment.lines[each.number])
            label, suggested = classes[experiment.truth[each.number]], classes[each.suggested]
            yield name, line, label, suggested, each.share
