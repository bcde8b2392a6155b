"""The commands for teaching."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from tui_knn.classroom.recipes import Recipe
from tui_knn.cli import BAD_INPUT, options
from tui_knn.cli.commands import _run, folder
from tui_knn.cli.commands import program as program
from tui_knn.cli.options import made_from
from tui_knn.cli.streams import progress_line, tell, tell_notes
lazy from tui_knn.classroom import generator
lazy from tui_knn.classroom.marking import files_in
lazy from tui_knn.classroom.verdict import Check


@program.command()
@options.study
@click.option(
    "--answers",
    metavar="FILE",
    multiple=True,
    required=True,
    help="Decisions, a matrix or distances. Repeat it, or name a folder, for a whole class.",
)
@options.output
def check(answers: tuple[str, ...], **given: Any) -> None:
    """Compare a student's answers, and name the slip behind them. Exits with 1 if they differ."""
    paths = [*files_in(answers)]
    view = _run("check", given, partial(Check.of, paths=paths), paths, answers=answers)
    tell_notes(view.notes)
    if not all(paper.agrees for paper in view.papers):
        sys.exit(BAD_INPUT if any(paper.error for paper in view.papers) else 1)


@program.command()
@folder
@options.declared(Recipe)
@options.force
def generate(folder: Path, force: bool, **given: Any) -> None:
    """Make up train.txt and test.txt. A size that is not given is as suits the kind."""
    with progress_line():
        recipe = made_from(Recipe, given)
        written = generator.generate(recipe, folder.expanduser(), force=force)
    tell(written.summary)
