"""Following one object, or a what-if in its place, as Trace and Map do; and the Map pane."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.cursor import DECISION, Cursor
from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import Pane
from tui_knn.app.widgets import Framed, Question, clickable
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.scales import SCALES
from tui_knn.knn.scores import total
from tui_knn.phrases import NOTHING, harmless, object_name
from tui_knn.study.experiment import Experiment
from tui_knn.study.projection import EMPTY, Plane, Viewport
from tui_knn.study.request import cells_of, spelled_value, typed_value
from tui_knn.study.run import Result
from tui_knn.views.explanation import Explanation, outcome
from tui_knn.views.plots import LABEL_WIDTH, MapLayers, map_legend, map_lines, round_step
from tui_knn.views.text import beside, class_name, clip, fit, joined, line, wrap

NEXT_ERROR = key("n", "next_error", "Next object that is wrong or not covered", hint="next error")
WHAT_IF = key("w", "what_if", "What if: edit a copy of this object", hint="what if")
GO_TO = key("g", "go_to", "Go to an object by its number, name or line")
BACK = key("escape", "screen.back", shown="esc", hint="back")
LEGEND_WIDTH = 16
FEW = 100  # training objects. Among more, the ball is too small for its shape to matter
MOST_TRIMMED = 3  # times fewer rows or columns, to keep the ball round


class ObjectPane(Pane):
    def hints(self) -> list[Binding]:
        hints = super().hints()
        if self.session.cursor.selection or self.session.cursor.what_if:
            hints[2:4] = [BACK]
        return hints

    def selected(self) -> Cursor:
        return self.session.cursor

    def go_back(self) -> None:
        session = self.session
        if session.cursor.what_if:
            session.move(session.cursor.at(session.cursor.position))
        elif session.cursor.among == "suspects":
            session.show_pane("suspects")
        else:
            session.select_all()

    def action_move(self, rows: int, columns: int) -> Any:
        self.action_object(self.session.cursor.position + rows + columns)

    def action_object(self, position: int) -> None:
        self.session.move(self.session.cursor.at(position))

    def action_next_error(self) -> None:
        cursor, result = self.session.cursor, self.session.traced
        if not result:
            return
        truth, decisions = result.run.experiment.truth, result.decisions
        is_error = (decisions < 0) | ((truth >= 0) & (decisions != truth))
        errors = np.flatnonzero(is_error[cursor.objects])
        if not len(errors):
            raise InputError("No object here is wrong or not covered.")
        ahead = errors.searchsorted(len(cursor.decided)) % len(errors)  # from the start if need be
        self.session.move(cursor.at(int(errors[ahead])).on_step(DECISION))

    def action_go_to(self) -> None:
        session = self.session

        def go(text: str) -> None:
            if session.plan:
                number = _find(session.plan.experiment, text.strip())
                session.select_all()
                session.move(session.cursor.at(number))

        self.ask(Question("Go to", go, hint="12, a name, or line 12  enter go  esc cancel"))

    def action_what_if(self) -> None:
        if self.session.traced:
            self.ask(self._what_if_question(0))

    def _what_if_question(self, at: int) -> Question:
        session, cursor = self.session, self.session.cursor
        experiment = session.run_of(cursor).experiment
        attributes = experiment.dataset.attributes
        before = cursor.what_if or tuple(experiment.values(cursor.number).tolist())
        session.move(cursor.trying(before))
        shown, levels = harmless(spelled_value(attributes[at], before[at])), attributes[at].levels

        def typed(text: str) -> None:
            """Several values fill the attributes from this one on."""
            cells = [text] if text.strip() in (levels or ()) else cells_of(text)
            if text == shown or not text.strip():
                cells = []
            room = len(attributes) - at
            if len(cells) > room:
                raise InputError(f"That is {len(cells)} values for {room} attributes.")
            new = tuple(map(typed_value, attributes[at:], cells, strict=False))
            session.move(cursor.trying(before[:at] + new + before[at + len(new) :]))

        return Question(
            f"What if {clip(attributes[at].name, 20)} =",
            accept=typed,
            value=shown,
            hint=f"↑↓ attribute {at + 1}/{len(attributes)}  enter done",
            typed=typed,
            other=lambda by: self._what_if_question((at + by) % len(attributes)),
        )


def _find(experiment: Experiment, text: str) -> int:
    if not re.fullmatch(r"(?i)line *\d+", text):
        return experiment.object_called(text)
    found = np.flatnonzero(experiment.lines.astype(str) == text[4:].strip())
    if not len(found):
        raise InputError(f"No test object stands on {text}.")
    return int(found[0])


def progress_words(cursor: Cursor, result: Result) -> str:
    """How far the trace has come."""
    experiment, place = result.run.experiment, f"{cursor.position + 1} of {len(cursor.objects):,}"
    if cursor.what_if:
        return "a what-if: the data is unchanged"
    if cursor.among == "suspects":
        return f"suspect {place}, among the other training objects"
    if cursor.selection:
        return f"{place}: {cursor.selection}"
    if not experiment.scored:
        return place
    so_far = total(experiment.truth[cursor.decided], result.decisions[cursor.decided])
    wrong, tied = so_far.covered - so_far.correct, so_far.objects - so_far.covered
    return f"so far: {so_far.correct:,} correct, {wrong:,} wrong, {tied:,} not covered"


def object_list(cursor: Cursor, result: Result, positions: range, room: int) -> list[Text]:
    """The objects at those positions, each with its class and how it fared."""
    experiment, classes = result.run.experiment, result.run.dataset.classes
    ends = [object_name(experiment.test_name(at)) for at in (0, len(experiment) - 1)]
    name_width = min(max(map(cell_len, ends)) + bool(experiment.tested.names), room // 2)
    longest = max(map(cell_len, classes))
    class_width = min(longest, room - name_width - 2)
    # Where two names do not fit, the true class is named and a mark says how it fared.
    both = name_width + 2 * longest + 6
    width = min(max(both if both <= room else name_width + class_width + 3, 9), room)

    def entry(position: int) -> Text:
        number = cursor.objects[position]
        truth, decision = experiment.truth[number], result.decisions[number]
        named, mark = [truth], ("", "")
        if cursor.selection or position < len(cursor.decided):
            named, mark = [truth, decision], outcome(truth, decision)
            if both > room:
                named = [decision if truth < 0 else truth]
            if both > room and decision < 0 <= truth:
                mark = NOTHING, "yellow"
        name = clip(object_name(experiment.test_name(number)), name_width)
        start = fit(line((name, "reverse" if position == cursor.position else "")), name_width + 1)
        names = (fit(class_name(classes, at, class_width), class_width) for at in named)
        text = fit(line(start, joined((" › ", "dim"), names)), width - 1)
        return clickable(fit(line(text, mark), width), f"object({position})")

    return [*map(entry, positions)]


class MapPane(ObjectPane):
    BINDINGS = [
        *arrows("Another object, or move a what-if", "object"),
        key("z", "zoom", "Zoom to the neighbourhood, and back", hint="zoom"),
        WHAT_IF,
        NEXT_ERROR,
        GO_TO,
    ]
    HELP = "↑↓ z w n g +- m"
    TERMS = {
        "ball": "All points as near as the k-th neighbour. Under concept sums each class has one.",
        "region": "The ground shows the class that an object would get there. Stipple is a tie.",
        "dots": "In a crowd, the objects that stand on their own class's ground.",
        "PC1, PC2": "The two directions in which the training objects vary most.",
    }

    def reset(self) -> None:
        self._zoomed = False
        self._explanation: Explanation | None = None
        self._layers: MapLayers | None = None

    def hints(self) -> list[Binding]:
        if self.session.cursor.what_if:
            return [key("right", "move(0, 1)", shown="←↑↓→", hint="move"), WHAT_IF, BACK]
        return super().hints()

    def update(self) -> None:
        explanation = self._explanation = self.session.explanation()
        size = self.room[0] - 2 - LABEL_WIDTH - LEGEND_WIDTH, max(self.room[1] - 4, 2)
        if explanation and explanation.case.run.experiment.numeric:
            self._layers = self._layers_of(explanation, size)

    def content(self, width: int, height: int) -> Framed:
        explanation, layers = self._explanation, self._layers
        if explanation and not explanation.case.run.experiment.numeric:
            return Framed(wrap("The map needs a numeric attribute, and this data has none.", width))
        if not (explanation and layers):
            return self.waiting()
        plot = map_lines(layers, explanation, self.colours)
        legend = map_legend(layers, explanation, self.colours, LEGEND_WIDTH, height - 3)
        across, up = (clip(title, 20) for title in layers.plane.titles)
        scale, note = explanation.case.model.method.scale, explanation.case.run.caveat
        titles = [f"↑ {up}", f"→ {across}"] if up else [f"→ {across}"]
        if scale != Method.scale:
            titles.append(SCALES[scale].title)
        lines = [
            line("   ".join(titles), style="dim"),
            *beside([plot, legend], [LABEL_WIDTH + layers.view.columns + 1, LEGEND_WIDTH], " "),
            *wrap(note or explanation.sentence(), width),
        ]
        count, footing = len(explanation.case.values), ""
        if not layers.plane.is_whole_space:
            footing = f"neighbours come from all {count} attributes, not from this view"
        elif layers.view.stretch > 1.1:
            footing = "the axes differ in scale; z shows the ball's true shape"
        return Framed(lines, explanation.title(width - 2), footing)

    def _layers_of(self, explanation: Explanation, size: tuple[int, int]) -> MapLayers | None:
        value, case = self.session.background.value, explanation.case
        numeric = case.run.experiment.numeric
        axes = None if numeric > 2 else (0, numeric - 1)
        plane = value(Plane, case.run.experiment, case.model.space, axes)
        if plane is None:
            return None
        view = self._viewport(plane, explanation, size)
        shown = value(plane.shown, view, patience=0.1)
        if shown is None:
            return None
        if not plane.is_whole_space:
            return MapLayers(plane, view, shown)
        fold = None if case.number is None else int(case.run.experiment.fold_of[case.number])
        regions = value(plane.regions, case.run, fold, view, patience=0.1)
        return MapLayers(plane, view, shown, regions, plane.distances(case, view))

    def _viewport(self, plane: Plane, explanation: Explanation, size: tuple[int, int]) -> Viewport:
        here = plane.place(explanation.case.point.numbers)
        whole = Viewport.around(plane.corners, *size)
        if whole.cells(here)[0] == EMPTY:
            whole = Viewport.around(np.vstack([plane.corners, here]), *size)
        if not self._zoomed:
            keeps_shape = plane.is_whole_space and len(plane.points) <= FEW
            is_near = whole.stretch <= MOST_TRIMMED
            return whole.to_one_scale(trimmed=True) if keeps_shape and is_near else whole
        working = explanation.working
        voters = explanation.voting
        if explanation.rule.per_class:
            voters = working.voters(working.standing[0])
        reach = np.hypot(*(plane.points[working.rows[voters]] - here).T).max() or whole.width
        close = Viewport.around(here + np.array([[-1.5], [1.5]]) * reach, *size)
        unit = min(close.to_one_scale().width, whole.to_one_scale().width * 0.75)
        return replace(close, width=unit, height=2 * unit)

    async def action_move(self, rows: int, columns: int) -> None:
        if not self.session.cursor.what_if:
            super().action_move(rows, columns)
            return
        await self.catch_up()
        if self._explanation and self._layers:
            plane, view, case = self._layers.plane, self._layers.view, self._explanation.case
            across, up = map(round_step, (view.width, view.height / 2))
            step = np.array([across * columns, -up * np.sign(rows)])
            values = plane.moved(case, plane.place(case.point.numbers)[0] + step, view)
            self.session.move(self.session.cursor.trying(values))

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
