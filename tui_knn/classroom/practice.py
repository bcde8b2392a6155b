"""Working by hand: what is asked at each step, what is shown beside it, and how it is marked."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from rich.text import Text

from tui_knn.arrays import Ints
from tui_knn.classroom.answers import Answers, Number, agrees, figure_place, read_entry
from tui_knn.classroom.slips import RATIOS, RIGHT, Slips, Stage, Task, slip_sentence
from tui_knn.errors import InputError
from tui_knn.knn.ties import Bounds
from tui_knn.phrases import listed, object_name, quoted, ratio
from tui_knn.study.run import Run
from tui_knn.views.document import Listing
from tui_knn.views.explanation import DistanceTerms, Explanation
from tui_knn.views.scores import RATE_TITLE
from tui_knn.views.text import beside, class_name, class_tag, clip, line, wrap

MOST_VALUES = 200_000  # in the training system; each slip measures them all at a key press
MOST_ATTRIBUTES = 8  # for a distance to be asked
MOST_VOTERS = 20
MOST_LISTED = 24
MOST_CLASSES = 5  # for the matrix to be asked
WORKING_WIDTH = 100
COLUMN_GAP = "    "
DISTANCE, NEAREST, SCORES, DECISION = range(4)  # the steps of the trace


@dataclass(frozen=True)
class Ask:
    task: Task
    step: int
    label: str
    question: str
    solution: str
    facts: Callable[[], list[Text]]  # all that the question needs, and nothing that comes later
    fits: Callable[[str, Slips], bool]  # whether a program would give that answer
    stages: tuple[Stage, ...] = (Stage.PAIRS, Stage.DISTANCES, Stage.VOTE, Stage.TALLY)

    def mark(self, text: str) -> tuple[bool, Text]:
        """Whether the answer is right, and what to say. Raises InputError if it is no answer."""
        if not text.strip():
            return False, line(self.solution)
        fits = partial(self.fits, text.strip())
        if fits(RIGHT):
            return True, line(("✓ Right. ", "bold green"), self.solution)
        mark = line(("✗ No. ", "bold red"), self.solution)
        programs = [(slip,) for slip in self.task.slips if slip.stage in self.stages]
        if fitting := [*filter(fits, programs)]:
            cause = slip_sentence(f"Yours is the answer of {self.task.run.title}", fitting)
            mark = line(mark, " ", (cause, "bold"))
        return False, mark


def practice_view(ask: Ask, mark: Text, width: int, height: int) -> list[Text]:
    """The facts, in as many columns as it takes; then the last answer's mark, and the question."""
    foot = [Text(), *wrap(mark, width), Text(), *wrap(line(ask.question, style="bold"), width)]
    room, facts = max(height - len(foot), 1), ask.facts()
    columns = [facts[at : at + room] for at in range(0, len(facts), room)]
    lines = beside(columns, [max(each.cell_len for each in facts)] * len(columns), COLUMN_GAP)
    return [*lines, *[Text()] * (room - len(lines)), *foot]


def unfit_for_practice(run: Run) -> str | None:
    """Why this run cannot be worked by hand, if it cannot."""
    if run.dataset.train.values.size > MOST_VALUES:
        return f"Practice is for working by hand, on data of up to {MOST_VALUES:,} values."
    for method in [choice.method for choice in run.result().choices] or [run.definite]:
        groups = len(run.dataset.classes) if method.vote().rule.per_class else 1
        if method.k * groups > MOST_VOTERS:
            return f"Practice is for working by hand, with up to {MOST_VOTERS} voters. Lower k."
    return None


class Quiz:
    """One test object's questions. Neighbours are given by their place in the working's lists."""

    def __init__(self, explanation: Explanation) -> None:
        case = explanation.case
        self.explanation, self._working = explanation, explanation.working
        assert case.number is not None  # it is no what-if
        run = replace(case.run, method=case.model.method)
        self._task = Task(run, slice(case.number, case.number + 1))
        rows = case.fold.rows[self._working.rows]
        self._columns = np.searchsorted(case.run.experiment.train_rows, rows)  # in the task
        self._ask = partial(Ask, self._task)
        # The voters and each class's next nearest, in an order that gives nothing away.
        counters: dict[int, Iterator[int]] = defaultdict(count)
        places = [next(counters[label]) for label in self._working.labels.tolist()]
        kept = np.lexsort((places, self._working.votes == 0))[:MOST_LISTED]
        self._listed = kept[np.argsort(self._columns[kept])]
        self.why_no_distance = ""
        if case.point.weights is not None or case.point.profiles is not None:
            self.why_no_distance = "With weights or value differences, no distance is asked."
        elif case.point.width > MOST_ATTRIBUTES:
            self.why_no_distance = f"With over {MOST_ATTRIBUTES} attributes, no distance is asked."
        self.asks = [] if self.why_no_distance else [self._distance()]
        if len(explanation.voting) <= MOST_LISTED:
            standing = sorted(self._working.standing)
            self.asks += map(self._nearest, standing if explanation.rule.per_class else [None])
            self.asks += map(self._score, standing)
        self.asks.append(self._decision())

    def _distance(self) -> Ask:
        explanation = self.explanation
        at = int(self._listed[self._task.objects[0] % len(self._listed)])  # another for each object
        terms = DistanceTerms(explanation, at)
        fits = partial(_fits, self._task, "distances", [self._columns[at]])

        def values() -> list[Text]:
            return terms.table().only(range(3)).lines()[:-1]

        label = f"d({explanation.name}, {clip(explanation.case.name_of(at))})"
        question = f"What is {label}? {self._task.run.heading}"
        solution = terms.formula(WORKING_WIDTH).plain
        if explanation.root(at):
            solution += f" = {explanation.distance(at)}"
        return self._ask(DISTANCE, f"{label} =", question, f"{solution}.", values, fits)

    def _nearest(self, label: int | None) -> Ask:
        """Which objects vote: those of one class, or any if the rule is not by class."""
        explanation, task = self.explanation, self._task
        title, whom, voters = "Voters:", "", explanation.voting.tolist()
        if label is not None:
            name, voters = clip(explanation.classes[label]), explanation.voters[label]
            title, whom = f"Nearest of class {name}:", f" for class {name}"

        def fits(text: str, slips: Slips) -> bool:
            columns = self._named(text)
            if label is None and not slips:
                return set(columns) == set(self._columns[voters])
            # Where several are equally near, any of them will do.
            among = task.labels >= 0 if label is None else task.labels == label
            (k,), distances = task.vote(slips).ks, task.distances(slips).at(0)
            nearest, given = distances.at(among).smallest(k), distances.at(columns).smallest(k)
            fitting = len(columns) == len(nearest.low) and among[columns].all()
            return bool(fitting and given.overlaps(nearest).all())

        question = f"With k = {explanation.k}, which objects vote{whom}?"
        if label is None and explanation.vote.ties.all_level_vote:
            question += " All who are level with the last vote too."
        names = listed([*map(explanation.neighbour, voters)], MOST_LISTED)
        solution = f"The vote{whom} is by {names}."
        return self._ask(NEAREST, title, question, solution, self._rows, fits)

    def _named(self, text: str) -> Ints:
        """The task's columns for the training objects that the text names."""
        case = self.explanation.case
        places = {case.name_of(at).casefold(): at for at in self._listed.tolist()}
        if not case.dataset.train.names:
            places |= {name[1:]: at for name, at in places.items()}  # 3 for y3
        places |= {object_name(name): at for name, at in places.items()}  # #3 for 3
        names = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
        words = re.findall(rf"(?:{names})(?![^\s,;+])|[^\s,;+]+", text.casefold())
        if unknown := [word for word in words if word not in places and word != "and"]:
            raise InputError(f"{quoted(unknown[0])} is not in the list. Name objects from it.")
        return self._columns[list({places[word] for word in words if word in places})]

    def _score(self, label: int) -> Ask:
        explanation, name = self.explanation, clip(self.explanation.classes[label])

        def fits(text: str, slips: Slips) -> bool:
            number = _entry(self._task, "scores", text)
            if not slips and any(agrees(*number, each) for each in self._by_hand(label, number)):
                return True
            return agrees(*number, self._task.tally(slips).scores.at((0, 0, label)))

        question = f"{explanation.how_they_count()} What is the score of class {name}?"
        texts = f"Score of class {name} =", question, f"Class {name}: {explanation.total(label)}."
        return self._ask(SCORES, *texts, partial(self._rows, "▸"), fits)

    def _by_hand(self, label: int, typed: Number) -> Iterator[Bounds]:
        """The scores from distances that were rounded: to three decimals or more, or as typed."""
        rule, voters = self.explanation.rule, self._working.voters(label)
        size = self._working.sizes[label] if self.explanation.vote.by_size else 1
        unit = np.clip(2 * typed.margin, 1e-9, 1)
        for decimals in range(3, 10):
            shown = self._working.distances.middle[voters].round(decimals)
            for rounded in shown, np.rint(shown / unit) * unit:
                worth = rounded if rule.per_class else rule.worth(Bounds(rounded, rounded)).low
                total = np.array(worth @ self._working.votes[voters] / size)
                yield Bounds(total, total)

    def _decision(self) -> Ask:
        explanation, classes = self.explanation, self.explanation.classes
        fits = partial(_fits, self._task, "decisions", [0])

        def scores() -> list[Text]:
            labels = sorted(self._working.standing)
            rows = ((class_tag(classes, at), explanation.total(at)) for at in labels)
            return Listing(["", ""], rows, "<").lines()[1:]

        question = f"Which class does {explanation.name} get? Type - if it is not covered."
        solution = explanation.sentence(marked=False).plain
        return self._ask(DECISION, "Decision:", question, solution, scores, fits)

    def _rows(self, voter_mark: str = "") -> list[Text]:
        """The listed neighbours with their distances."""
        explanation, working, rows = self.explanation, self._working, []
        for at in self._listed.tolist():
            mark, name = voter_mark if working.votes[at] else "", explanation.neighbour(at, 12)
            tag = class_tag(explanation.classes, working.labels[at], 9)
            root = explanation.root(at) if len(self._listed) <= 12 else ""
            rows.append((mark, name, tag, root, explanation.distance(at)))
        return Listing([""] * 5, rows, "<<<<>").lines()[1:]


def closing_asks(run: Run) -> list[Ask]:
    """The matrix row by row, if its objects are few enough to count, and then its figures."""
    experiment, classes = run.experiment, run.dataset.classes
    if not experiment.scored or len(classes) > MOST_CLASSES:
        return []
    task, labels = Task(run), range(len(classes))
    ask, names = partial(Ask, task, DECISION), [clip(name, 12) for name in classes]
    matrix, figures = task.scores(RIGHT).matrix, task.figures(RIGHT)

    def decisions() -> list[Text]:
        outcomes = [*(line("gets ", class_name(classes, at, 10)) for at in labels), "not covered"]
        rows: list[Any] = []
        for at, given in enumerate(task.decisions(RIGHT)):
            true = line("is ", class_name(classes, task.truth[at], 10))
            rows.append([clip(experiment.test_name(at), 8), true, outcomes[given]])
        return Listing([""] * 3, rows, "<").lines()[1:]

    def counts() -> list[Text]:
        numbers = np.c_[matrix, figures["objects"][:-1]].astype(int).astype(str).tolist()
        rows = ([name, *row] for name, row in zip(names, numbers, strict=True))
        return Listing(["true\\assigned", *names, "No. of obj."], rows, "<>").lines()

    def row(at: int) -> Ask:
        fits = partial(_fits, task, "matrix", [at * len(classes) + each for each in labels])
        label = f"Row of class {names[at]}:"
        question = f"Of the objects of class {names[at]}, how many get {listed(names)}?"
        solution = f"{label} {' '.join(map(str, matrix[at]))}."
        return ask(label, question, solution, decisions, fits, (Stage.CELLS,))

    def figure(name: str, at: int) -> Ask:
        fits = partial(_fits, task, "figures", [figure_place(name, at, len(classes))])
        titles = [*(f"{name} of class {each}" for each in names), f"total {name}"]
        title = titles[at].replace("TPR", RATE_TITLE, 1)
        (part, whole), value = RATIOS[name], ratio(figures[name][at])
        working = f"{figures[part][at]:.0f} {part} / {figures[whole][at]:.0f} {whole}"
        label, question = f"The {title} =", f"What is the {title}?"
        solution = f"{label} {working} = {value}."
        return ask(label, question, solution, counts, fits, (Stage.FIGURES,))

    rows = [*map(row, labels)] if len(experiment) <= MOST_LISTED else []
    asked = [(name, at) for at in labels for name in ("accuracy", "coverage", "TPR")]
    asked += [("accuracy", -1), ("coverage", -1)]
    return rows + [figure(name, at) for name, at in asked if not np.isnan(figures[name][at])]


def _fits(task: Task, kind: str, places: list[int], text: str, slips: Slips) -> bool:
    """Whether a program gives the typed answers, judged as those on the answer sheet are."""
    texts = re.findall(r"[^\s,;]+", text) if kind == "matrix" else [text]
    if len(texts) != len(places):
        raise InputError(f"Type {len(places)} counts, with spaces between them.")
    values, margins = np.array([_entry(task, kind, each) for each in texts]).T
    return Answers(kind, np.array(places), values, margins, np.array([True])).fits(task, slips)


def _entry(task: Task, kind: str, text: str) -> Number:
    classes = task.run.dataset.classes
    if number := read_entry(kind, text, classes):
        return number
    if kind == "decisions":
        names = listed([clip(name) for name in classes], 6)
        raise InputError(f"The classes are {names}. Type - for not covered.")
    raise InputError(f"{quoted(text)} is no number. Type one like 1.73, sqrt(3) or 17/21.")
