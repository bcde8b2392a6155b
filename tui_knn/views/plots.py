"""Drawing in characters: the blocks, dots and axes that all plots share, and the map.

`colours` is always one of Rich's colour systems, or None where there is no colour.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import batched, groupby, starmap

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.study.projection import EMPTY, Plane, Viewport
from tui_knn.views.text import COLOURS, class_name, class_tag, colour, fit, glyphs, line, marker
lazy from tui_knn.views.explanation import Explanation

BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
OBJECT = "◉", "bold reverse"
TEXTURES = "·/-\\:~|_'=\";"  # for regions, where colours are too few
UNCOVERED = "░"
SHADES = " ░▒▓█◉"  # from empty to full, and then a cursor
LABEL_WIDTH = 7
MOST_BALLS = 4
CROWD = 1 / 8  # of the cells

TINTED = "256", "truecolor"  # the colour systems in which a region has a ground
# For each of the classes' colours, a ground and an ink that can be read on any of these grounds.
# They serve every theme, and stay distinct when they are rounded to 256 colours.
GROUNDS = "#12444c", "#48204f", "#1e4620", "#1c2c60", "#562220", "#4c4414"
INKS = "#55dddd", "#dd88ff", "#88cc77", "#66aaff", "#ff7766", "#eecc66"

type Spot = tuple[str, str]  # a character and its style


def has_halves(colours: str | None) -> bool:
    """Whether a cell can show two colours, one above the other."""
    return bool(colours) and not glyphs.ascii_only


def _halves(upper: str, lower: str) -> Spot:
    return (" ", f"on {upper}") if upper == lower else ("▀", f"{upper} on {lower}")


def shaded(levels: Ints, tones: Sequence[int], colours: str | None) -> list[Text]:
    """A grid as lines: of half blocks, each level in its tone of the 256, or else of shades."""
    if not has_halves(colours):
        return [line("".join(SHADES[abs(level)] for level in row)) for row in levels.tolist()]
    rows = [[f"color({tones[level]})" for level in row] for row in levels.tolist()]
    return [painted(map(_halves, *pair, strict=True)) for pair in batched(rows, 2, strict=True)]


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


def axis_label(label: str, width: int) -> Text:
    """One row of an upright axis."""
    return line(fit(line(label.rjust(width - 1)), width - 1), "┤" if label else "│", style="dim")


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


def _tint(tints: Sequence[str], label: int) -> str:
    return tints[COLOURS.index(colour(label))]


def _ink(label: int | None, ground: int) -> str:
    """The style of a class, or of none, on a class's ground or on the terminal's own."""
    if ground == NOT_COVERED:
        return "default" if label is None else colour(label)
    ink = "bright_white" if label is None else _tint(INKS, label)
    return f"{ink} on {_tint(GROUNDS, ground)}"


def _region(upper: int, lower: int, *, tinted: bool) -> Spot:
    """A cell with these decisions in its two halves."""
    if upper == NOT_COVERED:
        return UNCOVERED, "dim"
    texture = TEXTURES[upper % len(TEXTURES)]
    if not tinted:
        return texture, f"dim {colour(upper)}"
    if upper != lower != NOT_COVERED and not glyphs.ascii_only:
        return _halves(_tint(GROUNDS, upper), _tint(GROUNDS, lower))
    if upper < len(COLOURS):  # its colour is its own
        texture = " "
    return texture, _ink(upper, upper)


def _balls(explanation: Explanation) -> list[tuple[float, int | None]]:
    """The radius of each ball that holds voters, and its class if it has one."""
    distances = explanation.working.distances.high
    if not explanation.rule.per_class:
        return [(distances[explanation.voting].max(), None)]
    labels = explanation.contenders_first[:MOST_BALLS]
    return [(distances[explanation.voters[at]].max(), at) for at in labels]


def _spots(layers: MapLayers, explanation: Explanation, *, tinted: bool) -> list[Spot]:
    """Each cell of the plot, row by row: regions, balls, objects, voters, and the object on top."""
    view, plane, shown = layers.view, layers.plane, layers.shown.ravel()
    cells, grounds = [(" ", "")] * len(shown), [NOT_COVERED] * len(shown)
    outlines: dict[int, Spot] = {}
    if layers.regions is not None and layers.distances is not None:
        halves = layers.regions.reshape(-1, 2).tolist()
        cells = [*starmap(cache(partial(_region, tinted=tinted)), halves)]
        if tinted:
            grounds = [upper for upper, _ in halves]
        for radius, label in reversed(_balls(explanation)):
            dots = _outline(layers.distances <= radius)
            for at in np.flatnonzero(dots).tolist():
                outlines[at] = chr(0x2800 + dots[at]), f"bold {_ink(label, grounds[at])}"

    taken = np.flatnonzero(shown != EMPTY)
    crowded, objects = len(taken) > len(cells) * CROWD, {}
    for at, label in zip(taken.tolist(), plane.labels[shown[taken]].tolist(), strict=True):
        # In a crowd, only an object on another class's ground needs its marker.
        sign = "·" if crowded and label == grounds[at] else marker(label)
        objects[at] = sign, _ink(label, grounds[at])
    # A few objects lie on the ball's edge and must show; a crowd would hide the ball.
    drawn = objects | outlines if crowded else outlines | objects
    voters = explanation.working.rows[explanation.voting[:5000][::-1]]
    for at, label in zip(view.cells(plane.points[voters]), plane.labels[voters], strict=True):
        drawn[at] = marker(label), f"bold reverse {_ink(label, grounds[at])}"
    drawn[view.cells(plane.place(explanation.case.point.numbers))[0]] = OBJECT
    return [drawn.get(at, cell) for at, cell in enumerate(cells)]


def map_lines(layers: MapLayers, explanation: Explanation, colours: str | None) -> list[Text]:
    """The rows of the plot, and the line of x labels below them."""
    view, cells = layers.view, _spots(layers, explanation, tinted=colours in TINTED)
    y_labels = dict(_ticks(view.y, view.rows, -view.height, 2))
    rows = enumerate(batched(cells, view.columns, strict=True))
    lines = (line(axis_label(y_labels.get(at, ""), LABEL_WIDTH), painted(row)) for at, row in rows)
    x_ticks = _ticks(view.x, view.columns, view.width, LABEL_WIDTH)
    x_labels = ((LABEL_WIDTH + at, text) for at, text in x_ticks)
    return [*lines, labels_along(x_labels, LABEL_WIDTH + view.columns + 1)]


def map_legend(
    layers: MapLayers, explanation: Explanation, colours: str | None, width: int, height: int
) -> list[Text]:
    """The classes that fit, the contenders first if not all do, and what the other marks mean."""
    regions = layers.regions
    keys = [line(OBJECT, f" {explanation.name}"), line((" ", "reverse"), " a voter")]
    if regions is not None:
        keys.append(line(("⠤", "bold"), " ball"))
        if NOT_COVERED in regions:
            keys.append(line((UNCOVERED, "dim"), " not covered"))
    labels = np.flatnonzero(explanation.working.sizes).tolist()
    room = max(height - len(keys) - 1, 1)
    if len(labels) > room:
        labels = list(dict.fromkeys([*explanation.contenders_first, *labels]))[:room]

    def entry(label: int) -> Text:
        if regions is None:
            return class_tag(explanation.classes, label, width - 2)
        ground = _region(label, label, tinted=colours in TINTED)
        swatch = ground, (marker(label), ground[1].removeprefix("dim ")), ground
        return line(*swatch, " ", class_name(explanation.classes, label, width - 4))

    return [*map(entry, labels), Text(), *keys]


def _outline(inside: Bools) -> Ints:
    """For each cell, the braille dots at which the inside meets the outside."""
    padded = np.pad(inside, 1, mode="edge")
    surrounded = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    return braille(inside & ~surrounded).ravel()


def _ticks(centre: float, cells: int, size: float, apart: int) -> list[tuple[int, str]]:
    """Round values along an axis, each after its cell, and at least that many cells `apart`."""
    step, reach = round_step(abs(size) * apart), abs(size) * cells / 2
    steps = range(math.ceil((centre - reach) / step), math.ceil((centre + reach) / step))
    values = (at * step for at in steps)
    return [(math.floor((each - centre) / size + cells / 2), f"{each:.12g}") for each in values]
