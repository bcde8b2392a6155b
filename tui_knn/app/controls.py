"""Changing one setting by one notch. The Setup pane and the shortcuts both come here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from tui_knn.app.session import Session
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.errors import InputError
from tui_knn.knn.metrics import listing_order, metric_named
from tui_knn.knn.points import Scale
from tui_knn.knn.rules import RULES
from tui_knn.knn.ties import Ties
from tui_knn.study.settings import Evaluation

Option = TypeVar("Option")
CHOICES: dict[str, Sequence[str]] = {"rule": list(RULES), "ties": list(Ties), "scale": list(Scale)}
DEFAULT_FOLDS = 5


def after(options: Sequence[Option], current: Option, by: int) -> Option:
    return options[(options.index(current) + by) % len(options) if current in options else 0]


def cycle(session: Session, setting: str, by: int) -> None:
    session.change(**{setting: after(CHOICES[setting], getattr(session.settings, setting), by)})


def current_k(session: Session) -> int:
    if session.settings.k is not None:
        return session.settings.k
    default = RULES[session.settings.rule].default_k
    plan = session.plan
    return plan.vote.k if plan and plan.settings.rule == session.settings.rule else default


def nudge_k(session: Session, by: int) -> None:
    k, plan = current_k(session) + by, session.plan
    if k < 1:
        session.say("k is at least 1.")
    elif plan and plan.settings.rule == session.settings.rule and k > plan.limit.k:
        session.say(f"k stops at {plan.limit.k}: {plan.limit.cause}.")
    else:
        session.change(k=k)


def whole_number(text: str) -> int:
    if not text.strip().isdecimal() or len(text) > 12:
        raise InputError(f"{text[:20]!r} is not a whole number.")
    return int(text)


def metric_names(session: Session) -> list[str]:
    shown = session.plan.metrics if session.plan else ()
    return list(session.settings.metrics or (metric.name for metric in shown))


def next_metric(session: Session, by: int) -> None:
    if names := metric_names(session):
        session.show(after(names, session.wanted_metric, by))


def toggle_metric(session: Session, name: str) -> None:
    names = set(metric_names(session)) ^ {name}
    if names:
        session.change(metrics=tuple(sorted(names, key=lambda n: listing_order(metric_named(n)))))
    else:
        session.say("At least one metric stays.")


def evaluations(session: Session) -> dict[str, Evaluation]:
    """The ways to test the open data, by name."""
    now, study = session.settings.evaluation, session.study
    plain = Evaluation(seed=now.seed)
    has_test = bool(study and study.dataset.test is not None)
    split = now.split or (DEFAULT_FRACTION if has_test else None)
    folds = now.cv or max(2, min(DEFAULT_FOLDS, len(study.dataset.train) if study else 0))
    return ({"test file": plain} if has_test else {}) | {
        "split": replace(plain, split=split),
        "cross-validation": replace(plain, cv=folds),
        "leave-one-out": replace(plain, loo=True),
    }


def evaluation_name(session: Session) -> str:
    now = session.settings.evaluation
    return next(name for name, each in evaluations(session).items() if each == now)


def nudge_amount(session: Session, by: int) -> None:
    """More or fewer folds, or a larger or smaller share to test on."""
    now = session.settings.evaluation
    if now.cv:
        session.change(evaluation=replace(now, cv=max(2, now.cv + by)))
    else:
        share = round((now.split or DEFAULT_FRACTION) + by * 0.05, 6)
        session.change(evaluation=replace(now, split=min(max(share, 0.05), 0.95)))
