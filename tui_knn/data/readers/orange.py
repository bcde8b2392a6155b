"""Orange: lines of names, types and flags, or one line of names such as C#width and cD#kind."""

import re
from collections.abc import Set
from dataclasses import replace

from tui_knn.data.cells import is_number
from tui_knn.data.dataset import Role
from tui_knn.data.readers import delimited
from tui_knn.data.readers.declared import declared_table
from tui_knn.data.readers.dialect import Dialect
from tui_knn.data.source import Source
from tui_knn.data.table import Heading, Request, Table

_DIALECTS = (Dialect("\t"), Dialect(","), Dialect(";"))
_NOMINAL = {
    **dict.fromkeys(("c", "continuous", "numeric"), False),
    **dict.fromkeys(("d", "discrete", "categorical"), True),
}
_UNMEASURED = {"s", "string", "text", "t", "time"}
_CLASS = {"c", "class"}
_ASIDE = {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"([cmi]?[CDST]|[CDST]?[cmi])#(\D.*)")


def recognises(source: Source) -> bool:
    return _three_lines(source) is not None or _has_prefixes(source)


def read(request: Request) -> Table:
    if found := _three_lines(request.source):
        dialect, headings = found
        return declared_table(request, "Orange", headings, 4, dialect=dialect)
    table = delimited.read(replace(request, options=replace(request.options, header=True)))
    headings = [_unprefixed(heading.name) for heading in table.headings]
    return replace(table, layout=f"Orange, {table.layout}", headings=headings)


def _three_lines(source: Source) -> tuple[Dialect, list[Heading]] | None:
    if len(source.head) < 3:
        return None
    for dialect in _DIALECTS:
        names, types, flags = ([c.strip() for c in dialect.split(s)] for s in source.head[:3])
        types, flags = ((row + [""] * len(names))[: len(names)] for row in (types, flags))
        marks = [set(flag.lower().split()) for flag in flags]
        keywords = sum(kind.lower() in _NOMINAL.keys() | _UNMEASURED for kind in types)
        lists = sum(not kind or " " in kind for kind in types)  # of a nominal column's values
        if (
            keywords + lists == len(names) > 1
            and all(flag in _CLASS | _ASIDE or "=" in flag for mark in marks for flag in mark)
            and ("class" in flags or (keywords and "" in flags))
        ):
            return dialect, list(map(_heading, names, map(str.lower, types), marks))
    return None


def _heading(name: str, kind: str, flags: Set[str]) -> Heading:
    nominal = _NOMINAL.get(kind, True if " " in kind else None)
    if flags & _CLASS:
        return Heading(name, Role.CLASS, nominal)
    return Heading(name, Role.IGNORED if flags & _ASIDE or kind in _UNMEASURED else None, nominal)


def _has_prefixes(source: Source) -> bool:
    names = [name.strip(' "') for name in re.split(r"[\t,;]", source.opening)]
    return any(map(_PREFIXED.fullmatch, names)) and not any(map(is_number, names))


def _unprefixed(name: str) -> Heading:
    if prefixed := _PREFIXED.fullmatch(name):
        kind = "".join(filter(str.isupper, prefixed[1])).lower()
        return _heading(prefixed[2], kind, set(filter(str.islower, prefixed[1])))
    return Heading(name)
