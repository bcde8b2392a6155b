from tui_knn.study.request import Values as Values  # SHIM
from tui_knn.study.request import cells_of as cells_of  # SHIM
from tui_knn.study.request import spelled_value as spelled_value  # SHIM
from tui_knn.study.request import spelled_values as spelled_values  # SHIM
from tui_knn.study.request import typed_value as typed_value  # SHIM
from tui_knn.study.request import typed_values as typed_values  # SHIM
