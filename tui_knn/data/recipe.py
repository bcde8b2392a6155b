"""What the generator is asked to make."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tui_knn.data.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ROWS
from tui_knn.errors import InputError
from tui_knn.options import check_choices, option

MAX_VALUE = 1_000_000_000
MAX_CELLS = 200_000_000  # at 12 bytes each, still a file that can be read
MAX_SETS = 500
USUAL: dict[str, float] = {
    "train": 8, "test": 8, "attributes": 4, "classes": 2, "low": 1, "high": 9,
    "overlap": 0.5, "noise_attributes": 0, "label_noise": 0, "sets": 1,
}  # fmt: skip
NOISE = ("noise_attributes", "label_noise")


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
        "Data on which every slip shows.", tuple(USUAL), {"train": 12, "test": 15, "classes": 3}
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
