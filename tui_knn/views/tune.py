"""Score against k, as a chart and a grid, with what may and may not be read from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.text import Text

from tui_knn.arrays import Bools, Floats
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import percent
from tui_knn.study import tuning
from tui_knn.study.plan import Plan
from tui_knn.study.tuning import DEFAULT_MAX_K, Bracket, Curve
from tui_knn.views.document import Block, Heading, Listing
from tui_knn.views.report import opening, plan_data
from tui_knn.views.text import Part, colour, glyphs, line, marker
lazy from tui_knn.views.plots import axis_label, braille, labels_along, painted, round_step

OVERFITTING = (
    "In the training score each object votes on itself, so at k = 1 it is all but perfect."
)
FLATTERY = "* is the best test score, which flatters: it was picked after seeing the answers."
AXIS_WIDTH = 6
LEAST_SPAN = 0.01  # of the chart's scores

type CurveScores = Sequence[Sequence[float]]


def curve_tag(number: int, curve: Curve) -> Text:
    title = "training" if curve.seen else curve.run.title
    return line((f"{marker(number)} {title}", colour(number)))


def score_cell(curve: Curve, k: int, places: int = 1) -> Text:
    """The score at k, with a star if it is the best of a curve that is not flat."""
    scores = curve.scores
    best = k == curve.best_k and not curve.seen and min(scores) < max(scores)
    text = percent(scores[k - 1], places).removesuffix("%")
    return line((f"{text}*", "bold") if best else f"{text} ")


def pick_sentence(pick: Curve) -> Text:
    objects, score = pick.totals[0].objects, percent(pick.scores[pick.best_k - 1])
    way = pick.run.experiment.way
    test = "leave-one-out" if way == "shuffled" else f"cross-validation {way}"
    start = f"{pick.run.title}: {test} on the {objects:,} training objects picks "
    return line(start, (f"k = {pick.best_k}", "bold"), f" ({score}).")


def bracket_sentence(found: Bracket, curves: Sequence[Curve]) -> Text:
    """`curves` are those shown beside it."""
    run = found.run.at_any_k
    beside = next(each for each in curves if each.run.at_any_k == run).totals[0]
    ties = ""
    if percent(found.error) != percent(1 - (beside.score or 0)):
        ties = "; unlike the table, it settles ties by lot"
    start = f"{run.title}: 1-NN error {percent(found.error)} (n = {found.objects:,}{ties})"
    if found.too_sparse:
        return line(start, ". The data is too sparse for the Cover–Hart bound.")
    if found.bayes_error is None:
        return line(start, ", no better than chance.")
    low, high = map(percent, found.bayes_error)
    return line(start, f", so Cover–Hart estimates the Bayes error at {low} to {high}.")


@dataclass(frozen=True)
class Tune:
    """The page of the `tune` command."""

    plan: Plan
    curves: Sequence[Curve]
    picks: Sequence[Curve]  # on the training objects alone
    brackets: Sequence[Bracket]
    seen: Sequence[Curve]  # the training scores

    @classmethod
    def of(
        cls, plan: Plan, max_k: int = DEFAULT_MAX_K, pick: bool = False, training: bool = False
    ) -> Tune:
        if not plan.experiment.scored:
            text = f"{plan.experiment.tested.source} has no classes, so there is nothing to score."
            raise InputError(text, Advice("To test within the training file", "loo"))
        curves = [tuning.curve(run, max_k) for run in plan.runs]
        picks = [tuning.training_curve(run, max_k) for run in plan.runs if pick]
        brackets = [*filter(None, (tuning.bracket(run) for run in plan.runs))]
        seen = [tuning.seen_curve(run, max_k) for run in plan.runs if training]
        return cls(plan, curves, picks, tuning.believable(brackets, [*curves, *picks]), seen)

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN tuning", k=False)
        score = "Balanced score" if self.plan.runs[0].balanced else "Percent correct"
        yield Heading(f"{score} on the test objects")
        columns = sorted([*enumerate(self.curves), *enumerate(self.seen)], key=lambda each: each[0])
        header: list[Part] = ["k", *(curve_tag(*each) for each in columns)]
        ks = range(1, len(self.curves[0].totals) + 1)
        rows = ([line(str(k)), *(score_cell(curve, k, 2) for _, curve in columns)] for k in ks)
        yield Listing(header, rows, ">")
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
        seen = {each.run: [figures.score for figures in each.totals] for each in self.seen}
        fields = "objects", "error", "bayes_error", "too_sparse"
        brackets = {b.run: {name: getattr(b, name) for name in fields} for b in self.brackets}
        results = [
            {
                "metric": curve.run.name,
                "objects": curve.totals[0].objects,
                "correct": [figures.correct for figures in curve.totals],
                "covered": [figures.covered for figures in curve.totals],
                "scores": [figures.score for figures in curve.totals],
                "balanced": [figures.balanced for figures in curve.totals],
                "training_scores": seen.get(curve.run),
                "best_on_test": curve.best_k,
                "picked_on_training": picks.get(curve.run),
                "cover_hart": brackets.get(curve.run),
            }
            for curve in self.curves
        ]
        return data | {"ks": list(range(1, len(self.curves[0].totals) + 1)), "results": results}

    def rows(self) -> Iterator[Sequence[object]]:
        header = ["metric", "k", "objects", "covered", "correct", "score"]
        yield [*header, "training score"] if self.seen else header
        for at, curve in enumerate(self.curves):
            for k, of in enumerate(curve.totals, 1):
                row = [curve.run.name, k, of.objects, of.covered, of.correct, of.score]
                yield [*row, self.seen[at].totals[k - 1].score] if self.seen else row


def chart(curves: CurveScores, current: int, k: int, width: int, height: int) -> list[Text]:
    """The current curve is thick and on top. Each has its marker at k, and at its end."""
    rows, columns, count = max(height - 1, 2), max(width - AXIS_WIDTH, 4), len(curves[0])
    shown = sorted(range(len(curves)), key=lambda at: at == current)
    unit, top, apart = _scale(np.ravel(curves).tolist(), rows)
    across = np.linspace(0, columns - 2, count).round().astype(int) + (count == 1)

    def down(scores: Sequence[float]) -> Floats:
        """In dots from the top."""
        return 1.5 + 4 * (top - np.array(scores) / unit)

    def style(at: int) -> str:
        return f"{'bold' if at == current else 'dim'} {colour(at)}"

    cells = [[(" ", "")] * columns for _ in range(rows)]
    k = min(k, count)
    for each in cells:
        each[across[k - 1]] = "│", "dim"
    for at in shown:
        thick = at == current and not glyphs.ascii_only
        dots = braille(_stroke(2 * across, down(curves[at]), rows, columns, thick=thick))
        for row, column in np.argwhere(dots).tolist():
            cells[row][column] = chr(0x2800 + dots[row, column]), style(at)
            if glyphs.ascii_only and at != current:
                cells[row][column] = ".", style(at)
    for at in shown:
        for place, column in (k - 1, across[k - 1]), (-1, across[-1] + 1):
            cells[int(down(curves[at])[place] // 4)][column] = marker(at), style(at)

    ticks = (row for row in range(rows) if (top - row) % apart == 0)
    labels = {row: f"{100 * unit * (top - row):g}%" for row in ticks if unit * (top - row) < 1.0001}
    every = int(round_step(max(4 * count / columns, 1)))
    ks = [(AXIS_WIDTH + int(across[k - 1]), str(k)) for k in (1, *range(every, count + 1, every))]
    axis = (axis_label(labels.get(row, ""), AXIS_WIDTH) for row in range(rows))
    lines = map(line, axis, map(painted, cells), strict=True)
    return [*lines, labels_along([(AXIS_WIDTH - 3, "k"), *ks], width)]


def _scale(scores: Sequence[float], rows: int) -> tuple[float, int, int]:
    """The finest that holds these scores and has its round ones on evenly spaced rows.

    Gives a row's height in score, the top row's score in such heights, and the rows to a tick.
    """
    low, high = min(scores), max(scores)
    least = max(high - low, LEAST_SPAN) / (rows - 1.5)  # half a row is spare, for rounding
    spacings = range(1 + (rows > 4), max(rows // 4, 3) + 1)
    unit, apart = min((round_step(least * apart) / apart, apart) for apart in spacings)
    centred = round((low + high) / 2 / unit + (rows - 1) / 2)
    return unit, max(min(centred, round(1 / unit)), rows - 1), apart


def _stroke(xs: Floats, ys: Floats, rows: int, columns: int, *, thick: bool) -> Bools:
    """The dots of a line through these points, unbroken where it is steep."""
    edges = np.interp(np.arange(xs[0], xs[-1] + 2) - 0.5, xs, ys)
    spread = 0.5 if thick else 0
    top = np.floor(np.minimum(edges[:-1], edges[1:]) - spread + 0.5)
    bottom = np.floor(np.maximum(edges[:-1], edges[1:]) + spread + 0.5)
    dots, y = np.zeros((4 * rows, 2 * columns), bool), np.arange(4 * rows)[:, None]
    dots[:, int(xs[0]) : int(xs[-1]) + 1] = (top <= y) & (y <= bottom)
    return dots
