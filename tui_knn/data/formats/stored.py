"""Columns of values that are stored, not typed: Parquet, JSON, a data frame or an array."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from tui_knn.arrays import Floats, slices
from tui_knn.data.cells import decimal_mark
from tui_knn.data.files import File, Origin
from tui_knn.data.infer import says
from tui_knn.data.limits import MAX_BYTES, MAX_TEXT, check_size, refuse_past
from tui_knn.data.options import ReadOptions, Role
from tui_knn.data.table import Batch, Declaration, RawTable, Record, Series, SeriesReader, Table
from tui_knn.errors import InputError
from tui_knn.phrases import quoted
lazy from tui_knn.data.float32 import widened

_CELLS_AT_ONCE = 20_000
_JSON_WORDS: dict[Any, Any] = {True: "true", False: "false", None: ""}

Stored = tuple[Declaration, Floats | list[str]]
"""A column of numbers, or of text that is still to be read."""


def stored_in_frame(column: Any) -> Stored:
    """A narwhals series."""
    name, dtype = str(column.name), column.dtype
    if dtype.is_float() or dtype.is_integer():
        numbers = widened(column.to_numpy())
        if dtype.is_float() or not (abs(numbers) >= 2**53).any():  # long ids keep digits as text
            return Declaration(name), numbers
    nominal = dtype in (nw.Categorical, nw.Enum) or None
    try:
        return Declaration(name, nominal=nominal), _texts(column.to_list())
    except OverflowError, ValueError:  # a date that Python cannot hold
        return Declaration(name, Role.IGNORED), _texts(column.cast(nw.String).to_list())


def stored_in_array(column: NDArray[Any]) -> Stored:
    return Declaration(), widened(column) if column.dtype.kind in "iuf" else _texts(column.tolist())


def _texts(cells: Sequence[object]) -> list[str]:
    """NaN, NaT and pandas' NA print as marks for a gap."""
    return ["" if c is None else c.decode("latin-1") if type(c) is bytes else str(c) for c in cells]


class StoredRows(RawTable):
    """A table of these columns, which go by their numbers from 1."""

    def __init__(self, name: str, layout: str, stored: dict[int, Stored]) -> None:
        super().__init__(Origin(name, "row"), layout, [Declaration()] * max(stored))
        self._cells: dict[int, Series | list[str]] = {}
        for number, (declared, cells) in stored.items():
            self.columns[number - 1], self._lines = declared, range(1, len(cells) + 1)
            if isinstance(cells, list):
                self._cells[number] = cells
            else:
                self._cells[number] = Series(number, declared, cells)

    def batches(self) -> Iterator[Batch]:
        for part in slices(len(self._lines), _CELLS_AT_ONCE // len(self._cells) or 1):
            yield self._lines[part], ()

    def records(self, batch: Batch) -> Iterator[Record]:
        columns = [self._cells.get(number) for number in range(1, len(self.columns) + 1)]
        for line in batch[0]:
            yield Record(line, [cells[line - 1] if cells else "" for cells in columns])

    def read(self, options: ReadOptions, training: Table | None = None) -> Table:
        texts = [cells for cells in self._cells.values() if isinstance(cells, list)]
        self.decimal = options.decimal or decimal_mark({t for each in texts for t in each[:200]})
        series = []
        for number, cells in self._cells.items():
            self.origin.report()
            if isinstance(cells, list):
                reader = SeriesReader(self, number, self.columns[number - 1], set(options.word))
                cells = reader.series(reader.read(cells, self._lines, 0))
            series.append(cells)
        return Table(self, series, np.arange(1, len(self._lines) + 1))


def read_parquet(file: File) -> RawTable:
    try:
        import pyarrow as pa
        from pyarrow import compute, parquet
    except ImportError:
        remedy = 'In the folder of tui-knn, run: pip install ".[parquet]"'
        raise InputError(f"{file.name} is Parquet. {remedy}") from None
    with file.opening("read as Parquet", "Save it again."):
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
        chunks = (chunk for column in stored.columns for chunk in column.chunks)
        texts = (chunk for chunk in chunks if pa.types.is_dictionary(chunk.type))
        sizes = (compute.sum(compute.binary_length(c.dictionary).take(c.indices)) for c in texts)
        size = sum(each.as_py() or 0 for each in sizes)
        refuse_past(MAX_TEXT, size, "characters of text", file.name)
        views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
        plain = pa.schema([each.with_type(views.get(each.type, each.type)) for each in schema])
        columns = nw.from_native(stored.cast(plain), eager_only=True).iter_columns()
        numbered = dict(enumerate(map(stored_in_frame, columns), 1))
    if not about.num_rows or not numbered:
        raise file.no_rows()
    # pandas stores its index after the columns, where the class is looked for.
    index = (schema.pandas_metadata or {}).get("index_columns", ())
    for number, (declared, cells) in numbered.items():
        name = says(declared.name)
        if declared.name in index and not (name.label or name.unnamed):
            numbered[number] = declared._replace(role=Role.IGNORED), cells
    return StoredRows(file.name, "Parquet", numbered)


def read_json(file: File) -> RawTable:
    """A list of records, alone or under a key, or one record to a line."""
    refuse_past(MAX_TEXT, file.size, "bytes of JSON", file.name)
    records = _json_values(file)
    if len(records) == 1 and isinstance(records[0], dict):
        lists = [each for each in records[0].values() if isinstance(each, list)]
        records = max((each for each in lists if _are_records(each)), key=len, default=records)
    elif len(records) == 1:
        records = records[0]
    if not _are_records(records):
        example = '{"x": 1, "class": "a"}'
        raise InputError(f"{file.name} is JSON, but no list of records like {example}.")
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
    raw = StoredRows(file.name, "JSON", columns)
    raw.heeds = {"encoding", "decimal"}
    return raw


def _json_values(file: File) -> list[Any]:
    """The values that follow one another in the file. Numbers keep their spelling."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    values, at, next_value = [], 0, re.compile(r"[^\s\ufeff]")
    with file.opening("read as JSON", "Mend it, or save the table as CSV."):
        text = file.read(file.size).decode(file.encoding)
        while start := next_value.search(text, at):
            file.report(at / len(text))
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    return values


def _are_records(values: list[Any]) -> bool:
    return any(values) and all(isinstance(each, dict) for each in values)


def _nested(file: File, name: str) -> InputError:
    return InputError(f"{file.name}: {quoted(name)} holds lists or records. Flatten it.")
