"""Agreement with exact arithmetic on data that is full of ties."""

import random
from decimal import Decimal
from functools import cache

from tests.knn import reference, scans
from tests.knn.reference import METRICS
from tests.making import dataset, planned
from tui_knn.knn.scales import NOMINAL_METRICS, SCALES
from tui_knn.knn.ties import TIES
from tui_knn.knn.vote import PRIORS
from tui_knn.study.case import examine
from tui_knn.study.request import Evaluation

GRIDS = [("0", "1"), ("-2", "1"), ("0", "0.1"), ("-0.6", "0.3"), ("0", "1e-20"), ("-1e50", "1e50")]
FAR_FROM_ZERO = [("1000000", "0.1"), ("1700000000", "1")]
WEIGHTS = ["0", "0.1", "0.2", "0.3", "1", "1", "2"]
ROUNDS = 40


def tables(draw, metric):
    """Training and test cells from a coarse grid, some nominal and some missing."""
    # Far from zero these metrics' distances differ only past float64's last digit.
    relative = metric.startswith(("canberra", "cosine"))
    start, step = map(Decimal, draw.choice(GRIDS + FAR_FROM_ZERO * (not relative)))
    numeric, steps, gaps = draw.randint(2, 4), draw.randint(2, 5), draw.choice([0, 0, 0.1])
    nominal = range(numeric, numeric + draw.choice([0, 2]) * (0.01 < step < 10))

    def row():
        cells = [str(start + step * draw.randrange(steps)) for _ in range(numeric)]
        cells += [str(draw.randrange(2)) for _ in nominal]
        return [None if draw.random() < gaps else cell for cell in cells]

    return [row() for _ in range(draw.randint(4, 40))], [row() for _ in range(6)], nominal


@cache
def case(metric, seed):
    """Some data, the settings to run it with, and the exact decisions."""
    draw = random.Random(f"{metric} {seed}")
    train, test, nominal = tables(draw, metric)
    labels = [draw.randrange(3) for _ in train]
    evaluation = Evaluation(loo=len(train) < 16 and draw.random() < 0.7)
    data = dataset(train, labels, test, nominal=nominal)
    rule = draw.choice(["concept", "majority", "weighted"])
    k = draw.randint(1, min(6, planned(data, evaluation=evaluation, rule=rule).limit.k))
    how = {"k": k, "rule": rule, "ties": draw.choice([*TIES]), "scale": draw.choice([*SCALES])}
    weights = [draw.choice(WEIGHTS) for _ in train[0][1:]] + ["0.3"] if seed % 2 else []
    how |= {"nominal_metric": draw.choice([*NOMINAL_METRICS]), "priors": draw.choice([*PRIORS])}
    tested = None if evaluation.loo else test
    expected = reference.decisions(
        train, labels, tested, metric, nominal=nominal, weights=weights, **how
    )
    return data, how | {"evaluation": evaluation, "weights": tuple(map(float, weights))}, expected


@scans.each(METRICS)
def test_decisions_and_traces_match_exact_arithmetic(metric, any_scan):
    # The plainest scan takes every case, and the others take turns.
    turn = scans.EVERY.index(any_scan)
    for seed in [each for each in range(ROUNDS) if not turn or each // 2 % 2 == turn % 2]:
        data, how, expected = case(metric, seed)
        run = planned(data, metric, **how)
        assert run.result().decisions.tolist() == expected, seed
        for at in range(4) if any_scan == "terms" else [seed % 4]:
            assert examine(run, at).working.decision == expected[at], seed
