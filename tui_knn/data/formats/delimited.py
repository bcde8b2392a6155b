"""Plain tables: CSV and its relatives, columns set apart by spaces, and tables drawn with rules."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace

from tui_knn.data.cells import decimal_mark, is_number, reads_two_ways
from tui_knn.data.files import File
from tui_knn.data.infer.header import HeaderFinder
from tui_knn.data.options import ReadOptions, Role
from tui_knn.data.table import Declaration, RawTable, Record, Table, unclear_mark
from tui_knn.data.text_rows import SURE_COMMENT, Dialect, TextRows, TypedRows, choose_dialect
from tui_knn.errors import Advice, InputError

_SAMPLE_LINES = 200
_SAMPLE_SIZE = 20_000  # characters
_FEWEST = 8  # lines, however long
_JUDGED_COLUMNS = 1_000


def read_delimited(file: File, options: ReadOptions, training: Table | None) -> RawTable:
    for mark in "\t,;":
        raw = TextRows(file, Dialect(mark))
        if take_three_lines(raw, [raw.dialect.split(line) for line in file.head[:3]]):
            raw.layout = f"Orange, {file.encoding}, {raw.dialect}"
            raw.heeds = {"encoding", "decimal"}
            raw.decimal = options.decimal or raw.shown_decimal()
            return raw

    lines = _sample(file)
    if not lines:
        raise InputError(f"{file.name} is empty. Choose a file with a table in it.")
    delimiter, opening = options.delimiter, next(iter(lines.values()))
    if declared := re.fullmatch(r'"?sep=(.)"?\1*', opening, re.I):  # Excel's own convention
        delimiter = delimiter or declared[1]
        del lines[min(lines)]
    judged = [line for line in lines.values() if not SURE_COMMENT.match(line)]
    dialect = Dialect.named(delimiter) if delimiter else choose_dialect(judged, options.decimal)

    numbers = list(lines)
    rows = [Record(numbers[place], cells) for place, cells in dialect.records(0, [*lines.values()])]
    raw = TextRows(file, dialect)
    top = read_top(raw, rows, options, training)
    data = [row for row in rows if row.line >= raw.start]
    raw.decimal = options.decimal or _decimal(data, raw, training)
    marks = f"{dialect}, decimal commas" if raw.decimal == "," else dialect
    raw.layout, raw.delimiter = f"{raw.layout}{file.encoding}, {marks}, {top}", dialect.delimiter
    raw.advice = (Advice(f"If {dialect} do not divide the columns", "delimiter"),)
    return raw


def _decimal(rows: list[Record], raw: TextRows, training: Table | None) -> str | None:
    """The decimal mark: as the cells show, or as the training file has it."""
    judged = [row.cells[:_JUDGED_COLUMNS] for row in rows]
    cells, delimiter = {cell for row in judged for cell in row}, raw.dialect.delimiter
    if mark := decimal_mark(cells):
        return mark
    doubtful = "".join(filter(reads_two_ways, cells))
    if delimiter == ";" and "," in doubtful and "." not in doubtful:
        return ","  # it is why such files have semicolons
    if training:
        return training.raw.decimal
    if "." in doubtful and "," not in delimiter:
        # Thousands are likelier than decimals in a column such as 854, 1.733, 2.917.
        for number, column in enumerate(zip(*judged, strict=False), 1):
            pointed = [cell for cell in column if "." in cell and reads_two_ways(cell)]
            if pointed and any(re.fullmatch(r"\s*[1-9]\d\d\s*", cell) for cell in column):
                line = rows[column.index(pointed[0])].line
                raise unclear_mark(raw.origin.at(line), number, pointed[0].strip())
    return None


def _sample(file: File) -> dict[int, str]:
    """The first lines that are not blank, by number. Of a long run of comments, the last stays."""
    lines: dict[int, str] = {}
    sizes: list[int] = []  # of those that are no comments
    for number, line in file.lines():
        if not SURE_COMMENT.match(line):
            sizes.append(len(line))
        elif len(lines) > _SAMPLE_LINES // 2 and SURE_COMMENT.match(lines[max(lines)]):
            lines.popitem()
        lines[number] = line
        if len(lines) >= _SAMPLE_LINES or (len(sizes) >= _FEWEST and sum(sizes) > _SAMPLE_SIZE):
            break
    return lines


# Orange's headers: three lines, or names such as cD#kind.
_GAPS = frozenset({"~", ".", "NA", "nan"})
_NOMINAL = {
    **dict.fromkeys(("c", "continuous", "numeric"), False),
    **dict.fromkeys(("d", "discrete", "categorical"), True),
}
_UNMEASURED = {"s", "string", "text", "t", "time"}
_CLASS = {"c", "class"}
_ASIDE = {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"([cmiw]?[CDST]|[CDST]?[cmi])#(\D.*)")


def read_top(raw: TypedRows, rows: list[Record], options: ReadOptions, known: Table | None) -> str:
    """Find the header, whose names may declare their columns. Returns where it is."""
    names = next((row.cells for row in rows if not SURE_COMMENT.match("".join(row.cells))), [])
    prefixes = any(map(_PREFIXED.fullmatch, names)) and not any(map(is_number, names))
    if not prefixes or options.header is False:
        return HeaderFinder(raw, rows, options, known).settle(raw)
    top = HeaderFinder(raw, rows, replace(options, header=True), known).settle(raw)
    raw.layout, raw.gaps = "Orange, ", _GAPS
    for place, column in enumerate(raw.columns):
        if prefixed := _PREFIXED.fullmatch(column.name):
            letters, name = prefixed.groups()
            raw.columns[place] = _column(name, letters.strip("cmiw"), set(letters))
    return top


def take_three_lines(table: TypedRows, rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first three rows are such a header. If so, it takes what they declare."""
    if len(rows) < 3:
        return False
    names, types, flags = ([cell.strip() for cell in row] for row in rows)
    types, flags = ((row + [""] * len(names))[: len(names)] for row in (types, flags))
    marks = [_parts(flag.lower()) for flag in flags]
    keywords = sum(kind.lower() in _NOMINAL or kind.lower() in _UNMEASURED for kind in types)
    lists = sum(not kind or " " in kind for kind in types)  # of a nominal column's values
    if not (
        keywords + lists == len(names) > 1
        and (any(types) or all(names))
        and all(flag in _CLASS | _ASIDE or "=" in flag for mark in marks for flag in mark)
        and (any("class" in mark for mark in marks) or ((keywords or all(types)) and "" in flags))
    ):
        return False
    table.columns = list(map(_column, names, types, marks, strict=True))
    table.start, table.comment_marks, table.gaps = 4, (), _GAPS
    table.spare = len(names) - 1  # a row may stop short
    return True


def _parts(text: str) -> frozenset[str]:
    return frozenset(part.replace("\\ ", " ") for part in re.split(r"(?<!\\) ", text) if part)


def _column(name: str, kind: str, flags: Set[str]) -> Declaration:
    role = Role.CLASS if flags & _CLASS else None
    if flags & _ASIDE or (kind.lower() in _UNMEASURED and not role):
        role = Role.IGNORED
    if " " in kind or _NOMINAL.get(kind.lower()):  # the type may list its values
        return Declaration(name, role, True, _parts(kind) - {kind})
    return Declaration(name, role, _NOMINAL.get(kind.lower()))


_BARS = str.maketrans("│┃║┆", "||||")
_RULE = re.compile(r"[-=:+|\s\u2500-\u257f]+")
_CROSSING = re.compile(r"[-=] ?:? ?[+|] ?:? ?[-=]|--- +---|[─━═╌][\u252c-\u254b\u2564-\u256c]")
# What a client prints after the rows, in any language: (20 rows), 20 rows in set (0.01 sec).
_ROW_COUNT = re.compile(r"\(\d+ [^|]+\)|\d+ rows? (in set|selected)[^|]*|(mysql|\w+=)[>#].*")


def is_ruled(file: File) -> bool:
    return any(_is_rule(line) and _CROSSING.search(line) for line in file.head[:20])


def read_ruled(file: File, options: ReadOptions, training: Table | None) -> RawTable:
    head = [line.translate(_BARS).strip() for line in file.head[:40]]
    barred = [n for n, line in enumerate(head) if "|" in line and not _is_rule(line)]
    framed = bool(barred) and all(head[n][0] == head[n][-1] == "|" for n in barred[-2:])
    if barred:
        options = replace(options, delimiter=options.delimiter or "|")
        ruled = [_is_rule("".join(head[n + 1 : n + 2])) for n in barred[:3]]
        if options.header is None and ruled[0] and not all(ruled) and head[barred[0]].strip("| "):
            options = replace(options, header=True)
    file.edit = lambda lines: [_unruled(line, framed) for line in lines]
    raw = read_delimited(file, options, training)
    raw.layout = f"ruled table, {raw.layout}"
    raw.delimiter = None  # so that its rows are copied as CSV
    return raw


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) and line.strip("|│ \t"))


def _unruled(line: str, framed: bool) -> str:
    text = line.translate(_BARS).replace("\\|", "¦").strip()
    if _is_rule(text) or _ROW_COUNT.fullmatch(text):
        return ""
    text = "|".join(map(str.strip, text.split("|")))
    return text.removeprefix("|").removesuffix("|") if framed else text
