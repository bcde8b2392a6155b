"""A file of answers as lines of values and names, with what the words between them mean."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import filterfalse, groupby, islice, pairwise
from typing import Any, NamedTuple

from tui_knn.classroom.answers import DASH, FIGURES, UNCOVERED, ClassNames, Number, typed_number
from tui_knn.classroom.slips import RATIOS
from tui_knn.data.files import opened
from tui_knn.data.formats.sheet import workbook_of
from tui_knn.errors import InputError
from tui_knn.knn.metrics import METRICS
from tui_knn.study.experiment import Experiment

MOST_BYTES, BYTES_FOR_A_LINE = 10_000_000, 20
SPARE_BYTES, BYTES_FOR_A_DISTANCE = 200_000, 400  # so that the wrong file is refused at once

NO_CLASS = -2
_SPELLINGS = {
    "euclidean": "eu[ck]l",
    "canberra": "[ck]ana?ber(?!\\w*[-_ ]abs)",
    "canberra-abs": "[ck]ana?ber\\w*[-_ ]abs",
    "chebyshev": "(?:ts?)?c[hz][ey]b[yie]",
    "manhattan": "manhat|city[-_ ]?block|taxicab|miejsk",
    "cosine": "[ck]osin",
    "minkowski": r"minkowski\w*?[:_ -]?\d+(?:\.\d+)?",
}
_METRICS = {name: re.compile(rf"(?<![a-z])(?:{_SPELLINGS.get(name, name)})") for name in METRICS}
# What words mean, in English and in Polish without its accents. The first that fits counts.
_MEANINGS = {
    "aside": r"(?:per|by|each) class|classes",
    "TPR": r"true.?pos[a-z]*(?:.?rate)?|tp.?rate|tpr[a-z]?|precision|precyzja",
    "balanced": r"balanced(?:.accuracy)?",
    "accuracy": r"acc(?!ord|ept|ess|ou)[a-z]*|dokladnosc[a-z]*|skutecznosc|trafnosc|poprawnosc",
    "coverage": r"cov(?!ered)[a-z]*|pokryci[a-z]*",
    "score": r"score|recall|czulosc",
    "wrong": r"(?:not|in|nie)(?: jest)? ?(?:correct|right|poprawn|prawidl)[a-z]*|wrong[a-z]*|"
    r"false|errors?|miscl[a-z]*|mistakes?|bl(?:e|en|a)d[a-z]*|zle|✗|✘",
    "correct": r"correct[a-z]*|right|ok|(?:poprawn|prawidl|dobr)[a-z]*|✓|✔",
    "uncovered": UNCOVERED,
    "covered": r"covered|caught|s?chwy[a-z]*|pokryt[a-z]*",
    "objects": r"obj[a-z]*|obiekt[a-z]*|count|support|size|n|liczba|licz(?:eb)?nosc|ilosc",
    "total": r"total|overall|all|sum|(?:global|calkowit|ogol|laczn)[a-z]*|razem",
    "true": r"true|truth|actual|real|expected|(?:rzeczywis|prawdziw|oczekiw|orygin|eksper)[a-z]*",
    "decision": r"(?:pred|deci|decyz|assign|otrzym|dost|przypis|przewid)[a-z]*|gets|got|"
    r"answer|verdict|(?:classif|[sz]a?klasyf)[a-z]*",
    "class": r"class|klas[ayie]*|c|concept|koncept[a-z]*",
    "near": r"(?:neighb|near|sasi|najbliz)[a-z]*",
    "metric": r"metric|metryk[ai]",
    "best": r"best|winner|najlep[a-z]*",
    "prompt": r"menu|choose|choice|pick|select|enter|press|wybierz|wybor|podaj|[nw]a?cisnij",
    "other": r"(?:train|tren|uczac|sredni|cross)[a-z]*|trn|mean|avg|average|macro|weighted|far",
    "chatter": r"(?:load|wczyt|testow|attrib|atryb|zad|cwicz|lab|stud|ind)[a-z]*|seed|set|code",
}
_WORDS = re.compile("|".join(f"(?<![a-z])(?P<{a}>{b})(?![a-z])" for a, b in _MEANINGS.items()))
STATED_K = r"\bk ?(?:[=:]|is) ?\d+|\b\d+-?NN\b"
_PROSE = rf"{_SPELLINGS['minkowski']}|no\.? of|true\W+(?:as|pos)|^\W*(?:{UNCOVERED}) ?[:=](?= ?\d)"
_UNSEEN: dict[str, Any] = {  # what is no answer, however it looks, and what stands in its place
    r"\x1b\[[\d;]*m|(?<=\d) (?=%)|\barray(?=\()|\bdtype[=:] ?\w+|Accuracy is recall.*": "",
    r"\bnp\.\w+\(([^()\n]*)\)": r"\1",
    r"(?m)^ *\[\d+,?\] (?=.*\w)|\[,\d+\]": " ",  # R numbers its rows and columns
    r"(?i)\b(?:time|czas|took)\b[^\d\n]{,20}[\d.,:]+|[\d.,]+ ?m?s(?:e[ck]\w*)?\b|\d+-\d+-\d+": "",
    r"(?<=\d) (?:of|out of|z|na) (?=\d)": "/",
    r"\[[^\[\]]*\]": lambda at: at[0].replace("\n", " ") + "\n" * at[0].count("\n"),  # unwrapped
    r"(?m)^(\d+),(\d\d?)$": r"\1;\2",  # two cells, more likely than one number
}
_OWN_REMARKS = (  # in tui-knn's own reports
    r"(?m)\"?tui-knn .*|command$|^(?:!|Note:).*|\((?:sign test|always|chance)\b.*|\\(?=\W)|"
    r"(?:\| +\| )?95% interval|[\d.]+–[\d.]+%(?: \|)?|\d+% of each class|baseline [\d.]+%"
)
_BETWEEN_LISTS = re.compile(r"(?<=[\])}]),\s*(?=[\[({])")
_RULE = re.compile(r"(?=.*?[-=_*#/─━═]{3})[-=_+*#/|:\s\u2500-\u257f]*+|[\s\[\]{},;]*")
_WITH_COMMA = r"(?<![\w,.(\[])\d+,\d+(?:e[-+]?\d+)?(?![,.]?\d|,\S)|(?<=[(\[])\d+,\d{3,}(?![,.]?\d)"
_DECIMAL = rf"{_WITH_COMMA}|(?:\d+\.\d+|\d+|(?<![\w.])\.\d+)(?:e[-+]?\d+)?"
_VALUE = rf"(?:(?<![\w)])-)?(?:√ ?\d+|sqrt\([\d.,]+\)|\d+ ?/ ?\d+(?![.\d])|{_DECIMAL})%?|∞"
_EMPTY = rf"{DASH}|(?:^|(?<=[,;]))(?= *[,;])|(?<=[,;])(?= *$)|(?<=\| )(?= *\|)"


@lru_cache(10_000)
def meanings(text: str, *only: str) -> tuple[str, ...]:
    """What the words in a text mean, in their order: all, or `only` some meanings."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    found = (str(each.lastgroup) for each in _WORDS.finditer(plain.replace("ł", "l")))
    return tuple(each for each in found if each in (only or _MEANINGS))


@lru_cache(10_000)
def metrics_in(text: str) -> tuple[str, ...]:
    """The metrics that a text names, in any usual spelling, each once and in their order."""
    found = ((pattern.search(text.lower()), name) for name, pattern in _METRICS.items())
    named = sorted((at.start(), name, re.findall(r"\d[\d.]*", at[0])) for at, name in found if at)
    return tuple(":".join([name, *power]) for _, name, power in named)


@lru_cache(10_000)
def wording(text: str) -> str:
    """The words of a text, without any for right or wrong."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    return " ".join(word for word in words if not meanings(word, "correct", "wrong", "true"))


class Token(NamedTuple):
    lead: str  # the text between it and the token before
    text: str
    number: Number = Number()  # of a name, the number in it
    label: int = NO_CLASS  # a class, NOT_COVERED, or neither
    kind: str = "value"  # or x or y, for the name of a test or a training object


class Cells(list[Token]):
    """A row or a column. It `is_row` if it is of values with no words between them."""

    def __init__(self, tokens: Iterable[Token] = ()) -> None:
        super().__init__(tokens)
        self.labels, self.numbers = [t.label for t in self], [t.number.value for t in self]
        self.are_classes = min(self.labels, default=NO_CLASS) > NO_CLASS
        first = min(self.numbers, default=0) == 1
        self.from_zero = [each - first for each in self.numbers]  # whether they count from 0 or 1
        self.count_up = self.from_zero == [*range(len(self))]
        has_words = any(wording(token.lead) or "+" in token.lead for token in self[1:])
        self.is_row = all(token.kind == "value" for token in self) and not has_words

    @property
    def title(self) -> str:
        """What the words before their classes say that they are."""
        found = {each for t in self if t.label >= 0 or t is self[0] for each in meanings(t.lead)}
        return next((x for x in ("true", "decision", "correct", "near", "class") if x in found), "")

    def order(self, classes: int) -> list[int]:
        """The classes in their order, if these are a list of them all."""
        is_pair = any({*token.lead} & {*":="} for token in self[1:])
        return self.labels if sorted(self.labels) == [*range(classes)] and not is_pair else []


@dataclass(eq=False)
class Line:
    number: int  # in the file
    place: int  # lines follow each other by 1, unless a blank one parts them
    text: str
    tokens: Cells
    tail: str  # the text after the last token
    under: Sequence[str] = ()  # the figures that a header above it names
    metric: str | None = None  # whose answers it holds

    def __post_init__(self) -> None:
        """`values` lack empty end cells, `name` is a test object's, `titles` head figures."""
        filled = [at for at, token in enumerate(self.tokens) if token.text]
        self.values = Cells(self.tokens[min(filled, default=0) : max(filled, default=-1) + 1])
        self.name = next((token for token in self.tokens if token.kind == "x"), None)
        self.words = " ".join([*(token.lead for token in self.tokens), self.tail])
        self.shape = (*(f"{wording(t.lead)} {t.kind}" for t in self.tokens), wording(self.tail))
        end = "".join(token.lead for token in self.tokens[-1:] if not token.text) + self.tail
        self.titles = [name for name, _ in groupby(meanings(end, *FIGURES))]
        if self.values[1:] and self.values.are_classes and meanings(end) == ("total",):
            self.titles = ["covered"]  # as the total of a matrix's row is
        elif any(t.label < 0 for t in self.values) or not {*self.titles} & {*RATIOS}:
            self.titles = []

    def says(self, *wanted: str) -> bool:
        return bool(meanings(self.words, *wanted))


NO_LINE = Line(0, 0, "", Cells(), "")


def read_lines(path: str, experiment: Experiment) -> Iterator[Line]:
    """Each line that says anything, and a line for each list in it. Raises InputError."""
    classes, distances = experiment.dataset.classes, len(experiment) * len(experiment.train_rows)
    numbered = _numbered_text(path, min(SPARE_BYTES + BYTES_FOR_A_DISTANCE * distances, MOST_BYTES))
    text = "\n".join(text for _, text in numbered)
    text = re.sub(_OWN_REMARKS, "", text) if "tui-knn " in text else text
    if re.search(r"\[\w+\][ \t]+\[\w+\]", text):  # classes in brackets head a matrix
        text = re.sub(r"\[(\w+)\]", r"\1", text)
    for unseen, plain in _UNSEEN.items():
        text = re.sub(unseen, plain, text)
    words = sorted((name for name in classes if not typed_number(name)), key=len, reverse=True)
    # A single letter keeps its case, since so many are words or symbols.
    names = [re.escape(name) if name[1:] else f"(?-i:{re.escape(name)})" for name in words]
    whole = "|".join([*names, r"[xy][_\[]?\d+", "inf(?:inity)?", UNCOVERED])
    pattern = rf"(?P<words>{STATED_K}|{_PROSE})|(?<![^\W_])(?:{whole})(?![^\W_])|{_VALUE}|{_EMPTY}"
    find, token = re.compile(pattern, re.I).finditer, cache(partial(_token, ClassNames(classes)))
    above, place, last = NO_LINE, 0, 0
    for (number, original), joined in zip(numbered, text.split("\n"), strict=False):
        place, last = place + (number > last + 1), number
        for piece in filterfalse(_RULE.fullmatch, _BETWEEN_LISTS.split(joined)):
            found = [each for each in find(piece) if each["words"] is None]
            ends = [0, *(each.end() for each in found)]
            tokens = [token(piece[ends[at] : t.start()], t[0]) for at, t in enumerate(found)]
            under = (above.titles or above.under) if place == above.place else ()
            place += 1
            above = Line(number, place, original, Cells(tokens), piece[ends[-1] :], under)
            yield above


def with_metrics(lines: list[Line]) -> Iterator[Line]:
    """Each line, or each metric's part of it, with the metric last named. A menu names none."""
    menus = set()
    for (count, _), run in groupby(lines, lambda x: (len(metrics_in(x.words)), len(x.tokens))):
        entries = [*run]
        del entries[len({metrics_in(line.words) for line in entries}) :]  # the choice among them
        if count == 1 < len(entries) and Cells(t for line in entries for t in line.tokens).count_up:
            menus |= {*entries}
    metric, header = None, NO_LINE
    for before, line in pairwise([NO_LINE, *lines]):
        names, titles = metrics_in(line.words), metrics_in(header.words)
        is_below = titles and not names and line.place == before.place + 1
        if is_below and len(line.tokens) >= len(titles):  # a column for each metric
            is_last = metrics_in(re.split(r"[,;\s]", header.tail.strip(" |"))[-1])
            tokens = line.tokens if is_last else line.tokens[:-1]
            start, cells = tokens[: -len(titles)], tokens[-len(titles) :]
            for title, cell in zip(titles, cells, strict=False):
                yield replace(line, tokens=Cells([*start, cell._replace(lead=" ")]), metric=title)
            continue
        header = line if names[1:] and not line.values else NO_LINE
        if line in menus or (names[1:] and line.values.count_up) or (names and line.says("prompt")):
            line, metric = replace(line, tokens=Cells(), tail="menu"), None
        metric = None if line.says("metric") else metric  # it may be one that has no known name
        starts = [at for at, token in enumerate(line.tokens) if metrics_in(token.lead)]
        for at, end in pairwise([0, *starts[1:], None]):
            piece = replace(line, tokens=Cells(line.tokens[at:end]), tail="" if end else line.tail)
            metric = piece.metric = next(iter(metrics_in(piece.words)), metric)
            yield piece


def _numbered_text(path: str, most_bytes: int) -> list[tuple[int, str]]:
    """The lines that are not blank. A workbook gives its first sheet, as if pasted."""
    most_lines = most_bytes // BYTES_FOR_A_LINE
    with opened([path], None) as (file,):
        lines = file.lines()
        if file.is_workbook:
            book = workbook_of(file)
            rows = (row for name in book.visible[:1] for row in book.records(name))
            lines = ((at, " ".join("; ".join(cells).split())) for at, cells in rows)
        found = [*islice(lines, most_lines + 1)]
        if file.size <= most_bytes and len(found) <= most_lines:
            return found
    raise InputError(f"The limit for this data is {most_lines:,} lines and {most_bytes:,} bytes.")


def _token(classes: ClassNames, lead: str, text: str) -> Token:
    label, name = classes.decision(text), re.fullmatch(r"([xy])\D?(\d+)", text.lower())
    if name and label is None:
        return Token(lead, text, Number(float(name[2]), 0), kind=name[1])
    number = typed_number(text.removesuffix("%")) or Number()
    return Token(lead, text, number, NO_CLASS if label is None else label)
