"""Plain views of a data set, to compare with literals."""

import math
from contextlib import contextmanager

import pytest

from tui_knn.errors import InputError


def rows(dataset, system=None):
    """Each object as its values and then its class. None is missing."""
    system = system or dataset.train

    def cell(value, attribute):
        if math.isnan(value):
            return None
        return value if attribute.levels is None else attribute.levels[int(value)]

    return [
        [
            *map(cell, values, dataset.attributes, strict=False),
            dataset.classes[label] if label >= 0 else None,
        ]
        for values, label in zip(system.values.tolist(), system.labels, strict=True)
    ]


def names(dataset):
    return [attribute.name for attribute in dataset.attributes]


def notes(dataset):
    return " ".join(map(str, dataset.notes))


def lines(template, count):
    return "".join(f"{template(n)}\n" for n in range(count))


@contextmanager
def refused(*mentions):
    with pytest.raises(InputError) as caught:
        yield caught
    for mention in mentions:
        assert mention in str(caught.value)
