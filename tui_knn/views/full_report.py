"""The document to hand in: a summary, the systems, the working, the matrices and the limits."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.table import Table
from rich.text import Text

from tui_knn.phrases import counted, listed
from tui_knn.study.case import examine_each
from tui_knn.study.remarks import importance
from tui_knn.study.run import Run
from tui_knn.views.data import objects_table
from tui_knn.views.document import Block, Heading, Listing, as_listing
from tui_knn.views.explanation import DistanceTerms, Explanation
from tui_knn.views.formats import PAGE_WIDTH
from tui_knn.views.report import Report, importance_blocks
from tui_knn.views.scores import ranking_table, ranking_verdict
from tui_knn.views.text import Part, class_name, line

MOST_OBJECTS = 40  # of each system
MOST_ATTRIBUTES = 20
SOME_ATTRIBUTES = 10  # are listed of more than that, so as to keep to one table
MOST_DISTANCES = 200  # for each metric
EXAMPLES = 3  # the objects that are worked where not all their distances can be listed
MOST_CLASSES = 4  # whose scores are given for each object
BREAKING_INPUTS = (
    ("A k below 1, or too large for the data", "A vote is empty, or sums differ in length."),
    ("An empty system, or rows of different lengths", "There is nothing to pair off and measure."),
    ("Words or gaps among the numbers", "They have no difference to measure."),
    ("Two classes with the best score", "There is no winner, unless a rule breaks the tie."),
    ("Two values that add up to 0", "Canberra divides by 0."),
    ("An object whose values are all equal", "Pearson's r is 0/0."),
    ("One attribute on a far larger scale", "It decides alone, unless the data is scaled."),
    ("A test class that training lacks", "Its objects are never right."),
)


@dataclass(frozen=True)
class FullReport(Report):
    def blocks(self) -> Iterator[Block]:
        for block in self._blocks():  # paper cannot be scrolled
            if isinstance(block, Listing | Table) and as_listing(block).width > PAGE_WIDTH:
                yield from as_listing(block).within(PAGE_WIDTH)
            else:
                yield block

    def _blocks(self) -> Iterator[Block]:
        experiment = self.plan.experiment
        yield from self.opening()
        if experiment.scored:
            yield Heading("Summary")
            yield from (ranking_table(self.results, 79), ranking_verdict(self.results))
        yield from self.predictions(MOST_OBJECTS)
        yield from _left_out(MOST_OBJECTS, len(experiment), "object", "tui-knn report has all.")
        yield from self._system("The training system", len(experiment.train_rows), tested=False)
        yield from self._system("The test system", len(experiment), tested=True)
        for run in self.plan.runs:
            yield from self._working(run)
        if experiment.scored:
            yield Heading("Confusion matrices")
            yield from self.scores(level=3)
        if self.with_importance:
            yield from importance_blocks(self._best.run, importance(self._best.run))
        yield Heading("Which inputs break the method?")
        yield Listing(["input", "why"], BREAKING_INPUTS, "<")
        yield line(f"Here k can be at most {self.plan.limit.k:,}, because {self.plan.limit.cause}.")

    def _system(self, title: str, count: int, *, tested: bool) -> Iterator[Block]:
        objects, width = range(min(count, MOST_OBJECTS)), len(self.plan.dataset.attributes)
        columns = width if width <= MOST_ATTRIBUTES else SOME_ATTRIBUTES
        yield Heading(title)
        yield objects_table(self.plan.experiment, objects, slice(columns), tested=tested)
        yield from _left_out(MOST_OBJECTS, count, "object", "The results count them all.")
        yield from _left_out(columns, width, "attribute", "The distances use them all.")

    def _working(self, run: Run) -> Iterator[Block]:
        experiment = run.experiment
        count = min(max(MOST_DISTANCES // len(experiment.train_rows), EXAMPLES), len(experiment))
        first, *_ = cases = [*map(Explanation, examine_each(run, range(count)))]
        yield Heading(f"The working under {run.heading}")
        if run is self.plan.runs[0]:
            yield line(first.who_votes(), " ", first.how_they_count())
        for block in DistanceTerms(first, int(first.in_file_order[0])).blocks():
            rows = block.rows if isinstance(block, Listing) else []
            if isinstance(block, Listing):
                block = Listing(block.header, rows[:MOST_ATTRIBUTES], block.align, block.footer)
            yield block
            yield from _left_out(MOST_ATTRIBUTES, len(rows), "row", "The totals count them all.")
        if first.lists_all:
            yield _distances(cases)
        else:
            yield line("Only each object's voters are named, and the other distances left out.")
        votes = [row for case in cases for row in _votes(case)]
        yield Listing(["object", "class", "voters", "score", "decision"], votes, "<")
        yield from _left_out(count, len(experiment), "test object", "tui-knn trace has all.")


def _distances(cases: list[Explanation]) -> Listing:
    """A row for each training object and a column for each test object, with ▸ for a voter."""
    experiment, columns = cases[0].case.run.experiment, []
    for each in cases:
        rows, votes = each.case.fold.rows[each.working.rows].tolist(), each.working.votes
        marks = ("▸ " if count else "" for count in votes)
        columns.append({rows[at]: mark + each.distance(at) for at, mark in enumerate(marks)})

    def cells(row: int) -> list[Part]:
        label = class_name(experiment.dataset.classes, experiment.dataset.train.labels[row])
        return [experiment.train_name(row), label, *(each.get(row, "") for each in columns)]

    header = ["▸ votes", "class", *(each.name for each in cases)]
    return Listing(header, map(cells, experiment.train_rows.tolist()), "<<>")


def _votes(case: Explanation) -> Iterator[list[Part]]:
    """A row for each leading class, with the decision on the first."""
    decision = case.working.decision
    name, outcome = case.name, case.classes[decision] if decision >= 0 else "not covered"
    for label in case.contenders_first[:MOST_CLASSES]:
        voters = listed([*map(case.neighbour, case.voters[label][:MOST_DISTANCES])], 4)
        yield [name, class_name(case.classes, label), voters, case.total(label), outcome]
        name = outcome = ""


def _left_out(shown: int, count: int, thing: str, comfort: str) -> Iterator[Text]:
    if count > shown:
        yield line(f"Left out: the last {count - shown:,} of {counted(count, thing)}. {comfort}")
