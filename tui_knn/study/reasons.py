from tui_knn.study.case import reasons_for as reasons_for  # SHIM
from tui_knn.study.remarks import importance as importance  # SHIM
