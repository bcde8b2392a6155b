"""A table gives the same answers as an array, as a frame of any kind, and as a file."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.making import write
from tui_knn import InputError, KNNClassifier, classify

RANDOM = np.random.default_rng(0)


def table(count):
    kinds = RANDOM.integers(3, size=count)
    frame = pd.DataFrame(
        {
            "id": np.arange(count) + 100,
            "size": (kinds + RANDOM.integers(-15, 15, count) / 10).round(1),
            "legs": RANDOM.integers(4, size=count),
            "colour": np.array(["red", "green", "blue"])[
                (kinds + RANDOM.integers(2, size=count)) % 3
            ],
            "kind": np.array([*"abc"])[kinds],
        }
    )
    gaps = RANDOM.random(frame.shape) < [0, 0.1, 0.1, 0.1, 0.05]
    return frame.convert_dtypes().mask(gaps).to_csv(index=False)


TRAIN, TEST = table(80), table(60)
READERS = {
    "pandas": lambda text: pd.read_csv(io.StringIO(text)),
    "nullable": lambda text: pd.read_csv(io.StringIO(text), dtype_backend="numpy_nullable"),
    "narrow": lambda text: pd.read_csv(
        io.StringIO(text), dtype={"size": "float32", "colour": "category"}
    ),
    "polars": lambda text: pl.read_csv(text.encode(), schema_overrides={"size": pl.Float32}),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_frame_gives_what_the_file_gives(reader, run):
    job = "report --metric manhattan --rule majority --format json"
    expected = run(job, write("a", TRAIN), write("b", TEST)).json["results"][0]["predictions"]
    train, test = map(READERS[reader], (TRAIN, TEST))
    columns = ["id", "size", "legs", "colour"]
    with pytest.warns(UserWarning, match="id|no class"):
        result = classify(
            train[columns], train["kind"], test[columns[::-1]], 5, "manhattan", "majority"
        )
    assert result.predictions == expected
    assert None in expected


def test_a_missing_column_is_named():
    train = pd.DataFrame({"wide": [1.5, 2.5], "tall": [3.5, 9.5]})
    with pytest.raises(InputError, match="tall"):
        classify(train, "ab", train.rename(columns={"tall": "high"}))


@pytest.mark.parametrize("kind", [np.float32, np.float16])
@pytest.mark.parametrize(
    "form",
    [np.array, list, pd.DataFrame, lambda rows: np.array([[row[0]] for row in rows], object)],
)
def test_narrow_floats_keep_their_ties(kind, form):
    train, test = (np.array(rows, kind) for rows in ([[0.1], [0.3]], [[0.2]]))
    assert classify(form(train), "ab", form(test), 1).predictions == [None]
    assert classify(train, "ab", form(test), 1).predictions == [None]


def test_what_a_mask_hides_is_missing():
    train = np.ma.masked_equal([[0, 0], [1, 999], [9, 9], [9, 8]], 999)
    assert (
        classify(train, "aabb", np.ma.masked_equal([[1, 8], [0, 999]], 999), 1).predictions
        == ["a"] * 2
    )


def test_words_in_lists_are_nominal():
    train = [[1.5, "red"], [1.5, "blue"], [pd.NA, None]]
    assert classify(train, "abb", [[1.5, "red"], [None, "blue"]], 1).predictions == ["a", "b"]


@pytest.mark.parametrize(
    "labels",
    [
        [pd.Timestamp(0), pd.NaT],
        np.array([0, "NaT"], "datetime64[s]"),
        pd.Series([1, None], dtype="Int64"),
        np.ma.masked_equal([1, 2], 2),
    ],
)
def test_a_gap_is_never_a_class(labels):
    with pytest.raises(InputError, match="missing label"):
        classify([[1], [2]], labels, [[1]])


def test_no_new_objects_get_no_predictions():
    frame = pd.DataFrame({"x": [1.5, 2.5, 8.5, 9.5], "word": [*"ppqq"]})
    model = KNNClassifier().fit(frame, [*"aabb"])
    assert model.predict(frame[:0]).shape == (0,)
    assert model.predict_proba(frame[:0]).shape == (0, 2)
    assert classify([[1], [2], [8], [9]], [*"aabb"], []).predictions == []
