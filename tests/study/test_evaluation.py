"""Which objects are tested against which, and the figures that come of it."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tests import lopsided
from tests.making import (
    DATA,
    LABELS,
    TRAIN,
    dataset,
    decisions,
    mislabelled,
    planned,
    sittings,
    table,
    write,
)
from tui_knn.knn.scores import Figures
from tui_knn.progress import Cancelled, watched_by
from tui_knn.study.request import Evaluation


@pytest.mark.parametrize(
    ("scale", "scaler"), [("minmax", MinMaxScaler), ("standard", StandardScaler)]
)
def test_each_fold_has_its_own_medians_and_scale(scale, scaler):
    gappy = np.where(np.arange(360).reshape(120, 3) % 17, TRAIN, np.nan)
    settings = {"rule": "weighted", "scale": scale, "evaluation": Evaluation(cv=4)}
    run = planned(dataset(gappy, LABELS), **settings)
    peer = make_pipeline(
        SimpleImputer(strategy="median"), scaler(), KNeighborsClassifier(weights="distance")
    )
    expected = cross_val_predict(peer, gappy, LABELS, cv=PredefinedSplit(run.experiment.fold_of))
    assert run.result().decisions.tolist() == expected.tolist()
    assert run.experiment.sizes.tolist() == [[30, 30, 30]] * 4


def test_the_default_split_takes_three_tenths_of_each_class():
    sizes = [1, 2, 5, 15, 50]
    labels = np.repeat(range(5), sizes)
    run = planned(dataset(np.arange(73.0)[:, None], labels))
    assert np.bincount(run.experiment.truth).tolist() == [0, 1, 2, 5, 15]


@pytest.mark.parametrize(
    ("evaluation", "limit"), [({"loo": True}, 6), ({"cv": 3}, 4), ({"split": 0.5}, 3)]
)
def test_the_limit_of_k_follows_the_evaluation(evaluation, limit):
    data = dataset(np.arange(27.0)[:, None], [0] * 20 + [1] * 7)
    run = planned(data, evaluation=Evaluation(**evaluation))
    assert run.limit.k == limit
    assert "class c1" in run.limit.cause


def test_wilson_interval():
    expected = binomtest(31, 40).proportion_ci(method="wilson")
    assert Figures(40, 38, 31, 38).interval == pytest.approx(tuple(expected))


def test_a_cancelled_search_can_be_run_again():
    def cancel(activity, done):
        if "Searching" in activity:
            raise Cancelled

    run = planned(DATA)
    with pytest.raises(Cancelled), watched_by(cancel):
        run.result()
    assert run.result().decisions.tolist() == decisions(DATA)


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_the_baseline_and_the_balanced_score(run):
    report = run("report --format json", *lopsided.files()).json
    assert (report["label"], report["baseline"]) == ("kind", 17 / 37)
    found = {each["metric"]: each["balanced"] for each in report["results"]}
    assert found == pytest.approx(
        {
            name: balanced_accuracy_score(lopsided.TRUTH, lopsided.answers(name))
            for name in lopsided.METRICS
        }
    )
    assert (
        f"balanced {found['euclidean']:.1%} · baseline 45.9% (always ant)"
        in run("report", *lopsided.files()).out
    )


@pytest.mark.parametrize("way", ["--loo", "--cv 5", "--loo --scale standard"])
def test_a_dropped_object_does_not_vote_but_is_still_tested(way, run):
    file, lines = mislabelled()
    dropped = ",".join(map(str, lines))
    job = f"{file} {way} -k 1 --metric euclidean --format json --drop-lines {dropped}"
    (result,) = run(f"report {job}").json["results"]
    assert (result["objects"], result["correct"]) == (150, 147)
    (traced,) = run(f"trace {job}").json["results"]
    assert [each["decision"] for each in traced["objects"]] == result["predictions"]
    voters = {
        (each["name"], each["line"]) for case in traced["objects"] for each in case["neighbours"]
    }
    assert all(name == f"y{line - 1}" and line not in lines for name, line in voters)


@pytest.mark.parametrize(
    ("lines", "words"),
    [("1", "no object on line 1"), ("a", "no line number"), ("2-151", "too few")],
)
def test_bad_lines_are_refused(lines, words, run):
    outcome = run("report --drop-lines", lines, mislabelled()[0])
    assert outcome.status == 2
    assert words in outcome.err


def voters_and_tested(run, *job):
    """For each test object, its line and its neighbours' lines."""
    (result,) = run("trace --metric euclidean --format json", *job).json["results"]
    return [
        (each["line"], [near["line"] for near in each["neighbours"]]) for each in result["objects"]
    ]


@pytest.mark.parametrize("way", ["--split 0.3", "--cv 4", "--loo", "--cv 3 --in-order"])
def test_a_group_is_never_on_both_sides(way, run):
    job = sittings(12), "--group", "person", *way.split()
    for line, voters in voters_and_tested(run, *job):
        assert (line - 2) // 6 not in {(voter - 2) // 6 for voter in voters}
    report = run("report --format json", *job).json
    assert "person" not in report["attributes"]
    assert "group" in report["evaluation"]


def test_too_few_groups_are_named(run):
    assert "only 4 groups" in run("report --group person --cv 9", sittings(4)).err
    assert "too few groups" in run("report --group person", sittings(2)).err
    one = write("one.csv", "who,x,class\n" + "a,1,A\na,2,B\n" * 3)
    assert "one group" in run("report --group who --cv 2", one).err


def test_in_order_tests_runs_of_each_class_and_a_split_the_last_rows():
    labels = np.array([0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 1])
    data = dataset(np.arange(12.0)[:, None], labels)
    folds = planned(data, evaluation=Evaluation(cv=3, in_order=True)).experiment.fold_of
    assert [folds[labels == each].tolist() for each in (0, 1)] == [[0, 0, 1, 1, 2, 2]] * 2
    split = planned(data, evaluation=Evaluation(in_order=True)).experiment
    assert split.test_rows.tolist() == [8, 9, 10, 11]


def test_another_class_votes_and_leaves_the_split_as_it_was(run):
    job = "report --metric euclidean -k 1 --format json", table(np.c_[[0, 1, 9, 10]], "aabb")
    new = write("new.csv", "u,class\n0,a\n")
    assert run(*job, new, "--relabel", "2=b").json["results"][0]["predictions"] == ["b"]
    job = "report --format json", mislabelled()[0]
    assert (
        run(*job, "--relabel", "2=b", "--relabel", "5=c").json["lines"] == run(*job).json["lines"]
    )
    for text, words in ("2=z", "no class"), ("1=a", "no object on line 1"), ("a", "12=cat"):
        assert words in run(*job, "--relabel", text).err


@pytest.mark.parametrize(
    ("name", "line"), [("2", 3), ("77", 2), ("#2", 4), ("ann", 3), ("Bo", None), ("4000", None)]
)
def test_an_object_is_found_by_its_number_or_its_name(name, line, run):
    train = write("a.csv", "id,x,class\nu,1,A\nv,2,A\nw,8,B\nz,9,B")
    new = write("b.csv", "id,x\n77,1\nAnn,2\n2,3\nBo,4\nBo,5")
    outcome = run("trace --metric euclidean --format json --object", name, train, new)
    if line:
        assert outcome.json["results"][0]["objects"][0]["line"] == line
    else:
        assert "Give a number" in outcome.err or "They go from 1 to 5" in outcome.err


def test_the_name_of_an_object_that_is_not_tested_says_so(run):
    train = write("a.csv", "id,x,class\nu,1,A\nv,2,A\nw,8,B\nz,9,B")
    assert "pass --loo" in run("trace --object u", train, write("b.csv", "id,x\nq,1")).err
