"""Behind the matrix: the training objects whose class looks wrong, and mending them."""

from rich.text import Text

from tui_knn.app.cursor import Cursor, on_suspects
from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import TablePane
from tui_knn.app.panes.objects import BACK
from tui_knn.app.session import explain
from tui_knn.app.widgets import Framed
from tui_knn.phrases import counted
from tui_knn.study.suspects import Suspect, SuspectList
from tui_knn.views.document import Listing
from tui_knn.views.pictures import picture_lines, square_of
from tui_knn.views.report import method_words
from tui_knn.views.suspects import TITLES, suspect_cells
from tui_knn.views.text import Part, line, wrap


class SuspectsPane(TablePane):
    BINDINGS = [
        key("enter", "open", "Trace this suspect among the other training objects", hint="trace"),
        key("space", "mend(True)", "Leave this suspect out, or take it back", hint="leave out"),
        key("tab", "mend(False)", "Give it the neighbours' class, or undo that", hint="relabel"),
        key("e", "screen.dialog('export')", "Export the mended table", hint="export"),
        BACK,
        *arrows("Choose a suspect", "suspect"),
    ]
    HELP = "↑↓ enter space tab e esc"
    TERMS = {
        "suspect": "A training object whose nearest others are mostly of another class.",
        "own share": "Its own class's part of their vote. A small one suggests a wrong label.",
        "left out": "It no longer votes, but is still tested. Your file is never changed.",
    }

    _list: SuspectList | None = None

    def extent(self) -> tuple[int, int]:
        return len(self._list.found) if self._list else self.row + 1, 1

    def update(self) -> None:
        session, value, (width, height) = self.session, self.session.background.value, self.room
        self._list = value(session.suspects, session.suspects_request) if session.plan else None
        if not self._list:
            return
        run, traced = self._list.run, [each.judged_as for each in self._list.found]
        if session.cursor.among == "suspects":  # back from tracing them
            self.row = session.cursor.position
            session.select_all()
        super().update()
        self._pictures = []
        if traced and square_of(run.dataset):
            explanation = value(explain, run, traced[self.row], patience=0.1)
            self._pictures = [Text()] * (height // 2 - 1)  # so that the list stays still meanwhile
            if explanation:
                self._pictures = picture_lines(explanation, self.colours, width, height // 2)

    def go_back(self) -> None:
        self.session.show_pane("matrix")

    def content(self, width: int, height: int) -> Framed:
        if not self._list:
            return self.waiting()
        run, found, evaluation = self._list.run, self._list.found, self.session.request.evaluation
        top = wrap((f"Each is judged by the others: {method_words(run.definite)}.", "dim"), width)
        rows = self.rows_in_view(height - 2 - len(top) - len(self._pictures))

        def cells(suspect: Suspect) -> list[Part]:
            at, mark = run.experiment.lines[suspect.number], ""
            if at in self.session.dropped_lines:
                mark = "left out"
            elif at in dict(evaluation.relabel):
                mark = "relabelled"
            return [*suspect_cells(run, suspect), (mark, "bold")]

        table = [line("None is outvoted by another class.")]
        if found:
            listing = Listing([*TITLES, ""], (cells(found[at]) for at in rows), "<><<><")
            table = self.with_row_cursor(listing.lines(), rows)
        footing = f"{len(found):,} of {counted(len(run.experiment), 'training object')}"
        return Framed([*top, *table, Text(), *self._pictures], ("Suspect labels", "bold"), footing)

    def selected(self) -> Cursor | None:
        return on_suspects(self._list).at(self.row) if self._list and self._list.found else None

    def action_open(self) -> None:
        suspect = self.selected()
        if suspect:
            self.session.trace(suspect)

    def action_mend(self, drop: bool) -> None:
        """Leave the suspect out or relabel it, or undo that. It is never both."""
        if not (self._list and self._list.found):
            return
        run, suspect, session = self._list.run, self._list.found[self.row], self.session
        at = int(run.experiment.lines[suspect.number])
        relabelled = dict(session.request.evaluation.relabel)
        dropped = session.dropped_lines ^ {at} if drop else session.dropped_lines - {at}
        if relabelled.pop(at, None) is None and not drop:
            relabelled[at] = run.dataset.classes[suspect.suggested]
        stretches = tuple(range(each, each + 1) for each in sorted(dropped))
        session.mend(drop_lines=stretches, relabel=tuple(sorted(relabelled.items())))
