"""A file of answers as rows of cells, in each way that its lines might divide."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from tui_knn.data.formats import sheet
from tui_knn.data.parse.file import File, opened
from tui_knn.errors import InputError
from tui_knn.progress import silent

MOST_BYTES = 10_000_000
# Less is allowed for small data, so that the wrong file is refused at once.
BYTES_FOR_A_CELL = 200  # in all the metrics together
LINES_FOR_A_ROW = 20
SPARE_BYTES, SPARE_LINES = 100_000, 1000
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
_PHRASES = ("not covered", "canberra[ ]abs", r"minkowski[: ][\d.]+", r"sqrt\([\d.,]+\)")
_FOOTER = re.compile(rf"(?:total|sum|all)\b|{RATE.pattern}", re.I)
_RULE = re.compile(r"(?=.*?[-=_─━═]{3})[-=_+|:\s\u2500-\u257f]*+")
_DECORATION = re.compile(r"\x1b\[[\d;]*m|[│┃║]|-{1,3}>|[→⇒]")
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


def read_lines(path: str, height: int, width: int) -> list[tuple[int, str]]:
    """The answers may be a table of that size. A workbook gives its first sheet, as if pasted."""
    most_bytes = min(SPARE_BYTES + BYTES_FOR_A_CELL * height * width, MOST_BYTES)
    most_lines = SPARE_LINES + LINES_FOR_A_ROW * max(height, width)
    with opened([path], None, silent) as (file,):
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
    lines = [(n, _DECORATION.sub(_plain, text)) for n, text in lines if not _RULE.fullmatch(text)]
    csv.field_size_limit(MOST_BYTES)
    for mark in "\t;|,":
        if any(mark in text for _, text in lines):
            yield _rows((n, next(csv.reader([text], delimiter=mark))) for n, text in lines)
    broken = sorted(filter(re.compile(f"[{_BREAKS},]").search, names), key=len, reverse=True)
    whole = "|".join([*map(re.escape, broken), *_PHRASES])
    decimals = [rf"(?:[^{_BREAKS},]|(?<=\d),(?=\d))+"] if any("," in t for _, t in lines) else []
    for word in *decimals, rf"[^{_BREAKS},]+":
        cell = re.compile(rf"(?:{whole})(?!\w)|{word}", re.I)
        yield _rows((n, cell.findall(text)) for n, text in lines)


def _plain(found: re.Match[str]) -> str:
    return "|" if found[0] in "│┃║" else "" if found[0].endswith("m") else " "


def _rows(divided: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in divided)
    return [row for row in rows if any(row.cells)]
