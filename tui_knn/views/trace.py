"""The worked trace as a page: each object's distances, votes and decision."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Ints
from tui_knn.digits import shortest
from tui_knn.knn.method import LEARN
from tui_knn.phrases import listed
from tui_knn.study.case import Case, examine, examine_each
from tui_knn.study.plan import Plan
from tui_knn.study.run import Run
from tui_knn.study.what_if import Values
from tui_knn.views.bayes import bayes_blocks
from tui_knn.views.choice import method_words, weights_line
from tui_knn.views.document import Block, Heading
from tui_knn.views.explanation import MOST_LISTED, Explanation
from tui_knn.views.report import label_names, opening, plan_data, setting_data
from tui_knn.views.table import Listing
from tui_knn.views.terms import Terms, edge_notes
from tui_knn.views.text import Part, class_part, class_tag, line

FORMULA_WIDTH = 70
NEIGHBOUR_FIELDS = ("name", "line", "class", "distance", "votes")


@dataclass(frozen=True)
class Trace:
    plan: Plan
    objects: Sequence[int]
    what_if: Values | None = None  # stands in for the one object

    @classmethod
    def of(
        cls,
        plan: Plan,
        number: int | None = None,
        what_if: Values | None = None,
    ) -> Trace:
        """`number` counts from 1. With neither it nor a what-if, every object is traced."""
        one = None if number is None else [plan.experiment.object_number(number)]
        objects = [0] if what_if else one or range(len(plan.experiment))
        return cls(plan, objects, what_if)

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN trace")
        for run in self.plan.runs:
            yield Heading(run.heading)
            for case in self._cases(run):
                yield from case_blocks(Explanation(case), terms=len(self.objects) == 1)

    def data(self) -> dict[str, Any]:
        results = (
            {"metric": run.name, "objects": map(_case_data, self._cases(run))}
            for run in self.plan.runs
        )
        return plan_data(self.plan) | {"results": results}

    def rows(self) -> Iterator[Sequence[object]]:
        neighbour = [f"neighbour {field}" for field in NEIGHBOUR_FIELDS]
        yield ["metric", "object", "line", "class", "decision", *neighbour]
        for run in self.plan.runs:
            for data in map(_case_data, self._cases(run)):
                start = run.name, data["name"], data["line"], data["class"], data["decision"]
                yield from ((*start, *each.values()) for each in data["neighbours"])

    def _cases(self, run: Run) -> Iterator[Case]:
        if self.what_if:
            yield examine(run, self.what_if)
            return
        cases = examine_each(run, self.objects)
        for _ in progress.steps(self.objects, f"Tracing under {run.title}"):
            yield next(cases)


def _shown(explanation: Explanation) -> Ints:
    """Every training object of a small table; else the voters and the nearest of the rest."""
    if explanation.lists_all:
        return explanation.in_file_order
    nearest, voting = explanation.nearest, explanation.voting[:MOST_LISTED]
    return np.concatenate([nearest, voting[voting >= len(nearest)]])


def case_blocks(explanation: Explanation, *, terms: bool) -> Iterator[Block]:
    case, working, shown = explanation.case, explanation.working, _shown(explanation)
    yield Heading(explanation.title(96), 3)
    if case.run.chooses:
        yield line(f"Its fold chose {method_words(case.model.method)}.")
    if case.run.experiment.folds > 1 and case.model.method.weights == LEARN:
        assert case.model.space.weights is not None
        yield weights_line(case.model.space.weights, case.dataset.attributes)

    labels, name = working.labels.tolist(), cache(explanation.neighbour)
    classes = {label: class_part(explanation.classes, label) for label in {*labels}}

    def distance(at: int, note: str) -> list[Part]:
        return [
            "▸" if working.votes[at] else "",
            name(at),
            classes[labels[at]],
            explanation.distance(at),
            Terms(explanation, at).formula(FORMULA_WIDTH)
            if explanation.lists_all
            else explanation.root(at),
            (note, "dim"),
        ]

    def votes(label: int) -> list[Part]:
        voters = listed([*map(name, explanation.voters[label][:MOST_LISTED])], 6)
        return [class_tag(explanation.classes, label), explanation.total(label), voters]

    rows = map(distance, shown.tolist(), edge_notes(case, shown), strict=False)
    yield Listing(["", "object", "class", "distance", "", ""], rows, "<<<><")
    yield line(explanation.who_votes(), " ", explanation.how_they_count())
    yield Listing(["class", "score", "voters"], map(votes, working.standing), "<")
    yield explanation.sentence()
    if reading := case.bayes():
        yield from bayes_blocks(explanation, reading)
    if terms:
        yield from Terms(explanation, 0).blocks()


def _case_data(case: Case) -> dict[str, Any]:
    working, classes = case.working, case.dataset.classes
    truth, decision = label_names(case.dataset, [case.truth, working.decision])
    explanation = Explanation(case)

    def neighbour(at: int) -> dict[str, Any]:
        distance, votes = _number(*working.distances.at(at)), int(working.votes[at])
        values = case.name_of(at), case.line_of(at), classes[working.labels[at]], distance, votes
        return dict(zip(NEIGHBOUR_FIELDS, values, strict=True))

    data: dict[str, Any] = {
        "object": None if case.number is None else case.number + 1,
        "name": case.name,
        "line": case.line,
        "class": truth,
        "decision": decision,
        "sentence": explanation.sentence().plain,
        "neighbours": [
            neighbour(at) for at in np.union1d(explanation.nearest, explanation.voting).tolist()
        ],
        "scores": {classes[at]: _number(*working.scores.at(at)) for at in working.standing},
    }
    if case.run.chooses or case.model.method.weights == LEARN:
        setting = setting_data(case.model.method, case.model.space.weights, case.dataset)
        data["setting"] = setting | {"metric": case.metric.name}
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
