"""An output's name is honoured or refused."""

from pathlib import Path

import pytest

from tui_knn.errors import InputError
from tui_knn.views.formats import format_of

FOREIGN = """csv.gz CSV.GZ json.bz2 csv.xz csv.zst csv.zip tar.gz tgz 7z csv.Z parquet Parquet pq
feather arrow xlsx xlsm xlsb xls ods pdf docx rtf odt tex xml yaml jsonl ndjson arff pkl npy npz
h5 db sqlite sqlite3 rds sav dta mat png jpg svg ipynb tsv TAB xlsx. csv.xlsx"""


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.txt", "text"), ("a.CSV", "csv"), ("a.htm", "html"), ("a.markdown", "markdown"),
        ("a.v2.Json", "json"), ("wine.xlsx.md", "markdown"), ("a.csv ", "csv"), (".csv", "csv"),
        ("results", None), ("csv", None), ("results.v2", None), ("k0.5", None), ("a.out", None),
        ("a.log", None), ("a.dat", None), ("iris.csv.report", None), ("a.gz/results", None),
    ],
)  # fmt: skip
def test_the_last_ending_chooses_the_format(name, form):
    assert format_of(Path(name)) == form


@pytest.mark.parametrize("asked", [None, "csv"])
def test_an_ending_of_a_format_that_is_not_written_is_refused(asked):
    for ending in FOREIGN.split():
        with pytest.raises(InputError, match=r"Use .*\.csv"):
            format_of(Path(f"a.{ending}"), asked)


def test_an_ending_may_not_contradict_the_format_that_is_asked_for():
    for name, asked in ("a.csv", "json"), ("a.HTML", "text"), ("a.json", "svg"):
        with pytest.raises(InputError, match=f"promises .*, not {asked}"):
            format_of(Path(name), asked)
    for name, asked in ("a.txt", "csv"), ("a.htm", "html"), ("a.v2", "json"), ("a.svg", "svg"):
        assert format_of(Path(name), asked) == asked


def test_rows_with_tabs_may_be_called_so():
    assert format_of(Path("a.tsv"), tabs=True) == "csv"
    with pytest.raises(InputError, match="not json"):
        format_of(Path("a.tsv"), "json", tabs=True)


def test_a_refused_name_is_never_written(run):
    outcome = run("report --sample worked --output report.csv.gz")
    assert (outcome.status, [*Path().iterdir()]) == (2, [])
    assert ".gz cannot be written" in outcome.err
