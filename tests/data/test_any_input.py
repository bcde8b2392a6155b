"""Whatever the bytes and the options, reading gives a sound table or an InputError."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.examples import FILES, NAMED, SHEET, xlsx
from tests.data.tables import rows
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.text_rows import TextRows
from tui_knn.errors import InputError

seeded = settings(max_examples=200)

CELLS = [
    *("0", "1", "2", "-3.5", "2,5", "1,234", "1.234", "1e-999", "inf", "007", "1:2", "1_0", "nan"),
    *("a", "b", "class", "id", "Total", "ż", "?", "NA", "", " ", '"', "'", '"a b"', "#", "#a", "%"),
]
PIECES = [*CELLS, *"\n\n\r\t,;{}@\\\0", "\n@data\n", "sep="]
SOUND = [*FILES.values(), *NAMED.values(), "1 1:2 3:4\n2 2:5\n", xlsx(data=SHEET)]


@st.composite
def tables(draw):
    width, delimiter = draw(st.integers(1, 4)), draw(st.sampled_from(",; \t"))
    cells = st.sampled_from(CELLS[:4]) | st.sampled_from(CELLS)
    table = draw(st.lists(st.lists(cells, min_size=width, max_size=width), max_size=7))
    return "\n".join(map(delimiter.join, table)).encode()


@st.composite
def damaged(draw):
    content = draw(st.sampled_from(SOUND))
    content = content.encode() if isinstance(content, str) else content
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.integers(0, 6))
        content = content[:start] + draw(st.sampled_from(PIECES)).encode() + content[end:]
    return content


contents = st.binary(max_size=60) | tables() | damaged()
column = st.sampled_from(["1", "2", "3", "a1", "kind"])
columns = st.lists(column, max_size=1).map(tuple)
options = st.just(ReadOptions()) | st.builds(
    ReadOptions,
    label=st.none() | column,
    ignore=columns,
    nominal=columns,
    numeric=columns,
    delimiter=st.sampled_from([None, None, "space", ",", ":", "'", "\\"]),
    decimal=st.sampled_from([None, ".", ","]),
    header=st.none() | st.booleans(),
    encoding=st.sampled_from([None, None, "utf-16", "latin-1"]),
)


def outcome(folder, train, test, options):
    """The data set, or the message."""
    (folder / "train").write_bytes(train)
    (folder / "test").write_bytes(test or b"")
    try:
        return load(str(folder / "train"), test and str(folder / "test"), options)
    except InputError as error:
        return str(error)


@seeded
@given(contents, st.none() | contents.filter(bool), options)
def test_a_table_or_a_message(tmp_path_factory, train, test, options):
    dataset = outcome(tmp_path_factory.getbasetemp(), train, test, options)
    if isinstance(dataset, str):
        assert "train" in dataset or "test" in dataset
        assert "\n" not in dataset
        return
    assert dataset.train.labels.min() >= 0
    assert not np.isnan(dataset.train.values).all(axis=0).any()
    for system in filter(None, (dataset.train, dataset.test)):
        assert system.values.shape == (len(system.lines), len(dataset.attributes))
        assert not np.isinf(system.values).any()
        assert len(rows(dataset, system)) == len(system)


@seeded
@given(tables() | damaged(), options)
def test_the_bulk_shortcut_changes_nothing(tmp_path_factory, train, options):
    def summary():
        read = outcome(tmp_path_factory.getbasetemp(), train, None, replace(options, encoding=None))
        return read if isinstance(read, str) else (rows(read), read.columns, read.notes)

    with patch.object(TextRows, "bulk", return_value=None):
        row_by_row = summary()
    assert summary() == row_by_row
