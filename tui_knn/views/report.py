"""What was done to which data, as every page opens with it, and the report of its scores."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.text import Text

from tui_knn.arrays import Floats
from tui_knn.data.dataset import Attribute, Dataset
from tui_knn.errors import Advice, Note
from tui_knn.knn.auto import Choice
from tui_knn.knn.method import LEARN, Auto, Method, titles_of
from tui_knn.phrases import counted, exactly, listed, percent, ratio
from tui_knn.study.expected import CutOff, Expected, cut_offs, score_in_runs
from tui_knn.study.plan import Plan
from tui_knn.study.remarks import importance, remarks
from tui_knn.study.request import spelled_lines
from tui_knn.study.run import Result, Run, ranked
from tui_knn.views import scores as tables
from tui_knn.views.data import SLIGHT
from tui_knn.views.document import Block, Heading, Listing, NoteText
from tui_knn.views.text import Part, bar, class_name, clip, line

MOST_WEIGHTS = 12
WIDEST_MATRIX = 60  # classes
TOTALS = "objects", "covered", "correct", "accuracy", "coverage", "balanced"
CLASS_FIGURES = "objects", "accuracy", "coverage", "true_positive_rate"
IMPORTANCE = (
    "Importance is how much worse the shares get, by the Brier score, when the column is shuffled. "
    "Attributes that say the same thing share theirs."
)


def method_words(method: Method) -> str:
    """All but the policy for ties, which an automatic choice leaves at the commonest."""
    titles = (title for name, title in method.titles() if name != "ties")
    return ", ".join([f"k = {method.k}", method.distance.title, *titles])


def gains(choice: Choice) -> str:
    """Such as "71.2% to 96.0%: the vote +1.6 and scaling +23.2"."""
    steps, so_far = [], choice.start
    for name, score in choice.steps:
        steps.append(f"{name} {100 * (score - so_far):+z.1f}".replace("-", "−"))
        so_far = score
    return f"{percent(choice.start)} to {percent(so_far)}: {listed(steps)}"


def choice_lines(choices: Sequence[Choice]) -> Iterator[Text]:
    """Of one fold, or of several."""
    if len(choices) == 1:
        (choice,) = choices
        yield line("Chosen automatically: ", (method_words(choice.method), "bold"), ".")
        objects = counted(len(choice.rows), "training object")
        yield line(
            f"The choice goes by how well the shares fit {objects}. The score on those, which "
            f"flatters, went from {gains(choice)}."
        )
        return
    words, counts = np.unique([method_words(each.method) for each in choices], return_counts=True)
    often = np.argsort(-counts, kind="stable")[:3]
    yield line(f"Chosen afresh in each of the {len(choices):,} folds. The most frequent:")
    yield from (line(f"{counted(counts[at], 'fold')}: {words[at]}.") for at in often)


def weights_line(weights: Floats, attributes: Sequence[Attribute]) -> Text:
    order = np.argsort(-weights, kind="stable")
    pairs = [f"{clip(attributes[at].name)} {exactly(weights[at])}" for at in order]
    start = "Weights, which multiply the attributes' gaps and do not measure their importance"
    return line(f"{start}: {listed(pairs, MOST_WEIGHTS)}.")


def opening(plan: Plan, title: str, *, k: bool = True, weights: bool = True) -> Iterator[Block]:
    """What was done to which data."""
    experiment, dataset, settings = plan.experiment, plan.dataset, plan.runs[0].method.settings
    yield Heading(f"{title}: {clip(dataset.title, 70)}", 1)
    sizes = f"{len(experiment.train_rows):,} training and {counted(len(experiment), 'test object')}"
    facts = [
        *([f"k = {plan.k}"] if k and settings["k"] else []),
        *(words for _, words in titles_of(settings)),
        f"{counted(len(dataset.attributes), 'attribute')}, label {clip(dataset.label)}",
        f"{sizes} ({experiment.title})" if experiment.tested is dataset.train else sizes,
    ]
    yield line(" · ".join(facts))
    yield from map(NoteText, plan.notes)
    if plan.choice:
        yield from choice_lines([plan.choice])
    weighting = _one_weighting(plan.runs[0]) if weights else None
    if weighting is not None:
        yield weights_line(weighting, dataset.attributes)


def _one_weighting(run: Run) -> Floats | None:
    """The weights, unless each fold has its own."""
    experiment, weights = run.experiment, run.method.settings["weights"]
    if weights != LEARN:
        return np.array(weights) if weights else None
    if experiment.folds > 1 and experiment.refits:
        return None
    return run.model(experiment.fold()).space.weights


def setting_data(method: Method | Auto, weights: Floats | None, dataset: Dataset) -> dict[str, Any]:
    """The settings for JSON, with `weights` by the attributes' names."""
    if weights is None:
        return method.settings | {"weights": method.settings["weights"] or None}
    return method.settings | {"weights": _by_attribute(weights, dataset)}


def _by_attribute(numbers: Floats, dataset: Dataset) -> dict[str, float]:
    return {each.name: n for each, n in zip(dataset.attributes, numbers.tolist(), strict=True)}


def plan_data(plan: Plan, run: Run | None = None) -> dict[str, Any]:
    """What every command's JSON starts with. The settings are those of `run`, if it is given."""
    run = run or plan.runs[0]
    choice = plan.choice and {"start": plan.choice.start, "steps": dict(plan.choice.steps)}
    return setting_data(run.method, _one_weighting(run), plan.dataset) | {
        "auto": plan.request.auto,
        "choice": choice,
        "drop_lines": spelled_lines(plan.request.evaluation.drop_lines) or None,
        "label": plan.dataset.label,
        "evaluation": plan.experiment.title,
        "classes": plan.dataset.classes,
        "attributes": [attribute.name for attribute in plan.dataset.attributes],
        "notes": [*map(str, plan.notes)],
    }


def label_names(dataset: Dataset, labels: Sequence[int]) -> list[str | None]:
    names = [*dataset.classes, None]  # no class and no decision are both −1
    return [names[label] for label in labels]


def expected_data(expected: Expected) -> dict[str, Any]:
    score, way = expected.figures.score, expected.result.run.experiment.way
    return {"score": score, "interval": expected.interval, "tested": way}


def spelled_threshold(cut_off: CutOff, dataset: Dataset) -> str:
    label, share = cut_off.threshold
    return shlex.quote(f"{dataset.classes[label]}={share:g}")


def matrix_blocks(result: Result) -> Iterator[Block]:
    classes = result.run.experiment.dataset.classes
    matrix = tables.matrix_table if len(classes) <= WIDEST_MATRIX else tables.confusions_table
    yield matrix(result.scores, classes)
    yield from (tables.totals_line(result.scores.total), tables.scores_line(result))


def in_runs_note(result: Result, in_runs: Expected) -> Note:
    """The score in runs, beside the shuffled one."""
    low, high = (percent(end, 0) for end in in_runs.interval)
    text = (
        f"{result.run.title} scores {percent(result.scores.total.score)} shuffled, but "
        f"{percent(in_runs.figures.score)} ({low} to {high}) when neighbouring rows and "
        "copies are tested together. For new rows from other times or people, trust the second."
    )
    by_group = Advice("If a column says which rows belong together", "group", "COLUMN")
    return Note(text, (Advice("To test on runs", "in_order"), by_group))


def cut_off_blocks(result: Result, found: Sequence[CutOff]) -> Iterator[Block]:
    name = class_name(result.run.dataset.classes, found[0].threshold.label)
    yield line(
        t"If the smaller class, {name}, were given whenever its share reached a cut-off, "
        t"{result.run.title} would get:"
    )

    def cells(each: CutOff) -> list[Part]:
        flagged = each.found + each.wrongly_flagged
        return [
            f"{each.threshold.share:g}",
            f"{each.found:,} of {each.rare:,}",
            ratio(each.found / each.rare),
            f"{each.wrongly_flagged:,} of {each.others:,}",
            ratio(each.found / flagged if flagged else None),
        ]

    header = ["cut-off", "found", "recall", "wrongly flagged", "precision"]
    yield Listing(header, map(cells, found), ">")


def importance_blocks(run: Run, rises: Floats) -> Iterator[Block]:
    yield Heading(f"Importance under {run.title}")
    order, largest = np.argsort(-rises, kind="stable"), max(rises.max(), SLIGHT)
    names = [clip(each.name, 30) for each in run.dataset.attributes]
    figures = [f"{rise:z.4f}".replace("-", "−") for rise in rises]
    rows = ([names[at], figures[at], bar(rises[at] / largest, 30)] for at in order)
    yield Listing(["attribute", "importance", ""], rows, "<><")
    yield line(IMPORTANCE, style="dim")


@dataclass(frozen=True)
class Report:
    """The page of the `report` command."""

    plan: Plan
    results: Sequence[Result]
    table: str | None = None  # "matrix" for the CSV to hold that, and not the predictions
    with_importance: bool = False

    @classmethod
    def of(cls, plan: Plan, table: str | None = None, with_importance: bool = False) -> Report:
        return cls(plan, [run.result() for run in plan.runs], table, with_importance)

    @property
    def _best(self) -> Result:
        return ranked(self.results)[0][1]

    def blocks(self) -> Iterator[Block]:
        yield from self.opening(weights=False)
        yield from self.scores() if self.plan.experiment.scored else self.predictions()
        if self.with_importance:
            yield from importance_blocks(self._best.run, importance(self._best.run))

    def opening(self, *, weights: bool = True) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN report", weights=weights)
        if choices := self.results[0].choices:
            yield from choice_lines(choices)

    def scores(self, level: int = 2) -> Iterator[Block]:
        for result in self.results:
            yield Heading(result.run.heading, level)
            yield from matrix_blocks(result)
            if result is self.results[0]:
                yield tables.recall_line()
        yield Heading("Ranking")
        yield tables.ranking_table(self.results, 79)
        yield tables.ranking_verdict(self.results)
        if in_runs := score_in_runs(self._best):
            yield line(f"! {in_runs_note(self._best, in_runs)}", style="bold")
        for remark in remarks(self.results, automatic=self.plan.request.auto):
            yield line(f"! {remark}", style="bold")
        if found := cut_offs(self._best):
            yield Heading("Cut-offs")
            yield from cut_off_blocks(self._best, found)
            example = spelled_threshold(found[len(found) // 2], self.plan.dataset)
            yield line(f"To apply one in predict, pass, for example, --threshold {example}.")

    def data(self) -> dict[str, Any]:
        def cut_off_data(each: CutOff) -> dict[str, Any]:
            label, share = each.threshold
            counts = {"found": each.found, "wrongly_flagged": each.wrongly_flagged}
            return {"class": self.plan.dataset.classes[label], "share": share, **counts}

        in_runs = score_in_runs(self._best)
        return plan_data(self.plan) | {
            "in_runs": in_runs and {"metric": self._best.run.name, **expected_data(in_runs)},
            "cut_offs": [*map(cut_off_data, cut_offs(self._best))],
            "baseline": self.plan.experiment.baseline[1] if self.plan.experiment.scored else None,
            "remarks": [*map(str, remarks(self.results, automatic=self.plan.request.auto))],
            "lines": self.plan.experiment.lines.tolist(),
            "results": [self._result_data(*entry) for entry in ranked(self.results)],
        }

    def rows(self) -> Iterator[Sequence[object]]:
        return self._matrix_rows() if self.table == "matrix" else self._prediction_rows()

    def _result_data(self, place: int | None, result: Result) -> dict[str, Any]:
        total, classes = result.scores.total, self.plan.dataset.classes
        data: dict[str, Any] = {
            "metric": result.run.name,
            "place": place,
            **{name: getattr(total, name) for name in TOTALS},
            "interval": total.interval if total.objects else None,
            "matrix": result.scores.matrix.tolist(),
            "per_class": [
                {"class": label, **{name: getattr(figures, name) for name in CLASS_FIGURES}}
                for label, figures in zip(classes, result.scores.per_class, strict=True)
            ],
            "folds": [
                setting_data(each.method, None, self.plan.dataset) | {"metric": each.method.metric}
                for each in result.choices
            ],
            "predictions": label_names(self.plan.dataset, result.decisions.tolist()),
        }
        if len(classes) == 2:
            data["auc"] = result.auc
        if self.with_importance:
            data["importance"] = _by_attribute(importance(result.run), self.plan.dataset)
        return data

    def predictions(self, most: int | None = None) -> Iterator[Block]:
        experiment, classes = self.plan.experiment, self.plan.dataset.classes
        names = {label: class_name(classes, label) for label in range(-1, len(classes))}
        objects = map(clip, map(experiment.test_name, range(len(experiment))[:most]))
        decisions = (map(names.__getitem__, each.decisions.tolist()) for each in self.results)
        rows = zip(objects, map(str, experiment.lines.tolist()), *decisions, strict=False)
        yield Heading("Predictions")
        yield Listing(["object", "line", *(r.run.title for r in self.results)], rows, "<><")

    def _prediction_rows(self) -> Iterator[Sequence[object]]:
        experiment = self.plan.experiment
        yield ["object", "line", "class", *(result.run.name for result in self.results)]
        labels = [experiment.truth, *(result.decisions for result in self.results)]
        columns = [label_names(self.plan.dataset, each.tolist()) for each in labels]
        names = map(experiment.test_name, range(len(experiment)))
        yield from zip(names, experiment.lines.tolist(), *columns, strict=True)

    def _matrix_rows(self) -> Iterator[Sequence[object]]:
        classes = self.plan.dataset.classes
        yield ["metric", "class", *classes, *tables.FIGURE_TITLES]
        for result in self.results:
            name, scores, total = result.run.name, result.scores, result.scores.total
            for label, counts, of in zip(classes, scores.matrix, scores.per_class, strict=True):
                yield [name, label, *counts.tolist(), of.objects, of.accuracy, of.coverage]
            rates = [of.true_positive_rate for of in scores.per_class]
            yield [name, tables.RATE_TITLE, *rates, None, None, None]
            figures = total.objects, total.accuracy, total.coverage
            yield [name, "Total", *[None] * len(classes), *figures]
