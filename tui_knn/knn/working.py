from tui_knn.knn.model import LIST_ALL_UP_TO as LIST_ALL_UP_TO  # SHIM
from tui_knn.knn.model import RUNNERS_UP as RUNNERS_UP  # SHIM
from tui_knn.knn.model import Working as Working  # SHIM
