"""Orders for the training rows in which a scan finds near ones early and can skip far ones."""

import math
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Ints, spaced
from tui_knn.knn.search.rough import Rough

LEAF = 100  # rows, at most
MOST_LEVELS_AT_ONCE = 4
WIDEST = 24  # attributes; with more, the order of the rows hardly matters


class Tree(NamedTuple):
    """Nested boxes. Node 1 is the root, and node n has the children 2n and 2n + 1."""

    lows: Rough  # (nodes, attributes)
    highs: Rough
    starts: Ints  # (leaves + 1,): where each leaf's rows begin


def scattered(count: int) -> Ints:
    """An order that hops about. In a sorted file each row would be the nearest so far."""
    stride = round(count * 0.618)
    while math.gcd(stride, count) > 1:
        stride += 1
    return np.arange(count) * stride % count


def by_neighbourhood(rows: Rough) -> tuple[Ints, Ints]:
    """The order of a k-d tree's leaves, and where each leaf starts."""
    count, width = rows.shape
    levels = max(0, math.ceil(math.log2(count / LEAF)))
    size = -(-count // 2**levels) * 2**levels
    # Some rows go in twice, which makes every level a rectangle; the second copies leave below.
    order = np.arange(size)
    order[count:] = scattered(count)[: size - count]
    cells = rows.ravel()
    # One sort makes several levels: it is quicker than the halving that makes one.
    for level in range(0, levels, min(-(-levels // width), MOST_LEVELS_AT_ONCE) or 1):
        nodes = order.reshape(2**level, -1)
        sample = rows.take(nodes[:, spaced(nodes.shape[1], 8)].T, axis=0)
        widest = (sample.max(axis=0) - sample.min(axis=0)).argmax(axis=1)
        order = _sorted_by(cells.take(nodes * width + widest[:, None]), nodes).ravel()
    place = np.empty(count, np.intp)
    place[order] = np.arange(size)
    kept = np.flatnonzero(place.take(order) == np.arange(size))
    return order[kept], np.searchsorted(kept, np.arange(0, size + 1, size // 2**levels))


def _sorted_by(keys: Rough, numbers: Ints) -> Ints:
    """Along the last axis. A number rides in its key's last bits, since `argsort` is slow."""
    mask = (1 << numbers.size.bit_length()) - 1
    packed = keys.astype(np.float64, copy=False).view(np.int64)
    packed &= ~mask
    packed |= numbers
    packed.view(np.float64).sort()
    packed &= mask
    return packed


def boxes(rows: Rough, starts: Ints) -> Tree:
    """The tree over rows that are already in leaf order."""
    sides = []
    for extreme in np.minimum, np.maximum:
        # An empty leaf gets the box of the next row, which is harmless.
        levels = [extreme.reduceat(rows, np.minimum(starts[:-1], len(rows) - 1))]
        while len(levels[-1]) > 1:
            levels.append(extreme(levels[-1][::2], levels[-1][1::2]))
        sides.append(np.vstack([levels[-1], *reversed(levels)]))
    return Tree(sides[0], sides[1], starts)


def one_leaf(rows: Rough) -> Tree:
    return Tree(rows[:1], rows[:1], np.array([0, len(rows)]))
