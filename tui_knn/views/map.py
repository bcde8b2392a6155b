"""Drawing the map: regions, balls, training objects, voters, and the object itself."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from rich.text import Text

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.study.projection import EMPTY, Plane, Viewport
from tui_knn.views.explanation import Explanation
from tui_knn.views.text import class_tag, colour, fit, line, marker

OBJECT = ("◉", "bold reverse")
SHADES = "·',-`~\"_=;/\\"  # a texture for each class's region, so that colour is not needed
UNCOVERED = ("░", "dim")
LABEL_WIDTH = 7
MOST_BALLS = 4
BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])

Cell = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Picture:
    plane: Plane
    view: Viewport
    commonest: Ints
    regions: Ints | None  # these two only where the plane is the whole space
    distances: Floats | None


def shade(label: int) -> Cell:
    return (
        UNCOVERED if label == NOT_COVERED else (SHADES[label % len(SHADES)], f"dim {colour(label)}")
    )


def round_step(about: float) -> float:
    """The first of 1, 2, 5, 10, … that is at least `about`."""
    power = 10.0 ** math.floor(math.log10(about))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= about * 0.999)


def balls(explanation: Explanation) -> list[tuple[float, str]]:
    """The radius and style of each ball that holds voters."""
    working = explanation.working
    if not explanation.rule.per_class:
        return [(float(working.distances.high[explanation.voting].max()), "bold")]
    return [
        (float(working.distances.high[working.voters(label)].max()), f"bold {colour(label)}")
        for label in explanation.contenders_first[:MOST_BALLS]
    ]


def draw(picture: Picture, explanation: Explanation) -> list[Text]:
    """The rows of the plot, and the line of x labels below them."""
    view, plane = picture.view, picture.plane
    cells: list[Cell] = [(" ", "")] * (view.rows * view.columns)
    if picture.regions is not None:
        # Shading every other cell leaves the objects room to stand out.
        for (row, column), label in np.ndenumerate(picture.regions):
            if (row + column) % 2 or label == NOT_COVERED:
                cells[row * view.columns + column] = shade(int(label))
    outlines: dict[int, Cell] = {}
    if picture.distances is not None:
        for radius, style in reversed(balls(explanation)):
            dots = _outline(picture.distances <= radius)
            outlines |= {
                at: (chr(0x2800 + dots[at]), style) for at in np.flatnonzero(dots).tolist()
            }
    crowd = picture.commonest.ravel()
    objects = {
        at: (marker(crowd[at]), colour(crowd[at])) for at in np.flatnonzero(crowd != EMPTY).tolist()
    }
    # A few objects lie on the ball's edge and must show; a crowd would hide the ball.
    crowded = len(objects) > len(cells) / 5
    drawn = objects | outlines if crowded else outlines | objects
    voters = explanation.working.rows[explanation.voting[:5000][::-1]]
    for at, label in zip(
        view.cells(plane.points[voters]).tolist(), plane.labels[voters], strict=True
    ):
        drawn[at] = marker(label), f"bold reverse {colour(label)}"
    drawn[int(view.cells(plane.place(explanation.case.point.numbers))[0])] = OBJECT
    drawn.pop(EMPTY, None)
    for at, cell in drawn.items():
        cells[at] = cell

    y_labels = dict(_ticks(view, vertical=True))
    lines = []
    for row in range(view.rows):
        runs = groupby(
            cells[row * view.columns : (row + 1) * view.columns], key=lambda cell: cell[1]
        )
        tick = fit(line(y_labels.get(row, "")), LABEL_WIDTH - 1, ">")
        axis = line(tick, "┤" if row in y_labels else "│", style="dim")
        lines.append(
            line(axis, *(("".join(cell[0] for cell in run), style) for style, run in runs))
        )
    x_labels = ""
    for column, text in _ticks(view, vertical=False):
        start = LABEL_WIDTH + column - len(text) // 2
        if len(x_labels) < start <= LABEL_WIDTH + view.columns - len(text):
            x_labels = x_labels.ljust(start) + text
    return [*lines, line(x_labels, style="dim")]


def legend(picture: Picture, explanation: Explanation, width: int, height: int) -> list[Text]:
    keys = [
        line(OBJECT, f" {explanation.name}"),
        line((marker(explanation.working.standing[0]), "reverse"), " votes"),
    ]
    if picture.regions is not None:
        keys += [line(("⠤", "bold"), " ball"), line(UNCOVERED, " not covered")]
    labels = np.flatnonzero(explanation.working.sizes).tolist()
    room = max(height - len(keys) - 1, 1)
    if len(labels) > room:
        labels = list(dict.fromkeys([*explanation.contenders_first, *labels]))[:room]
    swatches = 0 if picture.regions is None else 3
    return [
        *(
            line(class_tag(explanation.classes, at, width - 6), " ", *[shade(at)] * swatches)
            for at in labels
        ),
        Text(),
        *keys,
    ]


def _outline(inside: Bools) -> Ints:
    """For each cell, the braille dots at which the inside meets the outside."""
    padded = np.pad(inside, 1, mode="edge")
    surrounded = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    edge = (inside & ~surrounded).reshape(len(inside) // 4, 4, -1, 2)
    return np.einsum("rycx,yx->rc", edge.astype(np.intp), BRAILLE_BITS).ravel()


def _ticks(view: Viewport, *, vertical: bool) -> list[tuple[int, str]]:
    """Round values along one axis, each with its row or column."""
    centre, span = (view.y, view.rows * 2) if vertical else (view.x, view.columns)
    apart = 4 if vertical else 7  # units between labels, at least
    step = round_step(view.unit * apart)
    first = math.ceil((centre - span * view.unit / 2) / step)
    values = (first + np.arange(span // apart + 1.0)) * step
    points = np.tile([view.x, view.y], (len(values), 1))
    points[:, int(vertical)] = values
    return [
        (at // view.columns if vertical else at % view.columns, f"{value + 0.0:.12g}")
        for at, value in zip(view.cells(points).tolist(), values, strict=True)
        if at != EMPTY
    ]
