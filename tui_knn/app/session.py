"""What is open, what is chosen and what has been worked out. The panes only draw this."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tui_knn.app.background import Background, Step
from tui_knn.app.place import DECISION, Place
from tui_knn.arrays import Ints
from tui_knn.errors import InputError
from tui_knn.knn.limits import unfit
from tui_knn.knn.metrics import Metric, metric_named
from tui_knn.phrases import counted
from tui_knn.progress import Progress
from tui_knn.study.case import Values, examine
from tui_knn.study.plan import Plan, limit_for, numeric_count
from tui_knn.study.settings import Evaluation, Settings, Source
from tui_knn.study.study import Result, Study
from tui_knn.study.tuning import DEFAULT_MAX_K
from tui_knn.views.story import Story


class Session:
    def __init__(self, wake: Callable[[], object]) -> None:
        self.background = Background(wake, self.complain)
        self.source = Source()
        self.study: Study | None = None
        self.settings = Settings()  # as last asked for; `plan` has those on show
        self.wanted_metric = ""
        self.plan: Plan | None = None
        self.metric: Metric = metric_named("euclidean")
        self.results: dict[Metric, Result] = {}
        self.place = Place(np.arange(1))
        self.flipped: Ints = np.arange(0)  # by the last change
        self.message = ""
        self.problem = ""  # why there is no plan
        self._advised = False

    @property
    def result(self) -> Result | None:
        return self.results.get(self.metric)

    def say(self, message: str) -> None:
        self.message = message

    def complain(self, error: InputError) -> None:
        self.say(str(error))

    def story(self) -> Story | None:
        """The object in view, once it has been worked out."""
        study, plan, place = self.study, self.plan, self.place
        if not (study and plan and self.result):
            return None
        job = study, plan, self.metric, place.number, place.what_if
        return self.background.value("story", job, lambda p: Story(examine(*job, p)), patience=0.1)

    def open(
        self,
        source: Source,
        failed: Callable[[InputError], None],
        opened: Callable[[], None],
        settings: Settings | None = None,
    ) -> None:
        """Load data. What is open stays until that has worked."""

        def adopt(study: Study) -> None:
            self.background.forget()
            if settings is None:
                self.settings = _carried_over(self.settings, study, source, self.source)
            else:
                self.settings = settings
            self.source, self.study, self.plan, self.results = source, study, None, {}
            self.search(then=opened)

        def work(progress: Progress) -> Iterator[Step]:
            yield partial(adopt, Study(source.load(progress), lookahead=DEFAULT_MAX_K))

        self.background.start("load", work, failed)

    def change(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)
        self.search(lower_k="k" not in changes)

    def show(self, metric: str) -> None:
        self.wanted_metric = metric
        self.search()

    def select(self, objects: Ints, selection: str) -> None:
        self.place = Place(objects, selection, step=DECISION)

    def select_all(self) -> None:
        """Leave any selection or what-if, and stay on the same object."""
        if self.plan:
            everything = np.arange(len(self.plan.experiment))
            self.place = Place(everything, position=self.place.number, step=self.place.step)

    def values_in_view(self) -> Values:
        """The what-if's values, or else a copy of the current object's."""
        assert self.plan
        return self.place.what_if or tuple(self.plan.experiment.values(self.place.number).tolist())

    def stop(self) -> None:
        self.background.stop()
        self._keep_what_is_shown()
        unfinished = self.study and not (self.plan and len(self.results) == len(self.plan.metrics))
        self.say("Stopped." + " Ctrl+R finishes the search." * bool(unfinished))

    def search(self, *, lower_k: bool = False, then: Callable[[], None] = lambda: None) -> None:
        """Bring the results up to the settings, the current metric's first."""
        study, settings, wanted, is_first = (
            self.study,
            self.settings,
            self.wanted_metric,
            not self.plan,
        )
        if study is None:
            return

        def work(progress: Progress) -> Iterator[Step | None]:
            limit = limit_for(study.experiment(settings.evaluation), settings.rule)
            too_large = lower_k and (settings.k or 0) > limit.k
            plan = study.plan(replace(settings, k=limit.k) if too_large else settings, progress)
            first = next((each for each in plan.metrics if each.name == wanted), plan.metrics[0])
            if is_first:
                yield partial(self._adopt, plan, first, None)
                yield then
            started = time.monotonic()
            yield partial(self._adopt, plan, first, study.result(plan, first, progress))
            if too_large:
                yield partial(self.say, f"k drops to {limit.k}: {limit.cause}.")
            if is_first or time.monotonic() - started > 0.005:
                yield None  # more work now would compete with showing that result
            for metric in plan.metrics:
                yield partial(self._add, study.result(plan, metric, progress))

        def failed(error: InputError) -> None:
            self._keep_what_is_shown()
            self.problem = str(error)
            self.complain(error)

        self.problem = ""
        self.background.resume()
        self.background.start("search", work, failed)

    def _keep_what_is_shown(self) -> None:
        if self.plan:
            self.settings, self.wanted_metric = self.plan.settings, self.metric.name

    def _add(self, result: Result) -> None:
        self.results[result.metric] = result

    def _adopt(self, plan: Plan, metric: Metric, result: Result | None) -> None:
        before, earlier = self.result, self.plan
        if not earlier or earlier.experiment is not plan.experiment:
            step = self.place.step if earlier else 0
            number = min(self.place.number, len(plan.experiment) - 1) if earlier else 0
            self.place = Place(np.arange(len(plan.experiment)), position=number, step=step)
            self.flipped = np.arange(0)
        elif before and result and before is not result:
            self.flipped = np.flatnonzero(before.decisions != result.decisions)
            count = len(self.flipped)
            self.say(f"{counted(count, 'decision')} flipped." + " Press f to trace." * bool(count))
        if not earlier or earlier.settings != plan.settings:
            self.plan, self.results = plan, {}
        self.metric = metric
        self._keep_what_is_shown()
        if result:
            self._add(result)
        if not self._advised and self.study and (advice := self.study.advice(plan)):
            self._advised = True
            self.say(advice)


def _carried_over(settings: Settings, study: Study, source: Source, previous: Source) -> Settings:
    """The settings, less whatever the new data does not allow."""
    same_files = replace(source, options=previous.options) == previous
    evaluation = settings.evaluation if same_files else Evaluation()
    try:
        largest = limit_for(study.experiment(evaluation), settings.rule).k
    except InputError:  # too few objects to divide
        evaluation, largest = Evaluation(loo=True), 0
    numeric = numeric_count(study.dataset)
    metrics = tuple(name for name in settings.metrics if not unfit(metric_named(name), numeric))
    k = settings.k if (settings.k or 0) <= largest else None
    return replace(settings, k=k, metrics=metrics, evaluation=evaluation)
