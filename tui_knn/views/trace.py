"""The worked trace as a page: each object's distances, votes and decision."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.knn.metrics import Metric
from tui_knn.phrases import listed
from tui_knn.progress import Progress, silent
from tui_knn.study.case import Case, Values, examine
from tui_knn.study.plan import Plan
from tui_knn.study.study import Study
from tui_knn.views.bayes import bayes_blocks
from tui_knn.views.document import Block, Grid, Heading
from tui_knn.views.numbers import shortest
from tui_knn.views.report import label_names, opening, plan_data
from tui_knn.views.story import MOST_LISTED, Story
from tui_knn.views.terms import Terms, edge_notes
from tui_knn.views.text import Part, class_name, class_tag, line

FORMULA_WIDTH = 62
NEIGHBOUR_FIELDS = ("name", "line", "class", "distance", "votes")


@dataclass(frozen=True)
class Trace:
    study: Study
    plan: Plan
    objects: Sequence[int]
    what_if: Values | None = None
    progress: Progress = silent

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN trace")
        for metric in self.plan.metrics:
            yield Heading(f"{metric.title}: {metric.formula}")
            for case in self._cases(metric):
                yield from _case_blocks(Story(case), terms=len(self.objects) == 1)

    def data(self) -> dict[str, Any]:
        results = (
            {"metric": metric.name, "objects": map(_case_data, self._cases(metric))}
            for metric in self.plan.metrics
        )
        return plan_data(self.plan) | {"results": results}

    def rows(self) -> Iterator[Sequence[object]]:
        neighbour = [f"neighbour {field}" for field in NEIGHBOUR_FIELDS]
        yield ["metric", "object", "line", "class", "decision", *neighbour]
        for metric in self.plan.metrics:
            for data in map(_case_data, self._cases(metric)):
                start = metric.name, data["name"], data["line"], data["class"], data["decision"]
                yield from ((*start, *each.values()) for each in data["neighbours"])

    def _cases(self, metric: Metric) -> Iterator[Case]:
        for done, number in enumerate(self.objects):
            self.progress(f"{metric.title}: Tracing", done / len(self.objects))
            yield examine(self.study, self.plan, metric, number, self.what_if)


def _shown(story: Story) -> Ints:
    """Every training object of a small table; else the voters and the nearest of the rest."""
    if story.lists_all:
        return story.in_file_order
    return np.union1d(story.nearest, story.voting[:MOST_LISTED])


def _case_blocks(story: Story, *, terms: bool) -> Iterator[Block]:
    case, working, shown = story.case, story.working, _shown(story)
    yield Heading(story.title(96), 3)

    def distance(at: int, note: str) -> list[Part]:
        return [
            "▸" if working.votes[at] else "",
            story.neighbour(at),
            class_name(story.classes, working.labels[at]),
            story.distance(at),
            Terms(story, at).formula(FORMULA_WIDTH) if story.lists_all else story.root(at),
            (note, "dim"),
        ]

    def votes(label: int) -> list[Part]:
        names = [story.neighbour(at) for at in working.voters(label)[:MOST_LISTED]]
        return [class_tag(story.classes, label), story.total(label), listed(names, 6)]

    rows = map(distance, shown.tolist(), edge_notes(case, shown))
    yield Grid(["", "object", "class", "distance", "", ""], rows, "<<<><")
    yield line(story.who_votes(), " ", story.how_they_count())
    yield Grid(["class", "score", "voters"], map(votes, working.standing), "<")
    yield story.sentence()
    if reading := case.bayes():
        yield from bayes_blocks(story, reading)
    if terms:
        yield from Terms(story, 0).blocks()


def _case_data(case: Case) -> dict[str, Any]:
    working, classes = case.working, case.plan.dataset.classes
    truth, decision = label_names(case.plan, [case.truth, working.decision])
    story = Story(case)

    def neighbour(at: int) -> dict[str, Any]:
        distance, votes = _number(*working.distances.at(at)), int(working.votes[at])
        values = case.name_of(at), case.line_of(at), classes[working.labels[at]], distance, votes
        return dict(zip(NEIGHBOUR_FIELDS, values, strict=True))

    data: dict[str, Any] = {
        "object": None if case.is_what_if else case.number + 1,
        "name": case.name,
        "line": case.line,
        "class": truth,
        "decision": decision,
        "sentence": story.sentence().plain,
        "neighbours": [neighbour(at) for at in np.union1d(story.nearest, story.voting).tolist()],
        "scores": {classes[at]: _number(*working.scores.at(at)) for at in working.standing},
    }
    if reading := case.bayes():
        data["bayes"] = {
            "radius": _number(reading.radius, reading.radius),
            "log_volume": _finite(reading.log_volume),
            "classes": [
                {
                    "class": classes[each.label],
                    "ki": each.votes,
                    "Ni": each.size,
                    "prior": each.prior,
                    "log_likelihood": _finite(each.log_likelihood),
                    "posterior": each.posterior,
                }
                for each in reading.estimates
            ],
        }
    return data


def _number(low: Any, high: Any) -> float | str | None:
    return _finite(shortest(float(low), float(high)))


def _finite(number: float | None) -> float | str | None:
    """JSON has no infinity, so that is written as a word."""
    return str(number) if number is not None and math.isinf(number) else number
