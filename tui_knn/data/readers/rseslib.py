r"""Rseslib: a line for each column between \beginheader and \endheader, then the rows."""

from dataclasses import replace
from itertools import islice, takewhile

from tui_knn.data.dataset import Role
from tui_knn.data.readers.declared import declared_table, misdeclared, statements, unfinished, words
from tui_knn.data.source import Source
from tui_knn.data.table import Heading, Request, Table

_FEATURES = ("conditional", "decision", "text", "skip", "numeric", "nominal")


def recognises(source: Source) -> bool:
    return source.opening.startswith("\\begin")


def read(request: Request) -> Table:
    source = request.source
    headings: list[Heading] = []
    missing: list[str] = []
    for number, line in islice(statements(source), 1, None):
        name, *rest = words(line) or [""]
        if name.startswith("\\end"):
            table = declared_table(request, "Rseslib", headings, number + 1, comment_marks=("#",))
            return replace(table, missing=frozenset(missing))
        if name.lower() == "missing_value":
            missing += rest
        elif heading := _heading(name, rest):
            headings.append(heading)
        else:
            example = "NAME conditional, numeric or NAME decision, nominal"
            raise misdeclared(source, number, line, example)
    raise unfinished(source, "\\endheader")


def _heading(name: str, rest: list[str]) -> Heading | None:
    """A feature may be cut short, as in "c, num"."""
    features = {
        next((feature for feature in _FEATURES if feature.startswith(word.lower())), None)
        for word in takewhile(lambda word: word != "{", rest)
    }
    if not features or None in features:
        return None
    if features & {"text", "skip"}:
        return Heading(name, Role.IGNORED)
    return Heading(name, Role.CLASS if "decision" in features else None, "numeric" not in features)
