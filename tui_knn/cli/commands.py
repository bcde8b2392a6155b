"""The commands."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from tui_knn.app import LENSES, PANES, THEMES
from tui_knn.classroom.recipes import Recipe
from tui_knn.cli import options
from tui_knn.cli.options import FILE, Options, made_from, one_of, request_from, source_from
from tui_knn.cli.streams import choose_glyphs, deliver, progress_line, tell, tell_notes
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError, flag
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import metric_named
from tui_knn.output import check_targets, write_files
from tui_knn.study.plan import Plan, make_plan, prediction_plan, suspects_plan
from tui_knn.study.request import Source, typed_values
from tui_knn.study.tuning import DEFAULT_MAX_K, MOST_K
from tui_knn.views.command import command_line
from tui_knn.views.formats import View, format_of
lazy from tui_knn.app.launch import Opening, launch
lazy from tui_knn.classroom import generator
lazy from tui_knn.classroom.check import Check, answer_sheet, files_of, papers_in, sets_in
lazy from tui_knn.data.split import split_file
lazy from tui_knn.views.full_report import FullReport
lazy from tui_knn.views.predictions import Predictions
lazy from tui_knn.views.report import Report
lazy from tui_knn.views.suspects import Suspects
lazy from tui_knn.views.trace import Trace
lazy from tui_knn.views.tune import Tune

folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
theme = click.option("--theme", type=one_of(THEMES), default="terminal", help="The colours.")

# The options that a format has no use for.
IDLE_IN = {"csv": ["full", "importance", "ascii"], "json": ["table", "full", "only"]}
PLANS = {"predict": prediction_plan, "suspects": suspects_plan}  # the rest take `make_plan`

program = click.Group()


@program.command()
@options.study
@options.one_object
@click.option(
    "--select",
    metavar="OBJECTS",
    help="Trace only these: suspects, a cell of the matrix such as 2:1, or numbers such as 3,7-9.",
)
@click.option("--pane", type=one_of([*PANES, "suspects", *LENSES]), help="The view to open on.")
@click.option("--show", metavar="METRIC", help="The metric to show first.")
@theme
def app(**given: Any) -> None:
    """Open the app. This is what runs when no command is named."""
    if "-" in (given["train"], given["test"]):
        raise InputError("The app needs standard input for its keys. Use tui-knn report - instead.")
    _start(given if given["train"] or given["sample"] else given | {"sample": "worked"})


@program.command()
@options.in_ascii
@theme
@click.pass_context
def demo(ctx: click.Context, /, **given: Any) -> None:
    """Play a captioned tour of three minutes. Space pauses, and the arrows step."""
    _start(app.make_context("app", [], ctx).params | given | {"sample": "worked"}, tour=True)


@program.command()
@options.study
@options.output
@click.option("--table", type=one_of(["predictions", "matrix"]), help="What the CSV holds.")
@click.option("--full", is_flag=True, help="Add both systems and the working, to hand in.")
@click.option("--importance", is_flag=True, help="Also measure how much each attribute matters.")
def report(table: str | None, full: bool, importance: bool, **given: Any) -> None:
    """Print the confusion matrices and the ranking."""
    make = partial((FullReport if full else Report).of, table=table, with_importance=importance)
    _run("report", given, make, table=table, full=full or None, importance=importance or None)


@program.command()
@options.study
@options.one_object
@options.output
def trace(number: str | None, what_if: str | None, **given: Any) -> None:
    """Print the working for every test object, or for one."""

    def make(plan: Plan) -> View:
        if number is not None and what_if is not None:
            tell_notes(["A what-if is a new object, so --object changes nothing."])
        values = None if what_if is None else typed_values(plan.dataset.attributes, what_if)
        return Trace.of(plan, number, values)

    _run("trace", given, make, object=number, what_if=what_if)


@program.command()
@options.study
@click.option(
    "--max-k", type=click.IntRange(1, MOST_K), help=f"The last k; {DEFAULT_MAX_K} by default."
)
@click.option(
    "--pick", is_flag=True, help="Also choose k, by leave-one-out on the training objects."
)
@click.option("--training", is_flag=True, help="Also show the score on the training objects.")
@options.output
def tune(max_k: int | None, pick: bool, training: bool, **given: Any) -> None:
    """Print the score for each k and metric, and the bracket on the Bayes error."""

    def make(plan: Plan) -> View:
        if given["k"] is not None:
            tell_notes(["Every k is tried, so -k changes nothing. --max-k sets the last."])
        if max_k and max_k > plan.limit.k:
            tell_notes([f"k stops at {plan.limit.k}: {plan.limit.cause}."])
        return Tune.of(plan, max_k or DEFAULT_MAX_K, pick, training)

    _run("tune", given, make, max_k=max_k, pick=pick or None, training=training or None)


@program.command()
@click.argument("train", required=False, type=FILE)
@click.argument("test", metavar="[NEW]", required=False, type=FILE)
@options.training_only
@click.option("--threshold", metavar="CLASS=SHARE", help="Give this class from this share on.")
@click.option(
    "--only", metavar="COLUMNS", multiple=True, help="The columns to write, such as id,prediction."
)
@options.output
def predict(threshold: str | None, only: tuple[str, ...], **given: Any) -> None:
    """Write the rows of NEW with a prediction and each class's share.

    The setting is chosen automatically unless part of it is given.
    """

    def make(plan: Plan) -> View:
        if given["output"] and plan.experiment.tested.original:
            has_tabs = plan.experiment.tested.original.dialect.delimiter == "\t"
            format_of(given["output"], given["form"], tabs=has_tabs)
        view = Predictions(plan, only, threshold)
        tell_notes(view.notes)
        return view

    _choose_unless_given(given, but_for={"ties"})
    _run("predict", given, make, threshold=threshold, only=only)


@program.command()
@options.study
@click.option(
    "--object", "number", metavar="N", help="Trace this training object: its number or name."
)
@options.output
def suspects(number: str | None, **given: Any) -> None:
    """List the training objects whose neighbours say another class, worst first."""

    def make(plan: Plan) -> View:
        view = Suspects(plan)
        return view if number is None else Trace.of(replace(plan, runs=(view.run,)), number)

    # How the vote is taken is no reason to give up choosing the distances.
    _choose_unless_given(given, but_for={"k", "rule", "ties", "priors"})
    _run("suspects", given, make, object=number)


@program.command()
@click.argument("file", type=FILE)
@folder
@click.option("--split", default=DEFAULT_FRACTION, metavar="FRACTION", help="The share to test on.")
@options.seed
@options.reading
@options.force
def split(file: str, folder: Path, split: float, seed: int, force: bool, **given: Any) -> None:
    """Divide one table, class by class, into a training and a test file."""
    with progress_line():
        job = file, folder.expanduser(), made_from(ReadOptions, given), split, seed
        paths, notes = split_file(*job, force=force)
    tell_notes(notes)
    tell(f"Wrote {paths[0]} and {paths[1]}.")


@program.command()
@options.study
@click.option(
    "--answers",
    type=options.FILE,
    multiple=True,
    help="What a program printed. Repeat it, or name a folder, for a whole class.",
)
@click.option("--template", is_flag=True, help="Write an empty answer sheet instead.")
@options.output
def check(answers: tuple[str, ...], template: bool, **given: Any) -> None:
    """Compare students' answers. Exits with 1 if they differ, and 2 if it cannot tell.

    TRAIN may be a folder of exercise sets. Each answer's name then begins with its set's number.
    """
    source = source_from(given)

    def plan_of(train: str) -> Plan:
        return make_plan(replace(source, train=train).load(), request_from(given))

    if template == bool(answers):
        raise InputError("Give either --answers, or --template for an empty answer sheet.")
    if template and given["output"]:
        sheet = {given["output"].expanduser(): answer_sheet(plan_of(source.train))}
        write_files(sheet, force=given["force"], inputs=source.paths)
    elif template:
        sys.stdout.buffer.write("".join(answer_sheet(plan_of(source.train))).encode())
    else:
        papers, sets = papers_in(answers), sets_in(source.train) if source.train else {}
        read = [file for path in (*papers, *sets.values()) for file in files_of(path)]
        given["train"] = next(iter(sets.values()), given["train"])
        make = partial(Check.of, paths=papers, sets=sets, plan_of=plan_of)
        if status := _run("check", given, make, read, named=source, answers=answers).status:
            sys.exit(status)


@program.command()
@folder
@options.declared(Recipe)
@options.force
def generate(folder: Path, force: bool, **given: Any) -> None:
    """Make up train.txt and test.txt. A size that is not given is as suits the kind."""
    with progress_line():
        recipe = made_from(Recipe, given)
        summary = generator.generate(recipe, folder.expanduser(), force=force)
    tell(summary)


def _choose_unless_given(given: Options, but_for: set[str]) -> None:
    """Make the setting automatic, unless some part of it is given. Then it has one metric."""
    request = request_from(given)
    given["auto"] |= not (request.metrics or request.given.keys() - but_for)
    if not (given["auto"] or request.metrics):
        given["metrics"] = (Method.metric,)


def _run[Shown: View](
    verb: str,
    given: Options,
    make: Callable[[Plan], Shown],
    also_read: Sequence[str] = (),
    named: Source | None = None,
    **more: object,
) -> Shown:
    """Load, plan, and deliver the view that `make` gives. `more` has the verb's own options."""
    output = given["output"] and given["output"].expanduser()
    form = given["form"]
    if output:
        form = format_of(output, form, tabs=verb == "predict")
    form = form or ("csv" if more.get("table") or verb == "predict" else "text")
    if given["ascii"] or (form == "text" and not output):
        choose_glyphs(given["ascii"])
    source, request = source_from(given), request_from(given)
    inputs = [*source.paths, *also_read]
    check_targets([output] if output else [], given["force"], inputs)
    command = command_line(verb, named or source, request, form, **more)
    if given["force"] and not output:
        tell_notes(["No file is written without --output, so --force changes nothing."])
    idle = [name for name in IDLE_IN.get(form, ["table"]) if (given | more).get(name)]
    tell_notes(f"{flag(name)} changes nothing in {form}." for name in idle)
    with progress_line():
        dataset = source.load(originals=verb == "predict")
        tell_notes(dataset.notes)  # these first, since they may explain an error below
        plan = PLANS.get(verb, make_plan)(dataset, request)
        advice = plan.speed_advice
        tell_notes([*plan.notes[len(dataset.notes) :], advice, plan.long_wait])
        view = make(plan)
        deliver(view, form, command, output, given["force"], inputs)
    if plan.speed_advice != advice:  # Numba has failed meanwhile
        tell_notes([plan.speed_advice])
    return view


def _require_terminal(instead: str) -> None:
    screen = sys.stdout if os.name == "nt" else sys.stderr  # where Textual draws
    if not (sys.stdin.isatty() and screen.isatty()) or os.environ.get("TERM") == "dumb":
        raise InputError(f"The app needs a terminal. For the results as text, run: {instead}")


def _start(given: Options, *, tour: bool = False) -> None:
    source, request = source_from(given), request_from(given)
    _require_terminal(command_line("report", source, request))
    choose_glyphs(given["ascii"])
    given["show"] = given["show"] and metric_named(given["show"]).name
    launch(made_from(Opening, given | {"source": source, "request": request, "tour": tour}))
