"""What the text of one cell means: a number, a word, or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.phrases import exactly, harmless

FORMULA_SIGNS = tuple("=+-@＝＋－＠")

_INVISIBLE = "\0\u200b\u200e\u200f "
_GAP = re.compile(
    r"(?i:|\?|n/a|[+-]?nan|null|missing|<(?:na|null|missing|undefined)>|[\[(]null[\])]|\$sysmis)"
    r"|NA|na|NaT|\.[A-Z_]?|,|\\N"  # MATLAB; SAS and SPSS; PostgreSQL. Na is sodium
)
# Spreadsheets translate their errors, but keep the shape: #DIV/0!, #¿NOMBRE?, #N/D, Err:502.
SHEET_ERROR = re.compile(
    r"#[¡¿]?[^\W\da-z][^\sa-z]*(?: [^\sa-z]+)?[!?]|#[^\W\d]/[^\W\d]|#{3,}"
    r"|#(?:NV|YOK|HIÁNYZIK|NEDOSTUPNÝ|NENÍ_K_DISPOZICI|GETTING_DATA|SAKNAS)"
    r"|(?:Err\w*|Błąd|Fehler|Fout|Chyba|Hiba|Ошибка) ?:5\d\d"
)
_PLAIN = re.compile(r"[+-]?(?:(\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|inf|infinity)", re.I | re.A)
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([ ,.'])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?", re.A)
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.A)
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "’": "'", "∞": "inf"})
_TINY_POWERS = (re.compile(r"e-\d{3}"), re.compile(r"E-\d{3}"))  # faster than one pattern
_LONGEST_NUMBER = 400
_REMEMBERED = 1024  # cells: a table's first rows are looked at again and again
# An id or a date: it has a digit, and a character that no number has.
PLAIN_CODE = re.compile(r"(?=\D*+\d)(?=\w)[\d .,'eE+-]*+[ -~]++(?<!:5\d\d)", re.A)


def clean(text: str) -> str:
    """The cell without outer spaces, single quotes, or the apostrophe that guards a formula."""
    text = text.strip().strip(_INVISIBLE)
    if text.startswith("'"):
        if text[1:].lstrip().startswith(FORMULA_SIGNS) and not text.endswith("'"):
            return text[1:].lstrip()
        if len(text) > 1 and text.endswith("'"):
            return text[1:-1].strip()
    return text


def inert(cell: str) -> str:
    """A cell that no terminal obeys and no spreadsheet runs, even one that splits at semicolons."""
    text = "\n".join(map(harmless, cell.split("\n")))
    if ";" in text:
        text = re.sub(r"(?<=;)(?=[ \"]*[-+=@])", "'", text)
    return f"'{text}" if is_formula(text) else text


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet would run it."""
    text = cell.strip()
    return text.startswith(FORMULA_SIGNS) and len(text) > 1 and not is_number(text)


@lru_cache(_REMEMBERED)
def is_missing(text: str) -> bool:
    text = clean(text)
    return bool(_GAP.fullmatch(text) or SHEET_ERROR.fullmatch(text))


def is_blank(cells: Iterable[str]) -> bool:
    return not any(map(str.strip, cells))


def read_number(text: str, decimal: str | None = None) -> float | None:
    """The cell's number, perhaps infinite. `decimal` settles 1,234 and 1.234 only."""
    text = _ascii(text)
    if len(text) > _LONGEST_NUMBER:
        return None
    if decimal and decimal not in text and _TWO_WAYS.fullmatch(text):
        return float(text[:-4] + text[-3:])
    if plain := _PLAIN.fullmatch(text):
        number = float(text.replace(",", "."))
        # 1e-999 must not pass for zero.
        return math.ulp(0) if number == 0 and plain[1].strip("0.,") else number
    if grouped := _GROUPED.fullmatch(text):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}")
    return None


def parse_number(text: str) -> float | None:
    """The finite number typed, with a decimal point or comma."""
    number = read_number(text)
    return number if number is not None and math.isfinite(number) else None


def plain_numbers(texts: Sequence[str], decimal: str | None = None) -> Floats | None:
    """All the cells at once, if `float` is sure to read them as `read_number` would."""
    joined = " ".join(texts)
    if not joined.isascii() or "_" in joined or (decimal == "," and "." in joined):
        return None
    try:
        numbers = np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        return None
    return None if may_have_vanished(numbers, joined) else numbers


def may_have_vanished(numbers: Floats, text: str) -> bool:
    """Whether a zero read from this text may be a number too small for a float."""
    return "-" in text and not numbers.all() and any(power.search(text) for power in _TINY_POWERS)


@lru_cache(_REMEMBERED)
def is_number(text: str) -> bool:
    return read_number(text) is not None


def is_word(text: str) -> bool:
    return not is_number(text) and not is_missing(text)


def reads_two_ways(text: str) -> bool:
    """Whether its one mark could part either decimals or thousands."""
    return bool(_TWO_WAYS.fullmatch(_ascii(text)))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that these cells show, unless they show both or neither."""
    marks = set()
    for text in map(_ascii, texts):
        if ("." in text or "," in text) and is_number(text) and not reads_two_ways(text):
            if grouped := _GROUPED.fullmatch(text):
                marks.add(grouped[3] or {".": ",", ",": "."}[grouped[2]])
            else:
                marks.update({".", ","} & set(text))
    return marks.pop() if len(marks) == 1 else None


@lru_cache(_REMEMBERED)
def word_key(text: str) -> str:
    """What all spellings of one value share. Single letters keep their case."""
    number = read_number(text)
    if number is not None:
        return exactly(number)
    word = unicodedata.normalize("NFKC", " ".join(clean(text).split()))
    return word if len(word) == 1 else word.casefold()


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or punctuation between words."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(re.split(r"[\s._]+", name)).strip()


def _ascii(text: str) -> str:
    """Typeset signs and spaces as a keyboard has them."""
    text = clean(text)
    if text.isascii():
        return text
    return " ".join(text.translate(_TYPOGRAPHY).split())
