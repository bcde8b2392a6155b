from tui_knn.data.files import File as File  # SHIM
from tui_knn.data.files import opened as opened  # SHIM
