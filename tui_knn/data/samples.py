"""The data sets that come with the program."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.errors import InputError
from tui_knn.phrases import listed, quoted
lazy from tui_knn.data.dataset import Dataset
lazy from tui_knn.data.load import load


class Sample(NamedTuple):
    title: str
    about: str


# A sample's files are named for it: iris.csv, or ball-train.csv and ball-test.csv.
SAMPLES = {
    "worked": Sample("worked example", "6 training and 4 test objects, to check by hand"),
    "iris": Sample("iris", "150 flowers of 3 species, 4 measurements"),
    "wine": Sample("wine", "178 wines, 13 attributes that need scaling"),
    "penguins": Sample("penguins", "344 birds, with words and missing values"),
    "digits": Sample("digits", "1,797 handwritten digits, drawn as pictures"),
    "ball": Sample("growing ball", "2 attributes; the class changes as k grows"),
}


def sample_paths(name: str) -> tuple[str, str | None]:
    """A sample's training file, and its test file if it has one."""
    if name not in SAMPLES:
        raise InputError(f"There is no sample {quoted(name)}. Choose from {listed([*SAMPLES])}.")
    folder = Path(__file__).resolve().parents[1] / "sample_data"
    if not folder.is_dir():  # a checkout keeps them beside the package
        folder = folder.parents[1] / "sample_data"
    train = next(folder.glob(f"{name}-train.*"), folder / f"{name}.csv")
    return str(train), next(map(str, folder.glob(f"{name}-test.*")), None)


def load_sample(name: str, options: ReadOptions = AS_FOUND, *, originals: bool = False) -> Dataset:
    # Their encoding is known, and detecting it would be a third of the program's start-up.
    options = replace(options, encoding=options.encoding or "UTF-8")
    dataset = load(*sample_paths(name), options, originals=originals)
    return replace(dataset, title=SAMPLES[name].title)
