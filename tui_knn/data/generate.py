"""Making up a training and a test system of whole numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tui_knn.arrays import Ints, slices
from tui_knn.data.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS
from tui_knn.errors import InputError
from tui_knn.output import write_files
from tui_knn.phrases import quoted
from tui_knn.progress import Progress, silent

KINDS = ("random", "clusters")

_MAX_VALUE = 1_000_000_000
_MAX_CELLS = 200_000_000  # at 12 bytes each, still a file that can be read
_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Recipe:
    train: int = 8
    test: int = 8
    attributes: int = 4
    classes: int = 2
    low: int = 1
    high: int = 9
    kind: str = "random"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no kind {quoted(self.kind)}. Choose {' or '.join(KINDS)}.")
        _require("classes", self.classes, 2, MAX_CLASSES)
        _require("train", self.train, self.classes, MAX_ROWS, ", since each class needs an object")
        _require("test", self.test, 1, MAX_ROWS)
        _require("attributes", self.attributes, 1, MAX_COLUMNS - 1)
        _require("low", self.low, -_MAX_VALUE, _MAX_VALUE)
        _require("high", self.high, self.low, _MAX_VALUE)
        _require("seed", self.seed, 0, 2**32 - 1)
        if max(self.train, self.test) * (self.attributes + 1) > _MAX_CELLS:
            raise InputError(
                f"A file would have more than {_MAX_CELLS:,} cells, which is the limit. "
                "Ask for fewer objects or attributes."
            )


def _require(name: str, value: int, least: int, most: int, why: str = "") -> None:
    if not least <= value <= most:
        raise InputError(f"{name} is {value}, but must be from {least:,} to {most:,}{why}.")


def generate(
    recipe: Recipe, folder: Path, *, force: bool = False, progress: Progress = silent
) -> tuple[Path, Path]:
    """Write train.txt and test.txt: single spaces, no header, the class last."""
    train, test = folder / "train.txt", folder / "test.txt"
    # NumPy keeps RandomState's stream fixed, so a seed means the same files in every release.
    random = np.random.RandomState(recipe.seed)
    draw = _clusters(recipe, random) if recipe.kind == "clusters" else _uniform(recipe, random)

    def text(path: Path, count: int) -> Iterator[str]:
        labels = np.arange(count) * recipe.classes // max(count, recipe.classes)
        leading = draw(labels, slice(0, min(recipe.attributes, 2)))  # as seeds have always drawn
        for part in slices(count, _CELLS_AT_ONCE // recipe.attributes):
            progress(f"Writing {path.name}", part.start / count)
            rest = draw(labels[part], slice(leading.shape[1], recipe.attributes))
            rows = np.column_stack([leading[part], rest, labels[part]]).tolist()
            yield "".join(" ".join(map(str, row)) + "\n" for row in rows)

    write_files({train: text(train, recipe.train), test: text(test, recipe.test)}, force=force)
    return train, test


Draw = Callable[[Ints, slice], Ints]
"""Values of some attributes for objects of these classes."""


def _uniform(recipe: Recipe, random: np.random.RandomState) -> Draw:
    def draw(labels: Ints, columns: slice) -> Ints:
        shape = (len(labels), columns.stop - columns.start)
        return random.randint(recipe.low, recipe.high + 1, shape, np.int64)

    return draw


def _clusters(recipe: Recipe, random: np.random.RandomState) -> Draw:
    """A bell of values round each class's centre, wide enough for neighbours to overlap."""
    span = recipe.high - recipe.low
    # Centres draw together as attributes multiply, or the classes would never meet.
    reach = 0.3 * min(1.0, (2 * np.log2(recipe.classes) / recipe.attributes) ** 0.5)
    order = random.rand(recipe.classes, recipe.attributes).argsort(axis=0)
    centres = recipe.low + span * (0.5 + reach * (2 * (order + 0.5) / recipe.classes - 1))

    def draw(labels: Ints, columns: slice) -> Ints:
        values = random.normal(centres[labels, columns], 0.15 * span)
        return np.clip(np.rint(values), recipe.low, recipe.high).astype(np.int64)

    return draw
