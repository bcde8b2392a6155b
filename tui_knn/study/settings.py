"""What the user has chosen."""

from dataclasses import dataclass, field

from tui_knn.data.dataset import Dataset
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import load_sample, sample_paths
from tui_knn.errors import InputError
from tui_knn.knn.points import Scale
from tui_knn.knn.ties import Ties
from tui_knn.progress import Progress, silent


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
        given = sample_paths(self.sample) if self.sample else (self.train, self.test)
        return [path for path in given if path]

    def load(self, progress: Progress = silent) -> Dataset:
        if self.sample:
            return load_sample(self.sample, self.options, progress)
        return load(self.train, self.test, self.options, progress)


@dataclass(frozen=True)
class Evaluation:
    """With nothing chosen, the test file is used, or else the default split."""

    split: float | None = None
    cv: int | None = None
    loo: bool = False
    seed: int = 0
    within_training: bool = False  # leave-one-out on the training part alone, to choose k

    def __post_init__(self) -> None:
        if (self.split is not None) + (self.cv is not None) + self.loo > 1:
            raise InputError("--split, --cv and --loo are three ways to test. Choose one.")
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
    k: int | None = None  # None for the rule's default
    metrics: tuple[str, ...] = ()  # none for the default set
    rule: str = "concept"
    ties: Ties = Ties.ABSTAIN
    scale: Scale = Scale.NONE
    evaluation: Evaluation = field(default_factory=Evaluation)
