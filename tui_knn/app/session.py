"""What is open, what is chosen and what has been worked out. All work starts here."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tui_knn.app.background import Background, Step
from tui_knn.app.cursor import DECISION, TraceCursor
from tui_knn.app.questions import Offer, Question, in_keys
from tui_knn.arrays import Ints
from tui_knn.data.load import UnclearClass
from tui_knn.errors import InputError
from tui_knn.knn.metrics import metric_named
from tui_knn.output import AlreadyExists
from tui_knn.phrases import counted
from tui_knn.progress import Progress
from tui_knn.study.case import examine
from tui_knn.study.plan import Plan, make_plan
from tui_knn.study.run import Result, Run
from tui_knn.study.settings import Evaluation, Settings, Source
from tui_knn.study.study import Study
from tui_knn.study.tuning import DEFAULT_MAX_K
from tui_knn.study.what_if import Values
from tui_knn.views.explanation import Explanation


class Session:
    def __init__(self, wake: Callable[[], object], pane: str) -> None:
        self.background = Background(wake, self.complain)
        self.source = self.tried = Source()  # what is open, and what was last asked for
        self.load_problem = ""
        self.study: Study | None = None
        self.fresh_starts = 0  # each one sends the panes' cursors home

        self.settings = Settings()  # as last asked for; `plan` has those on show
        self.wanted_metric = ""
        self.plan: Plan | None = None
        self.problem = ""  # why there is no plan
        self.run: Run | None = None
        self.results: dict[Run, Result] = {}
        self.flipped: Ints = np.arange(0)  # by the last change

        self.pane = pane
        self.cursor = TraceCursor(np.arange(1))
        self.playing = False
        self.message = self.caption = ""
        self.asking: Question | Offer | None = None  # until the screen puts it
        self._advised: str | None = None

    @property
    def result(self) -> Result | None:
        return self.results.get(self.run) if self.run else None

    def say(self, message: str) -> None:
        self.message = message

    def complain(self, error: InputError) -> None:
        self.say(in_keys(error.note))

    def explanation(self) -> Explanation | None:
        """The object in view, once it has been worked out."""
        if not self.result:
            return None
        which = self.cursor.what_if or self.cursor.number
        return self.background.value(_explain, self.result.run, which, patience=0.1)

    def open(
        self, source: Source, settings: Settings | None = None, then: Step = lambda: None
    ) -> None:
        """Load data. What is open stays until that has worked."""

        def work(progress: Progress) -> Iterator[Step]:
            yield partial(adopt, Study(source.load(progress), lookahead=DEFAULT_MAX_K))

        def adopt(study: Study) -> None:
            self.background.forget()
            self.settings = settings or _carried_over(self.settings, study, source, self.source)
            self.source, self.study = source, study
            self.plan, self.run, self.results = None, None, {}
            self.search(then=partial(announce, study))

        def announce(study: Study) -> None:
            if notes := study.dataset.notes:
                more = [f"The Data pane has {counted(len(notes), 'note')}."] if notes[1:] else []
                self.say(" ".join([in_keys(notes[0]), *more]))
            then()

        def failed(error: InputError) -> None:
            self.load_problem, self.pane = in_keys(error.note), "data"
            if isinstance(error, UnclearClass):
                choices = [(text, partial(with_label, number)) for number, text in error.candidates]
                self.asking = Offer("Which column is the class?", choices)

        def with_label(number: int) -> None:
            options = replace(source.options, label=str(number))
            self.open(replace(source, options=options), settings, then)

        self.tried, self.load_problem = source, ""
        self.background.start("load", work, failed)

    def open_afresh(self, source: Source) -> None:
        def opened() -> None:
            self.fresh_starts += 1
            self.say(self.message or "Opened. 3 traces it; 4 and 5 show the scores.")

        self.pane = "data"
        self.open(source, then=opened)

    def write(self, lane: str, work: Callable[[bool, Progress], Step], force: bool = False) -> None:
        """Run a job that writes files, and run it again with `force` if the user agrees."""

        def failed(error: InputError) -> None:
            if isinstance(error, AlreadyExists):
                again = partial(self.write, lane, work, force=True)
                choices: list[tuple[str, Step]] = [
                    ("No, keep it", lambda: None),
                    ("Yes, replace it", again),
                ]
                self.asking = Offer("Replace?", choices, error.note.text)
            else:
                self.complain(error)

        self.background.start(lane, lambda progress: iter([work(force, progress)]), failed)

    def change(self, **changes: Any) -> None:
        self.settings = self.settings.but(**changes)
        self.search(lower_k="k" not in changes)

    def show(self, metric: str) -> None:
        self.wanted_metric = metric
        self.search()

    def select(self, objects: Ints, selection: str) -> None:
        self.cursor, self.pane = TraceCursor(objects, selection, step=DECISION), "trace"

    def select_all(self) -> None:
        """Leave any selection or what-if, and stay on the same object."""
        if self.plan:
            everything = np.arange(len(self.plan.experiment))
            self.cursor = TraceCursor(
                everything, position=self.cursor.number, step=self.cursor.step
            )

    def values_in_view(self) -> Values:
        """The what-if's values, or else a copy of the current object's."""
        assert self.plan
        return self.cursor.what_if or tuple(
            self.plan.experiment.values(self.cursor.number).tolist()
        )

    def stop(self) -> None:
        self.background.stop()
        self._keep_what_is_shown()
        finished = not self.study or (self.plan and len(self.results) == len(self.plan.runs))
        self.say("Stopped." if finished else "Stopped. Ctrl+R finishes the search.")

    def search(self, *, lower_k: bool = False, then: Step = lambda: None) -> None:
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
            limit = study.experiment(settings.evaluation).limit(settings.method)
            too_large = lower_k and (settings.method.k or 0) > limit.k
            plan = make_plan(study, settings.but(k=limit.k) if too_large else settings, progress)
            first = next((run for run in plan.runs if run.name == wanted), plan.runs[0])
            if is_first:
                yield partial(self._adopt, plan, first, None)
                yield then
            started = time.monotonic()
            yield partial(self._adopt, plan, first, first.result(progress))
            if too_large:
                yield partial(self.say, f"k drops to {limit.k}: {limit.cause}.")
            if is_first or time.monotonic() - started > 0.005:
                yield None  # more work now would compete with showing that result
            for run in plan.runs:
                yield partial(self._add, run.result(progress))

        def failed(error: InputError) -> None:
            self._keep_what_is_shown()
            self.problem = in_keys(error.note)
            self.say(self.problem)

        self.problem = ""
        self.background.resume()
        self.background.start("search", work, failed)

    def _keep_what_is_shown(self) -> None:
        if self.plan and self.run:
            self.settings, self.wanted_metric = self.plan.settings, self.run.name

    def _add(self, result: Result) -> None:
        self.results[result.run] = result

    def _adopt(self, plan: Plan, run: Run, result: Result | None) -> None:
        before, earlier = self.result, self.plan
        if not earlier or earlier.experiment is not plan.experiment:
            step = self.cursor.step if earlier else 0
            number = min(self.cursor.number, len(plan.experiment) - 1) if earlier else 0
            self.cursor = TraceCursor(np.arange(len(plan.experiment)), position=number, step=step)
            self.flipped = np.arange(0)
        elif before and result and before.run != result.run:
            self.flipped = np.flatnonzero(before.decisions != result.decisions)
            count = counted(len(self.flipped), "decision")
            self.say(
                f"{count} flipped. Press f to trace." if len(self.flipped) else f"{count} flipped."
            )
        self.plan, self.run = plan, run
        self.results = {each: self.results[each] for each in plan.runs if each in self.results}
        self._keep_what_is_shown()
        if result:
            self._add(result)
        if (advice := plan.speed_advice) and advice != self._advised:
            self._advised = advice
            self.say(advice)


def _explain(run: Run, which: int | Values, progress: Progress) -> Explanation:
    return Explanation(examine(run, which, progress))


def _carried_over(settings: Settings, study: Study, source: Source, previous: Source) -> Settings:
    """The settings, less whatever the new data does not allow."""
    same_files = replace(source, options=previous.options) == previous
    evaluation = settings.evaluation if same_files else Evaluation()
    try:
        largest = study.experiment(evaluation).limit(settings.method).k
    except InputError:  # too few objects to divide
        evaluation, largest = Evaluation(loo=True), 0
    metrics = tuple(
        name for name in settings.metrics if not metric_named(name).unfit(study.numeric)
    )
    k = settings.method.k if (settings.method.k or 0) <= largest else None
    return settings.but(k=k, metrics=metrics, evaluation=evaluation)
