import json
import shlex
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from tests.wine import pytest_runtest_call  # noqa: F401
from tui_knn.cli import main
from tui_knn.views.text import glyphs

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with the glyphs as they start."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(glyphs, "ascii_only", False)
    monkeypatch.setattr(glyphs, "encoding", "ascii")


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs a command line in this process."""

    def run(command, *more):
        monkeypatch.setattr(sys, "argv", ["tui-knn", *shlex.split(command), *map(str, more)])
        status = 0
        try:
            main()
        except SystemExit as error:
            status = error.code
        return Outcome(status, *capsys.readouterr())

    return run
