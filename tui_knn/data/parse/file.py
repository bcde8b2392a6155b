"""A file as numbered lines of text."""

import codecs
import copy
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

lazy import chardet

from tui_knn.data.limits import MAX_BYTES, MAX_LINE, refuse_past
from tui_knn.data.parse.opening import STANDARD_INPUT, open_bytes
from tui_knn.data.parse.records import Origin
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import quoted
lazy from tui_knn.data.parse.workbook import Workbook

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1252", "iso-8859-2"),
)
_EVIDENCE = 16_000_000  # bytes that the encoding is judged on
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])
_CONTROLS_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CHUNK = 1 << 18
_NAME_THE_ENCODING = Advice("To name its encoding", "encoding", "NAME")


class File(Origin):
    def __init__(self, path: str, encoding: str | None, stack: ExitStack):
        name = "standard input" if path == STANDARD_INPUT else Path(path).name or path
        super().__init__(name)
        self.stream = open_bytes(path, self, stack)
        self.size = self.stream.seek(0, io.SEEK_END)
        self.pair = [self]  # the files that are read together
        self._encoding = encoding
        self._edit: Callable[[list[str]], list[str]] = lambda lines: lines
        refuse_past(MAX_BYTES, self.size, "bytes", name)

    def read(self, count: int, offset: int = 0) -> bytes:
        self.stream.seek(offset)
        return self.stream.read(count)

    def hold(self) -> None:
        """Keep the bytes in memory, so that they outlast the file and any change to it."""
        self.stream = io.BytesIO(self.read(self.size))

    def edited(self, edit: Callable[[list[str]], list[str]]) -> File:
        """The same file, with each run of lines as `edit` leaves it, line for line."""
        twin = copy.copy(self)
        twin._edit = edit
        return twin

    @cached_property
    def workbook(self) -> Workbook:
        return Workbook(self)

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return self._encoding
        sample = self.read(_EVIDENCE + 1)
        if _is_in_code_page(sample):  # a few letters cannot tell which, so both files have a say
            samples = (file.read(_EVIDENCE // len(self.pair)) for file in self.pair)
            sample = b"\n".join([each for each in samples if _is_in_code_page(each)]) or sample
        if b"\0" not in sample:  # binary files have NULs; text may have colour codes and the like
            sample = sample.translate(_CONTROLS_AS_SPACES)
        guess = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_EVIDENCE)
        if (found := guess["encoding"]) is None:
            raise InputError(
                f"{self.name} is neither text nor a spreadsheet. Save the table as CSV.",
                Advice("If it is text after all", "encoding", "NAME"),
            )
        return "UTF-8" if found.lower() in ("ascii", "utf-8", "utf-8-sig") else found

    @cached_property
    def head(self) -> list[str]:
        """The first lines, to know the format by."""
        return next(self.chunks(), (1, []))[1][:1000]

    @cached_property
    def opening(self) -> str:
        """The first line that is neither blank nor a comment."""
        lines = next(self.chunks(), (1, []))[1]
        return next((text for line in lines if (text := line.strip())[:1] not in "#%"), "")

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
            if wanted := lines[skipped:]:
                yield number + skipped, self._edit(wanted)
            number += len(lines)

    def lines(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """The lines that are not blank."""
        for first, lines in self.chunks(start):
            yield from ((n, line) for n, line in enumerate(lines, first) if line.strip())


def _is_in_code_page(sample: bytes) -> bool:
    """Whether it has one byte for each letter, unlike Unicode, which speaks for itself."""
    plain = sample.isascii() or b"\0" in sample
    return not plain and "\ufffd" in codecs.utf_8_decode(sample, "replace")[0]


@contextmanager
def opened(paths: Sequence[str], encoding: str | None) -> Iterator[list[File]]:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError, ValueError:
        cause = f"The encoding {quoted(encoding or '')} is unknown. Try utf-8, utf-16 or cp1250."
        raise InputError(cause, _NAME_THE_ENCODING) from None
    try:
        with ExitStack() as stack:
            files = [File(path, encoding, stack) for path in paths]
            for file in files:
                file.pair = files
                stack.callback(vars(file).pop, "workbook", None)  # too large to await collection
            yield files
    except OSError as error:
        path = error.filename or " or ".join(paths)
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another file.") from None
