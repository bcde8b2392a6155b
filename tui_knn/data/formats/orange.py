"""Orange: lines of names, types and flags, or one line of names such as C#width and cD#kind."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

from tui_knn.data.cells import is_number
from tui_knn.data.dataset import Role
from tui_knn.data.formats import delimited
from tui_knn.data.formats.declared import ANY_VALUE, declared_table
from tui_knn.data.parse.dialect import Dialect
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Declaration, RawTable
from tui_knn.data.parse.table import Request

OPTIONS = {"encoding", "decimal"}
GAPS = frozenset({"~", ".", "NA", "nan"})

_DIALECTS = (Dialect("\t"), Dialect(","), Dialect(";"))
_NOMINAL = {
    **dict.fromkeys(("c", "continuous", "numeric"), False),
    **dict.fromkeys(("d", "discrete", "categorical"), True),
}
_UNMEASURED = {"s", "string", "text", "t", "time"}
_CLASS = {"c", "class"}
_ASIDE = {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"([cmiw]?[CDST]|[CDST]?[cmi])#(\D.*)")


def recognises(file: File) -> bool:
    names = [name.strip(' "') for name in re.split(r"[\t,;]", file.opening)]
    return any(_in_text(file, dialect) for dialect in _DIALECTS) or has_prefixes(names)


def read(request: Request) -> RawTable:
    for dialect in _DIALECTS:
        if found := _in_text(request.file, dialect):  # a row may stop short
            return declared_table(request, "Orange", found, 4, (), GAPS, dialect, len(found) - 1)
    return unprefixed(
        delimited.read(replace(request, options=replace(request.options, header=True)))
    )


def _in_text(file: File, dialect: Dialect) -> list[Declaration] | None:
    return three_lines([dialect.split(line) for line in file.head[:3]])


def three_lines(rows: Sequence[Sequence[str]]) -> list[Declaration] | None:
    """What a table's first three rows declare, if they are such a header."""
    if len(rows) < 3:
        return None
    names, types, flags = ([cell.strip() for cell in row] for row in rows)
    types, flags = ((row + [""] * len(names))[: len(names)] for row in (types, flags))
    marks = [set(_parts(flag.lower())) for flag in flags]
    keywords = sum(kind.lower() in _NOMINAL.keys() | _UNMEASURED for kind in types)
    lists = sum(not kind or " " in kind for kind in types)  # of a nominal column's values
    if (
        keywords + lists == len(names) > 1
        and (any(types) or all(names))
        and all(flag in _CLASS | _ASIDE or "=" in flag for mark in marks for flag in mark)
        and (any("class" in mark for mark in marks) or (keywords and "" in flags))
    ):
        return list(map(_declaration, names, types, marks, strict=False))
    return None


def has_prefixes(names: Sequence[str]) -> bool:
    return any(map(_PREFIXED.fullmatch, names)) and not any(map(is_number, names))


def unprefixed(table: RawTable) -> RawTable:
    columns = list(table.declarations)
    for place, column in enumerate(columns):
        if prefixed := _PREFIXED.fullmatch(column.name):
            kind = "".join(filter(str.isupper, prefixed[1]))
            columns[place] = _declaration(prefixed[2], kind, set(filter(str.islower, prefixed[1])))
    return replace(table, layout=f"Orange, {table.layout}", declarations=columns, gaps=GAPS)


def _parts(text: str) -> list[str]:
    return [part.replace("\\ ", " ") for part in re.split(r"(?<!\\) ", text) if part]


def _declaration(name: str, kind: str, flags: Set[str]) -> Declaration:
    nominal = _NOMINAL.get(kind.lower(), True if " " in kind else None)
    levels = frozenset(_parts(kind)) if " " in kind else ANY_VALUE if nominal else None
    aside = flags & _ASIDE or (kind.lower() in _UNMEASURED and not flags & _CLASS)
    return Declaration(
        name, Role.IGNORED if aside else Role.CLASS if flags & _CLASS else None, nominal, levels
    )
