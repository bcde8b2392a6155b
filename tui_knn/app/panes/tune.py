"""The Tune pane: score against k for every chosen metric."""

from itertools import starmap, takewhile

from rich.text import Text

from tui_knn.app.keys import arrows, key
from tui_knn.app.panes.scores import ScorePane
from tui_knn.app.widgets import Framed, Window
from tui_knn.study import tuning
from tui_knn.study.plan import Plan
from tui_knn.study.run import Result, Run
from tui_knn.study.tuning import DEFAULT_MAX_K, MOST_K, Bracket, Curve
from tui_knn.views import tune
from tui_knn.views.document import GAP, Listing
from tui_knn.views.text import Part, line, wrap

TALLEST_CHART = 34
BALANCED = "% balanced"
FOOTING = "tab training score · * best on test, which flatters it"


class TunePane(ScorePane):
    BINDINGS = [
        *arrows("Move among the metrics and values of k", "cell", "←↑↓→"),
        key("enter", "open", "Use this k and metric", hint="adopt"),
        key("l", "pick", "Pick k by leave-one-out on the training objects", hint="pick k fairly"),
        key("tab", "training", "Show the training score beside the test score"),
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

    def action_training(self) -> None:
        self.session.look_through("training")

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
