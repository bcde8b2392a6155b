"""The A key: choosing the whole setting, changing what was chosen, and going back."""

from typing import Any

from tui_knn.options import changed as changed_options
from tui_knn.study.plan import Plan
from tui_knn.study.request import Request
from tui_knn.study.run import Result
from tui_knn.views.choice import gains, method_words


def automatic(request: Request) -> Request:
    """The priors say what the user is after, so they stay."""
    return Request(auto=True, evaluation=request.evaluation).but(priors=request.given.get("priors"))


def changed(request: Request, plan: Plan | None, changes: dict[str, Any]) -> Request:
    """A choice that is changed becomes an ordinary setting. Where each fold has its own, only
    what is changed is held."""
    if not request.auto or changes.keys() <= {"evaluation"}:
        return request.but(**changes)
    if plan and plan.choice and plan.request == request:
        chosen = plan.choice.method
        settled = {"k": chosen.k, **changed_options(chosen), **request.given}
        return request.but(auto=False, metrics=(chosen.metric,), **settled).but(**changes)
    return request.but(**changes)


def announcement(plan: Plan, result: Result) -> str:
    if plan.choice:
        words = method_words(plan.choice.method)
        return f"Chose {words}. On the training objects, {gains(plan.choice)}."
    return f"Chose afresh in each of {len(result.choices):,} folds. The trace shows each setting."
