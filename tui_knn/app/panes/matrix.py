"""The Matrix pane: the confusion matrix, and the way from a cell to its objects."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.panes.object_pane import PLAYING, WHILE_PLAYING
from tui_knn.app.panes.pane import UNSCORED, arrows
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.panes.trace_side import scores_so_far
from tui_knn.app.widgets.canvas import clickable, framed, key
from tui_knn.arrays import Ints
from tui_knn.knn.scores import Scores
from tui_knn.phrases import counted
from tui_knn.study.plan import Plan
from tui_knn.study.run import Result
from tui_knn.views.table import GAP
from tui_knn.views.tables import (
    FIGURE_TITLES,
    SHORT_NAME,
    matrix_table,
    scores_line,
    totals_line,
    undecorated,
)
from tui_knn.views.text import beside, clip, line, wrap

RATE_WIDTH = 7  # 0.500 and the gap
RULED_LINES = 4  # the header, the rates, and a rule for each


class MatrixPane(TablePane):
    BINDINGS = [
        *arrows("Move among the cells", "cell", "←↑↓→"),
        key("enter", "open", "Trace the objects in this cell", hint="trace these"),
        key(
            "y",
            "screen.pane('suspects')",
            "Training objects whose class looks wrong",
            hint="suspects",
        ),
        *PLAYING,
    ]
    TERMS = {
        "rows, columns": "A row is a true class. A column is the class that was given.",
        "covered": (
            "Given a class. An object whose best score is shared is not covered, and counts in "
            "no column."
        ),
        "Accuracy": "Correct, out of those covered.",
        "Coverage": "Covered, out of all.",
        "Score": "Correct, out of all. The balanced score is the mean of each class's.",
        "baseline": "The score of always answering training's commonest class.",
        "True Positive Rate": (
            "Correct, out of all that were given this class. Elsewhere this is called precision."
        ),
        "–": "0/0: there is nothing to measure.",
    }

    def extent(self) -> tuple[int, int]:
        count = len(self.session.study.dataset.classes) if self.session.study else 0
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
            lines = self._window(plan.dataset.classes, scores, inner, room)
        footing = "so far" if playing else f"{counted(len(objects), 'object')}: {meaning}"
        return framed([*lines, *foot], width, height, title, footing)

    def _window(
        self, classes: Sequence[str], scores: Scores, width: int, height: int
    ) -> list[Text]:
        """As much of the matrix as fits, with full names if they do, and a line on the rest."""
        count = len(classes)
        rows = self.rows_in_view(height - RULED_LINES)
        table_of = partial(matrix_table, scores, classes, rows, decorate=self.with_cell_cursor)
        columns = range(count)
        if count > width // RATE_WIDTH or (table := table_of(columns)).width > width:
            longest = min(max(line(name).cell_len for name in classes), SHORT_NAME)
            room = (
                width
                - max(longest, RATE_WIDTH)
                - 3 * RATE_WIDTH
                - (scores.total.objects > 99_999) * 2
            )
            cell = max(
                min(longest + GAP, room // count), RATE_WIDTH, len(str(scores.matrix.max())) + GAP
            )
            columns = self.columns_in_view(room // cell, count)
            table = table_of(columns, name_width=cell - GAP, short=True)
        shown = [
            f"{name} {part.start + 1}–{part.stop} of {count}"
            for name, part in (("rows", rows), ("columns", columns))
            if len(part) < count
        ]
        return [*table.lines(), line(", ".join(shown), style="dim")]

    def _side_by_side(self, plan: Plan, width: int, height: int) -> list[Text] | None:
        results, classes = self.session.results, plan.dataset.classes
        tall = len(classes) + RULED_LINES + 2
        if not 1 < len(plan.runs) == len(results) or tall > height:
            return None
        for short in False, True:
            wide = max(
                matrix_table(each.scores, classes, short=short).width for each in results.values()
            )
            across = (width + 4) // (wide + 4)
            if across and -(-len(results) // across) * tall - 1 <= height:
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
                Text(),
            ]

        blocks = [block(results[run]) for run in plan.runs]
        bands = (
            beside(blocks[at : at + across], [wide] * across, " " * 4)
            for at in range(0, len(blocks), across)
        )
        return [each for band in bands for each in band]

    def _cell(self, plan: Plan, result: Result) -> tuple[Ints, str]:
        """The objects under the cursor, and what they have in common."""
        classes, decisions = plan.dataset.classes, result.decisions
        start = f"class {clip(classes[self.row], 14)}"
        if self.column < len(classes):
            chosen, meaning = (
                decisions == self.column,
                f"{start} given {clip(classes[self.column], 14)}",
            )
        else:
            chosen, meaning = [
                (decisions == decisions, start),
                ((decisions >= 0) & (decisions != self.row), f"{start}, wrong"),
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
                self.session.say(f"There are no such objects: {meaning}.")
