"""The Bayes reading of a majority vote."""

from collections.abc import Iterator

from tui_knn.digits import brief
from tui_knn.knn.bayes import Estimate, Reading
from tui_knn.views.document import Block
from tui_knn.views.explanation import Explanation
from tui_knn.views.numbers import from_log, ratio
from tui_knn.views.table import Listing
from tui_knn.views.text import Part, class_tag, line, listed_parts

CLASSES_WITHOUT_VOTES = 4  # all are listed up to this many classes


def bayes_blocks(explanation: Explanation, reading: Reading) -> Iterator[Block]:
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

    few = len(estimates) <= CLASSES_WITHOUT_VOTES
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
