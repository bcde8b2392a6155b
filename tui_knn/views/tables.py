"""The confusion matrix and the ranking."""

from collections.abc import Callable, Sequence

import numpy as np
from rich.text import Text

from tui_knn.knn.scores import Figures, Scores, chance_of_lead
from tui_knn.phrases import listed
from tui_knn.study.run import Result, ranked
from tui_knn.views.numbers import percent, ratio
from tui_knn.views.table import GAP, Listing, Table
from tui_knn.views.text import NAME_WIDTH, NOTHING, Part, bar, class_name, line

FIGURE_TITLES = ("No. of obj.", "Accuracy", "Coverage")
RATE_TITLE = "True Positive Rate"
SHORT_TITLES = ("Obj.", "Acc.", "Cov.", "TP Rate")
CORNER = "true\\assigned"  # one word, so that `check` takes none of it for a class
SIDES = "Rows are true classes, and columns assigned ones."  # where the corner has no room
RULED_LINES = 4  # the header, the rates, and a rule for each
SHORT_NAME = 12
LUCK = 0.05  # a lead that is at least this likely by chance proves nothing

Decorate = Callable[[Text, int, int], Text]  # a cell, its row and its column


def undecorated(cell: Text, row: int, column: int) -> Text:
    return cell


def count_cell(scores: Scores, row: int, column: int) -> Text:
    count = int(scores.matrix[row, column])
    return line((str(count), "dim" if not count else "bold green" if row == column else "red"))


def matrix_table(
    scores: Scores,
    classes: Sequence[str],
    *,
    name_width: int = NAME_WIDTH,
    short: bool = False,
    decorate: Decorate = undecorated,
) -> Table:
    """The RSES matrix. The three figures count as columns after the classes."""
    count = len(classes)
    columns = range(count)
    *titles, rate_title = SHORT_TITLES if short else (*FIGURE_TITLES, RATE_TITLE)

    def cells(row: int) -> list[Part]:
        of = scores.per_class[row]
        figures = str(of.objects), ratio(of.accuracy), ratio(of.coverage)
        return [
            class_name(classes, row, SHORT_NAME if short else NAME_WIDTH),
            *(decorate(count_cell(scores, row, column), row, column) for column in columns),
            *(decorate(line(figure), row, count + at) for at, figure in enumerate(figures)),
        ]

    header: list[Part] = [
        ("" if short else CORNER, "dim not bold"),
        *(class_name(classes, at, name_width) for at in columns),
        *titles,
    ]
    rates = [ratio(scores.per_class[column].true_positive_rate) for column in columns]
    return Table(header, map(cells, columns), "<>", [rate_title, *rates, "", "", ""], ruled=True)


def confusions_table(scores: Scores, classes: Sequence[str]) -> Table:
    """The matrix row by row, for more classes than any page is wide."""

    def cells(row: int) -> list[Part]:
        of, counts = scores.per_class[row], scores.matrix[row]
        given = ", ".join(f"{classes[at]}: {counts[at]}" for at in np.flatnonzero(counts).tolist())
        figures = ratio(of.accuracy), ratio(of.coverage), ratio(of.true_positive_rate)
        return [class_name(classes, row), str(of.objects), *figures, given]

    header = ["True class", *FIGURE_TITLES, RATE_TITLE, "Assigned to"]
    return Listing(header, map(cells, range(len(classes))), "<>>>><")


def totals_line(total: Figures) -> Text:
    return line(
        "Total accuracy ",
        (ratio(total.accuracy), "bold"),
        f" ({total.correct}/{total.covered}) · Total coverage ",
        (ratio(total.coverage), "bold"),
        f" ({total.covered}/{total.objects})",
    )


def scores_line(result: Result) -> Text:
    """The score, and two figures that keep it honest."""
    total, experiment = result.scores.total, result.run.experiment
    label, baseline = experiment.baseline
    by_balance, tested = result.run.balanced, sum(of.objects > 0 for of in result.scores.per_class)
    return line(
        "Score ", (percent(total.score), "" if by_balance else "bold"),
        " · balanced ", (percent(total.balanced), "bold" if by_balance else ""),
        f" (chance {percent(1 / tested, 0)})" if by_balance and tested else "",
        f" · baseline {percent(baseline)} (always ",
        class_name(experiment.dataset.classes, label, SHORT_NAME), ")",
    )  # fmt: skip


def ranking_table(results: Sequence[Result], width: int, rows: range | None = None) -> Table:
    """The bars take what room there is."""
    titles = ["#", "Metric", "Correct", "Score", "", "95% interval", "Accuracy", "Coverage"]
    by_balance = results[0].run.balanced
    titles[3:6] = ["Balanced", "", "Score"] if by_balance else titles[3:6]

    def cells(place: int | None, result: Result, room: int) -> list[Part]:
        total, style = result.scores.total, "bold" if place == 1 else ""
        low, high = total.interval
        return [
            (str(place or NOTHING), style),
            (result.run.title, style),
            f"{total.correct}/{total.objects}",
            (percent(total.merit(by_balance), 2), style),
            (bar(total.merit(by_balance), room), "green" if place == 1 else "blue"),
            percent(total.score, 2) if by_balance else f"{low * 100:.1f}–{percent(high)}",
            ratio(total.accuracy),
            ratio(total.coverage),
        ]

    def table(room: int) -> Table:
        order = ranked(results)
        shown = (cells(*order[at], room) for at in rows or range(len(order)))
        return Table(titles, shown, "><>><>", ruled=True)

    return table(min(40, max(1, width - table(0).width - GAP)))


def head_to_head(one: Result, other: Result) -> tuple[int, int]:
    """How many objects only the one gets right, and how many only the other."""
    return int((one.right & ~other.right).sum()), int((other.right & ~one.right).sum())


def ranking_verdict(results: Sequence[Result]) -> Text:
    """Whether the lead means anything. All met the same objects, so they compare in pairs."""
    (_, first), *rest = ranked(results)
    if first.run.balanced:
        return line("Under equal priors the balanced score ranks: the mean of the classes' scores.")
    if not rest:
        return line("Score is correct answers out of all test objects.")
    if level := [each.run.title for place, each in rest if place == 1]:
        return line(f"{listed([first.run.title, *level])} share first place.")

    def may_be_luck(other: Result) -> bool:
        return chance_of_lead(*head_to_head(first, other)) >= LUCK

    leader, close = first.run.title, [other.run.title for _, other in rest if may_be_luck(other)]
    if not close:
        return line(f"{leader} leads, and by more than luck would give (sign test, p < {LUCK}).")
    others = "the others" if len(close) == len(rest) > 1 else listed(close)
    return line(f"That {leader} stands above {others} may be luck (sign test, p ≥ {LUCK}).")
