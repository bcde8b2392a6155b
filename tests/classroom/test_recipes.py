"""Random data is as asked for, and reads back as it was written."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_knn.classroom.recipes import Recipe, write_drawn
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.split import split_file
from tui_knn.errors import InputError


def test_the_default_recipe(tmp_path):
    for path in write_drawn(Recipe(), tmp_path):
        table = np.array([line.split(" ") for line in path.read_text().splitlines()], int)
        assert table.shape == (8, 5)
        assert 1 <= table[:, :4].min() <= table[:, :4].max() <= 9
        assert np.bincount(table[:, 4]).tolist() == [4, 4]


def test_the_seed_decides_and_nothing_is_replaced_unasked(tmp_path):
    first = write_drawn(Recipe(), tmp_path)[0].read_text()
    with pytest.raises(InputError, match="--force"):
        write_drawn(Recipe(), tmp_path)
    assert write_drawn(Recipe(), tmp_path, force=True)[0].read_text() == first
    assert write_drawn(Recipe(seed=1), tmp_path, force=True)[0].read_text() != first


@pytest.mark.parametrize("attributes", [2, 30])
def test_clusters_overlap_but_can_be_told_apart(tmp_path, attributes):
    recipe = Recipe(300, 300, attributes, 3, 0, 100, "clusters")
    dataset = load(*map(str, write_drawn(recipe, tmp_path)))
    distances = ((dataset.test.values[:, None] - dataset.train.values) ** 2).sum(axis=2)
    assert 0.55 < np.mean(dataset.train.labels[distances.argmin(axis=1)] == dataset.test.labels) < 1


@pytest.mark.parametrize(
    "fault",
    [{"train": 1}, {"test": 0}, {"classes": 1}, {"high": 0}, {"kind": "x"}, {"seed": -1}],
    ids=str,
)
def test_bad_recipes(fault):
    with pytest.raises(InputError, match=next(iter(fault))):
        Recipe(**fault)


def test_a_recipe_too_large():
    with pytest.raises(InputError, match="cells"):
        Recipe(train=10**7, attributes=100)


@settings(max_examples=80)
@given(
    classes=st.integers(2, 40),
    more=st.integers(0, 40),
    test=st.integers(1, 30),
    attributes=st.integers(1, 4),
    low=st.integers(-2, 2) | st.sampled_from([10**6, 10**8]),
    span=st.sampled_from([0, 1, 3, 9, 60, 100, 200, 10**8]),
    kind=st.sampled_from(["random", "clusters"]),
    seed=st.integers(0, 1000),
)
def test_any_recipe_reads_back_as_written(
    tmp_path_factory, classes, more, test, attributes, low, span, kind, seed
):
    recipe = Recipe(classes + more, test, attributes, classes, low, low + span, kind, seed)
    paths = write_drawn(recipe, tmp_path_factory.getbasetemp() / "generated", force=True)
    dataset = load(*map(str, paths))
    assert dataset.notes == ()
    if recipe.train >= 2 * classes:
        parts = split_file(
            str(paths[0]), paths[0].parent / "split", ReadOptions(), 0.5, 0, force=True
        )
        assert parts[1] == ()
    for path, system in zip(paths, (dataset.train, dataset.test), strict=True):
        read = np.column_stack([system.values, system.labels])
        assert np.array_equal(read, np.loadtxt(path, ndmin=2))
