"""The Data pane: what is open, how it was read, and both tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.binding import Binding

from tui_knn.app.panes.pane import arrows
from tui_knn.app.panes.table_pane import TablePane
from tui_knn.app.questions import Question, in_keys
from tui_knn.app.widgets.canvas import clickable, framed, key
from tui_knn.data.dataset import Column, Dataset, DecisionSystem, Role
from tui_knn.data.infer.choices import resolve
from tui_knn.phrases import counted, listed, object_name
from tui_knn.study.findings import seen_in_training
from tui_knn.study.plan import Plan, attribute_columns, weights_by_name
from tui_knn.study.remarks import swamping_note
from tui_knn.study.request import parse_weight
from tui_knn.study.run import Run
from tui_knn.views.data import classes_table, columns_table, objects_table
from tui_knn.views.text import clip, joined, line, wrap

GLANCE = 0.003  # seconds to wait for a finding before painting without it
TABS = ("Columns", "Training", "Test", "Classes", "Notes")
OPENING = [
    key("o", "screen.open", hint="open files"),
    key("a", "screen.samples", "Open a sample", hint="samples"),
    key("g", "screen.generate", "Generate a training and a test file", hint="generate"),
    key("h", "screen.reading", hint="how to read"),
]
ROLES = [
    key("enter", "class_column", "Make this column the class", hint="class"),
    key("space", "use", "Leave this column out, or take it in", hint="in/out"),
    key("w", "weigh", "Type this attribute's weight", hint="weight"),
    key("n", "retype", "Read this column as nominal, or as numbers", hint="type"),
]


class DataPane(TablePane):
    BINDINGS = [
        key("tab", "tab(1)", "Next table: columns, training, test, classes, notes", hint="table"),
        key("shift+tab", "tab(-1)"),
        *arrows("Move in the table", ""),
        *ROLES,
        *OPENING[1:3],
    ]
    TERMS = {
        "attribute": "A column that enters the distance.",
        "left out": (
            "Ids, row numbers and free text. In a sorted file an id would give the class away."
        ),
        "nominal": "Words. Two values are at 0 if equal, and else at 1.",
        "missing": (
            "A missing number takes the training median. A missing word differs from everything."
        ),
    }

    def reset(self) -> None:
        super().reset()
        self._tab = TABS[0]
        self._findings: list[str] = []
        self._weights: dict[int, float] = {}  # by column number

    def extent(self) -> tuple[int, int]:
        dataset, plan = self.session.dataset, self.session.plan
        if dataset is None:
            return 0, 0
        rows = {
            "Columns": len(dataset.columns),
            "Training": len(plan.experiment.train_rows) if plan else 0,
            "Test": len(plan.experiment) if plan else 0,
            "Classes": len(dataset.classes),
        }
        notes = len(self._notes(self.room[0] - 4)) if self._tab == "Notes" else 0
        return rows.get(self._tab, notes), len(dataset.attributes)

    def update(self, width: int, height: int) -> None:
        super().update(width, height)
        plan, run, method = self.session.plan, self.session.run, self.session.method
        self._findings, self._weights = list(self._find(plan)) if plan else [], {}
        if plan and run and method and method.weights:
            weights = self.session.background.value(Run.weights, run, self.session.fold)
            numbers = (column.number for column in attribute_columns(plan.dataset))
            self._weights = {} if weights is None else dict(zip(numbers, weights, strict=True))

    def hints(self) -> list[Binding]:
        return [super().hints()[0], *(ROLES if self._tab == "Columns" else ())]

    def content(self, width: int, height: int) -> list[Text]:
        inner, dataset, plan = width - 4, self.session.dataset, self.session.plan
        offers = (line((each.key, "bold"), f" {each.description}") for each in OPENING)
        top = [
            joined("   ", map(clickable, offers, (each.action for each in OPENING), strict=False))
        ]
        if problem := self.session.load_problem:
            top += wrap((f"✗ {problem}", "bold red"), inner)
        if dataset is None:
            return framed(top, width, height, ("Data", "bold"))

        for word, system in _systems(dataset).items():
            size = f"{clip(system.source, 22)}: {counted(len(system), 'object')}"
            top.append(line((f"{word:9}", "dim"), size, (f" · {system.layout}", "dim")))
        for finding in self._findings:
            top += wrap((f"! {finding}", "bold"), inner)
        top += [Text(), self._tabs(len((plan or dataset).notes))]

        room = height - 2 - len(top)
        if self._tab == "Notes":
            notes = self._notes(inner)
            table = notes[max(0, min(self.row, len(notes) - room)) :]
        else:
            table = self._table(dataset, plan, inner, room - 1)
        footing = f"{counted(len(dataset.attributes), 'attribute')}, {len(dataset.classes)} classes"
        if self._tab == "Columns" and (column := dataset.columns[self.row]).reason:
            footing = f"{column.role}: {column.reason} · {footing}"  # the row may be cut short
        return framed(top + table, width, height, (clip(dataset.title, 60), "bold"), footing)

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
            first = [clip(object_name(experiment.test_name(at)), 10) for at in seen[:3]]
            names = listed([*first, "others"] if len(seen) > 3 else first)
            yield f"Also in training: {counted(len(seen), 'test object')} ({names})."

    def _tabs(self, notes: int) -> Text:
        def tab(at: int, name: str) -> Text:
            text = f"{name} ({notes})" if name == "Notes" and notes else name
            styled = (f"[{text}]", "bold reverse") if name == self._tab else f" {text} "
            return clickable(styled, f"tab({at - TABS.index(self._tab)})")

        return joined(" ", map(tab, range(len(TABS)), TABS, strict=True))

    def _table(self, dataset: Dataset, plan: Plan | None, width: int, room: int) -> list[Text]:
        rows = self.rows_in_view(room)
        if self._tab == "Columns":
            table = columns_table(
                dataset.columns[rows.start : rows.stop], max(18, width - 58), self._weights
            )
        elif plan is None:
            return []
        elif self._tab == "Classes":
            table = classes_table(plan.experiment, rows)
        else:
            columns = slice(self.column, self.column + width // 4)
            table = objects_table(plan.experiment, rows, columns, tested=self._tab == "Test")
            table = next(table.within(width + 14))  # whole columns, to just past the edge
        return self.with_row_cursor(table, rows)

    def action_tab(self, by: int) -> None:
        self._tab, self.row = TABS[(TABS.index(self._tab) + by) % len(TABS)], 0

    def action_class_column(self) -> None:
        if column := self._column():
            self._reread(column, ("ignore", "keep", "nominal", "numeric"), "label")

    def action_use(self) -> None:
        if column := self._column():
            self._reread(
                column, ("ignore", "keep"), "keep" if column.role is Role.IGNORED else "ignore"
            )

    def action_retype(self) -> None:
        if column := self._column():
            self._reread(column, ("nominal", "numeric"), "numeric" if column.nominal else "nominal")

    def action_weigh(self) -> None:
        if not (self.session.dataset and (column := self._column())):
            return
        dataset = self.session.dataset
        weights = {
            each.number: self._weights.get(each.number, 1) for each in attribute_columns(dataset)
        }

        def accept(text: str) -> None:
            changed = weights | {column.number: parse_weight(text)}
            self.session.change(weights=weights_by_name([*changed.values()], dataset))

        if column.number in weights:
            self.session.asking = Question(
                f"Weight of {clip(column.name)} =", accept, f"{weights[column.number]:g}"
            )
        else:
            self.session.say("This column is left out. Space takes it in.")

    def _column(self) -> Column | None:
        if not (self.session.dataset and self._tab == "Columns"):
            return None
        self.go_to(self.row, self.column)
        column = self.session.dataset.columns[self.row]
        if column.role is Role.CLASS:
            self.session.say("This is the class. Press Enter on another column to change that.")
            return None
        return column

    def _reread(self, column: Column, out_of: Sequence[str], into: str) -> None:
        assert self.session.dataset
        source, names = (
            self.session.source,
            [each.name for each in self.session.dataset.columns],
        )
        chosen = resolve(source.options, names, "", strict=False)._asdict()
        changes: dict[str, Any] = {into: str(column.number)}
        for name in out_of:
            numbers = (
                chosen[name] | {column.number} if name == into else chosen[name] - {column.number}
            )
            changes[name] = tuple(map(str, sorted(numbers)))
        self.session.open(replace(source, options=replace(source.options, **changes)))


def _systems(dataset: Dataset) -> dict[str, DecisionSystem]:
    return {"training": dataset.train} | ({"test": dataset.test} if dataset.test else {})
