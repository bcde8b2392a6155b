"""Why one decision went as it did, and the objects that no decision can get right."""

from collections.abc import Iterator, Sequence

import numpy as np
from rich.text import Text

from tui_knn.digits import brief
from tui_knn.phrases import counted, listed, object_name
from tui_knn.study.experiment import Experiment
from tui_knn.study.findings import Conflict
from tui_knn.study.reasons import Reasons
from tui_knn.views.document import Block
from tui_knn.views.explanation import Explanation, outcome
from tui_knn.views.numbers import cell
from tui_knn.views.table import Table
from tui_knn.views.text import Part, bar, class_name, class_tag, clip, joined, line, listed_parts

MOST_ROWS = 10
BAR_WIDTH = 6


def decision_blocks(explanation: Explanation, reasons: Reasons) -> Iterator[Block]:
    classes, case = explanation.classes, explanation.case
    others = [
        line(f"{run.title} ", class_name(classes, decision, 12), outcome(case.truth, decision))
        for run, decision in reasons.others
    ]
    yield line(_margin(explanation), " By metric: ", listed_parts(others, len(others)), ".")
    if reasons.rival is None:
        return
    order = np.argsort(-np.abs(reasons.pulls), kind="stable")[: np.count_nonzero(reasons.pulls)]
    sizes = np.abs(reasons.pulls)
    strongest = sizes[np.isfinite(sizes)].max(initial=0) or 1

    def cells(at: int) -> list[Part]:
        attribute = case.dataset.attributes[at]
        towards = reasons.leader if reasons.pulls[at] > 0 else reasons.rival
        assert towards is not None
        strength = bar(sizes[at] / strongest, BAR_WIDTH)
        value = clip(cell(attribute, case.values[at]), 7)
        return [
            clip(attribute.name, 26),
            value,
            class_tag(classes, towards, 9),
            brief(sizes[at], 3),
            strength,
        ]

    yield Table(
        ["attribute", "value", "pulls to", "by", ""], map(cells, order[:MOST_ROWS]), "<><><"
    )
    leader, rival = (class_tag(classes, label) for label in (reasons.leader, reasons.rival))
    yield line(
        "A pull is an attribute's part in the gap between the mean distances to the ",
        f"{reasons.k} nearest of ", leader, " and of ", rival, ".",
        style="dim",
    )  # fmt: skip


def _margin(explanation: Explanation) -> Part:
    working = explanation.working
    first, *rest = working.standing
    if working.best.sum() > 1:
        return "The margin is 0: the best score is shared."
    scores = working.scores.middle
    lead = abs(scores[first] - (scores[rest[0]] if rest else 0))
    over = class_tag(explanation.classes, rest[0]) if rest else "every other class"
    amount = counted(int(lead), "vote") if explanation.counts_votes else brief(lead)
    return line("The margin is ", (amount, "bold"), " over ", over, ".")


def conflict_lines(
    experiment: Experiment, count: int, conflicts: Sequence[Conflict]
) -> Iterator[Text]:
    classes, train = experiment.dataset.classes, experiment.dataset.train
    if count:
        yield line(
            ("Identical objects with different classes", "bold"), f": {counted(count, 'set')}."
        )
    for each in conflicts:
        members = [(train.labels[row], experiment.train_name(row)) for row in each.train_rows]
        members += [(experiment.truth[at], experiment.test_name(at)) for at in each.test_objects]
        by_class: dict[int, list[str]] = {}
        for label, name in members:
            by_class.setdefault(label, []).append(object_name(name))
        named = ((label, names) for label, names in by_class.items() if label >= 0)
        yield joined(
            "; ",
            (line(class_tag(classes, label), ": ", listed(names, 4)) for label, names in named),
        )
