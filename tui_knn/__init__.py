"""k nearest neighbours, with the working shown."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tui_knn.api.classify import Classification, classify
from tui_knn.errors import InputError

if TYPE_CHECKING:
    from tui_knn.api.estimator import KNNClassifier as KNNClassifier
    from tui_knn.api.reading import read

__all__ = ["Classification", "InputError", "classify", "read"]

_ON_DEMAND = {"KNNClassifier": "tui_knn.api.estimator", "read": "tui_knn.api.reading"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ON_DEMAND[name]), name)
