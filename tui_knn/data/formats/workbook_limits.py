"""A look through a workbook before the library expands it, for the limits and what it omits."""

import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

lazy import olefile

from tui_knn.data.limits import MAX_SHEET_BYTES, MAX_SHEET_CELLS, MAX_TEXT, refuse_past
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

_FREE_CELLS = 2_000_000  # a sheet may reach this far, however empty it is
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<>/]*>\s*<(?:\w+:)?v\b[^<>]*>\s*(\d{1,18})""")
# A formula with no value, or an empty one although its result is not text.
_UNCALCULATED = re.compile(
    rb' r="([A-Z]{1,7})(\d{1,10})"([^<>]*t="str")?+[^<>]*><(?:\w+:)?f\b[^<>]*>'
    rb"(?:[^<]*</(?:\w+:)?f>)?(?(3)|(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></(?:\w+:)?v>)?)</(?:\w+:)?c>"
)
_XLS_CELLS = {0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}  # kinds of record


class SheetSurvey:
    def __init__(self) -> None:
        self.rows = self.columns = self.filled = 0
        self.text = 0  # characters, with each repeat counted
        self.merged: dict[tuple[int, int], int] = {}  # line, column: last line
        self.uncalculated: defaultdict[int, list[int]] = defaultdict(list)  # lines, by column

    def reach(self, rows: int, columns: int, filled: int) -> None:
        self.rows, self.columns = max(self.rows, rows), max(self.columns, columns)
        self.filled += filled


Surveys = defaultdict[str, SheetSurvey]


def survey(content: IO[bytes], name: str) -> Surveys:
    """Each sheet's survey by its name. The library fills in every cell up to the farthest."""
    sheets: Surveys = defaultdict(SheetSurvey)
    together = True  # whether the library loads every sheet at once
    if content.read(2) != b"PK":
        _survey_xls(content, sheets)
    else:
        with zipfile.ZipFile(content) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            refuse_past(MAX_SHEET_BYTES, unpacked, "bytes when unpacked", name)
            together = "content.xml" in archive.namelist()
            (_survey_ods if together else _survey_xlsx)(archive, sheets)
    for title, sheet in sheets.items():
        extent, place = sheet.rows * sheet.columns, f"{name}, sheet {quoted(title)}"
        refuse_past(MAX_SHEET_CELLS, extent, "cells up to its farthest value", place)
        if extent > max(_FREE_CELLS, 100 * sheet.filled):
            cause = f"is nearly empty, but reaches row {sheet.rows:,} and column {sheet.columns:,}"
            raise InputError(f"{place} {cause}, which is past the limit. Delete the stray cells.")
    extents = sum(sheet.rows * sheet.columns for sheet in sheets.values())
    refuse_past(MAX_SHEET_CELLS, extents if together else 0, "cells in its sheets", name)
    refuse_past(MAX_TEXT, sum(s.text for s in sheets.values()), "characters of text", name)
    return sheets


def _survey_xlsx(archive: zipfile.ZipFile, sheets: Surveys) -> None:
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}

    def elements(member: str, tag: str) -> Iterator[ElementTree.Element]:
        with archive.open(members[member]) as xml:
            for _, element in ElementTree.iterparse(xml):
                if element.tag.rpartition("}")[2] == tag:
                    yield element
                    element.clear()

    strings = elements("xl/sharedstrings.xml", "si") if "xl/sharedstrings.xml" in members else ()
    lengths = [sum(map(len, string.itertext())) for string in strings]
    links = elements("xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    for element in elements("xl/workbook.xml", "sheet"):
        link = next(value for key, value in element.items() if key.endswith("}id"))
        member = "xl/" + targets.get(link, "").removeprefix("/").removeprefix("xl/")
        sheet = sheets[element.get("name", "")]
        for piece in _pieces(archive, members[member]) if member in members else ():
            if cells := _CELL.findall(piece):
                letters, numbers = map(set, zip(*cells, strict=True))
                sheet.reach(max(map(int, numbers)), max(map(_column, letters)), len(cells))
            sheet.text += sum(lengths[int(index)] for index in _SHARED_CELL.findall(piece))
            for column, line, _ in _UNCALCULATED.findall(piece) if b"f>" in piece else ():
                sheet.uncalculated[_column(column)].append(int(line))


def _pieces(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """The XML in pieces that end between cells."""
    with archive.open(member) as xml:
        rest = b""
        for more in iter(partial(xml.read, 1 << 18), b""):
            piece, end, rest = (rest[-(1 << 18) :] + more).rpartition(b"c>")
            yield piece + end


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _survey_ods(archive: zipfile.ZipFile, sheets: Surveys) -> None:
    sheet = SheetSurvey()
    row = column = 0
    height = copies = 1  # how often the row, and the cell in all, are repeated

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, row, column, height, copies
        if tag == "table:table":
            sheet, row, copies = sheets[attributes.get("table:name", "")], 0, 0
        elif tag == "table:table-row":
            height = _count(attributes, "table:number-rows-repeated")
            row, column, copies = row + height, 0, 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            width = _count(attributes, "table:number-columns-repeated")
            column, copies = column + width, 0
            if "value" in "".join(attributes):
                copies = height * width
                sheet.reach(row, column, copies)
                text(attributes.get("office:string-value", ""))
            elif "table:formula" in attributes:
                sheet.uncalculated[column].append(row)
            spanned = _count(attributes, "table:number-rows-spanned")
            if spanned > 1:
                sheet.merged[row, column - 1] = row + spanned - 1
        elif tag.startswith("text:"):  # a paragraph, or a run of spaces
            sheet.text += copies * _count(attributes, "text:c")

    def text(characters: str) -> None:
        sheet.text += copies * len(characters)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    with archive.open("content.xml") as xml:
        parser.ParseFile(xml)


def _count(attributes: dict[str, str], name: str) -> int:
    return max(int(attributes.get(name, 1)), 1)


def _survey_xls(content: IO[bytes], sheets: Surveys) -> None:
    with olefile.OleFileIO(content) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    titles: dict[int, str] = {}  # by where each sheet starts
    strings: list[bytes] = []
    lengths: list[int] = []
    sheet, at, continued = SheetSurvey(), 0, 0
    while at + 4 <= len(stream):
        if at in titles:
            sheet, lengths = sheets[titles[at]], lengths or list(_xls_lengths(strings))
        kind, size = struct.unpack_from("<HH", stream, at)
        body, at = stream[at + 4 : at + 4 + size], at + 4 + size
        continued = continued if kind == 0x3C else kind
        if continued == 0xFC:  # the shared strings
            strings.append(body)
        elif kind == 0x85:  # a sheet's place and name
            title = body[8:].decode("utf-16-le" if body[7] == 1 else "latin-1", "replace")
            titles[int.from_bytes(body[:4], "little")] = title
        elif kind in _XLS_CELLS:
            row, column = struct.unpack_from("<HH", body)
            count = (size - 6) // 6 if kind == 0xBD else 1  # a run of numbers
            sheet.reach(row + 1, column + count, count)
            if kind == 0xFD:
                sheet.text += lengths[int.from_bytes(body[6:10], "little")]


def _xls_lengths(records: list[bytes]) -> Iterator[int]:
    """The length of each shared string. One that runs into a new record says its width again."""
    data, ends, at = b"".join(records), accumulate(map(len, records)), 8
    end = next(ends, 0)
    while at + 3 <= len(data):
        left, flags = struct.unpack_from("<HB", data, at)
        yield left
        sizes = "<" + ("H" if flags & 8 else "0s") + ("I" if flags & 4 else "0s")
        runs, phonetic = struct.unpack_from(sizes, data, at + 3)
        at += 3 + struct.calcsize(sizes)
        while end < at:
            end = next(ends)
        while (room := (end - at) >> (flags & 1)) < left:
            left, flags, at, end = left - room, data[end], end + 1, next(ends)
        at += (left << (flags & 1)) + 4 * (runs or 0) + (phonetic or 0)
