"""Columns of values that are stored, not typed: Parquet, JSON, a data frame or an array."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
lazy import json

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from tui_knn.arrays import Floats, slices
from tui_knn.data.cells import decimal_mark, spell_number
from tui_knn.data.files import File, Origin
from tui_knn.data.infer import Says, says
from tui_knn.data.limits import MAX_BYTES, MAX_TEXT, check_size, refuse_past
from tui_knn.data.options import ReadOptions, Role
from tui_knn.data.table import (
    Declaration,
    RawTable,
    ReadRequest,
    Record,
    RowBatch,
    Series,
    SeriesReader,
    Table,
)
from tui_knn.errors import InputError
from tui_knn.phrases import quoted, shown
lazy from tui_knn.data.float32 import widened

_CELLS_AT_ONCE = 20_000
_JSON_WORDS: dict[Any, Any] = {True: "true", False: "false", None: ""}

Stored = tuple[Declaration, Floats | list[str]]
"""A column of numbers, or of text that is still to be read."""


def stored_in_frame(column: Any) -> Stored:
    """A narwhals series."""
    name, dtype = str(column.name), column.dtype
    if dtype.is_float():
        return Declaration(name), widened(column.to_numpy())
    if dtype.is_integer() and _fits_a_float(column.drop_nulls()):
        return Declaration(name), column.cast(nw.Float64).to_numpy()
    nominal = dtype in (nw.Categorical, nw.Enum) or None
    try:
        return Declaration(name, nominal=nominal), _texts(column.to_list())
    except OverflowError, ValueError:  # a date that Python cannot hold
        return Declaration(name, Role.IGNORED), _texts(column.cast(nw.String).to_list())


def _fits_a_float(integers: Any) -> bool:
    """Whether a float keeps every digit. Longer numbers are taken as text, as a file has them."""
    return not len(integers) or max(-int(integers.min()), int(integers.max())) <= 2**53


def stored_in_array(column: NDArray[Any]) -> Stored:
    return Declaration(), widened(column) if column.dtype.kind in "iuf" else _texts(column.tolist())


def _texts(cells: Sequence[object]) -> list[str]:
    """NaN, NaT and pandas' NA print as marks for a gap."""
    return ["" if c is None else c.decode("latin-1") if type(c) is bytes else str(c) for c in cells]


def _spelled(cells: Floats | list[str]) -> list[str]:
    if isinstance(cells, list):
        return cells
    return ["" if math.isnan(number) else spell_number(number) for number in cells.tolist()]


def table_of(
    origin: Origin, columns: dict[int, Stored], options: ReadOptions, layout: str = ""
) -> Table:
    """The table of these columns, which go by their numbers from 1."""
    count = len(next(iter(columns.values()))[1])
    sample = (text for _, cells in columns.values() if type(cells) is list for text in cells[:200])
    decimal = options.decimal or decimal_mark(set(sample))

    def read(number: int, stored: Stored) -> Series:
        origin.report()
        declared, cells = stored
        if not isinstance(cells, list):
            return Series.of_numbers(number, declared, cells)
        reader = SeriesReader(origin, number, declared, decimal, literal=set(options.word))
        return reader.series(reader.read(cells, range(1, count + 1), 0))

    def records(part: slice) -> Iterator[Record]:
        spelled = {number: _spelled(cells[part]) for number, (_, cells) in columns.items()}
        absent = [""] * len(range(count)[part])
        rows = zip(*(spelled.get(n + 1, absent) for n in range(max(columns))), strict=True)
        return (Record(line, list(row)) for line, row in enumerate(rows, part.start + 1))

    def batches() -> Iterator[RowBatch]:
        for part in slices(count, max(_CELLS_AT_ONCE // len(columns), 1)):
            yield RowBatch(min(part.stop, count), partial(records, part))

    series = [read(number, stored) for number, stored in columns.items()]
    declarations = [each.declared for each in series]
    raw = RawTable(origin, layout, declarations, batches, decimal)
    return Table(raw, series, np.arange(1, count + 1))


def is_parquet(file: File) -> bool:
    return file.read(5) == b"PAR1\x15"


def read_parquet(request: ReadRequest) -> Table:
    file = request.file
    try:
        import pyarrow as pa
        from pyarrow import compute, parquet
    except ImportError:
        remedy = 'In the folder of tui-knn, run: pip install ".[parquet]"'
        raise InputError(f"{file.name} is Parquet. {remedy}") from None
    try:
        about = parquet.read_metadata(file.stream)
        check_size(about.num_rows, about.num_columns, file.name)
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        refuse_past(MAX_BYTES, unpacked, "bytes when unpacked", file.name)
        schema = about.schema.to_arrow_schema()
        for each in schema:
            if pa.types.is_nested(each.type):
                raise _nested(file, each.name)
        # As dictionaries, texts can be measured before each is copied to all its rows.
        stored = parquet.ParquetFile(file.stream, read_dictionary=schema.names).read()
        texts = (
            c for each in stored.columns for c in each.chunks if pa.types.is_dictionary(c.type)
        )
        sizes = (compute.sum(compute.binary_length(c.dictionary).take(c.indices)) for c in texts)
        size = sum(each.as_py() or 0 for each in sizes)
        refuse_past(MAX_TEXT, size, "characters of text", file.name)
        views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
        plain = pa.schema([each.with_type(views.get(each.type, each.type)) for each in schema])
        columns = nw.from_native(stored.cast(plain), eager_only=True).iter_columns()
        numbered = dict(enumerate(map(stored_in_frame, columns), 1))
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        cause = f"{file.name} cannot be read as Parquet: {quoted(str(error))}."
        raise InputError(f"{cause} Save it again.") from None
    if not about.num_rows or not numbered:
        raise file.no_rows()
    # pandas stores its index after the columns, where the class is looked for.
    index = (schema.pandas_metadata or {}).get("index_columns", ())
    for number, (declared, cells) in numbered.items():
        if declared.name in index and not says(declared.name) & (Says.CLASS | Says.UNNAMED):
            numbered[number] = replace(declared, role=Role.IGNORED), cells
    return table_of(Origin(file.name, "row"), numbered, request.options, "Parquet")


def is_json(file: File) -> bool:
    start = file.read(1000).decode(file.encoding, "ignore")
    return bool(re.match(r'\ufeff?(?:\s|(?://|#|```).*)*+(?:\{\s*["}]|\[\s*[\[\]{])', start))


def read_json(request: ReadRequest) -> Table:
    """A list of records, alone or under a key, or one record to a line."""
    file = request.file
    refuse_past(MAX_TEXT, file.size, "bytes of JSON", file.name)
    records = _json_values(file)
    if len(records) == 1 and isinstance(records[0], dict):
        lists = [each for each in records[0].values() if isinstance(each, list)]
        records = max((each for each in lists if _are_records(each)), key=len, default=records)
    elif len(records) == 1:
        records = records[0]
    if not _are_records(records):
        raise InputError(
            f'{file.name} is JSON, but no list of records like {{"x": 1, "class": "a"}}.'
        )
    # The fullest record gives the order, since a key that the first lacks must not come last.
    names = dict.fromkeys(name for record in [max(records, key=len), *records] for name in record)
    check_size(len(records), len(names), file.name)
    columns: dict[int, Stored] = {}
    for number, name in enumerate(names, 1):
        file.report()
        cells = [record.get(name) for record in records]
        if {list, dict} & set(map(type, cells)):
            raise _nested(file, name)
        columns[number] = Declaration(name), [_JSON_WORDS.get(cell, cell) for cell in cells]
    return table_of(Origin(file.name, "row"), columns, request.options, "JSON")


def _json_values(file: File) -> list[Any]:
    """The values that follow one another in the file. Numbers keep their spelling."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    values, at, next_value = [], 0, re.compile(r"[^\s\ufeff]")
    try:
        text = file.read(file.size).decode(file.encoding)
        while start := next_value.search(text, at):
            file.report(at / len(text))
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        cause = f"{file.name} cannot be read as JSON: {shown(str(error), 100)}."
        raise InputError(f"{cause} Mend it, or save the table as CSV.") from None
    return values


def _are_records(values: list[Any]) -> bool:
    return any(values) and all(isinstance(each, dict) for each in values)


def _nested(file: File, name: str) -> InputError:
    return InputError(f"{file.name}: {quoted(name)} holds lists or records. Flatten it.")
