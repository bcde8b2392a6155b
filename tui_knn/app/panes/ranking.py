"""The Ranking pane: the metrics from best to worst."""

from rich.text import Text

from tui_knn.app.panes.pane import UNSCORED, arrows
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.widgets.canvas import framed, key
from tui_knn.phrases import listed
from tui_knn.study.run import Result, Run, ranked
from tui_knn.views.tables import ranking_table, ranking_verdict, scores_line
from tui_knn.views.text import line, wrap
lazy from tui_knn.views import standings


class RankingPane(TablePane):
    BINDINGS = [
        *arrows("Choose a metric", "metric"),
        key("enter", "open", "Open this metric's matrix", hint="matrix"),
    ]
    TERMS = {
        "Score": "Correct, out of all test objects. It sets the order; accuracy settles a draw.",
        "95% interval": "Where the score on more data of this kind would likely lie (Wilson's).",
        "sign test": (
            "Of the objects that just one of two metrics gets right, does the leader have more "
            "than a coin would give it? p is the chance that a coin would do as well."
        ),
        "Accuracy": (
            "Correct, out of those covered. Alone, it would reward a metric that seldom answers."
        ),
        "Coverage": "Covered, which means assigned a class, out of all.",
    }

    def extent(self) -> tuple[int, int]:
        return len(self.session.results), 1

    def update(self, width: int, height: int) -> None:
        if self.session.result:
            self.row = self._order().index(self.session.result.run)

    def content(self, width: int, height: int) -> list[Text]:
        plan, results, inner = self.session.plan, self._results(), width - 4
        if not (plan and results):
            return self.waiting(width, height)
        if not plan.experiment.scored:
            return framed(wrap(UNSCORED, inner), width, height)
        missing = [run.title for run in plan.runs if run not in self.session.results]
        _, best = ranked(results)[0]
        notes = [
            line(f"Still to come: {listed(missing)}.") if missing else ranking_verdict(results),
            line(f"{best.run.title}: ", scores_line(best)),
            *(line(f"! {each}", style="bold") for each in self.session.remarks(*results)),
            *(line(run.caveat, style="dim") for run in plan.runs if run.caveat),
        ]
        below = [each for note in notes for each in (Text(), *wrap(note, inner))]
        rows = self.rows_in_view(max(height - 4 - len(below), 3))
        lines = self.with_row_cursor(ranking_table(results, inner - 2, rows), rows)
        lines += below
        for section in () if missing else self._sections(results, inner):
            if section and len(lines) + len(section) < height - 2:
                lines += [Text(), *section]
        footing = f"tested on {plan.experiment.title}"
        return framed(lines, width, height, ("Ranking", "bold"), footing)

    def _sections(self, results: list[Result], width: int) -> list[list[Text]]:
        """What stands beneath, as far as there is room."""
        order = [result for _, result in ranked(results)]
        by_class = standings.by_class(order, width)
        if order[0].run.balanced:  # the intervals and the sign test are of the plain score
            return [by_class]
        return [standings.intervals(order, width), standings.duels(order), by_class]

    def _results(self) -> list[Result]:
        runs = self.session.plan.runs if self.session.plan else ()
        return [self.session.results[run] for run in runs if run in self.session.results]

    def _order(self) -> list[Run]:
        return [result.run for _, result in ranked(self._results())]

    def action_point(self, row: int, column: int) -> None:
        super().action_point(row, column)
        if order := self._order():
            self.session.show(order[self.row].name)

    def action_open(self) -> None:
        self.session.pane = "matrix"
