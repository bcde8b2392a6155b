"""The scan in NumPy: for matrix products, small jobs, a large k, and installs without Numba."""

import numpy as np

from tui_knn.arrays import Ints, grouped, slices
from tui_knn.knn.search.rough import Hits, Queries, Rough
from tui_knn.knn.search.totals import Product, Terms

HELD_CELLS = 2_000_000  # totals at once
MOST_QUERIES = 512  # at once; a matrix product gains little from more
FEWEST_STRIPS, MOST_STRIPS = 64, 256


class PlainScanner:
    """Deals the rows into strips. The least of each bounds the k-th, and is far quicker to find."""

    def __init__(self, totals: Terms | Product, count: int) -> None:
        self._totals, self._count = totals, count

    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        smallest = np.empty((len(queries), depth), queries.rough.dtype)
        found: list[Hits] = []
        for part in slices(len(queries), min(MOST_QUERIES, HELD_CELLS // (4 * depth))):
            left = room and room + 1 - sum(len(each.rows) for each in found)
            if not (nearest := self._nearest(queries[part], depth, left)):
                return smallest, None
            smallest[part], hits = nearest
            found.append(hits._replace(queries=hits.queries + part.start))
        return smallest, _joined(found) if room else None

    def _nearest(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits] | None:
        strips = max(min(max(self._count // 16, FEWEST_STRIPS), MOST_STRIPS), 4 * depth)
        least = np.full((len(queries), strips), np.inf, queries.rough.dtype)
        offsets, found = self._totals.offsets(queries.rough)[:, None], list[Hits]()
        for rows in self._blocks(len(queries), strips):
            width = min(strips, rows.stop - rows.start)
            dealt = self._totals.of(queries.rough, rows).reshape(len(queries), -1, width)
            lows = dealt.min(axis=1) + offsets
            np.minimum(least[:, :width], lows, out=least[:, :width])
            bound = np.partition(least, depth - 1)[:, depth - 1]
            limits = _limits(queries, bound, room)[:, None]
            owners, strip = np.divmod(np.flatnonzero(lows <= limits), width)
            totals = dealt[owners, :, strip] + offsets[owners]
            near = np.flatnonzero(totals <= limits[owners])
            which, deal = np.divmod(near, dealt.shape[1])
            places = rows.start + deal * width + strip.take(which)
            found.append(Hits(owners.take(which), places, totals.take(near)))
            if room and sum(len(each.rows) for each in found) >= room:
                found = [_joined(found).within(_limits(queries, bound, room))]
                if len(found[0].rows) >= room:
                    return None
        hits = _joined(found)
        smallest = _smallest(hits.within(_limits(queries, bound, 0)), bound, depth)
        return smallest, hits.within(queries.limits(smallest[:, -1])) if room else hits

    def _blocks(self, queries: int, strips: int) -> list[slice]:
        """Rows that deal out evenly, and then the rest."""
        even = self._count // strips * strips
        blocks = slices(even, max(HELD_CELLS // queries // strips, 1) * strips)
        return [*blocks, slice(even, self._count)] if even < self._count else blocks


def _limits(queries: Queries, kth: Rough, room: int) -> Rough:
    """Without room for hits, only a total below the k-th is of any interest."""
    if not room:
        return np.nextafter(kth, -np.inf)
    with np.errstate(over="ignore"):
        return queries.limits(kth).astype(kth.dtype)


def _joined(parts: list[Hits]) -> Hits:
    return Hits(*map(np.concatenate, zip(*(each[:3] for each in parts), strict=True)))


def _smallest(below: Hits, bound: Rough, depth: int) -> Rough:
    """From all the totals below a bound that at least `depth` do not pass."""
    order, counts = grouped(below.queries), np.bincount(below.queries, minlength=len(bound))
    lists = bound[:, None].repeat(max(int(counts.max()), depth), axis=1)
    places: Ints = np.arange(lists.shape[1])
    lists[places < counts[:, None]] = below.totals.take(order)
    return np.sort(lists)[:, :depth]
