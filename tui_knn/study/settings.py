from tui_knn.study.request import Evaluation as Evaluation  # SHIM
from tui_knn.study.request import Request as Settings  # noqa: F401  # SHIM
from tui_knn.study.request import Source as Source  # SHIM
