"""Standard output for results; standard error for notes and progress."""

import codecs
import io
import locale
import os
import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
lazy import ctypes

lazy from rich.console import Console

from tui_knn.compiling import LOADING
from tui_knn.output import write_files
from tui_knn.progress import watched_by
from tui_knn.views.formats import PAGE_WIDTH, View, render
from tui_knn.views.text import glyphs, safe
lazy from tui_knn.data.source_rows import Copy

QUIET_SECONDS = 0.5  # quicker work shows no progress
# The old Windows console prints escape codes instead of obeying them.
CLEAR_LINE = f"\r{'':75}\r" if os.name == "nt" else "\r\x1b[K"
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


def choose_glyphs(ascii_wanted: bool) -> None:
    _follow_locale()
    glyphs.encoding = "ascii" if ascii_wanted else sys.stdout.encoding
    glyphs.ascii_only = ascii_wanted or "utf" not in sys.stdout.encoding.lower()


def _follow_locale() -> None:
    """Give a terminal the encoding of the locale. Left to itself, Python always writes UTF-8."""
    if sys.platform == "win32" or os.environ.get("PYTHONIOENCODING"):
        return
    codecs.register_error("lookalike", _lookalikes)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(encoding=terminal_encoding(), errors="lookalike")


def terminal_encoding() -> str:
    """The encoding that the locale has, or that its name asks for if it is not installed."""
    with suppress(LookupError):
        encoding = codecs.lookup(locale.getencoding()).name
        if encoding != "ascii" and not _is_coerced():
            return encoding
    unasked = "UTF-8" if sys.platform == "darwin" else "C"  # its terminals need no locale
    asked = os.environ.get("LC_ALL") or os.environ.get("LANG") or unasked
    return "utf-8" if "utf" in asked.lower() else "ascii"


def _is_coerced() -> bool:
    """Whether Python found the C locale and set LC_CTYPE itself, which only its C API tells."""
    if "LC_CTYPE" not in os.environ:
        return False
    setting = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p)(
        ("PyConfig_Get", ctypes.pythonapi)
    )
    return bool(setting(b"coerce_c_locale"))


def _lookalikes(error: UnicodeError) -> tuple[str, int]:
    """ASCII for the characters that an encoding lacks, and where to go on."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(glyphs.lookalike(each) or ascii(each)[1:-1] for each in lacking), error.end


def tell(message: str) -> None:
    _follow_locale()
    progress_line.clear()
    print(safe(message), file=sys.stderr)


def tell_notes(notes: Iterable[object]) -> None:
    for note in filter(None, notes):
        tell(f"Note: {note}")


class ProgressLine:
    """Shows how the work is going on one line of standard error, while nothing else is written."""

    _due, _is_shown = 0.0, False

    @contextmanager
    def __call__(self) -> Iterator[None]:
        _follow_locale()
        self.clear()
        try:
            with watched_by(self._show):
                yield
        finally:
            self.clear()

    def clear(self) -> None:
        if self._is_shown:
            print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
        self._due, self._is_shown = time.monotonic() + QUIET_SECONDS, False

    def _show(self, activity: str, done: float) -> None:
        if (time.monotonic() >= self._due or activity.endswith(LOADING)) and sys.stderr.isatty():
            self._due, self._is_shown = time.monotonic() + 0.1, True
            print(f"{CLEAR_LINE}{safe(activity)[:70]} {done:.0%}\r", end="", file=sys.stderr)


progress_line = ProgressLine()


def deliver(
    view: View, form: str, command: str, output: Path | None, force: bool, inputs: Collection[str]
) -> None:
    """Write the view to the output file, or else to standard output."""
    copy = view.copy if form == "csv" and hasattr(view, "copy") else None  # of a file's rows
    if output:
        pieces = copy.pieces if copy else render(view, form, command)
        write_files({output: pieces}, force=force, inputs=inputs)
    elif sys.stdout.isatty():
        for piece in _for_terminal(copy) if copy else render(view, form, command, Console()):
            progress_line.clear()
            sys.stdout.write(piece)
    elif copy:
        sys.stdout.buffer.writelines(copy.pieces)
    else:
        if form != "text" and isinstance(sys.stdout, io.TextIOWrapper):  # it is a file
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        sys.stdout.writelines(render(view, form, command, Console(width=PAGE_WIDTH)))
    tell_notes(copy.notes if copy else ())


def _for_terminal(copy: Copy) -> Iterator[str]:
    """The rows as text, with the control characters that a terminal would obey made visible."""
    for text in codecs.iterdecode(copy.pieces, copy.encoding):
        lines = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        yield _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], lines)
