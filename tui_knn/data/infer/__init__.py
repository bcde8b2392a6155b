"""From cells to a header, roles and types, by weighing signs.

A reading has signs for and against it, and they are its explanation. This file has what the others
share: the weighing, and what a column's name says.
"""

import re
from enum import Flag, auto
from functools import lru_cache
from typing import NamedTuple

from tui_knn.data.limits import MAX_COLUMNS

Sign = tuple[int, str, object]
"""A weight, a reason, and whether it holds."""

MANY_ROWS = 20  # in fewer, values fall into a pattern by chance
CLEAR_LEAD = 2  # a reading that wins by less becomes a question


class Evidence(NamedTuple):
    score: int
    reason: str  # the heaviest sign for, or else nothing
    objection: str  # the heaviest sign against


def weigh(*signs: Sign) -> Evidence:
    held = [(0, ""), *((weight, reason) for weight, reason, holds in signs if holds)]
    heaviest, lightest = (pick(held, key=lambda sign: sign[0]) for pick in (max, min))
    return Evidence(sum(weight for weight, _ in held), heaviest[1], lightest[1])


class Says(Flag):
    CLASS = auto()
    OUTCOME = auto()  # as many classes are named, but many attributes too
    VERDICT = auto()  # "loan status" or "is fraud": a hint that counts only beside others
    ESTIMATED = auto()  # an outcome, or an amount that people estimate
    TRAIT = auto()  # "sex" or "month": a few values, but seldom the class
    ID = auto()
    COUNTER = auto()  # "No." or "sample number", which a measurement could be called as well
    PERSON = auto()  # "subject", whose numbers recur when each is measured several times
    NAME = auto()  # of a person, or whatever else the object is
    MEASURE = auto()
    REMARKS = auto()
    TITLE = auto()
    NOTHING = auto()  # X, V3, Column1: what a program calls a column with no name
    UNNAMED = auto()
    ATTRIBUTE = auto()  # a1, a2, …: what this one calls an attribute
    TEXT = ID | COUNTER | REMARKS | TITLE


def _set(words: str) -> set[str]:
    return set(words.split())


_CLASS = _set("""class classes classlabel label labels target decision outcome species variety
    cultivar diagnosis survived klasa decyzja etykieta gatunek klasse classe clase класс""")
_BESIDE_CLASS = _set("name names id attribute variable value true")
_OUTCOME = _set("""y d c dec type category group kind result letter default status quality churn
    response verdict fraud spam approved deposit attrition exited purchased purchase admit
    admitted survival sentiment genre typ tipo rodzaj wynik
    kategoria grupa kategorie gruppe ergebnis categoria categoría catégorie resultado résultat""")
_VERDICT = _set("grade stars rating risk disease success failure condition severity") | _OUTCOME
_ESTIMATED = _set("""price prices cost rent sales charges salary wage revenue profit spending demand
    rating yield strength mpg medv output cena preis precio prix""")
_TRAIT = _set("sex gender race age region country state city year month day season split partition")
_ID = _set("id uid uuid identifier rowid rowname rownames pesel")
_COUNTER = {*_set("no nr num number numer lp index idx indeks"), "l p", ""}
_COUNTED = _set("row obs observation record sample case object serial code")
_PERSON = _set("subject participant respondent patient person student customer player user")
_NAME = _set("name surname firstname lastname fullname athlete author driver nazwisko") | _PERSON
_MEASURE = _set("""age year height weight length width size area mass income salary price cost
    amount revenue population miles distance score wiek rok wzrost waga cena dochód alter jahr""")
_REMARKS = _set("comment comments note notes remark remarks description uwagi")
_TITLE = _set("name nazwa title") | _REMARKS


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


@lru_cache(maxsize=MAX_COLUMNS)
def says(name: str) -> Says:
    words = words_of(name)
    each, last = set(words), set(words[-1:])
    uncounted = " ".join(word for word in words if word not in _COUNTED and word not in _PERSON)
    counter = name and uncounted in _COUNTER
    unnamed = re.fullmatch(r"|Unnamed: [\d.]+|\.\.\.\d+|__index_level_\d+__", name)
    outcome = last & _CLASS or " ".join(words) in _OUTCOME
    meanings = {
        Says.CLASS: each & _CLASS and each - _BESIDE_CLASS <= _CLASS,
        Says.OUTCOME: outcome,
        Says.VERDICT: any(len(word) > 1 and word in _VERDICT for word in words),
        Says.ESTIMATED: each & (_ESTIMATED | _CLASS) or (outcome and len(name) > 1),
        Says.TRAIT: each & _TRAIT,
        Says.NAME: last & _NAME,
        Says.ID: _ID.intersection(words[:1] + words[-1:]),
        Says.COUNTER: counter,
        Says.PERSON: counter and each & _PERSON,
        Says.MEASURE: each & _MEASURE or re.search(r"[(\[].+[)\]]$", name),  # or it has a unit
        Says.REMARKS: last & _REMARKS,
        Says.TITLE: each & _TITLE,
        Says.NOTHING: unnamed or re.fullmatch(r"\w|\D*[\d.]+", name),
        Says.UNNAMED: unnamed,
        Says.ATTRIBUTE: re.fullmatch(r"a\d+", name),
    }
    return Says(sum(meaning.value for meaning, holds in meanings.items() if holds))
