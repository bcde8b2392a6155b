from tui_knn.study.likeness import seen_in_training as seen_in_training  # SHIM
from tui_knn.study.remarks import swamping as swamping  # SHIM
