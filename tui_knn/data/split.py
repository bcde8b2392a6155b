"""Writing one table as a training and a test file."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from tui_knn.arrays import Ints
from tui_knn.data.cells import (
    FORMULA_SIGNS,
    clean,
    is_missing,
    is_number,
    read_number,
    spell_number,
    word_key,
)
from tui_knn.data.dataset import Column, Dataset, Role
from tui_knn.data.folds import held_out
from tui_knn.data.infer.assembly import assemble
from tui_knn.data.infer.identifiers import NUMBERINGS
from tui_knn.data.infer.names import Says, says
from tui_knn.data.infer.roles import assign_roles
from tui_knn.data.load import load, read_tables
from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.data.parse.file import opened
from tui_knn.data.parse.records import Declaration, RawTable
from tui_knn.data.parse.shape import COMMENT_MARKS
from tui_knn.data.parse.table import Table
from tui_knn.errors import Advice, InputError, Note
from tui_knn.options import changed
from tui_knn.output import check_targets, write_files

_PURPOSES = {
    "label": "For the class",
    "ignore": "For the columns left out",
    "keep": "For the columns kept",
    "nominal": "For the nominal columns",
    "numeric": "For the numeric columns",
    "header": "For the names",
    "merge": "For the spellings",
    "word": "For a value that looks like a gap",
}


def split_file(
    path: str,
    folder: Path,
    options: ReadOptions,
    fraction: float,
    seed: int,
    *,
    force: bool = False,
) -> tuple[tuple[Path, Path], tuple[Note, ...]]:
    """Write train.csv and test.csv, each with a header. Returns their paths, and notes."""
    if not 0 < fraction < 1:
        raise InputError(f"The test fraction is {fraction:g}. Give one between 0 and 1, like 0.3.")
    paths = folder / "train.csv", folder / "test.csv"
    check_targets(paths, force, [path])
    if options.test_sheet is not None:
        raise InputError("A split divides one table, so it has no use for a test sheet.")
    with opened([path], options.encoding) as files:
        table, roles = assign_roles(read_tables(files, options)[0], options)
        dataset = assemble(table.name, table, roles, None, options)
        tested = held_out(dataset.train.labels, fraction, seed)
        if not tested.any():
            raise InputError(
                f"{table.name}: a fraction of {fraction:g} leaves no object for testing. "
                "Give a larger one, or more objects."
            )
        parts = zip(paths, (table.lines[~tested], table.lines[tested]), strict=True)
        write_files({p: _text(table.raw, dataset.columns, at) for p, at in parts}, force=force)
    if not (advice := _advice(paths, table, dataset)):
        return paths, dataset.notes
    return paths, (
        *dataset.notes,
        Note(f"The new files need options to be read as {table.name} was.", advice),
    )


def _text(table: RawTable, columns: Sequence[Column], lines: Ints) -> Iterator[str]:
    header = [_guarded(_name(column, table)) for column in columns]
    places = [column.number - 1 for column in columns]
    body = (
        [_cell(row.cells[n], table.declarations[n], table) for n in places]
        for row in table.records_at(lines.tolist())
    )
    rows = chain([header], body)
    while run := list(islice(rows, max(10_000 // len(columns), 1))):
        table.origin.report()
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(run)
        yield text.getvalue()


def _name(column: Column, table: RawTable) -> str:
    """A column that had no name gets one that says what it is."""
    unnamed = says(table.declarations[column.number - 1].name) & Says.UNNAMED
    return "id" if unnamed and column.reason in NUMBERINGS else column.name


def _cell(text: str, declared: Declaration, table: RawTable) -> str:
    """The cell as typed, except that a number gets a decimal point and no other marks."""
    if text.strip() in table.gaps and text.strip() not in (declared.levels or ()):
        return "?"
    if table.decimal != "," and text.removeprefix("-").replace(".", "", 1).isdecimal():
        return text  # as most cells are
    text = clean(text)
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


def _advice(paths: tuple[Path, Path], table: Table, dataset: Dataset) -> tuple[Advice, ...]:
    """The options that the new files need, if they would be read otherwise without any."""

    def reload(options: ReadOptions) -> Dataset | None:
        with suppress(InputError):
            return load(str(paths[0]), str(paths[1]), options)
        return None

    if (plain := reload(AS_FOUND)) and _reading(plain) == _reading(dataset):
        return ()
    columns = {str(number): column for number, column in enumerate(dataset.columns, 1)}
    used = {n: table.series[c.number - 1] for n, c in columns.items() if c.role is Role.ATTRIBUTE}
    used = {n: series.with_numerals_read() for n, series in used.items()}
    spelled = [dataset.classes, *(each.levels or () for each in dataset.attributes)]
    options = ReadOptions(
        label=next(n for n, column in columns.items() if column.role is Role.CLASS),
        ignore=tuple(n for n, column in columns.items() if column.role is Role.IGNORED),
        nominal=tuple(n for n, series in used.items() if columns[n].nominal and len(series.values)),
        numeric=tuple(n for n, series in used.items() if not columns[n].nominal and series.words),
        header=True,
        merge=False if any(len({*map(word_key, each)}) < len(each) for each in spelled) else None,
        word=tuple(sorted({word for each in spelled for word in each if is_missing(word)})),
    )
    told = reload(options)
    lost = [str(c.number) for c in told.columns if c.role is Role.IGNORED] if told else used
    advice = []
    for name, value in changed(replace(options, keep=tuple(n for n in lost if n in used))).items():
        values = value if name == "word" else [",".join(value) if type(value) is tuple else value]
        advice += [Advice(_PURPOSES[name], name, each) for each in values]
    return tuple(advice)


def _reading(dataset: Dataset) -> object:
    kinds = [(c.role, c.nominal and c.role is Role.ATTRIBUTE) for c in dataset.columns]
    levels = [len(attribute.levels or ()) for attribute in dataset.attributes]
    return kinds, levels, len(dataset.classes), len(dataset.train) + len(dataset.test or ())
