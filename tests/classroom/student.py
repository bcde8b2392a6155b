"""The lab as a student would write it, with one slip or none. It shares no code with ours."""

import math
from collections import Counter
from pathlib import Path
from statistics import correlation

METRICS = ("euclidean", "canberra", "chebyshev", "manhattan", "pearson")
IN_MEASURING = {
    "no-root": ["euclidean"],
    "extra-root": ["canberra", "manhattan"],
    "signed-pearson": ["pearson"],
    "similarity": ["pearson"],
    "class-in-distance": METRICS,
}
IN_DECIDING = "stale-minimum losers-tie two-classes tie-broken majority wrong-k largest-sum".split()  # noqa: SIM905
IN_COUNTING = ["by-assigned", "uncovered-counted", "transposed"]


class Student:
    def __init__(self, folder, metric="euclidean", slip=None):
        self.train, self.test = (
            [[int(cell) for cell in row.split()] for row in path.read_text().splitlines()]
            for path in (Path(folder, "train.txt"), Path(folder, "test.txt"))
        )
        self.classes = sorted({row[-1] for row in self.train})
        self.metric, self.slip = metric, slip

    def distance(self, x, y):
        if self.slip != "class-in-distance":
            x, y = x[:-1], y[:-1]
        gaps = [abs(a - b) for a, b in zip(x, y, strict=True)]
        if self.metric == "pearson":
            r = correlation(x, y)
            return {"signed-pearson": 1 - r, "similarity": abs(r)}.get(self.slip, 1 - abs(r))
        if self.metric == "chebyshev":
            return max(gaps)
        if self.metric == "euclidean":
            total = sum(gap * gap for gap in gaps)
            return total if self.slip == "no-root" else math.sqrt(total)
        if self.metric == "canberra":
            gaps = [gap / (a + b) for gap, a, b in zip(gaps, x, y, strict=True)]
        return math.sqrt(sum(gaps)) if self.slip == "extra-root" else sum(gaps)

    def decide(self, x):
        k = 3 if self.slip == "wrong-k" else 2
        near = sorted(((self.distance(x, y), y[-1]) for y in self.train), key=lambda each: each[0])
        if self.slip == "majority":
            votes = Counter(label for _, label in near[:k]).most_common()
            return None if votes[1:] and votes[0][1] == votes[1][1] else votes[0][0]
        classes = self.classes[:2] if self.slip == "two-classes" else self.classes
        sums = [sum([d for d, label in near if label == each][:k]) for each in classes]
        best = max(sums) if self.slip == "largest-sum" else min(sums)
        if self.slip == "stale-minimum":
            best = sums[0]
            for each in sums[1:]:
                if each < sums[0]:
                    best = each
        if self.slip == "losers-tie" and len(set(sums)) < len(sums):
            return None
        if sums.count(best) > 1 and self.slip != "tie-broken":
            return None
        return classes[sums.index(best)]

    def distances(self, form="{:.3f}"):
        rows = ([form.format(self.distance(x, y)) for y in self.train] for x in self.test)
        return "\n".join(map(" ".join, rows))

    def decisions(self):
        return "\n".join("-" if each is None else str(each) for each in map(self.decide, self.test))

    def matrix(self):
        cells = Counter()
        for x in self.test:
            given = self.decide(x)
            if given is None and self.slip == "uncovered-counted":
                given = self.classes[0]
            cells[(given, x[-1]) if self.slip == "transposed" else (x[-1], given)] += 1
        lines = [f"{' '.join(map(str, self.classes))} No. of obj. Accuracy Coverage"]
        for label in self.classes:
            row = [cells[label, each] for each in self.classes]
            column = sum(cells[each, label] for each in self.classes)
            count = sum(x[-1] == label for x in self.test)
            accuracy = cells[label, label] / (
                (column if self.slip == "by-assigned" else sum(row)) or 1
            )
            figures = f"{count} {accuracy:.3f} {sum(row) / count:.3f}"
            lines.append(f"{label} {' '.join(map(str, row))} {figures}")
        return "\n".join(lines)
