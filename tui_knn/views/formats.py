"""Writing a view out as text, Markdown, HTML, JSON or CSV, a piece at a time."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, chain
from pathlib import Path, PurePath
from typing import Any, Protocol
lazy import csv
lazy import html
lazy import json
lazy import mimetypes

lazy from rich.console import Console
lazy from rich.segment import Segments
lazy from rich.table import Table
lazy from rich.text import Text

from tui_knn.errors import InputError
from tui_knn.phrases import listed
lazy from tui_knn.data.cells import inert
lazy from tui_knn.views import document
lazy from tui_knn.views.document import Block, Command, Drawing, Heading, Listing, NoteText
lazy from tui_knn.views.text import Part, line, plain, safe

SUFFIXES = {"text": ".txt", "json": ".json", "csv": ".csv", "markdown": ".md", "html": ".html"}
PAGE_WIDTH = 100
MOST_STYLED = 1000  # rows of a listing, which is written many times as fast without its styles

_FORMATS = {ending: name for name, ending in SUFFIXES.items()}
_FORMATS |= {".text": "text", ".markdown": "markdown", ".htm": "html"}
_TABBED = (".tsv", ".tab")
_ANY_CONTENT = (None, "text/plain", "application/octet-stream")  # as of .out and .v2
# The endings of tables, documents and archives that Python's own list of file types lacks.
_FOREIGN = (
    r"\.(parquet|parq|pq|feather|arrows?|ipc|orc|avro|arff|libsvm|svm|psv|jsonl|ndjson|ipynb"
    r"|xl[st][bmx]?|f?ods|numbers|pages|docm|typ|adoc|[rq]md|(duck|acc|m)?db|dbf"
    r"|pkl|pickle|joblib|np[yz]|mat|rd(s|a|ata)|fst|z?sav|dta|sas7bdat|xpt|hdf5?|zarr"
    r"|t?(gz|bz2?|xz|zst)|gzip|bzip2|zstd|lz(4|ma|o)?|z|br|snappy|gpg)"
)
_MARKDOWN_SIGNS = r"(?m)[\\`*_\[\]<>|#&~$@]|^[-+=]|(?<=\w):(?=//)|(?<=www)\."
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
"""


class View(Protocol):
    """A result as blocks for a page, as data for JSON, and as rows for CSV."""

    def blocks(self) -> Iterable[Block]: ...

    def data(self) -> dict[str, Any]: ...

    def rows(self) -> Iterable[Sequence[object]]:
        """A header, then the rows."""


def format_of(path: PurePath, asked: str | None = None, *, tabs: bool = False) -> str | None:
    """The format to write under this name: the one `asked` for, or else its ending's, if any.

    A name is refused if its last ending promises something else. `tabs` says that a CSV would
    have tabs between its cells, as only a copy of the user's rows can.
    """
    _, dot, last = path.name.lower().rstrip(". ").rpartition(".")
    ending = dot + last
    if not dot or ending == f".{asked}":
        return asked
    promised = "csv" if tabs and ending in _TABBED else _FORMATS.get(ending)
    # A new list has only Python's own types, so every machine gives the same answer.
    kind, _ = mimetypes.MimeTypes().guess_file_type(f"a{ending}", strict=False)
    is_foreign = kind not in _ANY_CONTENT or re.fullmatch(_FOREIGN, ending)
    if promised is None and ending in _TABBED:
        cause = "promises tabs, which only the predictions for a file with tabs have"
    elif promised is None and is_foreign:
        cause = "cannot be written"
    elif asked and promised not in (None, "text", asked):  # every format is text of some kind
        cause = f"promises {promised}, not {asked}"
    else:
        return asked or promised
    endings = [SUFFIXES.get(asked, f".{asked}")] if asked else [*SUFFIXES.values()]
    raise InputError(f"{path}: {ending} {cause}. Use {listed(endings, last='or')}.")


def render(view: View, form: str, command: str, terminal: Console | None = None) -> Iterator[str]:
    """The view with the command that reproduces it.

    Text for a `terminal` takes its colours and width, and leaves the notes to standard error.
    """
    if form == "json":
        return _json(view.data() | {"command": command})
    if form == "csv":
        return _csv(view.rows(), command)
    blocks = chain(view.blocks(), [Command(command)])
    if form == "text" and terminal:
        return as_text((block for block in blocks if not isinstance(block, NoteText)), terminal)
    if form == "text":
        return plain_text(blocks)
    return _markdown(blocks) if form == "markdown" else _html(blocks)


def plain_text(blocks: Iterable[Block]) -> Iterator[str]:
    return as_text(blocks, Console(width=PAGE_WIDTH, color_system=None))


def as_text(blocks: Iterable[Block], console: Console) -> Iterator[str]:
    """Each block as text, with colour codes if the console has colours."""
    is_styled = console.color_system and not console.legacy_windows  # that would print the codes
    colours = console.color_system if is_styled and not console.no_color else None
    most_styled, width = MOST_STYLED if is_styled else 0, console.width
    for block in blocks:
        if isinstance(block, Command):
            yield f"$ {safe(block.text)}\n"
            continue
        if isinstance(block, Listing) and len(block.rows) > most_styled and block.width <= width:
            lines = ["".join(plain(parts)) for parts in block.padded()]
        elif is_styled:
            lines = _with_codes(document.lay_out(block, width, colours), console)
        else:
            lines = [each.plain for each in document.lay_out(block, width)]
        yield "\n".join([*map(str.rstrip, lines), "", ""])


def _with_codes(lines: list[Text], console: Console) -> list[str]:
    segments = chain.from_iterable(each.render(console, end="\n") for each in lines)
    with console.capture() as captured:
        console.print(Segments(segments), crop=False)
    return captured.get().splitlines()


def _escaped_rows(table: Listing, escape: Callable[[str], str]) -> Iterator[tuple[str, ...]]:
    """The header and the rest. A column is escaped in one call, which is quicker."""
    return zip(*(escape("\n".join(column)).split("\n") for column in table.columns), strict=True)


def _markdown(blocks: Iterable[Block]) -> Iterator[str]:
    def escaped(text: str) -> str:
        return re.sub(_MARKDOWN_SIGNS, r"\\\g<0>", "\n".join(map(str.strip, text.split("\n"))))

    for block in blocks:
        if isinstance(block, Heading):
            yield f"{'#' * block.level} {escaped(line(block.text).plain)}\n\n"
        elif isinstance(block, Command):
            yield f"    {safe(block.text)}\n"
        elif isinstance(block, Listing | Table):
            table = document.as_listing(block)
            header, *body = _escaped_rows(table, escaped)
            rule = [{"<": "---", ">": "--:"}[side] for side in table.align]
            yield "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body)) + "\n"
        elif isinstance(block, Drawing):
            rows = (f"    {each.plain}".rstrip() for each in block.lines(None, PAGE_WIDTH))
            yield "\n".join([*rows, "", ""])
        else:
            yield f"{escaped(block.plain)}\n\n"


def _html(blocks: Iterator[Block]) -> Iterator[str]:
    title = next(blocks)
    assert isinstance(title, Heading)
    yield f"{_HEAD}<style>\n{Path(__file__).with_name('page.css').read_text('utf-8')}</style>\n"
    yield f"<title>{html.escape(line(title.text).plain)}</title></head><body>\n"
    yield from html_body(chain([title], blocks))
    yield "</body></html>\n"


def html_body(blocks: Iterable[Block]) -> Iterator[str]:
    """The blocks as elements, in sections that a printer keeps together."""

    def element(tag: str, text: Part) -> str:
        return f"<{tag}>{html.escape(line(text).plain)}</{tag}>\n"

    def section(name: str, tag: str, rows: list[tuple[str, ...]], align: str) -> str:
        kinds = (' class="number"' if side == ">" else "" for side in align)
        row = "<tr>" + "".join(f"<{tag}{kind}>%s</{tag}>" for kind in kinds) + "</tr>\n"
        return f"<{name}>{''.join(map(row.__mod__, rows))}</{name}>"

    level = 0
    yield "<section>"
    for block in blocks:
        if isinstance(block, Heading):
            if level and not 1 < level < block.level:
                yield "</section><section>"
            level = block.level
            yield element(f"h{block.level}", block.text)
        elif isinstance(block, Command):
            yield element("pre", block.text)
        elif isinstance(block, Listing | Table):
            table = document.as_listing(block)
            header, *body = _escaped_rows(table, html.escape)
            yield "<div><table>" + section("thead", "th", [header], table.align)
            yield section("tbody", "td", body[: len(table.rows)], table.align)
            if table.footer:
                yield section("tfoot", "td", body[-1:], table.align)
            yield "</table></div>\n"
        elif isinstance(block, Drawing):
            yield f"<div>{''.join(block.html())}</div>\n"
        else:
            yield element("p", block)
    yield "</section>"


def _json(value: Any, end: str = "\n") -> Iterator[str]:
    """Like `json.dumps`, but an iterator among a dict's values is written as it comes."""
    if isinstance(value, Iterator):
        yield "["
        for at, item in enumerate(value):
            if at:
                yield ",\n"
            yield from _json(item, "")
        yield "]"
    elif isinstance(value, dict) and any(isinstance(each, Iterator) for each in value.values()):
        for at, (key, item) in enumerate(value.items()):
            yield f"{', ' if at else '{'}{json.dumps(key)}: "
            yield from _json(item, "")
        yield "}"
    else:
        yield json.dumps(value, allow_nan=False)
    yield end


def _csv(rows: Iterable[Sequence[object]], command: str) -> Iterator[str]:
    """The command goes in a last column, on the first row, where it troubles no reader."""
    last_column = iter(["command", command])
    for batch in batched(rows, 1000, strict=False):
        page = io.StringIO()
        writer = csv.writer(page, lineterminator="\n")
        for row in batch:
            cells = *row, next(last_column, "")
            writer.writerow([inert(cell) if isinstance(cell, str) else cell for cell in cells])
        yield page.getvalue()
