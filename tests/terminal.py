"""A program on a real pseudo-terminal, and the screen that its bytes would make."""

import codecs
import os
import subprocess
import sys
import time
from contextlib import suppress

import pexpect
import pyte
import pytest

APP = [sys.executable, "-m", "tui_knn"]
ASKED = "COLORTERM", "NO_COLOR", "LC_ALL", "LC_CTYPE", "COLUMNS", "LINES"


def latin_2(folder):
    """The environment of a Latin-2 locale, which is built in that folder."""
    with suppress(FileNotFoundError):
        command = ["localedef", "-i", "POSIX", "-f", "ISO-8859-2", folder / "xx_PL"]
        subprocess.run(command, capture_output=True, check=False)
    if not (folder / "xx_PL" / "LC_CTYPE").exists():
        pytest.skip("localedef cannot build the locale")
    return {"LOCPATH": str(folder), "LANG": "xx_PL"}


class Terminal:
    def __init__(self, *arguments, program=APP, encoding="utf-8", **environment):
        inherited = {name: value for name, value in os.environ.items() if name not in ASKED}
        environment = inherited | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | environment
        command, *rest = *program, *map(str, arguments)
        self.child = pexpect.spawn(command, rest, env=environment, dimensions=(24, 80))
        self.child.delaybeforesend = None
        self.sent = b""  # all that the program has written
        self._screen = pyte.Screen(80, 24)
        self._stream, self._shown = pyte.Stream(self._screen), 0
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def screen(self):
        self._stream.feed(self._decoder.decode(self.sent[self._shown :]))
        self._shown = len(self.sent)
        # pyte's own `display` fails on a wide character that a frame has only half replaced.
        rows = (self._screen.buffer[y] for y in range(self._screen.lines))
        return "\n".join("".join(row[x].data for x in range(self._screen.columns)) for row in rows)

    def read(self, seconds, most=1 << 16):
        """Take what comes within that time, if anything does."""
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            self.sent += self.child.read_nonblocking(most, seconds)

    def drain(self, quiet=0.3):
        """Read until the program falls silent. Returns the bytes that came."""
        start, before = len(self.sent), -1
        while before != len(self.sent):
            before = len(self.sent)
            self.read(quiet)
        return self.sent[start:]

    def wait_for(self, text, patience=60):
        """The moment at which the bytes that put `text` on the screen arrived."""
        arrived = started = time.perf_counter()
        while text not in self.screen:
            assert arrived - started < patience and not self.child.flag_eof, self.screen
            self.read(0.05)
            arrived = time.perf_counter()
        return arrived

    def press(self, keys, text):
        """Seconds from sending the keys until `text` is on the screen."""
        started = time.perf_counter()
        self.child.send(keys)
        return self.wait_for(text) - started

    def resize(self, columns, rows):
        self._screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def wait_for_exit(self):
        self.child.expect(pexpect.EOF, timeout=60)
        self.sent += self.child.before
        return self.child.wait()
