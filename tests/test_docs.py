"""What the docs show, runs."""

import os
import re
import shlex
from pathlib import Path

import pytest

from tests.terminal import Terminal
from tui_knn.cli.commands import program

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.S)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


@pytest.mark.parametrize("block", [each for each in examples("sh") if each.startswith("tui-knn")])
def test_commands(block, run):
    for line in block.splitlines():
        _, *words = shlex.split(line, comments=True)
        if words[0] == "demo" or words[0] not in program.commands:
            if os.name != "posix":  # the app needs a pseudo-terminal
                continue
            with Terminal(*words) as terminal:
                terminal.wait_for("1 Data")
        else:
            outcome = run("", *words)
            assert outcome.status == 0, outcome.err


@pytest.mark.parametrize("block", examples("python"))
def test_python(block):
    assert "assert" in block
    exec(block, {})


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            anchors = {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
            assert not anchor or anchor in anchors, (page.name, file, anchor)


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    options = {
        name for each in program.commands.values() for option in each.params for name in option.opts
    }
    assert not {name for name in options if name.startswith("-") and f"`{name}" not in manual}
