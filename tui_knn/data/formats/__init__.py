"""The formats. Each has `recognises(file)`, `read(request)` and the `OPTIONS` that it heeds."""

from types import ModuleType

from tui_knn.data.formats import (
    arff,
    delimited,
    libsvm,
    orange,
    parquet,
    rses,
    rseslib,
    ruled,
    sheet,
)
from tui_knn.data.parse.file import File

# Tried in order: the binary formats first, and delimited text takes whatever is left.
FORMATS = (sheet, parquet, arff, rses, rseslib, orange, libsvm, ruled, delimited)


def format_of(file: File) -> ModuleType:
    return next(each for each in FORMATS if each.recognises(file))
