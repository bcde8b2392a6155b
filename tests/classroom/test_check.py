"""`check`, against programs that were written apart from it."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from tests.classroom.student import IN_COUNTING, IN_DECIDING, IN_MEASURING, METRICS, Student
from tests.making import hostile_file, sample, write
from tests.shared import SHARED, entries, needs_shared
from tui_knn.classroom.lines import metrics_in
from tui_knn.classroom.slips import RIGHT, Task
from tui_knn.knn import metrics
from tui_knn.knn.method import Method
from tui_knn.options import options_of
from tui_knn.study.request import Evaluation

HANDED_OUT = Path(__file__).parent / "handed_out"  # by version 0.2.0
WORKED = "check --sample worked --answers"
DISTANCES = [
    "1.732 8.062 1.414 10.677 1.732 1.414",
    "1 9.11 1.414 12.884 3.873 1.414",
    "14.036 10.817 13.491 7.071 11.358 13.491",
    "13.115 13.491 12.923 12.288 11.402 12.923",
]


def results(outcome):
    return json.loads(outcome.out)["results"]


@pytest.mark.parametrize("seed", [1, 4])
def test_on_revealing_data_every_slip_is_named_alone(run, seed):
    assert run(f"generate lab --kind revealing --seed {seed}").status == 0
    Path("class").mkdir()
    wanted = {}
    for metric in METRICS:
        measuring = [slip for slip, metrics in IN_MEASURING.items() if metric in metrics]
        for form, slips in (
            ("distances", measuring),
            ("decisions", measuring + IN_DECIDING),
            ("matrix", measuring + IN_DECIDING + IN_COUNTING),
        ):
            for slip in None, *slips:
                text = getattr(Student("lab", metric, slip), form)()
                wanted[write(f"class/{len(wanted):03}", f"{metric}\n{text}")] = metric, form, slip
    outcome = run("check lab --answers class --format json")
    assert outcome.status == 1
    assert len(results(outcome)) == len(wanted)
    for found in results(outcome):
        metric, form, slip = wanted[Path(found["answers"]).as_posix()]
        named = found["metric"], found["agrees"], found["slips"], found["unshown"]
        assert named == (metric, not slip, [slip] if slip else [], []), form


def test_the_first_difference_comes_with_its_working_and_its_slip(run):
    run("generate lab --kind revealing")
    right, wrong = (Student("lab", slip=slip).decisions() for slip in (None, "no-root"))
    pairs = enumerate(zip(right.split(), wrong.split(), strict=True), 1)
    differing = [at for at, (ours, theirs) in pairs if ours != theirs]
    outcome = run("check lab --answers", write("mine.txt", wrong))
    words = " ".join(outcome.out.split())
    assert "These are the answers of Euclidean without the square root" in words
    assert f"d(x{differing[0]}, y12) = √(" in words
    assert results(run("check lab --answers mine.txt --format json"))[0]["differing"] == differing


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("-\n2\n4\n4", 0, "Compared: 4 decisions (lines 1–4); no distances; no matrix"),
        ("-\n2\n4\n4", 0, "could not have shown no-root, "),
        ("4\n4\n2\n-", 1, "differs in 4 of 4 decisions"),
        ("-\n2\n4\n4\nAccuracy: Infinity", 1, "the answers have inf"),
        ("-\n2\n4\n4\nAccuracy: 0.25", 1, "No known slip"),
        ("-\n2\n4\n4\nMatrix\n2 0\n2 0", 1, "No known slip"),
        ("-\n2\n4\n4\nPoprawnie: 1", 1, 'For "correct" in total the answers have 1'),
        ("-\n2\n4\n4\nTraceback:\nZeroDivisionError", 0, 'crashed: "ZeroDivisionError"'),
        ("1 2 1 1 -> 4\n2 4 2 1 -> -\n4 4 10 10 -> 4\n9 7 10 7 -> 4", 1, "decisions, at x2."),
        ("Accuracy: 10%", 1, "No known slip gives these answers."),
        ("2\n2\n4\n4", 1, "a tie given to the first class (tie-broken)"),
        ("1 1\n1 1", 1, "(tie-broken), or "),
        (
            "1 1 2 0.5 1\n0 1 2 1 0.4",
            1,
            '"coverage" in class 4 the answers have 0.4, and the method has 0.5',
        ),
        ("1 1\n0 1\nTotal accuracy: 50%", 1, '"accuracy" in total'),
        ("1 1\n0 1\nTPR 1.0 1.0", 1, '"TPR" in class 4'),
        ("\n".join(DISTANCES).replace("3.873", "3.872"), 1, "d(x2, y5) the answers have 3.872"),
        ("\n".join(DISTANCES).replace("3.873", "3.9"), 0, "agrees. Compared: 24 distances"),
        ("\n".join(DISTANCES) + "\n\n1 1\n1 1", 1, "differs in 1 of 4 matrix numbers"),
        ("4\n2\n4\n4\nMatrix\n1 1\n0 1", 1, "differs in 1 of 4 decisions"),
        ("x1 - 4\nx2 - 2\nx3 - 4\nx4 - 4", 1, "differs in 1 of 4 decisions"),
    ],
)
def test_verdicts(run, text, status, words):
    outcome = run(WORKED, write("a.txt", text), "--metric", "euclidean")
    assert outcome.status == status
    assert words in " ".join(outcome.out.split())


def test_another_metrics_answers_are_known_as_such(run):
    run("generate lab --kind revealing")
    outcome = run("check lab --answers", write("a", Student("lab", "chebyshev").distances()))
    assert outcome.status == 2
    assert "wrong for Euclidean, or right for Chebyshev" in " ".join(outcome.out.split())
    assert "replaced by Chebyshev" in " ".join(
        run("check lab --answers a --metric euclidean").out.split()
    )
    assert run("check lab --answers a --metric chebyshev").status == 0


PASTED = [
    "?\r\n2\r\n\r\n4\r\n4\r\n",
    "My results for k = 2\n\n-\n2.0\n4.0\n4.0",
    "k = 2\nx1: not covered\nx2: 2\nx3: 4\nx4: 4",
    "x4 -> 4\nx3 -> 4\nx2 -> 2\nx1 -> -",
    "Object 1: -\nObject 2: 2\nObject 3: 4\nObject 4: 4\nCorrect: 2",
    "1. -\n2. 2\n3. 4\n4. 4",
    "x1 4 - wrong\nx2 2 2 right\nx3 4 4 right\nx4 2 4 wrong",
    "decision;true class\n;4\n2;2\n4;4\n4;2",
    "[None, '2', '4', '4']",
    "Euclidean: - 2 4 4\nManhattan: - 2 4 4",
    "EUCLIDEAN\tManhattan\n-\t-\n2\t2\n4\t4\n4\t4",
    "Euclidean Manhattan\nx1 - -\nx2 2 2\nx3 4 4\nx4 4 4",
    "| object | Euclidean |\n|---|---|\n| x1 | – |\n| x2 | 2 |\n| x3 | 4 |\n| x4 | 4 |",
    "[[1 1]\n [0 1]]",
    "1,1\n0,1",
    "2 4\n1 1\n0 1",
    "4 2\n4 1 0\n2 1 1",
    "2 1 1\n4 0 1",
    "class 2 4 Total\n2 1 1 2\n4 0 1 1\nTotal 1 2 3",
    "[2] [4]\n[2] 1 1\n[4] 0 1",
    "(2) (4)\n(2) 1 1\n(4) 0 1",
    "predicted\\actual 2 4\n2 1 0\n4 1 1",
    "1 2 1 1 -> 2\n2 4 2 1 -> -\n4 4 10 10 -> 4\n9 7 10 7 -> 4",
    "[4, 4, 10, 10] is 2, gets 4\n[9, 7, 10, 7] is 4, gets 4\n"
    "[1, 2, 1, 1] is 2, gets 2\n[2, 4, 2, 1] is 4, gets none",
    "1 1 2 0,5 1\n0 1 2 1 0,5",
    "Matrix\n;2;4;No. of obj.;Accuracy;Coverage\n2;1;1;2;0,50;1,00\n4;0;1;2;100%;50%\nTPR;1;0,5",
    "\n".join(DISTANCES),
    "\n".join(DISTANCES).replace(".", ","),
    "\n".join(DISTANCES).replace(" ", ","),
    "\n".join(DISTANCES).replace(".", ",").replace(" ", ", "),
    "\n".join(DISTANCES).replace("1.732", "sqrt(3)").replace("1.414", "√2"),
    "y1 y2 y3 y4 y5 y6\n" + "\n".join(f"x{at} {row}" for at, row in enumerate(DISTANCES, 1)),
    "y6 y5 y4 y3 y2 y1\n"
    + "\n".join(f"x{at + 1} {' '.join(DISTANCES[at].split()[::-1])} done" for at in (3, 1, 0, 2)),
    "x1 x2 x3 x4\n- 2 4 4",
    "0 1 2 3 4 5\n" + "\n".join(f"{at} {row}" for at, row in enumerate(DISTANCES)),
    "\n".join(map(" ".join, zip(*map(str.split, DISTANCES), strict=True))),
    "x1 is not covered.\nx2 gets class 2.\nx3 gets class 4.\nx4 gets class 4.",
    "- unknown\n- 2\n- 4\n- 4",
    "x1: -, 4\nx2: 2, 2\nx3: 4, 4\nx4: 4, 2",
    "2 4 2 1 -\n1 2 1 1 2\n9 7 10 7 4\n4 4 10 10 4",
    "predicted: [None, 2, 4, 4]\ntrue: [4, 2, 4, 2]",
    "rows: predicted, columns: true\n2 4\n2 1 0\n4 1 1",
    json.dumps({"euclidean": [None, 2, 4, 4], "manhattan": [None, 2, 4, 4]}, indent=1),
    "[None, np.int64(2), np.int64(4), np.int64(4)]",
    "[1] NA 2 4 4",
    "[[1, 1], [0, 1]]",
    "array([[1, 1],\n       [0, 1]], dtype=int32)",
    "     [,1] [,2]\n[1,] 1 1\n[2,] 0 1",
    "pred_4 pred_2\ntrue_4 1 0\ntrue_2 1 1",
    "1 1 2 50 % 100 %\n0 1 2 100 % 50 %",
    "1 1\n0 1\nTotal accuracy 0.66",
    "1 1\n0 1\nAccuracy is recall among covered objects; True Positive Rate is precision.",
    "Accuracy on class 2 objects: 0.5\nAccuracy on class 4 objects: 1",
    np.array2string(np.loadtxt(DISTANCES), max_line_width=30),
    "\n".join(
        f"d(x{x + 1}, y{y + 1}) = {d}" for (x, y), d in np.ndenumerate(np.loadtxt(DISTANCES))
    ),
]


@pytest.mark.parametrize("text", PASTED)
def test_answers_as_they_are_pasted(run, text):
    outcome = run(WORKED, write("a.txt", text))
    assert outcome.status == 0, outcome.out + outcome.err


@pytest.mark.parametrize(
    "written",
    [
        lambda d: f"{int(d * 100) / 100:.2f}",
        "{:.0f}".format,
        lambda d: repr(float(np.float32(d))),
        lambda d: f"√{d * d:.0f}",
    ],
    ids=["cut short", "whole", "single precision", "roots"],
)
def test_distances_agree_to_their_digits(run, written):
    run("generate lab")
    student = Student("lab")
    table = [[student.distance(x, y) for y in student.train] for x in student.test]
    for error, differing in (0, []), (1 if written(2) == "2" else 0.1, [3]):
        table[2][5] += error
        write("a", "\n".join(" ".join(map(written, row)) for row in table))
        assert results(run("check lab --answers a --format json"))[0]["differing"] == differing


@pytest.mark.parametrize(
    ("layout", "form"),
    [("[[{0}, {1}], [{2}, {3}]]", "matrix"), (",y\n0,{4}\n1,{5}\n2,{6}\n3,{7}", "decisions"),
     ("true: [0, 0, 1, 1]\npred: [{4}, {5}, {6}, {7}]", "decisions")],
)  # fmt: skip
def test_four_counts_are_told_from_four_decisions(run, layout, form):
    write("train.txt", "1 0\n2 0\n8 1\n9 1")
    write("test.txt", "1 0\n9 0\n1 1\n9 1")
    write("a", layout.format(1, 1, 1, 1, 0, 1, 0, 1))
    (found,) = results(run("check . --answers a --format json"))
    assert (found["form"], found["agrees"]) == (form, True)


def test_all_that_a_program_prints_is_checked(run):
    run("generate lab --kind revealing")
    students = [Student("lab", metric, "transposed") for metric in METRICS]
    write(
        "a",
        "\n\n".join(
            f"{s.metric}\n{s.distances()}\n{s.decisions()}\n{s.matrix()}" for s in students
        ),
    )
    found = results(run("check lab --answers a --format json"))
    wanted = {"distances": [], "decisions": [], "matrix": ["transposed"]}
    assert len(found) == 15
    assert all(each["slips"] == wanted[each["form"]] for each in found)
    assert all(each["agrees"] != bool(each["slips"]) for each in found)


def test_a_stale_minimum_that_notes_ties_as_it_goes(run):
    write("train.txt", "1 A\n1 B\n3 C\n7 D")
    write("test.txt", "1 A\n3 C\n4.5 C\n4 C")
    outcome = run("check . -k 1 --format json --answers", write("a", "-\nC\nD\n-"))
    assert "stale-minimum" in results(outcome)[0]["slips"]


@pytest.mark.parametrize(
    "options", ["", "--format markdown", "--format csv", "--format csv --table matrix"]
)
@pytest.mark.parametrize("data", ["--sample worked", "--sample iris -k 3", "--sample penguins"])
def test_its_own_reports_agree(run, data, options):
    write("ours", run(f"report {data} {options}").out)
    found = run(f"check {data} --answers ours --format json").json["results"]
    assert [each["metric"] for each in found] == list(METRICS)


def test_hostile_class_names_are_not_held_against_their_answers(run):
    run("report --output ours.csv", hostile_file("hostile.csv"))
    outcome = run("check hostile.csv --answers ours.csv")
    assert (outcome.status != 1, "\x1b" in outcome.out) == (True, False)


def test_a_workbook_and_names_with_spaces(run):
    write("train.csv", "a,kind\n1,Red Oak\n2,Red Oak\n8,Elm\n9,Elm")
    write("test.csv", "a,kind\n1,Red Oak\n9,Elm\n5,Elm")
    book = openpyxl.Workbook()
    for row in ["Results"], [], [None, "red oak"], [None, "ELM"], [None, "?"]:
        book.active.append(row)
    book.save("a.xlsx")
    write("b.txt", "x1 Red Oak\nx2 Elm\nx3 -")
    assert "agrees: 2 " in run("check . --answers a.xlsx --answers b.txt").out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "No distances, decisions, matrix or figures"),
        ("hello", "No distances"),
        ("Objects: 4", "No distances"),
        ("2\n4\n4", "lines 1–3 look like answers"),
        ("-\n2\n4\n4\n4", "lines 2–5"),
        ("-\n2\n3\n4", "lines 1–4"),
        ("-\n2\nB\n4", "lines 1–4"),
        ("2 2\n2 2\n4 4\n4 4\n", "the first or a later one"),
        ("4\n2\n4\n2", "the true classes, or decisions that are all correct"),
        ("Euclidean\n-\n2\n4\n4\nManhattan\n-\n2\n4", "lines 6–9"),
        ("\n".join(DISTANCES[:3]), "lines 1–3"),
        ("\n".join(DISTANCES).replace(" 9.11", ""), "lines 1–4"),
        ("euclidean,pearson\n-,4\n2,2\n4,4", "lines 2–4"),
        ("-\n2\n4\n4\n\nGenauigkeit: 0.9", "line 6"),
        ("-\n2\n4\n4\nBest metric: Euclidean", "name another as the best"),
        ("k = 1\n2\n2\n2\n2", "meant for k = 1"),
        ("2\n2\n2\n2\n\n-\n2\n4\n4", "a wrong run beside a right one"),
        ("-\n2\n4\n4\nAccuracy: nieskończoność\nCoverage: 0.75", "line 5"),
        ("-\n2\n4\n4\nAll were classified correctly.", "line 5"),
        ("id,predicted,true\n1,4,-\n2,2,2\n3,4,4\n4,2,4", "other true classes"),
        ("predicted class\n4 -\n2 2\n4 4\n2 4", "titles swapped"),
        ("0.5 0.9 -> 2\n0.2 0.1 -> -\n0.7 0.3 -> 4\n0.1 0.6 -> 4", "lines 1–4"),
        ("class 2 4 Total\n2 1 1 2\n4 0 1 1\nTotal 1 5 3", "could not be matched"),
        ("Accuracy is perfect\n\n-\n2\n4\n4", "line 1"),
        ("-\n2\n4\n4\nCoverage: 0.75, Accuracy: perfect", "line 5"),
        ("-\n2\n4\n4\nAccuracy:\nCoverage: 0.75", "line 5"),
        ("predicted true\n\n4 -\n2 2\n4 4\n2 4", "titles swapped"),
        ("id,mine,true\n1,4,-\n2,2,2\n3,4,4\n4,2,4", "titles swapped"),
        ("\n".join(f"{n}. .{n} .5 .7 .1 > {c}" for n, c in enumerate("44-2", 1)), "lines 1–4"),
        ("Training accuracy: 0.9", "line 1"),
        ("Accuracy of the first class: 0.5", "line 1"),
        ("accuracy   0.67   4", "line 1"),
        ("Time: 3 ms, share: 0.9\n\n-\n2\n4\n4", "line 1"),
        ("Coverage: 0.75\nto A\nto A\nto B\nto B", "lines 2–5"),
        ("Coverage: 0.75\n2 4 2 1 > 4\n1 2 1 1 > 2\n9 7 10 7 > 4\n4 4 10 10 > 2", "true classes"),
        ("4\n2\n4\n2\n\n-\n2\n4\n4", "lines 1–4 may be the true classes"),
        ("Coverage: 0.75\nOne 2 was taken for a 4", "line 2"),
        ("x1 nearest: 2\nx2 nearest: 2\nx3 nearest: 4\nx4 nearest: 4", "lines 1–4"),
        ("x1 - wrong\nx2 2 wrong\nx3 4 right\nx4 4 wrong", "lines 1–4"),
        ("-" * 90_000 + "x", "No distances"),
        ("4 -\n2 2\n4 4\n2 B", "lines 1–4"),
        ("1 0 0\n0 1 0\n0 0 1", "lines 1–3"),
        ("1\n" * 20_000, "limit"),
        ("1" * 600_000, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_where_it_cannot_tell_it_says_why_and_names_the_template(run, text, words):
    outcome = run(WORKED, write("a.txt", text))
    assert outcome.status == 2
    assert words in " ".join(outcome.out.split())
    assert "--template" in outcome.out


@needs_shared
@pytest.mark.parametrize("case", entries("wrong/answers/expected.toml", "case"), ids=str)
def test_the_shared_cases(run, case):
    folder = SHARED / "wrong/answers"
    outcome = run("check", folder / case["data"], "--answers", folder / case["file"])
    assert outcome.status in case["exit"]
    assert case.get("says", "") in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("cat\ncat\ndog", 0),
        ("gets cat, is cat\ngets cat, is cat\ngets dog, is dog", 0),
        ("true: cat\ntrue: cat\ntrue: dog", 2),
        ("goes to HOUND\ncat\ngoes to HOUND\ncat\ngoes to HOUND\ndog", 2),
        ("x1 HOUND cat\nx2 HOUND cat\nx3 PUSS dog", 2),
        ("x1 cat dog\nx2 cat dog\nx3 dog cat", 1),
        ("x1 dog cat\nx2 dog cat\nx3 cat dog", 1),
    ],
)
def test_the_true_class_is_never_the_decision(run, text, status):
    write("train.txt", "1 1 cat\n1 2 cat\n8 8 dog\n9 8 dog")
    write("test.txt", "1 3 cat\n2 1 cat\n9 9 dog")
    assert run("check . --metric euclidean --answers", write("a", text)).status == status


def test_decisions_that_count_up_are_no_numbering(run):
    write("train.txt", "1 0\n5 1\n9 2")
    write("test.txt", "3 0\n5 1\n9 2")
    text = "".join(f"predicted {at}, actual {at}\n" for at in range(3))
    assert run("check . --metric euclidean --answers", write("a", f"{text}Accuracy: 1")).status == 1


def test_a_metric_given_alone_is_final_and_a_menu_titles_nothing(run):
    run("generate lab --kind revealing --seed 1")
    manhattan, euclidean = (Student("lab", name).decisions() for name in ("manhattan", "euclidean"))
    for text, metric, status in (
        (f"Euclidean\n{manhattan}", "--metric manhattan", 0),
        (f"Manhattan\n{manhattan}", "--metric euclidean", 1),
        (f"Manhattan\n{manhattan}\nEuclidean\n{euclidean}", "--metric euclidean", 2),
        (f"{manhattan}\nThat was Manhattan", "", 0),
        (f"1. Euclidean\n2. Manhattan\n\n{euclidean}", "", 0),
        (f"1-Euclidean 2-Manhattan\n\n{euclidean}", "", 0),
        (f"Euclidean\nChebyshev\nManhattan\nYou chose Chebyshev\n{manhattan}", "", 1),
    ):
        assert run(f"check lab {metric} --answers", write("a", text)).status == status, text


def test_every_metric_is_known_by_its_name_and_its_title():
    for metric in metrics.METRICS.values():
        assert metrics_in(metric.name) == metrics_in(metric.title) == (metric.name,)


def test_two_slips_at_once_and_swapped_names(run):
    run("generate lab --kind revealing --seed 1")
    both = Student("lab", "euclidean", "no-root", "transposed")
    write("a", f"Euclidean\n{both.distances()}\n\n{both.matrix()}")
    found = results(run("check lab --answers a --format json"))
    assert [each["slips"] for each in found] == [["no-root"], ["no-root", "transposed"]]
    a, b = (Student("lab", name).matrix() for name in ("chebyshev", "manhattan"))
    words = run("check lab --answers", write("b", f"Manhattan\n{a}\nChebyshev\n{b}")).out.split()
    assert "Chebyshev and Manhattan under each other's names" in " ".join(words)


def test_the_template_is_always_read(run):
    write("train.csv", 'a,kind\n1,Pearson = 1\n2,Pearson = 1\n8,"x1, no"\n9,"x1, no"')
    write("test.csv", 'a,kind\n1,Pearson = 1\n5,"x1, no"')
    assert run("check . --template --output sheet.txt").status == 0
    sheet = Path("sheet.txt").read_text("utf-8")
    assert run("check . --template").out == sheet
    assert run("check . --answers sheet.txt").status == 2
    for label, right, wrong in (
        ("distance from x2 to y1", "4", "5"),
        ("decision for x2", "-", "x1, no"),
        ("objects of class x1, no given x1, no", "0", "1"),
        ("coverage of class x1, no", "0", "0,5"),
        ("total coverage", "50%", "1.25"),
    ):
        for answer, status in (right, 0), (wrong, 1), ("many", 2):
            write("a", sheet.replace(f"{label} = ", f"{label} = {answer}", 1))
            assert run("check . --answers a").status == status, (label, answer)


def test_a_class_is_marked_against_its_sets_in_one_table(run):
    run("generate sets --kind exercise --sets 4")
    Path("class/2_bob").mkdir(parents=True)
    write("class/01-ann.txt", "\n".join(f"{m}\n{Student('sets/01', m).matrix()}" for m in METRICS))
    write("class/2_bob/euclidean.txt", Student("sets/02", slip="no-root").distances())
    write("class/2_bob/manhattan.txt", Student("sets/02", "manhattan").distances())
    write("class/2_bob/knn.py", "weights = [0.5, 0.25]")
    write("class/03.txt", "0.1 0.2")
    write("class/eve.txt", Student("sets/04").decisions())
    outcome = run("check sets --answers class --format csv")
    table = {row["student"]: row for row in csv.DictReader(outcome.out.splitlines())}
    assert outcome.status == 2
    assert {name: row["verdict"] for name, row in table.items()} == {
        "01-ann.txt": "agrees", "2_bob": "differs", "03.txt": "cannot tell",
        "eve.txt": "cannot tell", "04": "",
    }  # fmt: skip
    bob = table["2_bob"]
    assert (bob["Euclidean"], bob["Manhattan"], bob["slip"]) == ("differs", "agrees", "no-root")
    assert bob["missing"] == "Canberra, Chebyshev, Pearson, decisions, matrix, figures"
    assert table["01-ann.txt"]["command"].startswith("tui-knn check sets --answers class")
    assert "agrees: 1 · differs: 1 · cannot tell: 2" in run("check sets --answers class").out
    assert "no-root" in run("check sets/02 --answers class").out  # with one data set


def test_no_answers_are_written_over(run):
    write("ann.txt", "-\n2\n4\n4")
    assert run(WORKED, "ann.txt", "--output", "ann.txt", "--force").status == 2
    assert Path("ann.txt").read_text() == "-\n2\n4\n4"
    assert "lost.txt" in run(WORKED, "ann.txt", "--answers", "lost.txt").out


@pytest.mark.parametrize("folder", sorted(HANDED_OUT.glob("*/")), ids=lambda path: path.name)
def test_data_that_an_earlier_release_wrote_is_checked_from_its_files(run, folder):
    if folder.name == "exercise":
        Path("class").mkdir()
        for row in (folder / "key.txt").read_text("utf-8").splitlines()[3:]:
            lists = zip(METRICS, re.findall(r"  ([-\d ]+) \(", row), strict=True)
            write(f"class/{row[:2]}", "\n".join(f"{name}: {given}" for name, given in lists))
        assert "agrees: 2 " in run("check", folder, "--answers", "class").out
        return
    for slip, status in (None, 0), ("no-root", 1):
        student = Student(folder, slip=slip)
        write("euclidean", f"{student.distances()}\n\n{student.matrix()}")
        assert run("check", folder, "--answers", "euclidean").status == status


def test_large_data_is_checked_without_the_slips(run, monkeypatch):
    monkeypatch.setattr("tui_knn.classroom.slips.MOST_TERMS", 10)
    outcome = run(WORKED, write("euclidean", "2\n2\n4\n4"))
    assert "too large to try the slips" in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    "options", ["--auto", "--auto --cv 2", "--loo --scale standard", "--weights 1=2,3=0 -k 3"]
)
def test_any_method_is_checked_against_itself(run, options):
    run("generate lab --kind clusters --train 20 --test 12")
    (ours, *_) = run(f"report lab --metric manhattan {options} --format json").json["results"]
    right = [each or "-" for each in ours["predictions"]]
    command = f"check lab --metric manhattan {options} --answers"
    assert run(command, write("a", "\n".join(right))).status == 0
    outcome = run(command, write("a", "\n".join(["0" if right[0] == "1" else "1", *right[1:]])))
    assert "in 1 of" in outcome.out
    assert ("not tried" in " ".join(outcome.out.split())) == ("--cv" in options)


SETTINGS = [{each.name: value} for each in options_of(Method) for value in each.choices]
SETTINGS += [{"weights": "learn"}, {"evaluation": Evaluation(cv=2, drop_lines=(range(2, 91),))}]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("rule", ["concept", "weighted"])
def test_the_stages_are_the_method_under_any_setting(settings, rule):
    run = sample("penguins", **{"rule": rule, "evaluation": Evaluation(cv=2)} | settings)
    task = Task(run, slice(0, None, 9))
    assert np.array_equal(task.tally(RIGHT).decisions[0], task.decisions(RIGHT))
    assert all(len(task.decisions((slip,))) == len(task.objects) for slip in task.slips)
