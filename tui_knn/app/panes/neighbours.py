"""The middle of the Trace pane: the neighbours, laid out for the step and the room."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

import numpy as np
from rich.text import Text

from tui_knn.app.cursor import DECISION, STEPS
from tui_knn.views.document import Listing
from tui_knn.views.explanation import MOST_LISTED, Explanation, edge_notes
from tui_knn.views.text import Part, bar, beside, class_tag, colour, line, marker

VOTES = STEPS.index("votes")
CARD_WIDTH, CARD_GAP = 27, 3
SHORTEST_BAR, LONGEST_BAR = 3, 40


class Body(NamedTuple):
    lines: list[Text]  # these scroll
    rows: dict[int, int]  # each neighbour shown, and its line
    aside: Sequence[Text] = ()  # these stay, on the right


@dataclass
class NeighbourLayout:
    explanation: Explanation
    step: int
    chosen: int  # the marked neighbour
    width: int
    height: int

    def body(self) -> Body:
        """A card for each class if each has its own voters and all fit, and else one list."""
        explanation, width = self.explanation, self.width
        labels, shown = explanation.contenders_first, explanation.nearest
        if self.step == 0:
            shown = explanation.in_file_order
        elif explanation.rule.per_class:
            across = min(max(1, (width + CARD_GAP) // (CARD_WIDTH + CARD_GAP)), len(labels))
            room = (self.height + 1) // -(-len(labels) // across) - 3
            if room >= explanation.k:
                return self._cards(sorted(labels), across, min(room, len(shown)))
            shown = explanation.voting[:MOST_LISTED]
        aside = self._scores() if self.step >= VOTES else []
        width -= max((each.cell_len + CARD_GAP for each in aside), default=0)
        lines = self._entries(shown.tolist(), width, classes=True)
        return Body(lines, {at: row for row, at in enumerate(shown.tolist())}, aside)

    def _cards(self, labels: list[int], across: int, room: int) -> Body:
        explanation, body = self.explanation, Body([], {})
        width = min((self.width + CARD_GAP) // across - CARD_GAP, 60)
        members = {at: np.flatnonzero(explanation.working.labels == at)[:room] for at in labels}
        entries = iter(self._entries(np.concatenate([*members.values()]).tolist(), width))
        for band in batched(labels, across, strict=False):
            cards, tallest = [], max(len(members[label]) for label in band)
            for label in band:
                shown = members[label].tolist()
                body.rows.update((at, len(body.lines) + row) for row, at in enumerate(shown, 1))
                name = class_tag(explanation.classes, label, width - 12)
                card = [
                    line(t"{name:bold}  {self._remark(label)}"),
                    *(next(entries) for _ in shown),
                ]
                if self.step >= VOTES:
                    card += [Text()] * (tallest - len(shown))
                    card.append(line("  ", self._total(label, explanation.total(label))))
                cards.append(card)
            body.lines.extend([*beside(cards, [width] * across, " " * CARD_GAP), Text()])
        return body._replace(lines=body.lines[:-1])

    def _scores(self) -> list[Text]:
        """Each class's score, the true class's even if it has no vote."""
        explanation, truth = self.explanation, self.explanation.case.truth
        labels = explanation.contenders_first[: self.height - 1]
        scores = {at: explanation.total(at) for at in labels}
        if max(map(len, scores.values())) > self.width // 6:
            scores = {at: explanation.score(at) for at in labels}
        if truth >= 0:
            scores.setdefault(truth, "no vote")
        rows = (
            [class_tag(explanation.classes, at, 9), self._remark(at), self._total(at, score)]
            for at, score in scores.items()
        )
        return Listing([""] * 3, rows, "<<>").lines()[1:]

    def _entries(self, shown: list[int], width: int, *, classes: bool = False) -> list[Text]:
        """A line for each neighbour, with its values if there is room."""
        explanation, working = self.explanation, self.explanation.working
        stars = ["*" if note else "" for note in edge_notes(explanation.case, np.array(shown))]

        def cells(at: int, star: str) -> list[Part]:
            label, mark = working.labels[at], "▸ " if self.step and working.votes[at] else "  "
            name = explanation.neighbour(at, 12), "reverse" if at == self.chosen else ""
            distance = explanation.distance(at) + star.ljust(max(map(len, stars)))
            tag = class_tag(explanation.classes, label, 11) if classes else ""
            return [line(mark, name), tag, "", explanation.root(at), distance]

        rows = [*map(cells, shown, stars, strict=True)]
        spare = width - Listing([""] * 5, rows, "<").width
        for row, at in zip(rows, shown, strict=True):
            if classes and self.step < VOTES and spare >= 24:
                row[2] = explanation.values(explanation.case.values_of(at), spare - 12), "dim"
            elif spare < 0:  # the distance must show, so the root and the class's name go
                label = working.labels[at]
                row[1], row[3] = (marker(label), colour(label)) if classes else "", ""
        table = Listing([""] * 5, rows, "<<<<>")
        sizes, room = working.distances.middle[shown], min(width - table.width - 1, LONGEST_BAR)
        longest = sizes[np.isfinite(sizes)].max(initial=0) or 1

        def with_bar(text: Text, at: int, size: float) -> Text:
            is_faint = bool(self.step and not working.votes[at])
            stroke = f" {bar(size / longest, room, faint=is_faint)}" if room >= SHORTEST_BAR else ""
            if is_faint:
                return line(text, stroke, style="dim")
            return line(text, (stroke, colour(working.labels[at])))

        return [*map(with_bar, table.lines()[1:], shown, sizes, strict=True)]

    def _remark(self, label: int) -> Text:
        working = self.explanation.working
        words = ["true"] if label == self.explanation.case.truth else []
        if self.step == DECISION and working.best[label]:
            words.append("wins" if label == working.decision else "tied")
        return line(", ".join(words), style="dim")

    def _total(self, label: int, text: str) -> Part:
        is_best = self.step == DECISION and self.explanation.working.best[label]
        return text, "bold" if is_best else ""
