"""One distance opened into its terms, with every edge case marked where it happens."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from rich.text import Text

from tui_knn.arrays import Bools, Ints
from tui_knn.digits import brief, equals, value_of
from tui_knn.knn.metrics.base import Pair, Worksheet
from tui_knn.knn.points import Points
from tui_knn.phrases import listed
from tui_knn.study.case import Case
from tui_knn.views.document import Block
from tui_knn.views.explanation import Explanation
from tui_knn.views.numbers import cell
from tui_knn.views.table import Listing
from tui_knn.views.text import Part, clip, line

MOST_SHARES = 4  # of a profile that are written out


def edges(case: Case, neighbours: Ints) -> dict[str, Bools]:
    """Where each special rule applies, (neighbours, attributes)."""
    metric, nominal = case.metric, case.run.experiment.nominal
    missing = np.isnan(case.values_of(neighbours)) | np.isnan(case.values)
    found = {"missing: the training median is used": missing & ~nominal}
    if _by_profile(case):
        found["missing: the profile of all is used"] = missing & nominal
    elif note := metric.missing_word_note:
        found[note] = missing & nominal
    for note, where in metric.special_cases(case.point, case.points_of(neighbours)).items():
        found[note] = np.zeros_like(missing)
        found[note][:, ~nominal] = where
    return {note: where for note, where in found.items() if where.any()}


def _by_profile(case: Case) -> bool:
    return case.point.profiles is not None and case.metric.uses_profiles


def edge_notes(case: Case, neighbours: Ints) -> list[str]:
    """For each neighbour, the special rules that its distance needed."""
    found = {note: where.sum(axis=1) for note, where in edges(case, neighbours).items()}
    if not found:
        return [""] * len(neighbours)
    return ["; ".join(note for note in found if found[note][at]) for at in range(len(neighbours))]


class Terms:
    def __init__(self, explanation: Explanation, at: int) -> None:
        case = self._case = explanation.case
        self._explanation, self._at = explanation, at
        self._attributes, self._nominal = case.dataset.attributes, case.run.experiment.nominal
        points = case.point, case.points_of(np.array([at]))
        self._typed = np.array([case.values, case.values_of(at)])
        self._used = self._typed.copy()
        self._used[:, ~self._nominal] = [each.numbers[0] for each in points]
        changed = self._used[:, ~self._nominal][(self._used != self._typed)[:, ~self._nominal]]
        rounded = _by_profile(case) or any(value_of(brief(each)) != each for each in changed)
        self._pair = Pair(*points, self._texts, float(case.working.distances.middle[at]), rounded)
        self._names = explanation.name, explanation.name_of(at)
        self._subject = "d({}, {})".format(*self._names)
        self._general = f"{'' if case.point.weights is None else 'weighted '}{case.metric.formula}"

    def formula(self, width: int) -> Text:
        """The fullest working that fits."""
        metric, explanation = self._case.metric, self._explanation
        result = explanation.form(self._at) or explanation.distance(self._at)
        workings = [
            *(f"{text} {equals(worked, result)}" for text, worked in metric.workings(self._pair)),
            f"{self._general} =",
        ]
        options = (line(f"{self._subject} = {each} {result}") for each in workings)
        fitting = (option for option in options if option.cell_len <= width)
        return next(fitting, line(f"{self._subject} = {result}"))

    @cached_property
    def _sheet(self) -> Worksheet:
        return self._case.metric.worksheet(self._pair)

    def table(self, most: int | None = None) -> Listing:
        """Each attribute's two values, its working and any note; or those of the first `most`."""
        metric, sheet = self._case.metric, self._sheet
        found = edges(self._case, np.array([self._at]))

        def cells(at: int) -> list[Part]:
            notes = [note for note, where in found.items() if where[0, at]]
            note = "; ".join(notes) or (
                metric.nominal_note if self._nominal[at] and not _by_profile(self._case) else ""
            )
            typed = (cell(self._attributes[at], value) for value in self._typed[:, at])
            values = (
                before if before == after or self._nominal[at] else f"{before} → {after}"
                for before, after in zip(typed, self._texts(at), strict=True)
            )
            return [clip(self._attributes[at].name, 30), *values, *sheet.rows[at], (note, "dim")]

        *before, word, total = sheet.footer
        column = sum(value_of(row[-1]) for row in sheet.rows if row[-1])
        if word == "sum" and equals(column, total) == "≈":
            word = "sum ≈"
        header = ["attribute", *self._names, *sheet.titles, ""]
        rows = map(cells, range(len(sheet.rows))[:most])
        footer = ["", "", "", *before, word, total, ""]
        return Listing(header, rows, "<" + ">" * (len(header) - 2) + "<", footer)

    def blocks(self) -> Iterator[Block]:
        value = self._explanation.value(self._at)
        yield line(f"{self._subject} = {self._general} = ", (value, "bold"))
        yield from map(line, self._sheet.remarks)
        if _by_profile(self._case) and (profiles := self._case.model.space.profiles):
            names = listed(
                [clip(self._explanation.classes[at], 12) for at in profiles.classes], MOST_SHARES
            )
            yield line(
                f"A word stands for its shares of {names}. ‖ ‖ is this metric between two such."
            )
        table = self.table()
        if self._pair.x.weights is None and not _by_profile(self._case):
            yield table
            return
        header, rows, align, footer = table.header, table.rows, table.align, table.footer
        # Such terms are long, so they get a table of their own.
        yield Listing(
            header[:1] + header[3:],
            ([row[0], *row[3:]] for row in rows),
            "<" + align[3:],
            footer[2:],
        )
        yield Listing(header[:3], (row[:3] for row in rows), "<>")

    def _texts(self, at: int) -> tuple[str, str]:
        """An attribute's two values as they enter the distance: filled in, and scaled."""
        if self._nominal[at] and _by_profile(self._case):
            return self._profile(self._pair.x, at), self._profile(self._pair.y, at)
        x, y = (
            cell(self._attributes[at], typed) if self._nominal[at] or typed == used else brief(used)
            for typed, used in zip(self._typed[:, at], self._used[:, at], strict=True)
        )
        return x, y

    def _profile(self, point: Points, at: int) -> str:
        assert point.profiles is not None
        shares = point.profiles.reshape(point.codes.size, -1)[self._nominal[:at].sum()]
        texts = [f"{share:.3f}".removeprefix("0") for share in shares[:MOST_SHARES]]
        return f"({' '.join(texts)})" if len(shares) == len(texts) else f"({' '.join(texts)} …)"
