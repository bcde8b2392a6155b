"""The Trace pane: one test object at a time, in four steps, to read or to practise."""

import sys
from dataclasses import dataclass
from itertools import batched, islice

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from tui_knn.app.cursor import DECISION, STEPS
from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import FRAME_WIDTH, after, objects
from tui_knn.app.panes.objects import BACK, GO_TO, NEXT_ERROR, WHAT_IF, ObjectPane
from tui_knn.app.session import Session, explain
from tui_knn.app.widgets import Framed, Panel, Question, Reader, Window
from tui_knn.errors import InputError
from tui_knn.study.case import reasons_for
from tui_knn.views.document import Block, Listing, as_lines
from tui_knn.views.explanation import MOST_LISTED, DistanceTerms, Explanation, edge_notes
from tui_knn.views.pictures import picture_lines
from tui_knn.views.text import Part, bar, beside, class_tag, colour, joined, line, marker, wrap
from tui_knn.views.trace import bayes_blocks, decision_blocks
lazy from tui_knn.classroom.practice import Quiz, closing_asks, practice_view, unfit_for_practice

TALLEST_PICTURES = 16
NARROWEST = 66  # below this the trace needs all the width
FURTHER = "y why · b Bayes · w what if · x practise · tab neighbour"
VOTES = STEPS.index("votes")
CARD_WIDTH, CARD_GAP = 27, 3
SHORTEST_BAR, LONGEST_BAR = 3, 40
PRACTICE_HINT = "enter answer, or show it  esc stop"

# The lines that scroll, the line of each neighbour shown, and lines that stay on the right.
type Body = tuple[list[Text], dict[int, int], list[Text]]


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
        if self._practice and self._practice.is_over:
            self._practice = None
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
            lines = as_lines(self._blocks or [line("Working…")], width)
            foot = wrap(self._caption(explanation), width)
            lines = [*self._window.lines(lines, max(height - len(foot) - 2, 2)), Text(), *foot]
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
        layout = NeighbourLayout(explanation, step, self._chosen, width, room)
        lines, self._rows, aside = layout.body()
        lines = self._window.lines(lines, room)
        if aside:
            taken = aside[0].cell_len
            lines = beside([lines, aside], [width - taken - 3, taken], "   ")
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

    def action_step(self, by: int) -> None:
        self.session.look_through("")
        cursor = self.session.cursor.advanced(by)
        if cursor:
            self.session.move(cursor)
        elif by > 0:
            self.session.say("That was the last object. 4 shows the matrix.")

    def action_practise(self) -> None:
        if self.session.traced:
            self.session.look_through("")
            self._practice = Practice(self.session)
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


@dataclass
class NeighbourLayout:
    explanation: Explanation
    step: int
    chosen: int  # the marked neighbour
    width: int
    height: int

    def body(self) -> Body:
        """A card for each class if each has its own voters and all fit, and else one list."""
        explanation, width = self.explanation, self.width
        labels, shown = explanation.contenders_first, explanation.nearest
        if self.step == 0:
            shown = explanation.in_file_order
        elif explanation.rule.per_class:
            across = min(max(1, (width + CARD_GAP) // (CARD_WIDTH + CARD_GAP)), len(labels))
            room = (self.height + 1) // -(-len(labels) // across) - 3
            if room >= explanation.k:
                return self._cards(sorted(labels), across, min(room, len(shown)))
            shown = explanation.voting[:MOST_LISTED]
        aside = self._scores() if self.step >= VOTES else []
        width -= max((each.cell_len + CARD_GAP for each in aside), default=0)
        lines = self._entries(shown.tolist(), width, classes=True)
        return lines, {at: row for row, at in enumerate(shown.tolist())}, aside

    def _cards(self, labels: list[int], across: int, room: int) -> Body:
        explanation, lines, rows = self.explanation, list[Text](), dict[int, int]()
        width = min((self.width + CARD_GAP) // across - CARD_GAP, 60)
        members = {at: np.flatnonzero(explanation.working.labels == at)[:room] for at in labels}
        entries = iter(self._entries(np.concatenate([*members.values()]).tolist(), width))
        for band in batched(labels, across, strict=False):
            cards, tallest = [], max(len(members[label]) for label in band)
            for label in band:
                shown = members[label].tolist()
                rows.update((at, len(lines) + row) for row, at in enumerate(shown, 1))
                name = class_tag(explanation.classes, label, width - 12)
                card = [line(t"{name:bold}  {self._remark(label)}"), *islice(entries, len(shown))]
                if self.step >= VOTES:
                    card += [Text()] * (tallest - len(shown))
                    card.append(line("  ", self._total(label, explanation.total(label))))
                cards.append(card)
            lines += [*beside(cards, [width] * across, " " * CARD_GAP), Text()]
        return lines[:-1], rows, []

    def _scores(self) -> list[Text]:
        """Each class's score, the true class's even if it has no vote."""
        explanation, truth = self.explanation, self.explanation.case.truth
        labels = explanation.contenders_first[: self.height - 1]
        scores = {at: explanation.total(at) for at in labels}
        if max(map(len, scores.values())) > self.width // 6:
            scores = {at: explanation.score(at) for at in labels}
        if truth >= 0:
            scores.setdefault(truth, "no vote")
        rows = (
            [class_tag(explanation.classes, at, 9), self._remark(at), self._total(at, score)]
            for at, score in scores.items()
        )
        return Listing([""] * 3, rows, "<<>").lines()[1:]

    def _entries(self, shown: list[int], width: int, *, classes: bool = False) -> list[Text]:
        """A line for each neighbour, with its values if there is room."""
        explanation, working = self.explanation, self.explanation.working
        stars = ["*" if note else "" for note in edge_notes(explanation.case, np.array(shown))]

        def cells(at: int, star: str) -> list[Part]:
            label, mark = working.labels[at], "▸ " if self.step and working.votes[at] else "  "
            name = explanation.neighbour(at, 12), "reverse" if at == self.chosen else ""
            distance = explanation.distance(at) + star.ljust(max(map(len, stars)))
            tag = class_tag(explanation.classes, label, 11) if classes else ""
            return [line(mark, name), tag, "", explanation.root(at), distance]

        rows = [*map(cells, shown, stars, strict=True)]
        spare = width - Listing([""] * 5, rows, "<").width
        for row, at in zip(rows, shown, strict=True):
            if classes and self.step < VOTES and spare >= 24:
                row[2] = explanation.values(explanation.case.values_of(at), spare - 12), "dim"
            elif spare < 0:  # the distance must show, so the root and the class's name go
                label = working.labels[at]
                row[1], row[3] = (marker(label), colour(label)) if classes else "", ""
        table = Listing([""] * 5, rows, "<<<<>")
        sizes, room = working.distances.middle[shown], min(width - table.width - 1, LONGEST_BAR)
        longest = sizes[np.isfinite(sizes)].max(initial=0) or 1

        def with_bar(text: Text, at: int, size: float) -> Text:
            is_faint = bool(self.step and not working.votes[at])
            stroke = f" {bar(size / longest, room, faint=is_faint)}" if room >= SHORTEST_BAR else ""
            if is_faint:
                return line(text, stroke, style="dim")
            return line(text, (stroke, colour(working.labels[at])))

        return [*map(with_bar, table.lines()[1:], shown, sizes, strict=True)]

    def _remark(self, label: int) -> Text:
        working = self.explanation.working
        words = ["true"] if label == self.explanation.case.truth else []
        if self.step == DECISION and working.best[label]:
            words.append("wins" if label == working.decision else "tied")
        return line(", ".join(words), style="dim")

    def _total(self, label: int, text: str) -> Part:
        is_best = self.step == DECISION and self.explanation.working.best[label]
        return text, "bold" if is_best else ""


class Practice:
    """The trace's steps as questions, with a tally."""

    def __init__(self, session: Session) -> None:
        assert session.traced
        self._session, self._run, self.is_over = session, session.traced.run, False
        if cause := unfit_for_practice(self._run):
            raise InputError(cause)
        self._right = self._asked = 0
        self._is_closing = False  # with the matrix, after the last object
        cursor = session.cursor.at(session.cursor.position)
        if cursor.step == DECISION:  # that one has been given away
            cursor = cursor.advanced(1) or cursor.at(0).on_step(0)
        session.move(cursor)
        self._begin(cursor.step + 1 if cursor.step else 0)
        self._mark = line(self._quiz.why_no_distance or "", style="dim")

    @property
    def _tally(self) -> str:
        return f"{self._right} of {self._asked} right"

    def _begin(self, step: int) -> None:
        self._quiz = Quiz(explain(self._run, self._session.cursor.number))
        self._asks = [ask for ask in self._quiz.asks if ask.step >= step]

    def question(self) -> Question:
        return Question(self._asks[0].label, self._answer, hint=PRACTICE_HINT, closed=self._end)

    def _answer(self, text: str) -> Question | None:
        ask, session = self._asks[0], self._session
        is_right, self._mark = ask.mark(text)
        self._right, self._asked = self._right + is_right, self._asked + 1
        session.move(session.cursor.on_step(ask.step))
        del self._asks[0]
        following = session.cursor.advanced(1)
        if following and not self._asks:
            session.move(following)
            self._begin(0)
        elif not (self._asks or self._is_closing):
            self._asks, self._is_closing = closing_asks(self._run), True
        return self.question() if self._asks else None

    def _end(self) -> None:
        last = "" if self._asks else f"{self._mark.plain} "
        if self._asked:
            self._session.say(f"{last}Practice: {self._tally}.")
        self.is_over = True

    def content(self, width: int, height: int) -> Framed:
        explanation = self._quiz.explanation
        values = explanation.values(explanation.case.values, width - 36)
        subject = "the matrix" if self._is_closing else f"{explanation.name} = {values}"
        lines = practice_view(self._asks[0], self._mark, width, height)
        return Framed(lines, f"Practice: {subject}", self._tally)
