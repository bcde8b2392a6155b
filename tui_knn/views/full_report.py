"""The document to hand in: both systems, the working, the matrices and the ranking."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_knn.phrases import counted
from tui_knn.study.case import examine
from tui_knn.study.plan import Plan
from tui_knn.study.run import Run
from tui_knn.views.data import objects_table
from tui_knn.views.document import Block, Heading
from tui_knn.views.explanation import Explanation
from tui_knn.views.formats import PAGE_WIDTH
from tui_knn.views.report import Report
from tui_knn.views.table import Listing, Table
from tui_knn.views.terms import Terms
from tui_knn.views.text import line
from tui_knn.views.trace import case_blocks

MOST_OBJECTS = 40  # of each system
MOST_ATTRIBUTES = 20
SOME_ATTRIBUTES = 10  # are listed of more than that, so as to keep to one table
MOST_ROWS = 100  # of one table in the working
WORKING_ROWS = 200  # for each metric; an object that is begun is finished
EXAMPLES = 3  # the objects that are worked where not all their distances can be listed


@dataclass(frozen=True)
class FullReport(Report):
    @classmethod
    def of(cls, plan: Plan, table: str | None = None) -> FullReport:
        return cls(plan, Report.of(plan).results, table)

    def blocks(self) -> Iterator[Block]:
        for block in self._blocks():  # paper cannot be scrolled
            yield from block.within(PAGE_WIDTH) if isinstance(block, Table) else [block]

    def _blocks(self) -> Iterator[Block]:
        experiment = self.plan.experiment
        yield from self.opening()
        yield from self._system("The training system", len(experiment.train_rows), tested=False)
        yield from self._system("The test system", len(experiment), tested=True)
        for run in self.plan.runs:
            yield from self._working(run)
        if experiment.scored:
            yield Heading("Confusion matrices")
            yield from self.scores(level=3)
        else:
            yield from self.predictions(MOST_OBJECTS)
            yield from _left_out(MOST_OBJECTS, len(experiment), "object", "tui-knn report has all.")

    def _system(self, title: str, count: int, *, tested: bool) -> Iterator[Block]:
        objects, width = range(min(count, MOST_OBJECTS)), len(self.plan.dataset.attributes)
        columns = width if width <= MOST_ATTRIBUTES else SOME_ATTRIBUTES
        yield Heading(title)
        yield objects_table(self.plan.experiment, objects, slice(columns), tested=tested)
        yield from _left_out(MOST_OBJECTS, count, "object", "The results count them all.")
        yield from _left_out(columns, width, "attribute", "The distances use them all.")

    def _working(self, run: Run) -> Iterator[Block]:
        yield Heading(f"The working under {run.heading}")
        done = rows = 0
        while done < len(run.experiment) and rows < WORKING_ROWS:
            explanation = Explanation(examine(run, done))
            if not done:
                yield from self._introduction(explanation)
            for block in case_blocks(explanation, terms=False):
                rows += len(block.rows) if isinstance(block, Table) else 0
                yield from _shortened(block)
            done += 1
            if done == EXAMPLES and not explanation.lists_all:
                break
        yield from _left_out(done, len(run.experiment), "test object", "tui-knn trace has all.")

    def _introduction(self, explanation: Explanation) -> Iterator[Block]:
        yield Heading("One distance, term by term", 3)
        for block in Terms(explanation, int(explanation.in_file_order[0])).blocks():
            yield from _shortened(block, MOST_ATTRIBUTES)
        if not explanation.lists_all:
            yield line("Only each object's nearest are listed, and the other distances left out.")


def _shortened(block: Block, most: int = MOST_ROWS) -> Iterator[Block]:
    if isinstance(block, Table) and len(block.rows) > most:
        yield Listing(block.header, block.rows[:most], block.align, block.footer)
        yield from _left_out(most, len(block.rows), "row", "The totals count them all.")
    else:
        yield block


def _left_out(shown: int, count: int, thing: str, comfort: str) -> Iterator[Block]:
    if count > shown:
        yield line(f"Left out: the last {count - shown:,} of {counted(count, thing)}. {comfort}")
