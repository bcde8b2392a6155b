"""The quick ways of writing long pages give what the plain ways give."""

import pytest

from tests.making import HOSTILE
from tui_knn.study import case
from tui_knn.views import glyphs
from tui_knn.views.document import as_lines, as_plain_lines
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
        assert as_plain_lines(block, width) == styled


@pytest.mark.parametrize(
    "options", ["--rule weighted", "--cv 4 --rule majority", "--loo", "--loo --scale minmax"]
)
def test_objects_traced_together_read_as_when_traced_alone(options, run, monkeypatch):
    command = f"trace --sample iris --metric euclidean {options}"
    together = run(command).out
    monkeypatch.setattr(case, "MOST_AT_ONCE", 1)
    assert run(command).out == together
    assert together.count(", so ") >= 45
