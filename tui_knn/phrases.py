"""Names, lists and numbers as a person would write them."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

NOTHING = "–"  # in the place of a figure that does not exist
CHECKABLE = 5  # significant digits that can still be checked by hand


def shown(text: str, longest: int = 40) -> str:
    """A user's text, short and on one line."""
    text = "".join(c if c.isprintable() else " " for c in text[: longest + 1])
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def quoted(text: str) -> str:
    return f'"{shown(text)}"'


def object_name(name: str) -> str:
    """A name that is a number gets a #, so that it is not read as a value."""
    return f"#{name}" if name and not name.strip("-+.,0123456789") else name


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 10, last: str = "and") -> str:
    """A, B and C; or, past `most`, A, B and 7 more."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def on_lines(lines: Iterable[int]) -> str:
    ordered = sorted(lines)
    return f"line{'' if len(ordered) == 1 else 's'} {listed(ordered, 20)}"


def harmless(text: str) -> str:
    """The text with its control characters made visible."""
    return text if text.isprintable() else "".join(map(_visible, text))


def _visible(character: str) -> str:
    if character.isprintable():
        return character
    return " " if unicodedata.category(character) == "Zs" else ascii(character)[1:-1]


def ratio(value: float | None) -> str:
    """Three decimals, with 0 and 1 kept for none and all."""
    if value is None:
        return NOTHING
    if value not in (0, 1):
        value = min(max(value, 0.001), 0.999)
    return f"{value:.3f}"


def percent(value: float | None, places: int = 1) -> str:
    return NOTHING if value is None else f"{value * 100:.{places}f}%"


def from_log(logarithm: float) -> str:
    """A number that may be too large or too small for a float."""
    if abs(logarithm) < 600 or math.isinf(logarithm):
        return f"{math.exp(logarithm):.4g}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{10**fraction:.3f}e{exponent:+.0f}"


def exactly(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def brief(number: float, digits: int = 4) -> str:
    """The number to that many significant digits."""
    if math.isinf(number):
        return "∞" if number > 0 else "-∞"
    whole_digits = len(f"{abs(number):.0f}")
    if digits < whole_digits < 16:  # 12345 reads better than 1.234e+04
        digits = whole_digits
    return f"{number + 0.0:.{digits}g}"


def bracketed(number: str) -> str:
    """Fit to stand after a minus sign."""
    return f"({number})" if number.startswith("-") else number


def value_of(number: str) -> float:
    """What a reader takes 1.41, √2, 17/21 or ∞ to be."""
    if number.startswith("√"):
        return math.sqrt(float(number[1:]))
    above, _, below = number.replace("∞", "inf").partition("/")
    return float(above) / float(below or 1)


def equals(worked: float, result: str) -> str:
    """The sign between a working and its result: ≈ if the printed parts come to something else."""
    value, (digits, _, power) = value_of(result), result.partition("e")
    places = len(digits.partition(".")[2]) - int(power or 0)
    slack = 10.0**-places / 2 if places else 0  # whole numbers, roots and fractions are exact
    return "=" if math.isclose(worked, value, rel_tol=1e-12, abs_tol=slack * (1 + 1e-9)) else "≈"


def shortest(low: float, high: float, most_digits: int = 17) -> float | None:
    """The number with the fewest digits in a range."""
    middle = low / 2 + high / 2 if 0 < low <= high < math.inf else low
    tries = (float(f"{middle:.{digits}g}") for digits in range(1, most_digits + 1))
    return next((number for number in tries if low <= number <= high), None)
