"""The metrics, by name and in listing order."""

import math
from functools import cache, partial

import numpy as np

from tui_knn.errors import InputError
from tui_knn.knn.metrics import families
from tui_knn.knn.metrics.base import Metric as Metric
from tui_knn.knn.metrics.families import gap, gap_over_sizes, gap_over_sum, powered_gap, squared_gap

LARGEST_POWER = 1000


@cache
def minkowski(power: float) -> Metric:
    p, term = f"{power:.15g}", partial(powered_gap, power)
    names = f"minkowski:{p}", f"Minkowski {p}", f"(Σ|xi − yi|^{p})^(1/{p})"
    texts = "|{x}−{y}|", "{}^" + p, "({})" + f"^(1/{p})"
    return families.Minkowski(*names, term, *texts, power=power)


METRICS: dict[str, Metric] = {
    metric.name.partition(":")[0]: metric
    for metric in (
        families.Euclidean("euclidean", "Euclidean", "√Σ(xi − yi)²", squared_gap),
        families.Canberra(
            "canberra", "Canberra", "Σ|xi − yi| / |xi + yi|", gap_over_sum, "|{x}−{y}|/|{x}+{y}|"
        ),
        families.Norm(
            "chebyshev", "Chebyshev", "max|xi − yi|", gap, total_text="max({})", combine=np.maximum
        ),
        families.Norm("manhattan", "Manhattan", "Σ|xi − yi|", gap),
        families.Pearson("pearson", "Pearson", "1 − |r|", squared_gap, mirrored=True, power=2),
        families.Canberra(
            "canberra-abs",
            "Canberra-abs",
            "Σ|xi − yi| / (|xi| + |yi|)",
            gap_over_sizes,
            "|{x}−{y}|/(|{x}|+|{y}|)",
        ),
        minkowski(3.0),  # stands for all its powers
        families.Cosine("cosine", "Cosine", "1 − cos(x, y)", squared_gap, power=2),
        families.Hamming("hamming", "Hamming", "Σ[xi ≠ yi]", gap, "[{x}≠{y}]"),
    )
}
DEFAULT_METRICS = tuple(METRICS)[:5]
METRIC_NAMES = ", ".join(METRICS).replace("minkowski", "minkowski:P")


def metric_named(name: str) -> Metric:
    family, _, text = str(name).strip().lower().partition(":")
    if family != "minkowski":
        if family not in METRICS or text:
            raise InputError(f"There is no metric {name!r}. Choose from {METRIC_NAMES}.")
        return METRICS[family]
    try:
        power = float(text.replace(",", "."))
    except ValueError:
        power = math.nan
    if not 1 <= power <= LARGEST_POWER:
        raise InputError(
            f"{name!r} needs a power from 1 to {LARGEST_POWER}, as in minkowski:3. "
            "For an infinite power, use chebyshev."
        )
    return minkowski(power)


def listing_order(name: str) -> tuple[int, float]:
    """The name as `Metric.name` has it."""
    family, _, power = name.partition(":")
    return list(METRICS).index(family), float(power or 0)
