"""Finding the class: amounts, questions, doubts, and classes that stand apart."""

from pathlib import Path

import pytest

from tests.data.examples import xlsx
from tests.data.tables import lines, names, notes, refused, rows
from tui_knn.data.load import UnclearClass, load
from tui_knn.data.options import ReadOptions
from tui_knn.data.split import split_file

CELLS = {
    "amount": lambda n: n * 37 % 101 / 4,
    "count": lambda n: n * 37 % 47 * 13,
    "tally": lambda n: [*range(3, 15), 8, 8, 9][n % 15] if n else 16,
    "flag": lambda n: n % 2,
    "other flag": lambda n: n % 3 % 2,
    "grade": lambda n: n % 5 + 1,
    "words": lambda n: "abc"[n % 7 % 3],
    "many": lambda n: f"w{n % 150}",
}


def table(count=120, **columns):
    """Each column by its name, with the kind of its cells."""
    cells = [CELLS[kind] for kind in columns.values()]
    return ",".join(columns) + "\n" + lines(lambda n: ",".join(str(c(n)) for c in cells), count)


def offered(read, text):
    with pytest.raises(UnclearClass) as caught:
        read(text)
    return [number for number, _ in caught.value.candidates], str(caught.value)


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"w": "amount", "h": "count", "d1": "amount", "sort": "words", "v": "amount"}, "sort"),
        ({"lift": "flag", "status": "other flag", "v": "amount"}, "status"),
        ({"species": "words", "lift": "flag", "v": "count"}, "species"),
        ({"label": "words", "x": "amount", "y": "count"}, "label"),
    ],
)
def test_a_column_that_is_singled_out_takes_an_amounts_place(read, columns, label):
    assert read(table(**columns)).label == label


@pytest.mark.parametrize(
    ("columns", "first"),
    [
        ({"lift": "flag", "w": "amount", "cellar": "other flag", "v": "amount"}, 1),
        ({"w": "amount", "lift": "flag", "SalePrice": "count"}, 2),
        ({"class": "words", "w": "amount", "price": "amount"}, 1),
        ({"w": "amount", "lift": "flag", "target": "count"}, 2),
        ({"w": "amount", "lift": "flag", "y": "amount"}, 2),
        ({"sort": "words", "w": "amount", "rings": "tally"}, 1),
    ],
)
def test_otherwise_an_amount_brings_a_question(read, columns, first):
    numbers, message = offered(read, table(**columns))
    assert numbers[0] == first
    assert "looks like an amount, which this program does not estimate" in message


def test_a_question_puts_the_likeliest_first_and_counts_the_rest(read):
    flags = {f"f{n}x": "other flag" for n in range(12)}
    text = table(600, town="many", **flags, quality="grade", w="amount", price="amount")
    numbers, message = offered(read, text)
    assert (numbers[0], len(numbers)) == (14, 13)
    assert "and 7 more" in message
    assert "town" not in message


def test_it_says_when_no_column_could_be_the_class(read):
    with refused("has no class", "column 3 (v)") as caught:
        read(table(w="amount", h="count", v="amount"))
    assert not isinstance(caught.value, UnclearClass)


@pytest.mark.parametrize(
    ("columns", "doubt"),
    [
        ({"loan": "flag", "w": "amount", "card": "other flag"}, ""),
        ({"w": "amount", "loan": "flag", "loan_status": "other flag"}, ""),
        ({"w": "amount", "loan": "flag", "card": "other flag"}, "(loan) could be too"),
        ({"purchase": "flag", "w": "amount", "shop": "words"}, "(purchase) could be too"),
        ({"won": "flag", "w": "amount", "region": "words"}, "(won) could be too"),
    ],
)
def test_another_column_is_named_only_where_there_is_doubt(read, columns, doubt):
    said = notes(read(table(**columns)))
    assert doubt in said if doubt else "could be" not in said


def test_a_header_may_lack_the_name_of_a_class_that_comes_first(read):
    dataset = read("w,h\n" + lines(lambda n: f"{'ab'[n // 6]},{n}.5,{n}.25", 12))
    assert (names(dataset), dataset.classes) == (["w", "h"], ("a", "b"))
    told = read("w,h\n" + lines(lambda n: f"{n % 2},{n * 3},{n % 3}", 12), label="1")
    assert names(told) == ["w", "h"]


VALUES = "w,flag,h\n" + lines(lambda n: f"{n}.5,{n % 2},{n}.25", 6)
KINDS = ["red fox", "owl"] * 3


@pytest.mark.parametrize(
    ("own", "apart"),
    [
        ("X_train.csv", "y_train.csv"),
        ("trainX.txt", "trainY.txt"),
        ("pets-features.csv", "pets-labels.csv"),
        ("train.csv", "train_labels.csv"),
    ],
)
@pytest.mark.parametrize(
    "classes",
    [KINDS, ["kind", *KINDS], [",kind", *(f"{n},{kind}" for n, kind in enumerate(KINDS))]],
    ids=["bare", "named", "indexed"],
)
def test_classes_in_a_file_beside_the_values(write, own, apart, classes):
    files = write(own, VALUES), write(apart, "\n".join(classes))
    for dataset in (load(files[0]), load(*files)):
        assert [row[-1] for row in rows(dataset)] == KINDS
        assert (names(dataset), dataset.test) == (["w", "flag", "h"], None)
        assert f"classes are read from {apart}" in notes(dataset)


def test_both_parts_may_have_their_classes_apart(write):
    write("y_train.txt", "1\n0\n1\n")
    write("y_test.txt", "0.0\n")
    dataset = load(write("X_train.txt", "1 2\n3 4\n5 6\n"), write("X_test.txt", "7 8\n"))
    assert rows(dataset, dataset.test) == [[7, 8, "0"]]


@pytest.mark.parametrize(
    "classes",
    [KINDS[:4], [f"{5 - n},{kind}" for n, kind in enumerate(KINDS)]],
    ids=["few", "order"],
)
def test_classes_that_do_not_match_the_rows_are_not_joined(write, classes):
    write("y.csv", "\n".join(classes))
    dataset = load(write("X.csv", "id,w,sort\n" + lines(lambda n: f"{n},{n}.5,{n % 2}", 6)))
    assert dataset.label == "sort"
    assert "y.csv is not used" in notes(dataset)


def test_classes_apart_give_way_to_a_label_and_are_not_split(write):
    write("y.csv", "\n".join(KINDS))
    path = write("X.csv", VALUES)
    assert names(load(path, options=ReadOptions(label="flag"))) == ["w", "h"]
    with refused("does not hold its classes"):
        split_file(path, Path("parts"), ReadOptions(), 0.5, 0)


def test_amounts_apart_are_no_classes_either(write):
    write("y.csv", lines(lambda n: f"{n}.75", 6))
    with refused("looks like an amount"):
        load(write("X.csv", VALUES))


def test_classes_in_a_sheet_beside_the_values(read):
    values, classes = [["w", "h"], [1.5, 2.5], [3.5, 4.5]], [["kind"], ["a"], ["b"]]
    assert rows(read(xlsx(Data=values, Labels=classes))) == [[1.5, 2.5, "a"], [3.5, 4.5, "b"]]
    both = read(xlsx(y_train=classes, X_train=values, X_test=values[:2], y_test=[["kind"], ["b"]]))
    assert (both.label, rows(both, both.test)) == ("kind", [[1.5, 2.5, "b"]])


@pytest.mark.parametrize("corner", [lambda n: 0, lambda n: n // 2 + 1 if n < 32 else 0])
def test_the_first_column_leads_where_the_last_is_a_pixel(read, corner):
    text = lines(lambda n: f"{n % 10},{n % 3 % 2},{n * 7 % 17},{n * 5 % 17},{corner(n)}", 200)
    assert offered(read, text)[0][0] == 1


@pytest.mark.parametrize("header", ["", "a1 a2 class\n"])
def test_many_numbered_classes_may_be_small_or_empty(read, header):
    labels = [n for n in range(40) if n % 5 != 2] + [7] * 6
    text = header + lines(lambda n: f"{n % 2} {n * 7 % 9} {labels[n]}", len(labels))
    assert len(read(text).classes) == 33
