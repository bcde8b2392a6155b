"""What lies behind the ranking: how sure each score is, the sign test, and each class's score."""

import math
from collections.abc import Sequence

from rich.text import Text

from tui_knn.knn.scores import chance_of_lead
from tui_knn.study.run import Result
from tui_knn.views.numbers import percent
from tui_knn.views.plots import Cell, labels_along, painted, round_step
from tui_knn.views.table import Listing
from tui_knn.views.tables import SHORT_NAME, head_to_head
from tui_knn.views.text import Part, class_name, fit, line


def intervals(results: Sequence[Result], width: int) -> list[Text]:
    """Each score within its interval, on one axis, so that an overlap can be seen."""
    side = max(len(each.run.title) for each in results) + 2
    lows, highs = zip(*(each.scores.total.interval for each in results), strict=True)
    room = width - side - 3
    step = round_step(max((max(highs) - min(lows)) * 8 / room, 0.001))
    first, last = math.floor(min(lows) / step), math.ceil(max(highs) / step - 1e-9)

    def column(score: float) -> int:
        return round((score / step - first) / max(last - first, 1) * (room - 1))

    def stroke(result: Result) -> Text:
        total, style = result.scores.total, "green" if result is results[0] else "blue"
        low, high = map(column, total.interval)
        cells: list[Cell] = [(" ", "")] * room
        for tick in range(first, last + 1):
            cells[column(tick * step)] = "·", "dim"
        cells[low : high + 1] = [("─", style)] * (high + 1 - low)
        cells[column(total.score or 0)] = "●", f"bold {style}"
        return line(fit(line(result.run.title), side), painted(cells))

    ticks = ((side + column(at * step), f"{100 * at * step:g}%") for at in range(first, last + 1))
    return [
        line("Scores and their 95% intervals", style="dim"),
        *map(stroke, results),
        labels_along(ticks, width),
    ]


def duels(results: Sequence[Result]) -> list[Text]:
    """The counts behind the sign test. The leader comes first."""
    leader, *rest = results

    def cells(other: Result) -> list[Part]:
        wins, losses = head_to_head(leader, other)
        chance = chance_of_lead(wins, losses)
        p = "< 0.001" if chance < 0.001 else f"{chance:.3f}"
        return [other.run.title, f"{wins:,}", f"{losses:,}", p]

    title = leader.run.title
    header = [f"{title} against", f"only {title} right", "only the other right", "p"]
    return Listing(header, map(cells, rest), "<>").lines() if rest else []


def by_class(results: Sequence[Result], width: int) -> list[Text]:
    """Each class's score under each metric, with the best in bold."""
    classes = results[0].run.experiment.dataset.classes
    tested = [at for at, each in enumerate(results[0].scores.per_class) if each.objects]
    best = [max(each.scores.per_class[at].correct for each in results) for at in tested]

    def cells(result: Result) -> list[Part]:
        figures = (result.scores.per_class[at] for at in tested)
        scores = (
            (percent(of.score, 0), "bold" if of.correct == most else "")
            for of, most in zip(figures, best, strict=True)
        )
        return [result.run.title, *scores]

    if len(tested) > width // 3:
        return []
    header: list[Part] = ["Score by class", *(class_name(classes, at, SHORT_NAME) for at in tested)]
    table = Listing(header, map(cells, results), "<>")
    return [each for part in table.within(width) for each in (Text(), *part.lines())][1:]
