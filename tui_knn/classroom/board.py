"""What practice shows: all that a question needs, and nothing that comes after it."""

from rich.text import Text

from tui_knn.classroom.quiz import Ask, Quiz
from tui_knn.views.table import Listing, Table
from tui_knn.views.terms import Terms
from tui_knn.views.text import Part, beside, class_tag, line, wrap

COLUMN_GAP = "    "


def board(quiz: Quiz, ask: Ask, mark: Text, width: int, height: int) -> list[Text]:
    """The facts, in as many columns as it takes; then the last answer's mark, and the question."""
    foot = [Text(), *wrap(mark, width), Text(), *wrap(line(ask.question, style="bold"), width)]
    room, facts = max(height - len(foot), 1), FACTS[ask.step](quiz)
    columns = [facts[at : at + room] for at in range(0, len(facts), room)]
    lines = beside(columns, [max(each.cell_len for each in facts)] * len(columns), COLUMN_GAP)
    return [*lines, *[Text()] * (room - len(lines)), *foot]


def _values(quiz: Quiz) -> list[Text]:
    blocks = Terms(quiz.explanation, quiz.measured).blocks()
    table = next(block for block in blocks if isinstance(block, Table))
    return Listing(table.header[:3], (row[:3] for row in table.rows), "<>").lines()


def _distances(quiz: Quiz, *, voters: bool = False) -> list[Text]:
    explanation, working = quiz.explanation, quiz.explanation.working

    def cells(at: int) -> list[Part]:
        return [
            "▸" if voters and working.votes[at] else "",
            explanation.neighbour(at, 12),
            class_tag(explanation.classes, working.labels[at], 9),
            explanation.root(at) if len(quiz.listed) <= 12 else "",
            explanation.distance(at),
        ]

    return Listing([""] * 5, map(cells, quiz.listed.tolist()), "<<<<>").lines()[1:]


def _scores(quiz: Quiz) -> list[Text]:
    explanation = quiz.explanation

    def cells(label: int) -> list[Part]:
        return [class_tag(explanation.classes, label), explanation.total(label)]

    return Listing(["", ""], map(cells, sorted(explanation.working.standing)), "<").lines()[1:]


FACTS = (_values, _distances, lambda quiz: _distances(quiz, voters=True), _scores)  # by step
