# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""64 sorted lists side by side, (places, lanes), kept in order with no branch on their values."""

import math

import numpy as np
from numba.extending import register_jitable

from tui_knn.knn.search.lanes import keep_rolled, load, store, zeros


def short_length(depth: int) -> int:
    """Of the lists that totals gather in first. It balances inserting against pouring."""
    return math.ceil(depth**0.7)


@register_jitable(forceinline=True)
def clear(lists):
    for place in range(len(lists)):
        keep_rolled()
        store(lists, place, zeros(lists) + np.inf)


@register_jitable(forceinline=True)
def insert(lists, totals):
    for place in range(len(lists)):
        keep_rolled()
        kept = load(lists, place)
        store(lists, place, min(kept, totals))
        totals = max(kept, totals)


@register_jitable(_nrt=False)
def pour(short, lists):
    """Empty short lists into long ones, by Batcher's bitonic merge."""
    last = len(lists) - 1
    for place in range(len(short)):  # the smallest of both, rising and then falling
        store(lists, last - place, min(load(lists, last - place), load(short, place)))
    clear(short)
    gap = 1
    while 2 * gap <= last:
        gap *= 2
    while gap:
        for back in range(len(lists) - gap):  # from the end, so that any length will do
            if not back & gap:
                early, late = load(lists, last - back - gap), load(lists, last - back)
                store(lists, last - back - gap, min(early, late))
                store(lists, last - back, max(early, late))
        gap //= 2


@register_jitable(_nrt=False)
def absorb(totals, short, lists):
    """Add totals that are in no order, by way of empty short lists."""
    for start in range(0, len(totals), len(short)):
        for place in range(start, min(start + len(short), len(totals))):
            insert(short, load(totals, place))
        pour(short, lists)
