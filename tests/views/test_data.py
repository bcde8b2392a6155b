"""The data as tables."""

from tui_knn.data.samples import load_sample
from tui_knn.views.data import columns_table


def test_an_importance_may_be_slight_or_below_zero():
    figures = {1: 0.005, 2: -0.002, 3: -0.00001, 4: 0}
    table = columns_table(load_sample("iris").columns, 20, figures)
    header, *rows = (each.plain.rstrip() for each in table.lines())
    assert header.endswith("importance")
    assert [row.split()[-1] for row in rows[:4]] == ["0.0050", "-0.0020", "0.0000", "0.0000"]
    assert [row.count("━") for row in rows[:4]] == [4, 0, 0, 0]
