"""Writing files: whole or not at all, never over another unasked, and never over the input."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

from tui_knn.errors import Advice, InputError

_unfinished: dict[Path, IO[bytes]] = {}


class AlreadyExists(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists.", Advice("To replace it", "force"))
        self.path = path


def check_targets(paths: Collection[Path], force: bool, inputs: Collection[str]) -> None:
    """Refuse early what `write_files` would refuse."""
    for path in paths:
        for source in inputs:
            with suppress(OSError):  # one of them is not there
                # By identity, since links and letter case give one file many names.
                read = os.fstat(0) if source == "-" else os.stat(os.path.expanduser(source))
                if os.path.samestat(read, os.stat(path)):
                    raise InputError(f"{path} holds the data. Write the results elsewhere.")
    for path in paths:
        if not force and os.path.lexists(path):
            raise AlreadyExists(path)


def write_files(
    contents: Mapping[Path, Iterable[str | bytes]],
    *,
    force: bool = False,
    inputs: Collection[str] = (),
) -> None:
    """Write each path's pieces, with text as UTF-8. No file appears until all are complete."""
    check_targets(contents, force, inputs)
    drafts: dict[Path, Path] = {}
    try:
        for path, pieces in contents.items():
            target = Path(os.path.realpath(path))
            if target.exists() and not target.is_file():
                raise InputError(f"{path} is not an ordinary file. Choose another name.")
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = target.with_name(f".tui-knn-{os.urandom(6).hex()}.part")
            with draft.open("xb") as file:
                _unfinished[draft] = file
                if target.exists() and os.name == "posix":  # Windows cannot remove a read-only file
                    draft.chmod(target.stat().st_mode)
                for piece in pieces:
                    file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
        check_targets(contents, force, inputs)  # a file may have appeared meanwhile
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        held = os.name == "nt" and isinstance(error, PermissionError) and os.path.isfile(path)
        remedy = "Close it in other programs, or choose" if held else "Choose"
        raise InputError(
            f"Cannot write {path}: {error.strerror}. {remedy} another place."
        ) from None
    finally:
        _discard(drafts.values())


def end_process(status: int) -> NoReturn:
    """A normal exit would wait for work that nobody wants, such as a compilation."""
    _discard(_unfinished)  # of every thread that is still writing
    os._exit(status)


def _discard(drafts: Iterable[Path]) -> None:
    for draft in list(drafts):
        with suppress(KeyError, OSError):
            _unfinished[draft].close()  # Windows cannot remove an open file
        with suppress(OSError):  # it was never made, or is already in its place
            draft.unlink()
        _unfinished.pop(draft, None)
