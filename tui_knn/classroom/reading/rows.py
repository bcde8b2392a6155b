"""A file of answers as rows of cells, in each way that its lines might divide."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from tui_knn.classroom.typed import NO_DECISION
from tui_knn.data.formats import sheet
from tui_knn.data.parse.file import File, opened
from tui_knn.errors import InputError

MOST_BYTES = 10_000_000
# Less is allowed for small data, so that the wrong file is refused at once.
BYTES_FOR_A_CELL = 200  # in all the metrics together
LINES_FOR_A_ROW = 20
SPARE_BYTES, SPARE_LINES = 100_000, 5000
RATE = re.compile(r"true.?pos|\btpr?\b|precision", re.I)

_METRICS = {
    "euclidean": r"eu[ck]l",
    "canberra-abs": r"canberr\w*[-_ ]abs",
    "canberra": r"canberr",
    "chebyshev": r"(?:ts?)?c[hz]eb[yi]",
    "manhattan": r"manhat|city[-_ ]?block",
    "pearson": r"pearson",
    "cosine": r"[ck]osin",
    "hamming": r"hamming",
}
_MINKOWSKI = r"minkowski[:_ -]?(\d+(?:\.\d+)?)"
_METRIC = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'({each})' for each in _METRICS.values())}|{_MINKOWSKI})", re.I
)
_PHRASES = (
    *(each for each in sorted(NO_DECISION) if " " in each),
    "canberra[ ]abs",
    r"minkowski[: ][\d.]+",
    r"sqrt\([\d.,]+\)",
)
_FOOTER = re.compile(rf"(?:total|sum|all)\b|{RATE.pattern}", re.I)
_RULE = re.compile(r"(?=.*?[-=_─━═]{3})[-=_+|:\s\u2500-\u257f]*+")
_DECORATIONS = {
    r"\x1b\[[\d;]*m|(?<=\d) (?=%)": "",
    r"[│┃║]": "|",
    r"-{1,3}>|[→⇒]": " ",
    r"\bnp\.\w+\(([^()\n]*)\)": r"\1",
    r"\barray(?=\()|\bdtype[=:] ?\w+": "",
    r"(?m)^ *\[\d+,?\] (?=.*\w)|\[,\d+\]": " ",  # R numbers its rows and columns
}
_LIST = re.compile(r"\[[^\[\]]*\]")
_BETWEEN_LISTS = r"(?<=[\])}]),\s*(?=[\[({])"
_BEFORE_A_KEY = r""",\s*(?=["']?[\w-]+["']?:)"""
_BREAKS = r"""\s:=;|>\[\](){}'"*"""


class Row(NamedTuple):
    line: int
    cells: list[str]


def metric_in(text: str) -> str | None:
    """The metric that a text names, in any usual spelling."""
    if not (found := _METRIC.search(text)):
        return None
    return [*_METRICS, f"minkowski:{found[len(_METRICS) + 1]}"][(found.lastindex or 0) - 1]


def is_footer(row: Row) -> bool:
    return bool(_FOOTER.match(" ".join(row.cells[:3]).strip()))


def paragraphs(rows: list[Row], most: int) -> list[list[Row]]:
    """Divided at empty lines, if there are more rows than one table could have."""
    ends = [at for at in range(1, len(rows)) if rows[at].line > rows[at - 1].line + 1]
    return [rows[a:b] for a, b in pairwise([0, *ends, len(rows)])] if rows[most:] else [rows]


def read_lines(path: str, height: int, width: int) -> list[tuple[int, str]]:
    """The answers may be a table of that size. A workbook gives its first sheet, as if pasted."""
    most_bytes = min(SPARE_BYTES + BYTES_FOR_A_CELL * height * width, MOST_BYTES)
    most_lines = SPARE_LINES + LINES_FOR_A_ROW * max(height, width)
    with opened([path], None) as (file,):
        lines = _sheet_lines(file) if sheet.recognises(file) else file.lines()
        found = [*islice(lines, most_lines + 1)] if file.size <= most_bytes else None
    if found is None or len(found) > most_lines:
        raise InputError(
            f"{path} is too long to be answers for this data. The limit is {most_lines:,} lines "
            f"and {most_bytes:,} bytes."
        )
    return found


def _sheet_lines(file: File) -> Iterator[tuple[int, str]]:
    for name in file.workbook.visible[:1]:
        for line, cells in file.workbook.records(name):
            yield line, " ".join("\t".join(cells).splitlines())


def divisions(lines: Iterable[tuple[int, str]], names: Iterable[str]) -> Iterator[list[Row]]:
    """The likeliest way first. `names` stay whole, whatever they hold."""
    lines, names = [each for each in lines if not _RULE.fullmatch(each[1])], set(names)
    lists = not any(map(re.compile(r"[\[({]").search, names))  # brackets are no part of a name
    lines = [*_tidied(lines, lists=lists)]
    csv.field_size_limit(MOST_BYTES)
    for mark in "\t;|,":
        if any(mark in text and not (lists and mark == "," and "[" in text) for _, text in lines):
            yield _rows((n, next(csv.reader([text], delimiter=mark))) for n, text in lines)
    broken = sorted(filter(re.compile(f"[{_BREAKS},]").search, names), key=len, reverse=True)
    whole = "|".join([*map(re.escape, broken), *_PHRASES])
    decimals = [rf"(?:[^{_BREAKS},]|(?<=\d),(?=\d))+"] if any("," in t for _, t in lines) else []
    for word in *decimals, rf"[^{_BREAKS},]+":
        cell = re.compile(rf"(?:{whole})\.?(?!\w)|{word}", re.I)
        yield _rows((n, cell.findall(text)) for n, text in lines)


def _tidied(lines: list[tuple[int, str]], *, lists: bool) -> Iterator[tuple[int, str]]:
    """Without decoration, and with a line for each list or key that a program printed."""
    text = "\n".join(text.replace("\n", " ") for _, text in lines)
    for pattern, plain in _DECORATIONS.items():
        text = re.sub(pattern, plain, text)
    if lists:  # one that was wrapped moves up to its first line
        text = _LIST.sub(lambda at: at[0].replace("\n", " ") + "\n" * at[0].count("\n"), text)
    for (number, _), line in zip(lines, text.split("\n"), strict=False):
        breaks = f"{_BETWEEN_LISTS}|{_BEFORE_A_KEY}" if line.startswith("{") else _BETWEEN_LISTS
        yield from ((number, piece) for piece in (re.split(breaks, line) if lists else [line]))


def _rows(divided: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in divided)
    return [row for row in rows if any(row.cells)]
