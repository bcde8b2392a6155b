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


def shortest(low: float, high: float, most_digits: int = 17) -> float | None:
    """The number with the fewest digits in a range."""
    middle = low / 2 + high / 2 if 0 < low <= high < math.inf else low
    tries = (float(f"{middle:.{digits}g}") for digits in range(1, most_digits + 1))
    return next((number for number in tries if low <= number <= high), None)
