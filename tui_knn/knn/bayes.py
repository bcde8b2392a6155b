"""A vote read as Bayes' rule, and what the 1-NN error says of the Bayes error."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_knn.knn.metrics import Metric
from tui_knn.knn.model import Working


class Estimate(NamedTuple):
    label: int
    votes: int  # ki
    size: int  # Ni
    prior: float
    log_likelihood: float | None  # None where the volume is unknown or 0
    posterior: float


@dataclass(frozen=True)
class Reading:
    radius: float
    log_volume: float | None  # None where it has no closed form
    estimates: list[Estimate]  # largest posterior first


def bayes_reading(
    working: Working, metric: Metric, dimensions: int | None, equal_priors: bool
) -> Reading:
    """`dimensions` is the number of attributes, or None if some are nominal or weighted."""
    sizes = working.sizes
    radius = float(working.distances.middle[working.votes > 0].max())
    log_volume = None if dimensions is None else metric.log_ball_volume(dimensions, radius)
    votes = np.bincount(working.labels, working.votes, len(sizes)).astype(int)
    priors = (sizes > 0) / np.count_nonzero(sizes) if equal_priors else sizes / sizes.sum()
    posteriors = votes / np.maximum(sizes, 1) if equal_priors else votes
    posteriors = posteriors / posteriors.sum()
    estimates = []
    for label in np.argsort(-posteriors, kind="stable").tolist():
        ki, ni = int(votes[label]), int(sizes[label])
        if ni:
            likelihood = None
            if log_volume is not None and radius > 0:
                likelihood = math.log(ki / ni) - log_volume if ki else -math.inf
            prior, posterior = float(priors[label]), float(posteriors[label])
            estimates.append(Estimate(label, ki, ni, prior, likelihood, posterior))
    return Reading(radius, log_volume, estimates)


def cover_hart(error: float, classes: int) -> tuple[float, float] | None:
    """Where the Bayes error lies, given the 1-NN error. None if that is no better than chance."""
    if classes < 2 or error > (classes - 1) / classes + 1e-12:
        return None
    return error / (1 + math.sqrt(max(0, 1 - classes * error / (classes - 1)))), error
