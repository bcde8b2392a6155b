"""Practice: the trace's steps as questions, with a tally."""

from collections.abc import Callable

from tui_knn.app.cursor import DECISION
from tui_knn.app.session import Session
from tui_knn.app.widgets import Framed, Question
from tui_knn.classroom.practice import Quiz, closing_asks, practice_view, unfit_for_practice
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
        self._quiz = Quiz(Explanation(examine(self._run, self._session.cursor.number)))
        self._asks = [ask for ask in self._quiz.asks if ask.step >= step]

    def question(self) -> Question:
        return Question(self._asks[0].label, self._answer, hint=HINT, closed=self._end)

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
        self._ended()

    def content(self, width: int, height: int) -> Framed:
        explanation = self._quiz.explanation
        values = explanation.values(explanation.case.values, width - 36)
        subject = "the matrix" if self._is_closing else f"{explanation.name} = {values}"
        lines = practice_view(self._asks[0], self._mark, width, height)
        return Framed(lines, f"Practice: {subject}", self._tally)
