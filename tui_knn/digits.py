from tui_knn.phrases import CHECKABLE as CHECKABLE  # SHIM
from tui_knn.phrases import bracketed as bracketed  # SHIM
from tui_knn.phrases import brief as brief  # SHIM
from tui_knn.phrases import equals as equals  # SHIM
from tui_knn.phrases import exactly as exactly  # SHIM
from tui_knn.phrases import shortest as shortest  # SHIM
from tui_knn.phrases import value_of as value_of  # SHIM
