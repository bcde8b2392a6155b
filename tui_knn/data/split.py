"""Writing one table as a training and a test file."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tui_knn.arrays import Bools
from tui_knn.data.cells import decimal_mark, is_missing, word_key
from tui_knn.data.dataset import Dataset, Role
from tui_knn.data.files import Origin, opened
from tui_knn.data.folds import held_out
from tui_knn.data.infer import Says, says
from tui_knn.data.infer.assembly import assemble
from tui_knn.data.infer.encoder import is_nominal
from tui_knn.data.infer.roles import NUMBERINGS, Roles, assign_roles
from tui_knn.data.load import read_tables
from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.data.source_rows import SourceRows
from tui_knn.data.table import Declaration, Table
from tui_knn.errors import Advice, InputError, Note
from tui_knn.options import changed
from tui_knn.output import check_targets, write_files

_PURPOSES = {
    "label": "For the class",
    "ignore": "For the columns left out",
    "keep": "For the columns kept",
    "nominal": "For the nominal columns",
    "numeric": "For the numeric columns",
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
        tested = held_out(dataset.train.labels, fraction, seed, dataset.train.groups)
        if not tested.any():
            raise InputError(
                f"{table.name}: a fraction of {fraction:g} leaves no object for testing. "
                "Give a larger one, or more objects."
            )
        rows = SourceRows(table.raw, table.lines, roles.label, table.raw)
        names = [*_names(table, roles)]
        train, test = rows.part(~tested, names), rows.part(tested, names)
        write_files({paths[0]: train.pieces, paths[1]: test.pieces}, force=force)
        needed = _for_cells(table, ~tested, dataset, options)
        needed = _for_columns(table, ~tested, names, dataset, needed)
    notes = [*dataset.notes]
    for written, copy in zip(paths, (train, test), strict=True):
        notes += [Note(f"{written.name}: {note}") for note in copy.notes]
    if needed != AS_FOUND:
        advice = tuple(_advice(replace(needed, header=True)))
        notes.append(Note(f"The new files need options to be read as {table.name} was.", advice))
    return paths, tuple(notes)


def _names(table: Table, roles: Roles) -> Iterator[str]:
    """The header. In a file that had none, each column gets a name that says what it is."""
    for place, series in enumerate(table.series):
        if table.raw.header or series.blank:
            yield series.name
        elif says(series.name) & Says.UNNAMED and roles.reasons.get(place) in NUMBERINGS:
            yield "id"
        else:
            yield roles.names[place]


def _for_cells(table: Table, trained: Bools, dataset: Dataset, given: ReadOptions) -> ReadOptions:
    """The options given, and any more that make the new files' cells mean what they did."""
    spelled = [dataset.classes, *(each.levels or () for each in dataset.attributes)]
    words = sorted({word for each in spelled for word in each if is_missing(word)})
    needed = replace(given, word=tuple(words), sheet=None, header=given.header or None)
    if not table.raw.delimiter:
        needed = replace(needed, delimiter=None, encoding=None)
    if any(len({*map(word_key, each)}) < len(each) for each in spelled):
        needed = replace(needed, merge=False)
    first = table.raw.records_at(table.lines[trained][:100].tolist())
    if table.raw.decimal == "," != decimal_mark(cell for row in first for cell in row.cells):
        needed = replace(needed, decimal=",")  # the cells that showed it went to the test file
    return needed


def _for_columns(
    table: Table, trained: Bools, names: Sequence[str], dataset: Dataset, needed: ReadOptions
) -> ReadOptions:
    """`needed`, and if the new training file would get other roles or types, each column's."""
    series = [
        replace(each.select(trained).with_numerals_read(), declared=Declaration(name))
        for each, name in zip(table.each(), names, strict=True)
    ]
    written = Table(replace(table.raw, origin=Origin(table.name)), series, table.lines[trained])
    columns = {str(column.number): column for column in dataset.columns}
    label = next(number for number, column in columns.items() if column.role is Role.CLASS)
    used = {n: column.nominal for n, column in columns.items() if column.role is Role.ATTRIBUTE}
    if _reading(written, needed) == (label, used):
        return needed
    needed = replace(
        needed,
        label=label,
        ignore=tuple(number for number in columns if number not in (*used, label)),
        nominal=tuple(n for n in used if used[n] and len(series[int(n) - 1].values)),
        numeric=tuple(n for n in used if not used[n] and series[int(n) - 1].words),
    )
    _, kept = _reading(written, replace(needed, keep=()))
    return replace(needed, keep=tuple(number for number in used if number not in kept))


def _reading(table: Table, options: ReadOptions) -> tuple[str, dict[str, bool]]:
    """The number of the class, and whether each attribute is nominal. Nothing, if it is refused."""
    with suppress(InputError):
        _, roles = assign_roles(table, options)
        used = (table.series[place] for place in roles.attributes)
        nominal = {str(each.number): is_nominal(each, table, roles.choices) for each in used}
        return str(roles.label + 1), nominal
    return "", {}


def _advice(options: ReadOptions) -> Iterator[Advice]:
    for name, value in changed(options).items():
        for each in value if isinstance(value, tuple) and name == "word" else [value]:
            purpose = _PURPOSES.get(name, "Also")
            yield Advice(purpose, name, ",".join(each) if isinstance(each, tuple) else each)
