"""Where the user is in the trace. The Trace and Map panes share it."""

from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.study.run import Run
from tui_knn.study.what_if import Values

STEPS = ("distances", "nearest", "votes", "decision")
DECISION = len(STEPS) - 1


@dataclass
class TraceCursor:
    objects: Ints  # those being traced, in order: all, or a selection
    selection: str = ""  # what they have in common, if they are not all
    position: int = 0
    step: int = 0
    what_if: Values | None = None
    aside: tuple[Run, int] | None = None  # an object of another run, such as a suspect

    @property
    def number(self) -> int:
        return int(self.objects[self.position])

    @property
    def decided(self) -> Ints:
        """The objects whose decision the trace has reached."""
        return self.objects[: self.position + (self.step == DECISION)]

    def move_to(self, position: int) -> None:
        self.position = min(max(position, 0), len(self.objects) - 1)
        self.what_if = self.aside = None

    def advance(self, steps: int) -> bool:
        """Step, carrying on into the next object. Says whether there was anywhere to go."""
        position, step = divmod(self.position * len(STEPS) + self.step + steps, len(STEPS))
        if not 0 <= position < len(self.objects):
            return False
        if position != self.position:
            self.move_to(position)
        self.step = step
        return True

    def jump(self, marked: Bools) -> bool:
        """Go to the next decision about a marked object, from the start again if need be."""
        positions = np.flatnonzero(marked[self.objects])
        if len(positions):
            ahead = positions[positions >= len(self.decided)]
            self.move_to(int(ahead[0] if len(ahead) else positions[0]))
            self.step = DECISION
        return bool(len(positions))
