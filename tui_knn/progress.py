"""How long work reports on itself, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Told what is happening and the fraction done. It stops the work by raising `Cancelled`."""


class Cancelled(Exception):
    """Nobody wants this result any more."""


def silent(activity: str, done: float) -> None:
    """The `Progress` of work that nobody watches."""
