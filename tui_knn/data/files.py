"""From a path to numbered lines of text: files, pipes and archives."""

import codecs
import io
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import IO
lazy import tempfile
lazy import zipfile

lazy import chardet

from tui_knn import progress
from tui_knn.data.limits import MAX_BYTES, MAX_LINE, MAX_ROWS, MAX_TEXT, refuse_past
from tui_knn.errors import Advice, InputError, Note
from tui_knn.phrases import counted, listed, quoted, shown

STANDARD_INPUT = "-"

_QUIET = 0.02  # seconds between reports that have nothing new to say
_COMPRESSORS = {
    "gzip": rb"\x1f\x8b\x08",
    "bz2": rb"BZh[1-9]1AY&SY",
    "lzma": rb"\xfd7zXZ\0",
    "compression.zstd": rb"\x28\xb5\x2f\xfd",
}
_ZIP = b"PK\x03\x04"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1250", "cp1251", "cp1252", "cp1254", "cp932", "cp949", "gb18030", "iso-8859-2")
_LATIN_2_LETTERS = rb"[\xa1\xa6\xa9\xab\xac\xae\xb1\xb6\xbb\xbc\xbe]"  # mostly signs in cp1250
_EVIDENCE = 16_000_000  # bytes that the encoding is judged on
_CHUNK = 1 << 18
_NAME_THE_ENCODING = Advice("To name its encoding", "encoding", "NAME")


class Origin:
    """Where a table comes from, as messages name it, and what there is to say about it."""

    def __init__(self, name: str, unit: str = "line") -> None:
        self.name, self._unit = name, unit
        self._done = self._next_report = 0.0
        self._notes: dict[str, Note] = {}
        self._skipped: defaultdict[str, set[int]] = defaultdict(set)  # a line may be met twice

    def report(self, done: float = 0.0) -> None:
        """Pass on progress, which never goes back when a part is read again."""
        if done > self._done or time.monotonic() >= self._next_report:
            self._done = max(self._done, min(done, 1.0))
            self._next_report = time.monotonic() + _QUIET
            progress.report(f"Reading {self.name}", self._done)

    def at(self, line: int) -> str:
        return f"{self.name}, {self._unit} {line}"

    def places(self, lines: Iterable[int]) -> str:
        ordered = sorted(lines)
        return f"{self._unit if len(ordered) == 1 else f'{self._unit}s'} {listed(ordered, 20)}"

    def note(self, text: str, *advice: Advice, kind: str = "") -> None:
        """The first note of a `kind` serves for all."""
        if (kind or text) not in self._notes:
            self._notes[kind or text] = Note(f"{self.name}: {text}", advice)

    def skip(self, line: int, reason: str) -> None:
        self._skipped[reason].add(line)

    @property
    def notes(self) -> list[Note]:
        skipped = (f"{self.places(lines)} ({why})" for why, lines in self._skipped.items())
        return [
            *self._notes.values(),
            *(Note(f"{self.name}: left out {each}.") for each in skipped),
        ]

    def no_rows(self) -> InputError:
        return InputError(f"{self.name} has no rows of data. Add some, or choose another file.")


class File(Origin):
    """An open file, as bytes and as lines of text."""

    def __init__(self, path: str, encoding: str | None, stack: ExitStack):
        super().__init__("standard input" if path == STANDARD_INPUT else Path(path).name or path)
        self.path, self._encoding, self._stack = path, encoding, stack
        self.stream = _open(path, stack)
        if path == STANDARD_INPUT or not self.stream.seekable():
            self._spool(self.stream)
        if packed := self._packed():
            self._spool(packed)
        self.size = self.stream.seek(0, io.SEEK_END)
        refuse_past(MAX_BYTES, self.size, "bytes", self.name)
        self.is_workbook = self.read(4) in (_ZIP, b"\xd0\xcf\x11\xe0")
        self.training_encoding = "UTF-8"
        self.parsed: object = None  # what its format has made of it, such as a workbook
        stack.callback(setattr, self, "parsed", None)  # too large to await collection
        # A format may have each run of lines made plain, line for line, before they are read.
        self.edit: Callable[[list[str]], list[str]] = lambda lines: lines

    def read(self, count: int, offset: int = 0) -> bytes:
        self.stream.seek(offset)
        return self.stream.read(count)

    def hold(self) -> None:
        """Keep the bytes in memory, so that they outlast the file and any change to it."""
        self.stream = io.BytesIO(self.read(self.size))

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return self._encoding
        sample = self.read(_EVIDENCE + 1)
        if sample.isascii() and b"\0" not in sample:  # chardet takes long to start
            return "UTF-8"
        pages: tuple[str, ...] = _CODE_PAGES
        if self.training_encoding.upper()[:3] != "UTF":  # a few new rows cannot tell which
            pages = (self.training_encoding,)
        elif not re.search(_LATIN_2_LETTERS, sample):
            pages = pages[:-1]
        guess = chardet.detect(sample, include_encodings=_UNICODE + pages, max_bytes=_EVIDENCE)
        found = guess["encoding"]
        if found is None:
            cause = f"{self.name} is neither text nor a spreadsheet. Save the table as CSV."
            raise InputError(cause, Advice("If it is text after all", "encoding", "NAME"))
        return "UTF-8" if found.lower() in ("ascii", "utf-8", "utf-8-sig") else found

    @cached_property
    def head(self) -> list[str]:
        """The first lines, to know the format by."""
        return next(self.chunks(), (1, []))[1]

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
                cause = f"{self.at(number)} is not {self.encoding} text."
                raise InputError(cause, _NAME_THE_ENCODING) from None
            # Byte-order marks turn up in joined files, and DOS ended a file with Ctrl+Z.
            lines = text.replace("\ufeff", "").replace("\x1a", "").split("\n")
            refuse_past(MAX_LINE, len(lines[0]), "characters", self.at(number))
            unfinished = "" if last else lines.pop()
            skipped = max(start - number, 0)
            if len(lines) > skipped:
                yield number + skipped, self.edit(lines[skipped:])
            number += len(lines)

    def lines(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """The lines that are not blank."""
        for first, lines in self.chunks(start):
            yield from ((n, line) for n, line in enumerate(lines, first) if line.strip())

    def _packed(self) -> IO[bytes] | None:
        """What a compressed file or an archive holds."""
        start, keep = self.read(10), self._stack.enter_context
        self.stream.seek(0)
        for module, signature in _COMPRESSORS.items():
            if re.match(signature, start):
                return keep(import_module(module).open(self.stream))
        if not start.startswith(_ZIP):
            return None
        with self.opening("unpacked as a compressed file"):
            archive = keep(zipfile.ZipFile(self.stream))
            if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
                return None
            # macOS adds hidden files of its own.
            names = [n for n in archive.namelist() if n.rpartition("/")[2][:1] not in ("", ".")]
            if len(names) == 1:
                return keep(archive.open(names[0]))
        files = counted(len(names), "file")
        raise InputError(f"{self.name} is an archive of {files}. Unpack it, and name one.")

    def _spool(self, source: IO[bytes]) -> None:
        """Go on with a copy on disk. An endless source ends at the first limit that it passes."""
        self.stream = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        lines, unbroken, longest = 0, 0, 4 * MAX_LINE
        while True:
            self.report()
            with self.opening("unpacked as a compressed file"):
                piece = source.read(_CHUNK)
            if not piece:
                return
            if not self.stream.tell() and piece.lstrip().startswith((b"[", b"{")):
                longest = MAX_TEXT  # JSON may be all one line
            self.stream.write(piece)
            breaks = piece.count(b"\n") or piece.count(b"\r")
            lines, unbroken = lines + breaks, 0 if breaks else unbroken + len(piece)
            refuse_past(2 * MAX_ROWS, lines, "lines", self.name)
            refuse_past(longest, unbroken, "bytes in one line", self.name)
            refuse_past(MAX_BYTES, self.stream.tell(), "bytes", self.name)

    @contextmanager
    def opening(
        self, how: str, remedy: str = "Get a whole copy with no password."
    ) -> Iterator[None]:
        """Whatever a library raises in this block means that the file cannot be `how`."""
        try:
            yield
        except InputError, progress.Cancelled, KeyboardInterrupt, SystemExit, MemoryError:
            raise
        except BaseException as error:  # each has its own kinds, and a panic is not an Exception
            cause = shown(str(error), 100).rstrip(".")
            raise InputError(f"{self.name} cannot be {how}: {cause}. {remedy}") from None


@contextmanager
def opened(paths: Sequence[str], encoding: str | None) -> Iterator[list[File]]:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError, ValueError:
        cause = f"The encoding {quoted(encoding or '')} is unknown. Try utf-8, utf-16 or cp1250."
        raise InputError(cause, _NAME_THE_ENCODING) from None
    try:
        with ExitStack() as stack:
            yield [File(path, encoding, stack) for path in paths]
    except OSError as error:
        path = error.filename or " or ".join(paths)
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another file.") from None


def _open(path: str, stack: ExitStack) -> IO[bytes]:
    if path == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return sys.stdin.buffer
    try:
        return stack.enter_context(Path(path).expanduser().open("rb"))
    except FileNotFoundError, RuntimeError, ValueError:  # or an unknown ~user, or a NUL
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None
