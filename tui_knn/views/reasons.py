from tui_knn.views.trace import bayes_blocks as bayes_blocks  # SHIM
from tui_knn.views.trace import decision_blocks as decision_blocks  # SHIM
