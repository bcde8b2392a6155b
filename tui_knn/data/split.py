"""Writing one table as a training and a test file."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from tui_knn.arrays import Ints
from tui_knn.data.assembly import assemble
from tui_knn.data.cells import FORMULA_SIGNS, clean, is_number, read_number, spell_number
from tui_knn.data.choices import references
from tui_knn.data.dataset import Column, Dataset, Role
from tui_knn.data.fields import Grid
from tui_knn.data.folds import held_out
from tui_knn.data.identifiers import ID, INDEX
from tui_knn.data.load import load, open_grid, prepare_training
from tui_knn.data.options import ReadOptions
from tui_knn.data.readers.shape import COMMENT_MARKS
from tui_knn.data.table import Table
from tui_knn.errors import InputError
from tui_knn.output import check_targets, write_files
from tui_knn.progress import Progress, silent


def split_file(
    path: str,
    folder: Path,
    options: ReadOptions,
    fraction: float,
    seed: int,
    *,
    force: bool = False,
    progress: Progress = silent,
) -> tuple[tuple[Path, Path], tuple[str, ...]]:
    """Write train.csv and test.csv, each with a header. Returns their paths, and notes."""
    if not 0 < fraction < 1:
        raise InputError(f"The test fraction is {fraction:g}. Give one between 0 and 1, like 0.3.")
    paths = folder / "train.csv", folder / "test.csv"
    check_targets(paths, force, [path])
    with ExitStack() as files:
        grid, roles = prepare_training(open_grid(path, options, progress, files), options)
        dataset = assemble(grid, roles, None)
        tested = held_out(dataset.train.labels, fraction, seed)
        if not tested.any():
            raise InputError(
                f"{grid.name}: a fraction of {fraction:g} leaves no object for testing. "
                "Give a larger one, or more objects."
            )
        parts = zip(paths, (grid.lines[~tested], grid.lines[tested]), strict=True)
        write_files({p: _text(grid.table, dataset.columns, at) for p, at in parts}, force=force)
    advice = _advice(paths, grid, dataset, progress)
    return paths, (*dataset.notes, *advice)


def _text(table: Table, columns: Sequence[Column], lines: Ints) -> Iterator[str]:
    header = [_guarded(_heading(column, table)) for column in columns]
    body = (
        [_cell(row.cells[column.number - 1], table) for column in columns]
        for row in table.rows_at(lines.tolist())
    )
    rows = chain([header], body)
    while run := list(islice(rows, max(10_000 // len(columns), 1))):
        table.source.report()
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(run)
        yield text.getvalue()


def _heading(column: Column, table: Table) -> str:
    """A column that had no name gets one that says what it is."""
    unnamed = not table.headings[column.number - 1].name
    return "id" if unnamed and column.reason in (ID, INDEX) else column.name


def _cell(text: str, table: Table) -> str:
    """The cell as typed, except that a number gets a decimal point and no other marks."""
    if table.decimal != "," and text.removeprefix("-").replace(".", "", 1).isdecimal():
        return text  # as most cells are
    text = clean(text)
    if text in table.missing:
        return "?"
    number = read_number(text, table.decimal)
    if number is None:
        return _guarded(text)
    with suppress(ValueError):
        if float(text) == number and text.isascii():
            return text
    return spell_number(number)


def _guarded(word: str) -> str:
    """The word, marked so that no spreadsheet runs it and no reader takes it for a comment."""
    if word.startswith(FORMULA_SIGNS) and len(word) > 1 and not is_number(word):
        return f"'{word}'" if word.endswith("'") else f"'{word}"
    return f"'{word}'" if word.startswith(COMMENT_MARKS) or clean(word) != word else word


def _advice(
    paths: tuple[Path, Path], grid: Grid, dataset: Dataset, progress: Progress
) -> list[str]:
    """The options that the new files need, if they would be read otherwise without any."""

    def reload(options: ReadOptions) -> Dataset | None:
        with suppress(InputError):
            return load(str(paths[0]), str(paths[1]), options, progress)
        return None

    plain = reload(ReadOptions())
    if plain and _reading(plain) == _reading(dataset):
        return []
    columns = {str(number): column for number, column in enumerate(dataset.columns, 1)}
    fields = {n: grid.fields[c.number - 1] for n, c in columns.items() if c.role is Role.ATTRIBUTE}
    options = ReadOptions(
        label=next(n for n, column in columns.items() if column.role is Role.CLASS),
        ignore=tuple(n for n, column in columns.items() if column.role is Role.IGNORED),
        nominal=tuple(n for n, field in fields.items() if columns[n].nominal and len(field.values)),
        numeric=tuple(n for n, field in fields.items() if not columns[n].nominal and field.words),
        header=True,
    )
    told = reload(options)
    lost = [str(c.number) for c in told.columns if c.role is Role.IGNORED] if told else fields
    options = replace(options, keep=tuple(n for n in lost if n in fields))
    flags = [f"--{name} {','.join(given)}" for name, given in references(options).items() if given]
    return [f"To read the new files as {grid.name} was read, pass --header {' '.join(flags)}."]


def _reading(dataset: Dataset) -> object:
    kinds = [(c.role, c.nominal and c.role is Role.ATTRIBUTE) for c in dataset.columns]
    return kinds, len(dataset.train) + len(dataset.test or ())
