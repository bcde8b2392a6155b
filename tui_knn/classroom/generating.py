from tui_knn.classroom.generator import generate as generate  # SHIM
