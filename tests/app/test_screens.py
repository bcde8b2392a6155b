"""Each screen, kept as text. After a change that is meant: REDRAW=1 pytest, and read the diff."""

import os
from pathlib import Path

import pytest

from tests import lopsided
from tests.app.driving import opened

FOLDER = Path(__file__).parent / "screens"
LARGE = 160, 48
SCREENS = {  # the sample (None for the lopsided problem), the keys, and the size if it is not 80×24
    "data": ("penguins", "1 down"),
    "data-test": (None, "1 tab tab down"),
    "setup": (None, "2 down"),
    "trace-distances": ("worked", ""),
    "trace-decision": ("worked", "space space space"),
    "trace-majority": (None, "r n"),
    "trace-weighted": ("penguins", "r r s n"),
    "trace-terms": ("penguins", "s tab enter"),
    "trace-pearson": ("worked", "M enter"),
    "trace-why": (None, "n y"),
    "trace-bayes": (None, "r b"),
    "trace-large": (None, "n n", LARGE),
    "matrix": (None, "m m 4 right"),
    "suspects": (None, "u down space"),
    "trace-suspect": (None, "u enter"),
    "auto": ("penguins", "A"),
    "auto-tune": ("wine", "A 7 up"),
    "data-importance": ("iris", "1 i down"),
    "ranking-poor": ("penguins", "5"),
    "trace-profiles": ("penguins", "s 2 end up up right down right 3 enter"),
    "trace-priors": (None, "r 2 end right 3 n"),
    "ranking": (None, "5"),
    "map": ("ball", "plus 6"),
    "map-view": ("iris", "6"),
    "tune": (None, "7"),
    "help": ("worked", "question_mark"),
    "export": ("worked", "e"),
}


@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name):
    sample, keys, size = (*SCREENS[name], (80, 24))[:3]
    async with opened(*() if sample else lopsided.files(), sample=sample, size=size) as user:
        text = "".join(f"{row.rstrip()}\n" for row in (await user.press(keys)).split("\n"))
    kept = FOLDER / f"{name}.txt"
    if os.environ.get("REDRAW"):
        kept.write_text(text, "utf-8")
    assert text == kept.read_text("utf-8")
