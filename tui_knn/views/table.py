from tui_knn.views.document import GAP as GAP  # SHIM
from tui_knn.views.document import Listing as Listing  # SHIM
from tui_knn.views.document import Listing as Table  # SHIM

__all__ = ["GAP", "Listing", "Table"]  # SHIM
