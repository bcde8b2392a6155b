# mypy: allow-untyped-defs, allow-untyped-calls
"""The compiled scan. One kernel serves every metric.

It measures 64 queries against one training row at a time, each query in a lane of its own, and
walks the tree so as to skip every box that no lane can gain from.

Given the rows' classes, it counts ties instead of listing them. A hit that comes too late to be
among the nearest becomes its class's speaker, and later rows with that very total its followers.
"""

from typing import Any

import numpy as np

from tui_knn.compiling.kernel_cache import make_compilable
from tui_knn.knn.metrics.base import Metric
from tui_knn.knn.search.lane_lists import clear, insert, pour
from tui_knn.knn.search.lane_totals import totals_with
from tui_knn.knn.search.lanes import (
    WIDTH,
    align_stack,
    count_bits,
    load,
    store,
    where_at_most,
    where_less,
    zeros,
)
from tui_knn.knn.search.rough import above

LIMITS, PADS, OWN = range(SPARE_ROWS := 3)  # the rows of the kernel's `spare` lanes
RESOLVED = 1e6  # a total this many times its pad has lost nothing to underflow
make_compilable(above)


def scan_with(metric: Metric, counts_ties: bool) -> Any:
    to_row, to_box = totals_with(metric)

    def scan(
        rows, numeric, factors, lows, highs, starts,  # the training objects and their tree
        numbers, labels, copies,  # who they are, if ties are to be counted
        queries, own, pads, grow, horizon,  # the queries and their reach
        tile, best, waiting, holding, bounds, spare, levels, followers,  # scratch lanes
        speakers, stack, held_rows, held_lanes,
        smallest, hit_queries, hit_rows, hit_totals, hit_followers,
    ):  # fmt: skip
        """Fill `smallest` and the hits. Returns their count, or −1 if they outgrow the room."""
        width, depth, leaves, room = len(tile), len(best), len(starts) - 1, len(hit_rows)
        zero = zeros(tile)
        align_stack()

        def wanted(totals):
            return where_at_most(totals, load(spare, LIMITS))

        def admit_waiting():
            pour(waiting, best)
            store(spare, LIMITS, above(load(best, depth - 1), grow, load(spare, PADS), horizon))

        def follow(row, totals):
            """The lanes in which the row is not a follower."""
            label = labels[row]
            follows = (totals == load(levels, label)) * (load(spare, OWN) != numbers[row])
            store(followers, label, load(followers, label) + follows * copies[row])
            return where_at_most(follows, zero)

        def dismiss_speaker(label, lane):
            if followers[label, lane]:
                hit_followers[speakers[label, lane]] = followers[label, lane]
                followers[label, lane] = 0

        def list_held(first, count, held):
            """The count of hits with these added, or −1."""
            for at in range(held):
                row, near = held_rows[at], held_lanes[at] & wanted(load(holding, at))
                if count + count_bits(near) > room:
                    return -1
                while near:
                    lane = count_bits(~near & (near - 1))
                    total = hit_totals[count] = holding[at, lane]
                    hit_queries[count], hit_rows[count] = first + lane, row
                    if counts_ties:
                        hit_followers[count] = 0
                        late = max(best[depth - 1, lane], RESOLVED * spare[PADS, lane])
                        if late <= total <= horizon:
                            label = labels[row]
                            dismiss_speaker(label, lane)
                            levels[label, lane], speakers[label, lane] = total, count
                    count, near = count + 1, near & (near - 1)
            return count

        count = 0
        for first in range(0, len(queries), WIDTH):
            used, tile_start, held = min(WIDTH, len(queries) - first), count, 0
            active = -1 if used == WIDTH else (1 << used) - 1
            for lane in range(WIDTH):
                query = first + min(lane, used - 1)
                spare[PADS, lane], spare[OWN, lane] = pads[query], own[query]
                for at in range(width):
                    tile[at, lane] = queries[query, at]
            clear(best)
            clear(waiting)
            for label in range(len(levels)):
                store(levels, label, zero - 1)
                store(followers, label, zero)
            store(spare, LIMITS, zero + np.inf)
            store(bounds, 0, zero)
            stack[0], top = 1, 1

            while top:
                top -= 1
                node = stack[top]
                interested = wanted(load(bounds, top))
                if not interested:
                    continue
                if node < leaves:  # the child that more lanes are nearer to goes on top
                    for child in range(2):
                        least = to_box(tile, lows, highs, 2 * node + child, numeric, factors)
                        store(bounds, top + child, least)
                    left, right = load(bounds, top), load(bounds, top + 1)
                    for_left = count_bits(where_less(left, right) & interested)
                    swap = for_left > count_bits(where_less(right, left) & interested)
                    if swap:
                        store(bounds, top, right)
                        store(bounds, top + 1, left)
                    stack[top], stack[top + 1] = 2 * node + swap, 2 * node + 1 - swap
                    top += 2
                    continue
                for row in range(starts[node - leaves], starts[node - leaves + 1]):
                    totals = to_row(tile, rows, row, numeric, factors)
                    near = wanted(totals) & active
                    if counts_ties and near and room:
                        near &= follow(row, totals)
                    if not near:
                        continue
                    if room:  # most will be too far by the time they are listed
                        store(holding, held, totals)
                        held_rows[held], held_lanes[held] = row, near
                        held += 1
                        if held == len(holding) or counts_ties:
                            count, held = list_held(first, count, held), 0
                            if count < 0:
                                return -1
                    # Few lanes gain from any one row, so totals gather in short lists first.
                    insert(waiting, totals)
                    if where_less(load(waiting, len(waiting) - 1), load(best, depth - 1)):
                        admit_waiting()

            admit_waiting()
            count = list_held(first, count, held)
            if count < 0:
                return -1
            if counts_ties:
                for label in range(len(levels)):
                    for lane in range(WIDTH):
                        dismiss_speaker(label, lane)
            for lane in range(used):
                for place in range(depth):
                    smallest[first + lane, place] = best[place, lane]
            # The limits shrank as the scan went on, so most of the early hits are now too far.
            tile_end, count = count, tile_start
            for hit in range(tile_start, tile_end):
                query, total = hit_queries[hit], hit_totals[hit]
                hit_queries[count], hit_rows[count], hit_totals[count] = query, hit_rows[hit], total
                if counts_ties:
                    hit_followers[count] = hit_followers[hit]
                count += total <= spare[LIMITS, query - first]
        return count

    return scan
