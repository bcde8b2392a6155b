"""The Data pane: what is open, how it was read, and both tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from rich.text import Text
from textual.binding import Binding

from tui_knn.app.panes.pane import Pane, arrows, between
from tui_knn.app.session import Session
from tui_knn.app.widgets.canvas import Scroll, clickable, framed, key
from tui_knn.arrays import Ints
from tui_knn.data.options import ReadOptions
from tui_knn.data.phrases import counted, listed
from tui_knn.data.system import Column, Dataset, DecisionSystem, Role
from tui_knn.knn.points import Scale
from tui_knn.study.findings import seen_in_training, swamping
from tui_knn.study.plan import Plan
from tui_knn.views.document import Grid
from tui_knn.views.numbers import cell
from tui_knn.views.text import Part, class_name, class_tag, clip, joined, line, wrap

TABS = ("Columns", "Training", "Test", "Classes", "Notes")
OPENING = [
    key("o", "screen.open", hint="open files"),
    key("a", "screen.samples", "Open a sample", hint="samples"),
    key("g", "screen.generate", "Generate a training and a test file", hint="generate"),
    key("h", "screen.reading", "Change how the files are read", hint="how to read"),
]
ROLES = [
    key("enter", "class_column", "Make this column the class", hint="make class"),
    key("space", "use", "Leave this column out, or take it in", hint="in/out"),
    key("n", "retype", "Read this column as nominal, or as numbers", hint="type"),
]


class DataPane(Pane):
    BINDINGS = [
        key("tab", "tab(1)", "Next table: columns, training, test, classes, notes", hint="table"),
        key("shift+tab", "tab(-1)"),
        *arrows("Move in the table", ""),
        *ROLES,
        *OPENING[1:],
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

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(session, id)
        self._tab = TABS[0]
        self._cursor = self._first_attribute = 0
        self._scroll = Scroll()

    def hints(self) -> list[Binding]:
        return super().hints()[:1] + ROLES * (self._tab == "Columns")

    def content(self, width: int, height: int) -> list[Text]:
        inner, study, plan = width - 4, self.session.study, self.session.plan
        offers = (
            clickable(line((each.key, "bold"), f" {each.description}"), each.action)
            for each in OPENING
        )
        top = [joined("   ", offers)]
        if problem := self.lab.files.problem:
            top += wrap((f"✗ {problem}", "bold red"), inner)
        if study is None:
            return framed(top, width, height, ("Data", "bold"))
        dataset = study.dataset
        for word, system in ("training", dataset.train), ("test", dataset.test):
            if system is not None:
                name = clip(system.source.rpartition("/")[2], 22)
                top.append(
                    line(
                        (f"{word:9}", "dim"),
                        f"{name}: {counted(len(system), 'object')}",
                        (f" · {system.layout}", "dim"),
                    )
                )
        findings = list(self._findings(plan)) if plan else []
        top += [each for finding in findings for each in wrap((f"! {finding}", "bold"), inner)]
        notes = plan.notes if plan else dataset.notes
        top += [Text(), self._tabs(len(notes))]
        room = height - 2 - len(top)
        footing = f"{counted(len(dataset.attributes), 'attribute')}, {len(dataset.classes)} classes"
        if self._tab == "Notes":
            layouts = [
                f"{each.source}: {each.layout}." for each in (dataset.train, dataset.test) if each
            ]
            lines = [each for note in (*notes, *layouts) for each in wrap(f"· {note}", inner)]
            self._cursor = between(self._cursor, len(lines) - room + 1)
            table = lines[self._cursor :]
        else:
            table = self._table(dataset, plan, inner, room - 1)
        return framed(top + table, width, height, (clip(dataset.title, 60), "bold"), footing)

    def _findings(self, plan: Plan) -> Iterator[str]:
        experiment, value = plan.experiment, self.session.background.value
        found = value("swamping", plan.dataset, lambda _: swamping(plan.dataset), 0.003)
        if found and plan.settings.scale == Scale.NONE:
            name, share = found
            yield f"{clip(name)} makes up {share:.0%} of the squared distance. Press s to scale."
        seen = value("seen", experiment, lambda _: seen_in_training(experiment), 0.003)
        if seen is not None and len(seen):
            names = listed(
                [clip(experiment.test_name(at), 10) for at in seen[:3]]
                + ["others"] * (len(seen) > 3)
            )
            yield f"Also in training: {counted(len(seen), 'test object')} ({names})."

    def _tabs(self, notes: int) -> Text:
        def tab(at: int, name: str) -> Text:
            text = f"{name} ({notes})" if name == "Notes" and notes else name
            styled = (f"[{text}]", "bold reverse") if name == self._tab else f" {text} "
            return clickable(styled, f"tab({at - TABS.index(self._tab)})")

        return joined(" ", map(tab, range(len(TABS)), TABS))

    def _window(self, count: int, room: int) -> range:
        self._cursor = between(self._cursor, count)
        return self._scroll.window(count, room, self._cursor)

    def _table(self, dataset: Dataset, plan: Plan | None, width: int, room: int) -> list[Text]:
        if self._tab == "Columns":
            shown = self._window(len(dataset.columns), room)
            header = ["", "column", "role", "type", "range", "missing", ""]
            grid = Grid(header, (_column_cells(dataset.columns[at]) for at in shown), "><<<<><")
        elif plan is None:
            return []
        elif self._tab == "Classes":
            shown = self._window(len(dataset.classes), room)
            grid = _classes_grid(plan, shown)
        else:
            experiment = plan.experiment
            tested = self._tab == "Test"
            system, rows = (
                (experiment.tested, experiment.test_rows)
                if tested
                else (dataset.train, experiment.train_rows)
            )
            shown = self._window(len(rows), room)
            names = [
                experiment.test_name(at) if tested else experiment.train_name(rows[at])
                for at in shown
            ]
            grid = self._objects_grid(dataset, system, rows[shown.start : shown.stop], names, width)
        header_line, *lines = grid.lines()
        marked = (
            line(("▸" if at == self._cursor else " ", "bold"), each)
            for at, each in zip(shown, lines, strict=True)
        )
        return [
            line(" ", header_line),
            *(clickable(each, f"row({at})") for at, each in zip(shown, marked, strict=True)),
        ]

    def _objects_grid(
        self, dataset: Dataset, system: DecisionSystem, rows: Ints, names: Sequence[str], width: int
    ) -> Grid:
        first = self._first_attribute = between(self._first_attribute, len(dataset.attributes))
        attributes = dataset.attributes[first : first + width // 4]

        def cells(row: int, name: str) -> list[Part]:
            start: list[Part] = [
                clip(name, 12),
                (str(system.lines[row]), "dim"),
                class_name(dataset.classes, system.labels[row], 12),
            ]
            return [*start, *map(cell, attributes, system.values[row, first:])]

        header = ["object", "line", "class", *(clip(each.name, 14) for each in attributes)]
        return Grid(header, map(cells, rows.tolist(), names), "<><>")

    def action_tab(self, by: int) -> None:
        self._tab, self._cursor = TABS[(TABS.index(self._tab) + by) % len(TABS)], 0

    def action_move(self, rows: int, columns: int) -> None:
        self._cursor = max(0, self._cursor + rows)
        self._first_attribute = max(0, self._first_attribute + columns)

    def action_row(self, row: int) -> None:
        self._cursor = row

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

    def _column(self) -> Column | None:
        if not (self.session.study and self._tab == "Columns"):
            return None
        columns = self.session.study.dataset.columns
        column = columns[between(self._cursor, len(columns))]
        if column.role is Role.CLASS:
            self.session.say("This is the class. Press Enter on another column to change that.")
            return None
        return column

    def _reread(self, column: Column, out_of: Sequence[str], into: str) -> None:
        source = self.session.source
        options = _moved(source.options, column, out_of, into)
        self.lab.files.load(replace(source, options=options))


def _moved(options: ReadOptions, column: Column, out_of: Sequence[str], into: str) -> ReadOptions:
    """The options, with a column taken out of some lists and put into one option."""
    number, spellings = str(column.number), (str(column.number), column.name.casefold())
    changes: dict[str, object] = {
        name: tuple(
            each
            for given in getattr(options, name)
            for each in given.split(",")
            if each.strip().casefold() not in spellings
        )
        + (number,) * (name == into)
        for name in out_of
    }
    return replace(options, **{into: number} | changes)  # type: ignore[arg-type]


def _column_cells(column: Column) -> list[Part]:
    style = {Role.CLASS: "bold", Role.IGNORED: "dim"}.get(column.role, "")
    kind = "nominal" if column.nominal else "numeric"
    texts = (
        str(column.number),
        clip(column.name, 18),
        column.role,
        kind,
        clip(column.span, 20),
        str(column.missing or ""),
    )
    return [*((text, style) for text in texts), (column.reason, "dim")]


def _classes_grid(plan: Plan, labels: range) -> Grid:
    experiment, classes = plan.experiment, plan.dataset.classes
    sides = (
        plan.dataset.train.labels[experiment.train_rows],
        experiment.truth[experiment.truth >= 0],
    )
    sizes = [np.bincount(side, minlength=len(classes)) for side in sides]
    rows: list[list[Part]] = [
        [class_tag(classes, at, 40), *(f"{side[at]:,}" for side in sizes)] for at in labels
    ]
    return Grid(["class", "training", "test"], rows, "<>")
