"""The tour's scenes. Each says all that is on screen, so they can be shown in any order."""

from dataclasses import dataclass, replace
from typing import Any

from tui_knn.app.cursor import DECISION
from tui_knn.study.request import Request


@dataclass(frozen=True)
class Scene:
    caption: str
    sample: str = "worked"
    request: Request = Request()  # noqa: RUF009
    metric: str = ""
    pane: str = "trace"
    position: int = 0
    step: int = 0
    key: str = ""  # pressed once the rest is on screen

    @property
    def seconds(self) -> float:
        """Time to read the caption and to look at the screen."""
        return 2 + len(self.caption) / 18


def _script(*changes: tuple[str, dict[str, Any]]) -> list[Scene]:
    """Each scene is the one before with some changes. A new sample starts afresh."""
    scenes = [Scene("")]
    for caption, changed in changes:
        before = Scene("") if "sample" in changed else replace(scenes[-1], key="")
        own = {name: value for name, value in changed.items() if name in vars(before)}
        request = before.request.but(**{n: v for n, v in changed.items() if n not in own})
        scenes.append(replace(before, caption=caption, request=request, **own))
    return scenes[1:]


def _say(caption: str, **changes: Any) -> tuple[str, dict[str, Any]]:
    return caption, changes


SCENES = _script(
    _say(
        "k nearest neighbours gives an object the class of those most like it. Space pauses this "
        "tour, the arrows step, and any other key takes over."
    ),
    _say("First, the distance from the test object x1 to each of the six training objects."),
    _say("Next, the 2 nearest of each class are marked. They are the voters.", step=1),
    _say("Each class adds up its voters' distances. The smallest sum wins.", step=2),
    _say(
        "Both sums are √2 + √3: an exact tie. No class is given, so x1 is not covered.",
        step=DECISION,
    ),
    _say("For x2, class 2 is nearer, and that is right.", position=1),
    _say("n jumps to the next error. x4 is of class 2, but class 4 lies nearer.", position=3),
    _say(
        "The confusion matrix counts the decisions: a row for each true class, a column for "
        "each class assigned.",
        pane="matrix",
    ),
    _say(
        "The ranking compares metrics. Canberra leads, but four objects prove little: the "
        "lead may be luck.",
        pane="ranking",
    ),
    _say(
        "With two attributes the map is the real space. The ball holds the one nearest "
        "neighbour, so the island wins.",
        sample="ball", pane="map", k=1, rule="majority",
    ),
    _say("+ grows the ball. With k = 3 the island still leads, two to one.", k=3),
    _say("With k = 4 the vote is shared, and x1 is not covered.", k=4),
    _say(
        "With k = 5 the decision flips: the sea wins. Six vote, because two objects are equally "
        "far in fifth place, and neither is preferred.",
        k=5,
    ),
    _say("The ball takes the metric's shape. For Manhattan it is a diamond.", metric="manhattan"),
    _say("For Chebyshev it is a square.", metric="chebyshev"),
    _say(
        "b reads those six votes as Bayes' rule. Prior times likelihood leaves each class's "
        "share of the ball, so the majority is the likeliest class.",
        metric="euclidean", pane="trace", k=6, key="b",
    ),
    _say(
        "Now 178 wines. Proline runs into the thousands, and swamps the other twelve attributes.",
        sample="wine", pane="data",
    ),
    _say("So the metrics that go by plain differences do badly.", pane="ranking"),
    _say(
        "The key A rescues the poor result. It chooses the scaling, metric, rule and k on the "
        "training objects alone.",
        key="A",
    ),
    _say(
        "Most of that is scaling. By hand, s gives every attribute the same range, and all the "
        "metrics catch up.",
        key="s",
    ),
    _say(
        "And which k? Tune scores every k and every metric, here by majority vote.",
        pane="tune", k=1, rule="majority", scale="minmax",
    ),
    _say(
        "v adds the training score. At k = 1 it is perfect, since each object is its own nearest "
        "neighbour, but a larger k suits new objects. That is overfitting.",
        key="v",
    ),
    _say("l picks k fairly: by leave-one-out, without a look at the test objects.", key="l"),
)  # fmt: skip
