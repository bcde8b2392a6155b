from tui_knn.phrases import from_log as from_log  # SHIM
from tui_knn.phrases import percent as percent  # SHIM
from tui_knn.phrases import ratio as ratio  # SHIM
from tui_knn.views.data import value_text as cell  # SHIM

__all__ = ["cell", "from_log", "percent", "ratio"]  # SHIM
