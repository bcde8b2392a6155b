"""What k and which metrics the data allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.errors import InputError
from tui_knn.knn.metrics import Angle, Metric
from tui_knn.knn.rules import Rule


@dataclass(frozen=True)
class Limit:
    """The largest k, and what sets it."""

    k: int
    cause: str

    def check(self, k: int) -> None:
        if k < 1:
            raise InputError(f"k is {k}, but at least one neighbour must vote. Use 1 to {self.k}.")
        if k > self.k:
            raise InputError(f"k = {k} is too large: {self.cause}. The largest k is {self.k}.")


def limit_of_k(
    rule: Rule, sizes: Ints, classes: Sequence[object], *, leave_one_out: bool = False
) -> Limit:
    """`sizes` counts each class's training objects in each fold, (folds, classes)."""
    if rule.per_class:
        smallest = np.where(sizes > 0, sizes, sizes.max() + 1).min(axis=0)
        count = int(smallest.min())
        cause = f"class {classes[int(smallest.argmin())]} has only {count}"
    else:
        count = int(sizes.sum(axis=1).min())
        cause = f"the data has only {count}"
    cause += " training object" + "s" * (count != 1)
    cause += " in one fold" * (len(sizes) > 1) + ", less the one left out" * leave_one_out
    return Limit(max(1, count - leave_one_out), cause)


def unfit(metric: Metric, numeric: int) -> str | None:
    """Why a metric cannot be used with that many numeric attributes, if it cannot."""
    if isinstance(metric, Angle) and numeric < 2:
        return f"{metric.title} needs at least two numeric attributes, and the data has {numeric}"
    return None
