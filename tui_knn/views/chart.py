from tui_knn.views.tune import chart as chart  # SHIM
from tui_knn.views.tune import charted as charted  # SHIM
