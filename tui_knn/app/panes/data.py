"""The panes about the data: what is open and how it was read, and the suspect labels in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Tab, Tabs

from tui_knn.app.background import Changed
from tui_knn.app.cursor import Cursor, on_suspects
from tui_knn.app.keys import arrows, in_keys, key
from tui_knn.app.panes import TablePane, after
from tui_knn.app.panes.objects import BACK
from tui_knn.app.session import explain
from tui_knn.app.widgets import Framed
from tui_knn.data.dataset import Column, Dataset, DecisionSystem, Role
from tui_knn.data.options import resolve
from tui_knn.errors import InputError
from tui_knn.phrases import counted, object_name
from tui_knn.study.expected import seen_in_training
from tui_knn.study.plan import Plan, attribute_columns
from tui_knn.study.remarks import importance, swamping_note
from tui_knn.study.suspects import Suspect, SuspectList
from tui_knn.views.data import classes_table, columns_table, objects_table
from tui_knn.views.document import Listing
from tui_knn.views.pictures import picture_lines, square_of
from tui_knn.views.report import IMPORTANCE, method_words
from tui_knn.views.suspects import TITLES, suspect_cells
from tui_knn.views.text import Part, clip, line, wrap

GLANCE = 0.003  # seconds to wait for a finding before painting without it
TABS = ("columns", "training", "test", "classes", "notes")
OFFERS = "o open files · a samples · h how to read"


class DataPane(TablePane):
    BINDINGS = [
        key("tab", "tab(1)", "Next table: columns, training, test, classes, notes", hint="table"),
        key("shift+tab", "tab(-1)"),
        *arrows("Move in the table", ""),
        key("enter", "class_column", "Make this column the class", hint="class"),
        key("space", "use", "Leave this column out, or take it in", hint="in/out"),
        key("i", "importance", "Measure how much each attribute matters", hint="importance"),
    ]
    HELP = "o a h tab enter space i"
    TERMS = {
        "left out": "Ids, row numbers and free text. An id could give the class away.",
        "importance": IMPORTANCE,
        "nominal": "Words. Two values are at 0 if equal, and else at 1.",
        "missing": "A number takes the training median. A word differs from everything.",
    }

    def reset(self) -> None:
        super().reset()
        self._tab = TABS[0]
        self._findings: list[str] = []
        self._importance: dict[int, float] | None = None  # by column, once it is asked for

    def compose(self) -> ComposeResult:
        tabs = Tabs(*(Tab(name.title(), id=name) for name in TABS))
        tabs.can_focus = False
        yield from (self.panel, tabs)

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if event.tab.id == event.tabs.active != self._tab:  # by a click
            self._tab, self.row = event.tabs.active, 0
            self.post_message(Changed())

    def extent(self) -> tuple[int, int]:
        dataset, plan = self.session.dataset, self.session.plan
        if dataset is None:
            return 0, 0
        rows = {"columns": len(dataset.columns), "classes": len(dataset.classes)}
        if plan:
            rows |= {"training": len(plan.experiment.train_rows), "test": len(plan.experiment)}
        if self._tab == "notes":
            rows["notes"] = len(self._notes(self.room[0]))
        return rows.get(self._tab, 0), len(dataset.attributes)

    def update(self) -> None:
        super().update()
        self.query_one(Tabs).active = self._tab
        plan, run = self.session.plan, self.session.run
        self._findings = list(self._find(plan)) if plan else []
        if plan and run and self._importance is not None:
            found = self.session.background.value(importance, run)
            numbers = (column.number for column in attribute_columns(plan.dataset))
            self._importance = {} if found is None else dict(zip(numbers, found, strict=True))

    def content(self, width: int, height: int) -> Framed:
        dataset, plan = self.session.dataset, self.session.plan
        top = [line(OFFERS, style="dim")]
        if self.session.load_problem:
            top += wrap((f"✗ {self.session.load_problem}", "bold red"), width)
        if dataset is None:
            return Framed(top)

        for word, system in _systems(dataset).items():
            size = f"{clip(system.source, 22)}: {counted(len(system), 'object')}"
            top.append(line((f"{word:9}", "dim"), size, (f" · {system.layout}", "dim")))
        for finding in self._findings:
            top += wrap((f"! {finding}", "bold"), width)
        top.append(Text())

        room = height - len(top)
        if self._tab == "notes":
            notes = self._notes(width)
            table = notes[max(0, min(self.row, len(notes) - room)) :]
        else:
            table = self._table(dataset, plan, width, room - 1)
        footing = f"{counted(len(dataset.attributes), 'attribute')}, {len(dataset.classes)} classes"
        footing += f", {counted(len((plan or dataset).notes), 'note')}"
        column = dataset.columns[self.row] if self._tab == "columns" else None
        if column and column.reason:
            footing = f"{column.role}: {column.reason}"  # the row may be cut short
        return Framed(top + table, footing=footing)

    def _notes(self, width: int) -> list[Text]:
        assert self.session.dataset
        dataset = self.session.dataset
        layouts = (f"{each.source}: {each.layout}." for each in _systems(dataset).values())
        notes = map(in_keys, (self.session.plan or dataset).notes)
        return [each for note in (*notes, *layouts) for each in wrap(f"· {note}", width)]

    def _find(self, plan: Plan) -> Iterator[str]:
        experiment, value = plan.experiment, self.session.background.value
        if self.session.run and (note := swamping_note(self.session.run)):
            yield in_keys(note)
        seen = value(seen_in_training, experiment, patience=GLANCE)
        if seen is not None and len(seen):
            first = clip(object_name(experiment.test_name(seen[0])))
            yield f"Also in training: {counted(len(seen), 'test object')}, such as {first}."

    def _table(self, dataset: Dataset, plan: Plan | None, width: int, room: int) -> list[Text]:
        rows = self.rows_in_view(room)
        if self._tab == "columns":
            shown = dataset.columns[rows.start : rows.stop]
            table = columns_table(shown, max(18, width - 58), self._importance or {})
        elif plan is None:
            return []
        elif self._tab == "classes":
            table = classes_table(plan.experiment, rows)
        else:
            columns = slice(self.column, self.column + width // 4)
            table = objects_table(plan.experiment, rows, columns, tested=self._tab == "test")
            table = next(table.within(width + 14))  # whole columns, to just past the edge
        return self.with_row_cursor(table.lines(), rows)

    def action_tab(self, by: int) -> None:
        self._tab, self.row = after(TABS, self._tab, by), 0

    def action_importance(self) -> None:
        self._tab, self._importance = TABS[0], {} if self._importance is None else None

    def action_class_column(self) -> None:
        self._reread(("ignore", "keep", "nominal", "numeric"), "label")

    def action_use(self) -> None:
        is_out = self._column().role is Role.IGNORED
        self._reread(("ignore", "keep"), "keep" if is_out else "ignore")

    def _column(self) -> Column:
        """The column under the cursor. Raises InputError unless it is one that can be changed."""
        if not (self.session.dataset and self._tab == "columns"):
            raise InputError("That key changes a column. Tab leads to the list of columns.")
        self.go_to(self.row, self.column)
        column = self.session.dataset.columns[self.row]
        if column.role is Role.CLASS:
            raise InputError("This is the class. Press Enter on another column to change that.")
        return column

    def _reread(self, out_of: Sequence[str], into: str) -> None:
        """Read the files again, with the column under one reading option and not the others."""
        source, dataset, number = self.session.source, self.session.dataset, self._column().number
        assert dataset
        names = [each.name for each in dataset.columns]
        chosen = resolve(source.options, names, "", strict=False)._asdict()
        changes: dict[str, Any] = {into: str(number)}
        for name in out_of:
            numbers = chosen[name] | {number} if name == into else chosen[name] - {number}
            changes[name] = tuple(map(str, sorted(numbers)))
        self.session.open(replace(source, options=replace(source.options, **changes)))


def _systems(dataset: Dataset) -> dict[str, DecisionSystem]:
    return {"training": dataset.train} | ({"test": dataset.test} if dataset.test else {})


class SuspectsPane(TablePane):
    BINDINGS = [
        key("enter", "open", "Trace this suspect among the other training objects", hint="trace"),
        key("space", "mend(True)", "Leave this suspect out, or take it back", hint="leave out"),
        key("tab", "mend(False)", "Give it the neighbours' class, or undo that", hint="relabel"),
        key("e", "screen.dialog('export_menu')", "Export the mended table", hint="export"),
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
