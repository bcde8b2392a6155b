"""The Trace pane: one test object at a time, in four steps."""

from dataclasses import replace

import numpy as np
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.controls import after
from tui_knn.app.cursor import DECISION, STEPS
from tui_knn.app.panes.object_pane import (
    LEAVE,
    NEXT_ERROR,
    OBJECT_KEYS,
    PLAY,
    WHAT_IF,
    WHILE_PLAYING,
    ObjectPane,
)
from tui_knn.app.panes.pane import arrows
from tui_knn.app.panes.trace_body import Body, Layout
from tui_knn.app.panes.trace_side import ObjectList, tally
from tui_knn.app.widgets.canvas import Changed, Scroll, clickable, framed, key
from tui_knn.app.widgets.dialogs import Page, Reader
from tui_knn.study.reasons import Reasons, reasons_for
from tui_knn.views.bayes import bayes_blocks
from tui_knn.views.document import Block, as_lines
from tui_knn.views.explanation import Explanation
from tui_knn.views.reasons import decision_blocks
from tui_knn.views.terms import Terms, edge_notes
from tui_knn.views.text import beside, joined, line, wrap
lazy from tui_knn.app.panes.trace_comparison import comparison
lazy from tui_knn.app.practice import start_practice

TALL = 24
WHY = key("y", "lens('why')", "Why this decision: margin, pulls, other metrics", hint="why")
BAYES = key("b", "lens('Bayes')", "Read the majority vote as Bayes' rule", hint="Bayes")
PRACTISE = key("x", "practise", "Practise: work out the next steps yourself", hint="practise")
CHOOSE = key("tab", "choose(1)", "Mark the next neighbour", hint="neighbour")


class TracePane(ObjectPane):
    BINDINGS = [
        key("space", "step(1)", "Next step, carrying on into the next object", hint="step"),
        key("backspace", "step(-1)", "Previous step"),
        *arrows("Change object; PgUp and PgDn scroll", "object"),
        NEXT_ERROR,
        key("enter", "terms", "Open the marked distance into its terms", hint="terms"),
        CHOOSE,
        key("shift+tab", "choose(-1)"),
        WHY,
        BAYES,
        PRACTISE,
        *OBJECT_KEYS,
    ]
    TERMS = {
        "x1, y1": "Test objects are x1, x2, …; training objects are y1, y2, ….",
        "concept": "A class, seen as the set of its training objects.",
        "not covered": "The best score is shared, so no class is given. It is marked –.",
        "▸": "This neighbour votes.",
        "*": "A special rule applied, such as a missing value or 0/0. Enter shows where.",
        "≈": "The printed parts are rounded, so they do not quite give the result, which is right.",
        "#12": "An object whose name in the file is a number.",
        "×3": "Three identical training objects, listed once.",
    }

    def reset(self) -> None:
        self._objects = ObjectList(self.session)
        self._scroll = Scroll()
        self._lens = ""
        self._explanation: Explanation | None = None
        self._reasons: Reasons | None = None
        self._view: tuple[int, str] = 0, ""  # the step and the lens
        self._chosen = 0

    def update(self, width: int, height: int) -> None:
        explanation, plan = self.session.explanation(), self.session.plan
        view = DECISION if self._lens else self.session.cursor.step, self._lens
        if explanation is not self._explanation:
            self._chosen = 0
        if (explanation, view) != (self._explanation, self._view):
            self._explanation, self._view, self._scroll.top = explanation, view, 0
        if explanation and plan and self._lens == "why":
            value, run = self.session.background.value, explanation.case.run
            runs = plan.runs if run in plan.runs else (run,)
            self._reasons = value(reasons_for, explanation.case, runs, patience=0.1)

    def hints(self) -> list[Binding]:
        cursor, hints = self.session.cursor, [each for each in super().hints() if each is not BAYES]
        if self.session.playing:
            return WHILE_PLAYING
        if self._lens:
            return [replace(WHY if self._lens == "why" else BAYES, description="back"), *hints[1:3]]
        return (
            [*hints[:2], LEAVE, *hints[3:]]
            if cursor.selection or cursor.what_if or cursor.aside
            else hints
        )

    def content(self, width: int, height: int) -> list[Text]:
        if self.session.practice:
            return self.session.practice.draw(width, height)
        explanation = self._explanation
        if explanation is None:
            return self.waiting(width, height)
        side, room = self._side(width, height)
        inside = self._inside(explanation, room - 4, height - 2)
        main = framed(inside, room, height, explanation.title(room - 6), tally(self.session))
        return beside([side, main], [width - room, room]) if side else main

    def _side(self, width: int, height: int) -> tuple[list[Text], int]:
        """The list of objects, and the width that it leaves."""
        side = self._objects.draw(width, height, with_matrix=self.session.playing or height > 32)
        return side, width - side[0].cell_len if side else width

    def _arranged(
        self, explanation: Explanation, width: int, height: int
    ) -> tuple[Body, int, list[Text]]:
        """The neighbours, the lines that there are for them, and what stands below."""
        caption = wrap(self._caption(explanation, self._view[0]), width)
        foot = [*self._formula(explanation, width), *([Text()] if height > 16 else []), *caption]
        foot += [Text()] * (4 - len(foot))  # so that the steps' parts stay where they are
        room = max(height - len(foot) - 3, 2)
        return Layout(explanation, self._view[0], self._chosen, width, room).body(), room, foot

    def _inside(self, explanation: Explanation, width: int, height: int) -> list[Text]:
        step = self._view[0]
        if self._lens:
            foot = wrap(self._caption(explanation, step), width)
            room = max(height - len(foot) - 2, 2)
            lines = self._scroll.lines(as_lines(self._lens_blocks(explanation), width), room)
        else:
            body, room, foot = self._arranged(explanation, width, height)
            lines = [Text(), *self._neighbours(body, width, room)]
        top = [self._steps(step), *lines]
        gap = min(max(height - len(top) - len(foot), 0), 1)
        lines = [*top, *[Text()] * gap, *foot]
        if not self._lens and height > TALL:  # a tall terminal needs no key for the terms
            lines += comparison(explanation, self._chosen, width, height - len(lines) - 2)
        if step == DECISION and not self._lens and len(lines) < height:
            lines += [*[Text()] * (height - len(lines) - 1), self._further(explanation, width)]
        return lines

    def _further(self, explanation: Explanation, width: int) -> Text:
        keys = [
            WHY,
            *([BAYES] if explanation.vote.rule.counts_heads else []),
            WHAT_IF,
            PLAY,
            PRACTISE,
            CHOOSE,
        ]
        offers = [clickable(f"{each.key} {each.description}", each.action) for each in keys]
        while (text := joined(" · ", offers)).cell_len > width:
            offers.pop()
        return line(text, style="dim")

    def _neighbours(self, body: Body, width: int, room: int) -> list[Text]:
        lines = self._scroll.lines(body.lines, room)
        if not body.aside:
            return lines
        aside = body.aside[0].cell_len
        return beside(
            [lines, body.aside], [min(width - aside - 3, body.lines[0].cell_len), aside], "   "
        )

    def _steps(self, step: int) -> Text:
        names = [
            clickable(
                (name.upper(), "bold") if at == step and not self._lens else (name, "dim"),
                f"show_step({at})",
            )
            for at, name in enumerate(STEPS)
        ]
        return joined(
            (" › ", "dim"), [*names, (self._lens.upper(), "bold")] if self._lens else names
        )

    def _formula(self, explanation: Explanation, width: int) -> list[Text]:
        (note,) = edge_notes(explanation.case, np.array([self._chosen]))
        formula = clickable(Terms(explanation, self._chosen).formula(width), "terms")
        return [formula, line(f"* {note}", style="dim")] if note else [formula]

    def _caption(self, explanation: Explanation, step: int) -> Text:
        if step == DECISION:
            note = explanation.case.run.caveat
            return line(explanation.sentence(), (f" {note}" if note else "", "dim"))
        if step:
            return line(explanation.who_votes() if step == 1 else explanation.how_they_count())
        count, listed = int(explanation.working.sizes.sum()), len(explanation.in_file_order)
        some = "" if explanation.lists_all else f"; these are the nearest {listed} of {count:,}"
        press = "" if self.session.cursor.position else " Press space for the next step."
        return line(
            f"Measure from {explanation.name} to every training object{some}.", (press, "bold")
        )

    def _lens_blocks(self, explanation: Explanation) -> list[Block]:
        if self._lens == "Bayes":
            reading = explanation.case.bayes()
            unavailable = line("The Bayes reading is of the majority rule. Press r to change rule.")
            return list(bayes_blocks(explanation, reading)) if reading else [unavailable]
        return (
            list(decision_blocks(explanation, self._reasons))
            if self._reasons
            else [line("Working…")]
        )

    def action_step(self, by: int) -> None:
        self._lens = ""
        if not self.session.cursor.advance(by):
            self.session.say(
                "That was the last object. 4 shows the matrix." if by > 0 else "This is the start."
            )

    async def action_practise(self) -> None:
        self._lens = ""
        if self.session.playing:
            await self.run_action(PLAY.action)
        start_practice(self.session)

    def action_show_step(self, step: int) -> None:
        self._lens, self.session.cursor.step = "", step

    def action_lens(self, lens: str) -> None:
        self._lens = "" if lens == self._lens else lens

    def action_page(self, by: int) -> None:
        self._scroll.top += by * self._scroll.room

    def wheel(self, lines: int) -> None:
        self._scroll.top += lines
        self.post_message(Changed())

    def action_choose(self, by: int) -> None:
        width, height = self.room
        self.update(width, height)  # keys may have outrun the screen
        if self._explanation:
            body, room, _ = self._arranged(
                self._explanation, self._side(width, height)[1] - 4, height - 2
            )
            self._chosen = after(list(body.rows) or [0], self._chosen, by)
            self._scroll.lines(body.lines, room, body.rows.get(self._chosen))

    async def action_neighbour(self, at: int) -> None:
        if at == self._chosen:
            await self.action_terms()
        self._chosen = at

    async def action_terms(self) -> None:
        self.update(*self.room)
        if (explanation := self._explanation) is None:
            return

        def page(by: int) -> Page:
            if by:
                self.action_choose(by)
            case, at = explanation.case, self._chosen
            title = (
                f"{case.metric.title} distance to {explanation.name_of(at)}, training line "
                f"{case.line_of(at)}"
            )
            return title, Terms(explanation, at).blocks()

        await self.app.push_screen(Reader(page(0), page))
