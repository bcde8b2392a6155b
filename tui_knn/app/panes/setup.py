"""The Setup pane: every setting in view, with the scores changing beside them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain

from rich.text import Text

from tui_knn.app import controls
from tui_knn.app.panes.pane import arrows, between
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.widgets.canvas import clickable, framed, key
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.metrics import METRICS, Metric, listing_order, metric_named, minkowski
from tui_knn.knn.metrics.norms import Minkowski
from tui_knn.knn.rules import RULES
from tui_knn.options import Option, options_of
from tui_knn.views.numbers import percent
from tui_knn.views.table import Listing
from tui_knn.views.tables import scores_line
from tui_knn.views.text import Part, bar, fit, joined, line, wrap
lazy from tui_knn.views.matrix import MatrixView

LABEL_WIDTH = 10
CHOICES_WIDTH, SUMMARY_WIDTH = 58, 75  # on a wide terminal, each row explains itself
ABOUT_LINES, OUTCOME_LINES = 5, 10
LAB_SETTINGS = 4  # k, rule, ties and scale come first, and the rest stand beneath the metrics
WEIGHTS = {
    "equal": "Every attribute counts alike. Enter types weights, such as age=2,chol=0.",
    "learn": "Attributes that tell the classes apart count for more. Data (1) shows the weights.",
    "typed": "Your own weights. Enter changes them, and Data (1) shows them.",
}
WAYS_TO_TEST = {
    "test file": "The training file classifies the test file.",
    "split": "A share of each class is kept out of training, and tested.",
    "cross-validation": "Each fold is tested against the others, and the matrices are pooled.",
    "leave-one-out": "Each object is tested against all the others.",
}


@dataclass
class Control:
    label: str
    draw: Callable[[int, int], Text]  # given its row and its width
    explanation: str
    nudge: Callable[[int], None]
    enter: Callable[[], None] | None = None  # the next value, if there is nothing better
    others: Mapping[str, str] = field(default_factory=dict)  # the choices not taken, explained
    is_metric: bool = False


def _summaries(option: Option) -> dict[str, str]:
    return {name: choice.summary for name, choice in option.choices.items()}


def _value(text: str, row: int, width: int) -> Text:
    less, more = (clickable(sign, f"nudge({row}, {by})") for sign, by in (("◂", -1), ("▸", 1)))
    return line(less, (f" {text} ", "bold"), more)


def _choice(
    label: str, summaries: Mapping[str, str], now: str, choose: Callable[[str], None]
) -> Control:
    names = list(summaries)

    def draw(row: int, width: int) -> Text:
        words = ((f"[{name}]", "bold reverse") if name == now else f" {name} " for name in names)
        steps = (f"nudge({row}, {at - names.index(now)})" for at in range(len(names)))
        return joined(" ", map(clickable, words, steps, strict=False))

    def nudge(by: int) -> None:
        choose(controls.after(names, now, by))

    others = {name: summary for name, summary in summaries.items() if name != now}
    return Control(label, draw, summaries[now], nudge, others=others)


class SetupPane(TablePane):
    BINDINGS = [
        *arrows("Choose a setting; ←→ change it", "setting"),
        key("right", "move(0, 1)", shown="←→", hint="change"),
        key("enter,space", "open", "Tick a metric, or type a number", "enter", "tick or type"),
    ]
    TERMS = {
        "k": "How many neighbours vote.",
        **{name: text for each in options_of(Method) for name, text in _summaries(each).items()},
        **WAYS_TO_TEST,
    }

    def reset(self) -> None:
        super().reset()
        self._minkowski = METRICS["minkowski"]

    def extent(self) -> tuple[int, int]:
        return len(self._controls()), 1

    def content(self, width: int, height: int) -> list[Text]:
        groups = self._groups()
        if not (everything := [*chain(*groups)]):
            return self.waiting(width, height)
        inner, control = width - 4, everything[self.row]
        about = wrap((self.session.problem or control.explanation, "italic"), inner)
        rows, room = self.rows_in_view(height - 3 - len(about)), width - 6 - LABEL_WIDTH

        def cells(at: int) -> list[Part]:
            each = everything[at]
            text = each.draw(at, room)
            if room >= CHOICES_WIDTH + SUMMARY_WIDTH and not each.is_metric:
                first_sentence = re.split(r"(?<=\.) ", each.explanation)[0]
                text = line(fit(text, CHOICES_WIDTH), (first_sentence, "dim"))
            return [each.label.ljust(LABEL_WIDTH - 2), text]

        lines = self.with_row_cursor(Listing(["", ""], map(cells, rows), "<"), rows)[1:]
        if height - 2 >= len(lines) + len(groups) + ABOUT_LINES:
            for start in reversed([*accumulate(map(len, groups[:-1]))]):
                lines.insert(start, Text())
            about += [line(f"{name}: {text}", style="dim") for name, text in control.others.items()]
            about += [Text()] * (ABOUT_LINES - len(about))  # so that the result stays where it is
            about += self._outcome(inner, height - 3 - len(lines) - len(about))
        footing = f"↓ {len(everything) - rows.stop} more" if rows.stop < len(everything) else ""
        return framed([*lines, Text(), *about], width, height, ("Setup", "bold"), footing)

    def _outcome(self, width: int, height: int) -> list[Text]:
        """What the setting comes to, where there is room to watch that change."""
        result = self.session.result
        if not (result and result.run.experiment.scored and height >= OUTCOME_LINES):
            return []
        view = MatrixView(result.scores, result.run.experiment.dataset.classes, self.paints)
        title = line((result.run.title, "bold"), ": ", scores_line(result))
        return [title, Text(), *view.lines(width, height - 2)]

    def _groups(self) -> list[list[Control]]:
        if self.session.dataset is None:
            return []
        settings = [*map(self._setting, options_of(Method))]
        lab, rest = settings[:LAB_SETTINGS], settings[LAB_SETTINGS:]
        return [lab, [*self._testing()], [*self._metrics()], rest]

    def _controls(self) -> list[Control]:
        return [*chain(*self._groups())]

    def _setting(self, option: Option) -> Control:
        session, name = self.session, option.name
        now, ask = controls.current(session, name), partial(controls.ask_for, session, name)
        if option.choices:
            label = name.partition("_")[0]
            return _choice(
                label, _summaries(option), now, lambda new: session.change(**{name: new})
            )
        if name == "weights":
            values = {"equal": controls.NO_WEIGHTS, "learn": LEARN}
            if now not in values.values():
                values["typed"] = now
            word = next(word for word, value in values.items() if value == now)
            summaries = {word: WEIGHTS[word] for word in values}
            return replace(
                _choice(name, summaries, word, lambda new: session.change(weights=values[new])),
                enter=ask,
            )
        if name != "k":
            return Control(name, partial(_value, str(now)), option.help, lambda _: ask(), ask)
        limit = session.plan and controls.limit_of_k(session)
        about = RULES[controls.current(session, "rule")].who_votes(now, now)
        about += f" k stops at {limit.k}: {limit.cause}." if limit else ""
        return Control(
            name, partial(_value, str(now)), about, partial(controls.nudge_k, session), ask
        )

    def _testing(self) -> Iterator[Control]:
        session, now = self.session, self.session.request.evaluation
        ways = controls.evaluations(session)
        way = next(name for name, each in ways.items() if each == now)
        summaries = {name: WAYS_TO_TEST[name] for name in ways}
        yield _choice("test on", summaries, way, lambda name: session.change(evaluation=ways[name]))
        if way in ("split", "cross-validation"):
            amount = str(now.cv or f"{(now.split or DEFAULT_FRACTION) * 100:g}%")
            nudge = partial(controls.nudge_amount, session)
            about = f"{amount} of each class is tested."
            if now.cv:
                about = f"The objects are dealt into {amount} folds, and each is tested in turn."
            yield Control("folds" if now.cv else "share", partial(_value, amount), about, nudge)
            yield Control(
                "seed",
                partial(_value, str(now.seed)),
                "Another seed shuffles each class differently.",
                lambda by: session.change(
                    evaluation=replace(now, seed=between(now.seed + by, 2**32))
                ),
            )

    def _metrics(self) -> Iterator[Control]:
        assert self.session.dataset
        numeric = sum(each.levels is None for each in self.session.dataset.attributes)
        listed = {*map(metric_named, controls.metric_names(self.session))}
        if not any(isinstance(metric, Minkowski) for metric in listed):
            listed.add(self._minkowski)
        listed |= {metric for metric in METRICS.values() if not isinstance(metric, Minkowski)}
        for at, metric in enumerate(sorted(listed, key=lambda metric: listing_order(metric.name))):
            about = f"{metric.title}: d(x, y) = {metric.formula}. Enter adds or removes it."
            if isinstance(metric, Minkowski):
                about += " ←→ change the power."
            yield Control(
                "" if at else "metrics",
                partial(self._metric_line, metric),
                metric.caveat(numeric) or about,
                partial(self._nudge_metric, metric),
                partial(controls.toggle_metric, self.session, metric.name),
                is_metric=True,
            )

    def _metric_line(self, metric: Metric, row: int, width: int) -> Text:
        session = self.session
        chosen = metric.name in controls.metric_names(session)
        style = "bold" if metric.name == session.wanted_metric else ""
        title = line(("[x] " if chosen else "[ ] ") + metric.title, style=style)
        text = line(fit(title, 19), fit(line((metric.formula, "dim")), 29))
        if result := next(
            (of for run, of in session.results.items() if run.name == metric.name), None
        ):
            score = result.scores.total.score
            text = line(
                text, f"{percent(score):>6} ", (bar(score or 0, min(width - 55, 40)), "blue")
            )
        elif chosen:
            text = line(text, "     …")
        return clickable(text, f"tick({row})")

    def _nudge_metric(self, metric: Metric, by: int) -> None:
        if not isinstance(metric, Minkowski):
            controls.toggle_metric(self.session, metric.name)
            return
        self._minkowski = minkowski(min(max(metric.power + by / 2, 1.0), 100.0))
        others = [name for name in controls.metric_names(self.session) if name != metric.name]
        if self.session.wanted_metric == metric.name:
            self.session.wanted_metric = self._minkowski.name
        self.session.change(metrics=tuple(dict.fromkeys([*others, self._minkowski.name])))

    def action_move(self, rows: int, columns: int) -> None:
        self.action_nudge(self.row + rows, columns)

    def action_nudge(self, row: int, by: int) -> None:
        self.go_to(row, 0)
        if by and self.session.dataset:
            self._controls()[self.row].nudge(by)

    def action_tick(self, row: int) -> None:
        self.go_to(row, 0)
        if self.session.dataset:
            control = self._controls()[self.row]
            (control.enter or partial(control.nudge, 1))()

    def action_open(self) -> None:
        self.action_tick(self.row)
