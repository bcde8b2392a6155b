"""The commands."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from tui_knn.cli import options
from tui_knn.cli.options import Options, made_from, one_of, settings_from, source_from
from tui_knn.cli.streams import choose_glyphs, deliver, progress_line, tell, tell_notes
from tui_knn.data import generate as generator
from tui_knn.data.folds import DEFAULT_FRACTION
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import metric_named
from tui_knn.output import check_targets
from tui_knn.progress import Progress, silent
from tui_knn.study.plan import Plan, make_plan
from tui_knn.study.study import Study
from tui_knn.study.tuning import DEFAULT_MAX_K
from tui_knn.study.what_if import typed_values
from tui_knn.views.command import PANES, THEMES, command_line
from tui_knn.views.formats import View, format_of
from tui_knn.views.report import Report
from tui_knn.views.trace import Trace
from tui_knn.views.tune import Tune

folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
theme = click.option("--theme", type=one_of(THEMES), default="terminal", help="The colours.")


class AppByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, "-h", "--help", "--version")
        if args and not named and not os.path.exists(args[0]):
            from difflib import get_close_matches

            for meant in get_close_matches(args[0], self.commands, n=1, cutoff=0.78):
                raise InputError(f"{args[0]} is no file or command. Did you mean {meant}?")
        return super().parse_args(ctx, args if named else ["app", *args])


@click.group(cls=AppByDefault, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tui-knn")
def commands() -> None:
    """k nearest neighbours, with the working shown.

    \b
    tui-knn                 opens the app on the worked example
    tui-knn TRAIN [TEST]    opens it on these files

    Each command lists its options under --help.
    """


@commands.command()
@options.study
@options.one_object
@click.option("--pane", type=one_of(PANES), default="trace", help="The pane to open on.")
@click.option("--show", metavar="METRIC", help="The metric to show first.")
@theme
def app(**given: Any) -> None:
    """Open the app. This is what runs when no command is named."""
    if "-" in (given["train"], given["test"]):
        raise InputError(
            "The app takes its keys from standard input. Use tui-knn report - instead."
        )
    _start(given if given["train"] or given["sample"] else given | {"sample": "worked"})


@commands.command()
@options.in_ascii
@theme
@click.pass_context
def demo(ctx: click.Context, /, **given: Any) -> None:
    """Play a captioned tour of about two minutes. Any key takes over."""
    _start(app.make_context("app", [], ctx).params | given | {"sample": "worked"}, tour=True)


@commands.command()
@options.study
@options.output
@click.option("--table", type=one_of(["predictions", "matrix"]), help="What the CSV holds.")
def report(table: str | None, **given: Any) -> None:
    """Print the confusion matrices and the ranking."""
    _run("report", given, partial(Report.of, table=table), table=table)


@commands.command()
@options.study
@options.one_object
@options.output
def trace(number: int | None, what_if: str | None, **given: Any) -> None:
    """Print the working for every test object, or for one."""

    def make(plan: Plan, progress: Progress) -> View:
        if number is not None and what_if is not None:
            tell_notes(["A what-if is a new object, so --object changes nothing."])
        values = None if what_if is None else typed_values(plan.dataset.attributes, what_if)
        on_screen = sys.stdout.isatty() and not given["output"]  # the text is its own progress
        return Trace.of(plan, silent if on_screen else progress, number, values)

    _run("trace", given, make, object=number, what_if=what_if)


@commands.command()
@options.study
@click.option(
    "--max-k", type=click.IntRange(1, 1000), help=f"The last k; {DEFAULT_MAX_K} by default."
)
@click.option(
    "--pick", is_flag=True, help="Also choose k, by leave-one-out on the training objects."
)
@options.output
def tune(max_k: int | None, pick: bool, **given: Any) -> None:
    """Print the score for each k and metric, and the bracket on the Bayes error."""

    def make(plan: Plan, progress: Progress) -> View:
        if given["k"] is not None:
            tell_notes(["Every k is tried, so -k changes nothing. --max-k sets the last."])
        if max_k and max_k > plan.limit.k:
            tell_notes([f"k stops at {plan.limit.k}: {plan.limit.cause}."])
        return Tune.of(plan, progress, max_k or DEFAULT_MAX_K, pick)

    _run("tune", given, make, max_k=max_k, pick=pick or None)


@commands.command()
@options.study
@options.output
def suspects(**given: Any) -> None:
    """List the training objects whose neighbours say another class, worst first."""
    from tui_knn.views.suspects import Suspects

    # How the vote is taken is no reason to give up choosing the distances.
    given["auto"] |= not (
        given["metrics"] or options.given_settings() - {"k", "rule", "ties", "priors"}
    )
    given["metrics"] = given["metrics"] or (() if given["auto"] else (Method.metric,))
    given["loo"] = not (given["split"] or given["cv"] or given["test"])
    _run("suspects", given, Suspects.of)


@commands.command(context_settings={"show_default": True})
@folder
@click.option("--train", default=generator.Recipe.train, help="Training objects.")
@click.option("--test", default=generator.Recipe.test, help="Test objects.")
@click.option("--attributes", default=generator.Recipe.attributes, help="Attributes of each.")
@click.option("--classes", default=generator.Recipe.classes, help="Classes, numbered from 0.")
@click.option("--low", default=generator.Recipe.low, help="The smallest value.")
@click.option("--high", default=generator.Recipe.high, help="The largest value.")
@click.option("--kind", type=one_of(generator.KINDS), default=generator.Recipe.kind)
@options.seed
@options.force
def generate(folder: Path, force: bool, **given: Any) -> None:
    """Make up train.txt and test.txt."""
    with progress_line() as progress:
        recipe = made_from(generator.Recipe, given)
        paths = generator.generate(recipe, folder.expanduser(), force=force, progress=progress)
    tell(f"Wrote {paths[0]} and {paths[1]}.")


@commands.command()
@click.argument("file")
@folder
@click.option("--split", default=DEFAULT_FRACTION, metavar="FRACTION", help="The share to test on.")
@options.seed
@options.reading
@options.force
def split(file: str, folder: Path, split: float, seed: int, force: bool, **given: Any) -> None:
    """Divide one table, class by class, into a training and a test file."""
    from tui_knn.data.split import split_file

    with progress_line() as progress:
        job = file, folder.expanduser(), made_from(ReadOptions, given), split, seed
        paths, notes = split_file(*job, force=force, progress=progress)
    tell_notes(notes)
    tell(f"Wrote {paths[0]} and {paths[1]}.")


def _run(verb: str, given: Options, make: Callable[[Plan, Progress], View], **more: object) -> None:
    output = given["output"] and given["output"].expanduser()
    form = (
        given["form"] or (output and format_of(output)) or ("csv" if more.get("table") else "text")
    )
    if given["ascii"] or (form == "text" and not output):
        choose_glyphs(given["ascii"])
    source, settings = source_from(given), settings_from(given)
    check_targets([output] if output else [], given["force"], source.paths)
    with progress_line() as progress:
        study = Study(source.load(progress))
    tell_notes(study.dataset.notes)  # these first, since they may explain an error below
    with progress_line() as progress:
        plan = make_plan(study, settings, progress)
    advice = plan.speed_advice
    tell_notes(
        [*plan.notes[len(study.dataset.notes) :], *_idle_options(given | more, form), advice]
    )
    command = command_line(verb, source, settings, form, **more)
    with progress_line() as progress:
        deliver(make(plan, progress), form, command, output, given["force"], source.paths)
    if plan.speed_advice != advice:
        tell_notes([plan.speed_advice])


def _idle_options(given: Options, form: str) -> Iterator[str]:
    if given["force"] and not given["output"]:
        yield "No file is written without --output, so --force changes nothing."
    if given.get("table") and form != "csv":
        yield f"--table says what a CSV holds, so it changes nothing in {form}."
    if given["ascii"] and form == "csv":
        yield "A CSV keeps the data's own characters, so --ascii changes nothing."


def _start(given: Options, *, tour: bool = False) -> None:
    source, settings = source_from(given), settings_from(given)
    screen = sys.stdout if os.name == "nt" else sys.stderr  # where Textual draws
    if not (sys.stdin.isatty() and screen.isatty()) or os.environ.get("TERM") == "dumb":
        instead = command_line("report", source, settings)
        raise InputError(f"The app needs a terminal. For the results as text, run: {instead}")
    choose_glyphs(given["ascii"])
    given["show"] = given["show"] and metric_named(given["show"]).name
    from tui_knn.app.launch import Opening, launch

    launch(made_from(Opening, given | {"source": source, "settings": settings, "tour": tour}))
