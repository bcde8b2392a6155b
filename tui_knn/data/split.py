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
    "group": "For the groups",
    "ignore": "For the columns left out",
    "keep": "For the columns kept",
    "nominal": "For the nominal columns",
    "numeric": "For the numeric columns",
    "delimiter": "For the delimiter",
    "decimal": "For the decimal mark",
    "header": "For the names",
    "encoding": "For the encoding",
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
        if roles.label >= len(table.raw.declarations):
            raise InputError(
                f"{table.name} does not hold its classes. Add them to it, to split it."
            )
        dataset = assemble(table.name, table, roles, None, options)
        tested = held_out(dataset.train.labels, fraction, seed, dataset.train.groups)
        if not tested.any():
            raise InputError(
                f"{table.name}: a fraction of {fraction:g} leaves no object for testing. "
                "Give a larger one, or more objects."
            )
        rows = SourceRows(table.raw, table.lines, roles.label, table.raw)
        names = [*_names(table, roles)]
        copies = dict(
            zip(paths, (rows.part(~tested, names), rows.part(tested, names)), strict=True)
        )
        write_files({path: copy.pieces for path, copy in copies.items()}, force=force)
        needed = _for_cells(table, ~tested, dataset, options)
        if roles.group is not None:
            needed = replace(needed, group=str(roles.group + 1))
        needed = _for_columns(_as_written(table, ~tested, names), dataset, needed)
    notes = [*dataset.notes]
    notes += [Note(f"{path.name}: {note}") for path in paths for note in copies[path].notes]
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


def _as_written(table: Table, objects: Bools, names: Sequence[str]) -> Table:
    """These objects as plain text holds them: with names, and nothing else declared."""
    series = [
        replace(each.select(objects).with_numerals_read(), declared=Declaration(name))
        for each, name in zip(table.each(), names, strict=True)
    ]
    return Table(replace(table.raw, origin=Origin(table.name)), series, table.lines[objects])


def _for_cells(table: Table, trained: Bools, dataset: Dataset, given: ReadOptions) -> ReadOptions:
    """The options that make the new files' cells mean what they did."""
    spelled = [dataset.classes, *(each.levels or () for each in dataset.attributes)]
    apart = any(len({*map(word_key, each)}) < len(each) for each in spelled)
    needed = ReadOptions(
        decimal=given.decimal,
        merge=False if apart else given.merge,
        word=tuple(sorted({word for each in spelled for word in each if is_missing(word)})),
    )
    if table.raw.delimiter:
        needed = replace(needed, delimiter=given.delimiter, encoding=given.encoding)
        needed = replace(needed, header=given.header or None)
    if table.raw.decimal == ",":  # the cells that showed it may have gone to the test file
        first = table.raw.records_at(table.lines[trained][:100].tolist())
        if decimal_mark(cell for record in first for cell in record.cells) != ",":
            needed = replace(needed, decimal=",")
    return needed


def _for_columns(written: Table, dataset: Dataset, needed: ReadOptions) -> ReadOptions:
    """`needed`, and the options that give each column its role and type, if any would change."""
    columns = {str(column.number): column for column in dataset.columns}
    used = {
        number: written.series[column.number - 1]
        for number, column in columns.items()
        if column.role is Role.ATTRIBUTE
    }
    label = next(number for number, column in columns.items() if column.role is Role.CLASS)
    nominal = [number for number in used if columns[number].nominal]
    if _reading(written, needed) == (label, [*used], nominal):
        return needed
    needed = replace(
        needed,
        label=label,
        ignore=tuple(number for number, column in columns.items() if column.role is Role.IGNORED),
        nominal=tuple(number for number in nominal if len(used[number].values)),
        numeric=tuple(number for number in used if number not in nominal and used[number].words),
    )
    _, attributes, _ = _reading(written, needed)
    return replace(needed, keep=tuple(number for number in used if number not in attributes))


def _reading(table: Table, options: ReadOptions) -> tuple[str, list[str], list[str]]:
    """The numbers of the class, the attributes and the nominal ones. None, if it is refused."""
    with suppress(InputError):
        _, roles = assign_roles(table, options)
        used = [table.series[place] for place in roles.attributes]
        nominal = [str(each.number) for each in used if is_nominal(each, table, roles.choices)]
        return str(roles.label + 1), [str(each.number) for each in used], nominal
    return "", [], []


def _advice(options: ReadOptions) -> Iterator[Advice]:
    for name, value in changed(options).items():
        if name == "word":
            yield from (Advice(_PURPOSES[name], name, word) for word in value)
        else:
            yield Advice(_PURPOSES[name], name, ",".join(value) if type(value) is tuple else value)
