"""The formats. Each is known by its content, and its module is imported only if it is met."""

import re
from itertools import islice

from tui_knn.data.files import File
from tui_knn.data.formats.delimited import is_ruled, read_delimited, read_ruled
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import RawTable, Table
from tui_knn.errors import InputError
lazy from tui_knn.data.formats.declared import (
    is_libsvm,
    read_arff,
    read_libsvm,
    read_rses,
    read_rseslib,
)
lazy from tui_knn.data.formats.sheet import read_sheet
lazy from tui_knn.data.formats.stored import read_json, read_parquet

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


def rows_of(file: File, options: ReadOptions, training: Table | None = None) -> RawTable:
    """The file's rows, ready to be read. A test file's header is judged by the `training` table."""
    start = file.read(1 << 16).removeprefix(b"\xef\xbb\xbf")
    for name, signature in _UNREAD.items():
        if re.match(signature, start, re.I):
            raise InputError(f"{file.name} is {name}, which is not read. Save the table as CSV.")
    if file.is_workbook:
        return read_sheet(file, options, training)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(file)
    if re.match(_JSON, file.read(1000).decode(file.encoding, "ignore")):
        return read_json(file)
    statements = (line for line in map(str.strip, file.head) if not line.startswith(("#", "%")))
    opening = "\n".join(islice(filter(None, statements), 20))
    if re.match(r"(?im)(TABLE.*\n(//.*\n)*)?ATTRIBUTES[ \t]+\d+$", opening):
        return read_rses(file, options)
    if re.match(r"(?i)@(relation|attribute)\b", opening):
        return read_arff(file, options)
    if opening.startswith("\\begin"):
        return read_rseslib(file, options)
    if re.search(r"\d:\S", opening) and is_libsvm(opening.split("\n")):
        return read_libsvm(file)
    return (read_ruled if is_ruled(file) else read_delimited)(file, options, training)
