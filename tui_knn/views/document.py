"""What a page is made of, whatever format it ends up in."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from rich.cells import cell_len
from rich.text import Text

from tui_knn.errors import Note
from tui_knn.views.table import Table
from tui_knn.views.text import Part, line, plain, wrap


@dataclass(frozen=True)
class Heading:
    text: Part
    level: int = 2


@dataclass(frozen=True)
class Command:
    """A command line, which must not be wrapped or restyled."""

    text: str


class NoteText(Text):
    """A paragraph that a command also puts on standard error."""

    def __init__(self, note: Note) -> None:
        super().__init__(line(f"Note: {note}").plain)


Block = Heading | Command | Table | Text  # a Text is a paragraph


def as_lines(blocks: Iterable[Block], width: int) -> list[Text]:
    """Blocks laid out as text."""
    lines: list[Text] = []
    for block in blocks:
        if isinstance(block, Table):
            for part in block.within(width):
                fits = part.width <= width
                for row in part.lines():
                    lines += [row] if fits else wrap(row, width)
                lines.append(Text())
        elif isinstance(block, Heading):
            lines += wrap(line(block.text, style="bold"), width)
        else:
            lines += [*wrap(block.text if isinstance(block, Command) else block, width), Text()]
    return lines[:-1] if lines and not lines[-1] else lines


def as_plain_lines(block: Heading | Table | Text, width: int) -> list[str]:
    """The same with no styles, which is several times as fast."""
    if not isinstance(block, Table):
        return _wrapped(*plain([block.text if isinstance(block, Heading) else block]), width)
    lines: list[str] = []
    for part in block.within(width):
        rows = part.plain_lines()
        lines += rows if part.width <= width else [p for row in rows for p in _wrapped(row, width)]
        lines.append("")
    return lines[:-1]


@lru_cache(100)  # a trace says the same of each object
def _wrapped(text: str, width: int) -> list[str]:
    return [text.rstrip()] if cell_len(text) <= width else plain(wrap(text, width))
