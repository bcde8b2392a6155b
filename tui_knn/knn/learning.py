"""Attribute weights, by neighbourhood components analysis (Goldberger and others, 2004).

Each object takes a soft vote among its nearest others, who count exp(−Manhattan distance). The
weights move to lower  PENALTY × attributes × Σ weight² − Σ log(own class's share + FORGIVENESS).
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn import progress
from tui_knn.arrays import Floats, Ints
from tui_knn.knn.points import Points, differs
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
    gaps = _Gaps(*_rearranged(voters.with_profiles(), judged.with_profiles(), shuffle))
    if not (varying := np.count_nonzero(gaps.units)):
        return weights
    # Strengths are weights per typical gap, so that the penalty does not depend on the units.
    strengths = np.where(gaps.units > 0, 3 / np.sqrt(varying), 0)
    momentum, energy = np.zeros((2, len(strengths)))
    for step in range(ROUNDS * STEPS):
        progress.report("Learning weights", step / (ROUNDS * STEPS))
        if step % STEPS == 0:
            objects, nearest = gaps.nearest(strengths, step // STEPS)
            terms = gaps.between(objects, nearest).reshape(-1, len(strengths))
            agrees = (labels[nearest] == labels[objects, None]).astype(np.float32)
        factors = (strengths * gaps.units).astype(np.float32)
        distances = (terms @ factors).reshape(agrees.shape)
        # The floor keeps votes clear of subnormal numbers, which are slow.
        votes = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -40))
        votes /= votes.sum(axis=1, keepdims=True)
        share = (votes * agrees).sum(axis=1, keepdims=True)
        pulls = votes * (agrees - share) / (share + FORGIVENESS)
        slope = (pulls.ravel() @ terms) * factors + 2 * PENALTY * varying * strengths**2
        # Adam on the logarithms, with a short memory and a falling rate, as there are few steps.
        momentum, energy, taken = (
            0.6 * momentum + 0.4 * slope,
            0.9 * energy + 0.1 * slope**2,
            step + 1,
        )
        direction = momentum / (1 - 0.6**taken) / (np.sqrt(energy / (1 - 0.9**taken)) + 1e-6)
        strengths *= np.exp(-0.3 * (1 - 0.8 * taken / (ROUNDS * STEPS)) * direction)
    weights[gaps.attributes] = strengths * gaps.units / gaps.sizes
    weights[gaps.attributes[strengths < FAINTEST * strengths.max()]] = 0
    weights = (np.bincount(shuffle.roles, weights) / np.bincount(shuffle.roles))[shuffle.roles]
    weights = np.array([float(f"{each:.2g}") for each in weights / weights.max()])
    return weights * (weights >= LIGHTEST)


def _rearranged(voters: Points, judged: Points, shuffle: Shuffle) -> list[Points]:
    """Both with their columns in the shuffle's order, so that every sum rounds the same way."""
    places = np.argsort(shuffle.columns)[voters.attributes]
    # An attribute has a column for each class if it has a profile. Those go by their values.
    by_value = np.sin(np.arange(len(voters))) @ voters.numbers
    numbers = np.lexsort((by_value, places[: voters.numeric]))
    words = np.argsort(places[voters.numeric :])
    attributes = voters.attributes[np.append(numbers, voters.numeric + words)]
    return [
        replace(
            each,
            numbers=each.numbers.take(numbers, 1),
            codes=each.codes.take(words, 1),
            attributes=attributes,
        )
        for each in (voters, judged)
    ]


class _Gaps:
    """Each attribute's gap between objects, in float32."""

    def __init__(self, voters: Points, judged: Points) -> None:
        numeric, self._count = voters.numeric, len(voters)
        starts = np.diff(voters.attributes, prepend=-1) != 0  # a profile has several columns
        self.attributes = voters.attributes[starts]
        self._starts, owners = np.flatnonzero(starts[:numeric]), np.cumsum(starts) - 1
        # Centred and brought to size 1, since float32 would lose a timestamp's last digits.
        centre, self.sizes = voters.numbers.mean(axis=0), np.zeros(owners[-1] + 1)
        np.maximum.at(self.sizes, owners[:numeric], np.abs(voters.numbers - centre).max(axis=0))
        self.sizes[self.sizes == 0] = 1
        self._voters, self._judged = (
            ((each.numbers - centre) / self.sizes[owners[:numeric]]).astype(np.float32)
            for each in (voters, judged)
        )
        self._codes = voters.codes.astype(np.int32), judged.codes.astype(np.int32)

        everyone = np.arange(self._count)
        typical = self.between(everyone, (everyone[:, None] - np.arange(1, 9)) % self._count)
        typical = typical.mean(axis=(0, 1), dtype=float)
        self.units = np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)

        # Neighbours are only a shortlist, so Euclidean distance by one matrix product will do.
        words = [_by_first_use(column) % INDICATORS for column in voters.codes.T]
        flags = [np.eye(each.max() + 1, dtype=np.float32)[each] * 0.5**0.5 for each in words]
        self._flat = np.hstack([self._voters, *flags])
        self._flat_owners = owners.repeat([*[1] * numeric, *(each.shape[1] for each in flags)])

    def between(self, objects: Ints, others: Ints) -> Singles:
        """(objects, each one's others, attributes)"""
        gaps = self._voters.take(others, axis=0)
        gaps -= self._judged[objects, None]
        np.abs(gaps, out=gaps)
        if len(self._starts) < gaps.shape[2]:
            gaps = np.add.reduceat(gaps, self._starts, axis=2)
        voters, judged = self._codes
        return (
            np.dstack([gaps, differs(voters.take(others, axis=0), judged[objects, None])])
            if voters.size
            else gaps
        )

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
