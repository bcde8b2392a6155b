"""The Data pane, and the ways to get data into the app."""

import random
import re
from pathlib import Path

from tests.app.driving import opened
from tests.app.tables import hidden_signal
from tests.making import write


async def test_a_failed_load_shows_why_and_keeps_the_data(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write("bad", "1 2 A\n2 3 A\n7 B\n8 9 B")
    async with opened() as user:
        await user.press("o")
        await user.type("~/b")
        assert "~/bad" in await user.press("tab")
        await user.press("enter")
        assert "line 3" in user.words
        assert user.session.dataset.title == "worked example"


async def test_tab_lists_and_completes_paths_and_samples_are_at_hand(monkeypatch):
    Path("[/b]").mkdir(parents=True)
    monkeypatch.chdir("[/b]")
    for name in "one[b].txt", "only.txt":
        write(name, "1 2 A\n2 3 A\n7 7 B\n8 9 B")
    async with opened(pane="data") as user:
        assert "one[b].txt and only.txt" in await user.press("o tab")
        await user.press("x enter")
        assert "onx does not exist" in user.words
        await user.press("backspace")
        user.send("e", "tab", "tab")  # all at once
        await user.settle()
        assert "only.txt" not in user.screen
        await user.press("enter")
        assert user.session.dataset.title == "one[b].txt"
        assert "proline makes up" in await user.press("a down down enter")
        assert "Total accuracy" in user.screen  # it is too large to trace by hand
        assert "makes up" not in await user.press("s 1")


async def test_weights_are_typed_and_a_column_is_left_out():
    async with opened(hidden_signal(), pane="setup", settings={"scale": "standard"}) as user:
        await user.press("end up enter")
        await user.type("signal=4")
        await user.press("enter 1")
        assert user.session.plan.method.weights == (4, 1, 1, 1)
        before = user.session.result.scores.total.score
        await user.press("space")
        after = user.session.result.scores.total.score
        assert f"Score {before:.1%} → {after:.1%}" in user.words
        assert after < before


async def test_an_unclear_class_is_asked_about():
    draw = random.Random(0)
    rows = (
        f"{'ABC'[at % 3]},{draw.randrange(9)},{draw.randrange(9)},{draw.randrange(9)}"
        for at in range(90)
    )
    async with opened(write("table", "\n".join(rows))) as user:
        assert "Which column is the class?" in user.screen
        await user.press("enter")
        assert user.session.dataset.classes == ("A", "B", "C")


async def test_changing_how_columns_are_read():
    async with opened(sample="penguins", pane="data") as user:
        await user.press("end up space")
        attributes = {each.name: each.levels for each in user.session.dataset.attributes}
        assert "sex" not in attributes
        await user.press("home down enter")
        assert user.session.dataset.classes == ("Biscoe", "Dream", "Torgersen")
        assert "line 344" not in await user.press("tab")
        assert "y241" in await user.press("end")


async def test_every_tab_shows_its_table():
    rows = (f"{at + 1},{at * 7 % 11},{'uv'[at % 3 == 0]},{'AB'[at < 8]}" for at in range(20))
    train = write("a.csv", "\n".join(["id,size,word,class", *rows]))
    test = write("b.csv", "id,size,word,class\n21,4.5,v,B\n22,?,u,A")
    async with opened(train, test, pane="data") as user:
        assert "2 size attribute numeric 0 to 10" in user.words
        for wanted in (
            "object line class size word ▸ 1 2 B 0 v 2 3 B 7 u",
            "▸ 21 2 B 4.5 v 22 3 A ? u",
            "class training test ▸ ● A 12 1 ▲ B 8 1",
            "· b.csv: UTF-8, commas, header on line 1.",
        ):
            await user.press("tab")
            assert wanted in user.words
        assert "left column 1 (id) out" in user.words
        assert "Tab leads to the list of columns" in await user.press("space")
        await user.click("Classes")
        assert "class training test" in user.words
        await user.press("shift+tab right")
        assert "object line class word ▸ 21" in user.words


async def test_the_reading_form_changes_how_the_files_are_read():
    rows = (f"{at * 7 % 11};{at % 3};{'AB'[at % 2]}" for at in range(12))
    async with opened(write("a.csv", "\n".join(["p;q;class", *rows])), pane="data") as user:

        async def fill_in(name, text):
            await user.click_at(30, user.place_of(f"│  {name} ")[1])
            await user.press("end ctrl+u")
            await user.type(text)
            return await user.press("enter")

        await user.press("h")
        assert "header is yes, no, or empty" in await fill_in("header", "maybe")
        await fill_in("header", "yes")
        await user.press("h")
        await fill_in("label", "q")
        assert user.session.dataset.classes == ("0", "1", "2")
        assert re.search(r"header +yes", await user.press("h"))
        await fill_in("label", "nowhere")
        assert "✗" in user.screen and user.session.dataset.label == "q"


async def test_a_group_is_named_in_the_reading_form():
    rows = (f"{at * 7 % 11},{at * 5 % 13},p{at // 4},{'AB'[at // 4 % 2]}" for at in range(40))
    async with opened(write("a.csv", "\n".join(["u,v,person,class", *rows]))) as user:
        await user.press("h")
        await user.click_at(30, user.place_of("│  group ")[1])
        await user.type("person")
        assert "by group" in await user.press("enter 5")


async def test_importance_is_a_column_once_it_is_asked_for(run):
    file, flags = hidden_signal(), "--scale standard --metric euclidean"
    (result,) = run(f"report {flags} --importance --format json", file).json["results"]
    async with opened(file, pane="data", settings={"scale": "standard"}) as user:
        assert "missing importance" not in user.words
        rows = (await user.press("i")).split("\n")
        for name, figure in result["importance"].items():
            shown = next(row for row in rows if re.search(rf"\d  {name} ", row)).split()[-2]
            assert float(shown.replace("−", "-")) == figure
        await user.press("i")
        assert "missing importance" not in user.words
