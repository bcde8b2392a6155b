"""A file of answers as lines of values and names, with what the words between them mean."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import filterfalse, islice
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.classroom.answers import DASH, OPEN, UNCOVERED, ClassNames, Number, typed_number
from tui_knn.data.files import opened
from tui_knn.data.formats.sheet import is_sheet, workbook_of
from tui_knn.errors import InputError
from tui_knn.knn.metrics import METRICS
from tui_knn.study.experiment import Experiment

MOST_BYTES, BYTES_FOR_A_LINE = 10_000_000, 20
SPARE_BYTES, BYTES_FOR_A_DISTANCE = 200_000, 400  # so that the wrong file is refused at once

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
    "baseline": r"baseline",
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
_WORDS = re.compile("|".join(f"(?<![a-z])({each})(?![a-z])" for each in _MEANINGS.values()))
STATED_K = r"\bk ?(?:[=:]|is) ?\d+|\b\d+-?NN\b"
_ONLY_WORDS = rf"{STATED_K}|{_SPELLINGS['minkowski']}|no\.? of\b|^\W*(?:{UNCOVERED}) ?[:=](?= ?\d)"
_UNSEEN = {  # what is no answer, however it looks, and what stands in its place
    r"\x1b\[[\d;]*m|(?<=\d) (?=%)|\barray(?=\()|\bdtype[=:] ?\w+": "",
    r"\bnp\.\w+\(([^()\n]*)\)": r"\1",
    r"(?m)^ *\[\d+,?\] (?=.*\w)|\[,\d+\]": " ",  # R numbers its rows and columns
    r"(?i)\b(?:time|czas|took)\b[^\d\n]{,20}[\d.,:]+|[\d.,]+ ?m?s(?:e[ck]\w*)?\b|\d+-\d+-\d+": "",
    r"(?<=\d) (?:of|out of|z|na) (?=\d)": "/",
    r"[│┃║]": "|",
    r"(?m)^(\d+),(\d\d?)$": r"\1;\2",  # two cells, more likely than one number
}
_OWN_REMARKS = (  # in tui-knn's own reports
    r"(?m)\"?tui-knn .*|command$|^(?:!|Note:).*|\((?:sign test|always|chance)\b.*|\\(?=\W)|"
    r"(?:\| +\| )?95% interval|[\d.]+–[\d.]+%(?: \|)?|\d+% of each class"
)
_LIST = re.compile(r"\[[^\[\]]*\]")
_BETWEEN_LISTS = re.compile(r"(?<=[\])}]),\s*(?=[\[({])")
_RULE = re.compile(r"(?=.*?[-=_*#/─━═]{3})[-=_+*#/|:\s\u2500-\u257f]*+|[\s\[\]{},;]*")
_WITH_COMMA = r"(?<![\w,.(\[])\d+,\d+(?:e[-+]?\d+)?(?![,.]?\d|,\S)|(?<=[(\[])\d+,\d{3,}(?![,.]?\d)"
_DECIMAL = rf"{_WITH_COMMA}|(?:\d+\.\d+|\d+|(?<![\w.])\.\d+)(?:e[-+]?\d+)?"
_VALUE = rf"(?:(?<![\w)])-)?(?:√ ?\d+|sqrt\([\d.,]+\)|\d+ ?/ ?\d+(?![.\d])|{_DECIMAL})%?|∞|\binf\b"
_EMPTY = r"(?:^|(?<=[,;]))(?= *[,;])|(?<=[,;])(?= *$)|(?<=\| )(?= *\|)"


@lru_cache(10_000)
def meanings(text: str) -> tuple[str, ...]:
    """What the words in a text mean, in their order."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    found = _WORDS.finditer(plain.replace("ł", "l"))
    return tuple([*_MEANINGS][(each.lastindex or 0) - 1] for each in found)


@lru_cache(10_000)
def metrics_in(text: str) -> tuple[str, ...]:
    """The metrics that a text names, in any usual spelling, each once and in their order."""
    found = ((pattern.search(text.lower()), name) for name, pattern in _METRICS.items())
    named = sorted((at.start(), name, re.findall(r"\d[\d.]*", at[0])) for at, name in found if at)
    return tuple(":".join([name, *power]) for _, name, power in named)


class Token(NamedTuple):
    lead: str  # the text between it and the token before
    text: str
    number: Number = OPEN  # of a name, the number in it
    label: int = -2  # a class, NOT_COVERED, or neither
    kind: str = "value"  # or x or y, for the name of a test or a training object


type Cells = Sequence[Token]


def values_of(tokens: Cells) -> Floats:
    return np.array([token.number.value for token in tokens])


def from_zero(tokens: Cells) -> Floats:
    """Their numbers as places, whether they count from 0 or from 1."""
    return values_of(tokens) - (values_of(tokens).min(initial=2) == 1)


@dataclass(eq=False)
class Line:
    number: int  # in the file
    place: int  # lines follow each other by 1, unless a blank one parts them
    text: str
    tokens: list[Token]
    tail: str  # the text after the last token
    metric: str | None = None  # whose answers it holds

    @cached_property
    def words(self) -> str:
        return " ".join([*(token.lead for token in self.tokens), self.tail])

    @cached_property
    def values(self) -> list[Token]:
        """Its tokens, less any empty cells at either end."""
        filled = [at for at, token in enumerate(self.tokens) if token.text]
        return self.tokens[min(filled, default=0) : max(filled, default=-1) + 1]

    @cached_property
    def name(self) -> Token | None:
        """Of the test object that it is about."""
        return next((token for token in self.tokens if token.kind == "x"), None)

    def says(self, *wanted: str) -> bool:
        return not {*wanted}.isdisjoint(meanings(self.words))


def read_lines(path: str, experiment: Experiment) -> Iterator[Line]:
    """Each line that says anything, and a line for each list in it. Raises InputError."""
    classes, distances = experiment.dataset.classes, len(experiment) * len(experiment.train_rows)
    numbered = _numbered_text(path, min(SPARE_BYTES + BYTES_FOR_A_DISTANCE * distances, MOST_BYTES))
    text = "\n".join(text for _, text in numbered)
    text = re.sub(_OWN_REMARKS, "", text) if "tui-knn " in text else text
    for unseen, plain in _UNSEEN.items():
        text = re.sub(unseen, plain, text)
    # A list that was wrapped moves up to its first line.
    text = _LIST.sub(lambda at: at[0].replace("\n", " ") + "\n" * at[0].count("\n"), text)
    words = sorted((name for name in classes if not typed_number(name)), key=len, reverse=True)
    # A single letter keeps its case, since so many are words or symbols.
    names = [re.escape(name) if name[1:] else f"(?-i:{re.escape(name)})" for name in words]
    whole = "|".join([*names, r"[xy][_\[]?\d+", UNCOVERED])
    pattern = rf"(?P<words>{_ONLY_WORDS})|(?<![^\W_])(?:{whole})(?![^\W_])|{_VALUE}|{DASH}|{_EMPTY}"
    find, token = re.compile(pattern, re.I).finditer, cache(partial(_token, ClassNames(classes)))
    place = last = 0
    for (number, original), joined in zip(numbered, text.split("\n"), strict=False):
        place, last = place + (number > last + 1), number
        for piece in filterfalse(_RULE.fullmatch, _BETWEEN_LISTS.split(joined)):
            found = [each for each in find(piece) if each["words"] is None]
            ends = [0, *(each.end() for each in found)]
            tokens = [token(piece[ends[at] : t.start()], t[0]) for at, t in enumerate(found)]
            place += 1
            yield Line(number, place, original, tokens, piece[ends[-1] :])


def _numbered_text(path: str, most_bytes: int) -> list[tuple[int, str]]:
    """The lines that are not blank. A workbook gives its first sheet, as if pasted."""
    most_lines = most_bytes // BYTES_FOR_A_LINE
    with opened([path], None) as (file,):
        lines = file.lines()
        if is_sheet(file):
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
    token = Token(lead, text, typed_number(text.removesuffix("%")) or OPEN)
    return token if label is None else token._replace(label=label)
