"""The captioned tour, which a lecturer can pause, step, leave and resume."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

from textual import events
from textual.worker import Worker

from tui_knn.app.cursor import DECISION
from tui_knn.app.keys import key
from tui_knn.app.screen import MainScreen
from tui_knn.study.request import Request, Source

STEPS = {"right": 1, "pagedown": 1, "left": -1, "pageup": -1}  # a clicker sends the page keys
TAKEN_OVER = "You have taken over. D resumes the tour."
ENDED = "That is the tour. Press o to open your own files, or ? for help."


@dataclass(frozen=True)
class Scene:
    """All that is on screen, so that scenes can be shown in any order."""

    caption: str
    sample: str = "worked"
    request: Request = Request()  # noqa: RUF009
    metric: str = ""
    pane: str = "trace"
    position: int = 0
    step: int = 0
    action: str = ""  # run once the rest is on screen

    @property
    def seconds(self) -> float:
        """Time to read the caption and to look at the screen."""
        return 2 + len(self.caption) / 18


SCENES: list[Scene] = []


def _scene(caption: str, **changes: Any) -> None:
    """Add a scene: the one before with some fields or settings changed. A sample starts afresh."""
    before = Scene("") if "sample" in changes else replace(SCENES[-1], action="")
    own = {name: changes.pop(name) for name in vars(before) if name in changes}
    SCENES.append(replace(before, caption=caption, request=before.request.but(**changes), **own))


# fmt: off
_scene("k nearest neighbours gives an object the class of those most like it. Space pauses this "
       "tour, the arrows step, and any other key takes over.", sample="worked")
_scene("First, the distance from the test object x1 to each of the six training objects.")
_scene("Next, the 2 nearest of each class are marked. They are the voters.", step=1)
_scene("Each class adds up its voters' distances. The smallest sum wins.", step=2)
_scene("Both sums are √2 + √3: an exact tie. No class is given, so x1 is not covered.",
       step=DECISION)
_scene("For x2, class 2 is nearer, and that is right.", position=1)
_scene("n jumps to the next error. x4 is of class 2, but class 4 lies nearer.", position=3)
_scene("The confusion matrix counts the decisions: a row for each true class, a column for each "
       "class assigned.", pane="matrix")
_scene("The ranking compares metrics. Canberra leads, but four objects prove little: the lead may "
       "be luck.", pane="ranking")
_scene("With two attributes the map is the real space. The ball holds the one nearest neighbour, "
       "so the island wins.", sample="ball", pane="map", k=1, rule="majority")
_scene("+ grows the ball. With k = 3 the island still leads, two to one.", k=3)
_scene("With k = 4 the vote is shared, and x1 is not covered.", k=4)
_scene("With k = 5 the decision flips: the sea wins. Six vote, because two objects are equally far "
       "in fifth place, and neither is preferred.", k=5)
_scene("The ball takes the metric's shape. For Manhattan it is a diamond.", metric="manhattan")
_scene("For Chebyshev it is a square.", metric="chebyshev")
_scene("b reads those six votes as Bayes' rule. Prior times likelihood leaves each class's share "
       "of the ball, so the majority is the likeliest class.",
       metric="euclidean", pane="trace", k=6, action="lens('bayes')")
_scene("Handwritten digits are 64 pixels each. The nearest neighbours are those that look alike.",
       sample="digits", k=3, rule="majority", step=DECISION)
_scene("So an error can be seen: this one looks like another digit.", action="next_error")
_scene("Now 178 wines. Proline runs into the thousands, and swamps the other twelve attributes.",
       sample="wine", pane="data")
_scene("So the metrics that go by plain differences do badly.", pane="ranking")
_scene("The key A rescues the poor result. It chooses the scaling, metric and k on the training "
       "objects alone.", action="screen.auto")
_scene("Most of that is scaling. By hand, s gives every attribute the same range, and all the "
       "metrics catch up.", action="screen.cycle('scale')")
_scene("And which k? Tune scores every k and every metric, here by majority vote.",
       pane="tune", k=1, rule="majority", scale="minmax")
_scene("Tab adds the training score. At k = 1 it is perfect, since each object is its own nearest "
       "neighbour, but a larger k suits new objects. That is overfitting.",
       action="lens('training')")
_scene("l picks k fairly: by leave-one-out, without a look at the test objects.", action="pick")
# fmt: on


class Tour:
    def __init__(self, screen: MainScreen) -> None:
        self._screen, self._at, self._paused = screen, 0, False
        self._worker: Worker[None] | None = None

    def play(self) -> None:
        """From the scene where it was left."""
        self._worker = self._screen.app.run_worker(self._run, group="tour", exclusive=True)

    def takes(self, event: events.InputEvent) -> bool:
        """Whether a key is the tour's own. Any other takes over, as does a click."""
        pressed = event.key if isinstance(event, events.Key) else ""
        if not self._worker:
            return False
        if pressed == "space":
            self._paused = not self._paused
            self._narrate()
        elif pressed in STEPS:
            self._at, self._paused = min(max(self._at + STEPS[pressed], 0), len(SCENES) - 1), True
            self.play()
        else:
            self._worker.cancel()
            self._leave(TAKEN_OVER)
        return bool(self._worker)

    def _narrate(self) -> None:
        hints = [
            key("space", "pause", hint="play" if self._paused else "pause"),
            key("right", "step", shown="←→", hint=f"scene {self._at + 1} of {len(SCENES)}"),
            key("escape", "leave", shown="other keys", hint="take over"),
            key("q", "app.quit", hint="quit"),
        ]
        self._screen.narrate(SCENES[self._at].caption, hints)

    async def _run(self) -> None:
        while self._at < len(SCENES):
            await perform(SCENES[self._at], self._screen)
            self._narrate()
            waited = 0.0
            while self._paused or waited < SCENES[self._at].seconds:
                await asyncio.sleep(0.1)
                waited += 0 if self._paused else 0.1
            self._at += 1
        self._at = 0
        self._leave(ENDED)

    def _leave(self, message: str) -> None:
        self._worker = None
        self._screen.session.say(message)
        self._screen.narrate("", [])


async def perform(scene: Scene, screen: MainScreen) -> None:
    """Put a scene on the screen."""
    session, source = screen.session, Source(sample=scene.sample)

    async def work_done() -> None:
        while session.background.awaited:
            await session.background.awaited.ended.wait()

    if not session.source == session.tried == source:
        session.open(source, scene.request)
        await work_done()
    session.use(scene.request, scene.metric)
    await work_done()
    session.select_all()
    session.move(session.cursor.at(scene.position).on_step(scene.step))
    session.show_pane(scene.pane)
    session.look_through("")
    screen.show_pane()
    screen.pane.reset()
    if scene.action:
        await screen.pane.run_action(scene.action)
        await work_done()
    session.say("")
