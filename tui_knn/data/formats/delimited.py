"""Plain tables: CSV and its relatives, columns set apart by spaces, and tables drawn with rules."""

import re
from dataclasses import replace

from tui_knn.data.cells import decimal_mark, reads_two_ways
from tui_knn.data.files import File
from tui_knn.data.infer.header import read_top
from tui_knn.data.table import RawTable, ReadRequest, Record
from tui_knn.data.text_rows import Dialect, TextRows, choose_dialect, is_sure_comment, named_dialect
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import quoted

_SAMPLE_LINES = 200
_SAMPLE_SIZE = 20_000  # characters
_FEWEST_LINES = 8
_JUDGED_COLUMNS = 1_000


def read_delimited(request: ReadRequest) -> RawTable:
    file, options = request.file, request.options
    lines = _sample(file)
    if not lines:
        raise InputError(f"{file.name} is empty. Choose a file with a table in it.")
    opening = next(iter(lines.values()))

    delimiter = options.delimiter
    if declared := re.fullmatch(r'"?sep=(.)"?\1*', opening, re.I):  # Excel's own convention
        delimiter = delimiter or declared[1]
        del lines[min(lines)]
    if delimiter:
        dialect = named_dialect(delimiter)
    else:
        judged = [line for line in lines.values() if not is_sure_comment(line)]
        dialect = choose_dialect(judged, options.decimal)

    numbers = list(lines)
    rows = [Record(numbers[place], cells) for place, cells in dialect.records(0, [*lines.values()])]
    top = read_top(rows, file, request, dialect.spaced)
    decimal = choose_decimal([row for row in rows if row.line >= top.start], dialect, request)
    advice = Advice(f"If {dialect} do not divide the columns", "delimiter")
    shape = replace(top.shape, advice=(advice,))
    batches = TextRows(file, top.start, dialect, shape, decimal).batches
    marks = f"{dialect}, decimal commas" if decimal == "," else dialect
    layout = f"{file.encoding}, {marks}, {top.description}"
    table = RawTable(file, layout, top.declarations, batches, decimal)
    return replace(table, delimiter=dialect.delimiter, header=top.header)


def choose_decimal(rows: list[Record], dialect: Dialect | None, request: ReadRequest) -> str | None:
    """The decimal mark: as told, as the cells show, or as the training file has it."""
    cells = {cell for row in rows for cell in row.cells[:_JUDGED_COLUMNS]}
    if mark := request.options.decimal or decimal_mark(cells):
        return mark
    doubtful = "".join(filter(reads_two_ways, cells))
    if dialect == Dialect(";") and "," in doubtful and "." not in doubtful:
        return ","  # it is why such files have semicolons
    if request.training:
        return request.training.raw.decimal
    if "." in doubtful and dialect and dialect.delimiter[0] != ",":
        _doubt_points(rows, request.file)
    return None


def _doubt_points(rows: list[Record], file: File) -> None:
    """Thousands are likelier than decimals in a column such as 854, 1.733, 2.917."""
    for at, column in enumerate(zip(*(row.cells[:_JUDGED_COLUMNS] for row in rows), strict=False)):
        pointed = [cell for cell in column if "." in cell and reads_two_ways(cell)]
        if pointed and any(re.fullmatch(r"\s*[1-9]\d\d\s*", cell) for cell in column):
            raise InputError(
                f"{file.at(rows[column.index(pointed[0])].line)}, column {at + 1}: the point in "
                f"{quoted(pointed[0].strip())} could mark decimals or thousands.",
                Advice("For decimals", "decimal", "."),
                Advice("For thousands", "decimal", ","),
            )


def _sample(file: File) -> dict[int, str]:
    """The first lines that are not blank, by number. A long run of comments is cut short."""
    lines: dict[int, str] = {}
    size, count, after_comment = 0, 0, False
    for number, line in file.lines():
        comment = is_sure_comment(line)
        if comment and after_comment and len(lines) > _SAMPLE_LINES // 2:
            lines.popitem()
        lines[number], after_comment = line, comment
        if not comment:
            size, count = size + len(line), count + 1
        if len(lines) >= _SAMPLE_LINES or (count >= _FEWEST_LINES and size > _SAMPLE_SIZE):
            break
    return lines


_BARS = str.maketrans("│┃║┆", "||||")
_RULE = re.compile(r"[-=:+|\s\u2500-\u257f]+")
_CROSSING = re.compile(r"[-=] ?:? ?[+|] ?:? ?[-=]|--- +---|[─━═╌][\u252c-\u254b\u2564-\u256c]")
# What a client prints after the rows, in any language: (20 rows), 20 rows in set (0.01 sec).
_ROW_COUNT = re.compile(r"\(\d+ [^|]+\)|\d+ rows? (in set|selected)[^|]*|(mysql|\w+=)[>#].*")


def is_ruled(file: File) -> bool:
    return any(_is_rule(line) and _CROSSING.search(line) for line in file.head[:20])


def read_ruled(request: ReadRequest) -> RawTable:
    options = request.options
    head = [line.translate(_BARS).strip() for line in request.file.head[:40]]
    barred = [n for n, line in enumerate(head) if "|" in line and not _is_rule(line)]
    framed = bool(barred) and all(head[n][0] == head[n][-1] == "|" for n in barred[-2:])
    if barred:
        options = replace(options, delimiter=options.delimiter or "|")
        ruled = [_is_rule("".join(head[n + 1 : n + 2])) for n in barred[:3]]
        if options.header is None and ruled[0] and not all(ruled) and head[barred[0]].strip("| "):
            options = replace(options, header=True)
    file = request.file.edited(lambda lines: [_unruled(line, framed) for line in lines])
    table = read_delimited(replace(request, file=file, options=options))
    return replace(table, layout=f"ruled table, {table.layout}", delimiter=None, header=None)


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line) and line.strip("|│ \t"))


def _unruled(line: str, framed: bool) -> str:
    text = line.translate(_BARS).replace("\\|", "¦").strip()
    if _is_rule(text) or _ROW_COUNT.fullmatch(text):
        return ""
    text = "|".join(map(str.strip, text.split("|")))
    return text.removeprefix("|").removesuffix("|") if framed else text
