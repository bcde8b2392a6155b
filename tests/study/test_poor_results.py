"""Baselines, remarks on poor results, and suspect labels."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from tests import lopsided
from tests.app.driving import opened
from tests.lopsided import METRICS, TRUTH, answers
from tests.making import write


def table(values, labels, name="table.csv"):
    rows = (
        ",".join(map(str, [*row, label]))
        for row, label in zip(values.round(2).tolist(), labels, strict=True)
    )
    return write(name, "\n".join([",".join([*"uvwxyz"[: values.shape[1]], "class"]), *rows]))


def rare_class():
    random, labels = np.random.default_rng(0), np.where(np.arange(200) % 14, "well", "ill")
    return table(random.normal(size=(200, 2)) + (labels == "ill")[:, None], labels)


def mislabelled():
    """Three clear classes, in which the objects on these lines have the wrong one."""
    labels, wrong = np.arange(150) % 3, [10, 41, 99]
    values = np.random.default_rng(0).normal(size=(150, 3)) + 6 * labels[:, None]
    labels[wrong] = (labels[wrong] + 1) % 3
    return table(values, np.array([*"abc"])[labels]), [row + 2 for row in wrong]


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_the_baseline_and_the_balanced_score(run):
    report = run("report --format json", *lopsided.files()).json
    assert (report["label"], report["baseline"]) == ("kind", 17 / 37)
    found = {each["metric"]: each["balanced"] for each in report["results"]}
    assert found == pytest.approx(
        {name: balanced_accuracy_score(TRUTH, answers(name)) for name in METRICS}
    )
    assert (
        f"balanced {found['euclidean']:.1%} · baseline 45.9% (always ant)"
        in run("report", *lopsided.files()).out
    )


def test_equal_priors_find_a_rare_class_and_rank_by_the_balanced_score(run):
    job = f"{rare_class()} --loo --rule majority --metric euclidean --metric chebyshev"
    assert (
        "Class ill is never found: 0 of 15. To favour rare classes, pass --priors equal."
        in " ".join(run(f"report {job} -k 25").out.split())
    )
    results = run(f"report {job} -k 25 --priors equal --format json").json["results"]
    assert results[0]["balanced"] >= results[1]["balanced"] > 0.6
    tuned = run(f"tune {job} --priors equal --format json").json["results"][0]
    assert (
        tuned["best_on_test"] == np.argmax(tuned["balanced"]) + 1 != np.argmax(tuned["scores"]) + 1
    )


@pytest.mark.parametrize(
    ("spread", "options", "remark"),
    [
        (
            [1, 1, 1],
            "--metric hamming",
            "does not beat always answering a. To find a better setting, pass --auto.",
        ),
        ([1, 1, 1], "--metric hamming", "are not covered. To settle ties, pass --ties commonest."),
        (
            [900, 700, 1, 1, 1],
            "",
            "u and v make up 100% of the squared distance. To scale, pass --scale",
        ),
    ],
)
def test_a_poor_result_says_so_and_names_what_helps(spread, options, remark, run):
    values = np.random.default_rng(0).normal(size=(90, len(spread))) * spread
    page = run(f"report {options}", table(values, [*"ab"] * 45)).out
    assert remark in " ".join(page.split())


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--auto", "To favour rare classes, pass --priors equal --auto."),
        ("--auto --cv 3", "To favour rare classes, pass --priors equal."),
        ("--auto --priors equal", "The attributes may say little about the class."),
    ],
)
def test_what_is_already_in_force_is_not_advised(options, remedy, run):
    page = run(f"report {options}", table(np.ones((60, 2)), [*"aab"] * 20)).out
    assert f"does not beat always answering a. {remedy}" in " ".join(page.split())


@pytest.mark.parametrize("sample", ["worked", "iris"])
def test_a_good_or_a_tiny_result_is_left_in_peace(sample, run):
    assert run(f"report --sample {sample} --format json").json["remarks"] == []


async def test_the_app_speaks_up_where_the_user_looks_and_in_its_own_keys():
    async with opened(rare_class(), settings={"rule": "majority", "k": 25}) as user:
        assert "To find a better setting, press A." in user.words
        for pane in "45":
            await user.press(pane)
            assert (
                "never found: 0 of 5. To favour rare classes, choose equal priors in Setup"
                in user.words
            )


def test_suspects_put_changed_labels_first(run):
    file, lines = mislabelled()
    found = run("suspects --format json", file).json["suspects"]
    assert sorted(each["line"] for each in found[:3]) == lines
    assert all(
        each["suggested"] == "abc"[(each["line"] - 2) % 3] != each["class"] for each in found[:3]
    )
    assert [each["share"] for each in found] == sorted(each["share"] for each in found)
    assert found[0]["name"] == f"y{found[0]['line'] - 1}"
    assert "--drop-lines" in run("suspects", file).out


@pytest.mark.parametrize("classes", [2, 12])
def test_nine_in_ten_changed_labels_come_first_though_noise_swamps_the_distance(classes, run):
    random, labels = np.random.default_rng(0), np.arange(600) % classes
    centres = 5 * np.c_[labels % 2, labels // 2 % 2, labels // 4]
    values = np.c_[random.normal(centres), random.normal(0, 100, (600, 3))]
    changed = random.choice(600, 30, replace=False)
    labels[changed] += random.integers(1, classes, 30)
    file = table(values, [f"c{label % classes}" for label in labels])
    found = run("suspects --format json", file).json["suspects"]
    assert np.isin(changed + 2, [each["line"] for each in found[:30]]).mean() >= 0.9


@pytest.mark.parametrize(
    ("options", "share"),
    [
        ("--rule concept -k 2", (1 + 2) / (1 + 2 + 10 + 11)),  # class c has no say
        ("--rule weighted -k 4", (1 / 10) / (1 + 1 / 2 + 1 / 3 + 1 / 10)),
        ("--rule majority -k 5", 2 / 5),
    ],
)
def test_a_suspects_share(options, share, run):
    values = np.c_[[0, 1, 2, 3, 10, 11, 12, 20, 21, 22]]
    job = f"suspects {table(values, 'baaabbbccc')} --metric manhattan --format json {options}"
    (found,) = (each for each in run(job).json["suspects"] if each["line"] == 2)
    assert (found["suggested"], found["share"]) == ("a", pytest.approx(share))


def test_suspects_hold_what_is_given_and_choose_k(run):
    file, lines = mislabelled()
    job = f"suspects {file} --format json --scale minmax"
    chosen, voted, held = (run(job, *more).json for more in ([], ["--rule=majority"], ["-k1"]))
    assert (chosen["scale"], chosen["metric"], chosen["rule"]) == ("minmax", "euclidean", "concept")
    assert (voted["rule"], held["k"]) == ("majority", 1)
    assert run(f"{job} --metric pearson --metric minkowski:3").json["metric"] == "minkowski:3"
    assert chosen["k"] > 2
    assert voted["k"] >= 15
    assert sorted(each["line"] for each in chosen["suspects"]) == lines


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


async def test_a_suspect_is_traced_and_left_out():
    file, lines = mislabelled()
    before = Path(file).read_bytes()
    async with opened(file, file, pane="matrix") as user:
        await user.press("y enter")
        assert any(f"y{line - 1} = " in user.screen for line in lines)
        assert "a suspect, among the other training objects" in user.words
        assert "wrong, it is" in user.words.replace(" │ ", " ")
        assert (await user.press("4 y space down space down space")).count("left out") == 3
        assert user.session.request.evaluation.drop_lines == tuple(range(n, n + 1) for n in lines)
        assert (await user.press("space")).count("left out") == 2
    assert Path(file).read_bytes() == before
