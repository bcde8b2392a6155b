"""What is open, what is chosen and what has been worked out. Only its own methods change it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from textual.app import App

from tui_knn.app import LENSES
from tui_knn.app.background import Background
from tui_knn.app.cursor import Cursor
from tui_knn.app.keys import in_keys
from tui_knn.app.widgets import Menu
from tui_knn.arrays import Ints
from tui_knn.data.dataset import Dataset
from tui_knn.data.load import UnclearClass
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.model import LIST_ALL_UP_TO
from tui_knn.memory import Memory
from tui_knn.options import changed
from tui_knn.phrases import counted, percent
from tui_knn.study import plan as planning
from tui_knn.study.case import examine
from tui_knn.study.experiment import FOLDS, Experiment, memory_for
from tui_knn.study.plan import LOOKAHEAD, Plan, carried_over, make_plan
from tui_knn.study.request import Evaluation, Request, Source, Values
from tui_knn.study.run import Result, Run
from tui_knn.study.suspects import SuspectList, find_suspects
from tui_knn.views.explanation import Explanation
from tui_knn.views.report import gains, method_words

type Place = Callable[[Session], Cursor]  # finds where the trace starts, in a thread


class Session:
    def __init__(self, app: App[Any], view: str, metric: str) -> None:
        self.app = app
        self.background = Background(app, self.complain)
        self.source = self.tried = Source()  # what is open, and what was last asked for
        self.dataset: Dataset | None = None
        self.memory = Memory()
        self.load_problem = self.problem = ""  # why there is no data, and why no plan

        self.request = Request()  # as last asked for; `plan` has the one on show
        self.metric = metric  # as last asked for; `run` has the one on show
        self.plan: Plan | None = None
        self.run: Run | None = None
        self.scored: Plan | None = None  # the plan, or folds if the test objects have no classes
        self.results: dict[Run, Result] = {}  # of both
        self.flipped: Ints = np.arange(0)  # by the last change
        self._last: Result | None = None  # on these files, however they were read
        self._before_auto = Request(), ""  # and the metric in view

        self.pane, self.lens = LENSES.get(view, view or "trace"), view if view in LENSES else ""
        self._keeps_pane = bool(view)  # else new data chooses it
        self.cursor = Cursor(np.arange(1))
        self.message = ""

    # What there is to show.

    @property
    def result(self) -> Result | None:
        return self.results.get(self.run) if self.run else None

    @property
    def scored_run(self) -> Run | None:
        return _run_of(self.scored, self.run.name) if self.scored and self.run else None

    @property
    def scored_result(self) -> Result | None:
        return self.results.get(self.scored_run) if self.scored_run else None

    @property
    def view(self) -> str:
        """The pane, or the lens that is in use on it."""
        return self.lens if LENSES.get(self.lens) == self.pane else self.pane

    def run_of(self, cursor: Cursor) -> Run:
        """The run that a cursor's objects belong to."""
        run = self.scored_run if cursor.among == "scored" else self.run
        assert run
        return cursor.judged.run if cursor.judged else run

    @property
    def traced(self) -> Result | None:
        if self.cursor.judged or not self.run:
            return self.cursor.judged
        return self.results.get(self.run_of(self.cursor))

    @property
    def method(self) -> Method | None:
        """The setting behind the object in view, which its fold may have chosen for itself."""
        if self.pane in ("trace", "map") and self.cursor.judged and not self.cursor.what_if:
            return self.cursor.judged.run.definite
        result = self.result
        if result and result.choices and self.traced is result and not self.cursor.what_if:
            return result.choices[result.run.experiment.fold_of[self.cursor.number]].method
        return None if not self.run or self.run.chooses else self.run.definite

    def explanation(self) -> Explanation | None:
        """The object in view, once it has been worked out."""
        if not self.traced:
            return None
        run = self.run if self.cursor.what_if else self.traced.run
        which = self.cursor.what_if or self.cursor.number
        return self.background.value(explain, run, which, patience=0.1)

    def forecast(self, request: Request) -> Result:
        """Slow. The result of an automatic request, which is not adopted."""
        assert self.dataset
        return make_plan(self.dataset, request, self.memory).runs[0].result()

    @property
    def suspects_request(self) -> Request:
        """It leaves out what was mended, so that the list stays still while that is done."""
        return Request(auto=True, evaluation=Evaluation(in_order=self.request.evaluation.in_order))

    def suspects(self, request: Request) -> SuspectList:
        """Slow. What the suspects command lists."""
        assert self.dataset
        plan = planning.suspects_plan(self.dataset, request, self.memory)
        return find_suspects(plan.experiment, request)

    @property
    def dropped_lines(self) -> set[int]:
        """The lines of the training objects that are left out."""
        lines = self.dataset.train.lines if self.dataset else np.arange(0)
        ends = [(each.start, each.stop) for each in self.request.evaluation.drop_lines]
        return {at for both in ends for at in lines[slice(*lines.searchsorted(both))].tolist()}

    # Where the user is.

    def say(self, message: str) -> None:
        self.message = message

    def complain(self, error: InputError) -> None:
        self.say(in_keys(error.note))

    def show_pane(self, pane: str) -> None:
        self.pane = pane

    def look_through(self, lens: str) -> None:
        """Take up a lens, or put it down if it is the one in use."""
        self.lens = "" if lens == self.lens else lens

    def move(self, cursor: Cursor) -> None:
        self.cursor = cursor

    def trace(self, cursor: Cursor) -> None:
        self.cursor, self.pane = cursor, "trace"

    def select_all(self) -> None:
        """Leave any selection or what-if, and stay on the same object if it is a test object."""
        if self.plan:
            everything = Cursor(np.arange(len(self.plan.experiment)), step=self.cursor.step)
            self.cursor = everything.at(self.cursor.number if self.traced is self.result else 0)

    # What is open.

    def open(self, source: Source, request: Request | None = None, at: Place | None = None) -> None:
        """Load data. What is open stays until that has worked.

        With no request, the settings are kept as far as the data allows them.
        """

        async def load() -> None:
            dataset = await self.background.in_thread(partial(source.load, originals=True))
            self._adopt_data(source, dataset, request)
            if dataset.notes and not self._last:
                more = f" Data (1) has {len(dataset.notes)} notes." if dataset.notes[1:] else ""
                self.say(in_keys(dataset.notes[0]) + more)
            self.search(at)

        def failed(error: InputError) -> None:
            self.load_problem, self.pane = in_keys(error.note, has_columns=False), "data"
            if isinstance(error, UnclearClass):
                choices = [(text, partial(with_label, number)) for number, text in error.candidates]
                self.app.push_screen(Menu("Which column is the class?", choices))

        def with_label(number: int) -> None:
            labelled = replace(source, options=replace(source.options, label=str(number)))
            self.open(labelled, request, at)

        self.tried, self.load_problem = source, ""
        self.background.start("load", load, failed)

    def _adopt_data(self, source: Source, dataset: Dataset, request: Request | None) -> None:
        is_reread = replace(source, options=self.source.options) == self.source
        if not is_reread:
            # Less what names lines or columns, or was chosen to suit a table's size.
            self.request = self.request.but(evaluation=Evaluation(), weights=None)
            self.memory = memory_for(dataset)  # only now: the old one is slow to be collected
            if not self._keeps_pane:
                self.pane = "matrix" if len(dataset.train) > LIST_ALL_UP_TO else "trace"
            self._keeps_pane = False
        elif self.dataset and dataset.label != self.dataset.label:
            self.request = self.request.but(evaluation=replace(self.request.evaluation, relabel=()))
        if request or not is_reread:
            self._last, self.flipped = None, np.arange(0)
        self.request = request or carried_over(self.request, dataset)
        self.source, self.dataset = source, dataset
        self.plan, self.run, self.scored, self.results = None, None, None, {}
        self.cursor = Cursor(np.arange(1))
        self.background.forget()

    # What is chosen.

    def change(self, *, metric: str = "", **changes: Any) -> None:
        """Change settings, or fields of the request, and perhaps the metric in view too."""
        request = self._settled() if changes.keys() - {"evaluation"} else self.request
        self.use(request.but(**changes), metric or self.metric)

    def use(self, request: Request, metric: str) -> None:
        self.request, self.metric = request, metric
        self.search()

    def change_if_allowed(self, **changes: Any) -> None:
        """Raises InputError at once, while what was typed can still be mended."""
        if self.plan:
            planning.resolve(self._settled().but(**changes), self.plan.experiment)
        self.change(**changes)

    def mend(self, **changes: Any) -> None:
        """Leave training objects out, or give them other classes. The setting stays as it is."""
        evaluation = replace(self.request.evaluation, **changes)
        self.use(self._settled().but(evaluation=evaluation), self.metric)

    def choose_or_go_back(self) -> None:
        if not self.request.auto:
            self._before_auto = self.request, self.metric
            self.use(automatic(self.request), self.metric)
        elif self.dataset:
            before, metric = self._before_auto
            before = before.but(evaluation=self.request.evaluation)
            self.use(carried_over(before, self.dataset), metric)

    def _settled(self) -> Request:
        """The request, with one automatic choice that is on show made an ordinary setting."""
        if not (self.plan and self.plan.choice and self.plan.request == self.request):
            return self.request
        chosen = self.plan.choice.method
        settings = {"k": chosen.k, **changed(chosen), **self.request.given}
        return self.request.but(auto=False, metrics=(chosen.metric,), **settings)

    # Working it out.

    def search(self, place: Place | None = None) -> None:
        """Bring the results up to the request, the one in view first."""

        def failed(error: InputError) -> None:
            self._keep_what_is_shown()
            self.complain(error)
            if not self.plan:
                self.problem = self.message

        if self.dataset:
            self.problem = ""
            self.background.resume()
            self.background.start("search", partial(self._search, place), failed)

    def stop(self) -> None:
        self.background.stop()
        self._keep_what_is_shown()
        finished = not self.dataset or (self.scored and self.results.keys() >= {*self.scored.runs})
        self.say("Stopped." if finished else "Stopped. Ctrl+R finishes the search.")

    async def _search(self, place: Place | None) -> None:
        in_thread, asked, earlier = self.background.in_thread, self.request, self.plan
        plan, scored = await in_thread(self._plans, asked)
        if not earlier:  # the data can be looked at meanwhile
            self._adopt(plan, scored)
        if plan.long_wait:
            self.say(in_keys(plan.long_wait))
        result = await in_thread(_run_of(plan, self.metric).result)
        self._adopt(plan, scored)
        self.results[result.run] = result
        self._report(plan, result)
        if plan.request != asked:
            self.say(f"k drops to {plan.k}: {plan.limit.cause}.")
        if plan.speed_advice and not earlier:
            self.say(plan.speed_advice)
        if place:
            try:
                self.cursor = await in_thread(place, self)
            except InputError as error:
                self.complain(error)
        for run in (_run_of(scored, self.metric), *scored.runs):
            if run not in self.results:
                self.results[run] = await in_thread(run.result)

    def _plans(self, request: Request) -> tuple[Plan, Plan]:
        """Slow. The plan, with k lowered if need be, and the plan whose scores are shown."""
        dataset, memory = self.dataset, self.memory
        assert dataset
        experiment = Experiment.of(dataset, request.evaluation, memory, LOOKAHEAD)
        limit = planning.limit_of_k(request, experiment)
        if request.given.get("k", 0) > limit.k:
            request = request.but(k=limit.k)
        plan = make_plan(dataset, request, memory)
        if not plan.experiment.scored:
            with suppress(InputError):  # too few objects for folds, or for k within them
                folds = plan.experiment.evaluation.with_folds(min(FOLDS, len(dataset.train)))
                return plan, make_plan(dataset, request.but(evaluation=folds), memory)
        return plan, plan

    def _keep_what_is_shown(self) -> None:
        if self.plan and self.run:
            self.request, self.metric = self.plan.request, self.run.name

    def _adopt(self, plan: Plan, scored: Plan) -> None:
        earlier = self.plan
        same_objects = earlier and np.array_equal(earlier.experiment.lines, plan.experiment.lines)
        if not same_objects or self.cursor.judged:
            everything = Cursor(np.arange(len(plan.experiment)), step=self.cursor.step)
            self.cursor = everything.at(0 if self.cursor.judged else self.cursor.number)
        self.cursor = replace(self.cursor, cell=None)
        self.plan, self.run, self.scored = plan, _run_of(plan, self.metric), scored
        kept = self.results.keys() & {*plan.runs, *scored.runs}
        self.results = {run: self.results[run] for run in kept}
        self._keep_what_is_shown()

    def _report(self, plan: Plan, result: Result) -> None:
        """Say what the last change did."""
        before, self._last = self._last, result
        if before and before.run == result.run and not plan.request.auto:
            return
        self.flipped, sentences = np.arange(0), []
        if before and _same_objects(before, result):
            self.flipped = np.flatnonzero(before.decisions != result.decisions)
            sentences.append(f"{counted(len(self.flipped), 'decision')} flipped.")
            if len(self.flipped) and plan.experiment.scored:
                balanced = result.run.balanced
                old, new = (percent(each.scores.total.merit(balanced)) for each in (before, result))
                sentences.append(f"{'Balanced score' if balanced else 'Score'} {old} → {new}.")
        if plan.request.auto:
            news = f"Chose afresh in each of {len(result.choices):,} folds, as the trace shows."
            if plan.choice:
                words = method_words(plan.choice.method)
                news = f"Chose {words}. On the training objects, {gains(plan.choice)}."
            sentences = [news, *sentences[1:], "A goes back."]
        elif len(self.flipped):
            sentences.append("Press f to trace.")
        self.say(" ".join(sentences) or self.message)


def _run_of(plan: Plan, metric: str) -> Run:
    return next((run for run in plan.runs if run.name == metric), plan.runs[0])


def explain(run: Run, which: int | Values) -> Explanation:
    return Explanation(examine(run, which))


def automatic(request: Request) -> Request:
    """The request that A makes. The priors say what the user is after, so they stay."""
    return Request(auto=True, evaluation=request.evaluation).but(priors=request.given.get("priors"))


def _same_objects(one: Result, other: Result) -> bool:
    tests = [each.run.experiment for each in (one, other)]
    alike = [(each.title, each.dataset.label, each.dataset.classes) for each in tests]
    return alike[0] == alike[1] and np.array_equal(tests[0].lines, tests[1].lines)
