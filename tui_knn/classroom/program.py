from tui_knn.classroom.slips import RIGHT as RIGHT  # SHIM
