"""Wine stands in for Windows on Linux, but cannot load two libraries that are written in Rust."""

import ctypes
import os
import traceback
from pathlib import Path

import pytest

UNDER_WINE = os.name == "nt" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except (ImportError, NameError) as error:  # polars imports, and then lacks its own names
        folders = Path(traceback.extract_tb(error.__traceback__)[-1].filename).parts
        if UNDER_WINE and (library := {"polars", "python_calamine"}.intersection(folders)):
            pytest.skip(f"{library.pop()} does not load under Wine")
        raise
