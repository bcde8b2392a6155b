"""Getting data into the app, and taking results away as files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from os.path import expanduser
from pathlib import Path
from typing import Any, NamedTuple

from textual.app import App

from tui_knn import progress
from tui_knn.app.dialogs import Field, Form, Menu
from tui_knn.app.keys import in_keys
from tui_knn.app.reproduce import for_one_metric, text_command, view_command
from tui_knn.app.session import Offer, Session
from tui_knn.classroom.recipes import Recipe
from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import SAMPLES
from tui_knn.data.source_rows import SourceRows
from tui_knn.errors import InputError, Note
from tui_knn.knn.working import LIST_ALL_UP_TO
from tui_knn.options import Option, options_of
from tui_knn.output import AlreadyExists, check_targets, write_files
from tui_knn.phrases import harmless, listed, quoted
from tui_knn.study.plan import Plan, prediction_plan
from tui_knn.study.request import Source
from tui_knn.views.command import command_line
from tui_knn.views.formats import SUFFIXES, View, format_of, render
from tui_knn.views.full_report import FullReport
from tui_knn.views.report import Report
from tui_knn.views.text import line
from tui_knn.views.trace import Trace
from tui_knn.views.tune import Tune
lazy from tui_knn.classroom.generator import Written, generate
lazy from tui_knn.views.predictions import Predictions

type Then = Callable[[], object]
type Made = tuple[Iterable[str | bytes], Sequence[Note]]  # a file's pieces, and what to say of it
type Contents = Callable[[], Made]  # slow

SWITCHES = {"yes": True, "no": False}
ENDINGS = f"Export to a file: {listed([*SUFFIXES.values()], last='or')}"


class Export(NamedTuple):
    title: str
    file: str  # the name that is offered
    contents: Callable[[Path], Contents]  # raises InputError for a name that does not suit


def _open(session: Session, source: Source, news: str = "") -> None:
    session.show_pane("data")
    session.open(source, on_score=not news, news=news)


def open_form(session: Session) -> Form:
    tried = session.tried

    def submit(*paths: str) -> Then:
        train, test = (path.strip("'\"") for path in paths)  # as terminals paste them
        if "-" in (train, test):
            raise InputError("Only the commands read standard input. Give a path.")
        options = tried.options if train == tried.train else ReadOptions()
        return partial(_open, session, Source(train, test or None, options=options))

    # Paths that failed are kept to be mended. Those that opened are not, or the old test file
    # would come along with a new training file.
    kept = tried if session.load_problem else Source()
    train = Field("training", kept.train, "a path, which Tab completes", is_file=True)
    test = Field("test", kept.test or "", "optional: one file is split 70/30", is_file=True)
    return Form("Open", [train, test], submit)


def samples_menu(app: App[Any], session: Session) -> Menu:
    rows: list[tuple[str, str, Then]] = [
        (each.title, each.about, partial(_open, session, Source(sample=name)))
        for name, each in SAMPLES.items()
    ]
    about = "a training and a test file, made to order"
    rows.append(("generate…", about, lambda: app.push_screen(_generator_form(session))))
    choices = [(line(title.ljust(20), (about, "dim")), then) for title, about, then in rows]
    return Menu(Offer("Samples", choices))


def reading_form(session: Session) -> Form:
    source, options = session.tried, options_of(ReadOptions)

    def submit(*texts: str) -> Then:
        given = ReadOptions(**_typed_options(options, texts))
        return partial(session.open, replace(source, options=given))

    fields = [_field(each, getattr(source.options, each.name)) for each in options]
    return Form("How to read; what is left empty is worked out", fields, submit)


def _generator_form(session: Session) -> Form:
    options = sorted(options_of(Recipe), key=lambda each: each.name != "kind")

    def submit(*texts: str) -> Then:
        recipe, folder = Recipe(**_typed_options(options, texts)), Path(expanduser(texts[-1]))

        def opened(made: Written) -> None:
            (train, test), summary = made
            _open(session, Source(str(train), str(test)), summary)

        return partial(_write, session, lambda force: generate(recipe, folder, force=force), opened)

    fields = [*(_field(each, None) for each in options), Field("folder", "generated")]
    return Form("Generate; what is left empty is as suits the kind", fields, submit)


def _field(option: Option, value: Any) -> Field:
    hint = " ".join(option.choices) or option.help
    if option.kind is bool:
        value, hint = {True: "yes", False: "no"}.get(value), f"{hint.removesuffix('.')}: yes or no."
    elif isinstance(value, tuple):
        value = ",".join(value)
    return Field(option.name.replace("_", " "), value or "", hint)


def _typed_options(options: list[Option], texts: Iterable[str]) -> dict[str, Any]:
    """The values of the options whose fields are filled in."""

    def value(option: Option, text: str) -> Any:
        if option.kind is str:
            text = text.lower() if option.choices else text
            return (text,) if isinstance(option.default, tuple) else text
        try:
            if option.kind is bool:
                return SWITCHES[text.lower()]
            return option.kind(text.replace(",", "."))
        except KeyError, ValueError:
            kind = {bool: "yes or no", int: "a whole number"}.get(option.kind, "a number")
            name = option.name.replace("_", " ")
            raise InputError(f"{name} is {quoted(text)}, but must be {kind}.") from None

    return {
        each.name: value(each, text) for each, text in zip(options, texts, strict=False) if text
    }


def _write[Done](
    session: Session,
    write: Callable[[bool], Done],
    done: Callable[[Done], None],
    force: bool = False,
) -> None:
    """Write files in the background. If one is in the way, ask, and write again with `force`."""

    async def work() -> None:
        done(await session.background.in_thread(write, force))

    def failed(error: InputError) -> None:
        if isinstance(error, AlreadyExists):
            again = partial(_write, session, write, done, force=True)
            choices: list[tuple[str, Then]] = [
                ("No, keep it", lambda: None),
                ("Yes, replace it", again),
            ]
            session.post(Offer("Replace?", choices, error.note.text))
        else:
            session.complain(error)

    session.background.start(f"write {id(write)}", work, failed)


def export_menu(app: App[Any], session: Session) -> Menu:
    def ask_where(export: Export) -> None:
        def submit(typed: str) -> Then:
            path = Path(expanduser(typed or export.file))
            write = partial(_export, path, export.contents(path), session.source.paths)
            return partial(_write, session, write, session.say)

        title = ENDINGS if export.file.endswith(".html") else "Export to"
        app.push_screen(Form(title, [Field("file", export.file)], submit))

    def screen(path: Path) -> Contents:
        format_of(path, "svg")
        return lambda: ([svg], [])

    svg = app.export_screenshot(title=harmless(view_command(session)))  # before the menu covers it
    choices = [
        (line(each.title.ljust(44), (each.file, "dim")), partial(ask_where, each))
        for each in (*_exports(session), Export("This screen", "screen.svg", screen))
    ]
    return Menu(Offer("Export", choices))


def _export(path: Path, contents: Contents, inputs: list[str], force: bool) -> str:
    """Slow. Writes the file, and returns the news."""

    def cancellable() -> Iterator[str | bytes]:
        for piece in pieces:
            yield piece
            progress.report("Writing", 1)

    check_targets([path], force, inputs)
    pieces, notes = contents()
    write_files({path: cancellable()}, force=force, inputs=inputs)
    return " ".join([f"Wrote {path}.", *map(in_keys, notes)])


def _exports(session: Session) -> list[Export]:
    """What can be written, with what this pane and this data call for first."""
    plan, scored, run, dataset = session.plan, session.scored, session.run, session.dataset
    if not (plan and scored and run and dataset):
        return []
    source, cursor, evaluation = session.source, session.cursor, session.request.evaluation
    traced = replace(plan, request=for_one_metric(session, plan.request), runs=(run,))

    def page(
        title: str, file: str, view: Callable[[], View], command: Callable[[str], str]
    ) -> Export:
        def contents(path: Path) -> Contents:
            form = format_of(path) or format_of(Path(file)) or "text"
            signature = command(form)
            return lambda: (render(view(), form, signature), [])

        return Export(title, file, contents)

    def command(verb: str, of: Plan, form: str, **flags: object) -> str:
        idle = {"csv": ["full"], "json": ["full", "table"]}.get(form, ["table"])
        return command_line(verb, source, of.request, form, **flags | dict.fromkeys(idle))

    def copied(rows: SourceRows, make: Callable[[], Made], path: Path) -> Contents:
        format_of(path, "csv", tabs=rows.ending == ".tsv")
        return make

    def predictions() -> Made:
        view = Predictions.of(prediction_plan(dataset, traced.request, session.memory))
        return view.copy.pieces, [*view.notes[:2], *view.copy.notes]

    def mended() -> Made:
        assert dataset.train.original
        lines = dataset.train.lines.tolist()
        left_out = [at for at in lines if any(at in each for each in evaluation.drop_lines)]
        copy = dataset.train.original.mended(left_out=left_out, classes=dict(evaluation.relabel))
        return copy.pieces, copy.notes

    full = page(
        "Full report, to hand in",
        "lab.html",
        partial(FullReport.of, plan),
        partial(command, "report", plan, full=True),
    )
    report = page(
        "Matrices and ranking",
        "report.html",
        partial(Report.of, scored, "matrix"),
        partial(command, "report", scored, table="matrix"),
    )
    tune = page(
        "Scores by k", "tune.csv", partial(Tune.of, scored), partial(command, "tune", scored)
    )
    exports = [full, report] if len(dataset.train) <= LIST_ALL_UP_TO else [report, full]
    exports += [
        page(
            "Trace of every object",
            "trace.html",
            partial(Trace.of, traced),
            partial(command, "trace", traced),
        ),
        page(
            "Each metric's decisions",
            "decisions.csv",
            partial(Report.of, plan),
            partial(command, "report", plan),
        ),
    ]
    exports.insert(0 if session.pane == "tune" else len(exports), tune)
    if session.pane in ("trace", "map") and session.traced:
        one = replace(traced, runs=(run if cursor.what_if else session.traced.run,))
        view = partial(Trace, one, [cursor.number], cursor.what_if, with_reasons=True)
        exports.insert(
            0,
            page(
                "This object's trace, with its reasons",
                "object.html",
                view,
                partial(text_command, session),
            ),
        )
    if dataset.test and dataset.test.original and plan.experiment.tested is dataset.test:
        rows = dataset.test.original
        export = Export(
            "The new rows, with predictions",
            f"predictions{rows.ending}",
            partial(copied, rows, predictions),
        )
        is_the_job = not plan.experiment.scored and session.pane != "tune" and not cursor.selection
        exports.insert(0 if is_the_job else len(exports), export)
    if dataset.train.original and (evaluation.drop_lines or evaluation.relabel):
        rows = dataset.train.original
        export = Export(
            "The training table, mended", f"mended{rows.ending}", partial(copied, rows, mended)
        )
        exports.insert(0 if session.pane == "suspects" else len(exports), export)
    return exports
