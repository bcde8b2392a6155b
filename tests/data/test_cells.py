import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tui_knn.data import cells
from tui_knn.data.cells import decimal_mark, is_missing, parse_number, read_number, word_key


@pytest.mark.parametrize(
    ("text", "number"),
    [
        (" 2 ", 2),
        ("+.5", 0.5),
        ("2,5", 2.5),
        ("−1,5e2", -150),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("1'234'567", 1234567),
        ("0,123", 0.123),
    ],
)
def test_numbers(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "inf", "1e999", "nan", "1_000", "0x1f", "1.2.3", "1 2", "2²"])
def test_not_finite_numbers(text):
    assert parse_number(text) is None


def test_the_decimal_mark_settles_only_what_reads_two_ways():
    assert [read_number(t, ",") for t in ("1.234", "1,234", "1.25")] == [1234, 1.234, 1.25]
    assert [read_number(t, ".") for t in ("1.234", "1,234", "1,25")] == [1.234, 1234, 1.25]


@pytest.mark.parametrize(
    ("cells", "mark"),
    [(["1,234", "2.5"], "."), (["1.234.567"], ","), (["1,234"], None), (["1,5", "2.5"], None)],
)
def test_decimal_mark(cells, mark):
    assert decimal_mark(cells) == mark


def test_missing():
    assert all(map(is_missing, ["?", " ", "NA", "NaN", "NULL", "MISSING", "<null>", "#N/A"]))
    assert not any(map(is_missing, ["0", "-", "none", "Na"]))


def test_spellings_of_one_value():
    assert len({word_key(text) for text in ("2", "2.0", "+2", "2,0")}) == 1
    assert len({word_key(text) for text in ("żółw", " ŻÓŁW ", "z\u0307o\u0301łw")}) == 1
    assert word_key("-0") == word_key("0")
    assert word_key("a") != word_key("A")


@given(st.text("019.,'eE+- :/aInfr#?_", max_size=8).map(str.strip) | st.just("Err:502"))
@settings(max_examples=500)
def test_the_shortcut_for_codes_takes_only_words(text):
    if cells.PLAIN_CODE.fullmatch(text):
        assert cells.is_word(text)
        assert cells.clean(text) == text
