"""The method written out slowly, in 90-digit decimals, with nothing shared with the product."""

from collections import Counter
from decimal import Decimal, localcontext
from functools import cache, partial
from statistics import median

METRICS = ["euclidean", "canberra", "chebyshev", "manhattan", "pearson"]
METRICS += ["canberra-abs", "minkowski:3", "cosine", "hamming"]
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
        if scale == "rank":
            counts = (sum((each < value) + (each <= value) for each in known) for value in values)
            values = [Decimal(count) / (2 * len(known)) for count in counts]
        columns.append([(value - shift) / (spread or 1) for value in values])
    return list(zip(*columns, strict=True))


def profile(train, labels, at, word):
    alike = [
        label
        for row, label in zip(train, labels, strict=True)
        if word is not None and row[at] == word
    ]
    priors = {label: Decimal(labels.count(label)) / len(labels) for label in sorted(set(labels))}
    return [(alike.count(label) + prior) / (len(alike) + 1) for label, prior in priors.items()]


def cosine(x, y):
    lengths = (sum(a * a for a in x) * sum(b * b for b in y)).sqrt()
    return (
        sum(a * b for a, b in zip(x, y, strict=True)) / lengths if settled(lengths) else Decimal(0)
    )


def distance(metric, x, y, nominal, weights, profiles):
    """`profiles` gives a word's profile, where words are compared by them."""
    numbers, words = [], []  # with their weights
    for at, (a, b, weight) in enumerate(zip(x, y, weights, strict=True)):
        if at not in nominal:
            numbers.append((a, b, weight))
        elif profiles and metric not in ("pearson", "cosine", "hamming"):
            numbers += [
                (p, q, weight) for p, q in zip(profiles(at, a), profiles(at, b), strict=True)
            ]
        else:
            words.append(weight * (a is None or a != b))
    pairs = [(weight * a, weight * b) for a, b, weight in numbers]
    gaps = [abs(a - b) for a, b in pairs] + words
    if metric in ("pearson", "cosine"):
        sides = list(zip(*pairs, strict=True))
        if metric == "cosine":
            return 1 - cosine(*sides)
        return 1 - abs(cosine(*([v - sum(s) / len(s) for v in s] for s in sides)))
    if metric.startswith("canberra"):
        sizes = [abs(a + b) if metric == "canberra" else abs(a) + abs(b) for a, b in pairs]
        terms = zip(gaps, sizes, numbers, strict=False)
        return sum(words) + sum(
            (weight * gap / size if settled(size / weight) else INFINITY) if gap else gap
            for gap, size, (_, _, weight) in terms
        )
    if metric == "chebyshev":
        return max(gaps)
    if metric == "hamming":
        return sum(words) + sum(weight * (a != b) for a, b, weight in numbers)
    power = Decimal({"euclidean": 2, "manhattan": 1}.get(metric) or metric.partition(":")[2])
    return sum(gap**power for gap in gaps) ** (1 / power)


def decide(distances, labels, k, rule, ties, priors):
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
    sizes = Counter(labels)
    if priors == "equal" and rule != "concept":
        scores = {label: score / sizes[label] for label, score in scores.items()}
    top = max(map(settled, scores.values()))
    best = sorted(label for label, score in scores.items() if settled(score) == top)
    if ties == "commonest":
        return max(best, key=sizes.get)
    return best[0] if len(best) == 1 or ties == "first" else -1


def decisions(train, labels, test, metric, k, rule, ties, scale, nominal, **more):
    """Cells and weights are strings, or None where missing. No test table means leave-one-out."""
    if not test:
        return [
            decisions(
                train[:at] + train[at + 1 :], labels[:at] + labels[at + 1 :], [train[at]],
                metric, k, rule, ties, scale, nominal, **more,
            )[0]
            for at in range(len(train))
        ]  # fmt: skip
    with localcontext(prec=90):
        weights = [Decimal(each) for each in more.get("weights") or [1] * len(train[0])]
        profiles = more.get("nominal_metric") == "vdm" and cache(partial(profile, train, labels))
        ys, answers = prepared(train, train, nominal, scale), []
        for x in prepared(train, test, nominal, scale):
            distances = [distance(metric, x, y, nominal, weights, profiles) for y in ys]
            answers.append(decide(distances, labels, k, rule, ties, more.get("priors")))
        return answers
