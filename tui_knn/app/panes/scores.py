"""The Matrix and Ranking panes: how well each metric did, and the way to the objects behind it."""

from dataclasses import replace

from rich.text import Text

from tui_knn.app.cursor import Cursor, on_cell
from tui_knn.app.keys import arrows, in_keys, key
from tui_knn.app.panes import TablePane, after
from tui_knn.app.session import automatic
from tui_knn.app.widgets import Framed, Window
from tui_knn.errors import InputError
from tui_knn.knn.model import LIST_ALL_UP_TO
from tui_knn.phrases import counted, listed, percent
from tui_knn.study.expected import CutOff, Expected, cut_offs, score_in_runs
from tui_knn.study.plan import Plan
from tui_knn.study.remarks import remarks
from tui_knn.study.run import Result, ranked
from tui_knn.views import scores
from tui_knn.views.document import as_lines, table_lines
from tui_knn.views.report import cut_off_blocks, in_runs_note, method_words
from tui_knn.views.text import line, wrap

MOST_REMARKS = 2  # so that they are read
NOTES_LINES = 6  # at least, under a large matrix


class ScorePane(TablePane):
    """A pane of scores. If the test objects have no classes, they are of the training objects."""

    _forecast: Result | None = None
    _in_runs: Expected | None = None

    def update(self) -> None:
        super().update()
        session, plan, value = self.session, self.session.scored, self.session.background.value
        self._forecast = self._in_runs = None
        if not (plan and plan.experiment.scored and len(self.results()) == len(plan.runs)):
            return
        self._in_runs = value(score_in_runs, session.scored_result, quiet=True)
        is_large = len(plan.dataset.train) > LIST_ALL_UP_TO
        if is_large and not (plan.request.auto or plan.experiment.leave_one_out):
            self._forecast = value(
                session.forecast, automatic(plan.request), patience=0, quiet=True
            )

    def content(self, width: int, height: int) -> Framed:
        plan, result, top = self.session.scored, self.session.scored_result, []
        if not (plan and result):
            return self.waiting()
        if not plan.experiment.scored:
            text = "The test objects have no classes, and training has too few objects for folds."
            return Framed(wrap(f"{text} The trace (3) has the predictions.", width))
        if plan is not self.session.plan:
            text = "Cross-validation on the training objects"
            top = wrap(t"{text:bold}, as the new rows have no classes.", width)
        lines, title, footing = self.scores_shown(plan, result, width, height - len(top))
        return Framed([*top, *lines], title, footing)

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        raise NotImplementedError

    def results(self) -> list[Result]:
        """Those that are ready, the best first."""
        runs = self.session.scored.runs if self.session.scored else ()
        ready = [self.session.results[run] for run in runs if run in self.session.results]
        return [result for _, result in ranked(ready)]

    def advice(self, result: Result, results: list[Result]) -> list[Text]:
        """What is amiss with the results, and what A would make of the table."""
        found = [*remarks(results, automatic=self.session.request.auto)][:MOST_REMARKS]
        if self._in_runs:
            found.insert(0, in_runs_note(result, self._in_runs))
        notes = [line(f"! {in_keys(each)}", style="bold") for each in found]
        if self._forecast:
            run, total = self._forecast.run, self._forecast.scores.total
            how = "choosing afresh in each fold" if run.chooses else method_words(run.definite)
            merit, what = total.merit(run.balanced), "balanced score" if run.balanced else "score"
            if merit > result.scores.total.merit(run.balanced):
                notes.append(line(t"Press A for a {what} of {percent(merit):bold}: {how}."))
            else:
                notes.append(line(f"A would do no better, with a {what} of {percent(merit)}."))
        return notes + [line(each.run.caveat, style="dim") for each in results if each.run.caveat]


class MatrixPane(ScorePane):
    BINDINGS = [
        *arrows("Move among the cells", "cell", "←↑↓→"),
        key("enter", "open", "Trace the objects in this cell", hint="trace"),
        key("n", "next_error", "Next pair of confused classes, worst first", hint="error"),
        key("u", "screen.pane('suspects')", hint="suspects"),
    ]
    HELP = "←↑↓→ enter n u A +- m e"
    TERMS = {
        "Coverage": "The share that was given a class. A tie gives none, and counts in no column.",
        "Score": "Correct, out of all. The balanced score is the mean of each class's.",
        "baseline": "The score of always answering training's commonest class.",
        "AUC": "The chance that an object of one class has a larger share of it than the other's.",
    }

    def reset(self) -> None:
        super().reset()
        self._notes, self._cut_offs = Window(), list[CutOff]()

    def extent(self) -> tuple[int, int]:
        count = len(self.session.dataset.classes) if self.session.dataset else 0
        return count, count + len(scores.FIGURE_TITLES)

    def update(self) -> None:
        cursor = self.session.cursor
        if cursor.cell and not cursor.selection:  # named on the command line
            self.row, self.column = cursor.cell
            self.session.move(replace(cursor, cell=None))
        super().update()
        if self.session.scored_result:
            value = self.session.background.value
            self._cut_offs = value(cut_offs, self.session.scored_result, quiet=True) or []

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        classes, cursor = plan.dataset.classes, (self.row, self.column)
        notes = [scores.totals_line(result.scores.total), scores.scores_line(result)]
        foot = [
            each for note in notes + self.advice(result, [result]) for each in wrap(note, width)
        ]
        if self._cut_offs:
            foot += filter(None, as_lines(cut_off_blocks(result, self._cut_offs), width))
        room = max(height - len(classes) - scores.RULED_LINES - 1, NOTES_LINES)
        foot = self._notes.lines(foot, room)
        view = scores.MatrixView(
            result.scores, classes, self.colours, cursor, self.with_cell_cursor
        )
        cell = on_cell(result, *cursor)
        footing = f"{counted(len(cell.objects), 'object')} of {cell.selection}"
        return Framed(
            view.lines(width, height - len(foot)) + foot, (result.run.heading, "bold"), footing
        )

    async def action_page(self, by: int) -> None:
        self._notes.top += by * self._notes.room

    def selected(self) -> Cursor | None:
        self.go_to(self.row, self.column)
        result = self.session.scored_result
        return on_cell(result, self.row, self.column) if result else None

    def action_open(self) -> None:
        cell = self.selected()
        if cell and not len(cell.objects):
            raise InputError(f"There is no object of {cell.selection}.")
        if cell:
            self.session.trace(cell)

    def action_next_error(self) -> None:
        if self.session.scored_result:
            pairs = scores.most_confused(self.session.scored_result.scores)
            if not pairs:
                raise InputError("No object is assigned to a wrong class.")
            self.go_to(*after(pairs, (self.row, self.column)))


class RankingPane(ScorePane):
    BINDINGS = [
        *arrows("Choose a metric", "metric"),
        key("enter", "open", "Open this metric's matrix", hint="matrix"),
    ]
    HELP = "↑↓ enter +- r s A e"
    TERMS = {
        "Score": "Correct, out of all test objects. It sets the order; accuracy settles a draw.",
        "95% interval": "Where the score on more data of this kind would likely lie (Wilson's).",
        "sign test": "Whether the leader wins more of the objects that two disagree on than luck.",
        "Accuracy": "Correct, out of those given a class. Coverage is the share given one.",
    }

    def extent(self) -> tuple[int, int]:
        return len(self.results()), 1

    def update(self) -> None:
        super().update()
        if self.session.scored_result:
            self.row = self.results().index(self.session.scored_result)

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        results = self.results()
        missing = [run.title for run in plan.runs if run not in self.session.results]
        to_come = line(f"Still to come: {listed(missing)}.")
        notes = [to_come if missing else scores.ranking_verdict(results)]
        notes.append(line(f"{results[0].run.title}: ", scores.scores_line(results[0])))
        foot = [each for note in notes + self.advice(result, results) for each in wrap(note, width)]
        rows = self.rows_in_view(max(height - 3 - len(foot), 3))
        table = self.with_row_cursor(
            table_lines(scores.ranking_table(results, width - 2, rows)), rows
        )
        return Framed(
            [*table, Text(), *foot], ("Ranking", "bold"), f"tested on {plan.experiment.title}"
        )

    def action_move(self, rows: int, columns: int) -> None:
        super().action_move(rows, columns)
        if self.results():
            self.session.change(metric=self.results()[self.row].run.name)

    def action_open(self) -> None:
        self.session.show_pane("matrix")
