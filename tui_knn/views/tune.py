"""Score against k, as a chart and a grid, with what may and may not be read from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rich.text import Text

from tui_knn.progress import Progress
from tui_knn.study import tuning
from tui_knn.study.plan import Plan
from tui_knn.study.tuning import Bracket, Curve
from tui_knn.views.document import Block, Heading
from tui_knn.views.numbers import percent
from tui_knn.views.report import opening, plan_data
from tui_knn.views.table import Listing
from tui_knn.views.text import Part, colour, fit, line, marker

AXIS_WIDTH = 7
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
    best = not curve.seen and scores[k - 1] == max(scores)
    text = percent(scores[k - 1], places).removesuffix("%")
    return line((f"{text}*", "bold") if best else f"{text} ")


def chart(curves: Sequence[Curve], on_top: int, k: int, width: int, height: int) -> list[Text]:
    """A marker for each score, with the curve `on_top` drawn last and joined up."""
    count = len(curves[0].totals)
    scores = [curve.scores for curve in curves]
    high = max(map(max, scores))
    # A hopeless metric would flatten the rest, so it falls off the chart unless it is on top.
    low = min(min(each) for each in scores if max(each) >= high / 2 or each is scores[on_top])
    rows, room = max(height - 1, 2), max(width - AXIS_WIDTH - 3, 2)
    step = min(8, room / max(count - 1, 1))
    step = int(step) or step
    cells: list[list[Part]] = [[" "] * (room + 2) for _ in range(rows)]

    def put(position: float, score: float, part: Part) -> None:
        if score >= low:
            row = round((high - score) / ((high - low) or 1) * (rows - 1))
            cells[row][1 + round(position * step)] = part

    for row in cells:
        row[1 + round((min(k, count) - 1) * step)] = ("│", "dim")
    for number in sorted(range(len(curves)), key=lambda number: number == on_top):
        style = colour(number) + (" bold" if number == on_top else " dim")
        for at, score in enumerate(scores[number]):
            if (number == on_top or curves[number].seen) and at + 1 < count:
                for between in (part / step for part in range(1, int(step))):
                    put(
                        at + between,
                        score + (scores[number][at + 1] - score) * between,
                        ("·", style),
                    )
            put(at, score, (marker(number), style))
    labels = {0: percent(high), rows - 1: percent(low) if low < high else ""}
    ticks = ""
    for at in range(count):
        if (start := 1 + round(at * step)) > len(ticks):
            ticks = ticks.ljust(start) + str(at + 1)
    return [
        *(
            line(fit(line(labels.get(at, "")), AXIS_WIDTH - 1, ">"), ("│", "dim"), *row)
            for at, row in enumerate(cells)
        ),
        line("k ".rjust(AXIS_WIDTH), ticks, style="dim"),
    ]


def pick_sentence(pick: Curve) -> Text:
    figures = pick.totals[pick.best_k - 1]
    return line(
        f"{pick.run.title}: leave-one-out on the {figures.objects:,} training objects picks ",
        (f"k = {pick.best_k}", "bold"),
        f" ({percent(pick.scores[pick.best_k - 1])}).",
    )


def bracket_sentence(found: Bracket) -> Text:
    start = f"{found.run.title}: 1-NN error {percent(found.error)} (n = {found.objects:,})"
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
        progress: Progress,
        max_k: int = tuning.DEFAULT_MAX_K,
        pick: bool = False,
        training: bool = False,
    ) -> "Tune":
        tuning.require_classes(plan.experiment)
        curves = [tuning.curve(run, max_k, progress) for run in plan.runs]
        picks = [tuning.training_curve(run, max_k, progress) for run in plan.runs if pick]
        brackets = [*filter(None, (tuning.bracket(run, progress) for run in plan.runs))]
        seen = [tuning.seen_curve(run, max_k, progress) for run in plan.runs if training]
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
            yield from map(bracket_sentence, self.brackets)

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
