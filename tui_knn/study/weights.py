"""Attribute weights as they are typed: age=2,chol=0."""

import re
from collections.abc import Sequence
from contextlib import suppress

from tui_knn.data.cells import parse_number
from tui_knn.data.dataset import Column, Role
from tui_knn.data.infer.choices import columns_named
from tui_knn.digits import exactly
from tui_knn.errors import InputError
from tui_knn.knn.learning import HEAVIEST, LIGHTEST
from tui_knn.knn.method import LEARN
from tui_knn.phrases import quoted

Weights = str | tuple[float, ...]

# A comma is decimal only where no further name follows it.
_ENTRY = re.compile(r"\s*(.+?)\s*=\s*([^\s,;=]+(?:,\d+(?=\s*(?:[,;]|$)))?)(?:\s*[,;]|\s+|$)")


def weights_for(typed: Weights, columns: Sequence[Column], place: str) -> Weights:
    """As a model takes them. An attribute that is not named has 1."""
    if not isinstance(typed, str) or typed.strip().lower() in ("", LEARN):
        return typed.strip().lower() if isinstance(typed, str) else typed
    if rest := _ENTRY.sub("", typed).strip():
        raise InputError(
            f"Cannot read {quoted(rest)} as weights. Give learn, or such as age=2,chol=0."
        )
    return weights_of(_ENTRY.findall(typed), columns, place)


def weights_of(
    entries: Sequence[tuple[str, str]], columns: Sequence[Column], place: str
) -> Weights:
    """From pairs of some columns and their weight, as text."""
    given: dict[int, float] = {}
    names = [column.name for column in columns]
    for name, text in entries:
        for number in columns_named(name, names, place):
            column = columns[number - 1]
            if column.role is not Role.ATTRIBUTE:
                raise InputError(
                    f"{quoted(column.name)} is not in the distance, so it has no weight."
                )
            if given.setdefault(number, typed_weight(text)) != typed_weight(text):
                raise InputError(f"{quoted(column.name)} is given two weights. Give one.")
    weights = tuple(given.get(column.number, 1.0) for column in attribute_columns(columns))
    if not any(weights):
        raise InputError("Every weight is 0, which leaves no distance. Raise one.")
    return weights


def still_apply(typed: str, columns: Sequence[Column]) -> str:
    """Typed weights, less those of columns that have left the distance."""
    kept = []
    for entry in map("=".join, _ENTRY.findall(typed)):
        with suppress(InputError):
            weights_for(entry, columns, "")
            kept.append(entry)
    return ",".join(kept)


def typed_weight(text: str) -> float:
    weight = parse_number(text)
    if weight is None or not (weight == 0 or LIGHTEST <= weight <= HEAVIEST):
        size = f" from {LIGHTEST} to {HEAVIEST}" if weight and weight > 0 else ", such as 0.5 or 2"
        raise InputError(f"{quoted(text)} is no weight. Give 0, or a positive number{size}.")
    return weight + 0.0


def spelled_weights(weights: Sequence[float], columns: Sequence[Column]) -> str:
    """What `weights_for` reads back."""
    names = [column.name.casefold() for column in columns]

    def name(column: Column) -> str:
        plain = column.name.isidentifier() and names.count(column.name.casefold()) == 1
        return column.name if plain else str(column.number)

    pairs = zip(attribute_columns(columns), weights, strict=True)
    return ",".join(f"{name(column)}={exactly(weight)}" for column, weight in pairs if weight != 1)


def attribute_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.role is Role.ATTRIBUTE]
