"""Weka's ARFF, dense or sparse, and KEEL, which adds ranges, @inputs and @outputs."""

import re
from dataclasses import replace
from functools import partial

from tui_knn.data.dataset import Role
from tui_knn.data.formats import declared
from tui_knn.data.formats.declared import declared_table, misdeclared, statements, unfinished, words
from tui_knn.data.infer.names import name_key
from tui_knn.data.parse.dialect import QUOTED, Dialect, unquote
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Declaration, RawTable
from tui_knn.data.parse.sparse import Entries, Sparse
from tui_knn.data.parse.table import Request
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

OPTIONS = declared.OPTIONS

_TYPES = {
    **dict.fromkeys(("numeric", "real", "integer"), Declaration(nominal=False)),
    "{": Declaration(nominal=True),
    "string": Declaration(),
    "date": Declaration(role=Role.IGNORED),
}
_COMMAS = Dialect(",", escapes=True)
_TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,%{{}}]+")  # to Weka, a comma is one more space
_LEVELS = re.compile(rf"""(?:{QUOTED}|[^{{])*+\{{((?:{QUOTED}|[^}}])*+)""")
_ENTRY = re.compile(rf"[\s,]*+(\d{{1,9}})[\s,]++({QUOTED}|[^,\s]++)[\s,]*+", re.A)
_MEKA_LABELS = re.compile(r":.*-C (-?\d{1,9})\b")  # so many columns at the front, or the back


def recognises(file: File) -> bool:
    return bool(re.match(r"@(relation|attribute)\b", file.opening, re.I))


def read(request: Request) -> RawTable:
    file = request.file
    columns: list[Declaration] = []
    unwritten: list[str] = []  # what a sparse row means by leaving a column out
    keel: dict[str, set[str]] = {}
    labels = 0
    for number, line in statements(file):
        keyword, *rest = words(line) or [""]
        match keyword.lower().partition("%")[0].removesuffix("s"), rest:
            case "@data", _:
                break
            case "@attribute", [name, kind, *_] if kind.lower() == "relational":
                raise InputError(
                    f"{file.at(number)}: {quoted(name)} is relational, with a table in each cell. "
                    "Flatten the data to one row for each object."
                )
            case "@attribute", [name, kind, *_] if kind.lower().partition("%")[0] in _TYPES:
                levels = _levels(line) if kind == "{" else []
                column = replace(_TYPES[kind.lower().partition("%")[0]], name=name)
                columns.append(replace(column, levels=frozenset(levels)) if levels else column)
                unwritten.append(levels[0] if levels else "0")
            case ("@input" | "@output") as side, names:
                keel[side] = set(map(name_key, names))
            case "@relation", _:
                labels = int(found[1]) if (found := _MEKA_LABELS.search(line)) else 0
            case _:
                example = "@attribute NAME numeric or @attribute NAME {a, b}, with @data below"
                raise misdeclared(file, number, line, example)
    else:
        raise unfinished(file, "@data")

    columns = [replace(each, role=_keel_role(each, keel) or each.role) for each in columns]
    part = slice(labels, None) if labels < 0 else slice(labels)
    columns[part] = [replace(each, role=Role.CLASS) for each in columns[part]]
    name, start = "KEEL" if keel else "ARFF", number + 1
    braces = (lines for _, lines in file.chunks(start) if "{" in "".join(lines))
    sparse = any(line.lstrip().startswith("{") for lines in braces for line in lines)
    if not keel:
        request = replace(request, file=file.edited(partial(_plain_rows, file, len(columns))))
    table = declared_table(request, name, columns, start, ("%",), ("<null>", "<NULL>"))
    if not sparse:
        return table
    rows = Sparse(request.file, start, "%", unwritten, partial(_entries, file, len(columns)))
    return replace(table, layout=f"sparse {name}, {file.encoding}", batches=rows.batches)


def _levels(line: str) -> list[str]:
    """Weka parts them at spaces too, where KEEL takes what stands between commas."""
    inside = found[1] if (found := _LEVELS.match(line)) else ""
    return list(filter(None, [*words(inside), *map(str.strip, _COMMAS.split(inside))]))


def _keel_role(column: Declaration, keel: dict[str, set[str]]) -> Role | None:
    key = name_key(column.name)
    unused = key not in keel.get("@input", {key})
    if key in keel.get("@output", ()) or (unused and "@output" not in keel):
        return Role.CLASS
    return Role.IGNORED if unused else None


def _are_plain(text: str, commas: int) -> bool:
    spaced = "\t" in text or (" " in text and " " in text.replace(", ", ""))
    return not (spaced or "%" in text or "{" in text) and text.count(",") == commas


def _plain_rows(file: File, width: int, lines: list[str]) -> list[str]:
    if _are_plain("".join(lines), (width - 1) * len(lines)):
        return lines
    return [_plain_row(file, width, line) for line in lines]


def _plain_row(file: File, width: int, line: str) -> str:
    """The row without its comment and weight, and with one comma between values."""
    if line.lstrip().startswith("%") or _are_plain(line, width - 1):
        return line
    tokens = list(_TOKEN.finditer(line))
    end = tokens.pop().start() if tokens and tokens[-1][0].startswith("%") else len(line)
    if len(tokens) > 3 and (tokens[-3][0], tokens[-1][0]) == ("{", "}"):
        end, tokens = tokens[-3].start(), tokens[:-3]
        line = line[:end].rstrip(", \t")
        if file.is_first("weight"):
            file.note("the weights of its rows are not used. Every object counts once.")
    dense = len(tokens) == width and tokens[0][0] != "{"
    return ",".join(token[0] for token in tokens) if dense else line[:end].rstrip()


def _entries(file: File, width: int, number: int, line: str) -> Entries:
    if line.startswith("{") and line.endswith("}"):
        inside, entries, end = line[1:-1].strip(), {}, 0
        while entry := _ENTRY.match(inside, end):
            if int(entry[1]) >= width or int(entry[1]) in entries:
                break
            entries[int(entry[1])], end = unquote(entry[2]), entry.end()
        if end == len(inside):
            return entries
    elif len(cells := _COMMAS.split(line)) == width:
        return dict(enumerate(cells))
    raise InputError(
        f"{file.at(number)}: {quoted(line)} is not a row of {width} values, nor a sparse one like "
        f"{{0 5, 2 yes}}, with each index from 0 to {width - 1} at most once."
    )
