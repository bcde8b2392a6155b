from tui_knn.knn.scales import NOMINAL_METRICS as NOMINAL_METRICS  # SHIM
