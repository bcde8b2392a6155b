"""The model as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any, Self

import numpy as np

from tui_knn.api import ArrayReader, encoded
from tui_knn.arrays import Floats
from tui_knn.data.dataset import NO_CLASS, DecisionSystem, is_frame
from tui_knn.data.limits import check_size
from tui_knn.errors import InputError
from tui_knn.knn.auto import as_learnt, calibrate
from tui_knn.knn.model import Model
from tui_knn.knn.scores import Calibration, outcomes
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.knn.vote import RULES, Precision
from tui_knn.memory import Memory
from tui_knn.study.experiment import Experiment
from tui_knn.study.request import Evaluation, Request
from tui_knn.study.run import Run
lazy from tui_knn.study.case import examine, reasons_for
lazy from tui_knn.views.document import Block
lazy from tui_knn.views.explanation import Explanation
lazy from tui_knn.views.formats import html_body, plain_text
lazy from tui_knn.views.report import method_words
lazy from tui_knn.views.text import line
lazy from tui_knn.views.trace import case_blocks

try:
    from scipy.sparse import issparse
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_array, check_consistent_length, column_or_1d
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError('KNNClassifier needs scikit-learn: pip install ".[sklearn]"') from error

UNSEEN = "(new)"  # stands for any word that training lacks


def _naming_k(call: Any) -> Any:
    """The same call, which answers scikit-learn's name for k with ours."""

    @wraps(call)
    def checked(*arguments: Any, **parameters: Any) -> Any:
        if "n_neighbors" in parameters:
            raise TypeError("KNNClassifier has no n_neighbors. Pass k, as in KNNClassifier(k=3).")
        return call(*arguments, **parameters)

    return checked


class KNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """k nearest neighbours, with the answers of the commands and a trace for each.

    The parameters are the commands' options. One that is None takes its default or, with `auto`,
    is chosen from the training objects. `weights` is "learn", text such as "age=2", a mapping from
    names, or one number for each attribute. Once fitted, `setting_` holds what is used.
    """

    @_naming_k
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

    set_params = _naming_k(BaseEstimator.set_params)

    def fit(self, X: Any, y: Any) -> Self:
        X = _checked(X)
        if y is None:
            raise InputError("KNNClassifier requires y to be passed, but the target y is None.")
        reader = ArrayReader(X, y := _flat(y), copy=True)
        if len({isinstance(label, str) for label in reader.classes}) > 1:
            raise InputError("y mixes text with other labels. Make them all text.")
        listing = np.array(reader.classes, y.dtype if isinstance(y, np.ndarray) else None)
        if listing.dtype.kind == "f":
            check_array(listing, ensure_2d=False, input_name="y")
        self._reader, self._model = reader, _LastingModel(*reader.resolved(**self.get_params()))
        self._listing, self._order = listing, np.argsort(listing)
        self.classes_, self.n_features_in_ = listing[self._order], len(reader.dataset.columns)
        self.__dict__.pop("feature_names_in_", None)
        if reader.names and all(isinstance(name, str) for name in reader.names):
            self.feature_names_in_ = np.array(reader.names, object)
        method, names = as_learnt(self._model), (each.name for each in reader.dataset.attributes)
        weights = dict(zip(names, method.weights, strict=False)) or None
        self.setting_ = method.settings | {"metric": method.metric, "weights": weights}
        return self

    def predict(self, X: Any) -> Any:
        """With `ties="abstain"`, None stands for an object that is not covered."""
        values = self._read(X)
        decisions = self._model.decide(values)
        if decisions.min(initial=0) == NOT_COVERED:
            return np.array([*self._listing.tolist(), None], object)[decisions]
        return self._listing[decisions]

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, in the order of `classes_`."""
        values = self._read(X)
        shares, _ = outcomes(self._model, values, self._model.calibration, Precision.SCORES)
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
        values = None if X is None else self._read(X)
        k = self._model.method.k if n_neighbors is None else n_neighbors
        Request(frozendict(k=k))  # which refuses all but whole numbers
        RULES["majority"].limit(self._model.training.sizes[None], (), less_one=X is None).check(k)
        distances, rows = self._model.nearest(values, k)
        rows = self._reader.dataset.train.lines[rows] - 1
        return (distances, rows) if return_distance else rows

    def explain(self, row: Any) -> Any:
        """One object's trace: text when it is printed, and HTML in a notebook."""
        check_is_fitted(self)
        names = self._reader.names
        if names and (isinstance(row, Mapping) or (hasattr(row, "keys") and not is_frame(row))):
            for each in self._reader.dataset.attributes:
                if each.name not in map(str, row.keys()):
                    raise InputError(f"The object has no value for {each.name}. Give one, or None.")
            row = [row.get(name) for name in names]
        values = self._read([list(row)] if not is_frame(row) and np.ndim(row) == 1 else row)
        if len(values) != 1:
            raise InputError(f"explain takes one object, but was given {len(values)}.")
        dataset, method = self._reader.dataset, as_learnt(self._model)
        attributes = tuple(
            each if each.levels is None else replace(each, levels=(*each.levels, UNSEEN))
            for each in dataset.attributes
        )
        test = DecisionSystem("", "", values, np.array([NO_CLASS]), np.array([1]), ["x"])
        dataset = replace(dataset, test=test, attributes=attributes)
        case = examine(Run(Experiment.of(dataset, Evaluation(), Memory()), method), 0)
        heading, *working = case_blocks(Explanation(case), terms=True, reasons=reasons_for(case))
        return Page([heading, line(f"{method_words(method)}."), *working])

    def _read(self, X: Any) -> Floats:
        if "_model" not in vars(self):
            check_is_fitted(self)
        X, reader = _checked(X), self._reader
        if not (reader.schema or is_frame(X)) and X.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {X.shape[1]} features, but KNNClassifier is expecting "
                f"{self.n_features_in_} features as input."
            )
        return reader.read(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


class _LastingModel(Model):
    """A model that can be pickled. Its indexes and its calibration are made when needed."""

    @cached_property
    def calibration(self) -> Calibration:
        return calibrate(self)

    def __reduce__(self) -> Any:
        return _LastingModel, (self.training, as_learnt(self))


class Page:
    """Text when it is printed, and HTML in a notebook."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks

    def __repr__(self) -> str:
        return "".join(plain_text(self.blocks)).rstrip()

    def _repr_html_(self) -> str:
        return "".join(html_body(self.blocks))


def _checked(X: Any) -> Any:
    """In scikit-learn's own words where something is wrong, and at no cost where nothing is."""
    is_table = isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind != "c"
    if is_table or is_frame(X):
        return X
    if issparse(X):  # as OneHotEncoder gives
        check_size(X.shape[0], X.shape[-1], "X")
        X = X.toarray()
    return check_array(X, dtype=None, ensure_all_finite=False)


def _flat(y: Any) -> Any:
    if hasattr(y, "mask") and np.ndim(y) == 1:  # a Series or a masked array may have gaps
        return y
    return column_or_1d(np.asarray(y), warn=True)
