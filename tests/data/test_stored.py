"""JSON and Parquet, and the formats that are only named."""

import json
from compression import zstd

import pytest

from tests.data.tables import names, refused, rows

RECORDS = [{"w": 1.5, "wet": True, "kind": "a"}, {"kind": "żuk", "w": None}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps({"count": 2, "tags": ["x"], "rows": RECORDS}, indent=2),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
        zstd.compress(json.dumps(RECORDS).replace(", ", " " * 3_000_000 + ",").encode()),
    ],
    ids=["list", "under a key", "lines", "UTF-16", "one long line in zstd"],
)
def test_json_records(read, content):
    dataset = read(content)
    assert names(dataset) == ["w", "wet"]
    assert rows(dataset) == [[1.5, "true", "a"], [None, None, "żuk"]]


def test_a_key_that_the_first_record_lacks_is_not_the_class(read):
    assert read(json.dumps([{"sort": "a"}, {"w": "x", "sort": "b"}])).label == "sort"


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        ('[{"w": 1, "kind": "a"},\n{"w": 2', "line 2"),
        ('[{"w": [1, 2], "kind": "a"}]', '"w" holds lists'),
        ('// saved\n[{"w": 1, "kind": "a"}]', "as JSON"),
        ("[[1, 2], [3, 4]]", "no list of records"),
        ("[" * 100_000, "JSON"),
        ("-- dump\n/*!40101 SET x */;\nDROP TABLE t;\nINSERT INTO t VALUES (1,'a');\n", "SQL dump"),
        ("PRAGMA foreign_keys=OFF;\nCREATE TABLE t(a,b);\n", "SQL dump"),
        (b"MATLAB 7.3 MAT-file\0\1", "MATLAB"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_what_is_refused_by_name(read, content, mention):
    with refused(mention):
        read(content)


def test_a_table_of_queries_is_no_dump(read):
    assert len(read("query,n,class\ninsert into t x,1,bad\nselect 1,2,good\n").train) == 2


def test_the_index_of_pandas_is_no_class_and_long_ids_keep_their_digits(read):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    ids = [2**60 + n * 37 for n in range(30)]
    columns = {"konto": ids, "w": [1.5, 2.5] * 15, "pet": [*"abc"] * 10, "year": [1, 2] * 15}
    dataset = read(pandas.DataFrame(columns).set_index("year").to_parquet())
    assert (dataset.label, names(dataset)) == ("pet", ["w"])
    assert list(dataset.train.names) == list(map(str, ids))
