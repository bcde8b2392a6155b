"""Practice: the trace's steps as questions, with a tally."""

from rich.text import Text

from tui_knn.app.cursor import DECISION
from tui_knn.app.questions import Question
from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import framed
from tui_knn.classroom.board import board
from tui_knn.classroom.program import RIGHT
from tui_knn.classroom.quiz import Quiz, unfit_for_practice
from tui_knn.classroom.slips import slip_sentence
from tui_knn.study.case import examine
from tui_knn.views.explanation import Explanation
from tui_knn.views.text import line

HINT = "enter answer, or show it  esc stop"


def start_practice(session: Session) -> None:
    if not session.result:
        return
    if cause := unfit_for_practice(session.result.run):
        session.say(cause)
    else:
        session.practice = practice = Practice(session)
        session.asking = practice.question()


class Practice:
    def __init__(self, session: Session) -> None:
        assert session.result
        self._session, self._run = session, session.result.run
        self._right = self._asked = 0
        cursor = session.cursor
        cursor.what_if = None
        if cursor.step == DECISION:  # that one has been given away
            cursor.move_to((cursor.position + 1) % len(cursor.objects))
            cursor.step = 0
        self._begin(cursor.step + 1 if cursor.step else 0)
        self._mark = line(self._quiz.why_no_distance or "", style="dim")

    @property
    def tally(self) -> str:
        return f"{self._right} of {self._asked} right"

    def _begin(self, step: int) -> None:
        self._quiz = Quiz(Explanation(examine(self._run, self._session.cursor.number)))
        self._asks = [ask for ask in self._quiz.asks if ask.step >= step]

    def question(self) -> Question | None:
        if not self._asks:
            return None
        return Question(self._asks[0].label, self._answer, hint=HINT, then=self.question)

    def _answer(self, text: str) -> None:
        ask, cursor = self._asks[0], self._session.cursor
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
        cursor.step = ask.step
        del self._asks[0]
        if not self._asks and cursor.advance(1):
            self._begin(0)

    def end(self) -> None:
        last = "" if self._asks else f"{self._mark.plain} "
        self._session.practice = None
        self._session.say(f"{last}Practice: {self.tally}." if self._asked else "")

    def draw(self, width: int, height: int) -> list[Text]:
        explanation, inner = self._quiz.explanation, width - 4
        values = explanation.values(explanation.case.values, inner - 36)
        lines = [
            each
            for ask in self._asks[:1]
            for each in board(self._quiz, ask, self._mark, inner, height - 2)
        ]
        return framed(lines, width, height, f"Practice: {explanation.name} = {values}", self.tally)
