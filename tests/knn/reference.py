"""The method written out slowly, in 90-digit decimals, with nothing shared with the product."""

from decimal import Decimal, localcontext
from statistics import median

INFINITY = Decimal("Infinity")


def settled(number):
    """Drop the last digits, so that equal numbers reached by different routes compare equal."""
    return Decimal(f"{number:.55e}") if abs(number) > Decimal("1e-70") else Decimal(0)


def prepared(train, rows, nominal, scale):
    columns = []
    for at in range(len(train[0])):
        if at in nominal:
            columns.append([row[at] for row in rows])
            continue
        middle = median([Decimal(row[at]) for row in train if row[at] is not None] or [Decimal(0)])
        known, values = ([Decimal(r[at] or middle) for r in table] for table in (train, rows))
        shift, spread = 0, 1
        if scale == "minmax":
            shift, spread = min(known), max(known) - min(known)
        elif scale == "standard":
            shift = sum(known) / len(known)
            spread = (sum((value - shift) ** 2 for value in known) / len(known)).sqrt()
        columns.append([(value - shift) / (spread or 1) for value in values])
    return list(zip(*columns, strict=True))


def cosine(x, y):
    lengths = (sum(a * a for a in x) * sum(b * b for b in y)).sqrt()
    return (
        sum(a * b for a, b in zip(x, y, strict=True)) / lengths if settled(lengths) else Decimal(0)
    )


def distance(metric, x, y, nominal):
    pairs = [(a, b) for at, (a, b) in enumerate(zip(x, y, strict=True)) if at not in nominal]
    differing = [Decimal(x[at] is None or x[at] != y[at]) for at in nominal]
    gaps = [abs(a - b) for a, b in pairs] + differing
    if metric in ("pearson", "cosine"):
        sides = list(zip(*pairs, strict=True))
        if metric == "cosine":
            return 1 - cosine(*sides)
        return 1 - abs(cosine(*([v - sum(s) / len(s) for v in s] for s in sides)))
    if metric.startswith("canberra"):
        sizes = [abs(a + b) if metric == "canberra" else abs(a) + abs(b) for a, b in pairs]
        terms = zip(gaps, sizes + [Decimal(1)] * len(nominal), strict=True)
        return sum(
            (gap / size if settled(size) else INFINITY) if gap else gap for gap, size in terms
        )
    if metric == "chebyshev":
        return max(gaps)
    if metric == "hamming":
        return Decimal(sum(gap != 0 for gap in gaps))
    power = Decimal({"euclidean": 2, "manhattan": 1}.get(metric) or metric.partition(":")[2])
    return sum(gap**power for gap in gaps) ** (1 / power)


def decide(distances, labels, k, rule, ties):
    order = sorted(range(len(labels)), key=lambda row: settled(distances[row]))
    scores = {}
    if rule == "concept":
        for label in set(labels):
            scores[label] = -sum([distances[row] for row in order if labels[row] == label][:k])
    else:
        kth = settled(distances[order[k - 1]])
        voters = (
            order[:k] if ties == "first" else [r for r in order if settled(distances[r]) <= kth]
        )
        identical = [row for row in voters if not settled(distances[row])]
        weighted = rule == "weighted"
        for row in identical if weighted and identical else voters:
            weight = 1 / distances[row] if weighted and not identical else Decimal(1)
            scores[labels[row]] = scores.get(labels[row], 0) + weight
    top = max(map(settled, scores.values()))
    best = sorted(label for label, score in scores.items() if settled(score) == top)
    return best[0] if len(best) == 1 or ties == "first" else -1


def decisions(train, labels, test, metric, k, rule, ties, scale, nominal):
    """Cells are strings, or None where missing. With no test table it is leave-one-out."""
    if not test:
        return [
            decisions(
                train[:at] + train[at + 1 :], labels[:at] + labels[at + 1 :], [train[at]],
                metric, k, rule, ties, scale, nominal,
            )[0]
            for at in range(len(train))
        ]  # fmt: skip
    with localcontext(prec=90):
        ys = prepared(train, train, nominal, scale)
        return [
            decide([distance(metric, x, y, nominal) for y in ys], labels, k, rule, ties)
            for x in prepared(train, test, nominal, scale)
        ]
