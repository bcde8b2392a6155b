"""From a path to bytes that can be read more than once: files, pipes and archives."""

import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import IO
lazy import tempfile
lazy import zipfile

from tui_knn.data.limits import MAX_BYTES, MAX_LINE, MAX_ROWS, refuse_past
from tui_knn.data.parse.records import Origin
from tui_knn.errors import InputError
from tui_knn.phrases import counted, quoted

STANDARD_INPUT = "-"

_COMPRESSORS = {b"\x1f\x8b\x08": "gzip", b"\xfd7zXZ\0": "lzma"}
_COMPRESSORS |= {b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)}
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml"}


def open_bytes(path: str, origin: Origin, stack: ExitStack) -> IO[bytes]:
    stream = _standard_input() if path == STANDARD_INPUT else _open(path, stack)
    if path == STANDARD_INPUT or not stream.seekable():
        stream = _spool(stream, origin, stack)
    packed = _packed(stream, origin, stack)
    return _spool(packed, origin, stack) if packed else stream


def _open(path: str, stack: ExitStack) -> IO[bytes]:
    try:
        return stack.enter_context(Path(path).expanduser().open("rb"))
    except FileNotFoundError, RuntimeError, ValueError:  # or an unknown ~user, or a NUL
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file in it.") from None


def _standard_input() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return sys.stdin.buffer


def _packed(stream: IO[bytes], origin: Origin, stack: ExitStack) -> IO[bytes] | None:
    """What a compressed file or an archive holds."""
    stream.seek(0)
    start = stream.read(10)
    stream.seek(0)
    for signature, module in _COMPRESSORS.items():
        if start.startswith(signature):
            return stack.enter_context(import_module(module).open(stream))
    if not start.startswith(b"PK\x03\x04"):
        return None
    try:
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if _WORKBOOK_MEMBERS.intersection(names := archive.namelist()):
            return None
        # macOS adds hidden files of its own.
        names = [n for n in names if n.rpartition("/")[2][:1] not in ("", ".")]
        if len(names) == 1:
            return stack.enter_context(archive.open(names[0]))
    except Exception as error:
        raise _damaged(origin, error) from None
    raise InputError(
        f"{origin.name} is an archive of {counted(len(names), 'file')}. Unpack it, and name one."
    )


def _spool(stream: IO[bytes], origin: Origin, stack: ExitStack) -> IO[bytes]:
    """A copy on disk. An endless stream ends at the first limit that it passes."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    lines = unbroken = 0
    while True:
        origin.report()
        try:
            piece = stream.read(1 << 18)
        except Exception as error:  # each compressor has its own kinds
            raise _damaged(origin, error) from None
        if not piece:
            return copy
        copy.write(piece)
        breaks = piece.count(b"\n") or piece.count(b"\r")
        lines, unbroken = lines + breaks, 0 if breaks else unbroken + len(piece)
        refuse_past(2 * MAX_ROWS, lines, "lines", origin.name)
        refuse_past(4 * MAX_LINE, unbroken, "bytes in one line", origin.name)
        refuse_past(MAX_BYTES, copy.tell(), "bytes", origin.name)


def _damaged(origin: Origin, error: Exception) -> InputError:
    return InputError(
        f"{origin.name} is compressed, and cannot be unpacked: {quoted(str(error))}. "
        "Get a whole copy, with no password."
    )
