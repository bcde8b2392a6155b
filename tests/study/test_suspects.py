"""Training objects whose class looks wrong."""

from pathlib import Path

import numpy as np
import pytest

from tests.making import mislabelled, table, write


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


def test_suspects_hold_what_is_given_and_choose_k(run):
    file, lines = mislabelled()
    job = f"suspects {file} --format json --scale minmax"
    chosen, voted, held = (run(job, *more).json for more in ([], ["--rule=majority"], ["-k1"]))
    assert (chosen["scale"], chosen["metric"], chosen["rule"]) == ("minmax", "euclidean", "concept")
    assert (voted["rule"], held["k"]) == ("majority", 1)
    assert run(f"{job} --metric pearson --metric minkowski:3").json["metric"] == "minkowski:3"
    assert chosen["k"] >= 2
    assert voted["k"] >= 15
    assert sorted(each["line"] for each in chosen["suspects"]) == lines


@pytest.mark.parametrize(
    ("options", "share"),
    [
        ("--rule weighted -k 4", (1 / 10) / (1 + 1 / 2 + 1 / 3 + 1 / 10)),
        ("--rule majority -k 5", 2 / 5),
        ("--rule concept -k 2", None),
    ],
)
def test_a_suspects_share_is_the_one_in_its_trace(options, share, run):
    values = np.c_[[0, 1, 2, 3, 10, 11, 12, 20, 21, 22]]
    job = f"suspects {table(values, 'baaabbbccc')} --metric manhattan --format json {options}"
    (found,) = (each for each in run(job).json["suspects"] if each["line"] == 2)
    (traced,) = run(job, "--object", found["name"]).json["results"][0]["objects"]
    assert found["suggested"] == traced["decision"] == "a"
    assert found["share"] == pytest.approx(traced["shares"]["b"])
    assert share is None or found["share"] == pytest.approx(share)


@pytest.mark.parametrize("options", ["", "--rule weighted", "-k 1 --metric euclidean"])
@pytest.mark.parametrize("copies", [2, 6])
def test_a_twin_does_not_shield_a_wrong_label(copies, options, run):
    file, lines = mislabelled()
    header, *rows = Path(file).read_text().splitlines()
    write(file, "\n".join([header, *rows * copies]))
    found = [
        each["line"] for each in run(f"suspects {file} {options} --format json").json["suspects"]
    ]
    assert {line + 150 * copy for line in lines for copy in range(copies)} <= set(
        found[: 6 * copies]
    )


def test_twins_that_chance_explains_are_evidence(run):
    rows = ["no,no,a"] * 20 + ["no,yes,b"] * 20 + ["yes,no,b"] * 20 + ["yes,yes,a"] * 20
    file = write("a.csv", "\n".join(["u,v,class", *rows, "no,no,b"]))
    assert [each["line"] for each in run("suspects --format json", file).json["suspects"]] == [82]


def test_a_group_does_not_vouch_for_its_members(run):
    random = np.random.default_rng(0)
    rows = (
        f"g{group},{10 * (group % 2) + group / 8 + random.normal(0, 0.001):.4f},"
        f"{'ab'[(group + (group == 4)) % 2]}"
        for group in range(16)
        for _ in range(5)
    )
    job = "suspects --format json", write("a.csv", "\n".join(["who,x,class", *rows]))
    assert not run(*job, "--ignore", "who").json["suspects"]
    found = run(*job, "--group", "who").json["suspects"]
    assert sorted(each["line"] for each in found[:5]) == [22, 23, 24, 25, 26]
