"""What the generator is asked to make, and how the kinds of random data are drawn."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

lazy import numpy as np

from tui_knn import progress
from tui_knn.data.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS
from tui_knn.errors import InputError
from tui_knn.options import check_choices, option
lazy from tui_knn.arrays import Floats, Ints, slices
lazy from tui_knn.output import write_files

MAX_VALUE = 1_000_000_000
MAX_CELLS = 200_000_000  # at 12 bytes each, still a file that can be read
MAX_SETS = 500
USUAL: dict[str, float] = {
    "train": 8, "test": 8, "attributes": 4, "classes": 2, "low": 1, "high": 9,
    "overlap": 0.5, "noise_attributes": 0, "label_noise": 0, "sets": 1,
}  # fmt: skip
NOISE = ("noise_attributes", "label_noise")
_CELLS_AT_ONCE = 100_000
_BAYES_SAMPLE = 200_000  # objects; the error found is then within about 0.1 points
_BAYES_TERMS = 20_000_000
_BAYES_LEVELS = 1000  # finer values than this tell no more about the class


@dataclass(frozen=True)
class Kind:
    summary: str
    fixed: tuple[str, ...]  # the options that it leaves no choice of
    usual: Mapping[str, float] = field(default_factory=dict)
    title: str = ""


_PLANE = {"train": 200, "test": 100, "attributes": 2, "low": 0, "high": 100}
KINDS = {
    "random": Kind("Values that say nothing of the class.", ("overlap", "sets")),
    "clusters": Kind("A bell of values for each class.", ("sets",)),
    "moons": Kind("Two interlocking half circles.", ("attributes", "classes", "sets"), _PLANE),
    "rings": Kind("A ring for each class, one within another.", ("attributes", "sets"), _PLANE),
    "exercise": Kind(
        "Sets to work by hand, with a key.", ("overlap", *NOISE), {"train": 6, "test": 4}
    ),
    "revealing": Kind(
        "Data on which every slip shows.",
        ("attributes", "low", "high", "overlap", "sets", *NOISE),
        {"train": 12, "test": 15, "classes": 3},
    ),
}


@dataclass(frozen=True)
class Recipe:
    """Whatever is None becomes what is usual for the kind."""

    train: int = option(None, "Training objects; usually 8.", kind=int)
    test: int = option(None, "Test objects; usually 8.", kind=int)
    attributes: int = option(None, "Attributes of each; usually 4.", kind=int)
    classes: int = option(None, "Classes, numbered from 0; usually 2.", kind=int)
    low: int = option(None, "The smallest value; usually 1.", kind=int)
    high: int = option(None, "The largest value; usually 9.", kind=int)
    kind: str = option("random", "What to make.", choices=KINDS)
    seed: int = option(0, "The same seed gives the same files; usually 0.")
    overlap: float = option(None, "How far classes spread: 0 to 2, usually 0.5.", kind=float)
    noise_attributes: int = option(None, "More attributes, of random values.", kind=int)
    label_noise: float = option(None, "The share of objects given a wrong class.", kind=float)
    sets: int = option(None, "How many exercises.", kind=int)

    def __post_init__(self) -> None:
        check_choices(self)
        kind = KINDS[self.kind]
        if self.kind == "revealing" and self.classes == 2 and self.test is None:
            # A program that assumes two classes often assumes equal sizes too.
            object.__setattr__(self, "test", self.train or kind.usual["train"])
        for name, usual in {**USUAL, **kind.usual}.items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, usual)
            elif name in kind.fixed and getattr(self, name) != usual:
                words = name.replace("_", " ")
                others = ", ".join(each for each in KINDS if name not in KINDS[each].fixed)
                raise InputError(
                    f'The kind "{self.kind}" has no setting for {words}. Leave that out, or choose '
                    f"a kind that has: {others}."
                )
        self.require("classes", 2, MAX_CLASSES)
        self.require("train", self.classes, MAX_ROWS, ", since each class needs an object")
        self.require("test", 1, MAX_ROWS)
        self.require("attributes", 1, MAX_COLUMNS - 1)
        self.require("noise_attributes", 0, MAX_COLUMNS - 1 - self.attributes)
        self.require("low", -MAX_VALUE, MAX_VALUE)
        self.require("high", self.low, MAX_VALUE)
        self.require("seed", 0, 2**32 - 1)
        self.require("overlap", 0, 2)
        self.require("label_noise", 0, 1)
        self.require("sets", 1, MAX_SETS)
        if max(self.train, self.test) * (self.attributes + self.noise_attributes + 1) > MAX_CELLS:
            raise InputError(
                f"A file would have more than {MAX_CELLS:,} cells, which is the limit. "
                "Ask for fewer objects or attributes."
            )

    def require(self, name: str, least: int, most: int, why: str = "") -> None:
        if not least <= (value := getattr(self, name)) <= most:
            words = name.replace("_", " ")
            raise InputError(f"{words} is {value}, but must be from {least:,} to {most:,}{why}.")


def write_drawn(recipe: Recipe, folder: Path, *, force: bool = False) -> tuple[Path, Path]:
    """Write train.txt and test.txt of a random kind. Returns their paths."""
    train, test = pair_in(folder)
    # NumPy keeps RandomState's stream fixed, so a seed means the same files in every release.
    random = np.random.RandomState(recipe.seed)
    bells = _bells(recipe, random) if recipe.kind == "clusters" else None
    # Noise has streams of its own, so that adding it leaves the rest of the data as it was.
    noise, flips = (np.random.RandomState([recipe.seed, stream]) for stream in (1, 2))

    def draw(labels: Ints, start: int, stop: int) -> Ints:
        """Values of some attributes for objects of these classes."""
        if recipe.kind == "random":
            return _uniform(recipe, random, (len(labels), stop - start))
        if bells:
            centres, places, deviation = bells
            values = random.normal(centres[places[labels, start:stop]], deviation)
        else:
            points, gap = _on_curves(recipe, labels, random.rand(len(labels)))
            values = random.normal(points[:, start:stop], 0.6 * recipe.overlap * gap)
            values = recipe.low + values * (recipe.high - recipe.low)
        return np.clip(np.rint(values), recipe.low, recipe.high).astype(np.int64)

    def text(path: Path, count: int) -> Iterator[str]:
        labels = given = in_turn(count, recipe.classes)
        leading = draw(labels, 0, min(recipe.attributes, 2))
        if recipe.kind in ("random", "clusters") and recipe.attributes > 1 and count >= 20:
            first, second = (1 + np.count_nonzero(np.diff(np.sort(each))) for each in leading.T)
            if first >= 0.9 * count and second < 0.8 * count:  # it must not look like an id
                leading[1::5, 0] = leading[:-1:5, 0]
        if recipe.label_noise:
            wrong = flips.permutation(count) < round(recipe.label_noise * count)
            given = (labels + wrong * flips.randint(1, recipe.classes, count)) % recipe.classes
        for part in slices(count, _CELLS_AT_ONCE // recipe.attributes):
            progress.report(f"Writing {path.name}", part.start / count)
            values = np.c_[leading[part], draw(labels[part], leading.shape[1], recipe.attributes)]
            for some in slices(len(values), _CELLS_AT_ONCE // (recipe.noise_attributes + 1)):
                added = _uniform(recipe, noise, (len(values[some]), recipe.noise_attributes))
                yield as_text(np.c_[values[some], added, given[part][some]])

    write_files({train: text(train, recipe.train), test: text(test, recipe.test)}, force=force)
    return train, test


def pair_in(folder: Path) -> tuple[Path, Path]:
    return folder / "train.txt", folder / "test.txt"


def as_text(rows: Ints) -> str:
    """The lab's plain format: single spaces, no header, the class last."""
    return "".join(" ".join(map(str, row)) + "\n" for row in rows.tolist())


def in_turn(count: int, classes: int) -> Ints:
    """Labels for that many objects, class after class."""
    return np.arange(count) * classes // max(count, classes)


def _uniform(recipe: Recipe, random: np.random.RandomState, shape: tuple[int, int]) -> Ints:
    return random.randint(recipe.low, recipe.high + 1, shape, np.int64)


def _bells(recipe: Recipe, random: np.random.RandomState) -> tuple[Floats, Ints, float]:
    """The centres, which of them each class takes on each attribute, and the deviation."""
    span, steps = recipe.high - recipe.low, np.arange(recipe.classes)
    # Centres draw together as attributes multiply, or the classes would never meet.
    reach = 0.3 * min(1.0, (2 * np.log2(recipe.classes) / recipe.attributes) ** 0.5)
    centres = recipe.low + span * (0.5 + reach * (2 * (steps + 0.5) / recipe.classes - 1))
    places = random.rand(recipe.classes, recipe.attributes).argsort(axis=0)
    return centres, places, 0.3 * recipe.overlap * span


def _on_curves(recipe: Recipe, labels: Ints, along: Floats) -> tuple[Floats, float]:
    """Points of moons or rings in the unit square, and the gap between two classes' curves."""
    if recipe.kind == "moons":
        side, angle = np.c_[1 - 2 * labels], math.pi * along
        return 0.5 + side * np.c_[np.cos(angle) - 0.5, np.sin(angle) - 0.25] / 4, 1 / 8
    gap, angle = 0.38 / recipe.classes, math.tau * along
    return 0.5 + gap * np.c_[labels + 1] * np.c_[np.cos(angle), np.sin(angle)], gap


def bayes_error(recipe: Recipe) -> float | None:
    """The least error that any classifier can have on clusters, with their rounding and noise.

    It is the mean of 1 − the largest true posterior over a large sample, unless that is too slow.
    """
    count = min(_BAYES_SAMPLE, _BAYES_TERMS // (recipe.classes * recipe.attributes))
    if count < _BAYES_SAMPLE // 40:
        return None
    random, labels = np.random.RandomState(recipe.seed), in_turn(count, recipe.classes)
    centres, places, deviation = _bells(recipe, random)
    # The values at which one whole number gives way to the next, and each bell's share between.
    steps = np.linspace(recipe.low, recipe.high, min(recipe.high - recipe.low, _BAYES_LEVELS) + 1)
    edges, deviation = np.floor(steps[:-1]) + 0.5, max(deviation, 1e-9)
    below = np.vectorize(math.erfc, [float])((centres[:, None] - edges) / deviation / 2**0.5) / 2
    chances = np.log(np.maximum(np.diff(below, prepend=0, append=1), 1e-300))
    likelihoods = np.zeros((count, recipe.classes))
    for place in places.T:
        levels = np.searchsorted(edges, random.normal(centres[place[labels]], deviation))
        likelihoods += chances[place].T[levels]
    posteriors = np.exp(likelihoods - likelihoods.max(axis=1, keepdims=True))
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    noise = recipe.label_noise
    given = (1 - noise) * posteriors + noise * (1 - posteriors) / (recipe.classes - 1)
    return 1 - float(given.max(axis=1).mean())
