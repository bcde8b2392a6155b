"""Beside the trace: the list of objects, and the tally and matrix so far."""

from rich.cells import cell_len
from rich.text import Text

from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import Scroll, clickable, framed
from tui_knn.knn.scores import Scores, score, total
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.phrases import object_name
from tui_knn.views.explanation import outcome
from tui_knn.views.table import Listing
from tui_knn.views.tables import count_cell
from tui_knn.views.text import NOTHING, class_name, clip, colour, fit, joined, line, marker

NARROWEST = 70  # below this the trace needs all the width
WIDE = 120
WIDTHS = 15, 34  # of an entry at most, on a narrow and a wide terminal
MATRIX_CLASSES = 6


def scores_so_far(session: Session) -> Scores:
    assert session.plan and session.result
    decided, classes = session.cursor.decided, len(session.plan.dataset.classes)
    return score(session.plan.experiment.truth[decided], session.result.decisions[decided], classes)


def tally(session: Session) -> Text:
    assert session.plan and session.result
    cursor, experiment = session.cursor, session.plan.experiment
    if cursor.what_if:
        return line("a what-if: the data is unchanged")
    if cursor.aside:
        return line("a suspect, among the other training objects")
    if cursor.selection:
        return line(f"{cursor.position + 1} of {len(cursor.objects):,}: {cursor.selection}")
    if not experiment.scored:
        return line(f"{cursor.position + 1} of {len(cursor.objects):,}")
    so_far = total(experiment.truth[cursor.decided], session.result.decisions[cursor.decided])
    wrong, tied = so_far.covered - so_far.correct, so_far.objects - so_far.covered
    return line(f"so far: {so_far.correct:,} correct, {wrong:,} wrong, {tied:,} not covered")


class ObjectList:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._scroll = Scroll()

    def draw(self, width: int, height: int, *, with_matrix: bool) -> list[Text]:
        """A framed column, or nothing where there is no room for one."""
        plan, result, cursor = self._session.plan, self._session.result, self._session.cursor
        if width < NARROWEST or not (plan and result):
            return []
        experiment, classes = plan.experiment, plan.dataset.classes
        ends = [object_name(experiment.test_name(at)) for at in (0, len(experiment) - 1)]
        room = WIDTHS[width >= WIDE]
        name_width = min(max(map(cell_len, ends)) + bool(experiment.tested.names), room // 2)
        longest = max(map(cell_len, classes))
        # Where two names do not fit, the true class is named and a mark says how it fared.
        shows_both = name_width + 2 * longest + 6 <= room
        class_width = min(longest, room - name_width - 2)
        inner = name_width + 2 * longest + 6 if shows_both else name_width + class_width + 3
        inner = min(max(inner, 9), room)
        matrix = self._matrix(inner) if with_matrix and experiment.scored and height > 16 else []
        height -= len(matrix) + 2 * bool(matrix)
        inner = max([inner, *(each.cell_len for each in matrix)])

        def entry(position: int) -> Text:
            number, is_current = cursor.objects[position], position == cursor.position
            truth, decision = experiment.truth[number], result.decisions[number]
            name = clip(object_name(experiment.test_name(number)), name_width)
            is_decided = cursor.selection or position < len(cursor.decided)
            named = [truth, decision][: 1 + bool(is_decided)]
            if not shows_both:
                named = named[-1:] if truth < 0 else named[:1]
            names = (fit(class_name(classes, at, class_width), class_width) for at in named)
            text = line(
                fit(line((name, "reverse" if is_current else "")), name_width + 1),
                joined((" › ", "dim"), names),
            )
            mark = outcome(truth, decision) if is_decided else ""
            if is_decided and decision == NOT_COVERED and not shows_both and truth >= 0:
                mark = NOTHING, "yellow"
            return clickable(line(fit(text, inner - 1), mark), f"object({position})")

        shown = self._scroll.window(len(cursor.objects), height - 2, cursor.position)
        lines = framed([entry(position) for position in shown], inner + 4, height, "Objects")
        return lines + (framed(matrix, inner + 4, len(matrix) + 2, "So far") if matrix else [])

    def _matrix(self, width: int) -> list[Text]:
        """The matrix so far, or the part of it that holds the current object's class."""
        plan = self._session.plan
        assert plan
        scores, classes = scores_so_far(self._session), plan.dataset.classes
        count = min(len(classes), MATRIX_CLASSES, max(3, width // 4))
        truth = max(0, plan.experiment.truth[self._session.cursor.number])
        first = min(truth // count * count, len(classes) - count)
        labels = range(first, first + count)
        short = max(map(cell_len, classes)) <= max(2, (width + 2) // (count + 1) - 2)
        names = {
            at: class_name(classes, at) if short else line((marker(at), colour(at)))
            for at in labels
        }
        rows = ([names[row], *(count_cell(scores, row, at) for at in labels)] for row in labels)
        return Listing(["", *names.values()], rows, "<>").lines()
