from tui_knn.views.plots import LABEL_WIDTH as LABEL_WIDTH  # SHIM
from tui_knn.views.plots import MapLayers as Picture  # SHIM
from tui_knn.views.plots import map_legend as legend  # SHIM
from tui_knn.views.plots import map_lines as draw  # SHIM

__all__ = ["LABEL_WIDTH", "Picture", "draw", "legend"]  # SHIM
