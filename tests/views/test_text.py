"""Styled text and listings. The quick ways of writing them give what the plain ways give."""

import subprocess
import sys

import pytest
from rich.color import Color, ColorSystem
from rich.console import Console
from rich.text import Text

from tests.making import HOSTILE
from tui_knn.views import plots
from tui_knn.views.document import Listing, as_lines
from tui_knn.views.formats import as_text
from tui_knn.views.text import COLOURS, glyphs, line, wrap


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


@pytest.mark.parametrize("width", [30, 200, 1000])
def test_a_listing_painted_cell_by_cell_looks_as_rich_would_print_it(width):
    console = Console(width=width, color_system="standard", no_color=False, legacy_windows=False)
    rows = [[cell, (cell, "red"), line((cell, "bold"), "!"), "1"] for cell in 2 * HOSTILE]
    listing = Listing(["a", HOSTILE[1], "c", "number"], rows, "<><>")
    with console.capture() as plainly:
        console.print(Text("\n").join(as_lines([listing], width)))

    def shown(codes):
        text = Text.from_ansi(codes)
        letters = [(each, piece.style) for piece in text.render(console) for each in piece.text]
        lines = [*map(str.rstrip, text.plain.rstrip().split("\n"))]
        return lines, [(each, str(style)) for each, style in letters if not each.isspace()]

    assert shown("".join(as_text([listing], console))) == shown(plainly.get())
    assert "\x1b[31m[bold]a[/b]" in plainly.get()


@pytest.mark.parametrize("colours", [plots.DARK, plots.LIGHT])
def test_the_grounds_stay_apart_in_256_colours(colours):
    rounded = {
        Color.parse(each).downgrade(ColorSystem.EIGHT_BIT).number for each in colours.grounds
    }
    assert len(rounded) == len(COLOURS)


def test_a_t_string_styles_its_parts_and_obeys_none_of_them():
    name, tag = "{}[red]\x1b", line(("A", "cyan"))
    text = line(t"{name} gets {tag:bold}.")
    assert text.plain == "{}[red]\\x1b gets A."
    assert [(text.plain[a:b], style) for a, b, style in text.spans] == [
        ("A", "bold"),
        ("A", "cyan"),
    ]


def test_wrapped_lines_may_be_restyled_without_changing_the_next_ones():
    wrap("one two three", 8)[0].stylize("red")
    assert [(each.plain, each.spans) for each in wrap("one two three", 8)] == [
        ("one two", []),
        ("three", []),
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
