"""k nearest neighbours, with the working shown."""

lazy from tui_knn.api import Classification, classify, read
lazy from tui_knn.api.estimator import KNNClassifier as KNNClassifier
lazy from tui_knn.errors import InputError

# KNNClassifier is not here, since `import *` would then need scikit-learn.
__all__ = ["Classification", "InputError", "classify", "read"]
