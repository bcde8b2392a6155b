"""Behind the matrix: the training objects whose class looks wrong, and mending them."""

from rich.text import Text

from tui_knn.app.cursor import on_suspects
from tui_knn.app.keys import arrows, key
from tui_knn.app.panes import TablePane
from tui_knn.app.panes.objects import BACK
from tui_knn.app.session import explain
from tui_knn.app.widgets import Framed
from tui_knn.phrases import counted
from tui_knn.study.experiment import Experiment
from tui_knn.study.findings import conflicts
from tui_knn.study.suspects import Suspect, SuspectList
from tui_knn.views.choice import method_words
from tui_knn.views.document import Listing
from tui_knn.views.pictures import picture_lines, square_of
from tui_knn.views.reasons import conflict_lines
from tui_knn.views.suspects import TITLES, suspect_cells
from tui_knn.views.text import Part, line, wrap

MOST_CONFLICTS = 3


def _conflicts(experiment: Experiment) -> list[Text]:
    return [*conflict_lines(experiment, *conflicts(experiment, MOST_CONFLICTS))]


class SuspectsPane(TablePane):
    BINDINGS = [
        key("enter", "open", "Trace this suspect among the other training objects", hint="trace"),
        key("space", "drop", "Leave this suspect out, or take it back", hint="leave out"),
        key("tab", "relabel", "Give it the neighbours' class, or its own again", hint="relabel"),
        key("e", "screen.export", "Export the mended table", hint="export"),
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
            self.row = traced.index(session.cursor.number)
            session.select_all()
        super().update()
        if traced and square_of(run.dataset):
            explanation = value(explain, run, traced[self.row], patience=0.1)
            self._below = [Text()] * (height // 2 - 1)
            if explanation:
                self._below = picture_lines(explanation, self.paints, width, height // 2)
        else:
            tested = session.plan.experiment if session.plan and run.dataset.test else None
            texts = value(_conflicts, tested or run.experiment) or []
            self._below = [each for text in texts for each in wrap(text, width)][: height // 4]

    def go_back(self) -> None:
        self.session.show_pane("matrix")

    def content(self, width: int, height: int) -> Framed:
        if not self._list:
            return self.waiting()
        run, found, evaluation = self._list.run, self._list.found, self.session.request.evaluation
        top = wrap((f"Each is judged by the others: {method_words(run.definite)}.", "dim"), width)
        rows = self.rows_in_view(height - 2 - len(top) - len(self._below))

        def cells(suspect: Suspect) -> list[Part]:
            at, mark = run.experiment.lines[suspect.number], ""
            if any(at in lines for lines in evaluation.drop_lines):
                mark = "left out"
            elif at in dict(evaluation.relabel):
                mark = "relabelled"
            return [*suspect_cells(run, suspect), (mark, "bold")]

        table = [line("None is outvoted by another class.")]
        if found:
            listing = Listing([*TITLES, ""], (cells(found[at]) for at in rows), "<><<><")
            table = self.with_row_cursor(listing.lines(), rows)
        footing = f"{len(found):,} of {counted(len(run.experiment), 'training object')}"
        return Framed([*top, *table, Text(), *self._below], ("Suspect labels", "bold"), footing)

    def action_open(self) -> None:
        if self._list and self._list.found:
            self.session.trace(on_suspects(self._list).on(self._list.found[self.row].judged_as))

    def action_drop(self) -> None:
        self._mend(drop=True)

    def action_relabel(self) -> None:
        self._mend(drop=False)

    def _mend(self, *, drop: bool) -> None:
        """Leave the suspect out or relabel it, or undo that. It is never both."""
        dataset, evaluation = self.session.dataset, self.session.request.evaluation
        if not (dataset and self._list and self._list.found):
            return
        suspect, lines = self._list.found[self.row], dataset.train.lines
        at = int(lines[suspect.number])
        relabelled = dict(evaluation.relabel)
        dropped = {
            int(each)
            for part in evaluation.drop_lines
            for each in lines[slice(*lines.searchsorted([part.start, part.stop]))]
        }
        was_relabelled = relabelled.pop(at, None) is not None
        dropped = dropped ^ {at} if drop else dropped - {at}
        if not (drop or was_relabelled):
            relabelled[at] = dataset.classes[suspect.suggested]
        stretches = tuple(range(each, each + 1) for each in sorted(dropped))
        self.session.mend(drop_lines=stretches, relabel=tuple(sorted(relabelled.items())))
