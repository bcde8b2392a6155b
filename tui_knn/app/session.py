"""What is open, what is chosen and what has been worked out. All work starts here."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from rich.text import Text

from tui_knn.app import automatic
from tui_knn.app.background import Background, Step
from tui_knn.app.cursor import DECISION, TraceCursor
from tui_knn.app.questions import Offer, Question, in_keys
from tui_knn.arrays import Ints
from tui_knn.data.dataset import Dataset
from tui_knn.data.load import UnclearClass
from tui_knn.errors import InputError
from tui_knn.knn.method import LEARN, Method
from tui_knn.memory import Memory
from tui_knn.output import AlreadyExists
from tui_knn.phrases import counted
from tui_knn.study.case import examine
from tui_knn.study.experiment import Experiment, memory_for
from tui_knn.study.plan import LOOKAHEAD, Plan, carried_over, limit_of_k, make_plan
from tui_knn.study.remarks import remarks
from tui_knn.study.request import Evaluation, Request, Source
from tui_knn.study.run import Result, Run
from tui_knn.study.what_if import Values
from tui_knn.views.explanation import Explanation
from tui_knn.views.numbers import percent


class Practice(Protocol):
    """Questions that stand in the trace's place."""

    def draw(self, width: int, height: int) -> list[Text]: ...

    def end(self) -> None: ...


class Session:
    def __init__(self, wake: Callable[[], object], pane: str) -> None:
        self.background = Background(wake, self.complain)
        self.source = self.tried = Source()  # what is open, and what was last asked for
        self.load_problem = ""
        self.dataset: Dataset | None = None
        self._memory = Memory()
        self.fresh_starts = 0  # each one sends the panes' cursors home

        self.request = Request()  # as last asked for; `plan` has those on show
        self.wanted_metric = ""
        self.plan: Plan | None = None
        self.problem = ""  # why there is no plan
        self.run: Run | None = None
        self.results: dict[Run, Result] = {}
        self.flipped: Ints = np.arange(0)  # by the last change
        self._last: Result | None = None  # on these files, however they were read
        self._before_auto = Request(), ""  # and the metric in view

        self.pane = pane
        self.cursor = TraceCursor(np.arange(1))
        self.playing = False
        self.practice: Practice | None = None  # for as long as its prompt is open
        self.message = self.caption = ""
        self.asking: Question | Offer | None = None  # until the screen puts it
        self._advised: str | None = None

    @property
    def result(self) -> Result | None:
        return self.results.get(self.run) if self.run else None

    @property
    def tab(self) -> str:
        """The suspects stand behind the matrix."""
        return "matrix" if self.pane == "suspects" else self.pane

    @property
    def fold(self) -> int | None:
        """The fold of the object in view."""
        in_fold = self.plan and not self.cursor.what_if
        return (
            int(self.plan.experiment.fold_of[self.cursor.number]) if self.plan and in_fold else None
        )

    @property
    def method(self) -> Method | None:
        """The setting behind the object in view, which its fold may have chosen for itself."""
        if self.cursor.aside and not self.cursor.what_if and self.pane in ("trace", "map"):
            return self.cursor.aside[0].definite
        if self.result and self.result.choices and self.fold is not None:
            return self.result.choices[self.fold].method
        if self.run and isinstance(self.run.method, Method):
            return self.run.method
        return None

    def remarks(self, *results: Result) -> list[str]:
        """At most two, so that they are read."""
        found = remarks(results, automatic=bool(self.plan and self.plan.request.auto))
        return [in_keys(note) for note in found][:2]

    def say(self, message: str) -> None:
        self.message = message

    def complain(self, error: InputError) -> None:
        self.say(in_keys(error.note))

    def explanation(self) -> Explanation | None:
        """The object in view, once it has been worked out."""
        if not self.result:
            return None
        job: tuple[Run, int | Values] = self.cursor.aside or (self.result.run, self.cursor.number)
        if self.cursor.what_if:
            job = self.result.run, self.cursor.what_if
        return self.background.value(_explain, *job, patience=0.1)

    def open(
        self, source: Source, request: Request | None = None, then: Step = lambda: None
    ) -> None:
        """Load data. What is open stays until that has worked."""

        def work() -> Iterator[Step]:
            yield partial(adopt, source.load())

        def adopt(dataset: Dataset) -> None:
            self.background.forget()
            same_files = replace(source, options=self.source.options) == self.source
            if not same_files:
                self.request = _for_other_files(self.request)
            self.request = request or carried_over(self.request, dataset)
            self._last = self._last if same_files and not request else None
            self.source, self.dataset, self._memory = source, dataset, memory_for(dataset)
            self.plan, self.run, self.results = None, None, {}
            self.search(then=partial(announce, dataset))

        def announce(dataset: Dataset) -> None:
            if not self._last and (notes := dataset.notes):
                more = [f"The Data pane has {counted(len(notes), 'note')}."] if notes[1:] else []
                self.say(" ".join([in_keys(notes[0]), *more]))
            then()

        def failed(error: InputError) -> None:
            self.load_problem, self.pane = in_keys(error.note, has_columns=False), "data"
            if isinstance(error, UnclearClass):
                choices = [(text, partial(with_label, number)) for number, text in error.candidates]
                self.asking = Offer("Which column is the class?", choices)

        def with_label(number: int) -> None:
            options = replace(source.options, label=str(number))
            self.open(replace(source, options=options), request, then)

        self.tried, self.load_problem = source, ""
        self.background.start("load", work, failed)

    def open_afresh(self, source: Source, news: str = "") -> None:
        def opened() -> None:
            self.fresh_starts += 1
            self.say(news or self.message or "Opened. 3 traces it; 4 and 5 show the scores.")

        self.pane = "data"
        self.open(source, then=opened)

    def write(self, lane: str, work: Callable[[bool], Step], force: bool = False) -> None:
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

        self.background.start(lane, lambda: iter([work(force)]), failed)

    def change(self, **changes: Any) -> None:
        self.request = automatic.changed(self.request, self.plan, changes)
        self.search(lower_k="k" not in changes)

    def choose_or_go_back(self) -> None:
        if self.request.auto:
            before, self.wanted_metric = self._before_auto
            before = before.but(evaluation=self.request.evaluation)
            self.request = carried_over(before, self.dataset) if self.dataset else before
        else:
            self._before_auto = self.request, self.wanted_metric
            self.request = automatic.automatic(self.request)
        self.search()

    def show(self, metric: str) -> None:
        self.wanted_metric = metric
        self.search()

    def select(self, objects: Ints, selection: str) -> None:
        self.cursor, self.pane = TraceCursor(objects, selection, step=DECISION), "trace"

    def trace_aside(self, run: Run, number: int) -> None:
        self.cursor = replace(self.cursor, aside=(run, number), what_if=None, step=DECISION)
        self.pane = "trace"

    def select_all(self) -> None:
        """Leave any selection or what-if, and stay on the same object."""
        if self.plan:
            everything = np.arange(len(self.plan.experiment))
            self.cursor = TraceCursor(
                everything, position=self.cursor.number, step=self.cursor.step
            )

    def values_in_view(self) -> Values:
        """The what-if's values, or else a copy of the current object's."""
        assert self.run
        run, number = self.cursor.aside or (self.run, self.cursor.number)
        return self.cursor.what_if or tuple(run.experiment.values(number).tolist())

    def stop(self) -> None:
        self.background.stop()
        self._keep_what_is_shown()
        finished = not self.dataset or (self.plan and len(self.results) == len(self.plan.runs))
        self.say("Stopped." if finished else "Stopped. Ctrl+R finishes the search.")

    def search(self, *, lower_k: bool = False, then: Step = lambda: None) -> None:
        """Bring the results up to the request, the current metric's first."""
        dataset, memory, request = self.dataset, self._memory, self.request
        wanted, is_first = self.wanted_metric, not self.plan
        if dataset is None:
            return

        def work() -> Iterator[Step | None]:
            experiment = Experiment.of(dataset, request.evaluation, memory, LOOKAHEAD)
            limit = limit_of_k(request, experiment)
            too_large = lower_k and request.given.get("k", 0) > limit.k
            plan = make_plan(dataset, request.but(k=limit.k) if too_large else request, memory)
            first = next((run for run in plan.runs if run.name == wanted), plan.runs[0])
            if is_first:
                yield partial(self._adopt, plan, first, None)
                yield then
            started = time.monotonic()
            yield partial(self._adopt, plan, first, first.result())
            if too_large:
                yield partial(self.say, f"k drops to {limit.k}: {limit.cause}.")
            if is_first or time.monotonic() - started > 0.005:
                yield None  # more work now would compete with showing that result
            for run in plan.runs:
                yield partial(self._add, run.result())
            if is_first:
                yield self._speak_up

        def failed(error: InputError) -> None:
            self._keep_what_is_shown()
            self.problem = in_keys(error.note)
            self.say(self.problem)

        self.problem = ""
        self.background.resume()
        self.background.start("search", work, failed)

    def _keep_what_is_shown(self) -> None:
        if self.plan and self.run:
            self.request, self.wanted_metric = self.plan.request, self.run.name

    def _add(self, result: Result) -> None:
        self.results[result.run] = result

    def _speak_up(self) -> None:
        """On opening, where nothing else is being said or shown."""
        if not (self.message or self.caption) and self.pane in ("trace", "map") and self.result:
            self.say("".join(self.remarks(self.result)[:1]))

    def _adopt(self, plan: Plan, run: Run, result: Result | None) -> None:
        earlier = self.plan
        if not earlier or not np.array_equal(earlier.experiment.lines, plan.experiment.lines):
            step = self.cursor.step if earlier else 0
            number = min(self.cursor.number, len(plan.experiment) - 1) if earlier else 0
            self.cursor = TraceCursor(np.arange(len(plan.experiment)), position=number, step=step)
        if run != self.run:
            self.cursor.aside = None
        self.plan, self.run = plan, run
        self.results = {each: self.results[each] for each in plan.runs if each in self.results}
        self._keep_what_is_shown()
        if result:
            self._add(result)
            self._report(plan, result, bool(earlier and earlier.request.auto))
        if (advice := plan.speed_advice) and advice != self._advised:
            self._advised = advice
            self.say(advice)

    def _report(self, plan: Plan, result: Result, was_automatic: bool) -> None:
        """Say what the last change did."""
        before, self._last = self._last, result
        if before and before.run == result.run and not plan.request.auto:
            return
        self.flipped, sentences = np.arange(0), []
        if before and _same_objects(before, result):
            self.flipped = np.flatnonzero(before.decisions != result.decisions)
            sentences.append(f"{counted(len(self.flipped), 'decision')} flipped.")
            if len(self.flipped) and plan.experiment.scored:
                old, new = (
                    percent(each.scores.total.merit(result.run.balanced))
                    for each in (before, result)
                )
                sentences.append(
                    f"{'Balanced score' if result.run.balanced else 'Score'} {old} → {new}."
                )
        if plan.request.auto and was_automatic and sentences:
            sentences = [*sentences, automatic.announcement(plan, result)]
        elif plan.request.auto:
            sentences = [automatic.announcement(plan, result), *sentences[1:], "A goes back."]
        elif len(self.flipped):
            sentences.append("Press f to trace.")
        if sentences:
            self.say(" ".join(sentences))


def _same_objects(one: Result, other: Result) -> bool:
    tests = [each.run.experiment for each in (one, other)]
    alike = [(each.title, each.dataset.label, each.dataset.classes) for each in tests]
    return alike[0] == alike[1] and np.array_equal(tests[0].lines, tests[1].lines)


def _explain(run: Run, which: int | Values) -> Explanation:
    return Explanation(examine(run, which))


def _for_other_files(request: Request) -> Request:
    """The request, less what names lines or columns, or was chosen to suit a table's size."""
    weights = request.given.get("weights")
    return request.but(evaluation=Evaluation(), weights=LEARN if weights == LEARN else None)
