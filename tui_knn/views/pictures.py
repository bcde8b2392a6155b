"""Objects whose attributes are a square of pixels: knowing them, and drawing them."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import batched, starmap

import numpy as np
from rich.text import Text

from tui_knn.arrays import Floats, Ints, spaced
from tui_knn.data.dataset import Dataset, Role
from tui_knn.views.document import GAP, Drawing
from tui_knn.views.explanation import Explanation
from tui_knn.views.text import beside, class_tag, clip, line
lazy from tui_knn.views.plots import has_halves, shaded

WIDTHS = {8: (16, 8), 28: (28, 18, 14, 12, 10)}  # in characters, for a square of each side
# A few columns may be names or notes, and a sparse file ends at the last pixel that has ink.
COLUMNS = {8: range(64, 72), 28: range(756, 812)}
FEWEST_OBJECTS, JUDGED_OBJECTS = 50, 300  # among fewer, measurements can pass by chance
LEAST_CONTRAST = 0.1  # digits have 0.2 or more; spectra and series, 0 or less
ROWS_DIFFER = 0.03  # of the variance; digits have 0.08
MOST_PICTURES = 8
PAGE_LINES = 16
GREYS = 16, 238, 244, 250, 231  # few, since each change of colour is sent down the line
_IMAGE = '<svg width="96" viewBox="0 0 {side} {side}" fill="currentColor">{dots}</svg>'

type Picture = tuple[Floats, str, int]  # an object's pixels, name and class


@dataclass(frozen=True, eq=False)
class Square:
    """How a data set's attributes make a picture."""

    side: int
    places: Ints  # of the attributes, row by row; a pixel that was left out stays blank
    paper: float  # the value of a blank pixel
    ink: float  # and of a full one

    def pixels(self, values: Floats) -> Floats:
        """From 0 for paper to 1 for ink, (objects, side, side). A missing value is paper."""
        pixels = np.zeros((len(values), self.side**2))
        pixels[:, self.places] = (values - self.paper) / (self.ink - self.paper)
        return np.nan_to_num(pixels).clip(0, 1).reshape(-1, self.side, self.side)


@lru_cache(1)
def square_of(dataset: Dataset) -> Square | None:
    """The square of pixels that the attributes are, if they are one."""
    arrangements = [*_arrangements(dataset)]
    if not arrangements or len(dataset.train) < FEWEST_OBJECTS:
        return None
    values = dataset.train.values[spaced(len(dataset.train), JUDGED_OBJECTS)]
    ends = _paper_and_ink(values)
    if ends is None or any(each.levels for each in dataset.attributes):
        return None
    squares = (Square(side, places, *ends) for side, places in arrangements)
    contrasts = {each: _contrast(each.pixels(values)) for each in squares}
    best = max(contrasts, key=contrasts.__getitem__)
    pixels = best.pixels(values)
    # A cycle that grows has contrast. Digits have 0.66 and 0.94 here.
    is_cycle = _one_shape(pixels) > 0.8 and _one_shape(pixels.mean(axis=0)) > 0.98
    return best if contrasts[best] >= LEAST_CONTRAST and not is_cycle else None


def _arrangements(dataset: Dataset) -> Iterator[tuple[int, Ints]]:
    """Each side, with the attributes' places, that the columns allow. Some may be left out."""
    roles = [column.role for column in dataset.columns if column.role is not Role.CLASS]
    used = np.flatnonzero([role is Role.ATTRIBUTE for role in roles])
    for side in WIDTHS:
        count = side**2
        if len(dataset.attributes) == count:
            yield side, np.arange(count)
        elif len(roles) in COLUMNS[side] and len(used) > count / 2:
            last_start = min(used[0], max(len(roles) - count, 0))
            for start in range(max(used[-1] + 1 - count, 0), last_start + 1):
                yield side, used - start


def _paper_and_ink(values: Floats) -> tuple[float, float] | None:
    """The two ends of a scale that all the columns share, as pixels do and measurements do not."""
    known = values[np.isfinite(values)]
    if not known.size or not np.ptp(known):
        return None
    low, high = float(known.min()), float(known.max())
    for paper, ink in (low, high), (high, low):
        near_paper, near_ink = (abs(values - end) <= (high - low) / 50 for end in (paper, ink))
        if near_paper.mean() >= max(near_ink.mean(), 1 / 4) and near_ink.any(axis=0).mean() > 1 / 4:
            return paper, ink
    return None


def _one_shape(pixels: Floats) -> float:
    """How much of the pictures is one curve each, which their rows repeat at any height."""
    parts = np.linalg.svdvals(pixels - pixels.mean(axis=-1, keepdims=True)) ** 2
    return float(parts[..., 0].sum() / (parts.sum() or 1))


def _contrast(pixels: Floats) -> float:
    """How much more a pixel goes with those beside and below it than with those farther off.

    A series goes with nearer values first, and carries on from the end of one row to the start
    of the next. A cycle, such as a day, has the same mean in every row. Pictures do neither.
    """
    mean, side = pixels.mean(axis=0), pixels.shape[1]
    swings = pixels - mean
    if mean.var(axis=0).mean() <= swings.var() * (ROWS_DIFFER + 1 / len(pixels)):  # with chance
        return 0

    def together(rows: Floats, gaps: range) -> float:
        return float(np.mean([(rows[..., gap:] * rows[..., :-gap]).mean() for gap in gaps]))

    near, far = range(1, 2), range(side // 4, side // 2 + 1, side // 8)
    far_across, columns = max(together(swings, far), 0), swings.swapaxes(1, 2)
    next_row = (swings[:, 1:, 0] * swings[:, :-1, -1]).mean()
    across = together(swings, near) - max(far_across, next_row)
    down = together(columns, near) - max(far_across, together(columns, far))
    return float(min(across, down / 2) / (swings.var() or 1))  # down is what series lack


def _pictures(explanation: Explanation, square: Square, most: int) -> list[Picture]:
    """The object, then its nearest voters. One of its true class is among them, if any votes."""
    case, voters = explanation.case, explanation.voting[: most - 1].tolist()
    own_class = explanation.voters.get(case.truth)
    if own_class and len(voters) > 1 and own_class[0] not in voters:
        voters[-1] = own_class[0]
    pixels = square.pixels(np.vstack([case.values, case.values_of(np.array(voters, np.intp))]))
    names = [explanation.name, *map(explanation.name_of, voters)]
    labels = [case.truth, *explanation.working.labels[voters].tolist()]
    return [*zip(pixels, names, labels, strict=True)]


def picture_lines(
    explanation: Explanation, colours: str | None, width: int, height: int = PAGE_LINES
) -> list[Text]:
    """The object beside as many voters as fit. No lines if it is no picture, or has no room."""
    square = square_of(explanation.case.dataset)
    if square is None:
        return []
    # Shades have half as many rows as half blocks, so they need the room more than the company.
    wanted = min(len(explanation.voting) + 1, 3 + has_halves(colours))
    for size in WIDTHS[square.side]:
        across, down = (width + GAP) // (size + GAP), height // (size // 2 + 2)
        if across * down >= wanted:
            break
    if across * down < 1:
        return []
    across = min(across, MOST_PICTURES)
    pictures = _pictures(explanation, square, across * min(down, MOST_PICTURES // across))

    def captioned(pixels: Floats, name: str, label: int) -> list[Text]:
        style = "bold" if pixels is pictures[0][0] else ""
        tag = class_tag(explanation.classes, label, size - 2) if label >= 0 else ""
        return [*_drawn(pixels, colours, size), line((clip(name, size), style)), line(tag)]

    bands = batched(starmap(captioned, pictures), across, strict=False)
    return [each for band in bands for each in beside(band, [size] * across, " " * GAP)]


def _drawn(pixels: Floats, colours: str | None, size: int) -> list[Text]:
    """A picture that many characters wide, and half as many high."""
    rows = size if has_halves(colours) else size // 2
    pixels = _blend(len(pixels), rows) @ pixels @ _blend(len(pixels), size).T
    return shaded(np.rint(pixels * (len(GREYS) - 1)).astype(np.intp), GREYS, colours)


def _blend(before: int, after: int) -> Floats:
    """Each old pixel's share in each new one, along one side, (after, before)."""
    return np.eye(before).repeat(after, axis=0).reshape(after, before, before).mean(axis=1)


def picture_blocks(explanation: Explanation) -> Iterator[Drawing]:
    """The object beside its nearest voters, for a page, if it is a picture."""
    square = square_of(explanation.case.dataset)
    if square:
        yield Drawing(partial(picture_lines, explanation), partial(_figures, explanation, square))


def _figures(explanation: Explanation, square: Square) -> Iterator[str]:
    """The pictures in HTML. They carry their styles, since a notebook has no sheet of ours."""
    for pixels, name, label in _pictures(explanation, square, MOST_PICTURES):
        caption = html.escape(name)
        if label >= 0:
            caption += f"<br>class {html.escape(clip(explanation.classes[label]))}"
        inked = ((x, y, ink) for (y, x), ink in np.ndenumerate(pixels) if ink)
        dots = (f'<path d="M{x} {y}h1v1h-1" opacity="{ink:.2f}"/>' for x, y, ink in inked)
        image = _IMAGE.format(side=square.side, dots="".join(dots))
        yield f'<figure style="display: inline-block; margin: .4em">{image}<br>{caption}</figure>'
