"""Numbers as a person would write them."""

import math

CHECKABLE = 5  # significant digits that can still be checked by hand


def exactly(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def brief(number: float, digits: int = 4) -> str:
    if math.isinf(number):
        return "∞" if number > 0 else "-∞"
    whole_digits = len(f"{abs(number):.0f}")
    return f"{number + 0.0:.{whole_digits if digits < whole_digits < 16 else digits}g}"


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
