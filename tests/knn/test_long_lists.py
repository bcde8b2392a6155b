"""A search whose shortlists are long changes its way, and no answer."""

import numpy as np
import pytest

from tests.knn.conftest import always_changing
from tests.making import dataset, planned
from tui_knn.compiling import loading
from tui_knn.knn.search import engine, index, ways
from tui_knn.knn.search.rough import Way
from tui_knn.study.settings import Evaluation

pytest.importorskip("numba")


def coarse_column(random):
    values = random.random((2600, 4))
    values[:, 0] = random.integers(3, size=len(values)) * 100_000.1
    return values, (), "euclidean", Way.PRECISE


def far_clusters(random):
    values = random.random((2600, 110)) + random.integers(8, size=(2600, 1)) * 300
    return values, (), "euclidean", Way.PRECISE


def yes_or_no(random):
    return random.integers(2, size=(2600, 20)) * 0.3, (), "chebyshev", Way.COUNTING


def words_and_shares(random):
    words = np.where(random.random((2600, 8)) < 0.03, np.nan, random.integers(4, size=(2600, 8)))
    return np.c_[random.random((2600, 3)), words], range(3, 11), "chebyshev", Way.COUNTING


def tenths_with_copies(random):
    """0.4 − 0.1 and 0.3 − 0 are different floats."""
    values = random.choice([0, 0.1, 0.3, 0.4], size=(500, 14))[random.zipf(1.1, 2600) % 500]
    return values, (), "chebyshev", None


@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
@pytest.mark.parametrize(
    "kind", [coarse_column, far_clusters, yes_or_no, words_and_shares, tenths_with_copies]
)
def test_a_change_of_way_changes_no_answer(kind, rule, monkeypatch):
    random = np.random.default_rng(0)
    values, nominal, metric, way = kind(random)
    data = dataset(values[300:], random.integers(3, size=2300), values[:300], nominal=nominal)
    small = dataset(values[:500], random.integers(3, size=500), nominal=nominal)

    def answers():
        runs = [planned(data, metric, rule=rule, k=4, ties=ties) for ties in ("abstain", "first")]
        runs.append(planned(small, metric, rule=rule, k=4, evaluation=Evaluation(loo=True)))
        return [run.result().decisions.tolist() for run in runs]

    with monkeypatch.context() as plainly:
        plainly.setattr(engine, "DEEPEST", 0)
        plainly.setattr(engine, "WIDE", 1000)
        plainly.setattr(ways, "HITS_WORTH_A_CHANGE", np.inf)
        plainly.setattr(ways, "PAIRS_WORTH_A_CHANGE", np.inf)
        expected = answers()

    taken, in_way = set(), index.Index.in_way
    monkeypatch.setattr(loading, "WORTH_LOADING", 0)
    monkeypatch.setattr(engine, "is_x86", lambda: False)
    monkeypatch.setattr(ways, "PAIRS_WORTH_A_CHANGE", 0)
    monkeypatch.setattr(index.Index, "in_way", lambda *job: taken.add(job[1]) or in_way(*job))
    if way is None:
        monkeypatch.setattr(ways, "mind_lists", always_changing)
    assert answers() == expected
    assert (way or Way.COUNTING) in taken
