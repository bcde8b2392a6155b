"""Weighing evidence. A reading has signs for and against it, and they are its explanation."""

from typing import NamedTuple

Sign = tuple[int, str, object]
"""A weight, a reason, and whether it holds."""

CLEAR_LEAD = 2  # a reading that wins by less becomes a question


class Evidence(NamedTuple):
    score: int
    reason: str  # the heaviest sign for, or else nothing
    objection: str  # the heaviest sign against


def weigh(*signs: Sign) -> Evidence:
    held = [(0, ""), *((weight, reason) for weight, reason, holds in signs if holds)]
    heaviest, lightest = (pick(held, key=lambda sign: sign[0]) for pick in (max, min))
    return Evidence(sum(weight for weight, _ in held), heaviest[1], lightest[1])
