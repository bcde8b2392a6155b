"""The worked trace as a page: each object's distances, votes and decision."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Ints
from tui_knn.knn.bayes import Reading
from tui_knn.knn.method import LEARN
from tui_knn.phrases import listed, shortest
from tui_knn.study.case import Case, examine, examine_each
from tui_knn.study.plan import Plan
from tui_knn.study.reasons import Effect, Reasons, reasons_for
from tui_knn.study.run import Run
from tui_knn.study.what_if import Values
from tui_knn.views.choice import method_words, weights_line
from tui_knn.views.document import Block, Heading, Listing
from tui_knn.views.explanation import MOST_LISTED, DistanceTerms, Explanation, edge_notes
from tui_knn.views.pictures import picture_blocks
from tui_knn.views.reasons import bayes_blocks, decision_blocks
from tui_knn.views.report import label_names, opening, plan_data, setting_data
from tui_knn.views.text import Part, class_name, class_tag, line

FORMULA_WIDTH = 70
NEIGHBOUR_FIELDS = ("name", "line", "class", "distance", "votes")


@dataclass(frozen=True)
class Trace:
    plan: Plan
    objects: Sequence[int]
    what_if: Values | None = None  # stands in for the one object
    with_reasons: bool = False  # they take a search of their own, so only one object has them

    @classmethod
    def of(
        cls,
        plan: Plan,
        which: str | None = None,
        what_if: Values | None = None,
    ) -> Trace:
        """Of the object with this number or name. With neither it nor a what-if, of them all."""
        if what_if:
            return cls(plan, [0], what_if, with_reasons=True)
        if which is not None:
            return cls(plan, [plan.experiment.object_called(str(which))], with_reasons=True)
        return cls(plan, range(len(plan.experiment)))

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN trace")
        for run in self.plan.runs:
            yield Heading(run.heading)
            for case in self._cases(run):
                terms, reasons = len(self.objects) == 1, self._reasons(case)
                yield from case_blocks(Explanation(case), terms=terms, reasons=reasons)

    def data(self) -> dict[str, Any]:
        def objects(run: Run) -> Iterator[dict[str, Any]]:
            return (_case_data(case, self._reasons(case)) for case in self._cases(run))

        results = ({"metric": run.name, "objects": objects(run)} for run in self.plan.runs)
        return plan_data(self.plan) | {"results": results}

    def rows(self) -> Iterator[Sequence[object]]:
        neighbour = [f"neighbour {field}" for field in NEIGHBOUR_FIELDS]
        yield ["metric", "object", "line", "class", "decision", *neighbour]
        for run in self.plan.runs:
            for data in map(_case_data, self._cases(run)):
                start = run.name, data["name"], data["line"], data["class"], data["decision"]
                yield from ((*start, *each.values()) for each in data["neighbours"])

    def _reasons(self, case: Case) -> Reasons | None:
        return reasons_for(case) if self.with_reasons else None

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


def case_blocks(
    explanation: Explanation, *, terms: bool, reasons: Reasons | None = None
) -> Iterator[Block]:
    """One object's working. With `terms`, the nearest distance is worked out in full."""
    case, working, shown = explanation.case, explanation.working, _shown(explanation)
    yield Heading(explanation.title(96), 3)
    yield from picture_blocks(explanation)
    if case.run.chooses:
        yield line(f"Its fold chose {method_words(case.model.method)}.")
    if case.run.experiment.folds > 1 and case.model.method.weights == LEARN:
        assert case.model.space.weights is not None
        yield weights_line(case.model.space.weights, case.dataset.attributes)

    labels, name = working.labels.tolist(), cache(explanation.neighbour)
    classes = {label: class_name(explanation.classes, label) for label in {*labels}}

    def distance(at: int, note: str) -> list[Part]:
        return [
            "▸" if working.votes[at] else "",
            name(at),
            classes[labels[at]],
            explanation.distance(at),
            DistanceTerms(explanation, at).formula(FORMULA_WIDTH)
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
    if reasons:
        yield from decision_blocks(explanation, reasons)
    # Under the concept rule the reading takes a search too.
    reading = case.bayes() if reasons or explanation.vote.rule.counts_heads else None
    if reading:
        yield from bayes_blocks(explanation, reading)
    if terms:
        yield from DistanceTerms(explanation, 0).blocks()


def _case_data(case: Case, reasons: Reasons | None = None) -> dict[str, Any]:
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
    if reasons:
        data["shares"] = {classes[at]: reasons.shares[at] for at in working.standing}
        data["why"] = [_effect_data(case, each) for each in reasons.effects]
    reading = case.bayes() if explanation.vote.rule.counts_heads else None
    if isinstance(reading, Reading):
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


def _effect_data(case: Case, each: Effect) -> dict[str, Any]:
    attribute, flip = case.dataset.attributes[each.attribute], None
    if each.flip:
        value, label = each.flip
        typed = value if attribute.levels is None else attribute.levels[int(value)]
        flip = {"value": typed, "decision": case.dataset.classes[label]}
    return {"attribute": attribute.name, "effect": each.effect, "flip": flip}


def _number(low: Any, high: Any) -> float | str | None:
    return _finite(shortest(float(low), float(high)))


def _finite(number: float | None) -> float | str | None:
    """JSON has no infinity, so that is written as a word."""
    return str(number) if number is not None and math.isinf(number) else number
