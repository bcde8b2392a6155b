"""Columns of values that are stored, not typed: Parquet, JSON, a data frame or an array."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
lazy import json

import numpy as np
lazy import narwhals as nw

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.data.cells import decimal_mark
from tui_knn.data.dataset import attributes_of, is_frame
from tui_knn.data.files import File, Origin
from tui_knn.data.infer import says
from tui_knn.data.infer.assembly import places_by_name
from tui_knn.data.infer.encoder import Encoder
from tui_knn.data.infer.roles import assign_roles
from tui_knn.data.limits import MAX_BYTES, MAX_TEXT, check_size, refuse_past
from tui_knn.data.options import AS_FOUND, ReadOptions, Role
from tui_knn.data.table import Batch, Declaration, RawTable, Record, Series, SeriesReader, Table
from tui_knn.errors import InputError, Note
from tui_knn.options import changed
from tui_knn.phrases import counted, listed, quoted, shown
lazy from tui_knn.data.float32 import widened

_TRAINING, _NEW = "The training table", "The table of new objects"
_HEEDED = {"ignore", "keep", "nominal", "numeric", "decimal", "merge", "word"}
_CELLS_AT_ONCE = 20_000
_JSON_WORDS: dict[Any, Any] = {True: "true", False: "false", None: ""}

Stored = tuple[Declaration, Floats | list[str]]
"""A column of numbers, or of text that is still to be read."""


def _stored_in_frame(column: Any) -> Stored:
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


def _texts(cells: Sequence[object]) -> list[str]:
    """NaN, NaT and pandas' NA print as marks for a gap."""
    return ["" if c is None else c.decode("latin-1") if type(c) is bytes else str(c) for c in cells]


class _StoredRows(RawTable):
    """A table of these columns. In place of one that is not needed, there may be None."""

    def __init__(self, name: str, layout: str, stored: Sequence[Stored | None]) -> None:
        super().__init__(Origin(name, "row"), layout)
        self._lines = range(1, len(next(filter(None, stored))[1]) + 1)
        self._cells: list[Series | list[str]] = []
        for n, column in enumerate(stored, 1):
            declared, cells = column or (Declaration(), np.broadcast_to(np.nan, len(self._lines)))
            self.columns.append(declared)
            self._cells.append(cells if isinstance(cells, list) else Series(n, declared, cells))

    def batches(self) -> Iterator[Batch]:
        for part in slices(len(self._lines), _CELLS_AT_ONCE // len(self._cells) or 1):
            yield self._lines[part], ()

    def records(self, batch: Batch) -> Iterator[Record]:
        part = slice(batch[0][0] - 1, batch[0][-1])
        rows = zip(*(cells[part] for cells in self._cells), strict=True)
        return map(Record, batch[0], map(list, rows), strict=True)

    def read(self, options: ReadOptions, training: Table | None = None) -> Table:
        texts = [cells for cells in self._cells if isinstance(cells, list)]
        self.decimal = options.decimal or decimal_mark({t for each in texts for t in each[:200]})
        series = []
        for number, cells in enumerate(self._cells, 1):
            self.origin.report()
            if isinstance(cells, list):
                reader = SeriesReader(self, number, self.columns[number - 1], set(options.word))
                cells = reader.series(reader.read(cells, self._lines, 0))
            series.append(cells)
        return Table(self, series, np.arange(1, len(self._lines) + 1))


class Schema:
    """How the training table was read, so that new objects are read alike."""

    def __init__(self, given: _Given, table: Table, encoder: Encoder, options: ReadOptions) -> None:
        self.names, self.width = given.names, given.width  # of all its columns
        self.attributes, self.notes = encoder.attributes, tuple(table.origin.notes)
        self.used = frozenset(encoder.roles.attributes)  # the attributes' places
        self._encoder, self._options = encoder, replace(options, decimal=table.raw.decimal)

    def read(self, values: Any) -> tuple[Floats, tuple[Note, ...]]:
        """A word that training lacks gets the code after its attribute's last level."""
        given, roles, extra = _Given(values, _NEW), self._encoder.roles, []
        if not given.rows:
            return np.empty((0, len(self.attributes))), ()
        if self.names is not None and given.names not in (None, self.names):
            known, names = (list(map(str, each or ())) for each in (self.names, given.names))
            places = places_by_name(known, names, roles, _TRAINING.lower(), _NEW)
            taken = set(places.values())
            extra = [shown(name) for n, name in enumerate(names) if n not in taken]
        elif given.width == self.width:
            places = {column: column for column in roles.attributes}
        elif given.width == len(roles.attributes):
            places = {column: place for place, column in enumerate(roles.attributes)}
        else:
            cause = f"{_NEW} has {counted(given.width, 'column')}, but training has {self.width}."
            raise InputError(f"{cause} Give both the same columns.")
        needed = {places[column] for column in roles.attributes}
        columns = [given.column(place) if place in needed else None for place in range(given.width)]
        raw = _StoredRows(_NEW, "", columns)
        if extra:
            raw.origin.note(f"left out {listed(extra)}, which training lacks.")
        table = raw.read(self._options)
        matches = {column: table.series[places[column]] for column in roles.attributes}
        return self._encoder.values(table, matches, learn=False), tuple(raw.origin.notes)


def read_training(
    values: Any, labels: Ints, options: ReadOptions = AS_FOUND
) -> tuple[Schema, Floats]:
    """`labels` are class numbers, one for each row. A row with a negative one is left out."""
    if idle := sorted(changed(options).keys() - _HEEDED):
        raise InputError(f"Only a file can be read with a choice of {listed(idle)}. Leave it out.")
    given = _Given(values, _TRAINING)
    if not given.rows or not given.width:
        raise InputError(f"{_TRAINING} is empty. Give at least one object with one attribute.")
    if len(labels) != given.rows:
        counts = f"{counted(given.rows, 'row')} but {counted(len(labels), 'label')}"
        raise InputError(f"{_TRAINING} has {counts}. Give one label for each.")
    if given.attributes:  # they have been through this once
        options = replace(options, keep=(f"1-{given.width}",))
    classes = Declaration("", Role.CLASS, True), np.where(labels < 0, np.nan, labels)
    columns = [*map(given.column, range(given.width)), classes]
    table, roles = assign_roles(_StoredRows(_TRAINING, "", columns).read(options), options)
    encoder = Encoder(table, roles, options.merge)
    numbers = encoder.values(table)
    return Schema(given, table, encoder, options), numbers


def numbers_in(frame: Any) -> Any:
    """A frame's rows with nothing inferred, for training objects that were plain numbers."""
    given = _Given(frame, _NEW)
    return np.transpose([given.column(place)[1] for place in range(given.width)])


class _Given:
    """A frame, an array or a list of rows."""

    def __init__(self, values: Any, name: str) -> None:
        self.names: tuple[Any, ...] | None = None
        self.rows = self.width = 0
        self.attributes = attributes_of(values)
        try:
            if self.attributes:
                self._values: Any = np.asarray(values)
                self.names = tuple(each.name for each in self.attributes)
            elif is_frame(values):
                frame = nw.from_native(values)
                self._values = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
                self.names = tuple(self._values.columns)
            else:  # left to itself, NumPy would turn a list's numbers into text
                kind = None if isinstance(values, np.ndarray) else object
                self._values = np.asarray(values, kind)
            if self._values.shape != (0,):
                self.rows, self.width = self._values.shape
        except (TypeError, ValueError) as error:
            cause = f"{name} must be rows of one length, and no two columns may share a name"
            raise InputError(f"{cause}: {shown(str(error), 100)}") from None

    def column(self, place: int) -> Stored:
        if self.attributes:
            name, levels = self.attributes[place].name, self.attributes[place].levels
            if levels is None:
                return Declaration(name, nominal=False), self._values[:, place].astype(float)
            return Declaration(name, None, True, frozenset()), _texts(self._values[:, place])
        if self.names is None:
            cells, numeric = self._values[:, place], self._values.dtype.kind in "iuf"
            return Declaration(), widened(cells) if numeric else _texts(cells.tolist())
        return _stored_in_frame(self._values.get_column(self.names[place]))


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
        frame = nw.from_native(stored.cast(plain), eager_only=True)
        columns = list(map(_stored_in_frame, frame.iter_columns()))
    if not about.num_rows or not columns:
        raise file.no_rows()
    # pandas stores its index after the columns, where the class is looked for.
    index = (schema.pandas_metadata or {}).get("index_columns", ())
    for place, (declared, cells) in enumerate(columns):
        name = says(declared.name)
        if declared.name in index and not (name.label or name.unnamed):
            columns[place] = declared._replace(role=Role.IGNORED), cells
    return _StoredRows(file.name, "Parquet", columns)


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
    columns: list[Stored] = []
    for name in names:
        file.report()
        cells = [record.get(name) for record in records]
        if {list, dict} & set(map(type, cells)):
            raise _nested(file, name)
        columns.append((Declaration(name), [_JSON_WORDS.get(cell, cell) for cell in cells]))
    raw = _StoredRows(file.name, "JSON", columns)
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
