"""Taking results away as files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import Any

from textual.app import App

from tui_knn import progress
from tui_knn.app.background import Step
from tui_knn.app.questions import Offer, in_keys
from tui_knn.app.reproduce import request_of_run, view_command
from tui_knn.app.session import Session
from tui_knn.app.widgets.dialogs import Field, Form
from tui_knn.output import check_targets, write_files
from tui_knn.phrases import listed
from tui_knn.study.plan import Plan, make_plan
from tui_knn.views.command import command_line
from tui_knn.views.formats import SUFFIXES, View, format_of, render
from tui_knn.views.full_report import FullReport
from tui_knn.views.report import Report
from tui_knn.views.text import harmless, line
from tui_knn.views.trace import Trace
from tui_knn.views.tune import Tune
lazy from tui_knn.views.predictions import Predictions

Pieces = Callable[[], Iterable[str]]


@dataclass(frozen=True)
class Export:
    title: str
    file: str  # the ending that the user leaves on it decides the format
    verb: str
    view: Callable[[Plan], View]
    options: dict[str, object] = field(default_factory=dict)

    def pieces(self, session: Session, plan: Plan, path: Path) -> Pieces:
        if self.verb == "trace" and session.run:  # of the metric in view
            plan = replace(plan, request=request_of_run(session), runs=(session.run,))
        form = format_of(path) or format_of(Path(self.file)) or "text"
        idle = "full" if form in ("csv", "json") else None, None if form == "csv" else "table"
        options = {name: value for name, value in self.options.items() if name not in idle}
        command = command_line(self.verb, session.source, plan.request, form, **options)
        return lambda: render(self.view(plan), form, command)


MATRICES = partial(Report.of, table="matrix")
EXPORTS = [
    Export("Full report, to hand in", "lab.html", "report", FullReport.of, {"full": True}),
    Export("Matrices and ranking", "report.html", "report", MATRICES, {"table": "matrix"}),
    Export("Trace of every object", "trace.html", "trace", Trace.of),
    Export("Predictions of every metric", "predictions.csv", "report", Report.of),
    Export("Scores by k", "tune.csv", "tune", Tune.of),
]
ENDINGS = f"Export to a file: {listed([*SUFFIXES.values()], last='or')}"


def exports(app: App[Any], session: Session) -> Offer:
    plan, inputs = session.plan, session.source.paths
    source, request = session.source, request_of_run(session)
    svg = app.export_screenshot(title=harmless(view_command(session)))  # before the menu covers it
    entries: list[tuple[str, str, Callable[[Path], Pieces]]] = [
        (each.title, each.file, partial(each.pieces, session, plan)) for each in EXPORTS if plan
    ]
    entries.append(("This screen", "screen.svg", lambda path: lambda: [svg]))

    def ask_where(file: str, pieces_for: Callable[[Path], Pieces] | None) -> None:
        def submit(values: dict[str, str]) -> Step:
            path = Path(expanduser(values["file"] or file))
            job = partial(write, path, pieces_for(path)) if pieces_for else partial(predict, path)
            return partial(session.write, f"export {path}", job)

        title = ENDINGS if any(file == each.file for each in EXPORTS) else "Export to"
        app.push_screen(Form(title, [Field("file", file)], submit))

    def write(path: Path, pieces: Pieces, force: bool) -> Step:
        def cancellable() -> Iterator[str]:
            for piece in pieces():
                yield piece
                progress.report("Writing", 1)

        write_files({path: cancellable()}, force=force, inputs=inputs)
        return partial(session.say, f"Wrote {path}.")

    def predict(path: Path, force: bool) -> Step:
        # The rows were not kept, so both files are read again, and the rows match the answers.
        check_targets([path], force, inputs)
        view = Predictions.of(make_plan(source.load(originals=True), request))
        write_files({path: view.file()}, force=force, inputs=inputs, encoding=view.encoding)
        return partial(session.say, " ".join([f"Wrote {path}.", *map(in_keys, view.notes[:2])]))

    choices = [
        (line(title.ljust(40), (file, "dim")), partial(ask_where, file, pieces))
        for title, file, pieces in entries
    ]
    if plan and plan.experiment.tested is plan.dataset.test:
        title = line("The test file's rows, with predictions".ljust(40), ("predicted.csv", "dim"))
        choices.insert(-1, (title, partial(ask_where, "predicted.csv", None)))
    return Offer("Export", choices)
