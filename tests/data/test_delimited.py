"""One table, saved in many ways, and the ways in which it can be broken."""

import pytest

from tests.data.examples import BODY, CSV, NAMED
from tests.data.tables import lines, names, notes, refused, rows

TABLE = [[1.5, 2, "red"], [-3, 4.25, "blue"], [5, 6, "red"]]


@pytest.mark.parametrize("content", NAMED.values(), ids=NAMED)
def test_ways_of_saving(read, content):
    dataset = read(content)
    assert (names(dataset), rows(dataset)) == (["w", "h"], TABLE)


@pytest.mark.parametrize("top", ["", "# class is last\n", "# the training data\n", "Shapes\n"])
def test_no_header(read, top):
    dataset = read(top + BODY.replace(",", " "))
    assert (names(dataset), rows(dataset), dataset.notes) == (["a1", "a2"], TABLE, ())


def test_lines_and_layout(read):
    system = read('# note\nw;kind\n1,5;"two\nlines"\n\n2;b\n').train
    assert system.lines.tolist() == [3, 6]
    assert system.layout == "UTF-8, semicolons, decimal commas, header on line 2"


def test_cp1250(read):
    text = "długość;gatunek\n1;żółć\n2;gęś\n3;źdźbło\n"
    assert read(text.encode("cp1250")).classes == ("gęś", "źdźbło", "żółć")


def test_encoding_option(read):
    content = "1 да\n2 нет\n".encode("cp1251")
    assert read(content, encoding="cp1251").classes == ("да", "нет")
    with refused("line 1", "--encoding"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "1\t2\tdark red\n3\t4\tpale blue\n",
        '1 2 "dark red"\n3 4 "pale blue"\n',
        "1,2,dark red\n3,4,pale blue\n",
        "top left width  h  kind\n1          2  dark red\n3          4  pale blue\n",
    ],
)
def test_spaces_inside_cells(read, text):
    assert rows(read(text)) == [[1, 2, "dark red"], [3, 4, "pale blue"]]


@pytest.mark.parametrize(
    ("extra", "line"),
    [
        ("w,h,kind\n", 5),
        ("Total,12.25,\n", 5),
        ("3.5,12.25,Sum\n", 5),
        ("#7,8,red\n", 5),
        ("Source: our lab,,\n", 5),
    ],
)
def test_a_skipped_row_that_could_be_data_is_noted(read, extra, line):
    dataset = read(CSV + extra)
    assert rows(dataset) == TABLE
    assert f"line {line}" in notes(dataset)


def test_tabs_beside_commas_and_spaces_in_text(read):
    text = "owner\tstreet\tw\tkind\n" + "Smith, Ann\t12 Main St\t1\tdark red\n" * 50
    assert rows(read(text))[0] == ["Smith, Ann", "12 Main St", 1, "dark red"]


def test_a_class_with_a_telling_name_takes_no_row_silently(read):
    train, test = "1 2 survived\n3 4 died\n5 6 survived\n", "1 2 survived\n3 4 died\n"
    dataset = read(train, test)
    assert (len(dataset.train), len(dataset.test)) == (3, 2)
    assert "--no-header" in notes(read(test + "5 6 died\n"))


def test_one_word_does_not_make_a_test_row_a_header(read):
    assert len(read("2 a\n3 a\n5more b\n5more b\n", "5more a\n2 b\n3 b\n").test) == 3


def test_the_test_file_inherits_the_decimal_mark(read):
    assert read("1.234;2,5;a\n", "2.000;3;a\n").test.values.tolist() == [[2000, 3]]


def test_a_repeated_header_over_words_is_no_object(read):
    dataset = read("sky,class\nsun,yes\nrain,no\nsky,class\nsun,no\n")
    assert dataset.classes == ("no", "yes")


def test_units_under_the_header(read):
    dataset = read(CSV.replace("kind\n", "kind\ncm,cm,\n"))
    assert (names(dataset), rows(dataset)) == (["w", "h"], TABLE)
    assert "line 2" in notes(dataset)


def test_a_class_called_average_is_no_total(read):
    assert read("1 9 good\n2 8 bad\n3 7 good\n9 1 average\n").classes[0] == "average"


@pytest.mark.parametrize("header", ["", "class,r,g\n"])
def test_a_class_may_begin_with_a_hash(read, header):
    dataset = read(header + "#f00,1.5,2.5\n# note\n#00f,3.5,4.5\n#f00,5.5,6.5\n#00f,7.5,8.5\n")
    assert (dataset.classes, len(dataset.train)) == (("#00f", "#f00"), 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w h kind\nann 1.5 2 a\nbo 3 4 b\ncy 5 6 b\n", ["w", "h"]),
        ("y1 1.5 2 a\ny2 3 4 b\ny3 5 6 b\n", ["a1", "a2"]),
        ('"w" "h" "kind"\n"1" 1.5 2 "a"\n"2" 3 4 "b"\n', ["w", "h"]),
        (",w,h,kind\n0,1.5,2,a\n1,3,4,b\n", ["w", "h"]),
        ("Unnamed: 0,w,h,kind\n7,1.5,2,a\n1,3,4,b\n", ["w", "h"]),
        ("#,w,h,kind\n1,1.5,2,a\n2,3,4,b\n", ["w", "h"]),
        ("400,410,class\n1.5,2,a\n3,4,b\n", ["400", "410"]),
        ("0,1,2\n1.5,2,a\n3,4,b\n5,6,a\n", ["0", "1"]),
        ("x,y,c\n1,2,c\n3,4,d\n", ["x", "y"]),
        ("sky,wind,play\nsun,low,yes\nsun,low,no\nrain,low,no\n", ["sky", "wind"]),
        ("sun,low,yes\nsun,high,no\nrain,low,no\n", ["a1", "a2"]),
    ],
)
def test_headers(read, text, expected):
    assert names(read(text)) == expected


def test_years_could_be_names_or_data(read):
    text = "2020,2021,2022,kind\n" + lines(lambda n: f"{n % 5},{n % 7},{n % 3},{'ab'[n % 2]}", 20)
    with refused("--header", "--no-header"):
        read(text)
    assert names(read(text, header=True)) == ["2020", "2021", "2022"]
    assert len(read(text, header=False).train) == 21


def test_thousands(read):
    dataset = read('w,h,kind\n"1,234",2.5,a\n"1,234,567",3,b\n')
    assert rows(dataset) == [[1234, 2.5, "a"], [1234567, 3, "b"]]
    assert "read as 1234" in notes(dataset)
    assert rows(read("1.234;2,5;a\n7;1,234;b\n")) == [[1234, 2.5, "a"], [7, 1.234, "b"]]


def test_a_comma_that_reads_two_ways(read):
    text = "1,234\t2\ta\n7\t3\tb\n"
    with refused("line 1", "1,234", "--decimal"):
        read(text)
    assert [rows(read(text, decimal=mark))[0][0] for mark in ",."] == [1.234, 1234]


@pytest.mark.parametrize(
    ("content", "mentions"),
    [
        ("", ["train.txt", "empty"]),
        (" \n\n", ["empty"]),
        ("# only a comment\n", ["no rows"]),
        ("w,h,class\n", ["no rows"]),
        ("1\n2\n3\n", ["one column", "--delimiter"]),
        ("1 2 a\n7 b\n8 9 b\n", ["line 2", "2 values", "3 columns"]),
        ("7 b\n1 2 a\n8 9 b\n", ["line 1", "2 values"]),
        ("1 2 a\n8 9 b\n1 2 3 b\n", ["line 3", "4 values"]),
        ("w,h,class\n1,5,2,5,a\n3,5,4,5,b\n", ["line 1", "3 names", "5 values"]),
        ("1 l a\n2 3 a\n4 5 b\n", ["line 1", "column 2", '"l"', "--nominal 2", "--header"]),
        ("l a\n2 a\n4 b\n", ["line 1", '"l"']),
        ("1 2 a\n2 - a\n4 5 b\n3 - b\n1 2 b\n", ["line 2", '"-"', "--numeric 2"]),
        ("1 2 a\n-inf 3 b\n", ["line 2", "column 1", "-inf", "infinite"]),
        ("1 2 a\n1e101 3 b\n", ["line 2", "1e101"]),
        ("1 2 a\n1e-101 3 b\n", ["line 2", "1e-101"]),
        ("1 2 a\n1e-999 3 b\n", ["line 2", "1e-999"]),
        ('1,2,a\n3,4,"b\n5,6,a\n7,8,b\n', ["line 2", "quote"]),
        ('1,2,a\n3,4,"b\n5,6,a"\n7,8,b\n', ["line 2", "quote"]),
        (lines(lambda n: f"{n}.5 cm,{n},{'ab'[n % 2]}", 9), ["line 1", '"cm"', "--nominal 1"]),
        ("<html><table>", ["HTML", "CSV"]),
        (b"\x1f\x8b\x08\x00" + bytes(range(256)), ["compressed"]),
    ],
)
def test_refusals(read, content, mentions):
    with refused(*mentions):
        read(content)


@pytest.mark.parametrize(
    ("option", "value"), [("delimiter", "::"), ("decimal", ";"), ("encoding", "hex")]
)
def test_bad_options(read, option, value):
    with refused(f"--{option}"):
        read(CSV, **{option: value})


def test_delimiter_option(read):
    assert rows(read(CSV.replace(",", ":"), delimiter=":")) == TABLE
    assert rows(read(CSV.replace(",", "\t"), delimiter="tab")) == TABLE


def test_text_with_control_characters(read):
    dataset = read("w,class\n1,\x1b[31mżółć\x1b[0m\n2,b\x07\n")
    assert rows(dataset) == [[1, "\x1b[31mżółć\x1b[0m"], [2, "b\x07"]]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("6,3, 4,4, a\n7,0, 5,2, b\n", [6.3, 4.4, "a"]),
        ("w, h, class\n6,3, 4, a\n7, 5,2, b\n", [6.3, 4, "a"]),
        ("6,3, a\n7,0, b\n", [6, 3, "a"]),
        ("6,3,1, 4, a\n7,0,2, 5, b\n", [6, 3, 1, 4, "a"]),
    ],
)
def test_decimal_commas_between_commas_with_spaces(read, text, first):
    assert rows(read(text))[0] == first


@pytest.mark.parametrize(
    "text",
    [
        " w   | h    | kind\n-----+------+-----\n 1.5 | 2 | red\n -3 | 4.25 | blue\n 5 | 6 | red\n"
        "(3 wiersze)\n",
        "mysql> select * from t;\n+--+--+--+\n| w | h | kind |\n+--+--+--+\n| 1.5 | 2 | red |\n"
        "| -3 | 4.25 | blue |\n| 5 | 6 | red |\n+--+--+--+\n3 rows in set (0.00 sec)\n",
        "## Shapes\n\n|w|h|kind|\n|:--|--:|:-:|\n|1.5|2|red|\n|-3|4.25|blue|\n|5|6|red|\n",
        "┌─┬─┬─┐\n│ w │ h │ kind │\n├─┼─┼─┤\n│ 1.5 │ 2 │ red │\n│ -3 │ 4.25 │ blue │\n"
        "│ 5 │ 6 │ red │\n└─┴─┴─┘\n",
        "w    h     kind\n---  ----  ----\n1.5  2     red\n-3   4.25  blue\n5    6     red\n\n"
        "(3 rows affected)\n",
    ],
    ids=["postgres", "mysql", "markdown", "boxes", "dashes"],
)
def test_ruled_tables(read, text):
    dataset = read(text)
    assert (names(dataset), rows(dataset), dataset.notes) == (["w", "h"], TABLE, ())
    assert dataset.columns[0].number == 1


@pytest.mark.parametrize(
    "top", ["# w h kind\n", "#w h kind\n# -------\n", "# Shapes\n% w h kind\n"]
)
def test_a_header_behind_a_comment_mark(read, top):
    assert names(read(top + BODY.replace(",", " "))) == ["w", "h"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("w,h,kind,", lambda n: f",{n / 7},{n / 9},{'ab'[n % 2]}"),
        ("w,h,class,", lambda n: f"{n},{n / 7},{n / 9},{'ab'[n % 2]}"),
        (",w,h,kind", lambda n: f"{n / 7},{n / 9},{'ab'[n % 2]},"),
        ("w,h,d", lambda n: f"{n * 7919 % 9000},{n / 7},{n / 9},{n / 3}"),
        ("w,h,d,e,f", lambda n: f"{n / 7},{n / 9},{n / 3},{n % 2}"),
    ],
)
def test_names_that_do_not_line_up(read, header, row):
    with refused("line 1", "header"):
        read(f"{header}\n" + lines(row, 12))


def test_a_header_that_lacks_only_the_class(read):
    dataset = read(
        "miles,w,h\n" + lines(lambda n: f"{n * 7919 % 9000},{n / 7},{n / 9},{n % 2}", 12)
    )
    assert (names(dataset), dataset.label) == (["miles", "w", "h"], "class")


def test_a_short_header_may_name_the_ids(read):
    dataset = read("id,w,h\n" + lines(lambda n: f"{n + 1},{n % 5},{n / 9},{n % 2}", 12))
    assert (names(dataset), dataset.label) == (["w", "h"], "class")


def test_a_quoted_cell_may_hold_lines_with_many_commas(read):
    assert len(read('w,about,class\n1,"a, b, c, d\ne, f, g",x\n2,ok,y\n').train) == 2


def test_points_among_hundreds_may_part_thousands(read):
    text = "mass;kind\n854;a\n1.733;b\n2.917;a\n"
    with pytest.raises(ValueError, match=r'line 3, column 1: the point in "1\.733" could mark'):
        read(text)
    assert read(text, decimal=",").train.values.ravel().tolist() == [854, 1733, 2917]
    assert read(text.replace("854", "8")).train.values.ravel().tolist() == [8, 1.733, 2.917]


def test_classes_that_are_one_number_merge_with_a_note_or_stay_apart(read):
    text = "x,class\n" + "1.5,1.1\n2.5,1.10\n3.25,1.2\n" * 4
    assert read(text).classes == ("1.1", "1.2")
    assert 'read "1.10" as "1.1"' in notes(read(text))
    assert read(text, merge=False).classes == ("1.1", "1.10", "1.2")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "длина ширина сорт груша яблоко"),
        ("cp949", "무게 길이 품종 배 사과"),
        ("gbk", "重量 密度 类别 好瓜 坏瓜"),
        ("cp932", "重さ 長さ 種類 みかん りんご"),
        ("cp1254", "ağırlık genişlik sınıf çilek şeftali"),
        ("cp1250", "waga wiek gatunek mąka gruszka"),
    ],
)
def test_other_alphabets(read, encoding, words):
    *header, one, other = words.split()
    text = ";".join(header) + "\n" + lines(lambda n: f"{n}.5;{n}.25;{[one, other][n % 2]}", 24)
    dataset = read(text.encode(encoding), f"1;2;{one}".encode(encoding))
    assert (dataset.label, set(dataset.classes)) == (header[-1], {one, other})


@pytest.mark.parametrize(
    "cells",
    [['"as seen', "b", "c"], ["a", "b", '"c'], ['"a', '"b', "c"], ['"a', "b", 'c 5"']],
    ids=" ".join,
)
def test_between_tabs_an_open_quote_is_part_of_its_cell(read, cells):
    text = "w\tsaid\tclass\n" + "".join(f"{n}.5\t{cell}\tx\n" for n, cell in enumerate(cells))
    assert [row[1] for row in rows(read(text))] == cells


def test_between_tabs_a_closed_quote_may_still_hold_lines(read):
    dataset = read('w\tsaid\tclass\n1.5\t"a\nb"\tx\n2.5\tc\ty\n')
    assert rows(dataset) == [[1.5, "a\nb", "x"], [2.5, "c", "y"]]
