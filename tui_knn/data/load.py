"""From paths to a data set: file → format → table → roles → decision systems."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tui_knn.data.cells import is_word, name_key
from tui_knn.data.dataset import Dataset, DecisionSystem
from tui_knn.data.files import STANDARD_INPUT, File, opened
from tui_knn.data.formats import Format, format_of, sheet, sparse
from tui_knn.data.infer import Says, says
from tui_knn.data.infer.assembly import assemble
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
        if originals:
            for file in files:
                file.hold()
        title = " and ".join(file.name for file in files)
        training, *others = read_tables(files, options)
        testing = None
        if others:
            testing = sparse.with_zeros_for(others[0], training)
            training = sparse.with_zeros_for(training, others[0])
        training, roles = assign_roles(training, options)
        dataset = assemble(title, training, roles, testing, options)
    if not originals:
        return dataset

    def with_rows(system: DecisionSystem, table: Table) -> DecisionSystem:
        rows = SourceRows(table.raw, system.lines, roles.label, training.raw, dataset.classes)
        return replace(system, original=rows)

    tested = with_rows(dataset.test, others[0]) if dataset.test else None
    return replace(dataset, train=with_rows(dataset.train, training), test=tested)


def files_meant(train: str, test: str | None = None) -> list[str]:
    """The files to read. A folder stands for the pair that `generate` or `split` wrote there."""
    first = _in_folder(train)
    return first if test is None else [first[0], _in_folder(test)[-1]]


def _in_folder(path: str) -> list[str]:
    folder = os.path.expanduser(path)
    if path == STANDARD_INPUT or not os.path.isdir(folder):
        return [path]
    stems = [os.path.join(folder, part) for part in ("train", "test")]
    pairs = ([f"{stem}.{ending}" for stem in stems] for ending in ("txt", "csv"))
    found = [pair for pair in pairs if all(map(os.path.isfile, pair))]
    if len(found) != 1:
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
    return bool(theirs) and rest != own and rest == [part for part in theirs if part not in _VALUES]


def class_file(path: str) -> str | None:
    """The file beside this one that is named for its classes, if there is one."""
    folder, name = os.path.split(os.path.expanduser(path))
    _, _, beside = next(os.walk(folder or "."), ("", [], []))
    found = (each for each in sorted(beside) if _holds_classes(each, name))
    return next((os.path.join(folder, each) for each in found), None)


def _with_classes(table: Table, file: File, options: ReadOptions, given: File | None) -> Table:
    """The table with its classes, if they stand apart: in the `given` file, or one beside it."""
    mark = {"\t": "\t", ";": ";"}.get(table.raw.delimiter or "", ",")
    options = replace(options, header=False, delimiter=mark, sheet=None, test_sheet=None)
    if given:
        return _joined(table, given, options)
    if table.raw.sheet:
        sheets = [each for each in sheet.workbook_of(file).visible if each != table.raw.sheet]
        found = [each for each in sheets if _holds_classes(each, table.raw.sheet)]
        found += [each for each in sheets if each.casefold() in _CLASSES]
        if found:
            return _joined(table, file, replace(options, sheet=found[0]))
    if path := class_file(file.path):
        with suppress(InputError), opened([path], options.encoding) as (beside,):
            return _joined(table, beside, options)
    return table


def _joined(table: Table, file: File, options: ReadOptions) -> Table:
    """The table with the file's last column as its class, if that has one for each row."""
    apart = None
    with suppress(InputError):
        apart = _read(format_of(file), ReadRequest(file, options))
    if not (apart and _is_row_for_row(apart, table)):
        if not options.label and not any(says(each.name) & Says.CLASS for each in table.series):
            cause = f"it lacks a class for each of the {len(table.lines):,} rows, in their order"
            table.origin.note(f"{(apart or file).name} is not used: {cause}.")
        return table
    series, name = apart.series[-1], apart.series[-1].name
    if len(apart.lines) > len(table.lines):  # it has a header
        series, name = series.select(slice(1, None)), series.text(0)
    if not is_word(name):
        name = "class"
    number, key = len(table.series) + 1, name_key(name)
    has_it = key in (name_key(each.name) for each in table.series)
    if has_it or name_key(options.label or name) not in (key, str(number)):
        return table
    declared = Declaration(name if table.named else "", Role.CLASS)
    advice = Advice("To take one of its own columns instead", "label")
    table.origin.note(f"its classes are read from {apart.name}, row for row.", advice)
    return replace(table, series=[*table.series, replace(series, number=number, declared=declared)])


def _is_row_for_row(apart: Table, table: Table) -> bool:
    """Whether it has a class for each row: alone, or beside a counter or the table's own ids."""
    if len(apart.lines) - len(table.lines) not in (0, 1) or len(apart.series) > 2:
        return False
    if len(apart.series) == 1:
        return True
    ids, own = apart.series[0].select(slice(-len(table.lines), None)), table.series[0]
    if ids.words or (own.whole and own.bounds == ids.bounds):
        return ids.words == own.words and np.array_equal(ids.numbers, own.numbers, equal_nan=True)
    return ids.whole and ids.distinct == len(table.lines)
