"""The dialogs that get data into the app, and that take results away as files."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from os.path import exists, expanduser
from pathlib import Path
from typing import Any

from textual.widgets import Input

from tui_knn.app.keys import in_keys
from tui_knn.app.reproduce import for_one_metric, text_command
from tui_knn.app.session import Session
from tui_knn.app.widgets import Form, Menu, PathForm, Then, text_input
from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import SAMPLES
from tui_knn.errors import InputError, Note
from tui_knn.knn.model import LIST_ALL_UP_TO
from tui_knn.options import Option, options_of
from tui_knn.output import AlreadyExists, check_targets, write_files
from tui_knn.phrases import listed
from tui_knn.study.plan import Plan, prediction_plan
from tui_knn.study.request import Source
from tui_knn.views.command import command_line
from tui_knn.views.formats import SUFFIXES, View, format_of, render
from tui_knn.views.full_report import FullReport
from tui_knn.views.predictions import Predictions
from tui_knn.views.report import Report
from tui_knn.views.text import line
from tui_knn.views.trace import Trace
from tui_knn.views.tune import Tune

type Contents = tuple[Iterable[str | bytes], Sequence[Note]]  # and what to say of them
type Export = Callable[[Path], Contents]  # slow. It raises InputError for a name that does not suit

ENDINGS = f"Export to a file: {listed([*SUFFIXES.values()], last='or')}"
EXPORTS = {  # by the stems of their files
    "lab": "Full report, to hand in",
    "report": "Matrices and ranking",
    "object": "This object's trace, with its reasons",
    "trace": "Trace of every object",
    "decisions": "Each metric's decisions",
    "tune": "Scores by k",
    "predictions": "The new rows, with predictions",
    "mended": "The training table, mended",
}


def open_form(session: Session) -> Form:
    # Paths that failed are kept to be mended. Those that opened are not, or the old test file
    # would come along with a new training file.
    kept = session.tried if session.load_problem else Source()

    def submit(*paths: str) -> Then:
        train, test = (path.strip("'\"") for path in paths)  # as terminals paste them
        for path in filter(None, (train, test)):
            if not exists(expanduser(path)):
                raise InputError(f"{path} does not exist. Tab lists what does.")
        options = kept.options if train == kept.train else ReadOptions()
        return partial(session.open, Source(train, test or None, options=options))

    train = text_input(kept.train, "a path; Tab lists and completes")
    test = text_input(kept.test or "", "optional: one file is split 70/30")
    return PathForm("Open", {"training": train, "test": test}, submit)


def samples_menu(session: Session) -> Menu:
    choices = [
        (f"{each.title:20}{each.about}", partial(session.open, Source(sample=name)))
        for name, each in SAMPLES.items()
    ]
    return Menu("Samples", choices)


def reading_form(session: Session) -> Form:
    source, options = session.tried, options_of(ReadOptions)

    def field(option: Option) -> Input:
        value, hint = getattr(source.options, option.name), option.help
        if option.kind is bool:
            value, hint = {True: "yes", False: "no"}.get(value), f"{hint[:-1]}: yes or no."
        elif isinstance(value, tuple):
            value = ",".join(value)
        return text_input(value or "", hint)

    def typed(option: Option, text: str) -> Any:
        if option.kind is not bool:
            return (text,) if isinstance(option.default, tuple) else text
        if text.lower() not in ("yes", "no"):
            raise InputError(f"{option.name} is yes, no, or empty to work it out.")
        return text.lower() == "yes"

    def submit(*texts: str) -> Then:
        pairs = zip(options, texts, strict=True)
        given = ReadOptions(**{each.name: typed(each, text) for each, text in pairs if text})
        return partial(session.open, replace(source, options=given))

    fields = {each.name.replace("_", " "): field(each) for each in options}
    return Form("How to read; what is left empty is worked out", fields, submit)


def _write(session: Session, export: Export, path: Path, force: bool = False) -> None:
    """Write a file in the background. If one is in the way, ask first."""
    inputs = session.source.paths

    def write() -> str:
        check_targets([path], force, inputs)
        pieces, notes = export(path)
        write_files({path: pieces}, force=force, inputs=inputs)
        return " ".join([f"Wrote {path}.", *map(in_keys, notes)])

    async def work() -> None:
        try:
            session.say(await session.background.in_thread(write))
        except AlreadyExists as error:
            again = partial(_write, session, export, path, force=True)
            choices = ("No, keep it", lambda: None), ("Yes, replace it", again)
            session.app.push_screen(Menu("Replace?", choices, error.note.text))

    session.background.start(f"write {path}", work)


def export_menu(session: Session) -> Menu:
    if not session.plan:
        raise InputError("There is nothing to export yet.")

    def ask_where(file: str) -> None:
        def submit(typed: str) -> Then:
            return partial(_write, session, exports[file], Path(expanduser(typed or file)))

        title = ENDINGS if file.endswith(".html") else "Export to"
        session.app.push_screen(Form(title, {"file": text_input(file)}, submit))

    exports = _pages(session) | _tables(session)
    # Those that this pane and this data call for come first.
    order = {"suspects": ["mended"], "tune": ["tune"]}.get(session.pane, [])
    if not session.plan.experiment.scored and not session.cursor.selection:
        order.append("predictions")
    is_large = len(session.plan.dataset.train) > LIST_ALL_UP_TO
    order += ["object", "report" if is_large else "lab", *EXPORTS]
    files = sorted(exports, key=lambda file: order.index(Path(file).stem))
    titles = (line(EXPORTS[Path(file).stem].ljust(44), (file, "dim")) for file in files)
    actions = (partial(ask_where, file) for file in files)
    return Menu("Export", [*zip(titles, actions, strict=True)])


def _pages(session: Session) -> dict[str, Export]:
    """The exports that a command would print, by the names that they are offered under."""
    plan, scored, run, cursor = session.plan, session.scored, session.run, session.cursor
    assert plan and scored and run
    traced = replace(plan, request=for_one_metric(session, plan.request), runs=(run,))

    def page(view: Callable[[], View], command: Callable[[str], str], path: Path) -> Contents:
        form = format_of(path) or "text"
        return render(view(), form, command(form)), []

    def export(verb: str, view: Callable[[Plan], View], of: Plan, **flags: Any) -> Export:
        command = partial(command_line, verb, session.source, of.request, **flags)
        return partial(page, partial(view, of), command)

    def matrices(path: Path) -> Contents:
        table = "matrix" if format_of(path) == "csv" else None
        return export("report", partial(Report.of, table=table), scored, table=table)(path)

    pages = {
        "lab.html": export("report", FullReport.of, plan, full=True),
        "report.html": matrices,
        "trace.html": export("trace", Trace.of, traced),
        "decisions.csv": export("report", Report.of, plan),
        "tune.csv": export("tune", Tune.of, scored),
    }
    if session.pane in ("trace", "map"):
        one = replace(traced, runs=(run if cursor.what_if else session.run_of(cursor),))
        view = partial(Trace, one, [cursor.number], cursor.what_if, with_reasons=True)
        pages["object.html"] = partial(page, view, text_command(session))
    return pages


def _tables(session: Session) -> dict[str, Export]:
    """The exports that copy the user's rows, by the names that they are offered under."""
    dataset, plan, evaluation = session.dataset, session.plan, session.request.evaluation
    assert dataset and plan
    train, new = dataset.train.original, dataset.test and dataset.test.original
    request, dropped = for_one_metric(session, plan.request), session.dropped_lines

    def predictions(path: Path) -> Contents:
        format_of(path, "csv", tabs=bool(new and new.ending == ".tsv"))
        view = Predictions(prediction_plan(dataset, request, session.memory))
        return view.copy.pieces, [*view.notes[:2], *view.copy.notes]

    def mended(path: Path) -> Contents:
        assert train
        format_of(path, "csv", tabs=train.ending == ".tsv")
        left_out = sorted(dropped)
        copy = train.mended(left_out=left_out, classes=dict(evaluation.relabel))
        return copy.pieces, copy.notes

    tables: dict[str, Export] = {}
    if new and plan.experiment.tested is dataset.test:
        tables[f"predictions{new.ending}"] = predictions
    if train and (evaluation.drop_lines or evaluation.relabel):
        tables[f"mended{train.ending}"] = mended
    return tables
