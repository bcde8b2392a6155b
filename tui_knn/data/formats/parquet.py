"""Parquet, which needs the extra of that name."""

from dataclasses import replace

lazy import narwhals as nw

from tui_knn.data.dataset import Role
from tui_knn.data.infer.names import Says, says
from tui_knn.data.limits import MAX_BYTES, MAX_SHEET_TEXT, check_size, refuse_past
from tui_knn.data.parse.file import File
from tui_knn.data.parse.frame import stored_in_frame, table_of
from tui_knn.data.parse.records import Origin
from tui_knn.data.parse.table import Request, Table
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

OPTIONS = {"decimal"}


def recognises(file: File) -> bool:
    return file.read(5) == b"PAR1\x15"


def read(request: Request) -> Table:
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
        if nested := [each.name for each in schema if pa.types.is_nested(each.type)]:
            raise InputError(
                f"{file.name}: {quoted(nested[0])} holds lists or records. Flatten it."
            )
        # As dictionaries, texts can be measured before each is copied to all its rows.
        stored = parquet.ParquetFile(file.stream, read_dictionary=schema.names).read()
        texts = (
            c for each in stored.columns for c in each.chunks if pa.types.is_dictionary(c.type)
        )
        sizes = (compute.sum(compute.binary_length(c.dictionary).take(c.indices)) for c in texts)
        size = sum(each.as_py() or 0 for each in sizes)
        refuse_past(MAX_SHEET_TEXT, size, "characters of text", file.name)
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
    table = table_of(Origin(file.name, "row"), numbered, request.options)
    return replace(table, raw=replace(table.raw, layout="Parquet"))
