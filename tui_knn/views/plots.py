"""Drawing in characters: the colours, dots and axes that all plots share, and the map."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby, starmap

import numpy as np
from rich.cells import cell_len
from rich.color import blend_rgb, parse_rgb_hex
from rich.text import Text

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.study.projection import EMPTY, Plane, Viewport
from tui_knn.views.text import COLOURS, class_name, class_tag, colour, fit, glyphs, line, marker
lazy from tui_knn.views.explanation import Explanation

BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
OBJECT = "◉"
TEXTURES = "·/-\\:~|_'=\";"  # for regions, where there is no colour or too few
UNCOVERED = "░"
LABEL_WIDTH = 7
MOST_BALLS = 4
CROWD = 1 / 8  # of the cells

type Spot = tuple[str, str]  # a character and its style


@dataclass(frozen=True)
class Paints:
    """With `grounds` and `inks` in the order of `COLOURS`. With no grounds there is no colour."""

    grounds: tuple[str, ...] = ()
    inks: tuple[str, ...] = ()  # to be read on any ground; 16 colours have none to spare
    blank: str = "default"  # a ground that stands for nothing
    strong: str = "default"  # an ink that stands for no class

    @property
    def has_halves(self) -> bool:
        """Whether a cell can show two colours, one above the other."""
        return bool(self.grounds) and not glyphs.ascii_only

    @property
    def greys(self) -> tuple[str, ...]:
        """From black to white. They are few, since each change of colour is sent down the line."""
        if self.inks:
            return "color(16)", "color(238)", "color(244)", "color(250)", "color(231)"
        return "black", "bright_black", "white", "bright_white"

    @property
    def shades(self) -> str:
        """From empty to full, where there is no colour."""
        return " .:*#" if glyphs.ascii_only else " ░▒▓█"

    def ground(self, label: int) -> str:
        return self.grounds[COLOURS.index(colour(label))]

    def ink(self, label: int) -> str:
        return self.inks[COLOURS.index(colour(label))] if self.inks else colour(label)

    def heat(self, share: float, *, good: bool) -> str:
        """From blank at 0 to a full green or red at 1."""
        name = "green" if good else "red"
        if not share:
            return self.blank
        if not self.inks:
            return ("bright_black", "yellow", name, name)[math.ceil(4 * share) - 1]
        blank, full = self.blank[1:], self.inks[COLOURS.index(name)][1:]
        return blend_rgb(parse_rgb_hex(blank), parse_rgb_hex(full), 0.2 + 0.8 * share).hex

    @staticmethod
    def halves(upper: str, lower: str) -> Spot:
        """One colour above another."""
        return (" ", f"on {upper}") if upper == lower else ("▀", f"{upper} on {lower}")


# Each of these grounds stays distinct when it is rounded to 256 colours.
DARK = Paints(
    ("#12444c", "#48204f", "#1e4620", "#1c2c60", "#562220", "#4c4414"),
    ("#55dddd", "#dd88ff", "#88cc77", "#66aaff", "#ff7766", "#eecc66"),
    "#202020",
    "#ffffff",
)
LIGHT = Paints(
    ("#b4e6e8", "#eecdf5", "#bfe8b8", "#bccdf8", "#f8c0bc", "#f2e6a8"),
    ("#006a80", "#8a1fa8", "#1a7a2a", "#1f48c0", "#c02820", "#806400"),
    "#eeeeee",
    "#000000",
)
SIXTEEN = Paints(COLOURS, blank="black", strong="bright_white")
NONE = Paints()


def paints_for(color_system: str | None, *, dark: bool, no_color: bool) -> Paints:
    if no_color:
        return NONE
    if color_system not in ("256", "truecolor"):
        return SIXTEEN
    return DARK if dark else LIGHT


def painted(spots: Iterable[Spot]) -> Text:
    """The spots as a line, with one span for each run of a style."""
    runs = groupby(spots, key=lambda spot: spot[1])
    return line(*(("".join(spot[0] for spot in run), style) for style, run in runs))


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


@dataclass(frozen=True, eq=False)
class MapLayers:
    """What is worked out before the map is drawn."""

    plane: Plane
    view: Viewport
    shown: Ints
    regions: Ints | None = None  # these two only where the plane is the whole space
    distances: Floats | None = None


@dataclass(frozen=True)
class Brush:
    """How each thing looks on each ground. A ground is a decision, or None for bare paper."""

    paints: Paints

    def ground(self, upper: int, lower: int) -> Spot:
        paints = self.paints
        if upper == NOT_COVERED:
            return UNCOVERED, "dim"
        texture = TEXTURES[upper % len(TEXTURES)]
        if not paints.grounds:
            return texture, "dim"
        if upper != lower != NOT_COVERED and paints.has_halves:
            return paints.halves(paints.ground(upper), paints.ground(lower))
        if upper < len(COLOURS):  # its colour is its own
            texture = " "
        return texture, self._ink(upper, upper)

    def member(self, label: int, ground: int | None, *, crowded: bool) -> Spot:
        """In a crowd, only an object on another class's ground needs its marker."""
        if crowded and label == ground and self.paints.grounds:
            return "·", self._ink(label, ground)
        return marker(label), self._ink(label, ground)

    def outline(self, dots: int, label: int | None, ground: int | None) -> Spot:
        return chr(0x2800 + dots), f"bold {self._ink(label, ground)}"

    def voter(self, label: int) -> Spot:
        paints = self.paints
        if not paints.grounds:
            return marker(label), "bold reverse"
        ground = paints.ink(label) if paints.inks else paints.strong
        return marker(label), f"bold {paints.blank} on {ground}"

    def _ink(self, label: int | None, ground: int | None) -> str:
        paints = self.paints
        if ground is None or ground == NOT_COVERED or not paints.grounds:
            return "" if label is None else colour(label)
        if label is None or not paints.inks:
            ink = paints.blank if label == ground else paints.strong
        else:
            ink = paints.ink(label)
        return f"{ink} on {paints.ground(ground)}"


def _balls(explanation: Explanation) -> list[tuple[float, int | None]]:
    """The radius of each ball that holds voters, and its class if it has one."""
    working = explanation.working
    if not explanation.rule.per_class:
        return [(float(working.distances.high[explanation.voting].max()), None)]
    return [
        (float(working.distances.high[working.voters(label)].max()), label)
        for label in explanation.contenders_first[:MOST_BALLS]
    ]


def _spots(layers: MapLayers, explanation: Explanation, brush: Brush) -> list[Spot]:
    """Each cell of the plot, row by row: regions, balls, objects, voters, and the object on top."""
    view, plane, shown = layers.view, layers.plane, layers.shown.ravel()
    cells: list[Spot] = [(" ", "")] * len(shown)
    grounds: list[int | None] = [None] * len(shown)
    if layers.regions is not None:
        halves = layers.regions.reshape(-1, 2).tolist()
        cells, grounds = [*starmap(cache(brush.ground), halves)], [upper for upper, _ in halves]
    outlines: dict[int, Spot] = {}
    if layers.distances is not None:
        for radius, label in reversed(_balls(explanation)):
            dots = _outline(layers.distances <= radius)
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
    places = view.cells(plane.points[voters]).tolist()
    drawn |= zip(places, map(brush.voter, plane.labels[voters]), strict=True)
    drawn[int(view.cells(plane.place(explanation.case.point.numbers))[0])] = OBJECT, "bold reverse"
    return [drawn.get(at, cell) for at, cell in enumerate(cells)]


def map_lines(layers: MapLayers, explanation: Explanation, paints: Paints) -> list[Text]:
    """The rows of the plot, and the line of x labels below them."""
    view, cells = layers.view, _spots(layers, explanation, Brush(paints))
    y_labels = {row: text for row, _, text in _ticks(view, vertical=True)}
    lines = (
        line(axis_label(y_labels.get(row), LABEL_WIDTH), painted(cells[start:][: view.columns]))
        for row, start in enumerate(range(0, len(cells), view.columns))
    )
    x_labels = ((LABEL_WIDTH + at, text) for _, at, text in _ticks(view, vertical=False))
    return [*lines, labels_along(x_labels, LABEL_WIDTH + view.columns + 1)]


def map_legend(
    layers: MapLayers, explanation: Explanation, paints: Paints, width: int, height: int
) -> list[Text]:
    """The classes that fit, the contenders first if not all do, and what the other marks mean."""
    brush, regions, working = Brush(paints), layers.regions, explanation.working
    block = " ", brush.voter(working.standing[0])[1]
    keys = [line((OBJECT, "bold reverse"), f" {explanation.name}"), line(block, " a voter")]
    if regions is not None:
        keys.append(line(("⠤", "bold"), " ball"))
        if NOT_COVERED in regions:
            keys.append(line((UNCOVERED, "dim"), " not covered"))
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


def _ticks(view: Viewport, *, vertical: bool) -> list[tuple[int, int, str]]:
    """Round values along one axis, each after its row and column."""
    centre, count, size, apart = view.x, view.columns, view.width, 7  # the least cells to a label
    if vertical:
        centre, count, size, apart = view.y, view.rows, view.height, 2
    step = round_step(size * apart)
    first = math.ceil((centre - count * size / 2) / step)
    values = (first + np.arange(count // apart + 1.0)) * step
    points = np.tile([view.x, view.y], (len(values), 1))
    points[:, int(vertical)] = values
    return [
        (at // view.columns, at % view.columns, f"{value + 0.0:.12g}")
        for at, value in zip(view.cells(points).tolist(), values, strict=True)
        if at != EMPTY
    ]
