"""Taking results away as files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import Any

from textual.app import App

from tui_knn.app.background import Step
from tui_knn.app.questions import Offer
from tui_knn.app.reproduce import settings_of_run, view_command
from tui_knn.app.session import Session
from tui_knn.app.widgets.dialogs import Field, Form
from tui_knn.output import check_targets, write_files
from tui_knn.progress import Progress
from tui_knn.study.plan import Plan, make_plan
from tui_knn.study.study import Study
from tui_knn.views.command import command_line
from tui_knn.views.formats import View, format_of, render
from tui_knn.views.report import Report
from tui_knn.views.text import harmless, line
from tui_knn.views.trace import Trace
from tui_knn.views.tune import Tune

Pieces = Callable[[Progress], Iterable[str]]
VIEWS: dict[str, Callable[..., View]] = {"report": Report.of, "trace": Trace.of, "tune": Tune.of}


@dataclass(frozen=True)
class Export:
    title: str
    file: str
    verb: str
    table: str | None = None

    def pieces(self, session: Session, plan: Plan) -> Pieces:
        if self.verb == "trace" and session.run:  # of the metric in view
            plan = replace(plan, settings=settings_of_run(session), runs=(session.run,))
        form, more = (
            format_of(Path(self.file)) or "text",
            {"table": self.table} if self.table else {},
        )
        command = command_line(self.verb, session.source, plan.settings, form, **more)
        return lambda progress: render(VIEWS[self.verb](plan, progress, **more), form, command)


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


def exports(app: App[Any], session: Session) -> Offer:
    plan, inputs = session.plan, session.source.paths
    source, settings = session.source, settings_of_run(session)
    svg = app.export_screenshot(title=harmless(view_command(session)))  # before the menu covers it
    entries = (
        [(each.title, each.file, each.pieces(session, plan)) for each in EXPORTS] if plan else []
    )
    entries.append(("This screen, as SVG", "screen.svg", lambda progress: [svg]))

    def ask_where(file: str, pieces: Pieces | None) -> None:
        def submit(values: dict[str, str]) -> Step:
            path = Path(expanduser(values["file"] or file))
            return partial(
                session.write,
                f"export {path}",
                partial(write, path, pieces) if pieces else partial(predict, path),
            )

        app.push_screen(Form("Export to", [Field("file", file)], submit))

    def write(path: Path, pieces: Pieces, force: bool, progress: Progress) -> Step:
        def cancellable() -> Iterator[str]:
            for piece in pieces(progress):
                yield piece
                progress("Writing", 1)

        write_files({path: cancellable()}, force=force, inputs=inputs)
        return partial(session.say, f"Wrote {path}.")

    def predict(path: Path, force: bool, progress: Progress) -> Step:
        from tui_knn.views.predictions import Predictions

        # The rows were not kept, so both files are read again, and the rows match the answers.
        check_targets([path], force, inputs)
        study = Study(source.load(progress, originals=True))
        view = Predictions.of(make_plan(study, settings, progress), progress)
        write_files({path: view.file()}, force=force, inputs=inputs, encoding=view.encoding)
        return partial(session.say, " ".join([f"Wrote {path}.", *map(str, view.notes[:2])]))

    choices = [
        (line(title.ljust(40), (file, "dim")), partial(ask_where, file, pieces))
        for title, file, pieces in entries
    ]
    if plan and plan.experiment.tested is plan.dataset.test:
        title = line("The test file's rows, with predictions".ljust(40), ("predicted.csv", "dim"))
        choices.insert(-1, (title, partial(ask_where, "predicted.csv", None)))
    return Offer("Export", choices)
