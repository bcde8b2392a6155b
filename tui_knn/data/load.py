"""From paths to a data set: file → format → table → roles → decision systems."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tui_knn.data.cells import is_word, name_key
from tui_knn.data.dataset import Dataset
from tui_knn.data.files import STANDARD_INPUT, File, opened
from tui_knn.data.formats import Format, format_of, sheet
from tui_knn.data.infer import Says, says
from tui_knn.data.infer.assembly import assemble, widen
from tui_knn.data.infer.class_column import UnclearClass
from tui_knn.data.infer.header import without_totals
from tui_knn.data.infer.roles import assign_roles
from tui_knn.data.options import AS_FOUND, ReadOptions, Role
from tui_knn.data.table import Declaration, ReadRequest, Table, read_columns
from tui_knn.errors import Advice, InputError
from tui_knn.options import changed
from tui_knn.phrases import listed, quoted
lazy from tui_knn.data.source_rows import SourceRows

__all__ = ["UnclearClass", "class_file", "files_meant", "load", "read_tables"]

_FORMAT_OPTIONS = {"delimiter", "decimal", "header", "encoding", "sheet", "test_sheet"}
_VALUES = {"x", "features", "data", "values", "inputs", "attributes"}
_CLASSES = {"y", "label", "labels", "target", "targets", "class", "classes"}
_NAME_PARTS = r"train(?:ing)?|test(?:ing)?|\d+|(?:(?!train|test)[^\W\d_])+"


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
        training, *others = read_tables(files, options)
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
    twice = len(files) == 1 and sheet.holds_test(files[0], options)
    first, last = files[0], files[-1]
    classes = last if _holds_classes(last.name, first.name) else None
    form = format_of(first)
    table = without_totals(_read(form, ReadRequest(first, options, None, twice)))
    tables = [_with_classes(table, first, options, classes)]
    idle = (changed(options).keys() & _FORMAT_OPTIONS) - form.options
    if twice or (last is not first and (tables[0] is table or not classes)):
        if "encoding" in form.options:
            last.training_encoding = first.encoding
        form = format_of(last)
        table = without_totals(_read(form, ReadRequest(last, options, tables[0], twice)))
        tables.append(_with_classes(table, last, options, None))
        idle -= form.options
    if "sheet" in idle or (options.test_sheet is not None and not sheet.is_sheet(files[-1])):
        name = files[0 if "sheet" in idle else -1].name
        raise InputError(f"{name} is no workbook, so it has no sheet to choose. Name none.")
    if idle:
        choices = listed(sorted(idle))
        tables[0].origin.note(f"its format leaves no choice of {choices}, so that has no effect.")
    return tables


def _read(form: Format, request: ReadRequest) -> Table:
    table = form.read(request)
    return table if isinstance(table, Table) else read_columns(table, request)


def _holds_classes(name: str, values: str) -> bool:
    """Whether a file or sheet is named for the classes of another, as y_train is for X_train."""
    own, theirs = (re.findall(_NAME_PARTS, each.casefold()) for each in (name, values))
    rest = [part for part in own if part not in _CLASSES]
    return rest != own and rest == [part for part in theirs if part not in _VALUES]


def class_file(path: str) -> str | None:
    """The file beside this one that is named for its classes, if there is just one."""
    folder, name = os.path.split(os.path.expanduser(path))
    with suppress(OSError, ValueError):
        found = [each for each in os.listdir(folder or ".") if _holds_classes(each, name)]
        return os.path.join(folder, found[0]) if len(found) == 1 else None
    return None


def _with_classes(table: Table, file: File, options: ReadOptions, given: File | None) -> Table:
    """The table with its classes, if they stand apart: in the `given` file, or one beside it."""
    options = replace(options, header=False, sheet=None, test_sheet=None)
    if given:
        return _joined(table, given, options)
    if table.raw.sheet:
        sheets = [each for each in sheet.workbook_of(file).visible if each != table.raw.sheet]
        found = [each for each in sheets if _holds_classes(each, table.raw.sheet)]
        if found := found or [each for each in sheets if each.casefold() in _CLASSES]:
            return _joined(table, file, replace(options, sheet=found[0]))
    if path := class_file(file.path):
        with opened([path], options.encoding) as (beside,):
            return _joined(table, beside, options)
    return table


def _joined(table: Table, file: File, options: ReadOptions) -> Table:
    """The table with the file's last column as its class, if that has one for each row."""
    mark = table.raw.delimiter if table.raw.delimiter in ("\t", ";") else ","
    try:
        apart = _read(format_of(file), ReadRequest(file, replace(options, delimiter=mark)))
    except InputError:
        apart = None
    rows, extra = len(table.lines), len(apart.lines) - len(table.lines) if apart else -1
    if not apart or extra not in (0, 1) or not _is_row_for_row(apart, table):
        if not options.label and not any(says(each.name) & Says.CLASS for each in table.series):
            source = apart.name if apart else file.name
            table.origin.note(
                f"{source} is not used: it lacks a class for each of the {rows} rows."
            )
        return table
    name = apart.series[-1].text(0) if extra else apart.series[-1].name
    name = (name if is_word(name) else "class") if table.named else ""
    number, known = len(table.series) + 1, {name_key(each.name) for each in table.series}
    asked = name_key(options.label or name) in (name_key(name), str(number))
    if not asked or (name and name_key(name) in known):
        return table
    series = apart.series[-1].select(slice(extra, None))
    series = replace(series, number=number, declared=Declaration(name, Role.CLASS))
    advice = Advice("To take one of its own columns instead", "label")
    table.origin.note(f"its classes are read from {apart.name}, row for row.", advice)
    return replace(table, series=[*table.series, series])


def _is_row_for_row(apart: Table, table: Table) -> bool:
    """Whether it has only the classes, or also ids that count its rows or are the table's own."""
    if len(apart.series) != 2:
        return len(apart.series) == 1
    ids, own = apart.series[0].select(slice(-len(table.lines), None)), table.series[0]
    if ids.words or (own.whole and own.bounds == ids.bounds):
        return ids.words == own.words and np.array_equal(ids.numbers, own.numbers, equal_nan=True)
    return ids.whole and ids.distinct == len(table.lines)
