from tui_knn.classroom.recipes import Recipe as Recipe  # SHIM
from tui_knn.classroom.recipes import write_drawn  # SHIM

generate = write_drawn  # SHIM
