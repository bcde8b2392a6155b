from tui_knn.compiling import LOADING as LOADING  # SHIM
from tui_knn.compiling import advice as advice  # SHIM
