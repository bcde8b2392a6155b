"""The reference cases and real data sets that may lie beside the checkout."""

import tomllib
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
EVERYDAY = DATA / "everyday"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def entries(file, key):
    """The entries under `key` in one of the TOML files, or none when the folder is absent."""
    return tomllib.loads((SHARED / file).read_text("utf-8"))[key] if SHARED.is_dir() else []
