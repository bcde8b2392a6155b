"""The Setup pane, with every setting in view, and the changes that keys make from any pane."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from rich.text import Text

from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import TablePane, after
from tui_knn.app.session import Session
from tui_knn.app.widgets import Framed, Question
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.errors import InputError
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.metrics import METRICS, listing_order, metric_named
from tui_knn.knn.vote import RULES
from tui_knn.options import Option, options_of
from tui_knn.phrases import quoted
from tui_knn.study.experiment import FOLDS
from tui_knn.study.request import parse_weights, spelled_weights
from tui_knn.views.text import joined, line, wrap

SETTINGS = {each.name: each for each in options_of(Method)}
NO_WEIGHTS: frozendict[str, float] = frozendict()
LABEL_WIDTH = 10
LAB_SETTINGS = 4  # k, rule, ties and scale come first, and the rest stand beneath the metrics
WEIGHTS = {
    "equal": "Every attribute counts alike. Enter types weights, such as age=2,chol=0.",
    "learn": "A learnt weight multiplies each attribute's gaps. It is no measure of importance.",
    "typed": "Your own weights. Enter shows and changes them.",
}
WAYS_TO_TEST = {
    "test file": "The training file classifies the test file.",
    "split": "A share of each class is kept out of training, and tested.",
    "cross-validation": "Each fold is tested against the others, and the matrices are pooled.",
    "leave-one-out": "Each object is tested against all the others.",
}
ORDERS = {
    "shuffled": "Each row stands alone. If a column says which belong together, h takes its name.",
    "in order": "Folds are runs of rows, and a split tests the last ones, as suits a log.",
}


def current(session: Session, setting: str) -> Any:
    """A setting's value: as it is given, else as it is in view, else its default."""
    request, plan, run = session.request, session.plan, session.run
    if setting in request.given:
        return request.given[setting]
    if plan and run and plan.request == request and session.method:
        return getattr(session.method if run.chooses else run.method, setting) or NO_WEIGHTS
    if setting == "k":
        return RULES[current(session, "rule")].default_k
    return SETTINGS[setting].default or NO_WEIGHTS


def question_for(session: Session, setting: str) -> Question:
    """The question that takes a setting which has no list of choices."""
    parse: Callable[[str], Any] = SETTINGS[setting].kind
    now = current(session, setting)
    if setting == "weights":
        parse, now = parse_weights, spelled_weights(now)

    def accept(text: str) -> None:
        try:
            value = parse(text.strip())
        except InputError:
            raise
        except ValueError:
            raise InputError(f"{setting} cannot be {quoted(text)}.") from None
        session.change_if_allowed(**{setting: value})

    return Question(f"{setting} =", accept, str(now))


def metric_names(session: Session) -> list[str]:
    shown = session.plan.runs if session.plan else ()
    return list(session.request.metrics or (run.name for run in shown if not run.chooses))


class Control(NamedTuple):
    """One row of the pane."""

    label: str
    value: Text
    explanation: str
    nudge: Callable[[int], None]
    enter: Callable[[], None] | None = None  # the next value, if there is nothing better


def _number(label: str, now: object, explanation: str, nudge: Callable[[int], None]) -> Control:
    return Control(label, line(t"◂ {str(now):bold} ▸"), explanation, nudge)


def _choice(
    label: str, about: Mapping[str, str], now: str, choose: Callable[[str], None]
) -> Control:
    words = ((f"[{name}]", "bold reverse") if name == now else f" {name} " for name in about)
    return Control(
        label, joined(" ", words), about[now], lambda by: choose(after([*about], now, by))
    )


class SetupPane(TablePane):
    BINDINGS = [
        *arrows("Choose a setting; ←→ change it", "setting"),
        key("right", "move(0, 1)", shown="←→", hint="change"),
        key("enter,space", "open", "Tick a metric, or type a number", "enter", "tick or type"),
    ]
    HELP = "↑↓ enter +- r t s A c"

    def extent(self) -> tuple[int, int]:
        return len(self._controls()), 1

    def content(self, width: int, height: int) -> Framed:
        controls = self._controls()
        if not controls:
            return self.waiting()
        about = wrap((self.session.problem or controls[self.row].explanation, "italic"), width)
        rows = self.rows_in_view(height - 1 - len(about))
        lines = [line(controls[at].label.ljust(LABEL_WIDTH), controls[at].value) for at in rows]
        footing = f"↓ {len(controls) - rows.stop} more" if rows.stop < len(controls) else ""
        lines = self.with_row_cursor(lines, rows)
        return Framed([*lines, Text(), *about], ("Setup", "bold"), footing)

    def _controls(self) -> list[Control]:
        if self.session.dataset is None:
            return []
        settings = [*map(self._setting, options_of(Method))]
        first, rest = settings[:LAB_SETTINGS], settings[LAB_SETTINGS:]
        return [*first, *self._testing(), *self._metrics(), *rest]

    def _setting(self, option: Option) -> Control:
        session, name, now = self.session, option.name, current(self.session, option.name)

        def ask(by: int = 0) -> None:
            self.ask(question_for(session, name))

        def choose(value: Any) -> None:
            session.change(**{name: value})

        if option.choices:
            about = {word: choice.summary for word, choice in option.choices.items()}
            return _choice(name.partition("_")[0], about, now, choose)
        if name == "weights":
            words = {now: "typed"} | {NO_WEIGHTS: "equal", LEARN: "learn"}
            values = {word: value for value, word in words.items()}
            about = {word: text for word, text in WEIGHTS.items() if word in values}
            control = _choice(name, about, words[now], lambda word: choose(values[word]))
        elif name == "k":
            votes = RULES[current(session, "rule")].who_votes(now, now)
            control = _number(name, now, votes, lambda by: session.change_if_allowed(k=now + by))
        else:
            control = _number(name, now, option.help, ask)
        return control._replace(enter=ask)

    def _testing(self) -> Iterator[Control]:
        now, dataset = self.session.request.evaluation, self.session.dataset
        assert dataset

        def test(**changes: Any) -> None:
            self.session.change(evaluation=replace(now, **changes))

        plain = replace(now, split=None, cv=None, loo=False)
        folds = now.cv or max(2, min(FOLDS, len(dataset.train)))
        share = now.split or DEFAULT_FRACTION
        ways = {"split": replace(plain, split=now.split)}
        if dataset.test is not None:
            ways = {"test file": plain, "split": replace(plain, split=share)}
        ways["cross-validation"] = replace(plain, cv=folds)
        ways["leave-one-out"] = replace(plain, loo=True)
        way = next(name for name, each in ways.items() if each == now)
        about = {name: WAYS_TO_TEST[name] for name in ways}
        yield _choice("test on", about, way, lambda name: test(**vars(ways[name])))
        order = "in order" if now.in_order else "shuffled"
        yield _choice("rows", ORDERS, order, lambda name: test(in_order=name == "in order"))
        if way == "split":
            shown = f"{share * 100:g}%"
            yield _number(
                "share", shown, about[way], lambda by: test(split=round(share + by / 20, 6))
            )
        if now.cv:
            yield _number("folds", folds, about[way], lambda by: test(cv=folds + by))
        if now.cv or way == "split":
            shuffles = "Another seed shuffles each class differently."
            yield _number("seed", now.seed, shuffles, lambda by: test(seed=now.seed + by))

    def _metrics(self) -> Iterator[Control]:
        session, ticked = self.session, metric_names(self.session)

        def tick(name: str, by: int) -> None:
            if ticked == [name]:
                raise InputError("At least one metric stays.")
            session.change(metrics=tuple(sorted({*ticked} ^ {name}, key=listing_order)))

        names = sorted({*ticked, *(each.name for each in METRICS.values())}, key=listing_order)
        for at, metric in enumerate(map(metric_named, names)):
            title = f"[{'x' if metric.name in ticked else ' '}] {metric.title}"
            text = line(title.ljust(19), (metric.formula, "dim"))
            about = "Enter adds or removes this metric."
            yield Control("" if at else "metrics", text, about, partial(tick, metric.name))

    def action_move(self, rows: int, columns: int) -> None:
        self.go_to(self.row + rows, 0)
        if columns and self.session.dataset:
            self._controls()[self.row].nudge(columns)

    def action_open(self) -> None:
        if self.session.dataset:
            control = self._controls()[self.row]
            (control.enter or partial(control.nudge, 1))()
