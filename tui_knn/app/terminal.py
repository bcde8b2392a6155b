"""What a real terminal needs beyond Textual's own care."""

import codecs
import os
from functools import lru_cache

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

from tui_knn.output import end_process
from tui_knn.views import glyphs

HUNG_UP = 129  # the exit status of a process that lost its terminal


class SafeCells(LineFilter):
    """The last guard, for text that `views.text` did not build: borders, typing, file names."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(_cells(text, glyphs.ascii_only), style, control)
            for text, style, control in segments
        ]


SAFE_CELLS = SafeCells()


@lru_cache(4096)
def _cells(text: str, ascii_only: bool) -> str:
    """The text at the same width, less what the terminal would obey or cannot show."""

    def cell(character: str) -> str:
        if character.isprintable() and (character.isascii() or not ascii_only):
            return character
        similar = character.isprintable() and glyphs.lookalike(character)
        return (similar or "?") * cell_len(character)

    return text if text.isprintable() and not ascii_only else "".join(map(cell, text))


class _Keys(codecs.getincrementaldecoder("utf-8")):  # type: ignore[misc]
    """Survives a byte that is not UTF-8, and ends the app when the keyboard is gone."""

    def __init__(self) -> None:
        super().__init__(errors="replace")

    def decode(self, data: bytes, final: bool = False) -> str:
        if not data:
            end_process(HUNG_UP)
        return super().decode(data, final)


def driver() -> type | None:
    """Textual's driver for this platform, made fit for a slow or failing link."""
    if os.name != "posix":
        return None
    from textual.drivers import linux_driver

    # The driver offers no hook for its decoder.
    linux_driver.getincrementaldecoder = lambda encoding: _Keys  # type: ignore[attr-defined, assignment]

    class Driver(linux_driver.LinuxDriver):
        def write(self, data: str) -> None:
            """Wait for the link. Textual would queue frames, and a held key would run on."""
            rest = memoryview(data.encode(errors="replace"))
            try:
                while rest:
                    rest = rest[os.write(2, rest) :]
            except OSError:
                end_process(HUNG_UP)

    return Driver
