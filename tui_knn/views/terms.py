from tui_knn.views.explanation import DistanceTerms as Terms  # SHIM
from tui_knn.views.explanation import edge_notes as edge_notes  # SHIM

__all__ = ["Terms", "edge_notes"]  # SHIM
