r"""Rseslib: a line for each column between \beginheader and \endheader, then the rows."""

from dataclasses import replace
from itertools import islice, takewhile

from tui_knn.data.dataset import Role
from tui_knn.data.formats import declared
from tui_knn.data.formats.declared import declared_table, misdeclared, statements, unfinished, words
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Declaration, RawTable
from tui_knn.data.parse.table import Request

OPTIONS = declared.OPTIONS

_FEATURES = ("conditional", "decision", "text", "skip", "numeric", "nominal")


def recognises(file: File) -> bool:
    return file.opening.startswith("\\begin")


def read(request: Request) -> RawTable:
    file = request.file
    columns: list[Declaration] = []
    missing: list[str] = []
    for number, line in islice(statements(file), 1, None):
        name, *rest = words(line) or [""]
        if name.startswith("\\end"):
            rows = (line for _, line in file.lines(number + 1) if not line.startswith("#"))
            if all(line.rstrip().endswith(".") for line in islice(rows, 2)):  # as UCI ends them
                request = replace(request, file=file.edited(_without_stops))
            return declared_table(request, "Rseslib", columns, number + 1, ("#",), missing)
        if name.lower() == "missing_value":
            missing += rest
        elif column := _declaration(name, rest):
            columns.append(column)
        else:
            example = "NAME conditional, numeric or NAME decision, nominal"
            raise misdeclared(file, number, line, example)
    raise unfinished(file, "\\endheader")


def _without_stops(lines: list[str]) -> list[str]:
    return [line.rstrip().removesuffix(".") for line in lines]


def _declaration(name: str, rest: list[str]) -> Declaration | None:
    """A feature may be cut short, as in "c, num"."""
    features = {
        next((feature for feature in _FEATURES if feature.startswith(word.lower())), None)
        for word in takewhile(lambda word: word != "{", rest)
    }
    if not features or None in features:
        return None
    if features & {"text", "skip"}:
        return Declaration(name, Role.IGNORED)
    role = Role.CLASS if "decision" in features else None
    if "numeric" in features:
        return Declaration(name, role, nominal=False)
    return Declaration(
        name, role, True, frozenset(rest[rest.index("{") + 1 :] if "{" in rest else ())
    )
