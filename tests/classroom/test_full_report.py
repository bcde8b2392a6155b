"""The document to hand in."""

import re

from tests.classroom.student import Student
from tests.making import hostile_file, write


def test_it_leads_with_a_summary_and_ends_with_the_closing_question(run):
    page = run("report --sample worked --full --format html").out
    titles = [each.split(":")[0] for each in re.findall("<h2>(.*?)</h2>", page)]
    assert titles[:4] == ["Summary", "Predictions", "The training system", "The test system"]
    assert titles[-4:-1] == ["The working under Pearson", "Confusion matrices", "Ranking"]
    assert titles[-1] == "Which inputs break the method?"
    assert page.count("The smallest sum wins") == 1
    assert "r = Σuv / √(Σu²·Σv²) = " in page
    assert "u = x − mean" in page
    assert "The means are 2.25 and 1.5." in page
    assert "Left out" not in page
    assert page.count("<section>") == page.count("</section>")


def test_it_holds_every_distance_in_few_lines(run):
    run("generate lab")
    text = run("report lab --full").out
    assert len(text.splitlines()) < 400
    rows = [row.replace("▸", "").split() for row in text.splitlines()]
    columns = zip(*map(str.split, Student("lab").distances().splitlines()), strict=True)
    for at, column in enumerate(columns):
        assert [f"y{at + 1}", str(at // 4), *column] in rows


def test_long_data_gives_a_bounded_document_that_says_so(run):
    run("generate big --train 600 --test 1000 --attributes 30")
    text = run("report big --full").out
    assert len(text.splitlines()) < 1000
    for words in "560 of 600 objects", "20 of 30 attributes", "of 1,000 test objects":
        assert words in text
    assert "/1000)" in text


def test_it_stays_bounded_under_a_large_k_and_derives_r_for_wide_data(run):
    run("generate big --train 500 --test 5 --attributes 200")
    text = run("report big --full --metric pearson -k 240").out
    assert len(text.splitlines()) < 400
    assert "r = Σuv / √(Σu²·Σv²) = " in text
    assert "Left out: the last 180 of 200 rows" in text


def test_new_objects_get_predictions_and_text_stays_text(run):
    write("train.txt", "1 2 A\n2 2 A\n8 8 B\n9 8 B")
    assert "Predictions" in run("report train.txt --full", write("new.txt", "1 1\n9 9")).out
    assert "<script>" not in run("report --full --format html", hostile_file()).out
