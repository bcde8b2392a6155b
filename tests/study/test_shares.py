"""Shares as probabilities, and the figures for a rare class."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.making import LABELS, TEST, TRAIN, TRUTH, hidden_signal_file, table, write
from tui_knn import KNNClassifier
from tui_knn.knn.scores import fit


def rare_and_known(count, seed, name):
    """One object in twelve is ill. Returns the file, and each object's true chance of that."""
    random = np.random.default_rng(seed)
    ill = random.random(count) < 1 / 12
    values = random.normal(size=(count, 2)) + 1.2 * ill[:, None]
    odds = np.exp(1.2 * values.sum(axis=1) - 1.2**2) / 11
    return table(values, np.where(ill, "ill", "well"), name), odds / (1 + odds), ill


@pytest.fixture
def files():
    return rare_and_known(1500, 0, "train.csv")[0], rare_and_known(1500, 1, "new.csv")[0]


def test_shares_are_probabilities(files, run):
    _, chances, ill = rare_and_known(1500, 1, "new.csv")
    shares = np.array(run("predict -k 20 --format json", *files).json["shares"]["ill"])
    assert shares.sum() == pytest.approx(chances.sum(), rel=0.25)
    assert np.mean((shares - ill) ** 2) < 1.1 * np.mean((chances - ill) ** 2)


def test_predict_the_estimator_and_the_trace_give_one_share(run):
    files = table(TRAIN, LABELS, "a.csv"), table(TEST, TRUTH, "b.csv")
    job = "-k 3 --metric manhattan --format json", *files
    model = KNNClassifier(3, metric="manhattan").fit(TRAIN.round(2), LABELS)
    shares = model.predict_proba(TEST.round(2))
    written = np.transpose([*run("predict", *job[0].split(), *files).json["shares"].values()])
    assert written == pytest.approx(shares, abs=1e-4)
    (traced,) = run("trace --object 3", *job[0].split(), *files).json["results"][0]["objects"]
    assert [traced["shares"][name] for name in "012"] == pytest.approx(shares[2])
    page = " ".join(run("trace --object 3 -k 3 --metric manhattan", *files).out.split())
    assert f"{shares[2].max():.3f}" in page.partition("posterior goes by 1/Vi")[2]


def test_shares_change_no_decision_and_keep_a_tie():
    train, test = TRAIN.round(), TEST.round()
    model = KNNClassifier(2, ties="abstain", metric="chebyshev").fit(train, LABELS)
    given, shares = model.predict(test), model.predict_proba(test)
    leaders = shares == shares.max(axis=1, keepdims=True)
    assert None in given
    assert [row.argmax() if row.sum() == 1 else None for row in leaders] == given.tolist()


@pytest.mark.parametrize("exponent", [1, 4, 16])
def test_the_exponent_behind_the_classes_is_found(exponent):
    random = np.random.default_rng(0)
    sums = random.lognormal(0, 1 / exponent, (5000, 3))
    parts = (sums + np.median(sums.min(axis=1)) / 10) ** -exponent
    shares = parts / parts.sum(axis=1, keepdims=True)
    labels = (random.random((5000, 1)) > shares.cumsum(axis=1)).sum(axis=1)
    assert fit(sums, labels)[0].exponent == exponent


def test_a_few_objects_prove_no_certainty():
    model = KNNClassifier(1).fit([[0], [1], [10], [11]], [0, 0, 1, 1])
    assert 0.7 < model.predict_proba([[2]])[0, 0] < 0.95


@pytest.mark.parametrize("options", ["-k 9", "--rule majority", "--rule weighted", "--auto"])
def test_the_auc_is_that_of_the_shares(options, files, run):
    job = *f"{options} --metric euclidean --format json".split(), *files
    shares = run("predict", *job).json["shares"]["ill"]
    expected = roc_auc_score(rare_and_known(1500, 1, "new.csv")[2], shares)
    assert run("report", *job).json["results"][0]["auc"] == pytest.approx(expected, abs=2e-3)


def test_only_two_classes_have_an_auc_and_only_a_rare_one_cut_offs(run):
    three = run("report --sample iris --format json").json
    assert "auc" not in three["results"][0]
    even = run("report --format json --cv 3 --auto", hidden_signal_file()).json
    assert even["results"][0]["auc"] > 0.95
    assert three["cut_offs"] == even["cut_offs"] == []


def test_a_cut_off_does_in_predict_what_report_shows(files, run):
    ill = rare_and_known(1500, 1, "new.csv")[2]
    job = "-k", 20, "--metric", "euclidean", *files
    cut_offs = run("report --format json", *job).json["cut_offs"]
    assert [each["share"] for each in cut_offs] == [0.5, 0.3, 0.2, 0.1]
    each = cut_offs[2]
    predicted = run("predict --format json --threshold ILL=20%", *job).json
    flagged = np.array(predicted["predictions"]) == "ill"
    assert (flagged == (np.array(predicted["shares"]["ill"]) >= 0.2)).all()
    assert [sum(flagged & ill), sum(flagged & ~ill)] == [each["found"], each["wrongly_flagged"]]
    assert predicted["expected"]["score"] == pytest.approx(np.mean(flagged == ill), abs=0.02)
    assert f"0.2 {each['found']} of {ill.sum()}" in " ".join(run("report", *job).out.split())


def test_below_a_high_threshold_the_next_class_is_given(run):
    job = table(np.c_[[0, 1, 2, 3, 9]], "aabcc"), write("new.csv", "u\n0"), "-k", 3
    given = run("predict --rule majority --format json --threshold a=0.7", *job).json
    assert given["predictions"] == ["b"]


@pytest.mark.parametrize(
    ("text", "words"), [("0.2", "no threshold"), ("a=2", "no threshold"), ("z=0.2", '"a" or "b"')]
)
def test_a_bad_threshold_is_refused(text, words, run):
    file = table(np.c_[[0, 1, 8, 9]], "aabb")
    outcome = run("predict --threshold", text, file, file)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
