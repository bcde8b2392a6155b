"""The scikit-learn estimator, and the readers for Python."""

import json
import pickle
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from tests.making import write
from tui_knn import InputError, KNNClassifier, classify, read
from tui_knn.data.samples import sample_paths
from tui_knn.knn.method import Method

PENGUINS, WINE = (sample_paths(name)[0] for name in ("penguins", "wine"))
RANDOM = np.random.default_rng(0)
TRAIN, LABELS, TEST = RANDOM.random((200, 4)), RANDOM.integers(3, size=200), RANDOM.random((50, 4))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("settings", [{}, {"auto": True}, {"rule": "weighted", "weights": "learn"}])
def test_it_passes_scikit_learns_checks(settings):
    check_estimator(KNNClassifier(**settings))


@pytest.mark.parametrize(("rule", "weights"), [("majority", "uniform"), ("weighted", "distance")])
def test_shares_and_neighbours_are_scikit_learns(rule, weights):
    ours = KNNClassifier(7, rule=rule).fit(TRAIN, LABELS)
    peer = KNeighborsClassifier(7, weights=weights).fit(TRAIN, LABELS)
    assert ours.predict_proba(TEST) == pytest.approx(peer.predict_proba(TEST))
    for job in (TEST,), (TEST, 3), ():
        assert np.array(ours.kneighbors(*job)) == pytest.approx(np.array(peer.kneighbors(*job)))


def test_its_parameters_are_the_methods_settings():
    assert set(KNNClassifier().get_params()) == {*vars(Method()), "auto"}


def test_scikit_learns_own_parameter_is_answered_with_ours():
    with pytest.raises(TypeError, match="Pass k"):
        KNNClassifier(n_neighbors=3)
    with pytest.raises(TypeError, match="Pass k"):
        GridSearchCV(KNNClassifier(), {"n_neighbors": [3]}).fit(TRAIN, LABELS)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pl.Series])
def test_measurements_are_no_labels(kind):
    amounts = kind(TRAIN[:, 0].tolist())
    with pytest.raises(InputError, match="measurement"):
        classify(TRAIN, amounts, TEST)
    with pytest.raises(InputError, match="measurement"):
        KNNClassifier().fit(TRAIN, amounts)
    assert classify(TRAIN, kind((LABELS * 1.0).tolist()), TEST).classes == [0, 1, 2]


@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "pearson"])
def test_one_row_among_many_that_tie(metric, rule):
    values, labels = RANDOM.integers(9, size=(7060, 4)) / 10, RANDOM.integers(3, size=7000)
    model = KNNClassifier(4, metric=metric, rule=rule).fit(values[60:], labels)
    assert [model.predict(row[None])[0] for row in values[:60]] == model.predict(
        values[:60]
    ).tolist()


def test_it_works_in_a_pipeline_a_search_and_a_pickle():
    values, labels = read(WINE)
    piped = cross_val_score(make_pipeline(StandardScaler(), KNNClassifier()), values, labels)
    assert (
        piped.tolist() == cross_val_score(KNNClassifier(scale="standard"), values, labels).tolist()
    )
    search = GridSearchCV(
        KNNClassifier(weights="proline=0.5"), {"scale": ["none", "rank"]}, n_jobs=2
    )
    assert search.fit(values, labels).best_params_ == {"scale": "rank"}
    model = KNNClassifier(auto=True).fit(values[::2], labels[::2])
    assert (
        pickle.loads(pickle.dumps(model)).predict_proba(values) == model.predict_proba(values)
    ).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("reader", ["read", "pandas", "polars"])
def test_it_has_the_answers_of_the_command(reader, run):
    run("split", PENGUINS, "parts")
    expected = run("predict parts --format json").json
    if reader == "read":
        train, labels, test, _ = read("parts/train.csv", "parts/test.csv")
    else:
        load = (
            pd.read_csv
            if reader == "pandas"
            else lambda path: pl.read_csv(path, null_values=["NA", "?"])
        )
        train, test = (load(f"parts/{part}.csv") for part in ("train", "test"))
        columns = list(train.columns[1:])
        train, labels, test = train[columns], train["species"], test[columns[::-1]]
    model = KNNClassifier(auto=True).fit(train, labels)
    assert model.predict(test).tolist() == expected["predictions"]
    assert (
        pytest.approx(np.array([*expected["shares"].values()]), abs=1e-4)
        == model.predict_proba(test).T
    )
    assert model.setting_.items() <= expected.items()


def test_read_takes_options_and_keeps_what_they_settle():
    table = write(
        "a.csv",
        "no;size;code;kind\n"
        + "".join(f"{at};{at % 5},5;{at % 3};{'ab'[at % 2]}\n" for at in range(1, 31)),
    )
    with pytest.warns(UserWarning, match="keep="):
        values, labels = read(table, nominal=["code"])
    assert (values[0].tolist(), labels[:2].tolist()) == ([1.5, "1"], ["b", "a"])
    assert "columns: size, code" in repr(values[:2])
    assert "[differ]" in str(KNNClassifier().fit(values[1:], labels[1:]).explain([1.5, "7"]))
    assert KNNClassifier().fit(*read(table, keep=1, label="kind")).n_features_in_ == 3
    with pytest.raises(InputError, match="label="):
        read(table, label="colour")


def test_explain_gives_the_trace_as_text_and_as_html():
    frame = pd.DataFrame({"<b>size": [1.5, 2.5, 8.5, 9.5], "colour": ["red", "red", "blue", "red"]})
    model = KNNClassifier().fit(frame, ["<i>", "<i>", "big", "big"])
    rows = [[2, "red"], {"colour": "red", "<b>size": 2}, pd.Series({"colour": "red", "<b>size": 2})]
    (text,) = {str(model.explain(row)) for row in (*rows, pd.DataFrame(rows[1:2]))}
    assert "0.500 + 0.500 = 1.000" in text
    assert "x gets class <i>" in text
    html = model.explain(rows[0])._repr_html_()
    assert "<table>" in html
    assert not {"<b>", "<i>", "<style>"} & {
        html[at : at + size] for at in range(len(html)) for size in (3, 7)
    }


def test_abstaining_and_changing_the_data_afterwards():
    train = np.array([[0.0], [2.0]])
    model = KNNClassifier(1, ties="abstain").fit(train, [5, 6])
    train[:] = 9
    assert model.predict([[1], [0]]).tolist() == [None, 5]
    assert model.score([[1], [0]], [5, 5]) == 0.5


def test_it_follows_a_step_that_gives_a_sparse_table():
    words = [["red"], ["blue"], ["green"]]
    model = make_pipeline(OneHotEncoder(), KNNClassifier(1)).fit(words, [7, 8, 9])
    assert model.predict(words).tolist() == [7, 8, 9]


SIZES = pd.DataFrame({"size": [1.5, 2.5, 8.5, 9.5], "coat": ["soft", "soft", "rough", "soft"]})


def test_no_rows_get_no_answers():
    model = KNNClassifier().fit(SIZES, list("aabb"))
    assert model.predict(SIZES[:0]).shape == (0,)
    assert model.predict_proba(SIZES[:0]).shape == (0, 2)
    assert model.kneighbors(SIZES[:0])[1].shape == (0, 2)


@pytest.mark.parametrize(
    "kind", [list, pl.Series, lambda labels: pd.Series(labels, dtype="string")]
)
def test_a_row_with_no_class_is_not_scored(kind):
    model = KNNClassifier().fit(SIZES, list("aabb"))
    labels = kind(["a", None, "a", None])
    assert model.score(SIZES, labels) == 0.5
    assert model.score(SIZES, labels, [3, 9, 1, 9]) == 0.75


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (lambda model: model.score(SIZES, ["a"]), "inconsistent numbers"),
        (lambda model: model.score(SIZES, [None] * 4), "No object has a class"),
        (lambda model: model.predict(SIZES[["coat"]]), r"lacks size.* same names\.$"),
        (lambda model: model.fit(SIZES, pd.Series([1, 1, "b", "b"])), "mixes text"),
        (lambda model: model.set_params(weights="distance").fit(TRAIN, LABELS), "rule='weighted'"),
    ],
)
def test_what_it_refuses(job, words):
    with pytest.raises(ValueError, match=words):
        job(KNNClassifier().fit(SIZES, list("aabb")))


def test_a_warning_names_the_callers_line():
    with pytest.warns(UserWarning, match="match nothing") as caught:
        KNNClassifier().fit(SIZES, list("aabb")).predict([[2, "wiry"]])
    assert caught[0].filename == __file__


def test_a_long_result_has_a_short_repr():
    assert "...], classes=[0, 1, 2], k=2" in repr(classify(TRAIN, LABELS, TEST))


def test_the_package_is_typed_and_light():
    assert files("tui_knn").joinpath("py.typed").is_file()
    program = "import json, sys, tui_knn; print(json.dumps([*sys.modules]))"
    modules = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not {"sklearn", "rich", "narwhals", "chardet", "numba"} & set(modules)
