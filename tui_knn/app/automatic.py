"""The A key: choosing the whole setting, changing what was chosen, and going back."""

from dataclasses import replace
from typing import Any

from tui_knn.knn.auto import CHOSEN
from tui_knn.knn.method import Method
from tui_knn.study.plan import Plan
from tui_knn.study.run import Result
from tui_knn.study.settings import Settings
from tui_knn.views.choice import gains, method_words


def automatic(settings: Settings) -> Settings:
    """The priors say what the user is after, so they stay."""
    return settings.but(method=Method(priors=settings.method.priors, free=CHOSEN), metrics=())


def changed(settings: Settings, plan: Plan | None, changes: dict[str, Any]) -> Settings:
    """A choice that is changed becomes an ordinary setting. Where each fold has its own, only
    what is changed is held."""
    if not settings.method.free or changes.keys() <= {"evaluation"}:
        return settings.but(**changes)
    if plan and plan.choice and plan.settings == settings:
        chosen = replace(plan.choice.method, metric=Method.metric)
        if "weights" not in settings.method.free:
            chosen = replace(chosen, weights=settings.method.weights)  # as they were typed
        return settings.but(method=chosen, metrics=(plan.method.metric,)).but(**changes)
    return settings.but(**changes, free=settings.method.free.difference(changes))


def announcement(plan: Plan, result: Result) -> str:
    if plan.choice:
        words = method_words(plan.choice.method)
        return f"Chose {words}. On the training objects, {gains(plan.choice)}."
    return f"Chose afresh in each of {len(result.choices):,} folds. The trace shows each setting."
