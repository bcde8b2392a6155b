"""The worked trace as a page: each object's distances, votes and decision, and why."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.knn.method import LEARN
from tui_knn.phrases import brief, from_log, listed, percent, ratio, shortest
from tui_knn.study.case import Case, Effect, Estimate, Reasons, examine, examine_each, reasons_for
from tui_knn.study.plan import Plan
from tui_knn.study.request import Values
from tui_knn.study.run import Run
from tui_knn.views import report
from tui_knn.views.data import value_text
from tui_knn.views.document import Block, Heading, Listing
from tui_knn.views.explanation import MOST_LISTED, DistanceTerms, Explanation, edge_notes
from tui_knn.views.pictures import picture_blocks
from tui_knn.views.text import Part, bar, class_name, class_tag, clip, filled, line

FORMULA_WIDTH = 70
NEIGHBOUR_FIELDS = ("name", "line", "class", "distance", "votes")
MOST_ROWS = 10
BAR_WIDTH = 6
FAINTEST = 0.005  # an effect that would show as 0.00
FEW_CLASSES = 4  # up to this many, even those with no chance are listed


@dataclass(frozen=True)
class Trace:
    """The page of the `trace` command."""

    plan: Plan
    objects: Sequence[int]
    what_if: Values | None = None  # stands in for the one object
    with_reasons: bool = False  # they take a search of their own, so only one object has them

    @classmethod
    def of(cls, plan: Plan, which: str | None = None, what_if: Values | None = None) -> Trace:
        """Of the object with this number or name. With neither it nor a what-if, of them all."""
        if what_if:
            return cls(plan, [0], what_if, with_reasons=True)
        if which is not None:
            return cls(plan, [plan.experiment.object_called(str(which))], with_reasons=True)
        return cls(plan, range(len(plan.experiment)))

    def blocks(self) -> Iterator[Block]:
        yield from report.opening(self.plan, "k-NN trace")
        for run in self.plan.runs:
            yield Heading(run.heading)
            for case in self._cases(run):
                terms, reasons = len(self.objects) == 1, self._reasons(case)
                yield from case_blocks(Explanation(case), terms=terms, reasons=reasons)

    def data(self) -> dict[str, Any]:
        def objects(run: Run) -> Iterator[dict[str, Any]]:
            return (_case_data(case, self._reasons(case)) for case in self._cases(run))

        results = ({"metric": run.name, "objects": objects(run)} for run in self.plan.runs)
        return report.plan_data(self.plan) | {"results": results}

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


def case_blocks(
    explanation: Explanation, *, terms: bool, reasons: Reasons | None = None
) -> Iterator[Block]:
    """One object's working. With `terms`, the nearest distance is worked out in full."""
    case, working, shown = explanation.case, explanation.working, explanation.in_file_order
    if not explanation.lists_all:  # the nearest, and then any voters beyond them
        shown = np.union1d(shown, explanation.voting[:MOST_LISTED])
    yield Heading(explanation.title(96), 3)
    yield from picture_blocks(explanation)
    if case.run.chooses:
        yield line(f"Its fold chose {report.method_words(case.model.method)}.")
    if case.run.experiment.folds > 1 and case.model.method.weights == LEARN:
        assert case.model.space.weights is not None
        yield report.weights_line(case.model.space.weights, case.dataset.attributes)

    labels, name = working.labels.tolist(), cache(explanation.neighbour)
    classes = {label: class_name(explanation.classes, label) for label in {*labels}}

    def distance(at: int, note: str) -> list[Part]:
        if explanation.lists_all:
            worked: Part = DistanceTerms(explanation, at).formula(FORMULA_WIDTH)
        else:
            worked = explanation.root(at)
        mark, label = "▸" if working.votes[at] else "", classes[labels[at]]
        return [mark, name(at), label, explanation.distance(at), worked, (note, "dim")]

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
    if reasons or explanation.rule.counts_heads:  # under concept the reading takes a search too
        yield from bayes_blocks(explanation)
    if terms:
        yield from DistanceTerms(explanation, 0).blocks()


def _case_data(case: Case, reasons: Reasons | None = None) -> dict[str, Any]:
    working, classes = case.working, case.dataset.classes
    truth, decision = report.label_names(case.dataset, [case.truth, working.decision])
    explanation = Explanation(case)
    shown = np.union1d(explanation.nearest, explanation.voting)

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
        "neighbours": [*map(neighbour, shown.tolist())],
        "scores": {classes[at]: _number(*working.scores.at(at)) for at in working.standing},
    }
    if case.run.chooses or case.model.method.weights == LEARN:
        setting = report.setting_data(case.model.method, case.model.space.weights, case.dataset)
        data["setting"] = setting | {"metric": case.metric.name}
    if reasons:
        data["shares"] = {classes[at]: reasons.shares[at] for at in working.standing}
        data["why"] = [_effect_data(case, each) for each in reasons.effects]
    if explanation.rule.counts_heads:
        radius, log_volume, estimates = case.ball()
        ball = {"radius": _number(radius, radius), "log_volume": _finite(log_volume)}
        data["bayes"] = ball | {"classes": [_estimate_data(case, each) for each in estimates]}
    return data


def _estimate_data(case: Case, each: Estimate) -> dict[str, Any]:
    figures = {name: _finite(value) for name, value in each._asdict().items() if name != "label"}
    return {"class": case.dataset.classes[each.label], **figures}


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


def decision_blocks(explanation: Explanation, reasons: Reasons) -> Iterator[Block]:
    classes, case = explanation.classes, explanation.case
    winner, share = class_tag(classes, reasons.winner), percent(reasons.shares[reasons.winner], 0)
    yield line(t"{winner} has a share of {share:bold}.")
    shown = [each for each in reasons.effects if abs(each.effect) >= FAINTEST or each.flip]
    if not shown:
        yield line("No one attribute moves that share, whichever other object's value it takes.")
        return

    def cells(each: Effect) -> list[Part]:
        attribute, size = case.dataset.attributes[each.attribute], abs(each.effect)
        flip: list[Part] = ["", ""]
        if each.flip:
            value, label = each.flip
            flip = [clip(value_text(attribute, value), 9), class_tag(classes, label, 9)]
        return [
            clip(attribute.name, 16),
            clip(value_text(attribute, case.values[each.attribute]), 9),
            f"{each.effect:z.2f}".replace("-", "−"),
            bar(size / max(abs(shown[0].effect), 0.1), BAR_WIDTH, faint=each.effect < 0),
            *flip,
        ]

    header = ["attribute", "value", "effect", "", "flips at", "to"]
    yield Listing(header, map(cells, shown[:MOST_ROWS]), "<>><><")
    yield line(
        "The effect is how far that share falls, on average, if the attribute takes other objects' "
        "values. Below 0, its own value speaks against the class.",
        style="dim",
    )


def bayes_blocks(explanation: Explanation) -> Iterator[Block]:
    """The vote read as Bayes' rule. A weighted vote has no such reading, so it has no blocks."""
    if explanation.rule.per_class:
        yield from _balls_blocks(explanation)
    elif explanation.rule.counts_heads:
        yield from _one_ball_blocks(explanation)


def _balls_blocks(explanation: Explanation) -> Iterator[Block]:
    case = explanation.case
    posteriors, calibration = case.shares(), case.run.calibration(case.fold)
    yield line(
        f"Each class has a ball that holds k = {explanation.k} of its Ni objects. With prior Ni/N "
        "and likelihood k/(Ni·Vi), the posterior goes by 1/Vi."
    )

    def cells(label: int) -> list[Part]:
        name, size = class_tag(explanation.classes, label, 12), str(case.working.sizes[label])
        return [name, size, explanation.score(label), ratio(posteriors[label])]

    likely = [
        label
        for place, label in enumerate(case.working.standing)
        if place < FEW_CLASSES or posteriors[label] >= FAINTEST or label == case.truth
    ]
    title = "class" if len(likely) == len(case.working.standing) else "likeliest classes"
    yield Listing([title, "Ni", "sum", "posterior"], map(cells, likely), "<>")
    yield line(
        f"Vi is taken as (sum + {brief(calibration.offset)})^{calibration.exponent:g}. That power "
        "fits the training objects best, when each is judged by the others."
    )


def _one_ball_blocks(explanation: Explanation) -> Iterator[Block]:
    radius, log_volume, estimates = explanation.case.ball()
    k, n = sum(each.ki for each in estimates), sum(each.Ni for each in estimates)
    volume = "has no closed form here, and cancels"
    if log_volume is not None:
        volume = f"V is {from_log(log_volume)}"
    yield line(
        f"A ball of radius {brief(radius)} holds k = {k:,} of N = {n:,}. Its volume {volume}."
    )

    def cells(each: Estimate) -> list[Part]:
        name = class_tag(explanation.classes, each.label, 12)
        likelihood = [] if each.log_likelihood is None else [from_log(each.log_likelihood)]
        counts = str(each.ki), str(each.Ni), ratio(each.prior)
        return [name, *counts, *likelihood, ratio(each.posterior)]

    few, truth = len(estimates) <= FEW_CLASSES, explanation.case.truth
    shown = [each for each in estimates if few or each.ki or each.label == truth]
    key = {"prior": "Ni/N", "likelihood": "ki/(Ni·V)", "posterior": "ki/k"}
    if explanation.vote.by_size:
        key |= {"prior": "1/M", "posterior": "in proportion to ki/Ni"}
    if estimates[0].log_likelihood is None:
        del key["likelihood"]
    yield Listing(["class", "ki", "Ni", *key], map(cells, shown), "<>")
    formulas = ", ".join(map(" ".join, key.items())).replace("prior", "Prior")
    top = [each.label for each in estimates if each.posterior == estimates[0].posterior]
    tags = [class_tag(explanation.classes, label) for label in top[:4]]
    names = filled(listed(["{}"] * len(top), 4), *tags)
    verdict = "is the vote's winner" if len(top) == 1 else "is shared, as the vote is"
    yield line(f"{formulas}. The largest posterior {verdict}: ", names, ".")
