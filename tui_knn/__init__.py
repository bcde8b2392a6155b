"""k nearest neighbours, with the working shown."""

from tui_knn.api.classify import Classification, classify
from tui_knn.errors import InputError

__all__ = ["Classification", "InputError", "classify"]
