"""Every kind that `generate` writes, and what there is to say about it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tui_knn import progress
from tui_knn.classroom import recipes as drawing
from tui_knn.classroom.exercises import exercises
from tui_knn.classroom.recipes import Recipe
from tui_knn.classroom.revealing import revealing
from tui_knn.classroom.sheets import key, questions
from tui_knn.output import write_files
from tui_knn.phrases import counted
from tui_knn.views.numbers import percent


class Written(NamedTuple):
    files: tuple[Path, Path]  # of the first set, if there are several
    summary: str


def generate(recipe: Recipe, folder: Path, *, force: bool = False) -> Written:
    if recipe.kind == "exercise":
        return _exercises(recipe, folder, force)
    train, test = drawing.pair_in(folder)
    if recipe.kind == "revealing":
        write_files(revealing(recipe).files(folder), force=force)
    else:
        drawing.write_drawn(recipe, folder, force=force)
    summary = f"Wrote {train} and {test}, with seed {recipe.seed}."
    if recipe.kind != "clusters":
        return Written((train, test), summary)
    error = drawing.bayes_error(recipe)
    bayes = "too slow to work out at this size" if error is None else percent(error)
    return Written((train, test), f"{summary} The true Bayes error is {bayes}.")


def _exercises(recipe: Recipe, folder: Path, force: bool) -> Written:
    files: dict[Path, Iterable[str]] = {}
    plans = {}
    for done, (systems, plan) in enumerate(exercises(recipe)):
        progress.report("Making exercises", done / recipe.sets)
        name = f"{done + 1:02}"
        plans[name] = plan
        files |= systems.files(folder / name)
        files[folder / name / "questions.txt"] = questions(name, plan)
    files[folder / "key.txt"] = key(plans, recipe.seed)
    write_files(files, force=force)
    sets = counted(recipe.sets, "set")
    summary = (
        f"Wrote {sets} in {folder}, and the key {folder / 'key.txt'}, with seed {recipe.seed}."
    )
    return Written(drawing.pair_in(folder / "01"), summary)
