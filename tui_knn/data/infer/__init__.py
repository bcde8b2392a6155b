"""From cells to a header, roles and types, by weighing signs.

A reading has signs for and against it, and they are its explanation. This file has what the others
share: the weighing, and what a column's name says.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from tui_knn.data.limits import MAX_COLUMNS

MANY_ROWS = 20  # in fewer, values fall into a pattern by chance
CLEAR_LEAD = 2  # a reading that wins by less becomes a question


class Evidence(NamedTuple):
    score: int
    reason: str  # the heaviest sign for, or else nothing
    objection: str  # the heaviest sign against


def weigh(*signs: tuple[int, str, object]) -> Evidence:
    """The sum of the signs that hold. Each is a weight, a reason, and whether it does."""
    held = [(0, ""), *((weight, reason) for weight, reason, holds in signs if holds)]
    heaviest, lightest = (pick(held, key=lambda sign: sign[0]) for pick in (max, min))
    return Evidence(sum(weight for weight, _ in held), heaviest[1], lightest[1])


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


class Meaning:
    """What a column's name says about it."""

    def __init__(self, name: str) -> None:
        words = words_of(name)
        each, last = set(words), set(words[-1:])
        self.label = bool(each & _CLASS) and each - _BESIDE_CLASS <= _CLASS
        # Many classes are named so, but many attributes too.
        self.outcome = bool(last & _CLASS) or " ".join(words) in _OUTCOME
        # "loan status" or "is fraud": a hint that counts only beside others.
        self.verdict = any(len(word) > 1 and word in _VERDICT for word in words)
        self.estimated = bool(each & (_ESTIMATED | _CLASS)) or (self.outcome and len(name) > 1)
        self.trait = bool(each & _TRAIT)  # a few values, but seldom the class
        self.measure = bool(each & _MEASURE or re.search(r"[(\[].+[)\]]$", name))  # or a unit
        self.id = not _ID.isdisjoint(words[:1] + words[-1:])
        # "No." or "sample number", which a measurement could be called as well.
        uncounted = (word for word in words if word not in _COUNTED and word not in _PERSON)
        self.counter = bool(name) and " ".join(uncounted) in _COUNTER
        self.person = self.counter and bool(each & _PERSON)  # whose numbers may recur
        self.name = bool(last & _NAME)  # of a person, or whatever else the object is
        self.remarks = bool(last & _REMARKS)
        self.text = self.id or self.counter or bool(each & _TITLE)
        # What programs call a column that has no name; or else X, V3 or Column1.
        self.unnamed = bool(re.fullmatch(r"|Unnamed: [\d.]+|\.\.\.\d+|__index_level_\d+__", name))
        self.nothing = self.unnamed or bool(re.fullmatch(r"\w|\D*[\d.]+", name))
        self.attribute = bool(re.fullmatch(r"a\d+", name))  # as this program calls one


says = lru_cache(MAX_COLUMNS)(Meaning)
