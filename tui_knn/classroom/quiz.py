"""Working an object by hand: what is asked at each step, and whether an answer is right."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.classroom.program import RIGHT, Program, Task
from tui_knn.classroom.slips import Slip, slips_of
from tui_knn.classroom.typed import ClassNames, Number, agrees, typed_number
from tui_knn.errors import InputError
from tui_knn.knn.ties import Bounds
from tui_knn.phrases import listed, object_name, quoted
from tui_knn.study.run import Run
from tui_knn.views.explanation import Explanation
from tui_knn.views.terms import Terms
from tui_knn.views.text import clip

MOST_VALUES = 200_000  # in the training system; each slip measures them all at a key press
MOST_ATTRIBUTES = 8  # for a distance to be asked
MOST_VOTERS = 20
MOST_LISTED = 24
WORKING_WIDTH = 100

Fits = Callable[[Program], bool]  # whether a program would give the answer that was typed


@dataclass(frozen=True)
class Ask:
    step: int  # of the trace
    label: str
    question: str
    solution: str
    read: Callable[[str], Fits]  # raises InputError if the text is no answer at all


def unfit_for_practice(run: Run) -> str | None:
    if run.dataset.train.values.size > MOST_VALUES:
        return f"Practice is for working by hand, on data of up to {MOST_VALUES:,} values."
    vote = run.definite.vote()
    if vote.ks[0] * (len(run.dataset.classes) if vote.rule.per_class else 1) > MOST_VOTERS:
        return f"Practice is for working by hand, with up to {MOST_VOTERS} voters. Lower k."
    return None


class Quiz:
    """One test object's questions. Neighbours are given by their place in the working's lists."""

    def __init__(self, explanation: Explanation) -> None:
        case = explanation.case
        self.explanation, self._working = explanation, explanation.working
        self._task = Task(replace(case.run, method=case.model.method), np.array([case.number]))
        rows = case.fold.rows[self._working.rows]
        self._columns = np.searchsorted(case.run.experiment.train_rows, rows)  # in the task

    @cached_property
    def listed(self) -> Ints:
        """The voters and each class's next nearest, in an order that gives nothing away."""
        counters: dict[int, Iterator[int]] = defaultdict(count)
        places = [next(counters[label]) for label in self._working.labels.tolist()]
        kept = np.lexsort((places, self._working.votes == 0))[:MOST_LISTED]
        return kept[np.argsort(self._columns[kept])]

    @cached_property
    def measured(self) -> int:
        """The neighbour whose distance is asked: another for each object."""
        return int(self.listed[self._task.objects[0] % len(self.listed)])

    @property
    def why_no_distance(self) -> str | None:
        point = self.explanation.case.point
        if point.weights is not None or point.profiles is not None:
            return "With weights or value differences, no distance is asked."
        if point.width > MOST_ATTRIBUTES:
            return f"With more than {MOST_ATTRIBUTES} attributes, no distance is asked."
        return None

    @cached_property
    def asks(self) -> list[Ask]:
        explanation, labels = self.explanation, sorted(self._working.standing)
        asks = [] if self.why_no_distance else [self._distance()]
        if len(explanation.voting) <= MOST_LISTED:
            asks += map(self._nearest, labels) if explanation.rule.per_class else [self._nearest()]
            asks += map(self._score, labels)
        return [*asks, self._decision()]

    def slips(self, fits: Fits) -> list[Slip]:
        slips = (each for each in slips_of(self._task) if each.program == each.program.deciding)
        return [slip for slip in slips if fits(slip.program)]

    def _distances(self, program: Program) -> Bounds:
        return self._task.distances(program).at(0)

    def _distance(self) -> Ask:
        explanation, at = self.explanation, self.measured

        def read(text: str) -> Fits:
            number = _number(text)
            return lambda program: agrees(*number, self._distances(program).at(self._columns[at]))

        label = f"d({explanation.name}, {clip(explanation.case.name_of(at))})"
        question = f"What is {label}? {self._task.run.heading}"
        working, rounded = (
            Terms(explanation, at).formula(WORKING_WIDTH).plain,
            explanation.distance(at),
        )
        solution = f"{working} = {rounded}." if explanation.root(at) else f"{working}."
        return Ask(0, f"{label} =", question, solution, read)

    def _nearest(self, label: int | None = None) -> Ask:
        explanation, task = self.explanation, self._task
        voters = explanation.voting if label is None else self._working.voters(label)
        among = task.labels >= 0 if label is None else task.labels == label

        def read(text: str) -> Fits:
            columns = self._columns[self._named(text)]

            def fits(program: Program) -> bool:
                if label is None and program == RIGHT:
                    return set(columns) == set(self._columns[voters])
                # Where several are equally near, any of them will do.
                (k,), distances = program.vote(explanation.vote).ks, self._distances(program)
                nearest, given = distances.at(among).smallest(k), distances.at(columns).smallest(k)
                fitting = len(columns) == len(nearest.low) and among[columns].all()
                return bool(fitting and given.overlaps(nearest).all())

            return fits

        names = listed([explanation.neighbour(at) for at in voters], MOST_LISTED)
        question = f"With k = {explanation.k}, which objects vote"
        if label is None:
            ties = (
                " All who are level with the last vote too."
                if explanation.vote.ties.all_level_vote
                else ""
            )
            return Ask(1, "Voters:", f"{question}?{ties}", f"The vote is by {names}.", read)
        name = clip(explanation.classes[label])
        solution = f"For class {name} the vote is by {names}."
        return Ask(1, f"Nearest of class {name}:", f"{question} for class {name}?", solution, read)

    def _named(self, text: str) -> list[int]:
        case = self.explanation.case
        places = {case.name_of(at).casefold(): at for at in self.listed.tolist()}
        if not case.dataset.train.names:
            places |= {name[1:]: at for name, at in places.items()}  # 3 for y3
        places |= {object_name(name): at for name, at in places.items()}  # #3 for 3
        names = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
        words = re.findall(rf"(?:{names})(?![^\s,;+])|[^\s,;+]+", text.casefold())
        if unknown := [word for word in words if word not in places and word != "and"]:
            raise InputError(f"{quoted(unknown[0])} is not in the list. Name objects from it.")
        return list({places[word] for word in words if word in places})

    def _score(self, label: int) -> Ask:
        explanation = self.explanation

        def read(text: str) -> Fits:
            value, margin = _number(text)

            def fits(program: Program) -> bool:
                right = self._task.tally(program).scores.at((0, 0, label))
                sums = [right, self._by_hand(label, margin)] if program == RIGHT else [right]
                return any(agrees(value, margin, each).any() for each in sums)

            return fits

        name = clip(explanation.classes[label])
        question = f"{explanation.how_they_count()} What is the score of class {name}?"
        solution = f"Class {name}: {explanation.total(label)}."
        return Ask(2, f"Score of class {name} =", question, solution, read)

    def _by_hand(self, label: int, margin: float) -> Bounds:
        """The score from rounded distances: as they are shown, and to the digits typed."""
        explanation, voters = self.explanation, self._working.voters(label)
        shown = np.array([_number(explanation.distance(at)).value for at in voters])
        unit = min(max(2 * margin, 1e-9), 1)
        rounded = np.array([shown, np.rint(shown / unit) * unit])
        rule, size = explanation.rule, self._working.sizes[label] if explanation.vote.by_size else 1
        worth = rounded if rule.per_class else rule.worth(Bounds(rounded, rounded)).low
        sums = (worth * self._working.votes[voters]).sum(axis=1) / size
        return Bounds(sums, sums)

    def _decision(self) -> Ask:
        explanation = self.explanation

        def decided(program: Program) -> int:
            return self._working.decision if program == RIGHT else self._task.decisions(program)[0]

        def read(text: str) -> Fits:
            label = ClassNames(explanation.classes).decision(text)
            if label is None:
                classes = listed([clip(name) for name in explanation.classes], 6)
                raise InputError(f"The classes are {classes}. Type - for not covered.")
            return lambda program: label == decided(program)

        question = f"Which class does {explanation.name} get? Type - if it is not covered."
        return Ask(3, "Decision:", question, explanation.sentence(marked=False).plain, read)


def _number(text: str) -> Number:
    if number := typed_number(text.strip()):
        return number
    raise InputError(f"{quoted(text)} is no number. Type one like 1.73, sqrt(3) or 17/21.")
