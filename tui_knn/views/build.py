"""Doing the work behind each view. The commands and the app's exports both come through here."""

from tui_knn.errors import InputError
from tui_knn.progress import Progress
from tui_knn.study import tuning
from tui_knn.study.case import Values
from tui_knn.study.plan import Plan
from tui_knn.study.study import Study
from tui_knn.views.report import Report
from tui_knn.views.trace import Trace
from tui_knn.views.tune import Tune


def report(study: Study, plan: Plan, progress: Progress, table: str | None = None) -> Report:
    return Report(plan, [study.result(plan, metric, progress) for metric in plan.metrics], table)


def trace(
    study: Study,
    plan: Plan,
    progress: Progress,
    number: int | None = None,
    what_if: Values | None = None,
) -> Trace:
    """`number` counts from 1. With neither it nor a what-if, every object is traced."""
    count = len(plan.experiment)
    if number is not None and not 1 <= number <= count:
        raise InputError(f"There is no test object {number}. Use --object 1 to {count}.")
    objects = range(count) if number is None and what_if is None else [(number or 1) - 1]
    return Trace(study, plan, objects, what_if, progress)


def tune(
    study: Study,
    plan: Plan,
    progress: Progress,
    max_k: int = tuning.DEFAULT_MAX_K,
    pick: bool = False,
) -> Tune:
    tuning.require_classes(plan)
    curves = [tuning.curve(study, plan, metric, max_k, progress) for metric in plan.metrics]
    picks = [
        tuning.training_curve(study, plan, each, max_k, progress) for each in plan.metrics if pick
    ]
    brackets = [tuning.bracket(study, plan, metric, progress) for metric in plan.metrics]
    return Tune(plan, curves, picks, [each for each in brackets if each])
