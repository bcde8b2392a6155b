"""Finding identical objects, which can be counted instead of searched."""

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, slices, spaced
from tui_knn.cores import PIECE, in_pieces
from tui_knn.knn.points import Points

SAMPLE = 1024


def stand_ins(train: Points, labels: Ints, keep: int, *, per_class: bool) -> Ints | None:
    """The row that speaks for each row, or None if each speaks for itself.

    Of identical objects that compete for the same places the first `keep` stay, which is all that
    any list of neighbours has room for. Of the rest, the first of each class speaks for it.
    """
    count, pools = len(train), labels * per_class
    sample = spaced(count, min(SAMPLE, PIECE // train.width + 100))
    _, repeats = np.unique(_fingerprints(train[sample]) + pools[sample], return_counts=True)
    if (repeats * (repeats - 1)).sum() * count < keep * repeats.sum() ** 2:
        return None  # a typical object has fewer than `keep` copies
    order, starts_run = copies_together(train, pools)
    speakers = np.arange(count)
    run_start = np.maximum.accumulate(speakers * starts_run)
    late = np.flatnonzero(speakers - run_start >= keep)
    kinds = run_start[late] * (labels.max() + 1) + labels[order[late]]
    _, first, kind = np.unique(kinds, return_index=True, return_inverse=True)
    speakers[order[late]] = order[late[first]][kind]
    return speakers


def may_repeat(points: Points) -> bool:
    prints = np.sort(_fingerprints(points))
    return bool((prints[1:] == prints[:-1]).any())


def copies_together(points: Points, groups: Ints) -> tuple[Ints, Bools]:
    """An order with runs of identical objects of one group, and where in it each run starts."""
    prints = _fingerprints(points) + groups
    order = np.argsort(prints, kind="stable")
    starts_run = np.append(True, np.diff(prints[order]) != 0)
    alike = np.flatnonzero(~starts_run)
    for part in slices(len(alike), PIECE // points.width):
        these, before = order[alike[part]], order[alike[part] - 1]
        for table in (groups[:, None], points.numbers, points.codes):
            differ = table.take(these, axis=0) != table.take(before, axis=0)
            starts_run[alike[part]] |= differ.any(axis=1)
    return order, starts_run


def _fingerprints(points: Points) -> Floats:
    """Equal for identical objects, and seldom otherwise."""
    weights = np.sin(np.arange(1, points.width + 1) ** 2)

    def of(part: slice) -> Floats:
        numbers = np.einsum("ij,j->i", points.numbers[part], weights[: points.numeric])
        return numbers + np.einsum("ij,j->i", points.codes[part], weights[points.numeric :])

    return np.concatenate(in_pieces(of, points.numbers))
