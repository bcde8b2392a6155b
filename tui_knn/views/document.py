"""What a page is made of, whatever format it ends up in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tui_knn.views.text import Part, fit, line, padded, safe, wrap

GAP = 2


@dataclass(frozen=True)
class Heading:
    text: Part
    level: int = 2


@dataclass(frozen=True)
class Command:
    """A command line, which must not be wrapped or restyled."""

    text: str


class Note(Text):
    """A paragraph that a command also puts on standard error."""

    def __init__(self, note: str) -> None:
        super().__init__(safe(f"Note: {note}"))


class Grid:
    def __init__(
        self,
        header: Sequence[Part],
        rows: Iterable[Sequence[Part]],
        align: str,
        footer: Sequence[Part] = (),
        *,
        ruled: bool = False,
    ) -> None:
        """`align` has < or > for each column; its last sign serves for any that remain."""
        self.header = [line(each) for each in header]
        self.rows = [
            [each if isinstance(each, Text) else line(each) for each in row] for row in rows
        ]
        self.footer = [line(each) for each in footer]
        self.align = align.ljust(len(header), align[-1])
        self.ruled = ruled
        columns = zip(self.header, *self.body, strict=True)
        self.widths = [max(cell.cell_len for cell in column) for column in columns]

    @property
    def body(self) -> list[list[Text]]:
        return [*self.rows, self.footer] if self.footer else self.rows

    @property
    def width(self) -> int:
        return sum(width + GAP for _, width in self._shown) - GAP

    @property
    def _shown(self) -> list[tuple[int, int]]:
        """Each column that is not empty, with its width."""
        return [(at, width) for at, width in enumerate(self.widths) if width]

    def within(self, width: int) -> Iterator["Grid"]:
        """The grid in as many parts as it takes to fit, each with the first column."""
        if self.width <= width:
            yield self
            return
        parts: list[list[int]] = [[0]]
        for at in range(1, len(self.widths)):
            needed = sum(self.widths[each] + GAP for each in parts[-1]) + self.widths[at]
            if needed > width and len(parts[-1]) > 1:
                parts.append([0])
            parts[-1].append(at)
        for part in parts:
            header, *body = ([row[at] for at in part] for row in (self.header, *self.body))
            footer = body.pop() if self.footer else ()
            yield Grid(
                header, body, "".join(self.align[at] for at in part), footer, ruled=self.ruled
            )

    def lines(self) -> list[Text]:
        """The header, then a line for each row."""

        def laid_out(row: list[Text]) -> Text:
            cells = (
                (" " * GAP, *padded(row[at], size, self.align[at])) for at, size in self._shown
            )
            return line(*[part for cell in cells for part in cell][1:])

        header, *body = map(laid_out, (self.header, *self.body))
        header.stylize("dim")
        return [header, *body]

    def _table(self) -> Table:
        table = Table(
            box=box.SIMPLE, show_edge=False, show_footer=bool(self.footer), border_style="dim",
            padding=(0, 1, 0, 0), pad_edge=False, footer_style="",
        )  # fmt: skip
        columns = []
        for at, width in self._shown:
            title, *cells = (
                fit(row[at], width, self.align[at]) for row in (self.header, *self.body)
            )
            table.add_column(title, cells.pop() if self.footer else "", width=width, no_wrap=True)
            columns.append(Text("\n").join(cells))
        table.add_row(*columns)  # Rich spends its time per cell, so a column goes in as one
        return table

    def table_lines(self) -> list[Text]:
        rows = Console(width=self.width, legacy_windows=False).render_lines(
            self._table(), pad=False
        )
        return [
            Text.assemble(*((safe(each.text), each.style or "") for each in row)) for row in rows
        ]


Block = Heading | Command | Grid | Text  # a Text is a paragraph


def as_lines(blocks: Iterable[Block], width: int) -> list[Text]:
    """Blocks laid out as text."""
    lines: list[Text] = []
    for block in blocks:
        if isinstance(block, Grid):
            for part in block.within(width):
                fits = part.width <= width
                for row in part.table_lines() if part.ruled else part.lines():
                    lines += [row] if fits else wrap(row, width)
                lines.append(Text())
        elif isinstance(block, Heading):
            lines += wrap(line(block.text, style="bold"), width)
        else:
            lines += [*wrap(block.text if isinstance(block, Command) else block, width), Text()]
    return lines[:-1] if lines and not lines[-1] else lines
