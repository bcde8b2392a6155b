"""The file browser."""

import os
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input
from textual_fspicker import FileOpen, Icons
from textual_fspicker.parts import CurrentDirectory

# The browser's own icons are emoji, which many terminals draw at the wrong width.
Icons.set_picker(lambda path: Text("/" if os.path.isdir(path) else " "))


class Browser(FileOpen):
    def __init__(self, near: str) -> None:
        """Opens in the folder that `near` names or lies in, or else in the current one."""
        start = os.path.expanduser(near)
        folders = (each for each in (start, Path(start).parent) if os.path.isdir(each))
        super().__init__(next(folders, "."), title="Choose a file")

    def _header_area(self) -> ComposeResult:
        yield CurrentDirectory(markup=False)  # a folder's name may hold brackets

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False
