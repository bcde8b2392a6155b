"""The Tune pane: score against k for every chosen metric."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from rich.text import Text

from tui_knn.app.background import Step
from tui_knn.app.panes.pane import UNSCORED, arrows
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.widgets.canvas import framed, key
from tui_knn.phrases import listed
from tui_knn.study import tuning
from tui_knn.study.run import Run
from tui_knn.study.tuning import DEFAULT_MAX_K, MOST_K, Bracket, Curve
from tui_knn.views import tune
from tui_knn.views.choice import tried_table
from tui_knn.views.table import GAP, Table
from tui_knn.views.text import Part, line, wrap
lazy from tui_knn.views.chart import chart, charted

TALLEST_CHART = 34
BALANCED = "% balanced"
FOOTING = "v training score · * best on test, which flatters it"


class TunePane(TablePane):
    BINDINGS = [
        *arrows("Move among the metrics and values of k", "cell", "←↑↓→"),
        key("enter", "open", "Use this k and metric", hint="adopt"),
        key(
            "l",
            "pick",
            "Pick k by leave-one-out on the training objects alone",
            hint="pick k fairly",
        ),
        key("v", "training", "Show the training score beside the test score"),
    ]
    TERMS = {
        "*": (
            "The smallest k with a metric's best test score. Picking k by it flatters the score, "
            "because the answers were seen."
        ),
        "leave-one-out": (
            "Each training object is classified by the others. It picks k without seeing the "
            "test objects."
        ),
        "training": tune.OVERFITTING,
        "Bayes error": "The least error that any classifier could have on this kind of data.",
        "Cover–Hart": (
            "With unlimited data, the 1-NN error is between one and two times the Bayes error. "
            "With n objects the bracket is an estimate."
        ),
    }

    def reset(self) -> None:
        super().reset()
        self._adopted: Run | None = None
        self._curves: list[Curve] = []
        self._bracket: Bracket | None = None
        self._pick: Curve | None = None
        self._with_training = False
        self._seen: Curve | None = None

    @property
    def _last_k(self) -> int:
        """Far enough to show the k in use."""
        k = self.session.plan.k if self.session.plan else 1
        return min(-(-k // DEFAULT_MAX_K) * DEFAULT_MAX_K, MOST_K)

    def extent(self) -> tuple[int, int]:
        plan = self.session.plan
        return (len(plan.runs), min(self._last_k, plan.limit.k)) if plan else (0, 0)

    def update(self, width: int, height: int) -> None:
        value, plan = self.session.background.value, self.session.plan
        self._curves, self._bracket, self._seen = [], None, None
        if run := self._run_at_cursor():
            assert plan
            # Each curve is asked for once those before it are ready.
            curves = (value(tuning.curve, each.at_any_k, self._last_k) for each in plan.runs)
            self._curves = [*filter(None, takewhile(bool, curves))]
            if self._with_training and self.row < len(self._curves):
                self._seen = value(tuning.seen_curve, run, self._last_k)
            if len(self._curves) == len(plan.runs) and (found := value(tuning.bracket, run)):
                (self._bracket,) = tuning.believable([found], [*self._curves, *self._picks(run)])

    def _run_at_cursor(self) -> Run | None:
        """For any k. The cursor follows the k and the metric when those change."""
        plan, run = self.session.plan, self.session.run
        if not (plan and run and plan.experiment.scored):
            return None
        if self._adopted != run:
            self._adopted, self.row, self.column = run, plan.runs.index(run), plan.k - 1
        self.go_to(self.row, self.column)
        return plan.runs[self.row].at_any_k

    def _picks(self, run: Run) -> list[Curve]:
        return [self._pick] if self._pick and self._pick.run == run else []

    def content(self, width: int, height: int) -> list[Text]:
        plan, curves, inner = self.session.plan, self._curves, width - 4
        if plan and not plan.experiment.scored:
            return framed(wrap(UNSCORED, inner), width, height)
        if not (plan and curves):
            return self.waiting(width, height)
        row = min(self.row, len(curves) - 1)
        sentences = [*map(tune.pick_sentence, self._picks(curves[row].run))]
        sentences += [tune.bracket_sentence(self._bracket, curves)] if self._bracket else []
        notes = [each for sentence in sentences for each in wrap(sentence, inner)]
        notes += [Text()] * (2 - len(notes))
        drawn, current = ([curves[row], self._seen], 0) if self._seen else (curves, row)
        scores = [each.scores for each in drawn]
        table = self._table(inner, max(2, height - 9 - len(notes)))
        if plan.choice:
            table += [Text(), *tried_table(plan.choice, max(1, height - 14)).lines()]
            notes = notes if height > 30 else []
        room = min(height - 2 - len(table) - len(notes), TALLEST_CHART)
        lines = [*chart(scores, current, self.column + 1, inner, room), *table, *notes]
        title = line(
            (f"Test {'and training ' if self._seen else ''}score by k", "bold"),
            f" · {plan.experiment.title}",
        )
        kept = charted(scores, current)
        if below := [each.run.title for at, each in enumerate(drawn) if at not in kept]:
            title = line(title, (f" · {listed(below, 1)} far below", "dim"))
        return framed(lines, width, height, title, FOOTING)

    def _table(self, width: int, height: int) -> list[Text]:
        curves = self._curves
        shown = [*curves, *filter(None, [self._seen])]
        side = max(len(BALANCED), *(tune.curve_tag(0, each).cell_len for each in shown))
        cell = GAP + len("100.0*" if any(max(each.scores) >= 0.9995 for each in shown) else "99.9*")
        columns = self.columns_in_view((width - side) // cell, len(curves[0].totals))

        def cells(row: int) -> list[Part]:
            scores = (
                self.with_cell_cursor(tune.score_cell(curves[row], at + 1), row, at)
                for at in columns
            )
            return [tune.curve_tag(row, curves[row]), *scores]

        header = [
            BALANCED if curves[0].run.balanced else "% correct",
            *(f"k={at + 1} " for at in columns),
        ]
        rows = [*map(cells, self.rows_in_view(height, len(curves)))]
        if self._seen:  # one metric at a time, or the chart would be a tangle
            rows = [
                [tune.curve_tag(0, curves[self.row]), *cells(self.row)[1:]],
                [
                    tune.curve_tag(1, self._seen),
                    *(tune.score_cell(self._seen, at + 1) for at in columns),
                ],
            ]
        return Table(header, rows, "<>").lines()

    def action_training(self) -> None:
        self._with_training = not self._with_training

    def action_move(self, rows: int, columns: int) -> None:
        if self._run_at_cursor():
            super().action_move(rows, columns)

    def action_open(self) -> None:
        if run := self._run_at_cursor():
            self._adopt(run, self.column + 1)

    def action_pick(self) -> None:
        def adopt(pick: Curve) -> None:
            self._pick = pick
            if self._run_at_cursor() == pick.run:  # or the user has moved on
                self._adopt(pick.run, pick.best_k)

        def work(run: Run, last_k: int) -> Iterator[Step]:
            yield partial(adopt, tuning.training_curve(run, last_k))

        if run := self._run_at_cursor():
            self.session.background.start("pick", partial(work, run, self._last_k))

    def _adopt(self, run: Run, k: int) -> None:
        self.session.wanted_metric = run.name
        self.session.change(k=k)
