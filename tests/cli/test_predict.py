"""Predictions: the new file's rows come back as they were."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from tests.making import write
from tui_knn.classroom.recipes import Recipe, write_drawn

TRAIN = [["id", "długość", "gatunek"]] + [
    [f"t{at}", f"{at % 4 + 10 * (at % 2)}.5", ["żuk", "ćma"][at % 2]] for at in range(20)
]
NEW = [
    ["uwagi", "długość", "id"],
    ["zółć; a, b", "1.50", "007"],
    ["", "-12.5e-0", "008"],
    ["x", "12", "009"],
]


def saved(name, rows, delimiter, decimal, encoding, newline):
    rows = [[cell.replace(".", decimal) for cell in row] for row in rows]
    with open(name, "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator=newline).writerows(rows)
    return name


@pytest.mark.parametrize(
    "style",
    [
        (",", ".", "utf-8", "\n"),
        (";", ",", "cp1250", "\r\n"),
        (";", ",", "utf-8-sig", "\r\n"),
        ("\t", ",", "utf-16", "\r\n"),
    ],
)
def test_the_rows_keep_their_cells_and_their_style(style, run):
    files = saved("train.csv", TRAIN, *style), saved("new.csv", NEW, *style)
    outcome = run("predict -k 3 --rule majority --output out.csv", *files)
    assert "Used k = 3, Euclidean, majority vote" in outcome.err
    assert "Expect about 100%" in outcome.err
    added = [
        ["prediction", "share:ćma", "share:żuk"],
        ["żuk", "0", "1"],
        ["żuk", "0", "1"],
        ["ćma", "1", "0"],
    ]
    expected = saved("expected.csv", [a + b for a, b in zip(NEW, added, strict=True)], *style)
    assert Path("out.csv").read_bytes() == Path(expected).read_bytes()
    piped = [
        sys.executable,
        "-m",
        "tui_knn",
        "predict",
        "-k",
        "3",
        "--rule",
        "majority",
        files[0],
        "-",
    ]
    done = subprocess.run(piped, input=Path("new.csv").read_bytes(), capture_output=True)
    assert done.stdout == Path(expected).read_bytes()


def test_a_plain_new_file_takes_the_encoding_of_the_classes(run):
    train = saved(
        "train.csv", [["x", "kind"]] + [row[1:] for row in TRAIN[1:]], ";", ",", "cp1250", "\n"
    )
    run(
        "predict -k 15 --rule majority --encoding cp1250 --output out.csv",
        train,
        write("new.csv", "x;\n2,0;\n"),
    )
    assert Path("out.csv").read_text("cp1250").splitlines()[1] == "2,0;;żuk;0,3333;0,6667"


def test_ties_are_settled_and_shares_add_up(run):
    text = run("predict -k 1", write("a", "0 0 A\n2 0 B\n3 0 B"), write("b", "1 0\n\n0 0\n")).out
    assert text == "a1 a2 prediction share:A share:B\n1 0 B 0.5 0.5\n0 0 A 0.9998 0.0002\n"


def test_a_sheet_comes_back_as_csv_that_runs_nothing(run):
    book = openpyxl.Workbook()
    for row in ["note", "długość"], ["@SUM(1)", 1.5], ["two\nlines \x7f", -2.5]:
        book.active.append(row)
    book.save("new.xlsx")
    run("predict -k 1 --output out.csv", saved("a.csv", TRAIN, ",", ".", "utf-8", "\n"), "new.xlsx")
    rows = list(csv.reader(Path("out.csv").read_text("utf-8").splitlines(keepends=True)))
    assert [row[:3] for row in rows] == [
        ["\ufeffnote", "długość", "prediction"],
        ["'@SUM(1)", "1.5", "żuk"],
        ["two\nlines \x7f", "-2.5", "żuk"],
    ]


def test_the_expected_score_is_honest_on_noise(run):
    files = write_drawn(Recipe(train=300, test=5, attributes=30), Path("noise"))
    expected = run("predict --format json", *files).json
    assert expected["auto"]
    assert expected["expected"]["score"] == pytest.approx(0.5, abs=0.09)
    assert np.sum([*expected["shares"].values()], axis=0) == pytest.approx(1, abs=2e-4)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("predict a", "no new objects"),
        ("predict a a --metric cosine --metric hamming", "--auto"),
        ("predict a a --output a --force", "holds the data"),
    ],
)
def test_what_cannot_be_predicted(command, words, run):
    write("a", "1 1 A\n2 1 A\n8 9 B\n9 9 B\n")
    outcome = run(command)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


def test_it_says_what_it_leaves_out_and_when_guessing_does_as_well(run):
    rows = (f"{at * 7 % 11 / 10},{at * 5 % 13 / 10},{'ab'[at % 7 == 0]}" for at in range(42))
    write("train.csv", "\n".join(["u,v,class", *rows]))
    write("new.csv", "u,v,prediction\n0.5,0.2,old\n,,\n0.1,0.3,old\n")
    outcome = run("predict train.csv new.csv -k 1")
    assert outcome.out.startswith("u,v,prediction,prediction 2,share:a 2,share:b 2\n")
    assert "Rows with no object are not written, from line 3." in outcome.err
    assert "does not beat always answering a. To find a better setting" in outcome.err


@pytest.mark.parametrize("title", ["prediction", "kind"])
def test_a_submission_has_only_the_columns_asked_for(title, run):
    train = write("a.csv", "id,x,kind\nu,1.5,A\nv,2.5,A\nw,8.5,B\nz,9.5,B")
    written = run(
        f"predict -k 1 --only ID,{title}", train, write("b.csv", "id,x\n007,9\n008,1")
    ).out
    assert written == f"id,{title}\n007,B\n008,A\n"
