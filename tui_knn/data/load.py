"""From paths to a data set: file → format → table → roles → decision systems."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from tui_knn.data.cells import is_word, name_key
from tui_knn.data.dataset import Dataset
from tui_knn.data.files import STANDARD_INPUT, File, opened
from tui_knn.data.formats.delimited import is_ruled, read_delimited, read_ruled
from tui_knn.data.infer import says
from tui_knn.data.infer.assembly import assemble
from tui_knn.data.infer.class_column import UnclearClass as UnclearClass
from tui_knn.data.infer.header import without_totals
from tui_knn.data.limits import check_size
from tui_knn.data.options import AS_FOUND, ReadOptions, Role
from tui_knn.data.table import Declaration, RawTable, Series, Table
from tui_knn.errors import Advice, InputError
from tui_knn.options import changed
from tui_knn.phrases import listed, quoted
lazy from tui_knn.data.formats import declared, sheet, stored

_FORMAT_OPTIONS = {"delimiter", "decimal", "header", "encoding", "sheet", "test_sheet"}
_JSON = r'\ufeff?(?:\s|(?://|#|```).*)*+(?:\{\s*["}]|\[\s*[\[\]{])'
# How the formats begin that people bring, but that are not read.
_UNREAD = {
    "a MATLAB file": rb"MATLAB \d",
    "an SQLite database": rb"SQLite format",
    "HTML or XML": rb"\s*<(?:\?xml|!doctype|html|table)",
    "an SQL dump": rb"(?:\s|(?:--|#|\\).*|/\*(?s:.*?)\*/;?)*+"  # comments, and then a statement
    rb"(?=(?:create|insert|drop|set|use|begin|pragma|start|lock)[\s;])"
    rb"(?s:.*?)\b(?:create table|insert into)\s",
}
_VALUES = {"x", "features", "data", "values", "inputs", "attributes"}
_CLASSES = {"y", "label", "labels", "target", "targets", "class", "classes"}
_NAME_PARTS = r"train(?:ing)?|test(?:ing)?|\d+|(?:(?!train|test)[^\W\d_])+"


def load(
    train: str, test: str | None = None, options: ReadOptions = AS_FOUND, *, originals: bool = False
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
        return assemble(title, _tables(files, options), options, originals)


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
        wanted = "just one pair: train.txt and test.txt, or train.csv and test.csv"
        raise InputError(f"{path} is a folder, but does not hold {wanted}. Name the files in it.")
    return found[0]


def _tables(files: Sequence[File], options: ReadOptions) -> list[Table]:
    """The training file's table, and the test file's if there is one."""
    if options.decimal not in (None, ".", ","):
        cause = f"{quoted(options.decimal)} is no decimal mark."
        raise InputError(cause, Advice("For a point or a comma", "decimal"))
    first, last = files[0], files[-1]
    alone = first is last
    classes = last if _holds_classes(last.name, first.name) else None
    table = _read(first, options if alone else replace(options, test_sheet=None))
    tables = [_with_classes(table, first, options, classes)]
    has_test = not (alone or (classes and tables[0] is not table))
    if has_test or (alone and first.is_workbook and sheet.workbook_of(first).holds_test(options)):
        if "encoding" in table.raw.heeds:
            last.training_encoding = first.encoding
        tables.append(_with_classes(_read(last, options, tables[0]), last, options, None))
        _fill_in_zeros(*tables)
    heeded = {option for each in tables for option in each.raw.heeds}
    idle = changed(options).keys() & _FORMAT_OPTIONS - heeded
    if "sheet" in idle or (options.test_sheet is not None and not last.is_workbook):
        name = first.name if "sheet" in idle else last.name
        raise InputError(f"{name} is no workbook, so it has no sheet to choose. Name none.")
    if idle:
        choices = listed(sorted(idle))
        table.origin.note(f"its format leaves no choice of {choices}, so that has no effect.")
    return tables


def _read(file: File, options: ReadOptions, training: Table | None = None) -> Table:
    return without_totals(_rows(file, options, training).read(options, training))


def _rows(file: File, options: ReadOptions, training: Table | None = None) -> RawTable:
    """The file's rows, ready to be read. A test file's header is judged by the `training` table."""
    start = file.read(1 << 16).removeprefix(b"\xef\xbb\xbf")
    for name, signature in _UNREAD.items():
        if re.match(signature, start, re.I):
            raise InputError(f"{file.name} is {name}, which is not read. Save the table as CSV.")
    if file.is_workbook:
        return sheet.read_sheet(file, options, training)
    if start.startswith(b"PAR1\x15"):
        return stored.read_parquet(file)
    if re.match(_JSON, file.read(1000).decode(file.encoding, "ignore")):
        return stored.read_json(file)
    statements = (line for line in map(str.strip, file.head) if not line.startswith(("#", "%")))
    opening = "\n".join(islice(filter(None, statements), 20))
    if re.match(r"(?im)(TABLE.*\n(//.*\n)*)?ATTRIBUTES[ \t]+\d+$", opening):
        return declared.read_rses(file, options)
    if re.match(r"(?i)@(relation|attribute)\b", opening):
        return declared.read_arff(file, options)
    if opening.startswith("\\begin"):
        return declared.read_rseslib(file, options)
    if re.search(r"\d:\S", opening) and declared.is_libsvm(opening.split("\n")):
        return declared.read_libsvm(file)
    return (read_ruled if is_ruled(file) else read_delimited)(file, options, training)


def _fill_in_zeros(*tables: Table) -> None:
    """Give sparse tables the columns that only the other one mentions."""
    if all(table.raw.sparse for table in tables):
        columns = dict.fromkeys(series.declared for table in tables for series in table.series)
        for table in tables:
            check_size(len(table.lines), len(columns), table.name)
            own, zeros = {series.declared for series in table.series}, np.zeros(len(table.lines))
            added = enumerate((each for each in columns if each not in own), len(own) + 1)
            table.series += [Series(number, column, zeros) for number, column in added]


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
        apart = _rows(file, options).read(options)
    if not (apart and _is_row_for_row(apart, table)):
        if not options.label and not any(says(each.name).label for each in table.series):
            cause = f"it lacks a class for each of the {len(table.lines):,} rows, in their order"
            table.origin.note(f"{(apart or file).name} is not used: {cause}.")
        return table
    series, name = apart.series[-1], apart.series[-1].name
    if len(apart.lines) > len(table.lines):  # it has a header
        series, name = series.select(slice(1, None)), series[0]
    if not is_word(name):
        name = "class"
    number, key = len(table.series) + 1, name_key(name)
    has_it = key in (name_key(each.name) for each in table.series)
    if has_it or name_key(options.label or name) not in (key, str(number)):
        return table
    column = Declaration(name if table.named else "", Role.CLASS)
    advice = Advice("To take one of its own columns instead", "label")
    table.origin.note(f"its classes are read from {apart.name}, row for row.", advice)
    series = replace(series, number=number, declared=column)
    return Table(table.raw, [*table.series, series], table.lines)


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
