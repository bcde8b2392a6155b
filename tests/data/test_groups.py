"""The column that `--group` names."""

import pytest

from tests.data.tables import names, refused, rows

TABLE = "w,kind,who\n1.5,a,Ann\n2.5,b,Bob\n3.5,a,ann\n4.5,b,\n5.5,a,\n6.5,,Cy\n"


def test_the_groups_stay_out_of_the_distance_and_a_gap_is_its_own(read):
    dataset = read(TABLE, group="who")
    assert (names(dataset), dataset.label) == (["w"], "kind")
    assert dataset.columns[2].reason == "it groups the objects"
    assert dataset.train.groups.tolist() == [0, 1, 0, 2, 3]


def test_there_are_no_groups_unasked(read):
    assert read(TABLE, label="kind").train.groups is None


def test_long_numbers_are_different_groups(read):
    text = "".join(f"{2**60 + n // 2} {n}.5 {'ab'[n % 2]}\n" for n in range(4))
    assert read(text, group="1").train.groups.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("test", "label"), [("7 1.5 b", "b"), ("1.5 b", "b"), ("1.5", None)])
def test_a_test_file_need_not_have_them(read, test, label):
    dataset = read("7 1.5 a\n7 2.5 b\n8 3.5 a\n", test, group="1")
    assert rows(dataset, dataset.test) == [[1.5, label]]
    assert dataset.test.groups is None


@pytest.mark.parametrize("other", [{"label": "who"}, {"keep": ("3",)}])
def test_they_can_have_no_other_part(read, other):
    with refused("group the objects"):
        read(TABLE, group="who", **other)
