"""A file's rows as they were, to be written out again with more columns."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from tui_knn.data.cells import inert
from tui_knn.data.parse.file import File
from tui_knn.data.parse.table import Table


@dataclass(frozen=True)
class Style:
    """How a file is written, so that the program that opens it opens its like."""

    delimiter: str = ","
    decimal: str = "."
    encoding: str = "utf-8-sig"  # without the mark, Excel would misread the accents
    newline: str = "\n"
    preamble: str = ""

    def row(self, cells: Sequence[str]) -> str:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerow(map(inert, cells))
        return text.getvalue().removesuffix("\r\n")

    def could_act(self, text: str) -> bool:
        """Whether these rows may hold a control character or a formula."""
        if not text.replace("\n", "").replace("\t", "").isprintable():
            return True
        if not any(sign in text for sign in "-+=@"):
            return False
        delimiter = re.escape(self.delimiter)
        opening_sign = rf'[-+=@](?<![^\n;,\t "{delimiter}].)'
        number = r"(?<=[-+])[\d.,]*(?:[eE][-+]?\d+)? *"
        return bool(
            re.search(rf'{opening_sign}(?!{number}"?(?:[\n{delimiter}]|$))', text)
            or re.search(rf'" *[-+](?!{number}")', text)  # in quotes, a delimiter ends nothing
        )


@dataclass(frozen=True)
class Original:
    style: Style
    names: list[str]
    rows: list[str]  # one for each object, in that style

    def cells(self) -> Iterator[list[str]]:
        return csv.reader(self.rows, delimiter=self.style.delimiter, skipinitialspace=True)


def original(table: Table, training: Table) -> Original:
    style, lines = _style(table, training), table.lines
    rows: list[str] = []
    for batch in table.raw.batches():
        wanted = lines[len(rows) : lines.searchsorted(batch.end, "right")].tolist()
        typed = batch.verbatim(wanted) if wanted else []
        if typed is None or style.could_act("\n".join(typed)):
            records = {record.line: record.cells for record in batch.records()}
            typed = [
                style.row(records[line]) if row is None or style.could_act(row) else row
                for line, row in zip_longest(wanted, typed or ())
            ]
        rows += typed
    names = [each.name if table.named else f"a{each.number}" for each in table.series]
    return Original(style, names, rows)


def _style(table: Table, training: Table) -> Style:
    file, decimal = table.origin, table.raw.decimal or "."
    if not (table.raw.delimiter and isinstance(file, File)):
        return Style(";" if decimal == "," else ",", decimal)
    # A file of plain ASCII shows no encoding, but the classes that join it may need one.
    encoding = _encoding(training if _is_ascii(file) else table)
    preamble = file.head[0] if re.match(r'"?sep=', file.head[0], re.I) else ""
    return Style(
        table.raw.delimiter,
        decimal,
        encoding,
        "\r\n" if b"\r" in file.read(1 << 20) else "\n",
        preamble,
    )


def _is_ascii(file: File) -> bool:
    pieces = (file.read(1 << 24, offset) for offset in range(0, file.size, 1 << 24))
    return all(piece.isascii() and b"\0" not in piece for piece in pieces)


def _encoding(table: Table) -> str:
    if not (table.raw.delimiter and isinstance(file := table.origin, File)):
        return Style.encoding
    return "utf-8-sig" if file.read(3) == codecs.BOM_UTF8 else file.encoding
