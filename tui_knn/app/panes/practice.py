"""Practice: the trace's steps as questions, with a tally."""

from collections.abc import Callable

from tui_knn.app.cursor import DECISION
from tui_knn.app.session import Session
from tui_knn.app.widgets import Framed, Question
from tui_knn.classroom.board import board
from tui_knn.classroom.program import RIGHT
from tui_knn.classroom.quiz import Quiz, unfit_for_practice
from tui_knn.classroom.slips import slip_sentence
from tui_knn.errors import InputError
from tui_knn.study.case import examine
from tui_knn.views.explanation import Explanation
from tui_knn.views.text import line

HINT = "enter answer, or show it  esc stop"


class Practice:
    def __init__(self, session: Session, ended: Callable[[], None]) -> None:
        assert session.traced
        self._session, self._run, self._ended = session, session.traced.run, ended
        if cause := unfit_for_practice(self._run):
            raise InputError(cause)
        self._right = self._asked = 0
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
        self._quiz = Quiz(Explanation(examine(self._run, self._session.cursor.number)))
        self._asks = [ask for ask in self._quiz.asks if ask.step >= step]

    def question(self) -> Question:
        return Question(self._asks[0].label, self._answer, hint=HINT, closed=self._end)

    def _answer(self, text: str) -> Question | None:
        ask, session = self._asks[0], self._session
        fits = ask.read(text) if text.strip() else None
        self._asked += 1
        if fits is None:
            self._mark = line(ask.solution)
        elif fits(RIGHT):
            self._right += 1
            self._mark = line(("✓ Right. ", "bold green"), ask.solution)
        else:
            self._mark = line(("✗ No. ", "bold red"), ask.solution)
            if slips := self._quiz.slips(fits):
                metric = self._quiz.explanation.case.metric.title
                cause = slip_sentence(metric, slips, "Yours is the answer")
                self._mark = line(self._mark, " ", (cause, "bold"))
        session.move(session.cursor.on_step(ask.step))
        del self._asks[0]
        following = session.cursor.advanced(1)
        if following and not self._asks:
            session.move(following)
            self._begin(0)
        return self.question() if self._asks else None

    def _end(self) -> None:
        last = "" if self._asks else f"{self._mark.plain} "
        if self._asked:
            self._session.say(f"{last}Practice: {self._tally}.")
        self._ended()

    def content(self, width: int, height: int) -> Framed:
        explanation = self._quiz.explanation
        values = explanation.values(explanation.case.values, width - 36)
        lines = board(self._quiz, self._asks[0], self._mark, width, height)
        return Framed(lines, f"Practice: {explanation.name} = {values}", self._tally)
