from tui_knn.views.scores import by_class as by_class  # SHIM
from tui_knn.views.scores import duels as duels  # SHIM
from tui_knn.views.scores import intervals as intervals  # SHIM
