"""The formats that declare their columns, and the sparse ones."""

import pytest

from tests.data.examples import ARFF, FILES, RSES
from tests.data.tables import names, notes, refused, rows


@pytest.mark.parametrize(("layout", "text"), FILES.items(), ids=FILES)
def test_declarations(read, layout, text):
    dataset = read(text)
    assert dataset.train.layout.startswith(layout)
    assert names(dataset) == ["top width", "grade"]
    assert rows(dataset) == [[0, "2", "dark, red"], [None, "1", "it's"]]


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_options_override_declarations(read, text):
    number = {column.name: str(column.number) for column in read(text).columns}
    dataset = read(text, numeric=(number["grade"],), nominal=(number["top width"],))
    assert [row[:2] for row in rows(dataset)] == [["0", 2], [None, 1]]
    dataset = read(text, label=number["grade"], ignore=(number["top width"],))
    assert (dataset.classes, names(dataset)) == (("1", "2"), ["kind"])


def test_a_column_declared_aside_can_be_kept(read):
    assert "weight" in names(read(FILES["Orange"], keep=("4",)))


def test_a_wrong_count_of_objects_is_noted(read):
    assert "declares 2 objects but has 1" in notes(read(RSES + "1,2,a\n"))


def test_libsvm(read):
    dataset = read("# note\n+1 1:0.5 3:2 # first\n-1\n-1 qid:4 2:1e-3\n")
    assert rows(dataset) == [[0.5, 0, 2, "+1"], [0, 0, 0, "-1"], [0, 0.001, 0, "-1"]]
    assert dataset.train.lines.tolist() == [2, 3, 4]


def test_libsvm_files_share_their_widest_extent(read):
    dataset = read("1 1:5\n2 2:6\n", "2 0:7 3:8\n")
    assert names(dataset) == ["a1", "a2", "a0", "a3"]
    assert rows(dataset)[0] == [5, 0, 0, 0, "1"]
    assert rows(dataset, dataset.test) == [[0, 0, 7, 8, "2"]]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("@relation r\n@attribute w real\n", ["@data"]),
        ("@relation r\n@attribute w heavy\n@data\n", ["line 2", "@attribute NAME"]),
        ("@relation r\n@data\n1,2\n", ["no columns"]),
        (ARFF, ["no rows"]),
        (ARFF + "1,2,?,?\n1,2\n", ["line 9", "2 values"]),
        (ARFF + "x,2,?,?\n0,1,?,'dark, red'\nx,2,?,'dark, red'\n", ["line 10", "top width", '"x"']),
        (ARFF + "{0 1}\n{4 1}\n", ["line 9", "0 to 3"]),
        (RSES.replace("OBJECTS 2\n", "1 2 a\n"), ["line 6", "OBJECTS"]),
        ("\\beginheader\nw heavy\n\\endheader\n", ["line 2"]),
        ("1 1:2\n2 1:3\n1 1:2 1:3\n", ["line 3", "LIBSVM"]),
        ("1 1:2\n2 1:3\n1,2 1:2\n", ["line 3", "multi-label"]),
        ("1 1:2\n2 1:x\n", ["line 2", '"x"']),
    ],
)
def test_refusals(read, text, mentions):
    with refused(*mentions):
        read(text)


def arff(levels, body, relation="r"):
    return f"@relation {relation}\n@attribute w real % cm\n@attribute k {{{levels}}}\n@data\n{body}"


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        (arff("AA,Aa,NA,1.1,1.10", "1,AA\n2,Aa\n3,NA\n4,1.1\n5,1.10\n"), "AA|Aa|NA|1.1|1.10"),
        (arff("a b", "1,a % b, c\n2 b%\n3,,a,\n4, b, {0.5}\n"), "a|b|a|b"),
        (arff(r"'5%', 'a\tb', '?'", "1,'5%'\n2,'a\\tb'\n3,'?'\n4,?\n"), "5%|a\tb|'?'"),
        (arff("a,b", "1,b\n{0 2}\n{1 b}, {3}\n"), "b|a|b"),
        (
            arff("5%, dark red", "1, 5%\n2, dark red\n").replace("@data", "@inputs w\n@data"),
            "5%|dark red",
        ),
        ("k\tw\nsky\\ blue NA\tc\nclass\tunit=sq\\ m\nsky blue\t1\nNA\n~\t2\n", "sky blue|NA"),
        ("w\tk\nc\td\n\tclass\n~\tAA\n2\tAa\n3\t.\n4\n", "AA|Aa"),
        (RSES + "1 a NA\n#2 a b\n3 a MISSING\n4 a na\n", "NA|na"),
        ("\\beginheader\nw num\nk d nom\n\\endheader\n1,a.\n2,A.\n", "a|A"),
    ],
)
def test_a_format_has_the_last_word(read, text, classes):
    assert "|".join(row[-1] for row in rows(read(text))) == classes


def test_declarations_can_be_set_aside(read):
    assert read(arff("AA,Aa,b", "1,AA\n2,Aa\n3,c\n"), merge=True).classes == ("AA", "c")


def test_a_plain_test_file_has_the_declared_values(read):
    dataset = read(arff("NA,1.1,1.10", "1,NA\n2,1.1\n3,1.10\n"), "4,1.10\n5,NA\n")
    assert rows(dataset, dataset.test) == [[4, "1.10"], [5, "NA"]]


def test_a_number_may_be_the_mark_for_a_gap(read):
    text = "\\beginheader\nmissing_value -9\nw num\nk d nom\n\\endheader\n1,a\n-9,b\n"
    assert rows(read(text)) == [[1, "a"], [None, "b"]]


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        (arff("yes,no", "1,yes\n2,Yes\n"), 'line 6, column 2 (k): "Yes"'),
        ("w\tk\nc\ta b\n\tclass\n1\tc\n", '"c" is none of those declared'),
        ("@relation r\n@attribute bag relational\n", "relational"),
        (arff("0,1", "1,0\n", "'music: -C 2'"), "multi-label"),
        (arff("0,1", "1,0\n").replace("@data", "@outputs w, k\n@data"), "multi-label"),
        ("w\tp\tq\nc\td\td\n\tclass\tclass\n1\ta\tb\n", "multi-label"),
    ],
)
def test_what_a_format_rules_out(read, text, mention):
    with refused(mention):
        read(text)


def test_an_option_that_the_format_has_no_use_for(read):
    assert "no choice of header" in notes(read(FILES["ARFF"], header=True))
    for option in ("sheet", "test_sheet"):
        with refused("no workbook"):
            read("1,a\n", **{option: "1"})


@pytest.mark.parametrize("flags", ["\t\tclass", "\t\tc", "\t\t", ""])
def test_an_orange_header_may_list_the_values_of_every_column(read, flags):
    text = f"sky\twind\tplay\nsun fog\tlow high\tyes no\n{flags}\nsun\tlow\tyes\nfog\thigh\tno\n"
    assert rows(read(text)) == [["sun", "low", "yes"], ["fog", "high", "no"]]
