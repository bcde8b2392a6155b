from tui_knn.classroom.recipes import KINDS as KINDS  # SHIM
from tui_knn.classroom.recipes import Recipe as Recipe  # SHIM
