"""What a page is made of, whatever format it ends up in, and its layout as lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import sub
from typing import Any, override

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from tui_knn.errors import Note
from tui_knn.views.text import Part, fit, joined, line, plain, wrap

GAP = 2  # between columns
ANY_WIDTH = 1_000_000
MOST_CELLS_KEPT = 5000


@dataclass(frozen=True)
class Heading:
    text: Part
    level: int = 2


@dataclass(frozen=True)
class Command:
    """A command line, which must not be wrapped or restyled."""

    text: str


@dataclass(frozen=True)
class Drawing:
    """Pictures, which each format has drawn to suit it."""

    lines: Callable[[int, str | None], list[Text]]  # for a width and one of Rich's colour systems
    html: Callable[[], Iterable[str]]


class NoteText(Text):
    """A paragraph that a command also puts on standard error."""

    def __init__(self, note: Note) -> None:
        super().__init__(line(f"Note: {note}").plain)


class Listing:
    """Rows under a header, in any number. A Rich table would take 300 ms for each thousand."""

    header_lines = 1  # SHIM

    def __init__(
        self,
        header: Sequence[Part],
        rows: Iterable[Sequence[Part]],
        align: str,
        footer: Sequence[Part] = (),
    ) -> None:
        """`align` has < or > for each column; its last sign serves for any that remain."""
        self.header, self.rows, self.footer = [*header], [*rows], [*footer]
        self.align = align.ljust(len(header), align[-1])
        self.body = [*self.rows, self.footer] if self.footer else self.rows
        self.columns = [*map(plain, zip(self.header, *self.body, strict=True))]  # unstyled
        self.widths = [max(map(_measure(column), column)) for column in self.columns]
        self._shown = [at for at, width in enumerate(self.widths) if width]
        self.width = sum(self.widths[at] + GAP for at in self._shown) - GAP

    def only(self, columns: Sequence[int]) -> Listing:
        """A listing of just those columns."""
        header, *body = ([row[at] for at in columns] for row in (self.header, *self.body))
        footer = body.pop() if self.footer else []
        return Listing(header, body, "".join(self.align[at] for at in columns), footer)

    def within(self, width: int) -> Iterator[Listing]:
        """The listing in as many parts as it takes to fit, each with the first column."""
        if self.width <= width:
            return iter([self])
        parts = [[0]]
        for at in range(1, len(self.widths)):
            needed = sum(self.widths[each] + GAP for each in parts[-1]) + self.widths[at]
            if needed > width and len(parts[-1]) > 1:
                parts.append([0])
            parts[-1].append(at)
        return map(self.only, parts)

    def lines(self) -> list[Text]:
        """The header's line, then a line for each row, then the footer's."""

        def padded(row: Sequence[Part]) -> Text:
            cells = (fit(line(row[at]), self.widths[at], self.align[at]) for at in self._shown)
            return joined(" " * GAP, cells)

        return [line(padded(self.header), style="dim"), *map(padded, self.body)]

    def strings(self, paint: Callable[[Part], str] | None = None) -> list[str]:
        """The same lines, many times as fast: unstyled, or with each cell as `paint` writes it."""
        columns = self.columns
        if paint:
            header = (line(title, style="dim") for title in self.header)
            columns = [[*map(paint, parts)] for parts in zip(header, *self.body, strict=True)]

        def padded(at: int) -> Iterable[str]:
            cells, bare, width = columns[at], self.columns[at], self.widths[at]
            justify, measure = {"<": str.ljust, ">": str.rjust}[self.align[at]], _measure(bare)
            if cells == bare and measure is len:
                return map(justify, cells, repeat(width))
            unseen = map(sub, map(len, cells), map(measure, bare), strict=True)
            return map(justify, cells, map(width.__add__, unseen), strict=True)

        rows = zip(*map(padded, self._shown), strict=True)
        return [*map(str.rstrip, map((" " * GAP).join, rows))]


def _measure(column: list[str]) -> Callable[[str], int]:
    return len if "".join(column).isascii() else cell_len


type Block = Heading | Command | Drawing | Listing | Table | Text  # a Text is a paragraph


def ruled_table(
    header: Sequence[Part], rows: Iterable[Sequence[Part]], align: str, footer: Sequence[Part] = ()
) -> Table:
    """A Rich table with a rule under its header and over its footer. `align` is a listing's."""
    table = Table(
        box=box.SIMPLE, show_edge=False, padding=(0, 0, 0, GAP - 1), pad_edge=False,
        show_footer=bool(footer), header_style="bold", footer_style="", border_style="dim",
    )  # fmt: skip
    feet = footer or [""] * len(header)
    for title, foot, side in zip(header, feet, align.ljust(len(header), align[-1]), strict=True):
        justify: Any = {"<": "left", ">": "right"}[side]
        table.add_column(line(title), line(foot), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else line(cell) for cell in row))
    return table


def as_listing(table: Table | Listing) -> Listing:
    """A table's cells, for the formats that lay them out for themselves."""
    if isinstance(table, Listing):
        return table
    columns: list[Any] = [[each.header, *each.cells, each.footer] for each in table.columns]
    header, *rows, footer = zip(*columns, strict=True)
    align = "".join({"left": "<", "right": ">"}[each.justify] for each in table.columns)
    return Listing(header, rows, align, footer if table.show_footer else ())


def within(block: Block, width: int) -> Iterable[Block]:
    """The block itself or, of a table or a listing that is too wide, as many parts as it takes."""
    if isinstance(block, Listing):
        return block.within(width)
    if isinstance(block, Table):
        parts = [*as_listing(block).within(width)]
        if len(parts) > 1:
            return [ruled_table(each.header, each.rows, each.align, each.footer) for each in parts]
    return [block]


class _TableConsole(Console):
    """Renders equal cells once. A matrix is mostly zeros, and a step changes few of its cells.

    With a plain console, a matrix of 26 classes takes three times as long.
    """

    _cells: dict[object, list[list[Segment]]] = {}

    @override
    def render_lines(self, renderable: Any, options: Any = None, **how: Any) -> list[list[Segment]]:
        text, margin = renderable, 0
        if isinstance(renderable, Padding):
            text, margin = renderable.renderable, renderable.left
        if not isinstance(text, Text):
            return super().render_lines(renderable, options, **how)
        place = margin, options.max_width, options.justify, options.overflow
        key = text.plain, text.style, *text.spans, *place, *how.items()
        lines = self._cells.get(key)
        if lines is None:
            if len(self._cells) > MOST_CELLS_KEPT:
                self._cells.clear()
            lines = self._cells[key] = super().render_lines(renderable, options, **how)
        return lines


def table_lines(table: Table, width: int = ANY_WIDTH) -> list[Text]:
    """A table as Rich lays it out. The lines are all of one length."""
    console = _TableConsole(width=width, height=1, color_system=None, legacy_windows=False)
    options = console.options.update_width(width)
    options.encoding = "utf-8"  # or Rich would draw another box; `line` sees to ASCII

    def styled(segment: Segment) -> tuple[str, Any]:
        """A space needs no colour codes, unless it has a ground."""
        text, style, _ = segment
        shows = style and (style.bgcolor or not text.isspace())
        return text, style if shows else ""

    rows = map(Segment.simplify, console.render_lines(table, options, pad=False))
    return [line(*map(styled, row)) for row in rows]


def lay_out(block: Block, width: int, colours: str | None = None) -> Iterator[Listing | list[Text]]:
    """The block as groups of lines that fit. A listing stays whole, for its writer to be quick."""
    for part in within(block, width):
        match part:
            case Listing() if part.width <= width:
                yield part
            case Listing():
                yield [each for row in part.lines() for each in wrap(row, width)]
            case Table():
                yield table_lines(part, width)
            case Drawing():
                yield part.lines(width, colours)
            case Heading():
                yield wrap(line(part.text, style="bold"), width)
            case Command():
                yield wrap(part.text, width)
            case _:
                yield wrap(part, width)


def as_lines(blocks: Iterable[Block], width: int) -> list[Text]:
    """The blocks as styled lines, with a blank one after each but a heading and the last."""
    lines: list[Text] = []
    for block in blocks:
        for group in lay_out(block, width):
            lines += group.lines() if isinstance(group, Listing) else group
            if not isinstance(block, Heading):
                lines.append(Text())
    if lines and not lines[-1]:
        lines.pop()
    return lines
