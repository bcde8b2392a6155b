"""The formats. Each is a module with `recognises(source)` and `read(request)`."""

from tui_knn.data.readers import delimited
from tui_knn.data.table import Request, Table
from tui_knn.errors import InputError

# Tried in order. Delimited text takes whatever is left.
FORMATS = (delimited,)


def read_table(request: Request) -> Table:
    source = request.source
    if not source.size:
        raise InputError(f"{source.name} is empty. Choose a file with a table in it.")
    reader = next(reader for reader in FORMATS if reader.recognises(source))
    return reader.read(request)
