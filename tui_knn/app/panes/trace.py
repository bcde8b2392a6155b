"""The Trace pane: one test object at a time, in four steps."""

import sys

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from tui_knn.app.cursor import DECISION, STEPS
from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import FRAME_WIDTH, after, objects
from tui_knn.app.panes.neighbours import NeighbourLayout
from tui_knn.app.panes.objects import BACK, GO_TO, NEXT_ERROR, WHAT_IF, ObjectPane
from tui_knn.app.widgets import Framed, Panel, Window
from tui_knn.study.case import reasons_for
from tui_knn.views.document import Block, as_lines
from tui_knn.views.explanation import DistanceTerms, Explanation, edge_notes
from tui_knn.views.pictures import picture_lines
from tui_knn.views.text import beside, joined, line, wrap
from tui_knn.views.trace import bayes_blocks, decision_blocks
lazy from tui_knn.app.dialogs import Reader
lazy from tui_knn.app.panes.practice import Practice

TALLEST_PICTURES = 16
NARROWEST = 66  # below this the trace needs all the width
FURTHER = "y why · b Bayes · w what if · x practise · tab neighbour"


def _lens_blocks(lens: str, explanation: Explanation) -> list[Block]:
    """The reasons, or else the reading as Bayes' rule. Either may take a search."""
    if lens == "why":
        return [*decision_blocks(explanation, reasons_for(explanation.case))]
    unreadable = line("A weighted vote cannot be read as Bayes' rule. Press r to change rule.")
    return [*bayes_blocks(explanation)] or [unreadable]


class TracePane(ObjectPane):
    BINDINGS = [
        key("space", "step(1)", "Next step; backspace goes back", hint="step"),
        key("backspace", "step(-1)"),
        *arrows("Another object", "object"),
        NEXT_ERROR,
        key("enter", "terms", "Open the marked distance into its terms", hint="terms"),
        key("y", "lens('why')", "Why this decision, and what would change it", hint="why"),
        key("b", "lens('bayes')", "Read the vote as Bayes' rule", hint="Bayes"),
        key("x", "practise", "Practise: work out the next steps yourself", hint="practise"),
        key("tab", "choose(1)", "Mark the next neighbour", hint="neighbour"),
        key("shift+tab", "choose(-1)"),
        WHAT_IF,
        GO_TO,
    ]
    HELP = "space ↑↓ n enter y w +- m"
    TERMS = {
        "x1, y1": "Test objects are x1, x2, …; training objects are y1, y2, ….",
        "▸": "This neighbour votes. ×3 stands for three identical ones.",
        "not covered": "The best score is shared, so no class is given. It is marked –.",
        "*": "A special rule applied, such as a missing value or 0/0. Enter shows where.",
        "≈": "The printed parts are rounded. The result comes from the unrounded ones.",
    }

    def reset(self) -> None:
        self._list_window, self._window = Window(), Window()
        self._listed: list[Text] = []
        self._explanation: Explanation | None = None
        self._blocks: list[Block] | None = None  # that the lens shows
        self._practice: Practice | None = None  # for as long as its prompt is open
        self._view: tuple[int, str] = 0, ""  # the step and the lens
        self._rows: dict[int, int] = {}  # the neighbours that were last laid out, and their lines
        self._chosen = 0  # the marked neighbour

    @property
    def _lens(self) -> str:
        """Why or Bayes, in place of the step."""
        return "" if self.session.view == "trace" else self.session.view

    def compose(self) -> ComposeResult:
        yield Panel("objects")
        yield self.panel

    def update(self) -> None:
        explanation = self.session.explanation()
        view = DECISION if self._lens else self.session.cursor.step, self._lens
        if explanation is not self._explanation:
            self._chosen = 0
        if (explanation, view) != (self._explanation, self._view):
            self._explanation, self._view, self._window.top = explanation, view, 0
        if explanation and self._lens:
            value = self.session.background.value
            self._blocks = value(_lens_blocks, self._lens, explanation, patience=0.1)
        (width, height), cursor, result = self.room, self.session.cursor, self.session.traced
        self._listed = []
        if result and width >= NARROWEST and not (self._practice or self._lens):
            shown = self._list_window.over(len(cursor.objects), height, cursor.position)
            self._listed = objects.object_list(cursor, result, shown, width // 5)

    def hints(self) -> list[Binding]:
        return [BACK, *super().hints()[1:2]] if self._lens else super().hints()

    def go_back(self) -> None:
        if not self._lens:
            super().go_back()
        self.session.look_through("")

    def paint(self) -> None:
        side = self.query_one("#objects", Panel)
        side.display = bool(self._listed)
        side.styles.width = self.room[0] - self._width
        side.show(Framed(self._listed, "Objects"))
        super().paint()

    @property
    def _width(self) -> int:
        """What the list of objects leaves."""
        return self.room[0] - max((each.cell_len + FRAME_WIDTH for each in self._listed), default=0)

    def content(self, width: int, height: int) -> Framed:
        explanation, result, width = self._explanation, self.session.traced, self._width
        if self._practice:
            return self._practice.content(width, height)
        if not (explanation and result):
            return self.waiting()
        if self._lens:
            lines = self._through_lens(explanation, width, height - 1)
        else:
            lines = self._step_lines(explanation, width, height - 1)
        footing = objects.progress_words(self.session.cursor, result)
        return Framed([self._steps(), *lines], explanation.title(width - 2), footing)

    def _steps(self) -> Text:
        current, names = self._lens or STEPS[self._view[0]], filter(None, [*STEPS, self._lens])
        parts = ((name.upper(), "bold") if name == current else (name, "dim") for name in names)
        return joined((" › ", "dim"), parts)

    def _step_lines(self, explanation: Explanation, width: int, height: int) -> list[Text]:
        step, case, foot = self._view[0], explanation.case, wrap(self._caption(explanation), width)
        room = min(height - len(foot) - 6, TALLEST_PICTURES)
        pictures = picture_lines(explanation, self.colours, width, room)
        formula = [DistanceTerms(explanation, self._chosen).formula(width)]
        (note,) = edge_notes(case, np.array([self._chosen]))
        if note:
            formula.append(line(f"* {note}", style="dim"))
        if height >= 16 and not pictures:
            formula.append(Text())
        top, foot = pictures or [Text()], formula + foot
        foot += [Text()] * (4 - len(foot))  # so that the steps' parts stay where they are
        room = max(height - len(top) - len(foot) - 1, 2)
        body = NeighbourLayout(explanation, step, self._chosen, width, room).body()
        lines, self._rows = self._window.lines(body.lines, room), body.rows
        if body.aside:
            aside = body.aside[0].cell_len
            lines = beside([lines, body.aside], [width - aside - 3, aside], "   ")
        lines = [*top, *lines, Text(), *foot]
        if step == DECISION and len(lines) < height:
            lines += [*[Text()] * (height - len(lines) - 1), line(FURTHER, style="dim")]
        return lines

    def _caption(self, explanation: Explanation) -> Text:
        step = STEPS[self._view[0]]
        if step == "decision":
            return line(explanation.sentence(), " ", (explanation.case.run.caveat or "", "dim"))
        if step == "nearest":
            return line(explanation.who_votes())
        if step == "votes":
            return line(explanation.how_they_count())
        text = f"Measure from {explanation.name} to every training object"
        if not explanation.lists_all:
            count, listed = int(explanation.working.sizes.sum()), len(explanation.in_file_order)
            text += f"; these are the nearest {listed} of {count:,}"
        press = "" if self.session.cursor.position else " Press space for the next step."
        return line(f"{text}.", (press, "bold"))

    def _through_lens(self, explanation: Explanation, width: int, height: int) -> list[Text]:
        blocks = self._blocks or [line("Working…")]
        foot = wrap(self._caption(explanation), width)
        room = max(height - len(foot) - 1, 2)
        return [*self._window.lines(as_lines(blocks, width), room), Text(), *foot]

    def action_step(self, by: int) -> None:
        self.session.look_through("")
        cursor = self.session.cursor.advanced(by)
        if cursor:
            self.session.move(cursor)
        elif by > 0:
            self.session.say("That was the last object. 4 shows the matrix.")

    def action_lens(self, lens: str) -> None:
        self.session.look_through(lens)

    def action_practise(self) -> None:
        def ended() -> None:
            self._practice = None

        if self.session.traced:
            self.session.look_through("")
            self._practice = Practice(self.session, ended)
            self.ask(self._practice.question())

    async def action_page(self, by: int) -> None:
        self._window.top += by * self._window.room

    async def action_wheel(self, lines: int) -> None:
        self._window.top += lines

    async def action_choose(self, by: int) -> None:
        await self.catch_up()
        self._chosen = after([*self._rows] or [0], self._chosen, by)
        self._window.over(sys.maxsize, self._window.room, self._rows.get(self._chosen))

    async def action_terms(self) -> None:
        await self.catch_up()
        explanation, at = self._explanation, self._chosen
        if explanation:
            whom = f"{explanation.name_of(at)}, training line {explanation.case.line_of(at)}"
            title = f"{explanation.case.metric.title} distance to {whom}"
            await self.app.push_screen(Reader(title, DistanceTerms(explanation, at).blocks()))
