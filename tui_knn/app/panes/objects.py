"""What the Trace and Map panes both do: follow one object, or a what-if in its place."""

import re
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.cursor import Cursor
from tui_knn.app.keys import key
from tui_knn.app.panes import Pane
from tui_knn.app.widgets import Question, clickable
from tui_knn.errors import InputError
from tui_knn.knn.scores import total
from tui_knn.phrases import NOTHING, harmless, object_name
from tui_knn.study.experiment import Experiment
from tui_knn.study.request import cells_of, spelled_value, typed_value
from tui_knn.study.run import Result
from tui_knn.views.explanation import outcome
from tui_knn.views.text import class_name, clip, fit, joined, line

NEXT_ERROR = key("n", "next_error", "Next object that is wrong or not covered", hint="next error")
WHAT_IF = key("w", "what_if", "What if: edit a copy of this object", hint="what if")
GO_TO = key("g", "go_to", "Go to an object by its number, name or line")
BACK = key("escape", "screen.back", shown="esc", hint="back")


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
        session, result = self.session, self.session.traced
        if result:
            truth, decisions = result.run.experiment.truth, result.decisions
            found = session.cursor.on_next((decisions < 0) | ((truth >= 0) & (decisions != truth)))
            if not found:
                raise InputError("No object here is wrong or not covered.")
            session.move(found)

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
