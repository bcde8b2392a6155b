"""Numbers and classes as a student types them. Text is parsed, and never evaluated."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tui_knn.data.cells import word_key
from tui_knn.knn.ties import NOT_COVERED, Bounds

NO_DECISION = {
    *("", "-", "--", "–", "—", "−", "?", "-1", "none", "null", "nan", "na", "n/a"),
    *("not covered", "not_covered", "uncovered", "no decision", "undecided", "unknown"),
    *("not classified", "unclassified", "tie", "abstain"),
}
LONGEST = 120  # characters
ARITHMETIC = 3e-7  # what single precision may cost another program, relative to its results

_NUMBER = re.compile(r"(?=[.,]?\d)(\d*)[.,]?(\d*)(?:e([-+]?\d{1,3}))?", re.A)
_TOKEN = re.compile(rf"{_NUMBER.pattern}|sqrt|inf(?:inity)?|\S", re.A)
_FRACTION = re.compile(r"\d+\.0*[1-9]\d*")
_SIGNS = str.maketrans("−–×·", "--**")


class Number(NamedTuple):
    value: float
    margin: float  # half a unit of its last decimal; a whole number is exact


def agrees(value: Any, margin: Any, right: Bounds) -> Any:
    """Which numbers are right to the digits given, if all are rounded or all are cut short."""
    size = np.nan_to_num(np.abs(value), posinf=0)
    room = np.maximum(margin, ARITHMETIC * np.maximum(size, np.median(size)) + 1e-13)
    rounded = right.overlaps(Bounds(value - room * (1 + 1e-9), value + room * (1 + 1e-9)))
    cut = right.overlaps(Bounds(value, value + 2 * margin * (1 - 1e-9))) & (margin < 0.5)
    return cut if np.sum(cut) > np.sum(rounded) else rounded


def typed_number(text: str) -> Number | None:
    """1.73, 1,73, √3, sqrt(3), 17/21, or 2√2 + 1."""
    text = text.lower().translate(_SIGNS)
    if len(text) > LONGEST:
        return None
    if (plain := _NUMBER.fullmatch(text)) and not plain[3]:
        return _literal(plain)
    tokens = ["", *reversed([each[0] for each in _TOKEN.finditer(text)])]
    try:
        number = _sum(tokens)
    except ValueError, ArithmeticError:
        return None
    is_read = tokens == [""] and not math.isnan(number.value)
    return number if is_read and number.margin < 1e300 else None


def _literal(found: re.Match[str]) -> Number:
    places = len(found[2]) - int(found[3] or 0)
    exact = not (found[2] or found[3])
    return Number(float(found[0].replace(",", ".")), 0 if exact else float(f"0.5e{-places}"))


# Each of these takes its tokens from the end of the list, and carries the margin along.


def _sum(tokens: list[str]) -> Number:
    value, margin = _product(tokens)
    while tokens[-1] in ("+", "-"):
        term = _product(tokens)  # which takes its sign with it
        value, margin = value + term.value, margin + term.margin
    return Number(value, margin)


def _product(tokens: list[str]) -> Number:
    value, margin = _factor(tokens)
    while tokens[-1] in ("*", "/", "√", "sqrt"):
        divides = tokens[-1] in "*/" and tokens.pop() == "/"
        by, by_margin = _factor(tokens)
        if divides:
            by, by_margin = 1 / by, by_margin / by**2
        value, margin = value * by, margin * abs(by) + by_margin * abs(value)
    return Number(value, margin)


def _factor(tokens: list[str]) -> Number:
    token = tokens.pop()
    if token in ("+", "-"):
        value, margin = _factor(tokens)
        return Number(-value if token == "-" else value, margin)
    if token in ("√", "sqrt"):
        value, margin = _factor(tokens)
        return Number(math.sqrt(value), math.sqrt(value + margin) - math.sqrt(value))
    if token == "(":
        inside = _sum(tokens)
        if tokens.pop() == ")":
            return inside
    elif token in ("inf", "infinity", "∞"):
        return Number(math.inf, 0)
    elif found := _NUMBER.fullmatch(token):
        return _literal(found)
    raise ValueError(token)


class ClassNames:
    def __init__(self, classes: Sequence[str]) -> None:
        keys = [word_key(name) for name in classes]
        folded = [key.casefold() for key in keys]
        self._labels = dict.fromkeys(NO_DECISION, NOT_COVERED)
        self._labels |= {key: at for at, key in enumerate(folded) if folded.count(key) == 1}
        self._labels |= {key: at for at, key in enumerate(keys)}
        self._has_fractions = any("." in key for key in keys)

    def decision(self, text: str) -> int | None:
        """A class, NOT_COVERED, or None if the text is neither."""
        if not self._has_fractions and _FRACTION.fullmatch(text):  # as most of a large table is
            return None
        text = text[:1000]
        keys = word_key(text), word_key(text.removesuffix(".") or text)  # it may end a sentence
        found = (self._labels.get(each) for key in keys for each in (key, key.casefold()))
        return next((label for label in found if label is not None), None)
