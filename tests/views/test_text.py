"""Styled text and listings. The quick ways of writing them give what the plain ways give."""

import subprocess
import sys

import pytest
from rich.color import Color, ColorSystem
from rich.console import Console

from tests.making import HOSTILE
from tui_knn.views import plots
from tui_knn.views.document import Listing, as_lines
from tui_knn.views.formats import MOST_STYLED, as_text
from tui_knn.views.text import COLOURS, glyphs, line


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize("width", [30, 200, 1000])
def test_unstyled_lines_are_the_styled_ones(width, ascii_only, monkeypatch):
    monkeypatch.setattr(glyphs, "ascii_only", ascii_only)
    cells = [*HOSTILE, "e\u0301", "√2", "a\nb", ""]
    rows = [[cell, (cell, "bold"), "", line(cell), str(at)] for at, cell in enumerate(cells)]
    for block in Listing(["a", "b", "", "c", "d"], rows, "<><"), line(" ".join(cells)):
        styled = [each.plain.rstrip() for each in as_lines([block], width)]
        assert (
            "".join(as_text([block], Console(width=width, color_system=None))).split("\n")[:-2]
            == styled
        )


@pytest.mark.parametrize(("rows", "is_styled"), [(2, True), (MOST_STYLED + 1, False)])
def test_a_terminal_gets_a_listing_in_colour_unless_it_is_long(rows, is_styled):
    console = Console(width=80, color_system="standard", no_color=False, legacy_windows=False)
    listing = Listing(["a", "b"], [[("[bold]a\x1b", "red"), "1"]] * rows, "<>")
    row = "".join(as_text([listing], console)).split("\n")[1]
    assert row == ("\x1b[31m[bold]a\\x1b\x1b[0m  1" if is_styled else "[bold]a\\x1b  1")


def test_the_grounds_stay_apart_in_256_colours():
    rounded = {Color.parse(each).downgrade(ColorSystem.EIGHT_BIT).number for each in plots.GROUNDS}
    assert len(rounded) == len(COLOURS)


def test_a_t_string_styles_its_parts_and_obeys_none_of_them():
    name, tag = "{}[red]\x1b", line(("A", "cyan"))
    text = line(t"{name} gets {tag:bold}.")
    assert text.plain == "{}[red]\\x1b gets A."
    assert [(text.plain[a:b], style) for a, b, style in text.spans] == [
        ("A", "bold"),
        ("A", "cyan"),
    ]


def test_a_module_imports_no_more_than_its_first_use_needs():
    script = """
import sys, tui_knn.views.formats, tui_knn.views.text
assert not {"rich", "numpy"} & {*sys.modules}
import tui_knn.views.scores
assert "tui_knn.views.plots" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("encoding", "shown"), [("ascii", "Wisnia Loza * sqrt2"), ("iso8859-2", "Wiśnia Łoza * sqrt2")]
)
def test_a_terminal_without_unicode_keeps_the_letters_that_it_has(encoding, shown, monkeypatch):
    monkeypatch.setattr(glyphs, "encoding", encoding)
    glyphs.ascii_only = True
    assert line("Wiśnia Łoza × √2").plain == shown
