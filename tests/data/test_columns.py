"""Which column is the class, which are left out, and which are nominal."""

import numpy as np
import pytest

from tests.data.tables import lines, names, notes, refused, rows
from tui_knn.data.dataset import Column, Role
from tui_knn.data.load import UnclearClass


def table(template, header=""):
    return header + lines(template, 40)


def class_number(dataset):
    return next(column.number for column in dataset.columns if column.role is Role.CLASS)


def left_out(dataset):
    return [column.number for column in dataset.columns if column.role is Role.IGNORED]


@pytest.mark.parametrize(
    ("text", "number", "ignored"),
    [
        (table(lambda n: f"{n % 2},{n % 5},{n % 3}", "Class Label,w,h\n"), 1, []),
        (table(lambda n: f"{n % 2},{n % 5},{n % 3}", "type,y,quality\n"), 3, []),
        (table(lambda n: f"{n % 3 + 1},{n / 7},{n * 31 % 97 + 400}"), 1, []),
        (table(lambda n: f"{n * 91 + 800},{'MB'[n % 2]},{n / 7},{n / 9}"), 2, [1]),
        (table(lambda n: f"{n + 1},{n / 7},{n // 20}"), 3, [1]),
        (table(lambda n: f"{n * 91},{n * 37},{n % 2}"), 3, []),
        (table(lambda n: f"{n * 91},{n % 2}"), 2, []),
        (lines(lambda n: f"{n},{n / 7},{n % 2}", 9), 3, []),
        (table(lambda n: f"{n * 91},{n / 7},{n % 2}", "income,h,kind\n"), 3, []),
        (table(lambda n: f"{n / 7},{n // 2},{n % 2}", "h,PatientID,kind\n"), 3, [2]),
        (table(lambda n: f"{n},{n / 7},{n % 2}", "No.,h,kind\n"), 3, [1]),
        (table(lambda n: f"{n % 4},{n / 7},{n % 2}", "NO,index,kind\n"), 3, []),
        (table(lambda n: f"{n / 7},{n % 5},{n % 2}", "h,w,type_id\n"), 3, []),
        (table(lambda n: f"{n / 7},{n % 2},{n}", "h,kind,id\n"), 2, [3]),
        (table(lambda n: f"{n / 7},{'ab'[n % 2]},seen by {n}"), 2, [3]),
        (table(lambda n: f"2024-01-0{n % 3 + 1},{n / 7},{'ab'[n % 2]}"), 3, [1]),
        (table(lambda n: f"{n / 7},,{'ab'[n % 2]}", "h,w,kind\n"), 3, [2]),
        (table(lambda n: f"{n / 7},?,{'ab'[n % 2]}"), 3, [2]),
        (lines(lambda n: f"{n},{n % 3},{'ABCDEFGH'[n]}", 8), 3, []),
        (table(lambda n: f"{'MF'[n % 2]},{n / 7},{n % 9 + 3}"), 3, []),
    ],
)
def test_roles(read, text, number, ignored):
    dataset = read(text)
    assert (class_number(dataset), left_out(dataset)) == (number, ignored)
    assert all(f"column {column}" in notes(dataset) for column in ignored)


LETTERS = table(lambda n: f"{'TID'[n % 3]},{n % 7},{n % 8},{n % 9}")


def test_an_unclear_class_lists_the_candidates(read):
    with refused("column 1", "column 4", "--label") as caught:
        read(LETTERS)
    assert isinstance(caught.value, UnclearClass)
    assert caught.value.candidates[:2] == (
        (1, "column 1: 3 words such as T, I and D"),
        (4, "column 4: 9 numbers from 0 to 8"),
    )
    assert read(LETTERS, label="1").classes == ("D", "I", "T")


@pytest.mark.parametrize(
    "text",
    [
        table(lambda n: f"{n % 2},{n % 3},{n / 7}"),
        table(lambda n: f"{n % 2},{n % 3},{n / 7}", "label,target,w\n"),
        table(lambda n: f"{n / 7},{n % 3}", "target,w\n"),
        table(lambda n: f"{n % 10},{n * 5},0"),
        table(lambda n: f"{n / 7},{'ab'[n % 2]},checked"),
    ],
)
def test_other_unclear_classes(read, text):
    with pytest.raises(UnclearClass):
        read(text)


def test_one_class_is_read(read):
    assert read("1 2 a\n3 4 a\n").classes == ("a",)
    assert read("1 2 0\n3 4 0\n").classes == ("0",)


@pytest.mark.parametrize("ids", [["ann", "", "cy"], ["007", "8", "9"], ["1", "2", "9" * 20]])
def test_ids_name_the_objects(read, ids):
    dataset = read("id,w,class\n" + "".join(f"{name},1,a\n" for name in ids))
    assert list(dataset.train.names) == ids


def test_options_by_name_and_number(read):
    text = table(lambda n: f"{n},{n % 4},{n % 5},{n % 3},{n % 2}", "id,Top Width,h,2019,class\n")
    dataset = read(text, label="2019", ignore=("top_width",), keep=("1",), nominal=("H",))
    assert names(dataset) == ["id", "h", "class"]
    assert [attribute.levels for attribute in dataset.attributes] == [None, tuple("01234"), None]
    assert "--ignore 5" in notes(dataset)


def test_options_by_given_name(read):
    dataset = read(table(lambda n: f"{n} {n % 4} {n % 5} {n % 2}"), nominal=("a2",))
    assert [(c.name, c.nominal) for c in dataset.columns[1:3]] == [("a1", False), ("a2", True)]


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"label": "z"}, "w, w and class"),
        ({"keep": ("4",)}, "1 to 3"),
        ({"ignore": ("w",)}, "share the name"),
        ({"ignore": ("1", "2")}, "--keep"),
        ({"label": "1", "ignore": ("1",)}, "both to be the class and to be left out"),
        ({"label": "1", "numeric": ("3",)}, "not a number"),
    ],
)
def test_bad_choices(read, options, mention):
    with refused(mention):
        read("w,w,class\n1,2,a\n3,4,b\n", **options)


def test_a_recurring_word_makes_grades_nominal(read):
    dataset = read("2 a\n3 a\n5more b\n2.0 b\n5more a\n4 a\n")
    assert dataset.attributes[0].levels == ("2", "3", "4", "5more")


def test_a_recurring_word_among_measurements_is_an_error(read):
    text = table(lambda n: f"{n / 7 if n % 9 != 4 else 'none'} {n % 2}")
    with refused("line 5", "none"):
        read(text)
    dataset = read(text, numeric=("1",))
    assert np.isnan(dataset.train.values).sum() == dataset.columns[0].missing == 4
    assert "lines 5, 14, 23 and 32" in notes(dataset)


def test_missing_values_and_classes(read):
    dataset = read("w,sky,class\n?,sun,a\n2,,b\n3,fog,NA\nNULL,sun,a\n5,rain,\n")
    assert rows(dataset) == [[None, "sun", "a"], [2, None, "b"], [None, "sun", "a"]]
    assert dataset.train.lines.tolist() == [2, 3, 5]
    assert "lines 4 and 6 (no class)" in notes(dataset)


def test_an_attribute_known_only_for_rows_without_a_class_is_left_out(read):
    assert names(read("w,h,class\n1,,a\n2,,b\n3,4,\n")) == ["w"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "+2", "2.0", "-1"], ("-1", "+2", "10")),
        (["b", "Yes", " yes", "B", "10", "9"], ("10", "9", "B", "b", "Yes")),
    ],
)
def test_class_order_and_spelling(read, labels, classes):
    assert read("w,class\n" + "".join(f"1,{label}\n" for label in labels)).classes == classes


def test_columns_and_arrays(read):
    dataset = read("id,w,sky,class\n1,4.3,sun,a\n2,?,fog,b\n3,7.9,sun,a\n")
    assert dataset.columns == (
        Column(1, "id", Role.IGNORED, "an id", False, "1 to 3", 0),
        Column(2, "w", Role.ATTRIBUTE, "", False, "4.3 to 7.9", 1),
        Column(3, "sky", Role.ATTRIBUTE, "", True, "2 values", 0),
        Column(4, "class", Role.CLASS, "named like a class", True, "2 values", 0),
    )
    train = dataset.train
    assert train.values.flags.c_contiguous
    assert (train.values.dtype, train.labels.dtype, train.lines.dtype) == (float, np.intp, np.intp)


@pytest.mark.parametrize("ignore", [("1,3",), ("a1, a3",), ("1,a3",), ("a3", "1")])
def test_ignored_columns_may_be_listed_and_keep_their_names(read, ignore):
    dataset = read("1 2 3 4 a\n5 6 7 8 b\n", ignore=ignore)
    assert [column.name for column in dataset.columns] == ["a1", "a2", "a3", "a4", "class"]
    assert names(dataset) == ["a2", "a4"]
    assert rows(dataset)[0] == [2, 4, "a"]


def test_ignoring_an_id_renames_nothing(read):
    text = table(lambda n: f"{n} {n % 4} {n % 5} {n % 2}")
    assert names(read(text, ignore=("1",))) == ["a1", "a2"]


def test_a_name_may_hold_a_comma(read):
    dataset = read("w;h;w,h;class\n1;2;3;a\n4;5;6;b\n", ignore=("w,h",), nominal=("h,w",))
    assert rows(dataset)[0] == ["1", "2", "a"]


def test_a_placeholder_in_most_rows_does_not_make_measurements_nominal(read):
    text = table(lambda n: f"{'x' if n % 8 else n + 0.5},{n % 2}", "w,class\n")
    with refused("line 3", "--nominal 1", "--numeric 1"):
        read(text)
    assert rows(read(text, numeric=("1",)))[:2] == [[0.5, "0"], [None, "1"]]


@pytest.mark.parametrize(
    ("cell", "noted"),
    [
        (lambda n: f"{n % 6}:30", True),
        (lambda n: "x" if n % 8 else n, True),
        (lambda n: f"x{n % 6}", False),
    ],
)
def test_nominal_quantities_get_a_note(read, cell, noted):
    dataset = read(table(lambda n: f"{n / 7},{cell(n)},{n % 2}", "h,w,class\n"))
    assert dataset.columns[1].nominal
    assert ("column 2 (w) is nominal" in notes(dataset)) == noted


@pytest.mark.parametrize(
    ("header", "row", "number", "ignored"),
    [
        ("subject,w,kind", lambda n: f"{n + 1},{n / 7},{n % 2}", 3, [1]),
        ("Participant No,w,kind", lambda n: f"{n // 4},{n / 7},{n % 2}", 3, [1]),
        ("student,w,kind", lambda n: f"{n // 20},{n / 7},{n % 2}", 3, []),
        ("w,sort,notes", lambda n: f"{n / 7},{'ab'[n % 2]},{['ok', 'seen', ''][n % 3]}", 2, [3]),
        ("w,sort,extra", lambda n: f"{n / 7},{'ab'[n % 2]},{'' if n % 5 else 'ok'}", 2, []),
        ("w,h,note", lambda n: f"{n / 7},{n / 9},{'CDE'[n % 3]}", 3, []),
    ],
)
def test_people_and_remarks(read, header, row, number, ignored):
    dataset = read(table(row, f"{header}\n"))
    assert (class_number(dataset), left_out(dataset), len(dataset.train)) == (number, ignored, 40)
    assert max(len(column.reason) for column in dataset.columns) <= 20


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("label,w,group\n" + lines(lambda n: f"p{n},{n / 7},{'ab'[n % 2]}", 30), [3]),
        (table(lambda n: f"{n / 7},{n % 3}", "target,w\n"), [2]),
    ],
)
def test_the_question_offers_every_column_that_could_be_meant(read, text, offered):
    with pytest.raises(UnclearClass) as caught:
        read(text)
    assert [number for number, _ in caught.value.candidates] == offered


def scattered(n, low, high):
    """Whole numbers in no order, all different if the range allows."""
    return low + int(np.random.default_rng(0).permutation(40)[n] * (high - low) / 40.3)


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    ("name", "cell", "is_id"),
    [
        ("Column1", lambda n: n, True),
        ("Kennung", lambda n: 1001 + 3 * n + n % 3, True),
        ("X", lambda n: n + 1 if n not in (7, 21) else 90 - n, True),
        ("próba", lambda n: n % 20 + 1, True),
        ("fila", lambda n: 1 + np.random.default_rng(1).permutation(40)[n], True),
        ("Konto", lambda n: scattered(n, 15_000_001, 16_000_000), True),
        ("Unnamed: 0.1", lambda n: scattered(n, 0, 900), True),
        ("Meilen", lambda n: scattered(n, 500, 90_000), False),
        ("pensja", lambda n: scattered(n, 100_000, 900_000), False),
        ("edad", lambda n: 18 + n, False),
        ("year", lambda n: 1980 + n, False),
        ("hora", lambda n: n % 24 + 0.5, False),
    ],
)
def test_a_counter_in_any_place_under_any_name(read, place, name, cell, is_id):
    def row(cells, more):
        return ",".join([*cells[:place], str(more), *cells[place:]])

    header = row(["w", "h", "sort"], name)
    dataset = read(
        table(lambda n: row([f"{n % 7}.5", f"{n % 9}.5", "ab"[n % 2]], cell(n)), f"{header}\n")
    )
    assert (dataset.label, name not in names(dataset)) == ("sort", is_id or name.startswith("Un"))
    assert len(dataset.attributes) == (2 if is_id else 3)


def test_the_only_attribute_is_no_counter(read):
    assert names(read(table(lambda n: f"{n},{'ab'[n // 20]}", "x,kind\n"))) == ["x"]


@pytest.mark.parametrize(
    ("header", "row", "offered"),
    [
        ("typ,cap,odor,site", lambda n: f"{'ep'[n % 2]},c{n % 3},o{n % 4},s{n % 5}", [1, 4]),
        ("default,p,q,r", lambda n: f"{n % 2},{n % 7},{n % 8},{n % 9}", [1, 4]),
        ("lived,w,port", lambda n: f"{n % 2},{n / 7},{['', 'S', 'C'][n % 9 and n % 2 + 1]}", None),
        (
            "lived,sex,port",
            lambda n: f"{n % 2},{'mf'[n // 20]},{(n % 9 and 'SCQ'[n % 3]) or ''}",
            [1, 2],
        ),
        ("type,p,q,r", lambda n: f"{n % 4},{n % 2},{n % 3 % 2},{n % 5 % 2}", [1, 4]),
        ("a,b,c,d,e", lambda n: f"{n % 2},{n % 2},{n % 3 % 2},{n % 5 % 2},{n % 7 % 2}", None),
        ("type,w,grade", lambda n: f"{'rw'[n % 2]},{n / 7},{n % 5 + 3}", None),
        ("default,p,q,y", lambda n: f"{n % 2},{n % 3 % 2},{n % 5 % 2},{n % 7 % 2}", None),
    ],
)
def test_the_last_column_is_doubted_only_with_cause(read, header, row, offered):
    text = table(row, f"{header}\n")
    if not offered:
        assert read(text).label == header.split(",")[-1]
        return
    with pytest.raises(UnclearClass) as caught:
        read(text)
    assert [number for number, _ in caught.value.candidates[:2]] == offered


@pytest.mark.parametrize(("last", "named"), [("card", True), ("result", False)])
def test_other_candidates_are_named_where_only_position_speaks(read, last, named):
    dataset = read(table(lambda n: f"{n / 7},{n % 2},{n % 3 % 2}", f"w,loan,{last}\n"))
    assert (dataset.label, "(loan) could be too" in notes(dataset)) == (last, named)


def test_columns_that_give_the_class_away(read):
    def row(n):
        return f"{n % 7},{n % 2 + 5},{n % 2 + n / 99},v{n % 4},{'ab'[n % 2]}"

    dataset = read(table(row, "w,code,rise,town,class\n"))
    assert (left_out(dataset), dataset.columns[1].reason) == ([2], "the class again")
    assert [note.advice[0].value for note in dataset.notes if "decides" in note.text] == [3, 4]
    assert left_out(read(table(row, "w,code,rise,town,class\n"), keep=("code",))) == []
    assert left_out(read(table(row))) == left_out(read("w,c,r,t,class\n" + lines(row, 19))) == []


@pytest.mark.parametrize(
    "gap", ["#N/D", "#¡DIV/0!", "#WERT!", "#Н/Д", "Err:502", ".", ".B", "\\N", "<undefined>"]
)
def test_gaps_and_errors_are_no_classes(read, gap):
    text = f"w;class\n{gap};a\n2;{gap}\n3;b\n"
    assert rows(read(text)) == [[None, "a"], [3, "b"]]
    assert gap in read(text.replace(f"{gap};", "1;"), word=(gap,)).classes


def test_merged_spellings_are_named(read):
    text = "1 Yes\n2 yes\n3 no\n"
    assert 'read "yes" as "Yes"' in notes(read(text))
    assert read(text, merge=False).classes == ("no", "Yes", "yes")
    assert read("1 AA\n2 Aa\n", "3 Aa\n").test.labels.tolist() == [1]
    assert read("1 AA\n2 Aa\n", merge=True).classes == ("AA",)


def test_ranges(read):
    text = "a,b,c,d,1-2,class\n1,2,3,4,5,x\n"
    assert names(read(text, ignore=("2-4",))) == ["a", "1-2"]
    assert names(read(text, ignore=("1-2, 3 - 4",))) == ["a", "b"]
    with refused('no column "4-9"'):
        read(text, ignore=("4-9",))


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ({"keep": ("3",)}, "column 3 (class) is the class"),
        ({"numeric": ("class",)}, "column 3 (class) is the class"),
        ({"ignore": ("3",)}, "so column 2 (h) is the class instead"),
        ({"ignore": ("1",), "nominal": ("1",)}, "no effect"),
    ],
)
def test_a_choice_with_no_effect_gets_a_note(read, options, mention):
    text = "w,h,class\n1,0,7\n2,1,8\n"
    assert mention in notes(read(text, **options))
    assert read(text, keep=("1",), nominal=("3",)).notes == ()


def two_words(n):
    return f"{'ABCDEFGHIJKL'[n]}na {'LKJIHGFEDCBA'[n]}ski"


@pytest.mark.parametrize(
    ("name", "cell", "left"),
    [
        ("Ruderer", lambda n: two_words(n % 12), True),
        ("first name", lambda n: two_words(n % 12)[:3], True),
        ("subject", lambda n: f"S{n % 10}", True),
        ("job", lambda n: two_words(n % 12 if n % 3 == 1 or n < 12 else 0), False),
        ("colour", lambda n: two_words(n % 12)[:3], False),
    ],
)
def test_names_that_recur_stay_out_and_are_offered_as_groups(read, name, cell, left):
    dataset = read(table(lambda n: f"{cell(n)},{n / 7},{n // 3 % 2}", f"{name},w,class\n"))
    assert (name not in names(dataset), "--group 1" in notes(dataset)) == (left, left)
    assert (dataset.train.names is not None) == left


def test_names_in_the_last_column_are_the_class_only_if_nothing_else_could_be(read):
    assert len(read(table(lambda n: f"{n / 7},{two_words(n % 12)}")).classes) == 12
    with refused("holds names", "It could be column 1"):
        read(table(lambda n: f"{n // 3 % 2},{n / 7},{two_words(n % 12)}"))


@pytest.mark.parametrize(("second", "kept"), [("w", ["w"]), ("Y", ["X", "Y"])])
def test_the_counter_of_r_stays_out_of_a_short_file(read, second, kept):
    assert names(read(f"X,{second},class\n1,5,a\n2,3,b\n4,8,a\n7,1,b\n")) == kept


@pytest.mark.parametrize(("other", "noted"), [("EU", True), ("Europe", False)])
def test_na_among_codes_gets_a_note(read, other, noted):
    dataset = read(f"w,place,class\n1,NA,a\n2,{other},b\n3,AS,a\n")
    assert ("--word NA" in notes(dataset)) == noted
