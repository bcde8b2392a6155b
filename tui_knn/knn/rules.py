from tui_knn.knn.vote import RULES as RULES  # SHIM
from tui_knn.knn.vote import Limit as Limit  # SHIM
from tui_knn.knn.vote import Rule as Rule  # SHIM
