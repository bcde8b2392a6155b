"""A file or a pipe, as numbered lines of text that can be read more than once."""

import codecs
import io
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from tui_knn.data.limits import MAX_BYTES, MAX_LINE, refuse_past
from tui_knn.errors import InputError
from tui_knn.phrases import quoted
from tui_knn.progress import Progress

STANDARD_INPUT = "-"

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1252"),
)
_EVIDENCE = 16_000_000  # bytes that the encoding is judged on
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])
_CONTROLS_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CHUNK = 1 << 18
_QUIET = 0.02  # seconds between reports that have nothing new to say


class Source:
    def __init__(self, name: str, stream: BinaryIO, encoding: str | None, progress: Progress):
        self.name = name
        self.stream = stream
        self.size = stream.seek(0, io.SEEK_END)
        self._encoding = encoding
        self._progress = progress
        self._done = self._next_report = 0.0
        refuse_past(MAX_BYTES, self.size, "bytes", name)

    def report(self, done: float = 0.0) -> None:
        """Pass on progress, which never goes back when a part is read again."""
        if done > self._done or time.monotonic() >= self._next_report:
            self._done = max(self._done, min(done, 1.0))
            self._next_report = time.monotonic() + _QUIET
            self._progress(f"Reading {self.name}", self._done)

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def read(self, count: int, offset: int = 0) -> bytes:
        self.stream.seek(offset)
        return self.stream.read(count)

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return self._encoding
        import chardet

        sample = self.read(_EVIDENCE + 1)
        if b"\0" not in sample:  # binary files have NULs; text may have colour codes and the like
            sample = sample.translate(_CONTROLS_AS_SPACES)
        guess = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_EVIDENCE)
        found = guess["encoding"]
        if found is None:
            raise InputError(
                f"{self.name} is neither text nor a spreadsheet. Unpack it if it is compressed, "
                "save the table as CSV, or pass --encoding if it is text after all."
            )
        return "UTF-8" if found.lower() in ("ascii", "utf-8", "utf-8-sig") else found

    @cached_property
    def head(self) -> list[str]:
        """The first lines, to know the format by."""
        return next(self.chunks(), (1, []))[1]

    @cached_property
    def opening(self) -> str:
        """The first of them that is neither blank nor a comment."""
        return next((text for line in self.head if (text := line.strip())[:1] not in "#%"), "")

    def chunks(self, start: int = 1) -> Iterator[tuple[int, list[str]]]:
        """Runs of lines from line `start` on, each with the number of its first."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        decode = io.IncrementalNewlineDecoder(decoder, translate=True).decode
        number, unfinished = 1, ""
        for offset in range(0, self.size, _CHUNK):
            self.report(offset / self.size)
            last = offset + _CHUNK >= self.size
            try:
                text = unfinished + decode(self.read(_CHUNK, offset), last)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object.count(b"\n", 0, error.start)
                raise InputError(
                    f"{self.at(number)} is not {self.encoding} text. "
                    "Name the file's encoding with --encoding, such as cp1250."
                ) from None
            # Byte-order marks turn up in joined files, and DOS ended a file with Ctrl+Z.
            lines = text.replace("\ufeff", "").replace("\x1a", "").split("\n")
            refuse_past(MAX_LINE, len(lines[0]), "characters", self.at(number))
            unfinished = "" if last else lines.pop()
            skipped = max(start - number, 0)
            if skipped < len(lines):
                yield number + skipped, lines[skipped:]
            number += len(lines)

    def lines(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """The lines that are not blank."""
        for first, lines in self.chunks(start):
            yield from ((n, line) for n, line in enumerate(lines, first) if line.strip())


@contextmanager
def open_source(path: str, encoding: str | None, progress: Progress) -> Iterator[Source]:
    _check_encoding(encoding)
    name = "standard input" if path == STANDARD_INPUT else Path(path).name or path
    try:
        with ExitStack() as stack:
            stream = _standard_input() if path == STANDARD_INPUT else _open(path, stack)
            if path == STANDARD_INPUT or not stream.seekable():
                stream = _spool(stream, name, stack, progress)
            yield Source(name, stream, encoding, progress)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another file.") from None


def _open(path: str, stack: ExitStack) -> BinaryIO:
    try:
        return stack.enter_context(Path(path).expanduser().open("rb"))
    except (RuntimeError, ValueError):  # an unknown ~user, or a NUL in the name
        raise FileNotFoundError from None


def _standard_input() -> BinaryIO:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return sys.stdin.buffer


def _spool(pipe: BinaryIO, name: str, stack: ExitStack, progress: Progress) -> BinaryIO:
    import tempfile

    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    line = 0  # bytes since the last line break, so that an endless line ends early
    while piece := pipe.read(_CHUNK):
        progress(f"Reading {name}", 0.0)
        copy.write(piece)
        line = 0 if b"\n" in piece or b"\r" in piece else line + len(piece)
        refuse_past(4 * MAX_LINE, line, "bytes in one line", name)
        refuse_past(MAX_BYTES, copy.tell(), "bytes", name)
    return copy


def _check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {quoted(encoding or '')} is unknown. Try utf-8, utf-16 or cp1250."
        ) from None
