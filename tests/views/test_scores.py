"""The matrix and the ranking, against calculations that share nothing with them."""

import csv
import re

import numpy as np
import pytest
from rich.color import Color, ColorSystem
from rich.table import Table
from scipy.stats import binomtest

from tests import lopsided
from tests.making import write
from tests.views.pages import HEADER, assert_matrix, assert_ranking, words
from tui_knn.knn.scores import chance_of_lead, score
from tui_knn.views.document import as_lines
from tui_knn.views.scores import HEAT, MatrixView, matrix_table
from tui_knn.views.text import glyphs

COLOUR_SYSTEMS = "256", "truecolor", "standard", None


def test_the_problem_is_lopsided():
    rows = lopsided.matrix("chebyshev")[:3]
    counts = np.array([row[1:4] for row in rows])
    assert (counts != counts.T).any()
    assert all(row[-2] != row[-1] != "1.000" for row in rows)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_the_reports_matrix_and_ranking(form, run):
    report = f"report --format {form}", *lopsided.files()
    assert_matrix(words(run(*report, "--metric", "chebyshev").out), "chebyshev")
    assert_ranking(words(run(*report).out))


def test_the_matrix_as_csv(run):
    text = run("report --table matrix --metric chebyshev", *lopsided.files()).out
    header, *rows = csv.reader(text.splitlines())
    assert " ".join(header[2:-1]) == HEADER
    for row, expected in zip(rows, lopsided.matrix("chebyshev"), strict=False):
        assert row[1] == expected[0]
        found = [float(cell) for cell in row[2:-1] if cell]
        assert found == pytest.approx([*map(float, expected[1:])], abs=0.0005)


@pytest.mark.parametrize(("objects", "is_luck"), [(2, True), (30, False)])
def test_the_verdict_on_a_lead(objects, is_luck, run):
    """Manhattan gets every object right, and Chebyshev none."""
    files = write("a", "0 5 A\n4 4 B"), write("b", "0 0 A\n" * objects)
    verdict = words(run("report -k 1 --metric chebyshev --metric manhattan", *files).out)
    assert ("may be luck" in verdict, "Manhattan leads" in verdict) == (is_luck, not is_luck)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (6, 0), (9, 30), (5000, 5200)])
def test_the_sign_test(wins, losses):
    expected = binomtest(wins, wins + losses).pvalue if wins else 1
    assert chance_of_lead(wins, losses) == pytest.approx(expected)


def test_metrics_that_are_level_share_first_place(run):
    page = run("report --sample worked --metric euclidean --metric cosine --rule majority -k 6").out
    assert "Euclidean and Cosine share first place." in page


def test_a_small_lead_that_is_never_paid_back_is_no_luck(run):
    """The two intervals overlap, but all seven objects on which the metrics differ go one way."""
    test = write("b", "0 0 A\n" * 7 + "0 6 A\n" * 50 + "0 6 B\n" * 50)
    report = run(
        "report -k 1 --metric chebyshev --metric manhattan", write("a", "0 5 A\n4 4 B"), test
    )
    assert "Manhattan leads" in report.out


def confused(count):
    """All right, but that the last class is taken 7 times for the second, and the first once."""
    truth = np.r_[np.arange(count).repeat(3), [count - 1] * 7, 0]
    decisions = np.r_[np.arange(count).repeat(3), [1] * 7, count - 1]
    return score(truth, decisions, count)


@pytest.mark.parametrize("count", [2, 6, 10, 14, 26, 61, 1000])
@pytest.mark.parametrize("name", ["{}", "a class with the name {}", "類{}"])
@pytest.mark.parametrize("is_ascii", [False, True])
def test_any_matrix_fits_and_says_what_its_sides_and_figures_are(count, name, is_ascii):
    glyphs.ascii_only = is_ascii
    scores, classes = confused(count), [*map(name.format, range(count))]
    for colours, (width, height) in zip(
        COLOUR_SYSTEMS, [(76, 17), (156, 41), (76, 11), (100, 20)], strict=True
    ):
        lines = MatrixView(scores, classes, colours, (count - 1, count)).lines(width, height)
        assert len(lines) <= height
        assert max(each.cell_len for each in lines) <= width
        page = "\n".join(each.plain for each in lines)
        assert re.search("true.assigned|true classes", page)
        assert len(re.findall("is recall among .*covered.* is precision", page)) == 1


def test_the_heat_map_has_every_count_in_its_place():
    lines = MatrixView(confused(26), [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"], "standard").lines(76, 17)
    dots = {}
    for row, text in enumerate(lines[1:14]):
        for span in text.spans:
            upper, on, lower = str(span.style).rpartition("on ")
            for at in range(span.start, span.end) if on else ():
                column = lines[0].plain[at - at % 2]
                dots[2 * row, column], dots[2 * row + 1, column] = upper.strip() or lower, lower
    levels = {(at, chr(65 + at)): 4 for at in range(1, 25)} | {(0, "A"): 3, (25, "Z"): 2}
    levels |= {(25, "B"): -4, (0, "Z"): -1}
    assert {at: dot for at, dot in dots.items() if dot != f"color({HEAT[0]})"} == {
        at: f"color({HEAT[level]})" for at, level in levels.items()
    }


def test_no_error_looks_blank_or_right_in_16_colours():
    blank, *right, cursor = (in_16_colours(tone) for tone in HEAT[:6])
    assert not {*map(in_16_colours, HEAT[6:])} & {blank, cursor, *right}
    assert blank not in right


def in_16_colours(tone):
    return Color.from_ansi(tone).downgrade(ColorSystem.STANDARD).number


def test_check_reads_a_reports_matrix_whose_classes_are_true_and_false(run):
    files = write("a", "0 true\n1 true\n8 false\n9 false"), write("b", "0 true\n2 false\n9 false")
    for form in "text", "markdown":
        page = write(f"m.{form}", run(f"report --metric manhattan --format {form}", *files).out)
        assert run("check --metric manhattan --answers", page, *files).status == 0


def test_the_matrix_is_a_rich_table_with_a_cell_for_each_figure():
    """Of four objects of class a, one is not covered: it counts in neither recall nor precision."""
    scores = score(np.array([0, 0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, -1, 0, 0, 1]), 2)
    table = matrix_table(scores, ["a", "[b]"])
    assert type(table) is Table
    assert [[cell.plain for cell in (c.header, *c.cells, c.footer)] for c in table.columns[1:]] == [
        ["a", "2", "2", "0.500"],
        ["[b]", "1", "1", "0.500"],
        ["No. of obj.", "4", "3", ""],
        ["Accuracy", "0.667", "0.333", ""],
        ["Coverage", "0.750", "1.000", ""],
    ]


@pytest.mark.parametrize("width", [40, 80])
def test_a_wide_matrix_is_cut_between_columns_and_loses_no_count(width):
    scores, names = confused(26), [f"c{at}" for at in range(26)]
    lines = as_lines([matrix_table(scores, names)], width)
    assert max(each.cell_len for each in lines) <= width
    rows = [each.plain.split() for each in lines]
    for name, counts in zip(names, scores.matrix.tolist(), strict=True):
        cells = [cell for row in rows if row[:1] == [name] for cell in row[1:]]
        assert cells[:26] == [*map(str, counts)]


@pytest.mark.parametrize("name", ["{}", "class{}"])
def test_ten_classes_have_every_count_in_view_at_80_columns(name):
    scores = confused(10)
    lines = MatrixView(scores, [*map(name.format, range(10))], "256").lines(76, 12)
    rows = [each.plain.split()[-14:-4] for each in lines[1:11]]
    assert np.array(rows, int).tolist() == scores.matrix.tolist()


def test_two_classes_have_an_auc_and_three_have_none(run):
    """The nearer to 10, the likelier is B: of four pairs of an A and a B, three are in order."""
    files = write("a", "0 A\n10 B"), write("b", "1 A\n6 A\n4 B\n9 B")
    assert " · AUC 0.750" in run("report -k 1 --metric manhattan", *files).out
    assert "AUC" not in run("report --metric manhattan", *lopsided.files()).out


@pytest.mark.parametrize("priors", ["training", "equal"])
@pytest.mark.parametrize("name", ["no", "malignant", "tested_negative"])
def test_the_auc_is_on_the_scores_line_in_a_pane_of_80_columns(name, priors, run):
    train = write("a", f"0 {name}\n1 {name}\n10 B")
    page = run(f"report -k 1 --priors {priors}", train, write("b", f"1 {name}\n4 {name}\n9 B")).out
    said = re.search("^Score .*", page, re.M)[0]
    assert said.endswith(" · AUC 1.000")
    assert len(said) <= 76
    assert ("always" in said) == (name == "no")


def test_a_report_names_recall_and_precision_once(run):
    assert run("report --sample worked").out.count("is recall among covered objects") == 1
