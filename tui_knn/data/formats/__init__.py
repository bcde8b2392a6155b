"""The formats. Each is known by its content, and gives a table that is raw or in columns."""

from collections.abc import Callable
from typing import NamedTuple

from tui_knn.data.files import File
from tui_knn.data.formats import declared, delimited, sheet, sparse, stored
from tui_knn.data.table import RawTable, ReadRequest, Table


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
    Format(sparse.is_arff, sparse.read_arff, _DECLARED),
    Format(declared.is_rses, declared.read_rses, _DECLARED),
    Format(declared.is_rseslib, declared.read_rseslib, _DECLARED),
    Format(declared.is_orange, declared.read_orange, {"encoding", "decimal"}),
    Format(sparse.is_libsvm, sparse.read_libsvm, {"encoding"}),
    Format(delimited.is_ruled, delimited.read_ruled, _PLAIN),
    Format(lambda file: True, delimited.read_delimited, _PLAIN),
)


def format_of(file: File) -> Format:
    return next(each for each in FORMATS if each.recognises(file))
