"""The kinds of data that are made to teach with."""

import hashlib
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from tests.classroom.student import IN_DECIDING, METRICS, Student


def test_a_seed_gives_the_files_that_it_always_has(run):
    run("generate a --seed 3")
    run("generate b --kind clusters --train 30000 --test 50 --attributes 7 --classes 3 --seed 1")
    run("generate c --train 20 --high 60 --seed 9")  # its first column is nearly all different
    written = b"".join(path.read_bytes() for path in sorted(Path().glob("?/*.txt")))
    assert hashlib.sha256(written).hexdigest()[:16] == "5da924972b1f83f8"


@pytest.mark.parametrize("sizes", ["", "--classes 3 --train 9 --test 5 --attributes 3 --high 6"])
def test_each_exercise_teaches_and_the_key_is_right(run, sizes):
    outcome = run(f"generate sets --kind exercise --sets 12 --seed 7 {sizes}")
    assert "with seed 7" in outcome.err
    summary, *matrices = Path("sets/key.txt").read_text("utf-8").split("The matrices of set ")
    key = summary.strip().splitlines()[3:]
    folders = sorted(Path("sets").glob("[0-9]*"))
    assert len({(each / "train.txt").read_text() for each in folders}) == 12
    assert min(Counter(row.split()[-1] for row in key).values()) == 2  # the winners
    assert len({row.split()[-1] for row in key}) == len(METRICS)
    for folder, row, tables in zip(folders, key, matrices, strict=True):
        rows = [" ".join(each.lower().replace("–", "0.000").split()) for each in tables.split("\n")]
        for metric in METRICS:
            for counts in Student(folder, metric).matrix().splitlines()[1:]:
                assert any(each.startswith(f"{metric} {counts}") for each in rows)
        student = Student(folder)
        pairs = [(student.decide(x), x[-1]) for x in student.test]
        assert {None if given is None else given == true for given, true in pairs} == {
            None,
            True,
            False,
        }
        assert row.startswith(f"{folder.name}   {' '.join(student.decisions().split())} (")
        for metric, given in zip(METRICS, re.findall(r"  ([-\d ]+) \(", row), strict=True):
            by_program, by_hand = Student(folder, metric), Student(folder, metric)
            by_hand.distance = lambda x, y, of=by_program: round(1000 * of.distance(x, y))
            assert by_program.decisions().split() == by_hand.decisions().split() == given.split()
        report = run("report --format json", folder).json
        first, second, *_ = report["results"]
        assert (report["notes"], len(report["results"])) == ([], len(METRICS))
        assert first["correct"] > second["correct"]
        assert row.lower().endswith(first["metric"])
        assert "seed" not in (folder / "questions.txt").read_text("utf-8")


def test_more_sets_leave_the_earlier_ones_as_they_were(run):
    run("generate few --kind exercise --sets 2")
    run("generate more --kind exercise --sets 7")
    assert Path("few/02/test.txt").read_text() == Path("more/02/test.txt").read_text()


@pytest.mark.parametrize(("sizes", "count"), [("", 12), ("--train 10 --test 10 --seed 1", 10)])
def test_revealing_data_of_two_classes_has_equal_sizes_and_names_its_limits(run, sizes, count):
    said = run(f"generate lab --kind revealing --classes 2 {sizes}").err
    assert "cannot show losers-tie, stale-minimum or two-classes." in said
    for rows in Student("lab").train, Student("lab").test:
        assert Counter(row[-1] for row in rows) == {1: count // 2, 5: count // 2}
    for slip in IN_DECIDING:
        is_shown = Student("lab", slip=slip).matrix() != Student("lab").matrix()
        assert is_shown == (slip not in ("losers-tie", "stale-minimum", "two-classes"))


def test_no_set_is_written_if_one_would_replace_a_file(run):
    Path("sets/03").mkdir(parents=True)
    Path("sets/03/test.txt").write_text("mine")
    assert run("generate sets --kind exercise --sets 5").status == 2
    assert [path.name for path in Path("sets").rglob("*.txt")] == ["test.txt"]


def score(run, options):
    assert run(f"generate made --force {options}").status == 0
    found = run("report made --metric euclidean --rule majority --format json").json["results"][0]
    return found["correct"] / found["objects"]


@pytest.mark.parametrize("kind", ["moons", "rings", "rings --classes 3"])
def test_shapes_are_easy_until_they_are_spoilt(run, kind):
    assert score(run, f"--kind {kind} --overlap 0") > 0.98
    usual = score(run, f"--kind {kind}")
    assert usual > 0.8
    for spoilt in "--overlap 1.5", "--noise-attributes 10", "--label-noise 0.25":
        assert score(run, f"--kind {kind} {spoilt}") < usual - 0.1


def test_noise_leaves_the_rest_as_it_was(run):
    run("generate a --kind clusters --train 100")
    run("generate b --kind clusters --train 100 --noise-attributes 3 --label-noise 0.1")
    clean, noisy = np.loadtxt("a/train.txt"), np.loadtxt("b/train.txt")
    assert np.array_equal(clean[:, :4], noisy[:, :4])
    assert (noisy.shape[1], (clean[:, -1] != noisy[:, -1]).sum()) == (8, 10)


@pytest.mark.parametrize("options", ["", "--classes 3 --overlap 1", "--label-noise 0.2"])
def test_the_bayes_error_is_what_the_best_classifier_has(run, options):
    said = run(f"generate made --kind clusters --train 40000 --test 40000 --attributes 2 {options}")
    train, test = (np.loadtxt(f"made/{part}.txt", int) for part in ("train", "test"))
    best = CategoricalNB().fit(train[:, :-1] @ [[10], [1]], train[:, -1])
    error = 1 - best.score(test[:, :-1] @ [[10], [1]], test[:, -1])
    stated = float(re.search(r"Bayes error is ([\d.]+)%", said.err)[1]) / 100
    assert stated == pytest.approx(error, abs=0.008)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--kind moons --classes 3", "no setting for classes"),
        ("--sets 3", "no setting for sets"),
        ("--kind exercise --train 500", "in an exercise"),
        ("--kind exercise --sets 100000", "sets is 100000"),
        ("--kind rings --label-noise nan", "label noise is nan"),
        ("--kind clusters --overlap -1", "overlap is -1"),
    ],
)
def test_what_cannot_be_made_is_refused(run, options, words):
    outcome = run(f"generate made {options}")
    assert (outcome.status, words in outcome.err, Path("made").exists()) == (2, True, False)


def test_an_option_of_another_kind_names_that_kind(run):
    assert "a kind that has: exercise." in run("generate a --sets 30").err


def test_the_training_score_shows_overfitting(run):
    run("generate made --kind moons --high 10000 --label-noise 0.2")
    command = "tune made --metric euclidean --rule majority --ties first --training"
    (found,) = run(f"{command} --format json").json["results"]
    assert found["training_scores"][0] == 1
    assert found["scores"][0] < 0.8
    assert found["training_scores"][-1] < 0.9
    assert re.search(r"training\n +1 +[\d.]+ +100.00", run(command).out)


@pytest.mark.parametrize("kind", ["random", "clusters", "moons", "rings"])
def test_a_seed_gives_what_an_earlier_release_wrote(run, kind):
    sizes = "--train 12 --test 6" if kind in ("moons", "rings") else ""
    run(f"generate made --kind {kind} --seed 3 {sizes}")
    for name in "train.txt", "test.txt":
        earlier = Path(__file__).parent / "handed_out" / kind / name
        assert Path("made", name).read_text() == earlier.read_text()
