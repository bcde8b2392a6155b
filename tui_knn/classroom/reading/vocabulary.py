"""What a pasted cell may mean, given the data."""

import math
import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import dropwhile

import numpy as np

from tui_knn.classroom.reading.rows import Row, metric_in
from tui_knn.classroom.typed import NO_DECISION, ClassNames, Number, typed_number
from tui_knn.study.experiment import Experiment

OPEN = Number(math.nan, 0)  # a number that was left open

_INDEX = re.compile(r"[a-z#]?\d+[.)]?", re.I)


class Vocabulary:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.classes = experiment, experiment.dataset.classes
        self.objects = len(experiment)
        self.names = {experiment.test_name(at).casefold(): at for at in range(self.objects)}
        self.decision, self.number = cache(ClassNames(self.classes).decision), cache(_number)
        self.metric, self.is_entry = cache(self._metric), cache(self._is_entry)

    @cached_property
    def trained(self) -> dict[str, int]:
        """The training objects' places, by name."""
        names = map(self.experiment.train_name, self.experiment.train_rows)
        return {name.casefold(): at for at, name in enumerate(names)}

    def is_answer(self, cell: str) -> bool:
        return bool(self.number(cell)) or self.decision(cell) is not None

    def value(self, cell: str) -> float:
        return (self.number(cell) or OPEN).value

    def decisions(self, cells: Sequence[str]) -> list[int] | None:
        labels = [label for label in map(self.decision, cells) if label is not None]
        return labels if len(labels) == len(cells) else None

    def counts_up(self, cells: Sequence[str]) -> bool:
        values = [*map(self.value, cells)]
        return values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    def untitled(self, cells: Sequence[str]) -> list[str]:
        """Without the words that a row starts with."""
        return [*dropwhile(lambda cell: not self.is_entry(cell), cells)]

    def readable(self, rows: Sequence[Row]) -> float:
        """The share of cells that could be answers."""
        cells = [cell for row in rows for cell in row.cells if cell]
        return sum(map(self.is_answer, cells)) / max(len(cells), 1)

    def in_order(self, rows: list[Row]) -> list[Row]:
        """In the test objects' order, if each row names one."""
        named = (
            (self.names.get(cell.casefold()) for cell in row.cells if not self.is_answer(cell))
            for row in rows
        )
        places = [next((at for at in each if at is not None), -1) for each in named]
        complete = sorted(places) == list(range(self.objects))
        return [rows[at] for at in np.argsort(places)] if complete else rows

    def _metric(self, cell: str) -> str | None:
        return None if self.is_answer(cell) else metric_in(cell)

    def _is_entry(self, cell: str) -> bool:
        """Whether it is a decision, or stands for an object."""
        known = self.decision(cell) is not None or cell.casefold() in self.names
        return bool(cell and (known or _INDEX.fullmatch(cell)))


def _number(cell: str) -> Number | None:
    """A mark such as NaN or - is a number that was left open."""
    if cell and cell != "-1" and cell.lower() in NO_DECISION:
        return OPEN
    return typed_number(cell.removesuffix("%").strip())
