"""The Matrix and Ranking panes: how well each metric did, and the way to the objects behind it."""

from itertools import batched, chain
from typing import NamedTuple

from rich.text import Text

from tui_knn.app.cursor import on_cell
from tui_knn.app.keys import arrows, in_keys, key
from tui_knn.app.panes import TablePane, after
from tui_knn.app.widgets import Framed, Window, clickable
from tui_knn.errors import InputError
from tui_knn.knn.working import LIST_ALL_UP_TO
from tui_knn.phrases import counted, listed, percent, ratio
from tui_knn.study.expected import CutOff, Expected, cut_offs, score_in_runs
from tui_knn.study.plan import Plan
from tui_knn.study.run import Result, ranked
from tui_knn.views import scores
from tui_knn.views.choice import method_words
from tui_knn.views.document import as_lines, as_listing, table_lines
from tui_knn.views.report import cut_off_blocks, in_runs_note
from tui_knn.views.text import beside, line, wrap

BLOCK_GAP = 4
TOTALS_WIDTH = 37
NOTES_LINES = 6  # at least, under a large matrix


class MoreFigures(NamedTuple):
    in_runs: Expected | None
    cut_offs: list[CutOff]


def _more_figures(result: Result) -> MoreFigures:
    """Slow, on a table that calls for them."""
    return MoreFigures(score_in_runs(result), cut_offs(result))


class ScorePane(TablePane):
    """A pane of scores. If the test objects have no classes, they are of the training objects."""

    _forecast: Result | None = None
    _forecasts = False
    _more: MoreFigures | None = None

    def update(self) -> None:
        super().update()
        session, plan = self.session, self.session.scored
        self._forecasts = bool(
            plan
            and plan.experiment.scored
            and len(plan.dataset.train) > LIST_ALL_UP_TO
            and not (plan.request.auto or plan.experiment.leave_one_out)
            and session.results.keys() >= {*plan.runs}
        )
        result = session.scored_result
        self._more = session.background.value(_more_figures, result, quiet=True) if result else None
        self._forecast = session.forecast() if self._forecasts else None

    def content(self, width: int, height: int) -> Framed:
        plan, result = self.session.scored, self.session.scored_result
        if not (plan and result):
            return self.waiting()
        if not plan.experiment.scored:
            text = "The test objects have no classes, and training has too few objects for folds."
            return Framed(wrap(f"{text} The trace (3) has the predictions.", width))
        top = []
        if plan is not self.session.plan:
            text = "Cross-validation on the training objects"
            top = wrap(t"{text:bold}, as the new rows have no classes.", width)
        lines, title, footing = self.scores_shown(plan, result, width, height - len(top))
        return Framed([*top, *lines], title, footing)

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        raise NotImplementedError

    def results(self) -> list[Result]:
        """Those that are ready."""
        runs = self.session.scored.runs if self.session.scored else ()
        return [self.session.results[run] for run in runs if run in self.session.results]

    def advice(self, *results: Result) -> list[Text]:
        """What is amiss with the results, and what A would make of the table."""
        remarks, result = self.session.remarks(*results), self.session.scored_result
        if result and self._more and self._more.in_runs:
            remarks.insert(0, in_keys(in_runs_note(result, self._more.in_runs)))
        notes = [line(f"! {each}", style="bold") for each in remarks]
        if self._forecast:
            run, total = self._forecast.run, self._forecast.scores.total
            how = "choosing afresh in each fold" if run.chooses else method_words(run.definite)
            what = "have a balanced score of" if run.balanced else "score"
            merit = percent(total.merit(run.balanced))
            notes.append(line(t"Press A to {what} {merit:bold}: {how}."))
        elif self._forecasts and not self.session.background.idle:
            notes.append(line("Finding out what A would score…", style="dim"))
        return notes


class MatrixPane(ScorePane):
    BINDINGS = [
        *arrows("Move among the cells", "cell", "←↑↓→"),
        key("enter", "open", "Trace the objects in this cell", hint="trace"),
        key("n", "next_error", "Next pair of confused classes, worst first", hint="error"),
        key("u", "screen.pane('suspects')", hint="suspects"),
    ]
    HELP = "←↑↓→ enter n u A +- m e"
    TERMS = {
        "rows, columns": "A row is a true class. A column is the class that was assigned.",
        "Coverage": "The share that was given a class. A tie gives none, and counts in no column.",
        "Score": "Correct, out of all. The balanced score is the mean of each class's.",
        "baseline": "The score of always answering training's commonest class.",
    }

    def extent(self) -> tuple[int, int]:
        count = len(self.session.dataset.classes) if self.session.dataset else 0
        return count, count + len(scores.FIGURE_TITLES)

    def reset(self) -> None:
        super().reset()
        self._notes = Window()

    async def action_page(self, by: int) -> None:
        self._notes.top += by * self._notes.room

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        notes = [scores.scores_line(result), *self.advice(result)]
        if result.run.caveat:
            notes.append(line(result.run.caveat, style="dim"))
        foot = [each for note in notes for each in wrap(note, width)]
        if self._more and self._more.cut_offs:
            foot += [Text(), *as_lines(cut_off_blocks(result, self._more.cut_offs), width)]
        table = len(plan.dataset.classes) + scores.RULED_LINES + 2
        foot = self._notes.lines(foot, max(height - table, NOTES_LINES))
        totals, room = scores.totals_line(result.scores.total), height - len(foot) - 1
        lines = self._side_by_side(plan, width, room)
        if lines:
            totals = line(f"{result.run.title}: ", totals)
        else:
            place = self.paints, (self.row, self.column), self.with_cell_cursor
            view = scores.MatrixView(result.scores, plan.dataset.classes, *place)
            lines = view.lines(width, room)
        cell = on_cell(result, self.row, self.column)
        footing = f"{counted(len(cell.objects), 'object')} of {cell.selection}"
        return Framed([*lines, totals, *foot], (result.run.heading, "bold"), footing)

    def _side_by_side(self, plan: Plan, width: int, height: int) -> list[Text]:
        """Every metric's matrix, or nothing if they do not all fit."""
        results, classes = self.results(), plan.dataset.classes
        tall = len(classes) + scores.RULED_LINES + 3
        most = width // (len(classes) * scores.RATE_WIDTH + 20) * (height // tall)
        if not 1 < len(results) == len(plan.runs) <= most:
            return []
        for short, legend in (0, [scores.recall_line()]), (12, scores.short_legend(1)):
            tables = (scores.matrix_table(each.scores, classes, short=short) for each in results)
            wide = max(TOTALS_WIDTH, *(as_listing(table).width for table in tables))
            across = (width + BLOCK_GAP) // (wide + BLOCK_GAP)
            if across and -(-len(results) // across) * tall < height:
                blocks = [self._block(each, short) for each in results]
                bands = batched(blocks, across, strict=False)
                lines = (beside(band, [wide] * across, " " * BLOCK_GAP) for band in bands)
                return [*chain(*lines), *legend]
        return []

    def _block(self, result: Result, short: int) -> list[Text]:
        run, total = result.run, result.scores.total
        mark, decorate = "", scores.undecorated
        if run == self.session.scored_run:
            mark, decorate = "▸ ", self.with_cell_cursor
        title = line((mark + run.title, "bold"), f"  {total.correct}/{total.objects} correct")
        classes = run.dataset.classes
        table = scores.matrix_table(result.scores, classes, short=short, decorate=decorate)
        totals = line(f"Total accuracy {ratio(total.accuracy)} · coverage {ratio(total.coverage)}")
        return [
            clickable(title, f"screen.metric({run.name!r})"),
            *table_lines(table),
            totals,
            Text(),
        ]

    def action_open(self) -> None:
        if self.session.scored_result:
            self.go_to(self.row, self.column)
            cell = on_cell(self.session.scored_result, self.row, self.column)
            if not len(cell.objects):
                raise InputError(f"There is no object of {cell.selection}.")
            self.session.trace(cell)

    def action_next_error(self) -> None:
        if self.session.scored_result:
            pairs, here = (
                scores.most_confused(self.session.scored_result.scores),
                (self.row, self.column),
            )
            if not pairs:
                raise InputError("No object is assigned to a wrong class.")
            self.go_to(*after(pairs, here))


class RankingPane(ScorePane):
    BINDINGS = [
        *arrows("Choose a metric", "metric"),
        key("enter", "open", "Open this metric's matrix", hint="matrix"),
    ]
    HELP = "↑↓ enter +- r s A e"
    TERMS = {
        "Score": "Correct, out of all test objects. It sets the order; accuracy settles a draw.",
        "95% interval": "Where the score on more data of this kind would likely lie (Wilson's).",
        "sign test": (
            "Of the objects that just one of two metrics gets right, does the leader have more "
            "than a coin would give it? p is the chance that a coin would do as well."
        ),
        "Accuracy": "Correct, out of those given a class. Coverage is the share given one.",
    }

    def extent(self) -> tuple[int, int]:
        return len(self.results()), 1

    def update(self) -> None:
        super().update()
        if self.session.scored_result:
            self.row = self._order().index(self.session.scored_result)

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        results, order = self.results(), self._order()
        missing = [run.title for run in plan.runs if run not in self.session.results]
        notes = [
            line(f"Still to come: {listed(missing)}.")
            if missing
            else scores.ranking_verdict(results),
            line(f"{order[0].run.title}: ", scores.scores_line(order[0])),
            *self.advice(*results),
            *(line(run.caveat, style="dim") for run in plan.runs if run.caveat),
        ]
        below = [Text(), *(each for note in notes for each in wrap(note, width))]
        rows = self.rows_in_view(max(height - 2 - len(below), 3))
        table = table_lines(scores.ranking_table(results, width - 2, rows))
        lines = self.with_row_cursor(table, rows) + below
        sections = [scores.by_class(order, width)]
        if not result.run.balanced:  # the intervals and the sign test are of the plain score
            sections[:0] = scores.intervals(order, width), scores.duels(order)
        for section in sections:
            if section and not missing and len(lines) + len(section) < height:
                lines += [Text(), *section]
        return Framed(lines, ("Ranking", "bold"), f"tested on {plan.experiment.title}")

    def _order(self) -> list[Result]:
        return [result for _, result in ranked(self.results())]

    def point_at(self, row: int, column: int) -> None:
        self.go_to(row, column)
        if self.results():
            self.session.change(metric=self._order()[self.row].run.name)

    def action_open(self) -> None:
        self.session.show_pane("matrix")
