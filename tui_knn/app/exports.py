"""Taking results away as files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from tui_knn.app.background import Step
from tui_knn.app.files import confirm_replacing
from tui_knn.app.reproduce import view_command
from tui_knn.app.widgets.dialogs import Field, Form, Menu
from tui_knn.errors import InputError
from tui_knn.output import AlreadyExists, write_files
from tui_knn.progress import Progress
from tui_knn.study.plan import Plan
from tui_knn.study.study import Study
from tui_knn.views import build
from tui_knn.views.command import command_line
from tui_knn.views.formats import View, format_of, render
from tui_knn.views.text import harmless, line

if TYPE_CHECKING:
    from tui_knn.app.screen import Lab

Pieces = Callable[[Progress], Iterable[str]]


@dataclass(frozen=True)
class Export:
    title: str
    file: str
    verb: str
    table: str | None = None

    def build(self, study: Study, plan: Plan, progress: Progress) -> View:
        if self.verb == "report":
            return build.report(study, plan, progress, self.table)
        return (build.trace if self.verb == "trace" else build.tune)(study, plan, progress)


EXPORTS = [
    Export("Report, as a web page", "report.html", "report"),
    Export("Report, as Markdown", "report.md", "report"),
    Export("Report, as text", "report.txt", "report"),
    Export("Trace of every object, as a web page", "trace.html", "trace"),
    Export("Trace of every object, as Markdown", "trace.md", "trace"),
    Export("Trace of every object, as text", "trace.txt", "trace"),
    Export("Predictions, as CSV", "predictions.csv", "report"),
    Export("Matrices, as CSV", "matrix.csv", "report", "matrix"),
    Export("Predictions and matrices, as JSON", "report.json", "report"),
    Export("Scores by k, as CSV", "tune.csv", "tune"),
]


class Exports:
    def __init__(self, lab: "Lab") -> None:
        self._lab, self._session = lab, lab.session

    def menu(self) -> Menu:
        title = harmless(view_command(self._session, self._lab.pane_name))
        svg = self._lab.app.export_screenshot(title=title)  # before the menu covers it
        entries: list[tuple[str, str, Pieces]] = [
            (each.title, each.file, self._pieces(each)) for each in EXPORTS if self._session.plan
        ]
        entries.append(("This screen, as SVG", "screen.svg", lambda progress: [svg]))
        choices = [
            (line(text.ljust(40), (file, "dim")), partial(self._ask_where, file, pieces))
            for text, file, pieces in entries
        ]
        return Menu("Export", choices)

    def _pieces(self, export: Export) -> Pieces:
        study, plan, source = self._session.study, self._session.plan, self._session.source
        assert study and plan
        if export.verb == "trace":  # of the metric in view
            plan = study.plan(replace(plan.settings, metrics=(self._session.metric.name,)))
        form = format_of(Path(export.file)) or "text"
        command = command_line(export.verb, source, plan.settings, form=form, table=export.table)
        return lambda progress: render(export.build(study, plan, progress), form, command)

    def _ask_where(self, file: str, pieces: Pieces) -> None:
        def submit(values: dict[str, str]) -> Callable[[], None]:
            return partial(self._write, Path(expanduser(values["file"] or file)), pieces)

        self._lab.app.push_screen(Form("Export to", [Field("file", file)], submit))

    def _write(self, path: Path, pieces: Pieces, force: bool = False) -> None:
        def work(progress: Progress) -> Iterator[Step]:
            def checked() -> Iterator[str]:
                yield from pieces(progress)
                progress("Writing", 1)  # the last chance to cancel

            write_files({path: checked()}, force=force)
            yield partial(self._session.say, f"Wrote {path}.")

        def failed(error: InputError) -> None:
            if isinstance(error, AlreadyExists):
                confirm_replacing(self._lab, error, partial(self._write, path, pieces, True))
            else:
                self._session.complain(error)

        self._session.background.start(f"export {path}", work, failed)
