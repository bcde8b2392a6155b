"""The training objects that may vote, as a scan leaves them."""

from dataclasses import dataclass, replace

from tui_knn.arrays import Bools, Ints
from tui_knn.knn.search.rough import Hits, Queries, Rough


@dataclass(frozen=True, eq=False)
class Shortlist:
    """What a scan found for some queries."""

    objects: Ints  # which queries
    smallest: Rough  # (objects, depth)
    hits: Hits  # their `queries` index `objects`
    copies: Ints  # how many training objects each hit stands for

    def only(self, keep: Bools) -> Shortlist:
        return replace(self, hits=self.hits.only(keep), copies=self.copies.compress(keep))

    def sure_of(self, k: int, queries: Queries) -> Bools:
        """The hits that are nearer than the k-th, whatever their errors."""
        owners, _, totals, _ = self.hits
        return queries.limits(totals, self.objects.take(owners)) < self.smallest[owners, k - 1]

    def within(self, k: int, queries: Queries) -> Shortlist:
        """The hits that may be among the k nearest."""
        if k >= self.smallest.shape[1]:
            return self
        limits = queries.limits(self.smallest[:, k - 1], self.objects)
        return self.only(self.hits.totals <= limits.take(self.hits.queries))
