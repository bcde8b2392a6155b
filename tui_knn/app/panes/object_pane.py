"""What the Trace and Map panes both do: follow one object, or a what-if in its place."""

import numpy as np

from tui_knn.app.cursor import DECISION
from tui_knn.app.panes.pane import Pane
from tui_knn.app.questions import Question, whole_number
from tui_knn.app.widgets.canvas import key
from tui_knn.errors import InputError
from tui_knn.study.experiment import Experiment
from tui_knn.study.what_if import cells_of, spelled_value, typed_value
from tui_knn.views.text import clip, harmless

NEXT_ERROR = key(
    "n", "next_error", "Jump to the next object that is wrong or not covered", hint="next error"
)
WHAT_IF = key(
    "w", "what_if", "What if: edit a copy of this object, or type a new one", hint="what if"
)
PLAY = key("p", "screen.play", "Play the trace, or pause it", hint="play")
PLAYING = [
    PLAY,
    key("greater_than_sign,full_stop", "screen.speed(1)", "Play faster", ">"),
    key("less_than_sign,comma", "screen.speed(-1)", "Play slower", "<"),
]
OBJECT_KEYS = [
    WHAT_IF,
    key("g", "go_to", "Go to an object by its number, name or line"),
    key("a", "all_objects", "Back to all objects, from a selection or a what-if"),
    *PLAYING,
]
WHILE_PLAYING = [key("p", "screen.play", hint="pause"), key("< >", "screen.speed(1)", hint="speed")]
LEAVE = key("a", "all_objects", hint="all objects")


class ObjectPane(Pane):
    def action_move(self, rows: int, columns: int) -> None:
        cursor = self.session.cursor
        cursor.move_to(cursor.position + rows + columns)

    def action_object(self, position: int) -> None:
        self.session.cursor.move_to(position)

    def action_all_objects(self) -> None:
        self.session.select_all()

    def action_next_error(self) -> None:
        plan, result = self.session.plan, self.session.result
        if plan and result:
            truth, decisions = plan.experiment.truth, result.decisions
            if not self.session.cursor.jump(
                (decisions < 0) | ((truth >= 0) & (decisions != truth))
            ):
                self.session.say("No object here is wrong or not covered.")

    def action_go_to(self) -> None:
        def go(text: str) -> None:
            if plan := self.session.plan:
                number = _find(plan.experiment, text.strip())
                self.session.select_all()
                self.session.cursor.move_to(number)

        self.session.asking = Question(
            "Go to", go, hint="12, a name, or line 12  enter go  esc cancel"
        )

    def action_what_if(self) -> None:
        if self.session.plan:
            self.session.asking = self._what_if_question(0)

    def _what_if_question(self, at: int) -> Question:
        plan, cursor = self.session.plan, self.session.cursor
        assert plan
        attributes = plan.dataset.attributes
        before = self.session.values_in_view()
        cursor.what_if, cursor.step = before, DECISION
        shown, levels = harmless(spelled_value(attributes[at], before[at])), attributes[at].levels

        def typed(text: str) -> None:
            """Several values fill the attributes from this one on."""
            is_one = text == shown or (levels and text.strip() in levels)
            cells = [text] if is_one else cells_of(text)
            if at + len(cells) > len(attributes):
                raise InputError(
                    f"That is {len(cells)} values for {len(attributes) - at} attributes."
                )
            new = (
                tuple(map(typed_value, attributes[at:], cells, strict=False))
                if text.strip() and text != shown
                else ()
            )
            cursor.what_if = before[:at] + new + before[at + len(new) :]

        return Question(
            f"What if {clip(attributes[at].name, 20)} =",
            accept=typed,
            value=shown,
            hint=f"↑↓ attribute {at + 1}/{len(attributes)}  enter done",
            typed=typed,
            other=lambda by: self._what_if_question((at + by) % len(attributes)),
        )


def _find(experiment: Experiment, text: str) -> int:
    if text.lower().startswith("line"):
        found = np.flatnonzero(experiment.lines == whole_number(text[4:]))
        if not len(found):
            raise InputError(f"No test object stands on {text}.")
        return int(found[0])
    if experiment.tested.names:
        names = text, text.removeprefix("#")
        named = (at for at in range(len(experiment)) if experiment.test_name(at) in names)
        if (number := next(named, None)) is not None:
            return number
    digits = text.lower().removeprefix("x")
    if not (digits.isdecimal() and 1 <= whole_number(digits) <= len(experiment)):
        raise InputError(f"There is no object {clip(text)}. They go from 1 to {len(experiment)}.")
    return int(digits) - 1
