"""The generator and the split of a file, and that what they write reads back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.tables import lines, names, refused, rows
from tests.data.test_formats import FILES
from tui_knn.data.folds import held_out
from tui_knn.data.generate import generate
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.recipe import Recipe
from tui_knn.data.split import split_file


def test_the_default_recipe(tmp_path):
    for path in generate(Recipe(), tmp_path):
        table = np.array([line.split(" ") for line in path.read_text().splitlines()], int)
        assert table.shape == (8, 5)
        assert 1 <= table[:, :4].min() <= table[:, :4].max() <= 9
        assert np.bincount(table[:, 4]).tolist() == [4, 4]


def test_the_seed_decides_and_nothing_is_replaced_unasked(tmp_path):
    first = generate(Recipe(), tmp_path)[0].read_text()
    with refused("--force"):
        generate(Recipe(), tmp_path)
    assert generate(Recipe(), tmp_path, force=True)[0].read_text() == first
    assert generate(Recipe(seed=1), tmp_path, force=True)[0].read_text() != first


@pytest.mark.parametrize("attributes", [2, 30])
def test_clusters_overlap_but_can_be_told_apart(tmp_path, attributes):
    recipe = Recipe(300, 300, attributes, 3, 0, 100, "clusters")
    dataset = load(*map(str, generate(recipe, tmp_path)))
    distances = ((dataset.test.values[:, None] - dataset.train.values) ** 2).sum(axis=2)
    assert 0.55 < np.mean(dataset.train.labels[distances.argmin(axis=1)] == dataset.test.labels) < 1


@pytest.mark.parametrize(
    "fault",
    [{"train": 1}, {"test": 0}, {"classes": 1}, {"high": 0}, {"kind": "x"}, {"seed": -1}],
    ids=str,
)
def test_bad_recipes(fault):
    with refused(*fault):
        Recipe(**fault)


def test_a_recipe_too_large():
    with refused("cells"):
        Recipe(train=10**7, attributes=100)


@settings(max_examples=150)
@given(
    classes=st.integers(2, 40),
    more=st.integers(0, 40),
    test=st.integers(1, 30),
    attributes=st.integers(1, 4),
    low=st.integers(-2, 2) | st.sampled_from([10**6, 10**8]),
    span=st.sampled_from([0, 1, 3, 9, 60, 100, 200, 10**8]),
    kind=st.sampled_from(["random", "clusters"]),
    seed=st.integers(0, 1000),
)
def test_any_recipe_reads_back_as_written(
    tmp_path_factory, classes, more, test, attributes, low, span, kind, seed
):
    recipe = Recipe(classes + more, test, attributes, classes, low, low + span, kind, seed)
    paths = generate(recipe, tmp_path_factory.getbasetemp() / "generated", force=True)
    dataset = load(*map(str, paths))
    assert dataset.notes == ()
    if recipe.train >= 2 * classes:
        parts = split_file(
            str(paths[0]), paths[0].parent / "split", ReadOptions(), 0.5, 0, force=True
        )
        assert parts[1] == ()
    for path, system in zip(paths, (dataset.train, dataset.test), strict=True):
        read = np.column_stack([system.values, system.labels])
        assert np.array_equal(read, np.loadtxt(path, ndmin=2))


WORDS = ["=1+1", "@x'", "-", "#1", "a, b", "''q''"]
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
    assert advised(notes) == ReadOptions("2", None, ("4",), ("1",), ("3",), header=True)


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
