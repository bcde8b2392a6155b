from tui_knn.data.float32 import widened as widened  # SHIM
