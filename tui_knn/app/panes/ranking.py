"""The Ranking pane: the metrics from best to worst."""

from rich.text import Text

from tui_knn.app.panes.matrix import UNSCORED
from tui_knn.app.panes.pane import Pane, arrows, between
from tui_knn.app.widgets.canvas import clickable, framed, key
from tui_knn.knn.metrics import Metric
from tui_knn.study.plan import caveat
from tui_knn.study.study import Result, ranked
from tui_knn.views.tables import ranking_grid, ranking_verdict
from tui_knn.views.text import line, wrap

HEADER_LINES = 2


class RankingPane(Pane):
    BINDINGS = [
        *arrows("Choose a metric", "metric"),
        key("enter", "screen.pane('matrix')", "Open this metric's matrix", hint="matrix"),
    ]
    TERMS = {
        "Score": "Correct, out of all test objects. It sets the order; accuracy settles a draw.",
        "95% interval": (
            "Where the score on more data of this kind would likely lie (Wilson's). If two "
            "overlap, do not trust their order."
        ),
        "Accuracy": (
            "Correct, out of those covered. Alone, it would reward a metric that seldom answers."
        ),
        "Coverage": "Covered, which means given a class, out of all.",
    }

    def content(self, width: int, height: int) -> list[Text]:
        plan, results, inner = self.session.plan, self._results(), width - 4
        if not (plan and results):
            return self.waiting(width, height)
        if not plan.experiment.scored:
            return framed(wrap(UNSCORED, inner), width, height)
        lines = [line("  ", each) for each in ranking_grid(results, inner - 2).table_lines()]
        for row, metric in enumerate(self._order(), HEADER_LINES):
            if metric is self.session.metric:
                lines[row] = line(("▸", "bold"), lines[row][1:])
                lines[row].stylize("reverse", 5, 5 + len(metric.title))
            lines[row] = clickable(lines[row], f"row({metric.name!r})")
        missing = [metric.title for metric in plan.metrics if metric not in self.session.results]
        notes = [
            line(f"Still to come: {', '.join(missing)}.") if missing else ranking_verdict(results)
        ]
        notes += [
            line(note, style="dim") for each in plan.metrics if (note := caveat(each, plan.dataset))
        ]
        for paragraph in notes:
            lines += [Text(), *wrap(paragraph, inner)]
        return framed(
            lines, width, height, ("Ranking", "bold"), f"tested on {plan.experiment.title}"
        )

    def _results(self) -> list[Result]:
        metrics = self.session.plan.metrics if self.session.plan else ()
        return [self.session.results[each] for each in metrics if each in self.session.results]

    def _order(self) -> list[Metric]:
        return [result.metric for _, result in ranked(self._results())]

    def action_move(self, rows: int, columns: int) -> None:
        order = self._order()
        if rows and self.session.metric in order:
            self.session.show(
                order[between(order.index(self.session.metric) + rows, len(order))].name
            )

    def action_row(self, name: str) -> None:
        if name == self.session.metric.name:
            self.lab.action_pane("matrix")
        else:
            self.session.show(name)
