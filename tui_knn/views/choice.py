"""A method in words, and how an automatic choice came about."""

from collections.abc import Iterator, Sequence

import numpy as np
from rich.text import Text

from tui_knn.arrays import Floats
from tui_knn.data.dataset import Attribute
from tui_knn.knn.auto import Choice
from tui_knn.knn.method import Method
from tui_knn.phrases import counted, exactly, listed, percent
from tui_knn.views.document import Listing
from tui_knn.views.text import Part, clip, line

MOST_WEIGHTS = 12


def method_words(method: Method) -> str:
    """All but the policy for ties, which an automatic choice leaves at the commonest."""
    titles = (title for name, title in method.titles() if name != "ties")
    return ", ".join([f"k = {method.k}", method.distance.title, *titles])


def gains(choice: Choice) -> str:
    """Such as "71.2% to 96.0%: the vote +1.6 and scaling +23.2"."""
    steps, so_far = [], choice.start
    for name, score in choice.steps:
        steps.append(f"{name} {100 * (score - so_far):+z.1f}".replace("-", "−"))
        so_far = score
    return f"{percent(choice.start)} to {percent(so_far)}: {listed(steps)}"


def choice_lines(choices: Sequence[Choice]) -> Iterator[Text]:
    """Of one fold, or of several."""
    if len(choices) == 1:
        (choice,) = choices
        yield line("Chosen automatically: ", (method_words(choice.method), "bold"), ".")
        objects = counted(len(choice.rows), "training object")
        yield line(
            f"The choice goes by how well the shares fit {objects}. The score on those, which "
            f"flatters, went from {gains(choice)}."
        )
        return
    words, counts = np.unique([method_words(each.method) for each in choices], return_counts=True)
    often = np.argsort(-counts, kind="stable")[:3]
    yield line(f"Chosen afresh in each of the {len(choices):,} folds. The most frequent:")
    yield from (line(f"{counted(counts[at], 'fold')}: {words[at]}.") for at in often)


def weights_line(weights: Floats, attributes: Sequence[Attribute]) -> Text:
    order = np.argsort(-weights, kind="stable")
    pairs = [f"{clip(attributes[at].name)} {exactly(weights[at])}" for at in order]
    return line(
        "Weights, which multiply the attributes' gaps and do not measure their importance: ",
        f"{listed(pairs, MOST_WEIGHTS)}.",
    )


def tried_table(choice: Choice, most: int) -> Listing:
    """The leading distances, each with the vote that suited it."""

    def cells(method: Method, score: float) -> list[Part]:
        distance = [
            "weights" if name == "weights" else title  # short, to fit in 80 columns
            for name, title in method.titles()
            if name not in ("rule", "ties", "priors")
        ]
        texts = [
            ", ".join([method.distance.title, *distance]),
            f"{method.rule} {method.k}",
            percent(score),
        ]
        return [(text, "bold" if method == choice.method else "") for text in texts]

    rows = (cells(trial.method, trial.score) for trial in choice.tried[:most])
    return Listing(["tried on the training objects, surest first", "rule, k", "score"], rows, "<<>")
