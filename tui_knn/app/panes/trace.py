"""The Trace pane: one test object at a time, in four steps."""

from dataclasses import replace

import numpy as np
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.controls import after
from tui_knn.app.panes.following import (
    FOLLOWING,
    LEAVE,
    NEXT_ERROR,
    PLAY,
    WHAT_IF,
    WHILE_PLAYING,
    Following,
)
from tui_knn.app.panes.pane import arrows
from tui_knn.app.panes.trace_body import Layout
from tui_knn.app.panes.trace_side import ObjectList, tally
from tui_knn.app.place import DECISION, STEPS
from tui_knn.app.widgets.canvas import Scroll, clickable, framed, key
from tui_knn.app.widgets.dialogs import Page, Reader
from tui_knn.study.plan import caveat
from tui_knn.study.reasons import reasons_for
from tui_knn.views.bayes import bayes_blocks
from tui_knn.views.document import Block, as_lines
from tui_knn.views.reasons import decision_blocks
from tui_knn.views.story import Story
from tui_knn.views.terms import Terms, edge_notes
from tui_knn.views.text import beside, clip, joined, line, wrap

WHY = key("y", "lens('why')", "Why this decision: margin, pulls, other metrics", hint="why")
BAYES = key("b", "lens('Bayes')", "Read the majority vote as Bayes' rule", hint="Bayes")

CHOOSE = key("tab", "choose(1)", "Mark the next neighbour", hint="neighbour")


class TracePane(Following):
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
        *FOLLOWING,
    ]
    TERMS = {
        "x1, y1": "Test objects are x1, x2, …; training objects are y1, y2, ….",
        "concept": "A class, seen as the set of its training objects.",
        "not covered": "The best score is shared, so no class is given. It is marked –.",
        "▸": "This neighbour votes.",
        "*": "A special rule applied, such as a missing value or 0/0. Enter shows where.",
        "×3": "Three identical training objects, listed once.",
    }

    def reset(self) -> None:
        self._objects = ObjectList(self.session)
        self._scroll = Scroll()
        self._lens = ""
        self._seen: tuple[Story | None, int, str] = None, 0, ""
        self._chosen, self._shown, self._follow = 0, [0], False

    def hints(self) -> list[Binding]:
        place, hints = self.session.place, [each for each in super().hints() if each is not BAYES]
        if self.lab.player.playing:
            return WHILE_PLAYING
        if self._lens:
            return [replace(WHY if self._lens == "why" else BAYES, description="back"), *hints[1:3]]
        return [*hints[:2], LEAVE, *hints[3:]] if place.selection or place.what_if else hints

    def content(self, width: int, height: int) -> list[Text]:
        story = self.session.story()
        if story is None:
            return self.waiting(width, height)
        side = self._objects.draw(width, height, with_matrix=self.lab.player.playing or height > 32)
        room = width - side[0].cell_len if side else width
        inside = self._inside(story, room - 4, height - 2)
        main = framed(inside, room, height, story.title(room - 6), tally(self.session))
        return beside([side, main], [width - room, room]) if side else main

    def _inside(self, story: Story, width: int, height: int) -> list[Text]:
        step = DECISION if self._lens else self.session.place.step
        if self._seen != (story, step, self._lens):
            self._chosen *= self._seen[0] is story
            self._seen, self._scroll.top = (story, step, self._lens), 0
        foot = wrap(self._caption(story, step), width)
        if self._lens:
            room = max(height - len(foot) - 2, 2)
            lines = self._scroll.lines(as_lines(self._lens_blocks(story), width), room)
        else:
            foot = [*self._formula(story, width), *[Text()] * (height > 16), *foot]
            foot += [Text()] * (4 - len(foot))  # so that the steps' parts stay in their places
            room = max(height - len(foot) - 3, 2)
            lines = [Text(), *self._neighbours(story, step, width, room)]
        top = [self._steps(step), *lines]
        gap = min(max(height - len(top) - len(foot), 0), 1)
        lines = [*top, *[Text()] * gap, *foot]
        if not self._lens and height - len(lines) > min(len(story.case.values), 16) + 8:
            terms = as_lines(Terms(story, self._chosen).blocks(), width)[2:]
            lines += terms[: height - len(lines) - 2]  # a tall terminal needs no key for these
        if step == DECISION and not self._lens and len(lines) < height:
            lines += [*[Text()] * (height - len(lines) - 1), self._further(story)]
        return lines

    def _further(self, story: Story) -> Text:
        keys = [WHY, *[BAYES] * (story.vote.rule.name == "majority"), WHAT_IF, PLAY, CHOOSE]
        offers = (clickable(f"{each.key} {each.description}", each.action) for each in keys)
        return line(joined(" · ", offers), style="dim")

    def _neighbours(self, story: Story, step: int, width: int, room: int) -> list[Text]:
        body = Layout(story, step, self._chosen, width, room).body()
        self._shown = list(body.rows)
        keep = body.rows.get(self._chosen) if self._follow else None
        lines, self._follow = self._scroll.lines(body.lines, room, keep), False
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
        return joined((" › ", "dim"), [*names, *[(self._lens.upper(), "bold")] * bool(self._lens)])

    def _formula(self, story: Story, width: int) -> list[Text]:
        (note,) = edge_notes(story.case, np.array([self._chosen]))
        formula = clickable(Terms(story, self._chosen).formula(width), "terms")
        return [formula, *[line(f"* {note}", style="dim")] * bool(note)]

    def _caption(self, story: Story, step: int) -> Text:
        if step == DECISION:
            note = caveat(story.case.metric, story.case.plan.dataset)
            return line(story.sentence(), (f" {note}" if note else "", "dim"))
        if step:
            return story.who_votes() if step == 1 else story.how_they_count()
        count, listed = int(story.case.sizes.sum()), len(story.in_file_order)
        some = "" if story.lists_all else f"; these are the nearest {listed} of {count:,}"
        press = " Press space for the next step." * (self.session.place.position == 0)
        return line(f"Measure from {story.name} to every training object{some}.", (press, "bold"))

    def _lens_blocks(self, story: Story) -> list[Block]:
        if self._lens == "Bayes":
            reading = story.case.bayes()
            unavailable = line("The Bayes reading is of the majority rule. Press r to change rule.")
            return list(bayes_blocks(story, reading)) if reading else [unavailable]
        study = self.session.study
        assert study
        reasons = self.session.background.value(
            "why", story, lambda p: reasons_for(study, story.case, p), 0.1
        )
        return list(decision_blocks(story, reasons)) if reasons else [line("Working…")]

    def action_step(self, by: int) -> None:
        self._lens = ""
        if not self.session.place.advance(by):
            self.session.say(
                "That was the last object. 4 shows the matrix." if by > 0 else "This is the start."
            )

    def action_show_step(self, step: int) -> None:
        self._lens, self.session.place.step = "", step

    def action_lens(self, lens: str) -> None:
        self._lens = "" if lens == self._lens else lens

    def action_page(self, by: int) -> None:
        self._scroll.top += by * self._scroll.room

    def wheel(self, lines: int) -> None:
        self._scroll.top += lines
        self.lab.changed()

    def action_choose(self, by: int) -> None:
        self.redraw()  # the list must be the current object's, even if keys outran the screen
        self._chosen, self._follow = after(self._shown, self._chosen, by), True

    async def action_neighbour(self, at: int) -> None:
        if at == self._chosen:
            await self.action_terms()
        self._chosen = at

    async def action_terms(self) -> None:
        self.redraw()
        if (story := self.session.story()) is None:
            return

        def page(by: int) -> Page:
            if by:
                self.action_choose(by)
            case, at = story.case, self._chosen
            title = (
                f"{case.metric.title} distance to {clip(case.name_of(at))}, training line "
                f"{case.line_of(at)}"
            )
            return title, Terms(story, at).blocks()

        await self.app.push_screen(Reader(page(0), page))
