from tui_knn.study.expected import seen_in_training as seen_in_training  # SHIM
