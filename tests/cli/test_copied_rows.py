"""Whatever copies a file's rows gives them back as they were: predict, split, a mended table."""

import csv
import io
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.making import write
from tests.shared import SHARED, needs_shared
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.source_rows import NewColumn
from tui_knn.data.split import split_file
from tui_knn.errors import InputError
from tui_knn.study.plan import make_plan
from tui_knn.study.request import Request
from tui_knn.views.predictions import Predictions

TRAIN = "x,kind\n1.5,A\n2.5,B\n"
ROWS = SHARED / "wrong" / "rows"

texts = st.lists(
    st.text(st.characters(codec="utf-8") | st.sampled_from('=+-@＝",;\t\n\r \u200c1'), max_size=6),
    min_size=4,
    max_size=4,
)
styles = st.tuples(
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["", "\ufeff"]),
)


def typed(cells, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def guarded(cell):
    text = cell.strip()
    with suppress(ValueError):
        float(text.replace(",", "."))
        return cell
    return f"'{cell}" if len(text) > 1 and text[0] in "=+-@＝＋－＠" else cell


def table_of(notes, style):
    """Writes the table. Returns its rows as a copy must have them, and the options to read it."""
    delimiter, newline, encoding, mark = style
    rows = [["x", "note", "kind"]]
    rows += [[f"{n}.5", note.lstrip(" "), "AB"[n % 2]] for n, note in enumerate(notes)]
    text = "".join(typed(row, delimiter) + newline for row in rows)
    Path("table.csv").write_bytes((mark + text).encode(encoding))
    options = ReadOptions(ignore=("2",), delimiter=delimiter, encoding=encoding, header=True)
    return [typed(map(guarded, row), delimiter) for row in rows], options


def as_bytes(rows, style):
    _, newline, encoding, mark = style
    return (mark + "".join(row + newline for row in rows)).encode(encoding)


@given(texts, styles)
def test_any_text_comes_back_with_the_new_cells_after_it(notes, style):
    rows, options = table_of(notes, style)
    source = load("table.csv", "table.csv", options, originals=True).test.original
    copy = source.with_columns([NewColumn("new", ["p", "q"], np.array([0, 1, 1, 0]))])
    expected = map(style[0].join, zip(rows, ["new", *"pqqp"], strict=True))
    assert b"".join(copy.pieces) == as_bytes(expected, style)


@given(texts, styles)
def test_any_text_comes_back_from_a_split(notes, style):
    rows, options = table_of(notes, style)
    (train, test), _ = split_file("table.csv", Path("parts"), options, 0.5, 0, force=True)
    assert train.read_bytes() == as_bytes([rows[0], rows[1], rows[2]], style)
    assert test.read_bytes() == as_bytes([rows[0], rows[3], rows[4]], style)


@given(texts, styles)
def test_any_text_comes_back_in_a_mended_table(notes, style):
    rows, options = table_of(notes, style)
    train = load("table.csv", None, options, originals=True).train
    copy = train.original.mended([train.lines[1]], {train.lines[2]: "B"})
    assert b"".join(copy.pieces) == as_bytes([*rows[:2], rows[3][:-1] + "B", rows[4]], style)


def predicted(run, new, train=TRAIN, options=""):
    Path("new.csv").write_bytes(new.encode() if isinstance(new, str) else new)
    outcome = run(
        f"predict -k 1 --rule majority --output out.csv {options}",
        write("train.csv", train),
        "new.csv",
    )
    assert outcome.status == 0, outcome.err
    return Path("out.csv").read_bytes(), outcome.err


@pytest.mark.parametrize(
    "cell", ["=1+1", "-1+cmd|x", "-1 *A1", "+1|x", '"-1,x"', '"+a"', '" -1,x"', "＝1", "＠a"]
)
def test_a_formula_gets_an_apostrophe_and_a_note_counts_it(cell, run):
    written, told = predicted(run, f'note,x\n"plain",-1.5\n{cell},2.5\n{cell},1.5')
    safe = f"\"'{cell[1:]}" if cell.startswith('"') else f"'{cell}"
    assert written.decode().splitlines()[2] == f"{safe},2.5,B,0,1"
    assert "apostrophe before 2 cells" in told


@pytest.mark.parametrize("cell", ["a; -b", "-", "-1e5", '"-1,5"', "a@b", "\x1b[31m", '"Big" deal'])
def test_nothing_else_is_changed(cell, run):
    written, told = predicted(run, f"note,x\n{cell},2.5\n")
    assert written.decode().split("\n")[1] == f"{cell},2.5,B,0,1"
    assert "apostrophe" not in told


def test_bytes_that_decoding_would_not_give_back(run):
    row = b"\xfb\xfc,\x81\x81a,2.5"  # a letter with two codes, and the full-width =
    written, _ = predicted(run, b"n,o,x\n" + row, TRAIN, "--encoding cp932")
    assert written.splitlines()[1] == row.replace(b",", b",'", 1) + b",B,0,1"


def test_a_class_that_the_code_page_lacks_does_not_change_the_rows(run):
    written, told = predicted(run, b"n,x\nCaf\xe9 cr\xe8me,2.5\n", "x,kind\n1.5,A\n2.5,猫\n")
    assert written.splitlines()[1] == b"Caf\xe9 cr\xe8me,2.5,\\u732b,0,1"
    assert 'lacks letters of "猫"' in told


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("x,n\n2.5,a,\n1.5,b\n1.5,c\n", "x,n,,prediction\n2.5,a,,B\n1.5,b,,A\n1.5,c,,A\n"),
        ("sep=;\r\nx;n\r\n2,5;a\n", "sep=;\r\nx;n;prediction\r\n2,5;a;B\n"),
        ("n   x\n a  2.5  # odd\n", "n   x prediction\n a  2.5 B  # odd\n"),
        ("| n | x |\n|---|---|\n| a | 2.5 |\n", "\ufeffn,x,prediction\na,2.5,B\n"),
    ],
    ids=["uneven rows", "Excel's line", "spaces", "ruled"],
)
def test_the_new_cells_stand_under_their_names(new, expected):
    dataset = load(write("a", TRAIN), write("b", new), originals=True)
    codes = (dataset.test.values[:, 0] > 2).astype(int)
    copy = dataset.test.original.with_columns([NewColumn("prediction", ["A", "B"], codes)])
    assert b"".join(copy.pieces).decode() == expected


def test_only_some_columns_and_after_the_file_has_gone():
    files = write("a", TRAIN), write("b", 'x,"Id",n\r\n2.5,"0,7",=a\r\n')
    plan = make_plan(load(*files, originals=True), Request(metrics=("euclidean",)))
    os.remove("b")
    view = Predictions(plan, ["prediction,id"])
    assert (b"".join(view.copy.pieces), view.copy.notes) == (b'prediction,"Id"\r\nB,"0,7"\r\n', [])
    assert list(view.rows()) == [["prediction", "Id"], ["B", "0,7"]]
    with pytest.raises(InputError, match='no column "nope"'):
        Predictions(plan, ["nope"])


def test_a_mended_table_keeps_what_is_no_object():
    text = "# by hand\nx, kind\n1.5, A\n2.5, ?\n\n3.5, B\n4.5, B\n"
    rows = load(write("a", text), originals=True).train.original
    mended = b"".join(rows.mended([7], {3: "B,C"}).pieces).decode()
    assert mended == '# by hand\nx, kind\n1.5, "B,C"\n2.5, ?\n\n3.5, B\n'


def test_another_format_is_mended_as_csv():
    text = "@attribute x real\n@attribute c {a,b}\n@data\n1.10,a\n2,b\n3,b\n"
    rows = load(write("a", text), originals=True).train.original
    assert b"".join(rows.mended([5], {4: "b"}).pieces).decode() == "\ufeffx,c\n1.10,b\n3,b\n"


def test_parquet_gives_its_stored_values(run):
    pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {
        "zip": pa.array(["02134", "NA"], pa.string_view()),
        "id": [2**63 - 1, None],
        "x": pa.array([1.1, 2.5], pa.float32()),
        "day": pa.array([2**31 - 1, 1], pa.date32()),
    }
    parquet.write_table(pa.table(columns), "stored")
    written, _ = predicted(run, Path("stored").read_bytes())
    _, first, second = written.decode().splitlines()
    assert first.startswith("02134,9223372036854775807,1.1,")
    assert second == "NA,,2.5,1970-01-02,B,0,1"


@needs_shared
@pytest.mark.parametrize("name", ["text.csv", "quotes.tsv", "cp1250.csv"])
def test_text_that_once_came_back_changed(name, run):
    run("predict -k 3 --output out.csv", ROWS / "pets.csv", ROWS / name)
    own = (ROWS / name).read_bytes().replace(b",+1-555", b",'+1-555").splitlines()
    written = Path("out.csv").read_bytes().splitlines()
    assert [row[: len(start)] for row, start in zip(written, own, strict=True)] == own


@needs_shared
@pytest.mark.parametrize(
    ("command", "name", "words"),
    [
        ("predict", "text", "02134,NA,1.10,1,2,cat"),
        ("predict", "view", "b,3,3,dog"),
        ("predict", "infinity-date", "1970-01-02,3,3,dog"),
        ("report", "long-ids", "7 attributes, label species"),
        ("report", "indexed", "2 attributes, label pet"),
    ],
)
def test_parquet_that_once_went_wrong(command, name, words, run):
    pytest.importorskip("pyarrow")
    training = [ROWS / "pets.csv"] if command == "predict" else []
    assert words in run(f"{command} -k 3", *training, ROWS / f"{name}.parquet").out
