"""The whole confusion matrix in the room that there is: a table, a grid of counts or a heat map."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from tui_knn.arrays import Floats
from tui_knn.knn.scores import Scores
from tui_knn.phrases import listed
from tui_knn.views.numbers import ratio
from tui_knn.views.paints import Paints
from tui_knn.views.plots import Cell, labels_along, painted
from tui_knn.views.table import Listing
from tui_knn.views.tables import (
    RULED_LINES,
    SHORT_NAME,
    SHORT_TITLES,
    SIDES,
    Decorate,
    count_cell,
    matrix_table,
    undecorated,
)
from tui_knn.views.text import (
    Part,
    beside,
    class_name,
    class_tag,
    clip,
    colour,
    fit,
    joined,
    line,
    marker,
    padded,
)

RATE_WIDTH = 7  # 0.500 and the gap
SHADES = " ░▒▓█"
PAIRS_WIDTHS = 18, 28  # beside the heat map, as the names need


def most_confused(scores: Scores) -> list[tuple[int, int]]:
    """Each true class and the other that it was assigned to, the commonest pair first."""
    rows, columns = np.nonzero(scores.matrix * ~np.eye(len(scores.matrix), dtype=bool))
    order = np.argsort(-scores.matrix[rows, columns], kind="stable")
    return list(zip(rows[order].tolist(), columns[order].tolist(), strict=True))


@dataclass
class MatrixView:
    scores: Scores
    classes: Sequence[str]
    paints: Paints
    cursor: tuple[int, int] = (-1, -1)  # the three figures count as columns after the classes
    decorate: Decorate = undecorated

    def lines(self, width: int, height: int) -> list[Text]:
        return self._table(width, height) or self._grid(width, height) or self._map(width, height)

    @cached_property
    def _heat(self) -> Floats:
        """From 0 to 1. A class's score on the diagonal; elsewhere, against the worst confusion."""
        matrix = self.scores.matrix
        errors = matrix - np.diag(matrix.diagonal())
        scores = [each.score or 0 for each in self.scores.per_class]
        return errors / errors.max(initial=1) + np.diag(scores)

    def _table(self, width: int, height: int) -> list[Text] | None:
        count = len(self.classes)
        if count + RULED_LINES > height or count * RATE_WIDTH > width:
            return None
        table = matrix_table(self.scores, self.classes, decorate=self.decorate)
        if table.width <= width:
            return [*table.lines(), Text()][:height]
        for name_width in SHORT_NAME, 8, RATE_WIDTH - 2:
            table = matrix_table(
                self.scores, self.classes, name_width=name_width, short=True, decorate=self.decorate
            )
            if table.width <= width and count + RULED_LINES < height:
                return [*table.lines(), line(SIDES, style="dim")]
        return None

    def _grid(self, width: int, height: int) -> list[Text] | None:
        """Every count, on a ground as strong as the count."""
        labels, longest = range(len(self.classes)), max(map(cell_len, self.classes))
        if len(labels) + 3 > height:
            return None
        figures = Listing(SHORT_TITLES, map(self._figures, labels), ">")
        side = min(longest, SHORT_NAME) + 3
        room = (width - side - figures.width - 2) // len(labels) - 1
        if room < (digits := len(str(self.scores.matrix.max()))):
            return None
        size, is_named = min(max(digits, longest, 2), room, 5), longest <= min(room, 5)

        def count(row: int, column: int) -> Text:
            heat, cell = self._heat[row, column], count_cell(self.scores, row, column)
            text = line(*padded(cell if heat else line(("·", "dim")), size + 1, ">"))
            if heat and self.paints.inks:
                ground = self.paints.heat(heat / 2, good=row == column)
                text = line((text.plain, f"{self.paints.strong} on {ground}"))
            is_live = heat or (row, column) == self.cursor
            return self.decorate(text, row, column) if is_live else text

        def heading(at: int) -> Text:
            text = class_name(self.classes, at) if is_named else line((marker(at), colour(at)))
            return fit(text, size + 1, ">")

        name = class_name if is_named else class_tag
        side -= 2 * is_named
        rows = [
            line(fit(name(self.classes, row, SHORT_NAME), side), *(count(row, at) for at in labels))
            for row in labels
        ]
        counts = [line(" " * side, *map(heading, labels)), *rows]
        return [
            *beside([counts, figures.lines()], [counts[0].cell_len, figures.width], "  "),
            line(SIDES, style="dim"),
            self._confused_line(width),
        ]

    def _figures(self, row: int) -> list[Part]:
        of = self.scores.per_class[row]
        texts = str(of.objects), ratio(of.accuracy), ratio(of.coverage)
        cells = (self.decorate(line(x), row, at) for at, x in enumerate(texts, len(self.classes)))
        return [*cells, ratio(of.true_positive_rate)]

    def _confused_line(self, width: int) -> Text:
        names = [clip(name, SHORT_NAME) for name in self.classes]
        pairs = [
            f"{names[row]} as {names[column]} ({self.scores.matrix[row, column]:,})"
            for row, column in most_confused(self.scores)[:8]
        ]
        while (text := line(f"Most confused: {listed(pairs)}.")).cell_len > width and pairs:
            pairs.pop()
        return text if pairs else Text()

    def _map(self, width: int, height: int) -> list[Text]:
        """A dot of colour for each count, or for the worst of several, beside the worst pairs."""
        count, halves = len(self.classes), 1 + self.paints.has_halves
        down = -(-count // (max(height - 3, 1) * halves))  # classes to a dot
        starts = range(0, count, down * halves)
        names = [self._row_name(range(at, min(at + down * halves, count))) for at in starts]
        side = max(name.cell_len for name in names) + 1
        beside_it = np.clip(2 * max(map(cell_len, self.classes)) + 12, *PAIRS_WIDTHS)
        room = max(width - side - int(beside_it) - 2, 4)
        across = -(-count // room)
        size = min(room // -(-count // across), 2)

        heat = np.maximum.reduceat(self._heat, range(0, count, down), axis=0)
        heat = np.maximum.reduceat(heat, range(0, count, across), axis=1)
        right = {(at // down, at // across) for at in range(count) if self._heat[at, at]}
        cursor = (self.cursor[0] // down, self.cursor[1] // across) * (self.cursor[1] < count)

        def ground(*dot: int) -> str:
            if dot == cursor:
                return self.paints.strong
            return self.paints.heat(heat[dot] if dot[0] < len(heat) else 0, good=dot in right)

        def cell(row: int, column: int) -> Cell:
            if not self.paints.grounds:
                shade = SHADES[int(np.ceil(heat[row, column] * (len(SHADES) - 1)))]
                return ("◉", "bold reverse") if (row, column) == cursor else (shade, "")
            upper, lower = ground(row, column), ground(row + halves - 1, column)
            return (" ", f"on {upper}") if upper == lower else ("▀", f"{upper} on {lower}")

        rows = (
            line(
                fit(name, side),
                painted(cell(at * halves, dot // size) for dot in range(heat.shape[1] * size)),
            )
            for at, name in enumerate(names)
        )
        wide = side + heat.shape[1] * size
        headings = ((side + at // across * size, clip(self.classes[at], 6)) for at in range(count))
        plot = [labels_along(headings, wide), *rows]
        pairs = self._pairs(width - wide - 2, len(plot))
        row = max(self.cursor[0], 0)
        titles = (line((f"{title} ", "dim")) for title in ("objects", *SHORT_TITLES[1:]))
        figures = joined("  ", map(line, titles, self._figures(row), strict=False))
        return [
            *beside([plot, pairs], [wide, width - wide - 2], "  "),
            line(SIDES, style="dim"),
            line("Class ", class_name(self.classes, row, SHORT_NAME), ":  ", figures),
        ]

    def _row_name(self, labels: range) -> Text:
        """Both classes of a line if they are short, or else the cursor's or the first."""
        if len(labels) > 2 or max(map(cell_len, self.classes)) > 3:
            labels = range(at := self.cursor[0] if self.cursor[0] in labels else labels[0], at + 1)
        names = (
            (clip(self.classes[at], 8), "bold" if at == self.cursor[0] else "dim") for at in labels
        )
        return joined(" ", names)

    def _pairs(self, width: int, height: int) -> list[Text]:
        pairs, name_width = most_confused(self.scores), min((width - 12) // 2, SHORT_NAME)
        at_cursor = pairs.index(self.cursor) if self.cursor in pairs else 0
        room = max(height - 1, 1)

        def cells(row: int, column: int) -> list[Part]:
            names = (class_name(self.classes, at, name_width) for at in (row, column))
            count = self.decorate(line(f"{self.scores.matrix[row, column]:,}"), row, column)
            return [joined((" as ", "dim"), names), count]

        rows = [cells(*pair) for pair in pairs[at_cursor // room * room :][:room]]
        return Listing(["most confused", ""], rows, "<>").lines() if rows else []
