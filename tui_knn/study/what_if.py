"""A what-if's values, as they are typed."""

import math
from collections.abc import Sequence

import numpy as np

from tui_knn.data.cells import is_missing, parse_number, word_key
from tui_knn.data.dataset import Attribute
from tui_knn.data.limits import LARGEST
from tui_knn.errors import InputError
from tui_knn.phrases import exactly

Values = tuple[float, ...]


def typed_value(attribute: Attribute, text: str) -> float:
    """What a typed cell stands for."""
    if is_missing(text):
        return np.nan
    if attribute.levels is None:
        number = parse_number(text)
        if number is None or abs(number) > LARGEST:
            raise InputError(f"{attribute.name} takes a number, or ? for a missing one.")
        return number
    keys = [word_key(level) for level in attribute.levels]
    if word_key(text) not in keys:
        raise InputError(f"{attribute.name} is one of {', '.join(attribute.levels[:8])}, or ?.")
    return keys.index(word_key(text))


def typed_values(attributes: Sequence[Attribute], text: str) -> Values:
    """A whole object, typed as `cells_of` splits it."""
    cells = cells_of(text)
    if len(cells) != len(attributes):
        raise InputError(
            f"The what-if has {len(cells)} values, but objects have {len(attributes)} attributes. "
            "Give one value for each, with spaces between."
        )
    return tuple(map(typed_value, attributes, cells, strict=True))


def spelled_values(attributes: Sequence[Attribute], values: Values) -> str:
    """What `typed_values` reads back."""
    cells = list(map(spelled_value, attributes, values, strict=True))
    return (";" if any(" " in cell or "," in cell for cell in cells) else " ").join(cells)


def spelled_value(attribute: Attribute, value: float) -> str:
    if math.isnan(value):
        return "?"
    return exactly(value) if attribute.levels is None else attribute.levels[int(value)]


def cells_of(text: str) -> list[str]:
    """Values parted by semicolons, else by spaces, else by commas. 1,5 alone is one number."""
    text = text.strip().strip("()")
    if ";" in text:
        return text.removesuffix(";").split(";")
    if " " in text or parse_number(text) is not None:
        return [cell.removesuffix(",") for cell in text.split()]
    return text.split(",")
