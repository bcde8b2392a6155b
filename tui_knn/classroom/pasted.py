"""A file of answers as rows of cells, in each way that its lines might divide."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tui_knn.data.formats import sheet
from tui_knn.data.limits import refuse_past
from tui_knn.data.parse.file import opened
from tui_knn.progress import silent

MOST_BYTES = 10_000_000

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
_RULE = re.compile(r"(?=.*[-=_─━═]{3})[-=_+|:\s\u2500-\u257f]*")
_DECORATION = re.compile(r"\x1b\[[\d;]*m|[│┃║]|-+>|[→⇒]")
_BREAKS = r"""\s:=;|>\[\](){}'"*"""


class Row(NamedTuple):
    line: int
    cells: list[str]


def metric_in(text: str) -> str | None:
    """The metric that a text names, in any usual spelling."""
    if not (found := _METRIC.search(text)):
        return None
    return [*_METRICS, f"minkowski:{found[len(_METRICS) + 1]}"][(found.lastindex or 0) - 1]


def read_lines(path: str) -> list[tuple[int, str]]:
    """A workbook gives its first sheet's rows, as they would be pasted."""
    with opened([path], None, silent) as (file,):
        refuse_past(MOST_BYTES, file.size, "bytes", file.name)
        if not sheet.recognises(file):
            return list(file.lines())
        rows = (row for name in file.workbook.visible[:1] for row in file.workbook.records(name))
        return [(line, " ".join("\t".join(cells).splitlines())) for line, cells in rows]


def divisions(lines: Iterable[tuple[int, str]], names: Iterable[str]) -> Iterator[list[Row]]:
    """The likeliest way first. `names` stay whole, whatever they hold."""
    lines = [(n, _DECORATION.sub(_plain, text)) for n, text in lines if not _RULE.fullmatch(text)]
    csv.field_size_limit(MOST_BYTES)
    for mark in "\t;|,":
        if any(mark in text for _, text in lines):
            yield _rows((n, next(csv.reader([text], delimiter=mark))) for n, text in lines)
    broken = sorted(filter(re.compile(f"[{_BREAKS},]").search, names), key=len, reverse=True)
    whole = "|".join([*map(re.escape, broken), *_PHRASES])
    for word in rf"(?:[^{_BREAKS},]|(?<=\d),(?=\d))+", rf"[^{_BREAKS},]+":  # decimal commas or not
        cell = re.compile(rf"(?:{whole})(?!\w)|{word}", re.I)
        yield _rows((n, cell.findall(text)) for n, text in lines)


def _plain(found: re.Match[str]) -> str:
    return "|" if found[0] in "│┃║" else "" if found[0].endswith("m") else " "


def _rows(divided: Iterable[tuple[int, list[str]]]) -> list[Row]:
    rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in divided)
    return [row for row in rows if any(row.cells)]
