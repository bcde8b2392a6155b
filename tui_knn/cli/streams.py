"""Standard output for results; standard error for notes and progress."""

import codecs
import io
import os
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console

from tui_knn.compiling.loading import LOADING
from tui_knn.output import write_files
from tui_knn.progress import watched_by
from tui_knn.views import glyphs
from tui_knn.views.formats import PAGE_WIDTH, View, render
from tui_knn.views.text import safe

QUIET_SECONDS = 0.5  # quicker work shows no progress
# The old Windows console prints escape codes instead of obeying them.
CLEAR_LINE = f"\r{'':75}\r" if os.name == "nt" else "\r\x1b[K"


def choose_glyphs(ascii_wanted: bool) -> None:
    # Python writes UTF-8 even in the C locale, so the locale that was asked for counts too.
    # The terminals of Windows and macOS show Unicode without asking for one.
    unasked = "UTF-8" if sys.platform in ("win32", "darwin") else "C"
    asked = os.environ.get("LC_ALL") or os.environ.get("LANG") or unasked
    plain_terminal = sys.stdout.isatty() and sys.flags.utf8_mode and asked in ("C", "POSIX")
    glyphs.ascii_only = (
        ascii_wanted or bool(plain_terminal) or "utf" not in sys.stdout.encoding.lower()
    )


def tell(message: str) -> None:
    print(safe(message), file=sys.stderr)


def tell_notes(notes: Iterable[object]) -> None:
    for note in filter(None, notes):
        tell(f"Note: {note}")


@contextmanager
def progress_line(*, shown: bool = True) -> Iterator[None]:
    """Show how the block's work is going, on one line of standard error."""
    if not (shown and sys.stderr.isatty()):
        yield
        return
    due = time.monotonic() + QUIET_SECONDS

    def show(activity: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due or activity.endswith(LOADING):
            due = time.monotonic() + 0.1
            print(f"{CLEAR_LINE}{safe(activity)[:70]} {done:.0%}\r", end="", file=sys.stderr)

    try:
        with watched_by(show):
            yield
    finally:
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)


def deliver(
    view: View, form: str, command: str, output: Path | None, force: bool, inputs: Collection[str]
) -> None:
    # A view that has a `file` of its own keeps another file's style, down to its bytes.
    own: Any = view if form == "csv" and hasattr(view, "file") else None
    if output:
        pieces, encoding = (
            (own.file(), own.encoding) if own else (render(view, form, command), "utf-8")
        )
        write_files({output: pieces}, force=force, inputs=inputs, encoding=encoding)
        return
    if own:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.buffer.writelines(codecs.iterencode(own.file(), own.encoding, "replace"))
        else:
            sys.stdout.writelines(own.file())
        return
    terminal = Console(width=None if sys.stdout.isatty() else PAGE_WIDTH)
    if form != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        # These are files, whatever the terminal is.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    sys.stdout.writelines(render(view, form, command, terminal))
