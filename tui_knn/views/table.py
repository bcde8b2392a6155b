"""A table of styled cells, and its layout as lines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import sub
from typing import Self

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.text import Text

from tui_knn.views.text import Part, line, padded, plain, safe

GAP = 2

_CONSOLE = Console(width=1_000_000, height=1, legacy_windows=False)


class Table:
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
        self.header, self.rows, self.footer = [*header], [*rows], [*footer]
        self.align, self.ruled = align.ljust(len(header), align[-1]), ruled
        self.body = [*self.rows, self.footer] if self.footer else self.rows
        self.columns = [*map(plain, zip(self.header, *self.body, strict=True))]  # unstyled
        self.widths = [max(map(_measure(column), column)) for column in self.columns]
        self._shown = [at for at, width in enumerate(self.widths) if width]
        self.width = sum(self.widths[at] + GAP for at in self._shown) - GAP
        self.header_lines = 2 if ruled else 1

    def within(self, width: int) -> Iterator[Self]:
        """The table in as many parts as it takes to fit, each with the first column."""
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
            footer, align = (
                body.pop() if self.footer else (),
                "".join(self.align[at] for at in part),
            )
            yield type(self)(header, body, align, footer, ruled=self.ruled)

    def lines(self) -> list[Text]:
        """The header's lines, then a line for each row, then the footer's."""
        table = rich.table.Table(
            box=box.SIMPLE if self.ruled else None, show_edge=False, show_footer=bool(self.footer),
            header_style="bold" if self.ruled else "dim", footer_style="", border_style="dim",
            padding=0,
        )  # fmt: skip
        gap = GAP - 1 if self.ruled else GAP  # the box has a space of its own
        header, *body = (map(_Cell, self._cells(row, gap)) for row in (self.header, *self.body))
        footer = body.pop() if self.footer else None
        for title in header:
            table.add_column(title, next(footer) if footer else "", width=title.text.cell_len)
        for row in body:
            table.add_row(*row)
        rows = _CONSOLE.render_lines(table, pad=False)
        return [
            Text.assemble(*((safe(each.text), each.style or "") for each in row)) for row in rows
        ]

    def plain_lines(self) -> list[str]:
        return [each.plain.rstrip() for each in self.lines()]

    def _cells(self, row: Sequence[Part], gap: int) -> Iterator[Text]:
        for at in self._shown:
            space = "" if at == self._shown[0] else " " * gap
            yield line(space, *padded(line(row[at]), self.widths[at], self.align[at]))


class Listing(Table):
    """A table of any length, or one redrawn at every step. Rich would take ten times as long."""

    def lines(self) -> list[Text]:
        header, *body = (line(*self._cells(row, GAP)) for row in (self.header, *self.body))
        return [line(header, style="dim"), *body]

    def plain_lines(self) -> list[str]:
        return self._padded(self.columns)

    def painted_lines(self, paint: Callable[[Part], str]) -> list[str]:
        """With each cell as `paint` writes it, colour codes and all."""
        header = (line(title, style="dim") for title in self.header)
        columns = zip(header, *self.body, strict=True)
        return self._padded([[*map(paint, parts)] for parts in columns])

    def _padded(self, columns: list[list[str]]) -> list[str]:
        def filled(at: int) -> Iterable[str]:
            cells, bare, width = columns[at], self.columns[at], self.widths[at]
            justify, measure = str.ljust if self.align[at] == "<" else str.rjust, _measure(bare)
            if cells == bare and measure is len:
                return map(justify, cells, repeat(width))
            spare = map(sub, map(len, cells), map(measure, bare), strict=True)
            return map(justify, cells, map(width.__add__, spare), strict=True)

        rows = zip(*map(filled, self._shown), strict=True)
        return [*map(str.rstrip, map((" " * GAP).join, rows))]


def _measure(column: list[str]) -> Callable[[str], int]:
    return len if "".join(column).isascii() else cell_len


@dataclass
class _Cell:
    """Text that already fits, which spares Rich from measuring and wrapping it."""

    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterable[Segment]:
        return self.text.render(console)
