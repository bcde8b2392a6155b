"""The Setup pane: every setting in view, with the scores changing beside them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from rich.text import Text

from tui_knn.app import controls
from tui_knn.app.panes.pane import Pane, arrows, between
from tui_knn.app.widgets.canvas import Scroll, clickable, framed, key
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.knn.metrics import METRICS, Metric, Minkowski, listing_order, metric_named
from tui_knn.knn.rules import RULES
from tui_knn.study.plan import caveat
from tui_knn.views.numbers import percent
from tui_knn.views.text import bar, fit, joined, line, wrap

LABEL_WIDTH = 10
EXPLANATIONS = {name: rule.summary for name, rule in RULES.items()} | {
    "abstain": (
        "All as near as the k-th vote, and a shared best score leaves the object not covered. No "
        "answer depends on the order of rows."
    ),
    "first": (
        "Exactly k vote, earlier rows first, and a shared best score goes to the class listed "
        "first. Published tables work this way."
    ),
    "none": "Values are used as they are, so an attribute with large numbers counts for more.",
    "minmax": "Each attribute is mapped onto 0 to 1, by its training minimum and maximum.",
    "standard": "Each attribute loses its training mean, and is divided by its deviation.",
    "test file": "The training file classifies the test file.",
    "split": "A share of each class is kept out of training, and tested.",
    "cross-validation": "Each fold is tested against the others, and the matrices are pooled.",
    "leave-one-out": "Each object is tested against all the others.",
}


@dataclass
class Row:
    text: Text
    explanation: str
    nudge: Callable[[int], None]
    enter: Callable[[], None] | None = None  # the next value, if there is nothing better


class SetupPane(Pane):
    BINDINGS = [
        *arrows("Choose a setting; ←→ change it", "setting"),
        key("right", "move(0, 1)", shown="←→", hint="change"),
        key("enter,space", "enter", "Tick a metric, or type a number", "enter", "tick or type"),
    ]
    TERMS = {"k": "How many neighbours vote."} | EXPLANATIONS

    def reset(self) -> None:
        self._cursor = 0
        self._scroll = Scroll()
        self._power = "minkowski:3"

    def content(self, width: int, height: int) -> list[Text]:
        if self.session.study is None:
            return self.waiting(width, height)
        rows = self._rows(width - 6)
        self._cursor = between(self._cursor, len(rows))
        lines = [
            line(("▸ " if at == self._cursor else "  ", "bold"), row.text)
            for at, row in enumerate(rows)
        ]
        explanation = wrap(
            (self.session.problem or rows[self._cursor].explanation, "italic"), width - 4
        )
        lines = self._scroll.lines(lines, height - 3 - len(explanation), self._cursor)
        return framed([*lines, Text(), *explanation], width, height, ("Setup", "bold"))

    def _rows(self, width: int) -> list[Row]:
        session, rows = self.session, list[Row]()

        def number(
            label: str,
            value: str,
            explanation: str,
            nudge: Callable[[int], None],
            enter: Callable[[], None] | None = None,
        ) -> None:
            less, more = (
                clickable(sign, f"nudge({len(rows)}, {by})") for sign, by in (("◂", -1), ("▸", 1))
            )
            rows.append(
                Row(
                    line(label.ljust(LABEL_WIDTH), less, (f" {value} ", "bold"), more),
                    explanation,
                    nudge,
                    enter,
                )
            )

        def choice(
            label: str, options: list[str], current: str, choose: Callable[[str], None]
        ) -> None:
            def option(at: int, name: str) -> Text:
                text = (f"[{name}]", "bold reverse") if name == current else (f" {name} ", "")
                return clickable(text, f"nudge({len(rows)}, {at - options.index(current)})")

            text = line(
                label.ljust(LABEL_WIDTH), joined(" ", map(option, range(len(options)), options))
            )
            rows.append(
                Row(
                    text,
                    EXPLANATIONS[current],
                    lambda by: choose(controls.after(options, current, by)),
                )
            )

        plan, now = session.plan, session.settings.evaluation
        limit = f"k can be at most {plan.limit.k}: {plan.limit.cause}." if plan else ""
        number(
            "k",
            str(controls.current_k(session)),
            limit,
            partial(controls.nudge_k, session),
            self.lab.action_type_k,
        )
        for setting, options in controls.CHOICES.items():
            choice(
                setting,
                list(options),
                getattr(session.settings, setting),
                partial(self._set, setting),
            )
        ways, way = controls.evaluations(session), controls.evaluation_name(session)
        choice("test on", list(ways), way, lambda name: session.change(evaluation=ways[name]))
        if way in ("split", "cross-validation"):
            amount = (
                ("folds", str(now.cv))
                if now.cv
                else ("share", f"{(now.split or DEFAULT_FRACTION) * 100:g}%")
            )
            number(*amount, EXPLANATIONS[way], partial(controls.nudge_amount, session))
            number(
                "seed",
                str(now.seed),
                "Another seed shuffles each class differently.",
                self._nudge_seed,
            )
        for at, metric in enumerate(self._metrics()):
            text = line(
                ("" if at else "metrics").ljust(LABEL_WIDTH),
                self._metric_line(metric, width - LABEL_WIDTH),
            )
            toggle = partial(controls.toggle_metric, session, metric.name)
            rows.append(
                Row(
                    clickable(text, f"tick({len(rows)})"),
                    self._about(metric),
                    partial(self._nudge_metric, metric),
                    toggle,
                )
            )
        return rows

    def _metrics(self) -> Iterable[Metric]:
        chosen = {metric_named(name) for name in controls.metric_names(self.session)}
        if not any(isinstance(metric, Minkowski) for metric in chosen):
            chosen.add(metric_named(self._power))
        return sorted(chosen | set(METRICS.values()), key=listing_order)

    def _metric_line(self, metric: Metric, width: int) -> Text:
        chosen, result = (
            metric.name in controls.metric_names(self.session),
            self.session.results.get(metric),
        )
        title = line(
            ("[x] " if chosen else "[ ] ") + metric.title,
            style="bold" if metric is self.session.metric else "",
        )
        text = line(fit(title, 19), fit(line((metric.formula, "dim")), 29))
        if not chosen:
            return text
        if not result:
            return line(text, "     …")
        score = result.scores.total.score
        return line(
            text, percent(score).rjust(6), " ", (bar(score or 0, min(width - 55, 40)), "blue")
        )

    def _about(self, metric: Metric) -> str:
        assert self.session.study
        power = " ←→ change the power." * isinstance(metric, Minkowski)
        plain = f"{metric.title}: d(x, y) = {metric.formula}. Enter adds or removes it.{power}"
        return caveat(metric, self.session.study.dataset) or plain

    def _set(self, setting: str, value: str) -> None:
        self.session.change(**{setting: value})

    def _nudge_seed(self, by: int) -> None:
        now = self.session.settings.evaluation
        self.session.change(evaluation=replace(now, seed=between(now.seed + by, 2**32)))

    def _nudge_metric(self, metric: Metric, by: int) -> None:
        if not isinstance(metric, Minkowski):
            controls.toggle_metric(self.session, metric.name)
            return
        self._power = metric_named(f"minkowski:{min(max(metric.power + by / 2, 1), 100)}").name
        others = [name for name in controls.metric_names(self.session) if name != metric.name]
        if self.session.wanted_metric == metric.name:
            self.session.wanted_metric = self._power
        self.session.change(metrics=tuple(dict.fromkeys([*others, self._power])))

    def action_move(self, rows: int, columns: int) -> None:
        if self.session.study:
            everything = self._rows(80)
            self._cursor = between(self._cursor + rows, len(everything))
            if columns:
                everything[self._cursor].nudge(columns)

    def action_nudge(self, row: int, by: int) -> None:
        self._cursor = row
        self.action_move(0, by)

    def action_tick(self, row: int) -> None:
        self._cursor = row
        self.action_enter()

    def action_enter(self) -> None:
        if self.session.study:
            row = self._rows(80)[self._cursor]
            (row.enter or partial(row.nudge, 1))()
