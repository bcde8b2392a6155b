"""One object's trace, for a notebook or a prompt."""

from dataclasses import dataclass, replace

import numpy as np

from tui_knn.api.inputs import Inputs
from tui_knn.arrays import Floats
from tui_knn.data.dataset import NO_CLASS, Dataset, DecisionSystem
from tui_knn.knn.method import Method
from tui_knn.study.case import examine
from tui_knn.study.run import Run
from tui_knn.study.settings import Evaluation
from tui_knn.study.study import Study
from tui_knn.views.choice import method_words
from tui_knn.views.document import Block
from tui_knn.views.explanation import Explanation
from tui_knn.views.formats import html_body, plain_text
from tui_knn.views.text import line
from tui_knn.views.trace import case_blocks

UNSEEN = "(new)"  # stands for any word that training lacks


@dataclass(frozen=True, repr=False)
class Trace:
    """Text when it is printed, and HTML in a notebook."""

    blocks: list[Block]

    def __repr__(self) -> str:
        return "".join(plain_text(self.blocks)).rstrip()

    def _repr_html_(self) -> str:
        return "".join(html_body(self.blocks))


def explain(inputs: Inputs, method: Method, values: Floats) -> Trace:
    training = inputs.training
    attributes = tuple(
        each if each.levels is None else replace(each, levels=(*each.levels, UNSEEN))
        for each in inputs.attributes
    )
    train = DecisionSystem("", "", training.values, training.labels, inputs.rows + 1)
    test = DecisionSystem("", "", values, np.array([NO_CLASS]), np.array([1]), ["x"])
    study = Study(Dataset("", train, test, attributes, tuple(map(str, inputs.classes)), (), ()))
    explanation = Explanation(examine(Run(study, study.experiment(Evaluation()), method), 0))
    heading, *working = case_blocks(explanation, terms=True)
    return Trace([heading, line(f"{method_words(method)}."), *working])
