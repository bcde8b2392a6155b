"""The commands: their output, their notes and their errors."""

import csv
import io
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.making import HOSTILE, hostile_file, write
from tui_knn.knn.metrics import METRICS
from tui_knn.output import write_files
from tui_knn.views.formats import SUFFIXES

PROGRAM = [sys.executable, "-m", "tui_knn"]
GOOD = "1 1 A\n2 1 A\n8 9 B\n9 9 B\n"


def test_the_trace_shows_the_working(run):
    text = run("trace --sample worked --metric euclidean --object 1").out
    assert "d(x1, y3) = √((2−2)² + (4−3)² + (2−1)² + (1−1)²) = √2" in text
    assert "√2 + √3 = √2 + √3: classes 2 and 4 are equally near, so x1 is not covered." in text
    assert "x2" not in text


def test_the_trace_as_json(run):
    trace = run("trace --sample worked --metric manhattan --rule majority -k 3 --format json").json
    second = trace["results"][0]["objects"][1]
    assert (second["object"], second["decision"], second["scores"]) == (2, "2", {"2": 2, "4": 1})
    assert second["neighbours"][0] == {
        "name": "y1",
        "line": 1,
        "class": "2",
        "distance": 1,
        "votes": 1,
    }
    assert [each["posterior"] for each in second["bayes"]["classes"]] == [2 / 3, 1 / 3]


@pytest.mark.parametrize("metric", [each.name for each in METRICS.values()])
@pytest.mark.parametrize(
    "options", ["--rule weighted --scale standard --cv 3", "--rule majority --loo"]
)
def test_every_metric_opens_into_terms_with_filled_and_scaled_values(metric, options, run):
    outcome = run(f"trace --sample penguins --object 4 --metric {metric} {options}")
    assert "? → " in outcome.out
    assert "missing: the training median is used" in outcome.out


@pytest.mark.parametrize(
    ("train", "test", "options", "mark"),
    [
        ("0 4 A\n1 9 B", "0 5 A", "--metric canberra", "0/0 counts as 0"),
        ("-3 4 A\n1 9 B", "3 5 A", "--metric canberra", "the term is ∞"),
        ("0.1 A\n0.7 B\n0.4 B", "0.7 A", "--metric canberra --scale standard", "the term is ∞"),
        ("2 2 2 A\n1 9 3 B", "0 5 1 A", "--metric pearson", "r is 0"),
        ("0 0 A\n1 9 B", "0 5 A", "--metric cosine", "the distance is 1"),
        ("1 A\n1.0000001 B", "0 A", "--metric euclidean", "1.0000000 < 1.0000001"),
    ],
)
def test_the_trace_marks_edges(train, test, options, mark, run):
    assert mark in run(f"trace -k 1 {options}", write("a", train), write("b", test)).out


@pytest.mark.parametrize(
    ("train", "test", "note"),
    [
        ("1 1 A\n2 2 A", "1 1 A", "one class only"),
        ("1 1 A\n2 2 B", "1 1 A", "k is 1 instead of 2"),
        (GOOD, "1 1 C", "No training object has class C"),
        (GOOD, "1 1 A\n2 2 ?", "not scored"),
        (GOOD, "1 1 A", "Pearson ties"),
        (GOOD, "-1 1 A", "both signs"),
        ("1 A\n2 B", "1 A", "Pearson needs at least two numeric attributes"),
    ],
)
def test_notes_go_to_standard_error_and_into_json(train, test, note, run):
    outcome = run("report --format json", write("a", train), write("b", test))
    assert note in outcome.err
    assert any(note in each for each in outcome.json["notes"])


def test_without_test_classes_there_are_predictions_and_no_places(run):
    files = write("a", GOOD), write("b", "1 2\n9 8")
    result = run("report --format json", *files).json["results"][0]
    assert (result["place"], result["accuracy"], result["predictions"]) == (None, None, ["A", "B"])
    assert "Predictions" in run("report", *files).out
    assert run("tune", *files).status == 2


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("report", "--sample"),
        ("report nowhere", "nowhere"),
        ("report a a -k 0", "at least one"),
        ("report a a -k 3", "class A has only 2"),
        ("report a a -k x", "-k"),
        ("report a a --metric euclid", "euclidean"),
        ("report a --cv 9", "at most 4"),
        ("report a --cv 2 --loo", "Choose one"),
        ("report a --split 1.5", "between 0 and 1"),
        ("report a --split 0.1", "--loo"),
        ("report a --seed -1", "seed"),
        ("report a a --output a", "holds the data"),
        ("report a a --output a/b", "Cannot write"),
        ("report a a --output ./a --force", "holds the data"),
        ("report a a --output b.xlsx", ".csv"),
        ("reprot a", "mean report?"),
        ("trace a a --object 5", "1 to 4"),
        ("trace a a --what-if 1", "2 attributes"),
        ("generate new --classes 1", "classes"),
        ("a a", "tui-knn report a a"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(command, words, run):
    write("a", GOOD)
    outcome = run(command)
    (error,) = [each for each in outcome.err.splitlines() if not each.startswith("Note")]
    assert (outcome.status, outcome.out) == (2, "")
    assert words in error
    assert Path("a").read_text() == GOOD


def test_generate_and_split_write_files_that_report_reads(run):
    assert run("generate made --kind clusters --train 60 --classes 3 --seed 4").status == 0
    assert run("generate made").status == 2
    assert run("split made/train.txt parts --seed 3").status == 0
    whole = run("report made/train.txt --seed 3 --format json").json
    assert (
        run("report parts/train.csv parts/test.csv --format json").json["results"]
        == whole["results"]
    )


@pytest.mark.parametrize("verb", ["report", "trace --object 2", "tune --max-k 3 --pick"])
def test_the_command_in_the_output_reproduces_it(verb, run):
    options = (
        "--sample wine -k 3 --rule weighted --scale minmax --cv 3 --seed 5 --ignore ash --format "
        "json"
    )
    first = run(f"{verb} {options}").json
    assert run(first["command"].removeprefix("tui-knn")).json == first


@pytest.mark.parametrize("form", SUFFIXES)
@pytest.mark.parametrize(
    "verb", ["report", "report --table matrix", "trace --rule majority --object 1", "tune"]
)
def test_users_text_stays_text(verb, form, run):
    outcome = run(f"{verb} --loo --format {form}", hostile_file())
    assert outcome.status == 0
    assert "\x1b" not in outcome.out + outcome.err
    if form == "csv":
        for delimiter in ",;":
            cells = [
                c for row in csv.reader(io.StringIO(outcome.out), delimiter=delimiter) for c in row
            ]
            assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
    if form == "markdown":
        assert "<script>" not in outcome.out
    if form == "html":
        tags, parser = set(), HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.add(tag)
        parser.feed(outcome.out)
        assert "table" in tags
        assert not tags & {"script", "i", "link", "img"}
    if form == "json":
        assert sorted(outcome.json["classes"]) == sorted(HOSTILE)


def test_a_report_on_many_classes_loses_no_count(run):
    train = write("a", "\n".join(f"{at} {at} kind{at}" for at in range(70)))
    test = write("b", "\n".join(f"{at} {at} kind0" for at in range(70)))
    words = " ".join(run("report --metric euclidean --label 3 --keep 1", train, test).out.split())
    assert all(f"kind{at}: 1" in words for at in range(70))


def test_a_ranking_with_no_bar_is_whole(run):
    text = run("report --metric euclidean", write("a", GOOD), write("b", "1 1 B")).out
    assert "95% interval  Accuracy  Coverage" in text


def test_predictions_as_csv_carry_their_lines(run):
    run(
        "report --metric euclidean --output out.csv",
        write("a", GOOD),
        write("b", "\n1 1 A\n\n5 5 B"),
    )
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert [row[:4] for row in rows] == [
        ["object", "line", "class", "euclidean"],
        ["x1", "2", "A", "A"],
        ["x2", "4", "B", ""],
    ]


def test_a_failed_write_leaves_the_old_file_and_no_draft():
    def pieces():
        yield "half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_files({Path(write("old", "whole")): pieces()}, force=True)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("old", "whole")]


@pytest.mark.parametrize("verb", ["report", "trace --rule majority", "tune"])
def test_ascii_when_the_output_is_not_utf8(verb):
    command = [*PROGRAM, *verb.split(), hostile_file(), "--metric", "euclidean"]
    text = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert text.isascii()
    assert b"\\u22" not in text  # every mathematical sign has a spelling


def test_standard_input_and_a_reader_that_stops_early():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*PROGRAM, "trace", "-", "--loo", "--metric", "manhattan"], **pipes
    ) as process:
        process.stdin.write(GOOD.encode() * 200)
        process.stdin.close()
        assert process.stdout.readline().startswith(b"k-NN trace")
        process.stdout.close()
        assert process.stderr.read() == b""
