"""Drawing the map: regions, balls, training objects, voters, and the object itself."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import starmap

import numpy as np
from rich.text import Text

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.study.projection import EMPTY, Plane, Viewport
from tui_knn.views.explanation import Explanation
from tui_knn.views.plots import Cell, axis_label, braille, labels_along, painted, round_step
from tui_knn.views.text import COLOURS, class_name, class_tag, colour, line, marker
lazy from tui_knn.views.paints import Paints

OBJECT = "◉"
TEXTURES = "·/-\\:~|_'=\";"  # for regions, where there is no colour or too few
UNCOVERED = "░"
LABEL_WIDTH = 7
MOST_BALLS = 4
CROWD = 1 / 8  # of the cells


@dataclass(frozen=True, eq=False)
class Picture:
    plane: Plane
    view: Viewport
    shown: Ints
    regions: Ints | None = None  # these two only where the plane is the whole space
    distances: Floats | None = None


class Brush:
    """How each thing looks on each ground. A ground is a decision, or None for bare paper."""

    def __init__(self, paints: Paints) -> None:
        self._paints = paints

    def ground(self, upper: int, lower: int) -> Cell:
        paints = self._paints
        if upper == NOT_COVERED:
            return UNCOVERED, "dim"
        texture = TEXTURES[upper % len(TEXTURES)]
        if not paints.grounds:
            return texture, "dim"
        if upper != lower != NOT_COVERED and paints.has_halves:
            return "▀", f"{paints.ground(upper)} on {paints.ground(lower)}"
        return " " if upper < len(COLOURS) else texture, self._ink(upper, upper)

    def member(self, label: int, ground: int | None, *, crowded: bool) -> Cell:
        """In a crowd, only an object on another class's ground needs its marker."""
        if crowded and label == ground and self._paints.grounds:
            return "·", self._ink(label, ground)
        return marker(label), self._ink(label, ground)

    def outline(self, dots: int, label: int | None, ground: int | None) -> Cell:
        return chr(0x2800 + dots), f"bold {self._ink(label, ground)}"

    def voter(self, label: int) -> Cell:
        paints = self._paints
        if not paints.grounds:
            return marker(label), "bold reverse"
        if paints.inks:
            return marker(label), f"bold {paints.blank} on {paints.ink(label)}"
        return marker(label), f"bold {paints.blank} on {paints.strong}"

    def _ink(self, label: int | None, ground: int | None) -> str:
        paints = self._paints
        if ground is None or ground == NOT_COVERED or not paints.grounds:
            return "" if label is None else colour(label)
        if label is None or not paints.inks:
            ink = paints.blank if label == ground else paints.strong
        else:
            ink = paints.ink(label)
        return f"{ink} on {paints.ground(ground)}"


def balls(explanation: Explanation) -> list[tuple[float, int | None]]:
    """The radius of each ball that holds voters, and its class if it has one."""
    working = explanation.working
    if not explanation.rule.per_class:
        return [(float(working.distances.high[explanation.voting].max()), None)]
    return [
        (float(working.distances.high[working.voters(label)].max()), label)
        for label in explanation.contenders_first[:MOST_BALLS]
    ]


def _cells(picture: Picture, explanation: Explanation, brush: Brush) -> list[Cell]:
    view, plane, shown = picture.view, picture.plane, picture.shown.ravel()
    cells: list[Cell] = [(" ", "")] * len(shown)
    grounds: list[int | None] = [None] * len(shown)
    if picture.regions is not None:
        halves = picture.regions.reshape(-1, 2).tolist()
        cells, grounds = [*starmap(cache(brush.ground), halves)], [upper for upper, _ in halves]
    outlines: dict[int, Cell] = {}
    if picture.distances is not None:
        for radius, label in reversed(balls(explanation)):
            dots = _outline(picture.distances <= radius)
            for at in np.flatnonzero(dots).tolist():
                outlines[at] = brush.outline(dots[at], label, grounds[at])
    taken, member = np.flatnonzero(shown != EMPTY), cache(brush.member)
    crowded = len(taken) > len(cells) * CROWD
    objects = {
        at: member(label, grounds[at], crowded=crowded)
        for at, label in zip(taken.tolist(), plane.labels[shown[taken]].tolist(), strict=True)
    }
    # A few objects lie on the ball's edge and must show; a crowd would hide the ball.
    drawn = objects | outlines if crowded else outlines | objects
    voters = explanation.working.rows[explanation.voting[:5000][::-1]]
    drawn |= zip(
        view.cells(plane.points[voters]).tolist(),
        map(brush.voter, plane.labels[voters]),
        strict=True,
    )
    drawn[int(view.cells(plane.place(explanation.case.point.numbers))[0])] = OBJECT, "bold reverse"
    return [drawn.get(at, cell) for at, cell in enumerate(cells)]


def draw(picture: Picture, explanation: Explanation, paints: Paints) -> list[Text]:
    """The rows of the plot, and the line of x labels below them."""
    view, cells = picture.view, _cells(picture, explanation, Brush(paints))
    y_labels = dict(_ticks(view, vertical=True))
    lines = (
        line(axis_label(y_labels.get(row), LABEL_WIDTH), painted(cells[start:][: view.columns]))
        for row, start in enumerate(range(0, len(cells), view.columns))
    )
    x_labels = ((LABEL_WIDTH + at, text) for at, text in _ticks(view, vertical=False))
    return [*lines, labels_along(x_labels, LABEL_WIDTH + view.columns + 1)]


def legend(
    picture: Picture, explanation: Explanation, paints: Paints, width: int, height: int
) -> list[Text]:
    brush, regions, working = Brush(paints), picture.regions, explanation.working
    block = " ", brush.voter(working.standing[0])[1]
    keys = [line((OBJECT, "bold reverse"), f" {explanation.name}"), line(block, " a voter")]
    if regions is not None:
        keys.append(line(("⠤", "bold"), " ball"))
        keys += [line((UNCOVERED, "dim"), " not covered")] if NOT_COVERED in regions else []
    labels = np.flatnonzero(working.sizes).tolist()
    room = max(height - len(keys) - 1, 1)
    if len(labels) > room:
        labels = list(dict.fromkeys([*explanation.contenders_first, *labels]))[:room]

    def entry(label: int) -> Text:
        if regions is None:
            return class_tag(explanation.classes, label, width - 2)
        ground = brush.ground(label, label)
        swatch = ground, brush.member(label, label, crowded=False), ground
        return line(*swatch, " ", class_name(explanation.classes, label, width - 4))

    return [*map(entry, labels), Text(), *keys]


def _outline(inside: Bools) -> Ints:
    """For each cell, the braille dots at which the inside meets the outside."""
    padded = np.pad(inside, 1, mode="edge")
    surrounded = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    return braille(inside & ~surrounded).ravel()


def _ticks(view: Viewport, *, vertical: bool) -> list[tuple[int, str]]:
    """Round values along one axis, each with its row or column."""
    centre, count, size = (
        (view.y, view.rows, view.height) if vertical else (view.x, view.columns, view.width)
    )
    apart = 2 if vertical else 7  # cells between labels, at least
    step = round_step(size * apart)
    first = math.ceil((centre - count * size / 2) / step)
    values = (first + np.arange(count // apart + 1.0)) * step
    points = np.tile([view.x, view.y], (len(values), 1))
    points[:, int(vertical)] = values
    return [
        (at // view.columns if vertical else at % view.columns, f"{value + 0.0:.12g}")
        for at, value in zip(view.cells(points).tolist(), values, strict=True)
        if at != EMPTY
    ]
