import datetime
import io
import zipfile

import openpyxl
import pytest
import xlwt

from tests.data.examples import SHEET, xlsx, zipped
from tests.data.tables import names, notes, refused, rows


def ods(*table):
    """Each row is (repeats, [(repeats, number or None), ...])."""

    def cell(repeats, number):
        value = "" if number is None else f'office:value-type="float" office:value="{number}"'
        return f'<table:table-cell table:number-columns-repeated="{repeats}" {value}/>'

    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">'
        f"{''.join(cell(*each) for each in cells)}</table:table-row>"
        for repeats, cells in table
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:document-content><table:table table:name="a">{body}'
            "</table:table></office:document-content>",
        }
    )


def test_a_table_away_from_the_corner(read):
    dataset = read(xlsx(data=[[], [None, "Shapes"], [], *([None, *row] for row in SHEET)]))
    assert rows(dataset) == [[1.234, "TRUE", "1"], [3, "FALSE", "2"]]
    assert dataset.train.lines.tolist() == [5, 6]
    assert [column.number for column in dataset.columns] == [2, 3, 4]


def test_several_sheets(read):
    content = xlsx(none=[], cover=[["Read me"]], first=SHEET, second=[["h", "class"], [1, "a"]])
    dataset = read(content)
    assert names(dataset) == ["w", "ok"]
    assert '"second"' in notes(dataset)
    assert names(read(content, sheet="Second")) == names(read(content, sheet="4")) == ["h"]
    with refused("no sheet", '"first"'):
        read(content, sheet="third")
    with refused("empty"):
        read(content, sheet="none")


def test_text_with_decimal_commas_beside_stored_numbers(read):
    assert rows(read(xlsx(data=[*SHEET, ["2,5", True, 1]])))[::2] == [
        [1.234, "TRUE", "1"],
        [2.5, "TRUE", "1"],
    ]


def test_a_date_among_numbers(read):
    with refused('sheet "data", line 4', "column 1 (w)", "2024-01-05"):
        read(xlsx(data=[*SHEET, [datetime.date(2024, 1, 5), True, 1]]))


def test_an_error_is_a_gap(read):
    dataset = read(xlsx(data=[*SHEET, ["#DIV/0!", True, 1], [5, True, "#REF!"]]))
    assert rows(dataset)[2:] == [[None, "TRUE", "1"]]
    assert '"#DIV/0!" on line 4' in notes(dataset)


def test_ods_with_its_usual_empty_expanse(read):
    content = ods(
        (2, [(2, 1.5), (1, 0), (16000, None)]), (1, [(3, 1)]), (1_000_000, [(16003, None)])
    )
    assert rows(read(content)) == [[1.5, 1.5, "0"], [1.5, 1.5, "0"], [1, 1, "1"]]


@pytest.mark.parametrize(
    "content", [xlsx(data={"A1": 1, "CA1000000": 2}), ods((1_000_000, [(90, 1)]))], ids=["x", "o"]
)
def test_a_small_file_that_would_expand_hugely(read, content):
    with refused("25,000,000 cells"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [zipped({"[Content_Types].xml": ""}), xlsx(data=SHEET)[:900], b"\xd0\xcf\x11\xe0" + bytes(600)],
    ids=["no sheets", "cut short", "broken xls"],
)
def test_not_a_workbook(read, content):
    with refused("train.txt", "cannot be", "no password"):
        read(content)


def test_a_merged_cell_belongs_to_all_its_rows(read):
    book = openpyxl.Workbook()
    cells = {"B1": "Title", "B3": "w", "C3": "class", "C4": "a", "C6": "b"}
    for place, value in (cells | {f"B{n}": n for n in range(4, 9)}).items():
        book.active[place] = value
    for span in ("B1:C2", "C4:C5", "C6:C7"):
        book.active.merge_cells(span)
    content = io.BytesIO()
    book.save(content)
    dataset = read(content.getvalue())
    assert rows(dataset) == [[4, "a"], [5, "a"], [6, "b"], [7, "b"]]
    assert "line 8 (no class)" in notes(dataset)


def xls(cells, merged=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for (row, column), value in cells.items():
        sheet.write(row, column, value)
    for span in merged:
        sheet.merge(*span)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def test_xls(read):
    """With enough text to run over several of the format's records."""
    cells = {(0, 0): "name", (0, 1): "w", (0, 2): "h", (0, 3): "class", (1, 3): "a", (151, 3): "ż"}
    for n in range(1, 301):
        cells |= {(n, 0): f"{n} {'oó'[n % 2] * 40}ż"[: 30 + n % 20], (n, 1): n % 7, (n, 2): n % 3}
    dataset = read(xls(cells, [(1, 150, 3, 3), (151, 300, 3, 3)]))
    assert (len(dataset.train), rows(dataset)[-1]) == (300, [6, 0, "ż"])


def test_merged_cells_in_ods(read):
    spanned = '1" table:number-rows-spanned="2'
    content = ods((1, [(1, 5), (spanned, 7)]), (1, [(1, 6), (1, None)]), (1, [(1, 8), (1, 9)]))
    assert rows(read(content)) == [[5, "7"], [6, "7"], [8, "9"]]


def with_shared_string(text, count):
    with zipfile.ZipFile(io.BytesIO(xlsx(data=SHEET))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    cells = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, count))
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{text}</t></si></sst>"
    members["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    return zipped(members)


@pytest.mark.parametrize(
    ("make", "mention"),
    [
        (lambda: ods((1_000_000, [(20, f'1" office:string-value="{"x" * 1000}')])), "characters"),
        (lambda: with_shared_string("x" * 1_000_000, 300), "characters"),
        (lambda: xls({(n, 0): "x" * 30_000 for n in range(9_000)}), "characters"),
        (lambda: xls({(0, 0): 1, (65_535, 255): 2}), "stray"),
        (lambda: xlsx(data={"A1": 1, "T1000000": 2}), "stray"),
    ],
    ids=["ods text", "xlsx text", "xls text", "xls far cell", "xlsx far cell"],
)
def test_limits_hold_before_a_workbook_expands(read, monkeypatch, make, mention):
    monkeypatch.delattr("python_calamine.load_workbook")
    with refused(mention, "limit"):
        read(make())


def test_a_pair_of_sheets(read):
    new = [SHEET[0], [9, True, 2]]
    content = xlsx(Testowy=new, Treningowy=SHEET)
    assert [len(read(content).train), len(read(content).test)] == [2, 1]
    assert read(content, sheet="Treningowy").test is None
    content = xlsx(later=new, first=SHEET)
    dataset = read(content, test_sheet="later")
    assert (len(dataset.train), dataset.test.source) == (2, 'train.txt, sheet "later"')
    assert len(read(xlsx(a=SHEET), content, test_sheet="2").test) == 2


@pytest.mark.parametrize(
    ("name", "about"),
    [
        ("one", [["w", "width"], ["ok", "checked"], ["kind", "class"]]),
        ("one", [["Author", "Ann of the lab"], ["When", "in the spring"]]),
        ("Legend", [[1, "cat"], [2, "dog"]]),
    ],
)
def test_a_description_is_not_the_data(read, name, about):
    assert names(read(xlsx(**{name: about, "two": SHEET}))) == ["w", "ok"]


def test_a_name_must_really_say_training(read):
    assert (
        len(read(xlsx(data=SHEET, Trends=SHEET[:2], Constraints=SHEET[:2], Latest=[])).train) == 2
    )
    assert read(xlsx(IrisTest=SHEET, iris_train=SHEET)).test


def test_formulas_with_no_stored_value(read):
    with refused('sheet "data"', "column 3", "formulas"):
        read(xlsx(data=[SHEET[0], [1, 2, "=A2"], [3, 4, "=A3"]]))
    assert "no stored value (line 4)" in notes(read(xlsx(data=[*SHEET, ["=A2", True, 1]])))


@pytest.mark.parametrize(
    "top", [[["k", "w"], ["d", "c"], ["class"]], [["cD#k", "C#w"]]], ids=["three rows", "one"]
)
def test_an_orange_header(read, top):
    assert rows(read(xlsx(data=[*top, ["a", 1], ["b", "~"]]))) == [[1, "a"], [None, "b"]]


def test_a_delimiter_has_no_effect(read):
    assert "no choice of delimiter" in notes(read(xlsx(data=SHEET), delimiter=";"))
