"""Score against k, as a chart and a grid, with what may and may not be read from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rich.text import Text

from tui_knn.study import tuning
from tui_knn.study.plan import Plan
from tui_knn.study.tuning import Bracket, Curve
from tui_knn.views.document import Block, Heading
from tui_knn.views.numbers import percent
from tui_knn.views.report import opening, plan_data
from tui_knn.views.table import Listing
from tui_knn.views.text import Part, colour, line, marker

OVERFITTING = (
    "In the training score each object votes on itself, so at k = 1 it is all but perfect."
)
FLATTERY = "* is the best test score, which flatters: it was picked after seeing the answers."


def curve_tag(number: int, curve: Curve) -> Text:
    return line(
        (f"{marker(number)} {'training' if curve.seen else curve.run.title}", colour(number))
    )


def score_cell(curve: Curve, k: int, places: int = 1) -> Text:
    scores = curve.scores
    best = k == curve.best_k and not curve.seen and min(scores) < max(scores)
    text = percent(scores[k - 1], places).removesuffix("%")
    return line((f"{text}*", "bold") if best else f"{text} ")


def pick_sentence(pick: Curve) -> Text:
    figures = pick.totals[pick.best_k - 1]
    return line(
        f"{pick.run.title}: leave-one-out on the {figures.objects:,} training objects picks ",
        (f"k = {pick.best_k}", "bold"),
        f" ({percent(pick.scores[pick.best_k - 1])}).",
    )


def bracket_sentence(found: Bracket, curves: Sequence[Curve]) -> Text:
    """`curves` are those shown beside it."""
    run = found.run.at_any_k
    beside = next(each for each in curves if each.run.at_any_k == run).totals[0]
    differs = percent(found.error) != percent(1 - (beside.score or 0))
    ties = "; unlike the table, it settles ties by lot" * differs
    start = f"{run.title}: 1-NN error {percent(found.error)} (n = {found.objects:,}{ties})"
    if found.too_sparse:
        return line(start, ". The data is too sparse for the Cover–Hart bound.")
    if found.bayes_error is None:
        return line(start, ", no better than chance.")
    low, high = map(percent, found.bayes_error)
    return line(start, f", so Cover–Hart estimates the Bayes error at {low} to {high}.")


@dataclass(frozen=True)
class Tune:
    plan: Plan
    curves: Sequence[Curve]
    picks: Sequence[Curve]  # on the training objects alone
    brackets: Sequence[Bracket]
    seen: Sequence[Curve]  # the training scores

    @classmethod
    def of(
        cls,
        plan: Plan,
        max_k: int = tuning.DEFAULT_MAX_K,
        pick: bool = False,
        training: bool = False,
    ) -> Tune:
        tuning.require_classes(plan.experiment)
        curves = [tuning.curve(run, max_k) for run in plan.runs]
        picks = [tuning.training_curve(run, max_k) for run in plan.runs if pick]
        brackets = [*filter(None, (tuning.bracket(run) for run in plan.runs))]
        seen = [tuning.seen_curve(run, max_k) for run in plan.runs if training]
        return cls(plan, curves, picks, tuning.believable(brackets, [*curves, *picks]), seen)

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN tuning", k=False)
        score = "Balanced score" if self.plan.runs[0].balanced else "Percent correct"
        yield Heading(f"{score} on the test objects")
        columns = [
            (at, each) for at, c in enumerate(self.curves) for each in (c, *self.seen[at : at + 1])
        ]
        header: list[Part] = ["k", *(curve_tag(*each) for each in columns)]
        ks = range(1, len(self.curves[0].totals) + 1)
        yield Listing(
            header, ([str(k), *(score_cell(c, k, 2) for _, c in columns)] for k in ks), ">"
        )
        yield line(FLATTERY)
        if self.seen:
            yield line(OVERFITTING)
        if self.picks:
            yield Heading("The choice of k")
            yield from map(pick_sentence, self.picks)
        if self.brackets:
            yield Heading("The Bayes error")
            yield from (bracket_sentence(each, self.curves) for each in self.brackets)

    def data(self) -> dict[str, Any]:
        data = plan_data(self.plan)
        del data["k"]
        picks = {pick.run: pick.best_k for pick in self.picks}
        brackets = {
            each.run: {
                "objects": each.objects,
                "error": each.error,
                "bayes_error": each.bayes_error,
                "too_sparse": each.too_sparse,
            }
            for each in self.brackets
        }
        results = [
            {
                "metric": curve.run.name,
                "objects": curve.totals[0].objects,
                "correct": [figures.correct for figures in curve.totals],
                "covered": [figures.covered for figures in curve.totals],
                "scores": [figures.score for figures in curve.totals],
                "balanced": [figures.balanced for figures in curve.totals],
                "training_scores": self._training_scores(curve),
                "best_on_test": curve.best_k,
                "picked_on_training": picks.get(curve.run),
                "cover_hart": brackets.get(curve.run),
            }
            for curve in self.curves
        ]
        return data | {"ks": list(range(1, len(self.curves[0].totals) + 1)), "results": results}

    def rows(self) -> Iterator[Sequence[object]]:
        yield [
            "metric",
            "k",
            "objects",
            "covered",
            "correct",
            "score",
            *(["training score"] if self.seen else []),
        ]
        for curve in self.curves:
            seen = self._training_scores(curve) or []
            for k, of in enumerate(curve.totals, 1):
                yield [
                    curve.run.name,
                    k,
                    of.objects,
                    of.covered,
                    of.correct,
                    of.score,
                    *seen[k - 1 : k],
                ]

    def _training_scores(self, curve: Curve) -> list[float | None] | None:
        seen = (each for each in self.seen if each.run == curve.run)
        return next(([figures.score for figures in each.totals] for each in seen), None)
