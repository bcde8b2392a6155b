from tui_knn.views.scores import MatrixView as MatrixView  # SHIM
from tui_knn.views.scores import most_confused as most_confused  # SHIM
