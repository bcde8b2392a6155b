"""What the map, the chart and the heat map are all drawn with."""

import math
from collections.abc import Iterable
from itertools import groupby

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from tui_knn.arrays import Bools, Ints
from tui_knn.views.text import fit, line

BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])

Cell = tuple[str, str]  # a character and its style


def painted(cells: Iterable[Cell]) -> Text:
    runs = groupby(cells, key=lambda cell: cell[1])
    return line(*(("".join(cell[0] for cell in run), style) for style, run in runs))


def braille(dots: Bools) -> Ints:
    """For each cell of 2 × 4 dots, how far its character lies past the blank one."""
    cells = dots.reshape(len(dots) // 4, 4, -1, 2)
    return np.einsum("rycx,yx->rc", cells.astype(np.intp), BRAILLE_BITS)


def round_step(about: float) -> float:
    """The first of 1, 2, 5, 10, … that is at least `about`."""
    power = 10.0 ** math.floor(math.log10(about))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= about * 0.999)


def axis_label(label: str | None, width: int) -> Text:
    """One row of an upright axis."""
    return line(fit(line(label or ""), width - 1, ">"), "┤" if label else "│", style="dim")


def labels_along(labels: Iterable[tuple[int, str]], width: int) -> Text:
    """Each label centred on its column, but for those that would touch."""
    text = ""
    for column, label in labels:
        start = column - cell_len(label) // 2
        if cell_len(text) < start <= width - cell_len(label):
            text += " " * (start - cell_len(text)) + label
    return line(text, style="dim")
