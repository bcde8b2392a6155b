"""Moving rows or columns, and renaming words or classes, changes no sample and no weight."""

import itertools

import numpy as np
import pytest

from tui_knn.knn import space
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.space import Space, Training


def mixed(random):
    labels = random.integers(3, size=150)
    numbers = (random.normal(size=(150, 4)) + labels[:, None] * random.random(4)).round(1)
    words = (random.integers([2, 3, 25], size=(150, 3)) + labels[:, None]) // 2
    values = np.c_[numbers, words]
    values[random.random(values.shape) < 0.05] = np.nan
    return values, labels, np.arange(7) >= 4


def words_alone(random):
    values = random.integers(3, size=(150, 5))
    return values, (values[:, 0] + (random.random(150) < 0.3)) % 3, np.ones(5, bool)


def every_combination(random):
    """Columns, words and classes can all be swapped without changing the table."""
    values = np.array([*itertools.product(range(3), repeat=4)])
    return values, (values[:, 0] + values[:, 1]) % 3, np.arange(4) < random.choice([0, 2, 4])


def twins(random):
    values = random.integers(4, size=(30, 3))[random.integers(30, size=120)]
    return np.c_[values, values[:, 0]], values[:, 0] // 2, np.zeros(4, bool)


def disguised(training, random):
    """The same table in another order and with other names, and where its columns came from."""
    rows, columns = map(random.permutation, training.values.shape)
    values = training.values.copy()
    for at in np.flatnonzero(training.nominal):
        known = ~np.isnan(values[:, at])
        values[known, at] = random.permutation(40)[values[known, at].astype(int)]
    labels = random.permutation(5)[training.labels]
    return Training(values[rows][:, columns], labels[rows], training.nominal[columns], 5), columns


def in_own_order(training):
    """The shuffled table, with each word and class named by the first row that has it."""
    table = np.c_[training.values[:, training.shuffle.columns], training.labels][training.shuffled]
    for at in np.flatnonzero([*training.nominal[training.shuffle.columns], True]):
        first = (table[:, at] == table[:, at, None]).argmax(axis=1)
        table[:, at] = np.where(np.isnan(table[:, at]), np.nan, first)
    return table


@pytest.mark.parametrize("kind", [mixed, words_alone, every_combination, twins])
@pytest.mark.parametrize("seed", range(6))
def test_a_disguised_table_has_the_same_sample_and_weights(kind, seed, monkeypatch):
    random = np.random.default_rng(seed)
    values, labels, nominal = kind(random)
    plain = Training(values.astype(float), labels, nominal, 3)
    other, columns = disguised(plain, random)
    np.testing.assert_array_equal(in_own_order(plain), in_own_order(other))

    monkeypatch.setattr(space, "MOST_OBJECTS", [2000, 60][seed % 2])
    for scale, words in ("none", "overlap"), ("standard", "vdm"), ("rank", "overlap"):
        method = Method(scale=scale, nominal_metric=words, weights=LEARN)
        weights = Space(plain, method).weights
        assert Space(other, method).weights.tolist() == weights[columns].tolist()


def test_copies_spread_through_the_shuffle():
    labels = np.arange(1000) // 500
    training = Training(labels[:, None] * 1.0, labels, np.zeros(1, bool), 2)
    assert 30 < labels[training.shuffled[:100]].sum() < 70
