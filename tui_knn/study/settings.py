"""What the user has chosen."""

from dataclasses import dataclass, field, replace
from typing import Any

from tui_knn.data.dataset import Dataset
from tui_knn.data.load import files_meant, load
from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import load_sample, sample_paths
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import METRIC_NAMES
from tui_knn.options import option


@dataclass(frozen=True)
class Source:
    """Files or a sample, and how to read them."""

    train: str = ""
    test: str | None = None
    sample: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def paths(self) -> list[str]:
        """The files that are read."""
        if self.sample:
            return [path for path in sample_paths(self.sample) if path]
        return files_meant(self.train, self.test) if self.train else []

    def load(self, *, originals: bool = False) -> Dataset:
        if self.sample:
            return load_sample(self.sample, self.options, originals=originals)
        return load(self.train, self.test, self.options, originals=originals)


@dataclass(frozen=True)
class Evaluation:
    """With nothing chosen, the test file is used, or else the default split."""

    split: float | None = option(None, "Test on this share of each class.", "FRACTION", kind=float)
    cv: int | None = option(None, "Cross-validate.", "FOLDS", kind=int)
    loo: bool = option(False, "Leave one out.")
    seed: int = option(0, "Seed of the shuffle.")
    drop_lines: str = option("", "Training objects that may not vote, such as 12,40-42.", "LINES")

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


@dataclass(frozen=True)
class Settings:
    method: Method = field(default_factory=Method)  # for all the metrics
    metrics: tuple[str, ...] = option(
        (),
        f"Repeat for several: {METRIC_NAMES}. The first five by default.",
        "NAME",
        spelled="metric",
    )
    evaluation: Evaluation = field(default_factory=Evaluation)

    def but(self, **changes: Any) -> Settings:
        """With changes to its own fields or to its method's."""
        own = {name: changes.pop(name) for name in vars(self) if name in changes}
        settings = replace(self, **own)
        return replace(settings, method=replace(settings.method, **changes))
