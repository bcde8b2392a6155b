"""The Tune pane: score against k for every chosen metric."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from rich.text import Text

from tui_knn.app.background import Step
from tui_knn.app.panes.matrix import UNSCORED
from tui_knn.app.panes.pane import Pane, arrows, between
from tui_knn.app.widgets.canvas import Scroll, clickable, framed, key
from tui_knn.knn.metrics import Metric
from tui_knn.progress import Progress
from tui_knn.study import tuning
from tui_knn.study.plan import Plan
from tui_knn.study.tuning import DEFAULT_MAX_K, Curve
from tui_knn.views import tune
from tui_knn.views.document import Grid
from tui_knn.views.text import Part, line, wrap

Value = TypeVar("Value")
CELL_WIDTH = 8
TITLE_WIDTH = 16


class TunePane(Pane):
    BINDINGS = [
        *arrows("Move among the metrics and values of k", "cell", "←↑↓→"),
        key("enter", "adopt", "Use this k and metric", hint="adopt"),
        key(
            "l",
            "pick",
            "Pick k by leave-one-out on the training objects alone",
            hint="pick k fairly",
        ),
    ]
    TERMS = {
        "*": (
            "A metric's best test score. Picking k by it flatters the score, because the answers "
            "were seen."
        ),
        "leave-one-out": (
            "Each training object is classified by the others. It picks k without seeing the "
            "test objects."
        ),
        "Bayes error": "The least error that any classifier could have on this kind of data.",
        "Cover–Hart": (
            "With unlimited data, the 1-NN error is between one and two times the Bayes error. "
            "With n objects the bracket is an estimate."
        ),
    }

    def reset(self) -> None:
        self._row, self._k = 0, 1
        self._following: tuple[object, ...] = ()
        self._columns, self._rows = Scroll(), Scroll()
        self._picks: dict[object, Curve] = {}

    def content(self, width: int, height: int) -> list[Text]:
        plan, inner = self.session.plan, width - 4
        if plan and not plan.experiment.scored:
            return framed(wrap(UNSCORED, inner), width, height)
        curves = self._curves(plan) if plan else []
        if not (plan and curves):
            return self.waiting(width, height)
        self.action_move(0, 0)
        row = between(self._row, len(curves))
        notes = [
            each for note in self._notes(plan, curves[row].metric) for each in wrap(note, inner)
        ]
        notes += [Text()] * (3 - len(notes))
        grid = self._grid(curves, inner, max(2, height - 9 - len(notes)))
        chart = tune.chart(
            curves, row, self._k, inner, min(height - 2 - len(grid) - len(notes), 34)
        )
        title = line(("Test score by k", "bold"), f" · {plan.experiment.title}")
        return framed(
            [*chart, *grid, *notes], width, height, title, "* best on test, which flatters it"
        )

    def _search_key(self, plan: Plan, metric: Metric) -> tuple[object, ...]:
        return plan.experiment, plan.settings.scale, plan.vote.rule, plan.vote.ties, metric

    def _value(
        self, lane: str, key: object, make: Callable[..., Value], *args: object
    ) -> Value | None:
        return self.session.background.value(lane, key, partial(make, self.session.study, *args))

    def _curves(self, plan: Plan) -> list[Curve]:
        """Those that are ready; the next one is set going."""
        curves = []
        for metric in plan.metrics:
            curve = self._value(
                "curve", self._search_key(plan, metric), tuning.curve, plan, metric, DEFAULT_MAX_K
            )
            if curve is None:
                break
            curves.append(curve)
        return curves

    def _grid(self, curves: list[Curve], width: int, height: int) -> list[Text]:
        ks = self._columns.window(
            len(curves[0].totals), (width - TITLE_WIDTH) // CELL_WIDTH + 1, self._k - 1
        )
        rows = self._rows.window(len(curves), height, between(self._row, len(curves)))

        def cell(row: int, k: int) -> Text:
            text = tune.score_cell(curves[row], k)
            if (row, k) == (self._row, self._k):
                text.stylize("reverse")
            return clickable(text, f"cell({row}, {k})")

        header: list[Part] = ["% correct", *(f"k={at + 1} " for at in ks)]
        cells = (
            [tune.curve_tag(row, curves[row]), *(cell(row, at + 1) for at in ks)] for row in rows
        )
        return Grid(header, cells, "<>").lines()

    def _notes(self, plan: Plan, metric: Metric) -> list[Text]:
        pick = self._picks.get(self._search_key(plan, metric))
        unpicked = line(
            "Press l to pick k by leave-one-out on the training objects alone.", style="dim"
        )
        key = plan.experiment, plan.settings.scale, metric
        bracket = self._value("bracket", key, tuning.bracket, plan, metric)
        return [
            tune.pick_sentence(pick) if pick else unpicked,
            *([tune.bracket_sentence(bracket)] if bracket else []),
        ]

    def action_move(self, rows: int, columns: int) -> None:
        if plan := self.session.plan:
            if self._following != (chosen := (plan, self.session.metric)):
                self._following = chosen
                self._row, self._k = plan.metrics.index(self.session.metric), plan.vote.k
            self._row = between(self._row + rows, len(plan.metrics))
            self._k = between(self._k - 1 + columns, min(DEFAULT_MAX_K, plan.limit.k)) + 1

    def action_cell(self, row: int, k: int) -> None:
        if (row, k) == (self._row, self._k):
            self.action_adopt()
        self._row, self._k = row, k

    def action_adopt(self) -> None:
        if plan := self.session.plan:
            self.action_move(0, 0)
            self.session.wanted_metric = plan.metrics[self._row].name
            self.session.change(k=self._k)

    def action_pick(self) -> None:
        study, plan = self.session.study, self.session.plan
        if not (study and plan):
            return
        self.action_move(0, 0)
        metric = plan.metrics[self._row]

        def adopt(pick: Curve) -> None:
            self._picks = {self._search_key(plan, metric): pick}
            if self.session.plan is plan:  # or the user has moved on
                self.session.wanted_metric = metric.name
                self.session.change(k=pick.best_k)

        def work(progress: Progress) -> Iterator[Step]:
            yield partial(
                adopt, tuning.training_curve(study, plan, metric, DEFAULT_MAX_K, progress)
            )

        self.session.background.start("pick", work)
