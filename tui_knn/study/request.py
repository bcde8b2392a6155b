"""What the user asks for, before any data has had a say. Text becomes values here, once."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Literal

from tui_knn.data.cells import is_missing, parse_number, word_key
from tui_knn.data.dataset import Attribute, Dataset
from tui_knn.data.limits import LARGEST
from tui_knn.data.load import class_file, files_meant, load
from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.data.samples import load_sample, sample_paths
from tui_knn.errors import InputError
from tui_knn.knn.learning import HEAVIEST, LIGHTEST
from tui_knn.knn.method import LEARN, Method
from tui_knn.options import option, options_of
from tui_knn.phrases import exactly, listed, quoted

Values = tuple[float, ...]  # of a what-if
type Weights = Literal["learn"] | frozendict[str, float]
"""Columns, named as the reading options name them, and their weights. Any other has 1."""

# A comma is decimal only where no further name follows it.
_WEIGHT = re.compile(r"\s*(.+?)\s*=\s*([^\s,;=]+(?:,\d+(?=\s*(?:[,;]|$)))?)(?:\s*[,;]|\s+|$)")


@dataclass(frozen=True)
class Source:
    """Files or a sample, and how to read them."""

    train: str = ""
    test: str | None = None
    sample: str | None = None
    options: ReadOptions = AS_FOUND

    @property
    def paths(self) -> list[str]:
        """The files that are read."""
        if self.sample:
            return [path for path in sample_paths(self.sample) if path]
        paths = files_meant(self.train, self.test) if self.train else []
        return [*paths, *filter(None, map(class_file, paths))]

    def load(self, *, originals: bool = False) -> Dataset:
        if self.sample:
            return load_sample(self.sample, self.options, originals=originals)
        return load(self.train, self.test, self.options, originals=originals)


@dataclass(frozen=True)
class Evaluation:
    """How to test. With no way chosen, the test file is used, or else the default split."""

    split: float | None = option(None, "Test on this share of each class.", "FRACTION", kind=float)
    cv: int | None = option(None, "Cross-validate.", "FOLDS", kind=int)
    loo: bool = option(False, "Leave one out.")
    seed: int = option(0, "Seed of the shuffle.")
    in_order: bool = option(False, "Test on runs of consecutive rows, and not on shuffled ones.")
    drop_lines: tuple[range, ...] = option(
        (), "Training objects that may not vote, such as 12,40-42.", "LINES"
    )
    relabel: tuple[tuple[int, str], ...] = option(
        (), "Another class for the training object on a line, such as 12=cat.", "LINE=CLASS"
    )
    twins_together: bool = False  # identical objects stay in one fold

    def __post_init__(self) -> None:
        if (self.split is not None) + (self.cv is not None) + self.loo > 1:
            raise InputError("A split, folds and leave-one-out are three ways to test. Choose one.")
        if self.split is not None and not 0 < self.split < 1:
            raise InputError(f"A split of {self.split:g} is not between 0 and 1. Try 0.3.")
        if self.cv is not None and self.cv < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.cv}. Try 5.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed is {self.seed}. Use a number from 0 to {2**32 - 1}.")

    @property
    def chosen(self) -> bool:
        return self.split is not None or self.cv is not None or self.loo

    @property
    def in_runs(self) -> Evaluation:
        """The same, for objects that are not independent and name no group."""
        return replace(self, in_order=True, twins_together=True)

    def with_folds(self, folds: int) -> Evaluation:
        return replace(self, split=None, cv=folds, loo=False)


@dataclass(frozen=True)
class Request:
    """A setting that is not `given` takes its default or, under `auto`, is chosen."""

    given: frozendict[str, Any] = frozendict()  # by the options of `Method`
    metrics: tuple[str, ...] = ()
    auto: bool = False
    evaluation: Evaluation = field(default_factory=Evaluation)

    def __post_init__(self) -> None:
        options = {each.name: each for each in options_of(Method)}
        for name, value in self.given.items():
            if name not in options:
                names = listed([*options], 20)
                raise TypeError(f"There is no setting {name}. Choose from {names}.")
            options[name].check(value)
        k = self.given.get("k", 1)
        if not isinstance(k, Integral):
            raise InputError(f"k is {k!r}, but it counts neighbours. Give a whole number.")

    def but(self, **changes: Any) -> Request:
        """A copy with other fields or other settings. A setting of None is no longer given."""
        own = {name: changes.pop(name) for name in vars(self) if name in changes}
        settings = (self.given | changes).items()
        given = frozendict({name: value for name, value in settings if value is not None})
        return replace(self, given=given, **own)


def parse_lines(text: str) -> tuple[range, ...]:
    """The stretches of lines that text such as 12,40-42 names."""
    stretches = []
    for entry in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", text))):
        ends = re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", entry, re.ASCII)
        if not ends:
            raise InputError(f"{quoted(entry)} is no line number. Give such as 12,40-42.")
        stretches.append(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
    return tuple(stretches)


def spelled_lines(stretches: tuple[range, ...]) -> str:
    """The text that `parse_lines` reads back."""
    ends = (dict.fromkeys([each.start, each.stop - 1]) for each in stretches)
    return ",".join("-".join(map(str, both)) for both in ends)


def parse_relabel(texts: Iterable[str]) -> tuple[tuple[int, str], ...]:
    """The line and the class in each text such as 12=cat."""
    pairs = []
    for text in texts:
        parts = re.fullmatch(r"\s*(\d{1,12})\s*=(.+)", text, re.ASCII | re.DOTALL)
        if not parts:
            raise InputError(f"{quoted(text)} is no line and class. Give such as 12=cat.")
        pairs.append((int(parts[1]), parts[2]))
    return tuple(pairs)


def parse_weights(text: str) -> Weights:
    """The weights that text such as learn or age=2,chol=0 stands for."""
    if text.strip().lower() == LEARN:
        return LEARN
    if rest := _WEIGHT.sub("", text).strip():
        raise InputError(
            f"Cannot read {quoted(rest)} as weights. Give learn, or such as age=2,chol=0."
        )
    weights: dict[str, float] = {}
    for name, number in _WEIGHT.findall(text):
        weight = parse_weight(number)
        if weights.setdefault(name, weight) != weight:
            raise InputError(f"{quoted(name)} is given two weights. Give one.")
    return frozendict(weights)


def parse_weight(text: str) -> float:
    weight = parse_number(text)
    if weight is None or not (weight == 0 or LIGHTEST <= weight <= HEAVIEST):
        size = f" from {LIGHTEST} to {HEAVIEST}" if weight and weight > 0 else ", such as 0.5 or 2"
        raise InputError(f"{quoted(text)} is no weight. Give 0, or a positive number{size}.")
    return weight + 0.0  # not −0


def spelled_weights(weights: Weights) -> str:
    """The text that `parse_weights` reads back."""
    if not isinstance(weights, Mapping):
        return weights
    return ",".join(f"{name}={exactly(weight)}" for name, weight in weights.items())


def typed_value(attribute: Attribute, text: str) -> float:
    """What a typed cell stands for."""
    if is_missing(text):
        return math.nan
    if attribute.levels is None:
        number = parse_number(text)
        if number is None or abs(number) > LARGEST:
            raise InputError(f"{attribute.name} takes a number, or ? for a missing one.")
        return number
    keys = [word_key(level) for level in attribute.levels]
    if word_key(text) not in keys:
        raise InputError(f"{attribute.name} is one of {', '.join(attribute.levels[:8])}, or ?.")
    return keys.index(word_key(text))


def typed_values(attributes: Sequence[Attribute], text: str) -> Values:
    """A whole object, typed as `cells_of` splits it."""
    cells = cells_of(text)
    if len(cells) != len(attributes):
        raise InputError(
            f"The what-if has {len(cells)} values, but objects have {len(attributes)} attributes. "
            "Give one value for each, with spaces between."
        )
    return tuple(map(typed_value, attributes, cells, strict=True))


def spelled_values(attributes: Sequence[Attribute], values: Values) -> str:
    """What `typed_values` reads back."""
    cells = list(map(spelled_value, attributes, values, strict=True))
    return (";" if any(" " in cell or "," in cell for cell in cells) else " ").join(cells)


def spelled_value(attribute: Attribute, value: float) -> str:
    if math.isnan(value):
        return "?"
    return exactly(value) if attribute.levels is None else attribute.levels[int(value)]


def cells_of(text: str) -> list[str]:
    """Values parted by semicolons, else by spaces, else by commas. 1,5 alone is one number."""
    text = text.strip().strip("()")
    if ";" in text:
        return text.removesuffix(";").split(";")
    if " " in text or parse_number(text) is not None:
        return [cell.removesuffix(",") for cell in text.split()]
    return text.split(",")
