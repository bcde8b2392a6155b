from tui_knn.data.options import columns_named as columns_named  # SHIM
from tui_knn.data.options import resolve as resolve  # SHIM
