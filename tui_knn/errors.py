"""What the user is told. A remedy is data, so that each interface can word it in its own terms."""

from dataclasses import dataclass


def flag(option: str, *, off: bool = False) -> str:
    prefix = "-" if len(option) == 1 else "--no-" if off else "--"
    return prefix + option.replace("_", "-")


@dataclass(frozen=True)
class Advice:
    """An option that would help."""

    purpose: str  # "To use it"
    option: str  # as its field is named
    value: object = None  # False for a switch's --no- form
    along: Advice | None = None  # another option that it needs

    @property
    def flags(self) -> str:
        own = flag(self.option, off=self.value is False)
        if not isinstance(self.value, bool | None):
            own += f" {self.value}"
        return f"{own} {self.along.flags}" if self.along else own

    def __str__(self) -> str:
        return f"{self.purpose}, pass {self.flags}."


@dataclass(frozen=True)
class Note:
    """Whole sentences that name no option, and then the options that would help."""

    text: str
    advice: tuple[Advice, ...] = ()

    def __str__(self) -> str:
        return " ".join([self.text, *map(str, self.advice)])

    def in_python(self) -> str:
        """With its advice as keyword arguments."""
        ways = (
            f"{each.purpose}, pass {each.option}={'…' if each.value is None else repr(each.value)}."
            for each in self.advice
        )
        return " ".join([self.text, *ways])


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy."""

    def __init__(self, text: str, *advice: Advice) -> None:
        self.note = Note(text, advice)
        super().__init__(str(self.note))
