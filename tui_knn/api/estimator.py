"""The model as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from tui_knn.api.inputs import Inputs, encoded, is_frame
from tui_knn.api.settings import method_for
from tui_knn.arrays import Floats
from tui_knn.data.dataset import NO_CLASS
from tui_knn.data.limits import check_size
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model
from tui_knn.knn.search import engine
from tui_knn.knn.ties import NOT_COVERED
from tui_knn.knn.vote import Precision
from tui_knn.memory import Memory
from tui_knn.options import values_of
lazy from tui_knn.api.explaining import explain

try:
    from scipy.sparse import issparse
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
    )
except ImportError as error:
    raise ImportError('KNNClassifier needs scikit-learn: pip install ".[sklearn]"') from error


class KNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """k nearest neighbours, with the answers of the commands and a trace for each.

    The parameters are the commands' options. One that is None takes its default or, with `auto`,
    is chosen from the training objects. `weights` is "learn", text such as "age=2", a mapping from
    names, or one number for each attribute. Once fitted, `setting_` holds what is used.
    """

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
        self.k, self.metric, self.rule, self.ties, self.scale = k, metric, rule, ties, scale
        self.weights, self.nominal_metric, self.priors, self.auto = (
            weights,
            nominal_metric,
            priors,
            auto,
        )

    def fit(self, X: Any, y: Any) -> Self:
        X = _checked(X)
        if y is None:
            raise InputError("KNNClassifier requires y to be passed, but the target y is None.")
        inputs = Inputs(X, y := _flat(y), copy=True)
        if len({isinstance(label, str) for label in inputs.classes}) > 1:
            raise InputError("y mixes text with other labels. Make them all text.")
        listing = np.array(inputs.classes, y.dtype if isinstance(y, np.ndarray) else None)
        if listing.dtype.kind == "f":
            labels = listing[inputs.training.labels]
            check_classification_targets(check_array(labels, ensure_2d=False, input_name="y"))
        self._fitted = _Fitted(inputs, method_for(inputs, **self.get_params())[0])
        self._listing, self._order = listing, np.argsort(listing)
        self.classes_, self.n_features_in_ = listing[self._order], len(inputs.columns)
        self.__dict__.pop("feature_names_in_", None)
        if inputs.names and all(isinstance(name, str) for name in inputs.names):
            self.feature_names_in_ = np.array(inputs.names, object)
        method, names = self._fitted.method, (each.name for each in inputs.attributes)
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
        """Each class's share of the vote, in the order of `classes_`."""
        values = self._read(X)
        model, shares = self._fitted.model(len(values)), np.empty((len(values), len(self.classes_)))
        for tally in model.tallies(values, precision=Precision.SCORES) if len(values) else ():
            shares[tally.objects] = model.method.vote().shares(tally)[0]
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
        values, inputs = None if X is None else self._read(X), self._fitted.inputs
        method = replace(self._fitted.method, rule="majority")
        method = method if n_neighbors is None else replace(method, k=n_neighbors)
        k = (
            method.within(method.limit(inputs.training.sizes[None], (), less_one=X is None))
            .vote()
            .ks[0]
        )
        distances, rows = np.empty((0, k)), np.empty((0, k), np.intp)
        if queries := len(inputs.rows if values is None else values):
            distances, rows = self._fitted.model(queries).nearest(values, k)
        return (distances, inputs.rows[rows]) if return_distance else inputs.rows[rows]

    def explain(self, row: Any) -> Any:
        """One object's trace: text when it is printed, and HTML in a notebook."""
        check_is_fitted(self)
        names = self._fitted.inputs.names
        if names and (isinstance(row, Mapping) or (hasattr(row, "keys") and not is_frame(row))):
            if lacking := [
                each.name
                for each in self._fitted.inputs.attributes
                if each.name not in map(str, row.keys())
            ]:
                raise InputError(f"The object has no value for {lacking[0]}. Give one, or None.")
            row = [row.get(name) for name in names]
        values = self._read([list(row)] if not is_frame(row) and np.ndim(row) == 1 else row)
        if len(values) != 1:
            raise InputError(f"explain takes one object, but was given {len(values)}.")
        return explain(self._fitted.inputs, self._fitted.method, values)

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

    def __init__(self, inputs: Inputs, method: Method) -> None:
        self.inputs, self._memory, self._queries = inputs, Memory(), 0
        self.plain = Model(inputs.training, method, memory=self._memory)
        weights = self.plain.space.weights
        self.method = (
            method if weights is None else replace(method, weights=tuple(weights.tolist()))
        )
        self.scans_singly = engine.worth_scanning_singly(*inputs.training.values.shape)
        self._staged: dict[tuple[bool, ...], Model] = {}

    def __reduce__(self) -> Any:
        return _Fitted, (self.inputs, self.method)

    def model(self, queries: int) -> Model:
        """Fit for all the work so far, so that many small calls earn what one large one does."""
        self._queries += max(queries, engine.QUERIES_PER_CALL)
        rows, attributes = self.inputs.training.values.shape
        terms = self._queries * rows * attributes
        workload = engine.Workload(self._queries, terms=terms, recurs=True)
        if (stage := engine.stage(rows, self._queries, attributes)) not in self._staged:
            model = Model(self.inputs.training, self.plain.method, workload, self._memory)
            self._staged = {stage: model}
        return self._staged[stage]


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
