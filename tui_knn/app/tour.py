"""The captioned tour. It runs the same actions that keys do."""

import asyncio
from dataclasses import dataclass

from tui_knn.app.screen import MainScreen
from tui_knn.knn.method import Method
from tui_knn.study.settings import Settings, Source


@dataclass(frozen=True)
class Scene:
    caption: str
    actions: tuple[str, ...] = ()
    sample: str | None = None  # opened first, with this method
    method: Method = Method()  # noqa: RUF009

    @property
    def seconds(self) -> float:
        """Time to read the caption and to look at the screen."""
        return 2 + len(self.caption) / 18


STEP, MORE = "step(1)", "screen.nudge_k(1)"
SCENES = [
    Scene(
        "k nearest neighbours gives an object the class of those most like it. Any key ends "
        "this tour and hands over."
    ),
    Scene("First, the distance from the test object x1 to each of the six training objects."),
    Scene("Next, the 2 nearest of each class are marked. They are the voters.", (STEP,)),
    Scene("Each class adds up its voters' distances. The smallest sum wins.", (STEP,)),
    Scene("Both sums are √2 + √3: an exact tie. No class is given, so x1 is not covered.", (STEP,)),
    Scene("For x2, class 2 is nearer, and that is right.", ("move(1, 0)",)),
    Scene("n jumps to the next error. x4 is of class 2, but class 4 lies nearer.", ("next_error",)),
    Scene(
        "The confusion matrix counts the decisions: a row for each true class, a column for "
        "each class given.",
        ("screen.pane('matrix')",),
    ),
    Scene(
        "The ranking compares metrics. Canberra leads, but four objects prove little: the "
        "lead may be luck.",
        ("screen.pane('ranking')",),
    ),
    Scene(
        "With two attributes the map is the real space. The ball holds the one nearest "
        "neighbour, so the island wins.",
        ("screen.pane('map')",),
        "ball",
        Method(k=1, rule="majority"),
    ),
    Scene("+ grows the ball. With k = 3 the island still leads, two to one.", (MORE, MORE)),
    Scene("With k = 4 the vote is shared, and x1 is not covered.", (MORE,)),
    Scene("With k = 5 the decision flips: the sea wins.", (MORE,)),
    Scene(
        "The ball takes the metric's shape. For Manhattan it is a diamond.",
        ("screen.metric('manhattan')",),
    ),
    Scene("For Chebyshev it is a square.", ("screen.metric('chebyshev')",)),
    Scene(
        "Now 178 wines. Proline runs into the thousands, and swamps the other twelve attributes.",
        ("screen.pane('data')",),
        "wine",
    ),
    Scene("So the metrics that go by plain differences do badly.", ("screen.pane('ranking')",)),
    Scene(
        "s scales every attribute to the same range, and they catch up.", ("screen.cycle('scale')",)
    ),
]


async def perform(scene: Scene, screen: MainScreen) -> None:
    if scene.sample:
        screen.session.wanted_metric = ""
        screen.session.open(Source(sample=scene.sample), Settings(scene.method))
    while screen.session.background.busy:
        await asyncio.sleep(0.02)
    for action in scene.actions:
        await screen.pane.run_action(action)
        screen.changed()
    screen.session.caption = scene.caption
    screen.session.say("")
    screen.changed()


async def run_tour(screen: MainScreen) -> None:
    try:
        for scene in SCENES:
            await perform(scene, screen)
            await asyncio.sleep(scene.seconds)
        screen.session.say("That is the tour. Press o to open your own files, or ? for help.")
    finally:
        screen.session.caption = ""
        screen.changed()
