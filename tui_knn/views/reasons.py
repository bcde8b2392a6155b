"""Why one decision went as it did: what would change it, and its reading as Bayes' rule."""

from collections.abc import Iterator

from tui_knn.knn.bayes import Estimate, Reading
from tui_knn.knn.shares import Calibration
from tui_knn.phrases import brief, from_log, percent, ratio
from tui_knn.study.reasons import Effect, Reasons
from tui_knn.views.data import value_text
from tui_knn.views.document import Block, Listing
from tui_knn.views.explanation import Explanation, outcome
from tui_knn.views.text import Part, bar, class_name, class_tag, clip, line, listed_parts

MOST_ROWS = 10
BAR_WIDTH = 6
FAINTEST = 0.005  # an effect that would show as 0.00
FEW_CLASSES = 4  # up to this many, even those with no chance are listed


def decision_blocks(explanation: Explanation, reasons: Reasons) -> Iterator[Block]:
    classes, case = explanation.classes, explanation.case
    winner, share = class_tag(classes, reasons.winner), percent(reasons.shares[reasons.winner], 0)
    summary = line(t"{winner} has a share of {share:bold}.")
    others = [
        line(f"{run.title} ", class_name(classes, decision, 12), outcome(case.truth, decision))
        for run, decision in reasons.others
    ]
    if len(others) > 1:
        summary = line(summary, " By metric: ", listed_parts(others, len(others)), ".")
    yield summary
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


def bayes_blocks(explanation: Explanation, reading: Reading | Calibration) -> Iterator[Block]:
    if isinstance(reading, Calibration):
        return _balls_blocks(explanation, reading)
    return _one_ball_blocks(explanation, reading)


def _balls_blocks(explanation: Explanation, calibration: Calibration) -> Iterator[Block]:
    posteriors = explanation.case.shares()
    working, truth = explanation.working, explanation.case.truth
    yield line(
        f"Each class has a ball that holds k = {explanation.k} of its Ni objects. With prior Ni/N "
        "and likelihood k/(Ni·Vi), the posterior goes by 1/Vi."
    )

    def cells(label: int) -> list[Part]:
        name, size = class_tag(explanation.classes, label, 12), str(working.sizes[label])
        return [name, size, explanation.score(label), ratio(posteriors[label])]

    likely = [
        label
        for place, label in enumerate(working.standing)
        if place < FEW_CLASSES or posteriors[label] >= FAINTEST or label == truth
    ]
    title = "class" if len(likely) == len(working.standing) else "likeliest classes"
    yield Listing([title, "Ni", "sum", "posterior"], map(cells, likely), "<>")
    yield line(
        f"Vi is taken as (sum + {brief(calibration.offset)})^{calibration.exponent:g}. That power "
        "fits the training objects best, when each is judged by the others."
    )


def _one_ball_blocks(explanation: Explanation, reading: Reading) -> Iterator[Block]:
    estimates, truth = reading.estimates, explanation.case.truth
    k, n = sum(each.votes for each in estimates), sum(each.size for each in estimates)
    ball = f"A ball of radius {brief(reading.radius)} holds k = {k:,} of N = {n:,}."
    if reading.log_volume is None:
        yield line(ball, " Its volume has no closed form here, and cancels.")
    else:
        yield line(ball, f" Its volume V is {from_log(reading.log_volume)}.")
    has_likelihood = estimates[0].log_likelihood is not None

    def cells(each: Estimate) -> list[Part]:
        likelihood = [] if each.log_likelihood is None else [from_log(each.log_likelihood)]
        counts = str(each.votes), str(each.size), ratio(each.prior)
        return [
            class_tag(explanation.classes, each.label, 12),
            *counts,
            *likelihood,
            ratio(each.posterior),
        ]

    few = len(estimates) <= FEW_CLASSES
    shown = [each for each in estimates if few or each.votes or each.label == truth]
    likelihood = ["likelihood"] if has_likelihood else []
    yield Listing(["class", "ki", "Ni", "prior", *likelihood, "posterior"], map(cells, shown), "<>")
    prior, posterior = (
        ("1/M", "in proportion to ki/Ni") if explanation.vote.by_size else ("Ni/N", "ki/k")
    )
    key = (
        f"Prior {prior}, likelihood ki/(Ni·V), posterior {posterior}."
        if likelihood
        else f"Prior {prior}, posterior {posterior}."
    )
    top = [each.label for each in estimates if each.posterior == estimates[0].posterior]
    names = listed_parts([class_tag(explanation.classes, label) for label in top], 4)
    verdict = "is the vote's winner" if len(top) == 1 else "is shared, as the vote is"
    yield line(f"{key} The largest posterior {verdict}: ", names, ".")
