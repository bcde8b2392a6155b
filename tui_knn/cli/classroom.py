"""The commands for teaching."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from tui_knn.classroom.recipes import Recipe
from tui_knn.cli import options
from tui_knn.cli.commands import _run, folder
from tui_knn.cli.commands import program as program
from tui_knn.cli.options import made_from, request_from, source_from
from tui_knn.cli.streams import progress_line, tell
from tui_knn.errors import InputError
from tui_knn.output import write_files
from tui_knn.study.plan import Plan, make_plan
lazy from tui_knn.classroom import generator
lazy from tui_knn.classroom.check import Check, answer_sheet, files_of, papers_in, sets_in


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
