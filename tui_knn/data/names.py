"""What a column's name says about it."""

import re
import unicodedata

_CLASS = {
    *("class", "classes", "classlabel", "label", "labels", "target", "decision", "outcome"),
    *("species", "variety", "cultivar", "diagnosis", "survived"),
    *("klasa", "decyzja", "etykieta", "gatunek", "klasse", "classe", "clase"),
}
_BESIDE_CLASS = {"name", "names", "id", "attribute", "variable", "value", "true"}
_PERHAPS_CLASS = {"y", "d", "c", "dec", "type", "category", "group", "kind", "result", "letter"}
_ID = {"id", "uid", "uuid", "identifier", "rowid", "rowname", "rownames", "pesel"}
_COUNTER = {"", "no", "nr", "num", "number", "numer", "lp", "l p", "index", "idx", "indeks"}
_COUNTED = {"row", "obs", "observation", "record", "sample", "case", "object", "serial", "code"}
_PERSON = {"subject", "participant", "respondent", "patient", "person", "student", "customer"}
_REMARKS = {"comment", "comments", "note", "notes", "remark", "remarks", "description", "uwagi"}
_TEXT = {"name", "nazwa", "title", *_REMARKS}


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or punctuation between words."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.split(r"[\s._]+", name)).strip()


def says_class(name: str) -> bool:
    words = set(_words(name))
    return bool(words & _CLASS) and words <= _CLASS | _BESIDE_CLASS


def hints_class(name: str) -> bool:
    """A name that many classes have, but many attributes too."""
    words = _words(name)
    return bool(words) and (words[-1] in _CLASS or " ".join(words) in _PERHAPS_CLASS)


def says_id(name: str) -> bool:
    words = _words(name)
    return bool(words) and (words[0] in _ID or words[-1] in _ID)


def hints_id(name: str) -> bool:
    """A name such as "No." or "sample number", which a measurement could have as well."""
    rest = " ".join(word for word in _words(name) if word not in _COUNTED | _PERSON)
    return bool(name) and rest in _COUNTER and not any(map(str.isdigit, name))


def says_person(name: str) -> bool:
    """A name such as "subject", whose numbers recur when each is measured several times."""
    return hints_id(name) and bool(_PERSON.intersection(_words(name)))


def says_remarks(name: str) -> bool:
    return bool(_REMARKS.intersection(_words(name)[-1:]))


def says_text(name: str) -> bool:
    return says_id(name) or hints_id(name) or bool(_TEXT.intersection(_words(name)))


def is_unnamed(name: str) -> bool:
    return not name or bool(re.fullmatch(r"Unnamed: [\d.]+|\.\.\.\d+", name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
