"""A data frame reads as the same table does from a file."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.data.tables import refused
from tui_knn.data import float32
from tui_knn.data.dataset import is_frame
from tui_knn.data.float32 import widened
from tui_knn.data.formats.stored import read_training
from tui_knn.data.options import ReadOptions

ROWS = range(24)
COLUMNS = {
    "X": list(ROWS),
    "w": [None if n == 3 else n * 7 % 11 / 10 for n in ROWS],
    "sky": [["sun", "fog", None, "Sun"][n % 4] for n in ROWS],
    "ok": [n % 5 == 0 for n in ROWS],
    "legs": [None if n == 5 else n * n % 7 for n in ROWS],
    "day": [f"2024-01-{n + 1:02}" for n in ROWS],
    "again": ["abc"[n % 3] for n in ROWS],
}
LABELS = np.arange(24) % 3
FRAMES = {
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "pandas with types": lambda: pd.DataFrame(COLUMNS).astype(
        {"w": "float32", "sky": "category", "legs": "Int64", "day": "datetime64[s]"}
    ),
    "pandas with NA": lambda: pd.DataFrame(COLUMNS).convert_dtypes().astype({"w": "Float32"}),
    "pandas of objects": lambda: pd.DataFrame(COLUMNS, dtype=object),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars with types": lambda: (
        pl.DataFrame(COLUMNS)
        .cast({"w": pl.Float32, "sky": pl.Categorical})
        .with_columns(pl.col("day").str.to_date())
    ),
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_a_frame_reads_as_its_file(read, make):
    frame = make()
    dataset = read(pd.DataFrame(COLUMNS | {"class": LABELS}).to_csv(index=False))
    schema, values = read_training(frame, LABELS)
    assert [attribute.name for attribute in schema.attributes] == ["w", "sky", "ok", "legs"]
    assert (schema.attributes, schema.names) == (dataset.attributes, tuple(COLUMNS))
    assert [note.advice for note in schema.notes] == [note.advice for note in dataset.notes]
    np.testing.assert_array_equal(values, dataset.train.values)
    again = pickle.loads(pickle.dumps(schema)).read(frame[["legs", "ok", "sky", "w"]])[0]
    np.testing.assert_array_equal(again, values)


def test_new_objects():
    schema, _ = read_training(FRAMES["pandas"](), LABELS)
    new = pl.DataFrame({"LEGS": [2], "sky": ["hail"], "ok": [False], "w": [0.5], "more": [1]})
    for _ in range(2):
        values, notes = schema.read(new)
        assert values.tolist() == [[0.5, 2, 1, 2]]
        assert ["more" in str(notes[0]), "hail" in str(notes[1])] == [True, True]
    assert schema.read([[0, 0.5, "fog", True, 2, "", ""]])[0].tolist() == [[0.5, 1, 0, 2]]
    assert schema.read([])[0].shape == (0, 4)
    with refused("lacks sky"):
        schema.read(new.drop("sky"))
    with refused("2 columns", "7"):
        schema.read([[1, 2]])
    with refused("row 1", '"x"'):
        schema.read([["x", "fog", True, 2]])


@pytest.mark.parametrize("make", [list, np.array, lambda rows: np.array(rows, object)])
def test_rows_with_words(make):
    schema, values = read_training(make([[1.5, "red"], [2, "blue"], [3, "red"]]), LABELS[:3])
    assert (schema.names, schema.attributes[1].levels) == (None, ("red", "blue"))
    assert values.tolist() == [[1.5, 0], [2, 1], [3, 0]]


def test_categories_of_numbers_are_nominal_and_options_apply():
    frame = pd.DataFrame({"a": pd.Categorical([7, 9, 7]), "b": [1, 2, 3], "c": [4, 5, 4]})
    schema, _ = read_training(frame, LABELS[:3], ReadOptions(ignore=("b",), nominal=("3",)))
    assert [each.levels for each in schema.attributes] == [("7", "9"), ("4", "5")]


@pytest.mark.parametrize(
    ("values", "options", "mention"),
    [
        ([[1, "a"], [2]], {}, "one length"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["w", "w"]), {}, "share a name"),
        ([[1, "a"]], {}, "2 labels"),
        (pd.DataFrame({"w": [1, np.inf]}), {}, "row 2"),
        ([[1], [2]], {"sheet": "a"}, "sheet"),
    ],
)
def test_refusals(values, options, mention):
    with refused(mention):
        read_training(values, LABELS[:2], ReadOptions(**options))


def test_narrow_floats_mean_what_they_print():
    bits = np.random.default_rng(0).integers(0, 2**32, 50_000, np.uint32)
    powers = 2 ** np.arange(-60, 60, dtype=np.float32)
    for narrow in (bits.view(np.float32), powers, np.arange(2**16, dtype=np.uint16).view("f2")):
        narrow = narrow[np.isfinite(narrow)]
        np.testing.assert_array_equal(widened(narrow), narrow.astype(str).astype(float))
    assert widened(np.array([0.1, 12345.678], ">f4")).tolist() == [0.1, 12345.678]
    midway = np.float32([186547200000, 33554450, np.nan])  # the decimals lie between two floats
    midway.flags.writeable = False
    np.testing.assert_array_equal(widened(midway), [186547200000, 33554450, np.nan])
    assert widened(np.empty((0, 3), np.float32)).shape == (0, 3)
    assert widened(np.float32([[0.1, 0], [-np.inf, 7]]).T).tolist() == [[0.1, -np.inf], [0, 7]]


def test_narrow_floats_of_usual_sizes_are_not_printed_one_by_one(monkeypatch):
    monkeypatch.setattr(float32, "_printed", np.zeros_like)
    narrow = np.float32([0, np.nan, *np.geomspace(1e-13, 8e6, 5000)])
    np.testing.assert_array_equal(widened(narrow), narrow.astype(str).astype(float))


def test_telling_a_frame_imports_nothing():
    assert all(is_frame(make()) for make in FRAMES.values())
    script = (
        "import sys, numpy; from tui_knn.data.dataset import is_frame;"
        "print(is_frame(numpy.eye(2)), {'narwhals', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False set()\n"
