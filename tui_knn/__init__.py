"""k nearest neighbours, with the working shown."""

from tui_knn.errors import InputError
from tui_knn.knn.classify import Classification, classify

__all__ = ["Classification", "InputError", "classify"]
