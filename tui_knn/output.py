"""Writing files: whole or not at all, and never over another unasked."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from tui_knn.errors import InputError

_unfinished: set[Path] = set()


class AlreadyExists(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists. Choose another name, or pass --force.")
        self.path = path


def refuse_existing(paths: Iterable[Path]) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise AlreadyExists(path)


def write_files(contents: Mapping[Path, Iterable[str]], *, force: bool = False) -> None:
    """Write each path's pieces of text. No file appears until all are complete."""
    if not force:
        refuse_existing(contents)
    drafts: dict[Path, Path] = {}
    try:
        for path, pieces in contents.items():
            target = Path(os.path.realpath(path))
            if target.exists() and not target.is_file():
                raise InputError(f"{path} is not an ordinary file. Choose another name.")
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = target.with_name(f".tui-knn-{os.urandom(6).hex()}.part")
            with draft.open("x", encoding="utf-8", errors="replace", newline="") as file:
                drafts[target] = draft
                _unfinished.add(draft)
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.writelines(pieces)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    finally:
        discard_drafts(drafts.values())


def discard_drafts(drafts: Iterable[Path] = _unfinished) -> None:
    """Remove half-written files: by default, those of every thread that is still writing."""
    for draft in list(drafts):
        draft.unlink(missing_ok=True)
        _unfinished.discard(draft)
