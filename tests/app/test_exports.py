"""Taking results away as files."""

import json
import re
from pathlib import Path

import pytest

from tests import lopsided
from tests.app.driving import opened
from tests.app.tables import new_rows
from tests.making import write


async def export(user, title, name=""):
    await user.press("e")
    await user.click(title)
    await user.type(name)
    return await user.press("enter")


async def test_exports_match_the_command_and_ask_before_replacing(run):
    async with opened(pane="matrix") as user:
        await user.press("plus")
        await export(user, "Matrices and ranking", "report.json")
        write("report.html", "mine")
        assert "already exists" in await export(user, "Matrices and ranking")
        await user.press("enter")
        assert Path("report.html").read_text() == "mine"
        await user.press("e down enter enter down enter")
        for title in "Trace of every", "Full report", "Scores by k", "Each metric":
            assert "Wrote" in await export(user, title)
    for file, command in {
        "lab.html": "report --full --format html",
        "report.html": "report --format html",
        "report.json": "report --format json",
        "trace.html": "trace --metric euclidean --format html",
        "tune.csv": "tune --format csv",
        "decisions.csv": "report --format csv",
    }.items():
        assert Path(file).read_text("utf-8") == run(f"{command} --sample worked -k 3").out


async def test_what_the_pane_and_the_data_call_for_comes_first():
    async def firsts(user, *views):
        found = []
        for keys in views:
            names = re.findall(r"([a-z]+\.[a-z]+) +│", await user.press(f"{keys} e"))
            assert len(names) == len({name[:5] for name in names}) >= 5
            found.append(names[0])
            await user.press("escape")
        return found

    async with opened() as user:
        assert await firsts(user, "3", "4", "7") == ["object.html", "lab.html", "tune.csv"]
    train, new = new_rows()
    async with opened(train) as user:
        assert await firsts(user, "4", "u space") == ["report.html", "mended.csv"]
    async with opened(train, new) as user:
        assert await firsts(user, "3", "4") == ["predictions.csv"] * 2


@pytest.mark.parametrize("keys", ["down", "4 n enter", "u enter", "w 9 enter"])
async def test_one_objects_trace_is_what_its_command_gives(keys, run):
    async with opened(*lopsided.files()) as user:
        await user.press(keys)
        name = re.search(r"─ (\S+) = \(", user.screen)[1]
        await export(user, "This object's trace", "object.json")
    exported = json.loads(Path("object.json").read_text())
    ((traced,),) = (each["objects"] for each in exported["results"])
    assert traced["name"] == name
    assert traced["why"] and traced["neighbours"][0]["name"]
    assert run(exported["command"].removeprefix("tui-knn")).json["results"] == exported["results"]


@pytest.mark.parametrize(("keys", "flags"), [("A", ""), ("plus m", "-k 3 --metric canberra")])
@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1250", "Wiśniewski"), ("utf-8", "می\u200cخواهم 👩\u200d🔬 =1")]
)
async def test_predictions_are_the_bytes_that_predict_gives(keys, flags, encoding, name, run):
    rows = [f'"{name}; {at}";{at * 7 % 11},5;{at * 5 % 13};{"śż"[at % 2]}' for at in range(30)]
    train, new = ["name;u;v;class", *rows], ["name;u;v", *(row[:-2] for row in rows[:6])]
    for file, lines in ("train.csv", train), ("new.csv", new):
        Path(file).write_bytes("\r\n".join(lines).encode(encoding))
    assert run(f"predict train.csv new.csv --output out.csv {flags}").status == 0
    async with opened("train.csv", "new.csv") as user:
        await user.press(keys)
        assert "cannot be written" in await export(user, "with predictions", "out.parquet")
        await user.press("escape")
        await export(user, "with predictions")
        assert "Wrote predictions.csv" in user.words
    assert Path("predictions.csv").read_bytes() == Path("out.csv").read_bytes()
    assert new[1].encode(encoding) in Path("out.csv").read_bytes()


async def test_an_export_never_replaces_the_data():
    file = write("decisions.csv", "1 2 A\n2 3 A\n7 7 B\n8 9 B")
    async with opened(file) as user:
        await export(user, "Each metric")
        assert "holds the data" in user.words
    assert Path(file).read_text().startswith("1 2 A")
