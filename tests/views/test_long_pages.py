"""The quick ways of writing long pages give what the plain ways give."""

import pytest
from rich.console import Console
from rich.text import Text

from tests.making import HOSTILE
from tui_knn.study import case
from tui_knn.views import glyphs
from tui_knn.views.document import as_lines
from tui_knn.views.formats import as_text
from tui_knn.views.table import Listing
from tui_knn.views.text import line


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


@pytest.mark.parametrize(
    "options", ["--rule weighted", "--cv 4 --rule majority", "--loo", "--loo --scale minmax"]
)
def test_objects_traced_together_read_as_when_traced_alone(options, run, monkeypatch):
    command = f"trace --sample iris --metric euclidean {options}"
    together = run(command).out
    monkeypatch.setattr(case, "MOST_AT_ONCE", 1)
    assert run(command).out == together
    assert together.count(", so ") >= 45
