"""The Setup pane, with every setting in view, and the changes that keys make from any pane."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

from rich.text import Text

from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import TablePane, after
from tui_knn.app.session import Session
from tui_knn.app.widgets import Framed, Question, clickable
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.errors import InputError
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.metrics import METRICS, Metric, listing_order, metric_named, minkowski
from tui_knn.knn.metrics.norms import Minkowski
from tui_knn.knn.rules import RULES
from tui_knn.options import Option, options_of
from tui_knn.phrases import percent, quoted
from tui_knn.study.experiment import FOLDS
from tui_knn.study.request import Evaluation, parse_weights, spelled_weights
from tui_knn.views.document import Listing
from tui_knn.views.scores import MatrixView, scores_line
from tui_knn.views.text import bar, fit, joined, line, wrap

SETTINGS = {each.name: each for each in options_of(Method)}
NO_WEIGHTS: frozendict[str, float] = frozendict()
LABEL_WIDTH = 8
ABOUT_LINES, OUTCOME_LINES = 5, 10
LAB_SETTINGS = 4  # k, rule, ties and scale come first, and the rest stand beneath the metrics
WEIGHTS = {
    "equal": "Every attribute counts alike. Enter types weights, such as age=2,chol=0.",
    "learn": "A learnt weight multiplies each attribute's gaps. It is no measure of importance.",
    "typed": "Your own weights. Enter changes them, and Data (1) shows them.",
}
ORDERS = {
    "shuffled": "Each row stands alone. If a column says which belong together, h takes its name.",
    "in order": "Folds are runs of rows, and a split tests the last ones, as suits a log.",
}
WAYS_TO_TEST = {
    "test file": "The training file classifies the test file.",
    "split": "A share of each class is kept out of training, and tested.",
    "cross-validation": "Each fold is tested against the others, and the matrices are pooled.",
    "leave-one-out": "Each object is tested against all the others.",
}


def current(session: Session, setting: str) -> Any:
    """A setting's value: as it is given, else as it is in view, else its default."""
    request, plan, run = session.request, session.plan, session.run
    if setting in request.given:
        return request.given[setting]
    if plan and run and plan.request == request:
        method = session.method if run.chooses else run.definite
        if method:
            return getattr(method, setting) or NO_WEIGHTS
    if setting == "k":
        return RULES[current(session, "rule")].default_k
    return SETTINGS[setting].default or NO_WEIGHTS


def cycle(session: Session, setting: str) -> None:
    session.change(**{setting: after([*SETTINGS[setting].choices], current(session, setting))})


def nudge_k(session: Session, by: int) -> None:
    k = current(session, "k") + by
    session.check(k=k)
    session.change(k=k)


def question_for(session: Session, setting: str) -> Question:
    """The question that takes a setting which has no list of choices."""
    parse, spell = SETTINGS[setting].kind, str
    if setting == "weights":
        parse, spell = parse_weights, spelled_weights  # type: ignore[assignment]

    def accept(text: str) -> None:
        try:
            change = {setting: parse(text.strip())}
        except ValueError:
            raise InputError(f"{setting} cannot be {quoted(text)}.") from None
        session.check(**change)  # so that a bad value is refused while it can still be mended
        session.change(**change)

    return Question(f"{setting} =", accept, spell(current(session, setting)))


def metric_names(session: Session) -> list[str]:
    shown = session.plan.runs if session.plan else ()
    return list(session.request.metrics or (run.name for run in shown if not run.chooses))


def next_metric(session: Session) -> None:
    if metric_names(session):
        session.change(metric=after(metric_names(session), session.metric))


@dataclass
class Control:
    label: str
    draw: Callable[[int, int], Text]  # given its row and its width
    explanation: str
    nudge: Callable[[int], None]
    enter: Callable[[], None] | None = None  # the next value, if there is nothing better
    others: Mapping[str, str] = field(default_factory=dict)  # the choices not taken, explained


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
        choose(after(names, now, by))

    others = {name: summary for name, summary in summaries.items() if name != now}
    return Control(label, draw, summaries[now], nudge, others=others)


class SetupPane(TablePane):
    BINDINGS = [
        *arrows("Choose a setting; ←→ change it", "setting"),
        key("right", "move(0, 1)", shown="←→", hint="change"),
        key("enter,space", "open", "Tick a metric, or type a number", "enter", "tick or type"),
    ]
    HELP = "↑↓ enter +- r t s A c"
    TERMS = {"settings": "←→ change the one under the cursor, which is explained beneath the list."}

    def reset(self) -> None:
        super().reset()
        self._minkowski = METRICS["minkowski"]

    def extent(self) -> tuple[int, int]:
        return len(self._controls()), 1

    def content(self, width: int, height: int) -> Framed:
        groups = self._groups()
        controls = [*chain(*groups)]
        if not controls:
            return self.waiting()
        control, room = controls[self.row], width - LABEL_WIDTH - 4
        about = wrap((self.session.problem or control.explanation, "italic"), width)
        rows = self.rows_in_view(height - 1 - len(about))
        cells = (
            (controls[at].label.ljust(LABEL_WIDTH), controls[at].draw(at, room)) for at in rows
        )
        lines = self.with_row_cursor(Listing(["", ""], cells, "<").lines()[1:], rows)
        if height >= len(lines) + len(groups) + ABOUT_LINES:
            for start in reversed([*accumulate(map(len, groups[:-1]))]):
                lines.insert(start, Text())
            about += [line(f"{name}: {text}", style="dim") for name, text in control.others.items()]
            about += [Text()] * (ABOUT_LINES - len(about))  # so that the result stays where it is
            about += self._outcome(width, height - 1 - len(lines) - len(about))
        footing = f"↓ {len(controls) - rows.stop} more" if rows.stop < len(controls) else ""
        return Framed([*lines, Text(), *about], ("Setup", "bold"), footing)

    def _outcome(self, width: int, height: int) -> list[Text]:
        """What the setting comes to, where there is room to watch that change."""
        result = self.session.scored_result
        if not (result and result.run.experiment.scored and height >= OUTCOME_LINES):
            return []
        view = MatrixView(result.scores, result.run.dataset.classes, self.paints)
        title = line(t"{result.run.title:bold}: {scores_line(result)}")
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
        session, name, now = self.session, option.name, current(self.session, option.name)

        def ask() -> None:
            self.ask(question_for(session, name))

        if option.choices:
            summaries = {word: choice.summary for word, choice in option.choices.items()}
            label = name.partition("_")[0]
            return _choice(label, summaries, now, lambda new: session.change(**{name: new}))
        if name == "weights":
            values = {"equal": NO_WEIGHTS, "learn": LEARN}
            if now not in values.values():
                values["typed"] = now
            word = next(word for word, value in values.items() if value == now)
            summaries = {word: WEIGHTS[word] for word in values}
            control = _choice(
                name, summaries, word, lambda new: session.change(weights=values[new])
            )
            return replace(control, enter=ask)
        if name != "k":
            return Control(name, partial(_value, str(now)), option.help, lambda _: ask(), ask)
        about = RULES[current(session, "rule")].who_votes(now, now)
        if session.plan:
            about += f" k stops at {session.plan.limit.k}: {session.plan.limit.cause}."
        return Control(name, partial(_value, str(now)), about, partial(nudge_k, session), ask)

    def _testing(self) -> Iterator[Control]:
        session, now, dataset = self.session, self.session.request.evaluation, self.session.dataset
        assert dataset
        plain = replace(now, split=None, cv=None, loo=False)
        folds = now.cv or max(2, min(FOLDS, len(dataset.train)))
        ways = {"split": replace(plain, split=now.split)}
        if dataset.test is not None:
            ways = {
                "test file": plain,
                "split": replace(plain, split=now.split or DEFAULT_FRACTION),
            }
        ways["cross-validation"] = replace(plain, cv=folds)
        ways["leave-one-out"] = replace(plain, loo=True)
        way = next(name for name, each in ways.items() if each == now)
        summaries = {name: WAYS_TO_TEST[name] for name in ways}
        yield _choice("test on", summaries, way, lambda name: session.change(evaluation=ways[name]))
        order = "in order" if now.in_order else "shuffled"
        yield _choice(
            "rows", ORDERS, order,
            lambda name: session.change(evaluation=replace(now, in_order=name == "in order")),
        )  # fmt: skip
        if way not in ("split", "cross-validation"):
            return

        def amount(
            label: str, shown: object, about: str, moved: Callable[[int], Evaluation]
        ) -> Control:
            draw = partial(_value, str(shown))
            return Control(label, draw, about, lambda by: session.change(evaluation=moved(by)))

        if now.cv:
            about = f"The objects are dealt into {folds} folds, and each is tested in turn."
            yield amount("folds", folds, about, lambda by: replace(now, cv=folds + by))
        else:
            share = round((now.split or DEFAULT_FRACTION) * 100, 4)
            about = f"{share:g}% of each class is tested."
            yield amount(
                "share", f"{share:g}%", about, lambda by: replace(now, split=(share + 5 * by) / 100)
            )
        about = "Another seed shuffles each class differently."
        yield amount("seed", now.seed, about, lambda by: replace(now, seed=now.seed + by))

    def _metrics(self) -> Iterator[Control]:
        assert self.session.dataset
        numeric = sum(each.levels is None for each in self.session.dataset.attributes)
        listed = {*map(metric_named, metric_names(self.session))}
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
                partial(self._tick, metric),
            )

    def _metric_line(self, metric: Metric, row: int, width: int) -> Text:
        session, is_ticked = self.session, metric.name in metric_names(self.session)
        title = f"[{'x' if is_ticked else ' '}] {metric.title}"
        style = "bold" if metric.name == session.metric else ""
        text = line(fit(line((title, style)), 19), fit(line((metric.formula, "dim")), 29))
        runs = session.scored.runs if session.scored else ()
        result = next((session.results.get(run) for run in runs if run.name == metric.name), None)
        if result:
            score = result.scores.total.score
            stroke = bar(score or 0, min(width - 55, 40))
            text = line(text, f"{percent(score):>6} ", (stroke, "blue"))
        elif is_ticked:
            text = line(text, "     …")
        return clickable(text, f"tick({row})")

    def _tick(self, metric: Metric) -> None:
        names = set(metric_names(self.session)) ^ {metric.name}
        if not names:
            raise InputError("At least one metric stays.")
        self.session.change(metrics=tuple(sorted(names, key=listing_order)))

    def _nudge_metric(self, metric: Metric, by: int) -> None:
        if not isinstance(metric, Minkowski):
            self._tick(metric)
            return
        self._minkowski = minkowski(min(max(metric.power + by / 2, 1.0), 100.0))
        session, name = self.session, self._minkowski.name
        others = [each for each in metric_names(session) if each not in (metric.name, name)]
        session.change(
            metrics=(*others, name), metric=name if session.metric == metric.name else ""
        )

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
