"""The middle of the Trace pane: the neighbours, laid out for the step and the room."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np
from rich.text import Text

from tui_knn.app.cursor import DECISION
from tui_knn.app.widgets import clickable
from tui_knn.knn.working import RUNNERS_UP
from tui_knn.views.data import value_text
from tui_knn.views.document import GAP, Listing
from tui_knn.views.explanation import MOST_LISTED, DistanceTerms, Explanation, edge_notes
from tui_knn.views.text import Part, bar, beside, class_tag, colour, fit, joined, line, marker

CARD_WIDTH = 27
CARD_GAP = 3
SCREENS_OF_CARDS = 3
CLASSES_ON_BOARD = 40
SHORTEST_BAR, LONGEST_BAR = 3, 40
TERMS_LINES = 12  # at least, unless all the terms take fewer
MOST_COMPARED = 10


@dataclass
class Body:
    lines: list[Text]  # these scroll
    rows: dict[int, int] = field(default_factory=dict)  # each neighbour shown, and its line
    aside: list[Text] = field(default_factory=list)  # these stay, on the right
    pictures: list[Text] = field(default_factory=list)  # and these above


class NeighbourLayout:
    def __init__(
        self, explanation: Explanation, step: int, chosen: int, width: int, height: int
    ) -> None:
        self.explanation, self.working = explanation, explanation.working
        self.step, self.chosen, self.width, self.height = step, chosen, width, height

    def body(self) -> Body:
        explanation = self.explanation
        if self.step == 0:
            return self._list(explanation.in_file_order.tolist(), self.width)
        if explanation.rule.per_class:
            return self._cards() or self._board()
        if self.step == 1:
            return self._list(explanation.nearest.tolist(), self.width)
        aside = self._scores(self.width // 2 - 1)[: self.height]
        body = self._list(explanation.nearest.tolist(), self.width - aside[0].cell_len - CARD_GAP)
        return Body(body.lines, body.rows, aside)

    def _list(self, shown: list[int], width: int) -> Body:
        lines = self._entries(shown, width, classes=True, values=self.step < 2)
        return Body(lines, {at: row for row, at in enumerate(shown)})

    def _cards(self) -> Body | None:
        """A card for each class. Once sums are due they must all fit, or there are no cards."""
        explanation, k = self.explanation, self.explanation.k
        summed = self.step >= 2
        across = max(1, (self.width + CARD_GAP) // (CARD_WIDTH + CARD_GAP))
        labels = explanation.contenders_first[
            : across * max(2, SCREENS_OF_CARDS * self.height // (k + 3))
        ]
        across = min(across, len(labels))
        down = -(-len(labels) // across)
        room = (self.height + 1) // down - 2 - summed
        if summed and (room < k or len(labels) < len(explanation.contenders_first)):
            return None
        if down == 1:
            labels = sorted(labels)  # each class keeps its side from object to object
        width = min((self.width + CARD_GAP) // across - CARD_GAP, 60)
        each = min(max(min(room, k + RUNNERS_UP), k + (not summed)), MOST_LISTED)
        members = [np.flatnonzero(self.working.labels == at)[:each].tolist() for at in labels]
        entries = iter(self._entries([at for card in members for at in card], width))
        body = Body([])
        for start in range(0, len(labels), across):
            cards = []
            tallest = max(map(len, members[start : start + across]))
            for label, shown in list(zip(labels, members, strict=True))[start : start + across]:
                body.rows |= {at: len(body.lines) + 1 + row for row, at in enumerate(shown)}
                card = [self._heading(label, width), *(next(entries) for _ in shown)]
                card += [Text()] * (tallest - len(shown))
                cards.append([*card, line("  ", self._total(label))] if summed else card)
            body.lines += [*beside(cards, [width] * across, " " * CARD_GAP), Text()]
        hidden = len(explanation.contenders_first) - len(labels)
        body.lines[-1:] = [line(f"and {hidden} classes farther off", style="dim")] if hidden else []
        return body

    def _board(self) -> Body:
        """A line for each class: its sum, then its voters."""
        lines = self._scores(self.width * 3 // 5)
        body = Body([])
        for row, (label, start) in enumerate(
            zip(self.explanation.contenders_first, lines, strict=False)
        ):
            voters = self.working.voters(label).tolist()
            names = [*map(self._name, voters[: self.width // 4])]
            ends = np.cumsum([name.cell_len + 1 for name in names]) + start.cell_len
            count = int((ends <= self.width - 3).sum())
            body.rows |= dict.fromkeys(voters[:count], row)
            if count < len(voters):
                names[count:] = [line("…", style="dim")]
            body.lines.append(line(start, "  ", joined(" ", names)))
        body.lines += lines[len(body.lines) :]
        return body

    def _scores(self, width: int) -> list[Text]:
        explanation, scores = self.explanation, self.working.scores.middle
        labels = explanation.contenders_first[:CLASSES_ON_BOARD]
        truth = explanation.case.truth

        def table_of(total: bool) -> Listing:
            rows: list[list[Part]] = [
                [
                    class_tag(explanation.classes, at, 12),
                    self._remark(at),
                    self._total(at) if total else self._strong(at, explanation.score(at)),
                ]
                for at in labels
            ]
            if truth >= 0 and truth not in labels:
                rows.append(
                    [class_tag(explanation.classes, truth, 12), self._remark(truth), "no vote"]
                )
            return Listing([""] * 3, rows, "<<>")

        if (table := table_of(total=True)).width > width - 4:
            table = table_of(total=False)
        lines = table.lines()[1:]
        lines[: len(labels)] = self._with_bars(
            lines, scores[labels], labels, min(width, table.width + 12)
        )
        return [fit(each, lines[0].cell_len) for each in lines]

    def _entries(
        self, shown: Sequence[int], width: int, *, classes: bool = False, values: bool = False
    ) -> list[Text]:
        explanation, working = self.explanation, self.working
        notes = edge_notes(explanation.case, np.array(shown[:MOST_LISTED], np.intp))
        stars = ["*" if note else "" for note in notes] + [""] * len(shown)
        star_width = max(map(len, stars))
        rows: list[list[Part]] = [
            [
                line("▸ " if self.step and working.votes[at] else "  ", self._name(at)),
                class_tag(explanation.classes, working.labels[at], 11) if classes else "",
                "",
                explanation.root(at),
                explanation.distance(at) + star.ljust(star_width),
            ]
            for at, star in zip(shown, stars, strict=False)
        ]
        table = Listing([""] * 5, rows, "<<<<>")
        room = width - table.width - 12
        if values and room >= 12:
            for row, at in zip(rows, shown, strict=True):
                row[2] = (explanation.values(explanation.case.values_of(at), room), "dim")
        elif table.width > width:  # the distance must show: first the root goes, then the name
            is_tight = table.width - table.widths[3] - GAP * bool(table.widths[3]) > width
            for row, label in zip(rows, working.labels[shown], strict=True):
                row[3] = ""
                row[1] = (marker(label), colour(label)) if classes and is_tight else row[1]
        lines = Listing([""] * 5, rows, "<<<<>").lines()[1:]
        faint = [bool(self.step and not working.votes[at]) for at in shown]
        sizes, labels = working.distances.middle[shown], working.labels[shown]
        return self._with_bars(lines, sizes, labels, width, faint)

    def _with_bars(
        self,
        lines: Sequence[Text],
        sizes: np.ndarray,
        labels: Sequence[int] | np.ndarray,
        width: int,
        faint: Iterable[bool] = repeat(False),
    ) -> list[Text]:
        longest = sizes[np.isfinite(sizes)].max(initial=0) or 1
        room = min(width - lines[0].cell_len - 1, LONGEST_BAR)

        def with_bar(text: Text, size: float, label: int, faint: bool) -> Text:
            stroke = (
                f" {bar(size / longest, room, faint=faint):{room}}" if room >= SHORTEST_BAR else ""
            )
            return line(text, stroke, style="dim") if faint else line(text, (stroke, colour(label)))

        return [*map(with_bar, lines, sizes, labels, faint, strict=False)]

    def _name(self, at: int) -> Text:
        name = (self.explanation.neighbour(at, 12), "reverse" if at == self.chosen else "")
        return clickable(name, f"neighbour({at})")

    def _heading(self, label: int, width: int) -> Text:
        tag = line(class_tag(self.explanation.classes, label, width - 12), style="bold")
        return line(tag, "  ", self._remark(label))

    def _remark(self, label: int) -> Text:
        words = ["true"] if label == self.explanation.case.truth else []
        if self.step == DECISION and self.working.best[label]:
            words.append("wins" if label == self.working.decision else "tied")
        return line(", ".join(words), style="dim")

    def _total(self, label: int) -> Part:
        return self._strong(label, self.explanation.total(label))

    def _strong(self, label: int, text: str) -> Part:
        return text, "bold" if self.step == DECISION and self.working.best[label] else ""


def comparison(explanation: Explanation, chosen: int, width: int, height: int) -> list[Text]:
    """The marked neighbour's terms, and beside them the values of as many other voters as fit."""
    count = len(explanation.case.values)
    if height < min(count + 3, TERMS_LINES):
        return []
    shown = count if count <= height - 3 else height - 4
    terms = next(DistanceTerms(explanation, chosen).table(shown).within(width))
    lines, room = terms.lines(), width - terms.width - 2 * GAP
    others = next(_other_voters(explanation, chosen, shown).within(room))
    if 0 < others.width <= room:
        lines = beside([lines, others.lines()], [terms.width, others.width], " " * 2 * GAP)
    if shown < count:
        lines.insert(-1, line(f"and {count - shown:,} more, which Enter shows", style="dim"))
    return [Text(), *lines]


def _other_voters(explanation: Explanation, chosen: int, attributes: int) -> Listing:
    """Values that are the same as the object's are faint, so that the differences show."""
    case, labels = explanation.case, explanation.working.labels
    others = [at for at in explanation.voting[: MOST_COMPARED + 1].tolist() if at != chosen]
    values = case.values_of(np.array(others, np.intp))

    def heading(at: int) -> Text:
        name = f"{marker(labels[at])} {explanation.name_of(at, 12)}"
        return clickable((name, colour(labels[at])), f"neighbour({at})")

    def cells(at: int) -> list[Part]:
        attribute, own = case.dataset.attributes[at], case.values[at]
        return ["", *((value_text(attribute, v), "dim" if v == own else "") for v in values[:, at])]

    return Listing(["", *map(heading, others)], map(cells, range(attributes)), ">")
