"""What a page is made of, whatever format it ends up in, and its layout as lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from tui_knn.errors import Note
from tui_knn.views.text import Part, line, plain, wrap

GAP = 2  # between columns
ANY_WIDTH = 1_000_000


@dataclass(frozen=True)
class Heading:
    """Level 1 is the page's title."""

    text: Part
    level: int = 2


@dataclass(frozen=True)
class Command:
    """A command line, which must not be wrapped or restyled."""

    text: str


@dataclass(frozen=True)
class Drawing:
    """Pictures, which each format has drawn to suit it."""

    lines: Callable[[str | None, int], list[Text]]  # for one of Rich's colour systems, and a width
    html: Callable[[], Iterable[str]]


class NoteText(Text):
    """A paragraph that a command also puts on standard error."""

    def __init__(self, note: Note) -> None:
        super().__init__(line(f"Note: {note}").plain)


class Listing:
    """Rows under a header, in any number. A Rich table would take 300 ms for each thousand."""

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
        self.widths = [max(map(cell_len, column)) for column in self.columns]
        self.width = sum(width + GAP for width in self.widths if width) - GAP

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

    def padded(self) -> Iterator[list[Part]]:
        """The parts of each line, spaces included: the header's, each row's and the footer's."""
        header = [line(title, style="dim") for title in self.header]
        for row, texts in zip([header, *self.body], zip(*self.columns, strict=True), strict=True):
            parts: list[Part] = []
            for cell, text, width, side in zip(row, texts, self.widths, self.align, strict=True):
                if width:
                    spare = " " * (width - cell_len(text))
                    parts += (" " * GAP, cell, spare) if side == "<" else (" " * GAP, spare, cell)
            yield parts[1:]

    def lines(self) -> list[Text]:
        return [line(*parts) for parts in self.padded()]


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
        table.add_row(*map(line, row))
    return table


def as_listing(table: Table | Listing) -> Listing:
    """A table's cells, for the formats that lay them out for themselves."""
    if isinstance(table, Listing):
        return table
    columns: list[Any] = [[each.header, *each.cells, each.footer] for each in table.columns]
    header, *rows, footer = zip(*columns, strict=True)
    align = "".join({"left": "<", "right": ">"}[each.justify] for each in table.columns)
    return Listing(header, rows, align, footer if table.show_footer else ())


def table_lines(table: Table, width: int = ANY_WIDTH) -> list[Text]:
    """A table as Rich lays it out. The lines are all of one length."""
    console = Console(width=width, height=1, color_system=None, legacy_windows=False)
    options = console.options.update_width(width)
    options.encoding = "utf-8"  # or Rich would draw another box; `line` sees to ASCII
    rows: Iterable[Any] = map(Segment.simplify, console.render_lines(table, options, pad=False))
    return [line(*((each.text, each.style) for each in row)) for row in rows]


def lay_out(block: Block, width: int, colours: str | None = None) -> list[Text]:
    """The block as lines. What is too wide is wrapped, or cut between its columns."""
    match block:
        case Listing() | Table():
            lines: list[Text] = []
            for piece in as_listing(block).within(width):
                if isinstance(block, Table):
                    table = ruled_table(piece.header, piece.rows, piece.align, piece.footer)
                    lines += table_lines(table, width)
                else:
                    lines += chain(*(wrap(row, width) for row in piece.lines()))
                lines.append(Text())
            return lines[:-1]
        case Drawing():
            return block.lines(colours, width)
        case Heading():
            return wrap(line(block.text, style="bold"), width)
        case Command():
            return wrap(block.text, width)
    return wrap(block, width)


def as_lines(blocks: Iterable[Block], width: int) -> list[Text]:
    """The blocks as styled lines, with a blank one after each but a heading and the last."""
    lines: list[Text] = []
    for block in blocks:
        lines += lay_out(block, width)
        if not isinstance(block, Heading):
            lines.append(Text())
    if lines and not lines[-1]:
        lines.pop()
    return lines
