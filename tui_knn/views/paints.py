from tui_knn.views.plots import DARK as DARK  # SHIM
from tui_knn.views.plots import LIGHT as LIGHT  # SHIM
from tui_knn.views.plots import NONE as NONE  # SHIM
from tui_knn.views.plots import SIXTEEN as SIXTEEN  # SHIM
from tui_knn.views.plots import Paints as Paints  # SHIM
from tui_knn.views.plots import paints_for as paints_for  # SHIM
