"""The split of a file, and that what it writes reads back."""

import numpy as np
import pytest

from tests.data.examples import FILES
from tests.data.tables import lines, names, refused, rows
from tui_knn.data.folds import held_out
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.split import split_file

WORDS = ["=1+1", "@x", "-", "#1", "a, b", "''q''"]
TO_SPLIT = {
    "headerless with an id": lines(lambda n: f"{n + 1} {n / 8} {n % 2}", 22),
    "class first": lines(lambda n: f"{n % 3 + 1},{n / 8},{n * 31}", 12),
    "decimal commas": "w;h;kind\n" + lines(lambda n: f"{n},125;1.23{n};{n % 2}", 9) + "0,5;1;0\n",
    "awkward words": "=w\tv\tclass\n"
    + lines(lambda n: f"{WORDS[n % 6]}\t-{n}\t{WORDS[n % 2]}", 18),
    "sparse": lines(lambda n: f"{n % 2} {n % 3 + 1}:{n}", 10),
    "declared types": FILES["Rseslib"] + '"dark, red",3,x,2\n"it\'s",4,x,1\n' * 2,
    "declared values": "@attribute w real\n@attribute class {NA,Aa,AA}\n@data\n"
    + lines(lambda n: f"{n / 8},{['NA', 'Aa', 'AA'][n % 3]}", 12),
}
NEEDING_OPTIONS = ("declared types", "declared values")


def advised(notes):
    advice = notes[-1].advice if notes and notes[-1].text.startswith("The new files") else ()
    listed = {"ignore", "keep", "nominal", "numeric", "word"}
    return ReadOptions(**{a.option: (a.value,) if a.option in listed else a.value for a in advice})


@pytest.mark.parametrize("name", TO_SPLIT)
def test_a_split_reads_back_as_the_original(write, tmp_path, name):
    path = write("whole.txt", TO_SPLIT[name])
    whole = load(path)
    paths, notes = split_file(path, tmp_path, ReadOptions(), 0.3, 5)
    assert (advised(notes) != ReadOptions()) == (name in NEEDING_OPTIONS)
    parts = load(*map(str, paths), advised(notes))
    tested = held_out(whole.train.labels, 0.3, 5)
    assert (names(parts), parts.classes) == (names(whole), whole.classes)
    assert len(parts.columns) == len(whole.columns)
    for system, chosen in ((parts.train, ~tested), (parts.test, tested)):
        assert rows(parts, system) == [rows(whole)[row] for row in np.flatnonzero(chosen)]


def test_a_split_passes_on_the_options_it_was_given(write, tmp_path):
    path = write("whole.csv", "id,k,w,h\n" + lines(lambda n: f"{n},{n % 2},{n % 3},{n % 4}", 12))
    options = ReadOptions(label="k", keep=("id",), ignore=("h",), nominal=("w",))
    _, notes = split_file(path, tmp_path, options, 0.5, 0)
    assert advised(notes) == ReadOptions("k", None, ("h",), ("id",), ("w",), header=True)


def test_a_split_holds_no_formulas(write, tmp_path):
    path = write("whole.txt", TO_SPLIT["awkward words"])
    text = split_file(path, tmp_path, ReadOptions(), 0.3, 0)[0][0].read_text()
    assert "'=1+1" in text
    assert not any(cell.startswith(("=", "@")) for cell in text.replace("\n", ",").split(","))


def test_a_split_notes_the_rows_it_leaves_out(write, tmp_path):
    _, notes = split_file(write("a", "1 a\n2 ?\n3 a\n"), tmp_path, ReadOptions(), 0.5, 0)
    assert list(map(str, notes)) == ["a: left out line 2 (no class)."]


@pytest.mark.parametrize(("fraction", "mention"), [(1, "between 0 and 1"), (0.01, "no object")])
def test_bad_fractions(write, tmp_path, fraction, mention):
    with refused(mention):
        split_file(write("a", "1 a\n2 a\n"), tmp_path, ReadOptions(), fraction, 0)


@pytest.mark.parametrize(
    "row",
    [
        lambda n: f"{n // 15},{n % 3},{n // 15}",
        lambda n: f"{n},{n % 3},{n // 15}",
        lambda n: f"{10**8 + n * 7919 % 1000},{n % 3},{n // 15}",
    ],
    ids=["like the class", "like a counter", "like a code"],
)
def test_what_a_split_named_an_attribute_stays_one(read, row):
    assert names(read("a1,a2,class\n" + lines(row, 30))) == ["a1", "a2"]


def test_a_split_keeps_each_group_on_one_side(write, tmp_path):
    path = write("a.csv", "who,w,class\n" + lines(lambda n: f"p{n // 4},{n}.5,{n % 2}", 32))
    paths, notes = split_file(path, tmp_path, ReadOptions(group="who"), 0.3, 0)
    trained, tested = ({row[:2] for row in path.read_text().split()[1:]} for path in paths)
    assert (len(trained | tested), trained & tested) == (8, set())
    assert advised(notes).group == "who"


def test_a_split_names_the_decimal_mark_if_only_the_test_part_shows_it(write, tmp_path):
    tested = held_out(np.arange(10) % 2, 0.3, 0)
    path = write("a", "w\tclass\n" + lines(lambda n: f"1,{5 if tested[n] else 125}\t{n % 2}", 10))
    paths, notes = split_file(path, tmp_path, ReadOptions(), 0.3, 0)
    assert advised(notes) == ReadOptions(decimal=",", header=True)
    assert load(*map(str, paths), advised(notes)).train.values.max() == 1.125


def test_a_folder_is_not_split(write, tmp_path):
    write("train.txt", "1 a\n2 a\n")
    write("test.txt", "3 a\n")
    with refused("one table"):
        split_file(str(tmp_path), tmp_path / "parts", ReadOptions(), 0.5, 0)
