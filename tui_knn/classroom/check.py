"""Marking students' answers: they agree, they differ, or nothing can be told."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, combinations, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.text import Text

from tui_knn import progress
from tui_knn.arrays import Bools
from tui_knn.classroom.answers import (
    FIGURES,
    WORKING,
    Answers,
    figure_place,
    read_entry,
    sheet_labels,
)
from tui_knn.classroom.lines import STATED_K, Line, metrics_in, read_lines
from tui_knn.classroom.object_tables import Passage
from tui_knn.classroom.reading import AnswerReader, with_metrics
from tui_knn.classroom.slips import RIGHT, Slip, Slips, Stage, Task, other_metrics, slip_sentence
from tui_knn.errors import InputError
from tui_knn.knn.metrics import listing_order, metric_named
from tui_knn.phrases import counted, listed, object_name, quoted
from tui_knn.study.case import examine
from tui_knn.study.experiment import Experiment
from tui_knn.study.plan import Plan
from tui_knn.views.document import Block, Heading, Listing
from tui_knn.views.explanation import Explanation
from tui_knn.views.report import matrix_blocks, opening, plan_data
from tui_knn.views.scores import recall_line
from tui_knn.views.text import Part, class_tag, clip, line
from tui_knn.views.trace import case_blocks

AGREES, DIFFERS, CANNOT_TELL = VERDICTS = "agrees", "differs", "cannot tell"  # by exit status
MISSING = "missing"
STYLES = {AGREES: "bold green", DIFFERS: "bold red", CANNOT_TELL: "bold yellow"}
FORMS = {  # what each counts, and the last stage at which a slip shows in it
    "distances": ("distance", Stage.DISTANCES),
    "decisions": ("decision", Stage.TALLY),
    "matrix": ("matrix number", Stage.FIGURES),
    "figures": ("figure", Stage.FIGURES),
}
MOST_TERMS = 50_000_000  # a slip measures every pair of objects, with no index to help
MOST_TERMS_FOR_TWO = 2_000_000
TERMS_OF_A_VOTE = 10  # what sorting a distance costs
PROGRAMS = (".c", ".cpp", ".cs", ".h", ".java", ".js", ".m", ".py", ".r", ".class", ".exe")
REVEALING = "Every slip shows on the data that tui-knn generate DIR --kind revealing writes."
NO_RESULT = {"form": None, "error": None, "agrees": False, "differing": (), "slips": ()}
TEMPLATE = "check --template writes an answer sheet that is always read."


@dataclass(eq=False)
class Mark:
    """How one file's answers of one form compare, under one metric."""

    path: str
    task: Task
    form: str  # one of FORMS, or "working"
    answers: list[Answers] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    slips: list[Slips] = field(default_factory=list)  # the likeliest of `fitting`, if it differs

    @cached_property
    def wrong(self) -> list[Bools]:
        return [each.wrong(self.task, RIGHT) & each.sure for each in self.answers]

    @property
    def agrees(self) -> bool:
        return not any(map(np.any, self.wrong))

    @cached_property
    def tried(self) -> list[Slips]:
        if self.form not in FORMS or why_untried(self.task):
            return []
        return [(slip,) for slip in self.task.slips if slip.stage <= FORMS[self.form][1]]

    @cached_property
    def fitting(self) -> list[Slips]:
        """The slips that give the same answers: one at a time or, failing that, two."""
        alone = [*filter(self._fits, self.tried)]
        if alone or self.agrees or _terms(self.task) > MOST_TERMS_FOR_TWO:
            return alone
        pairs = (a + b for a, b in combinations(self.tried, 2) if a[0].name != b[0].name)
        return [*filter(self._fits, pairs)]

    @property
    def right_for(self) -> dict[str, Slip]:
        """The other metrics that give these answers."""
        slips = (slip for slip, *more in self.fitting if slip.name == "wrong-metric" and not more)
        return {self.task.under((slip,)).run.name: slip for slip in slips}

    @property
    def differing(self) -> list[int]:
        """The objects. A matrix names none, so there they are the ones that its slips all move."""
        task = self.task
        if self.form in ("distances", "decisions"):
            pairs = zip(self.answers, self.wrong, strict=True)
            return sorted({self.split(at)[0] for each, wrong in pairs for at in each.places[wrong]})
        slips = [each for each in self.slips if task.under(each) is task]
        moved = [np.not_equal(task.cells(each), task.cells(RIGHT)).any(axis=0) for each in slips]
        return np.flatnonzero(np.all(moved or [False], axis=0)).tolist()

    def split(self, place: int) -> tuple[int, int]:
        """An answer's test object and, if it is a distance, its training object."""
        return divmod(int(place), len(self.task.labels) if self.form == "distances" else 1)

    def _fits(self, slips: Slips) -> bool:
        # Once objects are in the wrong cells, programs get their figures in too many ways to tell.
        task, answers = self.task.under(slips), self.answers
        if self.form == "matrix" and any(slip.stage is Stage.CELLS for slip in slips):
            unmoved = tuple(slip for slip in slips if slip.stage is not Stage.CELLS)
            if (task.scores(slips).matrix != task.scores(unmoved).matrix).any():
                answers = [each for each in answers if each.kind == "matrix"]
        return all(each.fits(self.task, slips) for each in answers)


@dataclass
class Paper:
    """One student's answers, in a file or a folder."""

    path: str
    marks: list[Mark] = field(default_factory=list)
    doubts: list[tuple[str, str]] = field(default_factory=list)  # a metric or "", and a sentence

    def verdict(self, metric: str = "") -> str:
        """On one metric, which is nothing if it has no answers; or on all."""
        marks = [mark for mark in self.marks if metric in ("", mark.task.run.name)]
        if not all(mark.agrees for mark in marks):
            return DIFFERS
        if any(not metric or about in ("", metric) for about, _ in self.doubts):
            return CANNOT_TELL
        return AGREES if any(mark.form in FORMS for mark in marks) else ""

    def absent(self, metric: str) -> list[str]:
        """The forms that a metric has no answers of."""
        kinds = [a.kind for m in self.marks if m.task.run.name == metric for a in m.answers]
        return [form for form in FORMS if not any(form in kind for kind in kinds)]

    @property
    def unshown(self) -> list[str]:
        """The slips that would have given all the same answers."""
        return _names(s for mark in self.marks for s in mark.fitting if self._support(mark, s) >= 0)

    def name_slips(self) -> None:
        """One program wrote it all, so the slips that its other answers bear out are preferred."""
        wrong = [mark for mark in self.marks if not mark.agrees]
        swaps = {(m.task.run.name, name): m for m in wrong for name in m.right_for}
        for mark in wrong:
            support = {slips: self._support(mark, slips) for slips in mark.fitting}
            mark.slips = [slips for slips in support if support[slips] == max(support.values())]
        for (own, other), mark in swaps.items():
            if (other, own) in swaps:
                words = f"and {metric_named(other).title} under each other's names"
                slip = mark.right_for[other]._replace(name="swapped-metrics", words=words)
                mark.slips = [(slip,)]

    def _support(self, mark: Mark, slips: Slips) -> int:
        """How many other answers have these slips, less how many rule them out."""
        support = 0
        for other, slip in ((other, slip) for other in self.marks for slip in slips):
            if slip.name != "wrong-metric" or other.task is mark.task:
                fits = any(each.words == slip.words for pair in other.fitting for each in pair)
                is_tried = any(each.words == slip.words for (each,) in other.tried)
                support += (fits and not other.agrees) - (is_tried and not fits)
        return support


class Found(NamedTuple):
    passage: Passage
    task: Task
    best: Answers | None  # the reading with fewest faults


class Marker:
    """Marks answers to one data set."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._task, self._is_final = cache(self._make_task), len(plan.request.metrics) == 1

    def paper(self, path: str) -> Paper:
        paper, files = Paper(path), files_of(path)
        for file in files:
            place = f"{os.path.relpath(file, path)}: " if file != path else ""
            try:
                marks, doubts = self._file(file, os.path.relpath(file, os.path.dirname(path)))
            except InputError as error:
                marks, doubts = [], [("", str(error))]
            paper.marks += marks
            paper.doubts += [(metric, place + text) for metric, text in doubts]
        if not paper.verdict():
            paper.doubts.append(("", "No distances, decisions, matrix or figures were found."))
        order = [*FORMS, "working"]
        paper.marks.sort(key=lambda mark: order.index(mark.form))
        paper.marks.sort(key=lambda m: m.task.run.chooses or listing_order(m.task.run.name))
        return paper

    def _make_task(self, metric: str) -> Task:
        run = self._plan.runs[0]
        if metric == run.name:
            return Task(run)
        if cause := metric_named(metric).unfit(run.experiment.numeric):
            raise InputError(f"{cause}, so its answers cannot be checked.")
        return Task(run.but(metric=metric_named(metric).name))

    def _file(self, path: str, name: str) -> tuple[list[Mark], list[tuple[str, str]]]:
        """A file's marks and doubts. Its `name` may say which metric it is of."""
        experiment = self._plan.experiment
        lines = [*with_metrics([*read_lines(path, experiment)])]
        passages, rest = _from_sheet(lines, experiment)
        passages += AnswerReader(rest, experiment).passages()
        titles = {line.metric for line in lines if line.metric}
        named, first = metrics_in(name) or [*titles], self._plan.runs[0].name
        found = []
        for passage in passages:
            metric = passage.lines[0].metric or (named[0] if len(named) == 1 else first)
            task = self._task(first if self._is_final else metric)
            options = passage.readings  # of which the working takes every distance, as slips do
            readings = [a for a in options if a.kind not in WORKING or not why_untried(task)]
            best = min(readings, key=lambda each: each.wrong(task, RIGHT).sum(), default=None)
            found.append(Found(passage, task, best))
        stated = re.findall(STATED_K, " ".join(line.words for line in lines), re.I)
        other_ks = {re.sub(r"\D", "", text) for text in stated} - {str(self._plan.k)}
        plain = {x.passage.lines[0].metric for x in found if x.best and x.best.sure.any()}
        is_unnamed = not named or (None in plain and max(len(titles), len(plain)) > 1)
        with_matrix = {each.task for each in found if each.best and each.best.kind == "matrix"}
        marks, doubts = dict[tuple[Task, str], Mark](), []
        for passage, task, best in found:
            doubt = self._doubt(Found(passage, task, best), found, other_ks, is_unnamed)
            if doubt or not best:
                doubts.append((task.run.name, f"The values on {_spans(passage.lines)} {doubt}."))
                continue
            form = next((form for form in FORMS if form in best.kind), "working")
            if form == "figures" and best.places.min() >= figure_place("objects", 0, task.classes):
                form = "working"  # the data's own sizes show nothing
            form = "matrix" if form == "figures" and task in with_matrix else form
            mark = marks.setdefault((task, form), Mark(path, task, form))
            mark.answers.append(best)
            mark.lines += passage.lines
        return [*marks.values()], [*dict.fromkeys(doubts)]

    def _doubt(self, one: Found, found: list[Found], other_ks: set[str], is_unnamed: bool) -> str:
        """Why nothing can be told of a passage, unless it is right or plainly wrong."""
        passage, task, best = one
        if best and not best.wrong(task, RIGHT).any():
            return ""
        if not best or best.fits(task, RIGHT):
            share = best.wrong(task, RIGHT).argmax() / len(best.values) if best else 0
            start = quoted(passage.lines[int(share * len(passage.lines) + 1e-9)].text.strip())
            return passage.doubt or f"look like answers, but could not be matched: {start}"
        titles = {each.passage.lines[0].metric for each in found}
        title, run = passage.lines[0].metric or task.run.name, task.run
        if len(titles) > 1 and title != run.name and self._is_final:
            return f"are titled {title}, and --metric asks for {run.name}"
        flags = task.decisions(RIGHT) == task.truth
        if best.kind == "decisions" and np.array_equal(best.values, flags):
            return "may be wrong decisions, or say which decisions are correct"
        if other_ks and "distances" not in best.kind:
            return f"may be wrong for k = {self._plan.k}, or meant for k = {min(other_ks)}"
        answers = [each.best for each in found if each.best and each.task is task]
        runs = [a for a in answers if a.kind == best.kind and np.array_equal(a.places, best.places)]
        if any(not each.wrong(task, RIGHT).any() for each in runs):
            return "may be a wrong run beside a right one, or answers to something else"
        together = [best] if runs[1:] or len(titles) > 1 else answers
        for name in other_metrics(task.run) if is_unnamed and not self._is_final else ():
            other = self._task(name)
            if all(each.fits(other, RIGHT) for each in together):
                return f"may be wrong for {run.title}, or right for {other.run.title} (--metric)"
        return ""


def papers_in(paths: Sequence[str]) -> list[str]:
    """A file each, or each file and folder in a folder."""
    papers = []
    for path in map(os.path.expanduser, paths):
        papers += sorted(map(str, Path(path).glob("[!.]*"))) if os.path.isdir(path) else [path]
    if not papers:
        raise InputError(f"{listed(paths)} holds no files. Name the answers.")
    return papers


def files_of(paper: str) -> list[str]:
    """A paper's file, or all in its folder but for programs."""
    files = (each for each in Path(paper).glob("**/[!.]*") if each.suffix.lower() not in PROGRAMS)
    return sorted(map(str, filter(Path.is_file, files))) if os.path.isdir(paper) else [paper]


def sets_in(folder: str) -> dict[int, str]:
    """The folders of exercise sets by their numbers; none if it holds a data set itself."""
    root = Path(folder).expanduser()
    sets = (each.parent for each in root.glob("*/train.txt") if each.parent.name.isdecimal())
    return {} if any(root.glob("train.*")) else {int(s.name): str(s) for s in sorted(sets)}


def answer_sheet(plan: Plan) -> Iterator[str]:
    """The lines of an empty sheet."""
    yield "Write each answer after its = sign, with a dash for not covered. Blanks are left out.\n"
    for run in plan.runs:
        yield f"\n{run.title}\n"
        yield from (f"{label} = \n" for label in sheet_labels(plan.experiment))


def _from_sheet(lines: list[Line], experiment: Experiment) -> tuple[list[Passage], list[Line]]:
    """The answers on the lines of an answer sheet, and the other lines."""
    labels, found, rest = sheet_labels(experiment), defaultdict(list), []
    for each in lines:
        label, _, text = " ".join(each.text.replace("=", " = ").split()).rpartition(" =")
        if label not in labels:
            rest.append(each)
        elif text:
            kind, place = labels[label]
            number = read_entry(kind, text, experiment.dataset.classes)
            found[each.metric, number and kind].append((each, place, number))
    passages = []
    for (_, readable), entries in found.items():
        own, places, numbers = zip(*entries, strict=True)
        readings = [Answers.of(readable, places, numbers, sure=True)] if readable else []
        passages.append(Passage(own, readings))
    return passages, rest


@dataclass(frozen=True)
class Check:
    """The verdicts: in full on one paper, and as a table on many."""

    plan: Plan
    papers: Sequence[Paper]
    unanswered: Sequence[str] | None = None  # of the sets, if there are sets

    @classmethod
    def of(
        cls, plan: Plan, paths: list[str], sets: dict[int, str], plan_of: Callable[[str], Plan]
    ) -> Check:
        """With `sets`, each paper is marked against the one whose number its name begins with."""
        marker = cache(lambda folder: Marker(plan_of(folder) if folder else plan))
        papers, unanswered = [], dict(sets)
        for path in progress.steps(paths, "Checking"):
            number = next(map(int, re.findall(r"^\d{1,9}", Path(path).name)), -1)
            unanswered.pop(number, None)
            if sets and number not in sets:
                papers.append(Paper(path, doubts=[("", "Its name begins with no set's number.")]))
            else:
                papers.append(marker(sets.get(number)).paper(path))
                papers[-1].name_slips()
        return cls(plan, papers, [*unanswered.values()] if sets else None)

    @property
    def status(self) -> int:
        return max(VERDICTS.index(paper.verdict()) for paper in self.papers)

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN check")
        if self.papers[1:] or self.unanswered is not None:
            yield from self._table()
            return
        (paper,) = self.papers
        for task, marks in groupby(paper.marks, lambda mark: mark.task):
            yield _compared(paper, task, [*marks])
        for _, text in paper.doubts:
            yield line(("Cannot tell.", STYLES[CANNOT_TELL]), f" {text}")
        if paper.doubts:
            yield line(TEMPLATE)
        if paper.verdict() == DIFFERS:
            yield from _first_difference(next(mark for mark in paper.marks if not mark.agrees))
        elif paper.verdict() == AGREES:
            yield from _limits([paper])

    def _table(self) -> Iterator[Block]:
        (student, _, *metrics, _, _, _), *rows = self.rows()
        cells = []
        for name, _, *found, slips, missing, _ in rows:
            forms = ", ".join(each for each in missing.split(", ") if each not in metrics)
            notes = "; ".join(filter(None, [slips, forms and f"no {forms}"]))
            cells.append([(cell, STYLES.get(cell, "")) for cell in (name, *found, notes)])
        yield Listing([student, *metrics, "slip; missing"], cells, "<")
        verdicts = Counter(paper.verdict() for paper in self.papers)
        yield line(" · ".join(f"{name}: {verdicts[name]}" for name in VERDICTS))
        for paper in filter(lambda paper: paper.doubts, self.papers):
            yield line(f"{Path(paper.path).name}: {paper.doubts[0][1]}")
        if any(paper.doubts for paper in self.papers):
            yield line(TEMPLATE)
        yield from _limits([paper for paper in self.papers if paper.verdict() == AGREES])

    def rows(self) -> Iterator[Sequence[str]]:
        found = (mark.task.run for paper in self.papers for mark in paper.marks)
        titles = {run.name: run.title for run in (*self.plan.runs, *found)}
        yield ["student", "verdict", *titles.values(), "slip", "missing", "doubt"]
        for paper in self.papers:
            verdicts = {name: paper.verdict(name) for name in titles}
            wrong = [mark for mark in paper.marks if not mark.agrees]
            slips = dict.fromkeys(" or ".join(_names(mark.slips, " + ")[:3]) for mark in wrong)
            absent = {form for mark in paper.marks for form in paper.absent(mark.task.run.name)}
            missing = [titles[name] for name in titles if not verdicts[name]]
            missing += [form for form in FORMS if form in absent]
            yield [
                Path(paper.path).name,
                paper.verdict(),
                *(verdict or MISSING for verdict in verdicts.values()),
                "; ".join(each or "no known slip" for each in slips),
                ", ".join(missing),
                " ".join(text for _, text in paper.doubts),
            ]
        for folder in self.unanswered or ():
            yield [Path(folder).name, "", *[MISSING] * len(titles), "", "answers", ""]

    def data(self) -> dict[str, Any]:
        results = []
        for paper in self.papers:
            start = {"answers": paper.path, "verdict": paper.verdict(), **NO_RESULT}
            results += [start | _mark_data(paper, mark) for mark in paper.marks]
            results += [start | {"metric": m or None, "error": text} for m, text in paper.doubts]
        return plan_data(self.plan) | {"results": results, "unanswered": self.unanswered or []}


def _mark_data(paper: Paper, mark: Mark) -> dict[str, Any]:
    return {
        "answers": mark.path,
        "metric": mark.task.run.name,
        "form": mark.form,
        "agrees": mark.agrees,
        "differing": [at + 1 for at in mark.differing],
        "slips": _names((slip,) for slips in mark.slips for slip in slips),
        "unshown": _names(slips for slips in mark.fitting if mark.agrees),
        "lines": sorted({each.number for each in mark.lines}),
        "absent": paper.absent(mark.task.run.name),
    }


def _terms(task: Task) -> int:
    attributes = len(task.run.dataset.attributes)
    return len(task.objects) * len(task.labels) * (attributes + TERMS_OF_A_VOTE)


def why_untried(task: Task) -> str | None:
    if task.run.chooses:
        return "The slips are not tried, since each fold chooses a method of its own."
    return "The data is too large to try the slips on." if _terms(task) > MOST_TERMS else None


def _names(programs: Iterable[Slips], joint: str = "") -> list[str]:
    return [*dict.fromkeys(joint.join(slip.name for slip in slips) for slips in programs)]


def _spans(lines: Iterable[Line]) -> str:
    """lines 3–10 and 14"""
    numbers = sorted({each.number for each in lines})
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda x: x[1] - x[0])]
    spans = ["–".join(map(str, dict.fromkeys([run[0], run[-1]]))) for run in runs]
    if spans[3:]:
        return f"{len(numbers):,} lines from {numbers[0]} to {numbers[-1]}"
    return f"{'lines' if numbers[1:] else 'line'} {listed(spans)}"


def _compared(paper: Paper, task: Task, marks: list[Mark]) -> Text:
    """What was compared under one metric, from which lines, what was absent, and what differs."""
    run, compared, faults = task.run, [], []
    for mark in marks:
        unit = FORMS[mark.form][0] if mark.form in FORMS else "working value"
        count = counted(sum(len(each.values) for each in mark.answers), unit)
        file = "" if mark.path == paper.path else f"{Path(mark.path).name}, "
        compared.append(f"{count} ({file}{_spans(mark.lines)})")
        if not mark.agrees:
            names = [clip(object_name(run.experiment.test_name(at))) for at in mark.differing]
            where = f", at {listed(names, 8)}" if names else ""
            cause = why_untried(task) or "No known slip gives these answers."
            if mark.slips:
                cause = slip_sentence(f"These are the answers of {run.title}", mark.slips[:4])
            wrong = sum(map(np.sum, mark.wrong))
            faults.append(line(f" It differs in {wrong:,} of {count}{where}. ", (cause, "bold")))
    verdict = paper.verdict(run.name) or CANNOT_TELL
    facts = "; ".join([listed(compared), *(f"no {form}" for form in paper.absent(run.name))])
    return line(f"{run.title}: ", (verdict, STYLES[verdict]), f". Compared: {facts}.", *faults)


def _limits(papers: list[Paper]) -> Iterator[Block]:
    """What agreement does not prove."""
    unshown = [*dict.fromkeys(name for paper in papers for name in paper.unshown)]
    if cause := next((why_untried(paper.marks[0].task) for paper in papers), None):
        yield line(f"{cause} {REVEALING}")
    elif unshown:
        yield line(f"This data could not have shown {listed(unshown, 20, 'or')}. {REVEALING}")


def _first_difference(mark: Mark) -> Iterator[Block]:
    task, run, classes = mark.task, mark.task.run, mark.task.run.dataset.classes
    answers, wrong = next(x for x in zip(mark.answers, mark.wrong, strict=True) if x[1].any())
    place, given = int(answers.places[wrong][0]), answers.values[wrong][0]
    right = answers.right(task, RIGHT).middle[wrong][0]
    values: list[Part] = [f"{given:.12g}", "0/0" if np.isnan(right) else f"{right:.7g}"]
    working: Iterable[Block] = chain(matrix_blocks(run.result()), [recall_line()])
    if answers.kind == "matrix":
        row, column = divmod(place, len(classes))
        what = f"row {clip(classes[row])}, column {clip(classes[column])}"
    elif answers.kind == "figures":
        figure, label = divmod(place, len(classes) + 1)
        what = f"the {FIGURES[figure]} of {clip([*classes, 'all classes'][label])}"
    else:
        number, column = mark.split(place)
        explanation = Explanation(examine(run, number))
        what, working = explanation.name, case_blocks(explanation, terms=False)
        if mark.form == "decisions":
            values = [class_tag(classes, int(label)) for label in (given, right)]
        elif answers.kind == "distances":
            name = run.experiment.train_name(run.experiment.train_rows[column])
            what = f"d({what}, {clip(object_name(name))})"
    yield Heading(f"The first difference, under {run.heading}")
    yield line(f"For {what} the answers have ", values[0], ", and the method has ", values[1], ".")
    yield from working
