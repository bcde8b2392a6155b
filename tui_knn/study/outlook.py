"""What score a method can be expected to get on new objects."""

import numpy as np

from tui_knn.errors import InputError
from tui_knn.knn.scores import Figures, total
from tui_knn.study.experiment import MOST_FOLDS
from tui_knn.study.plan import Plan, resolve
from tui_knn.study.request import Evaluation
from tui_knn.study.run import Run

FOLDS = 5
ENOUGH = 2000  # test objects; a large table is tested on a few small folds


def outlook(plan: Plan) -> Figures | None:
    """By cross-validation on the training objects, in which all that is chosen is chosen afresh."""
    count = len(plan.dataset.train)
    folds = min(max(FOLDS, count // ENOUGH), MOST_FOLDS, count)
    try:
        evaluation = Evaluation(cv=folds, drop_lines=plan.request.evaluation.drop_lines)
        experiment = plan.experiment.under(evaluation)
        run = Run(experiment, resolve(plan.request, experiment))
    except InputError:  # too few objects for folds, or for k within them
        return None
    truth, decisions = [], []
    for number in range(folds):
        fold = experiment.fold(number)
        decisions += run.model(fold).decide(fold.values).tolist()
        truth += run.experiment.truth[fold.objects].tolist()
        if len(truth) >= ENOUGH:
            break
    return total(np.array(truth), np.array(decisions))
