"""Laying out the training rows in the form and the order that a scan wants."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Ints, slices, take_rows
from tui_knn.cores import CELLS_PER_THREAD, in_parallel
from tui_knn.knn.search import tree
from tui_knn.knn.search.engine import Scan, Scanner
from tui_knn.knn.search.plain import PlainScanner
from tui_knn.knn.search.rough import RoughCopy
from tui_knn.knn.search.totals import Product, Terms
lazy from tui_knn.knn.search.compiled import NOBODY, CompiledScanner, Identities
lazy from tui_knn.knn.search.sieve import scanners


class Pool(NamedTuple):
    """Training rows that compete for the same k places: one class's, or all."""

    rows: Ints
    scanner: Scanner


@dataclass(frozen=True)
class Layout:
    scan: Scan
    rough: RoughCopy
    labels: Ints
    copies: Ints | None  # how many objects each row stands for, unless it is always one

    def pools(self, groups: list[Ints]) -> list[Pool | None]:
        """One for each group of rows that has any."""
        if self.scan is Scan.SIEVE:
            found = scanners(np.asarray(self.rough.rows, float), groups, self.rough.metric.mirrored)
            return [Pool(each.rows, each) if len(each.rows) else None for each in found]

        def build(part: slice) -> list[Pool | None]:
            return [self._pool(rows) if len(rows) else None for rows in groups[part]]

        parts = slices(len(groups), -(-len(groups) * CELLS_PER_THREAD // self.rough.rows.size))
        return [pool for some in in_parallel(build, parts, "Indexing") for pool in some]

    def _pool(self, rows: Ints) -> Pool:
        table = self.rough.rows
        if not self.scan.is_compiled:
            kind = Product if self.scan is Scan.PRODUCT else Terms
            return Pool(rows, PlainScanner(kind(self.rough, take_rows(table, rows)), len(rows)))
        if self.scan is Scan.TREES:
            order, starts = tree.by_neighbourhood(take_rows(table, rows))
            laid = table.take(rows[order], axis=0)
            return Pool(rows[order], CompiledScanner(self.rough, laid, tree.boxes(laid, starts)))
        who = NOBODY
        if self.scan is Scan.COUNTER:  # in the file's order, so that those counted come last
            copies = np.ones_like(rows) if self.copies is None else self.copies[rows]
            who = Identities(rows, np.unique(self.labels[rows], return_inverse=True)[1], copies)
        if who is NOBODY and table.shape[1] <= tree.WIDEST:
            rows = rows[tree.scattered(len(rows))]
            laid = table.take(rows, axis=0)
        else:  # no order of wide rows is also their order by distance
            laid = take_rows(table, rows)
        return Pool(rows, CompiledScanner(self.rough, laid, tree.one_leaf(laid), who))
