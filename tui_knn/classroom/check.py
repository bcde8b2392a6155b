"""Marking students' answers: they agree, they differ, or nothing can be told."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import chain, combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.text import Text

from tui_knn import progress
from tui_knn.classroom.answers import FIGURES, WORKING, Answers, read_entry, sheet_labels
from tui_knn.classroom.lines import STATED_K, Line, metrics_in, read_lines, with_metrics
from tui_knn.classroom.reading import AnswerReader, Passage
from tui_knn.classroom.slips import RIGHT, Slips, Stage, Task, other_metrics, slip_sentence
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
MOST_TERMS_FOR_TWO = 2_000_000
PROGRAMS = (".c", ".cpp", ".cs", ".h", ".java", ".js", ".m", ".py", ".r", ".class", ".exe")
CRASH = re.compile(r"Traceback|Exception|[a-z]Error\b|Segmentation fault|Wyjątek")
OF_ONE_METRIC = "wrong-metric", "extra-root", "class-in-distance"
REVEALING = "Every slip shows on the data that tui-knn generate DIR --kind revealing writes."
TEMPLATE = "check --template writes an answer sheet that is always read."


@dataclass(eq=False)
class Mark:
    """How one file's answers of one form compare, under one metric."""

    path: str
    task: Task
    form: str  # one of FORMS, or "working"
    answers: list[Answers] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @cached_property
    def wrong(self) -> list[tuple[Answers, int]]:
        """Each answer that is surely wrong, as its group and its position there."""
        masks = ((each, each.wrong(self.task, RIGHT) & each.sure) for each in self.answers)
        return [(each, at) for each, mask in masks for at in np.flatnonzero(mask).tolist()]

    @property
    def differing(self) -> list[int]:
        """The objects with a wrong distance or decision."""
        width = {"distances": len(self.task.labels), "decisions": 1}.get(self.form)
        return sorted({int(each.places[at]) // width for each, at in self.wrong if width})


@dataclass
class Paper:
    """One student's answers, in a file or a folder."""

    path: str
    marks: list[Mark] = field(default_factory=list)
    doubts: list[tuple[str, str]] = field(default_factory=list)  # a metric or "", and a sentence
    crash: str = ""  # a sentence, if the program seems to have stopped with an error

    def verdict(self, metric: str = "") -> str:
        """On one metric, which is nothing if it has no answers; or on all."""
        marks = [mark for mark in self.marks if metric in ("", mark.task.run.name)]
        if any(mark.wrong for mark in marks):
            return DIFFERS
        if any(not metric or about in ("", metric) for about, _ in self.doubts):
            return CANNOT_TELL
        return AGREES if any(mark.form in FORMS for mark in marks) else ""

    def absent(self, task: Task) -> list[str]:
        """The forms that a metric has no answers of."""
        kinds = [each.kind for mark in self.marks if mark.task is task for each in mark.answers]
        return [form for form in FORMS if not any(form in kind for kind in kinds)]

    @cached_property
    def programs(self) -> dict[Task, list[Slips]]:
        """The slips that give all of a metric's answers. Where it agrees, they could not show."""
        wrong = {mark.task for mark in self.marks if mark.wrong}
        found, ruled_out = dict[Task, list[Slips]](), set[str]()
        for task in dict.fromkeys(mark.task for mark in self.marks):
            marks = [mark for mark in self.marks if mark.task is task and mark.form in FORMS]
            last = max((FORMS[mark.form][1] for mark in marks), default=0)
            tried = [] if task.why_untried else [x for x in task.slips if x.stage <= last]
            fits = partial(_gives, [each for mark in marks for each in mark.answers], task)
            found[task] = [(slip,) for slip in tried if fits((slip,))]
            if task not in wrong:  # and all metrics share the code that votes and counts
                shared = (slip for slip in tried if slip.name not in OF_ONE_METRIC)
                ruled_out |= {slip.words for slip in shared if (slip,) not in found[task]}
            elif not found[task] and task.terms <= MOST_TERMS_FOR_TWO:
                pairs = combinations(tried, 2)
                found[task] = [(a, b) for a, b in pairs if a.name != b.name and fits((a, b))]
        found = {t: [x for x in found[t] if not ruled_out & {s.words for s in x}] for t in found}
        alone = ((task, x[0]) for task in wrong for x in found[task] if len(x) == 1)
        runs = {(task.run.name, task.under((x,)).run.name): (task, x) for task, x in alone}
        for (own, other), (task, slip) in runs.items():
            if own != other and (other, own) in runs:
                words = f"and {metric_named(other).title} under each other's names"
                found[task] = [(slip._replace(name="swapped-metrics", words=words),)]
        return found

    def unshown(self, mark: Mark) -> list[str]:
        """The slips that would have given the same right answers."""
        is_right = self.verdict(mark.task.run.name) != DIFFERS
        return _names(self.programs[mark.task]) if is_right else []


def _gives(given: list[Answers], task: Task, slips: Slips) -> bool:
    """Whether a program with these slips gives them all. Its figures may not use its cells."""
    apart = tuple(slip for slip in slips if slip.stage is not Stage.CELLS)
    return all(x.fits(task, slips) or (x.kind == "figures" and x.fits(task, apart)) for x in given)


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
        paper, order = Paper(path), [*FORMS, "working"]
        for file in files_of(path):
            place = f"{os.path.relpath(file, path)}: " if file != path else ""
            try:
                doubts = dict.fromkeys(self._mark(paper, file))
            except InputError as error:
                doubts = {("", str(error)): None}
            paper.doubts += [(metric, place + text) for metric, text in doubts]
        if not paper.verdict():
            paper.doubts.append(("", "No distances, decisions, matrix or figures were found."))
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

    def _mark(self, paper: Paper, path: str) -> Iterator[tuple[str, str]]:
        """Add a file's marks to the paper, and yield its doubts."""
        lines = [*with_metrics([*read_lines(path, self._plan.experiment)])]
        if crashed := [each for each in lines if CRASH.search(each.text)]:
            paper.crash = f"The program seems to have crashed: {quoted(crashed[-1].text.strip())}."
        titles = {each.metric for each in lines if each.metric}
        named = metrics_in(os.path.relpath(path, os.path.dirname(paper.path) or ".")) or [*titles]
        found, first = [], self._plan.runs[0].name
        for passage in _passages(lines, self._plan.experiment):
            metric = passage.lines[0].metric or (named[0] if len(named) == 1 else first)
            task = self._task(first if self._is_final else metric)
            options = passage.readings  # of which the working takes every distance, as slips do
            readings = [a for a in options if a.kind not in WORKING or not task.why_untried]
            best = min(readings, key=lambda each: each.wrong(task, RIGHT).sum(), default=None)
            found.append(Found(passage, task, best))
        stated = re.findall(STATED_K, " ".join(each.words for each in lines), re.I)
        other_ks = {re.sub(r"\D", "", text) for text in stated} - {str(self._plan.k)}
        plain = {x.passage.lines[0].metric for x in found if x.best and x.best.sure.any()}
        is_unnamed = not named or (None in plain and max(len(titles), len(plain)) > 1)
        with_matrix = {each.task for each in found if each.best and each.best.kind == "matrix"}
        marks: dict[tuple[Task, str], Mark] = {}
        for passage, task, best in found:
            doubt = self._doubt(Found(passage, task, best), found, other_ks, is_unnamed)
            if doubt or not best:
                yield task.run.name, f"The values on {_spans(passage.lines)} {doubt}."
                continue
            form = next((form for form in FORMS if form in best.kind), "working")
            if form == "figures" and FIGURES[best.places.min() // (task.classes + 1)] == "objects":
                form = "working"  # the data's own sizes show nothing
            form = "matrix" if form == "figures" and task in with_matrix else form
            mark = marks.setdefault((task, form), Mark(path, task, form))
            mark.answers.append(best)
            mark.lines += passage.lines
        paper.marks += marks.values()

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


def _passages(lines: list[Line], experiment: Experiment) -> Iterator[Passage]:
    """The answers on the lines of an answer sheet, and then those on each metric's other lines."""
    labels, entries, rest = sheet_labels(experiment), defaultdict(list), defaultdict(list)
    for each in lines:
        label, _, text = " ".join(each.text.replace("=", " = ").split()).rpartition(" =")
        if label not in labels:
            rest[each.metric].append(each)
        elif text:
            kind, place = labels[label]
            number = read_entry(kind, text, experiment.dataset.classes)
            entries[each.metric, number and kind].append((each, place, number))
    for (_, readable), found in entries.items():
        own, places, numbers = zip(*found, strict=True)
        yield Passage(own, [Answers.of(readable, places, numbers, sure=True)] if readable else [])
    for section in rest.values():
        yield from AnswerReader(section, experiment).passages()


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
        return cls(plan, papers, [*unanswered.values()] if sets else None)

    @property
    def status(self) -> int:
        return max(VERDICTS.index(paper.verdict()) for paper in self.papers)

    def blocks(self) -> Iterator[Block]:
        yield from opening(self.plan, "k-NN check")
        is_class = bool(self.papers[1:]) or self.unanswered is not None
        if is_class:
            yield from self._table()
        else:
            yield from (_compared(self.papers[0], task) for task in self.papers[0].programs)
        for paper in self.papers:
            start = f"{Path(paper.path).name}:" if is_class else ("Cannot tell.", "bold yellow")
            yield from (line(start, f" {text}") for _, text in paper.doubts[: is_class or None])
            if paper.crash:
                yield line(line(start, " ") if is_class else "", paper.crash)
        if any(paper.doubts for paper in self.papers):
            yield line(TEMPLATE)
        if not is_class and self.papers[0].verdict() == DIFFERS:
            yield from _first_difference(next(mark for mark in self.papers[0].marks if mark.wrong))
        right = [(x, mark) for x in self.papers if x.verdict() == AGREES for mark in x.marks]
        unshown = [*dict.fromkeys(name for paper, mark in right for name in paper.unshown(mark))]
        if cause := right and right[0][1].task.why_untried:
            yield line(f"{cause} {REVEALING}")
        elif unshown:
            yield line(f"This data could not have shown {listed(unshown, 20, 'or')}. {REVEALING}")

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

    def rows(self) -> Iterator[Sequence[str]]:
        found = (mark.task.run for paper in self.papers for mark in paper.marks)
        titles = {run.name: run.title for run in (*self.plan.runs, *found)}
        yield ["student", "verdict", *titles.values(), "slip", "missing", "doubt"]
        for paper in self.papers:
            verdicts = [paper.verdict(name) or MISSING for name in titles]
            wrong = (_names(paper.programs[mark.task])[:3] for mark in paper.marks if mark.wrong)
            slips = dict.fromkeys(" or ".join(names) or "no known slip" for names in wrong)
            missing = [title for name, title in titles.items() if not paper.verdict(name)]
            missing += [f for f in FORMS if any(f in paper.absent(task) for task in paper.programs)]
            doubts = " ".join([*(text for _, text in paper.doubts), paper.crash]).strip()
            notes = "; ".join(slips), ", ".join(missing), doubts
            yield [Path(paper.path).name, paper.verdict(), *verdicts, *notes]
        for folder in self.unanswered or ():
            yield [Path(folder).name, "", *[MISSING] * len(titles), "", "answers", ""]

    def data(self) -> dict[str, Any]:
        results = [each for paper in self.papers for each in _results(paper)]
        return plan_data(self.plan) | {"results": results, "unanswered": self.unanswered or []}


def _results(paper: Paper) -> Iterator[dict[str, Any]]:
    """An entry of JSON for each mark and each doubt."""
    start: dict[str, Any] = {"answers": paper.path, "verdict": paper.verdict(), "form": None}
    start |= {"error": None, "agrees": False, "differing": (), "slips": (), "crash": paper.crash}
    for mark in paper.marks:
        programs = paper.programs[mark.task] if mark.wrong else []
        yield start | {
            "answers": mark.path,
            "metric": mark.task.run.name,
            "form": mark.form,
            "agrees": not mark.wrong,
            "differing": [at + 1 for at in mark.differing],
            "slips": _names((x,) for x in chain(*programs) if x.stage <= FORMS[mark.form][1]),
            "unshown": paper.unshown(mark),
            "lines": sorted({each.number for each in mark.lines}),
            "absent": paper.absent(mark.task),
        }
    yield from (start | {"metric": metric or None, "error": text} for metric, text in paper.doubts)


def _names(programs: Iterable[Slips]) -> list[str]:
    return [*dict.fromkeys(" + ".join(slip.name for slip in slips) for slips in programs)]


def _spans(lines: Iterable[Line]) -> str:
    """line 3, lines 3–10, or 5 lines from 3 to 10"""
    first, *rest = sorted({each.number for each in lines})
    if rest and rest[-1] - first > len(rest):
        return f"{len(rest) + 1:,} lines from {first} to {rest[-1]}"
    return f"lines {first}–{rest[-1]}" if rest else f"line {first}"


def _compared(paper: Paper, task: Task) -> Text:
    """What was compared under one metric, from which lines, what was absent, and what differs."""
    run, compared = task.run, []
    faults: list[Part] = []
    for mark in (mark for mark in paper.marks if mark.task is task):
        unit = FORMS[mark.form][0] if mark.form in FORMS else "working value"
        count = counted(sum(len(each.values) for each in mark.answers), unit)
        file = "" if mark.path == paper.path else f"{Path(mark.path).name}, "
        compared.append(f"{count} ({file}{_spans(mark.lines)})")
        if mark.wrong:
            names = [clip(object_name(run.experiment.test_name(at))) for at in mark.differing]
            where = f", at {listed(names, 8)}" if names else ""
            faults.append(f" It differs in {len(mark.wrong):,} of {count}{where}.")
    if faults:
        cause = task.why_untried or "No known slip gives these answers."
        if programs := paper.programs[task]:
            cause = slip_sentence(f"These are the answers of {run.title}", programs[:4])
        faults += [" ", (cause, "bold")]
    verdict = paper.verdict(run.name) or CANNOT_TELL
    facts = "; ".join([listed(compared), *(f"no {form}" for form in paper.absent(task))])
    return line(f"{run.title}: ", (verdict, STYLES[verdict]), f". Compared: {facts}.", *faults)


def _first_difference(mark: Mark) -> Iterator[Block]:
    task, run, classes = mark.task, mark.task.run, mark.task.run.dataset.classes
    answers, at = mark.wrong[0]
    place, given = int(answers.places[at]), answers.values[at]
    right = answers.right(task, RIGHT).middle[at]
    values: list[Part] = [f"{given:.12g}", "0/0" if np.isnan(right) else f"{right:.7g}"]
    working: Iterable[Block] = chain(matrix_blocks(run.result()), [recall_line()])
    if answers.kind == "matrix":
        row, column = divmod(place, len(classes))
        what = f"row {clip(classes[row])}, column {clip(classes[column])}"
    elif answers.kind == "figures":
        figure, label = divmod(place, len(classes) + 1)
        whose = f"in class {clip(classes[label])}" if label < len(classes) else "in total"
        what = f'"{FIGURES[figure]}" {whose}'
    else:
        number, column = divmod(place, len(task.labels) if mark.form == "distances" else 1)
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
