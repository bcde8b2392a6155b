"""The verdict on students' answers: in full for one file, and a line each for many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.text import Text

from tui_knn import progress
from tui_knn.classroom.answers import Decisions, Distances, Matrix, figures_of
from tui_knn.classroom.marking import Mark, Marker, Paper
from tui_knn.classroom.program import RIGHT
from tui_knn.classroom.slips import names_of, slip_sentence
from tui_knn.digits import brief
from tui_knn.errors import Advice, Note
from tui_knn.phrases import counted, listed, object_name
from tui_knn.study.case import examine
from tui_knn.study.plan import Plan
from tui_knn.views.document import Block, Heading
from tui_knn.views.explanation import Explanation
from tui_knn.views.report import matrix_blocks, opening, plan_data
from tui_knn.views.table import Listing
from tui_knn.views.terms import Terms
from tui_knn.views.text import class_tag, clip, filled, line
from tui_knn.views.trace import case_blocks

REVEALING = "Every slip shows on the data that tui-knn generate DIR --kind revealing writes."


@dataclass(frozen=True)
class Check:
    plan: Plan
    papers: Sequence[Paper]

    @classmethod
    def of(cls, plan: Plan, paths: Sequence[str]) -> Check:
        """One file that cannot be read is an error. Among many, it is that file's verdict."""
        marker, papers = Marker(plan), []
        for done, path in enumerate(paths):
            progress.report(f"Checking {path}", done / len(paths))
            papers.append(marker.paper(path))
        if len(papers) == 1 and papers[0].error:
            raise papers[0].error
        return cls(plan, papers)

    @property
    def notes(self) -> Iterator[Note]:
        if unnamed := [paper.path for paper in self.papers if paper.metric_assumed]:
            text = (
                f"No metric is named in {listed(unnamed, 3)}, so {self.plan.runs[0].title} is used."
            )
            yield Note(text, (Advice("For another", "metric"),))

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN check")
        if len(self.papers) > 1:
            rows = ([line(paper.path), _verdict(paper)] for paper in self.papers)
            yield Listing(["answers", "verdict"], rows, "<")
            agreeing = [paper for paper in self.papers if paper.agrees]
            yield line(f"{len(agreeing)} of {len(self.papers)} agree.")
            if unshown := names_of(slip for paper in agreeing for slip in paper.unshown):
                yield line(
                    f"These slips could have gone unseen: {listed(unshown, 20)}. {REVEALING}"
                )
            return
        (paper,) = self.papers
        yield from map(_summary, paper.marks)
        if paper.agrees:
            yield from _limits(paper)
        else:
            yield from _first_difference(next(mark for mark in paper.marks if not mark.agrees))

    def data(self) -> dict[str, Any]:
        return plan_data(self.plan) | {"results": list(self._results())}

    def rows(self) -> Iterator[Sequence[object]]:
        keys = "answers", "metric", "form", "agrees", "differing", "slips", "unshown", "error"
        yield keys
        for result in self._results():
            cells = (result[key] for key in keys)
            yield [" ".join(map(str, each)) if isinstance(each, list) else each for each in cells]

    def _results(self) -> Iterator[dict[str, Any]]:
        for paper in self.papers:
            marks: Sequence[Mark | None] = paper.marks or [None]
            for mark in marks:
                yield {
                    "answers": paper.path,
                    "metric": mark and mark.task.run.name,
                    "form": mark and type(mark.answers).__name__.lower(),
                    "agrees": bool(mark and mark.agrees),
                    "differing": (mark.differing + 1).tolist() if mark else [],
                    "slips": names_of(mark.slips if mark else ()),
                    "unshown": names_of(mark.fitting if mark and mark.agrees else ()),
                    "error": paper.error and str(paper.error),
                }


def _verdict(paper: Paper) -> Text:
    if paper.error:
        return line(("unreadable", "yellow"), f": {paper.error}")
    if paper.agrees:
        return line(("agrees", "green"))
    wrong = [mark for mark in paper.marks if not mark.agrees]
    causes = (" or ".join(names_of(mark.slips)) or "no known slip" for mark in wrong)
    where = listed([mark.task.run.title for mark in wrong]) if len(wrong) < 3 else "several metrics"
    count = counted(sum(int(mark.wrong.sum()) for mark in wrong), wrong[0].answers.unit)
    return line(("differs", "red"), f" in {count} of {where}: {'; '.join(dict.fromkeys(causes))}")


def _summary(mark: Mark) -> Text:
    run, count = mark.task.run, counted(mark.wrong.size, mark.answers.unit)
    if mark.agrees:
        return line(
            f"{run.title} ", ("agrees", "bold green"), f" in {mark.wrong.size:,} of {count}."
        )
    names = [clip(object_name(run.experiment.test_name(at))) for at in mark.differing.tolist()]
    where = f", at {listed(names, 8)}." if names else "."
    if mark.slips:
        cause = slip_sentence(run.title, mark.slips)
    elif mark.other_metric:
        cause = f"No known slip gives these answers, but they are those of {mark.other_metric}."
    else:
        cause = mark.why_untried or "No known slip gives these answers."
    start = line(f"{run.title} ", ("differs", "bold red"), f" in {mark.wrong.sum():,} of {count}")
    return line(start, where, " ", (cause, "bold"))


def _limits(paper: Paper) -> Iterator[Block]:
    """What agreement does not prove."""
    if cause := paper.marks[0].why_untried:
        yield line(f"{cause} {REVEALING}")
    elif unshown := paper.unshown:
        yield line("This data could not have shown these slips, which give the same answers:")
        yield Listing(["slip", "the method"], ([slip.name, slip.words] for slip in unshown), "<")
        yield line(REVEALING)
    else:
        yield line("Every known slip that such answers can show would have changed them.")
    if not any(isinstance(mark.answers, Matrix) for mark in paper.marks):
        yield line("Slips that come later, as in counting, show in a confusion matrix.")


def _first_difference(mark: Mark) -> Iterator[Block]:
    run, answers = mark.task.run, mark.answers
    yield Heading(f"The first difference, under {run.heading}")
    if isinstance(answers, Matrix):
        yield _in_matrix(mark, answers)
        yield from matrix_blocks(run.result())
    if not len(mark.differing):
        return
    number = int(mark.differing[0])
    explanation = Explanation(examine(run, number))
    if isinstance(answers, Distances):
        yield from _in_distances(mark, answers, explanation)
        return
    if isinstance(answers, Decisions):
        decisions = answers.given[number], explanation.working.decision
        tags = (class_tag(explanation.classes, label) for label in decisions)
        yield filled("For {} the answers have {}, and the method has {}.", explanation.name, *tags)
    yield from case_blocks(explanation, terms=False)


def _in_distances(mark: Mark, answers: Distances, explanation: Explanation) -> Iterator[Block]:
    case, experiment = explanation.case, mark.task.run.experiment
    number = int(mark.differing[0])
    column = int(mark.wrong[number].argmax())
    row = experiment.train_rows[column]
    right = mark.task.distances(RIGHT).middle[number, column]
    name = clip(object_name(experiment.train_name(row)))
    yield line(
        f"For d({explanation.name}, {name}) the answers have "
        f"{answers.given[number, column]:.12g}, and the method has {right:.12g}."
    )
    if places := np.flatnonzero(case.fold.rows[case.working.rows] == row).tolist():
        yield from Terms(explanation, places[0]).blocks()
    else:  # in long data only the nearest are worked out
        yield from case_blocks(explanation, terms=True)


def _in_matrix(mark: Mark, answers: Matrix) -> Text:
    at, classes = int(mark.wrong.argmax()), mark.task.run.experiment.dataset.classes
    if at < answers.given.size:
        row, column = divmod(at, len(classes))
        what = f"row {clip(classes[row])}, column {clip(classes[column])}"
        given, right = answers.given[row, column], mark.task.run.result().scores.matrix[row, column]
    else:
        (title, label), (given, _) = list(answers.figures.items())[at - answers.given.size]
        what = f"the total {title}" if label is None else f"the {title} of {clip(classes[label])}"
        right = figures_of(mark.task, RIGHT)[title, label]
    ours = "0/0" if right is None else brief(right)
    return line(f"For {what} the answers have {given:g}, and the method has {ours}.")
