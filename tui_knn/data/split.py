"""Writing one table as a training and a test file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from tui_knn.arrays import Bools
from tui_knn.data.cells import is_missing, word_key
from tui_knn.data.dataset import Column, Dataset, Role
from tui_knn.data.folds import held_out
from tui_knn.data.infer.roles import NUMBERINGS
from tui_knn.data.load import load
from tui_knn.data.options import AS_FOUND, ASKS, ReadOptions
from tui_knn.data.table import RawTable
from tui_knn.errors import Advice, InputError, Note
from tui_knn.options import changed
from tui_knn.output import check_targets, write_files


def split_file(
    path: str, folder: Path, options: ReadOptions, fraction: float, seed: int, force: bool = False
) -> tuple[tuple[Path, Path], tuple[Note, ...]]:
    """Write train.csv and test.csv, each with a header. Returns their paths, and notes."""
    if not 0 < fraction < 1:
        raise InputError(f"The test fraction is {fraction:g}. Give one between 0 and 1, like 0.3.")
    paths = folder / "train.csv", folder / "test.csv"
    check_targets(paths, force, [path])
    if options.test_sheet is not None or Path(path).expanduser().is_dir():
        raise InputError(
            "A split divides one table, so it has no use for a test sheet or a folder."
        )
    dataset = load(path, None, options, originals=True)
    whole, rows = dataset.train, dataset.train.original
    assert rows
    tested = held_out(whole.labels, fraction, seed, whole.groups)
    if not tested.any():
        cause = f"{whole.source}: a fraction of {fraction:g} leaves no object for testing."
        raise InputError(f"{cause} Give a larger one, or more objects.")
    # In a file that had no header, each column gets a name that says what it is.
    names = [""] * max(len(rows.names), dataset.columns[-1].number)
    for column in dataset.columns:
        is_id = column.reason in NUMBERINGS and column.name == f"column {column.number}"
        names[column.number - 1] = "id" if is_id else column.name
    copies = dict(zip(paths, (rows.part(~tested, names), rows.part(tested, names)), strict=True))
    write_files({written: copy.pieces for written, copy in copies.items()}, force=force)

    notes = [Note(f"{each.name}: {note}") for each in paths for note in copies[each].notes]
    for needed in _attempts(dataset, rows.table, options):
        if _reads_alike(paths[0], needed, dataset, ~tested):
            break
    if needed != AS_FOUND:
        text = f"The new files need options to be read as {whole.source} was."
        notes.append(Note(text, tuple(_advice(replace(needed, header=True)))))
    return paths, (*dataset.notes, *notes)


def _attempts(dataset: Dataset, raw: RawTable, given: ReadOptions) -> Iterator[ReadOptions]:
    """Options for the new files, from the fewest to those that leave nothing to be guessed."""
    spelled = [dataset.classes, *(each.levels or () for each in dataset.attributes)]
    words = sorted({word for each in spelled for word in each if is_missing(word)})
    options = replace(given, word=tuple(words), sheet=None, header=given.header or None)
    if not raw.delimiter:
        options = replace(options, delimiter=None, encoding=None)
    if any(len({*map(word_key, each)}) < len(each) for each in spelled):
        options = replace(options, merge=False)
    yield options
    options = replace(options, decimal=raw.decimal)  # what showed it may be in the test file
    yield options

    columns: dict[str, Any] = {"label": (), "ignore": (), "keep": (), "nominal": (), "numeric": ()}
    for kind, run in groupby(dataset.columns, _kind):
        first, *others = (str(column.number) for column in run)
        columns[kind] += ("-".join([first, *others[-1:]]),)
    yield replace(options, **columns | {"label": columns["label"][0]})


def _kind(column: Column) -> str:
    """The option that gives a column its role and its type."""
    if column.role is Role.ATTRIBUTE:
        return "nominal" if column.nominal else "numeric"
    return "label" if column.role is Role.CLASS else "ignore"


def _reads_alike(path: Path, options: ReadOptions, whole: Dataset, rows: Bools) -> bool:
    """Whether the file gives the same roles, types and numbers as these rows of the whole."""
    with suppress(InputError):
        part = load(str(path), None, options)
        if list(map(_kind, part.columns)) == list(map(_kind, whole.columns)):
            numeric = [each.levels is None for each in whole.attributes]
            read, meant = part.train.values[:, numeric], whole.train.values[rows][:, numeric]
            return np.array_equal(read, meant, equal_nan=True)
    return False


def _advice(options: ReadOptions) -> Iterator[Advice]:
    for name, value in changed(options).items():
        purpose = f"For what is to {ASKS[name]}" if name in ASKS else "Also"
        for each in value if name == "word" else [value]:
            yield Advice(purpose, name, ",".join(each) if isinstance(each, tuple) else each)
