"""The Data pane: what is open, how it was read, and both tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.binding import Binding

from tui_knn.app.panes.pane import Pane, arrows, between
from tui_knn.app.widgets.canvas import Scroll, clickable, framed, key
from tui_knn.data.dataset import Column, Dataset, Role
from tui_knn.data.options import ReadOptions
from tui_knn.knn.points import Scale
from tui_knn.phrases import counted, listed
from tui_knn.study.findings import seen_in_training, swamping
from tui_knn.study.plan import Plan
from tui_knn.views.data import classes_grid, columns_grid, objects_grid
from tui_knn.views.text import clip, joined, line, wrap

GLANCE = 0.003  # seconds to wait for a finding before painting without it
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

    def reset(self) -> None:
        self._tab = TABS[0]
        self._cursor = self._first_attribute = 0
        self._scroll = Scroll()

    def hints(self) -> list[Binding]:
        return super().hints()[:1] + ROLES * (self._tab == "Columns")

    def content(self, width: int, height: int) -> list[Text]:
        inner, study, plan = width - 4, self.session.study, self.session.plan
        offers = (line((each.key, "bold"), f" {each.description}") for each in OPENING)
        top = [joined("   ", map(clickable, offers, (each.action for each in OPENING)))]
        if problem := self.lab.files.problem:
            top += wrap((f"✗ {problem}", "bold red"), inner)
        if study is None:
            return framed(top, width, height, ("Data", "bold"))

        dataset = study.dataset
        systems = {"training": dataset.train} | ({"test": dataset.test} if dataset.test else {})
        for word, system in systems.items():
            size = f"{clip(system.source, 22)}: {counted(len(system), 'object')}"
            top.append(line((f"{word:9}", "dim"), size, (f" · {system.layout}", "dim")))
        for finding in self._findings(plan) if plan else ():
            top += wrap((f"! {finding}", "bold"), inner)
        notes = plan.notes if plan else tuple(map(str, dataset.notes))
        top += [Text(), self._tabs(len(notes))]

        room = height - 2 - len(top)
        if self._tab == "Notes":
            layouts = (f"{each.source}: {each.layout}." for each in systems.values())
            lines = [each for note in (*notes, *layouts) for each in wrap(f"· {note}", inner)]
            self._cursor = between(self._cursor, len(lines) - room + 1)
            table = lines[self._cursor :]
        else:
            table = self._table(dataset, plan, inner, room - 1)
        footing = f"{counted(len(dataset.attributes), 'attribute')}, {len(dataset.classes)} classes"
        if self._tab == "Columns" and (column := dataset.columns[self._cursor]).reason:
            footing = f"{column.role}: {column.reason} · {footing}"  # the row may be cut short
        return framed(top + table, width, height, (clip(dataset.title, 60), "bold"), footing)

    def _findings(self, plan: Plan) -> Iterator[str]:
        experiment, value = plan.experiment, self.session.background.value
        found = value("swamping", plan.dataset, lambda _: swamping(plan.dataset), GLANCE)
        if found and plan.settings.scale == Scale.NONE:
            name, share = found
            yield f"{clip(name)} makes up {share:.0%} of the squared distance. Press s to scale."
        seen = value("seen", experiment, lambda _: seen_in_training(experiment), GLANCE)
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
            grid = columns_grid(dataset.columns[shown.start : shown.stop], max(18, width - 58))
        elif plan is None:
            return []
        elif self._tab == "Classes":
            shown = self._window(len(dataset.classes), room)
            grid = classes_grid(plan.experiment, shown)
        else:
            experiment, tested = plan.experiment, self._tab == "Test"
            shown = self._window(len(experiment if tested else experiment.train_rows), room)
            first = self._first_attribute = between(self._first_attribute, len(dataset.attributes))
            grid = objects_grid(experiment, shown, slice(first, first + width // 4), tested=tested)
        header, *lines = grid.lines()
        rows = [line(" ", header)]
        for at, text in zip(shown, lines, strict=True):
            rows.append(clickable(line("▸" if at == self._cursor else " ", text), f"row({at})"))
        return rows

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
    changes: dict[str, Any] = {into: number}
    for name in out_of:
        given = ",".join(getattr(options, name)).split(",")
        others = [each for each in given if each and each.strip().casefold() not in spellings]
        changes[name] = (*others, *[number] * (name == into))
    return replace(options, **changes)
