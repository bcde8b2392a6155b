"""A search whose shortlists are long changes its mode, and no answer."""

from functools import cache

import numpy as np
import pytest

from tests.knn import scans
from tests.making import dataset, planned
from tui_knn.knn import search
from tui_knn.knn.search import choice
from tui_knn.knn.search.rough import ScanMode
from tui_knn.study.request import Evaluation


def coarse_column(random):
    values = random.random((2600, 4))
    values[:, 0] = random.integers(3, size=len(values)) * 100_000.1
    return values, (), "euclidean", ScanMode.PRECISE


def far_clusters(random):
    values = random.random((2600, 110)) + random.integers(8, size=(2600, 1)) * 300
    return values, (), "euclidean", ScanMode.PRECISE


def yes_or_no(random):
    return random.integers(2, size=(2600, 20)) * 0.3, (), "chebyshev", ScanMode.COUNTING


def words_and_shares(random):
    words = np.where(random.random((2600, 8)) < 0.03, np.nan, random.integers(4, size=(2600, 8)))
    return np.c_[random.random((2600, 3)), words], range(3, 11), "chebyshev", ScanMode.COUNTING


def tenths_with_copies(random):
    """0.4 − 0.1 and 0.3 − 0 are different floats."""
    values = random.choice([0, 0.1, 0.3, 0.4], size=(500, 14))[random.zipf(1.1, 2600) % 500]
    return values, (), "chebyshev", None


def answers(kind, rule):
    random = np.random.default_rng(0)
    values, nominal, metric, _ = kind(random)
    data = dataset(values[100:1600], random.integers(3, size=1500), values[:100], nominal=nominal)
    small = dataset(values[:250], random.integers(3, size=250), nominal=nominal)
    runs = [planned(data, metric, rule=rule, k=4, ties=ties) for ties in ("abstain", "first")]
    runs.append(planned(small, metric, rule=rule, k=4, evaluation=Evaluation(loo=True)))
    return [run.result().decisions.tolist() for run in runs]


@cache
def in_one_mode(kind, rule):
    with pytest.MonkeyPatch.context() as patch:
        scans.use("terms", patch)
        patch.setattr(search.Search, "_moves_on", lambda *_: False)
        return answers(kind, rule)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
@pytest.mark.parametrize(
    "kind", [coarse_column, far_clusters, yes_or_no, words_and_shares, tenths_with_copies]
)
def test_a_change_of_mode_changes_no_answer(kind, rule, compiled, monkeypatch):
    expected, mode = in_one_mode(kind, rule), kind(np.random.default_rng(0))[-1]
    if compiled:
        scans.compile_at_once(monkeypatch)
    modes, choose_scan = set(), choice.choose_scan

    def noting(job, *, can_compile):
        modes.add(job.mode)
        return choose_scan(job, can_compile=can_compile and compiled)

    monkeypatch.setattr(choice, "choose_scan", noting)
    monkeypatch.setattr(choice, "IS_X86", False)
    monkeypatch.setattr(search, "HITS_WORTH_A_CHANGE", 1000)
    if mode is None:
        monkeypatch.setattr(search, "check_shortlists", lambda *_: ScanMode.COUNTING)
    assert answers(kind, rule) == expected
    assert (mode or ScanMode.COUNTING) in modes
