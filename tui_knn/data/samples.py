"""The data sets that come with the program."""

from dataclasses import dataclass, replace
from pathlib import Path

from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.errors import InputError
from tui_knn.phrases import listed, quoted
lazy from tui_knn.data.dataset import Dataset
lazy from tui_knn.data.load import load


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    train: str
    test: str | None = None


SAMPLES = {
    "worked": Sample(
        "worked example",
        "6 training and 4 test objects, to check by hand",
        "worked-train.txt",
        "worked-test.txt",
    ),
    "iris": Sample("iris", "150 flowers of 3 species, 4 measurements", "iris.csv"),
    "wine": Sample("wine", "178 wines, 13 attributes that need scaling", "wine.csv"),
    "penguins": Sample("penguins", "344 birds, with words and missing values", "penguins.csv"),
    "digits": Sample("digits", "1,797 handwritten digits, drawn as pictures", "digits.csv"),
    "ball": Sample(
        "growing ball",
        "2 attributes; the class changes as k grows",
        "ball-train.csv",
        "ball-test.csv",
    ),
}


def sample_paths(name: str) -> tuple[str, str | None]:
    """A sample's training file, and its test file if it has one."""
    if name not in SAMPLES:
        raise InputError(f"There is no sample {quoted(name)}. Choose from {listed([*SAMPLES])}.")
    package = Path(__file__).resolve().parents[1]
    folder = package / "sample_data"
    if not folder.is_dir():  # a checkout keeps them beside the package
        folder = package.parent / "sample_data"
    sample = SAMPLES[name]
    return str(folder / sample.train), str(folder / sample.test) if sample.test else None


def load_sample(name: str, options: ReadOptions = AS_FOUND, *, originals: bool = False) -> Dataset:
    # Their encoding is known, and detecting it would be a third of the program's start-up.
    options = replace(options, encoding=options.encoding or "UTF-8")
    dataset = load(*sample_paths(name), options, originals=originals)
    return replace(dataset, title=SAMPLES[name].title)
