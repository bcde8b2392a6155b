"""Attribute weights, by neighbourhood components analysis (Goldberger and others, 2004).

Each object takes a soft vote among its nearest others, who count exp(−Manhattan distance). The
weights move to lower  PENALTY × attributes × Σ weight² − Σ log(own class's share + FORGIVENESS).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn import progress
from tui_knn.arrays import Floats, Ints
from tui_knn.knn.points import Points
from tui_knn.knn.sampling import Shuffle

Singles = NDArray[np.floating[Any]]

MOST_OBJECTS = 2000
MOST_GAPS = 2**24  # held at once
NEIGHBOURS = 100
ROUNDS, STEPS = 3, 8  # who is near depends on the weights, so each round looks them up again
PENALTY = 0.2  # keeps the vote soft, and spreads it over the attributes
FORGIVENESS = 0.02  # so that a mislabelled object cannot pull without limit
INDICATORS = 16  # for one nominal attribute, when neighbours are looked up
FAINTEST = 0.02  # of the strongest attribute; a fainter one gets 0
LIGHTEST, HEAVIEST = 1e-30, 1e30  # weights beyond these could make a square vanish or overflow


def learn_weights(voters: Points, judged: Points, labels: Ints, shuffle: Shuffle) -> Floats:
    """A weight for each attribute: the largest is 1, and all have two digits.

    `voters` and `judged` are the same objects, as training and as test objects, in the order of
    the `shuffle`.
    """
    weights = np.ones(voters.width)
    if len(labels) < 3 or voters.width < 2:
        return weights
    gaps = _Gaps(voters.with_profiles(), judged.with_profiles(), shuffle)
    varying = np.count_nonzero(gaps.units)
    if not varying:
        return weights
    # Strengths are weights per typical gap, so that the penalty does not depend on the units.
    strengths = np.where(gaps.units > 0, 3 / np.sqrt(varying), 0)
    momentum, energy = np.zeros((2, len(strengths)))
    for step in range(ROUNDS * STEPS):
        progress.report("Learning weights", step / (ROUNDS * STEPS))
        if step % STEPS == 0:
            objects, nearest = gaps.nearest(strengths, step // STEPS)
            terms = gaps.between(objects, nearest)
            agrees = (labels[nearest] == labels[objects, None]).astype(np.float32)
        factors = (strengths * gaps.units).astype(np.float32)
        # BLAS would be no quicker, and its threads spin where the cores are shared.
        distances = np.einsum("a,aon->on", factors, terms)
        # The floor keeps votes clear of subnormal numbers, which are slow.
        votes = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -40))
        votes /= votes.sum(axis=1, keepdims=True)
        share = (votes * agrees).sum(axis=1, keepdims=True)
        pulls = votes * (agrees - share) / (share + FORGIVENESS)
        slope = np.einsum("aon,on->a", terms, pulls) * factors
        slope = slope + 2 * PENALTY * varying * strengths**2
        # Adam on the logarithms, with a short memory and a falling rate, as there are few steps.
        momentum = 0.6 * momentum + 0.4 * slope
        energy = 0.9 * energy + 0.1 * slope**2
        taken = step + 1
        direction = momentum / (1 - 0.6**taken) / (np.sqrt(energy / (1 - 0.9**taken)) + 1e-6)
        strengths *= np.exp(-0.3 * (1 - 0.8 * taken / (ROUNDS * STEPS)) * direction)
    is_strong = strengths >= FAINTEST * strengths.max()
    weights[shuffle.columns] = is_strong * strengths * gaps.units / gaps.sizes
    weights = (np.bincount(shuffle.roles, weights) / np.bincount(shuffle.roles))[shuffle.roles]
    weights = np.array([float(f"{each:.2g}") for each in weights / weights.max()])
    return weights * (weights >= LIGHTEST)


class _Gaps:
    """Each attribute's gap between objects, in float32.

    Attributes go in the shuffle's order, so that every sum rounds the same way.
    """

    def __init__(self, voters: Points, judged: Points, shuffle: Shuffle) -> None:
        self._count, self.sizes = len(voters), np.ones(len(shuffle.columns))
        self._columns: list[tuple[int, Singles, Singles, bool]] = []  # owner, values twice, is word
        flat, flat_owners = [], []
        for owner, attribute in enumerate(shuffle.columns.tolist()):
            places: Any = np.flatnonzero(voters.attributes == attribute)  # a profile has several
            is_word = places[0] >= voters.numeric
            if is_word:
                theirs, ours = (each.codes.T[places - voters.numeric] for each in (voters, judged))
                words = _by_first_use(theirs[0]) % INDICATORS
                flat.append(np.eye(words.max() + 1)[:, words] * 0.5**0.5)
            else:
                places = sorted(places, key=lambda at: voters.numbers[:, at].tobytes())
                # Centred and brought to size 1, since float32 would lose a timestamp's last digits.
                centre = voters.numbers.T[places].mean(axis=1, keepdims=True)
                theirs, ours = (each.numbers.T[places] - centre for each in (voters, judged))
                self.sizes[owner] = np.abs(theirs).max() or 1
                theirs, ours = theirs / self.sizes[owner], ours / self.sizes[owner]
                flat.append(theirs)
            flat_owners += [owner] * len(flat[-1])
            for both in zip(theirs.astype(np.float32), ours.astype(np.float32), strict=True):
                self._columns.append((owner, *both, is_word))
        # Neighbours are only a shortlist, so Euclidean distance by one matrix product will do.
        self._flat, self._flat_owners = np.vstack(flat).astype(np.float32).T, flat_owners

        everyone = np.arange(self._count)
        typical = self.between(everyone, (everyone[:, None] - np.arange(1, 9)) % self._count)
        typical = typical.mean(axis=(1, 2), dtype=float)
        self.units = np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)

    def between(self, objects: Ints, others: Ints) -> Singles:
        """(attributes, objects, each one's others)"""
        gaps = np.zeros((len(self.sizes), *others.shape), np.float32)
        for owner, theirs, ours, is_word in self._columns:
            gap = np.abs(theirs.take(others) - ours[objects, None])
            gaps[owner] += np.minimum(gap, 1) if is_word else gap
        return gaps

    def nearest(self, strengths: Floats, turn: int) -> tuple[Ints, Ints]:
        """As many objects as there is room for, taking turns, and each one's nearest others."""
        count = min(NEIGHBOURS, self._count - 1)
        batch = min(max(MOST_GAPS // (count * self._flat.shape[1]), 1), self._count)
        objects = (turn * batch + np.arange(batch)) % self._count
        points = self._flat * (strengths * self.units).astype(np.float32)[self._flat_owners]
        squares, ones = (points**2).sum(axis=1), np.ones(self._count, np.float32)
        farness = np.c_[points, squares, ones][objects] @ np.c_[-2 * points, ones, squares].T
        farness[np.arange(batch), objects] = np.inf
        return objects, _smallest(farness, count)


def _by_first_use(codes: Floats) -> Ints:
    """New codes, from 0 up in the order in which the words first come."""
    _, first, which = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[which]


def _smallest(rows: Singles, count: int) -> Ints:
    """Where each row's smallest are, to about three digits. It overwrites the rows.

    Positive floats sort as their bits do. With its place in its last bits, each can be moved by
    `partition`, which is several times faster than `argpartition`.
    """
    keys, places = rows.view(np.int32), 2 ** rows.shape[1].bit_length() - 1
    keys &= ~places
    keys |= np.arange(rows.shape[1], dtype=np.int32)
    keys.partition(count - 1)
    return (keys[:, :count] & places).astype(np.intp)
