"""`check`, against programs that were written apart from it."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from tests.classroom.student import IN_COUNTING, IN_DECIDING, IN_MEASURING, METRICS, Student
from tests.making import hostile_file, sample, write
from tui_knn.classroom import marking
from tui_knn.classroom.program import RIGHT, Task
from tui_knn.classroom.slips import slips_of
from tui_knn.knn.method import Method
from tui_knn.options import options_of
from tui_knn.study.request import Evaluation

WORKED = "check --sample worked --answers"
DISTANCES = [
    "1.732 8.062 1.414 10.677 1.732 1.414",
    "1 9.11 1.414 12.884 3.873 1.414",
    "14.036 10.817 13.491 7.071 11.358 13.491",
    "13.115 13.491 12.923 12.288 11.402 12.923",
]


def results(outcome):
    return json.loads(outcome.out)["results"]


@pytest.mark.parametrize("seed", [0, 1, 13])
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
    assert "No metric is named in mine.txt" in outcome.err
    assert results(run("check lab --answers mine.txt --format json"))[0]["differing"] == differing


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("-\n2\n4\n4", 0, "could not have shown these slips"),
        ("-\n2\n4\n4", 0, "no-root"),
        ("4\n4\n2\n-", 1, "No known slip gives these answers."),
        ("2\n2\n4\n4", 1, "a tie given to the first class (tie-broken)"),
        ("1 1\n1 1", 1, "(tie-broken), or "),
        (
            "1 1 2 0.5 1\n0 1 2 1 0.4",
            1,
            "coverage of 4 the answers have 0.4, and the method has 0.5",
        ),
        ("1 1\n0 1\nTotal accuracy: 50%", 1, "the total accuracy"),
        ("1 1\n0 1\nTPR 1.0 1.0", 1, "the True Positive Rate of 4"),
        ("\n".join(DISTANCES).replace("3.873", "3.872"), 1, "d(x2, y5) the answers have 3.872"),
        ("\n".join(DISTANCES).replace("3.873", "3.9"), 0, "agrees in 24 of 24 distances"),
        ("\n".join(DISTANCES) + "\n1 1\n1 1", 1, "differs in 1 of 4 matrix numbers"),
        ("4\n2\n4\n4\nMatrix\n1 1\n0 1", 1, "differs in 1 of 4 decisions"),
        ("x1 - 4\nx2 - 2\nx3 - 4\nx4 - 2", 1, "differs in 2 of 4 decisions"),
    ],
)
def test_verdicts(run, text, status, words):
    outcome = run(WORKED, write("a.txt", text))
    assert outcome.status == status
    assert words in " ".join(outcome.out.split())


def test_another_metrics_answers_are_known_as_such(run):
    run("generate lab --kind revealing")
    outcome = run("check lab --answers", write("a", Student("lab", "chebyshev").distances()))
    assert "those of Chebyshev" in " ".join(outcome.out.split())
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
    "1 1 2 0,5 1\n0 1 2 1 0,5",
    "Matrix\n;2;4;No. of obj.;Accuracy;Coverage\n2;1;1;2;0,50;1,00\n4;0;1;2;100%;50%\nTPR;1;0,5",
    "class 2 4 Total\n2 1 1 2\n4 0 1 1\nTotal 1 2 3",
    "\n".join(DISTANCES),
    "\n".join(DISTANCES).replace(".", ","),
    "\n".join(DISTANCES).replace(" ", ","),
    "\n".join(DISTANCES).replace(".", ",").replace(" ", ", "),
    "\n".join(DISTANCES).replace("1.732", "sqrt(3)").replace("1.414", "√2"),
    "y1 y2 y3 y4 y5 y6\n" + "\n".join(f"x{at} {row}" for at, row in enumerate(DISTANCES, 1)),
    "y6 y5 y4 y3 y2 y1\n"
    + "\n".join(f"x{at + 1} {' '.join(DISTANCES[at].split()[::-1])} ok" for at in (3, 1, 0, 2)),
    "x1 x2 x3 x4\n- 2 4 4",
    "0 1 2 3 4 5\n" + "\n".join(f"{at} {row}" for at, row in enumerate(DISTANCES)),
    "\n".join(map(" ".join, zip(*map(str.split, DISTANCES), strict=True))),
    "x1 is not covered.\nx2 gets class 2.\nx3 gets class 4.\nx4 gets class 4.",
    "- unknown\n- 2\n- 4\n- 4",
    "x1: -, 4\nx2: 2, 2\nx3: 4, 4\nx4: 4, 2",
    "2 4 2 1 -\n1 2 1 1 2\n9 7 10 7 4\n4 4 10 10 4",
    "predicted: [None, 2, 4, 4]\ntrue: [4, 2, 4, 2]",
    '{"x1": null, "x2": 2, "x3": 4, "x4": 4}',
    json.dumps({"euclidean": [None, 2, 4, 4], "manhattan": [None, 2, 4, 4]}, indent=1),
    "[None, np.int64(2), np.int64(4), np.int64(4)]",
    "[1] NA 2 4 4",
    "[[1, 1], [0, 1]]",
    "array([[1, 1],\n       [0, 1]], dtype=int32)",
    "     [,1] [,2]\n[1,] 1 1\n[2,] 0 1",
    "pred_4 pred_2\ntrue_4 1 0\ntrue_2 1 1",
    "1 1 2 50 % 100 %\n0 1 2 100 % 50 %",
    "1 1\n0 1\nTotal accuracy 0.66",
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
    [("[[{0}, {1}], [{2}, {3}]]", "matrix"), (",0\n0,{4}\n1,{5}\n2,{6}\n3,{7}", "decisions"),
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
@pytest.mark.parametrize("data", ["--sample worked", "--sample iris -k 3", "hostile.csv"])
def test_its_own_reports_agree(run, data, options):
    if "hostile" in data and "csv" not in options:
        data = "--sample penguins"  # a page cuts long names short
    hostile = Path(hostile_file("hostile.csv"))
    write(
        hostile,
        hostile.read_text("utf-8").replace("\x1b", "").replace("\x07", "").replace("x;=", "x;"),
    )
    write("ours", run(f"report {data} {options}").out)
    found = run(f"check {data} --answers ours --format json").json["results"]
    assert [each["metric"] for each in found] == list(METRICS)


def test_a_workbook_and_names_with_spaces(run):
    write("train.csv", "a,kind\n1,Red Oak\n2,Red Oak\n8,Elm\n9,Elm")
    write("test.csv", "a,kind\n1,Red Oak\n9,Elm\n5,Elm")
    book = openpyxl.Workbook()
    for row in ["Results"], [], [None, "red oak"], [None, "ELM"], [None, "?"]:
        book.active.append(row)
    book.save("a.xlsx")
    write("b.txt", "x1 Red Oak\nx2 Elm\nx3 -")
    assert "2 of 2 agree" in run("check . --answers a.xlsx --answers b.txt").out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no class"),
        ("hello", "holds no class"),
        ("2\n4\n4", "3 decisions for 4 test objects"),
        ("-\n2\n4\n4\n4", "5 decisions for 4 test objects"),
        ("-\n2\n3\n4", 'line 3: "3" is no class'),
        ("-\n2\nB\n4", 'line 3: "B" is no class'),
        ("2 2\n2 2\n4 4\n4 2", "several columns"),
        ("Euclidean\n-\n2\n4\n4\nManhattan\n-\n2\n4", "(manhattan) has 3 decisions"),
        ("\n".join(DISTANCES[:3]), "3 rows of 6 numbers"),
        ("\n".join(DISTANCES).replace(" 9.11", ""), "line 2 has 5 numbers"),
        ("euclidean,pearson\n-,4\n2,2\n4,x\n4,4", '(pearson), line 4: "x" is no class'),
        ("-\n2\n4\n4\nManhattan\n-\n2\n4", "(manhattan) has 3 decisions"),
        ("euclidean,pearson\n-,4\n2,2\n4,4", "3 decisions for 4"),
        ("-" * 90_000 + "x", "holds no class"),
        ("1\n" * 9000, "limit"),
        ("4 -\n2 2\n4 4\n2 B", 'line 4: "B" is no class'),
        ("1 0 0\n0 1 0\n0 0 1", "3 rows of 3 numbers"),
        ("1\n" * 6_000_000, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_named(run, text, words):
    outcome = run(WORKED, write("a.txt", text))
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


def test_a_class_gets_a_line_each_and_no_answers_are_written_over(run):
    write("ann.txt", "-\n2\n4\n4")
    write("bob.txt", "2\n2\n4\n4")
    both = f"{WORKED} ann.txt --answers bob.txt"
    assert run(both).status == 1
    outcome = run(both, "--answers", "lost.txt")
    ann, bob, lost = (row for row in outcome.out.splitlines() if row[3:8] in (".txt ", "t.txt"))
    assert outcome.status == 2
    assert ("agrees" in ann, "tie-broken" in bob, "unreadable" in lost) == (True, True, True)
    assert run(both, "--output", "ann.txt", "--force").status == 2
    assert Path("ann.txt").read_text() == "-\n2\n4\n4"


def test_large_data_is_checked_without_the_slips(run, monkeypatch):
    monkeypatch.setattr(marking, "MOST_TERMS", 10)
    assert "too large to try the slips" in run(WORKED, write("a", "2\n2\n4\n4")).out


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
    task = Task(run, np.arange(0, len(run.experiment), 9))
    assert np.array_equal(task.tally(RIGHT).decisions[0], task.decisions(RIGHT))
    assert all(len(task.decisions(slip.program)) == len(task.objects) for slip in slips_of(task))
