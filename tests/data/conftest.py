import pytest

from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.fixture
def read(write):
    """Load text or bytes as train.txt and perhaps test.txt."""

    def read(train, test=None, **options):
        test = None if test is None else write("test.txt", test)
        return load(write("train.txt", train), test, ReadOptions(**options))

    return read
