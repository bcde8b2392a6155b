"""The model as a scikit-learn estimator."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Self

import numpy as np

from tui_knn.api.inputs import ArrayReader, encoded, is_frame
from tui_knn.arrays import Floats
from tui_knn.data.dataset import NO_CLASS, Dataset, DecisionSystem
from tui_knn.data.limits import check_size
from tui_knn.errors import InputError
from tui_knn.knn.auto import MOST_JUDGED, calibrate
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model
from tui_knn.knn.rules import RULES
from tui_knn.knn.search import engine
from tui_knn.knn.shares import Calibration, outcomes
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.knn.vote import Precision
from tui_knn.memory import Memory
from tui_knn.options import values_of
from tui_knn.study.experiment import Experiment
from tui_knn.study.request import Evaluation, Request
from tui_knn.study.run import Run
lazy from tui_knn.study.case import examine
lazy from tui_knn.study.reasons import reasons_for
lazy from tui_knn.views.choice import method_words
lazy from tui_knn.views.document import Block
lazy from tui_knn.views.explanation import Explanation
lazy from tui_knn.views.formats import html_body, plain_text
lazy from tui_knn.views.text import line
lazy from tui_knn.views.trace import case_blocks

try:
    from scipy.sparse import issparse
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
    )
except ImportError as error:
    raise ImportError('KNNClassifier needs scikit-learn: pip install ".[sklearn]"') from error

# The parameters of scikit-learn's own classifier, and what stands for each.
PEERS_NAMES = {
    "n_neighbors": "Pass k, as in KNNClassifier(k=3).",
    "p": 'Pass a metric, as in metric="minkowski:3".',
    **dict.fromkeys(["algorithm", "leaf_size", "n_jobs"], "The search sets itself up."),
}
UNSEEN = "(new)"  # stands for any word that training lacks


def _refusing_peers_names[**Given, Result](
    call: Callable[Given, Result],
) -> Callable[Given, Result]:
    @wraps(call)
    def checked(*arguments: Given.args, **parameters: Given.kwargs) -> Result:
        for name in parameters.keys() & PEERS_NAMES.keys():
            raise TypeError(f"KNNClassifier has no {name}. {PEERS_NAMES[name]}")
        return call(*arguments, **parameters)

    return checked


class KNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """k nearest neighbours, with the answers of the commands and a trace for each.

    The parameters are the commands' options. One that is None takes its default or, with `auto`,
    is chosen from the training objects. `weights` is "learn", text such as "age=2", a mapping from
    names, or one number for each attribute. Once fitted, `setting_` holds what is used.
    """

    @_refusing_peers_names
    def __init__(
        self,
        k: int | None = None,
        *,
        metric: str | None = None,
        rule: str | None = None,
        ties: str = "commonest",
        scale: str | None = None,
        weights: Any = None,
        nominal_metric: str | None = None,
        priors: str | None = None,
        auto: bool = False,
    ) -> None:
        self.k = k
        self.metric = metric
        self.rule = rule
        self.ties = ties
        self.scale = scale
        self.weights = weights
        self.nominal_metric = nominal_metric
        self.priors = priors
        self.auto = auto

    set_params = _refusing_peers_names(BaseEstimator.set_params)

    def fit(self, X: Any, y: Any) -> Self:
        X = _checked(X)
        if y is None:
            raise InputError("KNNClassifier requires y to be passed, but the target y is None.")
        inputs = ArrayReader(X, y := _flat(y), copy=True)
        if len({isinstance(label, str) for label in inputs.classes}) > 1:
            raise InputError("y mixes text with other labels. Make them all text.")
        listing = np.array(inputs.classes, y.dtype if isinstance(y, np.ndarray) else None)
        if listing.dtype.kind == "f":
            check_array(listing, ensure_2d=False, input_name="y")
        run = inputs.run(**self.get_params())
        self._fitted = _Fitted(inputs, run.definite)
        self._listing, self._order = listing, np.argsort(listing)
        self.classes_, self.n_features_in_ = listing[self._order], len(inputs.dataset.columns)
        self.__dict__.pop("feature_names_in_", None)
        if inputs.names and all(isinstance(name, str) for name in inputs.names):
            self.feature_names_in_ = np.array(inputs.names, object)
        method, names = self._fitted.method, (each.name for each in inputs.dataset.attributes)
        weights = dict(zip(names, method.weights, strict=False)) or None
        self.setting_ = values_of(method) | {"metric": method.metric, "weights": weights}
        return self

    def predict(self, X: Any) -> Any:
        """With `ties="abstain"`, None stands for an object that is not covered."""
        values = self._read(X)
        if not len(values):
            return self._listing[:0]
        if len(values) == 1 and self._fitted.scans_singly:
            decision = self._fitted.plain.decide_one(values)
            if decision != NOT_COVERED:
                return self._listing[decision : decision + 1].copy()
        decisions = self._fitted.model(len(values)).decide(values)
        if decisions.min(initial=0) == NOT_COVERED:
            return np.array([*self._listing.tolist(), None], object)[decisions]
        return self._listing[decisions]

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, in the order of `classes_`."""
        values = self._read(X)
        if not len(values):
            return np.empty((0, len(self.classes_)))
        model, calibration = self._fitted.model(len(values)), self._fitted.calibration
        shares, _ = outcomes(model, values, calibration, Precision.SCORES)
        return shares[:, self._order]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share that is right of the objects with a class. Not covered counts as wrong."""
        predictions, (classes, codes) = self.predict(X), encoded(_flat(y))
        check_consistent_length(predictions, codes, sample_weight)
        if not classes:
            raise InputError("No object has a class, so there is nothing to score.")
        weights = (codes != NO_CLASS) * np.asarray(1 if sample_weight is None else sample_weight)
        return float(np.average(predictions == np.array(classes, object)[codes], weights=weights))

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The nearest of all training objects, earlier rows first among equals.

        With no `X` they are each training object's, itself apart.
        """
        check_is_fitted(self)
        values, fitted = None if X is None else self._read(X), self._fitted
        k = fitted.method.k if n_neighbors is None else n_neighbors
        Request(frozendict(k=k))  # which refuses all but whole numbers
        RULES["majority"].limit(fitted.training.sizes[None], (), less_one=X is None).check(k)
        distances, rows = np.empty((0, k)), np.empty((0, k), np.intp)
        if queries := len(fitted.training if values is None else values):
            distances, rows = self._fitted.model(queries).nearest(values, k)
        rows = fitted.inputs.dataset.train.lines[rows] - 1
        return (distances, rows) if return_distance else rows

    def explain(self, row: Any) -> Any:
        """One object's trace: text when it is printed, and HTML in a notebook."""
        check_is_fitted(self)
        names = self._fitted.inputs.names
        if names and (isinstance(row, Mapping) or (hasattr(row, "keys") and not is_frame(row))):
            if lacking := [
                each.name
                for each in self._fitted.inputs.dataset.attributes
                if each.name not in map(str, row.keys())
            ]:
                raise InputError(f"The object has no value for {lacking[0]}. Give one, or None.")
            row = [row.get(name) for name in names]
        values = self._read([list(row)] if not is_frame(row) and np.ndim(row) == 1 else row)
        if len(values) != 1:
            raise InputError(f"explain takes one object, but was given {len(values)}.")
        return _working(self._fitted.inputs.dataset, self._fitted.method, values)

    def _read(self, X: Any) -> Floats:
        if "_fitted" not in vars(self):
            check_is_fitted(self)
        X, inputs = _checked(X), self._fitted.inputs
        if not (inputs.schema or is_frame(X)) and X.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {X.shape[1]} features, but KNNClassifier is expecting "
                f"{self.n_features_in_} features as input."
            )
        return inputs.read(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


class _Fitted:
    """What fitting settles. Its indexes are built when needed, and are not pickled."""

    def __init__(self, inputs: ArrayReader, method: Method) -> None:
        self.inputs, self._memory, self._queries = inputs, Memory(), 0
        self.training = Experiment.untested(inputs.dataset, self._memory).fold().training
        self.plain = Model(self.training, method, memory=self._memory)
        weights = self.plain.space.weights
        self.method = (
            method if weights is None else replace(method, weights=tuple(weights.tolist()))
        )
        self.scans_singly = engine.worth_scanning_singly(*self.training.values.shape)
        self._staged: dict[tuple[bool, ...], Model] = {}

    @cached_property
    def calibration(self) -> Calibration:
        return calibrate(self.model(MOST_JUDGED))

    def __reduce__(self) -> Any:
        return _Fitted, (self.inputs, self.method)

    def model(self, queries: int) -> Model:
        """Fit for all the work so far, so that many small calls earn what one large one does."""
        self._queries += max(queries, engine.QUERIES_PER_CALL)
        rows, attributes = self.training.values.shape
        terms = self._queries * rows * attributes
        workload = engine.Workload(self._queries, terms=terms, recurs=True)
        if (stage := engine.stage(rows, self._queries, attributes)) not in self._staged:
            model = Model(self.training, self.plain.method, workload, self._memory)
            self._staged = {stage: model}
        return self._staged[stage]


@dataclass(frozen=True, repr=False)
class Page:
    """Text when it is printed, and HTML in a notebook."""

    blocks: list[Block]

    def __repr__(self) -> str:
        return "".join(plain_text(self.blocks)).rstrip()

    def _repr_html_(self) -> str:
        return "".join(html_body(self.blocks))


def _working(dataset: Dataset, method: Method, values: Floats) -> Page:
    """The trace of one new object."""
    attributes = tuple(
        each if each.levels is None else replace(each, levels=(*each.levels, UNSEEN))
        for each in dataset.attributes
    )
    test = DecisionSystem("", "", values, np.array([NO_CLASS]), np.array([1]), ["x"])
    dataset = replace(dataset, test=test, attributes=attributes)
    run = Run(Experiment.of(dataset, Evaluation(), Memory()), method)
    case = examine(run, 0)
    heading, *working = case_blocks(Explanation(case), terms=True, reasons=reasons_for(case))
    return Page([heading, line(f"{method_words(method)}."), *working])


def _checked(X: Any) -> Any:
    """In scikit-learn's own words where something is wrong, and at no cost where nothing is."""
    if is_frame(X) or (
        isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind != "c"
    ):
        return X
    if issparse(X):  # as OneHotEncoder gives
        check_size(X.shape[0], X.shape[-1], "X")
        X = X.toarray()
    return check_array(X, dtype=None, ensure_all_finite=False)


def _flat(y: Any) -> Any:
    if hasattr(y, "mask") and np.ndim(y) == 1:  # a Series or a masked array may have gaps
        return y
    return column_or_1d(np.asarray(y), warn=True)
