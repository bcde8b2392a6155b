from tui_knn.views.report import gains as gains  # SHIM
from tui_knn.views.report import method_words as method_words  # SHIM
from tui_knn.views.report import tried_table as tried_table  # SHIM
