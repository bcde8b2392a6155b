"""Changing one setting by one notch. The Setup pane and the shortcuts both come here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tui_knn.app.questions import Question, whole_number
from tui_knn.app.session import Session
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import listing_order
from tui_knn.knn.rules import Limit
from tui_knn.options import options_of
from tui_knn.study.settings import Evaluation
from tui_knn.study.weights import weights_for

SETTINGS = {each.name: each for each in options_of(Method)}
DEFAULT_FOLDS = 5


def after[Item](options: Sequence[Item], current: Item, by: int) -> Item:
    return options[(options.index(current) + by) % len(options) if current in options else 0]


def current(session: Session, setting: str) -> Any:
    """A setting's value, with a default k as the data allows it."""
    asked, plan = session.settings.method, session.plan
    is_shown = plan and plan.settings.method == asked
    method = session.method if is_shown and asked.free else None
    if setting == "k":
        return (method or (plan.method if plan and is_shown else asked)).vote().ks[0]
    return getattr(method if method and setting in asked.free else asked, setting)


def cycle(session: Session, setting: str, by: int) -> None:
    session.change(
        **{setting: after(list(SETTINGS[setting].choices), current(session, setting), by)}
    )


def ask_for(session: Session, setting: str) -> None:
    def accept(text: str) -> None:
        value = whole_number(text) if SETTINGS[setting].kind is int else text.strip()
        if session.plan:  # so that a bad value is refused while it can still be mended
            method = session.settings.but(**{setting: value}).method
            weights_for(
                method.weights, session.plan.dataset.columns, session.plan.dataset.train.source
            )
            method.within(limit_of_k(session))
        session.change(**{setting: value})

    session.asking = Question(f"{setting} =", accept, str(current(session, setting)))


def limit_of_k(session: Session) -> Limit:
    assert session.plan
    return session.plan.experiment.limit(Method(rule=current(session, "rule")))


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
    return list(session.settings.metrics or (run.name for run in shown if not run.method.free))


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
    now, study = session.settings.evaluation, session.study
    plain = Evaluation(seed=now.seed, drop_lines=now.drop_lines)
    has_test = bool(study and study.dataset.test is not None)
    split = now.split or (DEFAULT_FRACTION if has_test else None)
    folds = now.cv or max(2, min(DEFAULT_FOLDS, len(study.dataset.train) if study else 0))
    return ({"test file": plain} if has_test else {}) | {
        "split": replace(plain, split=split),
        "cross-validation": replace(plain, cv=folds),
        "leave-one-out": replace(plain, loo=True),
    }


def nudge_amount(session: Session, by: int) -> None:
    """More or fewer folds, or a larger or smaller share to test on."""
    now = session.settings.evaluation
    if now.cv:
        session.change(evaluation=replace(now, cv=max(2, now.cv + by)))
    else:
        share = round((now.split or DEFAULT_FRACTION) + by * 0.05, 6)
        session.change(evaluation=replace(now, split=min(max(share, 0.05), 0.95)))
