"""Blocks as text, with colour codes if it is for a terminal that has colours."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from rich.console import Console
from rich.text import Span, Text

from tui_knn.views.document import Block, Command, as_lines, as_plain_lines
from tui_knn.views.table import Listing
from tui_knn.views.text import Part, line, safe


def as_text(blocks: Iterable[Block], console: Console) -> Iterator[str]:
    coloured = console.color_system and not console.legacy_windows  # that would print the codes
    width, painter = console.width, _Painter(console)
    for block in blocks:
        if isinstance(block, Command):
            yield f"$ {safe(block.text)}\n"
        else:
            lines = painter.lines(block, width) if coloured else as_plain_lines(block, width)
            yield "\n".join([*lines, "", ""])


class _Painter:
    """Rich takes its time over each piece, so a listing's cells that recur are painted once."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._styled = lru_cache(1000)(lambda part: self._printed(line(part)))
        self._spanned = lru_cache(1000)(self._with_spans)

    def lines(self, block: Block, width: int) -> list[str]:
        if isinstance(block, Listing):
            parts = [*block.within(width)]
            if all(part.width <= width for part in parts):
                return [row for part in parts for row in ("", *part.painted_lines(self._cell))][1:]
        lines = as_lines([block], width)
        for each in lines:
            each.rstrip()
        return [self._printed(Text("\n").join(lines))]

    def _cell(self, part: Part) -> str:
        if isinstance(part, str):
            return safe(part)
        if isinstance(part, tuple):
            return self._styled(part)
        return self._spanned(part.plain, *part.spans) if part.spans else part.plain

    def _with_spans(self, text: str, *spans: Span) -> str:
        return self._printed(Text(text, spans=[*spans]))

    def _printed(self, text: Text) -> str:
        with self._console.capture() as captured:
            self._console.print(text, end="", soft_wrap=True)
        return captured.get()
