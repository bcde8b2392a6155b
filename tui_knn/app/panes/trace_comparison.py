"""Beneath the trace, where there is room: the object's attributes beside its neighbours'."""

import numpy as np
from rich.text import Text

from tui_knn.app.widgets.canvas import clickable
from tui_knn.views.explanation import Explanation
from tui_knn.views.numbers import cell
from tui_knn.views.table import Listing
from tui_knn.views.terms import Terms
from tui_knn.views.text import Part, bar, beside, colour, line, marker

FEWEST_LINES = 12
BAR_WIDTH = 12
MOST_OTHERS = 10
GAP = "    "


def comparison(explanation: Explanation, chosen: int, width: int, height: int) -> list[Text]:
    """The marked neighbour's terms, and then the values of as many other voters as fit."""
    count = len(explanation.case.values)
    if height < min(count + 3, FEWEST_LINES):
        return []
    shown = count if count <= height - 3 else height - 4
    terms = _with_bars(Terms(explanation, chosen).table(shown), explanation, chosen)
    terms = next(terms.within(width))
    lines, room = terms.lines(), width - terms.width - len(GAP)
    others = next(_other_voters(explanation, chosen, shown).within(room))
    if 0 < others.width <= room:
        lines = beside([lines, others.lines()], [terms.width, others.width], GAP)
    if shown < count:
        lines.insert(-1, line(f"and {count - shown:,} more, which Enter shows", style="dim"))
    return [Text(), *lines]


def _with_bars(table: Listing, explanation: Explanation, chosen: int) -> Listing:
    """Each attribute's part in the distance."""
    (terms,) = explanation.case.terms(np.array([chosen]))
    largest, style = terms[np.isfinite(terms)].max(initial=0) or 1, _colour(explanation, chosen)
    bars = (line((bar(term / largest, BAR_WIDTH), style)) for term in terms[: len(table.rows)])
    header, *rows, footer = (
        [*row[:-1], stroke, row[-1]]
        for row, stroke in zip([table.header, *table.body], [Text(), *bars, Text()], strict=True)
    )
    return Listing(header, rows, f"{table.align}<", footer)


def _other_voters(explanation: Explanation, chosen: int, attributes: int) -> Listing:
    """Values that are the same as the object's are faint, so that the differences show."""
    case, labels = explanation.case, explanation.working.labels
    others = [at for at in explanation.voting[: MOST_OTHERS + 1].tolist() if at != chosen]
    values = case.values_of(np.array(others, np.intp))

    def heading(at: int) -> Text:
        name = f"{marker(labels[at])} {explanation.name_of(at, 12)}"
        return clickable((name, _colour(explanation, at)), f"neighbour({at})")

    def cells(at: int) -> list[Part]:
        attribute, own = case.dataset.attributes[at], case.values[at]
        texts = ((cell(attribute, each), "dim" if each == own else "") for each in values[:, at])
        return ["", *texts]

    return Listing(["", *map(heading, others)], map(cells, range(attributes)), ">")


def _colour(explanation: Explanation, neighbour: int) -> str:
    return colour(explanation.working.labels[neighbour])
