"""The Matrix pane: the confusion matrix, and the way from a cell to its objects."""

import numpy as np
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.controls import after
from tui_knn.app.panes.object_pane import PLAYING, WHILE_PLAYING
from tui_knn.app.panes.pane import UNSCORED, arrows
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.panes.trace_side import scores_so_far
from tui_knn.app.widgets.canvas import clickable, framed, key
from tui_knn.arrays import Ints
from tui_knn.phrases import counted
from tui_knn.study.plan import Plan
from tui_knn.study.run import Result
from tui_knn.views.numbers import ratio
from tui_knn.views.tables import (
    FIGURE_TITLES,
    RULED_LINES,
    SIDES,
    matrix_table,
    scores_line,
    totals_line,
    undecorated,
)
from tui_knn.views.text import beside, clip, line, wrap
lazy from tui_knn.views.matrix import MatrixView, most_confused

BLOCK_GAP = 4


class MatrixPane(TablePane):
    BINDINGS = [
        *arrows("Move among the cells", "cell", "←↑↓→"),
        key("enter", "open", "Trace the objects in this cell", hint="trace"),
        key("n", "next_pair", "Go to the next most confused pair", hint="worst"),
        key(
            "y",
            "screen.pane('suspects')",
            "Training objects whose class looks wrong",
            hint="suspects",
        ),
        *PLAYING,
    ]
    TERMS = {
        "rows, columns": "A row is a true class. A column is the class that was assigned.",
        "heat map": (
            "With many classes, each count is a dot: green where it is right, and the redder the "
            "more objects are confused."
        ),
        "covered": (
            "Assigned a class. An object whose best score is shared is not covered, and counts in "
            "no column."
        ),
        "Accuracy": "Correct, out of those covered.",
        "Coverage": "Covered, out of all.",
        "Score": "Correct, out of all. The balanced score is the mean of each class's.",
        "baseline": "The score of always answering training's commonest class.",
        "True Positive Rate": (
            "Correct, out of all that were assigned this class. Elsewhere this is called precision."
        ),
        "–": "0/0: there is nothing to measure.",
    }

    def extent(self) -> tuple[int, int]:
        count = len(self.session.dataset.classes) if self.session.dataset else 0
        return count, count + len(FIGURE_TITLES)

    def hints(self) -> list[Binding]:
        return WHILE_PLAYING if self.session.playing else super().hints()

    def content(self, width: int, height: int) -> list[Text]:
        plan, result = self.session.plan, self.session.result
        if not (plan and result):
            return self.waiting(width, height)
        inner = width - 4
        title = line(result.run.heading, style="bold")
        if not plan.experiment.scored:
            return framed(wrap(UNSCORED, inner), width, height, title)
        playing = self.session.playing
        scores = scores_so_far(self.session) if playing else result.scores
        objects, meaning = self._cell(plan, result)
        note = result.run.caveat
        foot = [totals_line(scores.total), *([] if playing else [scores_line(result)])]
        for remark in [] if playing else self.session.remarks(result):
            foot += wrap((f"! {remark}", "bold"), inner)
        foot += wrap((note, "dim"), inner) if note else []
        room = height - 3 - len(foot)
        lines = None if playing else self._side_by_side(plan, inner, room)
        if lines:
            foot[0] = line(f"{result.run.title}: ", foot[0])
        else:
            cursor, classes = (self.row, self.column), plan.dataset.classes
            view = MatrixView(scores, classes, self.paints, cursor, self.with_cell_cursor)
            lines = view.lines(inner, room + 1)
        footing = "so far" if playing else f"{counted(len(objects), 'object')} of {meaning}"
        return framed([*lines, *foot], width, height, title, footing)

    def _side_by_side(self, plan: Plan, width: int, height: int) -> list[Text] | None:
        results, classes = self.session.results, plan.dataset.classes
        tall = len(classes) + RULED_LINES + 3
        if not 1 < len(plan.runs) == len(results) or tall > height:
            return None
        for short in False, True:
            wide = max(
                matrix_table(each.scores, classes, short=short).width for each in results.values()
            )
            wide = max(wide, *(_totals(each).cell_len for each in results.values()))
            across = (width + BLOCK_GAP) // (wide + BLOCK_GAP)
            if across and -(-len(results) // across) * tall + short <= height:
                break
        else:
            return None

        def block(result: Result) -> list[Text]:
            run, total = result.run, result.scores.total
            is_current = run == self.session.run
            decorate = self.with_cell_cursor if is_current else undecorated
            table = matrix_table(result.scores, classes, short=short, decorate=decorate)
            title = line(
                (f"▸ {run.title}" if is_current else run.title, "bold"),
                f"  {total.correct}/{total.objects} correct",
            )
            return [
                clickable(title, f"screen.metric({run.name!r})"),
                *table.lines(),
                _totals(result),
                Text(),
            ]

        blocks = [block(results[run]) for run in plan.runs]
        bands = (
            beside(blocks[at : at + across], [wide] * across, " " * BLOCK_GAP)
            for at in range(0, len(blocks), across)
        )
        return [each for band in bands for each in band] + [line(SIDES, style="dim")] * short

    def _cell(self, plan: Plan, result: Result) -> tuple[Ints, str]:
        """The objects under the cursor, and what they have in common."""
        classes, decisions = plan.dataset.classes, result.decisions
        start = f"class {clip(classes[self.row], 14)}"
        if self.column < len(classes):
            chosen, given = decisions == self.column, clip(classes[self.column], 14)
            meaning = f"{start}, " + (
                "correctly assigned" if self.row == self.column else f"assigned to {given}"
            )
        else:
            chosen, meaning = [
                (decisions == decisions, start),
                ((decisions >= 0) & (decisions != self.row), f"{start}, wrongly assigned"),
                (decisions < 0, f"{start}, not covered"),
            ][self.column - len(classes)]
        return np.flatnonzero(chosen & (plan.experiment.truth == self.row)), meaning

    def action_open(self) -> None:
        plan, result = self.session.plan, self.session.result
        if plan and result:
            self.go_to(self.row, self.column)
            objects, meaning = self._cell(plan, result)
            if len(objects):
                self.session.select(objects, meaning)
            else:
                self.session.say(f"There is no object of {meaning}.")

    def action_next_pair(self) -> None:
        if not (result := self.session.result):
            return
        if pairs := most_confused(result.scores):
            self.go_to(*after(pairs, (self.row, self.column), 1))
        else:
            self.session.say("No object is assigned to a wrong class.")


def _totals(result: Result) -> Text:
    total = result.scores.total
    return line(f"Total accuracy {ratio(total.accuracy)} · coverage {ratio(total.coverage)}")
