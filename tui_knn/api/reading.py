"""The product's readers, for Python programs."""

import os
from typing import Any

import numpy as np

from tui_knn.api.inputs import warn
from tui_knn.data.dataset import NamedArray
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError, Note
from tui_knn.options import options_of

Path = str | os.PathLike[str]


def read(path: Path, test: Path | None = None, **options: Any) -> tuple[Any, ...]:
    """A file's values and labels, as the commands read it. With a `test` file, its two follow.

    `options` are the reading options, such as `label="kind"` or `ignore=["id", 3]`. Notes on what
    was left out come as warnings.
    """
    for each in options_of(ReadOptions):
        if (value := options.get(each.name)) is None:
            options.pop(each.name, None)
        elif isinstance(each.default, tuple):
            options[each.name] = tuple(map(str, [value] if isinstance(value, str | int) else value))
        elif each.kind is str:
            options[each.name] = str(value)
    try:
        dataset = load(os.fspath(path), os.fspath(test) if test else None, ReadOptions(**options))
    except InputError as error:
        raise InputError(error.note.in_python()) from None
    warn(dataset.notes, with_advice=True)
    if dataset.test is not None and test is None:
        warn([Note(f"{dataset.test.source} is not returned. For both parts, give the path twice.")])
    arrays: list[Any] = []
    for system in filter(None, [dataset.train, dataset.test if test else None]):
        classes = dataset.classes if system.labels.min() >= 0 else (*dataset.classes, None)
        arrays += [NamedArray.of(system, dataset.attributes), np.array(classes)[system.labels]]
    return tuple(arrays)
