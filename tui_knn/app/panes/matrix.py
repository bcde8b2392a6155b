"""The Matrix pane: the confusion matrix, and the way from a cell to its objects."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.panes.following import PLAYING, WHILE_PLAYING
from tui_knn.app.panes.pane import Pane, arrows, between
from tui_knn.app.panes.trace_side import scores_so_far
from tui_knn.app.widgets.canvas import Scroll, clickable, framed, key
from tui_knn.arrays import Ints
from tui_knn.knn.scores import Scores
from tui_knn.phrases import counted
from tui_knn.progress import Progress
from tui_knn.study.findings import conflicts
from tui_knn.study.plan import Plan, caveat
from tui_knn.study.reasons import culprits
from tui_knn.study.study import Result
from tui_knn.views.document import GAP, Block, as_lines
from tui_knn.views.reasons import MOST_ROWS, error_blocks
from tui_knn.views.tables import FIGURE_TITLES, SHORT_NAME, matrix_grid, totals_line, undecorated
from tui_knn.views.text import beside, clip, line, wrap

UNSCORED = (
    "The test objects have no classes, so there is nothing to score. The trace (3) has the "
    "predictions, and e exports them."
)
RATE_WIDTH = 7  # 0.500 and the gap
RULED_LINES = 4  # the header, the rates, and a rule for each


class MatrixPane(Pane):
    BINDINGS = [
        *arrows("Move among the cells", "cell", "←↑↓→"),
        key("enter", "trace", "Trace the objects in this cell", hint="trace these"),
        key("y", "why", "Why: who votes for wrong answers, and identical objects", hint="why"),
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
        "True Positive Rate": (
            "Correct, out of all that were given this class. Elsewhere this is called precision."
        ),
        "–": "0/0: there is nothing to measure.",
    }

    def reset(self) -> None:
        self._row = self._column = 0
        self._rows, self._columns, self._text = Scroll(), Scroll(), Scroll()
        self._why = False

    def hints(self) -> list[Binding]:
        if self.lab.player.playing:
            return WHILE_PLAYING
        return [key("y", "why", hint="back")] if self._why else super().hints()

    def content(self, width: int, height: int) -> list[Text]:
        plan, result = self.session.plan, self.session.result
        if not (plan and result):
            return self.waiting(width, height)
        inner = width - 4
        title = line(f"{result.metric.title}: {result.metric.formula}", style="bold")
        if self._why:
            reasons = as_lines(self._reasons(plan, result), inner)
            return framed(self._text.lines(reasons, height - 2), width, height, title)
        if not plan.experiment.scored:
            return framed(wrap(UNSCORED, inner), width, height, title)
        self.action_move(0, 0)
        playing = self.lab.player.playing
        scores = scores_so_far(self.session) if playing else result.scores
        objects, meaning = self._cell(plan, result)
        note = caveat(result.metric, plan.dataset)
        foot = [totals_line(scores.total), *(wrap((note, "dim"), inner) if note else [])]
        room = height - 3 - len(foot)
        lines = None if playing else self._side_by_side(plan, inner, room)
        if lines:
            foot[0] = line(f"{result.metric.title}: ", foot[0])
        else:
            lines = self._window(plan.dataset.classes, scores, inner, room)
        footing = "so far" if playing else f"{counted(len(objects), 'object')}: {meaning}"
        return framed([*lines, *foot], width, height, title, footing)

    def _window(
        self, classes: Sequence[str], scores: Scores, width: int, height: int
    ) -> list[Text]:
        """As much of the matrix as fits, with full names if they do, and a line on the rest."""
        count = len(classes)
        rows = self._rows.window(count, height - RULED_LINES, self._row)
        grid_of = partial(matrix_grid, scores, classes, rows, decorate=self._decorate)
        columns = range(count)
        if count > width // RATE_WIDTH or (grid := grid_of(columns)).width > width:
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
            columns = self._columns.window(count, room // cell, min(self._column, count - 1))
            grid = grid_of(columns, name_width=cell - GAP, short=True)
        shown = [
            f"{name} {part.start + 1}–{part.stop} of {count}"
            for name, part in (("rows", rows), ("columns", columns))
            if len(part) < count
        ]
        return [*grid.table_lines(), line(", ".join(shown), style="dim")]

    def _side_by_side(self, plan: Plan, width: int, height: int) -> list[Text] | None:
        results, classes = self.session.results, plan.dataset.classes
        tall = len(classes) + RULED_LINES + 2
        if not 1 < len(plan.metrics) == len(results) or tall > height:
            return None
        for short in False, True:
            wide = max(
                matrix_grid(each.scores, classes, short=short).width for each in results.values()
            )
            across = (width + 4) // (wide + 4)
            if across and -(-len(results) // across) * tall - 1 <= height:
                break
        else:
            return None

        def block(result: Result) -> list[Text]:
            metric, total = result.metric, result.scores.total
            is_current = metric is self.session.metric
            decorate = self._decorate if is_current else undecorated
            grid = matrix_grid(result.scores, classes, short=short, decorate=decorate)
            title = line(
                ("▸ " * is_current + metric.title, "bold"),
                f"  {total.correct}/{total.objects} correct",
            )
            return [
                clickable(title, f"screen.metric({metric.name!r})"),
                *grid.table_lines(),
                Text(),
            ]

        blocks = [block(results[metric]) for metric in plan.metrics]
        bands = (
            beside(blocks[at : at + across], [wide] * across, " " * 4)
            for at in range(0, len(blocks), across)
        )
        return [each for band in bands for each in band]

    def _decorate(self, cell: Text, row: int, column: int) -> Text:
        if (row, column) == (self._row, self._column):
            cell = line(cell.plain, style="bold reverse")
        return clickable(cell, f"cell({row}, {column})")

    def _cell(self, plan: Plan, result: Result) -> tuple[Ints, str]:
        """The objects under the cursor, and what they have in common."""
        classes, decisions = plan.dataset.classes, result.decisions
        start = f"class {clip(classes[self._row], 14)}"
        if self._column < len(classes):
            chosen, meaning = (
                decisions == self._column,
                f"{start} given {clip(classes[self._column], 14)}",
            )
        else:
            chosen, meaning = [
                (decisions == decisions, start),
                ((decisions >= 0) & (decisions != self._row), f"{start}, wrong"),
                (decisions < 0, f"{start}, not covered"),
            ][self._column - len(classes)]
        return np.flatnonzero(chosen & (plan.experiment.truth == self._row)), meaning

    def _reasons(self, plan: Plan, result: Result) -> list[Block]:
        study = self.session.study
        assert study

        def blocks(progress: Progress) -> Iterator[Block]:
            guilty = culprits(study, plan, result, progress)
            return error_blocks(plan.experiment, guilty, *conflicts(plan.experiment, MOST_ROWS))

        return self.session.background.value("errors", result, lambda p: list(blocks(p))) or [
            line("Working…")
        ]

    def action_move(self, rows: int, columns: int) -> None:
        if self._why:
            self._text.top += rows
        elif plan := self.session.plan:
            count = len(plan.dataset.classes)
            self._row = between(self._row + rows, count)
            self._column = between(self._column + columns, count + len(FIGURE_TITLES))

    def action_cell(self, row: int, column: int) -> None:
        if (row, column) == (self._row, self._column):
            self.action_trace()
        self._row, self._column = row, column

    def action_why(self) -> None:
        self._why = not self._why

    def action_trace(self) -> None:
        plan, result = self.session.plan, self.session.result
        if plan and result and not self._why:
            self.action_move(0, 0)
            objects, meaning = self._cell(plan, result)
            if len(objects):
                self.session.select(objects, meaning)
                self.lab.action_pane("trace")
            else:
                self.session.say(f"There are no such objects: {meaning}.")
