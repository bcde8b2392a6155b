"""Changing one setting by one notch. The Setup pane and the shortcuts both come here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tui_knn.app import automatic
from tui_knn.app.questions import Question, whole_number
from tui_knn.app.session import Session
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import listing_order
from tui_knn.knn.rules import RULES, Limit
from tui_knn.options import options_of
from tui_knn.study.plan import resolve
from tui_knn.study.request import Evaluation, parse_weights, spelled_weights

SETTINGS = {each.name: each for each in options_of(Method)}
DEFAULT_FOLDS = 5
NO_WEIGHTS: frozendict[str, float] = frozendict()
# How a setting that is typed is read and written.
TYPED: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    "k": (whole_number, str),
    "weights": (parse_weights, spelled_weights),
}


def after[Item](options: Sequence[Item], current: Item, by: int) -> Item:
    return options[(options.index(current) + by) % len(options) if current in options else 0]


def current(session: Session, setting: str) -> Any:
    """A setting's value: as it is given, else as it is in view, else its default."""
    request, plan, method = session.request, session.plan, session.method
    if setting in request.given:
        return request.given[setting]
    if plan and plan.request == request and method:
        return getattr(method, setting) or NO_WEIGHTS
    if setting == "k":
        return RULES[current(session, "rule")].default_k
    return SETTINGS[setting].default or NO_WEIGHTS


def cycle(session: Session, setting: str, by: int) -> None:
    session.change(
        **{setting: after(list(SETTINGS[setting].choices), current(session, setting), by)}
    )


def ask_for(session: Session, setting: str) -> None:
    parse, spell = TYPED.get(setting, (SETTINGS[setting].kind, str))

    def accept(text: str) -> None:
        change = {setting: parse(text.strip())}
        if session.plan:  # so that a bad value is refused while it can still be mended
            request = automatic.changed(session.request, session.plan, change)
            resolve(request, session.plan.experiment)
        session.change(**change)

    session.asking = Question(f"{setting} =", accept, spell(current(session, setting)))


def limit_of_k(session: Session) -> Limit:
    assert session.plan
    return session.plan.experiment.limit(current(session, "rule"))


def nudge_k(session: Session, by: int) -> None:
    k, plan = current(session, "k") + by, session.plan
    if k < 1:
        session.say("k is at least 1.")
    elif plan and k > (limit := limit_of_k(session)).k:
        session.say(f"k stops at {limit.k}: {limit.cause}.")
    else:
        session.change(k=k)


def metric_names(session: Session) -> list[str]:
    shown = session.plan.runs if session.plan else ()
    return list(session.request.metrics or (run.name for run in shown if not run.chooses))


def next_metric(session: Session, by: int) -> None:
    if names := metric_names(session):
        session.show(after(names, session.wanted_metric, by))


def toggle_metric(session: Session, name: str) -> None:
    names = set(metric_names(session)) ^ {name}
    if names:
        session.change(metrics=tuple(sorted(names, key=listing_order)))
    else:
        session.say("At least one metric stays.")


def evaluations(session: Session) -> dict[str, Evaluation]:
    """The ways to test the open data, by name."""
    now, dataset = session.request.evaluation, session.dataset
    plain = Evaluation(seed=now.seed, drop_lines=now.drop_lines)
    has_test = bool(dataset and dataset.test is not None)
    split = now.split or (DEFAULT_FRACTION if has_test else None)
    folds = now.cv or max(2, min(DEFAULT_FOLDS, len(dataset.train) if dataset else 0))
    return ({"test file": plain} if has_test else {}) | {
        "split": replace(plain, split=split),
        "cross-validation": replace(plain, cv=folds),
        "leave-one-out": replace(plain, loo=True),
    }


def nudge_amount(session: Session, by: int) -> None:
    """More or fewer folds, or a larger or smaller share to test on."""
    now = session.request.evaluation
    if now.cv:
        session.change(evaluation=replace(now, cv=max(2, now.cv + by)))
    else:
        share = round((now.split or DEFAULT_FRACTION) + by * 0.05, 6)
        session.change(evaluation=replace(now, split=min(max(share, 0.05), 0.95)))
