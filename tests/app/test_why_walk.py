"""The walk in docs/why.md: each step's keys are pressed, and what it quotes must be on screen."""

import re
from pathlib import Path

from tests.app.driving import opened

PAGE = (Path(__file__).parents[2] / "docs" / "why.md").read_text("utf-8")


async def test_the_walk_is_true():
    steps = re.findall(r"^\d\. .*(?:\n   .*)*", PAGE, re.MULTILINE)
    assert len(steps) == 8
    async with opened(sample="penguins", pane=None) as user:
        for step in steps:
            await user.press(" ".join(re.findall("`(.+?)`", step)))
            quotes = re.findall('"(.+?)"', step)
            beside_the_list = re.sub(r"(?m)^│.*?││", "", user.screen).replace("│", " ")
            assert quotes
            for quote in quotes:
                assert quote in " ".join(beside_the_list.split())
