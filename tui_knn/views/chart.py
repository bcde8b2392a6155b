"""Scores against k, as lines."""

import math
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from tui_knn.arrays import Bools, Floats
from tui_knn.views import glyphs
from tui_knn.views.plots import Cell, axis_label, braille, labels_along, painted, round_step
from tui_knn.views.text import colour, line, marker

AXIS_WIDTH = 6
LEAST_SPAN = 0.05  # of scores, against which a curve is judged to lie far below
TICK_STEPS = 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1

Curves = Sequence[Sequence[float]]


def charted(curves: Curves, current: int) -> list[int]:
    """All but those that lie so far below the better half that they would flatten it."""
    best_first = sorted(range(len(curves)), key=lambda at: -max(curves[at]))
    kept = {current, *best_first[: (len(curves) + 1) // 2]}
    for at in best_first:
        low, high = min(min(curves[each]) for each in kept), max(curves[best_first[0]])
        if max(curves[at]) >= low or low - min(curves[at]) <= 2 * max(high - low, LEAST_SPAN):
            kept.add(at)
    return sorted(kept)


def chart(curves: Curves, current: int, k: int, width: int, height: int) -> list[Text]:
    """The current curve is thick and on top. Each has its marker at k, and at its end."""
    rows, columns, count = max(height - 1, 2), max(width - AXIS_WIDTH, 4), len(curves[0])
    shown = sorted(charted(curves, current), key=lambda at: at == current)
    unit, top, apart = _scale([score for at in shown for score in curves[at]], rows)
    across = np.linspace(0, columns - 2, count).round().astype(int) + (count == 1)

    def down(scores: Sequence[float]) -> Floats:
        """In dots from the top."""
        return 1.5 + 4 * (top - np.array(scores) / unit)

    def style(at: int) -> str:
        return f"{'bold' if at == current else 'dim'} {colour(at)}"

    cells: list[list[Cell]] = [[(" ", "")] * columns for _ in range(rows)]
    k = min(k, count)
    for each in cells:
        each[across[k - 1]] = "│", "dim"
    for at in shown:
        thick = at == current and not glyphs.ascii_only
        dots = braille(_stroke(2 * across, down(curves[at]), rows, columns, thick=thick))
        is_plain = glyphs.ascii_only and at != current
        for row, column in np.argwhere(dots).tolist():
            cells[row][column] = "." if is_plain else chr(0x2800 + dots[row, column]), style(at)
    for at in shown:
        for place, column in (k - 1, across[k - 1]), (-1, across[-1] + 1):
            cells[int(down(curves[at])[place] // 4)][column] = marker(at), style(at)

    ticks = (row for row in range(rows) if (top - row) % apart == 0)
    labels = {row: f"{100 * unit * (top - row):g}%" for row in ticks if unit * (top - row) < 1.0001}
    every = int(round_step(max(4 * count / columns, 1)))
    ks = [(AXIS_WIDTH + int(across[k - 1]), str(k)) for k in (1, *range(every, count + 1, every))]
    return [
        *(line(axis_label(labels.get(at), AXIS_WIDTH), painted(cells[at])) for at in range(rows)),
        labels_along([(AXIS_WIDTH - 3, "k"), *ks], width),
    ]


def _scale(scores: Sequence[float], rows: int) -> tuple[float, int, int]:
    """The finest that holds these scores and has its round ones on evenly spaced rows.

    Gives a row's height in score, the top row's score in such heights, and the rows to a tick.
    """
    low, high = min(scores), max(scores)
    if high - low < LEAST_SPAN / 5:
        low, high = max(low - LEAST_SPAN / 10, 0), min(high + LEAST_SPAN / 10, 1)
    spacings = range(1 + (rows > 4), max(rows // 4, 3) + 1)
    scales = sorted((step / apart, apart) for step in TICK_STEPS for apart in spacings)

    def ends(unit: float) -> tuple[int, int]:
        return math.floor(low / unit + 1e-9), math.ceil(high / unit - 1e-9)

    unit, apart = next(each for each in scales if np.ptp(ends(each[0])) < rows)
    centred = (sum(ends(unit)) + rows - 1) // 2
    return unit, max(min(centred, round(1 / unit)), rows - 1), apart


def _stroke(xs: Floats, ys: Floats, rows: int, columns: int, *, thick: bool) -> Bools:
    """The dots of a line through these points, unbroken where it is steep."""
    edges = np.interp(np.arange(xs[0], xs[-1] + 2) - 0.5, xs, ys)
    spread = 0.5 if thick else 0
    top = np.floor(np.minimum(edges[:-1], edges[1:]) - spread + 0.5)
    bottom = np.floor(np.maximum(edges[:-1], edges[1:]) + spread + 0.5)
    dots, y = np.zeros((4 * rows, 2 * columns), bool), np.arange(4 * rows)[:, None]
    dots[:, int(xs[0]) : int(xs[-1]) + 1] = (top <= y) & (y <= bottom)
    return dots
