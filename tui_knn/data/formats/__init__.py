"""The formats. Each is known by its content, and gives a table that is raw or in columns."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tui_knn.data.files import File
from tui_knn.data.formats import declared, delimited, sheet, sparse, stored
from tui_knn.data.table import RawTable, ReadRequest, Table
from tui_knn.errors import InputError


class Format(NamedTuple):
    recognises: Callable[[File], bool]
    read: Callable[[ReadRequest], RawTable | Table]
    options: set[str]  # those that it heeds, of the ones that not every format does


_DECLARED = {"encoding", "delimiter", "decimal"}
_PLAIN = {*_DECLARED, "header"}

# Tried in order: the binary formats first, and delimited text takes whatever is left.
FORMATS = (
    Format(sheet.is_sheet, sheet.read_sheet, {"sheet", "test_sheet", "header", "decimal"}),
    Format(stored.is_parquet, stored.read_parquet, {"decimal"}),
    Format(stored.is_json, stored.read_json, {"encoding", "decimal"}),
    Format(sparse.is_arff, sparse.read_arff, _DECLARED),
    Format(declared.is_rses, declared.read_rses, _DECLARED),
    Format(declared.is_rseslib, declared.read_rseslib, _DECLARED),
    Format(declared.is_orange, declared.read_orange, {"encoding", "decimal"}),
    Format(sparse.is_libsvm, sparse.read_libsvm, {"encoding"}),
    Format(delimited.is_ruled, delimited.read_ruled, _PLAIN),
    Format(lambda file: True, delimited.read_delimited, _PLAIN),
)

# How the formats begin that people bring, but that are not read.
_UNREAD = {
    "a MATLAB file": rb"MATLAB \d",
    "an SQLite database": rb"SQLite format",
    "HTML or XML": rb"\s*<(?:\?xml|!doctype|html|table)",
    "an SQL dump": rb"(?:\s|(?:--|#|\\).*|/\*(?s:.*?)\*/;?)*+"  # comments, and then a statement
    rb"(?=(?:create|insert|drop|set|use|begin|pragma|start|lock)[\s;])"
    rb"(?s:.*?)\b(?:create table|insert into)\s",
}


def format_of(file: File) -> Format:
    start = file.read(1 << 16).removeprefix(b"\xef\xbb\xbf")
    for name, signature in _UNREAD.items():
        if re.match(signature, start, re.I):
            raise InputError(f"{file.name} is {name}, which is not read. Save the table as CSV.")
    return next(each for each in FORMATS if each.recognises(file))
