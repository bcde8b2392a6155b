"""Behind the matrix: the training objects whose class looks wrong."""

from dataclasses import replace
from typing import NamedTuple

from rich.text import Text

from tui_knn.app.panes.pane import arrows
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.widgets.canvas import framed, key
from tui_knn.phrases import counted
from tui_knn.study.experiment import Experiment
from tui_knn.study.findings import conflicts
from tui_knn.study.request import Request
from tui_knn.study.run import Run
from tui_knn.study.suspects import Suspect, judging_run, suspects
from tui_knn.views.choice import method_words
from tui_knn.views.reasons import conflict_lines
from tui_knn.views.suspects import TITLES, suspect_cells
from tui_knn.views.table import Table
from tui_knn.views.text import Part, line, wrap

MOST_CONFLICTS = 3


class Inquiry(NamedTuple):
    jury: Run
    suspects: list[Suspect]
    conflicts: list[Text]


def _inquire(experiment: Experiment) -> Inquiry:
    judges = judging_run(experiment, Request(auto=True))
    found = conflicts(experiment, MOST_CONFLICTS)
    return Inquiry(judges, suspects(judges), [*conflict_lines(experiment, *found)])


class SuspectsPane(TablePane):
    BINDINGS = [
        *arrows("Choose a suspect", "suspect"),
        key("enter", "open", "Trace this suspect among the other training objects", hint="trace"),
        key("space", "drop", "Leave this suspect out of training, or take it back", hint="out/in"),
        key("y", "screen.pane('matrix')", "Back to the matrix", hint="back"),
    ]
    TERMS = {
        "suspect": "A training object whose nearest others are mostly of another class.",
        "own share": "Its own class's part of their vote. A small one suggests a wrong label.",
        "left out": "It no longer votes, but is still tested. The file is never changed.",
    }

    def reset(self) -> None:
        super().reset()
        self._inquiry: Inquiry | None = None

    def extent(self) -> tuple[int, int]:
        return len(self._inquiry.suspects) if self._inquiry else self.row + 1, 1

    def update(self, width: int, height: int) -> None:
        plan, self._inquiry = self.session.plan, None
        if plan:
            # With nobody left out, so that the list stays still while that is being done.
            whole = plan.experiment.under(replace(plan.request.evaluation, drop_lines=()))
            self._inquiry = self.session.background.value(_inquire, whole)
        super().update(width, height)

    def content(self, width: int, height: int) -> list[Text]:
        plan, inner = self.session.plan, width - 4
        if not (plan and self._inquiry):
            return self.waiting(width, height)
        run, found, below = self._inquiry
        below = [each for text in below for each in wrap(text, inner)][: height // 4]
        top = wrap(
            (
                f"Each is judged by the others: {method_words(run.definite)}.",
                "dim",
            ),
            inner,
        )
        rows = self.rows_in_view(height - 4 - len(top) - len(below))

        def cells(suspect: Suspect) -> list[Part]:
            dropped = run.experiment.test_rows[suspect.number] in plan.experiment.dropped
            return [*suspect_cells(run, suspect), ("left out" if dropped else "", "bold")]

        table = [line("None is outvoted by another class.")]
        if found:
            table = self.with_row_cursor(
                Table([*TITLES, ""], (cells(found[at]) for at in rows), "<><<><"), rows
            )
        footing = f"{len(found):,} of {counted(len(run.experiment), 'training object')}"
        return framed(
            [*top, *table, Text(), *below], width, height, ("Suspect labels", "bold"), footing
        )

    def action_open(self) -> None:
        if self._inquiry and self._inquiry.suspects:
            self.session.trace_aside(self._inquiry.jury, self._inquiry.suspects[self.row].number)

    def action_drop(self) -> None:
        plan, evaluation = self.session.plan, self.session.request.evaluation
        if plan and self._inquiry and self._inquiry.suspects:
            row = int(
                self._inquiry.jury.experiment.test_rows[self._inquiry.suspects[self.row].number]
            )
            rows = sorted(plan.experiment.under(evaluation).dropped ^ {row})
            lines = tuple(range(at, at + 1) for at in plan.dataset.train.lines[rows].tolist())
            self.session.change(evaluation=replace(evaluation, drop_lines=lines))
