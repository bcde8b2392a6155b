"""The Matrix, Ranking and Tune panes: how well each metric did, and at which k."""

from dataclasses import replace
from itertools import starmap, takewhile

from rich.text import Text

from tui_knn.app.cursor import Cursor, on_cell
from tui_knn.app.keys import arrows, in_keys, key
from tui_knn.app.panes import TablePane, after
from tui_knn.app.session import automatic
from tui_knn.app.widgets import Framed, Window
from tui_knn.errors import InputError
from tui_knn.knn.model import LIST_ALL_UP_TO
from tui_knn.phrases import counted, listed, percent
from tui_knn.study import tuning
from tui_knn.study.expected import CutOff, Expected, cut_offs, score_in_runs
from tui_knn.study.plan import Plan
from tui_knn.study.remarks import remarks
from tui_knn.study.run import Result, Run, ranked
from tui_knn.study.tuning import DEFAULT_MAX_K, MOST_K, Bracket, Curve
from tui_knn.views import scores, tune
from tui_knn.views.document import GAP, Listing, as_lines, table_lines
from tui_knn.views.report import cut_off_blocks, in_runs_note, method_words
from tui_knn.views.text import Part, line, wrap

MOST_REMARKS = 2  # so that they are read
NOTES_LINES = 6  # at least, under a large matrix
TALLEST_CHART = 34
BALANCED = "% balanced"
FOOTING = "tab training score · * best on test, which flatters it"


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
            request = automatic(plan.request)
            self._forecast = value(session.forecast, request, patience=0, quiet=True)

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

    def foot(self, notes: list[Text], result: Result, results: list[Result]) -> list[Text]:
        """The notes, what is amiss with the results, and what A would make of the table."""
        found = [*remarks(results, automatic=self.session.request.auto)][:MOST_REMARKS]
        if self._in_runs:
            found.insert(0, in_runs_note(result, self._in_runs))
        notes += [line(f"! {in_keys(each)}", style="bold") for each in found]
        if self._forecast:
            run, total = self._forecast.run, self._forecast.scores.total
            how = "choosing afresh in each fold" if run.chooses else method_words(run.definite)
            merit, what = total.merit(run.balanced), "balanced score" if run.balanced else "score"
            if merit > result.scores.total.merit(run.balanced):
                notes.append(line(t"Press A for a {what} of {percent(merit):bold}: {how}."))
            else:
                notes.append(line(f"A would do no better, with a {what} of {percent(merit)}."))
        notes += [line(each.run.caveat, style="dim") for each in results if each.run.caveat]
        return [each for note in notes for each in wrap(note, self.room[0])]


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
        foot = self.foot(notes, result, [result])
        if self._cut_offs:
            foot += filter(None, as_lines(cut_off_blocks(result, self._cut_offs), width))
        room = max(height - len(classes) - scores.RULED_LINES - 1, NOTES_LINES)
        foot = self._notes.lines(foot, room)
        mark = self.with_cell_cursor
        view = scores.MatrixView(result.scores, classes, self.colours, cursor, mark)
        lines = view.lines(width, height - len(foot))
        cell = on_cell(result, *cursor)
        footing = f"{counted(len(cell.objects), 'object')} of {cell.selection}"
        return Framed(lines + foot, (result.run.heading, "bold"), footing)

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
        foot = self.foot(notes, result, results)
        rows = self.rows_in_view(max(height - 3 - len(foot), 3))
        table = table_lines(scores.ranking_table(results, width - 2, rows))
        lines = [*self.with_row_cursor(table, rows), Text(), *foot]
        return Framed(lines, ("Ranking", "bold"), f"tested on {plan.experiment.title}")

    def action_move(self, rows: int, columns: int) -> None:
        super().action_move(rows, columns)
        if self.results():
            self.session.change(metric=self.results()[self.row].run.name)

    def action_open(self) -> None:
        self.session.show_pane("matrix")


class TunePane(ScorePane):
    BINDINGS = [
        *arrows("Move among the metrics and values of k", "cell", "←↑↓→"),
        key("enter", "open", "Use this k and metric", hint="adopt"),
        key("l", "pick", "Pick k by leave-one-out on the training objects", hint="pick k fairly"),
        key("tab", "lens('training')", "Show the training score beside the test score"),
    ]
    HELP = "←↑↓→ enter l tab r s A e"
    TERMS = {
        "*": "A metric's best test score. It flatters, because the answers were seen.",
        "training": tune.OVERFITTING,
        "Bayes error": "The least that any classifier could err. 1-NN errs at most twice as much.",
    }

    def reset(self) -> None:
        super().reset()
        self._across = Window()
        self._adopted: Run | None = None
        self._curves: list[Curve] = []
        self._bracket: Bracket | None = None
        self._picks: list[Curve] = []  # the one made for the metric under the cursor, if any
        self._seen: Curve | None = None

    @property
    def _last_k(self) -> int:
        """Far enough to show the k in use."""
        k = self.session.scored.k if self.session.scored else 1
        return min(-(-k // DEFAULT_MAX_K) * DEFAULT_MAX_K, MOST_K)

    def extent(self) -> tuple[int, int]:
        plan = self.session.scored
        return (len(plan.runs), min(self._last_k, plan.limit.k)) if plan else (0, 0)

    def update(self) -> None:
        value, plan, run = self.session.background.value, self.session.scored, self._run_at_cursor()
        self._curves, self._bracket, self._seen = [], None, None
        if not (plan and run):
            return
        self._picks = [each for each in self._picks if each.run == run]
        # Each curve is asked for once those before it are ready.
        curves = (value(tuning.curve, each.at_any_k, self._last_k) for each in plan.runs)
        self._curves = [*filter(None, takewhile(bool, curves))]
        if self.session.view == "training" and self.row < len(self._curves):
            self._seen = value(tuning.seen_curve, run, self._last_k)
        if len(self._curves) == len(plan.runs) and (found := value(tuning.bracket, run)):
            (self._bracket,) = tuning.believable([found], [*self._curves, *self._picks])

    def _run_at_cursor(self) -> Run | None:
        """For any k. The cursor follows the k and the metric when those change."""
        plan, run = self.session.scored, self.session.scored_run
        if not (plan and run and plan.experiment.scored):
            return None
        if self._adopted != run:
            self._adopted, self.row, self.column = run, plan.runs.index(run), plan.k - 1
        self.go_to(self.row, self.column)
        return plan.runs[self.row].at_any_k

    def scores_shown(self, plan: Plan, result: Result, width: int, height: int) -> Framed:
        curves = self._curves
        if not curves:
            return self.waiting()
        row = min(self.row, len(curves) - 1)
        sentences = [*map(tune.pick_sentence, self._picks)]
        if self._bracket:
            sentences.append(tune.bracket_sentence(self._bracket, curves))
        notes = [each for sentence in sentences for each in wrap(sentence, width)]
        notes += [Text()] * (2 - len(notes))
        drawn, current, title = curves, row, "Test score by k"
        if self._seen:
            drawn, current, title = [curves[row], self._seen], 0, "Test and training score by k"
        table = self._table(width, max(2, height - 7 - len(notes)))
        scores, room = [each.scores for each in drawn], height - len(table) - len(notes)
        chart = tune.chart(scores, current, self.column + 1, width, min(room, TALLEST_CHART))
        heading = line(t"{title:bold} · {plan.experiment.title}")
        return Framed([*chart, *table, *notes], heading, FOOTING)

    def _table(self, width: int, height: int) -> list[Text]:
        curves = self._curves
        shown = [*curves, *filter(None, [self._seen])]
        side = max(len(BALANCED), *(tune.curve_tag(0, each).cell_len for each in shown))
        cell = GAP + len("100.0*" if any(max(each.scores) >= 0.9995 for each in shown) else "99.9*")
        count = len(curves[0].totals)
        columns = self._across.over(count, (width - side) // cell, min(self.column, count - 1))

        def cells(row: int) -> list[Part]:
            scores = ((tune.score_cell(curves[row], at + 1), row, at) for at in columns)
            return [tune.curve_tag(row, curves[row]), *starmap(self.with_cell_cursor, scores)]

        header = [BALANCED if curves[0].run.balanced else "% correct"]
        header += (f"k={at + 1} " for at in columns)
        rows = [cells(row) for row in self.rows_in_view(height) if row < len(curves)]
        if self._seen:  # one metric at a time, or the chart would be a tangle
            seen = (tune.score_cell(self._seen, at + 1) for at in columns)
            rows = [[tune.curve_tag(0, curves[self.row]), *cells(self.row)[1:]]]
            rows.append([tune.curve_tag(1, self._seen), *seen])
        return Listing(header, rows, "<>").lines()

    def action_open(self) -> None:
        run = self._run_at_cursor()
        if run:
            self.session.change(k=self.column + 1, metric=run.name)

    def action_pick(self) -> None:
        run, background = self._run_at_cursor(), self.session.background

        async def pick() -> None:
            assert run
            self._picks = [await background.in_thread(tuning.training_curve, run, self._last_k)]
            if self._run_at_cursor() == run:  # or the user has moved on
                self.session.change(k=self._picks[0].best_k, metric=run.name)

        if run:
            background.start("pick", pick)
