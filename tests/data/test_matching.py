"""Reading a test file by the training file's columns."""

import pytest

from tests.data.tables import notes, refused, rows

TRAIN = "id,w,sky,class\n1,1.5,sun,a\n2,3,fog,b\n"


@pytest.mark.parametrize(
    ("test", "label"),
    [
        ("id,w,sky,class\n9,7,fog,b\n", "b"),
        ("CLASS;Sky;W\nb;FOG;7\n", "b"),
        ("w,sky,label\n7,fog,b\n", "b"),
        ("w,more,sky,class\n7,0,fog,b\n", "b"),
        ("9 7 fog b\n", "b"),
        ("7 fog b\n", "b"),
        ("9 7 fog new\n", "new"),
        ("sky,w\nfog,7\n", None),
        ("9 7 fog\n", None),
        ("7 fog\n", None),
        ("9 7 fog ?\n", None),
        ("9,7,fog,\n", None),
    ],
)
def test_layouts(read, test, label):
    dataset = read(TRAIN, test)
    assert rows(dataset, dataset.test) == [[7, "fog", label]]


def test_a_header_in_the_test_file_only(read):
    dataset = read("1 2 a\n3 4 b\n", "w h kind\n5 6 b\n")
    assert rows(dataset, dataset.test) == [[5, 6, "b"]]


def test_a_forced_header_takes_no_row_from_the_test_file(read):
    train = "10,20,30\n1,2,0\n3,4,1\n"
    assert len(read(train, "5,6,1\n7,8,0\n", header=True).test) == 2
    assert len(read(train, train, header=True).test) == 2


def test_levels_and_classes_are_shared(read):
    dataset = read("sun 2\nfog 4.0\n", "hail 3\nFOG 4\n")
    assert dataset.attributes[0].levels == ("sun", "fog", "hail")
    assert dataset.classes == ("2", "3", "4.0")
    assert dataset.test.labels.tolist() == [1, 2]
    assert dataset.title == "train.txt and test.txt"


def test_an_extra_column_is_named(read):
    assert "column 2 (more)" in notes(read(TRAIN, "w,more,sky\n7,0,fog\n"))


def test_one_attribute_and_no_class(read):
    assert read("1 a\n9 b\n", "2\n8\n").test.values.tolist() == [[2], [8]]


@pytest.mark.parametrize(
    ("train", "test", "mentions"),
    [
        (TRAIN, "width,sky,class\n7,fog,b\n", ["test.txt lacks w", "width"]),
        (TRAIN, "id,w,sky,class\n", ["test.txt has no rows"]),
        (TRAIN, "id,w,sky,class\n9,x,fog,b\n", ["test.txt, line 2, column 2", '"x"']),
        ("1 2 3 4 a\n5 6 7 8 b\n", "1 2 a\n", ["3 columns", "5"]),
        ("1 2 3 a\n5 6 7 b\n", "1 2 a\n", ["3 columns", "4"]),
        ("1 2 3 0\n5 6 7 1\n", "1 2 0\n3 4 1\n5 6 0\n7 8 1\n", ["3 columns", "4"]),
    ],
)
def test_refusals(read, train, test, mentions):
    with refused(*mentions):
        read(train, test)


@pytest.mark.parametrize(
    ("train", "test", "mention"),
    [
        ("1 sun 0\n2 fog 1\n", "1 5 0\n2 6 1\n", 'column 2 of train.txt has words such as "sun"'),
        ("w,age,class\n6.3,18,a\n7,67,b\n", "1,6.3,18\n2,7,67\n", "column 3 (class)"),
        ("w,h,kind\n.5,2,a\n.7,3,b\n", "w,h,kind\n0,.5,2\n1,.7,3\n", "column 3 (kind)"),
        ("w,h,kind\n2,.5,0\n3,.7,1\n", "w,h,kind\n0,2,.5\n1,3,.7\n", "2 classes"),
        ("6 18 0\n7 67 1\n", "".join(f"{n} 6 {n + 18}\n" for n in range(12)), "2 classes"),
    ],
)
def test_columns_that_plainly_do_not_correspond(read, train, test, mention):
    with refused("test.txt does not have the columns", mention):
        read(train, test)


@pytest.mark.parametrize(("one", "other"), [("", "."), (".", "")])
def test_a_full_stop_after_every_class(read, one, other):
    dataset = read(f"1,no{one}\n2,yes{one}\n", f"3,yes{other}\n4,no{other}\n")
    assert dataset.classes == (f"no{one}", f"yes{one}")
    assert dataset.test.labels.tolist() == [1, 0]
    assert "full stop" in notes(dataset)


SIZES = "w,h,d,kind\n1.5,2.5,3,0\n4.5,5.5,6,1\n2.5,1.5,7,0\n"


@pytest.mark.parametrize(
    ("train", "test", "first"),
    [
        (SIZES, "w,h,d\n0.5,1.5,2,1\n3.5,4.5,5,0\n", [0.5, 1.5, 2, "1"]),
        (SIZES, "w h d\n1 0.5 1.5 2\n2 3.5 4.5 5\n", [0.5, 1.5, 2, None]),
        (SIZES, "w,d,kind\n0.5,1.5,2,1\n3.5,4.5,5,0\n", None),
        ("class,w,h\na,1.5,2\nb,3,4\n", "w,h\nb,1.5,2\nb,3,4\n", [1.5, 2, "b"]),
        ("w,h,kind\n1,2,0\n3,4,1\n", "w,h\n1,5,0\n2,6,1\n", None),
    ],
)
def test_a_test_header_one_name_short(read, train, test, first):
    if first is None:
        with refused("test.txt", "name"):
            read(train, test)
    else:
        dataset = read(train, test)
        assert rows(dataset, dataset.test)[0] == first


def test_unseen_words_and_empty_objects_are_named(read):
    said = notes(read(TRAIN, "w,sky,class\n1,snu,a\n?,?,b\n"))
    assert '"snu" (line 2)' in said
    assert "nothing but gaps on line 3" in said
    assert "gaps in column 2 (sky)" in notes(read(TRAIN, "w,sky\n1,\n2,\n"))


@pytest.mark.parametrize(
    "encodings",
    [("cp1250", "cp1250"), ("iso-8859-2", "iso-8859-2"), ("cp1250", "utf-8"), ("cp1250", "utf-16")],
)
def test_a_pair_is_decoded_together(read, encodings):
    texts = "długość;szerokość;klasa\n1;2;ćma\n3;4;osa\n", "1;2;ćma\n"
    dataset = read(*map(str.encode, texts, encodings, strict=False))
    assert (dataset.classes, dataset.attributes[0].name) == (("osa", "ćma"), "długość")
