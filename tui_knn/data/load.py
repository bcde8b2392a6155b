"""From paths to a data set: file → format → table → roles → decision systems."""

import os
from collections.abc import Sequence
from dataclasses import replace

from tui_knn.data.dataset import Dataset
from tui_knn.data.files import STANDARD_INPUT, File, opened
from tui_knn.data.formats import format_of, sheet
from tui_knn.data.infer.assembly import assemble, widen
from tui_knn.data.infer.class_column import UnclearClass
from tui_knn.data.infer.header import without_totals
from tui_knn.data.infer.roles import assign_roles
from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.data.table import ReadRequest, Table, read_columns
from tui_knn.errors import Advice, InputError
from tui_knn.options import changed
from tui_knn.phrases import listed, quoted
lazy from tui_knn.data.source_rows import SourceRows

__all__ = ["UnclearClass", "files_meant", "load", "read_tables"]

_FORMAT_OPTIONS = {"delimiter", "decimal", "header", "encoding", "sheet", "test_sheet"}


def load(
    train: str,
    test: str | None = None,
    options: ReadOptions = AS_FOUND,
    *,
    originals: bool = False,
) -> Dataset:
    """Read a training file and perhaps a test file, or a folder of both. `-` is standard input.

    With `originals`, each system also keeps its file's rows as they were.
    """
    if train == test == STANDARD_INPUT:
        raise InputError("Standard input (-) can be only one of the two files. Name the other.")
    with opened(files_meant(train, test), options.encoding) as files:
        for file in files if originals else ():
            file.hold()
        title = " and ".join(file.name for file in files)
        twice = len(files) == 1 and sheet.holds_test(files[0], options)
        training, *others = read_tables(files * 2 if twice else files, options)
        testing = widen(others[0], training) if others else None
        training, roles = assign_roles(widen(training, others[0]) if others else training, options)
        dataset = assemble(title, training, roles, testing, options)
    if originals:
        rows = SourceRows(training.raw, training.lines, roles.label, training.raw)
        dataset = replace(dataset, train=replace(dataset.train, original=rows))
    if originals and dataset.test:
        rows = SourceRows(others[0].raw, dataset.test.lines, None, training.raw)
        dataset = replace(dataset, test=replace(dataset.test, original=rows))
    return dataset


def files_meant(train: str, test: str | None = None) -> list[str]:
    """The files to read. A folder stands for the pair that `generate` or `split` wrote there."""
    first = _in_folder(train)
    return first if test is None else [first[0], _in_folder(test)[-1]]


def _in_folder(path: str) -> list[str]:
    if path == STANDARD_INPUT or not os.path.isdir(folder := os.path.expanduser(path)):
        return [path]
    pairs = [
        [os.path.join(folder, f"{part}.{end}") for part in ("train", "test")]
        for end in ("txt", "csv")
    ]
    if len(found := [pair for pair in pairs if all(map(os.path.isfile, pair))]) != 1:
        raise InputError(
            f"{path} is a folder, but does not hold just one pair: train.txt and test.txt, or "
            "train.csv and test.csv. Name the files in it."
        )
    return found[0]


def read_tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    """The training file's table, and the test file's if there is one."""
    if options.decimal not in (None, ".", ","):
        cause = f"{quoted(options.decimal)} is no decimal mark."
        raise InputError(cause, Advice("For a point or a comma", "decimal"))
    formats = list(map(format_of, files))
    idle = changed(options).keys() & _FORMAT_OPTIONS
    idle -= {option for each in formats for option in each.options}
    if "sheet" in idle or (options.test_sheet is not None and not sheet.is_sheet(files[-1])):
        name = files[0 if "sheet" in idle else -1].name
        raise InputError(f"{name} is no workbook, so it has no sheet to choose. Name none.")
    tables: list[Table] = []
    for file, reader in zip(files, formats, strict=True):
        request = ReadRequest(file, options, tables[0] if tables else None)
        table = reader.read(request)  # a format that stores columns gives them at once
        tables.append(
            without_totals(table if isinstance(table, Table) else read_columns(table, request))
        )
    if idle:
        choices = listed(sorted(idle))
        tables[0].origin.note(f"its format leaves no choice of {choices}, so that has no effect.")
    return tables
