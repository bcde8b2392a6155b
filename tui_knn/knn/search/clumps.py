"""Where to measure rows from before rounding them: less is lost near the origin."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats, Ints, spaced
from tui_knn.cores import in_pieces

SAMPLE, SMALLEST = 80, 3  # rows
BREADTH = 100  # the largest total within a clump, in units


class Clumps(NamedTuple):
    origins: Floats  # the middle of each
    homes: Ints  # each row's clump
    unit: float  # a typical total between near rows


def clumps_in(table: Floats, between: Callable[[Floats, Floats], Floats]) -> Clumps:
    """Only speed is at stake. `between` totals each of some rows against each of some others."""
    sample, middles = table[spaced(len(table), SAMPLE)].copy(), list[Floats]()
    totals = between(sample, sample)
    nearest = np.sort(totals.min(axis=1, where=totals > 0, initial=np.inf))
    unit = float(np.clip(nearest[len(sample) // 2], 1e-250, 1e250))
    together = totals <= BREADTH * unit
    while not middles or together.sum(axis=1).max() >= SMALLEST:
        members = np.flatnonzero(together[together.sum(axis=1).argmax()])
        few = sample[members[spaced(len(members), 9)]]
        middles.append(np.sort(few, axis=0)[len(few) // 2])
        together[:, members] = False
    origins = np.array(middles)
    if len(origins) == 1:
        return Clumps(origins, np.zeros(len(table), np.intp), unit)
    homes = in_pieces(lambda part: between(table[part], origins).argmin(axis=1), table)
    return Clumps(origins, np.concatenate(homes), unit)
