"""The lab as a student would write it, with up to two slips. It shares no code with ours."""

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
IN_COUNTING = ["by-assigned", "column-sum", "of-all", "uncovered-counted", "transposed"]
IN_COUNTING += ["on-training"]


class Student:
    def __init__(self, folder, metric="euclidean", slip=None, also=None):
        self.train, self.test = (
            [[int(cell) for cell in row.split()] for row in path.read_text().splitlines()]
            for path in (Path(folder, "train.txt"), Path(folder, "test.txt"))
        )
        self.classes = sorted({row[-1] for row in self.train})
        self.metric, self.slips = metric, {slip, also}
        if "on-training" in self.slips:
            self.test = self.train

    def distance(self, x, y):
        if "class-in-distance" not in self.slips:
            x, y = x[:-1], y[:-1]
        gaps = [abs(a - b) for a, b in zip(x, y, strict=True)]
        if self.metric == "pearson":
            r = correlation(x, y)
            if "similarity" in self.slips:
                return abs(r)
            return 1 - r if "signed-pearson" in self.slips else 1 - abs(r)
        if self.metric == "chebyshev":
            return max(gaps)
        if self.metric == "euclidean":
            total = sum(gap * gap for gap in gaps)
            return total if "no-root" in self.slips else math.sqrt(total)
        if self.metric == "canberra":
            gaps = [gap / (a + b) for gap, a, b in zip(gaps, x, y, strict=True)]
        return math.sqrt(sum(gaps)) if "extra-root" in self.slips else sum(gaps)

    def decide(self, x):
        k = 3 if "wrong-k" in self.slips else 2
        near = sorted(((self.distance(x, y), y[-1]) for y in self.train), key=lambda each: each[0])
        if "majority" in self.slips:
            votes = Counter(label for _, label in near[:k]).most_common()
            return None if votes[1:] and votes[0][1] == votes[1][1] else votes[0][0]
        classes = self.classes[:2] if "two-classes" in self.slips else self.classes
        sums = [sum([d for d, label in near if label == each][:k]) for each in classes]
        best = max(sums) if "largest-sum" in self.slips else min(sums)
        if "stale-minimum" in self.slips:
            best = sums[0]
            for each in sums[1:]:
                if each < sums[0]:
                    best = each
        if "losers-tie" in self.slips and len(set(sums)) < len(sums):
            return None
        if sums.count(best) > 1 and "tie-broken" not in self.slips:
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
            if given is None and "uncovered-counted" in self.slips:
                given = self.classes[0]
            cells[(given, x[-1]) if "transposed" in self.slips else (x[-1], given)] += 1
        lines = [f"{' '.join(map(str, self.classes))} No. of obj. Accuracy Coverage"]
        for label in self.classes:
            row = [cells[label, each] for each in self.classes]
            column = sum(cells[each, label] for each in self.classes)
            count = sum(x[-1] == label for x in self.test)
            part = column if "column-sum" in self.slips else cells[label, label]
            whole = count if self.slips & {"column-sum", "of-all"} else sum(row)
            accuracy = part / ((column if "by-assigned" in self.slips else whole) or 1)
            figures = f"{count} {accuracy:.3f} {sum(row) / count:.3f}"
            lines.append(f"{label} {' '.join(map(str, row))} {figures}")
        return "\n".join(lines)
