"""The formats. Each is a module with `recognises(source)` and `read(request)`."""

from tui_knn.data.readers import arff, delimited, libsvm, orange, rses, rseslib, sheet
from tui_knn.data.table import Request, Table

# Tried in order: the binary format first, and delimited text takes whatever is left.
FORMATS = (sheet, arff, rses, rseslib, orange, libsvm, delimited)


def read_table(request: Request) -> Table:
    reader = next(reader for reader in FORMATS if reader.recognises(request.source))
    return reader.read(request)
